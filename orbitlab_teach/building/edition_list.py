"""course/editions.jsonl: every edition of every sheet that has been built, oldest first."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from _orbitlab_base.files import write_if_changed
from _orbitlab_base.tables import read_text

from ..checks.key import EarlierEdition, Question, question_id, questions_in
from ..checks.written import PLACEHOLDER, answered_in, given_lines
from ..editions import edition, is_as_built, text_digest
from ..places import HANDOUT, PageId
from .source import blamed_on

FILE = "course/editions.jsonl"


class SheetEdition(NamedTuple):
    """One line of the file."""

    topic: str
    stamp: str
    points: dict[str, int]
    questions: dict[str, Question]
    lines: list[str]
    choices: dict[str, list[str]] = {}  # those of each choice question


class EditionList:
    def __init__(self, root: Path) -> None:
        self.path = root / FILE
        self.text = read_text(self.path) if self.path.is_file() else ""
        self.editions: list[SheetEdition] = []
        for number, line in enumerate(self.text.split("\n"), 1):
            if line.strip():
                with blamed_on(f"{FILE}, line {number}"):
                    stored = SheetEdition(**json.loads(line))
                    questions = {name: Question(*each) for name, each in stored.questions.items()}
                    self.editions.append(stored._replace(questions=questions))
        for path in sorted(root.glob("course/earlier/**/[0-9][0-9]_*.ipynb")):  # where releases had authors copy them
            with blamed_on(path.relative_to(root).as_posix()):
                self.add(edition_in(path.stem, json.loads(read_text(path))))
        for path, content in _built_sheets(root, with_handout=not self.path.is_file()):
            with suppress(ValueError, LookupError, TypeError, AttributeError):  # the build reports a damaged one
                if is_as_built(notebook := json.loads(content)):
                    self.add(edition_in(path.stem, notebook))

    def add(self, new: SheetEdition) -> None:
        if new.points and not any((old.topic, old.stamp) == (new.topic, new.stamp) for old in self.editions):
            self.editions.append(new)
            if self.text and not self.text.endswith("\n"):
                self.text += "\n"
            self.text += json.dumps(new._asdict(), ensure_ascii=False) + "\n"

    def of(self, now: SheetEdition, topics: set[str]) -> list[SheetEdition]:
        """A sheet's editions. Under a topic that is no longer among `topics`, they are known by their exercises."""

        def was_renamed(old: SheetEdition) -> bool:
            return old.topic not in topics and len(old.points.keys() & now.points.keys()) > len(old.points) / 2

        return [old for old in self.editions if old.topic == now.topic or was_renamed(old)]

    def write(self) -> None:
        write_if_changed(self.path, self.text.encode())


def _built_sheets(root: Path, with_handout: bool) -> Iterator[tuple[Path, bytes]]:
    """The sheets of the last build, which may have been made by a release that kept no list."""
    for path in [*sorted(root.glob("exercises/*.ipynb")), *sorted(root.glob("online/exercises/*.ipynb"))]:
        yield path, path.read_bytes()
    if with_handout:
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(root / HANDOUT) as handout:
            paths = [name for name in handout.namelist() if Path(name).match("exercises/*.ipynb")]
            yield from ((Path(name), handout.read(name)) for name in paths)


def edition_in(page: str, notebook: dict[str, Any]) -> SheetEdition:
    """Read from a blank sheet. The first release's have no metadata, so theirs are read from their text."""
    cells = [(cell["cell_type"] == "code", "".join(cell["source"])) for cell in notebook["cells"]]
    roles = [cell.get("metadata", {}).get("nbgrader", {}) for cell in notebook["cells"]]
    points, worth = {}, 0
    questions: dict[str, Question] = {}
    for k, (is_code, text) in enumerate(cells):
        if stated := re.findall(r"^## .*\((\d+) points?\)$", text, re.M):
            worth = int(stated[-1])
        checked = re.search(r"^check\((\w+)\)", text, re.M)
        if is_code and checked and (roles[k].get("points") or not any(roles)):
            points[checked[1]] = roles[k].get("points", worth)
        elif PLACEHOLDER.fullmatch(text):
            for question in questions_in(cells[k - 1][1])[-1:]:
                questions[answered_in(notebook["cells"][k]) or question_id(len(questions) + 1)] = question
    stamp = edition(notebook) or text_digest(notebook)
    return SheetEdition(PageId(page).topic, stamp, points, questions, sorted(given_lines(cells)))


def ids_for(questions: list[Question], editions: list[SheetEdition]) -> list[str]:
    """Each takes the id of the last edition's question that is most like it, or that it had before, or a new one."""
    known = {name: old for each in editions for name, old in each.questions.items() if old in questions}
    known |= editions[-1].questions if editions else {}
    pairs = [(k, name) for k in range(len(questions)) for name in known]
    ids: dict[int, str] = {}
    for k, name in sorted(pairs, key=lambda pair: -_likeness(questions[pair[0]], known[pair[1]])):
        if k not in ids and name not in ids.values():
            ids[k] = name
    used = {name for each in editions for name in each.questions}
    unused = (name for name in map(question_id, count(1)) if name not in used)
    return [ids.get(k) or next(unused) for k in range(len(questions))]


def _likeness(a: Question, b: Question) -> float:
    parts = ((a.title, b.title), (a.text, b.text))
    return sum(SequenceMatcher(None, one.split(), other.split(), autojunk=False).ratio() for one, other in parts)


def for_the_key(editions: list[SheetEdition], now: SheetEdition) -> list[EarlierEdition]:
    """Those before `now`. Any that have the same points and questions are merged."""
    merged: dict[str, EarlierEdition] = {}
    for old in editions:
        if old.stamp == now.stamp:
            continue
        blank: EarlierEdition = {"exercises": list(old.points), "lines": [], "points": old.points, "stamps": []}
        if old.questions != now.questions:
            blank["questions"] = {name: list(question) for name, question in old.questions.items()}
        if old.choices:
            blank["choices"] = old.choices
        earlier = merged.setdefault(json.dumps([old.points, old.questions, old.choices], sort_keys=True), blank)
        earlier["stamps"].append(old.stamp)
        earlier["lines"] = sorted({*earlier["lines"], *old.lines} - set(now.lines))
    return list(merged.values())
