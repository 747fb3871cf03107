"""A student's first picks, sketches and verdicts: what a course may collect, and the notice that says so."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from _orbitlab_base.browser import is_only_on_the_site

from .key import Key

NOTICE_TITLE = "**Your instructor collects first tries.**"
NOTICE = f"""{NOTICE_TITLE} Your first pick in each prediction, your first sketch, and the first verdict on each of \
a lesson's steps go into the zip that `hand_in()` makes, which your instructor can open. The class report shows them \
without names, and they never affect a grade, so go with what you really expect. Nothing leaves your machine until \
you hand in that zip."""
ASKS = re.compile(r"\b(predict|sketch)\(")  # finds a cell that asks for a pick or a sketch
NOTED = re.compile(r"""\b(?:predict|sketch|checked)\(\s*["'](.+?)["']\s*\)""")  # finds the names in a cell's code

STATUSES = ("right", "mistake", "wrong", "error")  # the verdicts on a step that has been tried
MOST_POINTS = 1000  # in a sketch, which is a line of 12 times the picture's width
POINT = r"-?[0-9]{1,4}\.[0-9],-?[0-9]{1,4}\.[0-9]"
DRAWING = re.compile(rf"{POINT}( {POINT}){{1,{MOST_POINTS - 1}}}")
COPY = re.compile(r"[0-9a-f]{16}")


class Beliefs(TypedDict, total=False):
    """Each kind is by the name of its prediction, sketch or step."""

    copy: str  # a random id of the student's copy of the course, so that it counts once under any file name
    picks: dict[str, str]
    drawings: dict[str, str]
    nearest: dict[str, str]  # the label of the one belief that a drawing is near, if there is one
    verdicts: dict[str, str]


def was_told(name: str, folder: Path) -> bool:
    """Does every notebook here that asks this carry the notice?

    There is no telling which of them is open, and a student keeps an older edition that they have worked in.
    """
    is_asked = False
    for path in folder.glob("*.ipynb"):
        with suppress(OSError, ValueError, LookupError, TypeError):  # a damaged one is not the one that is open
            if not is_only_on_the_site(path) and _asks(name, text := path.read_bytes()):
                if NOTICE_TITLE.encode() not in text:
                    return False
                is_asked = True
    return is_asked


def _asks(name: str, notebook: bytes) -> bool:
    if name.encode() not in notebook:  # which saves parsing most of them
        return False
    code = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    return any(name in NOTED.findall(text) for text in code)


def valid(given: Any, key: Key) -> Beliefs:
    """Only what this course could have noted, which is nothing unless it collects beliefs. `given` may be anything."""
    if not key.collects_beliefs or not isinstance(given, dict):
        return {}

    def kept(kind: str, is_possible: Callable[[str, str], object]) -> dict[str, str]:
        entries = given.get(kind)
        pairs = entries.items() if isinstance(entries, dict) else []
        return {name: value for name, value in pairs if isinstance(value, str) and is_possible(name, value)}

    choices = {name: [choice for _, choice, _ in entry["options"]] for name, entry in key.predictions.items()}
    labels = {name: [label for _, label, *_ in entry["beliefs"]] for name, entry in key.sketches.items()}
    steps = {step for lesson in key.lessons.values() for step in lesson["steps"]}
    drawings = kept("drawings", lambda name, text: name in labels and DRAWING.fullmatch(text))
    copy = given.get("copy")
    return {
        "copy": copy if isinstance(copy, str) and COPY.fullmatch(copy) else "",
        "picks": kept("picks", lambda name, choice: choice in choices.get(name, [])),
        "drawings": drawings,
        "nearest": kept("nearest", lambda name, label: name in drawings and label in labels[name]),
        "verdicts": kept("verdicts", lambda name, status: name in steps and status in STATUSES),
    }
