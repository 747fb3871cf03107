"""What the loops keep in `state`, and the types of their arguments.

`state` has a column for each body, and the rows named below. Bodies with mass come first, then
massless ones with a radius, then bare test particles, so that loops can stop early.
`massive` counts the first kind. `solid` counts the first two, or is zero if no body has a radius.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]
# An extra force: the address of the function that works it out, the array through which the two talk,
# each column's place in that array, and the clock.
Force = tuple[int, Array, Indices, Array]
Bodies = tuple[Array, int, int, float]  # the state, `massive`, `solid` and the softening
Sampling = tuple[Array, Array, Indices]  # the times wanted, the samples to fill, and each column's place in those

X, Y, VX, VY = 0, 1, 2, 3
CARRY = 4  # rows 4 to 7: what rounding dropped from rows 0 to 3
GM, RADIUS = 8, 9
AX, AY = 10, 11  # the acceleration where the step starts
OX, OY, BX, BY = 12, 13, 14, 15  # an offset from there, and the acceleration at that offset
UX = 16  # rows 16 and 17: an offset in velocity, for an extra force
TRIAL = 18  # rows 18 to 21: one estimate of the change in rows 0 to 3
CHANGE = 22  # rows 22 to 25: the best estimate
STOP = 26  # another thread sets this row to abandon the work

# For collocation. Each of these is a series of pairs of rows, for x and y.
NODES = 14
BEND = 27  # at each node, how far the acceleration is from that at the start
EXTRA = BEND + 2 * NODES  # at each node, the extra force
FORECAST = EXTRA + 2 * NODES  # the extra force over the last step, as a Chebyshev series
TRIED_AT = FORECAST + 2 * NODES  # at each node, two pairs: the CHANGE at which the extra force was worked out
X_SERIES = TRIED_AT + 4 * NODES  # what BEND does to the position, likewise
VX_SERIES = X_SERIES + 2 * (NODES + 2)  # and to the velocity
LAST_PUSH = VX_SERIES + 2 * (NODES + 2)  # one pair: the extra force where the last step ended
SWITCHED_AT = LAST_PUSH + 2  # one row: the time at which it switched within this step
ROWS = SWITCHED_AT + 1
