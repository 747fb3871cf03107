"""Runs the Python of a course, which is stored as text, with each piece at its line in the author's file."""

import ast
import builtins
from collections.abc import Callable
from types import ModuleType
from typing import Any

from _orbitlab_base.tracebacks import COURSE_CODE

from .declaring import Declaration
from .key import Program


class Runner:
    """Each course imports its own course/common/, so that two can be open at once."""

    def __init__(self, common: dict[str, str], trace: Callable[[Any], Any] | None = None) -> None:
        """`trace`, if given, is passed every value that a program works out, and must return it."""
        self.trace = trace
        self.common = common  # the text of each module, by a path such as common/inputs.py
        self.modules: dict[str, ModuleType] = {}

    def run(
        self, file: str, program: Program, given: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Declaration]]:
        """The names that a program leaves, and the exercises that it declares. It starts with the names `given`."""
        names = self._namespace() | (given or {})
        declared: dict[str, Declaration] = {}
        for line, code in program:
            _execute(file, line, code, names, tracing=self.trace is not None)
            for value in list(names.values()):
                declaration = getattr(value, "__dict__", {}).get("declaration")
                if isinstance(declaration, Declaration) and declaration not in declared.values():
                    if declaration.exercise.name in declared:
                        raise ValueError(f"There are two exercises named {declaration.exercise.name}.")
                    declared[declaration.exercise.name] = declaration
                    names = dict(names)  # so that no later cell can change what this solution means
        return names, declared

    def _namespace(self) -> dict[str, Any]:
        # dataclasses need the name of a module that really is imported.
        return {
            "__name__": "builtins",
            COURSE_CODE: True,
            "_trace": self.trace,
            "__builtins__": vars(builtins) | {"__import__": self._import},
        }

    def _import(self, name: str, scope: Any = None, local: Any = None, wanted: Any = (), level: int = 0) -> Any:
        if level:
            name = f"common.{name}".rstrip(".")
        if name.split(".")[0] != "common":
            return __import__(name, scope, local, wanted, level)
        module = self._module(name)
        if name == "common":  # from common import a, b
            for part in wanted or ():
                self._module(f"common.{part}")
        return module if wanted else self._module("common")

    def _module(self, name: str) -> ModuleType:
        if name not in self.modules:
            module, file = ModuleType(name), f"{name.replace('.', '/')}.py"
            if name != "common":
                if file not in self.common:
                    raise ModuleNotFoundError(f"There is no file course/{file}.")
                vars(module).update(self._namespace())
                _execute(file, 1, self.common[file], vars(module))
                setattr(self._module("common"), name.split(".")[1], module)
            self.modules[name] = module
        return self.modules[name]


class _Tracer(ast.NodeTransformer):
    """Wraps each operation, call and float in _trace(...)."""

    def visit_BinOp(self, node: ast.expr) -> ast.expr:
        traced = ast.Call(ast.Name("_trace", ast.Load()), [self.generic_visit(node)], [])  # type: ignore[list-item]
        return ast.fix_missing_locations(ast.copy_location(traced, node))

    visit_Call = visit_BinOp

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return self.visit_BinOp(node) if isinstance(node.value, float) else node


def _execute(file: str, line: int, code: str, names: dict[str, Any], tracing: bool = False) -> None:
    text = "\n" * (line - 1) + code
    exec(compile(_Tracer().visit(ast.parse(text)) if tracing else text, f"course/{file}", "exec"), names)
