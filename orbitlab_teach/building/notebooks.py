"""Makes the notebooks' cells from the source, with the answers in or out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..checks.short_questions import ShortQuestion
from ..checks.using import STUDENT_ID
from ..html import render
from . import code, diagrams, questions, sketches
from .references import References, title_link
from .source import Lesson, SourceCell, SourceError

WRITE_HERE = "*Click here and press Enter. When you see a cursor, replace this line with your answer.*"
CLOSING = """<notebook>\
**Before you hand this in,** score it from a clean start. A notebook remembers cells that you have since \
changed or deleted, and the grader does not. Save with Ctrl+S, and then run `%run -m {package} check {file}` in a new \
cell. If you have renamed this file, give its new name.
On a Mac, the keys to save are Cmd+S. Then hand in this file, unless your instructor asks for a zip.

</notebook>When you are done, go back to {back}{onward}."""
EXAM_CLOSING = """\
**Before you hand this in,** choose *Kernel ▸ Restart Kernel and Run All Cells*, and look for errors. A notebook \
remembers cells that you have since changed or deleted, and the grader does not. Then save it, and hand in this file."""
UNCOUNTED = (
    "For a written question, put an answer under it, between === BEGIN SOLUTION === and === END SOLUTION ===. "
    "For any other, give points= in its code, and none in its heading."
)
POINTS = re.compile(r"[(\[] *\d[\d.,]* *(points?|pts?|marks?)\.? *[)\]]", re.I)
HEADING = re.compile(r"^## +(.+?) *$", re.M)
HINTS = re.compile(r"^Hint: .+?(?=\n\n(?!Hint: )|\Z)", re.M | re.S)
ONLY_FOR = re.compile(r"<(notebook|site)>(.*?)</\1>", re.S)
WRITTEN = re.compile(
    r"(?P<guide>=== BEGIN MARK SCHEME ===.*?=== END MARK SCHEME ===)?\s*"
    r"=== BEGIN SOLUTION ===\s*(?P<answer>.*?)\s*=== END SOLUTION ===",
    re.S,
)


@dataclass
class PlannedCell:
    """One cell of a notebook, as the students get it and as it is solved."""

    origin: SourceCell
    is_code: bool
    blank: str
    solved: str
    nbgrader: dict[str, Any] = field(default_factory=dict)
    exercise: str = ""  # the one whose verdict it shows
    is_question: bool = False  # the written one
    counted: list[str] = field(default_factory=list)  # its headings whose points are a question's or an exercise's

    def rewrite(self, text: str) -> None:
        self.blank = self.solved = text


def only_for(medium: str, text: str) -> str:
    """Prose for the "notebook" or for the "site", without whatever is tagged for the other."""
    return ONLY_FOR.sub(lambda tagged: tagged[2] if tagged[1] == medium else "", text)


def _same_in_both(origin: SourceCell, text: str, is_code: bool | None = None, **more: Any) -> PlannedCell:
    return PlannedCell(origin, origin.is_code if is_code is None else is_code, text, text, **more)


def _nbgrader_role(grade_id: str, **roles: Any) -> dict[str, Any]:
    plain = {"grade": False, "locked": False, "solution": False, "task": False}
    return plain | roles | {"grade_id": grade_id, "schema_version": 3}


def _folded_hints(hints: re.Match[str]) -> str:
    texts = [text.strip() for text in re.split(r"^Hint: ", hints[0], flags=re.M)[1:]]
    return render("hints", hints=texts)


def _plan_cell(cell: SourceCell, points: dict[str, int]) -> list[PlannedCell]:
    if code.is_exercise(cell):
        name, solution = code.solution_in(cell)
        test = _nbgrader_role(f"check_{name}", grade=True, locked=True, points=points[name])
        return [
            PlannedCell(cell, True, code.blanked(solution), solution, _nbgrader_role(name, solution=True)),
            _same_in_both(cell, f"check({name})", nbgrader=test, exercise=name),
        ]
    if code.is_unchecked_task(cell):
        return [PlannedCell(cell, True, "# YOUR CODE HERE", cell.text)]
    if sketches.declares_sketch(cell):
        return [_same_in_both(cell, sketches.for_students(cell))]
    if code.is_hidden(cell):
        return []
    if cell.is_code:
        return [_same_in_both(cell, code.take_predictions(cell)[0])]
    if written := WRITTEN.search(cell.text):
        return _around_written_question(cell, written, points)
    return [_same_in_both(cell, HINTS.sub(_folded_hints, cell.text))] if cell.text.strip() else []


def _plan_short_question(cell: SourceCell, question: ShortQuestion, above: list[PlannedCell]) -> list[PlannedCell]:
    """Its choices or its numbers, the cell to answer in, and a check."""
    planned_cells, name = [], question.name
    if question.choices:
        planned_cells.append(_same_in_both(cell, questions.lettered(question), is_code=False))
    if question.given:
        if not any(re.search(rf"^{STUDENT_ID} *=", each.blank, re.M) for each in above):
            planned_cells.append(_same_in_both(cell, questions.ID_CELL))
        planned_cells.append(_same_in_both(cell, questions.numbers_code(question)))
    blank, solved = questions.blank_code(question), questions.solved_code(question)
    test = _nbgrader_role(f"check_{name}", grade=True, locked=True, points=question.points)
    return [
        *planned_cells,
        PlannedCell(cell, True, blank, solved, _nbgrader_role(name, solution=True)),
        _same_in_both(cell, f"check({name})", nbgrader=test, exercise=name if question.points else ""),
    ]


def _around_written_question(cell: SourceCell, match: re.Match[str], points: dict[str, int]) -> list[PlannedCell]:
    """The prose before a written question, the question, its answer, and the prose after."""
    headings = list(HEADING.finditer(cell.text, 0, match.start()))
    worth = re.search(r"\((\d+) points?\)$", headings[-1][1]) if headings else None
    if not worth:
        raise SourceError(cell.place(match.start()), 'A written question needs a heading such as "## Why? (2 points)".')

    def part(start: int, end: int | None) -> SourceCell:
        text = cell.text[start:end]
        skipped = start + len(text) - len(text.lstrip())
        return replace(cell, text=text.strip(), line=cell.line + cell.text.count("\n", 0, skipped))

    asked = part(headings[-1].start(), match.start())
    question = HINTS.sub(_folded_hints, asked.text)
    guided = f"{question}\n\n{match['guide']}" if match["guide"] else question
    task = _nbgrader_role("written_question", locked=True, task=True, points=0)
    answer = _nbgrader_role("written_answer", grade=True, solution=True, points=int(worth[1]))
    return [
        *_plan_cell(part(0, headings[-1].start()), points),
        PlannedCell(asked, False, question, guided, task, is_question=True),
        PlannedCell(asked, False, WRITE_HERE, match["answer"], answer),
        *_plan_cell(part(match.end(), None), points),
    ]


def _plan_cells(
    cells: list[SourceCell], references: References, points: dict[str, int], package: str
) -> list[PlannedCell]:
    planned_cells: list[PlannedCell] = []
    for cell in cells:
        if code.is_retired(cell):
            continue
        if code.is_diagram(cell):
            planned_cells.append(
                _same_in_both(cell, diagrams.as_markdown(cell, references.source.common), is_code=False)
            )
        elif questions.declares_question(cell):
            question = questions.question_in(cell, references.source.common)
            planned_cells += _plan_short_question(cell, question, planned_cells)
        else:
            planned_cells += _plan_cell(cell, points)
    for planned in planned_cells:
        if stray := code.MARKER.search(planned.blank):
            place = planned.origin.place_of(stray[0])
            cure = (
                "has no @exercise, in a ```{code-cell}" if "###" in planned.blank else "is misspelt or has no partner"
            )
            raise SourceError(place, f'"{stray[0]}" {cure}, so students would see the answer.')
        if not planned.is_code and (stray := re.search("</?(notebook|site)>", ONLY_FOR.sub("", planned.blank))):
            raise SourceError(planned.origin.place(), f"{stray[0]} has no partner in this cell.")
    if any(map(sketches.declares_sketch, cells)):  # otherwise the name is free for the author's own use
        _import_at_first_use(planned_cells, "sketch", package)
    return planned_cells


def _import_at_first_use(planned_cells: list[PlannedCell], name: str, package: str) -> None:
    """Have the first cell that calls one of the package's functions import it, unless that has been done by then."""
    for planned in (planned for planned in planned_cells if planned.is_code):
        if re.search(rf"^from {package} import (\*|\([^)]*\b{name}\b|.*\b{name}\b)", planned.blank, re.M):
            return
        if re.search(rf"^([\w, ]+ = )?{name}\(", planned.blank, re.M):
            planned.rewrite(f"from {package} import {name}\n\n{planned.blank}")
            return


def _as_a_step(planned: PlannedCell) -> list[PlannedCell]:
    """In a lesson, check becomes checked, and is followed by the course's answer, folded. nbgrader has no part."""
    if not (name := planned.exercise):
        return [replace(planned, nbgrader={})]
    answer = code.without_markers(code.solution_in(planned.origin)[1])
    folded = render("step_answer", answer=answer)
    return [
        _same_in_both(planned.origin, f'{name} = checked("{name}")', exercise=name),
        _same_in_both(planned.origin, folded, is_code=False),
    ]


def plan_lesson(lesson: Lesson, references: References, points: dict[str, int], package: str) -> list[PlannedCell]:
    if cell := next(filter(questions.declares_question, lesson.cells), None):
        raise SourceError(cell.place(), "This question belongs on a sheet or in an exam. In a lesson, use predict.")
    planned_cells = _plan_cells(lesson.cells, references, points, package)
    _refuse_uncounted_points(planned_cells, "Nothing in a lesson is graded. Move it to the sheet, or take them out.")
    planned_cells = [part for planned in planned_cells for part in _as_a_step(planned)]
    for name in ("checked", "predict"):
        _import_at_first_use(planned_cells, name, package)
    if lesson.number > 0:
        planned_cells[0].rewrite(re.sub(r"^# +", f"# {lesson.number}. ", planned_cells[0].blank, count=1))
    links = []
    if lesson.sheet and not any(f"({lesson.name}.sheet.md" in planned.blank for planned in planned_cells):
        links.append(f"**Practice:** [sheet {lesson.number}]({lesson.name}.sheet.md)")
    if following := references.after(lesson):
        links.append(f"**Next:** {title_link(following)}")
    if links:
        last = planned_cells[-1]
        if last.origin.is_code or last.blank != last.solved:
            planned_cells.append(_same_in_both(replace(last.origin, is_code=False), "\n\n".join(links)))
        else:
            last.rewrite("\n\n".join([last.blank, *links]))
    return planned_cells


def plan_sheet(
    lesson: Lesson, references: References, points: dict[str, int], package: str, checked: bool = True
) -> list[PlannedCell]:
    """Unless it is `checked`, only a short question has a check, which says no more than that it can be read."""
    planned_cells = _plan_cells(lesson.sheet, references, points, package)
    _number_headings(planned_cells, points)
    _refuse_uncounted_points(planned_cells, UNCOUNTED)
    if not checked:
        planned_cells = [each for each in planned_cells if not (each.exercise and code.is_exercise(each.origin))]
    for name in ("check", "predict"):
        _import_at_first_use(planned_cells, name, package)
    if any(map(questions.declares_question, lesson.sheet)):
        _import_at_first_use(planned_cells, "my_data", package)

    top = replace(lesson.sheet[0], is_code=False, text="")
    if lesson.is_exam:
        return [*planned_cells, _same_in_both(top, EXAM_CLOSING)]
    if lesson.is_project:
        first = planned_cells[0]
        first.rewrite(re.sub(r"^# +", f"# Project {lesson.number}: ", first.blank, count=1))
        start = f"[the contents]({references.source.lessons[0].name}.md)"
        return [
            *planned_cells,
            _same_in_both(top, CLOSING.format(package=package, file=f"{lesson.id}.ipynb", back=start, onward="")),
        ]
    back = f"[lesson {lesson.number}]({lesson.name}.md)"
    opening = references.source.settings["sheet_opening"].replace("{{lesson}}", back)
    following = references.after(lesson)
    onward = f", or go on to [lesson {following.number}]({following.name}.md)" if following else ""
    closing = CLOSING.format(package=package, file=f"{lesson.id}.ipynb", back=back, onward=onward)
    return [
        _same_in_both(top, f"# Sheet {lesson.number}: {lesson.title}\n\n{opening}"),
        *planned_cells,
        _same_in_both(top, closing),
    ]


class MarkingGuide(NamedTuple):
    scheme: str
    model_answer: str


def marking_guides(lesson: Lesson, ids: Iterable[str]) -> dict[str, MarkingGuide]:
    """One for each written question. `ids` are those of its built sheet's `questions`."""
    written = WRITTEN.finditer("\n".join(cell.text for cell in lesson.sheet if not cell.is_code))
    guides = [MarkingGuide(re.sub("=== .* ===", "", each["guide"] or "").strip(), each["answer"]) for each in written]
    return dict(zip(ids, guides, strict=False))


def _number_headings(planned_cells: list[PlannedCell], points: dict[str, int]) -> None:
    """Put each question's number, and each exercise's points, into the last heading above it."""
    heading: PlannedCell | None = None
    number = 0
    for planned in planned_cells:
        if not planned.is_code and HEADING.search(planned.blank):
            heading = planned
        if not planned.exercise and not planned.is_question:
            continue
        if heading is None:
            raise SourceError(planned.origin.place(), f"Put a ## heading and a prompt above {planned.exercise}.")
        number += 1
        old = list(HEADING.finditer(heading.blank))[-1]
        title = re.sub(r"^\d+\. +", "", old[1])
        if planned.exercise:
            worth = points[planned.exercise]
            if not worth:
                raise SourceError(planned.origin.place(), f"Say what {planned.exercise} is worth, as in points=2.")
            title = re.sub(r" *\(\d+ points?\)$", "", title) + f" ({worth} {'point' if worth == 1 else 'points'})"
        new = f"## {number}. {title}"
        heading.blank, heading.solved = (
            text[: old.start()] + new + text[old.end() :] for text in (heading.blank, heading.solved)
        )
        heading.counted.append(new)
        heading = None


def _refuse_uncounted_points(planned_cells: list[PlannedCell], advice: str) -> None:
    """Smaller headings inside a written question may share its points out."""
    for planned in planned_cells:
        if planned.is_code or (planned.is_question and planned.counted):
            continue
        prose = re.sub(r"(?ms)^```.*?^```", "", planned.blank)
        for heading in re.findall(r"^#+ .*", prose, re.M):
            if len(stated := [each[0] for each in POINTS.finditer(heading)]) > (heading in planned.counted):
                title = re.sub(r"^#+ +(\d+\. +)?", "", heading.partition(stated[0])[0])
                place = planned.origin.place_of(title + stated[0])
                raise SourceError(place, f"Nothing counts the points in this heading, {stated[0]}. {advice}")
