"""Keeps the facts in ledger.sqlite, and the files that were handed in under submissions/."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from _orbitlab_base.files import write_whole

from ..checks.courses import Course
from ..checks.key import Question
from ..checks.result import Result, Section
from ..places import PageId
from .facts import (
    Facts,
    Listing,
    Mark,
    Pin,
    Policy,
    Quiz,
    QuizMark,
    QuizPage,
    QuizQuestion,
    Submission,
    Timing,
    Verdict,
)
from .handles import Handle
from .reading import sheets_with

FILE, SUBMISSIONS, FORMAT = "ledger.sqlite", "submissions", 3  # formats 1 and 2 were run.json
TABLES = [
    "CREATE TABLE facts (revision INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, key, fact TEXT, UNIQUE (kind, key))",
    "CREATE TABLE pictures (name TEXT PRIMARY KEY, data BLOB)",
]


class Ledger:
    def __init__(self, out: Path, course: Course) -> None:
        self.out, self.course = out, course
        self.facts, self.revision = Facts(), 0  # as far as they have been read
        self.db: sqlite3.Connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Brings `facts` up to date. All that is recorded inside is saved, or none of it is."""
        try:
            with self._connection() as self.db, self.db:
                self.db.execute("PRAGMA secure_delete = ON")
                self.db.execute("BEGIN IMMEDIATE")
                self._catch_up()
                yield
        except BaseException:
            self.facts, self.revision = Facts(), 0
            raise

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        path = self.out / FILE
        try:
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as db:
                yield db
        except sqlite3.OperationalError as error:
            raise OSError(f"{path} could not be used: {error}. Nothing in it was changed.") from None
        except sqlite3.DatabaseError:
            raise ValueError(f"{path} is damaged, and holds the grades. Restore it, or choose another --out.") from None

    def _catch_up(self) -> None:
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise ValueError(f"{self.out / FILE} was written by a later orbitlab. Upgrade this one.")
        if not version:
            for statement in [*TABLES, f"PRAGMA user_version = {FORMAT}"]:
                self.db.execute(statement)
        unread = self.db.execute("SELECT * FROM facts WHERE revision > ? ORDER BY revision", [self.revision]).fetchall()
        for self.revision, kind, key, text in unread:
            self._remember(kind, json.loads(key), text and READERS[kind](json.loads(text)))
        if unread:
            self.follow_course()

    def _remember(self, kind: str, key: int | str, fact: Any) -> None:
        if kind == "policy":
            self.facts.policy = fact
        elif fact is None:
            getattr(self.facts, kind).pop(key, None)
        else:
            getattr(self.facts, kind)[key] = fact

    @property
    def next_id(self) -> int:
        """Larger than any before, provided that something is recorded before it is asked for again."""
        return self.revision + 1

    def record(self, kind: str, key: int | str, fact: Any) -> None:
        """`kind` is a field of Facts. None erases the fact."""
        text = None if fact is None else json.dumps(fact, default=_fields)
        row = [self.next_id, kind, json.dumps(key), text]
        self.db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", row)
        self.revision += 1
        self._remember(kind, key, fact)

    def record_marks(self, marks: list[Mark]) -> None:
        for mark in marks:
            mark.id = self.next_id
            self.record("marks", mark.id, mark)

    def keep_file(self, path: Path, name: str) -> None:
        if not (kept := self.out / SUBMISSIONS / name).exists():
            kept.parent.mkdir(exist_ok=True)
            write_whole(kept, path.read_bytes())

    def keep_picture(self, name: str, data: bytes) -> None:
        self.db.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", [name, data])

    def picture(self, name: str) -> bytes:
        """It may be asked for at any time, except in a transaction that has kept pictures."""
        with self._connection() as db:
            found = db.execute("SELECT data FROM pictures WHERE name = ?", [name]).fetchone()
        return found[0] if found else b""

    def erase(self, ids: set[int], handles: list[str]) -> None:
        """Erase one student's submissions and their marks, and clear the student's own marks on a group's work."""
        facts = self.facts
        for each in ids:
            self.record("submissions", each, None)
            self.record("forgotten", each, True)
        self.erase_spare_verdicts()
        for mark in list(facts.marks.values()):
            if ids.issuperset(mark.submissions):
                self.record("marks", mark.id, None)
            elif mark.member in handles:
                self.record_marks([replace(mark, points=None, comment="")])
        self._erase_quizzes(ids, handles)
        for handle in [handle for handle in handles if handle in facts.pins]:
            self.record("pins", handle, None)
        for key in [key for key, timing in facts.timings.items() if timing.submission in ids]:
            self.record("timings", key, None)
        self.db.execute("DELETE FROM pictures WHERE NOT EXISTS (SELECT 1 FROM facts WHERE instr(fact, name))")

    def _erase_quizzes(self, ids: set[int], handles: list[str]) -> None:
        for quiz in list(self.facts.quizzes.values()):
            if quiz.submission in ids or quiz.member in handles:
                self.record("quizzes", quiz.id, None)
                self.record("forgotten", quiz.id, True)
        for mark in [mark for mark in self.facts.quiz_marks.values() if mark.quiz not in self.facts.quizzes]:
            self.record("quiz_marks", mark.id, None)

    def leave_groups(self, handles: list[Handle]) -> None:
        """Take a student out of their groups, whose work stays with the other members."""
        listings = [listing for handle in handles for listing in handle.listings]
        for key, listing in list(self.facts.listings.items()):
            if listing.groups and listing in listings:
                self.record("listings", key, replace(listing, groups=[]))
        for text, pin in list(self.facts.pins.items()):
            others = [owner for owner in pin.owners if all(owner != handle.text for handle in handles)]
            if others and others != pin.owners:
                self.record("pins", text, replace(pin, owners=others))

    def delete_spare_files(self) -> None:
        kept = {each.file for each in self.facts.submissions.values()}
        for path in (self.out / SUBMISSIONS).glob("*"):
            if path.name not in kept and re.fullmatch(r"[0-9a-f]{20}", path.stem):
                path.unlink()

    def erase_spare_verdicts(self) -> None:
        for work in self.facts.verdicts.keys() - {each.work for each in self.facts.submissions.values()}:
            self.record("verdicts", work, None)

    def follow_course(self) -> None:
        """Call each sheet what the course calls it now, since lessons may have been reordered or renamed."""
        facts, policy = self.facts, self.facts.policy
        if policy.course not in ("", self.course.name):
            raise ValueError(
                f'These results are for the course "{policy.course}", and not for "{self.course.name}". '
                "Give the same --course as before, or choose another --out."
            )
        by_topic = {sheet.topic: sheet for sheet in self.course.sheets}
        verdicts = [verdict for found in facts.verdicts.values() for verdict in found if verdict.sheet]
        for verdict in (verdict for verdict in verdicts if verdict.sheet.topic not in by_topic):
            if len(found := sheets_with(set(verdict.results), self.course)) == 1:
                policy.renamed[verdict.sheet.topic] = found[0].topic

        def now(name: PageId) -> PageId:
            return by_topic.get(name.topic) or by_topic.get(policy.renamed.get(name.topic, ""), name)

        about_one: list[Verdict | Mark | Quiz] = [*verdicts, *facts.marks.values(), *facts.quizzes.values()]
        about_several: list[Submission | Listing] = [*facts.submissions.values(), *facts.listings.values()]
        for fact in about_one:
            fact.sheet = now(fact.sheet)
        for other in about_several:
            other.sheets = list(map(now, other.sheets))
        policy.latest = list(map(now, policy.latest))
        policy.said = {now(sheet): said for sheet, said in policy.said.items()}


def file_name(path: Path, name: str) -> str:
    """What a file is kept as. Of its own name, only a harmless ending is used."""
    ending = Path(name).suffix.lower()
    is_harmless = ending in (".ipynb", ".py", ".txt", ".pdf", ".png", ".jpg", ".jpeg", ".heic", ".docx")
    return sha256(path.read_bytes()).hexdigest()[:20] + (ending if is_harmless else ".txt")


def _fields(fact: Any) -> dict[str, Any]:
    """Most of a result's fields are empty, and a term has thousands of them."""
    if isinstance(fact, Result):
        return {name: value for name, value in vars(fact).items() if value or name == "advice"}
    return vars(fact)


def result_from(fields: dict[str, Any]) -> Result:
    result = Result(**fields)
    if result.section:
        page, heading = result.section
        result.section = Section(_page(page), heading)
    return result


_page = cache(PageId)


def _verdict(fields: dict[str, Any]) -> Verdict:
    fields["sheet"] = _page(fields["sheet"])
    fields["questions"] = {name: Question(*question) for name, question in fields["questions"].items()}
    fields["results"] = {name: result_from(result) for name, result in fields["results"].items()}
    return Verdict(**fields)


def quiz_page_from(fields: dict[str, Any]) -> QuizPage:
    page = QuizPage(**fields)
    page.questions = [QuizQuestion(**question) for question in fields["questions"]]
    return page


def _quiz(fields: dict[str, Any]) -> Quiz:
    fields["sheet"] = _page(fields["sheet"])
    fields["page"] = fields["page"] and quiz_page_from(fields["page"])
    return Quiz(**fields)


def _policy(fields: dict[str, Any]) -> Policy:
    fields["latest"] = list(map(_page, fields["latest"]))
    fields["said"] = {_page(sheet): said for sheet, said in fields["said"].items()}
    return Policy(**fields)


def _with_sheets(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"sheets": list(map(_page, fields["sheets"]))}


READERS: dict[str, Callable[[Any], Any]] = {
    "submissions": lambda fields: Submission(**_with_sheets(fields)),
    "verdicts": lambda found: list(map(_verdict, found)),
    "listings": lambda fields: Listing(**_with_sheets(fields)),
    "timings": lambda fields: Timing(**fields),
    "marks": lambda fields: Mark(**fields | {"sheet": _page(fields["sheet"])}),
    "quizzes": _quiz,
    "quiz_marks": lambda fields: QuizMark(**fields),
    "pins": lambda fields: Pin(**fields),
    "policy": _policy,
    "forgotten": bool,
    "taken": str,
    "hashes": str,
}
