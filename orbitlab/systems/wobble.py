"""Our Earth is the center of mass of Earth and the Moon. This gives where Earth itself is, beside that."""

import datetime as dt
from math import cos, radians, sin

from ..units import DAY, KM
from .horizons import J2000

MOONS_SHARE = 0.01215  # of the two masses
MOMENT = 0.001  # days, over which to measure the velocity


def earths_wobble(when: dt.datetime) -> list[float]:
    """Its x, y, z, vx, vy and vz, by the ecliptic, in course units."""
    days = (when - J2000) / dt.timedelta(days=1)
    place, later = ([-MOONS_SHARE * part for part in _moon(day)] for day in (days, days + MOMENT))
    return place + [(b - a) / (MOMENT * DAY) for a, b in zip(place, later, strict=True)]


def _moon(days: float) -> list[float]:
    """From Earth, by the largest terms in Meeus's chapter 47, with its longitude from the equinox of J2000."""
    anomaly = radians(134.963 + 13.064993 * days)
    from_sun = radians(297.850 + 12.190749 * days)
    evection = 2 * from_sun - anomaly
    swing = 6.289 * sin(anomaly) + 1.274 * sin(evection) + 0.658 * sin(2 * from_sun)
    longitude = radians(218.316 + 13.176358 * days + swing)
    latitude = radians(5.128 * sin(radians(93.272 + 13.229350 * days)))
    distance = (385_001 - 20_905 * cos(anomaly) - 3_699 * cos(evection) - 2_956 * cos(2 * from_sun)) * KM
    across = distance * cos(latitude)
    return [across * cos(longitude), across * sin(longitude), distance * sin(latitude)]
