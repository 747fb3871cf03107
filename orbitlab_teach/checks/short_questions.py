"""Numeric and multiple-choice questions. A student answers one by giving a value to a variable of its name."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from random import Random
from string import ascii_uppercase
from typing import Any, NamedTuple

from .result import Result
from .using import id_aside, tidy_id

BLANK = {"kind": "ellipsis"}  # the ... that a student starts from, as a plain value
IN_FORMULAS = {name: value for name, value in vars(math).items() if not name.startswith("_")}
IN_FORMULAS |= {"__builtins__": {}, "abs": abs, "min": min, "max": max, "round": round}


class Answer(NamedTuple):
    is_right: bool
    value: str  # a formula in the given numbers, or the text of a choice
    label: str  # a few words, for the class report
    advice: str


class NotAnAnswer(ValueError):
    pass


@dataclass(frozen=True)
class ShortQuestion:
    name: str
    points: int
    self_check: bool
    answers: Sequence[Answer]  # none in a handout, unless it has a self-check
    page: str = ""
    choices: Sequence[str] = ()  # none if it is numeric
    given: dict[str, Sequence[float]] = field(default_factory=dict)  # the range of each number that an id decides
    unit: str = ""
    tolerance: float = 0  # relative
    within: float = 0  # absolute, in place of that

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ShortQuestion":
        return replace(cls(**stored), answers=[Answer(*answer) for answer in stored["answers"]])

    def as_handed_out(self) -> "ShortQuestion":
        return self if self.self_check else replace(self, answers=[])

    @property
    def right(self) -> Answer:
        return next(answer for answer in self.answers if answer.is_right)

    @property
    def precision(self) -> str:
        return f"{self.within:g} {self.unit}".strip() if self.within else f"{100 * self.tolerance:g}%"

    def numbers_for(self, student_id: str) -> dict[str, float]:
        """To three figures. Each has its own seed, so that adding one leaves the others as they were."""
        numbers = {}
        for name, (low, high) in self.given.items():
            drawn = Random(f"{self.name} {name} {student_id}").uniform(low, high)
            numbers[name] = float(f"{drawn:.3g}")
        return numbers

    def data_for(self, student_id: str) -> Any:
        """What my_data gives: one number, or several to unpack."""
        numbers = tuple(self.numbers_for(tidy_id(student_id)).values())
        return numbers[0] if len(numbers) == 1 else numbers

    def worked_out(self, answer: Answer, student_id: str) -> float:
        return float(eval(answer.value, IN_FORMULAS | self.numbers_for(student_id)))

    def is_close(self, number: float, wanted: float) -> bool:
        allowed = self.within or self.tolerance * abs(wanted)
        return abs(number - wanted) <= allowed * (1 + 1e-9)  # so that rounding cannot fail one on the very edge

    def verdict(self, value: Any, student_id: Any, shown: Sequence[str] = ()) -> Result:
        """On a plain value. `shown` are the choices as the student's edition had them, if not as they are now."""
        try:
            if value == BLANK:
                result = Result("not attempted", f"Give {self.name} a value in place of the dots, and run that cell.")
            elif self.choices:
                result = self._on_a_choice(value, shown or self.choices)
            else:
                result = self._on_a_number(value, student_id)
        except NotAnAnswer as error:
            result = Result("error", str(error), code=f"{self.name} = {value!r:.200}")
        result.only_last_counts = not self.self_check
        return result

    def _on_a_choice(self, value: Any, shown: Sequence[str]) -> Result:
        letter = _letter_in(value, shown)
        chosen = shown[ascii_uppercase.index(letter)]
        reworded = [choice for choice in self.choices if choice not in shown]
        meant = [chosen] if chosen in self.choices else get_close_matches(chosen, reworded, n=1)
        matching = [answer for answer in self.answers if answer.value in meant]
        result = self._result(letter, matching, otherwise="is not the right choice")
        result.code = f'{self.name} = "{letter}"'
        return result

    def _on_a_number(self, value: Any, student_id: Any) -> Result:
        number = _number_in(value)
        try:
            student_id = tidy_id(student_id) if self.given else ""
        except ValueError as error:
            raise NotAnAnswer(str(error)) from None
        matching = [answer for answer in self.answers if self.is_close(number, self.worked_out(answer, student_id))]
        written = f"{number:.6g} {self.unit}".strip()
        result = self._result(written, matching, otherwise=f"is not within {self.precision} of the right value")
        result.code, result.student_id = f"{self.name} = {number!r}", student_id
        if student_id:
            result.aside = id_aside(student_id, is_settled=result.status in ("right", "noted"))
        return result

    def _result(self, written: str, matching: list[Answer], otherwise: str) -> Result:
        if not self.answers:
            return Result("noted", f"Your answer is {written}. It is scored after you hand it in.")
        if self.right in matching:
            return Result("right", f"Your answer is {written}. {self.right.advice}".strip())
        if not matching:
            return Result("wrong", f"Your answer, {written}, {otherwise}.")
        known = matching[0]
        advice = f"Your answer is {written}. {known.advice}"
        return Result("mistake", advice, f"{self.name}-{self.answers.index(known) + 1}", label=known.label)


def _letter_in(value: Any, choices: Sequence[str]) -> str:
    """People type "b", "(B)" or "B.", or paste the choice itself."""
    typed = _bare(value) if isinstance(value, str) else ""
    letters = ascii_uppercase[: len(choices)]
    by_letter = [letter for letter in letters if typed == letter]
    by_text = [
        letter
        for letter, choice in zip(letters, choices, strict=True)
        if typed and typed in (_bare(choice), _bare(letter + choice))
    ]
    if not (found := by_letter or by_text):
        raise NotAnAnswer(f'The answer must be one letter from A to {letters[-1]}, in quotes, as in "A".')
    return found[0]


def _bare(text: str) -> str:
    return re.sub(r"[\s()*]|\.(?!\d)", "", text).upper()


def _number_in(value: Any) -> float:
    if type(value) in (float, int, str):
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                return number
    raise NotAnAnswer("The answer must be one finite number, with no unit and no commas, as in 1500.25 or 1.5e3.")
