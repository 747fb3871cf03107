"""The website of a small course, in a browser; and the folder for Colab and Binder."""

import os
import re
import sys

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from orbitlab.teach.building import online
from orbitlab.teach.building.commands import build
from orbitlab.teach.building.plan import Plan
from orbitlab.teach.cli import main
from orbitlab.teach.site import formulas

from ..browser.lab import chromium, launch
from ..grading.handins import ROOT, grades, lay_out, run
from .small_course import write

ONLINE = '\n[online]\ninstall = "https://example.edu/o.whl"\nrepository = "you/mine"\n'
RISING = f"""\
# Rising

<notebook>Run me.</notebook><site>Read me.</site> $$\\cos\\theta \\qquad (dy,\\ dx)$$

The top is at $h = \\frac{{v^2}}{{2g}}$, as in [the first lesson](falling.md#Dropped-stones).

{"Some words. " * 2000}

## The cannon

```{{code-cell}} ipython3
predict("cannon ball", "Does it land?", [("wrong", "Always.", "No."), ("right", "Not if it is fast.", "Yes.")])
```

```{{code-cell}} ipython3
:stops: {{speed: [3, 7.6], forces: [false, true], follow: ["", Ball]}}

from orbitlab import explore, systems
explore(systems.cannon, speed=(0, 12, 0.1, "km/s"), frames=60)
```

It never lands.

## Later

| For | Formula | Taught in |
|---|---|---|
| Going up | $y = y_0 + v_0 t - g t^2 / 2, \\qquad v = v_0 - g t$ | the second lesson |

```{{code-cell}} ipython3
for height in [20]:
    print("A stone that is thrown straight up, and rises", height, "meters, comes down as fast as it left.")
print("<script>window.ran = 1</script>")
```
"""
in_a_browser = pytest.mark.skipif(not chromium() and not os.environ.get("CI"), reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("mine"), "course.toml", '"coasting"]\n', f'"coasting"]\n{ONLINE}')
    build(lay_out(root, {"course/rising.md": RISING}))
    return root


@pytest.fixture(scope="module")
def site(course):
    main(["site", str(course / "site"), "--course", str(course)])
    return course / "site"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        opened = launch(playwright).new_page(viewport={"width": 1200, "height": 800})
        opened.asked, errors = [], []
        opened.on("request", lambda request: opened.asked.append(request.url))
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
        assert errors == [] and all(address.startswith(("file:", "data:")) for address in opened.asked)


@pytest.mark.slow
def test_the_site_holds_no_solution_and_no_broken_link(site):
    everything = b"".join(path.read_bytes() for path in site.rglob("*") if path.is_file())
    assert b"fall_time" in everything and b"secret" not in everything and os.fsencode(site.parent) not in everything
    for path in site.glob("*.html"):
        for file, anchor in re.findall(r'(?:href|src)="(?!https:)([^"#?]*)[^"#]*#?([^"]*)"', path.read_text()):
            assert f'id="{anchor}"' in (site / (file or path.name)).read_text() if anchor else (site / file).exists()
    text = (site / "02_rising.html").read_text()
    assert "01_falling.html#dropped-stones" in text and 'aria-label="h = \\frac{v^2}{2g}"' in text
    assert re.search(r'aria-label="\(dy,\\ dx\)".*?</svg>', text)[0].count("<use") == len("(dy, dx)")
    in_the_notebook = nbformat.read(site.parent / "notebooks" / "02_rising.ipynb", 4).cells[0].source
    assert "Read me" in text and "Run me" not in text and "Run me. $$" in in_the_notebook
    assert "pip install https://example.edu/o.whl" in (site / "install.html").read_text()
    assert "https://colab.research.google.com/github/you/mine/blob/main/notebooks/02_rising.ipynb" in text


@pytest.mark.slow
@in_a_browser
def test_a_film_waits_for_its_prediction_and_then_plays_scrubs_and_slides(site, page):
    def films():
        return [address for address in page.asked if "/films/" in address]

    page.goto((site / "02_rising.html").as_uri())
    page.get_by_text("Does it land?").scroll_into_view_if_needed()
    expect(page.get_by_text("It never lands.")).to_be_hidden()
    expect(page.get_by_text("Later").locator("visible=true")).to_have_count(0)
    assert films() == []

    page.get_by_label("Always.").check()
    page.reload()
    expect(page.get_by_label("Always.")).to_be_checked()
    expect(page.get_by_text("window.ran = 1").last).to_be_visible()
    assert page.evaluate("window.ran") is None
    page.locator("figure").scroll_into_view_if_needed()
    picture = page.locator(".picture")
    expect(picture).to_have_attribute("data-frame", re.compile("[1-9]"))
    pictures = set()
    changes = [
        lambda: page.get_by_label("speed").fill("1"),
        page.get_by_label("Force").check,
        lambda: page.get_by_label("Follow").select_option(label="Ball"),
    ]
    for version, change in enumerate(changes, 2):
        change()
        expect(picture).to_have_attribute("data-version", str(version))
        page.get_by_label("Frame").fill("5")
        expect(picture).to_have_attribute("data-frame", "5")
        pictures.add(page.locator("canvas").evaluate("canvas => canvas.toDataURL()"))
    expect(page.locator(".stops output")).to_have_text("7.6")
    assert len(pictures) == 3 and len(set(films())) == 4

    page.set_viewport_size({"width": 360, "height": 700})
    expect(picture).to_have_attribute("data-version", "5")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
@in_a_browser
def test_a_page_prints_whole_and_can_be_found(site, page):
    page.goto((site / "02_rising.html").as_uri())
    page.emulate_media(media="print")
    expect(page.get_by_text("It never lands.")).to_be_visible()
    expect(page.locator("figure img")).to_be_visible()
    expect(page.get_by_text("Skip to content")).to_be_hidden()
    page.emulate_media(media="screen")
    page.goto((site / "search.html").as_uri() + "?q=lands")
    page.locator("#search-results").get_by_role("link", name="2. Rising").first.click()
    expect(page.locator("p", has_text="It never lands.")).to_be_in_viewport()


@pytest.mark.slow
@in_a_browser
@pytest.mark.parametrize(("word", "passage"), [("top", "The top is at"), ("fast", "Not if it is fast.")])
def test_a_search_spoils_no_prediction_that_it_does_not_lead_past(site, page, word, passage):
    page.goto((site / "search.html").as_uri() + f"?q={word}")
    page.locator("#search-results").get_by_role("link", name="2. Rising").first.click()
    expect(page.locator("article .highlighted").first).to_be_visible()
    expect(page.get_by_text(passage)).to_be_in_viewport()
    expect(page.get_by_text("It never lands.")).to_be_hidden()


@pytest.mark.slow
@in_a_browser
def test_on_a_phone_nothing_scrolls_sideways_and_wrapped_code_keeps_its_indent(site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((site / "02_rising.html").as_uri() + "#later")
    overflows = "parts => parts.map((part) => part.scrollWidth > part.clientWidth)"
    assert page.locator("html, #later :is(pre, .table-wrapper)").evaluate_all(overflows) == [False] * 4
    loop, call = (page.locator("#later pre span").get_by_text(word, exact=True).first for word in ("for", "print"))
    rest = page.locator("#later pre span").get_by_text("comes down").last.bounding_box()
    assert loop.bounding_box()["x"] < call.bounding_box()["x"] < rest["x"]
    assert call.bounding_box()["y"] < rest["y"]


@pytest.mark.slow
@in_a_browser
def test_a_link_leads_past_a_prediction(site, page):
    page.goto((site / "02_rising.html").as_uri() + "#later")
    expect(page.get_by_role("heading", name="Later")).to_be_in_viewport()


@pytest.mark.slow
def test_making_a_site_spoils_no_other_file_and_publishes_no_work(course, site, tmp_path):
    with pytest.raises(SystemExit, match="holds other files"):
        main(["site", str(lay_out(tmp_path, {"thesis.txt": "x"})), "--course", str(course)])
    sheet = course / "exercises" / "01_falling.ipynb"
    blank = sheet.read_text()
    sheet.write_text(blank.replace("raise NotImplementedError()", "return 1"))
    with pytest.raises(SystemExit, match="Someone has worked in exercises/01_falling"):
        main(["site", str(site), "--course", str(course)])
    sheet.write_text(blank)


@pytest.mark.slow
def test_an_online_notebook_installs_the_course_only_where_it_is_missing(course, tmp_path, monkeypatch):
    path = course / "online" / "exercises" / "01_falling.ipynb"
    set_up, calls = nbformat.read(path, 4).cells[1].source, []
    monkeypatch.setattr("subprocess.check_call", calls.append)
    monkeypatch.setattr("urllib.request.urlretrieve", lambda *where: calls.append(where))
    exec(set_up, {})
    with monkeypatch.context() as patch:
        patch.setattr("importlib.util.find_spec", lambda name: None)
        exec(set_up, {})
    assert calls == [
        ("https://raw.githubusercontent.com/you/mine/main/checks.orbitlab", "checks.orbitlab"),
        [sys.executable, "-m", "pip", "install", "-q", "https://example.edu/o.whl"],
    ]
    assert not any(b"secret" in each.read_bytes() for each in (course / "online").rglob("*.*"))
    done = path.read_text().replace("raise NotImplementedError()", "return sqrt(2 * height / g)")
    row = grades(run(tmp_path, {"ann.ipynb": done}, "--course", course))["ann"]
    assert (row["score"], row["notes"]) == ("3", "")


def test_a_bare_name_is_no_address_to_install_from(tmp_path):
    write(
        tmp_path,
        "course.toml",
        '"coasting"]\n',
        '"coasting"]\n' + ONLINE.replace("https://example.edu/o.whl", "orbitlab"),
    )
    with pytest.raises(ValueError, match="install must be the address"):
        online.files(Plan(tmp_path), b"")


def test_every_find_it_has_its_answer_among_its_stops():
    found = 0
    for path in ROOT.glob("notebooks/*.ipynb"):
        cells = nbformat.read(path, 4).cells
        for cell, after in zip(cells, cells[1:], strict=False):
            if "explore(" in cell.source and "**Find it:**" in after.source:
                found += 1
                answer = after.source.replace("−", "-").partition("</summary>")[2].partition("</details>")[0]
                numbers = set(map(float, re.findall(r"-?\d+(?:\.\d+)?", answer)))
                stops = {value for values in cell.metadata.stops.values() for value in values}
                is_a_place = "Directly to the left" in answer or not answer
                assert is_a_place or numbers & stops, after.source
    assert found == 20


def test_formulas_on_one_line_are_parted_only_where_each_is_whole():
    assert formulas._side_by_side(r"a = 1 \qquad b = \frac{1}{2}") == ["a = 1", r"b = \frac{1}{2}"]
    for whole in (r"\left( a \qquad b \right)", r"\frac{a \qquad b}{2}", r"\begin{cases} a \qquad b \end{cases}"):
        assert formulas._side_by_side(whole) == [whole]
