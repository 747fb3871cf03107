"""Tags a lesson's cells with `slideshow.slide_type`, which nbconvert, RISE and other slide tools read."""

import ast
import re
from itertools import pairwise
from math import ceil

import nbformat
from markdown_it import MarkdownIt
from nbformat import NotebookNode

from ..checks.beliefs import ASKS
from ..editions import text_digest
from ..ipython_cells import parse
from .notebooks import PlannedCell

# Heights are in lines of prose, on one of nbconvert's slides, at the size that docs/lecturing.md gives.
SLIDE = 23
PICTURE = 16
DIAGRAM = 10
QUESTION = 10
PRINTED = 4  # a few lines of output, or a verdict
LINE_OF_CODE = 0.8
GAP = 0.6  # under a paragraph or a cell
LETTERS_IN_A_LINE = 115

FOLDED = re.compile(r"</summary>.*?</details>", re.S)
MARKDOWN = MarkdownIt()


def make_slides(notebook: NotebookNode, planned_cells: list[PlannedCell]) -> list[PlannedCell]:
    """Divide a stamped notebook's cells at their headings, and tag them. Returns the plan of each cell that it now has.

    Its words are the same, so it keeps its stamp, and students who have worked in it get no second copy.
    """
    divided = [_divided(cell) for cell in notebook.cells]
    notebook.cells = [part for parts in divided for part in parts]
    notebook.metadata["orbitlab"]["placed"] = text_digest(notebook)
    _tag(notebook.cells)
    return [planned for planned, parts in zip(planned_cells, divided, strict=True) for _ in parts]


def _heading_lines(cell: NotebookNode) -> list[int]:
    """Not those in a fold, which must stay in one cell."""
    if cell.cell_type != "markdown":
        return []
    tokens = MARKDOWN.parse(cell.source)
    headings = [token.map[0] for token in tokens if token.type == "heading_open" and token.level == 0 and token.map]
    lines = cell.source.split("\n")
    return [k for k in headings if not _ends_in_a_fold("\n".join(lines[:k]))]


def _ends_in_a_fold(text: str) -> bool:
    return text.count("<details") > text.count("</details>")


def _divided(cell: NotebookNode) -> list[NotebookNode]:
    """A slide can begin only where a cell does."""
    lines = cell.source.split("\n")
    cuts = [k for k in _heading_lines(cell) if "".join(lines[:k]).strip()]
    if not cuts:
        return [cell]
    cell.source, *rest = ("\n".join(lines[start:end]).rstrip() for start, end in pairwise([0, *cuts, len(lines)]))
    on_the_site = {"site": ""} if "site" in cell.metadata else {}  # the first part has the site's words for them all
    new_cell = nbformat.v4.new_markdown_cell
    return [cell, *(new_cell(text, id=f"{cell.id}-{k}", metadata=on_the_site) for k, text in enumerate(rest, 1))]


def _tag(cells: list[NotebookNode]) -> None:
    """A heading begins a slide. A subslide begins when that is full, and after a question, since its answer follows."""
    room = 0.0
    for k, cell in enumerate(cells):
        is_full = _room_needed(cells[k : k + 2]) > room
        if k == 0 or 0 in _heading_lines(cell):
            slide_type = "slide"
        elif _asks(cells[k - 1]) or (is_full and not _is_only_a_heading(cells[k - 1])):
            slide_type = "subslide"
        else:
            slide_type = "-"
        room = (room if slide_type == "-" else SLIDE) - _height(cell)
        cell.metadata["slideshow"] = {"slide_type": slide_type}


def _room_needed(pair: list[NotebookNode]) -> float:
    """By the first of two cells. Prose stays with the code that it leads to, if one slide can hold both."""
    together = sum(map(_height, pair))
    leads_to_code = [cell.cell_type for cell in pair] == ["markdown", "code"]
    return together if leads_to_code and together <= SLIDE else _height(pair[0])


def _asks(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(ASKS.search(cell.source))


def _is_only_a_heading(cell: NotebookNode) -> bool:
    return "\n" not in cell.source and bool(_heading_lines(cell))


def _height(cell: NotebookNode) -> float:
    if cell.cell_type == "code":
        return LINE_OF_CODE * len(cell.source.split("\n")) + 2 * GAP + _output_height(cell.source)
    return sum(map(_line_height, FOLDED.sub("", cell.source).split("\n"))) + GAP


def _line_height(line: str) -> float:
    if "<img " in line or "![" in line:
        return DIAGRAM
    if line.startswith(("#", "$$")):
        return 2
    return ceil(len(line) / LETTERS_IN_A_LINE) or GAP


def _output_height(code: str) -> float:
    """A guess, since the cell has not been run."""
    try:
        statements = parse(code)
    except SyntaxError:  # which running it will report
        return 0
    match statements[-1:]:
        case [ast.Expr(ast.Call(ast.Name("predict")))]:
            return QUESTION
        case [ast.Expr(ast.Call(ast.Name(name)))] if name != "print":
            return PICTURE
        case [ast.Expr() | ast.For() | ast.While() | ast.If() | ast.Assign(value=ast.Call(ast.Name("checked")))]:
            return PRINTED
    return 0
