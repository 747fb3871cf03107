"""Point masses, and five sound ways to step them. A place or a velocity is a complex number, x + iy."""

from collections.abc import Callable
from itertools import combinations, permutations
from typing import NamedTuple

Vectors = list[complex]
Distortion = Callable[["PointMasses", int, int, float], complex]  # multiplies the pull on body i from body j, r away


class Point(NamedTuple):
    mass: float
    place: complex
    velocity: complex


class PointMasses:
    """A system's bodies, as point masses."""

    def __init__(self, bodies: tuple[Point, ...], G: float, distortion: Distortion | None = None) -> None:
        self.G, self.distortion = G, distortion
        self.masses = [body.mass for body in bodies]
        self.places = [body.place for body in bodies]
        self.velocities = [body.velocity for body in bodies]
        self.heaviest = self.masses.index(max(self.masses))
        self.pulling = [(i, j) for i, j in permutations(range(len(bodies)), 2) if self.G * self.masses[j]]
        self.first_distances = {(i, j): abs(self.places[j] - self.places[i]) for i, j in self.pulling}
        self.first_energy = self.kinetic() + self.potential()

    def kinetic(self) -> float:
        return sum(mass * abs(v) ** 2 / 2 for mass, v in zip(self.masses, self.velocities, strict=True))

    def potential(self) -> float:
        heavy = [(self.G * mass, mass, place) for mass, place in zip(self.masses, self.places, strict=True)]
        return -sum(Gm * m / abs(a - b) for (Gm, _, a), (_, m, b) in combinations(heavy, 2) if Gm * m)

    def accelerations(self, places: Vectors) -> Vectors:
        totals = [0j] * len(places)
        for i, j in self.pulling:
            offset = places[j] - places[i]
            r = abs(offset)
            pull = self.G * self.masses[j] * offset / r**3
            totals[i] += pull * self.distortion(self, i, j, r) if self.distortion else pull
        return totals

    def kick(self, dt: float) -> None:
        self.velocities = _advanced(self.velocities, self.accelerations(self.places), dt)

    def move(self, dt: float) -> None:
        self.places = _advanced(self.places, self.velocities, dt)


def _advanced(values: Vectors, rates: Vectors, dt: float) -> Vectors:
    advanced = values.copy()
    for i, rate in enumerate(rates):
        advanced[i] += rate * dt
    return advanced


def euler_cromer(points: PointMasses, dt: float) -> None:
    points.kick(dt)
    points.move(dt)


def move_then_kick(points: PointMasses, dt: float) -> None:
    points.move(dt)
    points.kick(dt)


def leapfrog(points: PointMasses, dt: float) -> None:
    points.move(dt / 2)
    points.kick(dt)
    points.move(dt / 2)


def velocity_verlet(points: PointMasses, dt: float) -> None:
    points.kick(dt / 2)
    points.move(dt)
    points.kick(dt / 2)


def rk4(points: PointMasses, dt: float) -> None:
    places, velocities = points.places, points.velocities
    halfway, whole_way = _advanced(places, velocities, dt / 2), _advanced(places, velocities, dt)
    a1 = points.accelerations(places)
    a2 = points.accelerations(halfway)
    a3 = points.accelerations(_advanced(halfway, a1, dt**2 / 4))
    a4 = points.accelerations(_advanced(whole_way, a2, dt**2 / 2))
    points.places = [x + (a1[i] + a2[i] + a3[i]) * dt**2 / 6 for i, x in enumerate(whole_way)]
    points.velocities = [v + (a1[i] + 2 * (a2[i] + a3[i]) + a4[i]) * dt / 6 for i, v in enumerate(velocities)]
