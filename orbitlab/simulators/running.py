"""Turns a design into a simulator, which gives a run as `simulate` does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from _orbitlab_base import validation

from ..system import System, as_system
from .stepping import Distortion, Point, PointMasses, leapfrog

if TYPE_CHECKING:
    from ..engine import Trajectory

Simulator = Callable[[System, float, float], "Trajectory"]
MOST_STEPS = 200_000  # a few seconds' work, for a few bodies
MOST_REMEMBERED = 15_000  # steps times bodies, which is half a megabyte


@dataclass(frozen=True)
class Design:
    """How a simulator works. One that gives only its words and its method is sound."""

    words: str
    method: Callable[[PointMasses, float], None] = leapfrog
    distortion: Distortion | None = None
    after_each_step: Callable[[PointMasses], None] | None = None
    clock: float = 1  # the time that passes, for each unit that is asked for
    shows_in: str = "ellipse"  # the scene in which to play its fault

    @property
    def sound(self) -> bool:
        return self.distortion is None and self.after_each_step is None and self.clock == 1


def simulator_for(design: Design) -> Simulator:
    """Every simulator has this one name and this one source."""

    def simulator(system: System, duration: float, dt: float) -> "Trajectory":
        """Run a copy of `system` for `duration`, in equal steps of at most `dt`, with a sample after each."""
        system = as_system(system).copy()
        if system.softening:
            raise ValueError("This simulator has no softening. Give it a system without any.")
        steps = _count_steps(duration, dt)
        bodies = tuple(Point(body.mass, complex(body.x, body.y), complex(body.vx, body.vy)) for body in system)
        work_out = _remembered if steps * len(bodies) <= MOST_REMEMBERED else _samples
        positions, velocities = work_out(design, bodies, system.G, float(duration) / steps, steps).copy()
        return as_run(system, duration, positions, velocities)

    return simulator


def _samples(design: Design, bodies: tuple[Point, ...], G: float, dt: float, steps: int) -> np.ndarray:
    """The positions and the velocities, each (samples, bodies, 2)."""
    points = PointMasses(bodies, G, design.distortion)
    places, velocities = list(points.places), list(points.velocities)
    for _ in range(steps):
        try:
            design.method(points, design.clock * dt)
            if design.after_each_step:
                design.after_each_step(points)
        except ZeroDivisionError:
            raise ValueError("Two bodies met at one point. Give them some sideways speed.") from None
        places += points.places
        velocities += points.velocities
    return np.array([places, velocities], dtype=complex).view(float).reshape(2, steps + 1, len(bodies), 2)


_remembered = lru_cache(maxsize=100)(_samples)  # a test is run on the same simulators again, to score it or play it


def _count_steps(duration: float, dt: float) -> int:
    steps = abs(validation.number(duration, "The duration")) / validation.positive(dt, "dt")
    if steps > MOST_STEPS:
        raise ValueError(f"That is {steps:,.0f} steps, and this simulator's limit is {MOST_STEPS:,}. Raise dt.")
    return max(1, ceil(round(steps, 6)))


def as_run(start: System, duration: float, positions: np.ndarray, velocities: np.ndarray) -> "Trajectory":
    """The run that has these evenly spaced samples."""
    from ..engine import Trajectory  # slow to import, and the other checks of a sheet do not need it

    final = start.copy()
    for body, place, velocity in zip(final, positions[-1].tolist(), velocities[-1].tolist(), strict=True):
        body.x, body.y = place
        body.vx, body.vy = velocity
    return Trajectory(
        t=np.linspace(0, duration, len(positions)),
        positions=positions,
        velocities=velocities,
        names=start.names,
        events=[],
        first_masses=np.array([body.mass for body in start], dtype=float),
        method="unknown",
        burns=[],
        extra=None,
        switches=None,
        _make_start=start.copy,
        _make_final=final.copy,
    )
