"""A results folder: takes in what the instructor has edited there, and makes its other files from the ledger."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path

from filelock import FileLock

from _orbitlab_base.files import write_if_changed

from ..checks.courses import Course
from . import feedback, ledger, migration, quiz_files, reports, roster
from .flags import Flags, Todo, merged, unsettled
from .gradebook import Gradebook
from .intake import printable
from .marks import MarksFile
from .quiz_files import QuizFiles
from .returning import write_zip
from .term import Term

GRADEBOOKS = ("gradebook.csv", "gradebook-filled.csv")


def require_results(out: Path, instead: str = "the folder of the results") -> None:
    if not has_results(out):
        raise ValueError(f'Nothing has been graded into "{out}". Give {instead}.')


def has_results(out: Path) -> bool:
    return (out / ledger.FILE).is_file() or (out / migration.FILE).is_file()


class ResultsFolder:
    """Use it inside `held`. A file that cannot be replaced, as when Excel has it open, stops none of the others."""

    def __init__(self, out: Path, course: Course) -> None:
        self.out, self.course, self.ledger = out, course, ledger.Ledger(out, course)
        self.remarks: list[str] = []  # on what has been done
        self.last_remarks: list[str] = []  # those that were last published
        self.todos: list[Todo] = []  # that have come up in doing it
        self.locked: list[str] = []
        self._term: tuple[int, Term] | None = None
        self.marks: MarksFile
        self.roster: list[roster.Row] = []
        self.quizzes: dict[str, QuizFiles] = {}

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps out other runs and other markers, from reading the tables until writing them."""
        self.out.mkdir(parents=True, exist_ok=True)
        with FileLock(self.out / ".lock"):
            yield

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, which begins with whatever has been edited in roster.csv and the tables of marks."""
        try:
            with self.ledger.transaction():
                if not self.ledger.revision and (self.out / migration.FILE).is_file():
                    self.remarks += migration.migrate(self.ledger)
                self.roster = roster.read(self.out / roster.FILE)
                self.remarks += roster.take_edits(self.ledger, self.roster)
                self.marks = MarksFile(self.ledger)
                self.remarks += self.marks.take_edits(self.term)
                self._take_quiz_marks()
                yield
                if self.marks.strays:  # their work may just have come
                    self.remarks += self.marks.take_edits(self.term)
        except BaseException:
            self._term = None
            raise

    def _take_quiz_marks(self) -> None:
        self.quizzes = {name: QuizFiles(self.ledger, name) for name in sorted(quiz_files.names_in(self.ledger.facts))}
        for files in self.quizzes.values():
            self.remarks += files.take_edits(self.term)

    @property
    def term(self) -> Term:
        if not self._term or self._term[0] != self.ledger.revision:
            self._term = self.ledger.revision, Term(self.ledger.facts, self.course)
        return self._term[1]

    def unless_locked(self, name: str, action: Callable[[], None]) -> None:
        try:
            action()
        except PermissionError:
            self.locked.append(name)

    def write_marks(self) -> None:
        self.unless_locked("marks.csv", lambda: self.marks.write(self.term))

    def publish(self, book: Gradebook | None = None) -> str:
        """Write every file. Returns what to tell the instructor."""
        term, out = self.term, self.out
        pages = feedback.Pages(out / ".pages.json", self.ledger.picture)
        self.ledger.delete_spare_files()
        self.write_marks()
        self._write(roster.FILE, roster.as_table(term.people, self.roster))
        self._write_tables(reports.tables(term), book)
        self._write_pages(term, pages)
        self._write_quizzes(term)
        self.unless_locked("feedback.zip", lambda: self.todos.extend(write_zip(out / "feedback.zip", term, pages)))
        self.unless_locked(pages.cache.name, pages.save)

        pressing = merged([*self.marks.stray_todos(term), *unsettled(term), *self.todos])
        todos = pressing + merged(Flags(term).todos())
        summary = f"Students: {len(term.students):,}. Rows: {len(term.papers):,}. Needing a look: {len(todos):,}."
        self.last_remarks = list(dict.fromkeys(self.remarks))
        remarks = [f"{summary} The seed is {term.policy.seed}.", *_policy(term), *self.last_remarks]
        self._write("report.html", reports.report(term, remarks, todos).encode(errors="replace"))
        self.remarks, self.todos = [], []
        lines = [*remarks, *(f"To do: {todo}" for todo in pressing), f"Open {out / 'report.html'}"]
        return "\n".join(map(printable, lines))

    def require_all_written(self) -> None:
        locked, self.locked = dict.fromkeys(self.locked), []
        if locked:
            raise OSError(
                f"{' and '.join(locked)} could not be updated, perhaps because a spreadsheet has it open. "
                "Nothing was lost. Save and close it, and run this command again."
            )

    def _write(self, name: str, data: bytes) -> None:
        (self.out / name).parent.mkdir(parents=True, exist_ok=True)
        self.unless_locked(name, partial(write_if_changed, self.out / name, data))

    def _write_pages(self, term: Term, pages: feedback.Pages) -> None:
        written = set()
        for student in term.students:
            written.add(self.out / (name := feedback.page_of(student.person.name)))
            self._write(name, pages.page(student.papers, "feedback", student).encode(errors="replace"))
        for page in sorted(set(self.out.glob(feedback.PAGES)) - written):
            (self.out / "old-feedback").mkdir(exist_ok=True)
            page.replace(self.out / "old-feedback" / page.name)

    def _write_quizzes(self, term: Term) -> None:
        for name in sorted(quiz_files.names_in(term.facts)):
            for path, data in (self.quizzes.get(name) or QuizFiles(self.ledger, name)).contents(term).items():
                self._write(path, data)

    def _write_tables(self, tables: dict[str, bytes], book: Gradebook | None) -> None:
        with self.ledger.transaction():
            has_changed = _hash(tables["grades.csv"]) != self.ledger.facts.hashes.get("grades.csv")
            present = [name for name in GRADEBOOKS if (self.out / name).exists()]
            if book:
                is_the_export = (self.out / GRADEBOOKS[0]).resolve() == book.path.resolve()
                tables[GRADEBOOKS[is_the_export]] = book.as_bytes()
            elif has_changed and present:  # if there are both, the first is the instructor's own export
                self.unless_locked(present[-1], partial(self._retire, present[-1]))
            for name, data in tables.items():
                self.unless_locked(name, partial(self._write_table, name, data))

    def _write_table(self, name: str, data: bytes) -> None:
        path, last = self.out / name, self.ledger.facts.hashes.get(name)
        if path.exists() and _hash(path.read_bytes()) not in (last, _hash(data)):
            kept = self._set_aside(name, "edited")
            self.remarks.append(f"{name} had been edited, and is kept as {kept}. Marks are read only from marks.csv.")
        write_if_changed(path, data)
        if _hash(data) != last:
            self.ledger.record("hashes", name, _hash(data))

    def _retire(self, name: str) -> None:
        """Rename a filled gradebook that no longer matches the grades, so that it is not uploaded by mistake."""
        kept = self._set_aside(name, "outdated")
        self.remarks.append(f"The earlier {name} is out of date, and is now {kept}. --gradebook fills a new one.")

    def _set_aside(self, name: str, word: str) -> str:
        path = self.out / name
        names = (path.with_stem(f"{path.stem}-{word}-{k}") for k in count(1))
        return path.rename(next(other for other in names if not other.exists())).name


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()


def _policy(term: Term) -> list[str]:
    policy = term.policy
    sheets = term.chosen(policy.latest)
    rules = [f"feedback.zip is for {', '.join(sheets)}."] if sheets else []
    if strays := sorted(term.by_slot.keys() - set(term.slots)):
        rules.append(f"Not set, and so in nobody's term total: {', '.join(strays)}.")
    if policy.late_penalty:
        rules.append(f"Late work loses {policy.late_penalty:g}%.")
    if policy.drop_lowest:
        rules.append(f"Sheets dropped from each student's term: the lowest {policy.drop_lowest}.")
    return rules
