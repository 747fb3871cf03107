"""The website of a small course, in a browser; and the folder for Colab and Binder."""

import os
import re
import shutil
import sys
from urllib.parse import urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from orbitlab.__main__ import main
from orbitlab.checks.subject import GRAVITY
from orbitlab_teach.building import online
from orbitlab_teach.site import formulas, making
from tests.teach.grading.handins import prose_of
from tests.tools import Plan, build

from ...browser.lab import chromium, launch
from ..grading.handins import ROOT, grades, lay_out, run
from .small_course import SHEET, write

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
COASTING = f"""\
# Coasting

The speed is low, and there is no escape. See [below](#Far,-far-away?).

{"Some words. " * 300}

```{{code-cell}} ipython3
print("\\x1b[31mMars\\x1b[0m and \\x1b[38;5;21m<Neptune>\\x1b[0m")
```

```{{code-cell}} ipython3
:stops: {{red: [0, 0.5]}}

import matplotlib.pyplot as plt
from orbitlab import explore

def sky(red=1):
    figure, ax = plt.subplots(facecolor=(red, 0, 0))
    return figure

explore(sky, red=(0, 1, 0.5))
```

## Far, far away?

{"Some words. " * 300}

Some 700,000 km up, and a very long way beyond the **escape speed**, a stone is gone for good.

<details><summary>Compare your answer</summary>

The escape speed is eleven.

</details>
"""
DIAGRAM = """\
```{code-cell} ipython3
:tags: [diagram]

\"""A stone falls.\"""
import matplotlib.pyplot as plt
plt.plot([0, 0], [1, 0])
```

"""
PHONE = {"width": 360, "height": 700}
in_a_browser = pytest.mark.skipif(not chromium() and not os.environ.get("CI"), reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("mine"), "course.toml", '"coasting"]\n', f'"coasting"]\n{ONLINE}')
    sheet = SHEET.replace("## Why?", f"{DIAGRAM}## Why?")
    lay_out(root / "course", {"rising.md": RISING, "coasting.md": COASTING, "falling.sheet.md": sheet})
    build(root)
    return root


@pytest.fixture(scope="module")
def site(course):
    main(["site", str(course / "site"), "--course", str(course)])
    return course / "site"


@pytest.fixture(scope="module")
def browser(site):
    """It comes after the site, whose notebooks cannot be run inside Playwright's event loop."""
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    with browser.new_page(viewport={"width": 1200, "height": 800}) as opened:
        opened.asked, errors = [], []
        opened.on("request", lambda request: opened.asked.append(request.url))
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
        assert errors == [] and all(address.startswith(("file:", "data:")) for address in opened.asked)


def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def broken_links(site):
    pages = {path.name: parsed(path) for path in site.glob("*.html")}
    ids = {name: {""} | {each["id"] for each in page.select("[id]")} for name, page in pages.items()}
    broken = [each.get_text() for page in pages.values() for each in page.select(".xref.myst")]  # MyST gave up on it
    for name, page in pages.items():
        for each in page.select("[href], [src]"):
            address = urlsplit(each.get("href") or each["src"])
            file = address.path or name
            if not address.scheme and not ((site / file).is_file() and address.fragment in ids.get(file, {""})):
                broken.append(f"{name}: {address.geturl()}")
    return broken


def search(page, site, words):
    page.goto((site / "index.html").as_uri())
    page.get_by_role("search").get_by_label("Search").fill(words)
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?*")
    return page.locator("#search-results li")


def film_on_a_phone(page, site):
    """The cannon, paused at frame 5."""
    page.set_viewport_size(PHONE)
    page.goto((site / "02_rising.html").as_uri() + "#later")
    page.locator("figure").scroll_into_view_if_needed()
    page.get_by_label("Frame").fill("5")
    expect(page.locator(".picture")).to_have_attribute("data-frame", "5")
    return page.locator(".picture")


@pytest.mark.sweep
@pytest.mark.slow
def test_every_link_on_the_whole_course_s_site_reaches_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "record_all", lambda *_, **__: None)  # its stored outputs have the same links
    making.make_site(tmp_path, GRAVITY, ROOT)
    assert broken_links(tmp_path) == []
    links = [link["href"] for link in parsed(tmp_path / "reference.html").select("td a")]
    assert len(links) > 170 and all("#" in link for link in links)
    assert "05_first_orbit.html#fall-circle-ellipse-escape" in links


def test_a_term_of_the_glossary_leads_to_the_section_that_sets_it_in_bold():
    rows = re.findall(r"^\| \*\*(.+?)\*\* (.*)", (ROOT / "course/reference.md").read_text(encoding="utf-8"), re.M)
    compared = 0
    for term, rest in rows:
        for file, anchor in re.findall(r"\]\((\w+\.md)#?(.*?)\)", rest):
            sections = (ROOT / "course" / file).read_text(encoding="utf-8").split("\n## ")[1:]
            headings = [text.partition("\n")[0] for text in sections if f"**{term.lower()}**" in text.lower()]
            assert not headings or anchor in [heading.replace(" ", "-") for heading in headings], term
            compared += bool(headings)
    assert compared > 60


def test_a_link_to_a_heading_that_is_not_there_is_named(tmp_path):
    links = "[a](falling.md#Dropped-stones) [b](falling.md#dropped-stones)"
    (notice,) = Plan(write(tmp_path, "rising.md", "**How high?**", links)).references.notices
    assert notice.startswith("course/rising.md, line 3 links to #dropped-stones, which is no heading in falling.")


@pytest.mark.slow
def test_the_site_holds_no_solution_and_no_broken_link(site):
    everything = b"".join(path.read_bytes() for path in site.rglob("*") if path.is_file())
    assert b"fall_time" in everything and b"secret" not in everything and os.fsencode(site.parent) not in everything
    assert broken_links(site) == []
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
    page.evaluate("sessionStorage.clear()")  # as closing the browser does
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

    page.set_viewport_size(PHONE)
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
    result = search(page, site, "never lands")
    expect(result.get_by_text("It never lands.")).to_be_hidden()
    result.get_by_text("This may give away a prediction").click()
    expect(result.get_by_text("It never lands.")).to_be_visible()
    result.get_by_role("link", name="2. Rising").click()
    expect(page.locator("section p", has_text="It never lands.")).to_be_in_viewport()


@pytest.mark.sample("esca speed")
@pytest.mark.slow
@in_a_browser
@pytest.mark.parametrize(
    "phrase", ["escape speed", "Escape  speeds", '"escape speed"', "esca speed", "what is escape speed?"]
)
def test_a_search_quotes_the_phrase_and_leads_to_it(site, page, phrase):
    results = search(page, site, phrase)
    quoted = [
        "… 700,000 km up, and a very long way beyond the escape speed, a stone is gone for good.",
        "The speed is low, and there is no escape. See below.",
    ]
    expect(results.locator("p")).to_have_text(quoted)
    expect(results.first.locator("mark")).to_have_text(["escape", "speed"])
    results.first.get_by_role("link", name="3. Coasting › Far, far away?").click()
    expect(page.locator("section p", has_text="gone for good")).to_be_in_viewport(ratio=1)


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
def test_a_search_finds_no_folded_answer_and_runs_nothing_that_it_quotes(site, page):
    for words in ("eleven", "mass cancels", "?!"):
        expect(search(page, site, words)).to_have_count(0)
        expect(page.get_by_text("No passage has all of those words")).to_be_visible()
    expect(search(page, site, "<script>window.ran")).to_contain_text("<script>window.ran = 1</script>")
    assert page.evaluate("window.ran") is None


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
@pytest.mark.parametrize(("word", "passage"), [("top", "The top is at"), ("fast", "Not if it is fast.")])
def test_a_search_spoils_no_prediction_that_it_does_not_lead_past(site, page, word, passage):
    page.goto((site / "search.html").as_uri() + f"?q={word}")
    page.locator("#search-results").get_by_role("link", name="2. Rising").first.click()
    expect(page.locator(":target")).to_contain_text(passage)
    expect(page.get_by_text(passage)).to_be_in_viewport()
    expect(page.get_by_text("It never lands.")).to_be_hidden()


@pytest.mark.slow
@in_a_browser
def test_on_a_phone_nothing_scrolls_sideways_and_wrapped_code_keeps_its_indent(site, page):
    page.set_viewport_size(PHONE)
    page.goto((site / "02_rising.html").as_uri() + "#later")
    overflows = "parts => parts.map((part) => part.scrollWidth > part.clientWidth)"
    assert page.locator("html, #later :is(pre, .table-wrapper)").evaluate_all(overflows) == [False] * 4
    loop, call = (page.locator("#later pre span").get_by_text(word, exact=True).first for word in ("for", "print"))
    rest = page.locator("#later pre span").get_by_text("comes down").last.bounding_box()
    assert loop.bounding_box()["x"] < call.bounding_box()["x"] < rest["x"]
    assert call.bounding_box()["y"] < rest["y"]


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
def test_a_link_leads_past_a_prediction(site, page):
    page.goto((site / "02_rising.html").as_uri() + "#later")
    expect(page.get_by_role("heading", name="Later")).to_be_in_viewport()


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
@pytest.mark.parametrize("left_of_it", [None, "<html>Sign in to this network</html>"], ids=["missing", "not a film"])
def test_a_film_that_fails_to_load_leaves_no_other_picture_under_its_slider(site, page, tmp_path, left_of_it):
    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    for film in tmp_path.glob("films/*"):
        film.unlink()
        if left_of_it:
            film.write_text(f"/* {left_of_it} */")
    page.goto((tmp_path / "03_coasting.html").as_uri())
    slider, poster, picture = page.get_by_label("red"), page.locator(".poster"), page.locator(".picture")
    failure = page.get_by_text("This film could not be loaded.")
    slider.scroll_into_view_if_needed()
    expect(failure).to_be_visible()
    expect(poster).to_be_visible()  # it is of this very setting
    slider.fill("1")
    expect(poster).to_be_hidden()

    shutil.copytree(site / "films", tmp_path / "films", dirs_exist_ok=True)
    page.get_by_role("button", name="Try again").click()
    expect(picture).to_be_visible()
    expect(failure).to_be_hidden()

    shutil.rmtree(tmp_path / "films")
    slider.fill("0")
    expect(failure).to_be_visible()
    expect(picture).to_be_hidden()
    slider.fill("1")
    expect(picture).to_be_visible()
    expect(picture).to_have_css("opacity", "1")


@pytest.mark.slow
def test_a_poster_shows_the_stop_at_which_its_slider_starts(site):
    figure = parsed(site / "03_coasting.html").figure
    assert figure.output.get_text() == "0"
    assert Image.open(site / figure.img["src"]).convert("RGB").getpixel((1, 1)) == (0, 0, 0)


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
def test_full_screen_on_a_phone_keeps_the_frame_and_the_size_of_the_labels(site, page):
    picture = film_on_a_phone(page, site)
    page.get_by_label("Full screen").click()
    page.wait_for_function("document.querySelector('.picture').clientHeight > 400")
    page.get_by_label("Step forward").click()
    expect(picture).to_have_attribute("data-frame", "6")
    drawn_width = picture.evaluate("picture => parseInt(getComputedStyle(picture).getPropertyValue('--shape'))")
    assert drawn_width <= PHONE["width"]


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
def test_turning_a_phone_keeps_the_frame(site, page):
    picture = film_on_a_phone(page, site)
    page.set_viewport_size({"width": PHONE["height"], "height": PHONE["width"]})
    expect(picture).to_have_attribute("data-version", "2")
    expect(picture).to_have_attribute("data-frame", "5")


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
def test_a_link_in_a_phone_s_contents_lands_on_its_heading_though_a_film_loads_above_it(site, page):
    page.set_viewport_size(PHONE)
    page.goto((site / "03_coasting.html").as_uri())
    page.locator("header .toc-overlay-icon").click()
    page.locator(".toc-tree").get_by_text("Far, far away?").click()
    expect(page.locator("figure.playing .picture")).to_have_attribute("data-frame", "0")
    expect(page.locator(".toc-tree")).not_to_be_in_viewport()
    section = page.locator(":target")
    margin = section.evaluate("section => parseFloat(getComputedStyle(section).scrollMarginTop)")
    assert section.bounding_box()["y"] == pytest.approx(margin, abs=2)


@pytest.mark.sweep
@pytest.mark.slow
@in_a_browser
def test_printed_text_keeps_its_colors(site, page):
    page.goto((site / "03_coasting.html").as_uri())
    expect(page.locator("pre.output")).to_have_text("Mars and <Neptune>")
    colors = page.locator("pre.output span").evaluate_all("spans => spans.map((span) => getComputedStyle(span).color)")
    mars, neptune = ([int(part) for part in re.findall(r"\d+", color)] for color in colors)
    assert mars[0] > 2 * max(mars[1:]) and neptune == [0, 0, 255]


@pytest.mark.slow
def test_an_online_diagram_is_a_published_file_and_no_part_of_a_student_s_answer(course):
    cells = nbformat.read(course / "online" / "exercises" / "01_falling.ipynb", 4).cells
    (source,) = [cell.source for cell in cells if "A stone falls." in cell.source]
    path = re.search(r'src="https://raw.githubusercontent.com/you/mine/main/(.+?)"', source)[1]
    assert Image.open(course / "online" / path).format == "PNG"
    assert not any("attachments" in cell for cell in cells)
    sheet = Plan(course).course.sheets["01_falling"]
    assert prose_of(course / "online" / "exercises" / "01_falling.ipynb", sheet) == ({"written": ""}, "", "")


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
    assert found == 21


def test_formulas_on_one_line_are_parted_only_where_each_is_whole():
    assert formulas._side_by_side(r"a = 1 \qquad b = \frac{1}{2}") == ["a = 1", r"b = \frac{1}{2}"]
    for whole in (r"\left( a \qquad b \right)", r"\frac{a \qquad b}{2}", r"\begin{cases} a \qquad b \end{cases}"):
        assert formulas._side_by_side(whole) == [whole]


@pytest.mark.slow
@in_a_browser
def test_the_contents_say_why_they_are_short_and_a_link_from_elsewhere_shows_all_of_its_section(site, page):
    page.goto((site / "02_rising.html").as_uri())
    assert "More sections" in page.locator(".toc-tree").evaluate("(it) => getComputedStyle(it, '::after').content")
    expect(page.get_by_text("It never lands.")).to_be_hidden()
    page.goto((site / "index.html").as_uri())
    page.goto((site / "02_rising.html").as_uri() + "#the-cannon")
    expect(page.get_by_text("It never lands.")).to_be_visible()
