"""One step: by extrapolation, which is the most accurate for gravity alone, or by a textbook method."""

from math import prod

import numpy as np

from .clock import PUSHED
from .compiling import exact, inlined, uint64
from .forces import pull, push
from .layout import AX, BX, CARRY, CHANGE, EXTRA, OX, TRIAL, UX, VX, Array, Force, X

EULER, EULER_CROMER, LEAPFROG, RK4 = range(4)
KICK_IN_MOVE = (0.0, 1.0, 0.5, 1 / 6)  # for each of those, the share of the first kick that the step's move feels

# Leapfrog's error is a series in the square of its step. These weights cancel the first six terms.
SUBSTEPS = 7
WEIGHTS = np.array(
    [prod(k * k / (k * k - j * j) for j in range(1, SUBSTEPS + 1) if j != k) for k in range(1, SUBSTEPS + 1)]
)


@inlined
def leapfrog_trial(state: Array, massive: int, softening: float, h: float, substeps: int) -> None:
    """Take substeps of length `h`. TRIAL gets only their departure from constant acceleration, which rounds less."""
    n = uint64(state.shape[1])
    for row in range(4):
        for i in range(n):
            state[TRIAL + row, i] = 0.0
    for k in range(1, substeps + 1):
        t = k * h
        for c in range(2):
            for i in range(n):
                state[TRIAL + c, i] += h * state[TRIAL + VX + c, i]
                bend = 0.5 * t * t * state[AX + c, i] + state[TRIAL + c, i]
                state[OX + c, i] = state[CARRY + c, i] + bend + t * state[VX + c, i]
        pull(state, massive, softening)
        kick = h if k < substeps else h / 2
        for c in range(2):
            for i in range(n):
                state[TRIAL + VX + c, i] += kick * (state[BX + c, i] - state[AX + c, i])


@exact
def extrapolate(state: Array, massive: int, softening: float, step: float) -> None:
    """Cross `step` with 1, 2, ... 7 leapfrog substeps, and combine the results into CHANGE."""
    n = uint64(state.shape[1])
    for row in range(4):
        for i in range(n):
            state[CHANGE + row, i] = 0.0
    for substeps in range(1, SUBSTEPS + 1):
        leapfrog_trial(state, massive, softening, step / substeps, substeps)
        for row in range(4):
            for i in range(n):
                state[CHANGE + row, i] += WEIGHTS[substeps - 1] * state[TRIAL + row, i]
    for c in range(2):
        for i in range(n):
            bend = step * (state[CARRY + VX + c, i] + 0.5 * step * state[AX + c, i])
            state[CHANGE + c, i] = state[CHANGE + c, i] + bend + step * state[VX + c, i]
            state[CHANGE + VX + c, i] += step * state[AX + c, i]


@exact
def add_push(state: Array, force: Force, elapsed: float, take: bool) -> None:
    """Add the extra force to BX and BY. PUSHED is set only in a step that will be taken."""
    push(state, force, elapsed, EXTRA)
    clock = force[3]
    for c in range(2):
        for i in range(state.shape[1]):
            state[BX + c, i] += state[EXTRA + c, i]
            if take and state[EXTRA + c, i]:
                clock[PUSHED] = 1


@exact
def add_first_push(state: Array, force: Force, lead: float, take: bool) -> None:
    """Leapfrog's kick comes in mid-step, and keeps its order only if the velocity there is estimated first."""
    state[UX : UX + 2] = 0.0
    if lead:
        push(state, force, lead, EXTRA)
        for c in range(2):
            for i in range(state.shape[1]):
                state[UX + c, i] = lead * (state[BX + c, i] + state[EXTRA + c, i])
    add_push(state, force, lead, take)


@exact
def fixed_step(
    state: Array, massive: int, softening: float, force: Force | None, method: int, h: float, take: bool
) -> None:
    """One step of a textbook method. Unless told to `take` it, this only writes it into CHANGE."""
    n = uint64(state.shape[1])
    lead = h / 2 if method == LEAPFROG else 0.0  # drift, kick, drift
    for c in range(2):
        for i in range(n):
            state[OX + c, i] = lead * state[VX + c, i]
    pull(state, massive, softening)
    if force is not None:
        add_first_push(state, force, lead, take)
    share = KICK_IN_MOVE[method]
    kick = h / 6 if method == RK4 else h
    for c in range(2):
        for i in range(n):
            move, boost = h * (state[VX + c, i] + share * h * state[BX + c, i]), kick * state[BX + c, i]
            if take and method != RK4:
                state[X + c, i], state[VX + c, i] = state[X + c, i] + move, state[VX + c, i] + boost
            else:
                state[CHANGE + X + c, i], state[CHANGE + VX + c, i] = move, boost
    if method == RK4:
        finish_rk4(state, massive, softening, force, h, take)


@inlined
def finish_rk4(state: Array, massive: int, softening: float, force: Force | None, h: float, take: bool) -> None:
    """Add the last three of its four stages to the first, which is in CHANGE. TRIAL keeps each stage's pull."""
    n = uint64(state.shape[1])
    for stage in range(3):
        reach = h if stage == 2 else h / 2
        for c in range(2):
            for i in range(n):
                state[OX + c, i] = reach * (state[VX + c, i] + (h / 2 * state[TRIAL + c, i] if stage else 0.0))
                state[TRIAL + c, i] = state[BX + c, i]
                state[UX + c, i] = reach * state[BX + c, i]
        pull(state, massive, softening)
        if force is not None:
            add_push(state, force, reach, take)
        for c in range(2):
            for i in range(n):
                state[CHANGE + VX + c, i] += (h / 6 if stage == 2 else h / 3) * state[BX + c, i]
                state[CHANGE + c, i] += 0.0 if stage == 2 else h * h / 6 * state[BX + c, i]
    for row in range(4 if take else 0):
        for i in range(n):
            state[row, i] += state[CHANGE + row, i]
