"""What the ledger records. Every total, table and page is computed from these."""

import re
import textwrap
import time
from dataclasses import dataclass, field, fields
from typing import Literal, get_args

from ..checks.beliefs import Beliefs
from ..checks.key import Question
from ..checks.result import Result
from ..places import PageId

NO_SHEET = PageId()
WRITTEN, OVERRIDE, LOOKED = "written", "override", "looked"  # the first written question, and marks on a whole paper

SET = -1  # what the instructor has said of a sheet that counts

Status = Literal["on time", "late", "extended", "draft"]
Moment = Literal["after", "within", "end"]  # when a quiz asks for a value: after a line, within one, or after the call

PAGE_ROWS, PAGE_COLUMNS = 44, 86  # the most code that a quiz's page holds, on A4 or Letter


@dataclass
class Submission:
    """A file that was handed in."""

    parts: list[str]  # its path in its batch, through any zips
    depth: int = 0  # which of those names its student
    name: str = ""
    lms: str = ""  # canvas or moodle, if that named it
    lms_id: str = ""
    id_is_doubtful: bool = False  # might the number be the student's own, and no id at all?
    late: bool | None = None  # by its name. Moodle says so in a Timing.
    said_late: bool | None = None  # by the instructor, which counts where the LMS does not say
    file: str = ""  # its name in submissions/, if it is kept there
    sheets: list[PageId] = field(default_factory=list)  # those of the assignment that it came in for
    batches: list[int] = field(default_factory=list)  # each that it has come in
    time: float = 0  # of the first of those
    zip_parts: int = 0  # how many of its parts lead to the zip from hand_in() that it came in, if any
    beliefs: list[Beliefs] = field(default_factory=list)  # those that came in that zip, each time
    id: int = 0

    @property
    def label(self) -> str:
        return "/".join(self.parts)

    @property
    def folder(self) -> str:
        """The one that holds it beside its classmates' work."""
        return "/".join(self.parts[: self.depth])

    @property
    def downloads(self) -> list[str]:
        return [f"{batch}/{self.folder}" for batch in self.batches]

    @property
    def attachment(self) -> int:
        """Canvas's id for the file, or 0."""
        after_id = self.parts[self.depth].removeprefix(self.name).partition(f"_{self.lms_id}_")[2]
        found = self.lms == "canvas" and re.match(r"(\d+)_", after_id)
        return int(found[1]) if found else 0

    @property
    def work(self) -> str:
        """The same for one student's file in every download. Its verdicts are kept under this."""
        return "/".join([*self.parts[self.depth :], self.file or str(self.id)])


@dataclass
class Verdict:
    """What grading found for one sheet in a file. `status` is graded, unreadable or unrecognized."""

    sheet: PageId = NO_SHEET
    status: str = "graded"
    seed: int = 0
    time: float = field(default_factory=time.time)
    points: dict[str, int] = field(default_factory=dict)  # what each exercise is worth in its edition
    questions: dict[str, Question] = field(default_factory=dict)  # the written ones of its edition
    results: dict[str, Result] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # to those questions
    elsewhere: str = ""  # whatever else the student wrote
    figures: list[str] = field(default_factory=list)  # those that a project drew
    notes: list[str] = field(default_factory=list)
    digest: str = ""  # changes with the text of any cell
    pasted: list[str] = field(default_factory=list)  # the parts that are the course's own solutions

    def earned(self, exercise: str) -> float:
        return round(self.points[exercise] * self.results[exercise].credit, 2)

    @property
    def worth(self) -> dict[str, float]:
        """For each exercise and each written question."""
        return {**self.points, **{name: question.points for name, question in self.questions.items()}}

    @property
    def score(self) -> float:
        return round(sum(map(self.earned, self.results)), 2)

    @property
    def attempted(self) -> bool:
        has_code = any(result.status != "not attempted" for result in self.results.values())
        return has_code or any(self.answers.values()) or bool(self.sheet and self.elsewhere)


@dataclass
class Listing:
    """A row of a Canvas gradebook, or of the Moodle worksheet for `sheets`."""

    lms: str
    lms_id: str
    name: str
    email: str = ""
    logins: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)  # the cells that may hold its group's name
    is_anonymous: bool = False
    sheets: list[PageId] = field(default_factory=list)
    batch: int = 0  # the last with which it was given


@dataclass
class Timing:
    """What a Moodle worksheet said of a student's latest upload, when this submission was the latest that we had."""

    submission: int
    status: Status
    modified: str  # when that upload was made, in Moodle's words
    came_with_it: bool
    time: float


@dataclass
class Mark:
    """Points and a comment for the answer that these submissions gave. One with neither clears an earlier mark."""

    submissions: list[int]
    sheet: PageId
    part: str  # an exercise, a written question, OVERRIDE or LOOKED
    points: float | None = None
    comment: str = ""
    member: str = ""  # the handle of the one member of a group that it is for
    by_diagnosis: bool = False  # was it given to all who made one mistake?
    time: float = 0
    id: int = 0


@dataclass
class QuizQuestion:
    call: str  # the Python that puts the answer to work
    moment: Moment
    line: int
    visit: int  # which time through, from 1. It is 0 if there is only one.
    expression: str  # whose value is asked for
    answer: str
    altered_line: int = 0
    altered: str = ""  # what takes that line's place
    unaltered: str = ""  # the value without that change


@dataclass
class QuizPage:
    exercise: str
    listing: str  # the student's answer, with all that it uses
    notes: list[str]  # on what it uses that is not theirs
    questions: list[QuizQuestion]

    @property
    def rows(self) -> int:
        """How many it takes on paper, beyond those that every page has."""
        texts = [self.listing, *self.notes]
        for each in self.questions:
            texts += [each.call, each.altered, each.expression]
        lines = [line for text in texts for line in text.splitlines()]
        return sum(len(textwrap.wrap(line, PAGE_COLUMNS, subsequent_indent=" " * 8)) or 1 for line in lines)

    @property
    def fits(self) -> bool:
        return len(repr(self)) < 4 * PAGE_ROWS * PAGE_COLUMNS and self.rows <= PAGE_ROWS

    @property
    def is_well_formed(self) -> bool:
        """Has each field its type, and is none absurd? It has come from a process that ran a student's code."""
        texts = [self.exercise, self.listing, *self.notes]
        for question in self.questions:
            numbers = [getattr(question, each.name) for each in fields(question) if each.type is int]
            texts += [getattr(question, each.name) for each in fields(question) if each.type is str]
            is_sound = all(type(number) is int and 0 <= number < 1000 for number in numbers)
            if (
                not is_sound
                or question.moment not in get_args(Moment)
                or len(question.answer + question.unaltered) > 200
            ):
                return False
        return type(self.notes) is list and all(type(text) is str for text in texts)


@dataclass
class Quiz:
    """One student's, on one sheet. It is stored whole, so that what was printed stays as it was."""

    sheet: PageId
    submission: int  # that it was made from
    member: str  # if that is a group's, the handle of the member that it is for
    page: QuizPage | None
    reason: str = ""  # why there is no page. Such a student can still be asked by hand, and marked.
    most: float = 0
    name: str = ""  # of its folder, which is what the sheet was called at first
    version: int = 1  # counts the pages that they have had
    id: int = 0


@dataclass
class QuizMark:
    """One with no points clears an earlier mark."""

    quiz: int
    points: float | None
    time: float
    id: int


@dataclass
class Pin:
    """The instructor's word, from roster.csv, on whose a handle is."""

    owners: list[str]  # a handle of each. It may be this one, which then stands for a student called `name`.
    name: str = ""


@dataclass
class Policy:
    course: str = ""
    seed: int = 0
    late_penalty: float = 0  # in percent
    drop_lowest: int = 0
    said: dict[PageId, int] = field(default_factory=dict)  # SET, or the id up to which a sheet's work is stray
    renamed: dict[str, str] = field(default_factory=dict)  # sheets' earlier topics, and what they became
    latest: list[PageId] = field(default_factory=list)  # the sheets that feedback.zip is for
    downloads: list[str] = field(default_factory=list)  # and the Moodle downloads, all from one assignment


@dataclass
class Facts:
    """Each kind by its key. Ids and batches count up together, so that they also give the order of events."""

    submissions: dict[int, Submission] = field(default_factory=dict)
    verdicts: dict[str, list[Verdict]] = field(default_factory=dict)  # by Submission.work
    listings: dict[str, Listing] = field(default_factory=dict)
    timings: dict[int, Timing] = field(default_factory=dict)
    marks: dict[int, Mark] = field(default_factory=dict)
    quizzes: dict[int, Quiz] = field(default_factory=dict)
    quiz_marks: dict[int, QuizMark] = field(default_factory=dict)
    pins: dict[str, Pin] = field(default_factory=dict)  # by handle
    policy: Policy = field(default_factory=Policy)
    forgotten: dict[int, bool] = field(default_factory=dict)  # the ids of the submissions and quizzes that were erased
    taken: dict[str, str] = field(default_factory=dict)  # the edit that was last taken from each cell of marks.csv
    hashes: dict[str, str] = field(default_factory=dict)  # of each table as it was written, to notice edits
