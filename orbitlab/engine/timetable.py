"""Finds out from an extra force itself whether it depends on the time, and at which times it may switch."""

import dis
from collections.abc import Callable
from contextlib import suppress
from inspect import isfunction
from numbers import Real
from typing import Any

import numpy as np

MOST_TIMES = 1000


def may_read_time(extra: Callable[..., Any]) -> bool:
    """False only for a plain function that never mentions its first argument."""
    if not isfunction(extra) or not extra.__code__.co_argcount:
        return True
    name = extra.__code__.co_varnames[0]
    on_variables = [each for each in dis.get_instructions(extra) if each.opcode in dis.haslocal + dis.hasfree]
    return any(name in each.argrepr.split(", ") for each in on_variables)


def _noting(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def noted(time: "WatchedTime", other: Any) -> Any:
        if isinstance(other, Real):
            time.compared_with.add(float(other))
        return compare(time, other)

    return noted


class WatchedTime(np.float64):
    """A time that notes the numbers that it is compared with. As NumPy's float, it is asked first from either side."""

    compared_with: set[float]
    __lt__, __le__ = _noting(np.float64.__lt__), _noting(np.float64.__le__)
    __gt__, __ge__ = _noting(np.float64.__gt__), _noting(np.float64.__ge__)


def times_compared(force_at: Callable[[float], Any], duration: float) -> list[float]:
    """The times within a run that the force compares `t` with, as in `start < t < end`.

    It is tried again just past each, since Python looks at `end` only once `start < t` holds.
    """
    found: list[float] = []
    compared_with: set[float] = set()
    now = 0.0
    while len(found) < MOST_TIMES:
        time = WatchedTime(np.nextafter(now, duration))
        time.compared_with = compared_with
        with suppress(Exception), np.errstate(all="ignore"):  # the run itself reports any error
            force_at(time)
        ahead = [t for t in compared_with if min(now, duration) < t < max(now, duration)]
        if not ahead:
            break
        now = min(ahead, key=abs)
        found.append(now)
    return found
