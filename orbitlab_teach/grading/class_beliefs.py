"""What the class believes, for the report. Nothing here has a student's name, or is in the order of their names."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, NamedTuple

from ..checks.beliefs import Beliefs, valid
from ..checks.key import Key
from ..checks.sketches.stored import HEIGHT, WIDTH, Sketch, as_text
from ..places import PageId
from .term import Term

FEWEST = 5  # with fewer students than this, a split is too nearly one student's answer
NO_MATCH = "None of these, or between two"

Answers = dict[str, list[Any]]  # by name, one for each student


class Share(NamedTuple):
    label: str
    students: int
    is_right: bool = False


@dataclass(frozen=True)
class Split:
    question: str
    shares: list[Share]

    @property
    def students(self) -> int:
        return sum(share.students for share in self.shares)


@dataclass(frozen=True)
class Overlay:
    sketch: Sketch
    drawings: list[str]  # each is the points of an SVG polyline, with y pointing up
    split: Split

    size = WIDTH, HEIGHT
    points = staticmethod(as_text)


class Step(NamedTuple):
    name: str
    lesson: str
    students: int
    stuck: int  # their first verdict was not right
    errors: int  # of those, how many had a Python error


@dataclass(frozen=True)
class ClassBeliefs:
    """Each kind is listed from the end of the course, so that this week's come first."""

    predictions: list[Split]
    sketches: list[Overlay]
    steps: list[Step]
    withheld: int  # how many questions too few students have answered

    fewest = FEWEST


def class_beliefs(term: Term) -> ClassBeliefs | None:
    key = term.course.key
    if not key.collects_beliefs:
        return None
    kinds = _first_answers(term)
    picks, sketches, verdicts = (
        {name: answers for name, answers in kind.items() if len(answers) >= FEWEST} for kind in kinds
    )
    return ClassBeliefs(
        predictions=[_split(key, name, picks[name]) for name in reversed(key.predictions) if name in picks],
        sketches=[_overlay(key, name, sketches[name]) for name in reversed(key.sketches) if name in sketches],
        steps=[step for page in reversed(key.lessons) for step in _hard_steps(key, page, verdicts)],
        withheld=sum(len(answers) < FEWEST for kind in kinds for answers in kind.values()),
    )


def _first_answers(term: Term) -> tuple[Answers, Answers, Answers]:
    """The picks, the sketches and the verdicts. Only the first counts from each student, and from each copy."""
    kinds: tuple[Answers, Answers, Answers] = defaultdict(list), defaultdict(list), defaultdict(list)
    counted: dict[object, set[tuple[int, str]]] = defaultdict(set)
    for _, submission in sorted(term.facts.submissions.items()):
        for sent in submission.beliefs:
            author = term.people.author[submission.id]
            student = tuple(author.members) or author  # a group is a new Person in each assignment
            by_student, by_copy = counted[student], counted[sent["copy"] or student]
            for kind, answers in enumerate(_by_kind(valid(sent, term.course.key))):  # the course may have changed
                for name, answer in answers.items():
                    if (kind, name) not in by_student and (kind, name) not in by_copy:
                        kinds[kind][name].append(answer)
                        by_student.add((kind, name))
                        by_copy.add((kind, name))
    return kinds


def _by_kind(sent: Beliefs) -> list[dict[str, Any]]:
    sketches = {name: (drawing, sent["nearest"].get(name, NO_MATCH)) for name, drawing in sent["drawings"].items()}
    return [sent["picks"], sketches, sent["verdicts"]]


def _split(key: Key, name: str, picks: list[str]) -> Split:
    entry, counts = key.predictions[name], Counter(picks)
    shares = [
        Share(f"{letter}. {choice}", counts[choice], verdict == "right")
        for letter, (verdict, choice, _) in zip(ascii_uppercase, entry["options"], strict=False)
    ]
    return Split(entry["question"], shares)


def _overlay(key: Key, name: str, sketches: list[tuple[str, str]]) -> Overlay:
    sketch, counts = Sketch.from_entry(name, key.sketches[name]), Counter(label for _, label in sketches)
    shares = [Share(f"As if {each.label}", counts[each.label], each is sketch.truth) for each in sketch.beliefs]
    split = Split(sketch.question, [*shares, Share(NO_MATCH, counts[NO_MATCH])])
    return Overlay(sketch, sorted(drawing for drawing, _ in sketches), split)


def _hard_steps(key: Key, page: PageId, verdicts: Answers) -> list[Step]:
    """Those of one lesson on which anyone stuck, the hardest first."""
    lesson, steps = key.lessons[page], []
    for name in lesson["steps"]:
        statuses = verdicts.get(name, [])
        if stuck := len(statuses) - statuses.count("right"):
            steps.append(Step(name, f"{page.number}. {lesson['title']}", len(statuses), stuck, statuses.count("error")))
    return sorted(steps, key=lambda step: -step.stuck / step.students)
