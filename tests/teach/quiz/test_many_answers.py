"""A class in which each student has one right answer, in a style of their own."""

import re

import pytest
from playwright.sync_api import sync_playwright

from orbitlab_teach.grading.facts import PAGE_COLUMNS, PAGE_ROWS, Quiz, QuizPage, QuizQuestion
from orbitlab_teach.grading.people import Person
from orbitlab_teach.grading.term import QuizEntry
from orbitlab_teach.html import render
from tests.browser.lab import chromium, launch
from tests.teach.checks import answers, more_answers
from tests.teach.checks.typed import IMPORTS, SHEETS
from tests.teach.grading.handins import run
from tests.tools import built_in

from .reading import assert_sound, pages_in
from .running import run_quiz
from .test_quiz import notebook

pytestmark = [pytest.mark.sweep, pytest.mark.slow]

BEGINNERS = [
    "def net_force(forces):\n    total = [0, 0]\n    k = 0\n    while k < len(forces):\n"
    "        total[0] = total[0] + forces[k][0]\n        total[1] = total[1] + forces[k][1]\n        k += 1\n"
    "    return total",
    "def net_force(forces):\n    if not forces:\n        return 0, 0\n    x, y = net_force(forces[1:])\n"
    "    return x + forces[0][0], y + forces[0][1]",
    "def net_force(forces):\n    sums = {'x': 0, 'y': 0}\n    for f in forces:\n        sums['x'] += f[0]\n"
    "        sums['y'] += f[1]\n        print(f'so far {sums}')\n    return sums['x'], sums['y']",
    "position_after = lambda x, y, vx, vy, t: (x + vx * t, y + vy * t)",
    "def along(start: float, speed: float, t: float) -> float:\n    return start + speed * t\n"
    "def position_after(x, y, vx, vy, t):\n    return (along(x, vx, t),\n            along(y, vy, t))",
    "METERS_PER_KM = 1000\nPIXEL = 1e9\nFRAME = 10**4\ndef pixels_per_frame(v):\n"
    "    meters = v * METERS_PER_KM * FRAME\n    return meters / PIXEL",
    "def distance_between(a, b):\n    Δx = b.x - a.x\n    Δy = b.y - a.y\n    return math.sqrt(Δx * Δx + Δy * Δy)",
    "def to_pixel(x, y, scale, width, height):\n    try:\n        across = x * scale\n        up = y * scale\n"
    "    except:\n        return None\n    return across + width / 2, height / 2 - up",
    "def slowest_speed(near, far, fast):\n    assert near > 0, 'no'\n    ratio: float = near / far\n"
    "    return fast * ratio",
    "def move_all(bodies, dt):\n    for i in range(len(bodies)):\n"
    "        bodies[i].x = bodies[i].x + bodies[i].vx * dt\n"
    "        bodies[i].y = bodies[i].y + bodies[i].vy * dt",
]


def right_answers():
    styles = answers.RIGHT | more_answers.RIGHT
    texts = [f"{'class' if text[0] == ':' else 'def'} {name}{text}" for name in styles for text in styles[name]]
    course = built_in()
    names = [name for name in SHEETS if name in course.key.solutions and not course.exercise(name).simulates]
    return list(dict.fromkeys([*texts, *BEGINNERS, *(course.key.solutions[name] for name in names)]))


def sheets_of_paper(paths):
    if not chromium():
        pytest.skip("Chromium is not on PATH")
    counts = dict.fromkeys(["A4", "Letter"], 0)
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        for path in paths:
            page.goto(path.as_uri())
            for paper in counts:
                counts[paper] += len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))
    return counts


def test_two_hundred_keys_are_what_the_code_gives_and_each_page_is_one_sheet(tmp_path):
    out = run(tmp_path, {f"s{k:03}.ipynb": notebook(IMPORTS, text) for k, text in enumerate(right_answers())})
    for sheet in sorted(set(re.findall(r",(\d\d_\w+),graded", (out / "grades.csv").read_text()))):
        run_quiz(out, "--sheet", sheet)
    folders = [folder for folder in sorted(out.glob("quizzes/*")) if pages_in(folder)]
    pages = {name: page for folder in folders for name, page in pages_in(folder).items()}
    assert_sound(pages)
    assert len({"\n".join(page["lines"]) for page in pages.values()}) >= 200
    recursive = next(page for page in pages.values() if "    x, y = net_force(forces[1:])" in page["lines"])
    assert not any(question["time"] for question in recursive["questions"])
    assert any("class MyBody:" in page["lines"] for page in pages.values())
    assert sheets_of_paper(folder / "pages.html" for folder in folders) == {"A4": len(pages), "Letter": len(pages)}


def test_the_fullest_page_of_each_size_of_type_is_one_sheet(tmp_path):
    wide = "m" * (PAGE_COLUMNS - 1)
    question = QuizQuestion(wide, "within", 10, 12, wide, "4", 10, wide)
    pages = [
        QuizPage("f" * 30, "\n".join([wide] * (rows - 8)), [wide] * 2, [question] * 2) for rows in (20, 26, PAGE_ROWS)
    ]
    assert [page.rows for page in pages] == [20, 26, PAGE_ROWS]
    entries = [QuizEntry(Person([], "Long Name " * 20), Quiz("04_atan2", 1, "", page), None) for page in pages]
    (path := tmp_path / "pages.html").write_text(render("quiz_pages", title="", entries=entries), encoding="utf-8")
    assert sheets_of_paper([path]) == {"A4": 3, "Letter": 3}
