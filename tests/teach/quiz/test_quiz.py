"""The command, from its pages to its marks in the term."""

import json
import shutil

import pytest

from orbitlab.__main__ import main
from orbitlab_teach.grading import isolation
from orbitlab_teach.quiz import making
from tests.teach.grading.handins import RIGHT, SHEET_5, code, run, table
from tests.teach.grading.lms import FOUR, Assignment, refresh, save, term

from .reading import assert_sound, pages_in
from .running import run_quiz

ANN = """
HALF = 0.5
def squared(number):
    return number * number
def distance_between(a, b):
    '''Ann wrote this.'''
    anns_total = squared(b.x - a.x) + squared(b.y - a.y)  # and this
    print("<b>total</b>", anns_total)
    return anns_total ** HALF
"""
BO = "def distance_between(a, b): return hypot(a.x - b.x, a.y - b.y)"
WRONG = "def distance_between(a, b): return 7"


def notebook(*sources):
    return json.dumps({"cells": list(map(code, sources))})


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    work = {"ann": ANN, "bo": BO, "cy": WRONG}
    out = run(tmp_path_factory.mktemp("quiz"), {f"{name}.ipynb": notebook(text) for name, text in work.items()})
    run_quiz(out)
    return out


@pytest.fixture
def out(made, tmp_path):
    return shutil.copytree(made, tmp_path / "out")


def file(out, name="quiz-marks.csv"):
    return out / "quizzes" / FOUR / name


def type_marks(out, **marks):
    save(file(out), [row | {"mark": marks.get(row["student"], row["mark"])} for row in table(file(out))])


def feedback(out, student):
    return next(out.glob(f"feedback/{student}-*.html")).read_text(encoding="utf-8")


def only_page(tmp_path, *sources):
    return pages_in(run_quiz(run(tmp_path, {"ann.ipynb": notebook(*sources)})) / FOUR).get("ann")


def test_a_page_has_the_students_own_code_and_helpers_and_its_key_is_right(made):
    pages = pages_in(made / "quizzes" / FOUR)
    assert list(pages) == ["ann", "bo"]
    assert pages["ann"]["lines"][:3] == ["HALF = 0.5", "def squared(number):", "    return number * number"]
    assert "Ann wrote" not in pages["ann"]["html"] and "<b>total" not in pages["ann"]["html"]
    assert "anns_total" not in pages["bo"]["html"]
    assert_sound(pages)


def test_marks_enter_the_term_and_an_unmarked_quiz_is_no_zero(out):
    before = term(out)
    assert "quiz" not in (out / "term.csv").read_text() and "Quiz" not in feedback(out, "ann")
    type_marks(out, ann="1,5", cy="0")
    refresh(out)
    rows = {row["student"]: row for row in table(out / "term.csv")}
    assert [row[f"quiz_{FOUR}"] for row in rows.values()] == ["1.5", "", "0"]
    for student, gain in {"ann": [1.5, 2], "bo": [0, 0], "cy": [0, 2]}.items():
        assert [float(new) - float(old) for old, new in zip(before[student], term(out)[student], strict=True)] == gain
    assert "quiz not marked" in rows["bo"]["unfinished"] and "not counted" in feedback(out, "bo")
    assert "1.5 of 2" in feedback(out, "ann")


def test_forgetting_a_student_erases_their_page_their_key_and_their_mark(out):
    type_marks(out, ann="2", bo="1")
    stale = file(out).read_bytes()
    refresh(out, "--forget", "ann")
    file(out).write_bytes(stale)
    refresh(out)
    assert [path.name for path in out.rglob("*") if path.is_file() and b"anns_total" in path.read_bytes()] == []
    assert [(row["student"], row["mark"]) for row in table(file(out))] == [("bo", "1"), ("cy", "")]
    refresh(out, "--forget", "bo", "cy")
    assert list(file(out).parent.iterdir()) == []


@pytest.mark.sweep
def test_running_it_again_changes_no_page_and_adds_those_of_latecomers(out, capsys):
    before = pages_in(file(out).parent)
    run(out.parent, {"al.ipynb": RIGHT, "ann.ipynb": RIGHT, "cy.ipynb": RIGHT})
    after = pages_in(run_quiz(out) / FOUR)
    assert list(after) == ["al", "ann", "bo", "cy"] and {name: after[name] for name in before} == before
    assert "The new pages are for: al; cy." in capsys.readouterr().out


@pytest.mark.sweep
def test_again_replaces_only_the_pages_that_have_no_mark(out):
    before = pages_in(file(out).parent)
    type_marks(out, ann="0")
    after = pages_in(run_quiz(out, "--again") / FOUR)
    assert after["ann"] == before["ann"] and after["bo"]["questions"] != before["bo"]["questions"]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("mark", "words"), [("3", "out of 2"), ("-1", "out of 2"), ("absent", "leave it empty"), ("1/2", "not a number")]
)
def test_a_bad_mark_is_refused_with_its_row_and_nothing_is_lost(out, mark, words):
    type_marks(out, ann="2", bo=mark)
    typed = file(out).read_bytes()
    with pytest.raises(SystemExit, match=rf"quiz-marks.csv, row 3 \(bo\).*{words}"):
        refresh(out)
    assert file(out).read_bytes() == typed


@pytest.mark.sweep
def test_a_stale_table_undoes_nothing_and_a_fresh_one_can_clear_a_mark(out):
    stale, before = file(out).read_bytes(), term(out)
    type_marks(out, ann="2")
    marked = term(refresh(out))
    file(out).write_bytes(stale)
    assert term(refresh(out)) == marked != before
    file(out).unlink()
    assert term(refresh(out)) == marked
    type_marks(out, ann="")
    assert term(refresh(out)) == before


@pytest.mark.sweep
def test_a_table_of_names_and_marks_is_enough_and_keeps_its_own_columns(out):
    file(out).write_text("Student;Mark;Room\nbo;1,5;B12\n")
    assert file(refresh(out)).read_text().splitlines()[1].startswith("bo;1,5;B12;2;")
    file(out).write_text("student,mark\nanne,1\n")
    with pytest.raises(SystemExit, match='Did you mean "ann"'):
        refresh(out)


@pytest.mark.sweep
def test_points_can_change_only_until_there_is_a_mark(out):
    run_quiz(out, "--points", "5")
    type_marks(out, ann="4")
    assert "4 of 5" in feedback(refresh(out), "ann")
    with pytest.raises(SystemExit, match="marked out of 5"):
        run_quiz(out, "--points", "2")


@pytest.mark.sweep
def test_a_sheet_can_be_chosen_and_those_with_no_page_are_listed(out, capsys):
    run(out.parent, {"ann/5.ipynb": SHEET_5, "bo/5.ipynb": SHEET_5})
    assert list(pages_in(run_quiz(out) / "05_first_orbit")) == ["ann", "bo"]
    assert "No work on this sheet from: cy." in capsys.readouterr().out
    run_quiz(out, "--sheet", "4")
    assert "No page for cy: No function of theirs is right" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="No work on 06_units.*04_atan2, 05_first_orbit"):
        run_quiz(out, "--sheet", "6")


@pytest.mark.sweep
def test_a_student_whose_file_is_not_kept_is_listed(tmp_path, capsys):
    shutil.copytree(__file__.replace("test_quiz.py", "../grading/format1"), tmp_path / "out")
    assert pages_in(run_quiz(tmp_path / "out", "--sheet", "4") / FOUR) == {}
    assert "Their file is not kept here" in capsys.readouterr().out


@pytest.mark.sweep
def test_each_member_of_a_group_has_their_own_page_and_mark(tmp_path):
    groups = Assignment(100, groups=True)
    out = run(tmp_path, groups.download(FOUR), *groups.worksheet(tmp_path))
    pages, before = pages_in(run_quiz(out) / FOUR), term(out)
    assert len(pages) == 5 and pages["José Núñez"]["questions"] != pages["Siobhán O'Brien"]["questions"]
    type_marks(out, **{"José Núñez": "2"})
    assert [name for name, total in term(refresh(out)).items() if total != before[name]] == ["José Núñez"]
    refresh(out, "--forget", "José Núñez")
    assert pages_in(file(out).parent) == {name: page for name, page in pages.items() if name != "José Núñez"}


@pytest.mark.sweep
def test_a_later_version_that_never_ends_does_not_hide_a_right_one(tmp_path):
    page = only_page(tmp_path, BO, "def distance_between(a, b):\n    while True:\n        pass")
    assert page["lines"][-1] == "    return hypot(a.x - b.x, a.y - b.y)"


@pytest.mark.sweep
def test_the_version_that_is_shown_is_a_right_one(tmp_path):
    page = only_page(tmp_path, BO, "# a second try", BO.replace("a.y - b.y", "a.y + b.y"))
    assert page["lines"][-1] == "    return hypot(a.x - b.x, a.y - b.y)"


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("lines", "reason"),
    [(["import random", "unused = random.random()"], "depends on chance"), (["unused = 1"] * 60, "is too long")],
)
def test_an_answer_that_is_unfit_gives_way_to_another_or_else_is_listed(tmp_path, capsys, lines, reason):
    unfit = "\n    ".join(["def distance_between(a, b):", *lines, "return hypot(a.x - b.x, a.y - b.y)"])
    assert only_page(tmp_path / "alone", unfit) is None
    assert f"No page for ann: distance_between {reason}" in capsys.readouterr().out
    other = "def direction(a, b): return atan2(b.y - a.y, b.x - a.x)"
    assert "def direction(a, b):" in only_page(tmp_path / "both", unfit, other)["lines"]


@pytest.mark.sweep
def test_no_code_is_run_without_isolation_unless_that_is_asked_for(out, monkeypatch):
    monkeypatch.setattr(isolation, "unavailable", lambda: "there is none")
    with pytest.raises(SystemExit, match="No quiz was made.*there is none"):
        main(["quiz", str(out), "--again"])
    main(["quiz", str(out), "--again", "--no-isolation"])
    assert_sound(pages := pages_in(file(out).parent))
    assert "-2</span>" in pages["ann"]["html"]


@pytest.mark.sweep
@pytest.mark.parametrize("change", [{"listing": 3}, {"notes": "x"}, {"questions": [{}, {}]}, {"listing": "x\n" * 99}])
def test_a_page_that_makes_no_sense_is_not_taken_from_the_child(change):
    question = {"call": "f(2)", "moment": "end", "line": 0, "visit": 0, "expression": "result", "answer": "4"}
    fields = {"exercise": "f", "listing": "f = abs", "notes": [], "questions": [question, question]}
    assert making._if_sound(fields) and not making._if_sound(fields | change)
