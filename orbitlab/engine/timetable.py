"""Finds out from an extra force itself whether it depends on the time, and at which times it may switch."""

import dis
from collections.abc import Callable
from contextlib import suppress
from inspect import isfunction
from numbers import Real
from typing import Any

import numpy as np

Operator = Callable[[Any, Any], Any]
MOST_TIMES = 10_000
ROUND_OFF = 1e-14  # of the duration


def may_read_time(extra: Callable[..., Any]) -> bool:
    """False only for a plain function that never mentions its first argument."""
    if not isfunction(extra) or not extra.__code__.co_argcount:
        return True
    name = extra.__code__.co_varnames[0]
    on_variables = [each for each in dis.get_instructions(extra) if each.opcode in dis.haslocal + dis.hasfree]
    return any(name in each.argrepr.split(", ") for each in on_variables)


def _is_constant(other: Any) -> bool:
    return isinstance(other, Real) and not isinstance(other, WatchedTime)


def _comparing(compare: Operator) -> Operator:
    def noted(time: "WatchedTime", other: Any) -> Any:
        if _is_constant(other):
            time.note_reaching(other)
        return compare(time, other)

    return noted


def _following(operate: Operator, new_rate: Operator) -> Operator:
    def followed(time: "WatchedTime", other: Any) -> Any:
        value = operate(time, other)
        return watched(value, new_rate(time.rate, other), time.waits) if _is_constant(other) else value

    return followed


class WatchedTime(np.float64):
    """The time, or a number such as (t - start) / DAY. As NumPy's float, it is asked first from either side."""

    rate: float  # at which it grows with the time
    waits: list[float]  # the times from now at which the force may take another branch

    def note_reaching(self, value: Any) -> None:
        if self.rate:
            self.waits.append((float(value) - float(self)) / self.rate)

    __lt__, __le__ = _comparing(np.float64.__lt__), _comparing(np.float64.__le__)
    __gt__, __ge__ = _comparing(np.float64.__gt__), _comparing(np.float64.__ge__)
    __add__ = __radd__ = _following(np.float64.__add__, lambda rate, other: rate)
    __sub__ = _following(np.float64.__sub__, lambda rate, other: rate)
    __rsub__ = _following(np.float64.__rsub__, lambda rate, other: -rate)
    __mul__ = __rmul__ = _following(np.float64.__mul__, lambda rate, other: rate * other)
    __truediv__ = _following(np.float64.__truediv__, lambda rate, other: rate / other)

    def __neg__(self) -> Any:
        return -1 * self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __mod__(self, period: Any) -> Any:
        if not _is_constant(period):
            return np.float64(self) % period
        left = watched(float(self) % period, self.rate, self.waits)
        left.note_reaching(0)
        left.note_reaching(period)
        return left


def watched(value: float, rate: float, waits: list[float]) -> WatchedTime:
    time = WatchedTime(value)
    time.rate, time.waits = rate, waits
    return time


def times_compared(force_at: Callable[[float], Any], duration: float) -> list[float]:
    """The times within a run at which one of the force's comparisons of `t` turns. It is empty if there are too many.

    It is tried again just past each, since in `start < t < end`, Python looks at `end` only once `start < t` holds.
    """
    found = [0.0]
    while len(found) <= MOST_TIMES:
        now, waits = found[-1] + ROUND_OFF * duration, list[float]()
        with suppress(Exception), np.errstate(all="ignore"):  # the run itself reports any error
            force_at(watched(now, 1.0, waits))
        ahead = [now + wait for wait in waits if min(now, duration) < now + wait < max(now, duration)]
        if not ahead:
            return found[1:]
        found.append(float(min(ahead, key=abs)))
    return []
