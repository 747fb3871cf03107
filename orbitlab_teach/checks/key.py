"""What a build stores of a course: all of it in the author's key, and the public part in a handout's checks."""

import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, NotRequired, TypedDict

from ..places import PageId
from .short_questions import ShortQuestion

FORMAT = 1
PUBLIC = (
    *("format", "name", "headings", "lessons", "see", "predictions", "revealed", "sheets", "handed_out", "sketches"),
    *("exercises", "short_questions", "files", "collects_beliefs", "edited"),
)
QUESTION_HEADING = re.compile(r"^## +(?:\d+\. +)?(.*?) *\((\d+) points?\) *$", re.M)

Program = list[tuple[int, str]]  # pieces of code, each with the line at which it starts


class LessonEntry(TypedDict):
    title: str
    steps: list[str]  # the names of its exercises


class ExerciseEntry(TypedDict):
    file: str  # in course/
    lesson: str
    blank: NotRequired[str]  # the code that students start from
    answer: NotRequired[str]  # only for a lesson's step, whose answer students may open
    recorded: NotRequired[str]  # only in a handout: the file in its checks that holds the results


class PredictionEntry(TypedDict):
    question: str
    options: list[list[str]]


class SketchEntry(TypedDict):
    question: str
    description: str
    marks: list[list[str]]  # each is a kind, its places and its text
    beliefs: list[list[str]]  # each is a verdict, a label, a reply and its paths


class Question(NamedTuple):
    """A written one."""

    title: str  # without its number or its points
    points: float
    text: str = ""  # the prompt, in Markdown


class Edition(NamedTuple):
    """What a sheet is scored out of. It may name exercises that the course no longer has."""

    points: dict[str, int]
    questions: dict[str, Question]
    choices: dict[str, list[str]] = {}  # those of each choice question, in the order of their letters then

    @property
    def full_points(self) -> float:
        return sum(self.points.values()) + sum(question.points for question in self.questions.values())


class EarlierEdition(TypedDict):
    exercises: list[str]
    lines: list[str]  # the hashes of the lines that the sheet has lost since
    stamps: NotRequired[list[str]]
    points: NotRequired[dict[str, int]]  # without these, or the questions, they are as the sheet has them now
    questions: NotRequired[dict[str, list[Any]]]  # the fields of each Question
    choices: NotRequired[dict[str, list[str]]]


class Online(TypedDict, total=False):
    install: str  # an address for pip
    repository: str  # on GitHub, as owner/name


@dataclass(frozen=True)
class Sheet:
    points: dict[str, int]  # for each checked exercise, and each short question that has any
    written_points: float
    question: str  # the written ones, each under its heading
    imports: str
    lines: list[str]  # a hash of each line of prose, to tell it from a student's own
    is_project: bool = False
    earlier: list[EarlierEdition] = field(default_factory=list)
    stamp: str = ""  # in the metadata of this edition's notebook
    question_ids: list[str] = field(default_factory=list)
    is_exam: bool = False

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By id, in the sheet's order."""
        questions = questions_in(self.question)
        ids = self.question_ids or [question_id(k + 1) for k in range(len(questions))]
        return dict(zip(ids, questions, strict=True))

    def edition(self, earlier: EarlierEdition | None = None) -> Edition:
        """One of its earlier editions, or else the present one."""
        if earlier is None:
            return Edition(dict(self.points), dict(self.questions))
        points = earlier.get("points", {name: n for name, n in self.points.items() if name in earlier["exercises"]})
        questions = {name: Question(*each) for name, each in earlier.get("questions", self.questions).items()}
        return Edition(dict(points), questions, earlier.get("choices", {}))

    def stamped(self, stamp: str) -> EarlierEdition | None:
        return next((earlier for earlier in self.earlier if stamp in earlier.get("stamps", ())), None)

    @property
    def checked_points(self) -> int:
        return sum(self.points.values())

    @property
    def full_points(self) -> float:
        return self.checked_points + self.written_points


@dataclass
class Key:
    """The names and the order of the fields are those of the JSON."""

    format: int
    name: str
    source: str = ""  # a fingerprint of course/
    headings: dict[PageId, list[str]] = field(default_factory=dict)  # of every page, in the course's order
    lessons: dict[PageId, LessonEntry] = field(default_factory=dict)
    see: dict[str, str] = field(default_factory=dict)  # for a general mistake's id, the heading to read
    online: Online = field(default_factory=Online)
    predictions: dict[str, PredictionEntry] = field(default_factory=dict)
    revealed: list[str] = field(default_factory=list)  # the predictions whose section goes on to show the answer
    sketches: dict[str, SketchEntry] = field(default_factory=dict)
    asked_in: dict[str, PageId] = field(default_factory=dict)  # for each prediction and sketch
    exercises: dict[str, ExerciseEntry] = field(default_factory=dict)
    sheets: dict[PageId, Sheet] = field(default_factory=dict)
    model_answers: dict[str, tuple[int, str]] = field(default_factory=dict)  # by sheet: a count of words, and a hash
    solutions: dict[str, str] = field(default_factory=dict)  # by exercise
    handed_out: dict[str, Program] = field(default_factory=dict)  # by file: the code that students' checks run
    programs: dict[str, Program] = field(default_factory=dict)  # by file: the code that declares its exercises
    common: dict[str, str] = field(default_factory=dict)  # the text of each file in course/common/
    short_questions: dict[str, ShortQuestion] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # the digest of each in course/files/
    named_by: dict[str, list[PageId]] = field(default_factory=dict)  # for each of those files that any page names
    held_back: list[PageId] = field(default_factory=list)  # the pages that are not in the term's handout
    collects_beliefs: bool = False  # does hand_in() include a student's first tries?
    edited: float = 0  # only in a handout: when its source last changed, in seconds since 1970

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Key":
        key = cls(**_known_fields(cls, stored))
        key.headings = {PageId(page): headings for page, headings in stored["headings"].items()}
        key.lessons = {PageId(page): lesson for page, lesson in key.lessons.items()}
        key.sheets = {PageId(page): Sheet(**_known_fields(Sheet, sheet)) for page, sheet in stored["sheets"].items()}
        asked = stored.get("short_questions", {})
        key.short_questions = {name: ShortQuestion.from_json(question) for name, question in asked.items()}
        key.exercises, key.edited = stored["exercises"], float(key.edited)
        return key

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "edited"}

    def as_public_json(self) -> dict[str, Any]:
        handed_out = {name: question.as_handed_out() for name, question in self.short_questions.items()}
        whole = asdict(replace(self, short_questions=handed_out))
        return {name: whole[name] for name in PUBLIC}

    def only(self, pages: Collection[PageId]) -> "Key":
        """With just what belongs to these pages."""
        exercises = {name: entry.copy() for name, entry in self.exercises.items() if entry["lesson"] in pages}
        elsewhere = {name for name, page in self.asked_in.items() if page not in pages}
        asked = {*self.predictions, *self.sketches} - elsewhere
        return replace(
            self,
            headings=_only(self.headings, pages),
            lessons=_only(self.lessons, pages),
            sheets=_only(self.sheets, pages),
            exercises=exercises,
            handed_out=_only(self.handed_out, [entry["file"] for entry in exercises.values()]),
            short_questions={name: each for name, each in self.short_questions.items() if each.page in pages},
            predictions=_only(self.predictions, asked),
            revealed=[name for name in self.revealed if name in asked],
            sketches=_only(self.sketches, asked),
            files=_only(self.files, self.files_for(pages)),
        )

    def scores(self, name: str) -> bool:
        return name in self.exercises or name in self.short_questions

    def files_for(self, pages: Collection[str]) -> list[str]:
        """Those that one of these pages names, or that no page does."""
        return [file for file in self.files if any(page in pages for page in self.named_by.get(file, pages))]

    @property
    def exams(self) -> list[PageId]:
        return [page for page, sheet in self.sheets.items() if sheet.is_exam]

    @property
    def term_pages(self) -> list[PageId]:
        """All but the exams."""
        exams = self.exams
        return [page for page in self.headings if page not in exams]

    @property
    def pages_out(self) -> list[PageId]:
        """Those in the term's handout."""
        return [page for page in self.headings if page not in self.held_back]

    @property
    def projects(self) -> set[PageId]:
        return {page for page, sheet in self.sheets.items() if sheet.is_project}

    @property
    def notebook_pages(self) -> list[PageId]:
        """Those in notebooks/: the lessons, and the pages beside them."""
        return [page for page in self.term_pages if page not in self.projects]


def question_id(number: int) -> str:
    return "written" if number == 1 else f"written_{number}"


def questions_in(text: str) -> list[Question]:
    """Those under the headings in this Markdown, without their hints."""
    parts = QUESTION_HEADING.split(text)
    prompts = [re.sub(r"(?s)\s*<details><summary>Hint.*</details>", "", prompt).strip() for prompt in parts[3::3]]
    return list(map(Question, parts[1::3], map(int, parts[2::3]), prompts))


def _only(table: dict[Any, Any], names: Collection[str]) -> dict[Any, Any]:
    return {name: value for name, value in table.items() if name in names}


def _known_fields(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    return {each.name: stored[each.name] for each in fields(kind) if each.name in stored}
