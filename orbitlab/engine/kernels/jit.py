"""Compiles the loops with numba, when they are first called."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zlib import crc32

from llvmlite import ir
from numba import njit, types, uint64
from numba.extending import intrinsic

__all__ = ["call", "compiler", "uint64"]

# numba's cache notices changes only in a function's own file, and not in those of the functions that it calls.
# It files each function under its name, so the name is given a checksum of all of them.
SOURCES = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))

# Nothing here allocates. Without _nrt=False, counting references would take a third of a small system's time.
OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "nogil": True, "_nrt": False}
OPTIONS["no_cfunc_wrapper"] = True  # which nothing uses, and which takes time to compile


def compiler(fastmath: bool | set[str], forceinline: bool = False) -> Callable[[Any], Any]:
    def compiled(function: Any) -> Any:
        function.__qualname__ += f"_{SOURCES:x}"
        return njit(**OPTIONS, fastmath=fastmath, forceinline=forceinline)(function)

    return compiled


@intrinsic
def call(_: Any, address: Any, t: Any) -> Any:
    """Call the C function at `address`. Given the function itself, numba would compile afresh for each one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [ir.DoubleType()])
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.void(types.intp, types.float64), emit
