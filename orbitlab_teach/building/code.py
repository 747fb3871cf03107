"""Divides the code cells between the students and the key."""

import ast
import re
from dataclasses import replace

from ..checks.key import PredictionEntry, Program
from ..checks.predictions import declared
from ..statements import changes, reads
from .questions import declares_question
from .sketches import declares_sketch
from .source import SourceCell, SourceError, blamed_on

DECLARES = re.compile(r"^@(\w+\.)?exercise\b", re.M)
DECLARES_PERSONAL = re.compile(r"^@(\w+\.)?exercise\b(?:(?!^def ).)*\bpersonal=", re.M | re.S)
PRIVATE_CODE = re.compile(
    r"^(@\w+\.(wrong|right|alternative)\b|\w+ = Mistake\(|(from|import) (common|orbitlab\.checks)\b)", re.M
)
SOLUTION = re.compile(r"^([ \t]*)### BEGIN SOLUTION\s*?\n.*?^[ \t]*### END SOLUTION[ \t]*$", re.M | re.S)
MARKER = re.compile(r"(BEGIN|END)\s+(SOLUTION|MARK SCHEME)", re.I)


def is_exercise(cell: SourceCell) -> bool:
    return cell.is_code and bool(DECLARES.search(cell.text))


def is_unchecked_task(cell: SourceCell) -> bool:
    """Is this a cell that students fill in for themselves, with no check?"""
    return cell.is_code and "worked" in cell.tags


def is_retired(cell: SourceCell) -> bool:
    """Is this a step, an exercise, a prediction or a sketch that only notebooks handed out earlier have?"""
    return cell.is_code and "retired" in cell.tags


def is_diagram(cell: SourceCell) -> bool:
    return cell.is_code and "diagram" in cell.tags


def is_hidden(cell: SourceCell) -> bool:
    """Is this a cell for the key, of which students see no more than an exercise's blank?"""
    if not cell.is_code:
        return False
    has_hiding_tag = any(tag in cell.tags for tag in ("private", "handout", "diagram"))
    return has_hiding_tag or is_exercise(cell) or bool(PRIVATE_CODE.search(cell.text))


def _parsed(cell: SourceCell) -> list[ast.stmt]:
    """Its statements, with the line numbers of its file. A students' cell that holds magics gives none."""
    try:
        return cell.parsed().body
    except SyntaxError as error:
        if is_hidden(cell) or re.search(r"predict\(\s*[\"'][^\n]*,", cell.text):
            raise SourceError(cell.place_of_line(error.lineno or cell.line), f"SyntaxError: {error.msg}") from None
        return []


def solution_in(cell: SourceCell) -> tuple[str, str]:
    """An exercise's name, and its solution as a notebook shows it."""
    found = [
        node
        for node in _parsed(cell)
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        and any(DECLARES.match(f"@{ast.unparse(decorator)}") for decorator in node.decorator_list)
    ]
    if len(found) != 1:
        raise SourceError(cell.place(), "Give each @exercise a cell of its own.")
    (node,) = found
    end = (node.end_lineno or node.lineno) - cell.line
    lines = cell.text.split("\n")
    while end + 1 < len(lines) and re.match(r"\s+#|\s*$", lines[end + 1]):  # the closing marker is only a comment
        end += 1
    text = "\n".join(lines[node.lineno - cell.line : end + 1]).rstrip()
    if not SOLUTION.search(text) or MARKER.search(blanked(text)):
        raise SourceError(
            cell.place_of_line(node.lineno),
            f"Put what students write in {node.name} between the lines ### BEGIN SOLUTION and ### END SOLUTION, "
            "indented like the code.",
        )
    return node.name, text


def blanked(solution: str) -> str:
    return SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", solution)


def without_markers(solution: str) -> str:
    return re.sub(r"^[ \t]*### (BEGIN|END) SOLUTION[ \t]*\n?", "", solution, flags=re.M).rstrip()


def take_predictions(cell: SourceCell) -> tuple[str, dict[str, PredictionEntry]]:
    """A student's cell with only the name left in each predict(...), and what was taken out, by name."""
    lines = cell.text.split("\n")
    found: dict[str, PredictionEntry] = {}
    calls = [node for statement in _parsed(cell) for node in ast.walk(statement) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: -call.lineno):
        function = ast.unparse(call.func)
        if function.split(".")[-1] != "predict" or len(call.args) + len(call.keywords) < 2:
            continue
        place = cell.place_of_line(call.lineno)
        try:
            given = dict(zip(("name", "question", "options"), map(ast.literal_eval, call.args), strict=False))
            given |= {keyword.arg or "": ast.literal_eval(keyword.value) for keyword in call.keywords}
        except ValueError:
            raise SourceError(place, "Write a prediction's name, question and options out in full.") from None
        with blamed_on(place):
            prediction = declared(given["name"], given.get("question", ""), given.get("options", ()))
        found[given["name"]] = {"question": prediction.question, "options": list(map(list, prediction.options))}
        first, last = call.lineno - cell.line, (call.end_lineno or call.lineno) - cell.line
        # ast counts columns in bytes.
        before, after = lines[first].encode()[: call.col_offset], lines[last].encode()[call.end_col_offset :]
        name = repr(given["name"]) if '"' in given["name"] else f'"{given["name"]}"'
        lines[first : last + 1] = [f"{before.decode()}{function}({name}){after.decode()}"]
    return "\n".join(lines), found


def handed_out(cells: list[SourceCell]) -> Program:
    return [(cell.line, cell.text) for cell in cells if cell.is_code and "handout" in cell.tags]


def key_program(cells: list[SourceCell]) -> Program:
    """The hidden cells, and as much of the students' cells as those depend on."""
    # A personal answer uses a whole notebook's results. It is blanked here, and proved when that notebook is run.
    cells = [replace(cell, text=blanked(cell.text)) if DECLARES_PERSONAL.search(cell.text) else cell for cell in cells]
    cells = [cell for cell in cells if not is_unchecked_task(cell) and not declares_sketch(cell)]
    cells = [cell for cell in cells if not declares_question(cell)]
    hidden = [cell for cell in cells if is_hidden(cell) and not is_diagram(cell)]
    if not hidden:
        return []
    wanted = {name for cell in hidden for node in _parsed(cell) for name in reads(node)}
    open_cells = [cell for cell in cells if cell.is_code and not is_hidden(cell) and cell.line < hidden[-1].line]
    waiting = [node for cell in open_cells for node in _parsed(cell)]
    imports = [node for node in waiting if isinstance(node, ast.Import | ast.ImportFrom)]
    imported = {_imported_name(alias) for node in imports for alias in node.names}

    kept: list[ast.stmt] = []
    while needed := [node for node in waiting if (changes(node) - imported) & wanted]:
        kept += needed
        waiting = [node for node in waiting if node not in needed]
        wanted = wanted.union(*map(reads, needed))
    for node in imports:
        node.names = [alias for alias in node.names if _imported_name(alias) in (*wanted, "*")]
    kept += [node for node in imports if node.names]

    program = [(cell.line, re.sub(r"### (BEGIN|END) SOLUTION", "#", cell.text)) for cell in hidden]
    return sorted(program + [(node.lineno, ast.unparse(node)) for node in kept])


def _imported_name(alias: ast.alias) -> str:
    return (alias.asname or alias.name).split(".")[0]
