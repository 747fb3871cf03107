"""Notices when an answer uses a function of Python's or of a library's that its exercise forbids.

Python reports no call that is made from C, as in map(sorted, rows), nor any of a class or a ufunc. So besides the
calls that the answer makes, the names in each of its functions are looked up as that function returns.
"""

import dis
import gc
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache, partial
from inspect import getattr_static, unwrap
from traceback import walk_stack
from types import BuiltinMethodType, CodeType, FrameType
from typing import Any

from _orbitlab_base.tracebacks import COURSE_CODE, is_theirs

from .stand_in import FILE_PREFIX

EVALUATED = "<string>"  # the file name of code that eval or exec has made
MOST_HELD = 20  # a longer list or dict is taken for data, and is not searched for functions


def address(function: Any) -> str:
    """Its "module:name", by which a handout finds it again."""
    owner = getattr(function, "__objclass__", function)
    module = getattr(owner, "__module__", type(owner).__module__) or "builtins"
    return f"{module}:{getattr(function, '__qualname__', getattr(function, '__name__', function))}"


def name_of(function: Any) -> str:
    return address(function).removeprefix("builtins:").lstrip("_").replace(":", ".")


def identity(function: Any) -> Any:
    """What is the same for a function, its wrappers, and the methods that it is bound as."""
    if isinstance(function, BuiltinMethodType):
        return getattr(type(function.__self__), function.__name__, function)
    function = unwrap(function)
    return getattr(function, "__code__", function if isinstance(function, Hashable) else None)


class Lookout:
    """For one run of an answer."""

    def __init__(self, forbidden: Iterable[Callable[..., Any]], answer: Any) -> None:
        self.names = {identity(function): name_of(function) for function in forbidden}
        self.answer = getattr(answer, "__qualname__", "")
        self.code = identity(answer)
        self.read: set[CodeType] = set()

    def sees(self, frame: Any, event: str, called: Any) -> tuple[str, FrameType, int] | None:
        """For an event of sys.setprofile: the forbidden function's name, and the frame and line that use it."""
        if event in ("call", "c_call"):
            name = self.names.get(frame.f_code if event == "call" else identity(called))
            caller = frame.f_back if event == "call" else frame
            writer = self._writer_of(caller) if name else None
            return (name, writer, writer.f_lineno) if name and writer else None
        if event == "return" and frame.f_code not in self.read and (writer := self._writer_of(frame)):
            self.read.add(frame.f_code)
            for value, line in _mentioned(frame):
                if name := self._name_in(value):
                    return name, writer, line if writer is frame else writer.f_lineno
        return None

    def _writer_of(self, frame: FrameType) -> FrameType | None:
        """The answer's frame that stands behind this one, if any. Code from a string belongs to whatever runs it."""
        while frame.f_code.co_filename == EVALUATED and frame.f_back:
            if frame.f_code is self.code:
                return frame
            frame = frame.f_back
        return frame if self._is_the_answers(frame) else None

    def _is_the_answers(self, frame: FrameType) -> bool:
        if COURSE_CODE in frame.f_globals:  # an author's version is held to the rule, and their `use` is not
            course = (each for each, _ in walk_stack(frame) if COURSE_CODE in each.f_globals)
            return any(f"{each.f_code.co_qualname}.".startswith(f"{self.answer}.") for each in course)
        return is_theirs(frame.f_code.co_filename) and not frame.f_code.co_filename.startswith(FILE_PREFIX)

    def _name_in(self, value: Any, depth: int = 2) -> str | None:
        is_small = type(value) in (list, tuple, dict) and len(value) <= MOST_HELD
        if depth and (is_small or isinstance(value, partial)):
            return next(filter(None, (self._name_in(part, depth - 1) for part in gc.get_referents(value))), None)
        return self.names.get(identity(value)) if callable(value) else None


def _mentioned(frame: FrameType) -> Iterator[tuple[Any, int]]:
    """The value of each name and dotted name in a function, with its line. No code of the student's is run."""
    value, own = None, frame.f_locals
    for step in _steps(frame.f_code):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            value = getattr_static(value, step.argval, None)
        elif step.opname == "LOAD_CONST":
            value = step.argval
        elif step.opname == "LOAD_GLOBAL":
            value = frame.f_globals.get(step.argval, frame.f_builtins.get(step.argval))
        elif step.opname == "LOAD_NAME":  # as in evaluated code
            value = ChainMap(own, frame.f_globals, frame.f_builtins).get(step.argval)
        elif "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
            *others, name = step.argval if isinstance(step.argval, tuple) else [step.argval]  # 3.13 loads two at once
            yield from ((own.get(other), _line(step)) for other in others)
            value = own.get(name)
        else:
            value = None
        if value is not None:
            yield value, _line(step)


def _line(step: dis.Instruction) -> int:
    return (step.positions and step.positions.lineno) or 0


@lru_cache(maxsize=200)
def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
