"""The marking screen in Chromium, with a marker's slips."""

import os
import signal
import urllib.parse
import urllib.request
from urllib.error import HTTPError

import pytest
from playwright.sync_api import expect

from ...browser import lab as jupyterlab
from .handins import grades, own_work, run
from .test_screen_rules import PROJECT, SLOPE, hand_in, saved, work

HOSTILE = "**Bold** $\\frac{1}{2}$ <img src=x onerror='window.ran=1'> <script>window.ran=1</script> [a](javascript:1)"
REPORT = "The planet pulls its star around, and the speeds show that as a wave. " * 43

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not jupyterlab.chromium() and not os.environ.get("CI"), reason="Chromium is not on PATH"),
]


@pytest.fixture(scope="class")
def lab(tmp_path_factory):
    """One server for all. Each test marks a sheet of its own."""
    folder, names = tmp_path_factory.mktemp("screen"), ["annson", "boson", "cyson", "dison", "edson"]
    for sheet in ["1", "2", "3", "5", "6"]:
        hand_in(folder / "out", *(work(name, sheet=sheet) for name in names))
    hand_in(folder / "out", *(work(name, direction=SLOPE) for name in names), work("floson", sheet="1"))
    hand_in(folder / "out", *(work(name, REPORT, PROJECT) for name in names[:2]))
    with jupyterlab.start(folder, arguments=["mark", str(folder / "out")]) as running:
        yield running


class Tab:
    def __init__(self, lab, query="", beside=None):
        """A tab `beside` another shares its storage."""
        window = beside.page.context if beside else lab.browser.new_context(viewport={"width": 1280, "height": 720})
        self.page = window.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(f"{lab.url}/?token={lab.token}&names=1&{query}")
        self.status, self.place = self.page.locator(".status"), self.page.locator(".place")
        self.points, self.comment = self.page.locator("#main [name=points]"), self.page.locator("#main textarea")

    def type(self, keys, until=None):
        for key in keys:
            self.page.keyboard.press("Tab" if key == "\t" else key)
        if until:
            self.hears(until)

    def hears(self, words):
        expect(self.status).to_contain_text(words)
        self.page.evaluate("new Promise(requestAnimationFrame)")
        assert not self.errors

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        self.page.wait_for_load_state()


class TestSlips:
    def test_words_and_decimals_reach_no_other_student_and_lose_nothing(self, lab):
        tab = Tab(lab, "pile=01_straight_lines/written")
        tab.type("well argued 2\n", until="Not saved")
        expect(tab.points).to_have_value("well argued 2")
        tab.type("3\tNext, say 1 more.\n", until='not "3"')
        expect(tab.comment).to_have_value("Next, say 1 more.")
        tab.type("1.50\n\n", until="Saved 1.5 of 2.")
        expect(tab.place).to_have_text("2 of 6, with 1 marked")
        tab.click("Next, say 1 more.")
        tab.type("2")
        tab.page.get_by_role("button", name="Save").dblclick()
        tab.hears("Saved 2 of 2.")
        tab.click("Back", "link")
        tab.type("\tGood. \n", until="Saved 2 of 2.")
        tab.click("Undo")
        tab.hears("Took back")
        expect(tab.place).to_have_text("2 of 6, with 2 marked")
        expect(tab.points).to_have_value("2")
        expect(tab.comment).to_have_value("Next, say 1 more.")

    @pytest.mark.sweep
    def test_undo_keeps_to_its_own_tab_and_gives_the_comment_back(self, lab):
        tab = Tab(lab, "pile=05_first_orbit/written")
        tab.type("1\tA long thought.\n", until="Saved 1 of 2.")
        other = Tab(lab, "pile=05_first_orbit/written")
        expect(other.page.get_by_role("button", name="Undo")).to_be_disabled()
        other.type("0\n", until="Saved 0 of 2.")
        tab.page.reload()
        tab.click("Undo")
        tab.hears("Took back 1 of 2.")
        expect(tab.place).to_have_text("1 of 5, with 1 marked")
        expect(tab.points).to_have_value("")
        expect(tab.comment).to_have_value("A long thought.")
        tab.page.reload()
        expect(tab.points).to_be_focused()
        tab.page.evaluate("new Promise(requestAnimationFrame)")
        tab.type("2\n", until="Saved 2 of 2.")
        expect(tab.page.locator(".reuse")).to_have_text(["A long thought."])

    @pytest.mark.sweep
    def test_undo_takes_back_the_ticks_with_the_points(self, lab):
        tab = Tab(lab, "pile=06_units/written")
        tab.page.locator(".rubric .what").first.click()
        tab.type("\n", until="Saved")
        tab.click("Undo")
        tab.hears("Took back")
        expect(tab.page.locator(".rubric :checked")).to_have_count(0)
        expect(tab.status).not_to_contain_text("comment")

    @pytest.mark.sweep
    def test_typing_outlasts_another_tabs_mark_for_the_same_answer(self, lab):
        tab = Tab(lab, "pile=06_units/written")
        tab.type("1\tHalf a thought")
        other = Tab(lab, "pile=06_units/written", beside=tab)
        other.comment.fill("Another.")
        other.type("\n", until="Saved 1 of 2.")
        tab.page.reload()
        expect(tab.comment).to_have_value("Half a thought")
        expect(tab.page.locator(".unsaved")).to_have_count(1)

    def test_typing_ahead_is_shown_and_not_used(self, lab):
        tab, held = Tab(lab, "pile=02_seeing_motion/written"), []
        tab.page.route("**/?*", lambda route: held.append(route))
        tab.type("2\n1")
        expect(tab.page.locator(".early kbd")).to_have_text("1")
        assert "Saved" not in tab.status.inner_text()
        tab.type(".")
        held[0].continue_()
        tab.page.keyboard.type("000000005\n", delay=40)  # which runs on past the coming of the next answer
        tab.hears("Saved 2 of 2.")
        expect(tab.page.locator(".early kbd")).to_have_text("1.000000005⏎")
        expect(tab.points).to_have_value("")
        assert len(held) == 1

    def test_typing_is_kept_on_leaving_and_when_the_server_cannot_be_reached(self, lab):
        tab = Tab(lab, "pile=03_forces/written")
        tab.type("1\tHalf a thought")
        tab.click("Next", "link")
        expect(tab.comment).to_have_value("")
        tab.click("Typed and not saved: 1")
        expect(tab.comment).to_have_value("Half a thought")
        tab.page.route("**/?*", lambda route: route.abort())
        tab.type("\n", until="Not saved")
        expect(tab.points).to_have_value("1")
        tab.page.route("**/?*", lambda route: route.fulfill(status=403))  # as a server with a new token does
        tab.type("\n", until="Open the new address")
        tab.page.unroute("**/?*")
        tab.type("\n", until="Saved 1 of 2.")
        expect(tab.page.locator(".drafts")).to_be_hidden()

    def test_a_report_is_read_beside_its_boxes_and_ticks_give_its_mark(self, lab):
        tab = Tab(lab, f"pile={PROJECT}/written")
        tab.page.locator(".answer img").click()
        assert tab.page.locator("dialog img").bounding_box()["width"] > 1100
        tab.page.keyboard.press("Escape")
        expect(tab.points).to_be_in_viewport()
        tab.comment.fill("Well done.")
        tab.page.locator(".rubric .what").first.click()
        tab.page.locator(".rubric [value='1.5']").click()
        expect(tab.points).to_have_value("2.5")
        tab.type("3\t Clear.")
        tab.page.reload()
        expect(tab.comment).to_be_focused()
        tab.points.fill("4")
        tab.type("\n", until="Saved 4 of 10.")
        tab.click("Back", "link")
        expect(tab.page.locator(".rubric [value='1.5']")).to_be_checked()
        expect(tab.comment).to_have_value("Well done. Clear.")
        expect(tab.page.locator(".unsaved")).to_have_count(0)
        expect(tab.page.locator(".reuse")).to_have_text(["Well done. Clear."])
        own, *rows = tab.page.locator(".given .comment").inner_text().splitlines()
        assert own == "Well done. Clear." and rows[0].startswith("Earned (1 of 1): What you did")
        assert [row.split(" (")[0] for row in rows[1:]] == ["Missing", "Missing", "Partly there", "Missing", "Missing"]
        tab.comment.fill("")
        tab.points.fill("")
        tab.type("\n", until="the clearing of the mark")
        expect(tab.page.locator(".rubric :checked")).to_have_count(0)

    @pytest.mark.sweep
    def test_a_groups_points_leave_a_members_own_and_a_students_page_shows_both(self, lab):
        tab = Tab(lab, "pile=04_atan2/direction")
        tab.page.locator(".work [name=points]").first.fill("1,5")
        tab.points.fill(".5")
        name = tab.page.locator(".author").first.inner_text()
        tab.type("\n", until="up to date")
        tab.click("Students", "link")
        tab.page.locator(".roll a", has_text=name).click()
        expect(tab.page.locator("h3", has_text="direction")).to_have_text("direction: 1.5 of 2")
        tab.page.get_by_label("Looked at").first.click()
        tab.hears("Saved the tick")
        boxes = tab.page.locator("[name=points]")
        boxes.nth(0).fill("1")
        boxes.nth(1).fill("99")
        tab.type("\n", until="Not saved")
        expect(boxes.nth(0)).to_have_value("1")
        tab.type("0\n", until="Saved the marks of 2 answers")

    def test_only_a_request_with_the_token_from_our_own_page_is_answered(self, lab):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for token, headers in [("é", {}), ("", {}), (lab.token, {"Host": "x.test"}), (lab.token, {"Origin": "null"})]:
            with pytest.raises(HTTPError, match="403"):
                opener.open(urllib.request.Request(f"{lab.url}/?token={urllib.parse.quote(token)}", headers=headers))


@pytest.mark.sweep
def test_twenty_answers_are_marked_by_keyboard_alone_and_ctrl_c_updates_the_tables(tmp_path):
    files = {f"{name}{name}son.ipynb": own_work("04_atan2", f"{name} {HOSTILE}") for name in "abcdefghijklmnopqrstuv"}
    out, given = run(tmp_path, files), {}
    with jupyterlab.start(tmp_path, arguments=["mark", str(out)]) as lab:
        tab = Tab(lab)
        answer = tab.page.locator(".answer")
        expect(answer.locator("mfrac")).to_be_visible()
        expect(answer).to_contain_text("<script>window.ran=1</script>")
        for k in range(20):
            points, comment = given[f"{answer.inner_text()[0] * 2}son"] = ["0", "1.5", "2"][k % 3], f"Add a {k}."
            tab.type(f"{points}\t{comment}\n", until=f"Saved {points} of 2.")
        assert tab.page.evaluate("window.ran") is None and answer.locator("a, img").count() == 0
        lab.server.send_signal(signal.SIGINT)
        assert lab.server.wait(30) == 0
    assert saved(out) == given
    assert sum(float(row["total"]) - 10 for row in grades(out).values()) == 22.5
