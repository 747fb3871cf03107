"""Files, short questions and exams, from an instructor's source to the grades."""

import json
import shutil
import zipfile

import pytest

from orbitlab import check, my_data
from orbitlab.__main__ import main
from orbitlab.checks.subject import GRAVITY
from orbitlab_teach import working_copy
from orbitlab_teach.building import files, online
from orbitlab_teach.building.handout import Handouts
from orbitlab_teach.checks import courses
from orbitlab_teach.grading import gradescope
from orbitlab_teach.site.making import make_site
from orbitlab_teach.unpacking import course_in
from tests.tools import Plan, build

from ..grading.handins import lay_out, run, table
from .for_credit import DATA, write
from .test_own_course import everything_in

ANSWERS = [b"secret", b"4.9031", b"9.8062", b"7319"]
UNTIL = ("course.toml", "exams =", 'handout_until = "falling"\nexams =')
slow = pytest.mark.slow
sweep = pytest.mark.sweep


def handouts_of(root):
    handouts = Handouts(Plan(root))
    return handouts.for_the_term(), handouts.for_an_exam(handouts.key.exams[0])


def start(folder, handout, monkeypatch):
    monkeypatch.chdir(lay_out(folder, {"given.zip": handout}))
    main(["--copy-only", "--handout", "given.zip"])
    return folder / "mine/my-work"


def test_no_answer_reaches_a_handout_and_no_word_of_an_exam_reaches_the_terms(tmp_path):
    term, exam = map(everything_in, handouts_of(write(tmp_path)))
    assert not [answer for answer in ANSWERS if answer in term + exam]
    assert b"confidential" not in term and b"idterm" not in term and b"depths" not in term
    assert b"confidential\n80" in exam and b"fall_time" not in exam and b'"trial"' not in exam
    assert b"One too many." in term


def test_a_handout_is_the_same_whatever_the_answers_are(tmp_path):
    """So it holds no hash of them either."""

    def contents(root):
        handouts = Handouts(Plan(root))
        handouts.edited = 0
        return handouts.for_the_term(), handouts.for_an_exam(handouts.key.exams[0])

    before = contents(write(tmp_path / "a"))
    for path in write(tmp_path / "b").glob("course/*.md"):
        text = path.read_text().replace("4.9031", "3.5").replace("7319.25", "1").replace("share * f", "share / f")
        text = text.replace('"right", "Both t', '"wrong", "Both t').replace(
            '"wrong", "The light', '"right", "The light'
        )
        path.write_text(text.replace("The essay's secret.", "Another."))
    assert contents(tmp_path / "b") == before


def test_a_handout_stops_at_a_lesson_and_a_later_one_adds_the_rest(tmp_path, monkeypatch):
    copy = start(tmp_path / "home", handouts_of(write(tmp_path, *UNTIL))[0], monkeypatch)
    assert sorted(path.stem for path in copy.glob("*/*.ipynb")) == ["00_welcome", "01_falling", "01_falling"]
    assert not (copy / "notebooks/files/speeds.csv").exists()
    (lesson := copy / "notebooks/01_falling.ipynb").write_text(lesson.read_text().replace("More in", "My notes"))
    start(tmp_path / "home", handouts_of(write(tmp_path))[0], monkeypatch)
    assert (copy / "notebooks/files/speeds.csv").is_file() and (copy / "notebooks/03_coasting.ipynb").is_file()
    assert not list(copy.glob("*/*_new*")) and "My notes" in lesson.read_text()


def test_the_online_edition_has_the_files_and_nothing_that_is_held_back(tmp_path):
    settings = write(tmp_path, *UNTIL) / "course/course.toml"
    settings.write_text(settings.read_text() + '[online]\ninstall = "https://example.edu/o.whl"\nrepository = "a/b"\n')
    made = online.files(Plan(tmp_path), b"")
    assert made["exercises/files/masses.csv"] == b"3\n4\n"
    assert b"/a/b/main/exercises/files/photos/the%20scale.png)" in made["exercises/01_falling.ipynb"]
    assert not [path for path in made if any(word in path for word in ("midterm", "depths", "coasting", "speeds"))]


def test_the_files_of_an_exam_that_is_not_yet_listed_are_held_back(tmp_path):
    handouts = Handouts(Plan(write(tmp_path, "course.toml", 'exams = ["midterm"]', "")))
    assert b"confidential" not in everything_in(handouts.for_the_term())


@pytest.mark.parametrize("name", ["answer.png", "midterm-0a1b2c3d.png"])
def test_a_picture_in_a_model_answer_or_a_pasted_one_whose_link_has_gone_is_in_no_handout(tmp_path, name):
    write(tmp_path, "midterm.md", "The essay's secret.", "![Its graph](files/answer.png)")
    lay_out(tmp_path / "course/files", {"answer.png": "", name: "a secret graph"})
    assert b"secret" not in b"".join(map(everything_in, handouts_of(tmp_path)))


def test_an_exam_goes_beside_the_term_and_leaves_its_checks_in_place(tmp_path, monkeypatch):
    term, exam = handouts_of(write(tmp_path))
    checks = (start(tmp_path / "home", term, monkeypatch) / "checks.orbitlab").read_bytes()
    copy = start(tmp_path / "home", exam, monkeypatch)
    assert (copy / "checks.orbitlab").read_bytes() == checks
    assert working_copy.opening(copy, course_in(tmp_path / "home/given.zip")) == "exam_midterm/04_midterm.ipynb"
    assert "check(confidential_depth)" not in (copy / "exam_midterm/04_midterm.ipynb").read_text()
    monkeypatch.chdir(copy / "exam_midterm")
    exec("def confidential_depth(share): return share * 80", names := {})
    confidential_number, a_dozen = 7319.25, 13
    assert check(confidential_number).status == check(names["confidential_depth"]).status == "noted"
    assert check(a_dozen).label == "a baker's"


def test_new_data_replace_the_old_and_a_students_own_changes_are_kept(tmp_path, monkeypatch, capsys):
    copy = start(tmp_path / "home", handouts_of(write(tmp_path))[0], monkeypatch)
    lay_out(copy, {"exercises/files/masses.csv": "mine", "exercises/files/notes.txt": "mine too"})
    lay_out(tmp_path, {"course/files/masses.csv": "5\n6\n"})
    start(tmp_path / "home", handouts_of(tmp_path)[0], monkeypatch)
    found = {path.relative_to(copy).as_posix(): path.read_text() for path in copy.glob("*/files/[mn]*")}
    assert found == {
        "notebooks/files/masses.csv": "5\n6\n",
        "exercises/files/masses.csv": "5\n6\n",
        "exercises/files/masses_yours.csv": "mine",
        "exercises/files/notes.txt": "mine too",
    }
    assert "kept as masses_yours.csv" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "coasting.md",
            "speeds.csv",
            "Speeds.csv",
            'line 5: There is no "files/Speeds.csv". Did you mean "files/speeds',
        ),
        ("coasting.md", "files/speeds.csv", "speeds.csv", 'line 5: .*Did you mean "files/speeds.csv"'),
        ("coasting.md", "files/speeds.csv", "risng.md", 'line 5: .*Did you mean "rising.md"'),
        ("coasting.md", "files/speeds.csv", "C:/Users/me/a.png", "line 5: .*Put the file in course/files/"),
        ("coasting.md", "files/speeds.csv", "attachment:1f.png", "line 5: This pasted picture was not saved"),
        ("coasting.md", "See [the", "<img src='files/no.jpg'> [the", 'line 5: There is no "files/no.jpg"'),
        ("falling.sheet.md", "the%20scale", "the scale", "line 46: A link cannot hold a space"),
        ("coasting.md", "See [the", "## Why? (2 points)\n[the", "line 5: .*Nothing in a lesson is graded"),
        ("falling.sheet.md", "## For practice", "## For practice (3 points)", "line 83: Nothing counts the points"),
        ("falling.sheet.md", "## Which?", "## Essay (3 marks)\n\n## Which?", "line 69: Nothing counts the points"),
        ("falling.sheet.md", "## Which?", "## Which? [1 pt]", "line 69: Nothing counts the points"),
        ("midterm.md", "points=3", "points=3, self_check=True", "line 20: An exam has no self-check"),
        ("midterm.md", '"confidential_number"', '"fall_time"', "line 20: There is another question or exercise"),
        ("midterm.md", "{code-cell} ipython3\nnumeric", "python\nnumeric", "line 19: Begin this with"),
        ("course.toml", "exams =", "exam =", "Write exam as exams"),
        ("course.toml", "[parts]", '[see]\nhandout_until = "falling"\n[parts]', "above the first line"),
        ("course.toml", "exams =", "handout_until = 1\nexams =", "must be the name of a lesson"),
    ],
)
def test_the_build_stops_at_the_line_of_a_slip(tmp_path, file, old, new, message):
    with pytest.raises(ValueError, match=f"course/{file}.*{message}"):
        Plan(write(tmp_path, file, old, new))


def test_code_and_mathematics_are_not_taken_for_links_or_points(tmp_path):
    prose = "$f[a](b)$, `rows[0](x)`, <https://example.org> and\n\n```\n## Not one (2 points)\n[a](b)\n```\n\nSee [the"
    assert "notebooks/03_coasting.ipynb" in Plan(write(tmp_path, "coasting.md", "See [the", prose)).notebooks


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_FILES", len(DATA) - 1)
    with pytest.raises(ValueError, match="course/files: It can hold"):
        Plan(write(tmp_path))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    build(root := write(tmp_path_factory.mktemp("credit") / "mine"))
    return root


def worked(path, *more, **answers):
    """A blank notebook with these answers typed in, and more cells at its end."""
    notebook = json.loads(path.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        text = "".join(cell["source"])
        for name, answer in answers.items():
            if text.startswith(f"def {name}("):
                cell["source"] = text.replace("raise NotImplementedError()", answer)
            elif text.startswith(f"{name} = "):
                cell["source"] = f"{name} = {answer}"
    notebook["cells"] += [{"cell_type": kind, "source": text, "metadata": {}} for kind, text in more]
    return json.dumps(notebook)


def scores(out):
    return {(row["student"], row["exercise"]): float(row["score"]) for row in table(out / "scores.csv")}


@slow
@sweep
def test_the_grader_reads_the_files_and_scores_the_last_answer_to_each_question(course, tmp_path, monkeypatch):
    monkeypatch.chdir(course / "exercises")
    seconds = my_data("how_far", "ann1")
    monkeypatch.chdir(tmp_path)
    sheet = course / "exercises/01_falling.ipynb"
    loads = 'import numpy; return factor * numpy.loadtxt("files/masses.csv").sum()'
    peeks = 'return factor * 7 * len(open("files/depths.csv").read(1))'
    guesses = [("code", f'which_lands = "{letter}"') for letter in "ABC"]
    handed_in = {
        "ann.ipynb": worked(sheet, student_id='"Ann1"', how_far=4.9 * seconds**2, which_lands='"b"', scaled_mass=loads),
        "bo.ipynb": worked(sheet, *guesses, student_id='"bo2"', how_far=4.9 * seconds**2, scaled_mass=peeks),
        "cy.ipynb": worked(sheet, ("markdown", '# which_lands = "B"'), how_far="4.9 * seconds**2"),
        "di.ipynb": worked(sheet, ("code", "import os; os._exit(1)"), how_far="44 m", which_lands='"B"'),
    }
    out = run(tmp_path, handed_in, "--course", course)
    found = {
        name: [scores(out)[name, part] for part in ("scaled_mass", "how_far", "which_lands")]
        for name in ("ann", "bo", "cy", "di")
    }
    assert found == {"ann": [4, 2, 1], "bo": [0, 0, 0], "cy": [0, 2, 1], "di": [0, 0, 1]}
    assert "Python could not read it" in next(out.glob("feedback/di*.html")).read_text()

    run(tmp_path, {"ann.ipynb": worked(sheet, which_lands='"A"')}, "--course", course)
    assert [scores(out)["ann", part] for part in ("scaled_mass", "how_far", "which_lands")] == [4, 2, 0]


@slow
@sweep
def test_an_exam_counts_in_the_term_and_is_never_dropped(course, tmp_path):
    right = worked(course / "exercises/01_falling.ipynb", fall_time="return sqrt(2 * height / g)")
    run(tmp_path, {"ann.ipynb": right, "bo.ipynb": right + " "}, "--course", course)
    exam, depth = course / "exams/04_midterm.ipynb", 'return share * float(open("files/depths.csv").read()[-3:])'
    exams = {
        "ann.ipynb": worked(exam, confidential_depth=depth, confidential_number=7300),
        "bo.ipynb": worked(exam, confidential_number=1),
    }
    out = run(tmp_path, exams, "--course", course, "--drop-lowest", 1)
    assert [(row["total"], row["max_total"]) for row in table(out / "term.csv")] == [("11", "22"), ("3", "22")]

    lay_out(tmp_path, {"book.csv": "Student,ID,Midterm 1 (7)\nPoints Possible,,10\nann,1,\nbo,2,\n"})
    run(tmp_path, {"ann.ipynb": right}, "--course", course, "--gradebook", tmp_path / "book.csv")
    assert [float(row["Midterm 1 (7)"]) for row in table(out / "gradebook.csv")][-2:] == [5 + 3, 0]


@slow
@sweep
@pytest.mark.parametrize("options", [(), ("--sheets", 1)])
def test_an_exam_cannot_be_sat_again_with_a_later_assignment(course, tmp_path, capsys, options):
    exam = course / "exams/04_midterm.ipynb"
    run(tmp_path, {"ann_11_901_exam.ipynb": worked(exam, confidential_number=1)}, "--course", course)
    again = {"ann_11_902_exam.ipynb": worked(exam, confidential_number=7300)}
    homework = {"ann_11_903_falling.ipynb": worked(course / "exercises/01_falling.ipynb", which_lands="B")}
    out = run(tmp_path, again | homework, "--course", course, *options)
    assert scores(out)["ann", "confidential_number"] == 0
    assert "ann_11_902_exam.ipynb: An exam came with another assignment" in capsys.readouterr().out
    assert "Put a letter in quotes" in next(out.glob("feedback/ann*.html")).read_text()

    lay_out(tmp_path / "alone", again)
    main(["grade", str(tmp_path / "alone"), "--out", str(out), "--course", str(course)])
    assert scores(out)["ann", "confidential_number"] == 3


@slow
@sweep
def test_correcting_an_answer_and_grading_again_changes_its_verdicts(course, tmp_path):
    course = shutil.copytree(course, tmp_path / "mine")
    handed_in = {"ann.ipynb": worked(course / "exams/04_midterm.ipynb", confidential_number=50)}
    assert scores(run(tmp_path, handed_in, "--course", course))["ann", "confidential_number"] == 0
    build(write(course, "midterm.md", "7319.25", "50"))
    assert scores(run(tmp_path, handed_in, "--course", course))["ann", "confidential_number"] == 3


@slow
@sweep
def test_neither_a_clean_start_nor_gradescope_gives_an_answer_away(course, tmp_path, monkeypatch, capsys):
    copy = start(tmp_path, (course / "handout.zip").read_bytes(), monkeypatch)
    sheet = copy / "exercises/01_falling.ipynb"
    sheet.write_text(
        worked(sheet, which_lands='"B"', scaled_mass='return factor * sum(map(float, open("files/masses.csv")))')
    )
    main(["check", str(sheet)])
    said = capsys.readouterr().out
    assert "01_falling: 4 of 7" in said and "which_lands: not scored here\n    Noted. Your answer is B." in said

    gradescope.make_zip(tmp_path / "auto.zip", courses.read(course / "orbitlab-key.json", GRAVITY), [])
    zipfile.ZipFile(tmp_path / "auto.zip").extractall(tmp_path / "source")
    tests = gradescope.results(sheet, courses.read(tmp_path / "source/orbitlab-key.json", GRAVITY), [])["tests"]
    found = {test["name"]: (test["score"], test["visibility"]) for test in tests}
    assert (found["scaled_mass"], found["which_lands"]) == ((4, "visible"), (1, "after_published"))


@slow
@sweep
def test_a_sheet_is_scored_by_the_letters_of_its_own_edition(course, tmp_path):
    course = shutil.copytree(course, tmp_path / "mine")
    early = worked(course / "exercises/01_falling.ipynb", which_lands='"B"')
    heavy = '        ("wrong", "The heavy stone.", "A secret reply."),\n'
    build(write(course, "falling.sheet.md", heavy, ""))
    late = worked(course / "exercises/01_falling.ipynb", which_lands='"B"')
    out = run(tmp_path, {"ann.ipynb": early, "bo.ipynb": late}, "--course", course)
    assert (scores(out)["ann", "which_lands"], scores(out)["bo", "which_lands"]) == (1, 0)


@slow
@sweep
def test_the_site_has_the_files_and_no_answer_exam_or_later_lesson(course, tmp_path, capfd):
    build(write(course := shutil.copytree(course, tmp_path / "mine"), *UNTIL))
    make_site(site := tmp_path / "site", GRAVITY, course)
    everything = b"".join(path.name.encode() + path.read_bytes() for path in site.rglob("*") if path.is_file())
    assert not [
        word for word in [*ANSWERS, b"confidential", b"idterm", b"03_coasting", b"speeds.csv"] if word in everything
    ]
    assert (site / "files/masses.csv").read_text() == "3\n4\n" and "WARNING" not in capfd.readouterr().err
    page = (site / "sheet_01_falling.html").read_text(encoding="utf-8")
    assert 'alt="A scale" src="_images/the%20scale.png"' in page and "Both together." in page
