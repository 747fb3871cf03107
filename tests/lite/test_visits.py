"""A student in the browser edition, by clicks and keys."""

import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from _orbitlab_base.packages import ROOT
from orbitlab.__main__ import main

from ..browser.lab import eventually
from ..teach.grading.handins import table
from .solved import run_solved
from .visiting import browsing, serving, visit

pytestmark = [pytest.mark.sweep, pytest.mark.slow]
START, LESSON, SHEET = (
    "notebooks/00_start_here.ipynb",
    *(f"{f}/05_first_orbit.ipynb" for f in ("notebooks", "exercises")),
)
STRENGTH = "def gravity_strength(a, b, G): return G * a.mass * b.mass / hypot(b.x - a.x, b.y - a.y) ** 2"
MASS = "def star_mass(r, period, G): return 4 * pi**2 * r**3 / (G * period**2)"
ENDLESS = "def will_escape(planet, star, G):\n    while True: pass"
WAIT = {"timeout": 60_000}


def take_lesson_and_sheet(browser, server):
    with visit(browser, server, LESSON) as lesson:
        lesson.enter("from orbitlab import Body")
        lesson.enter('predict("star below")').get_by_role("radio").first.click()
        lesson.enter("from math import")
        lesson.enter("def gravity_strength", STRENGTH)
        expect(lesson.enter('checked("gravity_strength")')).to_contain_text("Right.", **WAIT)
        lesson.wait_until_saved()
    sheet = visit(browser, server, SHEET)
    sheet.enter("from math import")
    sheet.enter("def star_mass", MASS.replace("r**3", "r**2"))
    expect(sheet.enter("check(star_mass)")).to_contain_text("Not yet.", **WAIT)
    sheet.enter("def star_mass", MASS)
    expect(sheet.enter("check(star_mass)")).to_contain_text("Right.", **WAIT)
    sheet.wait_until_saved()
    return sheet


def progress(browser, server):
    with visit(browser, server, START) as start:
        return start.printed("from orbitlab import my_progress; print(my_progress())")


def test_work_outlasts_the_browser_and_can_be_graded_and_restored(server, tmp_path, monkeypatch):
    with browsing(tmp_path / "chromebook") as browser:
        sheet = take_lesson_and_sheet(browser, server)
        sheet.page.reload()
        sheet.wait_for_kernel()
        assert ["code", MASS] in sheet.sources()
    with browsing(tmp_path / "chromebook") as browser:
        done = progress(browser, server)
        assert "5. Your first orbit: 1 of 3 right" in done and "Sheet 5: 1 of" in done
        sheet = visit(browser, server, SHEET)
        expect(sheet.bar).to_contain_text("only in this browser")
        with sheet.page.expect_download(**WAIT) as download:
            sheet.enter("check(g_on_mars)", "from orbitlab import hand_in; hand_in()")
        download.value.save_as(zip_ := tmp_path / "class/ann.zip")
        expect(sheet.bar).to_contain_text("Last downloaded")
    assert sorted(zipfile.ZipFile(zip_).namelist()) == [f".rest/{LESSON}", SHEET, "handin.json"]

    main(["grade", str(zip_.parent), "--out", str(tmp_path / "results")])
    assert [(row["sheet"], row["score"]) for row in table(tmp_path / "results/grades.csv")] == [("05_first_orbit", "3")]
    monkeypatch.chdir(tmp_path)
    main(["--copy-only", "--restore", str(zip_)])
    assert STRENGTH in (tmp_path / "orbitlab-course" / LESSON).read_text(encoding="utf-8")

    with browsing(tmp_path / "another device") as browser:
        sheet = visit(browser, server, SHEET)
        sheet.page.locator("#course-bar input").set_input_files(zip_)
        expect(sheet.bar).to_contain_text("Restored", **WAIT)
        assert ["code", MASS] in sheet.sources()
        assert progress(browser, server) == done


def test_a_pick_is_in_the_backup_and_not_in_the_zip_to_hand_in(server, tmp_path):
    def prediction_in(lesson):
        lesson.enter("from orbitlab import Body")
        return lesson.enter('predict("star below")').get_by_role("radio").nth(1)

    with browsing(tmp_path / "one device") as browser:
        lesson = visit(browser, server, LESSON)
        prediction_in(lesson).click(**WAIT)
        lesson.enter("def gravity_strength", STRENGTH)
        for button in ("Zip to hand in", "Download my work"):
            with lesson.page.expect_download(**WAIT) as download:
                lesson.page.get_by_role("button", name=button).click()
            download.value.save_as(tmp_path / download.value.suggested_filename)
    assert sorted(zipfile.ZipFile(tmp_path / "handin.zip").namelist()) == [f".rest/{LESSON}", "handin.json"]
    with browsing(tmp_path / "another") as browser:
        lesson = visit(browser, server, LESSON)
        lesson.page.locator("#course-bar input").set_input_files(tmp_path / "orbitlab-backup.zip")
        expect(lesson.bar).to_contain_text("your picks and sketches", **WAIT)
        expect(prediction_in(lesson)).to_be_checked(**WAIT)


def test_the_zip_to_hand_in_is_for_the_sheet_in_which_it_is_asked_for(server, tmp_path):
    with browsing(tmp_path) as browser:
        sheet = visit(browser, server, SHEET)
        sheet.enter("def star_mass", MASS)
        sheet.wait_until_saved()
        with visit(browser, server, "exercises/04_atan2.ipynb") as other:
            other.enter("def direction", "def direction(a, b): return 0")
            other.wait_until_saved()
        sheet.page.get_by_role("button", name="Zip to hand in").click()
        expect(sheet.bar).to_contain_text("It is for sheet 05_first_orbit", **WAIT)


def test_an_endless_loop_can_be_stopped_and_costs_no_code(browser, server):
    sheet = visit(browser, server, SHEET)
    sheet.enter("from math import")
    sheet.enter("def star_mass", MASS)
    sheet.enter("def will_escape", ENDLESS)
    expect(sheet.enter("check(will_escape)")).to_contain_text("still running", **WAIT)
    stuck = sheet.enter("g_on_mars = ...", "g_on_mars = 0\nwhile True: pass", wait=False)
    expect(sheet.bar).to_contain_text("endless loop", **WAIT)
    with sheet.page.expect_download(**WAIT):
        sheet.page.get_by_role("button", name="Download my work").click()
        sheet.page.locator("[data-jp-item-name=interrupt]").click()
    expect(stuck).to_contain_text("KeyboardInterrupt", **WAIT)
    expect(stuck).not_to_contain_text("browser.py")

    score = sheet.printed("%run -m orbitlab check 05_first_orbit.ipynb")
    assert "05_first_orbit: 3 of 10" in score and "still running" in score
    assert "Right." in sheet.printed("print(repr(check(star_mass)))")

    sheet.enter("g_on_mars = 0", "sum(iter(int, 1))", wait=False)  # which never comes back to Python
    sheet.page.wait_for_timeout(1000)
    sheet.page.locator("[data-jp-item-name=interrupt]").click()
    expect(sheet.bar).to_contain_text("Restart Kernel", **WAIT)
    sheet.page.reload()
    sheet.wait_for_kernel()
    assert ["code", MASS] in sheet.sources() and ["code", "sum(iter(int, 1))"] in sheet.sources()


def test_a_correction_reaches_what_was_only_run_and_replaces_no_work(site, pyodide, browser, tmp_path):
    from .editions import make

    with serving(shutil.copytree(site, tmp_path / "site"), max_age=0) as server:
        with visit(browser, server, LESSON) as lesson:
            lesson.enter("from orbitlab import Body")
            lesson.wait_until_saved()
        with visit(browser, server, SHEET) as sheet:
            sheet.enter("def star_mass", MASS)
            sheet.wait_until_saved()
        make(tmp_path / "site", pyodide, corrected=[LESSON, SHEET, START])
        with visit(browser, server, LESSON) as lesson:
            assert "This is a correction." in lesson.sources()[0][1]
            expect(lesson.bar).to_contain_text("The new edition is 05_first_orbit_new.ipynb")
        for path, is_corrected in [(SHEET, False), (SHEET.replace(".", "_new."), True), (START, True)]:
            with visit(browser, server, path) as notebook:
                assert ("This is a correction." in notebook.sources()[0][1]) == is_corrected
                assert (["code", MASS] in notebook.sources()) != is_corrected


def test_a_reload_in_mid_word_loses_no_letter(browser, server):
    sheet = visit(browser, server, SHEET)
    sheet.page.on("dialog", lambda dialog: dialog.accept())
    sheet.cell(sheet.find("g_on_mars = ...")).locator(".cm-content").click()
    sheet.page.keyboard.press("End")
    sheet.page.keyboard.type(" last")
    sheet.page.reload()
    sheet.wait_for_kernel()
    assert " last" in sheet.sources()[sheet.find("g_on_mars = ...")][1]


def test_a_cell_that_is_run_before_those_above_it_says_what_to_do(browser, server):
    sheet = visit(browser, server, SHEET)
    expect(sheet.enter("check(star_mass)", wait=False)).to_contain_text("Run All Above Selected Cell", **WAIT)
    sheet.enter("from math import")
    sheet.enter("def star_mass", MASS)
    expect(sheet.enter("check(star_mass)")).to_contain_text("Right.", **WAIT)


def test_a_verdicts_link_opens_the_lesson_at_its_heading(browser, server):
    sheet = visit(browser, server, SHEET)
    sheet.enter("from math import")
    sheet.enter("def star_mass", MASS.replace("r**3", "r**2"))
    link = sheet.enter("check(star_mass)").get_by_role("link").first
    heading = link.inner_text().split('"')[1]
    with browser.expect_page() as opened:
        link.click()
    expect(opened.value.get_by_role("heading", name=heading)).to_be_in_viewport(**WAIT)


def test_two_tabs_of_one_sheet_keep_each_others_work(browser, server):
    first, second = visit(browser, server, SHEET), visit(browser, server, SHEET)
    second.enter("def star_mass", MASS)
    second.wait_until_saved()
    first.page.bring_to_front()
    eventually(lambda: ["code", MASS] in first.sources())


def test_start_here_plays_from_this_site_alone_in_under_25_mb(browser, server):
    asked = []
    browser.on("request", lambda request: asked.append(request.url))
    start = visit(browser, server, START)
    start.expect_motion(start.enter("explore(sky"))
    assert sum(size for _, size in server.sent) < 25e6
    assert all(url.removeprefix("blob:").startswith(("http://127.0.0.1:", "data:")) for url in asked)
    start.wait_until_saved()
    start.page.reload()
    start.wait_for_kernel()
    expect(start.cell(1).locator("img")).to_be_visible()  # its still, and no broken widget
    assert not start.errors


def test_it_says_so_when_python_cannot_be_fetched(site, browser, tmp_path):
    broken = shutil.copytree(site, tmp_path / "site", ignore=shutil.ignore_patterns("numpy-*"))
    with serving(broken) as server:
        expect(visit(browser, server, START, wait=False).bar).to_contain_text("could not be started", **WAIT)


def test_trimming_the_libraries_breaks_no_usual_use_of_them(browser, server):
    code = """from numpy import *
import io, matplotlib.pyplot as plt
plt.title(r"$\\sqrt{GM/r}$", family="serif")
for kind in ("png", "svg", "pdf"): plt.savefig(io.BytesIO(), format=kind)
print(linalg.norm([3, 4]))"""
    assert visit(browser, server, START).printed(code) == "5.0\n"


def test_export_and_a_saved_system_are_among_the_students_files(browser, server):
    start = visit(browser, server, START)
    code = "import orbitlab as o; s = o.systems.cannon(); o.export(s, 'a.gif', frames=5); o.save(s, 'é.csv')"
    assert start.printed(f"{code}; print(len(o.load('é.csv')) == len(s))") == "True\n"
    with start.page.expect_download(**WAIT) as download:
        start.page.get_by_role("button", name="Download my work").click()
    made = zipfile.ZipFile(download.value.path())
    assert made.read(".rest/notebooks/a.gif").startswith(b"GIF") and b"Earth" in made.read(".rest/notebooks/é.csv")


@pytest.mark.parametrize("name", ["first_orbit_lesson", "sandbox_lesson", "energy"])
def test_a_solved_notebook_prints_what_it_prints_natively(browser, server, name):
    (path,) = ROOT.glob(f"solutions/??_{name}.ipynb")
    assert run_solved(browser, server, path)[1] == []


def test_a_sandboxs_unsaved_bodies_are_downloaded_and_come_back_on_another_device(server, tmp_path):
    def sandbox_in(lesson):
        return lesson.enter("from orbitlab import", "from orbitlab import sandbox; sandbox()")

    with browsing(tmp_path / "one device") as browser:
        lesson = visit(browser, server, START)
        cell = sandbox_in(lesson)
        for k in range(3, 8):
            cell.get_by_label("x", exact=True).fill(str(1000 * k), **WAIT)
            cell.get_by_role("button", name="Add").click()
            expect(cell).to_contain_text(f"Added Body {k}.", **WAIT)
        with lesson.page.expect_download(**WAIT) as download:
            lesson.page.locator("#course-download").click()
        download.value.save_as(zip_ := tmp_path / "handin.zip")
    with browsing(tmp_path / "another") as browser:
        lesson = visit(browser, server, START)
        lesson.page.locator("#course-bar input").set_input_files(zip_)
        expect(lesson.bar).to_contain_text("5 files in notebooks/sandbox_history", **WAIT)
        cell = sandbox_in(lesson)
        cell.get_by_role("button", name="Undo").click(**WAIT)
        expect(cell.get_by_role("option", name="Body 7").first).to_be_attached(**WAIT)
