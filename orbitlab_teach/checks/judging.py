"""Decides whether an answer is right, from a record of what it did."""

from collections.abc import Callable
from typing import Any

from _orbitlab_base.tracebacks import Line

from . import mistakes
from .diagnosis.findings import Findings
from .explaining import Explainer, crash_verdict, mistake_verdict, pointing_at
from .result import Result
from .running import Seen
from .trials import Exercise, Trial
from .using import RESULT, STUDENT_ID, Spotted, id_aside
from .wording import Case

MUCH_PRINTING = 2000  # characters, above which a student would wonder where their output went


def judge(exercise: Exercise, trial: Trial, seen: list[Seen], investigate: Callable[[], Findings] = Findings) -> Result:
    """Right and wrong are decided by behavior alone. `investigate` is called only to explain a wrong answer."""
    explainer = Explainer(exercise, trial, seen, investigate)
    if (early := explainer.from_how_it_ran()) is not None:
        return early
    if exercise.score:
        verdict = _scored(exercise, exercise.score, trial.cases, seen)
        damage = explainer.from_damage() if verdict.credit else None
        return verdict if damage is None else damage
    follows_a_right_method = any(not explainer.failures(method) for method in trial.methods)
    if not follows_a_right_method:
        return explainer.from_its_results()
    if (damage := explainer.from_damage()) is not None:
        return damage
    printed = seen[-1]["printed"]
    note = f" It also printed {printed:,} characters, which were hidden." if printed > MUCH_PRINTING else ""
    return Result("right", f"{exercise.name} works on all {len(trial.cases)} test inputs.{note}")


def _scored(
    exercise: Exercise, score: Callable[[list[Case], list[Any]], Result], cases: list[Case], seen: list[Seen]
) -> Result:
    for case, one in zip(cases, seen, strict=True):
        if "error" in one:
            return pointing_at(crash_verdict(exercise, case, one), Line(*one.get("line", ())))
    student_id = str(seen[0]["values"][STUDENT_ID]) if exercise.personal else ""
    if student_id:
        cases = [exercise.made_for(student_id)[1]]
    try:
        verdict = score(cases, [one["values"][RESULT] for one in seen])
    except Spotted as spotted:
        more = f" It should {exercise.should}." if spotted.mistake == mistakes.WRONG_SHAPE else ""
        verdict = mistake_verdict(exercise, spotted.mistake, spotted.example, more)
        verdict.partial = spotted.credit
    if not verdict.passed and verdict.section is None:
        verdict.section = exercise.section_for()
    if student_id:
        verdict.student_id = student_id
        verdict.aside = id_aside(student_id, is_settled=verdict.passed)
    return verdict
