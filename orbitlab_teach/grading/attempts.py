"""What a paper is made of: its attempts, and the lines of the account that adds them up."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import NamedTuple

from .facts import Submission, Verdict
from .grouping import grouped
from .intake import is_work

ADJUSTED = "Your marker adjusted these points by"
RUBRIC_LINE = re.compile(r"^.+? \((\d+(?:\.\d+)?) of (\d+(?:\.\d+)?)\): ", re.M)  # as marking/rubrics.py writes it


@dataclass(eq=False)
class Attempt:
    """What one file holds for one sheet."""

    submission: Submission
    verdict: Verdict
    late: bool | None = None  # None if nothing says, which counts as on time
    is_draft: bool = False
    is_a_stray: bool = False  # it was on time, but for another sheet's assignment
    is_shared: bool = False  # with the other members of a group
    elsewhere: str = ""  # prose that is under no question, and photographs that came with the file

    @property
    def may_be_work(self) -> bool:
        """Is it a notebook, a script or a zip that could not be read?"""
        return self.verdict.status == "unreadable" and is_work(self.submission.parts[-1])

    def writing(self, question: str) -> str:
        """All that the marker of a question has to read."""
        return "\n\n".join(filter(None, [self.verdict.answers.get(question, ""), self.elsewhere]))

    def has_answered(self, part: str) -> bool:
        if part in self.verdict.results:
            return self.verdict.results[part].status != "not attempted"
        return bool(self.writing(part))

    def answer(self, part: str) -> tuple[object, ...]:
        """A mark carries over to another attempt only if this is the same."""
        if part in self.verdict.results:
            result = self.verdict.results[part]
            return result.credit, result.status, result.code or self.verdict.digest
        return tuple(self.writing(part).split())


def distinct(attempts: list[Attempt], part: str) -> list[Attempt]:
    """The first with each different answer."""
    return [same[0] for same in grouped(attempts, lambda attempt: attempt.answer(part)).values()]


def in_play(attempts: list[Attempt], part: str) -> list[Attempt]:
    """Those whose answer may count. With no self-check, a short question has only its last."""
    asked = [each for each in attempts if part in each.verdict.worth]
    if len(asked) > 1 and (answered := [each for each in asked if each.has_answered(part)]):
        result = answered[-1].verdict.results.get(part)
        if result is not None and result.only_last_counts:
            return answered[-1:]
    return asked


class Given(NamedTuple):
    points: float | None = None
    comment: str = ""

    def explained(self, most: float) -> str:
        """The comment, for the student. If it holds a whole rubric that adds up to other points, it says so."""
        rows = [(float(earned), float(worth)) for earned, worth in RUBRIC_LINE.findall(self.comment)]
        if self.points is None or not rows or not isclose(sum(worth for _, worth in rows), most):
            return self.comment
        change = round(self.points - sum(earned for earned, _ in rows), 2)
        return f"{self.comment}\n{ADJUSTED} {change:+g}." if change else self.comment


class Line(NamedTuple):
    """An exercise or a written question, with the attempt whose answer counts."""

    part: str
    attempt: Attempt
    points: float
    most: float
    given: Given


@dataclass
class Account:
    """What a total is made of."""

    edition: Verdict  # whose exercises and questions it is out of
    lines: dict[str, Line]
    penalty: float = 0  # in percent

    def counts(self, attempt: Attempt, part: str) -> bool:
        """Is this attempt's answer the one that is added?"""
        return part in self.lines and self.lines[part].attempt.answer(part) == attempt.answer(part)

    @property
    def checked(self) -> float:
        return round(sum(line.points for line in self.lines.values() if line.part in self.edition.points), 2)

    @cached_property
    def earned(self) -> float:
        return round(sum(line.points for line in self.lines.values()), 2)

    @property
    def total(self) -> float:
        return round(self.earned * (1 - self.penalty / 100), 2)

    @cached_property
    def most(self) -> float:
        return sum(self.edition.worth.values())
