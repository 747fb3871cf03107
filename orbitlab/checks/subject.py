"""Gravity, as orbitlab_teach is told of it."""

import re
from pathlib import Path

from orbitlab_teach.checks.subject import BrowserSetup, ChildSetup, Scenery, Subject

from .. import __version__, systems
from . import scenes
from .bodies import IN_PLACE, TYPES, situation
from .knowledge import PHYSICS

PACKAGE = Path(__file__).parents[1]
IN_A_WHEEL = PACKAGE / "material"  # the built-in course. In a clone, it is beside the package.
WARM_UP = """
import orbitlab, orbitlab.engine.warming
orbitlab.animate(orbitlab.systems.cannon(), forces=True)
orbitlab.engine.warming.warm_up()
"""


def _load_engine() -> None:
    from .. import measure
    from ..engine.warming import warm_up

    warm_up()
    measure.energy(systems.cannon())


def _compile_for_the_browser(cache: Path) -> dict[str, bytes]:
    from ..engine.webassembly import compiled

    return compiled(cache)


GRAVITY = Subject(
    package="orbitlab",
    distribution="orbitlab-course",
    version=__version__,
    address=f"{__name__}:GRAVITY",
    material=IN_A_WHEEL if IN_A_WHEEL.is_dir() else PACKAGE.parent,
    types=TYPES,
    situation=situation,
    in_place=IN_PLACE,
    off_limits=[PACKAGE / "engine"],
    knowledge=PHYSICS,
    child=ChildSetup(
        skipped=["animate", "animate_text", "explore", "play", "sandbox", "export", "show_figure", "play_misses"],
        known_code="from orbitlab import collisions, measure, systems\nmeasure.energy(systems.solar_system())",
        needs_engine=re.compile(r"\b(simulate|mars|my_data|Burn|softening|solar_system\(\s*[^)\s]|orbitlab import \*)"),
        load_engine=_load_engine,
        known_engine_code="from orbitlab import mars\nmars.fly(mars.sky('2000-02-01'), 1, 0.03)",
    ),
    browser=BrowserSetup(_compile_for_the_browser, first_modules=["orbitlab.view.animating"]),
    scenery=Scenery(scenes.trace, scenes.play),
    warm_up=WARM_UP,
    example_exercise="direction",
    example_step="push",
)
