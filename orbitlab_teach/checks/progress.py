"""my_progress(): what a student has done so far, going by their saved notebooks and their logbook."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from _orbitlab_base.browser import is_only_on_the_site
from _orbitlab_base.shell import colab_notebook

from ..editions import edition
from ..html import render
from ..places import STUDENT_FOLDERS, PageId, course_folder
from . import logbook
from .courses import courses_here
from .key import Sheet
from .result import VERDICT
from .subject import Subject
from .written import Cell, answered_in, find_prose

ONLY_THIS_ONE = "Colab keeps each notebook apart, so only this one is counted. Run my_progress() in any other."
NONE_TO_COUNT = "This notebook is not in the course's folder, so there are no saved lessons or sheets here to count."


@dataclass(frozen=True)
class SavedNotebook:
    cells: list[Cell]
    answer_ids: list[str]
    stamp: str
    checked: set[str]  # the steps or exercises in it
    right: set[str]


@dataclass(frozen=True)
class Tally:
    """How much of one lesson or sheet is done."""

    title: str
    link: str
    kept: list[str]  # links to earlier editions, which the student has worked in
    right: int
    total: int
    lacks_writing: bool  # is a written question blank?
    is_found: bool  # does any saved notebook check one of its exercises?

    @property
    def is_done(self) -> bool:
        return self.right == self.total and not self.lacks_writing

    @property
    def score(self) -> str:
        return f"{self.right} of {self.total}"

    @property
    def reminder(self) -> str:
        return ", and the written question is blank" if self.right and self.lacks_writing else ""


@dataclass(frozen=True)
class Progress:
    rows: list[tuple[Tally, Tally | None]]  # each lesson, with its sheet
    caveat: str = ""  # why the whole course cannot be counted

    @property
    def pages(self) -> list[Tally]:
        return [page for row in self.rows for page in row if page and page.total]

    @property
    def next(self) -> Tally | None:
        """The first unfinished page, from the last one that has been worked in."""
        pages = self.pages
        last = max((k for k, page in enumerate(pages) if page.right), default=0)
        return next((page for page in pages[last:] + pages[:last] if not page.is_done), None)

    def __repr__(self) -> str:
        shown = [page for page in self.pages if (page.is_found if self.caveat else page.right)]
        lines = [f"{page.title}: {page.score} right{page.reminder}" for page in shown]
        onward = f"Next: {self.next.title}" if self.next else "You have finished the course."
        return "\n".join([*lines, self.caveat or onward])

    def _repr_html_(self) -> str | None:
        return None if self.caveat else render("progress", progress=self)


def my_progress(subject: Subject) -> Progress:
    """The steps and exercises that have been checked and found right, as they were last saved, and what to do next."""
    course, rows = next(courses_here(subject)), []
    notebooks, caveat = _notebooks()
    known = logbook.right_answers(Path.cwd())
    saved = []
    for notebook in notebooks:
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # a damaged one shows nothing
            saved.append(_read(json.loads(notebook), known))

    unchecked = {name for name, question in course.key.short_questions.items() if not question.self_check}
    for page, lesson in course.key.lessons.items():
        steps = _tally(f"{page.number}. {lesson['title']}", page, lesson["steps"], saved)
        exercises = None
        if sheet := course.sheets.get(page):
            names = [name for name in sheet.points if name not in unchecked]
            exercises = _tally(f"Sheet {page.number}", page, names, saved, sheet)
        rows.append((steps, exercises))
    return Progress(rows, caveat)


def _notebooks() -> tuple[list[bytes], str]:
    """Work counts under any file name, since a notebook may have been renamed, renumbered or given a new edition."""
    if top := course_folder(Path.cwd()):
        paths = [path for folder in STUDENT_FOLDERS for path in top.glob(f"{folder}/*.ipynb")]
        return [path.read_bytes() for path in paths if path.is_file() and not is_only_on_the_site(path)], ""
    if notebook := colab_notebook():
        return [notebook], ONLY_THIS_ONE
    return [], NONE_TO_COUNT


def _tally(title: str, page: PageId, names: list[str], saved: list[SavedNotebook], sheet: Sheet | None = None) -> Tally:
    folder = Path("../exercises" if sheet else "../notebooks")
    files = folder.glob(f"{page}*.ipynb")
    editions = sorted(path.as_posix() for path in files if re.fullmatch(rf"{page}(_new\d*)?", path.stem))
    *kept, newest = editions or [f"{folder.as_posix()}/{page}.ipynb"]
    own = [notebook for notebook in saved if notebook.checked.intersection(names)]
    right = [name for name in names if any(name in notebook.right for notebook in own)]
    lacks_writing = False
    if sheet and sheet.written_points:
        lacks_writing = not any(_has_every_answer(notebook, sheet) for notebook in own)
    return Tally(title, newest, kept, len(right), len(names), lacks_writing, is_found=bool(own))


def _has_every_answer(notebook: SavedNotebook, sheet: Sheet) -> bool:
    questions = sheet.edition(sheet.stamped(notebook.stamp)).questions
    return all(find_prose(notebook.cells, notebook.answer_ids, questions, [sheet]).answers.values())


def _read(notebook: dict[str, Any], known: logbook.RightAnswers) -> SavedNotebook:
    """An answer is right if its code is a version that the logbook knows to be.

    Work that was done elsewhere is not in the logbook, so there the verdict that was saved with it counts.
    """
    cells = notebook["cells"]
    texts = [(cell["cell_type"] == "code", "".join(cell["source"])) for cell in cells]
    code = [text for is_code, text in texts if is_code]
    checked = {name for text in code for name in _checked_in(text)}
    right = {name for name in checked & known.keys() if logbook.is_known_right(name, code, known)}
    right |= _shown_right(cells) - known.keys()
    return SavedNotebook(texts, list(map(answered_in, cells)), edition(notebook), checked, right)


def _checked_in(text: str) -> list[str]:
    return re.findall(r'\bcheck(?:ed)?\("?(\w+)', text)


def _shown_right(cells: list[dict[str, Any]]) -> set[str]:
    """The answers whose saved verdict is right, unless the cell above, which defines them, ended in an error."""
    right = set()
    code_cells = [cell for cell in cells if cell["cell_type"] == "code"]
    for above, cell in pairwise([{}, *code_cells]):
        names = _checked_in("".join(cell["source"]))
        has_failed = any(output["output_type"] == "error" for output in above.get("outputs", []))
        if sum(map(_is_a_right_verdict, cell.get("outputs", []))) >= len(names) and not has_failed:
            right.update(names)
    return right


def _is_a_right_verdict(output: dict[str, Any]) -> bool:
    if status := output.get("metadata", {}).get(VERDICT):
        return status == "right"
    return "".join(output.get("data", {}).get("text/plain", "")).startswith("Right.")  # all that earlier versions saved
