"""Makes small fresh inputs in the shape of an exercise's own."""

from collections import defaultdict
from collections.abc import Callable
from itertools import permutations
from random import Random
from typing import Any

import numpy as np

from ..checks.subject import Subject
from ..checks.wording import Case

SMALL = [1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 9, 10, 12, 16, 20]
COUNTS = [2, 3, 4]  # for an input that is always a small whole number, such as how many times to loop
MOST_COUNT, LARGEST_KEPT = 50, 100
SHARE_OF_ZEROS = 0.25  # among numbers that can be zero. They make for easy distances and angles.

Slot = tuple[str, ...]  # an argument's name, and then a field's


def _is_a_short_list(value: Any) -> bool:
    return isinstance(value, list) and len(value) < 2


class Inputs:
    """A number keeps to what the exercise's own have in common: their sign, being whole, or being the lesser of two."""

    def __init__(self, cases: list[Case], subject: Subject, rng: Random) -> None:
        self.subject, self.rng = subject, rng
        self.known: dict[Slot, list[float]] = defaultdict(list)
        for case in cases:
            self._rebuilt_case(case, self._note, longest=MOST_COUNT)
        scalars = [name for name in cases[0] if all(isinstance(case.get(name), int | float) for case in cases)]
        self.ordered = [(a, b) for a, b in permutations(scalars, 2) if all(case[a] < case[b] for case in cases)]
        cases = [case for case in cases if not any(map(_is_a_short_list, case.values()))] or cases
        self.patterns = cases[:1] * len(cases) + cases  # an author's first case tends to work out neatly

    def fresh(self) -> Case | None:
        share_kept = self.rng.choice([0, 0.5, 0.8])

        def draw(slot: Slot, old: float) -> float:
            is_small = abs(old) <= LARGEST_KEPT and old == round(old)
            return old if is_small and self.rng.random() < share_kept else self._drawn(slot)

        case = self._rebuilt_case(self.rng.choice(self.patterns), draw, longest=self.rng.choice([2, 2, 3]))
        return case if all(case[a] < case[b] for a, b in self.ordered) else None

    def favor(self, case: Case) -> None:
        """It has worked out neatly, so others like it may."""
        self.patterns.append(case)

    def _note(self, slot: Slot, number: float) -> float:
        self.known[slot].append(number)
        return number

    def _drawn(self, slot: Slot) -> float:
        known = self.known[slot]
        least, most = min(known), max(known)
        if least == most and least in (0, *SMALL):
            return least
        if most <= MOST_COUNT and all(isinstance(number, int) and number >= 0 for number in known):
            return self.rng.choice(COUNTS)
        if least <= 0 and self.rng.random() < SHARE_OF_ZEROS:
            return 0
        return self.rng.choice(SMALL) * (self.rng.choice([1, 1, -1]) if least < 0 else 1)

    def _rebuilt_case(self, case: Case, change: Callable[[Slot, float], float], longest: int) -> Case:
        def rebuilt(value: Any, slot: Slot) -> Any:
            if isinstance(value, int | float) and not isinstance(value, bool):
                return change(slot, value)
            if own := self.subject.type_of(value):
                arguments = zip(own.fields, own.arguments(value), strict=False)
                return own.type(*(rebuilt(item, (*slot, name)) for name, item in arguments))
            if isinstance(value, np.ndarray):
                return np.array(rebuilt(value.tolist(), slot), dtype=value.dtype)
            if isinstance(value, dict):
                return {key: rebuilt(item, slot) for key, item in value.items()}
            if type(value) in (list, tuple):
                is_the_argument = len(slot) == 1 and value is case[slot[0]] and isinstance(value, list)
                items = value[:longest] if is_the_argument or len(value) > len(COUNTS) else value
                return type(value)(rebuilt(item, slot) for item in items)
            return value

        return {name: rebuilt(value, (name,)) for name, value in case.items()}
