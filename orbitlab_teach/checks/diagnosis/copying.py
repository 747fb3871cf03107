"""A copy of an answer, compiled once with many edits in it, any of which can be switched on."""

import __future__

import ast
import math
import operator
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from _orbitlab_base.time_limits import slowness

from .source import Source
from .stand_ins import bounded, power, stand_ins_for

FILE = "your code"
SECONDS = 0.1  # for one input
NOWHERE: dict[str, Any] = {"lineno": 0, "col_offset": 0}
OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


@dataclass(eq=False)
class Edit:
    kind: str
    cost: float  # the less it looks like a slip, the more
    lines: list[int]  # the first is the one to point at
    changes: dict[Any, Any]  # what takes the place of each node: an expression, or a list of statements


class Copy:
    """Each loop and function in it burns a little fuel, so that no edit can run forever."""

    def __init__(self, source: Source, edits: Iterable[Edit] = (), noting: bool = False) -> None:
        """If `noting`, each statement passes its line and its value to a function `_note`, to be put among `names`."""
        self.source = source
        self.options: dict[Any, list[Any]] = {}
        self.operands: dict[Any, dict[ast.expr, int]] = {}  # for each node, numbered down from -1
        self.switches: dict[Edit, dict[str, Any]] = {}
        for edit in edits:
            self.switches[edit] = {}
            for node, new in edit.changes.items():
                self.switches[edit] |= self._add_option(node, new)
        self.unswitched: dict[Any, Any] = {}
        tree = self._switched(source.tree)
        for node in set(ast.walk(tree)) if noting else ():
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value and node.lineno:
                node.value = _call("_note", ast.Constant(node.lineno, **NOWHERE), node.value)
        self.code = compile(tree, FILE, "exec", __future__.annotations.compiler_flag)  # as the cell may have been

        self.stand_ins = stand_ins_for(source.subject)
        self.names = {name: self.stand_ins.of(value) for name, value in source.others.items()}
        self.changeable = [name for name, value in self.names.items() if hasattr(value, "copy") and not callable(value)]
        self.names |= {"__builtins__": self.stand_ins.builtins, "__name__": "builtins", "_math": math, "_power": power}
        self.names["_bounded"] = bounded
        self.names |= dict.fromkeys(map(_switch, self.options), 0)
        self.on: dict[str, Any] = {}

    def _add_option(self, node: Any, new: Any) -> dict[str, Any]:
        """Returns the names that switch it on. Most edits only bring in an operand, and those share their code."""
        options = self.options.setdefault(node, [])
        if type(new) is ast.BinOp and new.left is node and type(new.op) in OPERATIONS:
            operands = self.operands.setdefault(node, {})
            number = operands.setdefault(new.right, -1 - len(operands))
            return {_switch(node): number, f"{_switch(node)}_operation": OPERATIONS[type(new.op)]}
        options.append(new)
        return {_switch(node): len(options)}

    def answer(self, edits: Sequence[Edit] = ()) -> Any:
        """The student's function or class, made afresh with these edits."""
        names = self.names
        names.update(dict.fromkeys(self.on, 0))
        self.on = {switch: option for edit in edits for switch, option in self.switches[edit].items()}
        names.update(self.on)
        for name in self.changeable:
            names[name] = self.stand_ins.of(self.source.others[name])
        self.refuel(100)
        exec(self.code, names)
        return names[self.source.name]

    def refuel(self, amount: int) -> None:
        self.burned = 0
        self.names["_burn"] = self._fuel(amount).__next__

    def _fuel(self, amount: int) -> Iterator[None]:
        """Time runs out too, since steps can be slow. It comes in halves, as one pause of the machine can use one."""
        for _ in range(2):
            end = time.perf_counter() + SECONDS * slowness() / 2
            while self.burned < amount and time.perf_counter() < end:
                self.burned += 1
                yield

    def _switched(self, node: Any) -> Any:
        as_written = _rebuilt(node, self._switched)
        if node not in self.options:
            return as_written
        name = ast.Name(_switch(node), ast.Load(), **NOWHERE)
        options = [self._fixed(option) for option in self.options[node]]
        if not isinstance(node, ast.expr):
            return ast.If(name, _choice(name, options, 1), [as_written], **NOWHERE)
        if operands := [self._fixed(operand) for operand in self.operands.get(node, ())]:
            operand = _choice(name, operands[::-1], -len(operands))
            options.insert(0, _call(f"{name.id}_operation", self._fixed(node), operand))
        return ast.IfExp(name, _choice(name, options, 0 if operands else 1), as_written, **NOWHERE)

    def _fixed(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._fixed(each) for each in node]
        if node not in self.unswitched:
            self.unswitched[node] = _rebuilt(node, self._fixed)
        return self.unswitched[node]


def _switch(node: ast.AST) -> str:
    return f"_{id(node)}"


def _choice(switch: ast.Name, options: list[Any], first: int) -> Any:
    """Picks the option with the switch's number, by halving."""
    if len(options) == 1:
        return options[0]
    half = len(options) // 2
    test = ast.Compare(switch, [ast.Lt()], [ast.Constant(first + half, **NOWHERE)], **NOWHERE)
    low, high = _choice(switch, options[:half], first), _choice(switch, options[half:], first + half)
    return [ast.If(test, low, high, **NOWHERE)] if isinstance(low, list) else ast.IfExp(test, low, high, **NOWHERE)


def _rebuilt(node: Any, rebuild: Any) -> Any:
    """A node made of its rebuilt parts, and guarded against running forever."""
    if not node._fields:
        return node if not isinstance(node, ast.stmt) else type(node)(lineno=getattr(node, "lineno", 0), col_offset=0)
    if isinstance(node, ast.Global):  # it goes to the top of its function, before any edit could use its names
        return ast.Pass(**NOWHERE)
    parts: dict[str, Any] = {}
    for field, part in vars(node).items():
        if isinstance(part, list):
            parts[field] = [rebuild(each) if isinstance(each, ast.AST) else each for each in part]
        else:
            parts[field] = rebuild(part) if isinstance(part, ast.AST) and part._fields else part
    if "lineno" not in parts:
        parts |= NOWHERE
    return _guarded(node, parts)


def _guarded(node: Any, parts: dict[str, Any]) -> Any:
    """A node like this one, made of `parts`, with limits on its loops and on the size of its values."""
    if isinstance(node, ast.For | ast.While | ast.FunctionDef):
        parts["body"].insert(0, ast.Expr(_call("_burn"), **NOWHERE))
    if isinstance(node, ast.AugAssign):
        parts["value"] = _call("_bounded", parts["value"], *_variable_in(node.target))
    elif isinstance(node, ast.Assign):
        parts["value"] = _call("_bounded", parts["value"], *_holder_of(parts["targets"][0]))
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("extend", "append", "insert"):
        parts["args"] = [_call("_bounded", each, *_variable_in(parts["func"].value)) for each in parts["args"]]
    elif isinstance(node, ast.FunctionDef):
        parts["body"][:0] = [part for part in ast.walk(node) if isinstance(part, ast.Global)]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) and not _is_small(parts["right"]):
        return _call("_power", parts["left"], parts["right"])
    return type(node)(**parts)


def _holder_of(target: ast.expr) -> list[ast.expr]:
    items = [part for part in getattr(target, "elts", [target]) if isinstance(part, ast.Subscript)]
    return _variable_in(items[0].value) if items else []


def _variable_in(node: ast.expr) -> list[ast.expr]:
    """The node as one to read, if it is a name or a choice of edits. Others may not be safe to work out twice."""
    if isinstance(node, ast.Name):
        return [ast.Name(node.id, ast.Load(), **NOWHERE)]
    return [node] if isinstance(node, ast.IfExp) else []


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load(), **NOWHERE), list(arguments), [], **NOWHERE)


def _is_small(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in (2, 3, 0.5, 1.5)
