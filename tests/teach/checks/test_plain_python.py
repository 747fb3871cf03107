"""Exercises on ordinary Python. Each verdict is the same from the key as from a handout, through JSON."""

import json
from functools import cache

import pytest

from orbitlab.checks.subject import GRAVITY
from orbitlab_teach.building import proof
from orbitlab_teach.checks import recorded
from orbitlab_teach.checks.judging import judge
from orbitlab_teach.checks.running import observe
from orbitlab_teach.checks.stand_in import stand_in

from .typed import course_of, run_cell

IMPORTS = """
import math, statistics
import numpy as np
from collections import Counter
from dataclasses import dataclass
from functools import partial
from orbitlab import Body, System
@dataclass
class Box:
    size: float
class Bag:
    def __init__(self, **held):
        vars(self).update(held)
"""
LISTS = "[{'xs': xs, 'ys': [7]} for xs in ([3, 1, 2], [], [5, 4], [9, 8, 7, 6, 5, 4, 3, 2, 1, 0])]"
BODIES = "[{'xs': [Body('A', mass, 1, 2)], 'ys': [7]} for mass in (2, 3)]"


@cache
def built(solution, options="", inputs=LISTS, below=""):
    """The exercise f(xs, ys), proved: as the key has it, and as a handout does."""
    cell = (
        f"{IMPORTS}@exercise(inputs=lambda rng: {inputs}, {options})\n"
        f"def f(xs, ys):\n    ### BEGIN SOLUTION\n    {solution}\n    ### END SOLUTION\n{below}"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(proof, "SEEDS_FOR_SOLUTIONS", 1)  # these inputs are the same on every seed
        patch.setattr(proof, "SEEDS", (0,))
        plan = course_of([cell])
        proof.prove(plan, "f")
    key = plan.course.exercise("f")
    return key, through_json([plan.course.description("f"), recorded.record(key.trial(0), GRAVITY)])


def through_json(value):
    return json.loads(json.dumps(value))


def verdict(exercise, answer, above=""):
    key, (description, trial) = exercise
    f = run_cell(f"{IMPORTS}{above}\ndef f(xs, ys):\n    {answer}", {"__name__": "__main__", "stand_in": stand_in})["f"]
    handout, trial = recorded.from_description(description, GRAVITY), recorded.replay(trial, GRAVITY)
    handout.trial = lambda seed: trial
    result = judge(key, key.trial(0), observe(key, f, key.trial(0).cases))
    assert judge(handout, trial, through_json(observe(handout, f, trial.cases))).message == result.message
    return result


@pytest.mark.parametrize(
    ("solution", "right", "wrong", "shown"),
    [
        ("{x: 1 for x in xs}", "Counter(xs[::-1])", "{x: 2 for x in xs}", "should be {1: 1, 2: 1, 3: 1}"),
        ("{x: 1e12 for x in xs}", "dict.fromkeys(xs, 10**12)", "{-x: 1e12 for x in xs}", "{-3: 1e+12,"),
        ("set(xs)", "frozenset(xs[::-1])", "set(xs[1:])", "gives {1, 2}, and it should be {1, 2, 3}"),
        ("[[[[{'a': xs}]]]]", "[[[({'a': tuple(xs)},)]]]", "[[[[{'a': xs[1:]}]]]]", "{'a': [3, 1, 2]}"),
        ("[Body('A', 1e30, x) for x in xs]", "[Body('A', 1e30, x, 1e-16) for x in xs]",
         "[Body('A', 1e30, -x) for x in xs]", "x=-3"),
        ("System([], G=len(xs))", "System((), len(xs))", "System([], G=1)", "G=3"),
        ("Box(len(xs))", "Box(len(xs) + 0.0)", "Box(0)", "Box(size=0), and it should be Box(size=3)"),
        ("Bag(n=len(xs))", "Bag(n=len(xs), spare=1)", "Bag(m=len(xs))", "Bag(n=3)"),
        ("'a' * 900 + str(xs)", "f'{\"a\" * 900}{xs}'", "'a' * 900", "aaa[3, 1, 2]'"),
        ("3**50 + len(xs)", "len(xs) + 3**50", "float(3**50 + len(xs))", "717897987691852588770252"),
        ("[10**9, len(xs)]", "[1e9, len(xs)]", "[10**9, 2]", "[1000000000, 3]"),
        ("10**400 + len(xs)", "len(xs) + 10**400", "10**400", "0003."),
        ("xs[0] if xs else None", "next(iter(xs), None)", "xs[0] if xs else 0", "gives 0, and it should be None"),
        ("len(xs) > 2", "int(len(xs) > 2)", "len(xs) > 2 or None", "is None"),
        ("len(xs) / 7", "len(xs) * (1 / 7)", "len(xs) / 7.000001", "0.428571367, and it should be 0.428571429"),
        ("xs[:2]", "tuple(xs[:2])", "xs[1:3]", "gives [1, 2], and it should be [3, 1]"),
        ("[(x,) for x in xs]", "zip(xs)", "[(x or 1,) for x in xs]", "(2,), (1,), (1,)], and"),
    ],
)  # fmt: skip
def test_a_result_is_compared_in_full_and_shown_with_its_difference(solution, right, wrong, shown):
    exercise = built(f"return {solution}")
    assert verdict(exercise, f"return {right}").passed
    result = verdict(exercise, f"return {wrong}")
    assert not result.passed and shown in result.example


@pytest.mark.parametrize(
    "xs",
    ["()", "(1,)", "[1, 2]", str(list(range(12))), "{1, 2}", "set()", "{'a': (1, 2)}", "2.0", "1.000001",
     "0.30000000000000004", "[0.123456789012345, 0.123456789012399]", "'0.123456789012345'", "np.array([1, 2])"],
)  # fmt: skip
def test_an_input_is_shown_as_the_python_that_it_is(xs):
    exercise = built("return ys", inputs=f"[{{'xs': {xs}, 'ys': ys}} for ys in (1, 2)]")
    assert verdict(exercise, "return 0").example.startswith(f"With xs = {xs}, ys = 1\n")


def test_every_argument_named_in_changes_is_judged_and_so_is_the_result():
    exercise = built("ys += xs; xs.clear(); return len(ys)", "changes=['xs', 'ys']")
    assert verdict(exercise, "ys.extend(xs); del xs[:]; return len(ys)").passed
    assert "xs after the call is [3, 1, 2], and it should be []" in verdict(exercise, "ys += xs; return 4").example
    assert "ys after the call is [7]," in verdict(exercise, "xs.clear(); return 4").example
    assert not verdict(exercise, "ys += xs; xs.clear()").passed


def test_what_an_answer_returns_is_ignored_if_the_solution_only_changes():
    exercise = built("xs.sort()", "changes=['xs']")
    assert verdict(exercise, "xs.sort(); return xs").passed and not verdict(exercise, "return sorted(xs)").passed
    assert verdict(exercise, "xs.sort(); ys.clear()").mistake == "changes-input"


def test_a_change_to_a_body_that_is_not_a_move_is_judged():
    exercise = built("xs[0].x += xs[0].mass; xs[0].mass *= 2", "changes=['xs']", BODIES)
    assert "mass=4" in verdict(exercise, "xs[0].x += xs[0].mass").example


def test_only_may_change_lets_an_answer_sort_its_list():
    answer = "xs.sort(); return xs[:2]"
    assert verdict(built("return sorted(xs)[:2]"), answer).mistake == "changes-input"
    assert verdict(built("return sorted(xs)[:2]", "may_change=['xs']"), answer).passed


def test_a_dict_that_is_put_back_in_another_order_is_not_spoiled():
    exercise = built("return ys", inputs="[{'xs': {'a': 1, 'b': 2}, 'ys': ys} for ys in (1, 2)]")
    assert verdict(exercise, "xs['a'] = xs.pop('a'); return ys").passed


FORBID = "forbid=[sorted, max, list.sort, str.join, reversed, math.hypot, np.mean, np.hypot, statistics.median]"


@pytest.mark.parametrize(
    ("above", "line", "name"),
    [
        ("", "sorted(xs)", "sorted"),
        ("", "list(map(sorted, [xs]))", "sorted"),
        ("", "min([ys], key=max)", "max"),
        ("tidy = sorted", "list(map(tidy, [xs]))", "sorted"),
        ("tidy = partial(sorted, reverse=True)", "tidy(xs)", "sorted"),
        ("", "xs[:].sort()", "list.sort"),
        ("", "list(map(list.sort, [xs[:]]))", "list.sort"),
        ("", "list(map(' '.join, ['ab']))", "str.join"),
        ("", "reversed(xs)", "reversed"),
        ("", "from math import hypot as h; list(map(h, xs))", "math.hypot"),
        ("", "np.apply_along_axis(np.mean, 0, ys)", "numpy.mean"),
        ("", "np.hypot(3, 4)", "numpy.hypot"),
        ("", "statistics.median(ys)", "statistics.median"),
        ("", "yield sorted(xs)", "sorted"),
        ("", "eval('sorted(xs)')", "sorted"),
        ("", "exec('list(map(sorted, [xs]))', {'xs': xs})", "sorted"),
        ("tidy = eval('lambda xs: reversed(xs)')", "tidy(xs)", "reversed"),
    ],
)
def test_a_forbidden_function_is_named_at_its_line_however_it_is_reached(above, line, name):
    result = verdict(built("return len(xs)", FORBID), f"{line}\n    return len(xs)", above)
    assert (result.mistake, result.line) == ("forbidden", line) and f"uses {name}," in result.advice


@pytest.mark.parametrize(
    ("above", "line"),
    [
        ("", "statistics.median_low(ys); Counter(xs).most_common(); np.median(ys)"),
        ("", "max = 0; max += 1"),
        ("def sorted(xs): return xs", "sorted(xs)"),
        ("", "np.array(xs).sort()"),
        ("", "eval('statistics.median_low(ys)')"),
        ("from collections import namedtuple", "namedtuple('Pair', 'x y')(1, 2)"),
        ("g = stand_in('g', 'def g(xs): return sorted(xs)', {}, None)", "g(xs)"),
    ],
)
def test_a_librarys_own_call_or_a_namesake_is_not_forbidden(above, line):
    assert verdict(built("return len(xs)", FORBID), f"{line}; return len(xs)", above).passed


@pytest.mark.parametrize(
    ("solution", "options", "below", "words"),
    [
        ("xs.sort()", "changes=['xss']", "", 'named "xss".*Did you mean "xs"'),
        ("return xs", "may_change=['yss']", "", 'named "yss"'),
        ("xs.sort()", "changes=['xs'], may_change=['xs']", "", "once"),
        ("xs.sort(); return xs", "", "", "changes xs.*may_change"),
        ("return sorted(xs)", "", "@f.right\ndef g(xs, ys): xs.sort(); return xs", "changes xs.*may_change"),
        ("return sorted(xs)", "forbid=[sorted]", "", "uses sorted"),
        ("return xs", "forbid=['sorted']", "", "functions themselves"),
        ("return xs", "forbid=[set]", "", "own syntax"),
        ("return xs", "forbid=[Bag]", "", "could not import"),
        ("return xs", "forbid=[sorted], simulates=True", "", "cannot be enforced"),
        ("return [xs, lambda: 1]", "", "", "holds a function"),
        ("return Bag(_xs=xs)", "", "", "private attribute _xs"),
        ("bag = Bag(xs=xs); bag.me = bag; return bag", "", "", "inside itself"),
    ],
)
def test_the_build_refuses_what_it_cannot_compare_or_enforce(solution, options, below, words):
    with pytest.raises(ValueError, match=f"(?s){words}"):
        built(solution, options, below=below)


def test_a_handout_that_recorded_only_part_of_a_result_still_passes_a_right_answer():
    solution = "return [str(xs) + 'a' * 300, Box(1)]"
    key, (description, trial) = built(solution)
    cut = [[{"the result": [values["the result"][0][:200], {"kind": "Box"}]} for values in trial["methods"][0]]]
    early = {name: value for name, value in description.items() if name not in ("brackets", "changing")}
    assert verdict((key, (early, trial | {"methods": cut})), solution).passed
