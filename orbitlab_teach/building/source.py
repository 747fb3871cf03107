"""Reads course/: the order of the lessons, and each lesson's and sheet's cells with their lines."""

import ast
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from traceback import walk_tb
from typing import Any

from _orbitlab_base import validation
from _orbitlab_base.tables import read_text
from _orbitlab_base.tracebacks import COURSE_CODE

from ..places import SETTINGS, PageId, has_source

BELIEFS = "collect_beliefs"
UNTIL = "handout_until"


class SourceError(ValueError):
    def __init__(self, place: str, message: str) -> None:
        super().__init__(f"{place}: {message}")


class Errors:
    """Gathers an author's errors, so that one build reports them all."""

    def __init__(self) -> None:
        self.found: list[SourceError] = []

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            self.found.append(error)

    def raise_any(self) -> None:
        if self.found:
            first = self.found[0]
            first.args = ("\n\n".join(dict.fromkeys(map(str, self.found))),)
            raise first


@contextmanager
def blamed_on(place: str) -> Iterator[None]:
    """Report any error at the author's own line if one was running, and otherwise at `place`."""
    try:
        yield
    except SourceError:
        raise
    except SyntaxError as error:
        raise SourceError(f"{error.filename}, line {error.lineno}", f"SyntaxError: {error.msg}") from None
    except Exception as error:
        for frame, line in walk_tb(error.__traceback__):
            if COURSE_CODE in frame.f_globals:
                place = f"{frame.f_code.co_filename}, line {line}"
        raise SourceError(place, f"{type(error).__name__}: {error}") from None


@dataclass
class SourceCell:
    """A cell as its author wrote it."""

    is_code: bool
    text: str
    file: str
    line: int
    tags: list[str] = field(default_factory=list)
    stops: dict[str, list[Any]] = field(default_factory=dict)  # the values of each slider that the website records

    def place(self, offset: int = 0) -> str:
        """The file and line of the character at `offset`."""
        return self.place_of_line(self.line + self.text.count("\n", 0, offset))

    def place_of(self, words: str) -> str:
        """Where these words first come, or else where the cell starts."""
        return self.place(max(self.text.find(words), 0))

    def place_of_line(self, line: int) -> str:
        """The line is counted from the top of the file."""
        return f"course/{self.file}, line {line}"

    def parsed(self) -> ast.Module:
        """With the line numbers of its file."""
        return ast.parse("\n" * (self.line - 1) + self.text, f"course/{self.file}")


@dataclass
class Lesson:
    """A lesson with its sheet, a project, an exam, or a page that stands beside them."""

    name: str  # of its source file
    number: int  # -1 for a page that stands beside the lessons, such as a primer
    part: str  # of the course, as course.toml names it
    title: str
    cells: list[SourceCell]
    sheet: list[SourceCell]  # empty if it has none
    front_matter: dict[str, Any]

    @property
    def is_project(self) -> bool:
        """A project is a sheet with no lesson, and so is an exam."""
        return not self.cells and self.part == "projects"

    @property
    def is_exam(self) -> bool:
        return not self.cells and self.part == "exams"

    @property
    def id(self) -> PageId:
        return PageId.of(self.number if self.number >= 0 else None, self.name)

    @property
    def headings(self) -> list[str]:
        prose = "\n".join(cell.text for cell in self.cells if not cell.is_code)
        return re.findall(r"^#{2,} +(.+?) *$", prose, re.M)


class Source:
    def __init__(self, root: Path) -> None:
        self.folder = root / "course"
        if not has_source(root):
            raise ValueError(
                f"There is no course/{SETTINGS} here. Go to the folder that `orbitlab new` made, or a clone."
            )
        self.settings_text = self._text(SETTINGS)
        try:
            self.settings = tomllib.loads(self.settings_text)
        except tomllib.TOMLDecodeError as error:
            raise SourceError(f"course/{SETTINGS}", str(error)) from None
        for setting, kind in {"name": str, "start": str, "parts": dict, "sheet_opening": str}.items():
            if not isinstance(self.settings.get(setting), kind):
                raise SourceError(f"course/{SETTINGS}", f"{setting} is missing.")
        if not re.fullmatch(r"\w[\w .-]*", self.settings["name"]):
            raise SourceError(self._place_of(self.settings["name"]), "The name must be fit for a folder.")

        self._refuse_stray_settings()
        self.collects_beliefs = self.settings.get(BELIEFS, False)
        if not isinstance(self.collects_beliefs, bool):
            raise SourceError(f"course/{SETTINGS}", f"Write {BELIEFS} = true, or false, with no quotes.")

        listed = [(self.settings["start"], "")]
        listed += [(name, part) for part, names in self.settings["parts"].items() for name in names]
        self.lessons: list[Lesson] = []
        self.projects: list[Lesson] = []
        self.exams: list[Lesson] = []
        for number, (name, part) in enumerate(listed):
            self.lessons.append(self._lesson(str(name).removesuffix(".md"), number, part))
        self.extras = [self._lesson(name, -1, "") for name in self._names("extras")]
        for part, pages in {"projects": self.projects, "exams": self.exams}.items():
            for name in self._names(part):
                page = self._lesson(name, len(self.numbered), part)
                pages.append(replace(page, cells=[], sheet=page.cells))
        modules = sorted(path.relative_to(self.folder).as_posix() for path in self.folder.glob("common/*.py"))
        self.common = {file: self._text(file) for file in modules}

    @property
    def pages(self) -> list[Lesson]:
        return self.extras + self.numbered

    @property
    def numbered(self) -> list[Lesson]:
        return self.lessons + self.projects + self.exams

    @property
    def held_back(self) -> list[Lesson]:
        """The exams, and whatever comes after the last page that is handed out."""
        term = self.lessons + self.projects
        names = [page.name for page in term]
        last = str(self.settings.get(UNTIL, names[-1])).removesuffix(".md")
        if last not in names:
            advice = validation.suggest(last, names)
            raise SourceError(self._place_of(last), f"{UNTIL} must be the name of a lesson, in quotes. {advice}")
        return term[names.index(last) + 1 :] + self.exams

    def _names(self, setting: str) -> list[str]:
        names = self.settings.get(setting, [])
        if not isinstance(names, list):
            raise SourceError(self._place_of(str(names)), f'Write a list, as in {setting} = ["{names}"].')
        return [str(name).removesuffix(".md") for name in names]

    def _refuse_stray_settings(self) -> None:
        """One that is misspelt, or typed below a [table], would be ignored, and an exam or a lesson given out early."""
        tables = {name: table for name, table in self.settings.items() if isinstance(table, dict)}
        for name in [*self.settings, *(name for table in tables.values() for name in table)]:
            meant = validation.nearest(name, ["exams", UNTIL, BELIEFS], 0.8)
            if meant and (name != meant or name not in self.settings):
                advice = f"Write {name} as {meant}, above the first line that is in [brackets]."
                raise SourceError(f"course/{SETTINGS}", advice)

    def _place_of(self, word: str) -> str:
        line = self.settings_text.count("\n", 0, max(self.settings_text.rfind(f'"{word}'), 0)) + 1
        return f"course/{SETTINGS}, line {line}"

    def _text(self, file: str) -> str:
        try:
            return read_text(self.folder / file).replace("\r\n", "\n")
        except ValueError:
            raise SourceError(f"course/{file}", "Save it as UTF-8 text.") from None

    @property
    def available(self) -> list[str]:
        """The lessons that have a file, whether or not they are listed."""
        return sorted(path.stem for path in self.folder.glob("*.md") if not path.stem.endswith(".sheet"))

    def is_in_unlisted_lesson(self, heading: str) -> bool:
        unlisted = set(self.available) - {lesson.name for lesson in self.pages}
        return any(f"# {heading}\n" in self._text(f"{name}.md") for name in unlisted)

    def _lesson(self, name: str, number: int, part: str) -> Lesson:
        if name not in self.available:
            raise SourceError(
                self._place_of(name), f"There is no {name}.md. {validation.suggest(name, self.available)}"
            )
        if any(lesson.name == name for lesson in self.numbered):
            raise SourceError(self._place_of(name), f"{name} is listed twice.")
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise SourceError(self._place_of(name), "A lesson's name is made of small letters, digits and _.")
        cells, metadata = self._read(f"{name}.md")
        title = re.match(r"# +(.+)", cells[0].text) if cells and not cells[0].is_code else None
        if not title:
            raise SourceError(f"course/{name}.md, line {cells[0].line if cells else 1}", "Begin with a # title.")
        has_sheet = number >= 0 and (self.folder / f"{name}.sheet.md").is_file()
        sheet = self._read(f"{name}.sheet.md")[0] if has_sheet else []
        return Lesson(name, number, part, title[1].strip(), cells, sheet, metadata.get("lesson", {}))

    def _read(self, file: str) -> tuple[list[SourceCell], dict[str, Any]]:
        """A file's cells, and its metadata."""
        from jupytext.myst import myst_to_notebook

        text = self._text(file)
        with blamed_on(f"course/{file}"):
            notebook = myst_to_notebook(text, add_source_map=True)
        lines = text.split("\n")
        cells = []
        for cell, start in zip(notebook.cells, notebook.metadata["source_map"], strict=True):
            if source := cell.source.strip("\n"):
                first = source.split("\n")[0].strip()
                line = next((k for k in range(start, len(lines)) if lines[k].strip() == first), start) + 1
                tags, stops = cell.metadata.get("tags", []), cell.metadata.get("stops", {})
                cells.append(SourceCell(cell.cell_type == "code", source, file, line, tags=tags, stops=stops))
                if not isinstance(stops, dict) or not all(each and isinstance(each, list) for each in stops.values()):
                    raise SourceError(cells[-1].place(), "Write the stops as in :stops: {speed: [5, 7.6, 9]}")
                _check_fences(cells[-1])
        return cells, notebook.metadata


def _check_fences(cell: SourceCell) -> None:
    """A slip in a fence turns code into prose, or prose into code."""
    if cell.is_code and re.search(r"^```", cell.text, re.M):
        raise SourceError(cell.place(), "This cell runs on into the next. Close it with a line of ```.")
    declares = r"(?:@(?:\w+\.)?exercise|predict|sketch|numeric_question|choice_question)\("
    declares_in_prose = re.search(rf"^```.*\n(?:(?!```).*\n)*?{declares}", cell.text, re.M)
    fence = re.search(r"^```[ {]*code.*", cell.text, re.M) or declares_in_prose
    if fence and not cell.is_code:
        raise SourceError(
            cell.place(fence.start()), "Begin this with ```{code-cell} ipython3, or students would see it as prose."
        )
