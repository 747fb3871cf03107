"""The built-in course as it is committed."""

import json
import re
from pathlib import Path

import nbformat
import pytest

from orbitlab import check
from orbitlab_teach.building import code, handout
from orbitlab_teach.building.proof import prove
from tests.tools import Plan, built_in

ROOT = Path(__file__).parents[2]
SHEETS = built_in().sheets
WEEKLY = {name: sheet for name, sheet in SHEETS.items() if not sheet.is_project}
each_sheet = pytest.mark.parametrize("sheet", SHEETS)
each_weekly_sheet = pytest.mark.parametrize("sheet", WEEKLY)
all_or_a_sample = pytest.mark.parametrize(
    "exercises",
    [
        pytest.param(list(SHEETS["04_atan2"].points), id="sheet 4"),
        pytest.param(built_in().exercise_names, id="all", marks=pytest.mark.sweep),
    ],
)


@pytest.fixture(scope="module")
def plan():
    return Plan(ROOT)


def read(folder, sheet):
    return nbformat.read(ROOT / folder / f"{sheet}.ipynb", 4)


def role(cell):
    return cell.metadata.get("nbgrader", {})


def test_what_is_committed_is_what_the_source_builds(plan):
    cure = "Run `orbitlab build`."
    stored = {path.relative_to(ROOT).as_posix(): path for path in ROOT.glob("[nes]*s/*.ipynb")}
    assert sorted(stored) == sorted(plan.notebooks), cure
    for path, planned in plan.notebooks.items():
        old, new = nbformat.read(stored[path], 4), planned.notebook
        assert [(c.id, c.source, c.metadata) for c in old.cells] == [(c.id, c.source, c.metadata) for c in new.cells], (
            cure
        )
        assert old.metadata.orbitlab.run == new.metadata["orbitlab"]["run"], cure
    assert (ROOT / "orbitlab-key.json").read_text(encoding="utf-8") == plan.key_text(), cure
    guide = (ROOT / "docs" / "instructors.md").read_text(encoding="utf-8")
    assert plan.with_table(guide) == guide, cure


@pytest.mark.slow
@all_or_a_sample
def test_every_version_is_proved_and_every_pointer_is_a_heading(plan, exercises):
    for name in exercises:
        prove(plan, name)
        assert plan.course.exercise(name).section_for()
        assert plan.course.declaration(name).singles() or name.endswith("_findings")  # which are only numbers
    assert list(plan.references.notices) == []


@pytest.mark.sweep
@pytest.mark.slow
def test_a_handouts_checks_give_the_verdicts_that_the_key_does(plan, tmp_path, monkeypatch):
    names = [name for name in plan.course.exercise_names if not plan.course.exercise(name).score]
    answers = [(name, version.function) for name in names for version in plan.course.declaration(name).singles()[:3]]
    answers += [(name, version.function) for name in names for version in plan.course.declaration(name).pairs()[:2]]
    answers += [(name, plan.course.declaration(name).solution) for name in plan.course.exercise_names]

    def verdicts():
        for name, function in answers:
            function.__name__ = name
            yield check(function).message

    from_the_key = list(verdicts())
    (tmp_path / "checks.orbitlab").write_bytes(handout.Handouts(plan).checks(plan.key.headings))
    monkeypatch.chdir(tmp_path)
    assert list(verdicts()) == from_the_key


@each_sheet
def test_no_answer_leaks_through_text_or_outputs(sheet):
    solutions, blank = read("solutions", sheet), read("exercises", sheet)
    outputs = json.dumps([cell.get("outputs") for cell in blank.cells if not cell.source.startswith("predict(")])
    text = "\n".join(cell.source for cell in blank.cells) + outputs
    assert "Right." not in outputs and "Marking guide" not in text
    for solved, cell in zip(solutions.cells, blank.cells, strict=True):
        if role(solved).get("solution"):
            secrets = [m[0] for m in code.SOLUTION.finditer(solved.source)] or [solved.source]
            for secret in secrets:
                lines = [line.strip() for line in secret.splitlines() if "###" not in line]
                assert not any(line in cell.source or line in outputs for line in lines if len(line) > 12)
                assert max(lines, key=lambda line: (line.startswith("#"), len(line))) not in text
        elif cell.cell_type == "code" and cell.source.startswith("check("):
            assert cell.outputs[0].data["text/plain"].startswith("Not attempted")


@each_weekly_sheet
def test_the_hunted_bugs_are_named(sheet):
    names = {}
    for number, cell in enumerate(cell for cell in read("solutions", sheet).cells if cell.cell_type == "code"):
        if number == 0 or role(cell).get("solution") or "def buggy_" in cell.source:
            exec(cell.source, names)
    hunted = [name for name in SHEETS[sheet].points if f"buggy_{name}" in names]
    assert hunted
    for name in hunted:
        names[f"buggy_{name}"].__name__ = name
        assert check(names[f"buggy_{name}"]).status == "mistake"


@each_sheet
def test_a_sheet_is_an_nbgrader_source_with_the_checks_points(sheet):
    cells = read("solutions", sheet).cells
    roles = [role(cell) for cell in cells if role(cell)]
    required, optional = {"schema_version", "grade", "solution", "locked"}, {"task", "grade_id", "points"}
    assert all(required <= r.keys() <= required | optional and r["schema_version"] == 3 for r in roles)
    assert len({r["grade_id"] for r in roles if re.fullmatch(r"[\w-]+", r["grade_id"])}) == len(roles)
    points = {cell.source: role(cell)["points"] for cell in cells if role(cell).get("grade") and role(cell)["locked"]}
    for question in built_in().key.short_questions.values():
        assert question.page != sheet or points.pop(f"check({question.name})") == 0  # ours are for practice
    assert points == {f"check({name})": worth for name, worth in SHEETS[sheet].points.items()}
    headings = [cell.source for cell in cells if "<summary>Hint 2" in cell.source or sheet not in WEEKLY]
    stated = [int(worth) for text in headings for worth in re.findall(r"(?m)^## .*\((\d+) point", text)]
    assert stated == list(points.values()) + ([] if sheet in WEEKLY else [SHEETS[sheet].written_points])
    assert sum(r["grade"] and r["solution"] for r in roles) == 1


@each_weekly_sheet
def test_lessons_and_sheets_link_both_ways(sheet):
    assert f"../exercises/{sheet}.ipynb" in json.dumps(read("notebooks", sheet))
    assert f"../notebooks/{sheet}.ipynb" in json.dumps(read("exercises", sheet))


def test_the_readme_counts_the_exercises_and_each_sheet_has_at_least_four():
    counts = [len(sheet.points) for sheet in WEEKLY.values()]
    assert f"Its {sum(counts)} exercises" in (ROOT / "README.md").read_text(encoding="utf-8")
    assert min(counts) == 4
