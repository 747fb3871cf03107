"""Finds a built course, and makes its exercises: from the code in its key, or from a handout's recorded results."""

import gzip
import json
import re
import threading
import zipfile
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, chdir, nullcontext
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from _orbitlab_base import browser, validation

from ..course_files import FILES
from ..places import CHECKS, KEY, PageId
from . import recorded, scenes
from .declaring import Declaration
from .key import FORMAT, Key
from .programs import Runner
from .quantities import sizes_in
from .result import Section
from .subject import Subject
from .trials import Exercise
from .wording import Case


class Course:
    def __init__(self, key: Key, subject: Subject, path: Path | None = None) -> None:
        self.key, self.subject, self.path = key, subject, path
        self.name, self.sheets = key.name, key.sheets
        self._runner = Runner(key.common)
        self._declared: dict[str, dict[str, Declaration]] = {}  # by file
        self._tracing_runner = Runner(key.common, self._trace)
        self._declared_with_tracing: dict[str, dict[str, Declaration]] = {}
        self._traced: list[float] = []
        self._exercises: dict[str, Exercise] = {}
        self._lock = threading.Lock()

    @property
    def exercise_names(self) -> list[str]:
        return list(self.key.exercises)

    @property
    def projects(self) -> set[PageId]:
        return self.key.projects

    @cached_property
    def files_home(self) -> Path:
        """The folder in which files/NAME is each of its files. An author's own have those of the exams too."""
        top = self.path.parent if self.path else Path.cwd()
        homes = [top / "course", top / "solutions", top / "exercises", top]
        return next((home for home in homes if (home / FILES).is_dir()), top)

    def beside_its_files(self) -> AbstractContextManager[None]:
        """For running the author's code, which may read them."""
        return chdir(self.files_home) if self.key.files else nullcontext()

    def read_files(self, pages: Collection[str]) -> dict[str, bytes]:
        """Those that go with these pages."""
        paths = {name: self.files_home / FILES / name for name in self.key.files_for(pages)}
        if missing := [path for path in paths.values() if not path.is_file()]:
            raise ValueError(f"{missing[0]} is missing. Start or build the course again, to put it back.")
        return {name: path.read_bytes() for name, path in paths.items()}

    def declared_in(self, file: str) -> dict[str, Declaration]:
        if file not in self._declared:
            _, self._declared[file] = self._runner.run(file, self.key.programs[file])
        return self._declared[file]

    def declaration(self, name: str) -> Declaration:
        return self.declared_in(self.key.exercises[name]["file"])[name]

    def exercise(self, name: str) -> Exercise:
        with self._lock:
            if name not in self._exercises:
                entry = self.key.exercises[name]
                exercise = self._from_code(name) if self.key.programs else self._from_recording(name)
                exercise.sections = self._sections_up_to(entry["lesson"])
                exercise.blank = entry.get("blank", "")
                self._exercises[name] = exercise
        return self._exercises[name]

    def description(self, name: str) -> dict[str, Any]:
        file = self.key.exercises[name]["file"]
        return recorded.describe(self.exercise(name), file, self.key.handed_out.get(file, []))

    def find(self, name: str) -> Exercise | None:
        return self.exercise(name) if name in self.key.exercises else None

    def _from_code(self, name: str) -> Exercise:
        declaration = self.declaration(name)
        declaration.exercise.reference = cache(lambda: declaration.reference(partial(self._intermediates, name)))
        declaration.exercise.scenes = cache(
            partial(scenes.with_true_paths, declaration.exercise, declaration.methods())
        )
        return declaration.exercise

    def _intermediates(self, name: str, case: Case) -> list[float]:
        """The numbers that an exercise's right versions work out on the way. A second copy of its file traces them."""
        file = self.key.exercises[name]["file"]
        with self._lock:
            if file not in self._declared_with_tracing:
                _, self._declared_with_tracing[file] = self._tracing_runner.run(file, self.key.programs[file])
            self._traced.clear()
            self._declared_with_tracing[file][name].run_right_versions(case)
            return list(self._traced)

    def _trace(self, value: Any) -> Any:
        self._traced += sizes_in(value)
        return value

    def _from_recording(self, name: str) -> Exercise:
        stored = json.loads(self._recording(self.key.exercises[name]["recorded"]))
        exercise = recorded.from_description(stored["description"], self.subject)
        trial = recorded.replay(stored["trial"], self.subject)
        exercise.trial = lambda seed: trial
        exercise.unseen = lambda seed: trial if exercise.simulates else exercise.reference().beyond(trial)
        exercise.reference = cache(lambda: recorded.replay_reference(stored["reference"], self.subject))
        exercise.scenes = cache(partial(scenes.replay, stored.get("scenes", []), stored["description"]))
        return exercise

    def _recording(self, file: str) -> bytes:
        if browser.IN_BROWSER:  # where each is fetched only when it is needed
            return gzip.decompress(browser.fetch(file))
        assert self.path
        with zipfile.ZipFile(self.path) as archive:
            return archive.read(file)

    def _sections_up_to(self, last_lesson: str) -> dict[str, Section]:
        """Each section by its heading, and also by the id of any general mistake that it explains."""
        sections: dict[str, Section] = {}
        for lesson, headings in self.key.headings.items():
            sections |= {heading: Section(lesson, heading) for heading in headings}
            if lesson == last_lesson:
                break
        by_mistake = {mistake: sections[heading] for mistake, heading in self.key.see.items() if heading in sections}
        return sections | by_mistake

    def find_sheet(self, typed: str) -> PageId:
        """The sheet that "04_fractions.ipynb", "fractions" or "4" means, or "". Beside a topic, a number is ignored."""
        name = Path(typed).stem.lower()
        if name.isdecimal():
            return next((sheet for sheet in self.sheets if sheet.number == int(name)), PageId())
        topic = re.sub(r"^\d+.", "", name)  # people type a space or a dash after the number too
        return next((sheet for sheet in self.sheets if sheet.topic == topic), PageId())

    def require_sheet(self, name: str) -> PageId:
        if not (sheet := self.find_sheet(name)):
            raise ValueError(f'There is no sheet "{name}". {validation.suggest(name, self.sheets)}')
        return sheet


def read(path: Path, subject: Subject) -> Course:
    return _read(path.resolve(), subject, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(path: Path, subject: Subject, modified: int) -> Course:
    """`modified` is there so that a rebuilt course is not taken from the cache."""
    try:
        if path.name == KEY:
            stored = json.loads(path.read_bytes())
        else:
            with zipfile.ZipFile(path) as archive:
                stored = json.loads(archive.read("course.json"))
        if stored["format"] > FORMAT:
            raise ValueError(f"{path} was built by a later orbitlab. Upgrade this one.")
        return Course(Key.from_json(stored), subject, path)
    except (zipfile.BadZipFile, json.JSONDecodeError, KeyError, TypeError):
        raise ValueError(f"{path} is damaged. Get a fresh copy of it.") from None


def built_in(subject: Subject) -> Course:
    return read(subject.material / KEY, subject)


def courses_here(subject: Subject, folder: Path | None = None) -> Iterator[Course]:
    """The course that a notebook in this folder came with, if any, and then the package's own."""
    folder = (folder or Path.cwd()).resolve()
    places = [subject.material] if browser.IN_BROWSER else [folder, folder.parent, subject.material]
    for path in (place / name for place in places for name in (CHECKS, KEY)):
        if path.is_file():
            yield read(path, subject)
