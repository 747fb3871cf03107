"""Turns a student's cells into statements that can be run one at a time, whatever state the cells are in."""

import ast
import linecache
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from ..checks.written import Cell
from ..ipython_cells import as_python, parse
from ..statements import changes, reads
from .messages import AnswerSyntaxError, Message, Note

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# The keys 1 to 6 in JupyterLab put this before a cell's first line. A cell of nothing but comments is no heading.
HEADING = re.compile(r"\A#{1,6} (?!.*(\n\s*#.*)++\s*\Z)")
HEADING_WITH_A_BODY = re.compile(r"#{1,6} (def|class) \w+ *[(:].*\n(\s*#.*\n|\s*\n)*+[ \t]+\S")
SYNTAX_ERROR_NOTE = "has a syntax error. The rest of that cell was still run."

Say = Callable[[Message], None]


@dataclass(frozen=True)
class Statement:
    index: int
    cell: int
    node: ast.stmt


def nothing(*_: object, **__: object) -> None:
    pass


class NoMagics:
    """What get_ipython() gives a student's cells. Their % and ! commands do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return nothing


def _pieces(source: str) -> Iterator[str]:
    """A cell cut wherever a top-level statement seems to start, each piece at its own line number."""
    lines = source.split("\n")
    continuation = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
    starts = [0]
    for k in range(1, len(lines)):
        follows_a_decorator = lines[k - 1].startswith("@")
        if not follows_a_decorator and not continuation.match(lines[k]):
            starts.append(k)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield "\n" * start + "\n".join(lines[start:end])


def statements(cells: list[Cell], answers: list[str], say: Say, variables: Sequence[str] = ()) -> list[Statement]:
    """Every top-level statement that can be understood. `variables` are the answers that are no function or class."""
    openings = [rf"(?:def|class) +(?={name}\b)" for name in answers] + [rf"(?={name} *=)" for name in variables]
    answer_definition = re.compile(rf"^[ \t]*(?:{'|'.join(openings) or '(?!)'})(\w+)", re.M)
    found: list[Statement] = []
    for number, (is_code, source) in enumerate(cells):
        if not is_code:
            if not answer_definition.search(source := HEADING.sub("", source)):
                continue
            say(Note(f"Cell {number} holds an answer but is not a code cell. It was run as code."))
            source = textwrap.dedent(re.sub(r"^ *```.*", "", source, flags=re.M))
        elif HEADING_WITH_A_BODY.match(source):
            say(Note(f"Cell {number} has a # before its definition. It was run without it."))
            source = HEADING.sub("", source)
        source = re.sub(r"^%run -m orbitlab .*", "", source, flags=re.M)  # a sheet asks for this, so it needs no note
        source = as_python(source)
        linecache.cache[f"cell {number}"] = (0, None, source.splitlines(keepends=True), f"cell {number}")
        nodes = list(_salvage(source, number, answer_definition, say if is_code else nothing))
        if is_code and "get_ipython()." in source:
            say(Note(f"Cell {number} has % or ! commands, which were left out."))
        for node in nodes:
            if is_code or isinstance(node, (*DEFINITIONS, ast.Assign, ast.AnnAssign)):
                found.append(Statement(len(found), number, node))
    return found


def _salvage(source: str, number: int, answer_definition: re.Pattern[str], say: Say) -> Iterator[ast.stmt]:
    """A cell's statements or, if it has a syntax error, those of each piece that has none."""
    with suppress(SyntaxError, ValueError):
        yield from ast.parse(source).body
        return
    for piece in _pieces(source):
        try:
            yield from parse(piece)
        except (SyntaxError, ValueError) as error:
            is_one_line = "\n" not in source.strip()  # probably pip install or the like, which IPython takes
            trouble = "is not Python, and was left out." if is_one_line else SYNTAX_ERROR_NOTE
            say(Note(f"Cell {number} {trouble}"))
            reason = f"{error.msg} (line {error.lineno})" if isinstance(error, SyntaxError) else error
            for name in answer_definition.findall(piece):
                say(AnswerSyntaxError(name, f"{type(error).__name__}: {reason}"))


def is_blank(node: ast.stmt) -> bool:
    """Is this code that reaches `raise NotImplementedError()` before any return, or a class of only such methods?"""
    if isinstance(node, ast.ClassDef):
        methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
        return bool(methods) and all(map(is_blank, methods))
    if isinstance(node, ast.FunctionDef | ast.For | ast.While):
        steps = takewhile(lambda step: not any(isinstance(part, ast.Return) for part in ast.walk(step)), node.body)
        return any(is_blank(step) for step in steps if not isinstance(step, DEFINITIONS))
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.dump(node)


def needed(all_statements: list[Statement], answers: list[str]) -> list[Statement]:
    """The definitions and imports, and whatever else the answers depend on."""
    wanted, kept = set(answers), set()
    for node in [each.node for each in all_statements if isinstance(each.node, ast.FunctionDef)]:
        wanted |= {name.id for name in ast.walk(node.args) if isinstance(name, ast.Name)}  # its default values
    imports = [each.node for each in all_statements if isinstance(each.node, ast.Import)]
    modules = {alias.asname or alias.name for node in imports for alias in node.names}  # np.sqrt(2) changes nothing
    waiting = {statement.index: changes(statement.node) - modules for statement in all_statements}
    # A call such as np.random.seed(1) or sys.setrecursionlimit(5000) binds no name, yet may bear on any answer.
    setting = re.compile(rf"(({'|'.join(modules)})\.[\w.]*)?\b(seed|set\w*)\(")
    calls = [each for each in all_statements if isinstance(each.node, ast.Expr)]
    waiting |= {each.index: set(answers) for each in calls if setting.match(ast.unparse(each.node))}
    while found := [index for index, names in waiting.items() if names & wanted]:
        for index in found:
            del waiting[index]
            kept.add(index)
            wanted |= reads(all_statements[index].node)
    return [each for each in all_statements if each.index in kept or isinstance(each.node, DEFINITIONS)]
