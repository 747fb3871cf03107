"""`orbitlab build`: run the notebooks and store their outputs."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from .files import write_whole

WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    """Run a notebook from a clean start. If a cell fails or warns, the file is left as it was."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, timeout=300, store_widget_state=False, record_timing=False, coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    )  # fmt: skip
    try:
        client.execute()
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise ValueError(f"{path.name} failed, and was left as it was.\n{error}") from None
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise ValueError(f"{path.name} printed a warning, and was left as it was.\n{output.text}")
            # With no kernel behind it, a widget would show an error in place of its poster.
            output.get("data", {}).pop(WIDGET, None)
    notebook.metadata.pop("widgets", None)
    notebook.metadata["language_info"] = {"name": "python"}
    write_whole(path, (nbformat.writes(notebook) + "\n").encode())


def build(root: Path, only: list[Path]) -> None:
    if not (root / "pyproject.toml").exists() or not (root / "notebooks").is_dir():
        raise ValueError("Run `orbitlab build` at the top of a clone of the project, beside notebooks/.")
    for path in only or sorted(root.glob("notebooks/*.ipynb")):
        print(f"Running {path.parent.name}/{path.name}", flush=True)
        refresh(path)
