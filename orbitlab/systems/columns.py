"""The header of a system's table: which column holds what, and in which units."""

import re
import unicodedata
from dataclasses import dataclass
from math import isclose

from ..units import AU, DAY, G_SI, KM, METER, SECOND, YEAR, G

REQUIRED = ("name", "mass", "x", "y", "vx", "vy")
KINDS = {
    "mass": "mass",
    "x": "length",
    "y": "length",
    "z": "length",
    "radius": "length",
    "softening": "length",
    "vx": "speed",
    "vy": "speed",
    "vz": "speed",
}
FIELDS = ("name", "color", "g", *KINDS)
SIBLINGS = (("x", "y", "z"), ("vx", "vy", "vz"))

# Each unit's size in the course's units. Orbits measure G times a mass, so those of bodies suit our rounded G.
SUN, EARTH, JUPITER = 1.32712440041e20 / G_SI, 3.986004355e14 / G_SI, 1.266865e17 / G_SI
MASSES = {"kg": 1, "g": 1e-3, "Msun": SUN, "Mearth": EARTH, "Mjup": JUPITER}
LENGTHS = {"px": 1, "m": METER, "cm": METER / 100, "km": KM, "AU": AU, "ly": 63_241.077 * AU, "pc": 206_264.806 * AU}
TIMES = {"frame": 1, "s": SECOND, "h": 3600 * SECOND, "day": DAY, "year": YEAR}
SPELLINGS = {
    "kg": "kilograms?",
    "g": "grams?",
    "msun": "msol|m☉|m⊙|suns?|solar(mass(es)?)?",
    "mearth": "m⊕|earths?|earthmass(es)?",
    "mjup": "mjupiter|jupiters?|jupitermass(es)?",
    "px": "pixels?",
    "m": "meters?|metres?",
    "km": "kilometers?|kilometres?",
    "pc": "parsecs?",
    "frame": "frames",
    "s": "sec|seconds?",
    "h": "hr|hours?",
    "day": "d|days",
    "year": "yr|years",
}
HEADING = re.compile(r"(name|colou?r|g|mass|radius|softening|[xyz]|v[ _]?[xyz])(?:$|[\s_(\[/,]+(?:in )?(.*?)[\s)\]]*$)")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    size: float | None  # of its unit, in the course's units; None if the heading gives none


def split_heading(heading: str) -> tuple[str, str]:
    """The field that a heading names, or "", and whatever it says of units."""
    heading = re.sub(r"10(?=[⁰¹²³⁴-⁹])", "10^", heading)
    match = HEADING.match(unicodedata.normalize("NFKC", heading).strip().lower())
    if not match:
        return "", ""
    return re.sub("[ _]", "", match[1]).replace("colour", "color"), match[2] or ""


def _named(text: str, sizes: dict[str, float]) -> float | None:
    for name, size in sizes.items():
        if text == name.lower() or re.fullmatch(SPELLINGS.get(name.lower(), name), text):
            return size
    return None


def unit_size(text: str, kind: str) -> float | None:
    """The size of a unit such as "km/s" or "10^24 kg", or None if it is no unit of this kind."""
    power = re.match(r"[x×]? ?(?:10\^|10\*\*|1e)([+-]?\d\d?)[ _]*|million[ _]*", text)
    factor = 10.0 ** int(power[1] or 6) if power else 1
    text = text[power.end() :] if power else text
    if kind != "speed":
        size = _named(re.sub("[ _]", "", text), MASSES if kind == "mass" else LENGTHS)
        return size and factor * size
    text = re.sub(r"^(k?m)p?s$", r"\1/s", text)
    length, _, time = re.sub(r"[ _]*(/|per)[ _]*|[ _·]", "/", re.sub(r"\^?[-−]1$", "", text)).partition("/")
    length_size, time_size = _named(length, LENGTHS), _named(time, TIMES)
    return length_size and time_size and factor * length_size / time_size


def find_columns(header: list[str]) -> dict[str, Column]:
    """The columns that matter, by field. Beside a plain "mass", one such as "mass source" is an extra."""
    split = [split_heading(heading) for heading in header]
    plain = {field for field, unit in split if not unit}
    columns: dict[str, Column] = {}
    for index, (field, unit) in enumerate(split):
        is_surface_gravity = field == "g" and unit and "kg" not in unit
        if not field or unit and field in plain or is_surface_gravity:
            continue
        if field in columns:
            raise ValueError(f'there are two columns named "{field}". Remove one.')
        size = unit_size(unit, KINDS[field]) if unit and field in KINDS else None
        if unit and field in KINDS and size is None:
            raise ValueError(
                f'the unit in "{header[index]}" is not known. Masses can be in {", ".join(MASSES)}; lengths in '
                f"{', '.join(LENGTHS)}; and speeds in any of those lengths over {', '.join(TIMES)}, as in km/s."
            )
        columns[field] = Column(index, header[index], size)

    if missing := [field for field in REQUIRED if field not in columns]:
        seen = ", ".join(heading[:40] for heading in header[:30] if heading)
        raise ValueError(
            f'there is no column "{missing[0]}". The columns seen are: {seen}. Missing: {", ".join(missing)}.'
        )
    return columns


def conversions(columns: dict[str, Column], used: set[str], given_G: float | None) -> tuple[dict[str, float], float]:
    """What to multiply each field by, and the system's G. `used` are the fields that are not all zero.

    The result is in SI if the table gives the G of SI, and otherwise in the course's units.
    """
    sizes = {field: column.size for field, column in columns.items() if column.size}
    for siblings in SIBLINGS:
        if len(named := {sizes[field] for field in siblings if field in sizes}) == 1:
            sizes |= dict.fromkeys(siblings, named.pop())
    if not sizes:
        return {}, G if given_G is None else given_G

    if given_G and isclose(given_G, G_SI, rel_tol=0.01):
        si = {"mass": 1, "length": METER, "speed": METER / SECOND}
        sizes = {field: size / si[KINDS[field]] for field, size in sizes.items()}
    elif given_G and not isclose(given_G, G, rel_tol=0.01):  # then it is in the header's own units
        course_G = given_G * sizes.get("x", 1) * sizes.get("vx", 1) ** 2 / sizes.get("mass", 1)
        if not isclose(course_G, G, rel_tol=0.01):
            raise ValueError(
                f"G is {given_G:g}, which does not fit the units in the header. Remove the G column, or the units."
            )
        given_G = course_G

    headed = [field for field in ("x", "y", "vx", "vy") if columns[field].size]
    foreign = [columns[field].heading for field in headed if not isclose(sizes[field], 1)]
    bare = [field for field in KINDS if field in used and field not in sizes and field != "mass"]
    if foreign and bare:
        example = "km/s" if KINDS[bare[0]] == "speed" else "km"
        raise ValueError(
            f'"{foreign[0]}" has a unit, and "{bare[0]}" has none. Add one, as in "{bare[0]} ({example})".'
        )
    return sizes, G if given_G is None else given_G
