"""Measurements, in the system's own units. Each takes a System, or a run for a value at every sample."""

from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._helpers import guards, softened
from ._helpers.arrays import STATE, as_complex, table_of
from .system import as_system, is_a_run

LEAST_ENERGY = 0.01  # of the potential energy: the least that a change is measured against, since a total can be zero


@dataclass
class States:
    """Arrays with the bodies on the last axis. Those of a run have a row for each sample, and NaN once absorbed."""

    names: list[str]
    mass: np.ndarray
    x: np.ndarray
    y: np.ndarray
    vx: np.ndarray
    vy: np.ndarray
    G: float
    softening: float


def _states(source: Any) -> States:
    if isinstance(source, States):
        return source
    if is_a_run(source):
        (x, y), (vx, vy) = np.moveaxis(source.positions, -1, 0), np.moveaxis(source.velocities, -1, 0)
        return States(source.names, source.masses, x, y, vx, vy, source.final.G, source.final.softening)
    system = as_system(source)
    masses, x, y, vx, vy = table_of(system, ("mass", *STATE)).T
    return States(system.names, masses, x, y, vx, vy, system.G, system.softening)


def _total(values: np.ndarray) -> Any:
    total = np.nansum(values, axis=-1)
    return total if total.ndim else float(total)


def kinetic_energy(source: Any) -> Any:
    s = _states(source)
    return _total(s.mass * (s.vx**2 + s.vy**2) / 2)


def potential_energy(source: Any) -> Any:
    """Counts each pair once, and allows for softening."""
    s = _states(source)
    heavy = np.atleast_2d(s.mass).any(axis=0)
    mass, x, y = s.mass[..., heavy], s.x[..., heavy], s.y[..., heavy]
    total = _total(0 * mass)  # zero, or a zero for each sample
    for i in range(1, mass.shape[-1] if s.G else 0):
        r = np.sqrt((x[..., :i] - x[..., i, None]) ** 2 + (y[..., :i] - y[..., i, None]) ** 2 + s.softening**2)
        total = total - _total(s.G * mass[..., i, None] * mass[..., :i] / r)
    return total


def energy(source: Any) -> Any:
    return kinetic_energy(source) + potential_energy(source)


def momentum(source: Any) -> np.ndarray:
    """(px, py), on the last axis."""
    s = _states(source)
    return np.stack([_total(s.mass * s.vx), _total(s.mass * s.vy)], axis=-1)


def angular_momentum(source: Any) -> Any:
    """About the origin, counterclockwise positive. A merger loses the part that would have become spin."""
    s = _states(source)
    return _total(s.mass * (s.x * s.vy - s.y * s.vx))


def center_of_mass(source: Any) -> np.ndarray:
    """(x, y), on the last axis."""
    s = _states(source)
    if not s.mass.any():
        raise ValueError("None of these bodies has any mass, so there is no center of mass.")
    return np.stack([_total(s.mass * s.x), _total(s.mass * s.y)], axis=-1) / s.mass.sum(axis=-1)[..., None]


def energy_and_momentum(masses: np.ndarray, states: np.ndarray, G: float, softening: float) -> tuple[float, np.ndarray]:
    """The energy and momentum of (N, 4) states. A momentum that is only round-off is given as zero."""
    x, y, vx, vy = states.T
    s = States([], masses, x, y, vx, vy, G, softening)
    total = momentum(s)
    return energy(s), np.where(abs(total) > 1e-10 * _total(masses * np.hypot(vx, vy)), total, 0)


def drift(run: Any) -> dict[str, np.ndarray]:
    """How far each conserved quantity has moved from its first value.

    Each is a share of the size of its own terms, since a total can be zero. Massless bodies add nothing to any
    total, so each is judged per unit of mass, and the worst counts.
    """
    s = _states(run)
    momenta = s.mass * np.hypot(s.vx, s.vy)
    # The motion of the system as a whole is no measure of the orbits within it.
    bulk_vx, bulk_vy = momentum(s)[0] / (s.mass[0].sum() or 1)
    internal = energy(replace(s, vx=s.vx - bulk_vx, vy=s.vy - bulk_vy))
    changes = {
        "energy": (internal, max(abs(internal[0]), LEAST_ENERGY * abs(potential_energy(s)[0]))),
        "momentum": (as_complex(momentum(s)), _total(momenta).max()),
        "angular momentum": (angular_momentum(s), _total(momenta * np.hypot(s.x, s.y)).max()),
    }
    drifts = {name: abs(values - values[0]) / (scale or 1) for name, (values, scale) in changes.items()}
    if s.mass[0].all() or not s.mass[0].any():
        return drifts

    # Around one mass, massless bodies' values are constant. Among several, the accurate run has the true ones.
    has_one_mass = np.count_nonzero(s.mass[0]) == 1
    own = _per_unit_mass(s)
    expected = own if has_one_mass else _per_unit_mass(_states(run.accurate))
    for name, (values, scale) in own.items():
        true_values = values[0] if has_one_mass else expected[name][0]
        errors = abs(values - true_values) / np.where(scale > 0, scale, np.inf)
        drifts[name] = np.maximum(drifts[name], np.nan_to_num(errors).max(axis=-1))
    return drifts


def _per_unit_mass(s: States) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The massless bodies' energy and angular momentum about the center of mass, each with its scale."""
    massless = s.mass[0] == 0
    place, velocity = s.x + 1j * s.y, s.vx + 1j * s.vy
    potential = np.zeros(place[:, massless].shape)
    for i in np.flatnonzero(~massless):
        distance = np.hypot(abs(place[:, massless] - place[:, [i]]), s.softening)
        potential -= np.nan_to_num(s.G * s.mass[:, [i]] / distance)
    place = place[:, massless] - as_complex(center_of_mass(s))[:, None]
    velocity = velocity[:, massless] - (as_complex(momentum(s)) / s.mass.sum(axis=-1))[:, None]
    total = abs(velocity) ** 2 / 2 + potential
    return {
        "energy": (total, np.maximum(abs(total[0]), LEAST_ENERGY * abs(potential[0]))),
        "angular momentum": ((place.conj() * velocity).imag, np.fmax.reduce(abs(place * velocity))),
    }


@dataclass(frozen=True)
class Orbit:
    """The path that one body would follow around another if nothing else pulled."""

    semi_major_axis: Any  # negative for a hyperbola, infinite for a parabola
    eccentricity: Any
    periapsis: Any  # the closest distance
    apoapsis: Any  # the farthest; infinite unless bound
    periapsis_angle: Any  # in radians from the x axis
    period: Any  # infinite unless bound
    bound: Any
    true_anomaly: Any  # how far past the closest point it is, in radians, from -pi to pi
    clockwise: Any


def two_body_orbit(body: Any, around: Any, G: float, softening: float = 0) -> Orbit:
    """The Orbit of one body around another. Their attributes may be numbers, or arrays of them."""
    gm = G * (body.mass + around.mass)
    x, y, vx, vy = body.x - around.x, body.y - around.y, body.vx - around.vx, body.vy - around.vy
    if np.any(np.hypot(x, y) == 0) or not np.any(gm):
        raise ValueError(f"{body.name} has no orbit around {around.name}: there is no pull, or no distance.")
    with np.errstate(divide="ignore", invalid="ignore"):
        if softening:
            found = softened.elements(np.asarray(x + 1j * y), np.asarray(vx + 1j * vy), np.asarray(gm), softening)
        else:
            found = _kepler_elements(x, y, vx, vy, gm)
    return Orbit(**{name: value if np.ndim(value) else value.item() for name, value in found.items()})


def _kepler_elements(x: Any, y: Any, vx: Any, vy: Any, gm: Any) -> dict[str, Any]:
    """The fields of an Orbit, from a relative place and velocity."""
    r = np.hypot(x, y)
    binding = 2 * gm / r - (vx * vx + vy * vy)  # twice the energy that it would take to escape, per unit of mass
    h = x * vy - y * vx  # the angular momentum, likewise
    ex, ey = vy * h / gm - x / r, -vx * h / gm - y / r  # the eccentricity vector, which points at the periapsis
    a, e, bound = gm / binding, np.hypot(ex, ey), binding > 0
    endless = np.where(np.isnan(r), np.nan, np.inf)
    periapsis_angle = np.arctan2(ey, ex)
    past_periapsis = np.angle((x + 1j * y) * np.exp(-1j * periapsis_angle))
    return {
        "semi_major_axis": a,
        "eccentricity": e,
        "periapsis": h**2 / gm / (1 + e),
        "apoapsis": np.where(bound, a * (1 + e), endless),
        "periapsis_angle": periapsis_angle,
        "period": np.where(bound, 2 * np.pi * a * np.sqrt(a / gm), endless),
        "bound": bound,
        "true_anomaly": np.where(h < 0, -past_periapsis, past_periapsis),
        "clockwise": np.less(h, 0),
    }


def orbit(source: Any, name: str, around: str | None = None) -> Orbit:
    """A body's orbital elements, around the heaviest other body unless one is named."""
    s = _states(source)
    i = guards.index_of(name, s.names)
    if around is not None:
        j = guards.index_of(around, s.names)
    else:
        masses = np.atleast_2d(s.mass)[0].copy()
        masses[i] = -1  # so that it is not its own host
        j = int(masses.argmax())
    body, host = (
        SimpleNamespace(name=s.names[k], **{f: getattr(s, f)[..., k] for f in ("mass", "x", "y", "vx", "vy")})
        for k in (i, j)
    )
    return two_body_orbit(body, host, s.G, s.softening)
