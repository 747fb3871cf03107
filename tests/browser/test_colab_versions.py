"""The player, with the ipywidgets and the IPython that Colab pins. .ci/run makes that environment."""

import os

import pytest
from playwright.sync_api import expect

from . import lab as jupyterlab

pytestmark = pytest.mark.skipif("COLAB_PYTHON" not in os.environ, reason="needs the environment that .ci/run makes")

CELLS = [
    "import time, IPython, ipywidgets\nfrom orbitlab import *",
    "cannon = explore(systems.cannon, speed=(0, 12, 0.1, 'km/s'))",
    "box = sandbox(systems.binary_sandbox())",
    "predict('cannon')",
    "def years_to_days(years):\n    return years * 365\ncheck(years_to_days)",
    "run = simulate(systems.cannon(), 1, 2, extra=lambda t, x, v: time.sleep(0.002) or 0 * x + 1e-9)",
]


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colab")
    with jupyterlab.start(folder, python=os.environ["COLAB_PYTHON"]) as lab, lab.scratch(*CELLS) as opened:
        opened.run(0)
        assert opened.ask("IPython.__version__, ipywidgets.__version__") == "('7.34.0', '7.7.1')"
        yield opened
        # The old extension looks for MathJax 2's queue whenever it draws a label, whoever's widget that is.
        assert [error for error in opened.errors if "reading 'Queue'" not in error] == []


def test_a_picture_plays_and_answers_its_slider_and_its_switches(notebook):
    cell = notebook.run(1)
    expect(cell.locator(".picture")).to_have_attribute("data-version", "1", timeout=30_000)
    notebook.expect_motion(cell)
    cell.locator(".widget-readout").first.click()
    notebook.page.keyboard.press("Control+a")
    notebook.page.keyboard.type("9")
    notebook.page.keyboard.press("Enter")
    expect(cell.locator(".picture")).to_have_attribute("data-version", "2")
    cell.get_by_label("Force").check()
    expect(cell.locator(".picture")).to_have_attribute("data-version", "3")
    assert notebook.ask("cannon.sliders['speed'].value, cannon.film.options.forces") == "(9.0, True)"
    notebook.run(1)
    expect(cell.locator(".picture")).to_have_attribute("data-version", "1")


def test_a_click_adds_a_body_to_the_sandbox(notebook):
    cell = notebook.run(2)
    cell.locator("canvas").scroll_into_view_if_needed()
    cell.locator(".picture[data-frame] canvas").click(position={"x": 60, "y": 200})
    notebook.expect("len(box.system)", "3")


def test_predictions_checks_and_the_progress_bar_show(notebook):
    expect(notebook.run(3).get_by_role("radio")).to_have_count(4)
    expect(notebook.run(4).locator(".orbitlab-verdict mark")).to_have_text("return years * 365")
    assert "Error" not in notebook.run(5).inner_text() and notebook.ask("len(run.t)") == "2"
