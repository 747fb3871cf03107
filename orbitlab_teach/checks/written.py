"""Finds a student's written answers: the prose on a sheet that the course did not put there."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from .key import Question, Sheet

IN_CODE = "The written answer is in a code cell."
PLACEHOLDER = re.compile(r"\*?(Double-click|Click) here[\w ,.]{0,80} replace this line with your answer\.\*?")
DIAGRAM = re.compile(r'<img src="(attachment:|https://[^"]*/diagrams/)[0-9a-f]{12}\.png" width="\d+" alt="[^"]*">')
MARKUP = re.compile(r"\W+|\s*```\w*")  # a line that belongs with its neighbor, such as a fence or a table's rule
# In a line that names a lesson: what changes with the course's order, with the points, or in a new edition.
CHANGEABLE = re.compile(r"\d+|(?<=point)s|_new(?=\d*\.ipynb)|, or go on to .*(?=\.)")

Cell = tuple[bool, str]  # is it code, and its text


class Prose(NamedTuple):
    answers: dict[str, str]  # for each question's id
    elsewhere: str
    note: str  # IN_CODE, or ""


@lru_cache(maxsize=4096)  # a class hands in the same lines over and over
def line_hash(line: str) -> str:
    """The same for a line of a sheet however the course is renumbered, and whichever lesson its links lead to."""
    plain = re.sub(r"\]\([^)]*\)", "]", line.strip())
    if "[" in plain or plain.startswith("#") or re.search(r"(?i)\b(lesson|sheet|check) \d", plain):
        plain = CHANGEABLE.sub("", plain)
    return sha256(plain.encode()).hexdigest()[:8]


def given_lines(cells: list[Cell]) -> set[str]:
    """The hash of each line of a blank sheet that could be taken for prose, in a notebook or in a .py export."""
    lines: list[str] = []
    for is_code, text in cells:
        lines += [*re.findall(r"^# (.*)", text, re.M), *_as_prose(text).split("\n")] if is_code else text.split("\n")
    return set(map(line_hash, lines))


def answered_in(cell: dict[str, Any]) -> str:
    """The id of the question whose answer cell this is, or ""."""
    with suppress(LookupError, TypeError):
        if found := re.fullmatch(r"written_answer(_\d+)?", cell["metadata"]["nbgrader"]["grade_id"]):
            return f"written{found[1] or ''}"
    return ""


def find_prose(cells: list[Cell], ids: list[str], questions: dict[str, Question], sheets: list[Sheet]) -> Prose:
    """`ids` has what `answered_in` gives for each cell, and `sheets` are all that these cells answer."""
    outline = _Outline(questions, sheets)
    found: dict[str, list[str]] = {name: [] for name in [*questions, ""]}
    unclaimed, note = set(questions), ""
    first = next((k for k, (_, text) in enumerate(cells) if outline.asks_in(text)), 0)
    for k, ((is_code, source), name) in enumerate(zip(cells, ids, strict=True)):
        text = PLACEHOLDER.sub("", source if is_code else DIAGRAM.sub("", source))
        is_answer_cell = name in unclaimed and not outline.is_in_another_sheet and not outline.asks_in(text)
        if is_answer_cell:
            unclaimed.remove(name)
            if is_code and re.search(r"\w", text):
                text = _as_prose(text) or f"```python\n{text}\n```"
            is_all_own = not is_code and not PLACEHOLDER.search(source)
            parts = [(name, text if is_all_own else outline.own(text.split("\n")))]
        elif is_code:
            parts = [(outline.question, outline.own(_as_prose(text).split("\n")))] if k >= first else []
        else:
            parts = list(outline.sections(text))
        for question, own in parts:
            if own.strip():
                found[question].append(own.strip("\n"))
                note = IN_CODE if is_code else note
    answers = {name: "\n\n".join(parts) for name, parts in found.items()}
    elsewhere = answers.pop("")
    return Prose(answers, elsewhere, note)


class _Outline:
    """Follows the course's headings down a notebook, to know which question the prose stands under."""

    def __init__(self, questions: dict[str, Question], sheets: list[Sheet]) -> None:
        self.questions = questions
        self.given = {line for sheet in sheets for line in sheet.lines} | {line_hash("")}
        self.given |= {line for sheet in sheets for earlier in sheet.earlier for line in earlier["lines"]}
        self.headings = {name: _heading_hash(question) for name, question in questions.items()}
        self.all_headings = {_heading_hash(question) for sheet in sheets for question in sheet.questions.values()}
        self.question, self.is_in_another_sheet = "", False
        self.met: set[str] = set()  # the headings so far
        self.asked: set[str] = set()

    def asks_in(self, text: str) -> bool:
        """Does it hold the heading of a question?"""
        return any(line_hash(line) in self.headings.values() for line in re.findall(r"^##.*", text, re.M))

    def sections(self, text: str) -> Iterator[tuple[str, str]]:
        """The student's prose in a cell, with the id of the question that each part is under, or ""."""
        lines: list[str] = []
        for line in text.split("\n"):
            if re.match(r"#+ ", line) and line_hash(line) in self.given and self._is_new_section(line):
                yield self.question, self.own(lines)
                lines = []
                self._enter(line)
            else:
                lines.append(line)
        yield self.question, self.own(lines)

    def _is_new_section(self, heading: str) -> bool:
        """A heading that comes again is the student's own use of it, unless it is a question's."""
        return heading not in self.met or self.asks_in(heading)

    def _enter(self, heading: str) -> None:
        """Titles that differ only in a number have one hash, and two questions may even have one title."""
        alike = [name for name, hashed in self.headings.items() if hashed == line_hash(heading)]
        alike.sort(key=lambda name: (self.questions[name].title not in heading, name in self.asked))
        self.question = alike[0] if alike else ""
        self.is_in_another_sheet = not alike and line_hash(heading) in self.all_headings
        self.met.add(heading)
        self.asked.add(self.question)

    def own(self, lines: list[str]) -> str:
        """From the first line that the course did not give to the last, so that what they quote is kept."""
        own = [k for k, line in enumerate(lines) if "](figures/" in line or line_hash(line) not in self.given]
        if not own:
            return ""
        start, end = own[0], own[-1] + 1
        while start > 0 and MARKUP.fullmatch(lines[start - 1].rstrip()):
            start -= 1
        while end < len(lines) and MARKUP.fullmatch(lines[end].rstrip()):
            end += 1
        return "\n".join(lines[start:end])


def _heading_hash(question: Question) -> str:
    return line_hash(f"## 1. {question.title} (1 point)")


def _as_prose(source: str) -> str:
    """The sentences in a code cell that holds nothing else, be they bare, in comments, in quotes or printed."""
    bare = re.sub(r"""^\s*(#+ ?|(\w+ *= *|print\()?f?["']+)|["']+\)?\s*$""", "", source, flags=re.M)
    is_code = re.search(
        r"^\s*(def \w+\(|class \w+[(:]|return\b|import \w+$|from \S+ import|(for|while|if) .*:$)", bare, re.M
    )
    without_asides = re.sub(r"^(\w+ *=[^#\n]+)#.*", r"\1", bare, flags=re.M)  # a comment on a value is no answer
    has_sentence = re.search(r"([^\W\d_]+[,.;]? +){4}[^\W\d_]+|[\u3040-\u9fff]{8}", without_asides)
    has_calls = re.search(r"^(\w+ *= *)?(?!print)[\w.]+\(.*\)$", source, re.M)
    return bare if has_sentence and not is_code and not has_calls else ""
