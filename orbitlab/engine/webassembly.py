"""Compiles the loops for the browser, by giving what numba makes of them to LLVM's WebAssembly back end.

Pointers shrink to 32 bits after the code has been optimized for 64. That is safe only because no loop keeps a pointer
in memory: none allocates, or returns an array.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types
from numba.extending import is_jitted

from . import batches, integrator
from .kernels.jit import SOURCES
from .kernels.prebuilt import LIBRARY, TABLE, Kind
from .warming import warm_up

TRIPLE = "wasm32-unknown-emscripten"
FEATURES = "+simd128,+mutable-globals,+bulk-memory,+nontrapping-fptoint,+sign-ext"
LINK = [sys.executable, "-m", "ziglang", "wasm-ld", "-shared", "--experimental-pic", "--export-dynamic"]
LINK += ["--strip-debug", "--unresolved-symbols=import-dynamic"]  # Pyodide supplies pow and the rest of libm


def compiled(cache: Path) -> dict[str, bytes]:
    """The files that kernels/prebuilt.py reads, by their paths in site-packages."""
    folder = cache / f"loops-{SOURCES:x}-{numba.__version__}-{Path(__file__).stat().st_size}"
    if not (folder / TABLE).is_file():
        print("Compiling the engine for the browser", flush=True)
        with tempfile.TemporaryDirectory() as empty:
            # numba keeps no code for what it takes from its cache, and would use this processor's own instructions.
            settings = {"NUMBA_CACHE_DIR": empty, "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
            done = subprocess.run([sys.executable, "-Wignore", "-Pm", __name__, folder], env=os.environ | settings)
        if done.returncode:
            raise ValueError("The engine could not be compiled for the browser, for the reason above.")
    return {f"orbitlab/engine/kernels/{name}": (folder / name).read_bytes() for name in (LIBRARY, TABLE)}


def _build(folder: Path, scratch: Path) -> None:
    warm_up()
    called_by_python = {name: each for name, each in (vars(integrator) | vars(batches)).items() if is_jitted(each)}
    table: dict[str, list[dict[str, Any]]] = {}
    for name, loop in called_by_python.items():
        for k, (arguments, version) in enumerate(loop.overloads.items()):
            symbol = f"{name}_{k}"
            code = _object_file(loop.inspect_llvm(arguments), version.fndesc.mangled_name, symbol)
            (scratch / f"{symbol}.o").write_bytes(code)
            takes, gives = list(map(_kind, arguments)), _kind(version.signature.return_type)
            table.setdefault(name, []).append({"symbol": symbol, "takes": takes, "gives": gives})
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run([*LINK, *sorted(scratch.glob("*.o")), "-o", folder / LIBRARY], check=True)
    (folder / TABLE).write_text(json.dumps(table))


def _kind(numba_type: Any) -> Kind:
    if isinstance(numba_type, types.BaseTuple):
        return list(map(_kind, numba_type))
    return f"{numba_type.dtype}[]" if isinstance(numba_type, types.Array) else str(types.unliteral(numba_type))


def _object_file(code: str, own_name: str, symbol: str) -> bytes:
    """It exports just one function, under the name `symbol`."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(TRIPLE)
    machine = target.create_target_machine(features=FEATURES, reloc="pic", opt=2, codemodel="default")
    module = llvm.parse_assembly(re.sub(r'(?m)^target (datalayout|triple).*|"target-(cpu|features)"="[^"]*"', "", code))
    module.triple, module.data_layout = TRIPLE, str(machine.target_data)

    # Then the files' copies of a helper do not clash, and numba's wrapper for 64-bit Python is dropped as dead code.
    for part in [*module.functions, *module.global_variables]:
        if part.name == own_name:
            part.name, part.linkage = symbol, "external"
        elif not part.is_declaration:
            part.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1)))
    return machine.emit_object(module)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        _build(Path(sys.argv[1]), Path(name))
