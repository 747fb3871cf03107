"""A student's picks, sketches and verdicts, kept in their copy of the course, where clearing outputs leaves them.

The file has a line of JSON for each, and is only added to, so several notebooks can write to it at once.
"""

import ast
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

from _orbitlab_base.files import write_whole

from ..course_files import digest_of
from ..ipython_cells import parse
from ..places import LOGBOOK, course_folder
from .beliefs import was_told
from .leftovers import bound_by

# By exercise, the digest of each version whose latest verdict was right, and the digest of each helper that it used.
RightAnswers = dict[str, dict[str, dict[str, str]]]

_unsaved: list[dict[str, Any]] = []  # what has no folder to be kept in, as on Colab


def note_pick(prediction: str, choice: str) -> None:
    _add({"kind": "pick", "name": prediction, "choice": choice})


def note_sketch(name: str, drawing: str, nearest: list[str]) -> None:
    """`nearest` has the labels of the beliefs that it matched."""
    _add({"kind": "sketch", "name": name, "drawing": drawing, "nearest": nearest})


def note_verdict(exercise: str, status: str, helpers: Iterable[str], cells: list[str]) -> None:
    """`cells` are those that have been run, and `helpers` names the student's own functions that the answer uses."""
    latest = {name: versions[-1] for name in (exercise, *helpers) if (versions := versions_of(name, cells))}
    code = latest.pop(exercise, "")
    _add({"kind": "verdict", "name": exercise, "status": status, "code": code, "helpers": latest})


def picks(folder: Path) -> dict[str, str]:
    """The latest choice for each prediction, for a notebook in this folder."""
    return {entry["name"]: entry["choice"] for entry in _entries(folder, "pick")}


def first_sketches(folder: Path) -> dict[str, str]:
    """The first drawing for each sketch, since any later one was made knowing the answer."""
    return {entry["name"]: entry["drawing"] for entry in reversed(_entries(folder, "sketch"))}


def first_tries(folder: Path) -> dict[str, Any]:
    """The fields of a Beliefs, not yet validated."""
    if not (copies := _entries(folder, "copy")):
        copies = [{"kind": "copy", "id": token_hex(8)}]
        _append(copies[0], folder)
    sketches = _told_firsts(_entries(folder, "sketch"), "drawing")
    nearest = _told_firsts(_entries(folder, "sketch"), "nearest")
    tried = [entry for entry in _entries(folder, "verdict") if entry.get("status") != "not attempted"]
    return {
        "copy": copies[0].get("id"),
        "picks": _told_firsts(_entries(folder, "pick"), "choice"),
        "drawings": sketches,
        "nearest": {name: near[0] for name, near in nearest.items() if isinstance(near, list) and len(near) == 1},
        "verdicts": _told_firsts(tried, "status"),
    }


def _told_firsts(entries: list[dict[str, Any]], field: str) -> dict[str, Any]:
    """A first try that was made before the notice is left out, and no later one stands in for it."""
    firsts = {str(entry.get("name")): entry for entry in reversed(entries)}
    return {name: entry.get(field) for name, entry in firsts.items() if entry.get("told") is True}


def right_answers(folder: Path) -> RightAnswers:
    latest = {(entry["name"], entry["code"]): entry for entry in _entries(folder, "verdict")}
    right: RightAnswers = {}
    for (name, code), entry in latest.items():
        if code and entry["status"] == "right":
            right.setdefault(name, {})[code] = entry["helpers"]
    return right


def is_known_right(name: str, cells: list[str], right: RightAnswers) -> bool:
    """Do these cells hold a version that was right, with each of its helpers either as it was then or right too?"""

    def is_sound(helper: str, as_it_was: str) -> bool:
        return any(code == as_it_was or code in right.get(helper, {}) for code in versions_of(helper, cells))

    known = right.get(name, {})
    versions = [known[code] for code in versions_of(name, cells) if code in known]
    return any(all(is_sound(helper, code) for helper, code in helpers.items()) for helpers in versions)


def versions_of(name: str, cells: Iterable[str]) -> list[str]:
    """A digest of each statement in these cells that defines a name. Comments and spacing make no difference."""
    statements = []
    for cell in cells:
        if name in cell:
            with suppress(SyntaxError, ValueError):
                statements += [statement for statement in parse(cell) if name in bound_by(statement)]
    return [digest_of(ast.unparse(statement).encode(errors="replace")) for statement in statements]


def merge(backup: bytes, top: Path) -> bool:
    """Add a backup's entries to the logbook of the copy at `top`, as older than its own. Returns whether any is new."""
    path, restored = top / LOGBOOK, backup.splitlines()
    own = path.read_bytes().splitlines() if path.is_file() else []
    unmatched, only_here = Counter(restored), []
    for line in own:
        if unmatched[line]:
            unmatched[line] -= 1
        else:
            only_here.append(line)
    if not unmatched.total():
        return False
    top.mkdir(parents=True, exist_ok=True)
    write_whole(path, b"\n".join([*restored, *only_here, b""]))
    return True


def _add(entry: dict[str, Any]) -> None:
    here = Path.cwd()
    _append(entry | {"told": True} if was_told(entry["name"], here) else entry, here)


def _append(entry: dict[str, Any], folder: Path) -> None:
    if top := course_folder(folder):
        with suppress(OSError), open(top / LOGBOOK, "a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")
            return
    _unsaved.append(entry)


def _entries(folder: Path, kind: str) -> list[dict[str, Any]]:
    top, entries = course_folder(folder), []
    lines = (top / LOGBOOK).read_bytes().splitlines() if top and (top / LOGBOOK).is_file() else []
    for line in lines:
        with suppress(ValueError):  # a crash may have cut it short
            entries.append(json.loads(line))
    return [entry for entry in entries + _unsaved if isinstance(entry, dict) and entry.get("kind") == kind]
