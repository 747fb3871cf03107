"""A run in progress: it feeds the compiled loops a little work at a time, and merges bodies that touch."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from _orbitlab_base.browser import IN_BROWSER

from .._helpers.arrays import table_of
from ..body import Body
from ..collisions import merge
from ..system import System
from . import batches
from .burns import Burn, checked_burns
from .extra import Extra, ExtraForce
from .kernels import layout, status
from .kernels.advancing import STEP, advance_accurately, advance_by_dt
from .kernels.clock import ALIGNED, ENTRIES, FIRST, LAST_STEP, LONGEST, NOW, SECOND, UNTIL, time_to_halt
from .kernels.contact import join_touching
from .kernels.forces import pull_here
from .kernels.layout import Array
from .kernels.steps import EULER, EULER_CROMER, LEAPFROG, RK4
from .switches import Switches

PULLS_AT_A_TIME = 10_000_000  # some tens of milliseconds, since compiled code ignores Interrupt
PULLS_A_SECOND = 400_000_000  # a guess, for the time left until the first step has been timed
PULLS_A_CALL = 3000  # as long as a call to an extra force takes
MOST_TRACED_STEPS = 2000  # in one call to a loop
FIXED_STEP = {"euler": EULER, "euler-cromer": EULER_CROMER, "leapfrog": LEAPFROG, "rk4": RK4}


class Method(NamedTuple):
    name: str
    dt: float = 0


ACCURATE = Method("accurate")


class Traits(NamedTuple):
    """All of a body but its motion."""

    name: str
    mass: float
    radius: float
    color: Any

    def body(self, motion: list[float]) -> Body:
        x, y, vx, vy = motion
        return Body(self.name, self.mass, x, y, vx, vy, self.radius, self.color)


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


def pack(motions: Array, gm: Array, radii: Array) -> tuple[Array, int, int, np.ndarray]:
    """From (N, 4) motions: the `state`, `massive` and `solid` of layout.py, and which body is in each column."""
    kind = np.where(gm > 0, 0, np.where(radii > 0, 1, 2))  # it pulls, it can only be hit, or neither
    order = np.argsort(kind, kind="stable").astype(np.int64)
    state = np.zeros((layout.ROWS, len(gm)))
    state[:4], state[layout.GM], state[layout.RADIUS] = motions[order].T, gm[order], radii[order]
    solid = int((kind < 2).sum()) if radii.any() else 0
    return state, int((kind == 0).sum()), solid, order


def accelerations(positions: Array, gm: Array, softening: float) -> Array:
    """The (N, 2) accelerations of bodies at these (N, 2) positions."""
    at_rest = np.hstack([positions, np.zeros_like(positions)])
    state, massive, _, order = pack(at_rest, gm, radii=np.zeros(len(gm)))
    pull_here(state, massive, softening)
    return state[[layout.AX, layout.AY]].T[np.argsort(order)]


class Integrator:
    """Runs `system` through `times`, which start at zero. Call `advance` until `done`.

    It also keeps the positions of the `traced` bodies after each of its own steps, which crowd where paths bend.
    """

    def __init__(
        self,
        system: System,
        times: Array,
        method: Method = ACCURATE,
        burns: Iterable[Burn] = (),
        extra: Extra | None = None,
        switches: Iterable[float] | None = None,
        traced: Sequence[int] = (),
    ) -> None:
        self.system, self.method = system, method
        # Gravity runs the same both ways, so going back in time is going forward with velocities reversed.
        self.direction = -1.0 if times[-1] < 0 else 1.0
        self.times = np.abs(times)
        self.clock = np.zeros(ENTRIES)
        self.all_burns = checked_burns(burns, system, times[-1])
        self.extra = None if extra is None else ExtraForce(extra, system.names, self.clock, self.direction)
        self.start = table_of(system)
        self.switches = self.extra and Switches(self.extra, switches, self.start, times[-1], method.dt)
        self.traced = traced
        self.slots = np.full(len(system), -1, dtype=np.int64)  # each body's place among the traced
        self.slots[list(traced)] = range(len(traced))
        self.report: Callable[[float], None] = lambda share: None  # is told how much of the run is done
        self.first_masses, self.first_radii = table_of(system, ("mass", "radius")).T
        self._begin()

    def _begin(self) -> None:
        system = self.system
        self.samples = np.full((2, len(self.times), len(system), 2), np.nan)
        self.filled = 0  # samples
        self.work = 0  # steps times pairs
        self.clock[:] = 0
        self.burns = list(self.all_burns)
        self.events: list[Merger] = []
        self.trace: list[Array] = []
        self.together_until = 0.0  # until this time, all the bodies step together
        self.traits = [Traits(b.name, b.mass, getattr(b, "radius", 0), getattr(b, "color", None)) for b in system]
        if self.switches:
            self.switches.begin()
        motions = self.start * (1, 1, self.direction, self.direction)
        self._pack(motions, system.G * self.first_masses, self.first_radii, np.arange(len(system), dtype=np.int64))

    @property
    def done(self) -> bool:
        return self.filled == len(self.times)

    @property
    def now(self) -> float:
        return self.direction * float(self.clock[NOW])

    @property
    def warning(self) -> str:
        """What the run may have missed of its extra force, or ""."""
        return self.switches.warning() if self.switches else ""

    @property
    def survivors(self) -> np.ndarray:
        """The places in the system of the bodies that have not been absorbed."""
        return np.sort(self.columns)

    def sampled(self) -> tuple[Array, Array]:
        """The (samples, bodies, 2) positions and velocities so far. There is always the first."""
        if not self.filled:
            return self.start[None, :, :2], self.start[None, :, 2:]
        positions, velocities = self.samples[:, : self.filled]
        return positions, velocities if self.direction > 0 else -velocities

    def latest(self) -> tuple[float, Array]:
        """The time reached, and the survivors' x, y, vx and vy there."""
        if self.done:
            return float(self.times[-1]), np.hstack(list(self.samples[:, -1]))[self.survivors]
        return self.now, self.state[:4].T[np.argsort(self.columns)]

    def steps(self) -> tuple[Array, Array]:
        """The time after each traced step, and the (steps, traced bodies, 2) positions."""
        count = len(self.traced)
        rows = np.concatenate(self.trace or [np.zeros((0, 1 + 2 * count))])
        return rows[:, 0], rows[:, 1:].reshape(len(rows), count, 2)

    def quickest(self) -> float:
        """The shortest time in which any pair fell together or flew past, over the traced steps."""
        return float(np.diff(self.steps()[0], prepend=0).min(initial=np.inf)) / STEP

    def extend(self, t: float) -> None:
        """Carry on to one more sample, in place of the samples and steps so far."""
        self.trace = []
        self.times, self.filled, self.samples = np.array([t]), 0, np.full((2, 1, len(self.traits), 2), np.nan)

    def advance(self, allowance: int = PULLS_AT_A_TIME) -> None:
        """Work out about `allowance` pulls between pairs, or fewer if a merger, burn or switch comes first."""
        must_step_together = self.together_until > self.clock[NOW]
        next_switch = self.switches.upcoming[0] if self.switches else np.inf
        self.clock[UNTIL] = min(self._next_burn(), next_switch, self.together_until if must_step_together else np.inf)
        with np.errstate(all="ignore"):  # an extra force's nan or inf gets a message of its own
            if must_step_together or not self._can_batch():
                outcome = self._advance_together(allowance)
            else:
                outcome = self._advance_in_batches()

        self._raise_any_failure(outcome)
        if outcome == status.HALTED:
            self._handle_halt()
        if outcome == status.SWITCHED and self._has_missed_switches():
            self._begin()
        if self.done and self.burns:  # these are due at the very end, so no step is left to reach them
            self._burn_last()
        self.report(self.clock[NOW] / (self.times[-1] or 1))

    def advance_briefly(self, allowance: int) -> None:
        """Spend the allowance in four parts, so that one merger does not end the work."""
        for _ in range(4):
            if not self.done:
                self.advance(allowance // 4)

    def _raise_any_failure(self, outcome: int) -> None:
        if outcome == status.FAILED and self.extra:
            raise self.extra.failure(self.columns)
        if outcome == status.COLLAPSED:
            i, j = int(self.clock[FIRST]), int(self.clock[SECOND])
            if self.extra and self._are_far_apart(i, j):
                raise self.extra.failure(self.columns, "The extra force is enormous beside gravity. Check its units.")
            raise PointsMeet(self.traits[self.columns[i]].name, self.traits[self.columns[j]].name, self.now)
        if not np.isfinite(self.state[: layout.OX]).all():
            raise ValueError("These numbers are too large or too small to compute with. Check their units.")

    def _handle_halt(self) -> None:
        if time_to_halt(self.clock):  # it halted early, so bodies touch
            self._merge()
        elif self.clock[UNTIL] == self._next_burn():
            self._burn()
        elif self.switches:
            self.switches.pass_named_time()
            self._forget_last_step()
        else:
            self.together_until = 0

    def _has_missed_switches(self) -> bool:
        return bool(self.switches and self.switches.must_begin_again(self.state[layout.SWITCHED_AT], self.columns))

    def _are_far_apart(self, i: int, j: int) -> bool:
        """Are two columns still far apart? Then the steps shrank because of their speed, and they have not met."""
        first = abs(self.start[self.columns[i], :2] - self.start[self.columns[j], :2]).max()
        return abs(self.state[:2, i] - self.state[:2, j]).max() > 1e-3 * first

    def _next_burn(self) -> float:
        return self.burns[0].t if self.burns else np.inf

    def _pairs(self, bodies: int) -> int:
        """What one round of pulls costs for so many bodies, counted in pairs."""
        return bodies * (max(self.massive, self.solid) + 3) // 2

    def _advance_together(self, allowance: int) -> int:
        pairs = self._pairs(len(self.columns)) + (PULLS_A_CALL if self.extra else 0)
        pulls = pairs * (30 if self.method == ACCURATE else 2)  # to a step
        budget = 1 + allowance // pulls
        force = self.extra.for_kernels(self.columns) if self.extra else None
        bodies = self.state, self.massive, self.solid, self.system.softening
        sampling = self.times, self.samples, self.columns
        trace, began = self._new_trace(budget), self.clock[NOW]
        if self.method == ACCURATE:
            budget, tracing = len(trace) or budget, (trace, self.slots)
            work = partial(advance_accurately, bodies, self.clock, sampling, self.filled, force, budget, tracing)
        else:
            stepping = FIXED_STEP[self.method.name], self.method.dt, self.clump
            work = partial(advance_by_dt, bodies, self.clock, sampling, self.filled, force, budget, stepping)
        needs_a_thread = pulls >= 4 * PULLS_AT_A_TIME and not IN_BROWSER  # which has none
        outcome, self.filled, steps = self._interruptibly(work, pulls) if needs_a_thread else work()
        # The steps that search for a force's switches have a limit of their own.
        searching = (self.clock[NOW] - began) / self.switches.max_step if self.switches else 0
        self.work += (steps - int(searching)) * pairs
        self._keep(trace[:steps])
        return outcome

    def _new_trace(self, steps: int) -> Array:
        return np.full((min(steps, MOST_TRACED_STEPS) if self.traced else 0, 1 + 2 * len(self.traced)), np.nan)

    def _keep(self, trace: Array) -> None:
        if len(trace):
            self.trace.append(trace)

    def _is_shared(self) -> np.ndarray:
        """For each column, whether every batch needs a copy of it."""
        pulls_or_can_be_hit = np.arange(len(self.columns)) < max(self.massive, self.solid)
        return pulls_or_can_be_hit | (self.slots[self.columns] >= 0)

    def _can_batch(self) -> bool:
        if self.method != ACCURATE or self.extra or not self.massive:
            return False
        return len(self.columns) >= batches.FEWEST_PARTICLES and self._is_shared().sum() <= batches.MOST_SHARED

    def _advance_in_batches(self) -> int:
        """Cross one interval, and return a status. If anything meets, it is left to be crossed again, all together."""
        is_shared = self._is_shared()
        interval, groups = batches.plan(self.state, self.massive, self.system.softening, is_shared)
        self.clock[UNTIL] = min(self.clock[UNTIL], self.clock[NOW] + interval)
        if not interval > 1e-9 * self.clock[NOW]:  # too short for the clock to count, so take one step together
            self.clock[UNTIL] = self._next_burn()
            return self._advance_together(0)
        if not groups:
            self.together_until = self.clock[UNTIL]
            return status.RUNNING
        after, shared = self.state[: layout.GM].copy(), np.flatnonzero(is_shared)
        for batch in [*groups, shared[:0]]:  # the shared bodies go last and alone, and that run of theirs is kept
            members = np.concatenate([shared, batch])
            state, clock = np.zeros((layout.ROWS, len(members))), self.clock.copy()
            state[: layout.AX] = self.state[: layout.AX, members]
            trace = self._new_trace(0 if len(batch) else MOST_TRACED_STEPS)
            bodies = state, self.massive, self.solid, self.system.softening
            sampling = self.times, self.samples, self.columns[members]
            budget, tracing = len(trace) or 10**6, (trace, self.slots)
            outcome, filled, steps = advance_accurately(bodies, clock, sampling, self.filled, None, budget, tracing)
            self.work += steps * self._pairs(len(members))
            has_crossed = outcome == status.HALTED and not time_to_halt(clock)
            if outcome != status.DONE and not has_crossed:
                self.samples[:, self.filled : 1 + np.searchsorted(self.times, clock[UNTIL])] = np.nan
                self.together_until = self.clock[UNTIL]
                return status.RUNNING
            after[:, members] = state[: layout.GM]
        self.state[: layout.GM], self.clock[:], self.filled = after, clock, filled
        self._keep(trace[:steps])
        return outcome

    def has_exceeded(self, work: int, positions: int) -> bool:
        """Has the run passed this many pulls between pairs, or traced more than this many positions?"""
        return self.work > work or sum(map(len, self.trace)) * len(self.traced) > positions

    def _burn_last(self) -> None:
        while self.burns:
            burn = self.burns.pop(0)
            velocity = self.samples[1, -1, self.system.names.index(burn.name)]
            velocity += burn.change(*velocity)

    def _burn(self) -> None:
        burn = self.burns.pop(0)
        for column in np.flatnonzero(self.columns == self.system.names.index(burn.name)):  # none, if it crashed
            self.state[layout.VX : layout.VY + 1, column] += burn.change(*self.state[layout.VX : layout.VY + 1, column])
        self._forget_last_step()

    def _forget_last_step(self) -> None:
        self.clock[ALIGNED] = not self.system.softening
        self.clock[LAST_STEP] = 0
        # A force that is on at the start has switched on. One that jumps with a burn or a merger has not.
        self.state[layout.LAST_PUSH : layout.LAST_PUSH + 2] = np.nan if self.clock[NOW] else 0

    def _interruptibly(self, work: Callable[[], Any], pulls: int) -> Any:
        """When even one step is too long to wait for, take it on a thread that can be told to stop."""
        pool = ThreadPoolExecutor(1)
        future, began, start = pool.submit(work), time.monotonic(), self.clock[NOW]
        try:
            while not wait([future], timeout=0.1).done:
                step_share = min((time.monotonic() - began) * PULLS_A_SECOND / pulls, 1)
                self.report((start + step_share * (self.method.dt or self.clock[LONGEST])) / (self.times[-1] or 1))
            return future.result()
        except BaseException:
            self.state[layout.STOP] = 1
            raise
        finally:
            pool.shutdown(wait=False)

    def _pack(self, motions: Array, gm: Array, radii: Array, columns: np.ndarray) -> None:
        self.state, self.massive, self.solid, order = pack(motions, gm, radii)
        self.columns = columns[order]  # each column's place in the system
        self.clump = np.arange(len(columns), dtype=np.int64)
        self._forget_last_step()

    def _merge(self) -> None:
        state, clump = self.state, self.clump
        join_touching(state, self.solid, clump)
        while (clump != clump[clump]).any():  # until every member points straight at its clump's first
            clump = clump[clump]

        motions, gm, radii = state[:4].T, state[layout.GM], state[layout.RADIUS]
        kept = np.ones(len(clump), dtype=bool)
        for first in np.flatnonzero(np.bincount(clump) > 1):
            members = np.flatnonzero(clump == first).tolist()
            parts = [self.traits[self.columns[i]].body(motions[i].tolist()) for i in members]
            whole = merge(*parts)
            for i, part in zip(members, parts, strict=True):
                if part.name == whole.name:
                    self.traits[self.columns[i]] = Traits(whole.name, whole.mass, whole.radius, whole.color)
                    motions[i] = whole.x, whole.y, whole.vx, whole.vy
                    gm[i], radii[i] = self.system.G * whole.mass, whole.radius
                else:
                    kept[i] = False
                    self.events.append(Merger(self.now, whole.name, part.name))
        self._pack(motions[kept], gm[kept], radii[kept], self.columns[kept])
