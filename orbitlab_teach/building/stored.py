"""What an earlier build left in a course's folder."""

import json
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..editions import is_as_built
from ..places import EXAMS, STUDENT_FOLDERS

FOLDERS = (*STUDENT_FOLDERS, "solutions", EXAMS)


def stored_notebooks(root: Path) -> dict[str, NotebookNode | None]:
    """The notebooks that are there now, with None for any that has been worked in, or cannot be read."""
    found: dict[str, NotebookNode | None] = {}
    for path in (path for folder in FOLDERS for path in sorted(root.glob(f"{folder}/*.ipynb"))):
        found[path.relative_to(root).as_posix()] = _if_as_built(path)
    return found


def _if_as_built(path: Path) -> NotebookNode | None:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        notebook = nbformat.v4.to_notebook(json.loads(path.read_bytes()))
        if is_as_built(notebook):
            return notebook
    return None
