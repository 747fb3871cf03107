"""What a copy of a student's code gets in place of their variables and libraries, so that it can do no harm."""

import builtins
from collections import deque
from collections.abc import Callable
from functools import cache, wraps
from math import prod
from numbers import Number
from types import ModuleType
from typing import Any

import numpy as np

from ..subject import Subject

HARMLESS = {
    *("math", "cmath", "numpy", "statistics", "fractions", "decimal", "itertools", "functools", "operator"),
    *("_functools", "_operator", "collections", "copy", "dataclasses", "typing", "heapq", "_heapq", "builtins"),
}
REACHING_OUT = ("save", "load", "memmap", "open_", "set_", "seterr", "setcontext", "fromfile", "genfromtxt")
UNSAFE = {"open", "print", "input", "exec", "eval", "exit", "quit", "help", "breakpoint", "globals", "factorial"}
SIZED = {"range", "arange", "linspace", "zeros", "ones", "empty", "full", "eye", "identity", "tile", "repeat"}
FITTING = {"polyfit", "lstsq"}
MOST_ITEMS = 1_000_000
MOST_KEPT = 20_000  # items in a variable, or bits


class Inert:
    """Accepts whatever is asked of a file, a figure or a clock, and does nothing."""

    def _itself(self, *_: Any, **__: Any) -> "Inert":
        return self

    __call__ = __getitem__ = __setitem__ = __truediv__ = __sub__ = __enter__ = __getattr__ = _itself

    def __exit__(self, *_: Any) -> None:
        pass

    def __iter__(self) -> Any:
        return iter(())


class _Library:
    def __init__(self, module: ModuleType, stand_ins: "StandIns") -> None:
        self._module, self._stand_ins = module, stand_ins

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := self._stand_ins.of(getattr(self._module, name)))
        return value


def _modest(function: Callable[..., Any]) -> Callable[..., Any]:
    """An edit can turn ten items into ten billion, and Python cannot be interrupted while it makes those."""

    @wraps(function, updated=())
    def limited(*sizes: Any, **options: Any) -> Any:
        if function in (range, np.arange) and len(sizes) > 1:
            count = (sizes[1] - sizes[0]) / (sizes[2] if len(sizes) > 2 else 1)
        else:
            parts = [part for size in sizes for part in (size if isinstance(size, tuple) else [size])]
            count = prod(part or 1 for part in parts if isinstance(part, int) or function is np.arange)
        if abs(count) > MOST_ITEMS:
            raise MemoryError
        return function(*sizes, **options)

    return limited


def _fussy(function: Callable[..., Any]) -> Callable[..., Any]:
    """Given inf or nan, LAPACK complains straight to the terminal, where nothing can catch it."""

    @wraps(function, updated=())
    def checked(*arguments: Any, **options: Any) -> Any:
        arrays = [np.asarray_chkfinite(argument) for argument in arguments[:2]]
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            return function(*arrays, *arguments[2:], **options)

    return checked


def power(base: Any, exponent: Any) -> Any:
    """As ** does, but never a whole number so long that working it out would hang."""
    if isinstance(base, int) and isinstance(exponent, int) and abs(rough := float(base) ** exponent) > MOST_ITEMS:
        return rough
    return base**exponent


def bounded(value: Any, holder: Any = None) -> Any:
    """An edit can make a list or an array double, or a whole number square itself, each time around a loop.

    It can also put a list inside itself, as its own `holder`, which keeps numpy busy for ever.
    """
    kind = type(value)
    if kind is float:
        return value
    if kind is list and any(part is holder for part in [value, *value] if type(part) is list):
        raise MemoryError
    if kind is int and value.bit_length() > MOST_KEPT:
        raise MemoryError
    if kind in (list, tuple, str) and len(value) > MOST_KEPT:
        raise MemoryError
    if kind is np.ndarray and value.size > MOST_ITEMS:
        raise MemoryError
    for part in value if kind is tuple else ():
        bounded(part, holder)
    return value


class StandIns:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.harmless = HARMLESS | set(subject.knowledge.harmless_modules)
        self.builtins = {name: self._function(it) if callable(it) else it for name, it in vars(builtins).items()}
        self.builtins["__import__"] = self._import

    def of(self, value: Any, depth: int = 4) -> Any:
        """A value itself if it is harmless, a copy if it is data, and otherwise something inert."""
        if value is None or isinstance(value, Number | str | np.bool_):
            return value
        if isinstance(value, ModuleType):
            return _Library(value, self) if self._may_import(value.__name__) else Inert()
        if callable(value):
            return self._function(value)
        if any(type(value) is own.type for own in self.subject.types):
            return self.subject.fresh(value)
        if isinstance(value, np.ndarray) and value.size < 10_000 and value.dtype != object:
            return value.copy()
        if depth and type(value) in (list, tuple, set, deque, dict) and len(value) < 200:
            if isinstance(value, dict):
                return {key: self.of(item, depth - 1) for key, item in value.items()}
            return type(value)(self.of(item, depth - 1) for item in value)
        return Inert()

    def _is_harmless(self, module: str) -> bool:
        return not module.startswith("numpy.random") and bool({module, module.split(".")[0]} & self.harmless)

    def _may_import(self, module: str) -> bool:
        return module == self.subject.package or self._is_harmless(module)

    def _function(self, function: Any) -> Any:
        name = getattr(function, "__name__", "")
        module = "numpy" if isinstance(function, np.ufunc) else getattr(function, "__module__", None) or ""
        is_bound = not isinstance(getattr(function, "__self__", None), ModuleType | type | None)
        if not name or is_bound or not self._is_harmless(module) or name in UNSAFE or name.startswith(REACHING_OUT):
            return Inert()
        if function is pow:
            return power
        if name in FITTING:
            return _fussy(function)
        return _modest(function) if name in SIZED else function

    def _import(self, name: str, scope: Any = None, local: Any = None, wanted: Any = (), level: int = 0) -> Any:
        return self.of(__import__(name, fromlist=wanted)) if self._may_import(name) else Inert()


stand_ins_for = cache(StandIns)
