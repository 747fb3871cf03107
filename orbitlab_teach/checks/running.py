"""Runs an answer on its inputs, and records what it did as plain data. Nothing is judged here."""

import builtins
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import astuple, replace
from inspect import CO_GENERATOR
from math import inf
from pathlib import Path
from traceback import walk_stack
from types import GeneratorType
from typing import Any, TypedDict

from _orbitlab_base.packages import PACKAGES
from _orbitlab_base.shell import running_shell
from _orbitlab_base.time_limits import Clock, TimeUp, run_until
from _orbitlab_base.tracebacks import COURSE_CODE, Line, callers_of, first_line, headline, line_of, their_line

from . import mistakes
from .errors import for_a_beginner
from .forbidding import Lookout, address, identity
from .plain import LARGE, plain
from .trials import Exercise
from .using import Spotted
from .wording import Case, Values

SECONDS = 2.0  # for all of an exercise's inputs together
SIMULATION_FACTOR = 15  # how many times as long an exercise that simulates may take
# Each ends with a separator, since the student's orbitlab-course may lie beside the package.
_PACKAGE_FOLDERS = tuple(f"{folder}{os.sep}" for folder in PACKAGES)
_CHECKS_FOLDER = f"{Path(__file__).parent}{os.sep}"


class Seen(TypedDict, total=False):
    """What an answer did with one case. It has values, an error, or a spotted mistake.

    It is JSON, since the grader's child sends it. On the way, each tuple becomes a list.
    """

    values: Values
    damaged: str  # an argument that it changed, and should only have read
    error: str  # the exception's name
    text: str  # that name, with its message
    meaning: str  # of the error, for a beginner
    spotted: tuple[str, ...]  # the fields of a Mistake
    line: tuple[str, ...]  # the fields of a Line: where it stopped, or called what it may not
    callers: list[Line]  # the lines that led to that one
    printed: int  # characters, in this case and those before it


def allowed_seconds(exercise: Exercise) -> float:
    return SIMULATION_FACTOR * SECONDS if exercise.simulates else SECONDS


def as_plain(exercise: Exercise, values: dict[str, Any]) -> Values:
    large = 1e300 if exercise.score else LARGE  # a `score` is promised floats
    return {label: plain(value, exercise.subject, large) for label, value in values.items()}


def values_from(exercise: Exercise, answer: Any, case: Case) -> Values:
    """What an answer does with one case, with none of the precautions of `attempt`."""
    given = exercise.subject.copy_of_case(case, quickly=True)
    return as_plain(exercise, exercise.use(answer, **given))


class _CharacterCount(io.TextIOBase):
    characters = 0

    def write(self, text: str) -> int:
        self.characters += len(text)
        return len(text)


def _no_input(*_: object) -> str:
    raise RuntimeError("An answer gets its values from its arguments, so it must not call input().")


@contextmanager
def _swapped(owner: Any, name: str, value: Any) -> Iterator[None]:
    old = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, old)


def observe(exercise: Exercise, answer: Any, cases: list[Case]) -> list[Seen]:
    """What an answer does with each case, up to the one at which it runs without end."""
    seen: list[Seen] = []
    printed, clock = _CharacterCount(), Clock()

    def work() -> None:
        for case in cases:
            outcome = attempt(exercise, answer, case)
            outcome["printed"] = printed.characters
            if clock.seconds >= allowed_seconds(exercise):
                break
            seen.append(outcome)
            if outcome.get("error") == "RecursionError":
                break

    quietly(work, allowed_seconds(exercise), printed, clock)
    return seen if is_whole(seen, cases) else [*seen, {"error": "TimeUp", "text": "", "printed": 0}]


def is_whole(seen: list[Seen], cases: list[Case]) -> bool:
    """Is there a record for every case, or else one that says why the rest were not run?"""
    ran_without_end = bool(seen) and seen[-1].get("error") in ("TimeUp", "RecursionError")
    return len(seen) == len(cases) or ran_without_end


def quietly(
    work: Callable[[], None], seconds: float, printed: _CharacterCount | None = None, clock: Clock | None = None
) -> None:
    """Do some work, for no longer than this. Its output is counted and dropped."""
    with silenced(printed):
        run_until(lambda: seconds, work, clock or Clock())


@contextmanager
def silenced(printed: _CharacterCount | None = None) -> Iterator[None]:
    printed = printed or _CharacterCount()
    with ExitStack() as quiet:
        quiet.enter_context(redirect_stdout(printed))
        quiet.enter_context(redirect_stderr(_CharacterCount()))
        quiet.enter_context(_swapped(builtins, "input", _no_input))
        if shell := running_shell():
            quiet.enter_context(_swapped(shell.display_pub, "publish", lambda *_, **__: printed.write(" ")))
        yield


def _off_limits(frame: Any, folders: tuple[str, ...]) -> bool:
    """Whether a call leads into these folders, or from the student's code into the course's or the checker's."""
    callee = frame.f_code.co_filename
    if frame.f_code.co_flags & CO_GENERATOR:  # the garbage collector may close an old one of ours at any moment
        return False
    is_the_checkers = callee.startswith(_CHECKS_FOLDER) and callee != __file__
    if COURSE_CODE in frame.f_globals or is_the_checkers:
        caller = frame.f_back
        return not (COURSE_CODE in caller.f_globals or caller.f_code.co_filename.startswith(_PACKAGE_FOLDERS))
    return callee.startswith(folders)


def _line_at_fault(error: BaseException, answer: Any) -> Line:
    """The line that raised an error. For wrong arguments, it is the def, if that lacks self or we made the call."""
    line = line_of(error)
    if called := re.match(r"(?:[\w<>]+\.)*(\w+)\(\) (?:takes|missing)", str(error)):
        definition = first_line(getattr(answer, called[1], answer))
        lacks_self = isinstance(answer, type) and "self" not in definition.text
        if definition.place and (lacks_self or not line.place):
            return definition
    return line


def _is_changed(exercise: Exercise, given: Any, original: Any) -> bool:
    """A set or a dict that has only been put in another order is not."""
    if given is original or repr(given) == repr(original):
        return False
    return plain(given, exercise.subject, room=inf) != plain(original, exercise.subject, room=inf)


def _watcher(exercise: Exercise, answer: Any, caught: list[Seen]) -> Callable[[Any, str, Any], None]:
    """A function for sys.setprofile. It stops an answer that hands its job on, and notes that in `caught`."""
    package = exercise.subject.package
    ours = [each for each in exercise.forbid if address(each).startswith((f"{package}.", f"{package}:"))]
    own = {identity(function): function for function in ours}  # these count even when they are called at one remove
    others = [function for function in exercise.forbid if function not in ours]
    lookout = Lookout(others, answer) if others else None
    folders = tuple(f"{folder}{os.sep}" for folder in exercise.subject.off_limits)

    def stop(mistake: mistakes.Mistake, line: Line) -> None:
        caught.append({"spotted": astuple(mistake), "line": line})
        raise Spotted(mistake)  # at once, since what it called may be slow to load

    def watch(frame: Any, event: str, called: object) -> None:
        if own and event == "call" and frame.f_code in own:
            advice = f"This hands the job to {package}'s own {own[frame.f_code].__qualname__}. Write yours without it."
            stop(replace(mistakes.BORROWED, advice=advice), their_line(walk_stack(frame)))
        if event == "call" and _off_limits(frame, folders):
            stop(mistakes.BORROWED, their_line(walk_stack(frame)))
        if lookout and (found := lookout.sees(frame, event, called)):
            stop(mistakes.forbidden(found[0]), their_line([found[1:]]))

    return watch


def attempt(exercise: Exercise, answer: Any, case: Case, strict: bool = True) -> Seen:
    """What an answer does with one case. If `strict`, it is watched for handing its job on."""
    given = exercise.subject.copy_of_case(case)
    caught: list[Seen] = []
    try:
        sys.setprofile(_watcher(exercise, answer, caught) if strict and not exercise.simulates else None)
        try:
            values = exercise.use(answer, **given)
            if GeneratorType not in map(type, values.values()):  # a generator has its work still to do
                sys.setprofile(None)
            outcome: Seen = {"values": as_plain(exercise, values)}
        finally:
            sys.setprofile(None)
        for name in case:
            if name not in exercise.changes and _is_changed(exercise, given[name], case[name]):
                outcome.setdefault("damaged", name)
    except TimeUp:
        raise
    except Spotted as spotted:
        outcome = {"spotted": astuple(spotted.mistake)}
    except BaseException as error:  # exit() included
        outcome = {"error": type(error).__name__, "text": headline(error), "line": _line_at_fault(error, answer)}
        outcome["callers"] = callers_of(error)
        outcome["meaning"] = for_a_beginner(error, exercise.subject.knowledge.things)
    return caught[0] if caught else outcome
