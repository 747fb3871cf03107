"""Lessons are tagged as slides, and keep their words and their edition."""

import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup

from orbitlab_teach.editions import digest, edition, is_as_built
from orbitlab_teach.site.pages import as_markdown
from tests.tools import Plan

from ..grading.handins import ROOT
from .small_course import write

SECTIONS = "Up.\n\n## Higher\n\n```python\n# no heading\n```\n\n### Highest\n\nDown."


def rising(root, text):
    return Plan(write(root, "rising.md", "**How high?**", text)).notebooks["notebooks/02_rising.ipynb"].notebook


def slides_of(notebook):
    """The texts of the cells on each."""
    slides = []
    for cell in notebook.cells:
        if cell.metadata.slideshow.slide_type != "-":
            slides.append([])
        slides[-1].append(cell.source)
    return slides


def test_a_heading_in_the_middle_of_a_cell_begins_a_slide_and_makes_no_new_edition(tmp_path):
    notebook = rising(tmp_path, SECTIONS)
    nbformat.validate(notebook)
    texts = [cell.source for cell in notebook.cells]
    assert [text.split("\n")[0] for text in texts] == ["# 2. Rising", "## Higher", "### Highest"]
    assert [cell.metadata.slideshow.slide_type for cell in notebook.cells] == ["slide"] * 3
    assert is_as_built(notebook) and edition(notebook) == digest(["\n\n".join(texts)])
    notebook.cells[1].source += " My note."
    assert not is_as_built(notebook)


def test_a_fold_with_a_heading_in_it_stays_in_one_cell(tmp_path):
    assert len(rising(tmp_path, "<details><summary>Why</summary>\n\n## Because\n\n</details>").cells) == 1


def test_the_site_has_each_word_of_a_divided_cell_once(tmp_path):
    notebook = rising(tmp_path, "<site>Look.</site>\n\n## Higher\n\n<notebook>Run.</notebook> Think.")
    page = as_markdown(notebook, "notebooks/02_rising.ipynb", pictures=tmp_path, notice="")
    assert [page.count(word) for word in ("Look.", "## Higher", "Run.", "Think.")] == [1, 1, 0, 1]


def test_a_long_section_runs_over_several_slides(tmp_path):
    slides = slides_of(rising(tmp_path, "\n\n+++\n\n".join(["Some words. " * 40] * 12)))
    assert len(slides) > 2 and all(2 <= len(cells) <= 4 for cells in slides[:-1])


def test_a_prediction_ends_its_slide_and_a_sheet_has_none(tmp_path):
    notebooks = Plan(write(tmp_path)).notebooks
    for path in ("notebooks/01_falling.ipynb", "solutions/01_falling_lesson.ipynb"):
        _, question, answer = slides_of(notebooks[path].notebook)
        assert question[-1].endswith('predict("stones")') and "def fall_speed" in answer[0]
    for path in ("exercises/01_falling.ipynb", "solutions/01_falling.ipynb"):
        assert not any("slideshow" in cell.metadata for cell in notebooks[path].notebook.cells)


@pytest.mark.sweep
def test_nothing_follows_any_of_our_questions_on_its_slide():
    lessons = [planned.notebook for path, planned in Plan(ROOT).notebooks.items() if path.startswith("notebooks/")]
    slides = ["\n".join(cells).split("\n") for lesson in lessons for cells in slides_of(lesson)]
    asked = [(line, lines[-1]) for lines in slides for line in lines if line.startswith(("predict(", "sketch("))]
    assert len(asked) > 50 and all(line == last for line, last in asked)


@pytest.mark.sweep
@pytest.mark.slow
def test_nbconvert_with_our_settings_makes_the_slides_and_finds_their_pictures(tmp_path):
    notebook = rising(tmp_path, SECTIONS)
    notebook.cells[1].source += '\n\n![A stone](files/stone.png)\n\n<img src="attachment:drawn.png">'
    notebook.cells[1].attachments = {"drawn.png": {"image/png": "AAAA"}}
    nbformat.write(notebook, tmp_path / "rising.ipynb")
    options = ["--to", "slides", "--config", "docs/slide_settings.py", tmp_path / "rising.ipynb"]
    subprocess.run([sys.executable, "-m", "nbconvert", *options], cwd=ROOT, check=True)
    page = BeautifulSoup((tmp_path / "rising.slides.html").read_text(encoding="utf-8"), "html.parser")
    photo, diagram = (picture["src"] for picture in page.select("img"))
    assert len(page.select("section section")) == 3 and "overflow: hidden auto" in str(page)
    assert photo == "files/stone.png" and (tmp_path / diagram).is_file()
