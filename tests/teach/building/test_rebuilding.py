"""A build does no work twice, misses no change, and reports all the errors that it can."""

import pytest

from orbitlab_teach.building import commands, proof
from orbitlab_teach.building.source import SourceError
from tests.tools import build

from .small_course import FILES, write

pytestmark = [pytest.mark.slow, pytest.mark.sweep]


def must_not_run(*_):
    raise AssertionError("This was done again.")


def test_only_what_has_changed_is_done_again(tmp_path, monkeypatch, capsys):
    build(write(tmp_path))
    summary, handout = capsys.readouterr().out.splitlines()[-1], (tmp_path / "handout.zip").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(commands, "Plan", must_not_run)
        build(tmp_path)
        assert capsys.readouterr().out.strip() == summary
    with monkeypatch.context() as patch:
        patch.setattr(proof, "_prove", must_not_run)
        (tmp_path / "handout.zip").unlink()
        build(tmp_path)
        assert (tmp_path / "handout.zip").read_bytes() == handout
        build(write(tmp_path, "rising.md", "How high?", "How far up?"))
        assert "How far up?" in (tmp_path / "notebooks/02_rising.ipynb").read_text()
    with pytest.raises(SourceError, match="This should pass"):
        build(write(tmp_path, "falling.sheet.md", "** 0.5", "** 0.6"))


def test_two_dead_links_and_two_unproved_exercises_are_reported_together(tmp_path):
    write(tmp_path, "falling.sheet.md", "** 0.5", "** 0.6")
    lesson = FILES["falling.md"].replace("return g * t + 0", "return 1") + "\n[a](files/a.csv) and [b](files/b.csv)\n"
    (tmp_path / "course/falling.md").write_text(lesson)
    with pytest.raises(SourceError) as raised:
        build(tmp_path)
    for words in ('no "files/a.csv"', 'no "files/b.csv"', "same result for every input", "This should pass"):
        assert words in str(raised.value)
    assert not (tmp_path / "notebooks").exists()


def test_each_syntax_error_in_a_file_is_reported(tmp_path):
    cells = "\n```{code-cell} ipython3\nx = (\n```\n\n```{code-cell} ipython3\ndef f:\n```\n"
    with pytest.raises(SourceError, match=r"(?s)rising.md, line 6: SyntaxError.*rising.md, line 10: SyntaxError"):
        build(write(tmp_path, "rising.md", "**\n", f"**\n{cells}"))


def test_a_notebook_with_a_damaged_cell_is_kept_as_somebodys_work(tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/02_rising.ipynb").write_text(
        '{"metadata": {}, "cells": [{"cell_type": "raw", "metadata": {}}]}'
    )
    with pytest.raises(ValueError, match="Someone has worked in notebooks/02_rising.ipynb"):
        build(write(tmp_path))
