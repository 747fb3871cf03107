"""Chooses and solves a step under an extra force, with as few calls to it as will keep the accuracy."""

from math import inf

from . import status
from .clock import (
    COARSEST,
    CONTRACTION,
    DOUBT,
    FASTEST,
    FAULT,
    INTERRUPTED,
    LAST_END,
    LAST_STEP,
    MAX_SHARE,
    MAX_STEP,
    NEXT_STEP,
    NOW,
    PUSHED,
    QUICKEST,
    SPIKE_AT,
    TINY_STEPS,
    UNSETTLED,
    time_to_halt,
    time_until,
)
from .collocation import TO_SERIES, settle, weighted_sum
from .compiling import exact
from .contact import safe_time
from .forces import push
from .layout import AX, BEND, CHANGE, EXTRA, LAST_PUSH, NODES, UX, VX, Array, Bodies, Force
from .pushing import drift_since_push, fit_forecast, largest, push_again, push_first
from .switching import find_spike, find_switches

# These two are shares of the highest speed. The polynomial's last terms bound its error within the step.
ROUGHNESS = 1e-11
LEFT_OVER = 5e-15  # what another pass over the force may be expected to change
MOST_PASSES = 24
UNSETTLED_ORDER = 10  # what the first pass leaves over goes as about this power of the step
WORTH_SHORTENING = 0.55  # a step that needs one pass beats one that needs two, unless it is shorter than this share
ABRUPT = 1e3  # times the roughness allowed. A smooth force seldom overshoots by so much.
HOPELESS = 1e6  # likewise. No further pass would save such a step.
TINY = 1e-7  # of the longest step allowed
INSTANT = 1e-12  # likewise: this is how closely a jump in the force is ever placed
MOST_TINY_STEPS = 1000  # in a row. Finding the moment at which a force switches on takes some twenty.
# An extra force is seen only where it is asked for. So a run has at least this many steps, and more while it is off.
# With round numbers, they could keep time with a force that repeats, and miss it on every round.
FEWEST_STEPS, FEWEST_WHILE_OFF = 49.618034, 999.618034
# A step passes this share of the shortest fall or fly-by time only in a run that still has so many to meet a spell in.
SHORT_SHARE, FEWEST_LONG_STEPS = 0.5, 199.618034


@exact
def push_here(state: Array, force: Force) -> None:
    """After `pull_here`, add the extra force. It is known already if the last step has just ended here."""
    clock = force[3]
    is_known = clock[LAST_STEP] > 0 and abs(clock[LAST_END] - clock[NOW]) < clock[LAST_STEP] / 2
    if not is_known:
        state[UX : UX + 2] = 0.0
        push(state, force, 0.0, EXTRA)
    for c in range(2):
        for i in range(state.shape[1]):
            if is_known:
                state[EXTRA + c, i] = state[LAST_PUSH + c, i]
            state[AX + c, i] += state[EXTRA + c, i]


@exact
def try_step(bodies: Bodies, force: Force, step: float, is_instant: bool) -> float:
    """Solve for a step of this length. Returns its roughness, as a multiple of what is allowed."""
    state, massive, _, softening = bodies
    clock = force[3]
    # An old measurement is trusted a little less at each step. Zero stands for none.
    clock[CONTRACTION], clock[DOUBT] = clock[CONTRACTION] or 1.0, 1.1 * clock[DOUBT] or 1.0
    last_change = drift = inf
    for passes in range(MOST_PASSES):
        change = step * (push_again(bodies, force, step) if passes else push_first(bodies, force, step))
        if clock[FAULT]:
            return inf
        settle(state, massive, softening, step)
        # Bodies that have come to rest still have round-off in their forces, so their old speed counts a little.
        speed = 1e-280 + 0.01 * clock[FASTEST] + largest(state, VX, 1)
        speed += step * (largest(state, AX, 1) + largest(state, EXTRA, NODES))
        if not speed + largest(state, BEND, NODES) < inf:
            return inf
        weighted_sum(state, TO_SERIES, NODES - 2, BEND, CHANGE)
        weighted_sum(state, TO_SERIES, NODES - 1, BEND, CHANGE + VX)
        roughness = step * largest(state, CHANGE, 2) / (ROUGHNESS * speed)
        if passes:
            clock[CONTRACTION], clock[DOUBT] = min(max(change / drift, 1e-5), 1.0), 1.0
        drift = drift_since_push(state, step)
        if not passes:
            clock[UNSETTLED] = drift * clock[CONTRACTION] / (LEFT_OVER * speed)
        if drift * min(clock[CONTRACTION] * clock[DOUBT], 1.0) <= LEFT_OVER * speed:
            return roughness
        if roughness > HOPELESS and not is_instant:
            return inf
        if passes > 1 and change > 0.9 * last_change:  # round-off in the force itself, or else too long a step
            return roughness if change <= ROUGHNESS * speed else inf
        last_change = change
    return inf


@exact
def longest_smooth_step(bodies: Bodies, force: Force, longest: float, limit: float) -> float:
    """Solve for the longest step that will do, up to `limit`, and return it. Zero if none will."""
    state, clock = bodies[0], force[3]
    clock[FASTEST] = max(clock[FASTEST], largest(state, VX, 1))
    while True:
        wanted = min(clock[NEXT_STEP] or longest, longest)
        to_spike = clock[SPIKE_AT] - clock[NOW]  # a step ends there, or shorter ones might pass over what was seen
        step = min(wanted, limit, to_spike if to_spike > TINY * wanted + 1e-15 * clock[NOW] else inf)
        is_instant = step < INSTANT * longest
        roughness = try_step(bodies, force, step, is_instant)
        growth = min(max(0.85 * roughness ** (-1 / NODES), 0.25), 4.0) if roughness else 4.0
        crosses_a_jump = is_instant and roughness < inf  # no shorter step would be smoother
        if roughness <= 1 or crosses_a_jump:
            break
        # A force may have no value where a step that is too long would stray, such as underground.
        if clock[FAULT] == INTERRUPTED or step < 1e-14 * longest:
            return 0.0
        if roughness > ABRUPT and not clock[FAULT]:
            clock[SPIKE_AT] = clock[NOW] + find_spike(state, step)
        clock[FAULT], clock[NEXT_STEP], clock[LAST_STEP] = 0, step * min(growth, 0.7), 0

    for_one_pass = 0.8 * clock[UNSETTLED] ** (-1 / UNSETTLED_ORDER)
    if for_one_pass > WORTH_SHORTENING * min(growth, longest / step):
        growth = min(growth, for_one_pass)
    clock[NEXT_STEP], clock[LAST_STEP] = max(step * growth, wanted if step < wanted else 0.0), step
    clock[COARSEST], clock[PUSHED] = max(clock[COARSEST], step), clock[PUSHED] or largest(state, EXTRA, NODES)
    clock[TINY_STEPS] = clock[TINY_STEPS] + 1 if wanted < TINY * longest else 0
    fit_forecast(state)
    return step if clock[TINY_STEPS] < MOST_TINY_STEPS else 0.0


@exact
def solve_forced_step(
    bodies: Bodies, force: Force, quickest: float, share: float, duration: float
) -> tuple[int, float]:
    """Solve for a step of up to a `share` of `quickest`. Returns a status, and the step: zero if it is time to halt."""
    state, _, solid, _ = bodies
    clock = force[3]
    push_here(state, force)
    if clock[FAULT]:
        return status.FAILED, 0.0
    fewest = FEWEST_STEPS if largest(state, EXTRA, 1) else FEWEST_WHILE_OFF
    lengthened = min(share * quickest, duration / FEWEST_LONG_STEPS)
    longest = min(max(min(share, SHORT_SHARE) * quickest, lengthened), duration / fewest)
    to_end = max(time_until(duration, clock), 0.0)
    limit = min(longest, time_to_halt(clock), to_end, clock[MAX_STEP], clock[MAX_SHARE] * quickest)
    limit = safe_time(state, solid, limit)
    if not limit:
        return status.RUNNING, 0.0
    if quickest < clock[QUICKEST]:  # as bodies close in, a step as long as the last would be thrown away
        clock[NEXT_STEP] *= quickest / clock[QUICKEST]
    step = longest_smooth_step(bodies, force, longest, limit)
    if not step:
        return status.FAILED, 0.0
    clock[QUICKEST], clock[LAST_END] = quickest, clock[NOW] + step
    return status.SWITCHED if find_switches(state, clock, step, longest) else status.RUNNING, step
