"""How a system comes into the sandbox, and how it leaves with the view that was on the screen."""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import systems
from ..._helpers.arrays import as_complex
from ...system import System, as_body, as_system
from ...systems.storage import load
from .. import readouts
from ..drawing.colors import pin_colors
from ..motion.preparing import prepare
from ..options import Options, choose
from .film import Instant

MAX_BODIES = 5000
SIZE = Options.size
FRAMING = ("duration", "frames", "fps", "extent", "center", "follow", "zoom", "pan", "trail", "units")
SHOWN = ("trails", "names", "distances", "velocities", "forces", "center_of_mass", "light")
DOT = 1 / 45  # of the extent: a radius of five pixels
CLEARANCE = 0.25  # the most that a radius may be, as a share of the body's closest pass


def opened(system: System) -> tuple[Instant, Options]:
    """The first instant of a copy of the system, and its view without the options that the sandbox lacks."""
    system = as_system(system)
    if len(system) > MAX_BODIES:
        raise ValueError(f"The sandbox holds up to {MAX_BODIES:,} bodies. Use animate for more.")
    system = System(map(as_body, system), system.G, system.softening, system.view)
    pin_colors(system)
    options = choose(system, {})
    is_framed = options.extent and (options.center or options.follow)
    if options.soften or not is_framed:
        recording = prepare(system, None, {})
        options, system.softening = recording.options, recording.system.softening
    plain: dict[str, Any] = {"size": SIZE, "closeup": 0, "rotate": None, "guides": None, "colors": "own"}
    plain |= {"burns": (), "extra": None, "plot": None, "sweep": None}
    extent = options.extent * options.size[1] / min(options.size)
    return Instant.of(system), replace(options, **plain, extent=extent, trail=min(options.trail, 0.99))


def preset(name: str) -> System:
    """The preset, with a radius for each point mass: it can then merge, but its own motion is unchanged."""
    system = getattr(systems, name)()
    if system.softening or all(body.radius or not body.mass for body in system):
        return system
    recording = prepare(system, None, {})
    places, steps = as_complex(recording.positions), as_complex(recording.step_positions)
    for column, i in enumerate(recording.traced):
        if system[i].mass and not system[i].radius:
            to_any = abs(np.delete(places, i, axis=1) - places[:, [i]])
            to_traced = abs(np.delete(steps, column, axis=1) - steps[:, [column]])
            closest = min(np.nanmin(to_any), np.nanmin(to_traced, initial=np.inf))
            system[i].radius = float(f"{min(DOT * recording.options.extent, CLEARANCE * closest):.2g}")
    return system


def saved_view(instant: Instant, options: Options) -> dict[str, Any]:
    """The options that make `animate` and `export` show what the sandbox does."""
    options = instant.seen_with(options)
    date = readouts.date_at(instant.t, options)
    return {name: getattr(options, name) for name in (*FRAMING, *SHOWN)} | {"date": str(date) if date else None}


def load_for_sandbox(path: str) -> System:
    """The file's system. A spoiled view is dropped, so that one is chosen afresh."""
    system = load(path)
    try:
        choose(system, {})
    except (ValueError, TypeError):
        system.view = {}
    return system
