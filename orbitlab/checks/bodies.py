"""Bodies as an exercise's inputs: how they are copied, put into words, and judged when an answer changes them."""

from collections.abc import Iterable
from copy import copy
from dataclasses import fields
from operator import attrgetter
from typing import Any

from orbitlab_teach.checks import wording
from orbitlab_teach.checks.mistakes import Mistake
from orbitlab_teach.checks.subject import InPlace, Part, ValueType
from orbitlab_teach.checks.wording import Case, Values

from ..body import Body
from ..system import System

UNCHANGED = Mistake(
    "nothing-changed",
    "the bodies left unchanged",
    "Nothing changed. Set the bodies' own attributes, as in body.x += ..., and not copies of them.",
)
STILL_VELOCITIES = Mistake(
    "velocities-unchanged",
    "the velocities never changed",
    "The velocities never change. Whatever you work out for them has to be stored in each body's vx and vy.",
)
STILL_POSITIONS = Mistake(
    "positions-unchanged",
    "the positions never changed",
    "The positions never change. Whatever you work out for them has to be stored in each body's x and y.",
)
VELOCITY, POSITION = "'s velocity", "'s position"  # in a label, after a body's name. Handouts store the labels.


class _Unchecked(Body):
    """A Body that is quick to copy and to change."""

    __setattr__ = object.__setattr__


def _unchecked(body: Body) -> Body:
    return _Unchecked(body.name, body.mass, body.x, body.y, body.vx, body.vy, body.radius, body.color)


def _copied(body: Body) -> Body:
    """Its values have been checked once, and `copy` would check them all again."""
    if type(body) is not Body:
        return copy(body)
    new = object.__new__(Body)
    for name in Body.rules:
        object.__setattr__(new, name, getattr(body, name))
    return new


_arguments = attrgetter(*(field.name for field in fields(Body)))
TYPES = [
    ValueType("body", Body, lambda body: list(_arguments(body)), _copied, _unchecked),
    ValueType("system", System, lambda system: [list(system), system.G, system.softening]),
]


def bodies_in(case: Case) -> list[Body]:
    items = [item for value in case.values() for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, Body)]


def states(bodies: Iterable[Any], when: str = "") -> Values:
    """Each body's velocity and position, under the labels that a verdict gives them."""
    found = {}
    for body in bodies:
        found[f"{body.name}{VELOCITY}{when}"] = body.vx, body.vy
        found[f"{body.name}{POSITION}{when}"] = body.x, body.y
    return found


def _bodies_to_change(case: Case) -> list[Any]:
    first = next(iter(case.values()))
    return list(first) if isinstance(first, list) else [first]


def in_place(answer: Any, **case: Any) -> Values:
    """Use an answer that changes its first argument: a body, or a list of them."""
    bodies = _bodies_to_change(case)
    answer(*case.values())
    return states(bodies)


def _only_moved(before: Any, after: Any) -> bool:
    """Is this a body, or a list of them, in which nothing has changed but positions and velocities?"""
    old, new = (value if isinstance(value, list) else [value] for value in (before, after))
    rest = attrgetter("name", "mass", "radius", "color")
    return all(isinstance(body, Body) for body in old + new) and list(map(rest, old)) == list(map(rest, new))


IN_PLACE = InPlace(
    use=in_place,
    state=lambda case: states(_bodies_to_change(case)),
    parts=[
        Part("velocities", lambda label: VELOCITY in label, "the change in velocity", STILL_VELOCITIES),
        Part("positions", lambda label: POSITION in label, "the move", STILL_POSITIONS),
    ],
    nothing_changed=UNCHANGED,
    covers=_only_moved,
)


def _has_bodies(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(isinstance(item, Body) for item in value)


def _exactly(*numbers: float) -> str:
    return ", ".join(wording.literal(number).removesuffix(".0") for number in numbers)


def _details(body: Body, with_mass: bool, is_alone: bool = False) -> str:
    details = [f"mass {_exactly(body.mass)}"] if with_mass else []
    details.append(f"at ({_exactly(body.x, body.y)})")
    if body.radius:
        details.append(f"radius {_exactly(body.radius)}")
    if body.vx or body.vy or is_alone:
        details.append(f"velocity ({_exactly(body.vx, body.vy)})")
    return ", ".join(details)


def _listed(bodies: Iterable[Body], masses: bool, indent: int) -> str:
    return "".join(f"\n{' ' * indent}{body.name}: {_details(body, masses)}" for body in bodies)


def words(value: Any) -> str:
    """A value as a verdict shows it. A list of bodies has a line for each."""
    if isinstance(value, Body):
        return wording.shortened(f"{value.name}: {_details(value, with_mass=True)}")
    return wording.shortened(_listed(value, masses=True, indent=6)) if _has_bodies(value) else wording.words(value)


def situation(case: Case) -> str:
    """The inputs: one line for each body, and one for the rest."""
    lines, rest = [], []
    masses = any(body.mass != 1 for body in bodies_in(case))
    names = [body.name for body in bodies_in(case)]
    for name, value in case.items():
        if isinstance(value, Body):
            lines.append(f"{name}: {_details(value, masses, is_alone=len(names) == 1)}")
        elif isinstance(value, System):
            softening = f", softening {_exactly(value.softening)}" if value.softening else ""
            lines.append(f"{name}: a System with G = {_exactly(value.G)}{softening}{_listed(value, True, indent=7)}")
        elif _has_bodies(value):
            kind = " (a tuple)" if isinstance(value, tuple) else ""
            lines.append(f"{name}{kind}:{_listed(value, masses or bool(kind), indent=7)}")
        elif isinstance(value, str) and value in names:
            rest.append(f"{name} = the one named {value}")
        else:
            rest.append(f"{name} = {wording.literal(value)}")
    if rest:
        lines.append(", ".join(rest))
    return wording.shortened("With " + "\n     ".join(lines)) if lines else ""
