"""An extra force is known only where it is tried. This decides how finely to try one that switches.

A spell is the time from one switch in the force on a body to the next. Times here run forward from zero.
"""

from collections.abc import Iterable
from math import inf, tau
from typing import Any

import numpy as np

from _orbitlab_base import validation

from .extra import ExtraForce
from .kernels.clock import COARSEST, EARLIEST, FORCED_SHARE, LATEST, MAX_SHARE, MAX_STEP, PUSHED, QUICKEST
from .kernels.forced import SHORT_SHARE
from .kernels.layout import Array, Indices
from .timetable import ROUND_OFF, may_read_time, times_compared

# These are lengths of a step, in fall or fly-by times. A spell that depends on the time may come only once,
# while one that comes with a place can be met on any lap, provided that the steps never keep time with the laps.
TIMED_SHARE, UNTIMED_SHARE = SHORT_SHARE, tau / 4.618034
# The nodes of a step are at most 0.12 of it apart. These are lengths of a step, in spells.
SAFE_STEP = 7  # a longer one could pass over a spell
NEW_STEP = 4  # leaves room for spells to shorten
MOST_STEPS = 100_000  # that a run is given in the search for spells: some seconds
LEAST_SHARE = 0.003  # of the shortest fall or fly-by time, likewise
HOW_TO_NAME = "name the times at which it goes on and off, as in switches=[start, end]"


def _checked_times(switches: Any) -> list[float]:
    if isinstance(switches, str) or not isinstance(switches, Iterable):
        raise TypeError("Give the times at which the force switches as a list, as in switches=[start, end].")
    return [validation.number(t, "Each time in switches") for t in switches]


class Switches:
    def __init__(
        self, force: ExtraForce, named: Iterable[float] | None, start: Array, duration: float, dt: float
    ) -> None:
        """`start` has each body's x, y, vx and vy. `dt` is the step of a method that has a fixed one, or else zero."""
        self.force, self.clock, self.duration = force, force.clock, abs(duration)
        self.given = None if named is None else _checked_times(named)
        self.named = {abs(t) for t in self.given or () if min(0, duration) <= t <= max(0, duration)}
        compared = times_compared(lambda t: force.extra(t, start[:, :2].copy(), start[:, 2:].copy()), duration)
        self.compared = set(map(abs, compared)) - self.named
        self.share = TIMED_SHARE if may_read_time(force.extra) else UNTIMED_SHARE
        self.max_step = self.max_share = inf
        self.too_brief = inf  # the shortest spell that was seen, and could not be searched for
        if named is None and self.duration > 3 * dt:
            force.brief = 1.5 * dt  # so at most two steps in a row felt it

    def begin(self) -> None:
        self.upcoming = [*sorted(self.named | self.compared), inf]
        self.clock[FORCED_SHARE] = self.share
        self.clock[MAX_STEP], self.clock[MAX_SHARE] = self.max_step, self.max_share
        self._enter(-inf)

    def pass_named_time(self) -> None:
        self.force.times_on = None  # a step has ended here, so it did not stretch the spell
        self._enter(self.upcoming.pop(0))

    def _enter(self, start: float) -> None:
        """Up to the next named time, the force is tried just inside the two ends, so < serves as well as <=."""
        self.clock[EARLIEST] = start + ROUND_OFF * self.duration
        self.clock[LATEST] = self.upcoming[0] - ROUND_OFF * self.duration
        # A spell that begins at a named time needs no search. One that the force compared t with may be one of many.
        self.last_switch = np.full(len(self.force.names), start if start in self.compared else np.nan)

    def must_begin_again(self, switched_at: Array, columns: Indices) -> bool:
        """Take in the switches of one step. Could the steps so far have passed over a spell like one just ended?"""
        spells = switched_at - self.last_switch[columns]
        self.last_switch[columns] = np.fmax(switched_at, self.last_switch[columns])
        spell = spells[spells > 10 * ROUND_OFF * self.duration].min(initial=inf)
        if SAFE_STEP * spell >= self.max_step:
            return False
        if NEW_STEP * spell * MOST_STEPS >= self.duration:
            self.clock[MAX_STEP] = self.max_step = NEW_STEP * spell
            return self._could_miss(spell)

        # A spell that comes with a place on an orbit is brief only where the orbit is quick.
        share = spell / self.clock[QUICKEST]
        middle = switched_at[spells == spell][0] - spell / 2
        if NEW_STEP * share < LEAST_SHARE or self.force.differs_at(middle):
            self.too_brief = min(self.too_brief, spell)
        elif SAFE_STEP * share < self.max_share:
            self.max_share = NEW_STEP * share
            return True
        return False

    def _could_miss(self, spell: float) -> bool:
        return self.clock[COARSEST] > SAFE_STEP * spell

    def warning(self) -> str:
        """What the finished run may have missed, or ""."""
        if self._could_miss(self.too_brief):
            return (
                f"The extra force switched twice within a time of {self.too_brief:.3g}, which is too brief to search "
                f"so long a run for. If it does so again, that may have been missed. Shorten the run, or {HOW_TO_NAME}."
            )
        if self.force.times_on:
            return (
                "The extra force was on for only about one step, and a fixed step takes it to last all through that, "
                f"so its push may be far too large. Use a shorter dt, or {HOW_TO_NAME}."
            )
        if self.clock[PUSHED] or self.given == [] or not self.duration:
            return ""
        return (
            "The extra force was zero wherever it was tried, so this run is by gravity alone. If the force acts "
            f"only briefly, {HOW_TO_NAME}, in the same units as the duration. For a control run, write switches=[]."
        )
