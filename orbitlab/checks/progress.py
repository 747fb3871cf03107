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
    for stem, lesson in course.data["lessons"].items():
        number, sheet = int(stem[:2]), course.sheets.get(stem)
        steps = _page(f"{number}. {lesson['title']}", f"../notebooks/{stem}.ipynb", lesson["steps"])
        exercises = _page(f"Sheet {number}", f"../exercises/{stem}.ipynb", list(sheet.points)) if sheet else None
        rows.append((steps, exercises))
    return Progress(rows)


def _page(title: str, link: str, names: list[str]) -> Page:
    """Work counts in any edition of the notebook, and the link is to the latest."""
    usual = Path(link)
    editions = [usual, *sorted(usual.parent.glob(f"{usual.stem}_new*.ipynb"))]
    right = {name for path in editions for name in _right_in(path)}
    return Page(title, editions[-1].as_posix(), len(right.intersection(names)), len(names))


def _right_in(path: Path) -> list[str]:
    right = []
    with suppress(OSError, ValueError, LookupError, TypeError):  # a notebook that is missing or damaged shows nothing
        for cell in json.loads(path.read_bytes())["cells"]:
            texts = ["".join(output.get("data", {}).get("text/plain", "")) for output in cell.get("outputs", [])]
            checked = re.findall(r'\bcheck(?:ed)?\("?(\w+)', "".join(cell["source"]))
            if sum(text.startswith("Right.") for text in texts) >= len(checked):
                right += checked
    return right
