"""Turns an exception in a student's code into a short message that points at their own line."""

import linecache
import sys
import sysconfig
import warnings
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import NamedTuple

from .packages import PACKAGES

COURSE_CODE = "__course__"  # a name among the globals of all code that comes from a course's source
NOT_ATTEMPTED = "Not attempted yet. Write your answer, then run this cell again."
LONGEST_LINE, LONGEST_HEADLINE = 300, 600  # characters
MOST_CALLERS = 5
_LIBRARIES = [*map(str, PACKAGES), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))]
_LIBRARIES.append(str(Path(linecache.__file__).parent))  # in the browser, the standard library is in a zip
_LIBRARIES += [folder for folder in sys.path if folder.endswith("-packages")]  # as after pip install --user


class Line(NamedTuple):
    text: str = ""
    place: str = ""  # as in "Line 3 of its cell, in pull()"
    before: str = ""  # the line of code above it


@cache
def is_theirs(filename: str) -> bool:
    """Is this the student's own file or cell, and not Python's, a library's or ours?"""
    in_library = any(map(Path(filename).is_relative_to, _LIBRARIES))
    return not in_library and not filename.startswith(("<frozen", "<string>"))


def place_in(filename: str, function: str = "") -> str:
    """The words that follow "Line 3"."""
    path = Path(filename)
    is_cell = path.suffix != ".py" or path.parent.name.startswith("ipykernel")
    if not function or function.startswith("<"):
        return "" if is_cell else f" of {path.name}"
    return f" of {'its cell' if is_cell else path.name}, in {function}()"


def their_line(frames: Iterable[tuple[FrameType, int]]) -> Line:
    """The line of the first of these frames that runs the student's own code, or a blank Line."""
    for frame, number in frames:
        filename = frame.f_code.co_filename
        if COURSE_CODE not in frame.f_globals and is_theirs(filename):
            linecache.checkcache(filename)
            lines = [line.strip() for line in linecache.getlines(filename)[: number or 0]] or [""]
            before = next((line for line in reversed(lines[:-1]) if line and not line.startswith("#")), "")
            return Line(
                lines[-1][:LONGEST_LINE],
                f"Line {number}{place_in(filename, frame.f_code.co_name)}",
                before[:LONGEST_LINE],
            )
    return Line()


def line_of(error: BaseException) -> Line:
    """The student's deepest line in the error's traceback."""
    return their_line(reversed(list(walk_tb(error.__traceback__))))


def callers_of(error: BaseException) -> list[Line]:
    """The student's lines that led to their deepest one, nearest first."""
    lines = (their_line([frame]) for frame in reversed(list(walk_tb(error.__traceback__))))
    return list(islice((line for line in lines if line.place), 1, MOST_CALLERS + 1))


def first_line(function: object) -> Line:
    """The line on which a student's function starts, or a blank Line."""
    code = getattr(function, "__code__", None)
    if code is None or not is_theirs(code.co_filename):
        return Line()
    text = linecache.getline(code.co_filename, code.co_firstlineno).strip()
    return Line(text[:LONGEST_LINE], f"Line {code.co_firstlineno}{place_in(code.co_filename, code.co_name)}")


def headline(error: BaseException) -> str:
    """The error's type and message."""
    is_quoted_sentence = isinstance(error, KeyError) and " " in str(error)  # a KeyError puts its message in quotes
    detail = error.args[0] if is_quoted_sentence else error
    return f"{type(error).__name__}: {detail}".removesuffix(": ")[:LONGEST_HEADLINE]


def is_not_attempted(error: BaseException) -> bool:
    """Did this come from an answer that is not written yet?"""
    return isinstance(error, NotImplementedError)


def explain(error: BaseException, lead: str = "") -> str:
    """The error, and the deepest line of its traceback that belongs to no library."""
    if is_not_attempted(error):
        return NOT_ATTEMPTED
    line = line_of(error)
    message = lead + headline(error)
    where = f"{line.place}:  {line.text}" if line.text else line.place
    return f"{message}\n{where}" if where else message


def warn_at_their_line(message: str) -> None:
    """Warn at the nearest line that belongs to no library, however deep in orbitlab the trouble was found."""
    files = [frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe())]
    depth = next((depth for depth, file in enumerate(files) if is_theirs(file)), 0)
    warnings.warn(message, stacklevel=depth + 1)
