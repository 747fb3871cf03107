"""One marker's share of a results folder, which other markers, spreadsheets and the grader may be changing too."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..grading import marks, roster
from ..grading.attempts import Given
from ..grading.flags import Flags
from ..grading.people import Person
from ..grading.results import ResultsFolder
from .piles import Item, alias, piles_of


class Desk:
    def __init__(self, folder: ResultsFolder, share: tuple[int, int] = (1, 1)) -> None:
        """`share` is which of how many markers this is."""
        self.folder, self.share = folder, share
        self.stamp: object = None  # of the tables that can be edited, when they were last read
        self.has_new_marks = False  # of our own, which marks.csv lacks
        self.has_unpublished_marks = False  # of our own, which the report and the feedback lack
        self.locked: list[str] = []  # the files that could not be written
        self.catch_up()

    def _stamp(self) -> object:
        paths = [self.folder.out / marks.FILE, self.folder.out / roster.FILE]
        return [(path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists()]

    @contextmanager
    def current(self) -> Iterator[None]:
        """Holds the folder, with all that has changed in it taken up, and marks.csv in step with the ledger."""
        folder = self.folder
        with folder.held():
            revision = folder.ledger.revision
            with folder.ledger.transaction():
                has_changed = folder.ledger.revision != revision or self.stamp != self._stamp()
            if has_changed:
                self.stamp = None  # until they have been read without a fault
                with folder.changing():
                    pass
            if has_changed or self.has_new_marks:
                folder.write_marks()
                self.stamp, self.has_new_marks = self._stamp(), False
                self.locked, folder.locked = folder.locked, []
                self.sort()
            yield

    def catch_up(self) -> None:
        with self.current():
            pass

    def sort(self) -> None:
        self.term = term = self.folder.term
        mine = [paper for paper in term.all_papers if paper.attempts and self._is_mine(paper.person)]
        self.piles = piles_of(sorted(mine, key=lambda paper: alias(paper.person)))
        self.students = {alias(student.person): student for student in term.students}
        self.own_students = [key for key, student in self.students.items() if self._is_mine(student.person)]
        self.flags = Flags(term)

    def _is_mine(self, person: Person) -> bool:
        which, markers = self.share
        return int(alias(person), 16) % markers == which - 1

    def record(self, changes: list[tuple[Item, Given]]) -> None:
        """Use it inside `current`, with items of one answer each. All are saved, or none is.

        Only their own papers learn of it, which is quick. The next `current` works out the rest.
        """
        new = [item.paper.new_mark(item.attempt, item.part, given, bool(item.diagnosis)) for item, given in changes]
        with self.folder.ledger.transaction():
            self.folder.ledger.record_marks(new)
        self.has_new_marks = bool(new)
        self.has_unpublished_marks |= bool(new)
        for (item, _), mark in zip(changes, new, strict=True):
            item.paper.marks.append(mark)
            item.paper.forget_totals()

    def publish(self) -> str:
        """Write every file. Returns what to tell the instructor."""
        self.stamp = None  # so that a file which was locked is tried again
        with self.current():
            summary = self.folder.publish()
        self.folder.require_all_written()
        self.has_unpublished_marks = False
        return summary
