"""The compiled loops. They share one file because numba's cache notices changes only in a function's own.

`state` has a column for each body, and the rows named below. Bodies with mass come first, then
massless ones with a radius, then bare test particles, so that loops can stop early.
"""

from math import inf, prod, sqrt

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

Array = NDArray[np.float64]

X, Y, VX, VY = 0, 1, 2, 3
CARRY = 4  # rows 4 to 7: what rounding dropped from rows 0 to 3
GM, RADIUS = 8, 9
AX, AY = 10, 11  # the acceleration where the step starts
OX, OY, BX, BY = 12, 13, 14, 15  # an offset from there, and the acceleration at that offset
TRIAL = 16  # rows 16 to 19: one estimate of the change in rows 0 to 3
CHANGE = 20  # rows 20 to 23: the best estimate
ROWS = 24

NOW, NOW_CARRY, LONGEST = 0, 1, 2  # entries of `clock`
RUNNING, DONE, TOUCHING, COLLAPSED = 0, 1, 2, 3

STEP = 0.15  # of the shortest fall time or fly-by time of any pair
COLLAPSE = 3e-14  # of the longest step so far. Closer passes than this lose the orbit to round-off.
SKIN = 1 + 1e-10  # bodies touch at this multiple of their summed radii

# Leapfrog's error is a series in the square of its step. These weights cancel the first six terms.
SUBSTEPS = 7
WEIGHTS = np.array(
    [prod(k * k / (k * k - j * j) for j in range(1, SUBSTEPS + 1) if j != k) for k in range(1, SUBSTEPS + 1)]
)

exact = njit(cache=True, error_model="numpy")
fast = njit(cache=True, error_model="numpy", fastmath={"contract", "arcp", "nsz"})


@fast
def pull(state: Array, massive: int, softening: float) -> None:
    """The accelerations (BX, BY) of bodies displaced by (OX, OY)."""
    n = uint64(state.shape[1])
    for i in range(n):
        state[BX, i] = state[BY, i] = 0.0
    for i in range(uint64(massive)):
        x, y, ox, oy, gm = state[X, i], state[Y, i], state[OX, i], state[OY, i], state[GM, i]
        ax = ay = 0.0
        for j in range(i + uint64(1), n):
            # Positions and offsets are subtracted separately: close passes need those digits.
            dx = (state[X, j] - x) + (state[OX, j] - ox)
            dy = (state[Y, j] - y) + (state[OY, j] - oy)
            r2 = dx * dx + dy * dy + softening * softening
            per_gm = 1 / (r2 * sqrt(r2))
            ax += state[GM, j] * per_gm * dx
            ay += state[GM, j] * per_gm * dy
            state[BX, j] -= gm * per_gm * dx
            state[BY, j] -= gm * per_gm * dy
        state[BX, i] += ax
        state[BY, i] += ay


@exact
def pull_here(state: Array, massive: int, softening: float) -> None:
    """The accelerations (AX, AY) of the bodies where they stand."""
    for i in range(state.shape[1]):
        state[OX, i], state[OY, i] = state[CARRY + X, i], state[CARRY + Y, i]
    pull(state, massive, softening)
    for i in range(state.shape[1]):
        state[AX, i], state[AY, i] = state[BX, i], state[BY, i]


@exact
def extrapolate(state: Array, massive: int, softening: float, step: float) -> None:
    """Cross `step` with 1, 2, ... 7 leapfrog substeps, and combine the results into CHANGE."""
    n = uint64(state.shape[1])
    for row in range(4):
        for i in range(n):
            state[CHANGE + row, i] = 0.0
    for substeps in range(1, SUBSTEPS + 1):
        h = step / substeps
        # TRIAL holds only the departure from constant acceleration, which is small and so rounds less.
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
        for row in range(4):
            for i in range(n):
                state[CHANGE + row, i] += WEIGHTS[substeps - 1] * state[TRIAL + row, i]
    for c in range(2):
        for i in range(n):
            bend = step * (state[CARRY + VX + c, i] + 0.5 * step * state[AX + c, i])
            state[CHANGE + c, i] = state[CHANGE + c, i] + bend + step * state[VX + c, i]
            state[CHANGE + VX + c, i] += step * state[AX + c, i]


@exact
def between(state: Array, row: int, i: int, j: int) -> float:
    return (state[row, j] - state[row, i]) + (state[CARRY + row, j] - state[CARRY + row, i])


@exact
def quickest_pair(state: Array, massive: int, softening: float) -> tuple[float, int, int]:
    """The shortest time in which any pair falls together or flies past, and that pair."""
    highest, a, b = 0.0, 0, 0
    for i in range(massive):
        for j in range(i + 1, state.shape[1]):
            r2 = between(state, X, i, j) ** 2 + between(state, Y, i, j) ** 2 + softening**2
            v2 = (state[VX, j] - state[VX, i]) ** 2 + (state[VY, j] - state[VY, i]) ** 2
            gm = state[GM, i] + state[GM, j]
            if v2 > highest * r2 or gm * gm > (highest * r2) ** 2 * r2:
                highest, a, b = max(v2, gm / sqrt(r2)) / r2, i, j
    return 1 / sqrt(highest), a, b


@exact
def gap(state: Array, i: int, j: int) -> tuple[float, float]:
    """The distance between two bodies' centers, and whether they touch (zero or less) or not."""
    r = sqrt(between(state, X, i, j) ** 2 + between(state, Y, i, j) ** 2)
    reach = state[RADIUS, i] + state[RADIUS, j]
    return r, r - SKIN * reach if reach else inf


@exact
def safe_time(state: Array, solid: int, limit: float) -> float:
    """A time, up to `limit`, within which no two bodies can touch. Zero if some already do."""
    for i in range(solid):
        for j in range(i + 1, state.shape[1]):
            if state[RADIUS, i] + state[RADIUS, j] == 0:
                continue
            r, clear = gap(state, i, j)
            if clear <= 0:
                return 0.0
            clear = r - state[RADIUS, i] - state[RADIUS, j]
            dvx, dvy = state[VX, j] - state[VX, i], state[VY, j] - state[VY, i]
            closing = -(between(state, X, i, j) * dvx + between(state, Y, i, j) * dvy) / r
            # Twice the present relative acceleration allows for its growth during the step.
            a = 2 * (abs(state[AX, j] - state[AX, i]) + abs(state[AY, j] - state[AY, i]))
            if closing <= 0 and a == 0 or limit * (closing + 0.5 * a * limit) <= clear:
                continue
            root = sqrt(closing * closing + 2 * a * clear)
            limit = 2 * clear / (closing + root) if closing > 0 else (root - closing) / a
    return limit


@exact
def touching(state: Array, solid: int) -> list[tuple[int, int]]:
    return [(i, j) for i in range(solid) for j in range(i + 1, state.shape[1]) if gap(state, i, j)[1] <= 0]


@exact
def add(total: float, carry: float, change: float) -> tuple[float, float]:
    """`total + carry + change`, and the part of it that rounding dropped."""
    change += carry
    new = total + change
    kept = new - total
    return new, (total - (new - kept)) + (change - kept)


@exact
def advance(
    state: Array, massive: int, solid: int, softening: float, clock: Array,
    times: Array, sample: int, samples: Array, columns: NDArray[np.int64], budget: int, trace: Array,
) -> tuple[int, int, int]:  # fmt: skip
    """Take about `budget` steps, filling `samples` from index `sample` on, as their `times` go by.

    If `trace` has rows, each step writes its time and positions into one.
    Returns why it stopped, the next sample's index, and the number of steps taken.
    """
    n, steps = state.shape[1], 0
    while budget > 0:
        pull_here(state, massive, softening)
        step = STEP * quickest_pair(state, massive, softening)[0]
        if not step > COLLAPSE * clock[LONGEST]:
            return COLLAPSED if safe_time(state, solid, 1.0) else TOUCHING, sample, steps
        step = min(step, times[-1])
        clock[LONGEST] = max(clock[LONGEST], step)
        step = safe_time(state, solid, step)

        # A sample is reached by a side step that is thrown away, so samples never alter the run.
        while True:
            ahead = (times[sample] - clock[NOW]) - clock[NOW_CARRY]
            if ahead > step:
                break
            extrapolate(state, massive, softening, ahead)
            for row in range(4):
                for i in range(n):
                    change = state[CARRY + row, i] + state[CHANGE + row, i]
                    samples[row // 2, sample, columns[i], row % 2] = state[row, i] + change
            sample, budget = sample + 1, budget - 1
            if sample == len(times):
                return DONE, sample, steps
            if budget <= 0:
                return RUNNING, sample, steps
        if step == 0:
            return TOUCHING, sample, steps

        extrapolate(state, massive, softening, step)
        for row in range(4):
            for i in range(n):
                state[row, i], state[CARRY + row, i] = add(state[row, i], state[CARRY + row, i], state[CHANGE + row, i])
        clock[NOW], clock[NOW_CARRY] = add(clock[NOW], clock[NOW_CARRY], step)
        if len(trace):
            trace[steps, 0] = clock[NOW]
            for i in range(n):
                trace[steps, 1 + 2 * columns[i]], trace[steps, 2 + 2 * columns[i]] = state[X, i], state[Y, i]
        steps, budget = steps + 1, budget - 1
    return RUNNING, sample, steps
