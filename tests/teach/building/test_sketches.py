"""A sketch in an instructor's own course: from its source to a handout, a reply and the website."""

import json
import os
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from orbitlab import sketch
from orbitlab.__main__ import main
from orbitlab_teach.building import handout
from orbitlab_teach.checks.key import Key
from orbitlab_teach.places import LOGBOOK
from tests.tools import Plan, build

from ...browser.lab import chromium, launch
from ..grading.handins import lay_out

SETTINGS = 'name = "mine"\nstart = "welcome"\nsheet_opening = "After {{lesson}}."\n[parts]\nall = ["sliding"]\n'
# A unit is a pixel, so places here are the picture's own.
LESSON = """\
# Sliding

```{code-cell} ipython3
from orbitlab import sketch
from orbitlab.checks.sketches import Flight, Scene, label

puck = Flight(start=(100, 200), velocity=(100, 0), duration=3)
sketch(
    "puck",
    "Where does it go?",
    Scene("A puck on ice.", center=(320, 200), extent=200, marks=[label("Ice", (50, 50))]),
    [
        ("wrong", "it veered", "Nothing turns it.", puck.path(velocity=(100, 25))),
        ("right", "it coasted", "It keeps its velocity.", puck.path()),
    ],
)
```

So it goes straight.
"""
START, TRUE_END, VEERED_END = (100, 200), (400, 200), (400, 275)


def written(root, old="", new=""):
    assert old in LESSON
    files = {"course.toml": SETTINGS, "welcome.md": "# Welcome\n", "sliding.md": LESSON.replace(old, new)}
    lay_out(root / "course", files)
    return root


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A student's copy, from the handout, with the author's files out of reach."""
    plan = Plan(written(tmp_path / "author"))
    (tmp_path / "handout.zip").write_bytes(handout.Handouts(plan).for_the_term())
    with zipfile.ZipFile(tmp_path / "handout.zip") as archive:
        archive.extractall(tmp_path / "student")
    monkeypatch.chdir(tmp_path / "student/mine/notebooks")
    return tmp_path / "student/mine"


def drawn(*points):
    player = sketch("puck")
    player.hand_in([[x / 640, y / 400] for x, y in points])
    return player


def test_students_get_only_the_name(copy):
    cells = json.loads((copy / "notebooks/01_sliding.ipynb").read_bytes())["cells"]
    assert "".join(cells[1]["source"]) == 'from orbitlab import sketch\n\nsketch("puck")'


ZIGZAG = [(100 + 15 * k, 200 + 40 * (k % 2)) for k in range(20)]


@pytest.mark.parametrize(
    ("points", "words", "reveals"),
    [
        ([START, TRUE_END], "Right: yours", True),
        ([(10, 200), TRUE_END], "Right: yours", True),  # traced from before the start
        ([START, VEERED_END], "Not so. Yours is what would happen if it veered. Nothing turns it.", True),
        ([START, (400, 237)], "about as near to", True),
        ([START, (100, 0)], "not near the true path", True),
        ([VEERED_END, START], "read backward. Not so.", True),
        ([START, (640, 200)], "only its first part was compared. Right", True),
        ([START], "too short", False),
        ([START, START], "too short", False),
        ([START, (180, 200)], "too short", False),
        ([(300, 50), (600, 50)], "does not touch", False),
        (ZIGZAG, "turns back too often", False),
    ],
)
def test_any_drawing_gets_a_reply_and_only_a_prediction_reveals_the_truth(copy, points, words, reveals):
    player = drawn(*points)
    assert words in player.reply.value
    assert (player.film.frames > 1) == reveals == (copy / LOGBOOK).exists()


def test_the_nearest_world_can_be_played_and_the_still_shows_none_of_it(copy):
    player = drawn(START, VEERED_END)
    player.worlds.children[0].click()
    assert [belief.label for belief in player.film.playing] == ["it coasted", "it veered"]
    player.film.draw(100)
    assert player.film.poster() == sketch("puck").film.poster()


def test_only_the_first_drawing_is_kept(copy):
    drawn(START, VEERED_END)
    drawn(START, TRUE_END)
    (entry,) = map(json.loads, (copy / LOGBOOK).read_text().splitlines())
    assert entry["nearest"] == ["it veered"]
    assert np.allclose(sketch("puck").film.first_drawing[[0, -1]], [complex(*START), complex(*VEERED_END)])


def test_a_misspelt_name_is_met_with_the_right_one(copy):
    with pytest.raises(KeyError, match="puck"):
        sketch("puk")


def test_a_key_from_before_sketches_still_loads(tmp_path):
    stored = Plan(written(tmp_path)).key.as_json()
    del stored["sketches"]
    assert Key.from_json(stored).sketches == {}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(100, 25)", "(100, 5)", 'line 8.*No drawing could tell "it veered" from "it coasted"'),
        ("(100, 25)", "(50, 0)", "No drawing could tell"),  # which only goes more slowly
        ("(100, 25)", "(0, 10)", "too short to draw"),
        ("(100, 25)", "(100, up)", "line 13: NameError"),
        ('"wrong"', '"right"', "exactly one"),
        ('"Nothing turns it.", ', "", "Write each belief as"),
        ("puck.path(velocity=(100, 25))", "[(0, 0), (300, 0)]", "does not start where"),
        ("    ],\n)", "    ],\n)\nprint(1)", "a cell of its own"),
    ],
)
def test_the_build_refuses_a_faulty_sketch(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=message):
        Plan(written(tmp_path, old, new))


@pytest.mark.sweep
@pytest.mark.skipif(not chromium() and not os.environ.get("CI"), reason="Chromium is not on PATH")
def test_on_the_website_a_reader_draws_watches_and_picks(tmp_path):
    build(written(tmp_path))
    main(["site", str(tmp_path / "site"), "--course", str(tmp_path)])
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.goto((tmp_path / "site/01_sliding.html").as_uri())
        canvas = page.locator(".playing canvas")
        canvas.hover(position={"x": 100, "y": 200})
        page.mouse.down()
        canvas.hover(position={"x": 400, "y": 125})
        page.mouse.up()
        expect(page.get_by_label("it veered")).to_be_hidden()
        page.get_by_role("button", name="Show what happens").click()
        expect(page.locator(".picture")).to_have_attribute("data-frame", "120", timeout=20_000)
        assert len(page.locator(".ink polyline").get_attribute("points").split()) >= 2
        expect(page.get_by_text("So it goes straight.")).to_be_hidden()
        page.get_by_label("it veered").check()
        expect(page.get_by_text("Nothing turns it.")).to_be_visible()
        expect(page.get_by_text("So it goes straight.")).to_be_visible()
        drawn = page.locator(".ink polyline").get_attribute("points")
        page.reload()
        expect(page.locator(".ink polyline")).to_have_attribute("points", drawn)
        expect(page.get_by_text("Nothing turns it.")).to_be_visible()
        page.get_by_role("button", name="Draw again").click()
        expect(page.get_by_label("it veered")).to_be_hidden()
