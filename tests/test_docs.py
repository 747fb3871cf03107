"""The files, links and headings that the docs name exist, and the first week prints what its guide shows."""

import re
import shlex
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from orbitlab.__main__ import main
from orbitlab_teach.grading import isolation

from .teach.grading.handins import set_marks, table

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# The other pages also name what a command writes, such as results/ and report.html.
FOR_MAINTAINERS = [ROOT / "CONTRIBUTING.md", ROOT / "docs/architecture.md"]
SOURCE_FILE = re.compile(r"[\w./-]+\.(py|js|css|toml|yml)|course/[\w./]+\.md")
ANY_PATH = re.compile(r"[\w.-]+/[\w./-]*|[\w.-]+\.(md|html)")
NOT_OURS = {"jupyterhub_config.py", "course/files/", "course/midterm.md"}  # a hub's, and an instructor's
FOLDERS = [".ci", ".github", "_orbitlab_base", "benchmarks", "course", "docs", "tests"]
FOLDERS += ["orbitlab", "orbitlab_player", "orbitlab_teach"]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page, kind):
    return [span for block in blocks(page) for span in block.children or [] if span.type == kind]


def anchors(page):
    """Those that GitHub gives to the page's headings."""
    titles = [blocks(page)[k + 1].content for k, block in enumerate(blocks(page)) if block.type == "heading_open"]
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def leads_somewhere(page, link):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target))


@cache
def project_paths():
    inside = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
    return [path.relative_to(ROOT) for path in [*ROOT.iterdir(), *inside]]


def exists(name):
    """A page may leave off the first folders of a path."""
    parts = Path(name).parts
    return any(path.parts[-len(parts) :] == parts for path in project_paths())


@every_page
def test_every_link_and_picture_leads_to_a_file_and_its_heading(page):
    links = [span.attrs["href"] for span in spans(page, "link_open")]
    pictures = [span.attrs["src"] for span in spans(page, "image")]
    assert [link for link in links + pictures if not leads_somewhere(page, link)] == []


@every_page
def test_every_source_file_that_is_named_exists(page):
    patterns = [SOURCE_FILE, ANY_PATH] if page in FOR_MAINTAINERS else [SOURCE_FILE]
    quoted = {span.content for span in spans(page, "code_inline")} - NOT_OURS
    names = [text for text in quoted if any(pattern.fullmatch(text) for pattern in patterns)]
    assert sorted(name for name in names if not exists(name)) == []


def test_each_file_to_open_is_in_the_folder_that_its_table_names():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    tables = re.findall(r"\| In `(.+)` \| To change.*\n((?:\|.*\n)+)", text)
    assert len(tables) == text.count("To change this") > 0
    paths = [Path(folder, name) for folder, rows in tables for name in re.findall(r"`([\w./]+\.[a-z]+)`", rows)]
    assert [path for path in paths if not (ROOT / path).is_file()] == []


def test_only_the_pages_on_setting_up_go_through_uv_run():
    through_uv = [page.name for page in PAGES if "uv run" in page.read_text(encoding="utf-8")]
    assert through_uv == ["CONTRIBUTING.md", "README.md"]


@pytest.mark.slow
def test_the_first_week_prints_what_the_guide_shows(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "docs/first_week", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    sessions = [block.content for block in blocks(ROOT / "docs/instructors.md") if block.info == "console"]
    grading = [session.removeprefix("$ orbitlab ") for session in sessions if session.startswith("$ orbitlab grade")]
    assert len(grading) == 2
    for session in grading:
        command, shown = session.split("\n", 1)
        main(shlex.split(command) + (["--no-isolation"] if isolation.unavailable() else []))
        assert capsys.readouterr().out.replace("\\", "/") == shown
        students = [row["student"] for row in table(tmp_path / "results" / "marks.csv")]
        set_marks(tmp_path / "results", **dict.fromkeys(students, {"written": "2"}))  # which is the step between
