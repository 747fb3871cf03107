"""Numeric and choice questions: what an author may write, and the verdict on what a student types."""

from math import inf, nan
from random import Random

import numpy as np
import pytest

from orbitlab import check, my_data
from orbitlab.checks.subject import GRAVITY
from orbitlab_teach.building.questions import choice_question, numeric_question
from orbitlab_teach.checks.plain import plain
from tests.tools import built_in

DROP = numeric_question("drop", "5 * t**2", given={"t": (2, 9)}, wrong=[("10 * t**2", "no half", "Half.")], points=1)
FIXED = numeric_question("fixed", -200, tolerance=0.05, points=1)
OPTIONS = [("wrong", "0.5 m", "No."), ("right", "5 m", "Yes."), ("wrong", "-5 m", "Never.")]
WHICH = choice_question("which", OPTIONS, points=1)


def status(question, value, student_id=None, shown=()):
    return question.verdict(plain(value, GRAVITY, large=0), student_id, shown).status


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([-200, -190, -210.0, np.float32(-201), np.int64(-199), np.array(-200.0), " -2e2 "], "right"),
        ([-189.9, -210.1, 200, 0], "wrong"),
        (["-200 m", (-200, 5), [-200], nan, -inf, "nan", 10**400, None, True, -200j, abs, ""], "error"),
        ([...], "not attempted"),
    ],
)
def test_a_number_is_right_within_its_tolerance_in_any_type(values, expected):
    assert {status(FIXED, value) for value in values} == {expected}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["B", "b", " (B) ", "B.", "b)", "5 m", "B. 5 m", "**B.** 5 m"], "right"),
        (["A", "c", "0.5 m", "-5 m"], "mistake"),
        (["D", "AB", "A or B", "", ["A", "B"], 2, None], "error"),
    ],
)
def test_a_choice_is_one_letter_or_its_text(values, expected):
    assert {status(WHICH, value) for value in values} == {expected}


def test_a_letter_means_the_choice_that_the_students_edition_gave_it():
    earlier = ["5 m.", "-5 m", "Nothing like any of them"]
    assert [status(WHICH, letter, shown=earlier) for letter in "ABC"] == ["right", "mistake", "wrong"]


def test_each_id_has_its_own_numbers_however_it_is_typed():
    times = [DROP.data_for(f"ab{k}") for k in range(100)]
    assert len(set(times)) > 80 and all(2 <= t <= 9 and t == round(t, 2) for t in times)
    assert DROP.data_for(" AB 7") == times[7] and DROP.data_for(1234) == DROP.data_for("1234")
    assert [status(DROP, factor * times[7] ** 2, "AB7") for factor in (5, 10, 7)] == ["right", "mistake", "wrong"]
    assert status(DROP, 5 * times[7] ** 2, "ab8") == "wrong" and status(DROP, 5, None) == "error"


def test_the_numbers_for_an_id_are_the_same_in_every_release():
    assert DROP.data_for("ab1") == round(2 + 7 * Random("drop t ab1").random(), 2)


def test_without_a_self_check_right_and_wrong_get_the_same_words():
    right, wrong = (WHICH.as_handed_out().verdict(letter, None) for letter in "BC")
    assert right.status == "noted" and right.message == wrong.message.replace("is C", "is B")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": 0}, "Say what it is worth"),
        ({"self_check": "no"}, "True or False"),
        ({"name": "long drop"}, "becomes a variable"),
        ({"answer": 0}, "within="),
        ({"answer": "2^3"}, r"\*\* for a power"),
        ({"answer": "sqrt(hieght)", "given": {"height": (1, 9)}}, "hieght"),
        ({"answer": "sqrt(h - 3)", "given": {"h": (1, 9)}}, "with h = "),
        ({"given": {"h": (1, 9)}}, "same answer"),
        ({"given": {"h": (9, 1)}}, "lowest and highest"),
        ({"tolerance": 2}, "share of the answer"),
        ({"wrong": [(4.01, "near", "No.")]}, "within 1% of the right one"),
        ({"wrong": [5]}, "Write each wrong value"),
    ],
)
def test_a_numeric_question_that_could_not_be_scored_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        numeric_question(**{"name": "drop", "answer": 4, "points": 1} | options)


@pytest.mark.parametrize("options", [OPTIONS[:1], OPTIONS[::2], OPTIONS + OPTIONS[:1], [("yes", "a", ""), *OPTIONS]])
def test_a_choice_question_needs_one_right_option_among_different_ones(options):
    with pytest.raises(ValueError, match="option"):
        choice_question("which", options, points=1)


def test_our_practice_questions_agree_with_published_values():
    g_on_mars, days_to_fall, G_redrawn, at_the_top = 3.73, 64.6, 64, "C"
    assert check(g_on_mars) and check(days_to_fall) and check(G_redrawn) and check(at_the_top)
    assert all(each.self_check and not each.points for each in built_in().key.short_questions.values())
    with pytest.raises(ValueError, match="No project or question has data"):
        my_data("g_on_mars", "ab1")
