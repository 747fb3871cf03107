"""No work, mark or word is lost, and the facts alone are enough to make the rest."""

import base64
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from orbitlab_teach.grading import scoring
from orbitlab_teach.grading.feedback import page_of

from .handins import ATAN, RIGHT, grades, lay_out, run, set_marks, table
from .lms import FIVE, FOUR, Assignment, refresh, save, term, work

pytestmark = pytest.mark.slow
TABLES = ["grades.csv", "scores.csv", "term.csv", "roster.csv"]


def page(out, student):
    return (out / page_of(student)).read_text(encoding="utf-8")


def photograph(color):
    Image.new("RGB", (40, 30), color).save(data := io.BytesIO(), "jpeg")
    return data.getvalue()


def test_two_first_runs_at_once_keep_both_students(tmp_path):
    lay_out(tmp_path, {"ann.ipynb": RIGHT, "bo.ipynb": ATAN})
    command = [sys.executable, "-m", "orbitlab", "grade", "--no-isolation", "--out", tmp_path / "out"]
    runs = [
        subprocess.Popen([*command, tmp_path / name], stdout=subprocess.DEVNULL) for name in ("ann.ipynb", "bo.ipynb")
    ]
    assert [each.wait() for each in runs] == [0, 0]
    assert term(tmp_path / "out") == {"ann": ("10", "12"), "bo": ("8", "12")}


def test_a_file_that_ran_out_of_time_is_graded_again_alone(tmp_path, monkeypatch):
    score, calls = scoring._score, []

    def unlucky_at_first(file, *others):
        calls.append(file.label)
        graded = score(file, *others)
        if calls.count("ann.ipynb") == 1 and file.label == "ann.ipynb":
            graded.verdicts[0].results["direction"].status, graded.timed_out = "error", True
        return graded

    monkeypatch.setattr(scoring, "_score", unlucky_at_first)
    assert grades(run(tmp_path, {"ann.ipynb": RIGHT, "bo.ipynb": ATAN}))["ann"]["score"] == "10"
    assert sorted(calls[:2]) + calls[2:] == ["ann.ipynb", "bo.ipynb", "ann.ipynb"]


def test_a_regrade_lists_each_score_that_changes(tmp_path, monkeypatch, capsys):
    score = scoring._score

    def harsher(*arguments):
        graded = score(*arguments)
        graded.verdicts[0].results["direction"].status = "wrong"
        return graded

    run(tmp_path, {"ann.ipynb": RIGHT, "bo.ipynb": ATAN})
    monkeypatch.setattr(scoring, "_score", harsher)
    assert grades(run(tmp_path, {"ann.ipynb": RIGHT, "bo.ipynb": ATAN}))["ann"]["score"] == "8"
    assert capsys.readouterr().out.count("the score changes from 10 to 8") == 1


def test_after_forgetting_the_real_work_inherits_no_mark_even_from_a_stale_spreadsheet(tmp_path):
    out = run(tmp_path, {"ann.ipynb": work(FOUR, "somebody else"), "bo.ipynb": work(FOUR, "bo")})
    set_marks(out, ann={"written": "2", "override": "3", "comment": "For the other."})
    stale = table(out / "marks.csv")
    run(tmp_path, {"ann.ipynb": work(FOUR, "ann")}, "--forget", "ann")
    save(out / "marks.csv", stale)
    assert (grades(refresh(out))["ann"]["written"], grades(out)["ann"]["total"]) == ("", "10")
    kept = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert b"somebody else" not in kept and len(list(out.glob("submissions/*"))) == 2


def test_a_stale_spreadsheet_undoes_nothing_however_often_it_is_saved(tmp_path):
    out = run(tmp_path, {f"{name}.ipynb": work(FOUR, name) for name in ("ann", "bo", "cy")})
    stale = table(out / "marks.csv")
    set_marks(out, ann={"written": "2", "comment": "Good."})
    refresh(out)
    stale[1]["written"] = "1"
    save(out / "marks.csv", stale[:2])
    set_marks(refresh(out), bo={"written": "0.5"})
    refresh(out)
    save(out / "marks.csv", stale)
    assert [(row["written"], row["comment"]) for row in table(refresh(out) / "marks.csv")] == [
        ("2", "Good."), ("0.5", ""), ("", ""),
    ]  # fmt: skip
    set_marks(out, ann={"written": ""})
    assert grades(refresh(out))["ann"]["total"] == "10"


def test_a_quoted_def_a_photograph_and_mathematics_reach_the_page(tmp_path):
    notebook = json.loads(work(FOUR, "ann"))
    (answer,) = [cell for cell in notebook["cells"] if cell["source"] == "Signed ann."]
    answer["source"] = "Take\n\ndef f(r): return r\n\nwith $\\frac{y}{x}$ <b>x</b> ![mine](attachment:p.jpg)"
    answer["attachments"] = {"p.jpg": {"image/jpeg": base64.b64encode(photograph("red")).decode()}}
    out = run(tmp_path, {"ann/a.ipynb": json.dumps(notebook), "ann/IMG_1.jpg": photograph("blue"), "bo/a.ipynb": ATAN})
    text = page(out, "ann")
    assert "def f(r): return r" in text and "<mfrac>" in text and "&lt;b&gt;x" in text
    assert all(base64.b64encode(photograph(color)).decode() in text for color in ("red", "blue"))


def test_an_instructors_addition_to_a_moodle_comment_is_kept(tmp_path):
    week = Assignment(10)
    out = run(tmp_path, week.download(FOUR, ["jose"]))
    set_marks(out, **{"José Núñez": {"written": "1", "comment": "Say why."}})
    refresh(out)
    set_marks(out, **{"José Núñez": {"written": "2", "comment": "Better."}})
    added = {"Feedback comments": "Sheet 4: 11 of 12. Say why. Come & see me.   "}  # as Moodle gives it back
    refresh(out, *week.worksheet(tmp_path, jose=added))
    comment = table(out / "gradebook.csv")[0]["Feedback comments"]
    assert comment == "<p>Sheet 4: 12 of 12. Better.</p><p>Come &amp; see me.</p>"
    refresh(out, *week.worksheet(tmp_path, jose={"Feedback comments": comment}))
    assert table(out / "gradebook.csv")[0]["Feedback comments"] == comment


def test_an_adjustment_in_a_moodle_comment_is_replaced_when_the_points_change(tmp_path):
    week, rubric = Assignment(10), "Earned (1 of 1): the sign.\nMissing (0 of 1): the angle."
    out, comment = run(tmp_path, week.download(FOUR, ["jose"])), ""
    for points, change in [("1.5", "+0.5"), ("0.75", "-0.25")]:
        set_marks(out, **{"José Núñez": {"written": points, "comment": rubric}})
        refresh(out, *week.worksheet(tmp_path, jose={"Feedback comments": comment}))
        comment = table(out / "gradebook.csv")[0]["Feedback comments"]
        assert comment.count("adjusted") == 1 and comment.endswith(f"points by {change}.</p>")


def test_moodles_uploads_are_given_in_their_order(tmp_path, capsys):
    run(tmp_path, Assignment(10).download(FOUR, ["jose"]), *Assignment(10).worksheet(tmp_path))
    assert "Upload gradebook.csv first and feedback.zip after it" in capsys.readouterr().out


def test_the_facts_alone_give_the_same_tables_and_pages_and_a_page_traces_its_total(tmp_path):
    files = {f"{name}_{k}_90{k}_a.ipynb": work(FOUR, name) for k, name in enumerate(["ann", "bo"], 1)}
    files |= {"ann_LATE_1_951_b.ipynb": work(FIVE, "ann"), "bo_2_952_b.ipynb": work(FIVE, "bo")}
    set_marks(out := run(tmp_path, files, "--late-penalty", 25), ann={"written": "2"})
    refresh(out)
    before = {name: (out / name).read_bytes() for name in [*TABLES, "marks.csv", page_of("ann")]}
    bare = tmp_path / "bare"
    shutil.copytree(out / "submissions", bare / "submissions")
    shutil.copy(out / "ledger.sqlite", bare)
    assert {name: (refresh(bare) / name).read_bytes() for name in before} == before
    assert sorted(path.read_text() for path in bare.glob("submissions/*")) == sorted(files.values())
    assert all(words in page(bare, "ann") for words in ("<b>21 of 24</b>", "2 of 2 on the written", "25%, or 3 points"))
    assert b"05_first_orbit" in zipfile.ZipFile(bare / "feedback.zip").read("ann_1_951_feedback.ipynb")


@pytest.fixture
def released(tmp_path):
    """Three results folders as the release that wrote format 2 left them, without their pages."""
    shutil.unpack_archive(Path(__file__).with_name("format2.zip"), tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["canvas", "moodle", "plain"])
def test_a_folder_in_format_2_opens_with_every_mark_and_score(released, name):
    def read(file, *ignored):
        return sorted([cell for column, cell in row.items() if column not in ignored] for row in table(out / file))

    def marks():
        columns = ["student", "sheet", "written", "override", "comment", "exercise_marks", "looked", "mine"]
        return {tuple(row.get(column, "") for column in columns) for row in table(out / "marks.csv")}

    out = released / name
    before = read("grades.csv", "notes"), read("scores.csv"), read("term.csv", "unfinished")
    given, backup = marks(), (out / "run.json").read_bytes()
    for _ in range(2):
        refresh(out)
        assert (read("grades.csv", "notes"), read("scores.csv"), read("term.csv", "unfinished")) == before
    assert given <= marks() and (out / "run.json").read_bytes() == backup and not list(out.glob("*edited*"))


def test_a_migrated_folder_goes_on_with_its_marks(released):
    out = shutil.move(released / "canvas", released / "out")
    run(released, {"ash_11_901_a.ipynb": work(FOUR, "x").replace("Signed x.", "Ash on four.")})
    set_marks(out, FOUR, elm={"recheck": "ok"})
    rows = {row["student"]: row for row in table(refresh(out) / "grades.csv") if row["sheet"] == FOUR}
    assert [(rows[name]["total"], rows[name]["written"]) for name in ("ash (11)", "elm")] == [("12", "2"), ("9", "1")]
    assert "changed" not in rows["elm"]["notes"] and "attempts" not in rows["ash (11)"]["notes"]


@pytest.mark.parametrize(("version", "words"), [(None, "damaged"), (99, "later orbitlab")])
def test_a_damaged_or_later_ledger_stops_grading_and_is_kept(version, words, tmp_path):
    path = run(tmp_path, {"ann.ipynb": RIGHT}) / "ledger.sqlite"
    data = path.read_bytes()
    data = data[:60] + version.to_bytes(4) + data[64:] if version else b"Not a ledger." * 100
    path.write_bytes(data)
    with pytest.raises(SystemExit, match=words):
        refresh(tmp_path / "out")
    assert path.read_bytes() == data
