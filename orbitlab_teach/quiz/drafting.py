"""Inside the grader's child: drafts a page on one answer. The only code of the student's that runs is on the page."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import islice
from random import Random
from typing import Any

from ..checks.recorded import from_description
from ..checks.subject import Subject
from ..checks.wording import Case
from ..checks.written import Cell
from ..grading.facts import QuizPage
from .asking import Asker
from .listing import listings
from .tracing import methods_named, names_of

MOST_VERSIONS = 4  # of one answer
UNREPEATABLE = re.compile(r"\.random\b|(?<![\w.])(open|input|id|hash|eval|exec)\(")
UNREPEATABLE_MODULES = {"random", "secrets", "uuid", "time", "datetime", "os", "sys"}
TOO_LONG, BY_CHANCE = "is too long for a page", "depends on chance, the clock or a file"
NOT_SHOWN, TOO_HARD = (
    "does not run by itself, with just what a page can show",
    "gave no two questions that can be worked by hand",
)
REASONS = (TOO_LONG, BY_CHANCE, NOT_SHOWN, TOO_HARD)


@dataclass(frozen=True)
class Drafting:
    """An errand for the child. It yields the fields of a page, or a reason for none, for each version of the answer."""

    cells: list[Cell]
    description: dict[str, Any]
    cases: list[Case]
    seed: str

    def __call__(self, subject: Subject) -> Iterator[dict[str, Any]]:
        versions = dict.fromkeys(islice(listings(self.description["name"], self.cells), 2 * MOST_VERSIONS))
        for listing in list(versions)[:MOST_VERSIONS]:
            page: QuizPage | str = NOT_SHOWN
            with suppress(Exception, SystemExit):  # as when it needs something that another statement has made
                page = self._page(listing, subject)
            yield {"reason": page} if isinstance(page, str) else asdict(page)

    def _page(self, listing: str, subject: Subject) -> QuizPage | str:
        exercise = from_description(self.description, subject)
        if not QuizPage(exercise.name, listing, [], []).fits:
            return TOO_LONG
        if reason := _unfit(listing, subject):
            return reason
        notes = list(_notes(listing, subject))
        if not (questions := Asker(exercise, listing, notes, self.cases, Random(self.seed)).questions()):
            return TOO_HARD
        page = QuizPage(exercise.name, listing, notes, questions)
        return page if page.fits else TOO_LONG


def _imports(listing: str) -> Iterator[tuple[str, str]]:
    """The path of each thing that it imports, and the name that it gives that."""
    for node in ast.walk(ast.parse(listing)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((module + alias.name, alias.asname or alias.name) for alias in node.names)


def _unfit(listing: str, subject: Subject) -> str:
    imports = list(_imports(listing))
    if UNREPEATABLE.search(listing) or any(UNREPEATABLE_MODULES & set(path.split(".")) for path, _ in imports):
        return BY_CHANCE
    names, own_types = names_of(listing), [own.type for own in subject.types]
    for path, name in imports:
        is_well_known = path.partition(".")[0] in (*sys.stdlib_module_names, "numpy")
        if not is_well_known and not isinstance(names.get(name), int | float) and names.get(name) not in own_types:
            return NOT_SHOWN
    return ""


def _notes(listing: str, subject: Subject) -> Iterator[str]:
    """On what it uses and does not define: imported constants, and methods of the subject's own classes."""
    names = names_of(listing)
    for path, name in _imports(listing):
        if isinstance(names.get(name), int | float):
            yield f"`{name}` is {({'math.pi': 'π', 'math.tau': '2π'}).get(path) or format(names[name], '.12g')}."
    for name in dict.fromkeys(re.findall(r"\.(\w+)\(", listing)):
        for method in [] if f"def {name}(" in listing else methods_named(name, subject):
            parameters = ", ".join(list(inspect.signature(method).parameters)[1:])
            summary = (inspect.getdoc(method) or "").partition("\n")[0]
            yield f"`{method.__qualname__}({parameters})`: {summary}"
