from collections.abc import Iterator
from math import pi, sin, sqrt
from random import Random
from typing import Any

from ...body import Body
from .. import mistakes as m
from ..exercise import TYPED_PI, Case, formula, in_place, pairs, size, varied
from .kepler import AREAS, NOT_RELATIVE, PERIODS, POWERS_SWAPPED
from .momentum import groups

SHEET = "13_sandbox"
WHERE = (SHEET, "Building with code")

IN_PROPORTION = m.mistake(
    "in-proportion", "the distance in proportion to the period",
    "An outer orbit is not only longer. It is also slower, so the period grows faster than the distance does.",
    PERIODS,
)  # fmt: skip
SAME_SPEED = m.mistake(
    "same-speed", "the speeds left as they were",
    "The bodies are farther apart but just as fast, so they no longer follow orbits of the same shape.",
)  # fmt: skip
SPEED_SCALED = m.mistake(
    "speed-scaled", "the speeds scaled by the wrong power",
    "The speeds change by the wrong amount. How does the circular speed change on an orbit four times as wide?",
)  # fmt: skip
MASS_AT_CENTER = m.mistake(
    "mass-at-center", "the ring's mass put at its center",
    "You treat the other stars as one mass at the center. Near neighbors pull harder than that, and mostly sideways.",
)  # fmt: skip
NOT_PROJECTED = m.mistake(
    "strengths-added", "the pulls' strengths added",
    "You add the strengths of pulls that point different ways. Add their components: the sideways parts cancel.",
)  # fmt: skip
BACKWARD = m.mistake(
    "backward",
    "the two directions swapped",
    "You have the two directions the wrong way around. Try a case on paper.",
    AREAS,
)


def enlarger(power: float) -> Any:
    def enlarge(bodies: list[Any], factor: float) -> None:
        for b in bodies:
            b.x, b.y, b.vx, b.vy = b.x * factor, b.y * factor, b.vx * factor**power, b.vy * factor**power

    return enlarge


def enlargements(rng: Random) -> Iterator[Case]:
    return (case | {"factor": size(rng) if k else 4.0} for k, case in enumerate(groups(rng)))


def ring(n: int, mass: float, r: float, G: float, power: int = 1) -> float:
    return sqrt(G * mass / (4 * r) * sum(sin(pi * k / n) ** -power for k in range(1, n)))


def rings(rng: Random) -> Iterator[Case]:
    yield {"n": 2, "mass": 8.0, "r": 1.0, "G": 2.0}
    yield from ({"n": n, "mass": size(rng), "r": size(rng), "G": size(rng)} for n in (3, 4, 5, rng.randint(6, 20)))


def spin(body: Any, star: Any, moving: float = 1) -> float:
    return (body.x - star.x) * (body.vy - moving * star.vy) - (body.y - star.y) * (body.vx - moving * star.vx)


def circuits(rng: Random) -> Iterator[Case]:
    for vy, star_vy in [(1, 0), (-1, 0), (1, 3)]:
        yield {"body": Body("body", 1, 5, 0, 0, vy), "star": Body("star", 1, vy=star_vy)}
    for body, star in [*list(pairs(rng))[8:], *list(pairs(rng))[8:]]:
        body.name, star.name = "body", "star"
        if abs(spin(body, star)) > 1e-3:
            yield {"body": body, "star": star}


EXERCISES = [
    formula(
        "goes_clockwise",
        WHERE,
        2,
        "return True or False",
        circuits,
        lambda body, star: spin(body, star) < 0,
        {BACKWARD: lambda body, star: spin(body, star) > 0, NOT_RELATIVE: lambda body, star: spin(body, star, 0) < 0},
    ),
    formula(
        "resonant_radius",
        WHERE,
        2,
        "return one number",
        varied(r=(10, 2, 200), ratio=(8, 1.2, 5)),
        lambda r, k: r * k ** (2 / 3),
        {POWERS_SWAPPED: lambda r, k: r * k**1.5, IN_PROPORTION: lambda r, k: r * k},
    ),
    formula(
        "enlarge",
        WHERE,
        2,
        "change the bodies",
        enlargements,
        enlarger(-0.5),
        {SAME_SPEED: enlarger(0), SPEED_SCALED: [enlarger(power) for power in (1, -1, 0.5, -2)]},
        use=in_place,
        changes=["bodies"],
    ),
    formula(
        "ring_speed",
        WHERE,
        4,
        "return one number",
        rings,
        ring,
        {
            MASS_AT_CENTER: [
                lambda n, mass, r, G: sqrt(G * (n - 1) * mass / r),
                lambda n, mass, r, G: sqrt(G * n * mass / r),
            ],
            NOT_PROJECTED: lambda n, mass, r, G: ring(n, mass, r, G, power=2),
        },
        tolerance=TYPED_PI,
    ),
]
