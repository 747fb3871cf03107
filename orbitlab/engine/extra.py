"""An extra force that a student wrote, as the compiled loops call it."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, c_double, c_void_p, cast
from inspect import signature
from typing import Any

import numpy as np

from _orbitlab_base.tracebacks import first_line, line_of

from .kernels.clock import FAULT, INTERRUPTED, NO_VALUE
from .kernels.layout import Array, Force, Indices

Extra = Callable[[float, Array, Array], Any]
CALLBACK = CFUNCTYPE(None, c_double)


def _checked_extra(extra: Any) -> Extra:
    if not callable(extra):
        raise TypeError("extra must be the function itself: write extra=my_force, with no parentheses after it.")
    try:
        signature(extra).bind(0, 0, 0)
    except TypeError:
        raise TypeError("An extra force takes three arguments, as in def my_force(t, positions, velocities).") from None
    return extra


class ExtraForce:
    def __init__(self, extra: Extra, names: list[str], clock: Array, direction: float) -> None:
        self.extra, self.names, self.clock, self.direction = _checked_extra(extra), names, clock, direction
        self.exchange = np.full((3, len(names), 2), np.nan)
        self.positions, self.velocities, self.result = self.exchange
        self.wanted = f"It must return a row of (ax, ay) for each body, in an array of shape {self.result.shape}."
        self.error: BaseException | None = None
        self.t = 0.0
        self.brief = 0.0  # a span of time. While the force has been on for no longer, `times_on` follows it.
        self.times_on: tuple[float, float] | None = None  # the first and the last at which it was not zero
        self.callback = CALLBACK(self._evaluate)

    def for_kernels(self, columns: Indices) -> Force:
        self.exchange[:] = np.nan  # for the bodies that have been absorbed
        return cast(self.callback, c_void_p).value or 0, self.exchange, columns, self.clock

    def _evaluate(self, t: float) -> None:
        """Put the force in `result`. No exception can pass through compiled code, so one is kept for `failure`."""
        try:
            self.t, self.error = self.direction * t, None
            velocities = self.velocities.copy() if self.direction > 0 else -self.velocities
            result = self.extra(self.t, self.positions.copy(), velocities)
            is_floats = type(result) is np.ndarray and result.dtype.kind == "f"
            if not is_floats or result.shape != self.result.shape:
                result = self._as_accelerations(result)
            self.result[...] = result
            self.clock[FAULT] = 0
            if self.brief and self.result.any():
                self._note_on(t)
        except BaseException as error:
            self.error = error
            self.clock[FAULT] = NO_VALUE if isinstance(error, Exception) else INTERRUPTED

    def _note_on(self, t: float) -> None:
        first = self.times_on[0] if self.times_on else t
        self.times_on = first, t
        if t - first > self.brief:
            self.brief, self.times_on = 0.0, None

    def differs_at(self, t: float) -> bool:
        """Would its last answer have been another at this time, with the bodies just as they were?"""
        last = self.result.copy()
        self._evaluate(t)
        if self.clock[FAULT] == INTERRUPTED:
            raise self.error or KeyboardInterrupt()
        has_failed, self.clock[FAULT] = self.clock[FAULT], 0
        return bool(has_failed) or not np.array_equal(last, self.result, equal_nan=True)

    def _as_accelerations(self, result: Any) -> Array:
        if result is None:
            raise TypeError(f"The extra force returned nothing. {self.wanted}")
        try:
            array = np.asarray(result).astype(float, casting="same_kind")
        except (TypeError, ValueError):
            raise TypeError(
                f"The extra force returned something other than rows of real numbers. {self.wanted}"
            ) from None
        if array.shape != self.result.shape:
            cure = "Start from np.zeros_like(positions), and fill in the rows of the bodies that feel it."
            raise ValueError(f"The extra force returned the shape {array.shape}. {self.wanted} {cure}")
        return array

    def failure(self, columns: Indices, complaint: str = "") -> BaseException:
        """The error to raise now that the loops have given up, with a note of the student's line and the time."""
        if self.clock[FAULT] == INTERRUPTED:
            return self.error or KeyboardInterrupt()
        error = self.error or ValueError(complaint or self._complaint(columns))
        line = line_of(error) if line_of(error).place else first_line(self.extra)
        where = f"\n{line.place}:  {line.text}" if line.place else ""
        error.add_note(f"This was in the extra force, at t = {self.t:.6g}.{where}")
        return error

    def _complaint(self, columns: Indices) -> str:
        for i in np.sort(columns):
            if not np.isfinite(self.result[i]).all():
                return (
                    f"The extra force on {self.names[i]} is {tuple(self.result[i].tolist())}. Look for a division by "
                    "zero, such as by a body's distance from itself, for a number that grows too large, or for the "
                    "use of a body that has been absorbed."
                )
        return (
            "The extra force changes too abruptly to follow: it may be random, flip back and forth, or be far too "
            'strong. Check its units, make it change smoothly, or use method="leapfrog" with a dt.'
        )
