"""Watches a copy of an answer at work on some inputs: which lines it reaches, and what each could have used."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from numbers import Number
from typing import Any

import numpy as np

from ..running import as_plain
from ..subject import Knowledge, Things
from ..trials import Exercise
from ..wording import Case
from .copying import FILE, Copy

Scope = dict[str, str]  # the sort of each thing that can be named, such as a.size: a number, an array, a thing or other
VISITS = 3  # to each line, at which its variables are noted


@dataclass
class Watched:
    knowledge: Knowledge
    outer_names: set[str]  # those of the notebook, and Python's own
    scopes: dict[int, Scope] = field(default_factory=lambda: defaultdict(dict))  # for each line that was reached
    ran: list[set[int]] = field(default_factory=list)  # the lines reached, for each input
    damaging: int = 0  # the line that changed an input that was only to be read
    last: int = 0

    def scope_of(self, statement: ast.stmt) -> Scope:
        """For a loop or an `if`, that of its heading."""
        body = getattr(statement, "body", None)
        end = min(part.lineno for part in body if part.lineno) - 1 if body else statement.end_lineno or 0
        lines = range(statement.lineno, max(end, statement.lineno) + 1)
        return {name: sort for line in lines for name, sort in self.scopes.get(line, {}).items()}


def watch(exercise: Exercise, copy: Copy, cases: list[Case], fuel: int) -> Watched:
    things = exercise.subject.knowledge.things
    copy.answer()
    watched = Watched(exercise.subject.knowledge, {*copy.names, *copy.stand_ins.builtins})
    visits = defaultdict[int, int](int)
    read_only: list[Any] = []
    before = ""

    def note(frame: Any, event: str, _: object) -> Any:
        if frame.f_code.co_filename != FILE:
            return None
        line = frame.f_lineno
        if line and event in ("line", "return") and visits[line] < VISITS:
            if not watched.damaging and repr(read_only) != before:
                watched.damaging = watched.last
            if event == "line":
                visits[line] += 1
                constants = {name: value for name, value in frame.f_globals.items() if isinstance(value, Number)}
                variables = constants | frame.f_locals
                for name, value in variables.items():
                    watched.scopes[line].update(_named(name, value, things))
        if line and event == "line":
            watched.last = line
            watched.ran[-1].add(line)
        return note

    for case in cases:
        given = exercise.subject.copy_of_case(case)
        read_only = [value for name, value in given.items() if name not in exercise.changes]
        before = repr(read_only)
        watched.ran.append(set())
        sys.settrace(note)
        with suppress(Exception, SystemExit):
            answer = copy.answer()
            copy.refuel(fuel)
            as_plain(exercise, exercise.use(answer, **given))  # which also runs a generator
        sys.settrace(None)
    return watched


def _sort(value: Any, things: Things) -> str:
    if isinstance(value, np.ndarray):
        return "array"
    if isinstance(value, Number) and not isinstance(value, bool):
        return "other" if isinstance(value, int) and abs(value) > 10_000 else "number"
    is_of_their_own_class = type(value).__module__ == "builtins" and hasattr(value, "__dict__")
    return "thing" if things.is_one(value) or is_of_their_own_class else "other"


def _named(name: str, value: Any, things: Things) -> Iterator[tuple[str, str]]:
    if not name[0].isalpha() or callable(value):
        return
    yield name, (sort := _sort(value, things))
    if sort == "thing":
        for attribute in getattr(value, "__dict__", None) or getattr(value, "__slots__", ()):
            if attribute not in things.labels:
                yield f"{name}.{attribute}", _sort(getattr(value, attribute, None), things)
    elif isinstance(value, tuple | list) and len(value) == 2 and _sort(value[0], things) == "number":
        yield from ((f"{name}[0]", "number"), (f"{name}[1]", "number"))
    elif isinstance(value, list):
        yield f"len({name})", "number"


@cache
def expression(text: str) -> ast.expr:
    node = ast.parse(text, mode="eval").body
    for part in ast.walk(node):  # it belongs to no line of the student's
        for place in ("lineno", "col_offset", "end_lineno", "end_col_offset"):
            vars(part).pop(place, None)
    return node
