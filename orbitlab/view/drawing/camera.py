"""The point of view: which body stays in the middle, and whether the picture turns."""

import numpy as np

from ..._helpers.arrays import as_complex
from ..motion.recording import Recording
from ..options import Options


class Camera:
    """Turns (samples, bodies, 2) vectors into (samples, bodies) complex numbers x + iy, as they are seen."""

    def __init__(self, recording: Recording, options: Options) -> None:
        self.recording, self.options = recording, options

    def _from_middle(self, vectors: np.ndarray, names: list[str]) -> tuple[np.ndarray, np.ndarray | None]:
        """The vectors less the followed body's, and the arm: that of the body that the picture turns with."""
        values = as_complex(vectors)
        origin = self._track(self.options.follow, values, names) if self.options.follow else 0
        if self.options.rotate in (None, self.options.follow):
            return values - origin, None
        return values - origin, self._track(self.options.rotate, values, names) - origin

    def _track(self, name: str | None, values: np.ndarray, names: list[str]) -> np.ndarray:
        """A body's column, and then that of whatever absorbs it."""
        track = values[:, [names.index(name or "")]]
        survivor = next((event.survivor for event in self.recording.events if event.absorbed == name), None)
        return np.where(np.isnan(track), self._track(survivor, values, names), track) if survivor in names else track

    def paths(self, positions: np.ndarray) -> np.ndarray:
        """The traced bodies' positions at every step, as they are seen."""
        seen, arm = self._from_middle(positions, [self.recording.names[i] for i in self.recording.traced])
        return seen if arm is None else seen * np.exp(-1j * np.angle(arm))

    def frames(self, first: int, last: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All bodies' positions and velocities over some frames, and what turns any other vector to match."""
        recording, span = self.recording, slice(first, last + 1)
        positions, arm = self._from_middle(recording.positions[span], recording.names)
        velocities, arm_velocity = self._from_middle(recording.velocities[span], recording.names)
        if arm is None or arm_velocity is None:
            return positions, velocities, np.ones((len(positions), 1))
        turn = np.exp(-1j * np.angle(arm))
        rate = (arm_velocity * arm.conj()).imag / np.maximum(abs(arm) ** 2, 1e-300)
        return positions * turn, (velocities - 1j * rate * positions) * turn, turn
