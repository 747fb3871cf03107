"""Writes out, as plain Python, how an exercise uses an answer on one case."""

import ast
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count
from types import GeneratorType
from typing import Any

import numpy as np

from ..checks.subject import Subject, ValueType
from ..checks.trials import Exercise
from ..checks.wording import Case
from .tracing import nodes_in

MOST_CALLS = 5  # of a class and its methods

signature = cache(inspect.signature)


class _Enough(BaseException):
    pass


def call_for(exercise: Exercise, names: dict[str, Any], listing: str, case: Case) -> str:
    """`names` are those that the listing makes. Raises an error if the answer does, or an input cannot be written."""
    script, answer = _Script(exercise, names, listing), names[exercise.name]
    spy = script.spy_on_class(answer) if isinstance(answer, type) else script.spy_on_function(answer)
    with suppress(_Enough):
        exercise.use(spy, **exercise.subject.copy_of_case(case, quickly=True))
    return "\n".join([*script.imports, *script.lines])


@cache
def _words_in(listing: str, subject: Subject) -> frozenset[str]:
    """With the attributes that are used by the subject's methods that it calls."""
    words = re.findall(r"\w+", listing)
    inside = [node for word in words for node in nodes_in(word, subject)]
    return frozenset([*words, *(node.attr for node in inside if isinstance(node, ast.Attribute))])


class _Script:
    def __init__(self, exercise: Exercise, names: dict[str, Any], listing: str) -> None:
        self.exercise, self.names = exercise, names
        self.taken = set(_words_in(listing, exercise.subject))
        self.imports: dict[str, None] = {}
        self.lines: list[str] = []
        self.objects: list[tuple[Any, str]] = []  # each with its variable
        self.depth = self.calls = 0

    def spy_on_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def spy(*arguments: Any) -> None:
            self._call(self.exercise.name, function, arguments)
            raise _Enough

        return spy

    def spy_on_class(self, kind: type) -> type:
        def spying(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
            def spy(owner: Any, *arguments: Any, **options: Any) -> Any:
                bound = method.__get__(owner)
                if self.depth:
                    return bound(*arguments, **options)
                if name == "__init__":
                    variable = self._variable(owner, kind)
                    return self._call(f"{variable} = {self.exercise.name}", bound, arguments)
                return self._call(f"{self._written(owner)}.{name}", bound, arguments)

            return spy

        members = inspect.getmembers(kind, inspect.isfunction)
        used = {name: spying(name, each) for name, each in members if name == "__init__" or not name.startswith("_")}
        return type(kind.__name__, (kind,), used)

    def _call(self, callee: str, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if self.calls == MOST_CALLS:
            raise _Enough
        texts = list(map(self._written, arguments))
        parameters = signature(getattr(function, "__func__", function)).parameters.values()
        if all(each.kind is each.POSITIONAL_OR_KEYWORD for each in parameters):
            given = list(parameters)[inspect.ismethod(function) :]
            texts = [f"{each.name}={text}" for each, text in zip(given, texts, strict=False)]
        line = f"{callee}({', '.join(texts)})"
        self.calls, self.depth = self.calls + 1, 1
        result = function(*arguments)
        self.depth = 0
        if isinstance(result, GeneratorType):
            line = f"list({line})"
        self.lines.append(line if result is None else f"{self._new_name('result', '')} = {line}")
        return result

    def _written(self, value: Any) -> str:
        if variable := next((name for each, name in self.objects if each is value), ""):
            return variable
        if own := self.exercise.subject.type_of(value):
            return self._made(value, own)
        if isinstance(value, np.ndarray):
            if self.names.get("np") is not np:
                self.imports["import numpy as np"] = None
            return f"np.array({value.tolist()})"
        return self._literal(value)

    def _literal(self, value: Any) -> str:
        if isinstance(value, list | tuple):
            items = ", ".join(map(self._written, value))
            return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key!r}: {self._written(item)}" for key, item in value.items()) + "}"
        if value is None or isinstance(value, int | float | str):
            return str(value).removesuffix(".0") if isinstance(value, float) else repr(value)
        raise TypeError(f"A {type(value).__name__} cannot be written on a page.")

    def _made(self, value: Any, own: ValueType) -> str:
        """A field is left out if it has a default, and the listing makes no use of it."""
        kind, texts = own.type.__name__, []
        for parameter, item in zip(signature(own.type).parameters.values(), own.arguments(value), strict=False):
            if parameter.name in self.taken or parameter.default is parameter.empty:
                texts.append(f"{parameter.name}={self._written(item)}")
        if self.names.get(kind) is not own.type:
            self.imports[f"from {self.exercise.subject.package} import {kind}"] = None
        variable = self._variable(value, own.type)
        self.lines.append(f"{variable} = {kind}({', '.join(texts)})")
        return variable

    def _variable(self, value: Any, kind: type) -> str:
        self.objects.append((value, name := self._new_name(kind.__name__.lower(), "1")))
        return name

    def _new_name(self, stem: str, first_ending: str) -> str:
        names = (f"{stem}{first_ending if k == 1 else k}" for k in count(1))
        self.taken.add(name := next(name for name in names if name not in self.taken))
        return name
