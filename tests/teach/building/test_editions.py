"""A sheet that changes in mid-term. No notebook is run here."""

import json
import shutil
from pathlib import Path

import pytest

from orbitlab.checks.subject import GRAVITY
from orbitlab_teach.building import commands, handout, online
from orbitlab_teach.building.built import built_course
from orbitlab_teach.building.notebooks import marking_guides
from orbitlab_teach.building.source import Source, SourceError
from orbitlab_teach.checks.key import Question
from orbitlab_teach.editions import is_as_built
from orbitlab_teach.grading.reading import edition_of, prose_in, read
from tests.tools import Plan

from .small_course import SETTINGS, SHEET, write
from .test_steps import ADDED

RELEASED = Path(__file__).parents[2] / "course" / "released" / "courses" / "ca1ed04.zip"
BUILT = "exercises/01_falling.ipynb"
WHY = Question("Why?", 2, "Say why.")
HOW = "## How far? (5 points)\n\nGuess the depth.\n\n=== BEGIN SOLUTION ===\nA mile.\n=== END SOLUTION ===\n\n"
TWO_QUESTIONS = SHEET.replace("## Why?", HOW + "## Why?")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "prove", lambda *_: None)
    monkeypatch.setattr(commands, "in_parallel", lambda *_, **__: None)
    monkeypatch.setenv("ORBITLAB_CACHE", str(tmp_path / "cache"))  # no other test may get these blank recordings
    monkeypatch.setattr(handout, "_record", lambda *_: b"")
    return write(tmp_path / "mine")


def built(root, text=SHEET):
    """Build with this sheet, and return the blank notebook."""
    (root / "course" / "falling.sheet.md").write_text(text, encoding="utf-8")
    commands.build(root, GRAVITY)
    return json.loads((root / BUILT).read_bytes())


def sheet_of(root):
    return built_course(root, GRAVITY).sheets["01_falling"]


def handed_in(root, notebook):
    (path := root.parent / "ann.ipynb").write_text(json.dumps(notebook))
    return read(path, path.name)


def edition(root, notebook):
    return edition_of(sheet_of(root), handed_in(root, notebook))


def test_new_points_exercises_and_questions_change_nothing_for_a_sheet_that_was_handed_out(root):
    old = built(root)
    new = built(root, TWO_QUESTIONS.replace("points=3", "points=7") + ADDED)
    assert edition(root, old) == ({"fall_time": 3}, {"written": WHY}, {})
    assert edition(root, new).full_points == 7 + 5 + 2 + 4
    assert edition(root, new | {"cells": new["cells"][:4]}) == edition(root, new)
    assert prose_in(handed_in(root, old), sheet_of(root)) == ({"written": ""}, "", "")


def test_an_exercise_copied_into_an_old_sheet_brings_the_edition_that_added_it(root):
    old, second = built(root), built(root, SHEET + ADDED)
    built(root, SHEET + ADDED + ADDED.replace("launch_speed", "landing_speed"))
    old["cells"] += [cell for cell in second["cells"] if "def launch_speed" in "".join(cell["source"])]
    assert edition(root, old).points == {"fall_time": 3, "launch_speed": 4}


def test_a_sheet_with_no_stamp_is_the_edition_whose_lines_it_has(root):
    first = built(root, SHEET.replace("the time.", "a time."))
    second = built(root, SHEET + ADDED)
    third = built(root, SHEET.replace("Say why", "Explain") + ADDED.replace("points=4", "points=1"))
    assert [edition(root, {"cells": each["cells"]}).full_points for each in (first, second, third)] == [5, 9, 6]


def test_a_question_keeps_its_id_when_it_is_reworded_and_another_is_put_before_it(root):
    built(root)
    new = built(root, TWO_QUESTIONS.replace("Why? (2", "Why so? (3").replace("Say why.", "Say why it is so."))
    questions = sheet_of(root).questions
    assert [(name, each.title) for name, each in questions.items()] == [
        ("written_2", "How far?"),
        ("written", "Why so?"),
    ]
    roles = [cell["metadata"].get("nbgrader", {}).get("grade_id", "") for cell in new["cells"]]
    assert [role for role in roles if "answer" in role] == ["written_answer_2", "written_answer"]
    assert marking_guides(Source(root).lessons[1], questions) == {
        "written_2": ("", "A mile."),
        "written": ("The guide's secret.", "The answer's secret."),
    }


@pytest.mark.parametrize("has_metadata", [True, False])
def test_two_questions_get_an_answer_each(root, has_metadata):
    built(root)
    notebook, answers = built(root, TWO_QUESTIONS), ["Deep.", "Because."]
    for cell in notebook["cells"]:
        cell["source"] = answers.pop(0) if "replace this line" in "".join(cell["source"]) else cell["source"]
        cell["metadata"] = cell["metadata"] if has_metadata else {}
    prose = prose_in(handed_in(root, notebook), sheet_of(root))
    assert prose == ({"written_2": "Deep.", "written": "Because."}, "", "")


def test_the_list_grows_by_a_line_for_each_new_edition_that_builds(root):
    built(root)
    first = (path := root / "course" / "editions.jsonl").read_text()
    with pytest.raises(SourceError):
        built(root, SHEET.replace("(2 points)", ""))
    built(root)
    assert path.read_text() == first and first.count("\n") == 1
    for words in ("how long.", "the seconds."):
        built(root, SHEET.replace("the time.", words))
    assert path.read_text().startswith(first) and path.read_text().count("\n") == 3
    assert [len(earlier["stamps"]) for earlier in sheet_of(root).earlier] == [2]


def test_a_renamed_sheet_keeps_its_editions(root):
    old = built(root)
    for path in list(root.glob("course/*.*")):
        if path.suffix != ".jsonl":
            path.with_name(path.name.replace("falling", "dropping")).write_bytes(
                path.read_bytes().replace(b"falling", b"dropping").replace(b"points=3", b"points=7")
            )
    assert edition_of(Plan(root).key.sheets["01_dropping"], handed_in(root, old)).points == {"fall_time": 3}


@pytest.mark.parametrize("kept_in", ["exercises", "handout.zip", "course/earlier"])
def test_a_released_course_that_is_edited_before_its_next_build_loses_no_edition(root, kept_in):
    shutil.unpack_archive(RELEASED, root)
    old, expected = json.loads((root / BUILT).read_bytes()), ({"fall_time": 3, "push": 4}, {"written": WHY}, {})
    assert edition(root, old) == expected
    if kept_in == "course/earlier":
        shutil.copytree(root / "exercises", root / kept_in)
    for other in {BUILT, "handout.zip"} - {kept_in, f"{kept_in}/01_falling.ipynb"}:
        (root / other).unlink()
    built(root, TWO_QUESTIONS)
    assert edition(root, old) == expected and list(sheet_of(root).questions) == ["written_2", "written"]


def test_an_online_sheet_has_the_stamp_of_its_edition_and_counts_as_untouched(root):
    table = '[online]\ninstall = "https://example.org/a.whl"\nrepository = "you/mine"\n'
    (root / "course" / "course.toml").write_text(SETTINGS + table)
    notebook = json.loads(online.files(plan := Plan(root), b"")[BUILT])
    assert handed_in(root, notebook).stamp == plan.key.sheets["01_falling"].stamp and is_as_built(notebook)
