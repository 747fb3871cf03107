"""load() and save(). docs/api.md describes the formats."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from _orbitlab_base import tables, validation
from _orbitlab_base.files import write_whole
from _orbitlab_base.tables import RowError, Table, as_cell, as_csv, at_line, from_cell, naming, number_reader

from .. import units
from .._helpers.guards import BODY_RULES
from ..body import Body
from ..named_units import unit_size
from ..plausibility import NO_PULL, Misfit, Orbits, misfit
from ..system import System, as_system, is_a_run
from .columns import KINDS, REQUIRED, Column, conversions, find_columns, split_heading
from .elements import refuse_elements
from .flattening import lay_flat
from .horizons import is_horizons
from .saved_views import add_view, restore_view
from .solar import solar_system

if TYPE_CHECKING:
    from ..engine import Trajectory

MAX_ROWS = 1_048_575  # under the header

Row = tuple[int, dict[str, str]]  # a line's number, and its cells by field


@dataclass
class BodyTable:
    header: list[str]  # with any units from the row under it
    columns: dict[str, Column]
    rows: list[Row]
    delimiter: str
    view: str  # the first cell of the column "view" that is not empty


def save(system: "System | Trajectory", path: str | Path) -> None:
    """Write a system as CSV, whose physics, colors and view load back exactly. A run is written as its `table`."""
    if isinstance(system, str | Path):
        raise TypeError('The file\'s name comes second, as in save(system, "sky.csv").')
    write_whole(csv_path(path), _run_as_csv(system) if is_a_run(system) else _system_as_csv(system))


def csv_path(name: str | Path) -> Path:
    path = Path(name)
    if path.suffix.lower() != ".csv":
        raise ValueError(f'Systems are saved as CSV, so end the name with .csv, as in "{path.stem}.csv".')
    return path


def _run_as_csv(run: Any) -> bytes:
    if (count := run.positions[..., 0].size) > MAX_ROWS:
        raise ValueError(
            f"This run has {count:,} rows, and a spreadsheet holds {MAX_ROWS:,}. Lower its samples, or use run.table()."
        )
    columns = {heading: column.tolist() for heading, column in run.table().items()}
    return tables.columns_as_csv(columns, repetitive=("t", "mass"))


def _system_as_csv(source: Any) -> bytes:
    system = as_system(source)
    rows: list[list[object]] = [[*REQUIRED, "radius", "color", "G", "softening"]]
    for body in system:
        numbers = [float(getattr(body, field, 0)) for field in (*REQUIRED[1:], "radius")]
        color = getattr(body, "color", None) or ""
        color = color if isinstance(color, str) else str(tuple(map(float, color)))
        rows.append([as_cell(body.name), *numbers, as_cell(color), system.G, system.softening])
    return as_csv(add_view(rows, system))


def load(path: str | Path) -> System:
    """Read a system from a CSV file, or from a universe file of Princeton's N-Body assignment.

    A vector table from JPL Horizons gives the solar system on its first date, with its body added.
    """
    path = Path(path)
    with naming(path):
        text = tables.read_text(path)
    if is_horizons(text):
        return solar_system(add=[path])
    with naming(path):
        # A title such as "2027" starts a table too, so a universe is known by its count and then its radius.
        is_universe = re.match(r"\s*\d+\s+[+-]?[\d.][\d.,eE+-]*(\s|$)", text)
        if is_universe:
            with _unless_elements(text):
                return _universe(text)
        return _system(_table(text))


@contextmanager
def _unless_elements(text: str) -> Iterator[None]:
    """If the text cannot be read because it holds elements, that is the cause to give."""
    try:
        yield
    except ValueError:
        refuse_elements(text)
        raise


def _table(text: str) -> BodyTable:
    with _unless_elements(text):
        table = Table.of(text, _is_header, ", ".join(REQUIRED))
    header = [heading.strip() for heading in table.rows[table.top]]
    records = [(line, [cell.strip() for cell in cells]) for line, _, cells in table.records()]
    if records and _holds_units(header, records[0][1]):
        under = records.pop(0)[1]
        header = [f"{heading} {unit}".strip() for heading, unit in zip(header, under, strict=False)]
    if header[:2] == ["t", "name"] and len({cells[0] for _, cells in records}) > 1:
        raise ValueError("this is the table of a whole run. To keep a system that load can read, save run.final.")
    with at_line(table.lines[table.top]):
        columns = find_columns(header)
    rows = [(line, {field: cells[column.index] for field, column in columns.items()}) for line, cells in records]
    rows = [(line, row) for line, row in rows if any(row.values())]
    views = (cells["view"] for _, cells, _ in table.records() if cells["view"]) if "view" in table.header else ()
    return BodyTable(header, columns, rows, table.delimiter, view=next(iter(views), ""))


def _is_header(cells: list[str]) -> bool:
    return len({split_heading(cell)[0] for cell in cells} & set(REQUIRED)) >= 3


def _holds_units(header: list[str], cells: list[str]) -> bool:
    """Is this a second line of the header, with each column's unit?"""
    under_x = next(
        (cell for heading, cell in zip(header, cells, strict=False) if split_heading(heading) == ("x", "")), ""
    )
    return unit_size(under_x.lower().strip("()[]"), "length") is not None


def _system(table: BodyTable) -> System:
    columns, rows = table.columns, table.rows
    if not rows:
        raise ValueError("there are no bodies under the header.")
    numbers, physics = _numbers(rows, table.delimiter)
    used = {field for values in (*numbers, physics) for field, value in values.items() if value}
    for field, partner in (("z", "vz"), ("vz", "z")):
        if field in used and partner not in columns:
            raise ValueError(f'there is a column "{field}" but no "{partner}". An orbit needs both to be laid flat.')
    factors, G = conversions(columns, used, physics.get("G"))

    bodies, heights = [], []
    for (line, row), given in zip(rows, numbers, strict=True):
        values = {field: value * factors.get(field, 1) for field, value in given.items()}
        with at_line(line):
            heights.append((validation.number(values.pop("z"), "z"), validation.number(values.pop("vz"), "vz")))
            bodies.append(_body(from_cell(row["name"]), values, _color(from_cell(row.get("color", "")))))
    if used & {"z", "vz"}:
        lay_flat(bodies, heights)
    softening = physics.get("softening", 0) * factors.get("softening", 1)
    system = _system_of(bodies, [line for line, _ in rows], G, softening)
    if "G" not in physics:
        _require_fitting_units(bodies, table)
    restore_view(system, table.view)
    return system


def _body(name: str, numbers: dict[str, float], color: Any = None) -> Body:
    try:
        return Body(name, **numbers, color=color)
    except ValueError:
        for field, value in numbers.items():  # to get the same complaint, worded to follow "line 3:"
            BODY_RULES[field](value, f"the {field} of {name}")
        raise


def _require_fitting_units(bodies: list[Body], table: BodyTable) -> None:
    """Refuse a table with no G, if the units that it was taken to be in are plainly wrong."""
    columns = table.columns
    if not any(columns[field].size for field in ("x", "y", "vx", "vy")):
        found = misfit(bodies, mass_is_known=bool(columns["mass"].size))
        if found and (found.fits or not found.may_be_meant):  # pucks that orbit in no units are just pucks
            raise ValueError(
                "these numbers do not fit the course's units (kg, pixels of 1e9 m and frames of 1e4 s), which a table "
                f"with no G and no units is taken to be in. {found.suggestion} {_cure(found, table)}. "
                f"To keep the course's units, add a column G with {units.G:g} in it."
            )
    elif not columns["mass"].size and Orbits(bodies).speed_ratio() > NO_PULL:
        examples = ", ".join(f'"{columns["mass"].heading} ({unit})"' for unit in ("Msun", "Mearth", "10^24 kg", "kg"))
        raise ValueError(
            "taken as kilograms, these masses are far too small for these speeds and distances. "
            f"Give their unit in the header, as in one of {examples}."
        )


def _cure(found: Misfit, table: BodyTable) -> str:
    """What to do to the file: most often, to give it its own header with a unit for each column that lacks one."""
    if not found.example:
        return "add a column G with a 1 in it"
    header = list(table.header)
    for field, column in table.columns.items():
        if field in KINDS and not column.size:
            header[column.index] += f" ({getattr(found.example, KINDS[field])})"
    line = as_csv([header], table.delimiter, ending="").decode("utf-8-sig")
    return f'make the header "{line}"'


def _numbers(rows: list[Row], delimiter: str) -> tuple[list[dict[str, float]], dict[str, float]]:
    """Each body's numbers as they were written, and the G and softening if those are given."""
    written = [cell for _, row in rows for key, cell in row.items() if key not in ("name", "color")]
    number = number_reader(written, delimiter)
    numbers = []
    physics: dict[str, float] = {}
    for line, row in rows:
        with at_line(line):
            if not (name := from_cell(row["name"])).strip():
                raise ValueError("this body has no name.")
            cells = {field: row.get(field) or ("" if field in REQUIRED else "0") for field in KINDS}
            del cells["softening"]
            numbers.append({field: number(cell, f"the {field} of {name}") for field, cell in cells.items()})
            for column, key in (("g", "G"), ("softening", "softening")):
                if row.get(column):
                    value = validation.not_negative(number(row[column], key), key)
                    if physics.setdefault(key, value) != value:
                        raise ValueError(f"{key} is {value:g} here and {physics[key]:g} above. A system has only one.")
    return numbers, physics


def _color(cell: str) -> str | tuple[float, ...] | None:
    return tuple(map(float, cell[1:-1].split(","))) if cell.startswith("(") else cell or None


def _system_of(bodies: list[Body], lines: list[int], G: float, softening: float = 0) -> System:
    """The System. If two of its bodies share a name or a place, the error gives the line of the later one."""
    try:
        return System(bodies, G, softening)
    except ValueError as error:
        names: set[str] = set()
        places: dict[tuple[float, float], Body] = {}
        for line, body in zip(lines, bodies, strict=True):
            first = places.setdefault((body.x, body.y), body)
            if body.name in names or first is not body:
                with at_line(line):
                    System([body if body.name in names else first, body], G, softening)  # which words the complaint
            names.add(body.name)
        raise error


def _universe(text: str) -> System:
    lines = [(k, line.split()) for k, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(lines[0][1]) > 1:  # the count and the radius on one line
        lines[:1] = [(lines[0][0], [word]) for word in lines[0][1]]
    count, number = int(lines[0][1][0]), number_reader([])
    rows = lines[2 : 2 + count]
    if len(rows) < count or not count:
        raise RowError(f"line {lines[0][0]}: the count is {count}, but {len(rows)} bodies follow.")
    with at_line(lines[1][0]):
        extent = validation.positive(number(" ".join(lines[1][1]), "the view's radius"), "the view's radius")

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
            bodies.append(_body(name, {field: number(word, f"the {field} of {name}") for field, word in fields}))
    system = _system_of(bodies, [line for line, _ in rows], units.G_SI)
    system.view = {"extent": extent, "center": (0, 0), "soften": True}
    return system
