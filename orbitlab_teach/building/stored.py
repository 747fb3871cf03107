"""What an earlier build left in a course's folder."""

import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..places import EXAMS, STUDENT_FOLDERS

FOLDERS = (*STUDENT_FOLDERS, "solutions", EXAMS)


def stored_notebooks(root: Path) -> dict[str, NotebookNode | None]:
    """The notebooks that are there now, with None for any that cannot be read."""
    found: dict[str, NotebookNode | None] = {}
    for path in (path for folder in FOLDERS for path in sorted(root.glob(f"{folder}/*.ipynb"))):
        try:
            notebook = nbformat.v4.to_notebook(json.loads(path.read_bytes()))
        except (ValueError, AttributeError, TypeError):
            notebook = None
        found[path.relative_to(root).as_posix()] = notebook
    return found
