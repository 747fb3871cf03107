"""The motion behind an animation, worked out in full before any of it is drawn."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._helpers.arrays import table_of
from ...body import Body
from ...measure import two_body_orbit
from ...system import System
from .. import readouts
from ..options import Options

if TYPE_CHECKING:
    from ...engine import Merger

MAX_POINTS = 4_000_000  # steps times bodies
MAX_WORK = 30_000_000  # steps times pairs: several seconds


class Curves(NamedTuple):
    """What `plot=` draws."""

    t: np.ndarray  # counted forward from zero
    lines: dict[str, np.ndarray]  # each line's label, and its value at those times


@dataclass
class Recording:
    system: System
    options: Options
    t: np.ndarray  # one entry a frame
    positions: np.ndarray
    velocities: np.ndarray
    traced: list[int]  # the bodies that are drawn in detail, heaviest first
    step_t: np.ndarray  # the time of every step, counted forward from zero
    step_positions: np.ndarray  # the traced bodies' positions then, so that trails do not cut corners
    events: list["Merger"] = field(default_factory=list)
    problem: str = ""  # why the motion stops early, or is not to be trusted
    not_attempted: bool = False  # is the problem only that the step function is not written yet?
    remark: str = ""  # anything else to say under the picture
    caption: str = ""  # and on every frame
    reference: np.ndarray | None = None  # like `step_positions`, from gravity_step
    accelerations: np.ndarray | None = None  # those that a student's step gave, at each frame
    curves: Curves = field(default_factory=lambda: Curves(np.zeros(1), {}))

    @cached_property
    def names(self) -> list[str]:
        return self.system.names

    @cached_property
    def first_sizes(self) -> np.ndarray:
        """Each body's mass and the cube of its radius."""
        masses, radii = table_of(self.system, ("mass", "radius")).T
        return np.array([masses, radii**3])

    def forces(self, frame: int) -> np.ndarray:
        """The (bodies, 2) forces at a frame."""
        masses, present = self.sizes(frame)[0], np.isfinite(self.positions[frame, :, 0])
        if self.accelerations is not None:
            pulls = self.accelerations[frame]
        else:
            from ...engine.integrator import accelerations

            pulls = np.zeros((len(masses), 2))
            gm = self.system.G * masses[present]
            pulls[present] = accelerations(self.positions[frame, present], gm, self.system.softening)
            if extra := self.options.extra:
                pulls += extra(float(self.t[frame]), self.positions[frame].copy(), self.velocities[frame].copy())
        # A test particle feels a vanishing force, which still has a direction to show.
        return np.nan_to_num(pulls * np.where(masses > 0, masses, 1e-40 * (masses.max() or 1))[:, None])

    def sizes(self, frame: int) -> tuple[np.ndarray, np.ndarray]:
        """Every body's mass and radius at a frame."""
        masses, volumes = self.first_sizes.copy()
        for survivor, absorbed in self.mergers(frame):
            masses[survivor] += masses[absorbed]
            volumes[survivor] += volumes[absorbed]
        return masses, np.cbrt(volumes)

    def mergers(self, frame: int) -> list[tuple[int, int]]:
        """The survivor and the absorbed body of each merger up to a frame."""
        index = {name: i for i, name in enumerate(self.names)} if self.events else {}
        now = abs(self.t[frame])
        return [(index[e.survivor], index[e.absorbed]) for e in self.events if abs(e.t) <= now]

    def high_speed(self) -> float:
        """A speed that few bodies pass."""
        return float(np.nanpercentile(np.linalg.norm(self.velocities[:: 1 + len(self.t) // 50], axis=2), 90))

    def escaping(self, frame: int, i: int) -> bool:
        """Is a body unbound from all the rest, taken together, and on its way out?"""
        masses = self.sizes(frame)[0]
        states = np.hstack([self.positions[frame], self.velocities[frame]])
        rest = np.isfinite(states[:, 0]) & (np.arange(len(masses)) != i)
        if not self.system.G * masses[rest].sum():
            return bool(states[i, 2:].any())
        x, y, vx, vy = states[i] - np.average(states[rest], axis=0, weights=masses[rest])
        body, others = Body("body", masses[i], x, y, vx, vy), Body("others", masses[rest].sum())
        return x * vx + y * vy > 0 and not two_body_orbit(body, others, self.system.G, self.system.softening).bound

    def captions(self, frame: int) -> list[str]:
        """Captions for the latest mergers and burns."""
        items = [(e.t, f"{e.absorbed} hit {e.survivor}") for e in self.events]
        ends = {event.absorbed: event.t for event in self.events}
        burns = [burn for burn in self.options.burns if burn.t < ends.get(burn.name, np.inf)]
        items += [(burn.t, f"{burn.name} fired its engine") for burn in burns]
        past = sorted((item for item in items if abs(item[0]) <= abs(self.t[frame])), key=lambda item: abs(item[0]))
        lines = [f"{what} {readouts.when(t, self.options)}" for t, what in past[-3:]]
        return [*lines, self.caption] if self.caption else lines

    @property
    def note(self) -> str:
        """All that goes under the picture."""
        return f"{self.remark} {self.problem}".strip()

    def describe(self) -> str:
        names = self.names
        listed = ", ".join(names) if len(names) <= 12 else f"{len(names):,} bodies"
        return self.options.description or f"Animation of {listed}."
