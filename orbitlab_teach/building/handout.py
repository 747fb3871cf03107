"""What students get: a zip of lessons and blank sheets, with checks that hold no solution."""

import json
import zipfile
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import nbformat

from ..cache import Entry
from ..checks import recorded, scenes
from ..checks.courses import Course
from ..checks.key import Key
from ..course_files import FILES
from ..places import CHECKS, PageId, exam_folder
from ..unpacking import without_outputs
from .plan import Plan
from .source import blamed_on


def zipped(files: dict[str, bytes]) -> bytes:
    """The same bytes for the same files, whenever it is made."""
    data = BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2000, 1, 1, 0, 0, 0))
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


class Handouts:
    """The term's, and one for each exam. Each has only what belongs to its own pages."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.key = plan, plan.key
        self.pages = plan.key.pages_out
        with plan.course.beside_its_files():
            self.recordings = {name: recording(plan.course, name) for name in plan.course.exercise_names}
        sources = [path for path in plan.source.folder.rglob("*") if _is_source(path, plan.source.folder)]
        self.edited = max(path.stat().st_mtime for path in sources)
        self.made: dict[tuple[PageId, ...], bytes] = {}

    def checks(self, pages: Collection[PageId]) -> bytes:
        if tuple(pages) not in self.made:
            self.made[tuple(pages)] = self._checks(self.key.only(pages))
        return self.made[tuple(pages)]

    def _checks(self, key: Key) -> bytes:
        """A zip of a key's public part, with a file of recorded results for each exercise."""
        files = {}
        for k, (name, entry) in enumerate(key.exercises.items()):
            entry["recorded"], files[f"{k}.json"] = f"{k}.json", self.recordings[name]
        return zipped(files | {"course.json": json.dumps(replace(key, edited=self.edited).as_public_json()).encode()})

    def for_the_term(self) -> bytes:
        files = {CHECKS: self.checks(self.pages)} | self._notebooks(self.pages) | self.plan.students_files()
        return zipped({f"{self.key.name}/{path}": content for path, content in files.items()})

    def for_an_exam(self, exam: PageId) -> bytes:
        files = {CHECKS: self._checks(replace(self.key.only([exam]), exercises={}, handed_out={}))}
        files |= {Path(path).name: content for path, content in self._notebooks([exam]).items()}
        files |= {f"{FILES}/{name}": content for name, content in self.plan.files_for([exam]).items()}
        return zipped({f"{exam_folder(exam)}/{path}": content for path, content in files.items()})

    def _notebooks(self, pages: Collection[PageId]) -> dict[str, bytes]:
        blank = {path: each for path, each in self.plan.notebooks.items() if each.page in pages and not each.solved}
        return {path: without_outputs(nbformat.writes(each.notebook)).encode() for path, each in blank.items()}


def _is_source(path: Path, folder: Path) -> bool:
    is_among_the_files = path.is_relative_to(folder / FILES) and path.is_file()
    return is_among_the_files or path.suffix in (".md", ".py", ".toml")


def cache_entry(course: Course, kind: str, name: str) -> Entry:
    """For work that depends only on an exercise's own file, and on what that can import or read."""
    key, file = course.key, course.key.exercises[name]["file"]
    code = key.programs[file], key.handed_out.get(file), key.common
    return Entry(kind, course.subject.address, name, file, code, key.exercises[name].get("blank"), key.files)


def recording(course: Course, name: str) -> bytes:
    return cache_entry(course, "recording", name).read_or_make(lambda: _record(course, name))


def _record(course: Course, name: str) -> bytes:
    exercise = course.exercise(name)
    with blamed_on(course.declaration(name).place):
        reference = None if exercise.simulates else recorded.record_reference(exercise.reference(), course.subject)
        recording = {
            "description": course.description(name),
            "trial": recorded.record(exercise.trial(0), course.subject),
            "reference": reference,
            "scenes": _proved_scenes(course, name),
        }
    return json.dumps(recording).encode()


def _proved_scenes(course: Course, name: str) -> list[dict[str, Any]]:
    """An exercise's scenes, once it is sure that a handout can run them, and that every right version looks right."""
    declaration = course.declaration(name)
    stored = json.loads(json.dumps(scenes.record(course.exercise(name).scenes())))
    try:
        replayed = scenes.replay(stored, course.description(name))
    except KeyError as missing:
        raise ValueError(f"Students' checks run {missing.args[0]}, so put it in a cell tagged handout.") from None
    except (ValueError, SyntaxError):
        raise ValueError("A scene's arguments can be numbers and names, and lists and tuples of numbers.") from None
    for scene in replayed:
        if any(all(moment == path[0] for moment in path) for path in scene.true):
            raise ValueError(f'With the solution, nothing moves in the scene "{scene.title}".')
        for function in (declaration.solution, *(version.function for version in declaration.rights)):
            if scenes.compared(scene, list(scenes.moments(course.subject, scene, function))):
                raise ValueError(f'{function.__name__} is right, but leaves the true path in "{scene.title}".')
    return stored
