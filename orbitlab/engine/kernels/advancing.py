"""Takes step after step, and fills in the samples as their times go by."""

from math import inf

from . import status
from .clock import ALIGNED, FAULT, FIRST, FORCED_SHARE, LONGEST, NOW, NOW_CARRY, SECOND, add, time_to_halt, time_until
from .collocation import fit_series, reach_moment, reach_node, settle
from .compiling import exact, inlined, uint64
from .contact import first_contact, points_meet, safe_time
from .forced import solve_forced_step
from .forces import pull_here, quickest_pair
from .layout import BEND, CARRY, CHANGE, NODES, Array, Bodies, Force, Indices, Sampling, X, Y
from .steps import extrapolate, fixed_step

STEP = 0.15  # of the shortest fall time or fly-by time of any pair
COLLAPSE = 3e-14  # of the longest step so far. Closer passes than this lose the orbit to round-off.
MANY_SAMPLES = 12  # with more than this in a step, one polynomial costs less than a side step to each


@exact
def record(state: Array, sampling: Sampling, sample: int, with_change: bool) -> None:
    """Fill one sample from the state, with CHANGE added if asked."""
    _, samples, columns = sampling
    for i in range(uint64(state.shape[1])):
        column = uint64(columns[i])
        for row in range(4):
            change = state[CARRY + row, i] + state[CHANGE + row, i] if with_change else 0.0
            samples[row // 2, uint64(sample), column, row % 2] = state[row, i] + change


@exact
def sample_polynomial(state: Array, step: float, clock: Array, sampling: Sampling, sample: int, end: int) -> int:
    """Fill the samples before `end` that fall in a step whose nodes have settled. Returns the next one's index."""
    times = sampling[0]
    if time_until(times[sample], clock) <= step:
        fit_series(state)
    while sample < end and time_until(times[sample], clock) <= step:
        ahead = time_until(times[sample], clock)
        reach_moment(state, step, ahead)
        record(state, sampling, sample, ahead != 0)
        sample += 1
    return sample


@inlined
def sample_by_side_steps(bodies: Bodies, step: float, clock: Array, sampling: Sampling, sample: int) -> int:
    """Reach each sample in this step by a shorter step that is thrown away. Returns the next one's index."""
    state, massive, _, softening = bodies
    times = sampling[0]
    while sample < len(times) and time_until(times[sample], clock) <= step:
        ahead = time_until(times[sample], clock)
        if ahead > 0:
            extrapolate(state, massive, softening, ahead)
        record(state, sampling, sample, ahead > 0)
        sample += 1
    return sample


@inlined
def apply_change(state: Array, clock: Array, step: float) -> None:
    for row in range(4):
        for i in range(uint64(state.shape[1])):
            state[row, i], state[CARRY + row, i] = add(state[row, i], state[CARRY + row, i], state[CHANGE + row, i])
    clock[NOW], clock[NOW_CARRY] = add(clock[NOW], clock[NOW_CARRY], step)


@exact
def write_trace(row: Array, t: float, state: Array, slots: Indices, columns: Indices) -> None:
    """The row gets the time, and then the x and y of each body that has a slot."""
    row[0] = t
    for i in range(state.shape[1]):
        slot = slots[columns[i]]
        if slot >= 0:
            row[1 + 2 * slot], row[2 + 2 * slot] = state[X, i], state[Y, i]


@exact
def advance_accurately(
    bodies: Bodies,
    clock: Array,
    sampling: Sampling,
    sample: int,
    force: Force | None,
    budget: int,
    tracing: tuple[Array, Indices],
) -> tuple[int, int, int]:
    """Take about `budget` steps, filling the samples from index `sample` on. Samples never alter the run.

    `tracing` is an array with a row for each step, or with none, and each body's slot in such a row.
    Returns its status, the next sample's index, and the number of steps taken.
    """
    state, massive, solid, softening = bodies
    times, _, columns = sampling
    trace, slots = tracing
    steps, outcome, last = 0, status.RUNNING, len(times) - 1
    while budget > 0 and outcome == status.RUNNING:
        pull_here(state, massive, softening)
        quickest, clock[FIRST], clock[SECOND] = quickest_pair(state, massive, softening)
        if not STEP * quickest > COLLAPSE * clock[LONGEST]:
            return status.COLLAPSED if safe_time(state, solid, 1.0) else status.HALTED, sample, steps
        longest = min(STEP * quickest, times[-1])
        clock[LONGEST] = max(clock[LONGEST], longest)

        if force is None:
            step = safe_time(state, solid, min(longest, time_to_halt(clock)))
            beyond_many = sample + MANY_SAMPLES
            has_many_samples = beyond_many < last and time_until(times[beyond_many], clock) <= step
            if step and has_many_samples:
                state[BEND : BEND + 2 * NODES] = 0.0
                settle(state, massive, softening, step)
                sample = sample_polynomial(state, step, clock, sampling, sample, last)
        else:
            share = STEP if len(trace) else clock[FORCED_SHARE]
            outcome, step = solve_forced_step(bodies, force, quickest, share, times[-1])
            if outcome == status.FAILED:
                return outcome, sample, steps
            sample = sample_polynomial(state, step, clock, sampling, sample, len(times)) if step else sample
        next_sample = sample_by_side_steps(bodies, step, clock, sampling, sample)
        sample, budget = next_sample, budget - (next_sample - sample)
        if sample == len(times) or step == 0:
            return status.DONE if sample == len(times) else status.HALTED, sample, steps

        if force is None:
            extrapolate(state, massive, softening, step)
        else:
            reach_node(state, step, NODES - 1, True)
        apply_change(state, clock, step)
        if len(trace):
            write_trace(trace[steps], clock[NOW], state, slots, columns)
        steps, budget = steps + 1, budget - 1
    return outcome, sample, steps


@inlined
def try_for_contact(
    bodies: Bodies, clock: Array, force: Force | None, method: int, step: float, clump: Indices
) -> tuple[int, float]:
    """Try a fixed step without taking it. Returns a status, and the share of the step at which bodies touch."""
    state, massive, solid, softening = bodies
    fixed_step(state, massive, softening, force, method, step, False)
    if clock[FAULT]:
        return status.FAILED, inf
    share = first_contact(state, solid, clump)
    if share > 1 and clock[ALIGNED] and points_meet(state, massive, clock):
        return status.COLLAPSED, share
    return status.RUNNING, share


@exact
def advance_by_dt(
    bodies: Bodies,
    clock: Array,
    sampling: Sampling,
    sample: int,
    force: Force | None,
    budget: int,
    stepping: tuple[int, float, Indices],
) -> tuple[int, int, int]:
    """Like `advance_accurately`, with a fixed step. A step in which bodies touch is cut short there.

    `stepping` is the method, its dt, and the array in which touching bodies are joined into clumps.
    """
    state, massive, solid, softening = bodies
    method, dt, clump = stepping
    times, steps = sampling[0], 0
    round_off = 1e-9 * min(dt, times[-1]) + 4e-16 * times[-1]  # a sample this near the end of a step is at it
    while budget > 0 and sample < len(times):
        ahead = time_until(times[sample], clock)
        if ahead <= round_off:
            record(state, sampling, sample, False)
            sample += 1
            continue

        step, share = min(dt, time_until(times[-1], clock), time_to_halt(clock)), inf
        if step == 0:
            return status.HALTED, sample, steps
        if solid or clock[ALIGNED]:
            outcome, share = try_for_contact(bodies, clock, force, method, step, clump)
            if outcome != status.RUNNING:
                return outcome, sample, steps
            step *= min(share, 1.0)

        while ahead < step - round_off:  # a side step to each sample within this step
            fixed_step(state, massive, softening, force, method, ahead, False)
            record(state, sampling, sample, True)
            sample, budget = sample + 1, budget - 1
            if clock[FAULT] or budget <= 0:
                return status.FAILED if clock[FAULT] else status.RUNNING, sample, steps
            ahead = time_until(times[sample], clock)

        fixed_step(state, massive, softening, force, method, step, True)
        if clock[FAULT]:
            return status.FAILED, sample, steps
        clock[NOW], clock[NOW_CARRY] = add(clock[NOW], clock[NOW_CARRY], step)
        steps, budget = steps + 1, budget - 1
        if share <= 1:
            return status.HALTED, sample, steps
    return status.DONE if sample == len(times) else status.RUNNING, sample, steps
