"""Puts a body from Horizons into the flat solar system."""

import datetime as dt
from math import cbrt, hypot

from ..body import Body
from ..system import System
from .flattening import flatten
from .horizons import Ephemeris
from .wobble import earths_wobble

BARYCENTER = "Solar System"


def add_target(system: System, table: Ephemeris, day: dt.datetime) -> None:
    """Put the table's body in a system of that day. One that is there already is moved, and a new one has no mass."""
    sun, state = system["Sun"], table.states[day]
    if table.target in ("Sun", BARYCENTER):
        raise ValueError("the target is the Sun, which is there already. Choose a body that goes around it.")
    center = system[table.center] if table.center in system else Body(BARYCENTER, 0)
    is_from_a_planet = table.center in system and center is not sun
    is_new_moon = is_from_a_planet and table.target not in system and _in_hill_sphere(state, center, sun)
    if is_new_moon:
        host = center
    elif table.is_a_moon:
        raise ValueError(f"{table.target} is a moon. Set the table's coordinate center to its planet.")
    elif table.center in ("Sun", "Earth", BARYCENTER):  # only these lie in the ecliptic, as they do here
        host = sun
    else:
        raise ValueError(f"the table is measured from {table.center}. Set its coordinate center to the Sun, or @10.")

    shift = center.x - host.x, center.y - host.y, 0, center.vx - host.vx, center.vy - host.vy, 0
    wobble = earths_wobble(day) if table.is_geocentric and host is sun else [0.0] * 6
    x, y, vx, vy = flatten(*map(sum, zip(state, shift, wobble, strict=True)))
    motion = host.x + x, host.y + y, host.vx + vx, host.vy + vy
    if table.target in system:
        body = system[table.target]
        body.x, body.y, body.vx, body.vy = motion
    else:
        system.append(Body(table.target, 0, *motion))


def _in_hill_sphere(state: list[float], planet: Body, sun: Body) -> bool:
    """Is it so near the planet that the planet's pull counts for more than the Sun's tide?"""
    return hypot(*state[:3]) < hypot(planet.x - sun.x, planet.y - sun.y) * cbrt(planet.mass / (3 * sun.mass))
