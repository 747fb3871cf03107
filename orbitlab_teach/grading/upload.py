"""Decides what goes in each student's cell of a gradebook, and what the instructor should know about it."""

import html
import re

from ..html import render
from ..places import PageId
from .attempts import ADJUSTED
from .facts import NO_SHEET
from .flags import Todo
from .gradebook import Entry, Gradebook
from .grouping import grouped
from .handles import text_for
from .mark_cells import BONUS
from .papers import Paper
from .term import UNOWNED, Term

OUR_SENTENCES = (
    r"(Sheet|Project) \d+: [\d.]+ of [\d.]+( on the exercises)?(, after the late penalty)?\."
    r"( The written part is still to be marked\.)?"
)


class LeftAsItWas(Exception):
    """No grade can be given yet. Its arguments say why, and what to do."""


class Filling:
    """Sets the cells. A missing sheet counts as zero only if the instructor has named the sheets."""

    def __init__(self, book: Gradebook, term: Term, sheets: list[PageId], missing_is_zero: bool) -> None:
        self.book, self.term, self.missing_is_zero = book, term, missing_is_zero
        self.papers = [paper for paper in term.papers if paper.sheet in sheets or not paper.sheet]
        self.sheets = term.chosen(sheets)
        self.whole = {term.slot(sheet): term.usual_most(sheet) for sheet in sheets}
        self.being_marked = {term.slot(paper.sheet) for paper in self.papers if paper.written is not None}
        came = [
            paper for paper in term.papers if any(set(each.submission.sheets) & set(sheets) for each in paper.files)
        ]
        self.with_other_sheets = {paper.person for paper in came}
        self.remarks: list[str] = []
        self.todos: list[Todo] = []

    def fill(self) -> None:
        people, by_person = self.term.people, grouped(self.papers, lambda paper: paper.person)
        unmatched, filled = dict(by_person), 0
        for entry in self.book.entries:
            person = people.owners(people.handle(text_for(entry.listing)))[0]
            name = person.name if person.name.startswith(f"{entry.listing.name} (") else entry.listing.name
            unmatched.pop(person, None)
            try:
                self._fill_row(entry, name, by_person.get(person, []), person in self.with_other_sheets)
                filled += 1
            except LeftAsItWas as reason:
                why, action = reason.args
                self.todos.append(Todo(f"Left as it was in the gradebook: {why}.", action, (name,)))
        action = "If it is a listed student's, type their name beside it in roster.csv."
        self.todos += [
            Todo("This could not be matched to a row of the gradebook.", action, (p.name,)) for p in unmatched
        ]
        self.remarks.insert(0, self._summary(filled))

    def _fill_row(self, entry: Entry, name: str, own: list[Paper], has_another_sheet: bool) -> None:
        if entry.closed:
            raise LeftAsItWas(f"this student {entry.closed}", "If that is wrong, change it there, and export it again.")
        if not own and has_another_sheet:
            raise LeftAsItWas("what was handed in is another sheet", "Ask for the right one, or give a zero there.")
        if not own:
            raise LeftAsItWas("there is no submission for this assignment", "Give any zero there yourself.")
        counted = self._counted(own)
        grade = self._grade(entry, counted)
        if self.book.lms == "moodle" and entry.most is not None and grade > entry.most:
            self.remarks.append(f"{name} gets {entry.most:g}, since Moodle would skip {grade:g} as above its maximum.")
            grade = entry.most
        if old := self.book.set_grade(entry, grade):
            self.remarks.append(f"{name}: the grade changes from {old} to {grade:g}.")
        if (column := self.book.comment_column) is not None:
            ours = render("comment", papers=[paper for paper in counted if paper.attempts], term=self.term).strip()
            entry.row[column] = _with_their_words(ours, entry.row[column], own)

    def _counted(self, own: list[Paper]) -> list[Paper]:
        """One paper for each sheet, and the better project."""
        by_slot = grouped(own, lambda paper: self.term.slot(paper.sheet))
        counted, of_no_sheet = [], by_slot.get(NO_SHEET, [])
        for slot in self.whole:
            if self.term.is_unowned(own[0].person, slot, by_slot.get(slot, [])):
                raise LeftAsItWas(f"{slot} {UNOWNED}", "Settle whose it is, and fill the gradebook again.")
            if papers := by_slot.get(slot) or [of_no_sheet.pop() for _ in of_no_sheet[:1]]:
                counted.append(best := self.term.best_of(papers))
                for paper in papers:
                    self._require_settled(paper, slot, counts=paper is best)
            elif not self.missing_is_zero:
                raise LeftAsItWas(f"{slot} is missing", "To count that as zero, name the sheets with --sheets.")
        return counted

    def _require_settled(self, paper: Paper, slot: PageId, counts: bool) -> None:
        if paper.has_changed:
            raise LeftAsItWas("the work has changed since it was marked", "Mark it, and fill the gradebook again.")
        if paper.total is None and counts:
            raise LeftAsItWas("the work could not be graded", "Give an override, and fill the gradebook again.")
        if (paper.override or 0) > BONUS * (most := paper.max_total or self.whole[slot]):
            raise LeftAsItWas(f"the override is out of {most:g} points", "Correct it in marks.csv.")
        if paper.unmarked and slot in self.being_marked:
            raise LeftAsItWas("the written answer is not marked yet", "Mark it, and fill the gradebook again.")

    def _grade(self, entry: Entry, counted: list[Paper]) -> float:
        """On the gradebook's scale."""
        whole, points = sum(self.whole.values()), 0.0
        for paper in counted:
            slot = self.term.slot(paper.sheet)
            most = self.whole.get(slot) or min(self.whole.values())
            # Until its written answers are marked, a sheet is out of the checked points alone.
            in_full = entry.most in (None, 0, whole) or slot in self.being_marked or paper.override is not None
            points += (paper.total or 0) * most / ((paper.max_total if in_full else paper.max_score) or most)
        return round(points * (entry.most or whole) / whole, 2)

    def _summary(self, filled: int) -> str:
        entries, whole = self.book.entries, sum(self.whole.values())
        text = (
            f"The gradebook covers {', '.join(self.sheets)}, and has {filled:,} of {len(entries):,} grades filled in."
        )
        if entries and entries[0].most not in (None, 0, whole):
            text += f" Totals were scaled to its {entries[0].most:g}."
        if self.book.lms == "moodle":
            text += " Upload gradebook.csv first and feedback.zip after it, or Moodle will skip every grade."
        return text


def _with_their_words(ours: str, cell: str, papers: list[Paper]) -> str:
    """Our comment in place of our earlier one, with whatever the instructor has added to that in Moodle."""
    text = " ".join((html.unescape(re.sub(r"</?p>", " ", cell)) if cell.startswith("<p>") else cell).split())
    marks = [mark for paper in papers for mark in paper.marks if mark.comment]
    comments = {" ".join(form.split()) for mark in marks for form in (mark.comment, f"{mark.part}: {mark.comment}")}
    any_comment = "|".join(rf" {re.escape(comment)}(?!\S)" for comment in sorted(comments, key=len, reverse=True))
    theirs, count = re.subn(rf"{OUR_SENTENCES}(?: {ADJUSTED} \S+|{any_comment})*", "", text)
    if text and not count:
        return cell
    return f"{ours}<p>{html.escape(theirs.strip(), False)}</p>" if theirs.strip() else ours
