"""Puts into words what is wrong with an answer: the most particular thing that can truly be said of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from math import isfinite
from typing import Any

from _orbitlab_base.time_limits import slowness
from _orbitlab_base.tracebacks import Line

from . import mistakes
from .comparing import contrast, difference, is_pair, shape
from .diagnosis.findings import Findings
from .mistakes import Mistake
from .parts import already_right, never_changed, right_parts
from .patterns import find_pattern
from .result import Result
from .running import Seen, allowed_seconds
from .trials import Exercise, Trial, Wrong
from .using import RESULT
from .wording import Case, Values, numbers, words

LINE_OF_TEXT = 200  # characters. Inputs that differ by less are shown in their own order, which has round ones first.


class Explainer:
    def __init__(
        self, exercise: Exercise, trial: Trial, seen: list[Seen], investigate: Callable[[], Findings] = Findings
    ) -> None:
        self.exercise, self.trial, self.cases, self.seen = exercise, trial, trial.cases, seen
        self.investigate = Findings if exercise.simulates else investigate
        self.fitting: list[Mistake] = []  # every known mistake that behaves as the answer does

    @cached_property
    def findings(self) -> Findings:
        return self.investigate()

    def from_its_results(self) -> Result:
        self.right = self._nearest_method()
        self.failed = self.failures(self.right)
        self.shown = min(self.failed, key=self._worth_as_an_example)
        for diagnose in (
            self._from_wrong_kind,
            self._from_known_mistake,
            self._from_unchanged_part,
            self._from_two_mistakes,
            self._from_a_crash,
        ):
            if (result := diagnose()) is not None:
                break
        else:
            result = self._from_anything_else()
        if damaged := self.seen[self.shown].get("damaged"):
            result.example += f"\nIt also changed {damaged}, which it should only read."
        return self._with_line(result, self.shown)

    def _worth_as_an_example(self, k: int) -> tuple[bool, bool, int]:
        """Lowest is best: one that runs the marked line, gives a wrong value and not a crash, and is short."""
        lines_of_text = len(self.exercise.situation(self.cases[k])) // LINE_OF_TEXT
        return k not in self.findings.examples, "values" not in self.seen[k], lines_of_text

    def from_damage(self) -> Result | None:
        """For an answer whose results are right."""
        for k, seen in enumerate(self.seen):
            if "damaged" in seen:
                example = f"{self.exercise.situation(self.cases[k])}\nit changed {seen['damaged']}."
                return self._with_line(mistake_verdict(self.exercise, mistakes.DAMAGES, example), k)
        return None

    def failures(self, method: list[Values]) -> list[int]:
        return [k for k, values in enumerate(method) if not self._agrees(k, values)]

    def _nearest_method(self) -> list[Values]:
        """The right method that the repaired answer follows or, with no repair, that most of its parts agree with."""
        methods = self.trial.methods
        if self.findings.method is not None:
            return methods[self.findings.method]
        return max(methods, key=lambda method: sum(right_parts(self.exercise, self.seen, method).values()))

    def _with_line(self, result: Result, k: int) -> Result:
        """The verdict, with the line that an edit repairs, or else the one at which case k stopped."""
        line = Line(self.findings.line, self.findings.place)
        if "line" in self.seen[k] and not (self.findings.slips or self.findings.is_sure):
            line = self._own_line_at_the_stop(k)
        elif self.findings.examples and k not in self.findings.examples and self.findings.is_a_symptom:
            line = Line()
        else:
            result.doubt = self.findings.doubt()
        if self.findings.rival and self.findings.rival != line.text:
            result.rival = str(self.findings.rival)[:300]
        stopped_at = Line(*self.seen[k].get("line", ())).text
        if stopped_at and stopped_at != line.text:
            result.example += f"\nIt stopped at:  {stopped_at}"
        return pointing_at(result, line)

    def _own_line_at_the_stop(self, k: int) -> Line:
        """The line at which case k stopped or, if that one is known to be sound, the student's call of it."""
        sound = {*self.findings.sound, *map(str.strip, self.exercise.blank.splitlines())}
        lines = [Line(*line) for line in (self.seen[k]["line"], *self.seen[k].get("callers", ()))]
        return next((line for line in lines if line.text not in sound), Line())

    def _agrees(self, k: int, values: Values, modulo_turns: bool = True) -> bool:
        got = self.seen[k].get("values")
        return got is not None and difference(self.exercise, got, values, modulo_turns) is None

    def _example(self, k: int) -> str:
        if "values" in self.seen[k]:
            return contrast(self.exercise, self.cases[k], self.seen[k]["values"], self.right[k])
        return f"{self.exercise.situation(self.cases[k])}\n{self.seen[k]['text']}"

    def from_how_it_ran(self) -> Result | None:
        """A verdict that needs no comparing of values, if there is one."""
        for k, (case, seen) in enumerate(zip(self.cases, self.seen, strict=False)):
            if (result := self._from_one_run(k, case, seen)) is not None:
                return result
        return None

    def _from_one_run(self, k: int, case: Case, seen: Seen) -> Result | None:
        exercise = self.exercise
        error, text, line = seen.get("error"), seen.get("text", ""), Line(*seen.get("line", ()))
        if error == "NotImplementedError":
            return self._unfinished(line)
        if error == "TimeUp":
            limit = round(allowed_seconds(exercise) * slowness(), 1)
            advice = f"It was still running after {limit:g} seconds. Does every loop have a way to end?"
            return self._with_line(
                Result("error", advice, example=exercise.situation(case), label="an endless loop"), k
            )
        if error == "RecursionError":
            return pointing_at(crash_verdict(exercise, case, seen), line)
        if "spotted" in seen:
            mistake = Mistake(*(str(field)[:500] for field in seen["spotted"]))
            result = mistake_verdict(exercise, mistake, exercise.situation(case))
            return pointing_at(result, line) if "line" in seen else self._with_line(result, k)
        if error == "TypeError" and ("for ^" in text or "bitwise_xor" in text):
            return pointing_at(mistake_verdict(exercise, mistakes.CARET, f"{exercise.situation(case)}\n{text}"), line)
        if error == "UFuncTypeError" or "Cannot cast ufunc" in text:
            return self._with_line(
                mistake_verdict(exercise, mistakes.INTEGERS, f"{exercise.situation(case)}\n{text}"), k
            )
        return None

    def _unfinished(self, line: Line) -> Result:
        given = [text.strip() for text in self.exercise.blank.splitlines()]
        follows_own_code = line.before and line.before not in given and not line.before.endswith((":", '"""'))
        if follows_own_code:
            return pointing_at(mistake_verdict(self.exercise, mistakes.LEFTOVER, ""), line)
        result = Result("not attempted", "Replace `raise NotImplementedError()` with your own code.")
        return result if line.place.endswith(f" {self.exercise.name}()") else pointing_at(result, line)

    def _from_wrong_kind(self) -> Result | None:
        """Nothing returned, nothing changed, or the wrong kind of thing."""
        k, exercise = self.shown, self.exercise
        results = [values for values in self._results() if values is not None]
        if "values" not in self.seen[k]:
            return None
        slips = self.findings.slips
        if self.seen[k]["values"] == {RESULT: None} and slips and slips[0] not in ("lost", "line missing"):
            return None  # it has its return, and None is just a wrong value
        if all(values == {RESULT: None} for values in results):
            return mistake_verdict(
                self.exercise, mistakes.PRINTS if self.seen[-1]["printed"] else mistakes.NO_RETURN, self._example(k)
            )
        rules = exercise.in_place
        if rules and len(never_changed(rules, self.cases, self._results())) == len(rules.parts):
            return mistake_verdict(self.exercise, rules.nothing_changed, self._example(k))
        for label, right in self.right[k].items():
            got = self.seen[k]["values"].get(label, right)  # a part that is missing is not of any kind
            if not _is_same_kind(got, right, all(is_pair(values.get(label)) for values in self.right)):
                yours = words(got, exercise.brackets.get(label, ""))
                example = f"{self.exercise.situation(self.cases[k])}\n{label} is {yours}."
                if got is None and label == RESULT:
                    return mistake_verdict(self.exercise, mistakes.SOMETIMES_NO_RETURN, example)
                return mistake_verdict(self.exercise, mistakes.WRONG_SHAPE, example, f" It should {exercise.should}.")
        return None

    def _results(self) -> list[Values | None]:
        return [seen.get("values") for seen in self.seen]

    def _from_unchanged_part(self) -> Result | None:
        """A part of the state that should change, and never does."""
        if not (rules := self.exercise.in_place):
            return None
        rightly_unchanged = never_changed(rules, self.cases, self.right)
        for part in never_changed(rules, self.cases, self._results()):
            if part not in rightly_unchanged:
                k = next(k for k in self.failed if part not in never_changed(rules, [self.cases[k]], [self.right[k]]))
                right = {label: value for label, value in self.right[k].items() if part.owns(label)}
                example = contrast(self.exercise, self.cases[k], self.seen[k]["values"], right)
                return mistake_verdict(self.exercise, part.never_changed, example)
        return None

    def _from_known_mistake(self) -> Result | None:
        """The known mistake that behaves just as the answer does."""
        fits = [version for version in self.trial.singles() if self._fits(version)]
        if fits:
            if self.exercise.angle:  # mistakes that point the same way may still give different numbers
                best = min(map(self._inexact, fits))
                fits = [version for version in fits if self._inexact(version) == best]
            first, *others = self.fitting = list(dict.fromkeys(version.mistakes[0] for version in fits))
            more = f" (This can also come from {' or '.join(m.label for m in others[:2])}.)" if others else ""
            return mistake_verdict(self.exercise, first, self._example(self.shown), more)
        return None

    def _fits(self, version: Wrong) -> bool:
        """Does a wrong version give the answer's results? Cases in which the version breaks down are not compared."""
        explained = broken = excused = 0
        for k in dict.fromkeys([self.shown, *range(len(self.cases))]):
            values = version.gives(k)
            if values is None:
                broken += self._broke_down(k)
                if k == self.shown and not broken and len(version.mistakes) > 1:
                    return False
            elif not self._agrees(k, values):
                # A mistaken answer may also give nothing at all for one odd input, such as an empty list.
                excused += 1
                if k == self.shown or excused > 1 or self.seen[k].get("values") not in (None, {RESULT: None}):
                    return False
            else:
                explained += k in self.failed
        both_mostly_break_down = broken == len(self.failed) and broken > len(self.cases) / 2
        return explained > 0 or both_mostly_break_down

    def _broke_down(self, k: int) -> bool:
        """Did the answer's arithmetic fail on case k?"""
        seen = self.seen[k]
        gave_nan = not all(map(isfinite, numbers(seen.get("values", {}))))
        return gave_nan or seen.get("error") in ("NotFiniteError", "ZeroDivisionError")

    def _inexact(self, version: Wrong) -> int:
        """In how many cases the version's angle is whole turns away from the answer's."""
        results = map(version.gives, range(len(self.cases)))
        return sum(not self._agrees(k, values, modulo_turns=False) for k, values in enumerate(results) if values)

    def _from_a_crash(self) -> Result | None:
        crashed = [k for k in self.failed if "error" in self.seen[k]]
        stopped = min(crashed, key=self._worth_as_an_example, default=None)
        if stopped is None:
            return None
        if stopped != self.shown and self.findings.slips:  # a wrong number with a known repair says more
            return None
        self.shown = stopped
        result = crash_verdict(self.exercise, self.cases[stopped], self.seen[stopped])
        if len(self.failed) < len(self.cases):
            result.advice += f" {self._tally()}"
        stopped_at = Line(*self.seen[stopped].get("line", ())).text
        if self.findings.slips:
            label, slip = self.findings.in_words()
            result.label = label or result.label
            if stopped_at != self.findings.line or self.seen[stopped]["error"] in (
                "ZeroDivisionError",
                "ValueError",
                "NotFiniteError",
            ):
                result.advice = f"{result.advice} {slip}".strip()
        return result

    def _tally(self) -> str:
        return f"It is right on {len(self.cases) - len(self.failed)} of {len(self.cases)} test inputs."

    def _from_anything_else(self) -> Result:
        findings = self.findings
        results = [values for values in self._results() if values is not None]
        twins = self.exercise.subject.knowledge.twins
        pattern = find_pattern(results, self.right, twins) if len(results) == len(self.cases) else None
        right = already_right(self.exercise, right_parts(self.exercise, self.seen, self.right))
        label = ""
        if findings.slips:
            label, slip = findings.in_words()
            tally = self._tally() if len(self.failed) <= len(self.cases) / 2 else ""
            sentences = [pattern.observation, slip] if pattern else [right or tally, slip, findings.law]
        elif pattern:
            sentences = [str(pattern), findings.law]
        else:
            start = "starting at the marked line" if findings.line else "line by line"
            by_hand = f"Work this input by hand, and compare it with your code, {start}."
            sentences = [right, findings.law, self._tally(), by_hand]
        advice = " ".join(filter(None, sentences)) or self._tally()
        section = self.exercise.section_for()
        return Result("wrong", advice, example=self._example(self.shown), section=section, label=label)

    def _from_two_mistakes(self) -> Result | None:
        """Two mistakes can fit by accident, and the advice for either may be untrue of the two together."""
        if len(self.findings.slips) == 1 or "values" not in self.seen[self.shown]:
            return None
        for version in self.trial.pairs():
            if self._fits(version):
                first, second = version.mistakes
                advice = f"It behaves as if it had two slips: {first.label}, and {second.label}. {self.findings.law}"
                return mistake_verdict(self.exercise, replace(first, advice=advice.strip()), self._example(self.shown))
        return None


def _is_same_kind(got: Any, right: Any, is_always_a_pair: bool) -> bool:
    """A list of the right kind of item counts, whatever its length. A pair must be a pair."""
    if shape(got) == shape(right) or right is None:
        return True
    if not isinstance(got, list) or not isinstance(right, list) or is_always_a_pair:
        return False
    return not got or not right or _is_same_kind(got[0], right[0], is_always_a_pair=False)


def mistake_verdict(exercise: Exercise, mistake: Mistake, example: str, more: str = "") -> Result:
    section = exercise.section_for(mistake)
    return Result("mistake", mistake.advice + more, mistake.id, example, section, label=mistake.label)


def crash_verdict(exercise: Exercise, case: Case, seen: Seen) -> Result:
    advice = str(seen.get("meaning") or "Your code stopped with an error.")
    return Result(
        "error", advice, example=f"{exercise.situation(case)}\n{seen['text']}", label=f"a crash: {seen['error']}"[:60]
    )


def pointing_at(result: Result, line: Line) -> Result:
    result.line, result.place = str(line.text)[:300] or None, str(line.place)[:200]
    return result
