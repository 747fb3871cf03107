"""hand_in(): one zip of a student's sheets, which grading/hand_ins.py reads.

In the browser, which may clear its files, it holds the rest of their work too, for restoring.py.
A backup is the same with the logbook, which is private and so is never in a zip for handing in.
"""

import json
import os
import re
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

from _orbitlab_base import browser
from _orbitlab_base.files import write_whole
from _orbitlab_base.shell import KERNEL, colab_notebook

from .checks import beliefs, logbook
from .checks.beliefs import Beliefs
from .checks.courses import Course, courses_here
from .checks.predictions import PREDICTION
from .checks.subject import Subject
from .editions import is_as_built
from .grading import manifest
from .grading.intake import MAX_FILE, TOO_LARGE
from .grading.reading import Notebook, Unreadable, read, recognize
from .html import render
from .places import LOGBOOK, PageId, course_folder, in_brief
from .saving import save_open_notebooks

BACKUP = "orbitlab-backup.zip"
SAVE = "Save with Ctrl+S, or Cmd+S on a Mac, and run hand_in again."
NOT_SAVED = f"This notebook could not be saved for you, so your latest changes may be left out. {SAVE}"
CHORE = re.compile(r"^(from \w+ import hand_in\b.*|import \w+|(\w+\.)?hand_in\(.*|%run -m \w+ check .*)$", re.M)


@dataclass(frozen=True)
class Work:
    """A sheet that has been worked in."""

    path: str  # from the top of the student's copy
    sheets: list[PageId]
    course: Course
    saved: float  # in seconds since 1970
    content: bytes


@dataclass(frozen=True)
class Receipt:
    path: Path
    sheets: list[PageId]  # those that it is for
    work: list[Work]
    beliefs: Beliefs
    left_out: list[str]  # a sentence on each notebook that could not be read
    link: str = ""  # to the zip, from the notebook, unless it has been downloaded
    rest: Sequence[str] = ()  # the paths of the other work in it

    @property
    def lines(self) -> list[str]:
        """What is in the zip."""
        lines = []
        for each in self.work:
            saved = f", saved {datetime.fromtimestamp(each.saved):%b %d at %H:%M}" if self.link else ""
            lines.append(f"{each.path}{saved}")
        if self.rest:
            lines.append(f"Not for grading, but so that you can restore them: {in_brief(self.rest)}")
        if not self.beliefs:
            return [*lines, "A list of these files. None of your picks or sketches is in it."]
        picks, drawings, verdicts = (len(self.beliefs[kind]) for kind in ("picks", "drawings", "verdicts"))
        counts = f"picks: {picks}, sketches: {drawings}, verdicts on steps: {verdicts}"
        return [*lines, f"Your first tries ({counts}). The class report shows them without names, and none is graded."]

    @property
    def purpose(self) -> str:
        if not self.sheets:
            return "No sheet has any work in it yet, so this is only a backup."
        return f"It is for {'sheet' if len(self.sheets) == 1 else 'sheets'} {', '.join(self.sheets)}."

    @property
    def advice(self) -> str:
        if browser.IN_BROWSER:
            return "Nothing has been sent, so hand in that file yourself."
        if not self.link:
            return "Colab keeps each notebook apart, so only this one is in it. Hand in the file that is downloaded."
        return f"Nothing has been sent, so hand in this file yourself. Changed anything since those times? {SAVE}"

    @property
    def made(self) -> str:
        return "Your browser is downloading" if browser.IN_BROWSER else "Made"

    def __repr__(self) -> str:
        heading = f"{self.made} {self.path}. {self.purpose} It holds your work as it was last saved:"
        return "\n".join([heading, *(f"  {line}" for line in self.lines), *self.left_out, self.advice])

    def _repr_html_(self) -> str:
        return render("receipt", receipt=self)


def hand_in(subject: Subject, named: Sequence[str | int]) -> Receipt:
    """With no sheet named, the zip is for the one that was saved last, which is the one that this is run in."""
    is_saved = save_open_notebooks()
    receipt = _make_zip(subject, named, manifest.ZIP, private={})
    return receipt if is_saved else replace(receipt, left_out=[*receipt.left_out, NOT_SAVED])


def back_up(subject: Subject) -> Receipt:
    """For a student in the browser to keep."""
    top = course_folder(Path.cwd())
    private = {LOGBOOK: (top / LOGBOOK).read_bytes()} if top and (top / LOGBOOK).is_file() else {}
    return _make_zip(subject, (), BACKUP, private)


def _make_zip(subject: Subject, named: Sequence[str | int], zip_name: str, private: dict[str, bytes]) -> Receipt:
    here = Path.cwd()
    top, on_colab = course_folder(here), colab_notebook()
    if on_colab:
        work, left_out = _open_notebook(subject, on_colab)
    else:
        work, left_out = _saved_work(subject, _notebooks_in(top) if top else sorted(here.glob("*.ipynb")), top or here)
    rest = _rest_of(top, work) | private if top and browser.IN_BROWSER else {}
    if not work and not rest:
        where = "your copy of the course" if top else f"this folder, {here}"
        raise ValueError(" ".join([f"No zip was made, since no sheet in {where} has any saved work.", *left_out, SAVE]))
    latest = max(work, key=lambda each: each.saved).sheets if work else []
    sheets = list(dict.fromkeys(_require_work(subject, str(name), work) for name in named)) or latest

    first_tries = _first_tries(subject, top) if top and not on_colab else {}
    listed = manifest.as_json({each.path: each.sheets for each in work}, sheets, bool(named), first_tries)
    files = {manifest.FILE: listed.encode()} | {each.path: each.content for each in work}
    files |= {f"{manifest.REST}/{name}": content for name, content in rest.items()}
    path, link = _deliver(_zipped(files), (top or here) / zip_name, bool(on_colab))
    return Receipt(path, sheets, work, first_tries, left_out, link, list(rest))


def _zipped(files: dict[str, bytes]) -> bytes:
    data = BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def _deliver(data: bytes, path: Path, on_colab: bool) -> tuple[Path, str]:
    """Returns where the zip is and, unless it has been downloaded, a link to it."""
    if browser.IN_BROWSER:
        browser.tell_page({"download": path.name}, data)
        return Path(path.name), ""
    write_whole(path, data)
    if on_colab:
        import_module("google.colab.files").download(str(path))
        return path, ""
    return path, Path(os.path.relpath(path)).as_posix()


def _rest_of(top: Path, work: list[Work]) -> dict[str, bytes]:
    """Every other file that the student has made or changed, by its path."""
    rest, sheets = {}, [each.path for each in work]
    for path in sorted(top.rglob("*")):
        name = path.relative_to(top).as_posix()
        is_a_backup = path.match("handin*.zip") or path.match(BACKUP.replace(".", "*."))
        if name in sheets or is_a_backup or _is_hidden(path, top) or path.is_dir() or browser.is_only_on_the_site(path):
            continue
        rest[name] = path.read_bytes()
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # then it is kept just as it is
            stored = json.loads(rest[name])
            if _is_blank(stored):
                del rest[name]
            else:
                rest[name] = _as_handed_in(stored)
    return rest


def _first_tries(subject: Subject, top: Path) -> Beliefs:
    lessons = top / "notebooks"
    key = next(courses_here(subject, lessons)).key
    return beliefs.valid(logbook.first_tries(lessons), key) if key.collects_beliefs else {}


def _require_work(subject: Subject, name: str, work: list[Work]) -> PageId:
    """The sheet of this name. An exam has a course of its own."""
    for each in work:
        if (sheet := each.course.find_sheet(name)) in each.sheets:
            return sheet
    sheet = next(courses_here(subject)).require_sheet(name)
    raise ValueError(f"No zip was made, since sheet {sheet} has no saved work. {SAVE}")


def _notebooks_in(top: Path) -> list[Path]:
    """Those at the top, and in each folder there, such as exercises/ or an exam's. An author has solutions/ too."""
    paths = sorted([*top.glob("*.ipynb"), *top.glob("*/*.ipynb")])
    paths = [path for path in paths if not _is_hidden(path, top) and path.parent != top / "solutions"]
    return [path for path in paths if not browser.is_only_on_the_site(path)]


def _is_hidden(path: Path, top: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(top).parts)


def _open_notebook(subject: Subject, content: bytes) -> tuple[list[Work], list[str]]:
    with tempfile.TemporaryDirectory(prefix="orbitlab-") as folder:
        (path := Path(folder, "sheet.ipynb")).write_bytes(content)
        work, left_out = _saved_work(subject, [path], Path(folder))
    return [replace(each, path=f"exercises/{each.sheets[0]}.ipynb") for each in work], left_out


def _saved_work(subject: Subject, paths: list[Path], top: Path) -> tuple[list[Work], list[str]]:
    """The sheets among these notebooks that have been worked in, and why any notebook could not be read."""
    work, left_out = [], []
    for path in paths:
        name = path.relative_to(top).as_posix()
        try:
            if found := _work_in(subject, path, name):
                work.append(found)
        except (Unreadable, OSError) as error:
            left_out.append(f"{name} is left out. {error}")
        except (LookupError, TypeError, AttributeError):
            left_out.append(f"{name} is left out. It is a damaged notebook.")
    return work, left_out


def _work_in(subject: Subject, path: Path, name: str) -> Work | None:
    if path.stat().st_size > MAX_FILE:
        raise Unreadable(f"{TOO_LARGE} Clear its outputs, and save it.")
    notebook = read(path, path.name)
    if _is_a_lesson(notebook, path):
        return None
    stored = json.loads(path.read_bytes())
    if _is_blank(stored):
        return None
    for course in [*courses_here(subject, path.parent), *courses_here(subject)]:
        if notebook.course in ("", course.name) and (sheets := recognize(notebook.cells, course)):
            return Work(name, sheets, course, path.stat().st_mtime, _as_handed_in(stored))
    if _has_roles(notebook):
        raise Unreadable("It is not a sheet of this course. If it is wanted, hand it in by itself.")
    return None


def _has_roles(notebook: Notebook) -> bool:
    """The build gives a sheet's cells their roles for nbgrader, and a lesson's none."""
    return any("nbgrader" in cell.get("metadata", {}) for cell in notebook.stored_cells)


def _is_a_lesson(notebook: Notebook, path: Path) -> bool:
    """A lesson may define the same names as a sheet."""
    has_steps = any(is_code and 'checked("' in source for is_code, source in notebook.cells)
    return not _has_roles(notebook) and (has_steps or path.parent.name == "notebooks")


def _is_blank(stored: dict[str, Any]) -> bool:
    """A cell that only scores the sheet, or hands it in, is no work."""
    cells = [cell for cell in stored["cells"] if CHORE.sub("", "".join(cell["source"])).strip()]
    return is_as_built(stored) or is_as_built(stored | {"cells": cells})


def _as_handed_in(stored: dict[str, Any]) -> bytes:
    """Without picks and sketches, which are saved in their cells' outputs, and may be in the state of the widgets."""
    if browser.IN_BROWSER:  # whose kernel exists nowhere else
        stored.setdefault("metadata", {})["kernelspec"] = KERNEL
    stored.get("metadata", {}).pop("widgets", None)
    for cell in stored["cells"]:
        asks = any(PREDICTION in output.get("metadata", {}) for output in cell.get("outputs", []))
        if cell.get("outputs") and (asks or beliefs.ASKS.search("".join(cell["source"]))):
            cell["outputs"] = []
    return json.dumps(stored).encode()
