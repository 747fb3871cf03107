"""The plot beside the sky: fixed axes, and curves that grow as the bodies move."""

from math import floor, log10
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox

from orbitlab_player.drawing.shapes import POINTS_PER_PIXEL, Color, Layer, lettering, rectangle

from .. import readouts
from ..motion.recording import Curves
from ..options import Options
from .colors import DARK, LIGHT
from .layout import border

COLORS = np.array([(1, 0.67, 0.37), (0.36, 0.7, 1), (0.44, 0.89, 0.65), (0.85, 0.63, 1), (1, 0.48, 0.42), (0.8,) * 3])
DASHES = [(), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (9, 2.5), (4, 1.5, 1, 1.5, 1, 1.5)]  # in line widths
LEAST_RANGE = 1e-3  # of the values' size, so that round-off in a constant is not magnified into a wiggle
MOST_POINTS = 1200  # to a curve: more than there are pixels across
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# In pixels.
TICK_TEXT, LABEL_TEXT, LINE_HEIGHT, LINE_WIDTH = 11, 13, 15, 2
ABOVE, BELOW, WIDEST_MARGIN = 36, 44, 76
TIME_TICK_GAP, VALUE_TICK_GAP = 60, 40


class Curve(NamedTuple):
    label: str
    color: Color
    points: np.ndarray  # (samples, 2) pixels
    kept: np.ndarray  # the samples that its line goes through
    line: Line2D


def value_range(lines: list[np.ndarray]) -> tuple[float, float]:
    """The bottom and top of an axis that holds all these values."""
    if not lines:
        return -1, 1
    low, high = float(np.nanmin(lines)), float(np.nanmax(lines))
    middle = (low + high) / 2
    reach = 0.56 * max(high - low, LEAST_RANGE * abs(middle)) or 1
    return middle - reach, middle + reach


def _ticks(low: float, high: float, most: float) -> np.ndarray:
    ticks = np.asarray(MaxNLocator(max(3, int(most)), steps=[1, 2, 5, 10]).tick_values(low, high))
    return ticks[(low <= ticks) & (ticks <= high)]


def _tick_labels(ticks: np.ndarray, title: str) -> tuple[list[str], str]:
    """Each tick's label, and the axis's title with any power of ten that has been taken out of them."""
    power = floor(log10(abs(ticks).max()))
    if not -3 <= power <= 5:
        ticks, title = ticks / 10.0**power, f"{title} (\N{MULTIPLICATION SIGN} 10{str(power).translate(SUPERSCRIPTS)})"
    decimals = max(0, -floor(log10(1.001 * abs(ticks[1] - ticks[0]))))
    return [f"{tick:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}") for tick in ticks], title.strip()


def _extremes(values: np.ndarray) -> np.ndarray:
    """The indices of few enough samples to draw quickly, with every peak and dip among them."""
    indices = np.arange(len(values))
    if len(values) <= MOST_POINTS:
        return indices
    groups = np.array_split(indices, MOST_POINTS // 2)
    return np.unique([0, *(group[pick(values[group])] for group in groups for pick in (np.argmin, np.argmax))])


def spread_out(heights: list[float], top: float) -> list[float]:
    """Heights for labels, each near the one asked for, a line apart, and none above `top`."""
    placed = list(heights)
    for i in sorted(range(len(heights)), key=lambda i: -heights[i]):
        placed[i] = min(heights[i], top)
        top = placed[i] - LINE_HEIGHT
    return placed


class Chart:
    def __init__(self, axes: Axes, box: Bbox, curves: Curves, options: Options) -> None:
        self.box, self.t, self.look = box, curves.t, LIGHT if options.light else DARK
        self.backdrop = Layer(axes, box, self.look.ink, animated=False)
        self.duration = max(abs(options.duration), curves.t[-1])
        self.low, self.high = value_range(list(curves.lines.values()))

        ticks = _ticks(self.low, self.high, (box.height - ABOVE - BELOW) / VALUE_TICK_GAP)
        tick_labels, title = _tick_labels(ticks, str(options.plot_label))
        left = 18 + max(lettering(label, TICK_TEXT)[1] for label in tick_labels)
        widest_label = max((lettering(label, LABEL_TEXT)[1] for label in curves.lines), default=0)
        right = min(widest_label + 16, WIDEST_MARGIN, box.width / 5)
        self.area = Bbox([(box.x0 + left, box.y0 + BELOW), (box.x1 - max(right, 20), box.y1 - ABOVE)])
        self.backdrop.line(border(box), alpha=0.3)
        self._draw_value_axis(ticks, tick_labels, title)
        self._draw_time_axis(options)
        self.backdrop.commit()

        self.curves = [self._curve(axes, i, *line) for i, line in enumerate(curves.lines.items())]
        self.layer = Layer(axes, box, self.look.ink, animated=True)
        self.layer.artist.set_zorder(Line2D.zorder + 1)

    @property
    def artists(self) -> list[Artist]:
        return [*(curve.line for curve in self.curves), self.layer.artist]

    def _x(self, t: np.ndarray) -> np.ndarray:
        return self.area.x0 + self.area.width * t / self.duration

    def _y(self, values: np.ndarray) -> np.ndarray:
        return self.area.y0 + self.area.height * (values - self.low) / (self.high - self.low)

    def _draw_value_axis(self, ticks: np.ndarray, labels: list[str], title: str) -> None:
        layer, area = self.backdrop, self.area
        layer.line([(area.x0, area.y1), (area.x0, area.y0), (area.x1, area.y0)], alpha=0.6)
        for tick, y, label in zip(ticks, self._y(ticks), labels, strict=True):
            layer.line([(area.x0, y), (area.x1, y)], alpha=0.4 if tick == 0 else 0.12)
            layer.text(label, (area.x0 - 6, y - 4), size=TICK_TEXT, alpha=0.85, align=1)
        layer.text(title, (self.box.x0 + 12, self.box.y1 - 25), size=LABEL_TEXT)

    def _draw_time_axis(self, options: Options) -> None:
        layer, area = self.backdrop, self.area
        unit, size = readouts.time_unit(options)
        ticks = _ticks(0, self.duration / size, area.width / TIME_TICK_GAP)
        labels, title = _tick_labels(ticks * np.sign(options.duration), f"time ({unit})" if unit else "time")
        for x, label in zip(self._x(ticks * size), labels, strict=True):
            layer.line([(x, area.y0), (x, area.y0 - 4)], alpha=0.6)
            layer.text(label, (x, area.y0 - 17), size=TICK_TEXT, alpha=0.85, align=0.5)
        layer.text(title, (area.x0 + area.width / 2, area.y0 - 35), align=0.5)

    def _curve(self, axes: Axes, place: int, label: str, values: np.ndarray) -> Curve:
        color = tuple(self.look.visible(COLORS)[place].tolist())
        pixels = Affine2D().scale(POINTS_PER_PIXEL / 72) + axes.figure.dpi_scale_trans
        line = Line2D([], [], color=color, linewidth=LINE_WIDTH * POINTS_PER_PIXEL, transform=pixels)
        line.set(dashes=DASHES[place], animated=True, snap=False, clip_on=False)
        axes.add_artist(line)
        return Curve(label, color, np.column_stack([self._x(self.t), self._y(values)]), _extremes(values), line)

    def draw(self, t: float) -> None:
        """Draw each curve as far as the time `t`, with a dot and its label at its end."""
        now = min(int(np.searchsorted(self.t, abs(t))), len(self.t) - 1)
        ends: list[tuple[Curve, float, float]] = []
        for curve in self.curves:
            points = curve.points[np.append(curve.kept[curve.kept < now], now)]
            curve.line.set_data(points.T)
            drawn = points[np.isfinite(points[:, 1])]
            if len(drawn):
                x, y = drawn[-1].tolist()
                ends.append((curve, x, y))
        heights = spread_out([y for _, _, y in ends], top=self.area.y1)
        for (curve, x, y), height in zip(ends, heights, strict=True):
            self.layer.disk((x, y), 3.2, curve.color)
            self._label(curve, x + 8, height)
        self.layer.commit()

    def _label(self, curve: Curve, x: float, y: float) -> None:
        width = lettering(curve.label, LABEL_TEXT)[1]
        last_start = self.box.x1 - 4 - width
        if x > last_start:  # with no room beyond the dot, it goes above its line
            x, y = max(last_start, self.box.x0), y + 11
        self.layer.fill(rectangle(-2, width + 2, -7, 7), (x, y), self.look.sky, alpha=0.75)
        self.layer.text(curve.label, (x, y - 4.5), self.look.legible(curve.color), size=LABEL_TEXT)
