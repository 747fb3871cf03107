"""The motion behind an animation, worked out in full before any of it is drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import guards
from ..body import Body
from ..gravity import System, as_body, gravity_step
from ..measure import two_body_orbit
from ..mishaps import explain
from . import readouts
from .look import Look, framed, heaviest, traced

if TYPE_CHECKING:
    from ..engine import Merger

Step = Callable[[Any, float, float], object]

MAX_POINTS = 4_000_000  # steps times bodies
MAX_WORK = 30_000_000  # steps times pairs: several seconds


@dataclass
class Footage:
    system: System
    look: Look
    t: np.ndarray  # one entry a frame
    positions: np.ndarray
    velocities: np.ndarray
    traced: list[int]  # the bodies that are drawn in detail, heaviest first
    fine_t: np.ndarray  # their positions at every step as well, so that trails do not cut corners
    fine: np.ndarray
    events: list["Merger"] = field(default_factory=list)
    note: str = ""
    right: np.ndarray | None = None  # like `fine`, from gravity_step
    kicks: np.ndarray | None = None  # the accelerations that a student's step gave, at each frame

    @cached_property
    def names(self) -> list[str]:
        return self.system.names

    @cached_property
    def first_sizes(self) -> np.ndarray:
        return np.array([(body.mass, getattr(body, "radius", 0) ** 3) for body in self.system], dtype=float).T

    def forces(self, frame: int) -> np.ndarray:
        masses, here = self.sizes(frame)[0], np.isfinite(self.positions[frame, :, 0])
        if self.kicks is not None:
            pulls = self.kicks[frame]
        else:
            from ..engine.flight import accelerations

            pulls = np.zeros((len(masses), 2))
            gm = self.system.G * masses[here]
            pulls[here] = accelerations(self.positions[frame, here], gm, self.system.softening)
        # A test particle feels a vanishing force, which still has a direction to show.
        return np.nan_to_num(pulls * np.where(masses > 0, masses, 1e-40 * (masses.max() or 1))[:, None])

    def sizes(self, frame: int) -> tuple[np.ndarray, np.ndarray]:
        """Every body's mass and radius at a frame."""
        masses, volumes = self.first_sizes.copy()
        for _, survivor, absorbed in self.mergers(frame):
            masses[survivor] += masses[absorbed]
            volumes[survivor] += volumes[absorbed]
        return masses, np.cbrt(volumes)

    def mergers(self, frame: int) -> list[tuple[float, int, int]]:
        """The time, survivor and absorbed body of each merger up to a frame."""
        index = {name: i for i, name in enumerate(self.names)} if self.events else {}
        now = abs(self.t[frame])
        return [(e.t, index[e.survivor], index[e.absorbed]) for e in self.events if abs(e.t) <= now]

    def fast(self) -> float:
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
        return x * vx + y * vy > 0 and not two_body_orbit(body, others, self.system.G).bound

    def news(self, frame: int) -> list[str]:
        """Captions for the latest mergers and burns."""
        items = [(e.t, f"{e.absorbed} hit {e.survivor}") for e in self.events]
        items += [(burn.t, f"{burn.name} fired its engine") for burn in self.look.burns]
        past = sorted((item for item in items if abs(item[0]) <= abs(self.t[frame])), key=lambda item: abs(item[0]))
        return [f"{what} {readouts.moment(t, self.look)}" for t, what in past[-3:]]

    def describe(self) -> str:
        names = self.names
        listed = ", ".join(names) if len(names) <= 12 else f"{len(names):,} bodies"
        return self.look.description or f"Animation of {listed}."


def shoot(system: System, look: Look, step: Step | None, shape: tuple[int, int]) -> Footage:
    """Run the system by the engine or by `step`, and frame the result for a window of this shape."""
    footage = _simulated(system, look) if step is None else _stepped(system, look, step)
    points, radii = footage.positions, footage.sizes(0)[1][:, None]
    if footage.right is not None:
        points, radii = footage.right, radii[footage.traced]
    points = np.concatenate([points, points[:1] - radii, points[:1] + radii])
    footage.look = framed(footage.look, points, shape)
    return footage


def _simulated(system: System, look: Look) -> Footage:
    from ..engine.flight import Flight, PointsMeet
    from ..engine.trajectory import check_size

    check_size(len(system), look.frames + 1)
    t = np.linspace(0, look.duration, look.frames + 1)
    flight, note = Flight(system, t, burns=look.burns, trace=True), ""
    assert flight.trace is not None
    try:
        while not flight.done and not note:
            flight.advance()
            if flight.work > MAX_WORK or sum(map(len, flight.trace)) * len(system) > MAX_POINTS:
                note = (
                    f"The picture stops {readouts.moment(flight.now, look)}: following these orbits takes "
                    "too many steps. Shorten the duration, or give close bodies a radius or softening."
                )
    except PointsMeet as meeting:
        note = meeting.at(readouts.moment(meeting.t, look))

    frames = max(flight.filled, 1)
    flight.samples[0, 0] = [(body.x, body.y) for body in system]
    if flight.events and len(flight.columns) == 1:  # nothing is left to watch
        frames = min(frames, int(np.searchsorted(abs(t), abs(flight.events[-1].t))) + 10)
    positions, velocities = flight.samples[:, :frames]
    steps = np.concatenate(flight.trace)
    fine_t, order = np.unique(np.concatenate([abs(t[:frames]), steps[:, 0]]), return_index=True)
    chosen = traced(system, look)
    fine = np.concatenate([positions[:, chosen], steps[:, 1:].reshape(-1, len(system), 2)[:, chosen]])[order]
    velocities = velocities * flight.direction
    return Footage(system, look, t[:frames], positions, velocities, chosen, fine_t, fine, flight.events, note)


def _stepped(system: System, look: Look, step: Step) -> Footage:
    if not callable(step):
        raise TypeError("step must be the function itself: write step=my_step, with no parentheses after it.")
    if look.burns:
        raise TypeError("burns cannot be used with step=. Change the velocity inside your step function.")
    per_frame = abs(look.duration) / look.frames
    dt = look.dt or per_frame / 20
    stride = max(1, round(per_frame / dt))
    steps = stride * max(1, round(abs(look.duration) / (stride * dt)))
    if steps * len(system) > MAX_POINTS or steps * len(system) ** 2 > MAX_WORK:
        raise ValueError(f"This would take {steps:,} steps of plain Python. Raise dt, or lower the duration.")
    stride = max(stride, -(-steps // (2 * look.frames)))
    look = replace(look, fps=max(min(look.fps, 2), look.fps * min(1, per_frame / dt)))
    dt = dt if look.duration > 0 else -dt

    states, note = _record(system, step, dt, steps)
    right = None
    if look.guides:
        model = System(map(as_body, system), system.G, system.softening)
        right = (states if step is gravity_step else _record(model, gravity_step, dt, steps)[0])[..., :2]
        note = note or _too_coarse(system, look, right, dt)
    if not note and (states == states[0]).all() and states[0, :, 2:].any():
        note = "Nothing moved. The step function must change the bodies that it is given."
    t = np.arange(len(states)) * dt
    chosen = traced(system, look)
    fine, velocities = states[..., :2], states[..., 2:]
    kicks = np.diff(velocities, axis=0, append=velocities[-1:]) / dt
    kicks[-1] = kicks[max(len(kicks) - 2, 0)]
    return Footage(
        system, look, t[::stride], fine[::stride], velocities[::stride], chosen, abs(t), fine[:, chosen],
        note=note, right=None if right is None else right[:, chosen], kicks=kicks[::stride],
    )  # fmt: skip


def _record(system: System, step: Step, dt: float, steps: int) -> tuple[np.ndarray, str]:
    """Every body's x, y, vx and vy after each step of a copy, up to the first that fails."""
    copy = system.copy()
    bodies = list(copy)
    states = np.empty((steps + 1, len(bodies), 4))
    done = 0
    try:
        for done in range(steps + 1):
            if done:
                step(copy, dt, system.G)
            row = [(body.x, body.y, body.vx, body.vy) for body in bodies]
            try:
                sound = abs(sum(map(sum, row))) < 1e150
                states[done] = row
            except (TypeError, ValueError):
                sound = False
            if not sound:
                guards.members(bodies)
                raise OverflowError("The positions and velocities have grown far too large to draw.")
    except Exception as error:
        return states[: max(done, 1)], explain(error, f"Step {done:,} failed. ")
    return states, ""


def _too_coarse(system: System, look: Look, positions: np.ndarray, dt: float) -> str:
    """A fixed step turns a close pass into a slingshot that never happened. Say when that starts."""
    first, pair = len(positions), None
    for i in heaviest(system):
        if system.G * system[i].mass == 0:
            break
        apart = np.delete(positions - positions[:, [i]], i, axis=1)
        distance = np.hypot(np.hypot(apart[:-1, :, 0], apart[:-1, :, 1]), system.softening)
        stride = np.linalg.norm(np.diff(apart, axis=0), axis=2)
        # Passes too weak to bend the path do no harm, however coarsely they are stepped.
        rough = (stride > distance / 2) & (system.G * system[i].mass * dt**2 > 1e-3 * stride * distance**2)
        for when, j in np.argwhere(rough)[:1]:
            if when < first:
                first, pair = when, (system[int(j + (j >= i))].name, system[i].name)
    if pair is None:
        return ""
    return (
        f"{pair[0]} passes too close to {pair[1]} {readouts.moment(first * dt, look)} for steps this long, "
        "so its path from there on is not a real orbit. Use a smaller dt."
    )
