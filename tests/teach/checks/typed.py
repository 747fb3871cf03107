"""Answers as a notebook holds them: run from a cell whose text Python can find again."""

import ast
import json
import linecache
import re
from functools import cache, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from orbitlab_teach.checks.diagnosis.investigating import investigate
from orbitlab_teach.checks.diagnosis.source import source_of
from orbitlab_teach.checks.judging import judge
from orbitlab_teach.checks.running import observe
from tests.tools import Plan, built_in, material

from ..grading.handins import lay_out

IMPORTS = """
import cmath, math
import numpy as np
from collections import deque
from itertools import *
from math import *
import orbitlab
from orbitlab import Body, System
"""
CELLS = count(1)
SHEETS = {name: stem for stem, sheet in built_in().sheets.items() for name in sheet.points}


def run_cell(code, names):
    filename = f"<cell {next(CELLS)}>"
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec"), names)
    return names


def typed(name, code):
    """The answer `name`, from a cell below the sheet's own imports and a student's usual ones."""
    sheet = next((sheet for sheet in built_in().sheets.values() if name in sheet.points), None)
    names = run_cell(IMPORTS + (sheet.imports if sheet else ""), {"__name__": "__main__"})
    return run_cell(code, names)[name]


@cache
def solved_up_to(name):
    """The imports and definitions of the solved sheet or lesson, as far as this answer."""
    key = built_in().key
    entry = key.exercises[name]
    page = f"{entry['lesson']}_lesson" if "answer" in entry else entry["lesson"]
    cells = json.loads((material() / "solutions" / f"{page}.ipynb").read_text(encoding="utf-8"))["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    sources.append(entry.get("answer") or key.solutions[name])  # in case it is retired
    pieces = []
    for source in sources:
        for node in ast.parse(source).body:
            is_a_constant = SHEETS.get(name) in built_in().projects and source is sources[0]
            if is_a_constant or isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                pieces.append(ast.get_source_segment(source, node) + "\n")
        if re.search(rf"^(def|class) {name}\b", source, re.M):
            return pieces


def above(name):
    """A notebook's names, with the course's answers up to and including this one."""
    names = run_cell(IMPORTS, {"__name__": "__main__"})
    for piece in solved_up_to(name):
        run_cell(piece, names)
    return names


def course_of(cells):
    """An instructor's own course, whose one lesson has these exercise cells."""
    fenced = [f"```{{code-cell}} ipython3\nfrom orbitlab.checks import exercise\n{cell}\n```\n" for cell in cells]
    files = {
        "course.toml": 'name = "plain"\nstart = "welcome"\nsheet_opening = ""\n[parts]\nall = ["lists"]\n',
        "welcome.md": "# Welcome\n",
        "lists.md": "\n".join(["# Lists\n", *fenced]),
    }
    with TemporaryDirectory() as root:
        lay_out(Path(root) / "course", files)
        return Plan(Path(root))


def diagnosed(course, name, code):
    """The verdict that `check` gives in that course."""
    answer, exercise = run_cell(code, {"__name__": "__main__"})[name], course.exercise(name)
    seen = observe(exercise, answer, exercise.trial(0).cases)
    look_inside = partial(investigate, exercise, source_of(answer, exercise), seen, course.find)
    return judge(exercise, exercise.trial(0), seen, look_inside)
