"""Runs the site's notebooks for their outputs and films, unless the same code has been run before."""

import json
import tempfile
import zipfile
from io import BytesIO
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..building.handout import zipped
from ..building.outputs import code_cells
from ..cache import Entry
from ..checks.courses import Course
from ..course_files import put_files
from ..kernels import CellFailure, execute, in_parallel
from ..places import KEY

OUTPUTS = "outputs.json"  # in a recording, which is a zip of that and the films


def record_all(course: Course, notebooks: dict[str, NotebookNode], data: dict[str, bytes], films: Path) -> None:
    """Give each notebook fresh outputs, and put its players' films in the folder `films`."""
    assert course.path
    entries = {path: _cache_entry(course, notebook) for path, notebook in notebooks.items()}
    recordings = {path: entry.read() or b"" for path, entry in entries.items()}

    def record(path: str, folder: Path) -> None:
        put_files(folder, data)
        with tempfile.TemporaryDirectory(prefix="orbitlab-") as own_films:
            notebook = recorded(notebooks[path], name=path, folder=folder, films=Path(own_films))
            files = {film.name: film.read_bytes() for film in Path(own_films).iterdir()}
        files[OUTPUTS] = json.dumps([cell.outputs for cell in code_cells(notebook)]).encode()
        recordings[path] = zipped(files)
        entries[path].write(recordings[path])

    in_parallel([path for path in notebooks if not recordings[path]], record, beside={KEY: course.path.read_bytes()})
    for path, notebook in notebooks.items():
        with zipfile.ZipFile(BytesIO(recordings[path])) as archive:
            archive.extractall(films, [name for name in archive.namelist() if name != OUTPUTS])
            for cell, outputs in zip(code_cells(notebook), json.loads(archive.read(OUTPUTS)), strict=True):
                cell.outputs = nbformat.from_dict(outputs)


def _cache_entry(course: Course, notebook: NotebookNode) -> Entry:
    """The build's own hash covers all else that a notebook's outputs depend on."""
    code = [[cell.source, cell.metadata.get("stops")] for cell in code_cells(notebook)]
    built = notebook.metadata.get("orbitlab", {})
    return Entry("site", course.subject.address, code, built.get("run"), built.get("outputs"), course.key.files)


def recorded(notebook: NotebookNode, *, name: str, folder: Path, films: Path) -> NotebookNode:
    """Run a notebook in `folder`, for fresh outputs. Its players write their films into `films`."""
    stops = [cell.metadata.get("stops", {}) for cell in code_cells(notebook)]
    first = f"import {__package__}.recording as _recording; _recording.record_into({str(films)!r}, {stops!r})"
    try:
        execute(notebook, folder, first)
    except CellFailure as failure:
        raise ValueError(f"{name} could not be recorded, as a cell {failure}. {failure.error}".strip()) from None
    return notebook
