"""simulate(), and the record that it returns."""

from dataclasses import dataclass, replace

import numpy as np

from .. import guards
from ..gravity import System, as_system
from .flight import Flight, Merger
from .kernels import Array

MAX_BODIES = 20_000
MAX_POSITIONS = 20_000_000


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A finished run, in the system's own units. An absorbed body's later samples are NaN."""

    t: Array  # (samples,)
    positions: Array  # (samples, bodies, 2)
    velocities: Array
    names: list[str]
    final: System
    events: list[Merger]

    def path(self, name: str, around: str | None = None) -> tuple[Array, Array]:
        """The x and the y of one body at every sample, measured from the body `around` if one is named."""
        for wanted in (name, around or name):
            if wanted not in self.names:
                raise KeyError(f'No body is named "{wanted}". {guards.suggest(wanted, self.names)}')
        origin = self.positions[:, self.names.index(around)] if around else 0
        x, y = (self.positions[:, self.names.index(name)] - origin).T
        return x, y

    def __repr__(self) -> str:
        return f"<Trajectory of {len(self.names)} bodies: {len(self.t)} samples up to t = {self.t[-1]:g}>"


def check_size(bodies: int, samples: int) -> None:
    if bodies > MAX_BODIES:
        raise ValueError(f"This system has {bodies:,} bodies. Lower that to {MAX_BODIES:,} or fewer.")
    if bodies * samples > MAX_POSITIONS:
        raise ValueError(
            f"{samples:,} samples of {bodies:,} bodies pass the limit of {MAX_POSITIONS:,} positions. "
            f"Lower the samples to {MAX_POSITIONS // bodies:,} or fewer: the run will be just as accurate."
        )


def simulate(system: System, duration: float, samples: int = 1000) -> Trajectory:
    """Run a copy of `system` for `duration`, which may be negative, recording both ends and `samples` in all.

    The step adapts to the motion, and bodies with radii merge when they touch.
    """
    system = as_system(system)
    duration = guards.number(duration, "The duration")
    samples = guards.count(samples, "The number of samples", 2, MAX_POSITIONS)
    check_size(len(system), samples)

    times = np.linspace(0, duration, samples)
    flight = Flight(system, times)
    while not flight.done:
        flight.advance()

    positions, velocities = flight.samples
    velocities *= flight.direction
    last = np.hstack([positions[-1], velocities[-1]]).tolist()
    survivors = [
        replace(body, x=last[i][0], y=last[i][1], vx=last[i][2], vy=last[i][3]) for i, body in flight.alive.items()
    ]
    view = {option: value for option, value in system.view.items() if option != "date"}
    final = System(survivors, system.G, system.softening, view)
    return Trajectory(times, positions, velocities, system.names, final, flight.events)
