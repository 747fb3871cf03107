"""The wedges of equal time that the line from the heaviest body to another sweeps out."""

from math import ceil
from typing import NamedTuple

import numpy as np

from ..._helpers.arrays import as_complex
from ...measure import two_body_orbit
from .. import readouts
from ..motion.recording import Recording

MOST_CORNERS = 80  # along a wedge's arc
LABEL_AT = 0.72  # of the way out to the middle of the arc, where a thin wedge has some width
ROUND_OFF = 1e-6  # of a wedge's time: a lap that ends this far into a new wedge has not begun it


class Wedge(NamedTuple):
    outline: np.ndarray  # places, as complex numbers x + iy
    label_at: complex
    label: str
    is_odd: bool  # neighbors are shaded differently


class Sweep:
    """Cuts one lap into `wedges` equal times, or the whole duration if that is shorter."""

    def __init__(self, recording: Recording) -> None:
        self.recording, system, options = recording, recording.system, recording.options
        self.body = recording.names.index(options.sweep or "")
        self.host = next(i for i in recording.traced if i != self.body)
        body, host = system[self.body], system[self.host]
        lap = abs(options.duration)
        has_an_orbit = system.G * (host.mass + body.mass) and (body.x, body.y) != (host.x, host.y)
        if has_an_orbit and (orbit := two_body_orbit(body, host, system.G, system.softening)).bound:
            lap = min(lap, orbit.period)
        self.interval = lap / options.wedges

        places = as_complex(recording.step_positions)
        path = places[:, recording.traced.index(self.body)] - places[:, recording.traced.index(self.host)]
        self.path, self.path_t = path[np.isfinite(path)], recording.step_t[np.isfinite(path)]
        self.swept = self._swept_by_each_frame()
        self.typical_area = self._area(0, self.interval)

    def _swept_by_each_frame(self) -> np.ndarray:
        """It adds up the rate of sweeping, since triangles between samples would cut the corners of a quick pass."""
        positions, velocities = as_complex(self.recording.positions), as_complex(self.recording.velocities)
        offset, velocity = (each[:, self.body] - each[:, self.host] for each in (positions, velocities))
        rates = np.nan_to_num(abs((offset.conj() * velocity).imag) / 2)
        gains = (rates[:-1] + rates[1:]) / 2 * abs(np.diff(self.recording.t))
        return np.concatenate([[0], np.cumsum(gains)])

    def _area(self, start: float, end: float) -> float:
        before, after = np.interp([start, end], abs(self.recording.t), self.swept)
        return float(after - before)

    def caption(self) -> str:
        options = self.recording.options
        unit, size = readouts.time_unit(options)
        area_unit = readouts.area(0, self.typical_area, options)[1]
        areas = f"Areas in {area_unit}" if area_unit else "Areas"
        return f"{areas}, each swept in {self.interval / size:.3g} {unit or 'time units'}"

    def wedges(self, frame: int, origin: complex, turn: complex) -> list[Wedge]:
        """The latest lap's wedges, the last still growing. The host is seen at `origin`, and the sky at this `turn`."""
        if not np.isfinite(origin):
            return []
        now = min(abs(self.recording.t[frame]), self.path_t[-1])
        begun = ceil(now / self.interval - ROUND_OFF)
        wedges = []
        for number in range(max(0, begun - self.recording.options.wedges), begun):
            start, end = number * self.interval, min((number + 1) * self.interval, now)
            arc = self._arc(start, end) * turn
            along = np.cumsum(abs(np.diff(arc, prepend=arc[0])))
            middle = np.interp(along[-1] / 2, along, arc)
            label = readouts.area(self._area(start, end), self.typical_area, self.recording.options)[0]
            wedges.append(Wedge(origin + np.append(arc, 0), origin + LABEL_AT * middle, label, number % 2 == 1))
        return wedges

    def _arc(self, start: float, end: float) -> np.ndarray:
        first, last = np.searchsorted(self.path_t, [start, end])
        ends = np.interp([start, end], self.path_t, self.path)
        return np.concatenate([ends[:1], self.path[first : last : 1 + (last - first) // MOST_CORNERS], ends[1:]])
