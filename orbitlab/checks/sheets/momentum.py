from collections.abc import Callable, Iterator
from math import sqrt
from random import Random
from typing import Any

from ... import measure
from ...body import Body
from .. import mistakes as m
from ..exercise import Case, any_body, crowd, formula, in_place, size, varied
from ..physics import Pair

SHEET = "10_momentum"
CENTER, MOON = (SHEET, "The balance point"), (SHEET, "The Moon")

UNWEIGHTED = m.mistake(
    "unweighted-mean", "a mean that ignores the masses",
    "Every body counts the same in your average. A body twice as heavy should count twice as much.", CENTER,
)  # fmt: skip
NOT_DIVIDED = m.mistake(
    "not-over-mass", "a weighted sum not divided by the total mass",
    "The masses are in the sum, but the sum is not divided by their total.", CENTER,
)  # fmt: skip
LEFT_BEHIND = m.mistake(
    "moon-left-behind", "a moon without its planet's velocity",
    "Some of the planet's own velocity is missing, in x or in y, so it would leave its moon behind.", MOON,
)  # fmt: skip
SAME_SHARE = m.mistake(
    "shares-swapped", "each star given the other's speed",
    "In your version the heavier star is the faster. The two momenta have to cancel.",
)  # fmt: skip
FIXED_PARTNER = m.mistake(
    "fixed-partner", "the other star treated as fixed",
    "Each star is circling a fixed partner. Both move, so each one's circle is smaller than the gap between them.",
)  # fmt: skip

Weigh = Callable[[list[Any], list[float]], float]


def weighted(bodies: list[Any], values: list[float]) -> float:
    return sum(b.mass * value for b, value in zip(bodies, values, strict=True)) / sum(b.mass for b in bodies)


def unweighted(bodies: list[Any], values: list[float]) -> float:
    return sum(values) / len(values)


def undivided(bodies: list[Any], values: list[float]) -> float:
    return weighted(bodies, values) * sum(b.mass for b in bodies)


def by_count(bodies: list[Any], values: list[float]) -> float:
    return undivided(bodies, values) / len(values)


def averaged(behavior: Callable[[Weigh], Any]) -> tuple[Any, dict[m.Mistake, Any]]:
    """The right behavior and the wrong ones, for an exercise that turns on a mean."""
    return behavior(weighted), {
        UNWEIGHTED: behavior(unweighted),
        NOT_DIVIDED: [behavior(undivided), behavior(by_count)],
    }


def center(mean: Weigh) -> Callable[[list[Any]], Pair]:
    return lambda bodies: (mean(bodies, [b.x for b in bodies]), mean(bodies, [b.y for b in bodies]))


def stopper(mean: Weigh) -> Callable[[list[Any]], None]:
    def stop(bodies: list[Any]) -> None:
        vx, vy = mean(bodies, [b.vx for b in bodies]), mean(bodies, [b.vy for b in bodies])
        for body in bodies:
            body.vx, body.vy = body.vx - vx, body.vy - vy

    return stop


def groups(rng: Random) -> Iterator[Case]:
    yield {"bodies": [Body("A", 3, 0, 2, 0, 1), Body("B", 1, 8, 6, 4, 5)]}
    yield from ({"bodies": crowd(rng, count)} for count in (2, 3, 5, 8))


def planets(rng: Random) -> Iterator[Case]:
    yield {"planet": Body("planet", 8, 100, 0, 0, 10), "r": 4.0, "G": 2.0}
    yield from ({"planet": any_body(rng, "planet"), "r": size(rng), "G": size(rng)} for _ in range(5))


EXERCISES = [
    formula(
        "center_of_mass",
        CENTER,
        2,
        "return a pair (x, y)",
        groups,
        *averaged(center),
        forbidden=[measure.center_of_mass],
    ),
    formula(
        "stop_drift", CENTER, 3, "change the velocities", groups, *averaged(stopper), use=in_place, changes=["bodies"]
    ),
    formula(
        "moon_velocity",
        MOON,
        2,
        "return a pair (vx, vy)",
        planets,
        lambda b, r, G: (b.vx, b.vy + sqrt(G * b.mass / r)),
        {
            LEFT_BEHIND: [lambda b, r, G: (0, sqrt(G * b.mass / r)), lambda b, r, G: (0, b.vy + sqrt(G * b.mass / r))],
            m.NO_ROOT: lambda b, r, G: (b.vx, b.vy + G * b.mass / r),
        },
    ),
    formula(
        "binary_speeds",
        (SHEET, "Two stars"),
        3,
        "return a pair of speeds",
        varied(mass_a=(3, 1, 9), mass_b=(1, 10, 50), gap=(2, 2, 20), G=(8, 2, 9)),
        lambda a, b, d, G: (b * sqrt(G / (a + b) / d), a * sqrt(G / (a + b) / d)),
        {
            SAME_SHARE: lambda a, b, d, G: (a * sqrt(G / (a + b) / d), b * sqrt(G / (a + b) / d)),
            FIXED_PARTNER: lambda a, b, d, G: (sqrt(G * b / d), sqrt(G * a / d)),
        },
    ),
]
