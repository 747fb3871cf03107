"""One window onto the sky: it turns positions into pixels, and draws the bodies, trails and labels there."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from orbitlab_player.drawing.labels import ROOMY, Label, draw_labels
from orbitlab_player.drawing.shapes import Color, Layer, Point, Shapes, speck, thinned
from orbitlab_player.drawing.viewport import Viewport

from .. import readouts
from ..options import Options
from .colors import DARK, LIGHT
from .forces import HEAD, LONGEST_ARROW, SHORTEST_ARROW, Force, arrow_length, draw_head
from .trails import POINTS, SHADES
from .wedges import Wedge

STRENGTHS = np.arange(1, SHADES + 1) / SHADES  # of a trail's pieces
LEAST_ZOOM, MOST_ZOOM = 0.01, 1e5
THIN = 2.4  # pixels across a force arrow
CROSS = np.array([[(-4, -4), (4, 4)], [(-4, 4), (4, -4)]])  # two strokes, in pixels
PLUS = np.array([[(-7, 0), (7, 0)], [(0, -7), (0, 7)]])
SPECK = 3  # pixels of true radius, below which a body that is not detailed is a speck


@dataclass
class Moment:
    """What there is to draw at one frame. Vectors are complex numbers, x + iy."""

    positions: np.ndarray
    colors: np.ndarray
    detailed: list[int]  # the bodies that get trails, labels and arrows
    dots: np.ndarray  # the least radius at which to draw each body, in pixels
    radii: np.ndarray
    labels: dict[int, list[str]]
    trails: np.ndarray | None  # a row for each detailed body
    whole_paths: list[tuple[int, np.ndarray]]
    velocities: dict[int, complex]  # in units of length
    forces: dict[int, Force]
    impacts: list[tuple[int, complex]]
    star: int | None
    center_of_mass: complex | None
    swept: int | None  # the body whose wedges these are
    wedges: list[Wedge]


class Disk(NamedTuple):
    """A body on the screen, in pixels."""

    at: Point
    radius: float

    @property
    def inset(self) -> float:
        """How far out its arrows start: at a dot's edge, and at a large body's center."""
        return self.radius if self.radius < 20 else 0

    def arrow(self, vector: complex) -> tuple[complex, complex]:
        """Where the arrow for this vector starts, and its direction."""
        way = vector / abs(vector)
        return complex(*self.at) + way * self.inset, way


class Panel(Viewport):
    def __init__(self, axes: Axes, box: Bbox, scale: float, options: Options) -> None:
        """`scale` is the pixels in a unit of length, before any zoom."""
        super().__init__(box, complex(*options.pan) + options.fixed_center, scale * options.zoom)
        self.options, self.look = options, LIGHT if options.light else DARK
        self.backdrop = Layer(axes, box, self.look.ink, animated=False)
        self.specks, self.trails = Shapes(axes, box), Shapes(axes, box)
        self.layer = Layer(axes, box, self.look.ink, animated=True)
        self.bar = readouts.scale_bar(110 / self.scale, options)
        self.shrunk = min(1, box.width / options.size[0]) ** 0.5  # of force arrows and bars, in a narrow panel
        self.solid_means_merging = False  # if so, a body that is smaller than its dot is drawn as a ring
        # Paths are slow to make, so these are made once, and look at whatever is put in the array.
        self.trail_points = np.zeros((0, SHADES * POINTS + 1, 2))
        self.trail_pieces: list[Path] = []

    def moved(self, zoom: float, shift: complex) -> dict[str, Any]:
        """The options after a gesture that takes each pixel p to zoom * p + shift."""
        pan = complex(*self.options.pan)
        wanted = self.options.zoom * zoom
        allowed = min(max(wanted, LEAST_ZOOM), MOST_ZOOM)
        zooms_about_pointer = allowed == wanted and not self.options.follow  # a followed body keeps its place instead
        if zoom == 1 or zooms_about_pointer:
            pan += ((self.middle - shift) / zoom - self.middle) / self.scale
        elif self.options.follow:
            pan *= self.options.zoom / allowed
        return {"zoom": allowed, "pan": (pan.real, pan.imag)}

    def draw_guides(self, guides: list[tuple[Color, np.ndarray]], alpha: float) -> None:
        for color, guide in guides:
            self.backdrop.line(thinned(self.pixels(guide)), color, alpha)

    def draw(self, moment: Moment, closeup: float = 0) -> np.ndarray:
        """Draw a moment, and return which bodies are in view.

        Bodies within `closeup` of the center are left to the close-up, apart from the star.
        """
        points, radii = self.disks(moment.positions, np.maximum(moment.dots, moment.radii * self.scale))
        seen = self.holds(points, radii)
        drawn = seen & (abs(moment.positions - self.center) >= closeup)
        if closeup and moment.star is not None:
            drawn[moment.star], radii[moment.star] = seen[moment.star], 3.5
        is_speck = drawn & (moment.radii * self.scale < SPECK)
        is_speck[moment.detailed] = False
        larger = np.flatnonzero(drawn & ~is_speck).tolist()
        notable = [*moment.detailed, *larger]
        disks = dict(zip(notable, map(Disk, points[notable].tolist(), radii[notable].tolist()), strict=True))
        colors = dict(zip(notable, map(tuple, moment.colors[notable].tolist()), strict=True))

        self.layer.clear()
        if moment.swept is not None:
            self._wedges(moment.wedges, colors[moment.swept])
        for i, path in moment.whole_paths:
            self.layer.line(thinned(self.pixels(path)), colors[i], 0.5)
        self._trails(moment, closeup)
        for i, place in moment.impacts:
            self._mark(place, CROSS, colors[i], width=2)
        self._specks(points[is_speck], moment.colors[is_speck], crowd=len(is_speck))
        for i in larger:
            self._body(disks[i], colors[i], true_radius=float(moment.radii[i]) * self.scale, is_star=moment.star == i)
        if moment.center_of_mass is not None:
            self._mark(moment.center_of_mass, PLUS, self.look.ink, width=1.4)
        arrows = self._arrows(moment, disks, drawn)
        labels = [self._label(lines, disks[i], colors[i], arrows[i]) for i, lines in moment.labels.items() if drawn[i]]
        draw_labels(self.layer, self, labels)
        self._scale_bar()
        return seen

    def _wedges(self, wedges: list[Wedge], color: Color) -> None:
        labels = []
        for wedge in wedges:
            corners = self.pixels(wedge.outline)
            self.layer.fill(Path(corners), (0, 0), color, 0.14 if wedge.is_odd else 0.34)
            self.layer.line(corners[[0, -1, -2]], color, 0.7)
            x, y = self.pixels(np.array(wedge.label_at)).tolist()
            labels.append(Label([wedge.label], self.look.ink, (x, y), radius=np.inf, arrows=[]))  # centered there
        draw_labels(self.layer, self, labels)

    def _mark(self, place: complex, strokes: np.ndarray, color: Color, width: float) -> None:
        for stroke in strokes:
            self.layer.line(self.pixels(np.array(place)) + stroke, color, width=width)

    def _arrows(self, moment: Moment, disks: dict[int, Disk], drawn: np.ndarray) -> dict[int, list[complex]]:
        """Draw the velocities and forces, and return the directions of each body's."""
        ways: dict[int, list[complex]] = {i: [] for i in moment.detailed}
        for i, velocity in moment.velocities.items():
            if drawn[i] and (length := abs(velocity) * self.scale) > 0.5:
                tail, way = disks[i].arrow(velocity)
                self.layer.arrow(tail, tail + way * min(max(length, SHORTEST_ARROW), LONGEST_ARROW))
                ways[i].append(way)
        for i, force in moment.forces.items():
            if drawn[i] and force.vector:
                ways[i].append(self._force(i, force, disks))
        return ways

    def _label(self, lines: list[str], disk: Disk, color: Color, arrows: list[complex]) -> Label:
        return Label(lines, self.look.ink if disk.radius > ROOMY else self.look.legible(color), *disk, arrows)

    def _scale_bar(self) -> None:
        length, label = self.bar
        left, right, y = self.x0 + 14, self.x0 + 14 + length * self.scale, self.y0 + 13
        self.layer.line([(left, y + 4), (left, y), (right, y), (right, y + 4)], alpha=0.7)
        self.layer.text(label, (left + 4, y + 7), size=11, alpha=0.8)

    def _force(self, i: int, force: Force, disks: dict[int, Disk]) -> complex:
        """Mark the force on a body, and return its direction."""
        disk = disks[i]
        tail, way = disk.arrow(force.vector)
        if force.puller is None:
            self.layer.arrow(tail, tail + way * arrow_length(force.vector, self.shrunk), self.look.force, THIN)
            return way
        reach = disk.inset + HEAD
        if force.puller != i:  # where two heads would cross, they move back until their tips just meet
            apart = abs(complex(*disks[force.puller].at) - complex(*disk.at))
            middle_of_gap = (apart + disk.inset - disks[force.puller].inset) / 2
            reach = min(reach, max(middle_of_gap, 0), apart)
        draw_head(self.layer, complex(*disk.at) + way * reach, force.vector, self.look.force)
        return way

    def _specks(self, points: np.ndarray, colors: np.ndarray, crowd: int) -> None:
        """Thousands of small bodies: one shape, drawn in many places. The faintest add up where they are dense."""
        radius, alpha = (0.9, 0.75) if crowd > 3000 else (1.2, 1) if crowd > 300 else (2.6, 1)
        colors = colors[:1] if (colors == colors[:1]).all() else colors
        faces = np.hstack([colors, np.full((len(colors), 1), alpha)])
        self.specks.show([speck(radius)] if len(points) else [], offsets=points, faces=faces)

    def _trails(self, moment: Moment, closeup: float) -> None:
        places = moment.trails
        if places is None:
            return
        if len(self.trail_points) < len(places):
            self.trail_points = np.zeros((*places.shape, 2))
            starts = range(0, SHADES * POINTS, POINTS)
            self.trail_pieces = [Path(trail[k : k + POINTS + 1]) for trail in self.trail_points for k in starts]
        points = self.pixels(places)
        is_longer_than_a_dot = abs(places - places[:, -1:]).max(axis=1) * self.scale > SPECK
        shown = is_longer_than_a_dot & self.holds(points, 200).any(axis=1)
        if closeup:
            shown &= abs(places - self.center).max(axis=1) >= closeup
        count = int(shown.sum())
        self.trail_points[:count] = points[shown]
        edges = np.empty((count, SHADES, 4))
        edges[..., :3] = moment.colors[moment.detailed][shown, None]
        edges[..., 3] = 0.85 * STRENGTHS**1.4
        self.trails.show(self.trail_pieces[: count * SHADES], edges=edges.reshape(-1, 4), widths=1 + STRENGTHS)

    def _body(self, disk: Disk, color: Color, *, true_radius: float, is_star: bool) -> None:
        at, radius = disk
        if true_radius >= radius:
            self.layer.disk(at, radius, color, 0.8)
        elif self.solid_means_merging and true_radius < 0.7 * radius:
            self.layer.ring(at, radius + 1, color)
            self.layer.disk(at, max(true_radius, 1.2), color)
        elif is_star and self.look is DARK:
            for spread in (3.2, 2.7, 2.25, 1.85, 1.5, 1.22):
                self.layer.disk(at, radius * spread, color, 0.13 / spread**1.4)
            self.layer.disk(at, radius, color)
            self.layer.disk(at, radius * 0.72, alpha=0.6)
        else:
            self.layer.disk(at, radius + 2.5, color, 0.2)
            self.layer.disk(at, radius, color)
