"""Compares what an answer did with what a right method does, and puts both into words."""

from math import inf, isfinite, remainder, tau
from typing import Any

from ..body import Body
from .trials import Case, Exercise, Values, bodies_in
from .using import RESULT


def shape(value: Any) -> Any:
    if isinstance(value, list):
        return ["number" if type(item) is float else shape(item) for item in value]
    return "number" if isinstance(value, float | bool) else type(value).__name__


def numbers(value: Any) -> list[float]:
    if not isinstance(value, list | dict):
        return [float(value)] if isinstance(value, float | bool) else []
    found = []
    for item in value.values() if isinstance(value, dict) else value:
        if type(item) is float:
            found.append(item)
        else:
            found += numbers(item)
    return found


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value if type(item) is not float for text in _texts(item)]
    return [value] if isinstance(value, str) else []


def difference(exercise: Exercise, got: Values, wanted: Values, turns: bool = True) -> str | None:
    """The first label whose values differ. Tolerances are relative, since G can be 1e-30."""
    floor = None
    for label, right in wanted.items():
        value = got.get(label)
        if value == right:
            continue
        if shape(value) != shape(right) or _texts(value) != _texts(right):
            return label
        if floor is None:  # a part that should cancel to zero is judged on the scale of the rest
            floor = 1e-4 * max(map(abs, numbers(wanted)), default=0) or 1e-4
        expected = numbers(right)
        room = exercise.tolerance * (1 if exercise.angle else max([floor, *map(abs, expected)]))
        for a, b in zip(numbers(value), expected, strict=True):
            off = remainder(a - b, tau) if exercise.angle and turns and isfinite(a - b) else a - b
            if not abs(off) <= room < inf:
                return label
    return None


def _body_in_words(body: Body, with_mass: bool, is_alone: bool = False) -> str:
    details = [f"mass {words(body.mass)}"] if with_mass else []
    details.append(f"at {words((body.x, body.y))}")
    if body.radius:
        details.append(f"radius {words(body.radius)}")
    if body.vx or body.vy or is_alone:
        details.append(f"velocity {words((body.vx, body.vy))}")
    return f"{body.name}: {', '.join(details)}"


def words(value: Any, scale: float = 0, masses: bool = True) -> str:
    if isinstance(value, Body):
        return _body_in_words(value, masses)
    if isinstance(value, dict):
        return f"a {value['kind']}" if value.keys() == {"kind"} else repr(value)
    if hasattr(value, "tolist"):
        return words(value.tolist())
    if isinstance(value, list | tuple):
        if any(isinstance(item, Body) for item in value):
            return "".join(f"\n      {words(item, masses=masses)}" for item in value)
        scale = max((abs(n) for n in numbers(list(value)) if isfinite(n)), default=0)
        inner = ", ".join(words(item, scale) for item in value[:8]) + (", ..." if len(value) > 8 else "")
        return f"[{inner}]" if len(value) != 2 or isinstance(value[0], list | tuple) else f"({inner})"
    if isinstance(value, float):
        return f"{0 if abs(value) < 1e-12 * scale else value + 0:.5g}"
    return repr(value)


def situation(case: Case) -> str:
    """The inputs: one line for each body, and one for the rest."""
    lines, rest = [], []
    masses = any(body.mass != 1 for body in bodies_in(case))
    names = [body.name for body in bodies_in(case)]
    for name, value in case.items():
        if isinstance(value, Body):
            lines.append(name + _body_in_words(value, masses, is_alone=len(names) == 1).removeprefix(value.name))
        elif isinstance(value, list) and any(isinstance(item, Body) for item in value):
            lines.append(f"{name}:{words(value, masses=masses)}")
        else:
            rest.append(
                f"{name} = the one named {value}"
                if isinstance(value, str) and value in names
                else f"{name} = {words(value)}"
            )
    if rest:
        lines.append(", ".join(rest))
    return "With " + "\n     ".join(lines).replace("\n      ", "\n       ") if lines else ""


def contrast(exercise: Exercise, case: Case, got: Values, wanted: Values) -> str:
    label = difference(exercise, got, wanted) or next(iter(wanted))
    yours, right = words(got.get(label)), words(wanted[label])
    subject = "yours gives" if label == RESULT else f"{label} is"
    ending = "which differs only after the fifth digit" if yours == right else f"and it should be {right}"
    return f"{situation(case)}\n{subject} {yours}, {ending}."
