"""`clock` is an array of all the single numbers that the loops keep between calls. These are its entries."""

from .compiling import exact
from .layout import Array

NOW, NOW_CARRY = 0, 1  # the time, and what rounding dropped from it
LONGEST = 2  # the longest step that gravity has allowed so far
ALIGNED = 3  # whether two points may still be heading straight at each other
UNTIL = 4  # the time at which to halt
FIRST, SECOND = 5, 6  # the columns of two points that met
NEXT_STEP, LAST_STEP = 7, 8  # with an extra force. Zero is for "not known".
CONTRACTION = 9  # how much a pass over the extra force changes, for each unit that the path has drifted
TINY_STEPS = 10  # how many steps in a row the extra force has made tiny
FAULT = 11  # NO_VALUE or INTERRUPTED, once the extra force has failed
FASTEST = 12  # the highest speed so far
PUSHED = 13  # whether the extra force has been anything but zero, in a step that was taken
EARLIEST, LATEST = 14, 15  # the times between which it may be tried
MAX_STEP, MAX_SHARE = 16, 17  # limits on a step under it: as a time, and as a share of QUICKEST
QUICKEST = 18  # the shortest fall or fly-by time, as of now
COARSEST = 19  # the longest step that has been taken under it
SPIKE_AT = 20  # a time at which a step that was thrown away met a change in it
FORCED_SHARE = 21  # the longest step under it, as a share of QUICKEST, unless the steps are traced
LAST_END = 22  # the time at which the last step that was solved under it ends
DOUBT = 23  # how many times as large CONTRACTION may have grown since it was measured
UNSETTLED = 24  # what the first pass left over in the last step tried, as a multiple of what is allowed
ENTRIES = 25
NO_VALUE, INTERRUPTED = 1, 2


@exact
def add(total: float, carry: float, change: float) -> tuple[float, float]:
    """`total + carry + change`, and the part of it that rounding dropped."""
    change += carry
    new = total + change
    kept = new - total
    return new, (total - (new - kept)) + (change - kept)


@exact
def time_until(t: float, clock: Array) -> float:
    return (t - clock[NOW]) - clock[NOW_CARRY]


@exact
def time_to_halt(clock: Array) -> float:
    """The time until UNTIL, or zero if that is only round-off."""
    left = time_until(clock[UNTIL], clock)
    return left if left > 1e-15 * clock[NOW] else 0.0
