"""What the grader writes: three tables, and the report on the class."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import Any

from _orbitlab_base.html import number
from _orbitlab_base.tables import as_cell, as_csv

from ..checks.stills import drawn
from ..html import render
from .class_beliefs import class_beliefs
from .feedback import page_of
from .figures import PASTED
from .flags import Todo
from .grouping import grouped
from .papers import CHANGED, Paper
from .term import Term


def _text(cell: str) -> str:
    return cell if cell.isdecimal() else as_cell(cell)


def tables(term: Term) -> dict[str, bytes]:
    grades = [["student", "sheet", "status", "score", "max_score", "written", "max_written", "total", "max_total"]]
    grades[0] += ["late", "lms_id", "file", "notes", "penalty"]
    scores = [["student", "sheet", "exercise", "score", "max_score", "verdict", "mistake"]]
    for paper in term.papers:
        who, best = [as_cell(paper.student), paper.sheet if paper.attempts else ""], paper.best
        max_written = sum(each.points for each in paper.questions.values()) if paper.attempts else None
        numbers = [paper.score, paper.max_score, paper.written, max_written, paper.total, paper.max_total]
        notes = " ".join([CHANGED if paper.has_changed else "", *paper.notes, paper.attempts_note]).strip()
        late = "late" if best.late or paper.points_lost else ""
        texts = map(_text, [late, best.submission.lms_id, best.submission.label, notes])
        grades.append([*who, best.verdict.status, *map(number, numbers), *texts, number(paper.points_lost or None)])
        for name, result in paper.results.items():
            line = paper.in_full.lines[name]
            scores.append([*who, name, number(line.points), number(line.most), result.status, result.mistake or ""])

    columns = [*term.sheets, *(f"quiz_{sheet}" for sheet in term.quizzed)]
    totals = [["student", *columns, "total", "max_total", "percent", "dropped", "unfinished", "lms_id"]]
    for student in term.students:
        own = {paper.sheet: paper.total for paper in student.papers}
        percent = round(100 * student.total / student.most, 2) if student.most else None
        numbers = [
            *map(own.get, term.sheets),
            *map(student.quiz_points, term.quizzed),
            student.total,
            student.most,
            percent,
        ]
        ids = [paper.best.submission.lms_id for paper in student.papers if not paper.best.is_shared]
        words = [" ".join(student.dropped), student.unfinished, _text(next(filter(None, reversed(ids)), ""))]
        totals.append([as_cell(student.person.name), *map(number, numbers), *words])
    return {"grades.csv": as_csv(grades), "scores.csv": as_csv(scores), "term.csv": as_csv(totals)}


def report(term: Term, remarks: list[str], todos: list[Todo]) -> str:
    by_sheet = grouped([paper for paper in term.papers if paper.attempts], lambda paper: paper.sheet)
    return render(
        "report",
        title="Class report",
        remarks=remarks,
        todos=todos,
        term=term,
        pages={student.person.name: page_of(student.person.name) for student in term.students},
        sheets=[_summary(by_sheet[sheet]) for sheet in sorted(by_sheet)],
        beliefs=class_beliefs(term),
        without_pictures=partial(PASTED.sub, "(a picture)"),
    )


def _summary(papers: list[Paper]) -> dict[str, Any]:
    scores = [paper.score or 0 for paper in papers]
    right: Counter[str] = Counter()
    for paper in papers:
        right.update({exercise: int(result.passed) for exercise, result in paper.results.items()})
    return {
        "name": papers[0].sheet,
        "papers": papers,
        "median": median(scores),
        "most": max(paper.max_score or 0 for paper in papers),
        "mistakes": _commonest_mistakes(papers),
        "right": right,
        "scores": Counter(map(int, scores)),
        "questions": {name: question for paper in papers for name, question in paper.questions.items()},
    }


@dataclass
class MistakeRow:
    reteach: str  # the section of a lesson
    label: str = ""
    students: set[str] = field(default_factory=set)
    exercises: list[str] = field(default_factory=list)  # with repeats
    stills: Counter[tuple[str, str]] = field(default_factory=Counter)  # each with its exercise

    @property
    def pictured(self) -> tuple[str, str]:
        """The exercise and the picture of the path that most of these answers make."""
        (exercise, still), _ = self.stills.most_common(1)[0]
        return exercise, drawn(still, "theirs", width=240)


def _commonest_mistakes(papers: list[Paper]) -> list[MistakeRow]:
    rows: dict[str, MistakeRow] = {}
    for paper in papers:
        for exercise, result in paper.results.items():
            if result.label:
                reteach = f"{result.section}." if result.section else ""
                row = rows.setdefault(result.mistake or result.label, MistakeRow(reteach))
                row.label = result.label
                row.students.add(paper.student)
                row.exercises.append(exercise)
                if result.still:
                    row.stills[exercise, result.still] += 1
    return sorted(rows.values(), key=lambda row: (-len(row.students), row.label))[:10]
