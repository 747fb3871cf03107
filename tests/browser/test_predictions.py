"""A pick stays where it was made."""

import json

import pytest
from playwright.sync_api import expect

from orbitlab_teach.places import LOGBOOK

from .lab import eventually

CHOICE = "slowly used up"


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.scratch_in_shared_page("from orbitlab import predict\npredict('cannon')", "6 * 7") as opened:
        yield opened
        assert opened.errors == []


def pick(notebook, choice):
    notebook.cell(0).get_by_text(choice).click()
    notebook.settle()


def expect_pick(notebook, choice):
    expect(notebook.cell(0).get_by_label(choice)).to_be_checked()
    expect(notebook.cell(0).locator("summary:visible")).to_have_count(1)


@pytest.mark.sample("label")
@pytest.mark.parametrize("last_clicked", ["label:has(:checked)", "summary:visible"])
def test_after_a_pick_shift_enter_runs_the_next_cell(notebook, last_clicked):
    notebook.run(0)
    prompts = [notebook.cell(k).locator(".jp-InputPrompt") for k in (0, 1)]
    before = [prompt.inner_text() for prompt in prompts]
    pick(notebook, CHOICE)
    notebook.cell(0).locator(last_clicked).click()
    notebook.page.keyboard.press("Shift+Enter")
    expect(prompts[1]).not_to_have_text(before[1])
    expect(notebook.cell(1)).to_contain_text("42")
    eventually(notebook.active, 2)
    assert prompts[0].inner_text() == before[0]
    expect_pick(notebook, CHOICE)


@pytest.mark.sweep
def test_a_pick_outlasts_a_second_run_a_reload_and_its_kernel(notebook):
    def save_and_reload():
        with notebook.page.expect_response(lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url):
            notebook.page.keyboard.press("Control+s")
        notebook.page.reload()
        notebook.wait_for_kernel()

    notebook.run(0)
    pick(notebook, "beyond the reach")
    notebook.run(0)
    expect_pick(notebook, "beyond the reach")
    pick(notebook, "a little lower")
    save_and_reload()
    expect_pick(notebook, "a little lower")
    notebook.settle()
    pick(notebook, CHOICE)
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    save_and_reload()
    expect_pick(notebook, CHOICE)


@pytest.mark.sweep
@pytest.mark.parametrize("leaving", ["Tab", "Shift+Enter", "click"])
def test_an_option_that_the_arrow_keys_pass_over_is_no_pick(notebook, leaving):
    options = notebook.run(0).get_by_role("radio")
    options.first.click()
    notebook.settle()
    logbook = notebook.lab.root / LOGBOOK
    before = len(logbook.read_bytes().splitlines())
    for _ in range(3):
        notebook.page.keyboard.press("ArrowDown")
    notebook.cell(1).click() if leaving == "click" else notebook.page.keyboard.press(leaving)
    notebook.settle()
    noted = [json.loads(line)["choice"] for line in logbook.read_bytes().splitlines()[before:]]
    assert noted == [options.nth(3).get_attribute("value")]


def test_a_pick_that_no_kernel_heard_is_not_undone_by_running_its_cell(notebook):
    notebook.run(0)
    pick(notebook, CHOICE)
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    notebook.wait_for_kernel()
    pick(notebook, "beyond the reach")
    notebook.run(0)
    notebook.expect("'beyond the reach' in predict('cannon').picked", "True")
    expect_pick(notebook, "beyond the reach")


@pytest.mark.sweep
@pytest.mark.parametrize(("width", "height", "smallest_type"), [(1920, 1080, 60), (1024, 768, 36)])
def test_in_full_screen_a_prediction_is_large_shows_no_pick_and_shields_the_notebook(lab, width, height, smallest_type):
    size = {"width": width, "height": height}
    with lab.scratch("from orbitlab import predict\npredict('cannon')", "6 * 7", viewport=size) as notebook:
        page, form, cells = notebook.page, notebook.run(0).locator("form"), notebook.sources()
        pick(notebook, CHOICE)
        form.locator("summary:visible").click()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        eventually(form.bounding_box, {"x": 0, "y": 0} | size)
        eventually(lambda: form.evaluate("form => parseFloat(getComputedStyle(form).fontSize)") >= smallest_type)
        assert form.evaluate("form => form.scrollHeight") == height
        expect(form.locator("label b")).to_have_text(["A.", "B.", "C.", "D."])
        expect(form.locator("input:visible, details:visible")).to_have_count(0)

        form.get_by_text("beyond the reach").click(force=True)
        for key in ("x", "Tab", "d", "d", "ArrowDown", "m", "Escape"):
            page.keyboard.press(key)
        expect(page.locator(":fullscreen")).to_have_count(0)
        assert notebook.sources() == cells
        expect_pick(notebook, CHOICE)
        for words, count in [("Full screen", 1), ("Close", 0)]:
            form.get_by_role("button", name=words).click()
            expect(page.locator("form:fullscreen")).to_have_count(count)
        assert notebook.errors == []
