"""How large a picture is drawn for the room that it has, and where its panels go.

Text keeps its size in the picture's own pixels. So a narrow picture has fewer of them, and a full screen has no more.
"""

from matplotlib.transforms import Bbox

from ..options import SKY_ABOVE_PLOT, STACKED_BELOW, Options

NARROWEST = 200
CAPTIONS = 70  # pixels of height that a narrow picture keeps for them


def size_in(options: Options, room_width: int, room_height: int | None) -> tuple[int, int]:
    """The width and height to draw at."""
    full_width, full_height = options.size
    if room_height:
        magnified = max(1, min(room_width / full_width, room_height / full_height))
        return max(NARROWEST, round(room_width / magnified)), max(NARROWEST, round(room_height / magnified))
    width = min(full_width, max(NARROWEST, room_width))
    if (options.closeup or options.plot) and width < min(full_width, STACKED_BELOW):
        sky_height = (2 if options.closeup else 1) * min(round(0.9 * width), full_height)
        return width, round(sky_height / SKY_ABOVE_PLOT) if options.plot else sky_height
    return width, min(full_height, round(full_height * width / full_width) + CAPTIONS)


def plot_box(options: Options, size: tuple[int, int]) -> Bbox:
    """The plot's part of the picture: to the right of the sky, or below it."""
    (width, height), (sky_width, sky_height) = size, options.sky_size(size)
    return Bbox([(sky_width, 0), size] if sky_width < width else [(0, 0), (width, height - sky_height)])


def border(box: Bbox) -> list[tuple[float, float]]:
    """The line that parts a box from the one to its left or, if there is none, from the one above it."""
    if box.x0:
        return [(box.x0 + 0.5, box.y0), (box.x0 + 0.5, box.y1)]
    return [(0, box.y1), (box.x1, box.y1)]


def panel_boxes(options: Options, size: tuple[int, int]) -> list[tuple[Bbox, float]]:
    """Each panel's box, and its pixels to a unit of length. All that shows at the full size shows at any."""
    sky = options.sky_size(size)
    return [(box.translated(0, size[1] - sky[1]), scale) for box, scale in _boxes_in_sky(options, sky)]


def _boxes_in_sky(options: Options, size: tuple[int, int]) -> list[tuple[Bbox, float]]:
    (width, height), (full_width, full_height) = size, options.sky_size(options.size)
    if not options.closeup:
        shrunk = min(width / full_width, height / full_height)
        return [(Bbox([(0, 0), size]), shrunk * min(full_width, full_height) / 2 / options.extent)]
    if height > width:
        near, wide = Bbox([(0, height // 2), size]), Bbox([(0, 0), (width, height // 2)])
    else:
        near, wide = Bbox([(0, 0), (width // 2, height)]), Bbox([(width // 2, 0), size])
    return [(near, min(near.size) / 2 / options.closeup), (wide, min(wide.size) / 2 / options.extent)]
