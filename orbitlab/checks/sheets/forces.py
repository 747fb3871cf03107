from collections.abc import Iterator
from math import hypot
from random import Random
from typing import Any

from ...body import Body
from .. import mistakes as m
from ..exercise import QUADRANTS, Case, Exercise, any_body, in_place, signed, size
from ..physics import Pair, Physics

SHEET, SECTION = "03_forces", "From force to motion"

DRAG_FORWARD = m.mistake("drag-forward", "drag that pushes forward", "Your drag speeds the body up. Air pushes back.")
DRAG_PER_AXIS = m.mistake(
    "drag-per-axis", "the speed squared for x and y separately",
    "Each component has been squared by itself. The strength comes from the whole speed: "
    "find that first, and then point it against the velocity.",
    variant=[0, 1],
)  # fmt: skip
DRAG_LINEAR = m.mistake(
    "drag-linear", "drag in proportion to the speed",
    "Twice the speed gives twice your drag, and it should give four times.",
)  # fmt: skip
DRAG_CUBED = m.mistake(
    "drag-cubed", "the velocity used as a direction without dividing by the speed",
    "Twice the speed gives eight times your drag. (vx, vy) points along the motion, but its length is not one.",
)  # fmt: skip
SLOWS_TO_ZERO = m.mistake(
    "start-ignored", "the present velocity ignored",
    "This would be right for a body at rest. A force gives a change in velocity, so what counts is the "
    "difference between the velocity that you want and the one that the body has.",
)  # fmt: skip
NO_MASS = m.mistake(
    "acceleration-as-force", "the acceleration returned",
    "That is the acceleration that the body needs. A heavier body needs more force to get it.",
)  # fmt: skip
OVER_MASS = m.mistake(
    "over-mass",
    "dividing by the mass",
    "In your version a heavier body needs less force. Is that what you find?",
)


def some_forces(rng: Random, count: int) -> list[Pair]:
    return [(signed(rng), signed(rng)) for _ in range(count)]


def tugs(rng: Random) -> Iterator[Case]:
    yield {"forces": [(5.0, 1.0), (-2.0, 3.0)]}
    for count in (1, 3, 6, 0):
        yield {"forces": some_forces(rng, count)}


def force_needed(p: Physics, body: Any, vx: float, vy: float, t: float) -> Pair:
    own = 0 if SLOWS_TO_ZERO.id in p.made else 1
    mass = 1 / body.mass if OVER_MASS.id in p.made else 1 if NO_MASS.id in p.made else body.mass
    rate = mass / (1 if m.NO_DT.id in p.made else t)
    return rate * (vx - own * body.vx), rate * (vy - own * body.vy)


def maneuvers(rng: Random) -> Iterator[Case]:
    yield {"body": Body("Ship", 3, vx=1, vy=2), "vx": 5.0, "vy": 0.0, "t": 2.0}
    for _ in range(5):
        yield {"body": any_body(rng, "Ship"), "vx": signed(rng), "vy": signed(rng), "t": size(rng)}


def drag_force(p: Physics, body: Any, k: float) -> Pair:
    k = k if DRAG_FORWARD.id in p.made else -k
    if DRAG_PER_AXIS.id in p.made:
        rate = (lambda v: v) if p.variant else abs
        return k * body.vx * rate(body.vx), k * body.vy * rate(body.vy)
    power = 0 if DRAG_LINEAR.id in p.made else 2 if DRAG_CUBED.id in p.made else 1
    k *= hypot(body.vx, body.vy) ** power
    return k * body.vx, k * body.vy


def winds(rng: Random) -> Iterator[Case]:
    yield {"body": Body("Ball", 1, vx=3, vy=4), "k": 2.0}
    for right, up in [*QUADRANTS, (0, -1), (1, 0), (0, 0)]:
        yield {"body": any_body(rng, "Ball", vx=right * size(rng), vy=up * size(rng)), "k": size(rng, 0.1, 3)}


def fly(p: Physics, body: Any, forces: list[Pair], dt: float, steps: int) -> None:
    for _ in range(steps):
        p.advance([body], [p.total(forces)], dt)


def flights(rng: Random) -> Iterator[Case]:
    yield {"body": Body("Sled", 4, 1, 0, 1, 2), "forces": [(6.0, 0.0), (2.0, 4.0)], "dt": 2.0, "steps": 2}
    for count, steps in [(1, 1), (3, 3), (2, rng.randint(4, 9)), (0, 2)]:
        yield {
            "body": any_body(rng, "Sled"),
            "forces": some_forces(rng, count),
            "dt": size(rng),
            "steps": steps,
        }


EXERCISES = [
    Exercise(
        "net_force", SHEET, SECTION, 1, "return a pair (fx, fy)",
        lambda p, forces: p.both(*p.total(p.each(forces))), tugs, [m.ONLY_LAST, m.RETURN_IN_LOOP, m.X_FOR_Y],
    ),
    Exercise(
        "force_needed", SHEET, SECTION, 2, "return a pair (fx, fy)", force_needed, maneuvers,
        [SLOWS_TO_ZERO, OVER_MASS, NO_MASS, m.NO_DT],
    ),
    Exercise(
        "fly", SHEET, SECTION, 2, "change the body", fly, flights,
        [m.NOT_RESET, *m.KICKS, m.OLD_VELOCITY, m.ONLY_LAST, m.X_FOR_Y, m.RUNNING_TOTAL, m.NEVER_MOVES],
        use=in_place, changes=["body"], several=True,
    ),
    Exercise(
        "drag_force", SHEET, "Missing the ground", 3, "return a pair (fx, fy)", drag_force, winds,
        [DRAG_FORWARD, DRAG_PER_AXIS, DRAG_LINEAR, DRAG_CUBED],
    ),
]  # fmt: skip
