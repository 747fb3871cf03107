"""A step as a polynomial that meets the law of motion at 14 Lobatto nodes. It gives every moment within the step.

The accelerations at the nodes decide the positions there, and the positions decide the accelerations,
so each is worked out from the other until they settle.
"""

import numpy as np
from numpy.polynomial import chebyshev, legendre

from .compiling import exact, fast, uint64
from .forces import pull
from .layout import AX, BEND, BX, CARRY, CHANGE, EXTRA, NODES, OX, UX, VX, VX_SERIES, X_SERIES, Array

# The step runs from -1 to 1. Each matrix takes values at the nodes.
PLACES = np.array([-1, *legendre.Legendre.basis(NODES - 1).deriv().roots().real, 1])
TO_SERIES = np.linalg.inv(chebyshev.chebvander(PLACES, NODES - 1))
TO_VELOCITY_SERIES = np.vstack([chebyshev.chebint(TO_SERIES, 1, lbnd=-1, scl=0.5), np.zeros(NODES)])  # the integral
TO_POSITION_SERIES = np.ascontiguousarray(chebyshev.chebint(TO_SERIES, 2, lbnd=-1, scl=0.5))  # the second integral
TO_VELOCITY = chebyshev.chebvander(PLACES, NODES + 1) @ TO_VELOCITY_SERIES
TO_POSITION = chebyshev.chebvander(PLACES, NODES + 1) @ TO_POSITION_SERIES

SETTLED = 1e-13  # a sweep that changes an acceleration by less than this share of it leaves only round-off
MOST_SWEEPS = 12


@fast
def weighted_sum(state: Array, weights: Array, which: int, rows: int, into: int) -> None:
    """Sum the nodes' pairs of `rows`, with one row of `weights`."""
    for c in range(2):
        for i in range(uint64(state.shape[1])):
            total = 0.0
            for node in range(NODES):
                total += weights[uint64(which), node] * state[uint64(rows + 2 * node + c), i]
            state[uint64(into + c), i] = total


@fast
def evaluate(state: Array, series: int, terms: int, place: float, into: int) -> None:
    """The value of the Chebyshev series that starts at the row `series`."""
    state[into : into + 2] = 0.0
    before, now = place, 1.0
    for term in range(terms):
        for c in range(2):
            for i in range(uint64(state.shape[1])):
                state[uint64(into + c), i] += now * state[uint64(series + 2 * term + c), i]
        before, now = now, 2 * place * now - before


@exact
def complete_change(state: Array, step: float, t: float) -> None:
    """CHANGE holds the integrals of BEND over a time `t`. Add what constant acceleration would do."""
    for c in range(2):
        for i in range(uint64(state.shape[1])):
            bend = step * step * state[CHANGE + c, i] + t * (state[CARRY + VX + c, i] + 0.5 * t * state[AX + c, i])
            state[CHANGE + c, i] = bend + t * state[VX + c, i]
            state[CHANGE + VX + c, i] = step * state[CHANGE + VX + c, i] + t * state[AX + c, i]


@exact
def reach_node(state: Array, step: float, node: int, with_velocity: bool) -> None:
    """Write the change up to a node into CHANGE, and displace the bodies there."""
    weighted_sum(state, TO_POSITION, node, BEND, CHANGE)
    if with_velocity:
        weighted_sum(state, TO_VELOCITY, node, BEND, CHANGE + VX)
    complete_change(state, step, step * (PLACES[node] + 1) / 2)
    for c in range(2):
        for i in range(uint64(state.shape[1])):
            state[OX + c, i] = state[CARRY + c, i] + state[CHANGE + c, i]
            state[UX + c, i] = state[CARRY + VX + c, i] + state[CHANGE + VX + c, i]


@exact
def update_node(state: Array, node: int) -> bool:
    """Take up the pull in BX and the node's extra force. Returns whether that changed anything."""
    has_changed = False
    for i in range(uint64(state.shape[1])):
        size = abs(state[AX, i]) + abs(state[AX + 1, i]) + abs(state[BX, i]) + abs(state[BX + 1, i])
        for c in range(2):
            bend = state[BX + c, i] + state[EXTRA + 2 * node + c, i] - state[AX + c, i]
            has_changed |= abs(bend - state[BEND + 2 * node + c, i]) > SETTLED * size
            state[BEND + 2 * node + c, i] = bend
    return has_changed


@exact
def settle(state: Array, massive: int, softening: float, step: float) -> None:
    """Bring gravity at the nodes into line with the path, while the extra force is held as it is."""
    for _ in range(MOST_SWEEPS):
        has_changed = False
        for node in range(1, NODES):
            reach_node(state, step, node, False)
            pull(state, massive, softening)
            has_changed |= update_node(state, node)
        if not has_changed:
            return


@exact
def fit_series(state: Array) -> None:
    """Once the nodes have settled, get ready for `reach_moment`."""
    for term in range(NODES + 2):
        weighted_sum(state, TO_POSITION_SERIES, term, BEND, X_SERIES + 2 * term)
        weighted_sum(state, TO_VELOCITY_SERIES, term, BEND, VX_SERIES + 2 * term)


@exact
def reach_moment(state: Array, step: float, t: float) -> None:
    """Write the change over the first `t` of the step into CHANGE."""
    evaluate(state, X_SERIES, NODES + 2, 2 * t / step - 1, CHANGE)
    evaluate(state, VX_SERIES, NODES + 2, 2 * t / step - 1, CHANGE + VX)
    complete_change(state, step, t)
