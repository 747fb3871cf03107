"""The ways to alter one line of a listing. They are those of diagnosis's edits that are plain to read."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ..checks.diagnosis.formula_edits import MULT, changed, slips
from ..checks.diagnosis.line_edits import statement_slips
from ..checks.subject import Knowledge
from .listing import laid_out
from .tracing import is_unasked

KINDS = ("sign", "operator", "order", "comparison", "name", "range", "factor", "power", "assignment")


class Alteration(NamedTuple):
    node: ast.expr | ast.stmt
    new: str

    def applied_to(self, listing: str) -> str:
        lines, node = listing.encode().split(b"\n"), self.node
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = line[: node.col_offset] + self.new.encode() + line[node.end_col_offset :]
        return laid_out(ast.parse(b"\n".join(lines)))


def alterations(listing: str, knowledge: Knowledge) -> Iterator[Alteration]:
    nodes = [node for node in _nodes(ast.parse(listing)) if isinstance(getattr(node, "ctx", ast.Load()), ast.Load)]
    written = {ast.unparse(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute)}
    for node in (node for node in nodes if isinstance(node, ast.expr | ast.AugAssign)):
        for new in _replacements(node, written, knowledge):
            text = ast.unparse(ast.copy_location(new, node) if isinstance(new, ast.stmt) else new)
            is_unfamiliar = "_math" in text or ("%" in text and "%" not in listing)
            if text != ast.unparse(node) and not is_unfamiliar:
                yield Alteration(node, text if isinstance(node, ast.stmt) else f"({text})")


def _replacements(node: ast.expr | ast.AugAssign, written: set[str], knowledge: Knowledge) -> Iterator[ast.AST]:
    match node:
        case ast.AugAssign():
            yield from (each.new[0] for each in statement_slips(node, {}, knowledge) if each.kind in KINDS)
            return
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            yield ast.Constant(number + 1 if isinstance(number, int) else 2 * number)
        case ast.Call(args=[*others, ast.Name() as last]):  # for code that has no arithmetic of its own
            yield changed(node, args=[*others, ast.BinOp(ast.Constant(2), MULT, last)])
    twin = knowledge.twins.swap(ast.unparse(node))
    scope = {twin: "number"} if twin in written else {}
    yield from (each.new for each in slips(node, scope, knowledge) if each.kind in KINDS)


def _nodes(parent: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(parent):
        if not is_unasked(node):
            yield node
            yield from _nodes(node)
