"""A canvas that holds drawing calls in place of pixels."""

from typing import Any

from matplotlib.backend_bases import FigureCanvasBase

from .packing import Call, Drawing
from .recorder import Recorder


class RecordingCanvas(FigureCanvasBase):
    """Blitting works here too: a saved background is just the calls so far."""

    recorder: Recorder | None = None

    def get_renderer(self) -> Recorder:
        wanted = (*self.get_width_height(), self.figure.dpi)
        if self.recorder is None or (self.recorder.width, self.recorder.height, self.recorder.dpi) != wanted:
            self.recorder = Recorder(*wanted)
        return self.recorder

    def draw(self, *_: Any) -> None:
        recorder = self.get_renderer()
        recorder.calls = []
        self.figure.draw(recorder)

    def copy_from_bbox(self, _: object) -> tuple[Call, ...]:
        return tuple(self.get_renderer().calls)

    def restore_region(self, region: tuple[Call, ...]) -> None:
        self.get_renderer().calls = list(region)


def drawing_of(figure: Any) -> Drawing:
    """What is on its RecordingCanvas now."""
    recorder = figure.canvas.get_renderer()
    return Drawing((recorder.width, recorder.height), tuple(recorder.calls))


def resize(figure: Any, pixels: tuple[int, int]) -> None:
    width, height = pixels
    figure.set_size_inches((width + 0.01) / figure.dpi, (height + 0.01) / figure.dpi)  # since pixels are rounded down
