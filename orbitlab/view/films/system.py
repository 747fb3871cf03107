"""A system's animation: one figure, and one `update(frame)` that serves the player, the poster and export."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from orbitlab_player.drawing.figures import blank_figure, reuse_later
from orbitlab_player.film import Film, Gesture, Room, tick
from orbitlab_player.stills import png_poster
from orbitlab_player.stream.canvas import drawing_of, resize
from orbitlab_player.stream.packing import Drawing

from ..._helpers.arrays import as_complex
from .. import readouts
from ..drawing.camera import Camera
from ..drawing.chart import Chart
from ..drawing.colors import by_speed, colors_of
from ..drawing.forces import MOST_ROWS, Force, Reading, are_pulls, draw_gauge, draw_head, first_median, pullers
from ..drawing.layout import border, panel_boxes, plot_box, size_in
from ..drawing.panel import THIN, Moment, Panel
from ..drawing.trails import Trails
from ..drawing.wedges import Sweep
from ..motion.recording import Recording
from ..options import DETAILED

STAR = 0.1  # the heaviest body glows if no other has this share of its mass
LOOK_AHEAD = 18  # a velocity arrow is as long as the distance covered in this many frames


def _dot_sizes(shares: np.ndarray) -> np.ndarray:
    """The least radius of each body in pixels, from its mass as a share of the heaviest."""
    smallest = 3 if len(shares) <= DETAILED else 2
    shares = shares.clip(0, 1)
    return smallest + 3 * shares**0.2 + 3.5 * shares**0.8


def _center_of_mass(positions: np.ndarray, masses: np.ndarray) -> complex | None:
    if not masses.any():
        return None
    return np.nansum(positions * masses) / masses[np.isfinite(positions)].sum()


class SystemFilm(Film):
    animation: FuncAnimation
    movable = True

    def __init__(
        self, recording: Recording, room: Room | None = None, figure: Figure | None = None, typical_force: float = 0
    ) -> None:
        """Taking over an old film's `figure` saves time, and its `typical_force` keeps forces to the same scale."""
        self.typical_force = typical_force
        self.recording, self.options = recording, recording.options
        self.own_colors = colors_of(recording.system)
        self.frames, self.fps, self.width = len(recording.t), self.options.fps, self.options.size[0]
        self.size = size_in(self.options, *room) if room else self.options.size
        self.description, self.note = recording.describe(), recording.note
        self.not_attempted = recording.not_attempted
        self.for_poster = False
        self.overlay: Callable[[Panel, int], None] = lambda panel, frame: None  # draws on top of each frame
        self.high_speed = recording.high_speed() if self.options.colors == "speed" else 0
        self.figure = figure or blank_figure()
        self.show(recording)
        self.restyle()

    def fit(self, room: Room) -> bool:
        old, self.size = self.size, size_in(self.options, *room)
        if self.size != old:
            self.restyle()
        return self.size != old

    def followable(self) -> list[str]:
        return [self.recording.names[i] for i in sorted(self.recording.traced)]

    def moved(self, gesture: Gesture) -> dict[str, Any]:
        """The zoom and the pan that a gesture asks for."""
        if gesture.get("reset"):
            return {"zoom": self.recording.options.zoom, "pan": self.recording.options.pan}
        panel = next((each for each in self.panels if each.box.contains(*gesture["at"])), self.panels[-1])
        return panel.moved(gesture["zoom"], complex(*gesture["shift"]))

    def restyle(self, **changes: Any) -> None:
        """Show the same motion another way."""
        follows_another = changes.get("follow", self.options.follow) != self.options.follow
        self.options = options = replace(self.options, **changes)
        if follows_another:
            self.show(self.recording)
        resize(self.figure, self.size)
        axes = self.figure.axes[0]
        for old in [*axes.artists, *axes.lines]:
            old.remove()

        if options.forces:
            self._choose_force_scale()
        self.panels = [Panel(axes, box, scale, options) for box, scale in panel_boxes(options, self.size)]
        curves = self.recording.curves
        self.chart = Chart(axes, plot_box(options, self.size), curves, options) if options.plot else None
        self.look = self.panels[0].look
        self.colors = self.look.visible(self.own_colors)
        self.figure.set_facecolor(self.look.sky)
        self._draw_backdrop()
        # A new FuncAnimation, because a blitted one keeps the background that it first saw.
        self.animation = FuncAnimation(
            self.figure,
            self.update,
            frames=self.frames,
            interval=1000 / self.fps,
            init_func=self._artists,
            blit=True,
            cache_frame_data=False,
        )

    def show(self, recording: Recording) -> None:
        """Take up more of the same bodies' motion, over the same backdrop."""
        self.recording = recording
        self.trails, self.camera = Trails(recording, self.options), Camera(recording, self.options)
        self.sweep = Sweep(recording) if self.options.sweep else None

    def _artists(self) -> list[Artist]:
        sky: list[Artist] = [each for panel in self.panels for each in (panel.specks, panel.trails, panel.layer.artist)]
        return sky + self.chart.artists if self.chart else sky

    def _draw_backdrop(self) -> None:
        wide = self.panels[-1]
        guides = [(tuple(self.colors[i]), guide) for i, guide in self.trails.guides()]
        star_count = 0 if self.options.light else 70
        stars = (np.random.default_rng(7).random((star_count, 3)) * (*self.size, 0.22)).tolist()
        for panel in self.panels:
            for x, y, brightness in stars:
                if panel.x0 < x < panel.x1 and panel.y0 < y < panel.y1:
                    panel.backdrop.disk((x, y), 0.7, alpha=0.08 + brightness)
            panel.draw_guides(guides, 0.33 if self.options.guides == "ellipses" else 0.4)
        if self.options.closeup:
            near = self.panels[0]
            corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * near.box.size / 2
            wide.backdrop.line(corners * wide.scale / near.scale + (wide.middle.real, wide.middle.imag), alpha=0.5)
            wide.backdrop.line(border(wide.box), alpha=0.3)
            near.backdrop.text("close-up of the small box", (near.x1 - 12, near.y0 + 14), size=11, alpha=0.7, align=1)
        self._draw_key(wide)
        for panel in self.panels:
            panel.backdrop.commit()

    def _draw_key(self, panel: Panel) -> None:
        layer, right, y = panel.backdrop, panel.x1, panel.y1 - 20
        if self.options.velocities:
            layer.arrow(complex(right - 104, y), complex(right - 74, y))
            layer.text("velocity", (right - 66, y - 4))
            y -= 18
        if self.options.center_of_mass:
            layer.text("+  center of mass", (right - 14, y - 4), align=1)
            y -= 18
        if self.options.forces:
            if self.bodies_attract:
                draw_head(layer, complex(right - 74, y), 1, self.look.force)
            else:
                layer.arrow(complex(right - 104, y), complex(right - 74, y), self.look.force, THIN)
            layer.text("force", (right - 66, y - 4), self.look.force)
            self.gauge_corner = complex(right - 14, y - 22)

    def update(self, frame: int) -> list[Artist]:
        moment = self._moment(frame)
        near, wide = self.panels[0], self.panels[-1]
        seen = near.draw(moment)
        if wide is not near:
            seen |= wide.draw(moment, closeup=self.options.closeup / self.options.zoom)

        if self.chart:
            self.chart.draw(self.recording.t[frame])
        if moment.forces:
            draw_gauge(wide.layer, self._readings(moment), self.gauge_corner, self.look, wide.shrunk)
        near.layer.text(readouts.clock(self.recording.t[frame], self.options), (14, self.size[1] - 25), size=14)
        if self.options.title:
            near.layer.text(str(self.options.title), (14, self.size[1] - 46), size=14)
        captions = self.recording.captions(frame)
        if self.sweep:
            captions.append(self.sweep.caption())
        names = self.recording.names
        if lost := [names[i] for i in self.trails.bodies if not seen[i] and np.isfinite(moment.positions[i])]:
            captions.append(f"Out of view: {', '.join(lost) if len(lost) < 4 else f'{len(lost)} bodies'}")
        lowest = wide.y0 + (14 if wide.box.width > 480 else 38)  # in a narrow picture, they go above the scale bar
        for row, caption in enumerate(reversed(captions)):
            wide.layer.text(caption, (wide.x1 - 14, lowest + 18 * row), size=13, alpha=0.9, align=1)
        self.overlay(near, frame)
        for panel in self.panels:
            panel.layer.commit()
        return self._artists()

    def _moment(self, frame: int) -> Moment:
        options = self.options
        (positions,), (velocities,), (turn,) = self.camera.frames(frame, frame)
        masses, radii = self.recording.sizes(frame)
        present = [i for i in self.trails.bodies if np.isfinite(positions[i])]
        host = max(present, key=lambda i: masses[i], default=int(np.argmax(np.isfinite(positions))))
        shares = masses / (masses[host] or 1)
        is_star = len(masses) > 1 and np.sort(shares)[-2] < STAR and masses[host]
        return Moment(
            positions=positions,
            colors=by_speed(abs(velocities), self.high_speed) if options.colors == "speed" else self.colors,
            detailed=self.trails.bodies,
            dots=_dot_sizes(shares) * min(1, self.size[0] / self.width) ** 0.4,
            center_of_mass=_center_of_mass(positions, masses) if options.center_of_mass else None,
            radii=radii,
            labels=self._labels(positions, present, host),
            trails=self.trails.recent(frame) if options.trails and options.trail else None,
            whole_paths=self._whole_paths(frame),
            velocities=self._velocity_arrows(velocities, present),
            forces=self._forces(frame, turn, positions, present) if options.forces else {},
            impacts=self._impacts(frame),
            star=host if is_star else None,
            swept=self.sweep.body if self.sweep else None,
            wedges=self.sweep.wedges(frame, positions[self.sweep.host], turn[0]) if self.sweep else [],
        )

    def _labels(self, positions: np.ndarray, present: list[int], host: int) -> dict[int, list[str]]:
        labels = {}
        host_name = self.recording.system[host].name
        # With another body in the middle of the picture, a bare distance would seem to be from that one.
        origin = f" from {host_name}" if self.options.follow not in (None, host_name) else ""
        for i in present if len(positions) <= DETAILED else present[:5]:
            lines = [self.recording.system[i].name] if self.options.names else []
            if self.options.distances and i != host:
                lines.append(readouts.distance(abs(positions[i] - positions[host]), self.options) + origin)
            if lines:
                labels[i] = lines
        return labels

    def _whole_paths(self, frame: int) -> list[tuple[int, np.ndarray]]:
        poster_needs_paths = self.for_poster and not self.options.guides
        wanted = self.options.trail >= 1 or poster_needs_paths
        if not (self.options.trails and wanted):
            return []
        end = self.trails.reached(frame) + 1
        return [(i, path[:end]) for i, path in zip(self.trails.bodies, self.trails.paths, strict=True)]

    def _velocity_arrows(self, velocities: np.ndarray, present: list[int]) -> dict[int, complex]:
        reach = LOOK_AHEAD * self.options.per_frame
        return {i: velocities[i] * reach for i in present} if self.options.velocities else {}

    def _forces(self, frame: int, turn: Any, positions: np.ndarray, present: list[int]) -> dict[int, Force]:
        vectors = as_complex(self.recording.forces(frame)) / self.typical_force * turn
        puller = pullers(positions, self.recording.sizes(frame)[0], present) if self.bodies_attract else {}
        return {i: Force(vectors[i], puller.get(i)) for i in present}

    def _readings(self, moment: Moment) -> list[Reading]:
        readings = []
        for i in [i for i in self.gauge_order if i in moment.forces][:MOST_ROWS]:
            body, strength = self.recording.system[i], abs(moment.forces[i].vector)
            size = readouts.force(strength * self.typical_force, self.options) if body.mass else "no mass"
            readings.append(Reading(f"on {body.name}: {size}", tuple(moment.colors[i]), strength))
        return readings

    def _impacts(self, frame: int) -> list[tuple[int, complex]]:
        absorbed = {i for _, i in self.recording.mergers(frame)[-3:]}
        return [(i, path[-1]) for i, path in zip(self.trails.bodies, self.trails.paths, strict=True) if i in absorbed]

    def _choose_force_scale(self) -> None:
        """Choose one scale for all bodies, so that equal forces look equal, and the order of the gauge's rows."""
        recording, bodies = self.recording, self.trails.bodies
        first = as_complex(recording.forces(0))[bodies]
        later = (as_complex(recording.forces(frame))[bodies] for frame in range(1, len(recording.t), 10))
        self.typical_force = self.typical_force or first_median(chain([first], later))
        self.bodies_attract = bool(recording.system.G) or are_pulls(first, as_complex(recording.positions[0])[bodies])
        pulled = [i for i, force in zip(bodies, first, strict=True) if force] or bodies
        self.gauge_order = sorted(pulled, key=lambda i: recording.names[i] != self.options.follow)

    def draw(self, frame: int) -> Drawing | None:
        if frame >= len(self.recording.t):
            return None
        tick(self.animation, frame)
        return drawing_of(self.figure)

    def poster(self) -> dict[str, str]:
        self.for_poster = True
        self.update(len(self.recording.t) - 1)
        self.for_poster = False
        return png_poster(self.figure)

    def close(self) -> None:
        for line in list(self.figure.axes[0].lines):  # the next film to use this figure may not look for them
            line.remove()
        reuse_later(self.figure)
        vars(self.animation).clear()
        vars(self).clear()
