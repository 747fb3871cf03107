"""The class's beliefs, from the zips to the report."""

import json
import re

import pytest

from orbitlab_teach.checks.beliefs import valid

from ..grading.handins import table, zipped
from .copies import ON, Made, contents

HEAVY, BOTH = "The heavy one.", "Both."
CLASS = {"ann": HEAVY, "bo": HEAVY, "cat": HEAVY, "di": HEAVY, "ed": BOTH, "flo": BOTH}


def line(k):
    return f"100.0,200.0 400.0,27{k}.5"


def class_of(made, folder):
    copies = {}
    for k, (name, pick) in enumerate(CLASS.items()):
        copies[name] = copy = made.copy(folder / name)
        copy.note(pick, (line(k), ["it veered"] if k else []), ["right", "error", "wrong"][k % 3])
        copy.work(1)
    return copies


def section(out):
    return (out / "report.html").read_text(encoding="utf-8").partition('<h2 id="beliefs">')[2]


def rows(html):
    return [" ".join(re.sub("<.*?>", " ", row).split()) for row in re.findall("<tr><td>.*", html)]


@pytest.mark.slow
def test_each_student_counts_once_without_a_name_until_they_are_forgotten(on, tmp_path):
    copies, out = class_of(on, tmp_path), tmp_path / "out"
    shown = section(on.grade(out, {f"{name}/handin.zip": copy.zip() for name, copy in copies.items()}))
    assert rows(shown) == [
        "fall_speed 1. Falling 4 of 6 2",
        "As if it veered 5 of 6",
        "As if it coasted (right) 0 of 6",
        "None of these, or between two 1 of 6",
        "A. The heavy one. 4 of 6",
        "B. Both. (right) 2 of 6",
    ]
    assert all(line(k) in shown for k in range(6))
    assert not re.search(rf"\b({'|'.join(CLASS)})\b", shown)

    second = on.copy(tmp_path / "ann's other laptop")
    second.note(BOTH)
    second.work(1)
    again = {f"bo/handin ({k}).zip": copies["bo"].zip() for k in range(10)}
    assert section(on.grade(out, again | {"ann/handin.zip": second.zip(), "handin.zip": copies["cat"].zip()})) == shown
    assert section(on.grade(out)) == shown

    assert "B. Both. (right) 1 of 5" in rows(section(on.grade(out, forget=["flo"])))
    assert not any(line(5).encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())
    withheld = section(on.grade(out, forget=["ed"]))
    assert "fewer than 5 students have answered: 3" in withheld
    assert (rows(withheld), "<svg" in withheld) == ([], False)


@pytest.mark.slow
@pytest.mark.sweep
def test_a_course_that_has_stopped_collecting_keeps_nothing_that_arrives_and_grades_the_same(on, tmp_path):
    Made(tmp_path / "source", ON)
    off = Made(tmp_path / "source")
    zips = {f"{name}.zip": copy.zip() for name, copy in class_of(on, tmp_path).items()}
    out = off.grade(tmp_path / "off", zips)
    assert section(out) == ""
    assert not any(line(1).encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert table(out / "term.csv") == table(on.grade(tmp_path / "on", zips) / "term.csv")


@pytest.mark.slow
@pytest.mark.sweep
def test_an_edited_record_puts_none_of_its_own_text_in_the_report(on, tmp_path):
    zips = {}
    for name, copy in class_of(on, tmp_path).items():
        files = contents(copy.zip())
        listed = json.loads(files["handin.json"])
        listed["beliefs"] |= {"picks": {"again": "<b>Slower</b>", "stones": "MINE"}, "drawings": {"puck": '"/>MINE'}}
        zips[f"{name}.zip"] = zipped(files | {"handin.json": json.dumps(listed)})
    shown = section(on.grade(tmp_path / "out", zips))
    assert "MINE" not in shown
    assert "A. &lt;b&gt;Slower&lt;/b&gt; 6 of 6" in rows(shown)


@pytest.mark.parametrize(
    "given",
    [
        {"picks": [BOTH], "drawings": 3, "nearest": None, "copy": ["a"]},
        {"picks": {"stones": [BOTH], "other": BOTH}, "verdicts": {"fall_time": "right", "fall_speed": "<i>"}},
        {"drawings": {"puck": "nan,1.0 2.0,3.0"}, "nearest": {"puck": "it veered"}},
        {"drawings": {"puck": " ".join(["1.0,2.0"] * 1001), "other": line(0)}},
    ],
)
def test_nothing_is_taken_that_the_course_could_not_have_noted(on, given):
    assert not any(valid(given, on.course.key).values())
