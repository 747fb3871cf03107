"""The quantities that a right answer may well pass through. A line that yields only those is seldom at fault."""

from collections.abc import Iterator
from itertools import permutations
from math import atan2, hypot
from typing import Any

import numpy as np

from .trials import Case, bodies_in

MOST_ITEMS = 200


def sizes_in(value: Any) -> list[float]:
    """The size of each number in a value."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "fi":
        value = value.ravel()[:MOST_ITEMS].tolist()
    if isinstance(value, list | tuple):
        return [size for item in value[:MOST_ITEMS] for size in sizes_in(item)]
    is_number = isinstance(value, float | int) and not isinstance(value, bool) and abs(value) < 1e300
    return [abs(float(value))] if is_number else []


def familiar(case: Case, worked_out: list[float]) -> list[float]:
    """Those that the right versions `worked_out`, and those that anyone would think of, in order."""
    found = worked_out + sizes_in(list(case.values())) + [size for row in _of_the_scene(case) for size in sizes_in(row)]
    return sorted({float(f"{size:.9g}") for size in found})


def _of_the_scene(case: Case) -> Iterator[tuple[float, ...]]:
    bodies, G = bodies_in(case), case.get("G", 1)
    for body in bodies:
        speed = hypot(body.vx, body.vy)
        yield body.mass, body.x, body.y, body.vx, body.vy, body.radius, G * body.mass
        yield speed, atan2(body.vy, body.vx), body.mass * body.vx, body.mass * body.vy, body.mass * speed**2 / 2
        t = case.get("dt", 0)
        yield body.vx * t, body.vy * t, body.x + body.vx * t, body.y + body.vy * t
    for a, b in permutations(bodies, 2):
        dx, dy, dvx, dvy = b.x - a.x, b.y - a.y, b.vx - a.vx, b.vy - a.vy
        yield dx, dy, dvx, dvy, hypot(dvx, dvy), atan2(dy, dx), atan2(dvy, dvx), a.mass + b.mass, a.radius + b.radius
        if r := hypot(dx, dy):
            yield r, r**3, G * a.mass * b.mass, G * a.mass * b.mass / r
            for size in (1, G * b.mass / r**2, G * a.mass * b.mass / r**2):
                yield size, size / r, size * dx / r, size * dy / r
