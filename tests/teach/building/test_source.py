"""What the build makes of a source, and what it refuses. No notebook is run here."""

import json
import re

import pytest

from orbitlab_teach.building import handout
from orbitlab_teach.building.proof import prove
from tests.tools import Plan

from .small_course import FILES, write

SHEET = "falling.sheet.md"


def proved(root):
    plan = Plan(root)
    for name in plan.course.exercise_names:
        prove(plan, name)
    handout.Handouts(plan)
    return plan


def text(plan, path):
    return "\n".join(cell.source for cell in plan.notebooks[path].notebook.cells)


def test_points_numbers_links_and_contents_follow_from_the_source(tmp_path):
    plan = proved(write(tmp_path, "course.toml", '"falling", "rising", "coasting"', '"coasting", "falling"'))
    assert sorted(plan.notebooks) == [
        "exercises/02_falling.ipynb",
        "notebooks/00_welcome.ipynb",
        "notebooks/01_coasting.ipynb",
        "notebooks/02_falling.ipynb",
        "solutions/02_falling.ipynb",
        "solutions/02_falling_lesson.ipynb",
    ]
    assert "| [2. Falling](02_falling.ipynb) | How long does it take? |" in text(plan, "notebooks/00_welcome.ipynb")
    assert "See lesson 2.\n\n**Next:** [2. Falling](02_falling.ipynb)" in text(plan, "notebooks/01_coasting.ipynb")
    assert "the lesson on rising (not in this course), or on its page." in text(plan, "notebooks/02_falling.ipynb")
    assert list(plan.references.notices)[0].startswith("course/falling.md, line 21 mentions rising")
    sheet = text(plan, "exercises/02_falling.ipynb")
    assert "## 1. The long drop (3 points)" in sheet and "## 2. Why? (2 points)" in sheet
    assert plan.course.sheets["02_falling"].full_points == 5


def test_a_lesson_that_builds_on_a_later_or_missing_one_is_named(tmp_path):
    front = "---\nlesson:\n  builds_on: [falling, coasting, gliding]\n---\n"
    plan = Plan(write(tmp_path, "rising.md", "# Rising", f"{front}# Rising"))
    assert list(plan.references.notices) == [
        "course/rising.md and its sheet build on coasting, which now comes after it.",
        "course/rising.md and its sheet build on gliding, which is not in this course.",
    ]


def test_students_notebooks_hold_no_answer_and_nothing_of_a_wrong_version(tmp_path):
    plan = proved(write(tmp_path))
    for path, planned in plan.notebooks.items():
        assert ("secret" in text(plan, path)) == (path == "solutions/01_falling.ipynb")
        for cell in planned.notebook.cells:  # a step's answer can be opened, and is in no code cell
            is_folded = cell.cell_type == "markdown" and cell.source.startswith("<details>")
            assert "the step's answer" not in cell.source or is_folded or planned.solved
        assert not re.search("exercise\\(|no_half|by_power|mass cancels", text(plan, path))


@pytest.mark.parametrize(
    ("file", "old", "new", "at", "words"),
    [
        (SHEET, "sqrt(height / g)", "sqrt(2 * height / g)", '@fall_time.wrong("the half', "passes"),
        (SHEET, "return 2 * height / g", "return sqrt(height / g)", '@fall_time.wrong("no square', "just like"),
        (SHEET, "** 0.5", "** 2", "@fall_time.right", "should pass"),
        (SHEET, "sqrt(height / g)", "sqrt(hieght / g)", "hieght", "NameError"),
        (SHEET, "sqrt(2 * height / g)  #", "sqrt(2 * height / g - 1)  #", "g - 1", "math domain|nonnegative"),
        (SHEET, "def squared(height, g):", "def squared(height, g)", "def squared", "SyntaxError"),
        (SHEET, "height=(20", "hight=(20", "@exercise", "hight.*takes height, g"),
        (SHEET, "points=3, ", "", "from orbitlab.checks", "what fall_time is worth"),
        (SHEET, "### END SOLUTION", "### END SOLUTON", "def fall_time", "between the lines"),
        (SHEET, "=== END MARK", "== END MARK", "BEGIN MARK", "students would see"),
        (
            SHEET,
            "```{code-cell} ipython3\nfrom orbitlab",
            "```python\nfrom orbitlab",
            "```python",
            "students would see",
        ),
        (SHEET, "{code-cell} ipython3\nfrom math", "{code-cel} ipython3\nfrom math", "```{code-cel}", "Begin this"),
        (SHEET, "import sqrt\n```", "import sqrt", "from math", "Close it"),
        ("falling.md", "{code-cell} ipython3\npredict", "python\npredict", "```python", "students would see"),
        (SHEET, "## The long drop\n", "", "from orbitlab.checks", "heading"),
        (SHEET, "Why? (2 points)", "Why?", "BEGIN MARK", "needs a heading"),
        (SHEET, "fall_time", "fall_speed", "@exercise", "falling.md has an exercise named fall_speed"),
        (SHEET, "see=", "use=lambda f, **case: {'t': f(**case)}, see=", "@exercise", "tagged handout"),
        ("falling.md", '("wrong"', '("right"', "predict(", "exactly one"),
        ("course.toml", '"rising"', '"risng"', "all =", 'Did you mean "rising"'),
    ],
)
def test_a_slip_in_the_source_is_refused_at_its_file_and_line(file, old, new, at, words, tmp_path):
    changed = FILES[file].replace(old, new)
    line = changed[: changed.index(at)].count("\n") + 1
    with pytest.raises(ValueError, match=f"(?s)^course/{file}, line {line}: .*({words})"):
        proved(write(tmp_path, file, old, new))


def test_a_source_saved_on_windows_gives_the_same_course(tmp_path):
    plain = proved(write(tmp_path / "a"))
    for path in write(tmp_path / "b").glob("course/*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    saved = proved(tmp_path / "b")
    assert json.dumps(saved.key.as_json() | {"source": ""}) == json.dumps(plain.key.as_json() | {"source": ""})
    assert all(text(saved, path) == text(plain, path) for path in plain.notebooks)


def test_a_result_too_large_to_check_in_full_is_refused(tmp_path):
    with pytest.raises(ValueError, match="too large to be checked in full. The most is 20,000 items"):
        proved(write(tmp_path, "falling.md", "g * t + 0", "[[g * t] * 201] * 100"))


def test_a_wrong_version_may_be_named_by_the_exercises_use(tmp_path):
    spotting = """
```{code-cell} ipython3
:tags: [handout]

from orbitlab.checks import RESULT, Mistake, Spotted
UPWARD = Mistake("upward", "falling upward", "It is negative.")
def downward(answer, g):
    if answer(g) < 0:
        raise Spotted(UPWARD)
    return {RESULT: answer(g)}
```

```{code-cell} ipython3
@exercise(inputs=varied(g=(10, 1, 20)), use=downward)
def first_drop(g):
    ### BEGIN SOLUTION
    return g / 2
    ### END SOLUTION

@first_drop.wrong(UPWARD)
def negative(g):
    return -g / 2

@first_drop.wrong("no half", "Halve it.")
def whole(g):
    return g
```

More in"""
    assert "first_drop" in proved(write(tmp_path, "falling.md", "More in", spotting)).course.exercise_names
