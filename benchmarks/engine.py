"""simulate beside REBOUND and heyoka, on one core each. Run from the top of the project: python -m benchmarks.engine"""

import time
from math import cos, pi, sin, sqrt, tau
from statistics import geometric_mean

import heyoka
import numpy as np
import rebound

from _orbitlab_base import progress
from orbitlab import Body, System, measure, simulate, systems

MOST_UNROLLED = 6  # bodies. For more, heyoka is used in its compact mode, which compiles far sooner.


def best_of(function, runs=5):
    """The shortest time, and the result."""
    times = []
    while len(times) < runs:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def by_rebound(system, duration, integrator="ias15", dt=None, global_control=False):
    """REBOUND is timed on its integration alone, while our time includes checking and copying the system."""
    start = rebound.Simulation()
    start.G, start.softening, start.integrator = system.G, system.softening, integrator
    for body in system:
        start.add(m=body.mass, x=body.x, y=body.y, vx=body.vx, vy=body.vy)
    start.N_active = sum(body.mass > 0 for body in system)
    start.dt = dt or start.dt
    if global_control:
        start.integrator.adaptive_mode = "GLOBAL"
    copies = [start.copy() for _ in range(5)]

    def run():
        simulation = copies.pop()
        simulation.integrate(duration)
        return simulation

    seconds, simulation = best_of(run)
    return seconds, np.array([(p.x, p.y) for p in simulation.particles])


def by_heyoka(system, duration):
    """The seconds to compile and to integrate, at its default tolerance, and the positions."""
    heyoka.llvm_state.set_diskcache_enabled(False)
    heyoka.llvm_state.clear_memcache()
    masses = [body.mass for body in system]
    state = [value for body in system for value in (body.x, body.y, 0.0, body.vx, body.vy, 0.0)]

    def compiled():
        equations = heyoka.model.nbody(len(masses), masses=masses, Gconst=system.G)
        return heyoka.taylor_adaptive(equations, np.array(state, float), compact_mode=len(masses) > MOST_UNROLLED)

    compiling, integrator = best_of(compiled, 1)

    def run():
        integrator.time, integrator.state[:] = 0, state
        integrator.propagate_until(duration)
        return integrator.state.reshape(-1, 6)[:, :2]

    return compiling, *best_of(run)


def planets(count, mass=1e-6, spacing=1.35, seed=0):
    rng = np.random.default_rng(seed)
    bodies = [Body("star", 1)]
    for k in range(count - 1):
        r, angle = spacing**k, rng.uniform(0, tau)
        speed = rng.uniform(0.98, 1.02) / sqrt(r)
        bodies.append(Body(str(k), mass, r * cos(angle), r * sin(angle), -speed * sin(angle), speed * cos(angle)))
    return System(bodies, G=1)


def kepler(e):
    return System([Body("star", 1), Body("planet", 1e-3, x=1 + e, vy=sqrt(1.001 * (1 - e) / (1 + e)))], G=1)


def hundred_orbits(system, name, around=None):
    orbit = measure.orbit(system, name, around)
    return system, 100 * orbit.period, orbit.semi_major_axis


def accurate():
    problems = {f"Kepler, e = {e}": hundred_orbits(kepler(e), "planet") for e in (0, 0.5, 0.9, 0.99, 0.9999)}
    problems |= {f"Star and {n - 1} planets": hundred_orbits(planets(n), "0") for n in (3, 5, 8, 15)}
    problems |= {
        "Sun, Earth and Moon": hundred_orbits(systems.sun_earth_moon(), "Moon", "Earth"),
        "Inner solar system": hundred_orbits(systems.inner_solar_system(), "Mercury"),
        "Solar system": hundred_orbits(systems.solar_system(), "Mercury"),
        "Two binaries": hundred_orbits(systems.two_binaries(), "A", "B"),
        "Figure-eight": (systems.figure_eight(), 632.6, 1),
        "Butterfly, 3 periods": (systems.butterfly(), 18.7, 1),
        "Burrau, to t = 30": (systems.burrau(), 30, 1),
    }
    print(f"{'Default against IAS15':24}{'ours, ms':>10}{'IAS15, ms':>11}{'ratio':>7}{'differ by':>11}")
    ratios = []
    for name, (system, duration, size) in problems.items():
        ours, run = best_of(lambda s=system, d=duration: simulate(s, d, samples=2))
        # IAS15's default step control stalls on the butterfly.
        theirs, positions = by_rebound(system, duration, global_control="Butterfly" in name)
        ratios.append(theirs / ours)
        apart = abs(run.positions[-1] - positions).max() / size
        print(f"{name:24}{1000 * ours:10.2f}{1000 * theirs:11.1f}{ratios[-1]:7.1f}{apart:11.0e}")
        assert apart < 1e-7
    print(f"Least ratio {min(ratios):.1f}, geometric mean {geometric_mean(ratios):.1f}\n")

    print(f"{'Default against heyoka':24}{'ours, ms':>10}{'its run':>9}{'ratio':>7}{'compiling':>11}{'with that':>11}")
    for name, (system, duration, size) in problems.items():
        ours, run = best_of(lambda s=system, d=duration: simulate(s, d, samples=2))
        compiling, theirs, positions = by_heyoka(system, duration)
        times = f"{1000 * ours:10.2f}{1000 * theirs:9.2f}{theirs / ours:7.2f}{1000 * compiling:11.0f}"
        print(f"{name:24}{times}{(compiling + theirs) / ours:11.0f}")
        assert abs(run.positions[-1] - positions).max() / size < 1e-6

    system, duration, size = problems["Solar system"]
    ours, run = best_of(lambda: simulate(system, duration, samples=2))
    for per_orbit in (20, 100):
        theirs, positions = by_rebound(system, duration, "whfast", duration / 100 / per_orbit)
        apart = abs(run.positions[-1] - positions).max() / size
        print(f"WHFast, solar system, {per_orbit} steps to Mercury's year: {1000 * theirs:.1f} ms, off by {apart:.0e}")
    six = systems.inner_solar_system()
    print(f"Six bodies, a year, 1,000 samples: {1000 * best_of(lambda: simulate(six, 3155.76))[0]:.1f} ms\n")


def leapfrog():
    print(f"{'Leapfrog against its own':24}{'ours, ms':>10}{'theirs, ms':>11}{'ratio':>7}{'differ by':>11}")
    problems = {f"{n:,} bodies": planets(n, 1e-9, 3 ** (1 / n)) for n in (10, 20, 50, 200, 1000, 2000)}
    problems["2,000 test particles"] = planets(2001, 0, 3 ** (1 / 2000))
    for name, system in problems.items():
        pairs = sum(body.mass > 0 for body in system) * len(system)
        steps = max(50, 10**7 // pairs)
        dt = min(pi / steps, 0.005)
        ours, run = best_of(lambda s=system, n=steps, h=dt: simulate(s, n * h, 2, "leapfrog", h))
        theirs, positions = by_rebound(system, steps * dt, "leapfrog", dt)
        apart = abs(run.positions[-1] - positions).max()
        print(f"{name:24}{1000 * ours:10.1f}{1000 * theirs:11.1f}{theirs / ours:7.1f}{apart:11.0e}")
        assert apart < 1e-7


if __name__ == "__main__":
    progress.DELAY = 1e9
    accurate()
    leapfrog()
