"""Finds the cells that declare a numeric or a choice question, proves them, and writes the students' code for them."""

import keyword
import re
from collections.abc import Mapping, Sequence
from math import isfinite
from string import ascii_uppercase
from typing import Any

from _orbitlab_base import validation

from ..checks.programs import Runner
from ..checks.short_questions import Answer, ShortQuestion
from ..checks.using import PRACTICE, STUDENT_ID
from .source import SourceCell, SourceError, blamed_on

DECLARES = re.compile(r"\b(numeric|choice)_question\(")
TRIED_IDS = 300
MOST_ALIKE = 0.1  # of students, for whom a wrong value may happen to be the right one
ID_CELL = f'{STUDENT_ID} = "{PRACTICE}"  # put your own id in the quotes, before you work anything out'


def declares_question(cell: SourceCell) -> bool:
    return cell.is_code and bool(DECLARES.search(cell.text))


def question_in(cell: SourceCell, common: dict[str, str]) -> ShortQuestion:
    """The cell is run by itself, so any arithmetic in it needs its own imports."""
    found: list[ShortQuestion] = []
    given = {
        "numeric_question": lambda *parts, **named: found.append(numeric_question(*parts, **named)),
        "choice_question": lambda *parts, **named: found.append(choice_question(*parts, **named)),
    }
    with blamed_on(cell.place()):
        Runner(common).run(cell.file, [(cell.line, cell.text)], given)
    if len(found) != 1:
        raise SourceError(cell.place(), "Give each question a cell of its own.")
    return found[0]


def numeric_question(  # noqa: PLR0913  authors write these options by name, as docs/questions.md lists them
    name: str,
    answer: float | str,
    *,
    points: int = 0,
    self_check: bool = False,
    unit: str = "",
    tolerance: float = 0.01,
    within: float = 0,
    given: Mapping[str, Sequence[float]] | None = None,
    wrong: Sequence[Sequence[Any]] = (),
    reply: str = "",
) -> ShortQuestion:
    answers = [Answer(True, str(answer), "", str(reply))]
    for each in wrong:
        if not _is_triple(each):
            raise ValueError(
                f'Write each wrong value as (the value, "a few words", "What to tell them."), not {each!r}.'
            )
        answers.append(Answer(False, *map(str, each)))
    if not 0 < validation.number(tolerance, "tolerance") < 0.5:
        raise ValueError("tolerance is a share of the answer, such as 0.02 for 2%. For a fixed margin, use within=.")
    question = ShortQuestion(
        name=_variable(name),
        points=_points(points, self_check),
        self_check=self_check,
        answers=answers,
        given={_variable(number): _range(number, limits) for number, limits in (given or {}).items()},
        unit=" ".join(unit.split()),
        tolerance=tolerance,
        within=validation.not_negative(within, "within"),
    )
    _prove(question)
    return question


def choice_question(
    name: str, options: Sequence[Sequence[str]], *, points: int = 0, self_check: bool = False
) -> ShortQuestion:
    answers = []
    for option in options:
        if not _is_triple(option) or option[0] not in ("right", "wrong"):
            raise ValueError(f'Write each option as ("right" or "wrong", the choice, the reply), not {option!r}.')
        choice = " ".join(str(option[1]).split())
        answers.append(Answer(option[0] == "right", choice, f'"{choice}" chosen', str(option[2])))
    choices = [answer.value for answer in answers]
    if not 2 <= len(set(choices)) == len(choices) <= len(ascii_uppercase):
        raise ValueError("A choice question needs from 2 to 26 options, all different.")
    if sum(answer.is_right for answer in answers) != 1:
        raise ValueError("Exactly one option must be right.")
    return ShortQuestion(_variable(name), _points(points, self_check), self_check, answers, choices=choices)


def _is_triple(value: Any) -> bool:
    return isinstance(value, tuple | list) and len(value) == 3


def _variable(name: Any) -> str:
    is_a_name = isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)
    if not is_a_name or name in ("check", "my_data", "print", STUDENT_ID):
        raise ValueError(f'{name!r} becomes a variable in the notebook, so give a name such as "long_drop".')
    return name


def _points(points: int, self_check: bool) -> int:
    if not isinstance(self_check, bool):
        raise ValueError("self_check must be True or False, without quotes.")
    if not points and not self_check:
        raise ValueError("Say what it is worth, as in points=2. For practice with no points, add self_check=True.")
    return validation.count(points, "points", 0, 1000)


def _range(name: str, limits: Any) -> list[float]:
    if not isinstance(limits, tuple | list) or len(limits) != 2 or not limits[0] < limits[1]:
        raise ValueError(f'Give each number its lowest and highest value, as in given={{"{name}": (10, 90)}}.')
    return [validation.number(limit, name) for limit in limits]


def _prove(question: ShortQuestion) -> None:
    """Every student's answer can be worked out, and each wrong value can be told from it."""
    if question.name in question.given:
        raise ValueError(f"{question.name} is the name of both the question and one of its numbers.")
    ids = [PRACTICE, *map(str, range(TRIED_IDS if question.given else 0))]
    right, *wrong = ([_value(question, answer, each) for each in ids] for answer in question.answers)
    if not question.within and not all(right):
        raise ValueError("The answer is zero, of which no share is any margin. Add one, as in within=0.01.")
    if question.given and all(question.is_close(value, right[0]) for value in right):
        raise ValueError("Every student gets the same answer. Write it in quotes, as a formula in the given numbers.")
    for answer, values in zip(question.answers[1:], wrong, strict=True):
        if sum(map(question.is_close, values, right)) > MOST_ALIKE * len(ids):
            raise ValueError(f'The wrong value for "{answer.label}" is within {question.precision} of the right one.')


def _value(question: ShortQuestion, answer: Answer, student_id: str) -> float:
    try:
        if "^" in answer.value:
            raise ValueError("write ** for a power")
        if isfinite(value := question.worked_out(answer, student_id)):
            return value
        raise ValueError("it is not finite")
    except Exception as error:
        numbers = "".join(f", with {name} = {each:g}" for name, each in question.numbers_for(student_id).items())
        raise ValueError(f'"{answer.value}" cannot be worked out{numbers}: {error}.') from None


def lettered(question: ShortQuestion) -> str:
    """Its choices, in Markdown."""
    pairs = zip(ascii_uppercase, question.choices, strict=False)
    return "\n\n".join(f"**{letter}.** {choice}" for letter, choice in pairs)


def numbers_code(question: ShortQuestion) -> str:
    shown = ", ".join(f"{name} = {{{name}:g}}" for name in question.given)
    return f'{", ".join(question.given)} = my_data("{question.name}", {STUDENT_ID})\nprint(f"Your numbers: {shown}")'


def blank_code(question: ShortQuestion) -> str:
    if question.choices:
        return f'{question.name} = ...  # replace the dots with a letter in quotes, such as "A"'
    unit = f" in {question.unit}" if question.unit else ""
    return f"{question.name} = ...  # replace the dots with a number{unit}, right to within {question.precision}"


def solved_code(question: ShortQuestion) -> str:
    right = question.right
    if question.choices:
        value = f'"{ascii_uppercase[question.choices.index(right.value)]}"'
    else:
        value = f"{question.worked_out(right, PRACTICE):.10g}  # {' '.join(right.value.split())}"
    return f"{blank_code(question)}\n### BEGIN SOLUTION\n{question.name} = {value}\n### END SOLUTION"
