"""The untrusted side: runs a student's cells and answers, and reports what they did as lines of JSON.

It is given inputs only. Expected values and scores stay in the parent.
"""

import ast
import builtins
import json
import linecache
import os
import pickle
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import orbitlab

from ..checks import EXERCISES
from ..checks.running import observe
from ..mishaps import explain

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
VERSIONS = 4  # of one answer that are tried, latest first
NOT_NEEDED = ["check", "animate", "animate_text", "explore", "play", "predict", "sandbox", "export", "show_figure"]

Say = Callable[..., None]


def _nothing(*_: object, **__: object) -> None:
    pass


def _without_magics(source: str) -> str:
    """Keep the code after %time, and drop any other magic or shell line. Line numbers do not change."""
    source = re.sub(r"^([ \t]*)%time +", r"\1", source, flags=re.M)
    source = re.sub(r"^([ \t]+)(%[a-z]|![^=]).*", r"\1pass", source, flags=re.M)
    return re.sub(r"^(%%?[a-z]|![^=]|pip install|[\w.]+\?+$).*", "", source, flags=re.M)


def _pieces(source: str) -> Iterator[str]:
    """A cell cut wherever a top-level statement seems to start, each piece at its own line number."""
    lines = source.split("\n")
    goes_on = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
    starts = [k for k, line in enumerate(lines) if not k or not (goes_on.match(line) or lines[k - 1].startswith("@"))]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield "\n" * start + "\n".join(lines[start:end])


def _statements(cells: list[tuple[bool, str]], names: list[str], say: Say) -> Iterator[tuple[int, ast.stmt]]:
    """Every top-level statement that can be understood, with its cell's number."""
    defines = re.compile(rf"^[ \t]*(?:def|class) +({'|'.join(names)})\b", re.M)
    for number, (is_code, source) in enumerate(cells):
        if not is_code:
            if not defines.search(source):
                continue
            say(note=f"Cell {number} holds an answer but is not a code cell. It was run as code.")
            source = textwrap.dedent(re.sub(r"^ *```.*", "", source, flags=re.M))
        linecache.cache[f"cell {number}"] = (0, None, source.splitlines(keepends=True), f"cell {number}")
        try:
            nodes = ast.parse(source).body
        except (SyntaxError, ValueError):
            if (plain := _without_magics(source)) != source:
                say(note=f"Cell {number} has % or ! commands, which were left out.")
            nodes = list(_salvage(plain, number, defines, say if is_code else _nothing))
        yield from ((number, node) for node in nodes if is_code or isinstance(node, DEFINITIONS))


def _salvage(source: str, number: int, defines: re.Pattern[str], say: Say) -> Iterator[ast.stmt]:
    with suppress(SyntaxError, ValueError):
        yield from ast.parse(source).body
        return
    for piece in _pieces(source):
        try:
            yield from ast.parse(piece).body
        except (SyntaxError, ValueError) as error:
            say(note=f"Cell {number} has a syntax error. The rest of that cell was still run.")
            for name in defines.findall(piece):
                say(broken=name, text=f"{type(error).__name__}: {error}".replace("<unknown>, ", ""))


def _is_blank(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return all(map(_is_blank, node.body))
    only = node.body[-1] if isinstance(node, ast.FunctionDef) and len(node.body) == 1 else None
    return isinstance(only, ast.Raise) and "NotImplementedError" in ast.dump(only)


def _run_cells(job: dict[str, Any], say: Say) -> dict[str, list[Any]]:
    """Run a statement at a time, so that a failure loses only itself. Returns each answer's versions."""
    names: dict[str, Any] = {"__name__": "__main__", "display": _nothing}
    versions: dict[str, list[Any]] = {name: [] for name in job["cases"]}

    def run(index: int, number: int, node: ast.stmt) -> BaseException | None:
        say(start=index, cell=number, line=node.lineno, slow=isinstance(node, ast.Import | ast.ImportFrom))
        try:
            exec(compile(ast.Module([node], []), f"cell {number}", "exec"), names)
        except BaseException as error:
            return error
        for name, seen in versions.items():
            if callable(answer := names.get(name)) and all(answer is not old for old in seen):
                seen.append(answer)
        return None

    failed = []
    # Cell 0 is the sheet's own imports, in case the student's copy of them has gone.
    for index, (number, node) in enumerate(_statements(job["cells"], job["names"], say)):
        if index in job["skip"] or job["definitions_only"] and not isinstance(node, DEFINITIONS):
            continue
        if not (_is_blank(node) and getattr(node, "name", "") in names) and (error := run(index, number, node)):
            failed.append((index, number, node, error))
    for index, number, node, error in failed:
        if isinstance(error, NameError) and isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign):
            error = run(index, number, node)  # its cell may just have been out of order
        unwritten = (
            isinstance(error, NotImplementedError) or isinstance(error, NameError) and error.name in job["names"]
        )
        if error and not unwritten:  # an answer's own verdict says enough about those
            reason = explain(error).splitlines()[0].rstrip(".")
            say(note=f"Cell {number}, line {node.lineno} failed, and the rest was run. {reason}.")
    return versions


def work(jobs: BinaryIO, results: BinaryIO) -> None:
    job = pickle.load(jobs)  # from the parent, which is trusted
    jobs.close()

    def say(**message: Any) -> None:
        results.write(json.dumps(message).encode() + b"\n")
        results.flush()

    for name in NOT_NEEDED:
        setattr(orbitlab, name, _nothing)
    builtins.exit = builtins.quit = sys.exit  # type: ignore[assignment]
    for name, versions in _run_cells(job, say).items():
        if len(versions) > 1:
            say(note=f"{name} is defined {len(versions)} times. The best version counts.")
        for k, answer in enumerate(reversed(versions[-VERSIONS:])):
            if [name, k] not in job["skip"]:
                say(trying=name, version=k)
                say(seen=observe(EXERCISES[name], answer, job["cases"][name]))
    say(done=True)


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


def once() -> None:
    """Do one job, with no isolation, over standard input and output."""
    jobs, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _silence()
    work(jobs, results)
    os._exit(0)


def serve(engine: bool) -> None:
    """Fork an isolated child for each request on standard input. This process never sees a submission."""
    import socket
    import tempfile
    from pathlib import Path

    import matplotlib.animation
    import matplotlib.pyplot  # noqa: F401

    from .isolation import lock_down

    if engine:  # an isolated child could not reach numba's cache
        for method, dt in (("accurate", None), ("rk4", 1)):
            orbitlab.simulate(orbitlab.systems.cannon(), 1, 2, method, dt)
    control = socket.socket(fileno=os.dup(0))
    _silence()
    while True:
        request, (*descriptors,), _, _ = socket.recv_fds(control, 4096, 2)
        if not request:
            return
        if not (child := os.fork()):
            try:
                control.close()
                os.chdir(folder := os.fsdecode(request))
                tempfile.tempdir = folder
                lock_down(Path(folder), seconds=600)
                os.write(descriptors[1], b'{"isolated": true}\n')
                work(os.fdopen(descriptors[0], "rb"), os.fdopen(descriptors[1], "wb"))
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
        ended = control.recv(1)  # the parent has finished with it, or has itself died
        os.kill(child, 9)
        os.waitpid(child, 0)
        if not ended:
            return
        control.send(b".")
