"""Reads a vector table of JPL's Horizons service, as text, as CSV or as its API's JSON."""

import datetime as dt
import json
import re
from dataclasses import dataclass
from math import cos, isfinite, nan, radians, sin

from ..units import AU, DAY, KM, SECOND
from .elements import CAUSE

UNITS = {"AU-D": (AU, DAY), "KM-S": (KM, SECOND), "KM-D": (KM, DAY)}
OBLIQUITY = radians(84381.448 / 3600)  # the tilt of the equator to the ecliptic, as Horizons takes it
J2000, J2000_DAY = dt.datetime(2000, 1, 1, 12), 2451545.0  # as a date, and as a Julian day
FIRST_DAY, LAST_DAY = 1721426, 5373484  # the Julian days of the years 1 and 9999, between which Python has dates
MOON_ID = re.compile(r"\([3-9](?!99)\d\d\)$")  # as in "Io (501)". Jupiter itself is 599.
COLUMNS = ("X", "Y", "Z", "VX", "VY", "VZ")
ASK = "Ask Horizons for a Vector Table of positions and velocities, and save the whole page."


@dataclass
class Ephemeris:
    target: str
    center: str
    is_a_moon: bool
    is_geocentric: bool  # is the center Earth itself, and not its barycenter with the Moon?
    states: dict[dt.datetime, list[float]]  # x, y, z, vx, vy and vz from the center, in course units, by the ecliptic


def is_horizons(text: str) -> bool:
    return "$$SOE" in text or bool(re.search(r"Target body name:|JPL[/ ]Horizons API|JPL/HORIZONS  ", text[:20_000]))


def read(text: str) -> Ephemeris:
    if text.lstrip().startswith("{"):
        text = str(json.loads(text).get("result", ""))
    header, start, rest = "\n".join(text.splitlines()).partition("$$SOE")
    body, end, after = rest.partition("$$EOE")
    if not start or not end:
        raise ValueError(f"there is no whole table, from $$SOE to $$EOE. {ASK}")
    if "$$SOE" in after:
        raise ValueError("there are several tables. Save each in a file of its own, and use solar_system(add=[...]).")

    target, center = _setting(header, "Target body name"), _setting(header, "Center body name")
    if "ELEMENTS" in _setting(header, "Output type", "").upper() or "EC=" in body:
        raise ValueError(f"{CAUSE} {ASK}")
    rows = _rows(header, body)
    if _setting(header, "Center-site name", "BODY CENTER").upper() != "BODY CENTER":
        raise ValueError("the table is measured from an observatory. Set its coordinate center to the Sun, or @10.")
    if "GEOMETRIC" not in _setting(header, "Output type", "GEOMETRIC").upper():
        raise ValueError("the table allows for light's travel time. Ask for geometric states, with no correction.")
    units = _setting(header, "Output units").upper()
    if units not in UNITS:
        raise ValueError(f"the units are {units}, and not one of {', '.join(UNITS)}.")
    tilt = _tilt(header, after)
    states = {when: _in_course_units(state, *UNITS[units], tilt=tilt) for when, state in rows.items()}
    return Ephemeris(_name(target), _name(center), bool(MOON_ID.search(target)), center.endswith("(399)"), states)


def _setting(header: str, label: str, default: str | None = None) -> str:
    found = re.search(rf"{label} *: *([^{{\n]*)", header)
    if found:
        return found[1].strip(' ,;\t"')
    if default is None:
        raise ValueError(f'the line "{label}" is missing from above the table. {ASK}')
    return default


def _name(described: str) -> str:
    """The bare name in "Earth (399)", "Mars Barycenter (4)", "1P/Halley", "433 Eros (A898 PA)" or "(2024 YR4)"."""
    name = described.partition("(")[0].strip() or described.strip("() ").partition(")")[0]
    name = re.sub(r"(-Moon)? Barycenter$", "", name, flags=re.I)
    return {"1P/Halley": "Halley", "2P/Encke": "Encke"}.get(name, name)


def _tilt(header: str, notes: str) -> float:
    """The angle from the table's plane to the ecliptic. Older tables call that plane a coordinate system."""
    plane = _setting(header, "Coordinate syste?m", "") or _setting(header, "Reference frame")
    frame = _setting(header, "Reference frame", "") or _setting(notes, "Reference epoch", "J2000")
    if re.search(r"1950|FK4|of date|IAU_|body", f"{frame} {plane}", re.I):
        raise ValueError(f'the frame is "{plane}" ({frame}). Ask for the ICRF, and the ecliptic x-y plane.')
    if "ecliptic" in plane.lower():
        return 0
    if re.search("ICRF|Earth Mean Equator", plane, re.I):
        return OBLIQUITY
    raise ValueError(f'the frame is "{plane}". Ask for the ecliptic x-y plane.')


def _rows(header: str, body: str) -> dict[dt.datetime, list[float]]:
    """Each date's state, in the table's own units. The columns are named between the last two lines of stars."""
    headings = ["", *re.split(r"^\W*\*{10}.*$", header, flags=re.M)][-2].strip()
    if "," in headings:
        names = [name.strip() for name in headings.split(",")]
        records = [line.split(",") for line in body.splitlines() if line.strip(", \t")]
    else:
        names = ["JD", *headings.partition("\n")[2].split()]
        parts = re.split(r"^\s*(\d+\.\d*) *= *[AB]\..*$", body, flags=re.M)
        unlabeled = [re.sub(r"[A-Za-z]\w* *=", " ", part).split() for part in parts[2::2]]
        records = [[day, *cells] for day, cells in zip(parts[1::2], unlabeled, strict=True)]
    if not set(COLUMNS) <= set(names) or not records:
        raise ValueError(f"the table does not give X, Y, Z, VX, VY and VZ. {ASK}")

    rows, places = {}, {name: names.index(name) for name in COLUMNS}
    for k, record in enumerate(records, 1):
        day = _number(record, 0, name="Julian day", entry=k)
        if not FIRST_DAY < day < LAST_DAY:
            raise ValueError(f"the Julian day of entry {k} is {day:g}. Choose a date from 1900 to 2100.")
        when = J2000 + dt.timedelta(seconds=round(86400 * (day - J2000_DAY), 3))
        rows[when] = [_number(record, place, name=name, entry=k) for name, place in places.items()]
    return rows


def _number(record: list[str], place: int, *, name: str, entry: int) -> float:
    cell = record[place] if place < len(record) else ""
    try:
        value = float(cell)
    except ValueError:
        value = nan
    if not isfinite(value):
        raise ValueError(f'the {name} of entry {entry} is "{cell.strip()}", which is not a number.')
    return value


def _in_course_units(state: list[float], length: float, time: float, tilt: float) -> list[float]:
    x, y, z, vx, vy, vz = state
    c, s, speed = cos(tilt), sin(tilt), length / time
    place = [x * length, (y * c + z * s) * length, (z * c - y * s) * length]
    return [*place, vx * speed, (vy * c + vz * s) * speed, (vz * c - vy * s) * speed]
