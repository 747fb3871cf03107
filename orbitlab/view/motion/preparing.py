"""From a system and the options of `animate`, to its motion and a view that holds it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...engine import Trajectory
from ...system import as_system
from ..options import choose, framed
from .recording import Recording
from .replaying import SETTLED, replayed
from .simulating import simulated
from .stepping import Step, stepped


def _put_in_view(recording: Recording, shape: tuple[int, int]) -> None:
    points, radii = recording.positions, recording.sizes(0)[1][:, None]
    if recording.right is not None:
        points, radii = recording.right, radii[recording.traced]
    points = np.concatenate([points, points[:1] - radii, points[:1] + radii])
    recording.options = framed(recording.options, points, shape)


def _check_replay(options: list[str]) -> None:
    for option in options:
        if option in SETTLED:
            raise TypeError(
                f"This run is finished, so {option}= cannot change it. Animate run.start, or simulate again."
            )


def prepare(
    bodies: Any,
    step: Step | None,
    given: dict[str, Any],
    guides: str | None = None,
    last: Recording | None = None,
    text: bool = False,
) -> Recording:
    given = dict(given)
    run = bodies if isinstance(bodies, Trajectory) else None
    if run:
        _check_replay([*given, "step"] if step else list(given))
        bodies, given["duration"] = run.start, float(run.t[-1])
    if step is None and "dt" in given:
        raise TypeError("dt is only used with step=. Without it, animate chooses its own accurate steps.")
    system = as_system(bodies, given.pop("G", None)).copy()
    system.view = {"guides": "paths" if step else guides} | system.view
    options = choose(system, given)
    fixed = system.view.keys() | given.keys()

    # While a slider moves, the clock and the camera hold still, or they would hide what the slider does.
    def near(new: float, old: float) -> bool:
        return old / 4 < new < old * 4

    if last and "duration" not in fixed and not options.burns and near(options.duration, last.options.duration):
        options = replace(options, duration=last.options.duration)
    if run:
        recording = replayed(run, system, options)
    else:
        recording = stepped(system, options, step) if step else simulated(system, options)
    _put_in_view(recording, options.grid_shape if text else options.size)
    if last and last.options.center and "extent" not in fixed and near(recording.options.extent, last.options.extent):
        starts_in_view = (abs(recording.positions[0] - last.options.center) < last.options.extent).all()
        if starts_in_view:
            recording.options = replace(
                recording.options, extent=last.options.extent, center=options.center or last.options.center
            )
    return recording
