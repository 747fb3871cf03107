"""A quiz's three files: its pages, its key, and the table in which its marks are typed.

Each row of that bears the revision that it was written at, so that a stale spreadsheet undoes nothing.
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from _orbitlab_base import validation
from _orbitlab_base.html import number as as_text
from _orbitlab_base.tables import RowError, Table, as_cell, as_csv, from_cell, naming, number_reader, read_text

from ..html import render
from .facts import Facts, QuizMark
from .grouping import grouped
from .ledger import Ledger
from .term import QuizEntry, Term

FOLDER, PAGES, KEY, MARKS = "quizzes", "pages.html", "key.html", "quiz-marks.csv"
COLUMNS = ["student", "mark", "out_of", "quiz_id", "revision"]


def names_in(facts: Facts) -> set[str]:
    return {quiz.name for quiz in facts.quizzes.values()}


def delete(out: Path, name: str) -> None:
    for file in (PAGES, KEY, MARKS):
        (out / FOLDER / name / file).unlink(missing_ok=True)


class QuizFiles:
    def __init__(self, ledger: Ledger, name: str) -> None:
        self.ledger, self.name, self.path = ledger, name, ledger.out / FOLDER / name / MARKS
        with naming(self.path):
            text = read_text(self.path) if self.path.exists() else ",".join(COLUMNS)
            self.table = Table.of(text, {"student", "mark"}.issubset, ", ".join(COLUMNS), by_row=True)
            self.records = list(self.table.records())
        self.marks = [cells["mark"] for _, cells, _ in self.records]
        self.number = number_reader(self.marks)
        self.ids: dict[int, int] = {}  # of the quiz that each row is about, by the row's number

    def _entries(self, term: Term) -> list[QuizEntry]:
        return [entry for entry in term.quizzes.values() if entry.quiz.name == self.name]

    def take_edits(self, term: Term) -> list[str]:
        """Record each mark that was typed. Returns remarks on any that may not do what was meant."""
        by_name = grouped(self._entries(term), lambda entry: entry.person.name)
        remarks = []
        typed: dict[int, str] = {}
        with naming(self.path):
            for row, cells, _ in self.records:
                place = f"row {row} ({from_cell(cells['student'])[:60]})"
                try:
                    if quiz := self._quiz_of(cells, by_name):
                        self.ids[row] = quiz
                        if typed.setdefault(quiz, cells["mark"]) != cells["mark"]:
                            raise ValueError("this student has another row, with another mark. Keep one.")
                        remarks += [f"{MARKS}, {place}: {remark}" for remark in self._take(quiz, cells)]
                except ValueError as error:
                    raise RowError(f"{place}: {error}") from None
        return remarks

    def _quiz_of(self, cells: dict[str, str], by_name: dict[str, list[QuizEntry]]) -> int:
        """Its id, or 0 for a row of the instructor's own."""
        facts, student = self.ledger.facts, from_cell(cells["student"])
        named = [entry.quiz.id for entry in by_name.get(student, [])]
        stated = _whole(cells.get("quiz_id", "")) or next(iter(named), 0)
        is_ours = stated in facts.quizzes and facts.quizzes[stated].name == self.name
        if is_ours and named and stated not in named:
            raise ValueError("its quiz_id is another student's. Sort whole rows, and not one column.")
        if is_ours or stated in facts.forgotten:
            return stated
        if cells["mark"]:
            raise ValueError(f"this is nobody's row in the quiz on {self.name}. {validation.suggest(student, by_name)}")
        return 0

    def _take(self, quiz: int, cells: dict[str, str]) -> Iterator[str]:
        facts = self.ledger.facts
        if quiz not in facts.quizzes:
            return
        points = self._points(cells["mark"], facts.quizzes[quiz].most)
        history = [mark for _, mark in sorted(facts.quiz_marks.items()) if mark.quiz == quiz]
        revision = _whole(cells.get("revision", ""))
        then = next((mark.points for mark in reversed(history) if mark.id <= revision), None)
        now = history[-1].points if history else None
        if points == now:
            return
        if points == then:
            yield f'the mark stays "{as_text(now)}", as this may be an old copy. To change it, reopen the file.'
            return
        if now != then:
            yield f'the mark is now "{as_text(points)}", in place of a newer "{as_text(now)}".'
        self.ledger.record("quiz_marks", self.ledger.next_id, QuizMark(quiz, points, time.time(), self.ledger.next_id))

    def _points(self, cell: str, most: float) -> float | None:
        if not cell:
            return None
        try:
            points = self.number(cell, "the mark")
        except ValueError as error:
            raise ValueError(f"{error} For a student who has not taken the quiz, leave it empty.") from None
        if not 0 <= points <= most:
            raise ValueError(f"the mark is {points:g}, and the quiz is out of {most:g}.")
        return points

    def contents(self, term: Term) -> dict[str, bytes]:
        """Of each file, by its path among the results."""
        entries = self._entries(term)
        pages = render("quiz_pages", title=f"Quiz on {self.name}", entries=entries)
        key = render("quiz_key", title=f"Key to the quiz on {self.name}", entries=entries)
        files = {PAGES: pages.encode(errors="replace"), KEY: key.encode(errors="replace"), MARKS: self._table(entries)}
        return {f"{FOLDER}/{self.name}/{file}": data for file, data in files.items()}

    def _table(self, entries: list[QuizEntry]) -> bytes:
        """The instructor's own columns and rows stay as they are, and our rows stay in their order."""
        table, waiting = self.table, {entry.quiz.id: self._cells(entry) for entry in entries}
        table.rows[table.top] += [column for column in COLUMNS if column not in table.header]
        body, header = [], table.header
        for row, _, raw in self.records:
            if row not in self.ids or self.ids[row] in self.ledger.facts.quizzes:  # and so is not forgotten
                cells = waiting.get(self.ids.get(row, 0), {})
                padded = zip(header, raw + [""] * len(header), strict=False)
                body.append([cells.get(column, cell) for column, cell in padded])
        written = set(self.ids.values())
        body += [[cells.get(column, "") for column in header] for id, cells in waiting.items() if id not in written]
        return as_csv(table.rows[: table.top + 1] + body, table.delimiter)

    def _cells(self, entry: QuizEntry) -> dict[str, str]:
        numbers = [as_text(entry.points), as_text(entry.quiz.most)]
        if any("," in mark for mark in self.marks):
            numbers = [number.replace(".", ",") for number in numbers]
        cells = [as_cell(entry.person.name), *numbers, str(entry.quiz.id), str(entry.mark.id if entry.mark else 0)]
        return dict(zip(COLUMNS, cells, strict=True))


def _whole(cell: str) -> int:
    """A spreadsheet may have given it decimals, or a separator for thousands."""
    return int(re.sub(r"\D", "", re.sub(r"[.,]0{1,2}$", "", cell))[:18] or 0)
