"""A course of three sheets, with a prediction, a sketch and a step, and students' copies of it."""

import json
import os
import zipfile
from contextlib import chdir
from io import BytesIO
from itertools import count

import nbformat

from orbitlab import hand_in
from orbitlab.checks.subject import GRAVITY
from orbitlab_teach.checks import courses, logbook
from orbitlab_teach.grading import isolation
from orbitlab_teach.places import KEY
from tests.tools import Plan, grade

from ..building import small_course, test_sketches
from ..grading.handins import code, lay_out
from ..grading.warm import warm_workers

SHEETS = {1: "01_falling", 2: "02_rising", 3: "03_coasting"}
RIGHT, WRONG = "sqrt(2 * height / g)", "sqrt(height / g)"
ON = "collect_beliefs = true\n"
ASKED_AGAIN = """
```{code-cell} ipython3
predict("again", "And <now>?", [("wrong", "<b>Slower</b>", "No."), ("right", "The same.", "Yes.")])
```
"""
clock = count(1_800_000_000, 60)


class Made:
    """The course, planned but never run."""

    def __init__(self, root, setting=""):
        files = small_course.FILES | {"course.toml": setting + small_course.SETTINGS}
        files["rising.md"] += test_sketches.LESSON.removeprefix("# Sliding\n")
        files["rising.sheet.md"] = small_course.SHEET.replace("fall_time", "rise_time") + ASKED_AGAIN
        files["coasting.sheet.md"] = small_course.SHEET.replace("fall_time", "coast_time")
        plan = Plan(lay_out(root / "course", files).parent)
        plan.edition_list.write()
        self.files = {path: nbformat.writes(each.notebook) for path, each in plan.notebooks.items() if not each.solved}
        self.files[KEY] = plan.key_text()
        self.course = courses.read(lay_out(root, {KEY: self.files[KEY]}) / KEY, GRAVITY)

    def copy(self, top):
        return Copy(lay_out(top, self.files))

    def grade(self, out, files=None, **options):
        source = files and lay_out(out.with_name(f"download-{next(clock)}"), files)
        with warm_workers():
            grade(source, out, self.course, isolated=not isolation.unavailable(), **options)
        return out


class Copy:
    def __init__(self, top):
        self.top = top

    def edit(self, path, change):
        notebook = json.loads((self.top / path).read_bytes())
        change(notebook)
        (self.top / path).write_text(json.dumps(notebook), encoding="utf-8")
        os.utime(self.top / path, (now := next(clock), now))
        return (self.top / path).read_bytes()

    def work(self, number, formula=RIGHT):
        def answer(notebook):
            for cell in notebook["cells"]:
                if (text := "".join(cell["source"])).startswith("def "):
                    cell["source"] = f"{text.splitlines()[0]}\n    return {formula}  # {self.top.name}"

        return self.edit(f"exercises/{SHEETS[number]}.ipynb", answer)

    def add_cell(self, path, source):
        return self.edit(path, lambda notebook: notebook["cells"].append(code(source)))

    def note(self, pick=None, sketch=None, verdict=None):
        with chdir(self.top / "notebooks"):
            if pick:
                logbook.note_pick("stones", pick)
            if sketch:
                logbook.note_sketch("puck", *sketch)
            if verdict:
                logbook.note_verdict("fall_speed", verdict, [], [])

    def hand_in(self, *sheets):
        with chdir(self.top / "exercises"):
            return hand_in(*sheets)

    def zip(self, *sheets):
        return self.hand_in(*sheets).path.read_bytes()


def contents(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def beliefs_in(data):
    return json.loads(contents(data)["handin.json"]).get("beliefs")
