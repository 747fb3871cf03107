from collections.abc import Iterator
from math import atan2, pi, remainder, tau
from random import Random
from typing import Any

from ...body import Body
from .. import mistakes as m
from ..exercise import TYPED_PI, Case, Exercise, pairs, size
from ..physics import Pair, Physics

SHEET = "04_atan2"

CLOCKWISE = m.mistake(
    "clockwise", "a quarter turn the wrong way",
    "This is sideways, but it goes clockwise. Draw a to the right of b: which way must it set off?",
)  # fmt: skip
NOT_SIDEWAYS = m.mistake(
    "not-sideways",
    "no quarter turn",
    "This points along the line between the bodies. It needs a quarter turn.",
    variant=[0, 1],
)
LONG_WAY = m.mistake(
    "long-way-around", "a turn of more than half a circle",
    "The ship ends up facing the right way, but it sometimes turns the long way around. "
    "A whole turn, added or taken away, changes nothing.",
    variant=[0, 1, 2, 3],
)  # fmt: skip
TURNS_AWAY = m.mistake(
    "turns-away", "the two angles subtracted the wrong way around",
    "The turn is the right size, to the wrong side. It is the angle that you want, minus the one that you have.",
)  # fmt: skip
ATAN_FOR_BOTH = m.also(m.ATAN_RATIO, m.ATAN_RATIO.ways[0] | {"variant": 4})
QUARTER_IN_DEGREES = m.also(m.DEGREES, {"variant": 90})


def two_bodies(rng: Random) -> Iterator[Case]:
    return ({"a": a, "b": b} for a, b in pairs(rng))


def with_a_size(name: str) -> Any:
    def inputs(rng: Random) -> Iterator[Case]:
        return ({"a": a, "b": b, name: 10.0 if k < 8 else size(rng)} for k, (a, b) in enumerate(pairs(rng)))

    return inputs


def sideways(p: Physics, a: Any, b: Any, speed: float) -> Pair:
    turn = 0 if NOT_SIDEWAYS.id in p.made else 90 if p.variant == 90 else pi / 2
    turn *= 1 if CLOCKWISE.id in p.made else -1
    return p.split(-speed if p.variant == 1 else speed, p.angle(*p.offsets(a, b)) + turn)


def turn_needed(p: Physics, ship: Any, target: Any) -> float:
    turn = p.angle(*p.offsets(ship, target)) - (
        p.angle(ship.vx, ship.vy) if p.variant == 4 else atan2(ship.vy, ship.vx)
    )
    turn = -turn if TURNS_AWAY.id in p.made else turn
    if LONG_WAY.id in p.made:
        return [turn, turn % tau, turn - tau * (turn > pi), turn + tau * (turn < -pi)][p.variant]
    return remainder(turn, tau)


def headings(rng: Random) -> Iterator[Case]:
    for vx, vy, x, y in [(1, 0, 0, 5), (0, 1, 5, 0), (-1, 1, -5, -5), (-1, -1, -5, 5)]:
        yield {"ship": Body("ship", 1, vx=vx, vy=vy), "target": Body("target", 1, x, y)}
    for ship, target in list(pairs(rng))[8:]:
        ship.name, target.name = "ship", "target"
        # Dead astern, either way is as good.
        if abs(remainder(atan2(target.y - ship.y, target.x - ship.x) - atan2(ship.vy, ship.vx), tau)) < 3.1:
            yield {"ship": ship, "target": target}


EXERCISES = [
    Exercise(
        "distance_between", SHEET, m.TRIANGLE[1], 1, "return one number",
        lambda p, a, b: p.distance(*p.offsets(a, b)), two_bodies, [m.NO_ROOT, m.X_FOR_Y],
    ),
    Exercise(
        "direction", SHEET, m.ATAN[1], 2, "return one angle, in radians",
        lambda p, a, b: p.angle(*p.offsets(a, b)), two_bodies, [*m.ANGLES, m.PATCHED_TWICE], angle=True,
        tolerance=TYPED_PI,
    ),
    Exercise(
        "pull_toward", SHEET, "Splitting the force", 2, "return a pair (fx, fy)",
        lambda p, a, b, strength: p.aim(strength, *p.offsets(a, b)), with_a_size("strength"),
        [m.SIN_COS_SWAPPED, *m.ANGLES, m.NOT_NORMALIZED, m.PATCHED_TWICE], several=True, tolerance=TYPED_PI,
    ),
    Exercise(
        "sideways", SHEET, "Splitting the force", 2, "return a pair (vx, vy)", sideways, with_a_size("speed"),
        [CLOCKWISE, NOT_SIDEWAYS, m.ATAN_RATIO, QUARTER_IN_DEGREES,
         m.SIN_COS_SWAPPED], tolerance=TYPED_PI,
    ),
    Exercise(
        "turn_needed", SHEET, "Move it yourself", 3, "return one angle, in radians", turn_needed, headings,
        [LONG_WAY, TURNS_AWAY, m.OFFSETS_REVERSED, ATAN_FOR_BOTH], tolerance=TYPED_PI,
    ),
]  # fmt: skip
