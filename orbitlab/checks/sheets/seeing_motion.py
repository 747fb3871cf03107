from collections.abc import Iterator
from random import Random
from typing import Any

from ...body import Body
from .. import mistakes as m
from ..exercise import RESULT, Case, Exercise, Spotted, any_body, signed, size
from ..physics import Pair, Physics

SHEET = "02_seeing_motion"
SCREEN, TRAILS = "A screen made of text", "A trail that does not grow forever"

NOT_FLIPPED = m.mistake(
    "y-not-flipped",
    "y not flipped",
    "The picture is upside down. The world's y counts up, and the screen's down.",
)
NOT_CENTERED = m.mistake(
    "not-centered", "the origin left in the corner",
    "The world's origin is in the screen's corner. It belongs in the middle.",
)  # fmt: skip
SCALE_INVERTED = m.mistake(
    "scale-inverted", "the scale upside down",
    "The scale works backward. It is the number of screen pixels in one unit of the world.",
)  # fmt: skip
SCALES_SHIFT = m.mistake(
    "scale-and-shift", "scaling and shifting in the wrong order",
    "The shift to the middle and the scaling happen in the wrong order. Half the width is a number of pixels, "
    "so it can only be added to pixels, or taken from them.",
)  # fmt: skip
TOO_EARLY = m.mistake(
    "noted-before-step", "the position noted before the step",
    "Each point is one step behind. Note the position after the step.",
)  # fmt: skip
UNBOUNDED = m.mistake("unbounded", "a trail with no limit", "The trail keeps every point, and so grows forever.")
DROPS_NEWEST = m.mistake(
    "drops-newest",
    "the newest point dropped",
    "A full trail loses its newest point. It is the oldest that should go.",
)
ONE_OFF = m.mistake(
    "one-short", "a trail one point short",
    "A full trail has one point too few. It should drop a point only when it has more than its length.",
)  # fmt: skip


def _screen(p: Physics, scale: float, width: float, height: float) -> tuple[float, float, float, float]:
    """The shift and the scale for x, and then for y."""
    scale = 1 / scale if SCALE_INVERTED.id in p.made else scale
    half = 0 if NOT_CENTERED.id in p.made else scale / 2 if SCALES_SHIFT.id in p.made else 0.5
    return half * width, scale, half * height, scale if NOT_FLIPPED.id in p.made else -scale


def to_pixel(p: Physics, x: float, y: float, *screen: float) -> Pair:
    left, across, top, down = _screen(p, *screen)
    return left + across * x, top + down * y


def to_world(p: Physics, px: float, py: float, *screen: float) -> Pair:
    left, across, top, down = _screen(p, *screen)
    return (px - left) / across, (py - top) / down


def screens(rng: Random) -> Iterator[Case]:
    yield {"scale": 10.0, "width": 800, "height": 600}
    for _ in range(7):
        yield {"scale": size(rng), "width": rng.randrange(300, 999, 2), "height": rng.randrange(100, 299, 2)}


def places(rng: Random) -> Iterator[Case]:
    for k, screen in enumerate(screens(rng)):
        yield ({"x": signed(rng, 1, 200), "y": signed(rng, 1, 200)} if k else {"x": 3.0, "y": 2.0}) | screen


def clicks(rng: Random) -> Iterator[Case]:
    for k, screen in enumerate(screens(rng)):
        yield ({"px": size(rng, 0, 300), "py": size(rng, 0, 99)} if k else {"px": 500.0, "py": 100.0}) | screen


def record_trail(p: Physics, body: Any, dt: float, steps: int) -> list[Pair]:
    points = [(body.x, body.y)]
    for _ in p.each(range(steps)):
        p.move(body, dt)
        points.append((body.x, body.y))
    if m.SAME_OBJECT.id in p.made:
        return [(body.x, body.y) for _ in points[1:]]
    return points[:-1] if TOO_EARLY.id in p.made else points[1:]


def use_recorder(answer: Any, body: Any, dt: float, steps: int) -> dict[str, Any]:
    trail = answer(body, dt, steps)
    if isinstance(trail, list) and len(trail) > 1 and all(point is body for point in trail):
        raise Spotted(m.SAME_OBJECT)
    return {RESULT: trail}


def walks(rng: Random) -> Iterator[Case]:
    yield {"body": Body("Probe", 1, 1, 0, 1, 2), "dt": 2.0, "steps": 3}
    for steps in (1, 2, rng.randint(4, 9), rng.randint(10, 30)):
        yield {"body": any_body(rng, "Probe"), "dt": size(rng), "steps": steps}


class Trail:
    def __init__(self, p: Physics, length: int) -> None:
        self.made, self.length = p.made, length - (ONE_OFF.id in p.made)
        self.points: list[Pair] = []

    def add(self, x: float, y: float) -> None:
        self.points.append((x, y))
        if len(self.points) > self.length and UNBOUNDED.id not in self.made:
            self.points.pop(-1 if DROPS_NEWEST.id in self.made else 0)


def use_trail(answer: Any, length: int, added: list[Pair]) -> dict[str, Any]:
    trail, other = answer(length), answer(length + 3)
    for x, y in added:
        trail.add(x, y)
    if len(other.points):
        raise Spotted(m.SHARED_LIST)
    return {"the list of points": trail.points}


def additions(rng: Random) -> Iterator[Case]:
    yield {"length": 2, "added": [(1.0, 5.0), (2.0, 6.0), (3.0, 7.0)]}
    for length, count in [(5, 3), (4, 4), (1, 3), (rng.randint(6, 12), 30)]:
        yield {"length": length, "added": [(signed(rng), signed(rng)) for _ in range(count)]}


MAPPING = [NOT_FLIPPED, NOT_CENTERED, SCALE_INVERTED, SCALES_SHIFT]
EXERCISES = [
    Exercise("to_pixel", SHEET, SCREEN, 1, "return a pair (px, py)", to_pixel, places, MAPPING),
    Exercise("to_world", SHEET, SCREEN, 2, "return a pair (x, y)", to_world, clicks, MAPPING),
    Exercise(
        "record_trail", SHEET, TRAILS, 2, "return a list of (x, y) pairs", record_trail, walks,
        [m.SAME_OBJECT, m.RETURN_IN_LOOP, TOO_EARLY, m.NO_DT], use=use_recorder, changes=["body"],
    ),
    Exercise(
        "Trail", SHEET, TRAILS, 3, "keep (x, y) pairs in its attribute points", Trail, additions,
        [UNBOUNDED, DROPS_NEWEST, ONE_OFF], use=use_trail,
    ),
]  # fmt: skip
