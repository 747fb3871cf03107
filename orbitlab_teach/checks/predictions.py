"""predict(): a question to commit to before running the cell that answers it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from _orbitlab_base import validation
from _orbitlab_base.shell import in_notebook

from ..html import render
from . import logbook
from .courses import courses_here
from .subject import Subject

PREDICTION = "prediction"  # in the metadata of an output that shows one: its name


class Option(NamedTuple):
    verdict: str  # "right" or "wrong"
    choice: str
    reply: str


@dataclass(frozen=True)
class Prediction:
    name: str
    question: str
    options: list[Option]
    is_revealed: bool = False  # does the lesson go on to show the answer? A question from an earlier one has no reveal.
    picked: str = ""  # the student's choice, if they have made one

    @property
    def lettered(self) -> dict[str, Option]:
        return dict(zip(ascii_uppercase, self.options, strict=False))

    def __repr__(self) -> str:
        lines = [f"  {letter}. {option.choice}" for letter, option in self.lettered.items()]
        return "\n".join([f"Predict: {self.question}", *lines])

    def _repr_html_(self) -> str:
        return render("prediction", prediction=self)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its output says which prediction it is, for `show_picks`."""
        return {}, {PREDICTION: self.name}


def predict(subject: Subject, name: str, question: str = "", options: Sequence[Sequence[str]] = ()) -> Prediction:
    """Ask one of the course's questions. Its author gives the rest, which the build takes out of the notebook."""
    if question or options:
        return declared(name, question, options)
    prediction = _look_up(subject, name, Path.cwd())
    if in_notebook():
        from .picking import listener

        listener().follow(name, prediction.picked)
    return prediction


def show_picks(subject: Subject, notebook: dict[str, Any], folder: Path) -> None:
    """Put a student's picks into a notebook that is being saved. The browser does not count them as part of it."""
    outputs = [output for cell in notebook.get("cells", []) for output in cell.get("outputs", [])]
    asked = [output for output in outputs if PREDICTION in output.get("metadata", {})]
    picks = logbook.picks(folder) if asked else {}
    for output in asked:
        if (name := output["metadata"][PREDICTION]) in picks:
            with suppress(KeyError, ValueError):  # the course has lost it or is damaged, which must not stop a save
                output["data"]["text/html"] = _look_up(subject, name, folder)._repr_html_()


def _look_up(subject: Subject, name: str, folder: Path) -> Prediction:
    known: list[str] = []
    for course in courses_here(subject, folder):
        if name in course.key.predictions:
            is_revealed = name in course.key.revealed
            picked = logbook.picks(folder).get(name, "")
            return replace(declared(name, **course.key.predictions[name]), is_revealed=is_revealed, picked=picked)
        known += course.key.predictions
    raise KeyError(f'There is no prediction named "{name}". {validation.suggest(name, known)}')


def declared(name: str, question: str, options: Sequence[Sequence[str]]) -> Prediction:
    """A prediction as its author has written it."""
    for option in options:
        is_triple = isinstance(option, tuple | list) and len(option) == 3
        if not is_triple or option[0] not in ("right", "wrong") or not all(isinstance(part, str) for part in option):
            raise ValueError(f'Write each option as ("right" or "wrong", the choice, the reply), not {option!r}.')
    if not question or len(options) < 2 or [option[0] for option in options].count("right") != 1:
        raise ValueError("A prediction needs a question and two or more options, exactly one of which is right.")
    if len(options) > len(ascii_uppercase):
        raise ValueError("A prediction's options are lettered from A to Z, so it can have 26 at most.")
    return Prediction(name, question, [Option(*option) for option in options])
