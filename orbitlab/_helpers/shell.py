"""Finds IPython, where it is running, without importing it."""

import sys
from typing import Any

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
WIDGET = "application/vnd.jupyter.widget-view+json"


def running_shell() -> Any:
    """The IPython shell, or None in plain Python."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def in_notebook() -> bool:
    return hasattr(running_shell(), "kernel")


def view_of(widget: Any) -> dict[str, Any]:
    """The output that shows a widget, with no text beside it. ipywidgets 7 has no call that gives this."""
    return {WIDGET: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}
