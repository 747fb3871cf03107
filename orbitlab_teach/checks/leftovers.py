"""Notices a function that the kernel still holds, though its cell has since failed or no longer defines it.

A verdict on such a leftover would be about code that the student can no longer see.
"""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from _orbitlab_base.tracebacks import NOT_ATTEMPTED, headline

from ..ipython_cells import parse
from ..statements import used_by
from .courses import courses_here
from .result import Result
from .stand_in import students_version
from .subject import Subject

DEFINITION = re.compile(r"^(?P<indent>[> \t]*)(?:(?:def|class) +(?P<name>\w+)|(?P<named>\w+) *= *lambda\b)", re.M)


@dataclass
class Definition:
    value: Any
    cell_id: str | None  # JupyterLab gives one, and Colab does not
    is_left_over: bool = False
    error: BaseException | None = None  # what then stopped its cell


class Watcher:
    def __init__(self, names: dict[str, Any], subject: Subject) -> None:
        self.subject = subject
        self.names = names  # the notebook's
        self.definitions: dict[str, Definition] = {}
        self.last_checked: dict[str, dict[str, Any]] = {}  # each answer, with the names that it used

    def after_cell(self, text: str, cell_id: str | None = None, error: BaseException | None = None) -> None:
        try:
            bound = {name for statement in parse(text) for name in bound_by(statement)}
        except (SyntaxError, ValueError) as unreadable:
            bound, error = set(), error or unreadable
        from_this_cell = {name for name, old in self.definitions.items() if cell_id and old.cell_id == cell_id}
        # A name may be left over if this cell once defined it and no longer does, or failed while defining it.
        at_risk = (from_this_cell - bound) | (_seems_to_define(text) if error else set())
        for name in bound | at_risk:
            value, old = students_version(self.names.get(name)), self.definitions.get(name)
            has_changed = value is not old.value if old else name in bound
            if name in at_risk and (value is None or not has_changed):
                self._mark_left_over(name, cell_id, error)
            elif callable(value):
                self.definitions[name] = Definition(value, cell_id)
            else:
                self.definitions.pop(name, None)

    def _mark_left_over(self, name: str, cell_id: str | None, error: BaseException | None) -> None:
        if name not in self.names and any(name in course.exercise_names for course in courses_here(self.subject)):
            self.names[name] = _placeholder(name)  # or check(name) would end in a NameError
        self.definitions[name] = Definition(
            students_version(self.names.get(name)), cell_id, is_left_over=True, error=error
        )

    def leftover_verdict(self, name: str, answer: Any) -> Result | None:
        """Why an answer cannot be checked yet, if it is a leftover or uses one."""
        for used, value in ({name: answer} | used_by(answer, self.names)).items():
            definition = self.definitions.get(used)
            if definition and definition.is_left_over and definition.value is value:
                return _verdict_on(used, definition.error)
        return None

    def is_checked_again(self, name: str, now: dict[str, Any]) -> bool:
        """Note a check. `now` has the answer and all that it uses. Are they the very ones of the last check?"""
        last = self.last_checked.get(name, {})
        self.last_checked[name] = now
        return last.keys() == now.keys() and all(last[used] is now[used] for used in now)


@cache
def watcher_of(shell: Any, subject: Subject) -> Watcher:
    """It starts with the cells that were run before orbitlab was imported."""
    watcher = Watcher(shell.user_ns, subject)
    for text in shell.history_manager.input_hist_raw:
        watcher.after_cell(text)

    def after_cell(run: Any) -> None:
        if run and run.info:
            error = run.error_before_exec or run.error_in_exec
            watcher.after_cell(run.info.raw_cell, getattr(run.info, "cell_id", None), error)

    shell.events.register("post_run_cell", after_cell)
    return watcher


def bound_by(statement: ast.stmt) -> list[str]:
    """The names that a statement defines. `step = checked("step")` only hands one back."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(value=ast.Call(func=ast.Name("checked") | ast.Attribute(attr="checked"))):
            return []
        case ast.Assign(targets=targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
    return []


def _seems_to_define(text: str) -> set[str]:
    """The outermost functions and classes in a cell that Python may be unable to read."""
    found = list(DEFINITION.finditer(text))
    outermost = min((len(match["indent"]) for match in found), default=0)
    return {match["name"] or match["named"] for match in found if len(match["indent"]) == outermost}


def _placeholder(name: str) -> Callable[..., None]:
    def not_defined(*_: object, **__: object) -> None:
        raise NotImplementedError(NOT_ATTEMPTED)

    not_defined.__name__ = name
    return not_defined


def _verdict_on(name: str, error: BaseException | None) -> Result:
    if error is None:
        advice = f"The cell that defined {name} no longer does. If you renamed it, change the name back."
        return Result("error", f"{advice} Run the cell that holds it, and then this one.")
    advice = f"The cell that holds {name} stopped with an error, so Python has not learned what is in it now."
    result = Result("error", f"{advice} Fix that error, run that cell again, and then this one.")
    result.example = headline(error)
    if isinstance(error, SyntaxError) and error.text:
        result.line, result.place = error.text.strip()[:300], f"Line {error.lineno} of its cell"
        kind = "IndentationError" if isinstance(error, IndentationError) else "SyntaxError"  # never a private subclass
        result.example = f"{kind}: {error.msg}"
    return result
