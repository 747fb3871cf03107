from collections.abc import Iterator
from random import Random
from types import SimpleNamespace
from typing import Any

from ...body import Body
from .. import mistakes as m
from ..exercise import Case, Exercise, any_body, crowd, in_place, pairs, signed, size
from ..physics import Pair, Physics

SHEET = "01_straight_lines"

TIMES_TIME = m.mistake(
    "times-time", "multiplying by the time",
    "In your version, having more time means going faster. Should the time multiply, or divide?",
)  # fmt: skip
STUCK_BELOW = m.mistake(
    "left-below", "the body left below the wall",
    "The velocity turns around, but the body does not end as far above the wall as it would have gone below.",
    variant=[0, 1],
)  # fmt: skip
NO_BOUNCE = m.mistake(
    "no-bounce", "the wall never noticed",
    "The body goes straight through the wall. Look for it below the wall, and look after the move.",
)  # fmt: skip
NO_REBOUND = m.mistake(
    "no-rebound", "the velocity not reversed",
    "The body is put back above the wall, but it is still heading down. A bounce changes the velocity too.",
)  # fmt: skip


def position_after(p: Physics, x: float, y: float, vx: float, vy: float, t: float) -> Pair:
    body = SimpleNamespace(x=x, y=y, vx=vx, vy=vy)
    p.move(body, t)
    return body.x, body.y


def glides(rng: Random) -> Iterator[Case]:
    yield {"x": 1.0, "y": 5.0, "vx": 3.0, "vy": -4.0, "t": 2.0}
    for t in (0.0, size(rng), size(rng), size(rng, 0.1, 0.9), -size(rng)):
        yield {name: signed(rng) for name in ("x", "y", "vx", "vy")} | {"t": t}


def velocity_to_reach(p: Physics, a: Any, b: Any, t: float) -> Pair:
    if m.PARENTHESES.id in p.made:
        return b.x - a.x / t, b.y - a.y / t
    dx, dy = p.offsets(a, b)
    rate = t if TIMES_TIME.id in p.made else 1 if m.NO_DT.id in p.made else 1 / t
    return dx * rate, dy * rate


def trips(rng: Random) -> Iterator[Case]:
    yield {"a": Body("a", 1, 2, 1), "b": Body("b", 1, 8, 5), "t": 2.0}
    for k, (a, b) in enumerate(pairs(rng)):
        yield {"a": a, "b": b, "t": 2.0 if k < 8 else size(rng)}


def bounce_step(p: Physics, body: Any, dt: float) -> None:
    p.move(body, dt)
    if body.y < 0 and NO_BOUNCE.id not in p.made:
        body.y = (0 if p.variant else body.y) if STUCK_BELOW.id in p.made else -body.y
        body.vy *= 1 if NO_REBOUND.id in p.made else -1


def bounces(rng: Random) -> Iterator[Case]:
    yield {"body": Body("Puck", 1, 2, 9, 1, -3), "dt": 2.0}
    yield {"body": Body("Puck", 1, 2, 1, 1, -3), "dt": 2.0}
    for y, vy in [(1, -1), (40, -1), (1, 1), (2, -1), (0.1, -1)]:
        yield {
            "body": any_body(rng, "Puck", y=y * size(rng, 1, 1.4), vy=vy * size(rng, 2)),
            "dt": size(rng, 1.5, 3),
        }


def move_all(p: Physics, bodies: list[Any], dt: float) -> None:
    for body in p.each(bodies):
        p.move(body, dt)


def fleets(rng: Random) -> Iterator[Case]:
    yield {"bodies": [Body("A", 1, 1, 5, 3, -4), Body("B", 1, 7, 2, -1, 2)], "dt": 2.0}
    for count in (1, 3, 5):
        yield {"bodies": crowd(rng, count), "dt": size(rng)}


EXERCISES = [
    Exercise(
        "position_after", SHEET, "One step", 1, "return a pair (x, y)", position_after, glides,
        [*m.TIMING, m.X_FOR_Y],
    ),
    Exercise(
        "velocity_to_reach", SHEET, "One step", 2, "return a pair (vx, vy)", velocity_to_reach, trips,
        [m.OFFSETS_REVERSED, m.ABS_OFFSETS, m.X_FOR_Y, m.NO_DT, TIMES_TIME, m.PARENTHESES],
    ),
    Exercise(
        "move_all", SHEET, "One step", 2, "change the bodies' positions", move_all, fleets,
        [m.RETURN_IN_LOOP, m.X_FOR_Y, *m.TIMING], use=in_place, changes=["bodies"], several=True,
    ),
    Exercise(
        "bounce_step", SHEET, "Keeping the numbers together", 3, "change the body", bounce_step, bounces,
        [NO_BOUNCE, STUCK_BELOW, NO_REBOUND, *m.TIMING, m.X_FOR_Y],
        use=in_place, changes=["body"],
    ),
]  # fmt: skip
