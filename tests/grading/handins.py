"""Submissions of sheet 4, as students hand them in."""

import csv
import json
import zipfile
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).parents[2]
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


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in table(out / "grades.csv")}
