"""Ways to put an answer to work. Each returns what is to be judged, by the label that a verdict gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import unwrap
from typing import Any
from unicodedata import normalize

from .mistakes import NOTHING_PLOTTED, UNLABELED, Mistake

RESULT = "the result"
STUDENT_ID = "student_id"
PRACTICE = "practice"  # the id that a project starts with
X_LABEL, Y_LABEL = "the x of point ", "the y of point "  # each is followed by a number. Handouts store the labels.


def call(answer: Any, /, **case: Any) -> dict[str, Any]:
    """Use an answer that returns its result."""
    return {RESULT: answer(*case.values())}


@dataclass(frozen=True)
class Changing:
    """Use an answer that changes the arguments with these names, and perhaps `returns` a result as well."""

    names: Sequence[str]
    returns: bool = True
    __name__ = "Changing"

    def __call__(self, answer: Any, /, **case: Any) -> dict[str, Any]:
        result = answer(*case.values())
        after = {f"{name} after the call": case[name] for name in self.names if name in case}
        return {RESULT: result} | after if self.returns else after


def plotted(answer: Any, **case: Any) -> dict[str, Any]:
    """Use an answer that draws one set of points on the axes that it gets first, and labels them."""
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    answer(axes, *case.values())
    drawn: list[Any] = [line.get_xydata() for line in axes.lines] + [dots.get_offsets() for dots in axes.collections]
    # Points may be drawn one at a time. Otherwise the first set counts, and any other is a guide for the eye.
    sets = drawn if all(len(points) == 1 for points in drawn) else drawn[:1]
    points = sorted((float(x), float(y)) for points in sets for x, y in points)
    if not points:
        raise Spotted(NOTHING_PLOTTED)
    if not (axes.get_xlabel() and axes.get_ylabel()):
        raise Spotted(UNLABELED)
    found: dict[str, Any] = {"the number of points": str(len(points))}
    for k, (x, y) in enumerate(points, 1):
        found |= {f"{X_LABEL}{k}": x, f"{Y_LABEL}{k}": y}
    return found


PARTS_OF_A_PLOT: dict[str, Callable[[str], bool]] = {
    "x values": lambda label: label.startswith(X_LABEL),
    "y values": lambda label: label.startswith(Y_LABEL),
}


def with_id(answer: Any) -> dict[str, Any]:
    """Use an answer that is right for just one student, whose id is a name in their notebook."""
    return {RESULT: answer(), STUDENT_ID: tidy_id(unwrap(answer).__globals__.get(STUDENT_ID))}


def tidy_id(student_id: object) -> str:
    """Capitals and spaces make no difference, and nor do quotes around a number."""
    tidy = "".join(normalize("NFKC", str(student_id)).casefold().split())
    if not isinstance(student_id, str | int) or not 0 < len(tidy) <= 200:
        raise ValueError('Put your id in quotes near the top, as in student_id = "ab1234", and run that cell.')
    return tidy


def id_aside(student_id: str, is_settled: bool) -> str:
    """A verdict's last words, on an answer that is right for just one id."""
    own = " Put your own id at the top, and work it out again, before you hand this in."
    again = "" if is_settled else " If you have changed it, run every cell again."
    return f'This was checked for the id "{student_id}".{own if student_id == PRACTICE else again}'


class Spotted(Exception):
    """Raised by an exercise's `use` or `score`, to name a mistake that it has seen for itself.

    Only a `score` can add an example, or credit.
    """

    def __init__(self, mistake: Mistake, example: str = "", credit: float = 0) -> None:
        self.mistake, self.example, self.credit = mistake, example, credit
