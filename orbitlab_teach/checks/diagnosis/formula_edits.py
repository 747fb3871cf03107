"""The small changes to one expression that would undo a slip."""

import ast
import math
import re
from collections.abc import Iterator
from copy import copy
from difflib import get_close_matches
from itertools import combinations, pairwise, permutations
from keyword import iskeyword
from typing import Any, NamedTuple, TypeGuard

from ..subject import Knowledge, Twins
from .watching import Scope, expression

ADD, SUB, MULT, DIV, POW = ast.Add(), ast.Sub(), ast.Mult(), ast.Div(), ast.Pow()
OPERATORS: dict[type, list[tuple[ast.operator, str, float]]] = {
    ast.Add: [(SUB, "sign", 1.1), (MULT, "operator", 1.2)],
    ast.Sub: [(ADD, "sign", 0.9), (DIV, "operator", 1.5), (MULT, "operator", 1.5)],
    ast.Mult: [(DIV, "operator", 1), (POW, "times for power", 0.9), (ADD, "operator", 1.2), (SUB, "operator", 1.5)],
    ast.Div: [(MULT, "operator", 1), (SUB, "operator", 1.5), (ast.Mod(), "operator", 1.5)],
    ast.Pow: [(MULT, "times for power", 1)],
    ast.FloorDiv: [(DIV, "operator", 0.5)],
    ast.Mod: [(DIV, "operator", 1)],
    ast.BitXor: [(POW, "power", 0.5)],
}
INVERSES: dict[type, ast.operator] = {ast.Mult: DIV, ast.Div: MULT, ast.Add: SUB, ast.Sub: ADD}
COMPARISONS = [[ast.Lt, ast.Gt, ast.LtE, ast.GtE, ast.Eq, ast.NotEq], [ast.Is, ast.IsNot], [ast.In, ast.NotIn]]
MIXED_UP = [
    *(["sin", "cos", "tan"], ["min", "max"], ["minimum", "maximum"], ["argmin", "min"], ["sum", "mean"]),
    *(["log", "log2", "log10", "exp"], ["degrees", "radians"], ["any", "all"], ["append", "extend"]),
    *(["hypot", "atan2"], ["pop", "popleft"], ["zeros", "ones", "empty"], ["fmod", "remainder"]),
]
FACTORS = ["2", "_math.pi", "2 * _math.pi", "4", "1e3"]  # a whole 1000 would repeat a list that many times
NUDGES = [(MULT, "1e3"), (DIV, "-1e3"), (ADD, "1e3"), (SUB, "1e3")]
TERMS = ["1", "_math.pi", "_math.pi / 2"]


class Change(NamedTuple):
    kind: str
    cost: float
    new: Any


def changed(node: Any, **fields: Any) -> Any:
    new = copy(node)
    vars(new).update(fields)
    return new


def call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(expression(function), list(arguments), [])


def for_the_twin(code: str, twins: Twins) -> str:
    """The twin of a function, as cos is of sin, may be one that the student never imported."""
    return re.sub(r"(?<![\w.])\w+(?=\()", lambda name: "_math." * hasattr(math, name[0]) + name[0], twins.swap(code))


def swapped(pair: ast.expr, first: ast.expr, second: ast.expr, twins: Twins) -> Change:
    """A pair that has its first twin first is seldom the wrong way around."""
    is_in_order = ast.unparse(first) < ast.unparse(second) == twins.swap(ast.unparse(first))
    return Change("order", 1.7 if is_in_order else 1, changed(pair, elts=[second, first]))


def slips(node: ast.expr, scope: Scope, knowledge: Knowledge) -> Iterator[Change]:
    """Something that is there is changed."""
    match node:
        case ast.BinOp():
            yield from _operators(node)
            yield from _precedence(node)
        case ast.UnaryOp():
            yield Change("comparison" if isinstance(node.op, ast.Not) else "sign", 0.8, node.operand)
        case ast.Compare(ops=[operator]):
            others = next((group for group in COMPARISONS if type(operator) in group), [])
            yield from (Change("comparison", 1, changed(node, ops=[other()])) for other in others)
        case ast.BoolOp():
            yield Change("comparison", 1, changed(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And()))
            yield from (Change("comparison", 1.8, value) for value in node.values)
        case ast.Call():
            yield from _calls(node)
        case ast.Constant():
            yield from _numbers(node.value, knowledge)
        case ast.Subscript() | ast.Slice():
            yield from _indexing(node)
        case _:
            yield from _collections(node, knowledge.twins)
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        yield from names(ast.unparse(node), scope, knowledge.twins)


def _collections(node: ast.expr, twins: Twins) -> Iterator[Change]:
    match node:
        case ast.Tuple(elts=[ast.Constant(int(thousands)), ast.Constant(0)]) if thousands:
            yield Change("comma", 1, ast.Constant(1000 * thousands))
        case ast.Tuple(elts=[ast.BinOp(right=ast.Constant(int(thousands))) as before, ast.Constant(0)]) if thousands:
            yield Change("comma", 1, changed(before, right=ast.Constant(1000 * thousands)))
        case ast.Tuple(elts=[only]) if not isinstance(only, ast.Starred):
            yield Change("stray comma", 0.8, only)
        case ast.GeneratorExp():
            yield Change("generator", 1, ast.ListComp(node.elt, node.generators))
        case ast.Tuple(elts=[first, second]) | ast.List(elts=[first, second]):
            yield swapped(node, first, second, twins)


def _indexing(node: ast.expr) -> Iterator[Change]:
    match node:
        case ast.Subscript():
            yield Change("index", 1.5, node.value)
            if isinstance(axes := node.slice, ast.Tuple) and len(axes.elts) == 3:
                for order in list(permutations(axes.elts))[1:]:
                    yield Change("index", 1.1, changed(node, slice=changed(axes, elts=list(order))))
        case ast.Slice():
            for lower, upper in [(node.upper, node.lower), (node.lower, None), (None, node.upper)]:
                yield Change("index", 1.2, ast.Slice(lower, upper, node.step))
            yield Change("index", 1.4, ast.Slice(node.lower, expression("-1"), node.step))


def names(written: str, scope: Scope, twins: Twins) -> Iterator[Change]:
    """Another name of the same sort, and above all one that looks alike."""
    for name, sort in scope.items():
        if scope.get(written, sort) == sort:
            alike = name == twins.swap(written) or set(name.split(".")) & set(written.split(".")) or sort == "thing"
            is_misspelt = written not in scope and written.isidentifier() and get_close_matches(written, [name])
            yield Change("name", 0.6 if is_misspelt else 1.1 if alike else 1.6, expression(name))


def _operators(node: ast.BinOp) -> Iterator[Change]:
    left, right = node.left, node.right
    for operator, kind, cost in OPERATORS.get(type(node.op), []):
        yield Change(kind, cost, ast.BinOp(left, operator, right))
    if not isinstance(node.op, ast.Add | ast.Mult):
        yield Change("order", 1, ast.BinOp(right, node.op, left))
    for kept, dropped in ((left, right), (right, left)):
        is_factor = _is_plain(dropped) and isinstance(node.op, ast.Mult | ast.Div)
        kind = "power" if isinstance(node.op, ast.Pow) else "factor" if is_factor else "extra"
        yield Change(kind, 1.7 if _is_plain(dropped) else 1.3, kept)
    if isinstance(left, ast.BinOp) and type(node.op) in INVERSES and type(left.op) in INVERSES:
        inner = ast.BinOp(left.left, INVERSES[type(left.op)], left.right)
        yield Change("operator", 1.2, ast.BinOp(inner, INVERSES[type(node.op)], right))


def _precedence(node: ast.BinOp) -> Iterator[Change]:
    """Mostly, what an operator, a power or a call reaches over."""
    left, right = node.left, node.right
    for depth in (2, 3):
        if 3 < len(chain := _chain(node, depth)) < 12:
            yield from (Change("brackets", 0.5 + depth / 5, grouped) for grouped in _groupings(chain))
    if isinstance(node.op, ast.Mult) and isinstance(left, ast.BinOp):
        yield Change("times for power", 0.9, changed(left, right=ast.BinOp(left.right, POW, right)))
    if widened := _with_call_widened(node):
        yield Change("brackets", 1, widened)
    if _has_one_argument(right):
        yield Change("brackets", 1, changed(right, args=[ast.BinOp(left, node.op, right.args[0])]))
    if isinstance(node.op, ast.Add):
        yield Change("operator", 1.4, call("_math.hypot", left, right))
    if isinstance(node.op, ast.Pow) and isinstance(left, ast.Constant):  # 2.5**-3 for 2.5e-3
        yield Change("number", 1, ast.BinOp(left, MULT, ast.BinOp(ast.Constant(10.0), POW, right)))
    if isinstance(left, ast.UnaryOp):
        yield Change("brackets", 1, changed(left, operand=ast.BinOp(left.operand, node.op, right)))


def _with_call_widened(node: ast.BinOp) -> ast.Call | None:
    """f(a) * b + c as f(a * b + c)."""
    call = _with_call_widened(node.left) if isinstance(node.left, ast.BinOp) else node.left
    if _has_one_argument(call):
        return changed(call, args=[ast.BinOp(call.args[0], node.op, node.right)])
    return None


def _has_one_argument(node: ast.expr | None) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and len(node.args) == 1 and not isinstance(node.args[0], ast.Starred)


def _is_plain(node: ast.expr) -> bool:
    """A 2 or a half is more often forgotten than put in by mistake."""
    return isinstance(node, ast.Constant) and node.value in (2, 0.5)


def _chain(node: ast.expr, depth: int) -> list[Any]:
    """Operands and operators in turn, as they would be written with no brackets."""
    if not depth or not isinstance(node, ast.BinOp):
        return [node]
    return [*_chain(node.left, depth - 1), node.op, *_chain(node.right, depth - 1)]


def _groupings(chain: list[Any]) -> list[ast.expr]:
    if len(chain) == 1:
        return chain
    return [
        ast.BinOp(left, chain[k], right)
        for k in range(1, len(chain), 2)
        for left in _groupings(chain[:k])
        for right in _groupings(chain[k + 1 :])
    ]


def _calls(node: ast.Call) -> Iterator[Change]:
    function, arguments = node.func, node.args
    name = function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")
    yield from _any_call(node, name)
    if not any(isinstance(argument, ast.Starred) for argument in arguments):
        yield from _particular_call(node, name)
    if len(arguments) == 1 and isinstance(arguments[0], ast.BinOp):
        yield from _call_on_arithmetic(node, arguments[0])


def _any_call(node: ast.Call, name: str) -> Iterator[Change]:
    """Another function, or its arguments in another order, or one fewer."""
    function, arguments = node.func, node.args
    for other in [other for group in MIXED_UP if name in group for other in group]:
        if isinstance(function, ast.Attribute):
            yield Change("function", 1, changed(node, func=changed(function, attr=other)))
        else:
            is_built_in = other in ("min", "max", "any", "all", "sum")
            yield Change("function", 1, changed(node, func=expression(other if is_built_in else f"_math.{other}")))
    for i, j in combinations(range(len(arguments)), 2):
        reordered = list(arguments)
        reordered[i], reordered[j] = reordered[j], reordered[i]
        yield Change("order", 1, changed(node, args=reordered))
    for k, argument in enumerate(arguments):
        if not isinstance(argument, ast.Starred):
            yield Change("function", 1.1, argument)
        yield Change("arguments", 1.5, changed(node, args=arguments[:k] + arguments[k + 1 :]))


def _particular_call(node: ast.Call, name: str) -> Iterator[Change]:
    arguments = node.args
    if name == "pop" and not arguments:
        yield Change("index", 1, changed(node, args=[ast.Constant(0)]))
    if name in ("min", "max") and len(arguments) == 1:
        key = ast.keyword("key", ast.Attribute(arguments[0], "get", ast.Load()))
        yield Change("arguments", 1.2, changed(node, keywords=[key]))
    if name in ("sqrt", "cbrt") and len(arguments) == 1:
        for power in ("1 / 3", "2 / 3", "1.5", "2", "0.5", "-0.5"):
            yield Change("power", 1.2, ast.BinOp(arguments[0], POW, expression(power)))
    if name == "range" and len(arguments) == 1:
        yield Change("range", 1.4, changed(node, args=[ast.Constant(1), *arguments]))
    if len(arguments) > 1:
        yield Change("brackets", 1, changed(node, args=[ast.Tuple(arguments, ast.Load())]))
    if name in ("sum", "min", "max", "norm", "mean"):
        for axis in ("0", "1", "2"):
            yield Change("index", 1, changed(node, keywords=[ast.keyword("axis", expression(axis))]))
    if name in ("zeros_like", "array", "zeros", "asarray", "full", "empty_like"):
        yield Change("arguments", 1, changed(node, keywords=[ast.keyword("dtype", expression("float"))]))


def _call_on_arithmetic(node: ast.Call, inside: ast.BinOp) -> Iterator[Change]:
    if isinstance(inside.op, ast.Div):
        yield Change("function", 0.8, call("_math.atan2", inside.left, inside.right))
        yield Change("function", 1.2, call("_math.atan2", inside.right, inside.left))
    for chain in (_chain(inside, depth) for depth in (1, 2, 3)):
        for k in range(1, len(chain) if len(chain) < 12 else 0, 2):
            before, after = _groupings(chain[:k])[-1], _groupings(chain[k + 1 :])[-1]
            yield Change("brackets", 1, ast.BinOp(changed(node, args=[before]), chain[k], after))
            yield Change("brackets", 1, ast.BinOp(before, chain[k], changed(node, args=[after])))


def _numbers(value: Any, knowledge: Knowledge) -> Iterator[Change]:
    if isinstance(value, bool):
        yield Change("comparison", 1.4, ast.Constant(not value))
    elif isinstance(value, int | float):
        near = [value * 2, value / 2, 1 / (value or 1), 0, 1, 2, 0.5, 1.5, 2 / 3, float("inf")]
        near += [value + 1, value - 1] if isinstance(value, int) else []
        yield from (Change("number", 1.8 if other == 1 != value else 1.1, ast.Constant(other)) for other in near)
        for power in (1, -1, 2, -2, 3, -3, 6, -6, 19, -19):
            hides_a_change_of_units = power % 3 == 0 and knowledge.is_a_constant(value)
            yield Change("number", 2.8 if hides_a_change_of_units else 1.2, ast.Constant(value * 10.0**power))
        yield from (Change("number", 1.2, expression(f"_math.pi * {turns}")) for turns in (1, 0.5, 2, -1))
    elif isinstance(value, str):
        yield Change("quotes", 1, ast.Call(expression("float"), [ast.Constant(value)], []))
        is_a_name = value.isidentifier() and not iskeyword(value)
        if is_a_name or value in ("True", "False"):
            yield Change("quotes", 1, expression(value))


def nudges(node: ast.expr) -> Iterator[Change]:
    """Changes that undo no slip, and only show which parts of the result depend on a value."""
    for operator, operand in NUDGES if _may_be_a_number(node) else ():
        yield Change("nudge", 0, ast.BinOp(node, operator, expression(operand)))


def omissions(node: ast.expr, parent: ast.AST, scope: Scope, knowledge: Knowledge) -> Iterator[Change]:
    """Something that is not there is put in."""
    sort = scope.get(ast.unparse(node), "") if isinstance(node, ast.Name | ast.Attribute) else ""
    if isinstance(node, ast.Compare | ast.BoolOp):
        yield Change("comparison", 2, ast.UnaryOp(ast.Not(), node))
        return
    if isinstance(node, ast.Name):  # another of the same sort is among the slips
        others = [name for name in scope if scope[name] != sort and name.isidentifier()]
        yield from (Change("name", 1.8, expression(name)) for name in others)
    yield from _from_its_twin(node, parent, knowledge.twins)
    if isinstance(parent, ast.For) or sort == "other":
        yield Change("copy", 2, call("list", node))
    if isinstance(parent, ast.For) or sort in ("thing", "other") or not _may_be_a_number(node):
        if sort == "thing":
            yield from (
                Change("name", 2, ast.Attribute(node, part, ast.Load())) for part in knowledge.things.often_meant
            )
            pair = [ast.Attribute(node, axis, ast.Load()) for axis in knowledge.twins.names if axis.isidentifier()]
            yield Change("copy", 2, ast.Tuple(list(pair), ast.Load()))
        return
    if "array" in scope.values():
        for index in (":, None", "None, :", ":, :, None", "0", "1"):
            yield Change("index", 2, changed(expression(f"_[{index}]"), value=node))
        yield Change("copy", 2, ast.BinOp(node, MULT, expression("1.0")))

    yield Change("power", 2, ast.BinOp(node, POW, expression("0.5")))
    yield Change("power", 2, ast.BinOp(node, POW, expression("2")))
    yield Change("power", 2.2, ast.BinOp(node, POW, expression("3")))
    yield Change("sign", 2.1, call("abs", node))
    yield Change("missing", 2.4, call("max", node, expression("0")))
    yield Change("order", 2.4, ast.BinOp(expression("1"), DIV, node))
    yield Change("missing", 2.4, ast.BinOp(node, ast.Mod(), expression("2 * _math.pi")))
    yield from _missing_operands(node, parent, scope, is_a_variable=bool(sort))


def _from_its_twin(node: ast.expr, parent: ast.AST, twins: Twins) -> Iterator[Change]:
    """It is written as its neighbor is, or has its twin added to it."""
    row = parent.args if isinstance(parent, ast.Call) else getattr(parent, "elts", [])
    neighbors = [other for pair in pairwise(row) if node in pair for other in pair if other is not node]
    for model in [node, *neighbors]:
        if len(twins.sides_in(text := ast.unparse(model))) == 1 and not isinstance(model, ast.Starred):
            twin = expression(for_the_twin(text, twins))
            yield (
                Change("term", 2, ast.BinOp(node, ADD, twin)) if model is node else Change("unlike its twin", 1.7, twin)
            )


def _missing_operands(node: ast.expr, parent: ast.AST, scope: Scope, is_a_variable: bool) -> Iterator[Change]:
    operands = [name for name, sort in scope.items() if sort in ("number", "array")]
    within = type(getattr(parent, "op", None)) if isinstance(parent, ast.BinOp | ast.UnaryOp) else None
    if within not in (ast.Mult, ast.Div, ast.USub):  # a factor does the same anywhere in a product
        yield from _missing_factors(node, operands)
    if within not in (ast.Add, ast.Sub):
        for term in [*TERMS, *operands]:
            yield from (Change("term", 2.3, ast.BinOp(node, operator, expression(term))) for operator in (ADD, SUB))
        yield from (Change("term", 2.6, ast.BinOp(expression(term), SUB, node)) for term in TERMS)
    for operand in [] if is_a_variable else operands:  # one name for another is among the slips
        yield Change("name", 1.7 if isinstance(node, ast.Constant) and not node.value else 2.7, expression(operand))
    is_a_divisor = within is ast.Div and node is getattr(parent, "right", None)
    if isinstance(parent, ast.Assign) or is_a_divisor:
        for power in ("1.5", "-1.5", "2 / 3"):
            yield Change("power", 2.6, ast.BinOp(node, POW, expression(power)))


def _missing_factors(node: ast.expr, operands: list[str]) -> Iterator[Change]:
    yield Change("sign", 2, ast.UnaryOp(ast.USub(), node))
    for factor in [*FACTORS, *operands]:
        for operator in (MULT, DIV):
            yield Change("factor", 1.9 if factor == "2" else 2.2, ast.BinOp(node, operator, expression(factor)))
    for factor in [operand for operand in operands if operand.isidentifier()]:
        yield Change("factor", 2.8, ast.BinOp(node, DIV, expression(f"{factor} ** 2")))
        yield Change("factor", 2.4, ast.BinOp(node, DIV, expression(f"{factor} ** 0.5")))


def _may_be_a_number(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float)
    return isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call | ast.Name | ast.Attribute | ast.Subscript | ast.IfExp)
