"""Turns an exception in a student's code into a short message that points at their own line."""

import sysconfig
from pathlib import Path
from traceback import extract_tb

_NOT_THEIRS = (
    str(Path(__file__).parent),
    *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
    "<frozen",
    "<string>",
)


def explain(error: BaseException, lead: str = "") -> str:
    """The error, and the deepest line of its traceback that belongs to no library."""
    if isinstance(error, NotImplementedError):
        return "Not attempted yet. Write your answer, then run this cell again."
    detail = error.args[0] if isinstance(error, KeyError) and " " in str(error) else error
    message = f"{lead}{type(error).__name__}: {detail}".removesuffix(": ")[:600]
    for frame in reversed(extract_tb(error.__traceback__)):
        if not frame.filename.startswith(_NOT_THEIRS):
            place = "" if frame.name.startswith("<") else f" of its cell, in {frame.name}()"
            return f"{message}\nLine {frame.lineno}{place}:  {frame.line or ''}".rstrip(": ")
    return message
