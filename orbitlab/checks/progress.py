"""my_progress(): what a student has done so far, going by the verdicts in their saved notebooks."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .._helpers.html import render
from .courses import courses_here


@dataclass(frozen=True)
class Page:
    title: str
    link: str
    kept: list[str]  # links to earlier editions, which the student has worked in
    right: int
    total: int

    @property
    def is_done(self) -> bool:
        return self.right == self.total

    @property
    def score(self) -> str:
        return f"{self.right} of {self.total}"


@dataclass(frozen=True)
class Progress:
    rows: list[tuple[Page, Page | None]]  # each lesson, with its sheet

    @property
    def pages(self) -> list[Page]:
        return [page for row in self.rows for page in row if page and page.total]

    @property
    def next(self) -> Page | None:
        """The first unfinished page, from the last one that has been worked in."""
        pages = self.pages
        last = max((k for k, page in enumerate(pages) if page.right), default=0)
        return next((page for page in pages[last:] + pages[:last] if not page.is_done), None)

    def __repr__(self) -> str:
        lines = [f"{page.title}: {page.score} right" for page in self.pages if page.right]
        return "\n".join([*lines, f"Next: {self.next.title}" if self.next else "You have finished the course."])

    def _repr_html_(self) -> str:
        return render("progress", progress=self)


def my_progress() -> Progress:
    """The steps and exercises that were right when their notebooks were last saved, and what to do next."""
    course, rows = next(courses_here()), []
    # Work counts under any file name, since a notebook may have been renamed, renumbered or given a new edition.
    saved = [*Path("../notebooks").glob("*.ipynb"), *Path("../exercises").glob("*.ipynb")]
    right = {name for path in saved for name in _right_in(path)}

    def page(title: str, folder: str, stem: str, names: list[str]) -> Page:
        files = Path("..", folder).glob(f"{stem}*.ipynb")
        editions = sorted(path.as_posix() for path in files if re.fullmatch(rf"{stem}(_new\d*)?", path.stem))
        *kept, newest = editions or [f"../{folder}/{stem}.ipynb"]
        return Page(title, newest, kept, len(right.intersection(names)), len(names))

    for stem, lesson in course.data["lessons"].items():
        number, sheet = int(stem[:2]), course.sheets.get(stem)
        steps = page(f"{number}. {lesson['title']}", "notebooks", stem, lesson["steps"])
        rows.append((steps, page(f"Sheet {number}", "exercises", stem, list(sheet.points)) if sheet else None))
    return Progress(rows)


def _right_in(path: Path) -> list[str]:
    right = []
    with suppress(OSError, ValueError, LookupError, TypeError):  # a notebook that is missing or damaged shows nothing
        for cell in json.loads(path.read_bytes())["cells"]:
            texts = ["".join(output.get("data", {}).get("text/plain", "")) for output in cell.get("outputs", [])]
            checked = re.findall(r'\bcheck(?:ed)?\("?(\w+)', "".join(cell["source"]))
            if sum(text.startswith("Right.") for text in texts) >= len(checked):
                right += checked
    return right
