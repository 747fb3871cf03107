"""Runs a planned notebook from a clean start, to store its outputs."""

import re
from pathlib import Path

from nbformat import NotebookNode

from ..checks.result import VERDICT
from ..kernels import CellFailure, execute
from ..working_copy import drop_widgets
from .notebooks import PlannedCell
from .plan import PlannedNotebook
from .source import Errors, SourceError

LATE_STILLS = f"import {__package__}.stills as _stills; _stills.take_them_late()"


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Those that a kernel runs, which leaves out the empty ones."""
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def fill_outputs(planned: PlannedNotebook, folder: Path, errors: Errors) -> None:
    notebook = planned.notebook
    try:
        execute(notebook, folder, first=LATE_STILLS)
    except CellFailure as failure:
        cell = planned.cells[failure.index].origin
        line = re.search(r"Cell In\[\d+\], line (\d+)", failure.traceback)
        is_as_written = cell.text == notebook.cells[failure.index].source  # so its lines are those of its file
        place = cell.place_of_line(cell.line + int(line[1]) - 1) if line and is_as_written else cell.place()
        is_solved = planned.solved or all(each.blank == each.solved for each in planned.cells)
        version = "" if is_solved else " with the answers left blank"
        raise SourceError(place, f"This cell {failure}{version}. {failure.error}".strip()) from None
    for cell, planned_cell in zip(notebook.cells, planned.cells, strict=True):
        with errors.gathered():
            _check_outputs(cell.get("outputs", []), planned_cell, planned.solved)
    drop_widgets(notebook)
    notebook.metadata.pop("widgets", None)
    notebook.metadata["language_info"] = {"name": "python"}


def _check_outputs(outputs: list[NotebookNode], cell: PlannedCell, is_solved: bool) -> None:
    place = cell.origin.place()
    for output in outputs:
        data = output.get("data", {})
        if output.get("name") == "stderr":
            raise SourceError(place, f"This cell prints a warning.\n{output.text}")
        if "image/png" in data and re.match(r"<Figure|\s*$", data.get("text/plain", "")):
            raise SourceError(place, "This figure has no description. Use show_figure(figure, text).")
    if cell.exercise:
        shown = next(output for output in outputs if VERDICT in output.get("metadata", {}))  # after any progress bar
        has_passed = shown.metadata[VERDICT] in ("right", "noted")
        if has_passed != is_solved:
            state, verdict = "solution" if is_solved else "blank answer", shown.data["text/plain"]
            raise SourceError(place, f"In the notebook, the {state} gets this verdict:\n{verdict}")
