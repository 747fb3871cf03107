"""What is marked in one go, and the piles that it is sorted into: one for each question of each sheet."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..course_files import digest_of
from ..grading.attempts import Attempt, Given, distinct
from ..grading.facts import LOOKED
from ..grading.grouping import grouped
from ..grading.papers import Paper
from ..grading.people import Person


def digest(*things: object) -> str:
    return digest_of(ascii(things).encode())


def alias(person: Person) -> str:
    """It stands for a name, and sorts the authors in an order that tells nothing."""
    return digest(person.handles[0].text)


@dataclass(eq=False)
class Item:
    """One answer or, with a `diagnosis`, all the wrong answers that have it."""

    part: str
    answers: list[tuple[Paper, Attempt]]
    diagnosis: str = ""

    def __post_init__(self) -> None:
        self.paper, self.attempt = self.answers[0]
        verdict = self.attempt.verdict
        self.question = verdict.questions.get(self.part)
        self.most = self.question.points if self.question else verdict.points.get(self.part, 1)

    @cached_property
    def key(self) -> str:
        """It finds this again when the term has been worked out afresh, unless the work has changed."""
        if self.part == LOOKED:
            return digest(alias(self.paper.person), [each.submission.id for each in self.paper.files], self.paper.sheet)
        which = self.diagnosis or (alias(self.paper.person), self.attempt.answer(self.part))
        return digest(self.paper.sheet, self.part, self.most, which)

    @cached_property
    def members(self) -> list["Item"]:
        return [Item(self.part, [answer]) for answer in self.answers]

    @property
    def attempt_numbers(self) -> list[int]:
        """Of all the paper's attempts that hold this answer."""
        answer, worked = self.attempt.answer(self.part), self.paper.worked
        same = [each for each in worked if self.part in each.verdict.worth and each.answer(self.part) == answer]
        return [self.paper.attempts.index(each) + 1 for each in same]

    @property
    def marks(self) -> list[Given]:
        """Those that a new mark would replace, one for each answer."""
        if self.part == LOOKED:
            return [Given(1 if self.paper.was_looked_at else None)]
        return [paper.own_mark(attempt, self.part, bool(self.diagnosis)) for paper, attempt in self.answers]

    @property
    def mark(self) -> Given:
        counts = Counter(mark for mark in self.marks if mark != Given())
        return max(counts, key=counts.__getitem__, default=Given())

    @property
    def state(self) -> str:
        """It differs if anyone has marked this, or added to it, since it was shown."""
        return digest([each.key for each in self.members], [(float(p or 0), p is None, c) for p, c in self.marks])

    @property
    def is_done(self) -> bool:
        if self.question:
            return (self.part, self.attempt) not in self.paper.unmarked
        return all(paper.given(attempt, self.part) != Given() for paper, attempt in self.answers)


class Pile(NamedTuple):
    sheet: str
    part: str
    items: list[Item]

    @property
    def key(self) -> str:
        return f"{self.sheet}/{self.part}"

    @property
    def title(self) -> str:
        question = self.items[0].question
        return question.title if question else f"Wrong answers to {self.part}"

    @property
    def done(self) -> int:
        return sum(item.is_done for item in self.items)


def answers_to(part: str, paper: Paper) -> list[Item]:
    """Each different one."""
    if any(part in each.verdict.questions for each in paper.worked):
        return [Item(part, [(paper, each)]) for each in paper.answers(part) if part in each.verdict.questions]
    asked = [each for each in paper.worked if part in each.verdict.results]
    return [Item(part, [(paper, each)]) for each in distinct(asked, part)]


def items_of(paper: Paper) -> list[Item]:
    """Its answers to every exercise and question, of any edition that it was worked in."""
    parts = dict.fromkeys(part for each in paper.worked for part in [*each.verdict.points, *each.verdict.questions])
    return [item for part in parts for item in answers_to(part, paper)]


def piles_of(papers: list[Paper]) -> dict[str, Pile]:
    """Sheet by sheet, the written questions and then the exercises."""
    piles = []
    for sheet, own in sorted(grouped(papers, lambda paper: paper.sheet).items()):
        for part in dict.fromkeys(part for paper in own for part in paper.questions):
            items = [item for paper in own if part in paper.questions for item in answers_to(part, paper)]
            written = [item for item in items if item.attempt.writing(part)]
            piles.append(Pile(sheet, part, [item for item in written if _is_its_own(item.paper, item.attempt)]))
        for part in dict.fromkeys(part for paper in own for each in paper.worked for part in each.verdict.points):
            piles.append(Pile(sheet, part, _by_diagnosis(part, own)))
    return {pile.key: pile for pile in piles if pile.items}


def _is_its_own(paper: Paper, attempt: Attempt) -> bool:
    """A group's work is marked on the group's paper, and not again on each member's."""
    return bool(paper.person.members) or not attempt.is_shared


def _by_diagnosis(exercise: str, papers: list[Paper]) -> list[Item]:
    """The commonest comes first. Answers with no diagnosis go together only if their code is the same."""
    groups = defaultdict(list)
    for paper in papers:
        results = {each: each.verdict.results[exercise] for each in paper.worked if exercise in each.verdict.results}
        right = [each for each in results if results[each].passed]
        tried = [each for each in results if each not in right and results[each].status != "not attempted"]
        for attempt in distinct(tried, exercise):
            was_put_right = any(attempt.late or not other.late for other in right)
            if _is_its_own(paper, attempt) and not was_put_right:
                result = results[attempt]
                alike = result.mistake or result.label or result.code or alias(paper.person)
                groups[alike, result.label, attempt.verdict.points[exercise]].append((paper, attempt))
    return [Item(exercise, groups[key], repr(key)) for key in sorted(groups, key=lambda key: (-len(groups[key]), key))]
