"""Handing in the zip is the same as handing in that week's notebook."""

import json
import re

import pytest

from orbitlab_teach.grading import hand_ins, intake
from orbitlab_teach.grading.identity import Clues, identify

from ..grading.handins import lay_out, table, zipped
from ..grading.lms import LATE, ON_TIME, WEDNESDAY, needs_a_look, save
from .copies import RIGHT, SHEETS, WRONG, contents

STUDENTS = ["ann", "bo", "cy", "di"]


def path_in(lms, week, student, file, is_late):
    k = STUDENTS.index(student)
    return {
        "canvas": f"{student}_{'LATE_' * is_late}{11 + k}_{9000 + 10 * week + k}_{file}",
        "moodle": f"{student}_{100 * week + k}_assignsubmission_file/{file}",
        "folder": f"week{week}/{student}/{file}",
    }[lms]


def worksheet(path, week, late):
    rows = [
        {"Identifier": f"Participant {100 * week + k}", "Full name": name, "Email address": f"{name}@example.invalid"}
        | {"Status": LATE if name == late else ON_TIME, "Grade": "", "Maximum grade": "5.00"}
        | {"Grade can be changed": "Yes", "Last modified (submission)": WEDNESDAY, "Feedback comments": ""}
        for k, name in enumerate(STUDENTS)
    ]
    save(path, rows)
    return path


def pages_in(out):
    """What each student gets back, by where the LMS delivers it."""
    pages = {}
    for name, data in contents((out / "feedback.zip").read_bytes()).items():
        if name.endswith(".ipynb"):
            data = json.loads(data)["cells"][0]["outputs"][0]["data"]["text/html"].encode()
        elif name.endswith(".zip"):
            data = contents(data)["feedback.html"]
        pages[name.rpartition(".")[0]] = re.findall(r"<h[23].*|<p class=.total.*|It was late.*", data.decode())
    return pages


def outcome(out):
    rows = [row | {"file": ""} for row in table(out / "grades.csv")]
    return rows, table(out / "term.csv"), table(out / "scores.csv"), needs_a_look(out), pages_in(out)


@pytest.mark.slow
@pytest.mark.sample("canvas")
@pytest.mark.parametrize("lms", ["canvas", "moodle", "folder"])
def test_a_term_of_zips_comes_out_as_a_term_of_notebooks(on, tmp_path, lms):
    """Ann works a week ahead, Bo repairs an old sheet, Cy misses week 1 and does it later, and Di is late once."""
    copies = {name: on.copy(tmp_path / name) for name in STUDENTS}
    for week, sheet in SHEETS.items():
        notebooks, zips, late = {}, {}, "di" if week == 2 else ""
        for name, copy in copies.items():
            if (name, week) == ("cy", 1):
                continue
            copy.add_cell(f"exercises/{sheet}.ipynb", "from orbitlab import hand_in; hand_in()")
            notebook = copy.work(week, WRONG if (name, week) == ("bo", 1) else RIGHT)
            if name == "ann" and week < 3:
                copy.work(week + 1, WRONG)
            if (name, week) in [("bo", 2), ("cy", 3)]:
                copy.work(1)
            notebooks[path_in(lms, week, name, f"{sheet}.ipynb", name == late)] = notebook
            zips[path_in(lms, week, name, "handin.zip", name == late)] = copy.zip()
        book = worksheet(tmp_path / "worksheet.csv", week, late) if lms == "moodle" else None
        options = {"gradebook": book, "late_penalty": 50, "seed": 1}
        from_zips = outcome(on.grade(tmp_path / "zips", zips, **options))
        assert from_zips == outcome(on.grade(tmp_path / "notebooks_out", notebooks, **options))
    totals = {row["student"]: (row["total"], row["max_total"]) for row in table(tmp_path / "zips" / "term.csv")}
    di = "9" if lms == "folder" else "7.5"
    assert totals == {"ann": ("9", "15"), "bo": ("6", "15"), "cy": ("6", "15"), "di": (di, "15")}
    if lms == "canvas":  # which shows a page under the name of the file that it answers
        assert "ann_11_9030_feedback.zip" in contents((tmp_path / "zips" / "feedback.zip").read_bytes())


def taken(made, source, stated=()):
    """Each student and file that would be graded, and the remarks."""
    (work := source.parent / "unpacked").mkdir(exist_ok=True)
    clues = Clues(tuple(made.course.sheets), lambda file: [])
    named = identify(intake.collect(source, work), clues)
    named, remarks = hand_ins.to_grade(named, clues, made.course, list(map(made.course.require_sheet, stated)))
    return sorted((each.name, each.parts[-1]) for each in named.values()), " ".join(remarks)


@pytest.fixture(scope="module")
def zips(off, tmp_path_factory):
    """Each has sheets 1 and 2, under the sheet that was saved last or named."""
    copy = off.copy(tmp_path_factory.mktemp("copy"))
    copy.work(1)
    copy.work(2)
    found = {2: copy.zip(), "named 1": copy.zip(1)}
    copy.work(1)
    return found | {1: copy.zip()}


@pytest.mark.parametrize(
    "form",
    ["{}/handin.zip", "{}.zip", "{}_handin.zip", "week 2/{}/handin (1).zip", "{}/handin/", "{}/", "{}.zip/handin/"],
)
@pytest.mark.parametrize("names", [["ann"], ["ann", "bo.li"]])
def test_a_zip_is_named_by_its_path_and_never_by_what_is_in_it(off, zips, tmp_path, form, names):
    files = {}
    for path in map(form.format, names):
        outer, is_zipped_again, inner = path.partition(".zip/")
        if is_zipped_again:
            files[f"{outer}.zip"] = zipped({inner + name: data for name, data in contents(zips[2]).items()})
        elif path.endswith("/"):
            files |= {path + name: data for name, data in contents(zips[2]).items()}
        else:
            files[path] = zips[2]
    assert taken(off, lay_out(tmp_path / "in", files))[0] == [(name, "02_rising.ipynb") for name in names]


def test_one_zip_can_be_graded_by_itself(off, zips, tmp_path):
    assert taken(off, lay_out(tmp_path, {"ann.zip": zips[2]}) / "ann.zip")[0] == [("ann", "02_rising.ipynb")]


def test_the_class_s_sheet_is_graded_with_any_that_a_student_or_the_instructor_names(off, zips, tmp_path):
    class_ = {"ann.zip": zips[2], "bo.zip": zips[2], "cy.zip": zips[2], "di.zip": zips[1], "ed.zip": zips["named 1"]}
    found, remarks = taken(off, lay_out(tmp_path / "in", class_))
    assert [name for name, file in found if file == "02_rising.ipynb"] == ["ann", "bo", "cy", "di", "ed"]
    assert [name for name, file in found if file == "01_falling.ipynb"] == ["ed"]
    assert "saved last was not graded: di (01_falling)" in remarks
    assert len(taken(off, tmp_path / "in", ["1", "2"])[0]) == 10
    assert {file for _, file in taken(off, tmp_path / "in", ["1"])[0]} == {"01_falling.ipynb"}


@pytest.mark.parametrize(
    "manifest", ["{", "[]", "[" * 9000, '{"files": {"exercises/02_rising.ipynb": [3]}}', " " * 1_000_001], ids=len
)
def test_a_damaged_manifest_loses_no_sheet(off, zips, tmp_path, manifest):
    damaged = zipped(contents(zips[2]) | {"handin.json": manifest})
    found, _ = taken(off, lay_out(tmp_path / "in", {"ann.zip": damaged, "bo.zip": zips[2]}))
    assert [file for name, file in found if name == "ann"] == ["01_falling.ipynb", "02_rising.ipynb", "handin.json"]


@pytest.mark.slow
@pytest.mark.sweep
def test_zips_with_no_names_stay_apart_and_two_copies_in_one_zip_are_attempts(off, tmp_path):
    files = {}
    for k, name in enumerate(["handin.zip", "handin (1).zip", "cy/handin.zip"]):
        copy = off.copy(tmp_path / f"copy{k}")
        lay_out(copy.top, {"exercises/monday.ipynb": copy.work(1, WRONG), "exercises/sunday.ipynb": copy.work(1)})
        files[name] = copy.zip()
    out = off.grade(tmp_path / "out", files)
    assert [row["total"] for row in table(out / "term.csv")] == ["3", "3", "3"]
    assert sum("whose is not known" in row["unfinished"] for row in table(out / "term.csv")) == 2
