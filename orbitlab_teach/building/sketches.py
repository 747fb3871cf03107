"""Finds the cells that declare a sketch, and runs them for their paths. Students get only the sketch's name."""

import ast
import json
import re
from typing import Any

from ..checks.programs import Runner
from ..checks.sketches.declaring import declared
from ..checks.sketches.stored import Sketch
from .source import SourceCell, SourceError, blamed_on

DECLARES = re.compile(r"""\bsketch\(\s*(name\s*=\s*)?("[^"\n]*"|'[^'\n]*')\s*,\s*[^\s)]""")


def declares_sketch(cell: SourceCell) -> bool:
    return cell.is_code and bool(DECLARES.search(cell.text))


def _last_call(cell: SourceCell) -> tuple[ast.Call, str]:
    """The sketch(...) with which a cell ends, and the sketch's name."""
    with blamed_on(cell.place()):
        statements = cell.parsed().body
    match statements:
        case [*_, ast.Expr(ast.Call(ast.Name("sketch"), [ast.Constant(str(name)), *_]) as call)]:
            if len(DECLARES.findall(cell.text)) == 1:
                return call, name
    raise SourceError(cell.place(), 'Give each sketch a cell of its own, which ends with sketch("its name", ...).')


def for_students(cell: SourceCell) -> str:
    return f"sketch({json.dumps(_last_call(cell)[1], ensure_ascii=False)})"


def sketch_in(cell: SourceCell, common: dict[str, str]) -> Sketch:
    """The cell is run by itself, so it needs its own imports."""
    call, _ = _last_call(cell)
    lines = cell.text.split("\n")
    first = call.lineno - cell.line
    lines[first] = lines[first].replace("sketch(", "_given = (lambda *parts, **named: (parts, named))(", 1)
    with blamed_on(cell.place_of_line(call.lineno)):
        names: dict[str, Any] = Runner(common).run(cell.file, [(cell.line, "\n".join(lines))])[0]
        parts, named = names["_given"]
        return declared(*parts, **named)
