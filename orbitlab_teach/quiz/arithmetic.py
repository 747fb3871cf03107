"""Which numbers a person can work with by hand, and where they are within a value."""

import re
from collections import deque
from collections.abc import Iterator
from math import isclose, isfinite, pi
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..checks.subject import Subject

DIGITS = 3  # significant ones
SMALLEST, LARGEST = 0.001, 10_000
NOISE = 1e-12  # less than this is a zero that floating point has missed, such as cos(pi / 2)
MULTIPLES = {"": 1, "π": pi, "π²": pi**2}
MOST_PARTS, MOST_DEPTH = 40, 3  # of one value
NUMBER = re.compile(r"(?<![\w.])\d+\.?\d*(?:e[-+]?\d+)?")

Part = float | bool | str


class Round(NamedTuple):
    """A number of few digits, perhaps times a power of π."""

    factor: float
    unit: str = ""

    @property
    def value(self) -> float:
        return self.factor * MULTIPLES[self.unit]

    def __str__(self) -> str:
        if not self.unit:
            return f"{self.factor:g}"
        factor = {1.0: "", -1.0: "-"}.get(self.factor, f"{self.factor:g}")
        return f"{factor}{self.unit} ≈ {self.value:#.{DIGITS}g}".removesuffix(".")


def as_round(number: float, is_scientific: bool = False) -> Round | None:
    """Code `is_scientific` if it has very large or small numbers of its own. Then any power of ten will do."""
    if number == 0 or (abs(number) < NOISE and not is_scientific):
        return Round(0)
    if not isfinite(number):
        return None
    for unit, size in MULTIPLES.items():
        factor = float(f"{number / size:.{DIGITS}g}")
        if isclose(factor * size, number, rel_tol=1e-11):
            is_handy = abs(factor) <= LARGEST and factor == round(factor, DIGITS)
            return Round(factor, unit) if is_handy or is_scientific else None
    return None


def sizes_in(text: str) -> set[float]:
    """The numbers that are written in it, without their signs."""
    return set(map(float, NUMBER.findall(text)))


def parts(expression: str, value: Any, subject: Subject, depth: int = 0) -> Iterator[tuple[str, Part]]:
    """Each number, truth or text within the value of an expression, with the Python that picks it out."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        value = value.item()
    if isinstance(value, bool | str):
        yield expression, value
    elif isinstance(value, float | int | Real):
        yield expression, float(value)
    elif depth < MOST_DEPTH:
        for ending, item in _items(value, subject)[:MOST_PARTS]:
            yield from parts(expression + ending, item, subject, depth + 1)


def _items(value: Any, subject: Subject) -> list[tuple[str, Any]]:
    if isinstance(value, list | tuple | deque | np.ndarray):
        return [(f"[{k}]", item) for k, item in zip(range(MOST_PARTS), value, strict=False)]
    if isinstance(value, dict):
        return [(f"[{key!r}]", item) for key, item in value.items() if isinstance(key, str | int)]
    names = []
    if isinstance(value, complex):
        names = ["real", "imag"]
    elif own := subject.type_of(value):
        names = own.fields
    elif type(value).__module__ == "__main__":
        names = list(getattr(value, "__dict__", ()))
    return [(f".{name}", getattr(value, name, None)) for name in names]
