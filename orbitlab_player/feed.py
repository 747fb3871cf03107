"""One version of a film, drawn and packed as the browser asks for it."""

import time
from typing import TypedDict

from .cell import interruptible
from .film import Film
from .limits import MAX_FRAMES
from .stream.packing import Stream

REPLY_SECONDS = 0.04  # of drawing, at the most, before sliders get their turn


class Status(TypedDict):
    """What the browser is told with each packet."""

    frames: int | None  # as in Film
    oldest: int
    newest: int
    interrupted: bool


class Feed:
    def __init__(self, film: Film) -> None:
        self.film, self.stream = film, Stream()
        self.most_kept = min(film.frames or film.memory, 2 * MAX_FRAMES + 1)
        # A film that runs in order cannot draw a frame twice, yet a reloaded page asks for them all again.
        self.drawn: dict[int, bytes] = {}

    def reply(self, start: int, count: int, known: int) -> tuple[Status, bytes]:
        """Up to `count` frames from `start`, for a browser that has the first `known` pieces."""
        film, frames, was_interrupted = self.film, [], False
        start = max(start, self.oldest)
        deadline = time.perf_counter() + REPLY_SECONDS
        try:
            for index in range(start, start + count):
                if index == film.frames or (frame := self._frame(index)) is None:
                    break
                frames.append(frame)
                if time.perf_counter() > deadline:
                    break
        except KeyboardInterrupt:
            was_interrupted = True
        except Exception as error:
            film.end_with(error, start + len(frames))
        status = Status(frames=film.frames, oldest=self.oldest, newest=film.newest, interrupted=was_interrupted)
        return status, self.stream.packet(start, frames, known)

    def whole(self, most: int) -> tuple[int, bytes]:
        """The number of frames, and one packet of them all."""
        frames = []
        for index in range(most):
            if (frame := self._frame(index)) is None:
                break
            frames.append(frame)
        return len(frames), self.stream.packet(0, frames, known=0)

    @property
    def oldest(self) -> int:
        return next(iter(self.drawn), self.film.oldest)

    def _frame(self, index: int) -> bytes | None:
        if index in self.drawn:
            return self.drawn[index]
        with interruptible():
            drawing = self.film.draw(index)
        if drawing is None:
            return None
        frame = drawing.encode() if isinstance(drawing, str) else self.stream.frame(drawing)
        if self.film.in_order:
            self.drawn[index] = frame
            self.drawn.pop(index - self.most_kept, None)
        return frame
