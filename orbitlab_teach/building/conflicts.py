"""Finds the markers that git leaves in a file where two changes conflict."""

import re
from pathlib import Path

from .source import SourceError

MARKER = re.compile(rb"^(<{7}|\|{7}|>{7})( |$)", re.M)
MIDDLE_MARKER = re.compile(rb"(?<!^.{7}\n)^={7}$", re.M)  # under seven letters, it is Markdown's underline
ADVICE = (
    "Your version is between <<<<<<< and =======, and the correction is between ======= and >>>>>>>. "
    "Keep the lines that you want, and delete the rest, with those three."
)


def marker_line(path: Path) -> int | None:
    """The line of a file's first marker, if it has one."""
    with open(path, "rb") as file:
        start = file.read(8000)  # which is how git tells text, the only thing that it puts markers in
        if b"\0" in start:
            return None
        text = (start + file.read()).replace(b"\r\n", b"\n")
    found = MARKER.search(text)
    if not found and path.suffix in (".md", ".py"):  # a data file may well have such a line
        found = MIDDLE_MARKER.search(text)
    return text.count(b"\n", 0, found.start()) + 1 if found else None


def refuse_conflicts(root: Path) -> None:
    for path in sorted(root.glob("course/**/*")):
        name = path.relative_to(root).as_posix()
        is_hidden = "/." in name
        if path.is_file() and not is_hidden and (line := marker_line(path)):
            raise SourceError(f"{name}, line {line}", f"This marker is left from a conflict in a merge. {ADVICE}")
