from collections.abc import Iterator
from math import cos, hypot, sin, sqrt, tau
from random import Random
from typing import Any

from ... import units
from ...body import Body
from .. import mistakes as m
from ..exercise import TYPED_PI, Case, Exercise, any_body, pairs, size
from ..physics import Pair, Physics

SHEET = "05_first_orbit"
CIRCLE, ESCAPE = "How fast is a circle?", "Fall, circle, ellipse, escape"

NO_LAP = m.mistake(
    "radius-for-lap", "the radius used as the length of a lap",
    "In one period the planet travels all the way around its circle, which is farther than the radius.",
)  # fmt: skip
CIRCLE_FOR_ESCAPE = m.mistake(
    "circular-for-escape", "the circular speed used as the escape speed",
    "You say that a planet escapes as soon as it is too fast for a circle. It takes more than that.",
)  # fmt: skip
ONE_COMPONENT = m.mistake(
    "one-component", "one component used as the speed",
    "Only one part of the velocity is being counted. It is the whole speed that matters, in any direction.",
    variant=[0, 1, 2, 3],
)  # fmt: skip
FROM_ORIGIN = m.mistake(
    "from-origin", "the distance measured from the origin",
    "This is right only when the star is at (0, 0). Measure the distance between the two bodies.",
    offsets=lambda p, a, b: (-a.x, -a.y),
)  # fmt: skip


def force_on(a: Body, b: Body, G: float) -> Pair:
    probe = Body("probe", a.mass, a.x, a.y)
    probe.update_velocity([b], 1, G)
    return a.mass * probe.vx, a.mass * probe.vy


def attractions(rng: Random) -> Iterator[Case]:
    for k, (a, b) in enumerate(pairs(rng, masses=(2, 25))):
        yield {"a": a, "b": b, "G": 3.0 if k < 8 else size(rng)}
    yield {"a": any_body(rng, "a", mass=6e24, x=150), "b": any_body(rng, "b", mass=2e30), "G": units.G}


def acceleration_of(p: Physics, a: Any, b: Any, G: float) -> Pair:
    fx, fy = p.force(a, b, G)
    return p.per_mass(fx, a.mass), p.per_mass(fy, a.mass)


def star_mass(p: Physics, r: float, period: float, G: float) -> float:
    speed = (1 if NO_LAP.id in p.made else tau) * r / period
    return speed**2 * r / p.constant(G)


def laps(rng: Random) -> Iterator[Case]:
    yield {"r": 10.0, "period": 20.0, "G": 2.0}
    for _ in range(4):
        yield {"r": size(rng, 5, 500), "period": size(rng, 5, 500), "G": size(rng)}
    yield {"r": size(rng, 50, 500), "period": size(rng, 1000, 9000), "G": units.G}


def will_escape(p: Physics, planet: Any, star: Any, G: float) -> bool:
    speed = hypot(planet.vx, planet.vy)
    if ONE_COMPONENT.id in p.made:
        speed = [abs(planet.vy), planet.vy, abs(planet.vx), planet.vx][p.variant]
    twice = 1 if CIRCLE_FOR_ESCAPE.id in p.made else 2
    return speed > p.root(twice * p.constant(G) * star.mass / hypot(*p.offsets(planet, star)))


def launches(rng: Random) -> Iterator[Case]:
    for vx, vy in [(0, 3), (0, 5), (0, 7), (-5, 4), (4, 0), (7, 0), (0, -7)]:
        yield {"planet": Body("planet", 1e-9, 10, 0, vx, vy), "star": Body("star", 80), "G": 2.0}
    for share in rng.sample([0.5, 0.68, 0.8, 0.97, 0.995, 1.005, 1.03, 1.1, 1.3, 3] * 3, 30):
        star = any_body(rng, "star", mass=size(rng, 10, 900), vx=0, vy=0)
        G, r, place, way = size(rng) ** rng.choice([1, -1]), size(rng, 3, 30), rng.uniform(0, tau), rng.uniform(0, tau)
        v = share * sqrt(2 * G * star.mass / r)
        planet = Body("planet", 1e-9, star.x + r * cos(place), star.y + r * sin(place), v * cos(way), v * sin(way))
        yield {"planet": planet, "star": star, "G": G}


EXERCISES = [
    Exercise(
        "gravity_force", SHEET, "The law", 3, "return a pair (fx, fy)", Physics.force, attractions, m.FORCE,
        right=force_on, forbidden=[Body.update_velocity],
    ),
    Exercise(
        "acceleration_of", SHEET, "Your own mass cancels", 2, "return a pair (ax, ay)", acceleration_of,
        attractions, [*m.FORCE, m.FORCE_AS_ACCELERATION], forbidden=[Body.update_velocity], several=True,
    ),
    Exercise(
        "star_mass", SHEET, CIRCLE, 3, "return one number", star_mass, laps, [NO_LAP, m.NO_G, m.SI_G],
        tolerance=TYPED_PI,
    ),
    Exercise(
        "will_escape", SHEET, ESCAPE, 2, "return True or False", will_escape, launches,
        [CIRCLE_FOR_ESCAPE, ONE_COMPONENT, FROM_ORIGIN, m.NO_G, m.NO_ROOT],
    ),
]  # fmt: skip
