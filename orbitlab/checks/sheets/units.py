from collections.abc import Iterator
from random import Random

from ... import units
from .. import mistakes as m
from ..exercise import Case, Exercise, size
from ..physics import Physics

SHEET = "06_units"
SCREEN = "Units that fit a screen"
PIXEL, FRAME = 1 / units.METER, 1 / units.SECOND
ANY_G = 1e-3  # wide enough for 6.67e-11 and 6.6743e-11 alike


def unit_sizes(rng: Random) -> Iterator[Case]:
    yield {"meters": 10.0, "seconds": 2.0}
    for _ in range(6):
        yield {
            "meters": size(rng) * 10 ** rng.randint(-2, 12),
            "seconds": size(rng) * 10 ** rng.randint(-2, 8),
        }


def accelerations(rng: Random) -> Iterator[Case]:
    for k, sizes in enumerate(unit_sizes(rng)):
        yield {"a": size(rng) if k else 30.0} | sizes


def speeds(rng: Random) -> Iterator[Case]:
    return ({"km_per_s": speed} for speed in (30.0, size(rng), -size(rng, 10, 99), size(rng, 100, 999)))


def orbit_speed(p: Physics, mass: float, km: float) -> float:
    return p.root(p.constant(units.G) * mass / (km * p.kilo() / PIXEL))


def orbits(rng: Random) -> Iterator[Case]:
    yield {"mass": 2e30, "km": 1.5e8}
    for _ in range(5):
        yield {"mass": size(rng) * 10 ** rng.randint(22, 31), "km": size(rng) * 10 ** rng.randint(4, 9)}


EXERCISES = [
    Exercise(
        "pixels_per_frame", SHEET, SCREEN, 1, "return one number",
        lambda p, km_per_s: p.convert(km_per_s * p.kilo(), PIXEL, FRAME, 1, 1), speeds,
        [m.KM_FOR_M, *m.CONVERSIONS],
    ),
    Exercise(
        "g_in_units", SHEET, m.G_UNITS[1], 2, "return one number", Physics.g_in, unit_sizes, m.CONVERSIONS,
        tolerance=ANY_G,
    ),
    Exercise(
        "acceleration_in_si", SHEET, m.G_UNITS[1], 3, "return one number",
        lambda p, a, meters, seconds: a / p.convert(1, meters, seconds, 1, 2), accelerations, m.CONVERSIONS,
    ),
    Exercise(
        "orbit_speed", SHEET, SCREEN, 2, "return one number", orbit_speed, orbits,
        [m.SI_G, m.KM_FOR_M, m.NO_G, m.NO_ROOT], tolerance=ANY_G, several=True,
    ),
]  # fmt: skip
