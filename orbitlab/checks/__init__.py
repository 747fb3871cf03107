"""check() and predict() for students, and the parts from which an author declares an exercise.

The work is done in orbitlab_teach, which is told about gravity in subject.py.
"""

import sys
from collections.abc import Sequence
from functools import partial, update_wrapper
from typing import Any

from _orbitlab_base.shell import running_shell
from orbitlab_teach.checks import checking, declaring, measured, mistakes, personal, predictions, progress
from orbitlab_teach.checks.declaring import varied
from orbitlab_teach.checks.leftovers import watcher_of
from orbitlab_teach.checks.mistakes import Mistake
from orbitlab_teach.checks.result import Result
from orbitlab_teach.checks.using import RESULT, Spotted, plotted

from . import scenes
from .bodies import UNCHANGED, states, words
from .subject import GRAVITY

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
    "hand_in",
    "my_data",
    "my_progress",
    "plotted",
    "predict",
    "scenes",
    "sketch",
    "states",
    "varied",
    "words",
]

GENERAL = mistakes.GENERAL | {UNCHANGED.id: UNCHANGED}
exercise = update_wrapper(partial(declaring.exercise, GRAVITY), declaring.exercise)
close_enough = partial(measured.close_enough, not_finite="Look for a sample from after a body was absorbed.")

if running_shell():
    watcher_of(running_shell(), GRAVITY)


def check(answer: Any) -> Result:
    """Try an exercise's function or class on many inputs, and show the verdict. Its name says which it is."""
    return checking.check(GRAVITY, answer, caller=sys._getframe(1))


def checked(name: str) -> Any:
    """Check a lesson's step, and return it if it is right. If not, return the course's, so that the lesson goes on."""
    return checking.checked(GRAVITY, name, caller=sys._getframe(1))


def predict(name: str, question: str = "", options: Sequence[Sequence[str]] = ()) -> predictions.Prediction:
    """Ask one of the course's questions. Its author gives the rest, which the build takes out of the notebook."""
    return predictions.predict(GRAVITY, name, question, options)


def sketch(name: str, question: str = "", scene: Any = None, beliefs: Sequence[Sequence[Any]] = ()) -> Any:
    """Draw the path that you expect, and see the true one. The build takes all but the name out of the notebook."""
    from orbitlab_teach.checks.sketches import asking  # which needs matplotlib and the widgets

    return asking.sketch(GRAVITY, name, question, scene, beliefs)


def my_data(name: str, student_id: str) -> Any:
    """The observations that go with your id, for the project whose answer has this name."""
    return personal.my_data(GRAVITY, name, student_id)


def hand_in(*sheets: str | int) -> Any:
    """Make one zip of your saved sheets. It is for those that you name, or else for the one that you saved last."""
    from orbitlab_teach import handing_in  # which reads notebooks as the grader does

    return handing_in.hand_in(GRAVITY, sheets)


def my_progress() -> progress.Progress:
    """The steps and exercises that you have got right and saved, and what to do next."""
    return progress.my_progress(GRAVITY)
