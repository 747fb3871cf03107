"""An exercise as plain data, with what its versions gave in place of their code. This is what a handout holds."""

import json
from collections.abc import Callable, Iterable
from dataclasses import astuple
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ..body import Body
from ..system import System
from . import using
from .mistakes import Mistake
from .programs import Program, Runner
from .trials import Exercise, Reference, Trial, Values, Wrong

PLAIN_FACTS = ("name", "points", "should", "see", "changes", "tolerance", "angle", "simulates")
DIGITS = 12  # of each recorded number


def describe(exercise: Exercise, file: str, handed_out: Program) -> dict[str, Any]:
    """All that it takes to run an answer, and nothing of the solution."""
    return {fact: getattr(exercise, fact) for fact in PLAIN_FACTS} | {
        "use": exercise.use.__name__,
        "score": exercise.score.__name__ if exercise.score else "",
        "personal": exercise.personal.__name__ if exercise.personal else "",
        "forbid": [f"{function.__module__}:{function.__qualname__}" for function in exercise.forbid],
        "file": file,
        "program": handed_out,
    }


def from_description(description: dict[str, Any]) -> Exercise:
    names: dict[str, Any] = {
        "call": using.call,
        "in_place": using.in_place,
        "plotted": using.plotted,
        "with_id": using.with_id,
    }
    if description["score"] or description["use"] not in names:
        names |= Runner({}).run(description["file"], description["program"])[0]
    return Exercise(
        **{fact: description[fact] for fact in PLAIN_FACTS},
        use=names[description["use"]],
        score=names[description["score"]] if description["score"] else None,
        personal=names.get(description.get("personal", "")),
        forbid=[resolve_name(name) for name in description["forbid"]],
    )


def record(trial: Trial) -> dict[str, Any]:
    """Results are stored once each, and referred to by number, since most versions agree on many inputs."""
    mistakes: dict[Mistake, int] = {}
    results: dict[str, int] = {}

    def number_of(values: Values | None) -> int:
        return results.setdefault(json.dumps(_rounded(values), separators=(",", ":")), len(results))

    def rows(versions: Iterable[Wrong]) -> list[Any]:
        return [
            [
                [mistakes.setdefault(mistake, len(mistakes)) for mistake in version.mistakes],
                [number_of(version.gives(k)) for k in range(len(trial.cases))],
            ]
            for version in versions
        ]

    return {
        "cases": _packed(trial.cases),
        "methods": trial.methods,
        "singles": rows(trial.singles()),
        "pairs": rows(trial.pairs()),
        "mistakes": [astuple(mistake) for mistake in mistakes],
        "results": list(results),
    }


def replay(recorded: dict[str, Any]) -> Trial:
    mistakes = [Mistake(*fields) for fields in recorded["mistakes"]]

    def gives(numbers: list[int], k: int) -> Values | None:
        return json.loads(recorded["results"][numbers[k]])

    def versions(kind: str) -> Callable[[], list[Wrong]]:
        return lambda: [Wrong(tuple(mistakes[k] for k in made), partial(gives, row)) for made, row in recorded[kind]]

    return Trial(_unpacked(recorded["cases"]), recorded["methods"], versions("singles"), versions("pairs"))


def record_reference(reference: Reference) -> dict[str, Any]:
    return {part: _packed(value) for part, value in vars(reference).items()}


def replay_reference(recorded: dict[str, Any]) -> Reference:
    return Reference(**{part: _unpacked(value) for part, value in recorded.items()})


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {label: _rounded(item) for label, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.{DIGITS}g}") if isinstance(value, float) else value


def _packed(value: Any) -> Any:
    """An input as JSON. Whatever JSON has no form for becomes a dict of one entry, named for its kind."""
    match value:
        case np.ndarray():
            return {"array": [value.tolist(), str(value.dtype)]}
        case np.generic():
            return _packed(value.item())
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [_packed(item) for item in value]
        case tuple():
            return {"tuple": _packed(list(value))}
        case dict():
            return {"dict": _packed(list(value.items()))}
        case Body():
            return {"body": _packed(list(astuple(value)))}
        case System():
            return {"system": _packed([list(value), value.G, value.softening])}
    raise TypeError(
        f"An input is a {type(value).__name__}. Inputs can be numbers, text, arrays, a Body or a System, "
        "and lists, tuples and dicts of those."
    )


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unpacked(item) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, parts),) = value.items()
    parts = _unpacked(parts)
    if kind in ("tuple", "dict"):
        return tuple(parts) if kind == "tuple" else dict(parts)
    makers: dict[str, Callable[..., Any]] = {"array": np.array, "body": Body, "system": System}
    return makers[kind](*parts)
