"""Compares what an answer did with what a model does, and puts both into words."""

from math import inf, isfinite, remainder, tau
from typing import Any

from ..body import Body
from .exercise import RESULT, Case, Exercise

Values = dict[str, Any]  # plain values, by label


def shape(value: Any) -> Any:
    if isinstance(value, list):
        return [shape(item) for item in value]
    return "number" if isinstance(value, float | bool) else type(value).__name__


def numbers(value: Any) -> list[float]:
    if isinstance(value, list | dict):
        return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers(item)]
    return [float(value)] if isinstance(value, float | bool) else []


def difference(exercise: Exercise, got: Values, wanted: Values, turns: bool = True) -> str | None:
    """The first label whose values differ. Tolerances are relative, since G can be 1e-30."""
    floor = None
    for label, right in wanted.items():
        value = got.get(label)
        if value == right:
            continue
        if shape(value) != shape(right) or isinstance(right, str):
            return label
        if floor is None:  # a part that should cancel to zero is judged on the scale of the rest
            floor = 1e-4 * max(map(abs, numbers(wanted)), default=0) or 1e-4
        expected = numbers(right)
        room = exercise.tolerance * (1 if exercise.angle else max(floor, *map(abs, expected), 0))
        for a, b in zip(numbers(value), expected, strict=True):
            off = remainder(a - b, tau) if exercise.angle and turns and isfinite(a - b) else a - b
            if not abs(off) <= room < inf:
                return label
    return None


def words(value: Any, scale: float = 0, masses: bool = True) -> str:
    if isinstance(value, Body):
        details = [f"mass {words(value.mass)}"] * masses + [f"at {words((value.x, value.y))}"]
        details += [f"radius {words(value.radius)}"] * bool(value.radius)
        details += [f"velocity {words((value.vx, value.vy))}"] * bool(value.vx or value.vy)
        return f"{value.name}: {', '.join(details)}"
    if isinstance(value, dict):
        return f"a {value.get('kind')}"
    if hasattr(value, "tolist"):
        return words(value.tolist())
    if isinstance(value, list | tuple):
        if any(isinstance(item, Body) for item in value):
            return "".join(f"\n      {words(item, masses=masses)}" for item in value)
        scale = max((abs(n) for n in numbers(list(value)) if isfinite(n)), default=0)
        inner = ", ".join([words(item, scale) for item in value[:8]] + ["..."] * (len(value) > 8))
        return f"[{inner}]" if len(value) != 2 or isinstance(value[0], list | tuple) else f"({inner})"
    if isinstance(value, float):
        return f"{0 if abs(value) < 1e-12 * scale else value + 0:.5g}"
    return repr(value)


def situation(case: Case) -> str:
    """The inputs: one line for each body, and one for the rest."""
    lines, rest = [], []
    flat = [item for value in case.values() for item in (value if isinstance(value, list) else [value])]
    masses = any(isinstance(item, Body) and item.mass != 1 for item in flat)
    for name, value in case.items():
        if isinstance(value, Body):
            lines.append(name + words(value, masses=masses).removeprefix(value.name))
        elif isinstance(value, list) and any(isinstance(item, Body) for item in value):
            lines.append(f"{name}:{words(value, masses=masses)}")
        else:
            rest.append(f"{name} = the one named {value}" if isinstance(value, str) else f"{name} = {words(value)}")
    return "With " + "\n     ".join(lines + [", ".join(rest)] * bool(rest)).replace("\n      ", "\n       ")


def contrast(exercise: Exercise, case: Case, got: Values, wanted: Values) -> str:
    label = difference(exercise, got, wanted) or next(iter(wanted))
    yours, right = words(got.get(label)), words(wanted[label])
    subject = "yours gives" if label == RESULT else f"{label} is"
    ending = "which differs only after the fifth digit" if yours == right else f"and it should be {right}"
    return f"{situation(case)}\n{subject} {yours}, {ending}."


def pattern(got: list[Values], wanted: list[Values]) -> str:
    """Something that all of an unfamiliar wrong answer's results have in common."""
    yours, right = [numbers(values) for values in got], [numbers(values) for values in wanted]
    if not all(isfinite(n) for row in yours for n in row):
        return "Some results are not finite numbers. Look for a division by zero, or the root of a negative."
    if all(values == got[0] for values in got):
        return "It gives the same result for every test input, and they should not all be alike."
    if [len(row) for row in yours] != [len(row) for row in right] or not any(right):
        return ""
    rows = [(a, b, max(map(abs, b), default=0)) for a, b in zip(yours, right, strict=True)]
    cells = [(k, a[k], b[k], scale) for a, b, scale in rows for k in range(len(b))]

    def always(expect: Any, only: int | None = None, within: float = 1e-6) -> bool:
        chosen = [cell for cell in cells if only is None or cell[0] % 2 == only]
        return all(abs(a - expect(b)) <= within * max(scale, abs(a)) for _, a, b, scale in chosen)

    _, first, model, _ = next((cell for cell in cells if abs(cell[2]) > 0.1 * cell[3]), (0, 1, 1, 1))
    if always(lambda b: -b):
        return "Every result has the right size and the wrong sign."
    if always(lambda b: b, within=0.005):
        return "It is very nearly right. Keep all the digits: do not round, and write pi in place of 3.14."
    if always(lambda b: b * first / model):
        return f"Every result is {first / model:.4g} times what it should be. Look for a missing or extra factor."
    if always(lambda b: b + first - model):
        return f"Every result is off by {first - model:.4g}. Look for a missing or extra term."
    if all(abs(a - b) <= 0.5 and a == round(a, 4) for _, a, b, _ in cells):
        return "The results look rounded. Keep all the digits, and round only when you print."
    if all(len(b) % 2 == 0 for b in right):
        if all(abs(a[k ^ 1] - b[k]) <= 1e-6 * scale for a, b, scale in rows for k in range(len(b))):
            return "The two parts have traded places."
        for good, bad, index in (("first", "second", 0), ("second", "first", 1)):
            if always(lambda b: b, index):
                sign = " has the wrong sign" if always(lambda b: -b, 1 - index) else " is not"
                return f"The {good} part is always right, and the {bad} part{sign}."
    return ""
