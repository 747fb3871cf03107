"""The grader with no child, as the browser edition runs it."""

import pytest

import orbitlab
from orbitlab_teach.grading import supervising
from orbitlab_teach.grading.one_student import grade_one_student
from orbitlab_teach.grading.workers import Limits
from tests.tools import built_in

from .handins import ATAN, RIGHT, lay_out


def results(tmp_path, notebook, **limits):
    path = lay_out(tmp_path, {"ann.ipynb": notebook}) / "ann.ipynb"
    (verdict,) = grade_one_student(path, built_in(), Limits(isolated=False, **limits))
    return verdict


@pytest.mark.slow
@pytest.mark.sweep
def test_it_gives_a_childs_verdicts_and_leaves_the_package_as_it_was(tmp_path):
    check = orbitlab.check
    assert results(tmp_path, ATAN, in_process=True).results == results(tmp_path, ATAN).results
    assert orbitlab.check is check


@pytest.mark.slow
@pytest.mark.sweep
def test_an_endless_cell_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(supervising, "STATEMENT_SECONDS", 1)
    verdict = results(tmp_path, RIGHT.replace("def direction", "while True: pass\\ndef direction", 1), in_process=True)
    assert verdict.score == 10 and "ran out of time, and was left out" in verdict.notes[0]
