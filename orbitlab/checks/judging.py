"""Turns a record of what an answer did into a verdict."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from math import isfinite
from types import SimpleNamespace
from typing import Any

from ..body import Body
from . import mistakes
from .comparing import Values, contrast, difference, numbers, pattern, shape, situation, words
from .exercise import RESULT, Case, Exercise, in_place, states
from .mistakes import Mistake
from .physics import Physics
from .result import Result
from .running import Seen, allowed_seconds, fresh, plain

Theory = tuple[tuple[Mistake, ...], dict[str, Any]]  # some mistakes, and the parts of Physics that they replace
GENERAL = {mistake.id: mistake for mistake in mistakes.GENERAL}


def _loose(body: Body) -> SimpleNamespace:
    """A quick stand-in for a Body, with no checks."""
    return SimpleNamespace(
        name=body.name, mass=body.mass, x=body.x, y=body.y, vx=body.vx, vy=body.vy, radius=body.radius
    )


def modeled(exercise: Exercise, case: Case, theory: Theory = ((), {})) -> Values | None:
    """What an answer with these mistakes gives, or None if it breaks down."""
    physics = Physics(theory[1], (mistake.id for mistake in theory[0]))
    given = {name: fresh(value, _loose) for name, value in case.items()}
    try:
        values = exercise.use(partial(exercise.model, physics), **given)
    except (ArithmeticError, ValueError):
        return None
    return {label: plain(value) for label, value in values.items()}


def right_values(exercise: Exercise, case: Case) -> Values:
    if exercise.right is None:
        return modeled(exercise, case) or {}
    values = exercise.use(exercise.right, **{name: fresh(value) for name, value in case.items()})
    return {label: plain(value) for label, value in values.items()}


def judge(exercise: Exercise, cases: list[Case], seen: list[Seen]) -> Result:
    return _Trial(exercise, cases, seen).verdict()


class _Trial:
    def __init__(self, exercise: Exercise, cases: list[Case], seen: list[Seen]) -> None:
        self.exercise, self.cases, self.seen = exercise, cases, seen
        self.home = (exercise.sheet, exercise.section)

    def verdict(self) -> Result:
        exercise, cases, seen = self.exercise, self.cases, self.seen
        if (early := self._from_how_it_ran()) is not None:
            return early

        if exercise.score:
            return self._scored(exercise.score)

        # An answer may follow any of the right methods, but must keep to one.
        methods = [[right_values(exercise, case) for case in cases]]
        for parts in exercise.also_right:
            methods.append([modeled(exercise, case, ((), parts)) or {} for case in cases])
        failures = [[k for k, values in enumerate(method) if not self._agrees(k, values)] for method in methods]
        failed, self.right = min(zip(failures, methods, strict=True), key=lambda pair: len(pair[0]))
        if not failed:
            flood = seen[-1]["printed"] > 2000
            note = f" It also printed {seen[-1]['printed']:,} characters, which were hidden." if flood else ""
            return Result("right", f"{exercise.name} works on all {len(cases)} test inputs.{note}")

        # A wrong number teaches more than a crash does.
        self.shown = next((k for k in failed if "values" in seen[k]), failed[0])
        self.failed = failed
        for diagnose in (self._from_form, self._from_behavior):
            if (result := diagnose()) is not None:
                return result
        return self._unrecognized()

    def _scored(self, score: Callable[[list[Case], list[Any]], Result]) -> Result:
        for case, seen in zip(self.cases, self.seen, strict=True):
            if "error" in seen:
                return Result("error", "Your code stopped with an error.", example=f"{situation(case)}\n{seen['text']}")
            result = seen["values"].get(RESULT)
            if shape(result) != ["number"] * 2 or not all(map(isfinite, result)):
                return self._named(
                    mistakes.WRONG_SHAPE, f"Yours gives {words(result)}.", f" It should {self.exercise.wants}."
                )
        return score(self.cases, [seen["values"][RESULT] for seen in self.seen])

    def _agrees(self, k: int, values: Values, turns: bool = True) -> bool:
        got = self.seen[k].get("values")
        return got is not None and difference(self.exercise, got, values, turns) is None

    def _named(self, mistake: Mistake, example: str, more: str = "") -> Result:
        taught = mistake.section and mistake.section[0] <= self.exercise.sheet
        return Result("mistake", mistake.advice + more, mistake.id, example, mistake.section if taught else self.home)

    def _example(self, k: int) -> str:
        if "values" in self.seen[k]:
            return contrast(self.exercise, self.cases[k], self.seen[k]["values"], self.right[k])
        return f"{situation(self.cases[k])}\n{self.seen[k]['text']}"

    def _from_how_it_ran(self) -> Result | None:
        for case, seen in zip(self.cases, self.seen, strict=False):
            if seen.get("error") == "NotImplementedError":
                return Result("not attempted", "Replace `raise NotImplementedError()` with your own code.")
            if seen.get("error") == "TimeUp":
                limit = allowed_seconds(self.exercise)
                advice = f"It was still running after {limit:g} seconds. Does every loop have a way to end?"
                return Result("error", advice, example=situation(case))
            if "spotted" in seen:
                return self._named(GENERAL[seen["spotted"]], situation(case))
            if "damaged" in seen:
                return self._named(mistakes.DAMAGES, f"{situation(case)}\nit changed {seen['damaged']}.")
            if seen.get("error") == "TypeError" and ("for ^" in seen["text"] or "bitwise_xor" in seen["text"]):
                return self._named(mistakes.CARET, f"{situation(case)}\n{seen['text']}")
            if seen.get("error") == "UFuncTypeError" or "Cannot cast ufunc" in seen.get("text", ""):
                return self._named(mistakes.INTEGERS, f"{situation(case)}\n{seen['text']}")
        return None

    def _from_form(self) -> Result | None:
        """Nothing returned, nothing changed, or the wrong kind of thing."""
        k, exercise = self.shown, self.exercise
        results = [seen["values"] for seen in self.seen if "values" in seen]
        if "values" not in self.seen[k]:
            return None
        if all(values == {RESULT: None} for values in results):
            return self._named(mistakes.PRINTS if self.seen[-1]["printed"] else mistakes.NO_RETURN, self._example(k))
        if exercise.use is in_place and all(self._untouched(j) for j in range(len(self.cases))):
            return self._named(mistakes.UNCHANGED, self._example(k))
        for label, right in self.right[k].items():
            got = self.seen[k]["values"].get(label)
            lists = isinstance(got, list) and isinstance(right, list) and shape(right) != ["number"] * 2
            if shape(got) != shape(right) and not (lists and (not right or shape(got[:1]) in ([], shape(right[:1])))):
                example = f"{situation(self.cases[k])}\n{label} is {words(got)}."
                return self._named(mistakes.WRONG_SHAPE, example, f" It should {exercise.wants}.")
        return None

    def _untouched(self, k: int) -> bool:
        first = next(iter(self.cases[k].values()))
        before = states(first if isinstance(first, list) else [first])
        return self.seen[k].get("values") == {label: plain(value) for label, value in before.items()}

    def _from_behavior(self) -> Result | None:
        """The known mistake that behaves just as the answer does, or failing that, two together."""
        singles: list[Theory] = [((m,), way) for m in self.exercise.mistakes for way in m.ways]
        theories = [(made, base | way) for base in ({}, *self.exercise.also_right) for made, way in singles]
        fits = [theory for theory in theories if self._fits(theory)]
        if fits:
            if self.exercise.angle:  # mistakes that point the same way may still give different numbers
                best = min(map(self._inexact, fits))
                fits = [theory for theory in fits if self._inexact(theory) == best]
            first, *others = dict.fromkeys(made[0] for made, _ in fits)
            more = f" (This can also come from {' or '.join(m.label for m in others[:2])}.)" if others else ""
            return self._named(first, self._example(self.shown), more)
        if self.exercise.several and "values" in self.seen[self.shown]:
            for theory in self._doubles(singles):
                if self._fits(theory):
                    first, second = theory[0]
                    more = f" There seems to be a second slip as well: {second.label}."
                    return self._named(first, self._example(self.shown), more)
        return None

    def _doubles(self, singles: list[Theory]) -> Iterator[Theory]:
        distinct: dict[str, Theory] = {}  # there is no use in pairing up twins
        for theory in singles:
            results = [modeled(self.exercise, case, theory) for case in self.cases[::3]]
            if any(results):
                distinct.setdefault(" ".join(f"{n:.6g}" for n in numbers(results)), theory)
        for (a, one), (b, other) in combinations(distinct.values(), 2):
            if a != b and not one.keys() & other.keys():
                yield a + b, one | other

    def _fits(self, theory: Theory) -> bool:
        """Does the theory give the answer's every result? Where it breaks down, the answer may have a guard."""
        explained = broken = excused = 0
        for k in dict.fromkeys([self.shown, *range(len(self.cases))]):
            values = modeled(self.exercise, self.cases[k], theory)
            if values is None:
                broken += self._broke_down(k)
                if k == self.shown and not broken and len(theory[0]) > 1:
                    return False
            elif not self._agrees(k, values):
                # A mistaken answer may also give nothing at all for one odd input, such as an empty list.
                excused += 1
                if k == self.shown or excused > 1 or self.seen[k].get("values") not in (None, {RESULT: None}):
                    return False
            else:
                explained += k in self.failed
        return explained > 0 or broken == len(self.failed) > len(self.cases) / 2

    def _broke_down(self, k: int) -> bool:
        seen = self.seen[k]
        nan = not all(map(isfinite, numbers(seen.get("values", {})))) or "finite number" in seen.get("text", "")
        return nan or seen.get("error") == "ZeroDivisionError"

    def _inexact(self, theory: Theory) -> int:
        results = [modeled(self.exercise, case, theory) for case in self.cases]
        return sum(not self._agrees(k, values, turns=False) for k, values in enumerate(results) if values)

    def _unrecognized(self) -> Result:
        crashed = next((k for k in self.failed if "error" in self.seen[k]), None)
        tally = f"It is right on {len(self.cases) - len(self.failed)} of {len(self.cases)} test inputs."
        if crashed is not None:
            advice = "Your code stopped with an error." + f" {tally}" * (len(self.failed) < len(self.cases))
            return Result("error", advice, example=self._example(crashed))
        advice = pattern([seen["values"] for seen in self.seen], self.right)
        advice = advice or f"{tally} Work this one by hand, and compare each line with your code."
        return Result("wrong", advice, example=self._example(self.shown), section=self.home)
