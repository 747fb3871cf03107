"""check() and predict() for students, and the parts from which an author declares an exercise."""

import os
import sys
from typing import Any

from .._helpers import validation
from .comparing import words
from .courses import Course, courses_here
from .declaring import exercise, varied
from .diagnosis.investigating import investigate
from .diagnosis.source import source_of
from .judging import judge
from .measured import close_enough
from .mistakes import GENERAL, Mistake
from .predictions import predict
from .result import Result
from .running import observe
from .stand_in import is_stand_in, stand_in
from .trials import Exercise
from .using import RESULT, Spotted, plotted, states

__all__ = [
    "GENERAL",
    "RESULT",
    "Mistake",
    "Result",
    "Spotted",
    "check",
    "checked",
    "close_enough",
    "exercise",
    "plotted",
    "predict",
    "states",
    "varied",
    "words",
]


def check(answer: Any) -> Result:
    """Try an exercise's function or class on many inputs, and show the verdict. Its name says which it is."""
    result = _verdict(answer, getattr(answer, "__name__", None))
    result.show()
    if not result.passed and os.environ.get("NBGRADER_EXECUTION"):
        raise AssertionError(result.message)  # nbgrader gives full marks to any cell that does not raise
    return result


def checked(name: str) -> Any:
    """Check a lesson's step, and return it if it is right. If not, return the course's, so that the lesson goes on.

    It takes a name, since a step with a syntax error is never defined at all.
    """
    if not isinstance(name, str):
        raise TypeError('Give checked the name of the step in quotes, as in push = checked("push").')
    notebook = sys._getframe(1).f_globals
    answer = notebook.get(name)
    undefined = Result("not attempted", f"Nothing is named {name} yet. Run its cell, and mend any error shown there.")
    result = _verdict(answer, name) if callable(answer) else undefined
    found = (course.data["exercises"].get(name, {}).get("answer") for course in courses_here())
    code = "" if result.passed else next(filter(None, found), "")
    if code:
        result.aside = f"Until yours is right, the cells below use the course's {name}."
    result.show()
    return stand_in(name, code, notebook) if code else answer


def _tried(course: Course, found: Exercise, answer: Any) -> Result:
    trial = found.trial(0)
    seen = observe(found, answer, trial.cases)
    return judge(found, trial, seen, lambda: investigate(found, source_of(answer), seen, course.find))


def _verdict(answer: Any, name: str | None) -> Result:
    if not callable(answer) or name is None:
        return Result("error", "Give check the function itself, as in check(direction), without calling it.")
    if is_stand_in(answer):
        return Result(
            "not attempted", f"This is the course's {name}. Run the cell that holds yours, and then this one."
        )
    known: list[str] = []
    for course in courses_here():
        if name in course.exercise_names:
            return _tried(course, course.exercise(name), answer)
        known += course.exercise_names
    advice = "If your instructor wrote it, keep this notebook in the folder that it came in."
    if validation.nearest(name, known):
        advice = f"{validation.suggest(name, known)} {advice}"
    return Result("error", f'No exercise is named "{name}". {advice}')
