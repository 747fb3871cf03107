"""Validation of bodies, kept here so that body.py and gravity.py hold only physics."""

import re
from collections.abc import Callable, Iterable
from math import isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

from _orbitlab_base.validation import not_negative, number, suggest

Rule = Callable[[Any, str], Any]  # takes a value and the words that name it, and returns the value to keep
RUNNING_TOTAL = re.compile(r"(f|a|d|force|acc\w*|total\w*|new\w*)_?[xy]?")  # such as fx, which is no typo for x


def _name(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise TypeError(f'A body\'s name comes first and is text, as in Body("Earth", 6e24), not {value!r}.')
    return str(value)


def _color(value: Any, what: str) -> Any:
    is_numbers = isinstance(value, tuple) and all(isinstance(part, Real) for part in value)
    if not (value is None or isinstance(value, str) or is_numbers):
        raise TypeError(f'{what} must be a name such as "red" or a code such as "#ff8800", not {value!r}.')
    return value


def index_of(name: str, names: list[str]) -> int:
    if name not in names:
        raise KeyError(f'No body is named "{name}". {suggest(name, names)}')
    return names.index(name)


def refuse_unless_softened(a: Any, b: Any, softening: float = 0) -> None:
    """These two are at one point, where only a softened pull has a value."""
    if not softening:
        raise ValueError(
            f"{a.name} and {b.name} are both at ({a.x:g}, {a.y:g}), "
            "so the pull between them has no direction. Move one of them."
        )


def require_apart(bodies: Iterable[Any]) -> None:
    """Refuse two bodies at one point, unless neither has any mass."""
    places: dict[tuple[float, float], Any] = {}
    for body in bodies:
        first = places.setdefault((body.x, body.y), body)
        if first is not body and (first.mass or body.mass):
            refuse_unless_softened(first, body)


def G_and_softening(bodies: Any, G: float | None) -> tuple[float, float]:
    """The G and the softening to use for `bodies`."""
    if not hasattr(bodies, "__len__"):
        raise TypeError(f"The bodies must be a System or a list, as in [sun, earth], not {bodies!r}.")
    if G is None and not hasattr(bodies, "G"):
        raise TypeError(
            "A plain list does not say which units it is in, so gravity's strength is unknown. "
            "Pass G as well (G=G in the course's units), or use System(bodies)."
        )
    if G is None and getattr(bodies, "G_is_assumed", False):
        bodies.check_units()
    return not_negative(bodies.G if G is None else G, "G"), getattr(bodies, "softening", 0.0)


def checked_G(bodies: Any, G: float | None) -> float:
    """The G for a step, once it is sure that the step can be finished."""
    G, softening = G_and_softening(bodies, G)
    if G and not softening:
        require_apart(bodies)
    return G


BODY_RULES: dict[str, Rule] = {
    "name": _name,
    "mass": not_negative,
    "x": number,
    "y": number,
    "vx": number,
    "vy": number,
    "radius": not_negative,
    "color": _color,
}


def require_bodies(bodies: Iterable[Any]) -> None:
    """Refuse anything that cannot act as a body, of whatever class, and any name used twice."""
    names = set()
    for body in bodies:
        if isinstance(body, list | tuple):
            raise TypeError("One of these bodies is itself a list. Unpack it with a star, as in [sun, *planets].")
        checks_itself = getattr(type(body), "rules", None) is BODY_RULES
        for field in () if checks_itself else ("name", "mass", "x", "y", "vx", "vy"):
            if not hasattr(body, field):
                raise TypeError(f"{body!r} has no {field}. A body needs name, mass, x, y, vx and vy.")
            BODY_RULES[field](getattr(body, field), f"The {field} of {body.name}")
        if body.name in names:
            raise ValueError(f'Two bodies are named "{body.name}". Give each a name of its own.')
        names.add(body.name)


class Guarded:
    """Checks each assignment against the class's `rules`, and catches misspelt attributes."""

    __slots__ = ()
    rules: ClassVar[dict[str, Rule]]

    def _misspelt(self, field: str) -> AttributeError:
        advice = suggest(field, self.rules)
        if RUNNING_TOTAL.fullmatch(field.lower()):
            advice = "It cannot be given one. Keep totals such as forces in variables, or in a list."
        return AttributeError(f'A {type(self).__name__} has no "{field}". {advice}')

    def __setstate__(self, state: tuple[dict[str, Any] | None, dict[str, Any]]) -> None:
        """A copy's values, from `copy` or `pickle`, have been checked already."""
        added, fields = state
        for field, value in (fields | (added or {})).items():
            object.__setattr__(self, field, value)

    if not TYPE_CHECKING:  # or mypy would take any attribute to exist

        def __getattr__(self, field: str) -> Any:
            if field.startswith("_") or field in self.rules:
                raise AttributeError(field)
            raise self._misspelt(field)

        def __setattr__(self, field: str, value: Any) -> None:
            rule = self.rules.get(field)
            is_plain_number = rule is number and type(value) is float and isfinite(value)  # the usual case, kept quick
            if rule is None:
                if not hasattr(self, "__dict__"):  # a student's subclass may add attributes
                    raise self._misspelt(field)
            elif not is_plain_number:
                owner = getattr(self, "name", "a body") if "name" in self.rules else "the system"
                value = rule(value, f"The {field} of {owner}")
            object.__setattr__(self, field, value)
