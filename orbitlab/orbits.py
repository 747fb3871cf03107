"""A body from the size, shape and direction of its orbit. This undoes measure.orbit."""

from cmath import rect
from math import cos, sin, sqrt

from ._helpers import validation
from .body import Body


def orbiting(
    around: Body,
    name: str,
    mass: float = 0,
    *,
    G: float,
    semi_major_axis: float | None = None,
    periapsis: float | None = None,
    eccentricity: float = 0,
    periapsis_angle: float = 0,
    true_anomaly: float = 0,
    clockwise: bool = False,
    softening: float = 0,
) -> Body:
    """A new body on an orbit around another, whose size is given by `semi_major_axis` or by `periapsis`.

    Angles are in radians. `periapsis_angle` is the direction of the closest point, from the x axis, and
    `true_anomaly` is how far past that point the body starts. `G` and `softening` are those of its System.
    """
    if not hasattr(around, "mass"):
        raise TypeError(
            f'First give the body to go around, as in orbiting(system["Sun"], "Comet", ...), not {around!r}.'
        )
    gm = validation.positive(G, "G") * (around.mass + validation.not_negative(mass, f"The mass of {name}"))
    if not gm:
        raise ValueError(f"Neither {name} nor {around.name} has any mass, so there is no orbit.")
    e = validation.not_negative(eccentricity, "The eccentricity")
    closest = _closest(semi_major_axis, periapsis, e)
    angle = validation.number(true_anomaly, "The true anomaly")

    if validation.not_negative(softening, "The softening"):
        from ._helpers.softened import motion_at  # only now, since it loads numpy

        distance, outward, across = motion_at(angle, closest, e, gm=gm, softening=softening)
    else:
        width = closest * (1 + e)  # the distance a quarter of a turn from the closest point
        distance = width / (1 + e * cos(angle)) if 1 + e * cos(angle) > 0 else 0
        outward = sqrt(gm / width) * e * sin(angle)
        across = sqrt(gm / width) * (1 + e * cos(angle))
    if not distance:
        raise ValueError(f"This orbit is open, and never gets as far around as {angle:g} radians. Start nearer to 0.")

    sense = -1 if clockwise else 1
    direction = rect(1, validation.number(periapsis_angle, "The periapsis angle") + sense * angle)
    place = complex(around.x, around.y) + distance * direction
    velocity = complex(around.vx, around.vy) + complex(outward, sense * across) * direction
    return Body(name, mass, place.real, place.imag, velocity.real, velocity.imag)


def _closest(semi_major_axis: float | None, periapsis: float | None, e: float) -> float:
    if (semi_major_axis is None) == (periapsis is None):
        raise TypeError("Give the orbit's size in one way: as semi_major_axis=, or as periapsis=.")
    if periapsis is not None:
        return validation.positive(periapsis, "The periapsis")
    closest = validation.number(semi_major_axis, "The semi-major axis") * (1 - e)
    if closest <= 0:
        raise ValueError(
            "An ellipse has an eccentricity under 1 and a positive semi-major axis, and a hyperbola has one over 1 "
            "and a negative axis. Or give periapsis=, the closest distance, which suits any eccentricity."
        )
    return closest
