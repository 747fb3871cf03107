"""Has JupyterLab save the open notebooks, since a kernel can read only their files."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from _orbitlab_base.shell import in_notebook

SCRIPT = Path(__file__).with_suffix(".js")
SAVE_SECONDS = 10  # enough for a large notebook on a slow connection
POLL_SECONDS = 0.05


def save_open_notebooks() -> bool:
    """Returns False if this kernel's notebook may still have unsaved changes.

    A busy kernel hears no reply. But the script is an output, so a token in it shows up in the file once that is saved.
    """
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))  # as it was named when Jupyter's server started the kernel
    if not in_notebook() or notebook.suffix != ".ipynb":
        return True
    from IPython.display import display

    token, deadline = token_hex(8), time.monotonic() + SAVE_SECONDS
    script = f"{SCRIPT.read_text(encoding='utf-8')}// {token}"
    output = display({"application/javascript": script, "text/plain": "Saving..."}, raw=True, display_id=True)
    while not (is_saved := _is_in_a_notebook(token, notebook.parent)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    output.update({"text/plain": ""}, raw=True)
    return is_saved


def _is_in_a_notebook(token: str, folder: Path) -> bool:
    for path in folder.glob("*.ipynb"):
        with suppress(OSError, ValueError):  # it is still being written
            content = path.read_bytes()
            if token.encode() in content and json.loads(content):
                return True
    return False
