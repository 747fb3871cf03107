"""Measurements of bodies and systems, in whatever units they are in."""

from dataclasses import dataclass
from math import atan2, hypot, inf, pi, sqrt

from . import guards
from .body import Body


@dataclass(frozen=True)
class Orbit:
    """The path that one body would follow around another if nothing else pulled."""

    semi_major_axis: float  # negative for a hyperbola, infinite for a parabola
    eccentricity: float
    periapsis: float  # the closest distance
    periapsis_angle: float  # its direction, in radians from the x axis
    period: float  # infinite unless bound

    @property
    def bound(self) -> bool:
        return self.period < inf


def two_body_orbit(body: Body, around: Body, G: float) -> Orbit:
    gm = G * (body.mass + around.mass)
    x, y, vx, vy = body.x - around.x, body.y - around.y, body.vx - around.vx, body.vy - around.vy
    r = hypot(x, y)
    if r == 0:
        raise guards.same_place(body, around)
    if gm == 0:
        raise ValueError(f"{body.name} and {around.name} do not pull on each other, so there is no orbit.")
    energy = (vx * vx + vy * vy) / 2 - gm / r
    spin = x * vy - y * vx
    ex, ey = vy * spin / gm - x / r, -vx * spin / gm - y / r
    a = -gm / (2 * energy) if energy else inf
    period = 2 * pi * a * sqrt(a / gm) if energy < 0 else inf
    e = hypot(ex, ey)
    return Orbit(a, e, spin * spin / gm / (1 + e), atan2(ey, ex), period)
