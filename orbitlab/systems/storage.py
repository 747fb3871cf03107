"""load() and save(). docs/api.md describes the two formats."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import guards, units
from ..body import Body
from ..files import as_cell, from_cell, write_whole
from ..gravity import System, as_system

REQUIRED = ("name", "mass", "x", "y", "vx", "vy")
COLUMNS = (*REQUIRED, "radius", "color", "g", "softening")
MAX_BYTES = 20_000_000
PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")

Row = tuple[int, dict[str, str]]  # a line's number, and its cells by column


def save(system: System, path: str | Path) -> None:
    """Write a system as CSV. Its physics and colors load back exactly."""
    system, path = as_system(system), Path(path)
    if path.suffix.lower() != ".csv":
        raise ValueError(f'Systems are saved as CSV, so end the name with .csv, as in "{path.stem}.csv".')
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*REQUIRED, "radius", "color", "G", "softening"])
    for body in system:
        numbers = [float(getattr(body, field, 0)) for field in (*REQUIRED[1:], "radius")]
        color = getattr(body, "color", None) or ""
        color = color if isinstance(color, str) else str(tuple(map(float, color)))
        writer.writerow([as_cell(body.name), *numbers, as_cell(color), system.G, system.softening])
    write_whole(path, text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read accents


def load(path: str | Path) -> System:
    """Read a system from a CSV file, or from a universe file of Princeton's N-Body assignment."""
    path = Path(path)
    if not path.is_file():
        raise FileNotFoundError(f'There is no file "{path}". Check its spelling, and which folder it is in.')
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(f'{path.name} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".')
    try:
        # A title such as "2027" starts a table too, so a universe is known by its count and then its radius.
        return _universe(text) if re.match(r"\s*\d+\s+[+-]?[\d.]", text) else _system(_table(text))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path.name}{', ' if str(error).startswith('line') else ': '}{error}") from None


@contextmanager
def _line(number: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"line {number}: {re.sub('^The ', 'the ', str(error))}") from None


def _table(text: str) -> list[Row]:
    """The rows under the header, which is the first line that names most of the columns."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            header = [cell.strip().lower() for cell in cells]
            if len(set(header) & set(REQUIRED)) < 3:
                continue
            with _line(reader.line_num):
                _check_header(header)
            rows = []
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                with _line(reader.line_num):
                    if any(cells[len(header) :]):
                        raise ValueError(
                            f'there are more values than columns. Put quotes around any that holds a "{delimiter}".'
                        )
                row = {column: cell for column, cell in zip(header, cells, strict=False) if column in COLUMNS}
                if any(row.values()):
                    rows.append((reader.line_num, row))
            return rows
    raise ValueError(f"no header was found. One line should name the columns: {', '.join(REQUIRED)}.")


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


def number_reader(cells: list[str]) -> Callable[[str, str], float]:
    """Reads numbers with whichever decimal mark this file's own numbers show that it uses."""

    def tidy(cell: str) -> str:
        return re.sub(r"(?<=\d)[\s'’](?=\d{3}(\D|$))", "", cell).replace("−", "-")

    def read(cell: str, mark: str) -> str | None:
        group = "." if mark == "," else ","
        if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{mark}\d*)?", cell):
            cell = cell.replace(group, "")
        return None if group in cell or not PLAIN.fullmatch(cell := cell.replace(mark, ".")) else cell

    marked = [tidy(cell) for cell in cells if "," in cell]
    if not marked:
        marks = ["."]
    else:
        readings = [[mark for mark in ".," if read(cell, mark)] for cell in map(tidy, cells)]
        marks = sorted({marks[0] for marks in readings if len(marks) == 1}) or [".", ","]

    def number(cell: str, what: str) -> float:
        values = {float(value) for mark in marks if (value := read(tidy(cell), mark))}
        if len(values) > 1:
            raise ValueError(
                f'{what} is "{cell}", which could be {min(values):g} or {max(values):g}. '
                "Write it with no thousands separator, and with a point for decimals."
            )
        if not values:
            raise ValueError(f'{what} is "{cell}", which is not a number.' if cell else f"{what} is missing.")
        return values.pop()

    return number


def _system(rows: list[Row]) -> System:
    if not rows:
        raise ValueError("there are no bodies under the header.")
    number = number_reader([cell for _, row in rows for key, cell in row.items() if key not in ("name", "color")])
    bodies = []
    physics: dict[str, float] = {}
    for line, row in rows:
        with _line(line):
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
            with _line(line):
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
    with _line(lines[1][0]):
        extent = guards.positive(number(" ".join(lines[1][1]), "the view's radius"), "the view's radius")

    images = [Path(words[5]).stem if len(words) > 5 else "" for _, words in rows]
    repeats, bodies = Counter(images), []
    seen: Counter[str] = Counter()
    for (line, words), image in zip(rows, images, strict=True):
        with _line(line):
            if not image:
                raise ValueError("a body needs six values: x y vx vy mass image.")
            seen[image] += 1
            name = f"{image} {seen[image]}" if repeats[image] > 1 else image
            fields = zip(("x", "y", "vx", "vy", "mass"), words, strict=False)
            bodies.append(Body(name, **{field: number(word, f"the {field} of {name}") for field, word in fields}))  # type: ignore[arg-type]
    system = _together(bodies, [line for line, _ in rows], units.G_SI)
    system.view = {"extent": extent, "center": (0, 0)}
    return system
