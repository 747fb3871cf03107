"""Recognizes the course's own solutions in a student's work."""

import re

from ..checks.courses import Course
from ..checks.written import Cell
from ..course_files import digest_of
from .facts import Verdict
from .reading import definitions

THE_ANSWER = "the written answer"
FEWEST_WORDS, FEWEST_LINES = 6, 12  # with fewer of prose or of code, two people may well write the same


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _hash(words: str) -> str:
    return digest_of(words.encode(errors="replace"))


def signature(model_answer: str) -> tuple[int, str]:
    """Its number of words and their hash, by which a pasted copy can be recognized."""
    return len(plain_words(model_answer).split()), _hash(plain_words(model_answer))


def _code_lines(text: str) -> list[str]:
    return [bare for line in text.splitlines() if (bare := re.sub(r"#.*|\s", "", line))]


def pasted_parts(verdict: Verdict, cells: list[Cell], course: Course) -> list[str]:
    """The exercises, and perhaps THE_ANSWER, that are copies of the course's solutions.

    Right code is often alike. So it counts only if it has a solution's own comments, or if the whole sheet is the same.
    """
    if not course.key.solutions:  # a student's own copy
        return []
    written = "\n".join([*verdict.answers.values(), verdict.elsewhere])
    solutions = {name: course.key.solutions[name] for name in verdict.points if name in course.key.solutions}
    pasted, identical = [], []
    for name, solution in solutions.items():
        given = course.key.exercises[name]["blank"]
        comments = [plain_words(comment) for comment in re.findall(r"#.*", solution) if comment not in given]
        distinctive = [words for words in comments if len(words.split()) >= FEWEST_WORDS or words == "begin solution"]
        versions = definitions(name, cells)
        if any(words in plain_words(version) for words in distinctive for version in versions):
            pasted.append(name)
        if _code_lines(solution) in map(_code_lines, versions):
            identical += [name]
    own_lines = sum(len(_code_lines(solution)) - 1 for solution in solutions.values())
    if len(identical) == len(solutions) and own_lines >= FEWEST_LINES:
        pasted = identical
    words, (length, model) = plain_words(written).split(), course.key.model_answers[verdict.sheet]
    stretches = (" ".join(words[start : start + length]) for start in range(len(words) - length + 1))
    is_the_model = length >= FEWEST_WORDS and any(_hash(stretch) == model for stretch in stretches)
    return [*pasted, THE_ANSWER] if is_the_model or "MARK SCHEME" in written else pasted
