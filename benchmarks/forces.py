"""An extra force beside REBOUND's IAS15, and the cost of samples and of galaxies: python -m benchmarks.forces"""

import ctypes
from math import exp, hypot, pi, tau
from statistics import geometric_mean

import numpy as np
import rebound

from _orbitlab_base import progress
from benchmarks.engine import best_of, kepler, planets
from orbitlab import Body, G, System, orbiting, simulate, systems
from orbitlab.units import KM_PER_S, YEAR

TOLERANCES = [1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9]  # of IAS15. The last is its default.


def by_rebound(system, duration, extra, tolerance):
    """It gets the force on `particle.ax` if that is in ON_PARTICLES, or else the same function, on views of them."""
    simulation = rebound.Simulation()
    simulation.G = system.G
    for body in system:
        simulation.add(m=body.mass, x=body.x, y=body.y, vx=body.vx, vy=body.vy)
    simulation.N_active = sum(body.mass > 0 for body in system)
    simulation.integrator.epsilon, simulation.force_is_velocity_dependent = tolerance, 1
    width = ctypes.sizeof(rebound.Particle) // 8
    memory = (ctypes.c_double * (width * len(system))).from_address(ctypes.addressof(simulation.particles[0]))
    table = np.frombuffer(memory).reshape(len(system), width)
    positions, velocities, accelerations = table[:, 0:2], table[:, 3:5], table[:, 6:8]

    def add(_):
        np.add(accelerations, extra(simulation.t, positions, velocities), out=accelerations)

    simulation.additional_forces = ON_PARTICLES[extra](simulation.particles) if extra in ON_PARTICLES else add
    simulation.integrate(duration)
    return positions.copy()


def relativity(t, positions, velocities):
    gm, c = G * 1.989e30, 299_792.458 * KM_PER_S
    r, v = positions[1:] - positions[0], velocities[1:] - velocities[0]
    d = np.hypot(r[:, :1], r[:, 1:])
    along_r, along_v = 4 * gm / d - (v * v).sum(axis=1, keepdims=True), 4 * (r * v).sum(axis=1, keepdims=True)
    accelerations = np.zeros_like(positions)
    accelerations[1:] = gm / (c**2 * d**3) * (along_r * r + along_v * v)
    return accelerations


def thrust(t, positions, velocities):
    accelerations = np.zeros_like(positions)
    accelerations[1] = 1e-3 * velocities[1] / np.hypot(*velocities[1])
    return accelerations


def air(t, positions, velocities):
    accelerations = np.zeros_like(positions)
    density = 1e-4 * np.exp(-(np.hypot(*(positions[1] - positions[0])) - 0.9) / 0.05)
    accelerations[1] = -density * np.hypot(*velocities[1]) * velocities[1]
    return accelerations


def thrust_on(particles):
    def add(_):
        ship = particles[1]
        vx, vy = ship.vx, ship.vy
        scale = 1e-3 / hypot(vx, vy)
        ship.ax += scale * vx
        ship.ay += scale * vy

    return add


def air_on(particles):
    def add(_):
        planet, ship = particles[0], particles[1]
        vx, vy = ship.vx, ship.vy
        drag = 1e-4 * exp(-(hypot(ship.x - planet.x, ship.y - planet.y) - 0.9) / 0.05) * hypot(vx, vy)
        ship.ax -= drag * vx
        ship.ay -= drag * vy

    return add


ON_PARTICLES = {thrust: thrust_on, air: air_on}  # for a force on one body, as REBOUND's users write it


def forced():
    sky = systems.solar_system()
    problems = {
        "Relativity, Sun and Mercury": (sky[:2], 20 * YEAR, relativity),
        "Relativity, solar system": (sky, 10 * YEAR, relativity),
        "Thrust, on a spiral": (kepler(0), 400, thrust),
        "Thrust, e = 0.3": (kepler(0.3), 250, thrust),
        "Air, e = 0.1": (kepler(0.1), 20 * tau, air),
        "Linear drag, e = 0.9": (kepler(0.9), 30 * tau, lambda t, x, v: -1e-3 * v),
        "Linear drag, 15 bodies": (planets(15), 30 * tau, lambda t, x, v: -1e-3 * v),
        "A push that swings": (kepler(0.3), 30 * tau, lambda t, x, v: 1e-3 * np.sin(3 * t) * x),
        "Strong drag, one lap": (kepler(0.3), tau, lambda t, x, v: -0.1 * v),
    }
    print(f"{'':28}{'ours, ms':>9}{'error':>7}{'IAS15 as accurate':>19}{'error':>7}{'ratio':>7}{'by default':>12}")
    ratios = []
    for name, (system, duration, extra) in problems.items():
        truth = by_rebound(system, duration, extra, 1e-11)
        size = np.hypot(*(truth[1] - truth[0]))
        ours, run = best_of(lambda s=system, d=duration, f=extra: simulate(s, d, samples=2, extra=f), 3)
        error = abs(run.positions[-1] - truth).max() / size
        tries = [best_of(lambda p=problems[name], e=each: by_rebound(*p, e), 3) for each in TOLERANCES]
        tries = [(seconds, abs(positions - truth).max() / size) for seconds, positions in tries]
        theirs, their_error = next((each for each in tries if each[1] <= error), tries[-1])
        ratios.append(theirs / ours)
        times = f"{1000 * ours:9.1f}{error:7.0e}{1000 * theirs:19.1f}{their_error:7.0e}"
        print(f"{name:28}{times}{ratios[-1]:7.1f}{tries[-1][0] / ours:12.1f}")
    print(f"Least ratio {min(ratios):.1f}, geometric mean {geometric_mean(ratios):.1f}\n")


def samples():
    for count, duration in [(200, 0.002), (200, 0.05), (200, pi), (6, 20)]:
        system = planets(count, 1e-9, 3 ** (1 / count))
        few, many = (best_of(lambda n=n, s=system, d=duration: simulate(s, d, samples=n), 3)[0] for n in (2, 1000))
        print(f"{count} bodies: {1000 * few:.1f} ms with 2 samples, and {many / few:.1f} times that with 1,000")


def galaxies(softening=0.1):
    """Those of the project."""
    rng, a = np.random.default_rng(0), Body("A", 1)
    b = orbiting(a, "B", 1, G=1, softening=softening, periapsis=1, eccentricity=1, true_anomaly=-2)
    bodies = [a, b]
    for k, core in enumerate([a, b] * 5000):
        orbit = {"semi_major_axis": rng.uniform(0.1, 0.7), "periapsis_angle": rng.uniform(0, tau)}
        bodies.append(orbiting(core, str(k), G=1, softening=softening, **orbit))
    return System(bodies, G=1, softening=softening)


if __name__ == "__main__":
    progress.DELAY = 1e9
    forced()
    samples()
    pair = galaxies()
    for duration, count in [(5, 301), (5, 1000), (15, 1000)]:
        seconds = best_of(lambda d=duration, n=count: simulate(pair, d, n), 2)[0]
        print(f"Two galaxies to t = {duration}, with {count:,} samples: {seconds:.1f} s")
