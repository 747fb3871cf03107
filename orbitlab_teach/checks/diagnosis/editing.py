"""Every edit that is worth trying on an answer. The same one on two twin lines counts as one."""

import ast
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

from ..subject import Knowledge, Twins
from .copying import Edit
from .formula_edits import Change, nudges, omissions, slips
from .line_edits import insertions, is_gap, moves, renamings, statement_slips
from .watching import Scope, Watched

TOGETHER = 0.08  # the added cost of an edit, for each further place in which it is made
MOST_TOGETHER = 8
LOPSIDED = 1.1  # and that of one to one half of a pair alone, though its twin matches it


@dataclass(eq=False)
class Site:
    node: Any
    parent: ast.AST
    scope: Scope  # empty if it was not reached
    in_range: bool  # is it part of what a loop runs over?


Rule = Callable[[Site, Scope, Knowledge], Iterable[Change]]


def _slips(site: Site, scope: Scope, knowledge: Knowledge) -> Iterable[Change]:
    if isinstance(site.node, ast.stmt):
        return statement_slips(site.node, scope, knowledge)
    return slips(site.node, scope, knowledge)


def _omissions(site: Site, scope: Scope, knowledge: Knowledge) -> Iterable[Change]:
    is_value = isinstance(site.node, ast.expr) and not isinstance(site.parent, ast.Expr)
    return omissions(site.node, site.parent, scope, knowledge) if is_value else ()


def _nudges(site: Site, scope: Scope, knowledge: Knowledge) -> Iterable[Change]:
    return nudges(site.node)


class Editor:
    def __init__(self, tree: ast.Module, watched: Watched, own_lines: Container[int]) -> None:
        """Only `own_lines` may be changed, though a line may be added anywhere."""
        self.watched, self.own_lines = watched, own_lines
        self._made_by: Callable[[ast.AST], set[str]] = cache(lambda node: _variables(node, self._made_by))
        self._dump = cache(ast.dump)
        self.knowledge, twins = watched.knowledge, watched.knowledge.twins
        self.functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        self.variables: dict[ast.AST, set[str]] = {}  # those of the function that each node is in
        for function in self.functions:
            self.variables |= dict.fromkeys(ast.walk(function), self._made_by(function))
        self.sites = {site.node: site for site in self._sites(tree, {}, False)}
        pairs = [node.elts for node in ast.walk(tree) if isinstance(node, ast.Tuple) and len(node.elts) == 2]
        matching = [pair for pair in pairs if twins.swap(ast.unparse(pair[0])) == ast.unparse(pair[1])]
        matching = [pair for pair in matching if twins.sides_in(ast.unparse(pair[0])) == {0}]
        self.mirrored = {part for pair in matching for half in pair for part in ast.walk(half)}
        self.groups = [[site] for site in self.sites.values() if site.scope]
        self.twins = [pair for pair in dict.fromkeys(_twins(tree)) if all(node in self.sites for node in pair)]
        for nodes in dict.fromkeys([*self.twins, *self._families()]):
            sites = [self.sites[node] for node in nodes]
            if any(site.scope for site in sites):
                self.groups.append(sites)

    def likely(self) -> list[Edit]:
        moved = [edit for function in self.functions for edit in moves(function, self.watched)]
        renamed = [edit for function in self.functions for edit in renamings(function, self.watched)]
        changed = filter(self._makes_no_variable, [*self._by(_slips, self.groups), *self._exchanges()])
        return self._of_own_lines([*changed, *moved, *renamed])

    def less_likely(self, may_mend: Callable[[list[list[Edit]]], list[bool]]) -> list[Edit]:
        """`may_mend` is given the nudges of each value, and says whether a change to that value could be enough."""
        values = [group for group in self.groups if isinstance(group[0].node, ast.expr)]
        values = [group for group in values if all(site.node.lineno in self.own_lines for site in group)]
        promising = compress(values, may_mend([list(self._by(_nudges, [group])) for group in values]))
        added = [edit for function in self.functions for edit in insertions(function, self.watched)]
        return [*self._by(_omissions, promising), *filter(self._makes_no_variable, added)]

    def _of_own_lines(self, edits: Iterable[Edit]) -> list[Edit]:
        return [edit for edit in edits if all(line in self.own_lines for line in edit.lines)]

    def _makes_no_variable(self, edit: Edit) -> bool:
        """All edits share one copy, where a new variable would hide a global name from every one of them."""
        statements = [(old, part) for old, new in edit.changes.items() if isinstance(new, list) for part in new]
        return all(self._made_by(new) <= self.variables.get(old, set()) for old, new in statements)

    def _sites(self, parent: ast.AST, scope: Scope, in_range: bool) -> Iterator[Site]:
        for node in ast.iter_child_nodes(parent):
            if is_gap(node) or isinstance(node, ast.JoinedStr | ast.Raise | ast.Assert | ast.Match | ast.arg):
                continue
            if isinstance(node, ast.stmt):
                scope = self.watched.scope_of(node)
            is_read = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            ranging = in_range or node is getattr(parent, "iter", None)
            is_called = node is getattr(parent, "func", None)
            is_a_value = is_read and not is_called and not isinstance(node, ast.Starred)
            if isinstance(node, ast.stmt) or is_a_value:
                yield Site(node, parent, scope, ranging)
            if not is_called or isinstance(node, ast.Attribute):
                yield from self._sites(node, scope, ranging)

    def _families(self) -> Iterator[tuple[ast.AST, ...]]:
        """Expressions that read the same, but perhaps for which twin they use."""
        families, same = defaultdict(list), defaultdict(list)
        for node in self.sites:
            if isinstance(node, ast.expr):
                text = ast.unparse(node)
                if isinstance(node, ast.Constant):  # two twos are the same thing only if they do the same job
                    operator = getattr(self.sites[node].parent, "op", None)
                    text += f"{id(self.variables.get(node))} {type(operator)}"
                families[min(text, self.knowledge.twins.swap(text))].append(node)
                same[text].append(node)
        return (tuple(nodes) for nodes in [*families.values(), *same.values()] if 1 < len(nodes) <= MOST_TOGETHER)

    def _exchanges(self) -> Iterator[Edit]:
        """Two lines that are built alike have each other's part."""
        for first, second in self.twins:
            is_small = isinstance(first, ast.Name | ast.Attribute | ast.Call) and first.lineno != second.lineno
            if is_small and ast.dump(first) != ast.dump(second):
                yield Edit("traded", 1.1, [first.lineno, second.lineno], {first: second, second: first})

    def _by(self, rule: Rule, groups: Iterable[list[Site]]) -> Iterator[Edit]:
        for first, *others in groups:
            scope = first.scope or next(site.scope for site in others if site.scope)
            rows = [list(rule(first, scope, self.knowledge))]
            for site in others:
                is_same = self._dump(site.parent) == self._dump(first.parent)
                is_same &= self._dump(site.node) == self._dump(first.node)
                there = scope if is_same else _turned(scope, site.scope, self.knowledge.twins)
                rows.append(list(rule(site, there, self.knowledge)))
            if len(set(map(len, rows))) == 1:
                nodes = [site.node for site in (first, *others)]
                lines = sorted({node.lineno for node in nodes})
                for changes in zip(*rows, strict=True):
                    kind, cost, _ = changes[0]
                    made = {node: _placed(change.new, node) for node, change in zip(nodes, changes, strict=True)}
                    if any(isinstance(new, ast.Name) and new.id == getattr(old, "id", "") for old, new in made.items()):
                        continue  # it would claim a line that it leaves as it was
                    if first.in_range and kind in ("number", "sign", "extra", "term", "name", "arguments"):
                        kind = "range"
                    if kind == "name" and isinstance(first.parent, ast.Compare):
                        kind = "comparison"
                    if not others and first.node in self.mirrored:
                        cost += LOPSIDED
                    yield Edit(kind, cost + TOGETHER * len(others), lines, made)


def _variables(node: ast.AST, made_by: Callable[[ast.AST], set[str]]) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.arg):
        return {node.arg}
    return set().union(*map(made_by, ast.iter_child_nodes(node)))


def _placed(new: Any, old: ast.AST) -> Any:
    for statement in new if isinstance(new, list) else ():
        if not isinstance(statement, ast.Pass):
            ast.copy_location(statement, old)
    return new


def _turned(scope: Scope, there: Scope, twins: Twins) -> Scope:
    """The same names in the same order, each for the other twin if there is such a name."""
    known = scope | there
    turned = {twins.swap(name) if twins.swap(name) in known else name: sort for name, sort in scope.items()}
    return turned if len(turned) == len(scope) else scope


def _outline(node: ast.AST) -> tuple[type, ...]:
    return tuple(type(part) for part in ast.walk(node) if part._fields)


def _twins(tree: ast.Module) -> Iterator[tuple[Any, ...]]:
    """Matching parts of two neighbors that are built alike, as twin lines are."""
    rows = [[child for child in ast.iter_child_nodes(parent) if child._fields] for parent in ast.walk(tree)]
    rows.append([node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.AugAssign | ast.Return)])
    rows[-1].sort(key=lambda node: getattr(node, "lineno", 0))
    for row in rows:
        outlines = [_outline(node) for node in row] if len(row) > 1 else []
        for k, outline in enumerate(outlines):
            twin = next((j for j in range(k + 1, min(k + 5, len(row))) if outlines[j] == outline), None)
            if twin:
                parts = ([part for part in ast.walk(each) if part._fields] for each in (row[k], row[twin]))
                yield from zip(*parts, strict=True)
