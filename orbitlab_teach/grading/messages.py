"""What the grader and its child say to each other.

The parent is trusted, so what it sends is pickled. The child runs a student's code, so it sends lines of JSON.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple

from ..checks.short_questions import ShortQuestion
from ..checks.subject import Subject
from ..checks.wording import Case
from ..checks.written import Cell


class Stopped(Exception):
    """The child crashed or passed a limit. The message completes a sentence, as in "It ran out of time"."""


class OutOfTime(Stopped):
    pass


class Try(NamedTuple):
    """One try of an answer, identified the same way in every run of the notebook."""

    name: str
    moment: str  # such as "12", for after that statement, or "end"


class Inputs(NamedTuple):
    of_check: list[Case]
    unseen: list[Case]


# From the parent


@dataclass(frozen=True)
class Job:
    cells: list[Cell]
    descriptions: dict[str, Any]  # of every exercise on the sheet, by name. They hold nothing of the solutions.
    inputs: dict[str, bytes]  # for those that are not yet right: their Inputs, pickled
    skipped_statements: set[int]  # which hung or crashed in an earlier run
    skipped_tries: set[Try]  # which hung, crashed or were slow in an earlier run
    only_needed: bool  # leave out the statements that no answer depends on
    questions: dict[str, ShortQuestion] = field(default_factory=dict)  # the sheet's, by name, without their answers
    errand: Callable[[Subject], Iterable[dict]] | None = None  # done first. Each thing that it yields is sent as Found.


class Reply(StrEnum):
    """The answer to an Observed. It is sent as a line such as `wrong 7`, where 7 is the number of the try."""

    RIGHT = "right"
    WRONG = "wrong"
    SLOW = "slow"  # wrong and slow: try it again only if a name that it uses changes
    MORE = "more"  # try it on the unseen inputs too


@dataclass(frozen=True)
class Diagnose:
    """Sent once the scores are settled."""

    tries: list[Try]
    references: dict[str, bytes]  # each exercise's Reference, pickled
    scenes: dict[Try, bytes]  # for the tries that are then to be traced: their recorded scenes, pickled


# From the child


@dataclass(frozen=True)
class Ready:
    """No student's code has been run yet, so this message alone can be believed."""

    pid: int


@dataclass(frozen=True)
class Starting:
    statement: int
    cell: int
    line: int
    is_import: bool


@dataclass(frozen=True)
class Failed:
    """A statement raised an exception."""

    cell: int
    line: int
    error_type: str
    error: str  # with its type


@dataclass(frozen=True)
class Trying:
    name: str
    moment: str
    version: int  # how many times the answer has been defined
    number: int  # counts all the tries in this run


@dataclass(frozen=True)
class Observed:
    """What the answer that is being tried did."""

    seen: list  # a Seen for each input, if the child is honest


@dataclass(frozen=True)
class AnswerSyntaxError:
    """An answer has a syntax error, or the line that gives it its value has failed."""

    name: str
    error: str


@dataclass(frozen=True)
class Note:
    """For the student's page."""

    text: str


@dataclass(frozen=True)
class Answered:
    """The plain value that the notebook leaves in each short question's variable, and in its id."""

    values: dict


@dataclass(frozen=True)
class Done:
    """Every statement has been run."""


@dataclass(frozen=True)
class Diagnosed:
    findings: dict  # the fields of a Findings


@dataclass(frozen=True)
class Traced:
    """The path that a wrong answer makes, in the scene where its mistake is plainest."""

    scene: int
    path: list  # a ScenePath if the child is honest, and empty if there is nothing to see


@dataclass(frozen=True)
class Found:
    """By a job's errand."""

    fields: dict


Message = (
    Ready
    | Starting
    | Failed
    | Trying
    | Observed
    | AnswerSyntaxError
    | Note
    | Answered
    | Done
    | Diagnosed
    | Traced
    | Found
)
KINDS = {kind.__name__: kind for kind in Message.__args__}


def encode(message: Message) -> bytes:
    return json.dumps([type(message).__name__, vars(message)]).encode() + b"\n"


def decode(line: bytes) -> Message:
    """Raises a ValueError unless the line is a message, with a value of the right type in each field."""
    try:
        kind, values = json.loads(line)
        message = KINDS[kind](**values)
    except (TypeError, KeyError, RecursionError) as error:
        raise ValueError("This is not a message.") from error
    if any(type(getattr(message, each.name)) is not each.type for each in fields(message)):
        raise ValueError("A field of this message has the wrong type.")
    return message
