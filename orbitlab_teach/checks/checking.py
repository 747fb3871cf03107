"""check() and checked(): a verdict on an answer, shown in the student's notebook."""

import os
from functools import partial
from types import FrameType
from typing import Any

from _orbitlab_base import validation
from _orbitlab_base.shell import in_notebook, running_shell

from ..statements import used_by
from . import logbook, scenes, stills
from .courses import Course, courses_here
from .diagnosis.investigating import investigate
from .diagnosis.source import source_of
from .judging import judge
from .leftovers import watcher_of
from .plain import plain
from .result import Result
from .running import observe
from .short_questions import ShortQuestion
from .stand_in import stand_in, students_version
from .subject import Subject
from .trials import Exercise
from .using import STUDENT_ID


def check(subject: Subject, answer: Any, caller: FrameType) -> Result:
    """Try an exercise's function or class on many inputs, and show the verdict. Its name says which it is."""
    exercise = None
    if question := _question_named(subject, answer, caller):
        if not os.environ.get("NBGRADER_EXECUTION"):  # even beside the author's key, it is as students see it
            question = question.as_handed_out()
        result = question.verdict(plain(answer, subject, large=0, room=100), caller.f_globals.get(STUDENT_ID))
    elif callable(answer):
        result, exercise = _verdict(subject, _name_of(subject, answer, caller), answer, caller.f_globals)
    else:
        example = f"check({subject.example_exercise})"
        advice = f"Give check the function itself, as in {example}, without calling it."
        result = Result("error", f"{advice} For a number or a letter, give the name of its variable.")
    result.show()
    _show_scene(exercise, students_version(answer), result)
    if not result.passed and os.environ.get("NBGRADER_EXECUTION"):
        raise AssertionError(result.message)  # nbgrader gives full marks to any cell that does not raise
    return result


def checked(subject: Subject, name: str, caller: FrameType) -> Any:
    """Check a lesson's step, and return it if it is right. If not, return the course's, so that the lesson goes on.

    It takes a name, since a step with a syntax error is never defined at all.
    """
    if not isinstance(name, str):
        step = subject.example_step
        raise TypeError(f'Give checked the name of the step in quotes, as in {step} = checked("{step}").')
    notebook = caller.f_globals
    answer = students_version(notebook.get(name))
    result, exercise = _verdict(subject, name, notebook.get(name), notebook)
    code = "" if result.passed else _course_answer(subject, name)
    if code:
        result.add_aside(f"Until yours is right, the cells below use the course's {name}.")
    result.show()
    _show_scene(exercise, answer, result)
    return stand_in(name, code, notebook, answer) if code else answer


def _show_scene(exercise: Exercise | None, answer: Any, result: Result) -> None:
    """This comes after the verdict's words, so that they do not wait for it."""
    if not (exercise and exercise.subject.scenery and in_notebook() and scenes.deserves_a_scene(result)):
        return
    if found := scenes.plainest(exercise.subject, exercise.scenes(), answer):
        from .offering import Offer

        still = stills.still_of(found)
        caption = stills.caption_of(still)
        make_player = partial(exercise.subject.scenery.play, found, *stills.frame_of(found), caption)
        Offer(str(stills.drawn(still)), caption, make_player)


def _course_answer(subject: Subject, name: str) -> str:
    for course in courses_here(subject):
        if name in course.key.exercises and (code := course.key.exercises[name].get("answer")):
            return code
    return ""


def _names_for(answer: Any, caller: FrameType) -> list[str]:
    """Those that it goes by in the caller's code."""
    visible = {**caller.f_globals, **caller.f_locals}
    written = (*caller.f_code.co_names, *caller.f_code.co_varnames)
    return [name for name in written if name in visible and visible[name] is answer]


def _question_named(subject: Subject, answer: Any, caller: FrameType) -> ShortQuestion | None:
    names = _names_for(answer, caller)
    for course in courses_here(subject):
        if known := [name for name in names if course.key.scores(name)]:
            return course.key.short_questions.get(known[0])
    return None


def _name_of(subject: Subject, answer: Any, caller: FrameType) -> str:
    """Which exercise an answer is for. A lambda's or an alias's __name__ does not say, but the caller's code does."""
    own = getattr(answer, "__name__", type(answer).__name__)
    known = {name for course in courses_here(subject) for name in course.exercise_names}
    exercises = [name for name in _names_for(answer, caller) if name in known]
    return exercises[0] if exercises and own not in exercises else own


def _verdict(subject: Subject, name: str, given: Any, notebook: dict[str, Any]) -> tuple[Result, Exercise | None]:
    """Judge the student's own version, even if `given` is its stand-in, and write the verdict in their logbook."""
    answer = students_version(given)
    has_stand_in = answer is not given and notebook.get(name) is given
    if has_stand_in:
        notebook[name] = answer  # or a function that calls itself would reach the course's
    try:
        result, exercise = _judge_by_name(subject, name, answer)
    finally:
        if has_stand_in:
            notebook[name] = given
    if in_notebook():
        used = used_by(answer, notebook)
        if exercise and watcher_of(running_shell(), subject).is_checked_again(name, used | {name: answer}):
            result.add_aside(
                f"Python has the same {name}() as at the last check. If you edited it, run its cell first."
            )
        helpers = [helper for helper, value in used.items() if callable(value) and students_version(value) is value]
        logbook.note_verdict(name, result.status, helpers, running_shell().history_manager.input_hist_raw)
    return result, exercise


def _judge_by_name(subject: Subject, name: str, answer: Any) -> tuple[Result, Exercise | None]:
    """The verdict, and the exercise if the answer was run."""
    shell = running_shell()
    if shell and (leftover := watcher_of(shell, subject).leftover_verdict(name, answer)) is not None:
        return leftover, None
    if not callable(answer):
        return Result(
            "not attempted", f"Nothing is named {name} yet. Run its cell, and fix any error shown there."
        ), None
    known: list[str] = []
    for course in courses_here(subject):
        if name in course.exercise_names:
            exercise = course.exercise(name)
            return _judge(course, exercise, answer), exercise
        if any(name in course.sheets[exam].points for exam in course.key.exams):
            return Result("noted", f"This is an exam, so {name} is not checked until you hand it in."), None
        known += course.exercise_names
    advice = "If your instructor wrote it, keep this notebook in the folder that it came in."
    if validation.nearest(name, known):
        advice = f"{validation.suggest(name, known)} {advice}"
    return Result("error", f'No exercise is named "{name}". {advice}'), None


def _judge(course: Course, exercise: Exercise, answer: Any) -> Result:
    trial = exercise.trial(0)
    seen = observe(exercise, answer, trial.cases)
    return judge(exercise, trial, seen, lambda: investigate(exercise, source_of(answer, exercise), seen, course.find))
