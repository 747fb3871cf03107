"""How the loops are compiled: by numba or, for the browser, beforehand."""

import sys

if sys.platform == "emscripten":
    from .prebuilt import call, compiler, uint64
else:
    from .jit import call, compiler, uint64

__all__ = ["call", "exact", "fast", "inlined", "uint64"]

exact = compiler(False)  # does the arithmetic in the order written
inlined = compiler(False, forceinline=True)  # likewise, for part of a step: a call would cost a small system 5%
fast = compiler({"reassoc", "contract", "arcp", "nsz"})  # may reorder it, so as to work on several bodies at once
