"""The real solar system, from JPL's states, laid flat. docs/physics.md gives the sources and the method."""

import csv
import datetime as dt
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from _orbitlab_base.tables import naming, read_text

from ..body import Body
from ..system import System
from ..units import AU, DAY, G_SI, METER, SECOND, YEAR
from . import horizons
from .adding import add_target
from .flattening import flatten

EPOCH = horizons.J2000
COMET_MASSES = {"Encke": 1e13, "Halley": 2.2e14}  # kg. Encke's has not been measured.
INNER = {
    "Sun": "yellow",
    "Mercury": "cyan",
    "Venus": "limegreen",
    "Earth": "dodgerblue",
    "Mars": "red",
    "Encke": "magenta",
}
COLORS = INNER | {
    "Jupiter": "sandybrown",
    "Saturn": "khaki",
    "Uranus": "paleturquoise",
    "Neptune": "cornflowerblue",
    "Halley": "white",
}


def inner_solar_system() -> System:
    """The Sun, Mercury, Venus, Earth, Mars and comet Encke at noon on 2000-01-01, in course units."""
    view = {"duration": 10_800, "frames": 540, "dt": 1, "guides": "ellipses", "date": str(EPOCH)}
    return System(at_epoch(set(INNER)), view=view)


def solar_system(date: str | dt.date | None = None, add: Sequence[str | Path] = ()) -> System:
    """The Sun, eight planets, Encke and Halley in course units, on a date from 1900 to 2100.

    `add` names files that hold vector tables from JPL Horizons, each for one more body. The default date is the
    first in the first of those, or else noon on 2000-01-01. Other dates are reached by simulating.
    """
    tables = []
    for path in map(Path, [add] if isinstance(add, str | Path) else add):
        with naming(path):
            tables.append((path, horizons.read(read_text(path))))
    first_dates = [next(iter(table.states)) for _, table in tables] or [EPOCH]
    when = first_dates[0] if date is None else _checked_date(date)

    # Each body is added on its table's date that is nearest to `when`, beginning with the one that is furthest off.
    arrivals = [(min(table.states, key=lambda day: abs(day - when)), path, table) for path, table in tables]
    system, now = System(at_epoch(set(COLORS))), EPOCH
    for day, path, table in sorted(arrivals, key=lambda arrival: -abs(arrival[0] - when)):
        with naming(path):
            system, now = _simulated(system, now, _checked_date(day)), day
            add_target(system, table, day)
    system = _simulated(system, now, when)
    system.view = {
        "duration": 12 * YEAR,
        "frames": 1200,
        "extent": 37 * AU,
        "closeup": 2 * AU,
        "center": (0, 0),
        "guides": "ellipses",
        "trail": 0.5,
        "dt": 2.5,
        "date": str(when),
    }
    return system


def _simulated(system: System, start: dt.datetime, end: dt.datetime) -> System:
    if start == end:
        return system
    from ..engine import simulate

    return simulate(system, (end - start) / dt.timedelta(days=1) * DAY, samples=2).final


def _checked_date(date: str | dt.date) -> dt.datetime:
    if not isinstance(date, str | dt.date):
        raise TypeError(f'Write the date in quotes, as in solar_system("2004-07-31"), not {date!r}.')
    try:
        when = dt.datetime.fromisoformat(str(date).strip())
    except ValueError:
        raise ValueError(
            f'"{date}" is not a date on the calendar in the form year-month-day, such as "2004-07-31".'
        ) from None
    if not 1900 <= when.year <= 2100:
        raise ValueError(f"The year {when.year} is out of reach. Choose a date from 1900 to 2100.")
    return when.astimezone(dt.UTC).replace(tzinfo=None) if when.tzinfo else when


def at_epoch(names: set[str]) -> list[Body]:
    """These bodies at J2000, the Sun among them. "Earth" includes the Moon unless that is named too."""
    lines = files(__package__).joinpath("j2000.csv").read_text(encoding="utf-8").splitlines()
    table = {row["body"]: row for row in csv.DictReader(line for line in lines if line[0] != "#")}
    bodies: dict[str, Body] = {}
    for name in (name for name in table if name in names):
        row = table["Earth alone" if name == "Earth" and "Moon" in names else name]
        host = "Earth alone" if name == "Moon" else "Sun"
        state = [float(row[key]) - float(table[host][key]) for key in ("x", "y", "z", "vx", "vy", "vz")]
        x, y, vx, vy = flatten(*state)
        # Orbits measure G times the mass, so a rounded G needs masses to match.
        mass = COMET_MASSES.get(name) or float(row["GM"]) / G_SI
        origin, speed = bodies["Earth"] if name == "Moon" else Body("origin", 0), METER / SECOND
        motion = origin.x + x * METER, origin.y + y * METER, origin.vx + vx * speed, origin.vy + vy * speed
        bodies[name] = Body(name, mass, *motion, float(row["radius"]) * METER, COLORS.get(name, "silver"))
    return come_to_rest(list(bodies.values()))


def come_to_rest(bodies: list[Body]) -> list[Body]:
    """Shift the bodies so that their center of mass stands still at the origin."""
    total = sum(body.mass for body in bodies)
    for field in ("x", "y", "vx", "vy"):
        mean = sum(body.mass * getattr(body, field) for body in bodies) / total
        for body in bodies:
            setattr(body, field, getattr(body, field) - mean)
    return bodies
