"""A run in progress: it feeds the compiled loops a little work at a time, and merges bodies that touch."""

from dataclasses import dataclass

import numpy as np

from ..collisions import clumps, merge
from ..gravity import System, as_body
from . import kernels
from .kernels import Array

PAIRS_AT_A_TIME = 200_000  # steps times pairs: some tens of milliseconds. Compiled code ignores Interrupt.


@dataclass(frozen=True)
class Merger:
    """At time `t`, the body named `absorbed` became part of `survivor`."""

    t: float
    survivor: str
    absorbed: str


class PointsMeet(ValueError):
    """Two bodies came too close for their orbit to be followed."""

    def __init__(self, a: str, b: str, t: float) -> None:
        self.a, self.b, self.t = a, b, t
        super().__init__(self.at(f"at t = {t:.6g}"))

    def at(self, when: str) -> str:
        return (
            f"{self.a} and {self.b} fall onto the same point {when}, where the pull between them is "
            "infinite. Give them a radius, so that they merge, or give the System some softening."
        )


def pack(table: Array) -> tuple[Array, int, int, np.ndarray]:
    """From rows x, y, vx, vy, GM and radius: the kernels' state, how many bodies pull, how many can be
    hit, and the table's column for each of the state's."""
    rank = np.where(table[4] > 0, 0, np.where(table[5] > 0, 1, 2))
    order = np.argsort(rank, kind="stable").astype(np.int64)
    state = np.zeros((kernels.ROWS, table.shape[1]))
    state[[0, 1, 2, 3, kernels.GM, kernels.RADIUS]] = table[:, order]
    solid = int((rank < 2).sum()) if table[5].any() else 0
    return state, int((rank == 0).sum()), solid, order


def accelerations(positions: Array, gm: Array, softening: float) -> Array:
    """The (N, 2) accelerations of bodies at these (N, 2) positions."""
    table = np.zeros((6, len(gm)))
    table[:2], table[4] = positions.T, gm
    state, massive, _, order = pack(table)
    kernels.pull_here(state, massive, softening)
    return state[[kernels.AX, kernels.AY]].T[np.argsort(order)]


class Flight:
    """Runs `system` through `times`, which start at zero. Call `advance` until `done`.

    With `trace`, it also keeps the positions after each of its own steps, which crowd where paths bend.
    """

    def __init__(self, system: System, times: Array, trace: bool = False) -> None:
        self.system = system
        # Gravity runs the same both ways, so going back in time is going forward with velocities reversed.
        self.direction = -1.0 if times[-1] < 0 else 1.0
        self.times = np.abs(times)
        self.samples = np.full((2, len(times), len(system), 2), np.nan)
        self.filled = self.work = 0
        self.clock = np.zeros(3)
        self.events: list[Merger] = []
        self.trace: list[Array] | None = [] if trace else None
        self.alive = dict(enumerate(map(as_body, system)))
        for body in self.alive.values() if self.direction < 0 else ():
            body.vx, body.vy = -body.vx, -body.vy
        self._pack()

    @property
    def done(self) -> bool:
        return self.filled == len(self.times)

    @property
    def now(self) -> float:
        return self.direction * float(self.clock[kernels.NOW])

    def advance(self) -> None:
        n = len(self.alive)
        pairs = n * (max(self.massive, self.solid) + 1) // 2 + 4
        budget = 1 + PAIRS_AT_A_TIME // pairs
        trace = np.full((0 if self.trace is None else min(budget, 2000), 1 + 2 * len(self.system)), np.nan)
        status, self.filled, steps = kernels.advance(
            self.state, self.massive, self.solid, self.system.softening, self.clock,
            self.times, self.filled, self.samples, self.columns, len(trace) or budget, trace,
        )  # fmt: skip
        self.work += steps * pairs
        if self.trace is not None:
            self.trace.append(trace[:steps])
        if not np.isfinite(self.state[kernels.CHANGE :]).all():
            raise ValueError("These numbers are too large or too small to compute with. Check their units.")
        if status == kernels.TOUCHING:
            self._merge()
        elif status == kernels.COLLAPSED:
            _, i, j = kernels.quickest_pair(self.state, self.massive, self.system.softening)
            raise PointsMeet(self.alive[self.columns[i]].name, self.alive[self.columns[j]].name, self.now)

    def _pack(self) -> None:
        rows = [(b.x, b.y, b.vx, b.vy, self.system.G * b.mass, b.radius) for b in self.alive.values()]
        self.state, self.massive, self.solid, order = pack(np.array(rows).T)
        self.columns = np.array(list(self.alive), dtype=np.int64)[order]

    def _merge(self) -> None:
        for column, values in zip(self.columns.tolist(), self.state[:4].T.tolist(), strict=True):
            body = self.alive[column]
            body.x, body.y, body.vx, body.vy = values
        for clump in clumps(kernels.touching(self.state, self.solid)):
            parts = {i: self.alive[i] for i in self.columns[clump].tolist()}
            merged = merge(*parts.values())
            for i, part in parts.items():
                if part.name == merged.name:
                    self.alive[i] = merged
                else:
                    del self.alive[i]
                    self.events.append(Merger(self.now, merged.name, part.name))
        self._pack()
