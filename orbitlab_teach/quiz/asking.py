"""Searches for two questions on a listing that can be worked by hand, and whose answers cannot be read off the page."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from math import isclose
from random import Random
from typing import NamedTuple

from ..checks.trials import Exercise
from ..checks.wording import Case
from ..grading.facts import QuizQuestion
from .altering import Alteration, alterations
from .arithmetic import NOISE, Part, as_round, sizes_in
from .calling import call_for
from .inputs import Inputs
from .tracing import Limited, Probe, Reading, Stop, Trace, Tracer

# A search is counted in tries and not in seconds, so that it finds the same on any machine.
ENOUGH_TRIES, MOST_TRIES = 150, 2000
MOST_ALTERATIONS = 50
ENOUGH_WORK = 4  # operations. More do not make a better question.
GUESSES = {0, 1}
LONGEST_TEXT = 30
SUM = re.compile(r" [-+]=? ")
OPERATION = re.compile(r" [-+*/%@]+ |\w\(")
FOR_A_VALUE = ["end", "within", "after"]  # what each question had best ask about, from worst to best
FOR_AN_ALTERATION = ["within", "after", "end"]
IDEAL = (True, 2, ENOUGH_WORK)


class Candidate(NamedTuple):
    merit: tuple[bool, int, int]
    question: Callable[[], QuizQuestion | None]  # makes sure of it, which is too slow to do for all


class Asker:
    def __init__(self, exercise: Exercise, listing: str, notes: list[str], cases: list[Case], rng: Random) -> None:
        self.exercise, self.subject, self.listing, self.rng = exercise, exercise.subject, listing, rng
        self.tracer = Tracer(listing, self.subject)
        self.limited = Limited(self.tracer)
        self.inputs = Inputs(cases, self.subject, rng)
        self.used_calls = set(map(self._call, cases))
        self.page = "\n".join([listing, *notes])  # all that a student can see so far
        self.answers: list[str] = []
        self.is_recursive = _is_recursive(listing)
        self.altered = cache(self._altered)

    def questions(self) -> list[QuizQuestion]:
        """Two, or none."""
        if not (first := self._best(self._on_a_value)):
            return []
        self.page += f"\n{first.call}\n{first.line} {first.expression}"
        self.answers.append(first.answer)
        found = list(alterations(self.listing, self.subject.knowledge))
        chosen = self.rng.sample(found, min(len(found), MOST_ALTERATIONS))
        second = chosen and self._best(lambda case, call: self._on_altering(self.rng.choice(chosen), case, call))
        return [first, second] if second else []

    def _call(self, case: Case) -> str:
        with suppress(Exception, Stop):  # such as a division by a fresh zero
            return call_for(self.exercise, self.limited.afresh(), self.listing, case)
        return ""

    def _best(self, candidates: Callable[[Case, str], Iterator[Candidate]]) -> QuizQuestion | None:
        best, best_merit = None, (False, -1, 0)
        for tries in range(MOST_TRIES):
            if best_merit == IDEAL or (best and tries >= ENOUGH_TRIES):
                break
            case = self.inputs.fresh()
            if case is None or not (call := self._call(case)) or call in self.used_calls:
                continue
            found = [each for each in candidates(case, call) if each.merit > best_merit]
            self.rng.shuffle(found)
            for candidate in sorted(found, key=lambda each: each.merit, reverse=True)[:3]:
                if question := candidate.question():
                    best, best_merit = question, candidate.merit
                    break
        return best

    def _on_a_value(self, case: Case, call: str) -> Iterator[Candidate]:
        for probe, reading in self._worth_asking(self.tracer, case, call, shown=call):
            yield Candidate(_merit(probe, reading, FOR_A_VALUE), partial(self._question, self.tracer, call, probe))

    def _on_altering(self, alteration: Alteration, case: Case, call: str) -> Iterator[Candidate]:
        if not (altered := self.altered(alteration)):
            return
        number = alteration.node.lineno
        shown = "\n".join([call, str(number), altered.listing.split("\n")[number - 1]])
        if any(_is_visible(answer, shown) for answer in self.answers):
            return
        if worthwhile := self._worth_asking(altered, case, call, shown):
            as_written = self.tracer.trace(call, by_hand=False)
            for probe, reading in worthwhile:
                if probe in as_written.readings and self._differ(as_written.readings[probe].value, reading.value):
                    question = partial(self._altered_question, altered, number, call, probe, as_written)
                    yield Candidate(_merit(probe, reading, FOR_AN_ALTERATION), question)

    def _altered(self, alteration: Alteration) -> Tracer | None:
        with suppress(Exception):
            listing = alteration.applied_to(self.listing)
            has_a_new_sum = len(SUM.findall(listing)) > len(SUM.findall(self.listing))
            if not (has_a_new_sum and self.tracer.is_scientific):  # Python would lose the 1e-20 of 5 + 1e-20
                return Tracer(listing, self.subject)
        return None

    def _worth_asking(self, tracer: Tracer, case: Case, call: str, shown: str) -> list[tuple[Probe, Reading]]:
        trace, lines = tracer.trace(call, by_hand=True), tracer.listing.split("\n")
        page = "\n".join([self.page, shown, *self.answers])
        found = []
        for probe, reading in trace.readings.items():
            if reading.work and _is_clear(probe, lines) and (answer := self._answer(reading.value)):
                wording = f"{probe.line} {probe.expression}"
                gives_one_away = any(_is_visible(earlier, wording) for earlier in self.answers)
                if not gives_one_away and not _is_visible(answer, f"{page}\n{wording}"):
                    found.append((probe, reading))
        if trace.has_ended or any(reading.work >= ENOUGH_WORK for _, reading in found):
            self.inputs.favor(case)
        return found

    def _answer(self, value: Part) -> str:
        """As the key gives it, or nothing if it is not fit to ask for. A truth could be guessed."""
        if isinstance(value, str):
            return repr(value) if 0 < len(value) <= LONGEST_TEXT else ""
        exact = None if isinstance(value, bool) else as_round(value, self.tracer.is_scientific)
        return str(exact) if exact and abs(exact.value) not in GUESSES else ""

    def _in_short(self, value: Part) -> str:
        if isinstance(value, bool | str):
            return repr(value)
        return str(as_round(value, self.tracer.is_scientific) or f"about {value:.3g}")

    def _differ(self, one: Part, other: Part) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return not isclose(one, other, rel_tol=0.05, abs_tol=0 if self.tracer.is_scientific else NOISE)
        return one != other

    def _question(self, tracer: Tracer, call: str, probe: Probe) -> QuizQuestion | None:
        """There is none unless the code runs to its end, and Python gets what a person would."""
        by_hand, by_python = tracer.trace(call, by_hand=True), tracer.trace(call, by_hand=False)
        if not by_python.has_ended or probe not in by_python.readings:
            return None
        if (answer := self._answer(by_python.readings[probe].value)) != self._answer(by_hand.readings[probe].value):
            return None
        is_repeated = by_python.visits[probe.moment, probe.line, probe.place] > 1
        if is_repeated and self.is_recursive:  # times could be counted on the way in, or on the way out
            return None
        return QuizQuestion(call, probe.moment, probe.line, probe.visit * is_repeated, probe.expression, answer)

    def _altered_question(
        self, altered: Tracer, number: int, call: str, probe: Probe, as_written: Trace
    ) -> QuizQuestion | None:
        before, after = as_written.outcome, altered.trace(call, by_hand=False).outcome
        has_an_effect = any(self._differ(before[each], after[each]) for each in before.keys() & after.keys())
        if not has_an_effect or not (question := self._question(altered, call, probe)):
            return None
        line, unaltered = altered.listing.split("\n")[number - 1], self._in_short(as_written.readings[probe].value)
        return replace(question, altered_line=number, altered=line.strip(), unaltered=unaltered)


def _merit(probe: Probe, reading: Reading, moments: list[str]) -> tuple[bool, int, int]:
    work = len(OPERATION.findall(probe.place)) if probe.moment == "within" else reading.work
    return work > 1, moments.index(probe.moment), min(work, ENOUGH_WORK)


def _is_recursive(listing: str) -> bool:
    functions = [node for node in ast.walk(ast.parse(listing)) if isinstance(node, ast.FunctionDef)]
    return any(getattr(node, "id", "") == function.name for function in functions for node in ast.walk(function))


def _is_clear(probe: Probe, lines: list[str]) -> bool:
    """Is it in a function, and the only thing on its line that reads so?"""
    line = lines[probe.line - 1]
    is_in_a_function = line.startswith(" ") or "lambda" in line
    return probe.moment == "end" or (is_in_a_function and (probe.moment == "after" or line.count(probe.place) == 1))


def _is_visible(answer: str, text: str) -> bool:
    """Could it be copied from this text, but for its sign?"""
    if answer.endswith(("'", '"')):
        return answer in text
    is_just_pi = answer.lstrip("-").startswith("π ")
    return is_just_pi or bool(sizes_in(answer.rpartition("≈")[2]) & sizes_in(text))
