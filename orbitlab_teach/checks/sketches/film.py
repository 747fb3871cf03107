"""The picture that a student draws on, and on which the beliefs' paths are then played."""

from collections.abc import Sequence
from functools import cached_property
from string import ascii_uppercase

import numpy as np
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from orbitlab_player.drawing.shapes import Layer, lettering
from orbitlab_player.film import Film, Pen, Room
from orbitlab_player.stills import png_poster
from orbitlab_player.stream.canvas import RecordingCanvas, drawing_of, resize
from orbitlab_player.stream.packing import Drawing

from .matching import evenly
from .stored import HEIGHT, WIDTH, Belief, Mark, Sketch

SKY, INK, GRAY = (0.027, 0.039, 0.078), (0.92, 0.94, 1.0), (0.5, 0.55, 0.66)
TRUE, BELIEVED, DRAWN = (0.44, 0.89, 0.65), (1.0, 0.67, 0.37), (0.85, 0.63, 1.0)
LETTERS = 13  # their size, in pixels
LEGEND = 70  # the height that is kept for it, which is enough on the narrowest screen
NARROWEST = 280


class SketchFilm(Film):
    repeat = False
    width = WIDTH

    def __init__(self, sketch: Sketch, first_drawing: np.ndarray) -> None:
        self.sketch, self.first_drawing = sketch, first_drawing
        self.shows_every_belief = False  # as faint, lettered lines, for a reader who must pick the nearest
        self.figure = Figure(dpi=100, facecolor=SKY)
        self.figure.set_layout_engine("none")
        RecordingCanvas(self.figure)
        axes = self.figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        box = Bbox.from_bounds(0, 0, WIDTH, HEIGHT)
        self.still, self.moving = Layer(axes, box, INK, animated=False), Layer(axes, box, INK, animated=False)
        self.size = (0, 0)
        self.fit(Room(WIDTH))
        self.play([])

    def play(self, beliefs: Sequence[Belief], stroke: list[list[float]] | None = None) -> None:
        """With no beliefs, it shows the start and can be drawn on. A `stroke` is the drawing, as the pen gave it."""
        self.playing = beliefs
        self.frames = max((len(belief.paths[0]) for belief in beliefs), default=1)
        start = self.sketch.start
        self.pen = Pen(start=[start.real / WIDTH, start.imag / HEIGHT], is_open=not beliefs, stroke=stroke)
        played = [f"It plays what would happen if {belief.label}." for belief in beliefs]
        self.description = " ".join([self.sketch.description, *played])

    def fit(self, room: Room) -> bool:
        width = WIDTH if room.height else max(NARROWEST, min(WIDTH, room.width))
        if width == self.size[0]:
            return False
        self.size, self.scale = (width, round(width * HEIGHT / WIDTH)), width / WIDTH
        resize(self.figure, self.size)
        return True

    def draw(self, frame: int) -> Drawing | None:
        if frame >= (self.frames or 0):
            return None
        self._arrange(self.playing, frame)
        self.figure.canvas.draw()
        return drawing_of(self.figure)

    def poster(self) -> dict[str, str]:
        """Always the start, so that a saved notebook gives nothing away."""
        self._arrange([], 0)
        return png_poster(self.figure)

    def _arrange(self, playing: Sequence[Belief], frame: int) -> None:
        for mark in self.sketch.marks:
            self._add_mark(mark)
        top = self.size[1] - 16
        if playing:
            self.still.text("Solid: what happens", (8, top), TRUE, LETTERS)
        elif len(self.first_drawing):
            self.still.line(self._pixels(self.first_drawing), DRAWN, alpha=0.5)
            self.still.text("Thin line: your first sketch", (8, top), DRAWN, LETTERS)
        if len(playing) > 1:
            self.still.text("Dotted: what if", (self.size[0] - 8, top), BELIEVED, LETTERS, align=1)
        if playing and self.shows_every_belief:
            for letter, belief, place in zip(ascii_uppercase, self.sketch.beliefs, self._letter_places, strict=False):
                self.still.line(self._pixels(belief.paths[0]), GRAY)
                self._add_label(letter, place)
        if not playing:
            self.moving.disk(self._pixels(np.array([self.sketch.start]))[0], 7)
        for belief in reversed(playing):
            self._add_path(belief, belief.paths[0][: frame + 1])
        self.still.commit()
        self.moving.commit()

    def _add_mark(self, mark: Mark) -> None:
        points = self._pixels(mark.places)
        match mark.kind:
            case "wall":
                self.still.line(points, GRAY, width=4)
            case "trail":
                self._add_dots(self.still, mark.places, 1.2, INK)
            case "solid":
                self.still.fill(Path(points), (0, 0), GRAY)
            case "arrow":
                self.still.arrow(complex(*points[0]), complex(*points[1]), thickness=2)
            case "label":
                self._add_label(mark.text, mark.places[0])

    def _add_path(self, belief: Belief, so_far: np.ndarray) -> None:
        points = self._pixels(so_far)
        if belief.verdict == "right":
            self.moving.line(points, TRUE, width=2.5)
            self.moving.disk(points[-1], 7, TRUE)
        else:
            self._add_dots(self.moving, so_far, 2, BELIEVED)
            self.moving.ring(points[-1], 7, BELIEVED)

    def _add_dots(self, layer: Layer, line: np.ndarray, radius: float, color: tuple[float, float, float]) -> None:
        along = np.append(0, abs(np.diff(line)).cumsum())
        for point in self._pixels(np.interp(np.arange(0, along[-1], 8 / self.scale), along, line)):
            layer.disk(point, radius, color)

    def _add_label(self, text: str, place: complex) -> None:
        half = lettering(text, LETTERS)[1] / 2 + 4
        x = np.clip(place.real * self.scale, half, self.size[0] - half)
        y = np.clip(place.imag * self.scale - 4, 4, self.size[1] - LETTERS)
        self.still.text(text, (x, y), size=LETTERS, align=0.5)

    @cached_property
    def _letter_places(self) -> list[complex]:
        return [self._apart_from_others(belief) + 12 + 12j for belief in self.sketch.beliefs]

    def _apart_from_others(self, belief: Belief) -> complex:
        """The place on its path that is farthest from any other belief's, and clear of the legend."""
        others = np.concatenate([evenly(each.paths[0], 8) for each in self.sketch.beliefs if each is not belief])
        own = belief.paths[0]
        distances = abs(own[:, None] - others).min(axis=1)
        return complex(own[np.where(own.imag < HEIGHT - LEGEND, distances, 0).argmax()])

    def _pixels(self, places: np.ndarray) -> np.ndarray:
        return np.column_stack([places.real, places.imag]) * self.scale
