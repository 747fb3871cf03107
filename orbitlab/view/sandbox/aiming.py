"""A drag that aims a body, and the path that it previews."""

from contextlib import suppress

import numpy as np

from ..._helpers.arrays import as_complex
from ...body import Body
from ...engine.integrator import Integrator, PointsMeet
from ...system import System
from ..drawing.panel import THIN, Panel
from ..films.system import LOOK_AHEAD
from ..options import Options
from .film import PULLS_A_FRAME

PREVIEW_FRAMES = 300
SLACK = 4  # pixels that a click may slide, without becoming a drag
REACH = 9  # pixels from a body's edge, within which a press picks it


def _followed(system: System, options: Options) -> tuple[complex, complex]:
    """The followed body's place and velocity, or zeros."""
    body = system[options.follow] if options.follow else Body("origin", 0)
    return complex(body.x, body.y), complex(body.vx, body.vy)


def place_at(pixel: complex, system: System, panel: Panel) -> complex:
    return panel.place(pixel.real, pixel.imag) + _followed(system, panel.options)[0]


def body_at(pixel: complex, system: System, panel: Panel) -> Body | None:
    place = place_at(pixel, system, panel)
    nearest = min(system, key=lambda body: abs(complex(body.x, body.y) - place) - body.radius)
    return nearest if (abs(complex(nearest.x, nearest.y) - place) - nearest.radius) * panel.scale < REACH else None


class Aim:
    def __init__(self, system: System, body: Body, *, pressed: complex, panel: Panel) -> None:
        """`system` is a copy that holds `body`, which may be new."""
        self.system, self.body, self.pressed, self.tip = system, body, pressed, pressed
        self.scale, self.options = panel.scale / max(panel.options.zoom, 1), panel.options
        self.first_velocity = complex(body.vx, body.vy)
        self.followed_velocity = _followed(system, self.options)[1]
        self.preview = np.zeros(0, dtype=complex)

    @property
    def is_dragged(self) -> bool:
        return abs(self.tip - self.pressed) > SLACK

    def point_at(self, tip: complex) -> None:
        """Set the velocity whose arrow the drag draws. Zooming in does not lower it, or no moon could be thrown."""
        self.tip, velocity = tip, self.first_velocity
        if self.is_dragged:
            velocity = self.followed_velocity + (tip - self.pressed) / self.scale / (
                LOOK_AHEAD * self.options.per_frame
            )
        self.body.vx, self.body.vy = velocity.real, velocity.imag

    def velocity_in_words(self) -> str:
        velocity = complex(self.body.vx, self.body.vy) - self.followed_velocity
        vx, vy = (part if abs(part) > 1e-9 * abs(velocity) else 0 for part in (velocity.real, velocity.imag))
        return f"velocity ({vx:.3g}, {vy:.3g})" + (f" relative to {self.options.follow}" if self.options.follow else "")

    def look_ahead(self) -> None:
        """Find where the body will go, for as far as can be worked out between two moves of the pointer."""
        integrator = Integrator(self.system, np.linspace(0, self.options.per_frame * PREVIEW_FRAMES, PREVIEW_FRAMES))
        with suppress(PointsMeet):
            integrator.advance_briefly(2 * PULLS_A_FRAME)
        paths, names = as_complex(integrator.sampled()[0]), self.system.names
        origin = paths[:, names.index(self.options.follow)] if self.options.follow else 0
        self.preview = paths[:, names.index(self.body.name)] - origin

    def draw(self, panel: Panel) -> None:
        points = panel.pixels(self.preview[np.isfinite(self.preview)])
        for k in range(0, len(points) - 1, 4):
            panel.layer.line(points[k : k + 3], alpha=0.7, width=1.3)
        start = complex(*points[0])
        panel.layer.disk((start.real, start.imag), max(4, self.body.radius * panel.scale), alpha=0.6)
        if self.is_dragged:
            panel.layer.arrow(start, start + self.tip - self.pressed, thickness=THIN)
