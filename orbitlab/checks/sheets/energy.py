from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import hypot, sqrt
from random import Random
from typing import Any

from ... import measure
from ...body import Body
from .. import mistakes as m
from ..exercise import Case, Exercise, formula, in_place, varied
from ..physics import Physics
from .solar_system import moves_first, skies

SHEET = "08_energy"
ENERGY, METHODS = "A number that should not change", "Four ways to take a step"

POSITIVE = m.mistake(
    "potential-positive", "potential energy with the wrong sign",
    "In your version, bodies gain potential energy as they fall together. They gain speed, so they must lose it.",
    (SHEET, ENERGY),
)  # fmt: skip
TWICE = m.mistake(
    "potential-twice", "each pair's potential energy counted twice",
    "Each pair's potential energy is counted twice. It belongs to the pair, and not to each of its members.",
    (SHEET, ENERGY),
)  # fmt: skip
NO_HALF = m.mistake(
    "no-half", "the half left out of the kinetic energy", "The half in the kinetic energy has gone missing."
)
SQUARED = m.mistake(
    "potential-squared", "the distance squared in the potential energy",
    "It is the force that goes as one over the distance squared. Potential energy fades more slowly.",
)  # fmt: skip
FIRST_ORDER = m.mistake(
    "not-symmetric", "a whole kick and a whole move",
    "This is the old step: one whole kick and one whole move. Leapfrog splits one of them in half, around the other.",
    step=[lambda p, bodies, dt, G: Physics.step(p, bodies, dt, G), moves_first],
)  # fmt: skip


def _kicks(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    for body in bodies:
        p.update_velocity(body, bodies, dt, G)


def _moves(p: Physics, bodies: list[Any], dt: float) -> None:
    for body in bodies:
        p.move(body, dt)


def kick_drift_kick(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    half = dt if WHOLE_HALVES.id in p.made else dt / 2
    forces = [p.net_pull(body, bodies, G) for body in bodies]
    _kicks(p, bodies, half, G)
    _moves(p, bodies, dt)
    for body, old in zip(bodies, forces, strict=True):
        p.kick(body, old if STALE.id in p.made else p.net_pull(body, bodies, G), half)


def drift_kick_drift(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    half = dt if WHOLE_HALVES.id in p.made else dt / 2
    _moves(p, bodies, half)
    _kicks(p, bodies, dt, G)
    _moves(p, bodies, half)


STALE = m.mistake(
    "stale-pull", "the old pull used for the second kick",
    "The second half kick uses the pull from before the move. The bodies are somewhere else by then.",
)  # fmt: skip
WHOLE_HALVES = m.mistake(
    "whole-halves", "two whole steps in place of two halves",
    "The part that happens twice uses the whole of dt each time. The two together should add up to dt.",
)  # fmt: skip


def _in_one_loop(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    for body in bodies:
        p.update_velocity(body, bodies, dt / 2, G)
        p.move(body, dt)
        p.update_velocity(body, bodies, dt / 2, G)


IN_ONE_LOOP = replace(m.MOVES_IN_LOOP, ways=({"step": _in_one_loop},))


def leapfrog_step(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    vars(p).get("step", lambda *args: kick_drift_kick(p, *args))(bodies, dt, G)


def potential(p: Physics, bodies: list[Any], G: float) -> float:
    factor = (1 if POSITIVE.id in p.made else -1) * (2 if TWICE.id in p.made else 1) * p.constant(G)
    power = 2 if SQUARED.id in p.made else 1
    return sum(factor * a.mass * b.mass / hypot(*p.offsets(a, b)) ** power for a, b in combinations(bodies, 2))


def total_energy(p: Physics, bodies: list[Any], G: float) -> float:
    half = 1 if NO_HALF.id in p.made else 0.5
    return sum(half * b.mass * (b.vx**2 + b.vy**2) for b in bodies) + potential(p, bodies, G)


def snapshots(rng: Random) -> Iterator[Case]:
    yield {"bodies": [Body("A", 2, vx=3), Body("B", 5, 4, 3)], "G": 2.0}
    yield from ({"bodies": case["bodies"], "G": case["G"]} for case in skies(rng))


POTENTIALS = [POSITIVE, TWICE, SQUARED, m.NO_G]
OWN = [measure.energy, measure.potential_energy]
EXERCISES = [
    Exercise(
        "total_energy", SHEET, ENERGY, 2, "return one number", total_energy, snapshots, [*POTENTIALS, NO_HALF],
        forbidden=OWN, several=True,
    ),
    Exercise(
        "potential_of", SHEET, ENERGY, 2, "return one number", potential, snapshots, POTENTIALS,
        forbidden=OWN, several=True,
    ),
    formula(
        "speed_at", (SHEET, ENERGY), 3, "return one number",
        varied(r=(2, 1, 5), r0=(10, 6, 20), v0=(4, 9, 12), GM=(25, 5, 30)),
        lambda r, r0, v0, GM: sqrt(v0**2 + 2 * GM * (1 / r - 1 / r0)),
        {
            POSITIVE: lambda r, r0, v0, GM: sqrt(v0**2 - 2 * GM * (1 / r - 1 / r0)),
            NO_HALF: lambda r, r0, v0, GM: sqrt(v0**2 + GM * (1 / r - 1 / r0)),
            m.NO_ROOT: lambda r, r0, v0, GM: v0**2 + 2 * GM * (1 / r - 1 / r0),
        },
    ),
    Exercise(
        "leapfrog_step", SHEET, METHODS, 3, "change the bodies", leapfrog_step, skies,
        [FIRST_ORDER, STALE, WHOLE_HALVES, IN_ONE_LOOP], use=in_place, changes=["bodies"],
        also_right=[{"step": drift_kick_drift}],
    ),
]  # fmt: skip
