"""What can be wrong with a simulator.

No fault has a length or a time of its own, so each shows in any units. Each is large beside a sound method's
step error, so that a test needs no fine tuning. Those that act after each step, and keep the energy, favor one
direction: a known answer, a mirrored scene and a halved step can each expose them.
"""

from cmath import rect
from math import sqrt

from .stepping import PointMasses

SLANT = rect(1, 1)  # a direction that no mirror or quarter turn leaves alone
TWIST = rect(1, 0.0023)  # not a round angle, so that no round number of steps makes a whole turn
NUDGE = 0.002  # of a speed or a distance, in each step
FRICTION = 0.0007  # of the speed, in each step


def too_strong(points: PointMasses, i: int, j: int, r: float) -> complex:
    return 1.25


def too_weak(points: PointMasses, i: int, j: int, r: float) -> complex:
    return 0.75


def badly_aimed(points: PointMasses, i: int, j: int, r: float) -> complex:
    return rect(1, 0.06)


def stale_distance(points: PointMasses, i: int, j: int, r: float) -> complex:
    return (r / points.first_distances[i, j]) ** 2


def too_steep(points: PointMasses, i: int, j: int, r: float) -> complex:
    return sqrt(points.first_distances[i, j] / r)


def capped(points: PointMasses, i: int, j: int, r: float) -> complex:
    return min(1, r / points.first_distances[i, j]) ** 2


def heaviest_pulled_twice(points: PointMasses, i: int, j: int, r: float) -> complex:
    return 2 if i == points.heaviest else 1


def planets_pull_like_stars(points: PointMasses, i: int, j: int, r: float) -> complex:
    """Doubled, so that it shows among equal masses too."""
    return 1 if points.heaviest in (i, j) else 2 * points.masses[points.heaviest] / points.masses[j]


def only_neighbors(points: PointMasses, i: int, j: int, r: float) -> complex:
    return abs(i - j) == 1


def last_pulls_nothing(points: PointMasses, i: int, j: int, r: float) -> complex:
    return j != len(points.masses) - 1


def heavy_falls_faster(points: PointMasses, i: int, j: int, r: float) -> complex:
    return 1 + 2 * points.masses[i] / points.masses[points.heaviest] if i != points.heaviest else 1


def drag(points: PointMasses) -> None:
    points.velocities = [v * (1 - FRICTION) for v in points.velocities]


def veer(points: PointMasses) -> None:
    points.velocities = [v / TWIST for v in points.velocities]


def turn_everything(points: PointMasses) -> None:
    points.places = [place * TWIST for place in points.places]
    points.velocities = [v * TWIST for v in points.velocities]


def slide_everything(points: PointMasses) -> None:
    size = max(points.first_distances.values(), default=0)
    points.places = [place + NUDGE * size * SLANT for place in points.places]


def restore_energy(points: PointMasses) -> None:
    """Scale every speed so that the total energy is what it was at the start."""
    if kinetic := points.kinetic():
        wanted = max(points.first_energy - points.potential(), 0)
        points.velocities = [v * sqrt(wanted / kinetic) for v in points.velocities]


def hidden_wind(points: PointMasses) -> None:
    points.velocities = [v + NUDGE * abs(v) * SLANT for v in points.velocities]
    restore_energy(points)
