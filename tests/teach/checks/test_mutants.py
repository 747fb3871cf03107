"""No wrong answer passes for want of a telling input: each small change to a solution fails, or changes nothing."""

import ast
import copy
import itertools
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from orbitlab import Body
from orbitlab.checks.bodies import situation
from orbitlab_teach.checks.comparing import difference
from orbitlab_teach.checks.diagnosis.copying import Copy
from orbitlab_teach.checks.diagnosis.editing import Editor
from orbitlab_teach.checks.diagnosis.line_edits import leave_gaps
from orbitlab_teach.checks.diagnosis.source import source_of
from orbitlab_teach.checks.diagnosis.watching import watch
from orbitlab_teach.checks.running import values_from
from tests.tools import built_in

from .typed import SHEETS, above, run_cell

COURSE = built_in()
FUEL = 20_000


def stirred(value, rng):
    """Bodies get a radius, and numbers come off any boundary."""
    if isinstance(value, list):
        return [stirred(item, rng) for item in value]
    if isinstance(value, Body):
        value = copy.copy(value)
        value.radius = value.radius or 0.3
        for field in ("mass", "x", "y", "vx", "vy", "radius"):
            setattr(value, field, stirred(getattr(value, field), rng))
    return value * rng.uniform(0.97, 1.03) if isinstance(value, float) else value


def agrees(exercise, mutants, edit, case, rights):
    try:
        answer = mutants.answer([edit])
        mutants.refuel(FUEL)
        values = values_from(exercise, answer, case)
    except Exception:
        return [False] * len(rights)
    return [difference(exercise, values, right) is None for right in rights]


@pytest.mark.sample("star_mass", "gravity_force")
@pytest.mark.parametrize("name", [name for name in COURSE.exercise_names if not COURSE.exercise(name).simulates])
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_every_mutant_that_changes_a_result_fails(name):
    exercise, declaration, rng = COURSE.exercise(name), COURSE.declaration(name), Random(1)
    trial = exercise.trial(0)
    wider = [case for seed in (1, 2, 3) for case in exercise.unseen(seed).cases]
    wider += [{key: stirred(value, rng) for key, value in case.items()} for case in wider]
    methods = [declaration.solution, *(version.function for version in declaration.alternatives)]
    rights = [[declaration.gives(method, case) for method in methods] for case in wider]

    source = source_of(above(name)[name], exercise)
    leave_gaps(source.tree)
    editor = Editor(source.tree, watch(exercise, Copy(source), trial.cases, FUEL), range(len(source.lines) + 1))
    edits = editor.likely() + editor.less_likely(lambda values: [True] * len(values))
    mutants = Copy(source, edits)
    assert len(edits) > (50 if name in SHEETS else 10)

    escaped = []
    for edit in edits:
        left = np.ones(len(methods), bool)
        for k, case in enumerate(trial.cases):
            left &= agrees(exercise, mutants, edit, case, [method[k] for method in trial.methods])
            if not left.any():
                break
        for case, right in zip(wider, rights, strict=True) if left.any() else ():
            if None not in right and not (left & agrees(exercise, mutants, edit, case, right)).any():
                changes = [f"{ast.unparse(old)} -> {ast.unparse(new)}" for old, new in edit.changes.items()]
                escaped.append(f"{changes}\n{situation(case)}")
                break
    assert not escaped, "\n".join(escaped[:6])


@pytest.mark.parametrize("paused_at", range(1, 8))
def test_one_pause_does_not_end_a_run_but_slow_steps_do(paused_at, monkeypatch):
    names = run_cell("def total():\n    t = 0\n    for k in range(50):\n        t += k\n    return t\n", {})
    copied = Copy(source_of(names["total"], built_in().exercise("direction")))

    def run(times):
        answer = copied.answer()
        with monkeypatch.context() as patch:
            patch.setattr("orbitlab_teach.checks.diagnosis.copying.time", SimpleNamespace(perf_counter=times.__next__))
            copied.refuel(FUEL)
            return answer()

    assert run(itertools.chain([0] * paused_at, itertools.repeat(60))) == 1225
    with pytest.raises(StopIteration):
        run(itertools.count(0, 0.02))
