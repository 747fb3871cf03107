"""Cuts an answer out of a notebook, with all that it uses, as a listing that runs by itself."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

from ..checks.written import Cell
from ..grading.cells import is_blank, nothing, statements
from ..statements import changes, reads

Import = ast.Import | ast.ImportFrom
Definition = ast.FunctionDef | ast.ClassDef


def listings(name: str, cells: list[Cell]) -> Iterator[str]:
    """For each version of the answer, from the last: with its helpers as they were then, and as they ended."""
    nodes = [each.node for each in statements(cells, [name], nothing) if not is_blank(each.node)]
    nodes = [part for node in nodes for part in (_one_by_one(node) if isinstance(node, Import) else [node])]
    bound = list(map(_bound_by, nodes))
    versions = [k for k, names in enumerate(bound) if name in names]
    for version in reversed(versions):
        for moment in (version + 1, len(nodes)):
            yield _listing([nodes[k] for k in sorted(_needed(version, moment, nodes, bound))])


def _one_by_one(node: Import) -> list[ast.stmt]:
    """An import for each name, so that only those in use are shown."""
    if isinstance(node, ast.Import):
        return [ast.Import([alias]) for alias in node.names]
    aliases = node.names
    if aliases[0].name == "*":
        aliases = []
        with suppress(ImportError):
            module = import_module(node.module or "")
            aliases = list(map(ast.alias, getattr(module, "__all__", dir(module))))
    return [ast.ImportFrom(node.module, [alias], node.level) for alias in aliases]


def _bound_by(node: ast.stmt) -> set[str]:
    if isinstance(node, Import):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
        return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return changes(node) if isinstance(node, Definition) else set()


def _needed(answer: int, moment: int, nodes: list[ast.stmt], bound: list[set[str]]) -> set[int]:
    """The statements that it needs, if it is called just before the one at `moment`."""
    needed, waiting = {answer}, [answer]
    while waiting:
        user = waiting.pop()
        is_definition = isinstance(nodes[user], Definition)
        for name in reads(ast.parse(laid_out(nodes[user])).body[0]) - (bound[user] if is_definition else set()):
            places = [k for k, names in enumerate(bound) if name in names]
            earlier = [k for k in places if k < (moment if is_definition else user)]
            for place in set(earlier[-1:] or places[:1]) - needed:
                needed.add(place)
                waiting.append(place)
    return needed


def _listing(nodes: list[ast.stmt]) -> str:
    by_module: dict[str | None, list[ast.alias]] = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            by_module.setdefault(node.module, []).extend(node.names)
    imports: list[ast.stmt] = [node for node in nodes if isinstance(node, ast.Import)]
    imports += [ast.ImportFrom(module, aliases, 0) for module, aliases in by_module.items()]
    return laid_out(ast.Module([*imports, *(node for node in nodes if not isinstance(node, Import))], []))


def laid_out(tree: ast.AST) -> str:
    """A statement to a line, so that a line's number is enough to name one. Comments could give an answer away."""
    bare = _Bare().visit(ast.parse(ast.unparse(tree)))
    return re.sub(r"\n\n+", "\n", ast.unparse(ast.fix_missing_locations(bare))).strip()


class _Bare(ast.NodeTransformer):
    """Takes out docstrings and annotations, and keeps 1e9 from being written in full."""

    def visit_FunctionDef(self, node: Any) -> ast.AST:
        node.returns = None
        if ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        return self.generic_visit(node)

    visit_ClassDef = visit_FunctionDef

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, float) and node.value >= 1e4 and float(f"{node.value:e}") == node.value:
            return ast.Name(re.sub(r"\.?0*e\+0?", "e", f"{node.value:e}"))
        return node
