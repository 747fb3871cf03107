"""Runs a listing, and notes each value that could be asked for, with the work that it takes to reach by hand."""

import ast
import inspect
import textwrap
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from math import isclose, isinf, pi
from typing import Any, NamedTuple

from ..checks.subject import Subject
from ..grading.facts import Moment
from .arithmetic import LARGEST, SMALLEST, Part, as_round, parts, sizes_in

MOST_WORK = 20  # operations on small numbers, which is what a student does in about two minutes
MOST_STEPS = 3000  # so that no altered loop runs forever
HUGE = 1e100  # and no altered power takes forever
# The functions of NumPy that a person can do by hand, where the numbers are round. Not so polyfit, say.
BY_HAND = {
    *("array", "asarray", "float64", "zeros", "zeros_like", "ones", "empty", "full", "arange", "copy", "eye"),
    *("reshape", "stack", "vstack", "column_stack", "append", "fill_diagonal", "where", "sort", "diff", "outer"),
    *("add", "subtract", "multiply", "divide", "mod", "power", "square", "sqrt", "cbrt", "abs", "sign", "round"),
    *("sum", "prod", "mean", "average", "dot", "hypot", "norm", "min", "max", "minimum", "maximum", "argmin", "argmax"),
    *("sin", "cos", "tan", "arctan", "arctan2", "angle", "degrees", "radians", "exp", "log", "log2", "log10", "clip"),
}
UNASKED = (ast.Raise, ast.Assert, ast.JoinedStr, ast.arguments)


class Probe(NamedTuple):
    """What a question can ask for."""

    moment: Moment
    line: int
    visit: int  # from 1
    place: str  # the expression that was watched
    expression: str  # the part of that which is asked for


class Reading(NamedTuple):
    value: Part
    work: int


@dataclass
class Trace:
    readings: dict[Probe, Reading] = field(default_factory=dict)
    visits: Counter[tuple[Moment, int, str]] = field(default_factory=Counter)
    has_ended: bool = False

    @property
    def outcome(self) -> dict[Probe, Part]:
        return {probe: reading.value for probe, reading in self.readings.items() if probe.moment == "end"}


class Stop(BaseException):
    """Not an Exception, so that the student's own `except Exception` does not swallow it."""


class Tracer:
    def __init__(self, listing: str, subject: Subject) -> None:
        self.listing, self.subject = listing, subject
        self.code = compile(ast.fix_missing_locations(_Watching(listing).visit(ast.parse(listing))), "quiz", "exec")
        self.names = names_of(listing)
        constants = [abs(value) for value in self.names.values() if isinstance(value, float)]
        self.is_scientific = any(not SMALLEST <= size <= LARGEST for size in [*sizes_in(listing), *constants] if size)

    def work_in(self, function: str) -> int:
        """What a call of this takes, beyond writing down its result."""
        first, name = function.partition(".")[0], function.rpartition(".")[2]
        owner = self.names.get(first)
        module = owner.__name__ if inspect.ismodule(owner) else getattr(owner, "__module__", None) or ""
        if module.startswith("numpy"):
            return 0 if name in BY_HAND else MOST_WORK + 1
        is_the_subjects = "." in function and f"def {name}(" not in self.listing
        operations = nodes_in(name, self.subject) if is_the_subjects else []
        return sum(isinstance(node, ast.BinOp | ast.AugAssign) for node in operations)

    def trace(self, call: str, by_hand: bool) -> Trace:
        """If `by_hand`, arithmetic is exact, and stops where it gets too hard. Otherwise it is Python's own."""
        run = _Run(self, by_hand)
        names: dict[str, Any] = {"__name__": "__main__", "_worked": run.worked, "_set": run.set, "_step": run.step}
        with suppress(Stop, Exception, SystemExit):
            exec(self.code, names)
            own = set(names)
            exec(call, names)
            for name in [name for name in names if name not in own]:
                run.set("end", 0, name, names[name])
            run.trace.has_ended = True
        return run.trace


class Limited:
    """A listing's names, made so that its functions raise Stop where they would run forever."""

    def __init__(self, tracer: Tracer) -> None:
        self.run = run = _Run(tracer, by_hand=False)
        self.names: dict[str, Any] = {"__name__": "__main__", "_step": run.step}
        self.names["_worked"] = self.names["_set"] = lambda *arguments: run.step(arguments[-1])
        exec(tracer.code, self.names)

    def afresh(self) -> dict[str, Any]:
        self.run.steps = 0
        return self.names


def names_of(listing: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(listing, names)
    return names


class _Run:
    def __init__(self, tracer: Tracer, by_hand: bool) -> None:
        self.subject, self.is_scientific, self.by_hand = tracer.subject, tracer.is_scientific, by_hand
        self.trace, self.work, self.steps = Trace(), 0, 0
        self.work_in = tracer.work_in

    def step(self, value: Any) -> Any:
        self.steps += 1
        is_in_no_order = isinstance(value, set | frozenset)
        if self.steps > MOST_STEPS or (self.by_hand and is_in_no_order):
            self._stop()
        return value

    def worked(self, line: int, text: str, function: str, value: Any) -> Any:
        """An operation or a call has given this value."""
        found = list(parts(f"({text})", self.step(value), self.subject))
        self.work += (self.work_in(function) if function else 0) + sum(isinstance(part, float) for _, part in found)
        self._read("within", line, text, [(text, found[0][1])] if found and found[0][0] == f"({text})" else found)
        if self.by_hand and type(value) is float:
            if text.endswith(")") and isclose(value, -pi):  # a person would give this angle as +π
                self._stop()
            return exact.value if (exact := as_round(value, self.is_scientific)) else value
        return value

    def set(self, moment: Moment, line: int, text: str, value: Any) -> None:
        self._read(moment, line, text, list(parts(text, self.step(value), self.subject)))

    def _read(self, moment: Moment, line: int, place: str, found: list[tuple[str, Part]]) -> None:
        numbers = [part for _, part in found if isinstance(part, float) and not isinf(part)]
        if self.by_hand:
            is_too_hard = self.work > MOST_WORK or not all(as_round(each, self.is_scientific) for each in numbers)
        else:
            is_too_hard = any(abs(number) > HUGE for number in numbers)
        if is_too_hard:
            self._stop()
        self.trace.visits[moment, line, place] += 1
        visit = self.trace.visits[moment, line, place]
        for expression, part in found:
            self.trace.readings[Probe(moment, line, visit, place, expression)] = Reading(part, self.work)

    def _stop(self) -> None:
        self.steps = MOST_STEPS  # so that it stops again, if a bare `except` catches this
        raise Stop


def methods_named(name: str, subject: Subject) -> list[Any]:
    """The public ones of the subject's own classes."""
    if name.startswith("_") or hasattr(list, name):  # an `append` is far more likely to be a list's
        return []
    members = [vars(own.type).get(name) for own in subject.types]
    return list(filter(inspect.isfunction, members))


@cache
def nodes_in(method: str, subject: Subject) -> list[ast.AST]:
    trees = [ast.parse(textwrap.dedent(inspect.getsource(each))) for each in methods_named(method, subject)]
    return [node for tree in trees for node in ast.walk(tree)]


def is_unasked(node: ast.AST) -> bool:
    """Is it a message, or something else that has no part in the working?"""
    return isinstance(node, UNASKED) or (isinstance(node, ast.Call) and ast.unparse(node.func) == "print")


def _hook(name: str, *arguments: Any) -> ast.Call:
    nodes = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Name(name, ast.Load()), nodes, [])


def _changed_by(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Assign(targets) | ast.Tuple(targets) | ast.List(targets):
            return [each for target in targets for each in _changed_by(target)]
        case ast.AugAssign(target) | ast.AnnAssign(target, value=ast.expr()) | ast.Starred(target):
            return _changed_by(target)
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            return _changed_by(owner)
        case ast.Name() | ast.Attribute() | ast.Subscript():
            return [] if any(isinstance(part, ast.Call) for part in ast.walk(node)) else [node]
    return []


class _Watching(ast.NodeTransformer):
    """Passes each operation's value to `_worked`, and each variable that a line has set to `_set`."""

    def __init__(self, listing: str) -> None:
        self.lines = listing.encode().split(b"\n")  # columns are counted in bytes

    def visit(self, node: ast.AST) -> Any:
        return node if is_unasked(node) else super().visit(node)

    def _text(self, node: ast.expr) -> str:
        return self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()

    def visit_BinOp(self, node: ast.expr) -> ast.AST:
        if not any(isinstance(part, ast.Name) for part in ast.walk(node)):  # such as the 2 / 3 of a power
            return node
        function = self._text(node.func) if isinstance(node, ast.Call) else ""
        return _hook("_worked", node.lineno, self._text(node), function, self.generic_visit(node))

    visit_Call = visit_BinOp

    def visit_Assign(self, node: ast.stmt) -> list[ast.AST]:
        texts = dict.fromkeys(map(self._text, _changed_by(node)))
        hooks = [_hook("_set", "after", node.lineno, text, ast.parse(text, mode="eval").body) for text in texts]
        if isinstance(node, ast.AugAssign):
            hooks.insert(0, _hook("_worked", node.lineno, "", "", ast.Constant(0)))  # its own operation is work too
        return [self.generic_visit(node), *map(ast.Expr, hooks)]

    visit_AugAssign = visit_AnnAssign = visit_Expr = visit_Assign

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        node.test = _hook("_step", node.test)
        return node
