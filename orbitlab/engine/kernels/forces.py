"""Accelerations. Throughout the kernels, a pull is gravity's, and a push is that of an extra force in Python."""

from math import isfinite, sqrt

from .clock import EARLIEST, FAULT, INTERRUPTED, LATEST, NO_VALUE, NOW
from .compiling import call, exact, fast, uint64
from .layout import AX, AY, BX, BY, CARRY, GM, OX, OY, STOP, UX, VX, VY, Array, Force, X, Y


@exact
def separation(there: float, here: float, offset_there: float, offset_here: float) -> float:
    """Positions and offsets are subtracted separately, in exactly this order: close passes need those digits."""
    return (there - here) + (offset_there - offset_here)


@fast
def pull(state: Array, massive: int, softening: float) -> None:
    """The accelerations (BX, BY) of bodies displaced by (OX, OY)."""
    n = uint64(state.shape[1])
    for i in range(n):
        state[BX, i] = state[BY, i] = 0.0
    for i in range(uint64(massive)):
        if state[STOP, 0]:
            return
        x, y, ox, oy, gm = state[X, i], state[Y, i], state[OX, i], state[OY, i], state[GM, i]
        ax = ay = 0.0
        for j in range(i + uint64(1), n):
            dx, dy = separation(state[X, j], x, state[OX, j], ox), separation(state[Y, j], y, state[OY, j], oy)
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
def between(state: Array, row: int, i: int, j: int) -> float:
    """Body j's x or y less body i's, with the digits that were carried."""
    return separation(state[row, j], state[row, i], state[CARRY + row, j], state[CARRY + row, i])


@exact
def quickest_pair(state: Array, massive: int, softening: float) -> tuple[float, int, int]:
    """The shortest time in which any pair falls together or flies past, and that pair."""
    highest, a, b = 0.0, 0, 0
    for i in range(massive):
        for j in range(i + 1, state.shape[1]):
            r2 = between(state, X, i, j) ** 2 + between(state, Y, i, j) ** 2 + softening**2
            v2 = (state[VX, j] - state[VX, i]) ** 2 + (state[VY, j] - state[VY, i]) ** 2
            gm = state[GM, i] + state[GM, j]
            # The square of a pair's rate is max(v2, gm / r) / r2. This test of it needs no root or division.
            if v2 > highest * r2 or gm * gm > (highest * r2) ** 2 * r2:
                highest, a, b = max(v2, gm / sqrt(r2)) / r2, i, j
    return 1 / sqrt(highest), a, b


@exact
def push(state: Array, force: Force, elapsed: float, into: int) -> None:
    """The extra force on bodies displaced by OX and UX, some time into the step, in the two rows from `into`."""
    address, exchange, columns, clock = force
    if clock[FAULT]:
        return
    for i in range(state.shape[1]):
        for c in range(2):
            exchange[0, columns[i], c] = state[X + c, i] + state[OX + c, i]
            exchange[1, columns[i], c] = state[VX + c, i] + state[UX + c, i]
    clock[FAULT] = INTERRUPTED  # the function clears this as its last act
    call(address, max(min(clock[NOW] + elapsed, clock[LATEST]), clock[EARLIEST], 0.0))
    for i in range(state.shape[1]):
        for c in range(2):
            state[into + c, i] = exchange[2, columns[i], c]
            if not isfinite(state[into + c, i]):
                clock[FAULT] = max(clock[FAULT], NO_VALUE)
