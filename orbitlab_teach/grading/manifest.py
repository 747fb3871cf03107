"""The list that hand_in() puts in its zip. A student may have changed it, so nothing in it is taken on trust."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..checks.beliefs import Beliefs
from ..places import PageId

ZIP, FILE, FORMAT = "handin.zip", "handin.json", 1
REST = ".rest"  # the folder of any work that is not a sheet. The grader passes over hidden folders.
MAX_SIZE = 1_000_000
MOST_SHEETS, SHEET = 100, re.compile(r"\w{1,100}")


@dataclass(frozen=True, eq=False)
class Manifest:
    files: dict[str, list[PageId]]  # the sheets in each, by its path from the top of the student's copy
    sheets: list[PageId]  # those that the zip is for
    are_named: bool  # by the student. If not, they are in the notebook that was saved last.
    beliefs: Any  # as they came


def as_json(files: Mapping[str, Sequence[str]], sheets: Sequence[str], are_named: bool, beliefs: Beliefs) -> str:
    listed = {"format": FORMAT, "files": files, "sheets": sheets, "are_named": are_named}
    return json.dumps(listed | {"beliefs": beliefs} if beliefs else listed, indent=1)


def read(path: Path) -> Manifest | None:
    """None if it is damaged."""
    if path.stat().st_size > MAX_SIZE:
        return None
    try:
        listed = json.loads(path.read_bytes())
        files = {unicodedata.normalize("NFC", name): _sheets(sheets) for name, sheets in listed["files"].items()}
        return Manifest(files, _sheets(listed["sheets"]), listed["are_named"] is True, listed.get("beliefs"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _sheets(names: Any) -> list[PageId]:
    if not isinstance(names, list) or not 0 < len(names) <= MOST_SHEETS or not all(map(SHEET.fullmatch, names)):
        raise ValueError("This is not a list of sheets.")
    return list(map(PageId, names))
