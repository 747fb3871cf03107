"""How a system comes into the sandbox, and how it leaves with the view that was on the screen."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ... import systems
from ..._helpers.files import write_whole
from ..._helpers.tables import Table, as_csv, read_text
from ...system import System, as_body, as_system
from ...systems.storage import csv_path, load, rows_to_save
from .. import readouts
from ..drawing.camera import as_complex
from ..motion.preparing import prepare
from ..options import Options, choose
from .film import Instant

MAX_BODIES = 5000
SIZE = Options.size
SAVED = ("duration", "frames", "fps", "extent", "center", "follow", "zoom", "pan", "trail", "units")
SHOWN = ("trails", "names", "distances", "velocities", "forces", "center_of_mass", "light")
DOT = 1 / 45  # of the extent: a radius of five pixels
CLEARANCE = 0.25  # the most that a radius may be, as a share of the body's closest pass


def opened(system: System) -> tuple[Instant, Options]:
    system = as_system(system)
    if len(system) > MAX_BODIES:
        raise ValueError(f"The sandbox holds up to {MAX_BODIES:,} bodies. Use animate for more.")
    system = System(map(as_body, system), system.G, system.softening, system.view)
    options = choose(system, {})
    if options.soften or not (options.extent and (options.center or options.follow)):
        recording = prepare(system, None, {})
        options, system.softening = recording.options, recording.system.softening
    plain: dict[str, Any] = {"size": SIZE, "closeup": 0, "rotate": None, "guides": None, "colors": "own"}
    plain |= {"burns": (), "extra": None}
    extent = options.extent * options.size[1] / min(options.size)
    return Instant.of(system), replace(options, **plain, extent=extent, trail=min(options.trail, 0.99))


def preset(name: str) -> System:
    """With a radius for each point mass, so that it can merge, but too small to change the preset's own motion."""
    system = getattr(systems, name)()
    if system.softening or all(body.radius or not body.mass for body in system):
        return system
    recording = prepare(system, None, {})
    places, fine = as_complex(recording.positions), as_complex(recording.fine)
    for column, i in enumerate(recording.traced):
        if system[i].mass and not system[i].radius:
            to_any = abs(np.delete(places, i, axis=1) - places[:, [i]])
            to_traced = abs(np.delete(fine, column, axis=1) - fine[:, [column]])
            closest = min(np.nanmin(to_any), np.nanmin(to_traced, initial=np.inf))
            system[i].radius = float(f"{min(DOT * recording.options.extent, CLEARANCE * closest):.2g}")
    return system


def view_of(instant: Instant, options: Options) -> dict[str, Any]:
    """The options that make `animate` and `export` show what the sandbox does."""
    options = instant.seen_with(options)
    date = readouts.date_at(instant.t, options)
    return {name: getattr(options, name) for name in (*SAVED, *SHOWN)} | {"date": str(date) if date else None}


def save_with_view(system: System, path: str) -> None:
    """The view goes in one more column, which `load` passes over."""
    rows = rows_to_save(system)
    rows[0].append("view")
    rows[1].append(json.dumps(system.view, default=float))
    write_whole(csv_path(path), as_csv(rows))


def load_with_view(path: str) -> System:
    system = load(path)
    try:
        table = Table.of(read_text(Path(path)), lambda cells: "view" in cells, "view")
        view = json.loads(next(cells["view"] for _, cells, _ in table.records() if cells.get("view")))
        view = {name: view[name] for name in (*SAVED, *SHOWN, "date")}
        view["follow"] = view["follow"] if view["follow"] in system else None
        choose(system, view)
    except (ValueError, TypeError, KeyError, StopIteration):  # it has no view of ours, so one is chosen afresh
        return system
    system.view = view
    return system
