"""What a built course's files are called, where they are, and how the command is reached."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from posixpath import dirname

SETTINGS = "course.toml"  # in its source, course/
KEY = "orbitlab-key.json"  # its author's, with the solutions
CHECKS = "checks.orbitlab"  # a handout's, with none
HANDOUT = "handout.zip"
EXAMS = "exams"  # the folder of their blank notebooks, and of their own handouts
LOGBOOK = ".orbitlab-logbook.jsonl"  # a student's picks and verdicts, at the top of their copy
MOST_LISTED = 3
STUDENT_FOLDERS = ("notebooks", "exercises")
COMMAND = ".uv/bin/uv run orbitlab" if "UV" in os.environ else f"{Path(sys.executable).stem} -m orbitlab"


class PageId(str):
    """A lesson's or a sheet's id, such as 04_fractions. It is text, since that is how files and tables store it.

    The topic stays the same when a course is reordered. A page beside the lessons, such as a primer, has no number.
    """

    number: int | None
    topic: str

    def __init__(self, text: str = "") -> None:
        numbered = re.fullmatch(r"(\d+)_(.+)", text)
        self.number = int(numbered[1]) if numbered else None
        self.topic = numbered[2] if numbered else str(text)

    @classmethod
    def of(cls, number: int | None, topic: str) -> "PageId":
        return cls(topic if number is None else f"{number:02}_{topic}")


def course_folder(here: Path) -> Path | None:
    """The top of the copy of a course that a notebook in the folder `here` belongs to, if it is in one."""
    return next((folder for folder in (here, here.parent) if (folder / "notebooks").is_dir()), None)


def in_brief(paths: Sequence[str]) -> str:
    """A list of files for a student to read. Notebooks are named, and other files are counted if they are many."""
    folder_of = {path: dirname(path) for path in paths if not path.endswith(".ipynb")}
    crowded = {folder: count for folder, count in Counter(folder_of.values()).items() if folder and count > MOST_LISTED}
    named = [path for path in paths if folder_of.get(path) not in crowded]
    return ", ".join([*named, *(f"{count} files in {folder}" for folder, count in crowded.items())])


def exam_folder(exam: PageId) -> str:
    """In its handout, and in a student's copy. It holds the exam's own checks, so the term's stay as they are."""
    return re.sub(r"\W", "_", f"exam_{exam.topic}")


def has_source(folder: Path) -> bool:
    """Is this the top of an author's course, or of a clone?"""
    return (folder / "course" / SETTINGS).is_file()
