"""A page's id, the course's key and a verdict's status, as files and notebooks store them."""

import json

import nbformat
import pytest

from orbitlab import my_progress
from orbitlab_teach.building.diagrams import Diagram, diagram_in
from orbitlab_teach.checks.key import Key
from orbitlab_teach.places import KEY, PageId
from orbitlab_teach.site.pages import as_markdown
from tests.tools import material


@pytest.mark.parametrize(
    ("text", "number", "topic"),
    [("04_atan2", 4, "atan2"), ("00_start_here", 0, "start_here"), ("python_primer", None, "python_primer")],
)
def test_a_page_s_id_has_a_number_and_a_topic_and_is_stored_as_its_text(text, number, topic):
    page = PageId(text)
    assert (page.number, page.topic) == (number, topic)
    assert json.dumps(PageId.of(number, topic)) == f'"{text}"'


def test_a_key_is_written_just_as_it_was_read():
    stored = json.loads((material() / KEY).read_bytes())
    assert json.dumps(Key.from_json(stored).as_json()) == json.dumps(stored)


def test_a_diagram_s_description_survives_its_notebook():
    diagram = Diagram("a.png", 'Ann\'s "x" < y')
    text = diagram.html("attachment:a.png")
    assert text == '<img src="attachment:a.png" width="620" alt="Ann&#x27;s &quot;x&quot; &lt; y">'
    assert diagram_in(text) == diagram


@pytest.mark.parametrize(
    ("text", "metadata", "right"),
    [("Correct.", {"verdict": "right"}, 1), ("Right.", {"verdict": "wrong"}, 0), ("Right.", {}, 1)],
)
def test_a_saved_verdict_counts_by_its_status_or_if_it_has_none_by_its_words(
    tmp_path, monkeypatch, text, metadata, right
):
    output = nbformat.v4.new_output("display_data", {"text/plain": text}, metadata=metadata)
    cell = nbformat.v4.new_code_cell("check(direction)", outputs=[output])
    (tmp_path / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "notebooks" / "mine.ipynb")
    monkeypatch.chdir(tmp_path / "notebooks")
    assert sum(page.right for page in my_progress().pages) == right


@pytest.mark.parametrize(
    ("code", "is_shown"),
    [
        ('from orbitlab import predict\n\npredict("it")', False),
        ('push = checked("push")', False),
        ('from orbitlab import Body, predict\n\npredict("it")', True),
        ('print("check(it)")', True),
    ],
)
def test_the_site_hides_only_a_cell_that_is_all_for_a_kernel(tmp_path, code, is_shown):
    cells = [nbformat.v4.new_markdown_cell("# Title"), nbformat.v4.new_code_cell(code)]
    page = as_markdown(nbformat.v4.new_notebook(cells=cells), "notebooks/01_a.ipynb", pictures=tmp_path, notice="")
    assert (code in page) == is_shown
