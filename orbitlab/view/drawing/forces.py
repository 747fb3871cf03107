"""How forces are shown: a mark on each body, and a gauge whose bars are to scale.

Bodies that attract pull hardest just where there is least room between them, and an arrow that reached past the other
body would look like a push. So each gets a short arrowhead, which widens with the force. Other forces get whole arrows.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from orbitlab_player.drawing.shapes import Color, Layer, rectangle

from .colors import Look

# In pixels. A strength of 1 is a typical force at the start of the film.
ARROW, SHORTEST_ARROW, LONGEST_ARROW = 40, 9, 130
HEAD, NARROWEST_HEAD, WIDEST_HEAD = 14, 6, 22
BAR, LONGEST_BAR, ROW = 16, 160, 27
HALF_WIDE = 4  # the strength at which a head is halfway to its widest
MOST_ROWS = 4
ALIGNED = 0.01  # radians. A step may move one body before it works out the force on the next.


class Force(NamedTuple):
    vector: complex  # in typical forces
    puller: int | None  # the body that pulls hardest, if the bodies attract one another


class Reading(NamedTuple):
    """A row of the gauge."""

    label: str
    color: Color
    strength: float


def first_median(frames: Iterable[np.ndarray]) -> float:
    """The median size of the forces, in the first of these frames that has any."""
    sizes = next((abs(forces) for forces in frames if forces.any()), np.ones(1))
    return float(np.median(sizes[sizes > 0]))


def are_pulls(forces: np.ndarray, positions: np.ndarray) -> bool:
    """Do these forces come from the bodies themselves? Then they cancel, or one points straight at a body."""
    cancel = abs(forces.sum()) < ALIGNED * abs(forces).sum()
    ahead = (positions - positions[:, None]) * forces[:, None].conj()  # each body, as seen along each force
    return bool(cancel or (abs(ahead.imag) < ALIGNED * ahead.real).any())


def pullers(positions: np.ndarray, masses: np.ndarray, present: list[int]) -> dict[int, int]:
    """For each body, the one that pulls on it hardest, or itself if none does."""
    gaps = abs(positions[present, None] - positions[present])
    pulls = masses[present] / np.where(gaps > 0, gaps, np.inf) ** 2
    return {i: present[row.argmax()] if row.any() else i for i, row in zip(present, pulls, strict=True)}


def arrow_length(force: complex, shrunk: float) -> float:
    return min(max(ARROW * shrunk * abs(force), SHORTEST_ARROW), LONGEST_ARROW)


def draw_head(layer: Layer, tip: complex, force: complex, color: Color) -> None:
    """An arrowhead with no shaft, which is wider for a stronger force."""
    strength = abs(force)
    width = NARROWEST_HEAD + (WIDEST_HEAD - NARROWEST_HEAD) * strength / (strength + HALF_WIDE)
    outline = np.array([0, complex(-HEAD, width / 2), -0.7 * HEAD, complex(-HEAD, -width / 2)])
    corners = tip + outline * force / strength
    layer.fill(Path(np.column_stack([corners.real, corners.imag])), (0, 0), color)


def draw_gauge(layer: Layer, readings: list[Reading], corner: complex, look: Look, shrunk: float) -> None:
    """Rows that hang from their top right `corner`. A bar that runs off the scale ends in a plus sign."""
    right = corner.real
    left = right - LONGEST_BAR * shrunk
    bottom = corner.imag - ROW * len(readings) + 12
    layer.fill(rectangle(left - 4, right + 12, bottom, corner.imag + 11), (0, 0), look.sky, alpha=0.7)
    for row, reading in enumerate(readings):
        top = corner.imag - ROW * row
        layer.text(reading.label, (right, top), look.legible(reading.color), size=11, align=1)
        y, end = top - 8, left + min(BAR * reading.strength, LONGEST_BAR) * shrunk
        layer.line([(left, y), (right, y)], alpha=0.3)
        layer.fill(rectangle(left, end, y - 3, y + 3), (0, 0), look.force)
        if BAR * reading.strength > LONGEST_BAR:
            layer.text("+", (right + 1, y - 4), look.force)
