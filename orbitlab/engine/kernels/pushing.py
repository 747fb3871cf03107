"""Works out the extra force along a step. It is forecast first, since a good forecast saves a second pass."""

from .clock import LAST_STEP
from .collocation import PLACES, TO_SERIES, evaluate, reach_node, settle, update_node, weighted_sum
from .compiling import exact
from .forces import pull, push
from .layout import BEND, CHANGE, EXTRA, FORECAST, NODES, TRIED_AT, VX, Array, Bodies, Force

ROUND_OFF = 1e-14  # of the force
FARTHEST = 3  # times the last step. The forecast sees no further.
KEPT_NODES = 8  # the latest, at which a correction leaves the forecast as it is. More would magnify round-off.
SETTLE_BEFORE = (1, 6, 9)  # the nodes at which gravity catches up with the corrections. More would save few calls.
MISS = CHANGE + VX  # a pair of rows: the force at a node, less its forecast


@exact
def largest(state: Array, first: int, pairs: int) -> float:
    """The largest size of any number in these pairs of rows."""
    most = 0.0
    for row in range(first, first + 2 * pairs):
        for i in range(state.shape[1]):
            most = max(most, abs(state[row, i]))
    return most


@exact
def fit_forecast(state: Array) -> None:
    """Fit a series to this step's force. Terms that are only round-off would grow huge beyond it, so they go."""
    round_off = ROUND_OFF * largest(state, EXTRA, 1)
    for term in range(NODES):
        row = FORECAST + 2 * term
        weighted_sum(state, TO_SERIES, term, EXTRA, row)
        if largest(state, row, 1) < round_off:
            state[row : row + 2] = 0.0


@exact
def last_step_in_sight(clock: Array, step: float) -> float:
    """The last step as a multiple of this one, or zero if it is no guide."""
    return clock[LAST_STEP] / step if step < FARTHEST * clock[LAST_STEP] else 0.0


@exact
def forecast_force(state: Array, last_step: float) -> None:
    """Carry the last step's force on into this one. `last_step` is from `last_step_in_sight`."""
    for node in range(NODES):
        if last_step:
            evaluate(state, FORECAST, NODES, 1 + (PLACES[node] + 1) / last_step, CHANGE)
        for c in range(2):
            for i in range(state.shape[1]):
                if node == 0:
                    state[CHANGE + VX + c, i] = state[CHANGE + c, i]
                rise = state[CHANGE + c, i] - state[CHANGE + VX + c, i] if last_step else 0.0
                state[BEND + 2 * node + c, i] = rise
                state[EXTRA + 2 * node + c, i] = state[EXTRA + c, i] + rise


@exact
def correction(place: float, node: int, last_step: float) -> float:
    """The polynomial that is zero at the KEPT_NODES before `node`, of which some may be in the last step."""
    product = 1.0
    for known in range(node - KEPT_NODES, node):
        if known >= 0:
            product *= place - PLACES[known]
        elif last_step:
            product *= place + 1 + (1 - PLACES[NODES - 1 + known]) * last_step
    return product


@exact
def correct_forecast(state: Array, node: int, last_step: float) -> None:
    """Bend the forecast for later nodes, so that it would have had no MISS at this one."""
    here = correction(PLACES[node], node, last_step)
    at_end = largest(state, MISS, 1) * correction(1.0, node, last_step) / here
    if not at_end < largest(state, EXTRA + 2 * node, 1):  # the force is not smooth here
        return
    for later in range(node + 1, NODES):
        weight = correction(PLACES[later], node, last_step) / here
        for c in range(2):
            for i in range(state.shape[1]):
                state[EXTRA + 2 * later + c, i] += weight * state[MISS + c, i]
                state[BEND + 2 * later + c, i] += weight * state[MISS + c, i]


@exact
def push_at(bodies: Bodies, force: Force, step: float, node: int) -> float:
    """Work out the extra force afresh at a node. Returns how much it changed."""
    state, massive, _, softening = bodies
    reach_node(state, step, node, True)
    for row in range(4):
        for i in range(state.shape[1]):
            state[TRIED_AT + 4 * node + row, i] = state[CHANGE + row, i]
    pull(state, massive, softening)
    push(state, force, step * (PLACES[node] + 1) / 2, CHANGE)
    for c in range(2):
        for i in range(state.shape[1]):
            state[MISS + c, i] = state[CHANGE + c, i] - state[EXTRA + 2 * node + c, i]
            state[EXTRA + 2 * node + c, i] = state[CHANGE + c, i]
    update_node(state, node)
    return largest(state, MISS, 1)


@exact
def push_first(bodies: Bodies, force: Force, step: float) -> float:
    """The first pass over the nodes, in which each improves the forecast for the rest. Returns the largest miss."""
    state, massive, _, softening = bodies
    last_step = last_step_in_sight(force[3], step)
    forecast_force(state, last_step)
    miss = 0.0
    for node in range(1, NODES):
        if node in SETTLE_BEFORE:
            settle(state, massive, softening, step)
        miss = max(miss, push_at(bodies, force, step, node))
        correct_forecast(state, node, last_step)
    return miss


@exact
def push_again(bodies: Bodies, force: Force, step: float) -> float:
    """A later pass. Returns the most that the force changed."""
    change = 0.0
    for node in range(1, NODES):
        change = max(change, push_at(bodies, force, step, node))
    return change


@exact
def drift_since_push(state: Array, step: float) -> float:
    """How far the path has moved from where the force was worked out, as a speed."""
    most = 0.0
    for node in range(1, NODES):
        reach_node(state, step, node, True)
        for row in range(4):
            to_speed = 1 / step if row < VX else 1.0
            for i in range(state.shape[1]):
                most = max(most, to_speed * abs(state[CHANGE + row, i] - state[TRIED_AT + 4 * node + row, i]))
    return most
