"""Submissions of sheet 4, as students hand them in."""

import csv
import json
import zipfile
from io import BytesIO
from pathlib import Path

from orbitlab.__main__ import main
from orbitlab_teach.grading import isolation
from orbitlab_teach.grading.reading import prose_in, read
from tests.tools import built_in

from .warm import warm_workers

ROOT = Path(__file__).parents[3]
DIRECTION = "return atan2(b.y - a.y, b.x - a.x)"


def sheet(folder="solutions", name="04_atan2"):
    notebook = json.loads((ROOT / folder / f"{name}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def code(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def with_cells(change):
    notebook = sheet()
    notebook["cells"] = change(notebook["cells"])
    return json.dumps(notebook)


def with_first(source):
    return with_cells(lambda cells: [code(source), *cells])


def with_direction(body):
    return with_cells(lambda cells: [c | {"source": c["source"].replace(DIRECTION, body)} for c in cells])


RIGHT = with_cells(list)
ATAN = with_direction("return atan((b.y - a.y) / (b.x - a.x))")


SHEET_5 = json.dumps(sheet(name="05_first_orbit"))


def with_answer(text, cell_type="markdown"):
    def replaced(cell):
        is_answer = cell["metadata"].get("nbgrader", {}).get("grade_id") == "written_answer"
        return {"cell_type": cell_type, "source": text} if is_answer else cell

    cells = map(replaced, sheet()["cells"])
    return json.dumps({"cells": [cell | {"source": cell["source"].split("=== BEGIN")[0]} for cell in cells]})


def own_work(name, answer, changes=None, blank=()):
    """A sheet that is right but not the course's own text. `changes` gives exercises a new last line."""
    cells = []
    for cell, unsolved in zip(sheet(name=name)["cells"], sheet("exercises", name)["cells"], strict=True):
        role = cell["metadata"].get("nbgrader", {})
        if role.get("grade_id") == "written_answer":
            cells.append({"cell_type": "markdown", "source": answer})
        elif role.get("grade_id") in built_in().key.exercises and role["grade_id"] not in blank:
            lines = [
                line.partition("  # ")[0] for line in cell["source"].splitlines() if not line.strip().startswith("#")
            ]
            if role["grade_id"] in (changes or {}):
                lines[-1] = f"    {changes[role['grade_id']]}"
            cells.append(code("\n".join([lines[0], '    """My answer."""', *lines[1:]])))
        else:
            cells.append(unsolved)
    return json.dumps({"cells": cells})


def prose_of(path, sheet):
    return prose_in(read(path, path.name), sheet)


def zipped(files):
    data = BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def run(tmp_path, files, *options):
    """As `run_afresh`, without the wait for the grader's processes to start."""
    with warm_workers():
        return run_afresh(tmp_path, files, *options)


def run_afresh(tmp_path, files, *options):
    """Grade these files, as a zip, into the folder that this returns."""
    lay_out(tmp_path, {"class.zip": zipped(files)})
    flags = ["--no-isolation"] if isolation.unavailable() else []
    main(["grade", str(tmp_path / "class.zip"), "--out", str(tmp_path / "out"), *flags, *map(str, options)])
    return tmp_path / "out"


def set_marks(out, only_sheet=None, **students):
    """Edit marks.csv as a spreadsheet would. Each student is given a dict of cells."""
    rows = table(out / "marks.csv")
    for row in rows:
        if only_sheet in (None, row["sheet"]):
            row.update(students.get(row["student"], {}))
    with open(out / "marks.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in table(out / "grades.csv")}
