from collections.abc import Iterator
from math import hypot
from random import Random
from types import SimpleNamespace
from typing import Any

from ... import units
from ...body import Body
from ...gravity import gravity_step
from .. import mistakes as m
from ..exercise import Case, Exercise, any_body, crowd, in_place, pairs, size, states
from ..physics import Pair, Physics

SHEET = "07_solar_system"

NEAREST = m.mistake("nearest", "the nearest body chosen", "You pick the nearest body. Its mass matters too.")
HEAVIEST = m.mistake("heaviest", "the heaviest body chosen", "You pick the heaviest body. Its distance matters too.")
BY_MASS = m.mistake(
    "shares-by-mass", "the distance shared out by mass",
    "The distances from the point are in the same ratio as the masses. But a pull fades with the square "
    "of the distance, so four times the mass reaches only twice as far.",
)  # fmt: skip
NEAR_HEAVY = m.mistake(
    "near-the-heavy-one", "the point put nearer the heavier body",
    "Your point is nearer to the heavier body, where that body wins twice over.",
)  # fmt: skip


def strongest_pull(p: Physics, body: Any, bodies: list[Any]) -> str:
    def strength(other: Any) -> float:
        reach = 1 if HEAVIEST.id in p.made else p.falloff(hypot(*p.offsets(body, other)))
        return (1 if NEAREST.id in p.made else other.mass) / reach

    return max(p.each(p.pullers(body, bodies)), key=strength).name


def use_on_member(answer: Any, body: str, bodies: list[Any]) -> dict[str, Any]:
    return {"the result": answer(next(member for member in bodies if member.name == body), bodies)}


def neighbors(rng: Random) -> Iterator[Case]:
    for mass in (2, 6, 18, 50):
        yield {"body": "A", "bodies": [Body("A", 1), Body("B", 1, x=1), Body("C", mass, y=3)]}
    for _ in range(25):
        bodies = crowd(rng, 6)
        for body in bodies:
            body.mass = body.mass**2
        yield {"body": rng.choice(bodies).name, "bodies": bodies}


def balance_point(p: Physics, a: Any, b: Any) -> Pair:
    near, far = (mass if BY_MASS.id in p.made else mass**0.5 for mass in (a.mass, b.mass))
    share = (far if NEAR_HEAVY.id in p.made else near) / (near + far)
    dx, dy = p.offsets(a, b)
    return a.x + share * dx, a.y + share * dy


def step_all(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    p.step(bodies, dt, G)


def moves_first(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    for body in bodies:
        p.move(body, dt)
    for body in bodies:
        p.update_velocity(body, bodies, dt, G)


def skies(rng: Random) -> Iterator[Case]:
    # Equal masses, since moving inside the force loop hardly shows on a light planet.
    yield {"bodies": [Body("A", 50, vy=1), Body("B", 50, -4, 3, vx=1)], "dt": 0.5, "G": 2.0}
    yield {"bodies": [Body("A", 50), Body("B", 25, 5, 0), Body("C", 100, 0, 5)], "dt": 0.5, "G": 2.0}
    for count in (2, 3, 5, 1):
        yield {"bodies": crowd(rng, count), "dt": size(rng, 0.1, 0.6), "G": size(rng)}
    sun, planet = Body("Sun", 2e30), any_body(rng, "Planet", mass=6e24, x=-90, y=120, vx=-0.24, vy=-0.18)
    yield {"bodies": [sun, planet], "dt": size(rng), "G": units.G}


class MyBody(SimpleNamespace):
    def __init__(self, p: Physics, name: str, mass: float, x: float, y: float, vx: float, vy: float) -> None:
        super().__init__(p=p, name=name, mass=mass, x=x, y=y, vx=vx, vy=vy)

    def update_velocity(self, bodies: list[Any], dt: float, G: float) -> None:
        self.p.update_velocity(self, bodies, dt, G)
        if m.MOVES_IN_LOOP.id in self.p.made:
            self.step(dt)

    def step(self, dt: float) -> None:
        self.p.move(self, dt)


def use_class(answer: Any, bodies: list[Any], dt: float, G: float) -> dict[str, Any]:
    made = [answer(b.name, b.mass, b.x, b.y, b.vx, b.vy) for b in bodies]
    one = made[0 if len(made) == 3 else len(made) // 2]
    one.update_velocity(made, dt, G)
    found = states(made, f" after {one.name}.update_velocity")
    one.step(dt)
    found |= states([one], " after update_velocity and step")
    one.update_velocity(made, dt, G)
    return found | states([one], " after a second update_velocity")


PULLS = [m.SELF_PULL, m.ONLY_SUN, m.ONLY_LAST, m.RETURN_IN_LOOP, m.NOT_RESET, m.RUNNING_TOTAL, *m.KICKS, *m.FORCE]
STEPS = [m.MOVES_IN_LOOP, m.PAIR_TWICE, m.OLD_VELOCITY, m.NEVER_MOVES, *PULLS]
STEPPING: dict[str, Any] = {
    "use": in_place, "changes": ["bodies"], "right": gravity_step, "also_right": [{"step": moves_first}],
    "several": True,
}  # fmt: skip

EXERCISES = [
    Exercise(
        "strongest_pull", SHEET, m.ALL_PULL[1], 2, "return a name", strongest_pull, neighbors,
        [NEAREST, HEAVIEST, m.WRONG_POWER, m.SELF_PULL, m.RETURN_IN_LOOP], use=use_on_member,
    ),
    Exercise(
        "balance_point", SHEET, m.ALL_PULL[1], 3, "return a pair (x, y)", balance_point,
        lambda rng: ({"a": a, "b": b} for a, b in pairs(rng, masses=(16, 1))),
        [BY_MASS, NEAR_HEAVY, m.OFFSETS_REVERSED],
    ),
    Exercise("step_all", SHEET, m.ORDER[1], 3, "change the bodies", step_all, skies, STEPS, **STEPPING),
    Exercise("step_pairs", SHEET, m.ORDER[1], 2, "change the bodies", step_all, skies, STEPS, **STEPPING),
    Exercise(
        "MyBody", SHEET, "The package's version", 4, "keep numbers in x, y, vx and vy", MyBody, skies,
        [m.CHANGES_OTHER, m.MOVES_IN_LOOP, *PULLS], use=use_class, right=Body, several=True,
        forbidden=[Body.update_velocity, Body.step, gravity_step],
    ),
]  # fmt: skip
