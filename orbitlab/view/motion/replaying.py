"""The motion of a run that simulate has already made."""

from dataclasses import replace
from math import ceil

import numpy as np

from orbitlab_player.limits import MAX_FRAMES

from ..._helpers.arrays import as_complex
from ...engine import Trajectory
from ...system import System
from ..options import Options, traced
from .recording import Recording

FIXED_BY_A_RUN = ("step", "duration", "dt", "G", "burns", "extra", "switches", "soften")
STRAY = 0.05  # of the way from one sample to the next: how far a path may be from what its velocities suggest


def replayed(run: Trajectory, system: System, options: Options) -> Recording:
    """Frames are every so many of its samples, and trails go through all of them."""
    gaps = len(run.t) - 1
    stride = max(round(gaps / options.frames), ceil(gaps / MAX_FRAMES))
    shown = np.unique([*range(0, gaps, stride), gaps])
    chosen = traced(system, options)
    remark = f"This run's {len(run.t):,} samples are too few to show its paths. Give simulate more, as samples=."
    return Recording(
        system=system,
        options=replace(options, frames=len(shown) - 1, burns=run.burns, extra=run.extra),
        t=run.t[shown],
        positions=run.positions[shown],
        velocities=run.velocities[shown],
        traced=chosen,
        step_t=abs(run.t),
        step_positions=run.positions[:, chosen],
        events=run.events,
        remark=remark if _cuts_corners(run, chosen) else "",
    )


def _cuts_corners(run: Trajectory, bodies: list[int]) -> bool:
    places, moves = as_complex(run.positions[:, bodies]), as_complex(run.velocities[:, bodies]) * run.t[1]
    lengths = np.maximum(abs(moves[:-1]), abs(moves[1:]))
    bends = abs(np.diff(places, axis=0) - (moves[:-1] + moves[1:]) / 2) > STRAY * lengths
    often_bends = bool((bends.mean(axis=0) > 0.1).any())
    is_undersampled = often_bends and run.method == "accurate"  # a fixed step may put corners in the path itself
    return len(run.t) < 10 or is_undersampled
