from collections.abc import Iterator
from math import hypot, sqrt, tau
from random import Random
from typing import Any

from ... import measure
from ...body import Body
from .. import mistakes as m
from ..exercise import TYPED_PI, Case, formula, pairs, size, varied

SHEET = "09_kepler"
SHAPE, AREAS = (SHEET, "The shape"), (SHEET, "The pace")
PERIODS, SPEEDS = (SHEET, "The period"), (SHEET, "One speed, one size")

WHOLE_WIDTH = m.mistake(
    "whole-width", "the whole width used for half of it",
    "The whole width of the ellipse has been mixed up with half of it. The semi-major axis is the half.",
)  # fmt: skip
ONE_END = m.mistake(
    "one-end", "a comparison with one end of the orbit",
    "You compare the difference with only one of the two distances. It should be compared with the whole width.",
)  # fmt: skip
FASTER_OUTSIDE = m.mistake(
    "faster-outside", "the ratio of the distances upside down",
    "In your version the body is faster when it is farther away. A long triangle must be thin, to have the same area.",
)  # fmt: skip
AS_CIRCLES = m.mistake(
    "as-circles", "the rule for circles used on an ellipse",
    "That is how the speeds of two different circular orbits compare. This is one orbit, so use equal areas.",
)  # fmt: skip
POWERS_SWAPPED = m.mistake(
    "powers-swapped", "the square and the cube swapped",
    "The square and the cube have traded places. An orbit four times as wide should take eight times as long.",
    PERIODS,
)  # fmt: skip
NOT_RELATIVE = m.mistake(
    "not-relative", "the other body's motion ignored",
    "This is right only when the star is at rest. An orbit depends on the velocity relative to the star.",
)  # fmt: skip
NOT_INVERTED = m.mistake("not-inverted", "one over the answer", "That is one over the answer. There is one step to go.")


def inverse_axis(body: Any, star: Any, G: float, moving: float = 1) -> float:
    speed = hypot(body.vx - moving * star.vx, body.vy - moving * star.vy)
    return 2 / hypot(body.x - star.x, body.y - star.y) - speed**2 / (G * star.mass)


def sightings(rng: Random) -> Iterator[Case]:
    yield {"body": Body("body", 1e-12, 4, 0, 0, 2), "star": Body("star", 8), "G": 2.0}
    for body, star in list(pairs(rng))[8:12]:
        body.name, body.mass, star.name, star.mass = "body", 1e-12, "star", size(rng, 3000, 9000)
        yield {"body": body, "star": star, "G": size(rng)}


EXERCISES = [
    formula(
        "eccentricity_of",
        SHAPE,
        2,
        "return one number",
        varied(nearest=(2, 1, 5), farthest=(8, 5, 90)),
        lambda q, Q: (Q - q) / (Q + q),
        {
            WHOLE_WIDTH: [lambda q, Q: 2 * (Q - q) / (Q + q), lambda q, Q: (Q - q) / (Q + q) / 2],
            ONE_END: [lambda q, Q: (Q - q) / Q, lambda q, Q: (Q - q) / q],
        },
    ),
    formula(
        "slowest_speed",
        AREAS,
        2,
        "return one number",
        varied(nearest=(2, 1, 5), farthest=(8, 6, 90), fastest=(12, 2, 50)),
        lambda q, Q, v: v * q / Q,
        {FASTER_OUTSIDE: lambda q, Q, v: v * Q / q, AS_CIRCLES: lambda q, Q, v: v * sqrt(q / Q)},
    ),
    formula(
        "period_of",
        PERIODS,
        2,
        "return one number",
        varied(nearest=(2, 1, 5), farthest=(6, 6, 90), GM=(16, 2, 90)),
        lambda q, Q, GM: tau * sqrt(((q + Q) / 2) ** 3 / GM),
        {
            WHOLE_WIDTH: lambda q, Q, GM: tau * sqrt((q + Q) ** 3 / GM),
            POWERS_SWAPPED: lambda q, Q, GM: tau * ((q + Q) / 2) ** (2 / 3) / sqrt(GM),
            m.NO_ROOT: lambda q, Q, GM: tau * ((q + Q) / 2) ** 3 / GM,
        },
        tolerance=TYPED_PI,
    ),
    formula(
        "semi_major_axis",
        SPEEDS,
        3,
        "return one number",
        sightings,
        lambda *args: 1 / inverse_axis(*args),
        {
            NOT_RELATIVE: lambda body, star, G: 1 / inverse_axis(body, star, G, moving=0),
            NOT_INVERTED: inverse_axis,
            m.NO_G: lambda body, star, G: 1 / inverse_axis(body, star, 1),
        },
        forbidden=[measure.two_body_orbit],
    ),
]
