"""Reads the printed pages and the key as a person would, and works the questions with none of the quiz's own code."""

import ast
import json
import re
import subprocess
import sys
from math import isclose, pi

from bs4 import BeautifulSoup

TIMES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
PLAIN_PYTHON = """
import contextlib, io, json, sys, warnings
warnings.simplefilter("ignore")
def keep(value):
    kept.append(value if isinstance(value, str) else float(value))
def keep_part(value, part):
    try:
        keep(eval("value" + part))
    except Exception:
        kept.append(None)
    return value
found = []
for program in json.load(sys.stdin):
    kept = []
    with contextlib.redirect_stdout(io.StringIO()):
        exec(program, {"__name__": "__main__", "keep": keep, "keep_part": keep_part})
    found.append(kept)
json.dump(found, sys.stdout)
"""


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def pages_in(folder):
    """By student: the listing's lines, and each question with its answer from the key."""
    key = {row.td.contents[0]: row.find_all("b", limit=9) for row in soup(folder / "key.html").find_all("tr")[1:]}
    pages = {}
    for section in soup(folder / "pages.html").find_all("section"):
        answers = [bold.text for bold in key[section.h1.text] if bold.parent.name == "td"]
        questions = [_question(*pair) for pair in zip(section.select(".question"), answers, strict=True)]
        lines = [line.text for line in section.select(".listing pre")[1::2]]
        pages[section.h1.text] = {"lines": lines, "questions": questions, "html": str(section)}
    return pages


def _question(block, answer):
    *altered, call = [each.text for each in block.find_all("pre")]
    asked = block.find_all("p")[-2]
    words = "".join(each.text for each in asked.code.next_siblings)
    line, time = re.search(r"line (\d+)", words), re.search(r"the (\w+) time|time number (\d+)", words)
    return {
        "call": call,
        "altered": (int(re.search(r"line (\d+) is changed", block.text)[1]), altered[0]) if altered else None,
        "expression": asked.code.text,
        "is_after": "just after" in words,
        "line": int(line[1]) if line else 0,
        "time": time and (int(time[2]) if time[2] else TIMES.index(time[1]) + 1),
        "answer": answer,
    }


def _program(lines, question, is_altered):
    """The page's code, with a word added where a student would add a print."""
    lines, expression, k = list(lines), question["expression"], question["line"] - 1
    if is_altered:
        number, text = question["altered"]
        lines[number - 1] = _indent(lines[number - 1]) + text
    if k < 0:
        return "\n".join([*lines, question["call"], f"keep({expression})"])
    if question["is_after"]:
        whole, part = re.fullmatch(r"(\w+)(.*)", expression).groups()
        is_literal = not re.search(r"\[[^\]]*[A-Za-z_]", part)
        lines[k] += f"; keep_part({whole}, {part!r})" if is_literal else f"; keep({expression})"
    else:
        whole, part = expression, ""
        if expression not in lines[k]:
            whole, part = re.fullmatch(r"\((.*)\)((?:\[\d+\]|\.\w+)+)", expression).groups()
        assert lines[k].count(whole) == 1
        lines[k] = lines[k].replace(whole, f"keep_part({whole}, {part!r})")
    return "\n".join([*lines, question["call"]])


def _indent(line):
    return line[: len(line) - len(line.lstrip())]


def value_of(answer):
    if answer[0] in "'\"":
        return ast.literal_eval(answer)
    factor, has_pi, rest = answer.partition("π")
    value = float({"": 1, "-": -1}.get(factor, factor)) * (pi ** (1 + rest.startswith("²")) if has_pi else 1)
    assert not has_pi or isclose(value, float(rest.rpartition("≈")[2]), rel_tol=0.005)
    return value


def _in_plain_python(programs):
    run = subprocess.run(
        [sys.executable, "-c", PLAIN_PYTHON], input=json.dumps(programs), capture_output=True, text=True
    )
    assert not run.returncode, run.stderr
    return json.loads(run.stdout)


def _is_same(one, other):
    return one == other if str in (type(one), type(other)) else isclose(one, other, rel_tol=1e-9)


def assert_sound(pages):
    """Each key is what the code gives, each question names one value, and no answer can be read off the page."""
    programs = []
    for page in pages.values():
        first, second = page["questions"]
        programs += [_program(page["lines"], *each) for each in [(first, False), (second, True)]]
        asks_of_the_altered_line = second["line"] == second["altered"][0] and not second["is_after"]
        programs.append("" if asks_of_the_altered_line else _program(page["lines"], second, False))
    results = iter(_in_plain_python(programs))
    for name, page in pages.items():
        shown = [*page["lines"], *(f"{q['call']} {q['altered']} {q['expression']}" for q in page["questions"])]
        numbers = [float(each) for each in re.findall(r"(?<![\w.])\d+\.?\d*(?:e-?\d+)?", "\n".join(shown))]
        keys = [value_of(question["answer"]) for question in page["questions"]]
        for question, key in zip(page["questions"], keys, strict=True):
            values = next(results)
            assert question["time"] or len(values) == 1, (name, question)
            assert _is_same(values[(question["time"] or 1) - 1], key), (name, question, values)
            assert isinstance(key, str) or not any(isclose(abs(key), each) for each in [0, 1, *numbers]), name
        assert not _is_same(*keys), name
        if unaltered := next(results):
            assert not _is_same(unaltered[(page["questions"][1]["time"] or 1) - 1], keys[1]), name
