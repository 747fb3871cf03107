"""The commands in docs/updating.md, against a repository that stands in for ours."""

import re
import shlex
import shutil
import subprocess

import pytest

from orbitlab.__main__ import main
from tests.tools import Plan

from ..grading.handins import ROOT, lay_out
from .small_course import write

GUIDE = (ROOT / "docs/updating.md").read_text(encoding="utf-8")
(PULL, UPDATE, BUILD), (SHOW, UNDO) = (block.splitlines() for block in re.findall(r"```sh\n(.*?)```", GUIDE, re.S))

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")


def git(folder, *arguments):
    author = ["-c", "user.name=Us", "-c", "user.email=us@localhost", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *author, *arguments], cwd=folder, text=True)


def run(*lines):
    for line in lines:
        program, *arguments = shlex.split(line)
        if program == "git":
            print(git(".", *arguments))
        else:
            main(arguments)


def change(root, file, old, new):
    path = root / "course" / file
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def publish(ours):
    git(ours, "add", "--all")
    git(ours, "commit", "-m", "Correct the course")


def correct(ours, *edit):
    change(ours, *edit)
    publish(ours)


def text(root, file):
    return (root / "course" / file).read_text(encoding="utf-8")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def ours(tmp_path):
    files = {"pyproject.toml": "", "course/editions.jsonl": "", "course/files/stone.png": b"\0ours"}
    root = lay_out(write(tmp_path / "ours"), files)
    git(root, "init")
    publish(root)
    correct(root, "coasting.md", "How far?", "How very far?")
    return root


@pytest.fixture
def mine(ours, tmp_path, monkeypatch):
    git(tmp_path, "clone", "ours", "clone")
    monkeypatch.chdir(tmp_path / "clone")
    run("orbitlab new ../my-course")
    return tmp_path / "my-course"


def test_a_correction_joins_my_edits_and_my_settings_and_editions_are_left_alone(ours, mine, capsys):
    change(mine, "falling.md", "How long does it take?", "My own question?")
    change(mine, "course.toml", '"rising", "coasting"', '"coasting", "rising"')
    lay_out(mine, {"course/editions.jsonl": "mine\n", "course/exam.md": "# Secret", "notebooks/a.ipynb": "mine"})
    lay_out(ours, {"course/editions.jsonl": "ours\n", "course/landing.md": "# Landing", "notebooks/a.ipynb": "ours"})
    change(ours, "course.toml", '"coasting"]', '"coasting", "landing"]')
    correct(ours, "falling.md", "The mass cancels.", "The mass drops out.")
    before = contents(mine)
    run(PULL, UPDATE)
    assert "My own question?" in text(mine, "falling.md") and "The mass drops out." in text(mine, "falling.md")
    assert [path.name for path in before if path.read_bytes() != before[path]] == ["falling.md"]
    assert text(mine, "landing.md") == "# Landing"
    assert '+all = ["falling", "rising", "coasting", "landing"]' in capsys.readouterr().out


@pytest.mark.sweep
@pytest.mark.slow
def test_the_three_commands_bring_a_corrected_sheet_and_keep_its_earlier_edition(ours, mine):
    run(BUILD)
    editions = text(mine, "editions.jsonl")
    correct(ours, "falling.sheet.md", "points=3", "points=4")
    run(PULL, UPDATE, BUILD)
    assert "(4 points)" in (mine / "exercises/01_falling.ipynb").read_text(encoding="utf-8")
    assert text(mine, "editions.jsonl").startswith(editions) and text(mine, "editions.jsonl").count("\n") == 2


@pytest.mark.sweep
def test_a_conflict_is_explained_and_once_settled_does_not_come_back(ours, mine):
    change(mine, "rising.md", "How high?", "Mine?")
    change(ours, "welcome.md", "Welcome", "Hello")
    correct(ours, "rising.md", "How high?", "Ours?")
    with pytest.raises(SystemExit, match="(?s)course/rising.md, line 3: We both changed.*Your version is between"):
        run(PULL, UPDATE)
    assert "<<<<<<< HEAD\n**Mine?**\n=======\n**Ours?**\n>>>>>>> corrections\n" in text(mine, "rising.md")
    for command in (UPDATE, BUILD):
        with pytest.raises(SystemExit, match="course/rising.md, line 3: This marker"):
            run(command)
    lay_out(mine, {"course/rising.md": "# Rising\n\n**Both?**\n"})
    run(UPDATE)
    correct(ours, "welcome.md", "Hello", "Hello again")
    run(PULL, UPDATE)
    assert text(mine, "rising.md") == "# Rising\n\n**Both?**\n" and "Hello again" in text(mine, "welcome.md")


@pytest.mark.sweep
def test_a_conflict_that_has_no_markers_is_explained_and_loses_nothing(ours, mine):
    (mine / "course/rising.md").unlink()
    change(mine, "coasting.md", "very far", "far indeed")
    change(mine, "files/stone.png", "ours", "mine")
    (ours / "course/coasting.md").unlink()
    change(ours, "files/stone.png", "ours", "better")
    correct(ours, "rising.md", "How high?", "Ours?")
    said = "(?s)coasting.md: We removed.*stone.png: .* Yours is kept.*rising.md: You deleted"
    with pytest.raises(SystemExit, match=said):
        run(PULL, UPDATE)
    (mine / "course/rising.md").unlink()
    run(UPDATE)
    assert "far indeed" in text(mine, "coasting.md") and text(mine, "files/stone.png") == "\0mine"
    assert not (mine / "course/rising.md").exists()


@pytest.mark.sweep
@pytest.mark.parametrize("conflicts", [False, True])
def test_an_update_can_be_shown_undone_and_taken_again(conflicts, ours, mine, capsys):
    change(mine, "rising.md" if conflicts else "coasting.md", "How", "Just how")
    correct(ours, "rising.md", "How high?", "Ours?")
    before = contents(mine / "course")
    for _ in range(2):
        if conflicts:
            pytest.raises(SystemExit, run, PULL, UPDATE)
        else:
            run(PULL, UPDATE)
        run(SHOW, UNDO)
        assert "+**Ours?**" in capsys.readouterr().out and contents(mine / "course") == before


@pytest.mark.sweep
def test_undoing_an_update_loses_no_later_edit(ours, mine):
    correct(ours, "rising.md", "How high?", "Ours?")
    run(PULL, UPDATE)
    change(mine, "coasting.md", "How", "Just how")
    run(UNDO)
    assert "Just how" in text(mine, "coasting.md") and "Ours?" not in text(mine, "rising.md")
    run(UPDATE)
    change(mine, "rising.md", "Ours?", "Mine?")
    pytest.raises(subprocess.CalledProcessError, run, UNDO)
    assert "Mine?" in text(mine, "rising.md")


@pytest.mark.sweep
def test_a_course_with_no_note_of_its_origin_misses_no_correction_and_repeats_none(ours, mine):
    (mine / "course/.copied-from").unlink()
    lay_out(mine, {"course/welcome.md": "# My own welcome\n"})
    change(mine, "falling.md", "How long does it take?", "Mine?")
    correct(ours, "falling.md", "The mass cancels.", "First.")
    correct(ours, "falling.md", "More in lesson", "Second, in lesson")
    run(PULL, UPDATE)
    assert all(words in text(mine, "falling.md") for words in ("Mine?", "First.", "Second,"))
    assert text(mine, "coasting.md") == text(ours, "coasting.md") and text(mine, "welcome.md") == "# My own welcome\n"


@pytest.mark.sweep
def test_windows_line_endings_and_the_users_own_git_settings_make_no_trouble(ours, mine, tmp_path, monkeypatch):
    (mine / "course/.copied-from").unlink()
    for path in mine.glob("course/*.md"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    change(mine, "falling.md", "How long does it take?", "Mine?")
    correct(ours, "falling.md", "The mass cancels.", "Ours.")
    run(PULL)
    lay_out(tmp_path, {".gitconfig": "[core]\nautocrlf = true\n[commit]\ngpgsign = true\n[merge]\nff = only\n"})
    monkeypatch.setenv("HOME", str(tmp_path))
    moved = mine.rename(tmp_path / "physique générale")
    main(["update", str(moved)])
    assert "Mine?" in text(moved, "falling.md") and "Ours." in text(moved, "falling.md")


@pytest.mark.sweep
@pytest.mark.parametrize("top", [".", "course"])
def test_nothing_of_mine_enters_the_clone_or_a_repository_of_my_own(top, ours, mine, tmp_path):
    lay_out(mine, {"course/exam.md": "# Secret"})
    git(mine / top, "init")
    correct(ours, "rising.md", "How high?", "Ours?")
    run(PULL)
    others = [tmp_path / "clone", mine / top / ".git"]
    before = list(map(contents, others))
    run(UPDATE)
    assert "Ours?" in text(mine, "rising.md") and list(map(contents, others)) == before
    assert git(mine, "--git-dir", ".history", "remote") == ""
    assert ".history" not in git(mine / top, "status", "--porcelain")


@pytest.mark.sweep
def test_a_course_inside_the_clone_is_refused(mine):
    with pytest.raises(SystemExit, match="inside the clone"):
        run("orbitlab new private")
    shutil.copytree(mine, "private")
    with pytest.raises(SystemExit, match="inside the clone"):
        run("orbitlab update private")
    with pytest.raises(SystemExit, match="not a course of your own"):
        run("orbitlab update .")


@pytest.mark.sweep
def test_a_clone_that_is_behind_takes_no_correction_back(ours, mine):
    correct(ours, "rising.md", "How high?", "Ours?")
    run(PULL, UPDATE, "git reset --hard HEAD~")
    with pytest.raises(SystemExit, match="Run `git pull`"):
        run(UPDATE)
    assert "Ours?" in text(mine, "rising.md")


@pytest.mark.sweep
def test_a_clone_with_no_earlier_versions_is_refused(ours, mine, tmp_path, monkeypatch):
    correct(ours, "rising.md", "How high?", "Ours?")
    git(tmp_path, "clone", "--depth=1", ours.as_uri(), "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    with pytest.raises(SystemExit, match="git fetch --unshallow"):
        run(UPDATE)
    run("git fetch --unshallow", UPDATE)
    assert "Ours?" in text(mine, "rising.md")


@pytest.mark.parametrize("marker", ["<<<<<<< HEAD", "=======", ">>>>>>> corrections\r"])
@pytest.mark.parametrize("file", ["rising.md", "common/shared.py"])
def test_the_build_stops_at_any_one_marker_with_its_line(file, marker, tmp_path):
    lay_out(write(tmp_path), {f"course/{file}": f"# Rising\n\nMine\n{marker}\nOurs\n"})
    with pytest.raises(ValueError, match=f"course/{file}, line 4: This marker"):
        Plan(tmp_path)


def test_an_underline_is_no_marker(tmp_path):
    write(tmp_path, "rising.md", "**How high?**", "Results\n=======")
    assert Plan(lay_out(tmp_path, {"course/files/table.txt": "t  x\n=======\n"})).notebooks
