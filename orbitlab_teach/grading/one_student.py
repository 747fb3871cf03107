"""Grades one student's files, and keeps nothing: for `orbitlab check`, and for Gradescope."""

import tempfile
from dataclasses import replace
from pathlib import Path

from _orbitlab_base.shell import colab_notebook

from ..checks import courses
from ..checks.courses import Course
from ..checks.subject import Subject
from . import isolation
from .facts import Verdict
from .grouping import grouped
from .intake import printable, seed_of, unpacked
from .reading import peek
from .scoring import score_all, workers_for
from .supervising import better
from .workers import Limits


def grade_one_student(source: Path, course: Course, limits: Limits) -> list[Verdict]:
    """One verdict for each sheet, with the best answer to each exercise, and one for the files that have no sheet."""
    with unpacked(source) as files, workers_for(files, course, limits) as workers:
        found = [verdict for graded in score_all(files, course, seed_of(files), workers) for verdict in graded.verdicts]
    verdicts = []
    for attempts in grouped(sorted(found, key=lambda verdict: verdict.sheet), lambda verdict: verdict.sheet).values():
        best = max(attempts, key=lambda verdict: (verdict.attempted, verdict.score))
        results = dict(best.results)
        for attempt in attempts:
            results |= {name: better(results[name], new) for name, new in attempt.results.items() if name in results}
        notes = dict.fromkeys(note for attempt in attempts for note in attempt.notes)
        verdicts.append(replace(best, results=results, notes=list(notes)))
    return verdicts


def check_own(path: Path, subject: Subject) -> None:
    """Score a student's sheet. On Colab, which has no file of it, that is the open notebook."""
    notebook = None if path.exists() else colab_notebook()
    if notebook:
        with tempfile.TemporaryDirectory(prefix="orbitlab-") as folder:
            (copy := Path(folder, path.name)).write_bytes(notebook)
            _check_file(copy, subject)
    else:
        _check_file(path, subject)
        print("\nThat is the file as it was last saved. After a change, save it before you score it again.")


def _check_file(path: Path, subject: Subject) -> None:
    nearby = [*courses.courses_here(subject, path if path.is_dir() else path.parent), *courses.courses_here(subject)]
    name = peek(path, path.name).course if path.is_file() else ""
    course = next((each for each in nearby if name in ("", each.name)), None)
    if course is None:
        raise ValueError(f'{path.name} is from the course "{name}". Put it back in that course\'s folder, to check it.')
    verdicts = grade_one_student(path, course, Limits(isolated=not isolation.unavailable()))
    for verdict in verdicts:
        questions = course.key.short_questions
        unscored = [name for name in verdict.points if name in questions and not questions[name].answers]
        most = sum(points for name, points in verdict.points.items() if name not in unscored)
        score = f"{verdict.score:g} of {most} on the checked exercises" if most else "it is scored after you hand it in"
        lines = [f"{verdict.sheet}: {score}", *verdict.notes] if verdict.sheet else list(verdict.notes)
        for name, result in verdict.results.items():
            message = result.message.replace("\n", "\n    ")
            earned = "not scored here" if name in unscored else f"{verdict.earned(name):g} of {verdict.points[name]}"
            lines.append(f"\n{name}: {earned}\n    {message}")
        for each, question in verdict.questions.items():
            if not verdict.answers[each] and not verdict.elsewhere:
                lines.append(f'\nNo written answer was found for "{question.title}".')
        print(printable("\n".join(lines)))
    if not any(verdict.sheet for verdict in verdicts):
        raise ValueError("Nothing could be graded.")
