"""A verdict is about the code that the student can see, and their progress follows their verdicts."""

import shutil

import pytest

from orbitlab_teach import working_copy
from orbitlab_teach.places import LOGBOOK
from tests.tools import material

from .kernel import Notebook, kernel_in

pytestmark = pytest.mark.slow

RIGHT = "def direction(a, b):\n    return atan2(b.y - a.y, b.x - a.x)"
BROKEN = RIGHT.removesuffix(")")
PROGRESS = "from orbitlab import my_progress\nmy_progress()"


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    working_copy.lay_out(folder := tmp_path_factory.mktemp("copy"), material())
    return folder


@pytest.fixture(scope="module")
def kernel(copy):
    with kernel_in(copy / "exercises") as client:
        yield client


def opened(kernel, copy, cell_ids=True):
    (copy / LOGBOOK).unlink(missing_ok=True)
    sheet = Notebook(kernel, shutil.copy(material() / "exercises/04_atan2.ipynb", copy / "exercises"), cell_ids)
    sheet.answer, sheet.check = sheet.cell("def direction("), sheet.cell("check(direction)")
    sheet.run(sheet.cell("from orbitlab import"))
    return sheet


@pytest.fixture
def sheet(kernel, copy):
    return opened(kernel, copy)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (BROKEN, "SyntaxError"),
        (RIGHT.replace("\n    ", "\n"), "IndentationError"),
        (RIGHT.replace("def", "df"), "SyntaxError"),
        (f"import nmupy\n{RIGHT}", "ModuleNotFoundError"),
        (RIGHT.replace("direction", "directon"), "no longer does"),
    ],
)
def test_an_earlier_version_is_not_checked_in_place_of_what_the_cell_now_holds(sheet, edit, words):
    sheet.run(sheet.answer, RIGHT)
    assert sheet.run(sheet.check).startswith("Right.")
    sheet.run(sheet.answer, edit)
    verdict = sheet.run(sheet.check)
    assert verdict.startswith("Error.") and words in verdict
    sheet.run(sheet.answer, RIGHT)
    assert sheet.run(sheet.check).startswith("Right.")


def test_a_syntax_error_is_noticed_where_cells_have_no_ids(kernel, copy):
    sheet = opened(kernel, copy, cell_ids=False)
    for source in (RIGHT, BROKEN):
        sheet.run(sheet.answer, source)
    assert "SyntaxError" in sheet.run(sheet.check)


def test_a_first_syntax_error_gets_a_verdict_with_its_line(sheet):
    sheet.run(sheet.answer, BROKEN)
    verdict = sheet.run(sheet.check)
    assert verdict.startswith("Error.") and "Line 2 of its cell:\n  > return atan2(" in verdict


def test_a_helper_whose_cell_is_broken_is_named(sheet):
    helper = sheet.cell("def distance_between(")
    sheet.run(helper, RIGHT.replace("direction", "angle"))
    sheet.run(sheet.answer, "def direction(a, b):\n    return angle(a, b)")
    sheet.run(helper, BROKEN.replace("direction", "angle"))
    assert sheet.run(sheet.check).startswith("Error. The cell that holds angle")


@pytest.mark.parametrize("elsewhere", ["print(direction(1, 2)", "direction(1, 2)", "x = (", "direction = 1 / 0"])
def test_an_error_in_another_cell_spoils_no_verdict(sheet, elsewhere):
    sheet.run(sheet.answer, f"{RIGHT}\n\n1 / 0")
    assert sheet.scratch(elsewhere).endswith("Error")
    assert sheet.run(sheet.check).startswith("Right.")


def test_an_answer_can_move_to_another_cell(sheet):
    sheet.run(sheet.answer, RIGHT)
    sheet.scratch(RIGHT)
    sheet.run(sheet.answer, "# It is below.")
    assert sheet.run(sheet.check).startswith("Right.")


def test_a_step_that_was_broken_before_orbitlab_was_imported_gives_way_to_the_courses(copy):
    with kernel_in(copy / "notebooks") as client:
        lesson = Notebook(client, copy / "notebooks" / "00_start_here.ipynb")
        step, check = lesson.cell("def years_to_days"), lesson.cell("= checked(")
        lesson.run(step, "def years_to_days(years):\n    return years * 365.25")
        lesson.run(step, "def years_to_days(years)\n    return years * 365")
        verdict = lesson.run(check)
        assert "SyntaxError" in verdict and lesson.run(check) == verdict
        assert lesson.scratch("years_to_days(4)") == "1461.0"
        lesson.run(step, "def years_to_days(years):\n    return years * 365")
        verdict = lesson.run(check)
        reminder = "Python has the same years_to_days() as at the last check. If you edited it, run its cell first."
        assert "The quarter day counts too" in verdict
        assert lesson.run(check) == verdict.replace("Until yours", f"{reminder} Until yours")


def test_progress_outlasts_cleared_outputs_and_not_a_change_to_the_code(sheet):
    def progress(source, outputs):
        sheet.answer.source = source
        sheet.save(outputs)
        return sheet.scratch(PROGRESS)

    sheet.run(sheet.answer, RIGHT)
    sheet.run(sheet.check)
    assert "Sheet 4: 1 of 5" not in progress(BROKEN, outputs=True)
    assert "Sheet 4: 1 of 5" not in progress(RIGHT.replace("a.y", "a.x"), outputs=True)
    assert "Sheet 4: 1 of 5" in progress(f"# Mine\n{RIGHT}  # at last", outputs=False)


def test_an_answer_stops_counting_when_the_answer_that_it_calls_is_spoiled(sheet):
    caller = sheet.cell("def distance_between(")
    sheet.run(sheet.answer, RIGHT)
    along = "(b.x - a.x) * cos(direction(a, b)) + (b.y - a.y) * sin(direction(a, b))"
    sheet.run(caller, f"def distance_between(a, b):\n    return {along}")
    assert sheet.scratch("check(distance_between)").startswith("Right.")
    for version, count in [(RIGHT.replace("atan2", "1 * atan2"), "Sheet 4: 2 of 5"), (RIGHT + " + 1", "Next: 1.")]:
        sheet.run(sheet.answer, version)
        sheet.run(sheet.check)
        sheet.save()
        assert sheet.scratch(PROGRESS).startswith(count)


def test_a_sheet_is_done_only_with_its_written_answer(sheet):
    solved = Notebook(sheet.client, material() / "solutions" / "04_atan2.ipynb").notebook
    for cell, solution in zip(sheet.notebook.cells, solved.cells, strict=True):
        if cell.cell_type == "code" and "animate(" not in cell.source:
            sheet.run(cell, solution.source)
    sheet.save(outputs=False)
    assert sheet.scratch(PROGRESS) == "Sheet 4: 5 of 5 right, and the written question is blank\nNext: Sheet 4"
    assert "✓" not in sheet.scratch("print(my_progress()._repr_html_())")
    sheet.cell("replace this line with your answer").source = "The signs cancel."
    sheet.save(outputs=False)
    assert sheet.scratch(PROGRESS).startswith("Sheet 4: 5 of 5 right\nNext: 5. ")


COLAB = """
import json, sys, types
reply = {{"ipynb": json.loads({notebook!r})}}
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab._message"] = types.SimpleNamespace(blocking_request=lambda kind, timeout_sec: reply)
"""


def test_on_colab_the_open_notebook_is_scored_and_counted(copy, tmp_path):
    with kernel_in(tmp_path) as client:
        sheet = opened(client, copy, cell_ids=False)
        assert "not in the course's folder" in sheet.scratch(PROGRESS)
        sheet.run(sheet.answer, RIGHT)
        sheet.run(sheet.check)
        sheet.save(outputs=False)
        sheet.scratch(COLAB.format(notebook=(copy / "exercises" / "04_atan2.ipynb").read_text(encoding="utf-8")))
        assert sheet.scratch(PROGRESS).startswith("Sheet 4: 1 of 5 right, and the written question is blank\nColab")
        assert "04_atan2: 2 of 10" in sheet.scratch("%run -m orbitlab check 04_atan2.ipynb")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("answer", [RIGHT, RIGHT.replace("b.y - a.y", "a.y - b.y")])
def test_an_answer_that_is_checked_again_unrun_is_said_to_be_the_same(sheet, answer):
    reminder = "run its cell first"
    sheet.run(sheet.answer, answer)
    assert reminder not in sheet.run(sheet.check)
    assert reminder in sheet.run(sheet.check)
    sheet.run(sheet.answer, answer)
    assert reminder not in sheet.run(sheet.check)
