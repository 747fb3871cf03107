"""Drawing tools. A layer is a single matplotlib artist, because each separate one is slow to draw."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import findfont, get_font
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

Color = tuple[float, float, float]
Point = tuple[float, float]

CLEAR = (0.0, 0.0, 0.0, 0.0)
NOWHERE, NO_COLORS = np.zeros((0, 2)), np.zeros((0, 4))
POINTS_PER_PIXEL = 0.72  # at the 100 dots an inch of our figures


@lru_cache(maxsize=1024)
def _glyph(character: str, size: float) -> tuple[Path, float]:
    font = get_font(findfont("DejaVu Sans"))
    font.clear()
    font.set_size(100, 72)
    glyph = font.load_char(ord(character if font.get_char_index(ord(character)) else "?"))
    vertices, codes = font.get_path()
    return Path(vertices * size / 100, codes, readonly=True), glyph.linearHoriAdvance / 65536 * size / 100


@lru_cache(maxsize=1024)
def lettering(text: str, size: float) -> tuple[list[tuple[Path, float]], float]:
    """Each letter of `text`, taken literally, with where it starts, and the whole width. These are in pixels."""
    letters, width = [], 0.0
    for character in text:
        path, advance = _glyph(character, size)
        if len(path):
            letters.append((path, width))
        width += advance
    return letters, width


@lru_cache(maxsize=1024)
def _circle(radius: float) -> Path:
    return Path.circle((0, 0), radius, readonly=True)


@lru_cache(maxsize=4)
def speck(radius: float) -> Path:
    return Path(np.asarray(Path.unit_regular_polygon(6).vertices) * radius, readonly=True)


def rectangle(left: float, right: float, bottom: float, top: float) -> Path:
    return Path([(left, bottom), (right, bottom), (right, top), (left, top)])


def thinned(points: np.ndarray) -> np.ndarray:
    """A long line, without the points that add nothing to its picture."""
    if len(points) < 128:
        return points
    return np.asarray(Path(points).cleaned(simplify=True).vertices)[:-1]


class Shapes(Artist):
    """Many shapes in pixel coordinates, clipped to a box, and drawn in one call."""

    def __init__(self, axes: Axes, box: Bbox, animated: bool = True) -> None:
        super().__init__()
        self.set_animated(animated)
        self.box = box
        self.show([])
        axes.add_artist(self)

    def show(
        self,
        paths: list[Path],
        *,
        offsets: np.ndarray = NOWHERE,
        faces: np.ndarray = NO_COLORS,
        edges: np.ndarray = NO_COLORS,
        widths: Any = (0,),
    ) -> None:
        """The colors are RGBA. A list that is shorter than the others is gone through again."""
        self.paths, self.offsets, self.faces, self.edges = paths, offsets, faces, edges
        self.widths = np.asarray(widths) * POINTS_PER_PIXEL

    def draw(self, renderer: Any) -> None:
        if not self.paths:
            return
        scale = renderer.points_to_pixels(POINTS_PER_PIXEL)  # 1, unless matplotlib is saving at another resolution
        transform = Affine2D(np.diag([scale, scale, 1]))
        pen = renderer.new_gc()
        pen.set_clip_rectangle(self.box if scale == 1 else self.box.transformed(transform))
        pen.set_snap(False)
        shapes = transform, self.paths, np.zeros((0, 3, 3)), self.offsets, transform
        paint = self.faces, self.edges, self.widths, [(0, None)], [True]
        renderer.draw_path_collection(pen, *shapes, *paint, [None], "screen")


class Layer:
    """Shapes of any sort. Add them, then `commit` to show them in place of the last."""

    def __init__(self, axes: Axes, box: Bbox, ink: Color, animated: bool) -> None:
        self.artist, self.ink = Shapes(axes, box, animated), ink
        self.clear()

    def clear(self) -> None:
        self.paths: list[Path] = []
        self.numbers: list[float] = []  # for each path: its offset, its face, its edge and its line's width

    def line(self, points: Any, color: Color | None = None, alpha: float = 1, width: float = 1) -> None:
        self.paths.append(Path(points))
        self.numbers += (0, 0, *CLEAR, *(color or self.ink), alpha, width)

    def fill(self, path: Path, at: Point, color: Color, alpha: float = 1) -> None:
        self.paths.append(path)
        self.numbers += (*at, *color, alpha, *CLEAR, 0)

    def disk(self, at: Point, radius: float, color: Color | None = None, alpha: float = 1) -> None:
        self.fill(_circle(round(radius, 1)), at, color or self.ink, alpha)

    def ring(self, at: Point, radius: float, color: Color | None = None, alpha: float = 1) -> None:
        self.paths.append(_circle(round(radius, 1)))
        self.numbers += (*at, *CLEAR, *(color or self.ink), alpha, 1.2)

    def text(
        self, text: str, at: Point, color: Color | None = None, size: float = 12, alpha: float = 1, align: float = 0
    ) -> None:
        """`align` is 0 to start at `at`, and 1 to end there."""
        letters, width = lettering(text, size)
        left, paint = at[0] - align * width, (*(color or self.ink), alpha, *CLEAR, 0)
        for path, start in letters:
            self.paths.append(path)
            self.numbers += (left + start, at[1], *paint)

    def arrow(self, tail: complex, tip: complex, color: Color | None = None, thickness: float = 0) -> None:
        """One with a thickness has a solid head, and one with none is a hairline with an open head."""
        length = abs(tail - tip)
        room_for_head = max(0.55 * length, min(length, 5))
        back = min(max(8, 2 * thickness), room_for_head) * (tail - tip) / length  # from the tip to the head's base
        flare = max(0.45 * abs(back), thickness) / abs(back) * 1j
        head = [(z.real, z.imag) for z in (tip + back * (1 + flare), tip, tip + back * (1 - flare))]
        end = tip + 0.9 * back if thickness else tip
        self.line([(tail.real, tail.imag), (end.real, end.imag)], color, width=thickness or 1.3)
        if thickness:
            self.fill(Path(head), (0, 0), color or self.ink)
        else:
            self.line(head, color, width=1.3)

    def commit(self) -> None:
        rows = np.array(self.numbers, float).reshape(-1, 11)
        self.artist.show(self.paths, offsets=rows[:, :2], faces=rows[:, 2:6], edges=rows[:, 6:10], widths=rows[:, 10])
        self.clear()
