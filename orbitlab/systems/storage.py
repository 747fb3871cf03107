"""load() and save(). docs/api.md describes the two formats."""

import re
from collections import Counter
from pathlib import Path

from .. import guards, units
from ..body import Body
from ..files import write_whole
from ..gravity import System, as_system
from ..tables import Table, as_cell, as_csv, at_line, from_cell, naming, number_reader, read_text

REQUIRED = ("name", "mass", "x", "y", "vx", "vy")
COLUMNS = (*REQUIRED, "radius", "color", "g", "softening")

Row = tuple[int, dict[str, str]]  # a line's number, and its cells by column


def save(system: System, path: str | Path) -> None:
    """Write a system as CSV. Its physics and colors load back exactly."""
    system, path = as_system(system), Path(path)
    if path.suffix.lower() != ".csv":
        raise ValueError(f'Systems are saved as CSV, so end the name with .csv, as in "{path.stem}.csv".')
    rows: list[list[object]] = [[*REQUIRED, "radius", "color", "G", "softening"]]
    for body in system:
        numbers = [float(getattr(body, field, 0)) for field in (*REQUIRED[1:], "radius")]
        color = getattr(body, "color", None) or ""
        color = color if isinstance(color, str) else str(tuple(map(float, color)))
        rows.append([as_cell(body.name), *numbers, as_cell(color), system.G, system.softening])
    write_whole(path, as_csv(rows))


def load(path: str | Path) -> System:
    """Read a system from a CSV file, or from a universe file of Princeton's N-Body assignment."""
    path = Path(path)
    with naming(path):
        text = read_text(path)
        # A title such as "2027" starts a table too, so a universe is known by its count and then its radius.
        return _universe(text) if re.match(r"\s*\d+\s+[+-]?[\d.]", text) else _system(_table(text))


def _table(text: str) -> list[Row]:
    table = Table.of(text, lambda header: len(set(header) & set(REQUIRED)) >= 3, ", ".join(REQUIRED))
    with at_line(table.lines[table.top]):
        _check_header(table.header)
    rows = [(line, {key: cell for key, cell in row.items() if key in COLUMNS}) for line, row, _ in table.records()]
    return [(line, row) for line, row in rows if any(row.values())]


def _check_header(header: list[str]) -> None:
    if missing := [column for column in REQUIRED if column not in header]:
        raise ValueError(f'there is no column "{missing[0]}". The header needs {", ".join(REQUIRED)}.')
    for column, count in Counter(header).items():
        if column in COLUMNS and count > 1:
            raise ValueError(f'there are two columns named "{column}". Remove one.')
        # Ignoring "radius (km)" as an extra column would drop the physics in silence.
        stem = re.split(r"[\s(\[_]", column)[0].replace("colour", "color")
        if stem != column and stem in COLUMNS and stem not in header:
            raise ValueError(
                f'name the column "{column}" just "{stem}", with its values in the same units as the rest.'
            )


def _system(rows: list[Row]) -> System:
    if not rows:
        raise ValueError("there are no bodies under the header.")
    number = number_reader([cell for _, row in rows for key, cell in row.items() if key not in ("name", "color")])
    bodies = []
    physics: dict[str, float] = {}
    for line, row in rows:
        with at_line(line):
            if not (name := from_cell(row.get("name", ""))).strip():
                raise ValueError("this body has no name.")
            values = {field: number(row.get(field, ""), f"the {field} of {name}") for field in REQUIRED[1:]}
            values["radius"] = number(row.get("radius") or "0", f"the radius of {name}")
            bodies.append(Body(name, **values, color=_color(from_cell(row.get("color", "")))))
            for column, key in (("g", "G"), ("softening", "softening")):
                if row.get(column):
                    value = guards.not_negative(number(row[column], key), key)
                    if physics.setdefault(key, value) != value:
                        raise ValueError(f"{key} is {value:g} here and {physics[key]:g} above. A system has only one.")
    return _together(bodies, [line for line, _ in rows], physics.get("G", units.G), physics.get("softening", 0))


def _color(cell: str) -> str | tuple[float, ...] | None:
    return tuple(map(float, cell[1:-1].split(","))) if cell.startswith("(") else cell or None


def _together(bodies: list[Body], lines: list[int], G: float, softening: float = 0) -> System:
    """The System or, if two of its bodies clash, the line of the later one."""
    try:
        return System(bodies, G, softening)
    except ValueError as error:
        names: set[str] = set()
        places: dict[tuple[float, float], Body] = {}
        for line, body in zip(lines, bodies, strict=True):
            first = places.setdefault((body.x, body.y), body)
            with at_line(line):
                System([body, body] if body.name in names else dict.fromkeys([first, body]), G, softening)
            names.add(body.name)
        raise error


def _universe(text: str) -> System:
    lines = [(k, line.split()) for k, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(lines[0][1]) > 1:  # the count and the radius on one line
        lines[:1] = [(lines[0][0], [word]) for word in lines[0][1]]
    count, number = int(lines[0][1][0]), number_reader([])
    rows = lines[2 : 2 + count]
    if len(rows) < count or not count:
        raise ValueError(f"line {lines[0][0]}: the count is {count}, but {len(rows)} bodies follow.")
    with at_line(lines[1][0]):
        extent = guards.positive(number(" ".join(lines[1][1]), "the view's radius"), "the view's radius")

    images = [Path(words[5]).stem if len(words) > 5 else "" for _, words in rows]
    repeats, bodies = Counter(images), []
    seen: Counter[str] = Counter()
    for (line, words), image in zip(rows, images, strict=True):
        with at_line(line):
            if not image:
                raise ValueError("a body needs six values: x y vx vy mass image.")
            seen[image] += 1
            name = f"{image} {seen[image]}" if repeats[image] > 1 else image
            fields = zip(("x", "y", "vx", "vy", "mass"), words, strict=False)
            bodies.append(Body(name, **{field: number(word, f"the {field} of {name}") for field, word in fields}))  # type: ignore[arg-type]
    system = _together(bodies, [line for line, _ in rows], units.G_SI)
    system.view = {"extent": extent, "center": (0, 0)}
    return system
