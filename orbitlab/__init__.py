"""The helper package of the orbitlab course. Start reading at body.py, then gravity.py."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import systems, units
from .body import Body
from .gravity import gravity_step
from .orbits import orbiting
from .system import System
from .systems.storage import load, save
from .units import G

if TYPE_CHECKING:
    from . import collisions, mars, measure, observations
    from .checks import check, checked, hand_in, my_data, my_progress, predict, sketch
    from .checks.misses import play_misses
    from .engine import Burn, simulate
    from .view.animating import animate, animate_text, explore, play
    from .view.exporting import export
    from .view.films.text import text_view
    from .view.plots import plot_drift, plot_orbits, show_figure
    from .view.sandbox.editor import sandbox

__version__ = "0.3.0"

# These need numba, matplotlib or the widgets, which are slow to import.
_ON_DEMAND = {
    "Burn": ".engine",
    "sandbox": ".view.sandbox.editor",
    "check": ".checks",
    "checked": ".checks",
    "hand_in": ".checks",
    "my_data": ".checks",
    "my_progress": ".checks",
    "simulate": ".engine",
    "export": ".view.exporting",
    "plot_drift": ".view.plots",
    "plot_orbits": ".view.plots",
    "show_figure": ".view.plots",
    "predict": ".checks",
    "sketch": ".checks",
    "animate": ".view.animating",
    "animate_text": ".view.animating",
    "explore": ".view.animating",
    "play": ".view.animating",
    "text_view": ".view.films.text",
    "play_misses": ".checks.misses",
}

__all__ = [
    "G",
    "Body",
    "System",
    "gravity_step",
    "simulate",
    "orbiting",
    "systems",
    "units",
    "animate",
    "animate_text",
    "explore",
    "play",
    "predict",
    "sketch",
    "text_view",
    "check",
    "checked",
    "my_progress",
    "my_data",
    "hand_in",
    "load",
    "save",
    "export",
    "plot_drift",
    "plot_orbits",
    "play_misses",
    "Burn",
    "sandbox",
    "show_figure",
    "measure",
    "collisions",
    "mars",
    "observations",
]


def __getattr__(name: str) -> Any:
    if name in ("measure", "collisions", "mars", "observations"):
        return import_module(f".{name}", __name__)
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'orbitlab' has no attribute {name!r}")
    return getattr(import_module(_ON_DEMAND[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
