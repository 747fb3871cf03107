"""Runs a student's own step function, with steps short enough to be trusted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from _orbitlab_base.tracebacks import explain, is_not_attempted

from ..._helpers import guards
from ..._helpers.arrays import as_complex, table_of
from ...body import Body
from ...engine.integrator import Integrator, Method, PointsMeet
from ...system import System
from .. import readouts
from ..options import Options, heaviest, traced
from .recording import MAX_POINTS, MAX_WORK, Recording

Step = Callable[[Any, float, float], object]

FEWEST_PER_FRAME = 20  # steps
SHARE_OF_QUICKEST = 0.02  # a default step, beside the shortest fall or fly-by. A circle then swings by 1%.
PYTHON_BUDGET = 2_500_000  # steps times bodies times (bodies + 4): about three seconds of plain Python
GOOD, WRONG = 0.02, 0.05  # a body's error, as a share of its distance from its host
MISSHAPEN = 0.1  # how far an orbit may stray from its true range, when the step was the user's choice
OFF_PATH = 0.25  # and how far from any point of its true path. Both are shares of its greatest distance.


def _integrate(system: System, times: np.ndarray, dt: float = 0) -> tuple[np.ndarray, Integrator, PointsMeet | None]:
    """The positions at `times`, as far as they can be had, by gravity_step's method or with no `dt` the accurate one.

    Like gravity_step, it merges nothing.
    """
    points = System([Body(b.name, b.mass, b.x, b.y, b.vx, b.vy) for b in system], system.G, system.softening)
    if dt:
        integrator = Integrator(points, times, Method("euler-cromer", dt))
    else:
        integrator = Integrator(points, times, traced=range(len(points)))
    meeting = None
    try:
        while not integrator.done and (dt or not integrator.has_exceeded(MAX_WORK, MAX_POINTS)):
            integrator.advance()
    except PointsMeet as error:
        meeting = error
    return integrator.sampled()[0], integrator, meeting


def _reference(system: System, dt: float, steps: int) -> np.ndarray:
    """Where gravity_step takes the bodies, at every step. If two of them meet, all stay where they were."""
    positions = _integrate(system, np.arange(steps + 1) * dt, abs(dt))[0]
    return positions[np.minimum(np.arange(steps + 1), len(positions) - 1)]


@dataclass(frozen=True, order=True)
class Departure:
    """When a body's path first goes wrong. With no body, it is where the true paths end."""

    t: float = np.inf
    body: int = -1


class TrueMotion:
    """The real motion, as each body's offset from its host: the one whose tide on it is the greatest."""

    def __init__(self, system: System, options: Options) -> None:
        positions, integrator, self.meeting = _integrate(system, np.linspace(0, options.duration, options.frames + 1))
        self.per_frame = options.per_frame
        self.quickest = integrator.quickest()

        self.heavy = heavy = heaviest(system)
        distances = np.linalg.norm(positions[0, :, None] - positions[0, heavy], axis=2)
        tides = [system[i].mass for i in heavy] / np.where(distances > 0, distances, np.inf) ** 3
        self.hosts = np.where(tides.any(axis=1), np.array(heavy)[tides.argmax(axis=1)], np.arange(len(system)))
        self.offsets = self._offsets(positions)
        every = np.concatenate([positions, integrator.steps()[1]])
        self.paths = self._offsets(every)
        distances = abs(self.paths)
        self.nearest, self.farthest = distances.min(axis=0), distances.max(axis=0)

    def _offsets(self, positions: np.ndarray) -> np.ndarray:
        places = as_complex(positions)
        return places - places[:, self.hosts]

    def _first(self, wrong: np.ndarray, interval: float, complete: bool) -> Departure:
        """The first Departure in a (times, bodies) array. Unless that is `complete`, its end counts as one."""
        if not wrong.any():
            return Departure() if complete else Departure(len(wrong) * interval)
        row = int(wrong.any(axis=1).argmax())
        return Departure(row * interval, int(np.flatnonzero(wrong[row])[-1]))

    def first_error(self, frames: np.ndarray, tolerance: float) -> Departure:
        """When positions at each frame first differ from the true ones."""
        true = self.offsets[: len(frames)]
        errors = abs(self._offsets(frames[: len(true)]) - true)
        wrong = errors > tolerance * np.maximum.accumulate(abs(true))
        return self._first(wrong, self.per_frame, complete=len(frames) <= len(self.offsets))

    def first_out_of_range(self, positions: np.ndarray, dt: float) -> Departure:
        """When positions at each step first come much nearer to the host, or go much farther, than the true ones."""
        distances = abs(self._offsets(positions))
        wrong = (distances > (1 + MISSHAPEN) * self.farthest) | (distances < self.nearest - MISSHAPEN * self.farthest)
        return self._first(wrong, abs(dt), complete=True)

    def first_off_path(self, positions: np.ndarray, dt: float) -> Departure:
        """When positions at each step first go far off the true paths. Being early or late on a path is no matter."""
        moments = np.unique(np.linspace(0, len(positions) - 1, 100).astype(int))
        offsets = self._offsets(positions[moments])
        wrong = np.zeros(offsets.shape, dtype=bool)
        for i in self.heavy:
            path = self.paths[:: 1 + len(self.paths) // 20_000, i]
            gaps = abs(offsets[:, i, None] - path).min(axis=1)
            wrong[:, i] = gaps > OFF_PATH * self.farthest[i]
        return self._first(wrong, abs(dt) * len(positions) / len(moments), complete=True)


def _most_steps(system: System) -> int:
    return min(MAX_POINTS // len(system), MAX_WORK // len(system) ** 2)


def _default_stride(system: System, options: Options, truth: TrueMotion) -> tuple[int, int]:
    """The steps to a frame, and the number of frames, that stay right for longest in the time allowed."""
    count = len(system)
    allowed = max(PYTHON_BUDGET // (count * (count + 4)), FEWEST_PER_FRAME * options.frames)
    allowed = max(1, min(allowed, _most_steps(system)))
    wished = max(FEWEST_PER_FRAME, ceil(min(truth.per_frame / (SHARE_OF_QUICKEST * truth.quickest), allowed)))
    widest = max(1, allowed // options.frames)  # the most that leaves enough for every frame
    stride = min(wished, widest)
    best, longest = (stride, options.frames), -1.0
    while frames := min(options.frames, allowed // stride):
        if frames < options.frames and (frames + 1) * truth.per_frame <= longest:
            break
        positions = _reference(system, options.duration / options.frames / stride, stride * frames)[::stride]
        if frames == options.frames and truth.first_error(positions, GOOD) == Departure():
            return stride, frames
        right_for = min(truth.first_error(positions, WRONG).t, len(positions) * truth.per_frame)
        is_as_good_and_whole = right_for == longest and frames == options.frames
        if right_for > longest or is_as_good_and_whole:
            best, longest = (stride, frames), right_for
        stride = min(2 * stride, widest) if stride < widest else 2 * stride
    return best


def _stride_for_dt(system: System, options: Options) -> tuple[int, int]:
    """The steps to a frame and the number of steps, for a dt that was asked for."""
    stride = max(1, round(options.per_frame / options.dt))
    steps = stride * max(1, round(abs(options.duration) / (stride * options.dt)))
    if steps > _most_steps(system):
        raise ValueError(f"This would take {steps:,} steps of plain Python. Raise dt, or lower the duration.")
    return max(stride, ceil(steps / (2 * options.frames))), steps


def stepped(system: System, options: Options, step: Step) -> Recording:
    if not callable(step):
        raise TypeError("step must be the function itself: write step=my_step, with no parentheses after it.")
    if options.burns or options.extra:
        raise TypeError("burns and extra cannot be used with step=. Change the velocity inside your step function.")
    if options.dt == system.view.get("dt") and abs(options.duration) / options.dt > _most_steps(system):
        options = replace(options, dt=0)  # a preset's own step is for its own duration
    per_frame = options.per_frame
    truth = TrueMotion(system, options) if system.G and len(system) > 1 and any(body.mass for body in system) else None
    if options.dt:
        dt, (stride, steps) = options.dt, _stride_for_dt(system, options)
        slowed_fps = options.fps * min(1, per_frame / dt)  # steps longer than a frame are shown for longer
        options = replace(options, fps=max(min(options.fps, 2), slowed_fps))
    elif truth:
        stride, frames = _default_stride(system, options, truth)
        dt, steps = per_frame / stride, stride * frames
    else:
        dt = per_frame / FEWEST_PER_FRAME
        stride, steps = _stride_for_dt(system, replace(options, dt=dt))
    dt = dt if options.duration > 0 else -dt

    states, error = _record(system, step, dt, steps)
    problem = explain(error, f"Step {len(states):,} failed. ") if error is not None else ""
    reference = _reference(system, dt, steps) if truth or options.guides else None
    should_have_moved = states[0, :, 2:].any()
    if not problem and should_have_moved and (states == states[0]).all():
        problem = "Nothing moved. The step function must change the bodies that it is given."
    elif not problem and truth and reference is not None:
        if options.dt:
            problem = _too_coarse(system, options, truth, reference, states[..., :2], dt)
        else:
            frames, problem = _trusted_frames(system, options, truth, reference[::stride], states[::stride, :, :2])
            states, reference = states[: frames * stride + 1], reference[: frames * stride + 1]

    t = np.arange(len(states)) * dt
    chosen = traced(system, options)
    positions, velocities = states[..., :2], states[..., 2:]
    accelerations = np.diff(velocities, axis=0, append=velocities[-1:]) / dt
    accelerations[-1] = accelerations[max(len(accelerations) - 2, 0)]
    return Recording(
        system=system,
        options=options,
        t=t[::stride],
        positions=positions[::stride],
        velocities=velocities[::stride],
        traced=chosen,
        step_t=abs(t),
        step_positions=positions[:, chosen],
        problem=problem,
        not_attempted=error is not None and is_not_attempted(error),
        reference=reference[:, chosen] if options.guides and reference is not None else None,
        accelerations=accelerations[::stride],
    )


def _record(system: System, step: Step, dt: float, steps: int) -> tuple[np.ndarray, Exception | None]:
    """Every body's x, y, vx and vy after each step of a copy, up to the first that fails, and its error."""
    copy = system.copy()
    bodies = list(copy)
    states = np.empty((steps + 1, len(bodies), 4))
    states[0] = table_of(bodies)
    for number in range(1, steps + 1):
        try:
            step(copy, dt, system.G)
            row = [(body.x, body.y, body.vx, body.vy) for body in bodies]
            try:
                is_drawable = abs(sum(map(sum, row))) < 1e150
                states[number] = row
            except (TypeError, ValueError):
                is_drawable = False
            if not is_drawable:
                guards.require_bodies(bodies)  # which names any value that is not a number
                raise OverflowError("The positions and velocities have grown far too large to draw.")
        except Exception as error:
            return states[:number], error
    return states, None


def _trusted_frames(
    system: System, options: Options, truth: TrueMotion, reference: np.ndarray, own: np.ndarray
) -> tuple[int, str]:
    """How many frames can be shown, and why if that is not all.

    The step's length is to blame only once gravity_step and the student's own step have both gone wrong.
    """
    departure = max(truth.first_error(reference, WRONG), truth.first_error(own, WRONG))
    frames = len(own) - 1 if departure == Departure() else max(0, round(departure.t / truth.per_frame) - 1)
    if frames == options.frames:
        return frames, ""
    if truth.meeting and frames + 2 >= len(truth.offsets):
        return frames, truth.meeting.at(readouts.when(truth.meeting.t, options))
    when = readouts.when(frames * options.duration / options.frames, options)
    whose = "the paths" if departure.body < 0 else f"the path of {system[departure.body].name}"
    return frames, (
        f"The picture stops {when}: to keep {whose} right "
        "for longer would take too many steps of plain Python. Shorten the duration, or leave out step= "
        "to use the accurate engine."
    )


def _too_coarse(
    system: System, options: Options, truth: TrueMotion, reference: np.ndarray, own: np.ndarray, dt: float
) -> str:
    """Why a dt that was asked for gives an orbit that is not real, if it does."""
    if close_pass := _close_pass(system, reference, dt):
        when, passing, host = close_pass
        return (
            f"{passing} passes too close to {host} {readouts.when(when * dt, options)} for steps this long, "
            "so its path from there on is not a real orbit. Use a smaller dt."
        )
    departure = max(
        min(truth.first_out_of_range(positions, dt), truth.first_off_path(positions, dt))
        for positions in (reference, own)
    )
    if departure.t >= len(truth.offsets) * truth.per_frame:
        return ""
    return (
        f"With steps this long, the path of {system[departure.body].name} is far from its real orbit. Use a smaller dt."
    )


def _close_pass(system: System, positions: np.ndarray, dt: float) -> tuple[int, str, str] | None:
    """The first step that turns a close pass into a slingshot that never happened, and the two bodies' names."""
    found = []
    for i in heaviest(system):
        if system[i].mass == 0:
            break
        apart = np.delete(positions - positions[:, [i]], i, axis=1)
        distance = np.hypot(np.hypot(apart[:-1, :, 0], apart[:-1, :, 1]), system.softening)
        moves = np.linalg.norm(np.diff(apart, axis=0), axis=2)
        # Passes too weak to bend the path do no harm, however coarsely they are stepped.
        rough = (moves > distance / 2) & (system.G * system[i].mass * dt**2 > 1e-3 * moves * distance**2)
        for when, j in np.argwhere(rough)[:1]:
            found.append((int(when), system[int(j + (j >= i))].name, system[i].name))
    return min(found, key=lambda item: item[0], default=None)
