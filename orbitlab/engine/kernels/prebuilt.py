"""In the browser, calls the loops that engine/webassembly.py has compiled from this same source.

numba's convention is `status = loop(result *, exception **, arguments...)`, with each tuple and array laid out flat.
"""

import ctypes
import json
from collections.abc import Callable, Iterator
from ctypes import c_double, c_int64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

LIBRARY, TABLE = "loops.so", "loops.json"
NUMBERS: dict[str, Any] = {"float64": c_double, "int64": c_int64}
SUCCESSES = (0, -2)  # it has returned a value, or None

Kind = str | list  # "float64", "int64", "float64[]", "int64[]" or "none", or a list of kinds for a tuple

call = uint64 = None  # only the loops' bodies use these, and Python never runs those


def compiler(fastmath: bool | set[str], forceinline: bool = False) -> Callable[[Any], Any]:
    """The options have been applied already."""
    return lambda function: lambda *values: _run(function.__name__, values)


@cache
def _load() -> tuple[ctypes.CDLL, dict[str, list[dict[str, Any]]]]:
    folder = Path(__file__).parent
    return ctypes.CDLL(str(folder / LIBRARY)), json.loads((folder / TABLE).read_bytes())


def _run(name: str, values: tuple[Any, ...]) -> Any:
    """A loop has one version for each choice of the arguments that are None."""
    library, versions = _load()
    missing = [value is None for value in values]
    version = next(each for each in versions[name] if [kind == "none" for kind in each["takes"]] == missing)
    result, exception = (c_int64 * 4)(), c_void_p()
    status = library[version["symbol"]](result, ctypes.byref(exception), *_flat(values, version["takes"]))
    if status not in SUCCESSES:
        raise RuntimeError(f"{name} failed with status {status}.")
    return _read(result, version["gives"])


def _flat(value: Any, kind: Kind) -> Iterator[Any]:
    if isinstance(kind, list):
        for item, its_kind in zip(value, kind, strict=True):
            yield from _flat(item, its_kind)
    elif kind == "none":
        yield c_void_p()
    elif kind in NUMBERS:
        yield NUMBERS[kind](value)
    elif f"{value.dtype}[]" == kind and value.flags.c_contiguous:
        yield from (c_void_p(), c_void_p())  # its owners, which a loop does not need
        yield from (c_int64(value.size), c_int64(value.itemsize), c_void_p(value.ctypes.data))
        yield from map(c_int64, value.shape + value.strides)
    else:
        raise TypeError(f"A loop needs a contiguous {kind}, and was given {value.dtype}.")


def _read(result: Any, kind: Kind, place: int = 0) -> Any:
    if isinstance(kind, list):
        return tuple(_read(result, each, k) for k, each in enumerate(kind))
    return None if kind == "none" else NUMBERS[kind].from_buffer(result, 8 * place).value
