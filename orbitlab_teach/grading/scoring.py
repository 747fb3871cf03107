"""Scores a batch of files, side by side, and gives a verdict on each sheet in each."""

import json
import os
import queue
import threading
from collections.abc import Callable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from _orbitlab_base.progress import Progress

from ..checks.courses import Course
from ..checks.declaring import exercise, varied
from ..checks.key import Edition
from ..checks.recorded import describe
from ..checks.result import Result
from ..checks.short_questions import BLANK
from ..checks.subject import Subject
from ..checks.trials import Exercise
from ..checks.using import STUDENT_ID
from ..course_files import FILES, digest_of
from .copies import pasted_parts
from .facts import Verdict
from .figures import picture_name
from .intake import File
from .reading import Unreadable, code_of, edition_of, prose_in, read, recognize
from .supervising import Run
from .workers import GraderFailure, Limits, Worker

# A right answer that uses what a student's might: libraries, and a folder to write in.
KNOWN_ANSWER = """
import fractions, math
import numpy as np
with open("scratch.txt", "w") as file:
    file.write("x" * 10_000)
def known_answer(x, y):
    return np.linalg.norm([x, y])
"""


def _known_exercise(subject: Subject) -> Exercise:
    @exercise(subject, inputs=varied(x=(3, 1, 9), y=(4, 1, 9)))
    def known_answer(x: float, y: float) -> float:
        return (x * x + y * y) ** 0.5

    return known_answer.declaration.exercise


@dataclass
class Graded:
    """What was found in one file."""

    verdicts: list[Verdict]
    pictures: dict[str, bytes] = field(default_factory=dict)
    timed_out: bool = False


@contextmanager
def workers_for(files: Sized, course: Course, limits: Limits) -> Iterator[list[Worker]]:
    """They take a second to start, which the caller can spend on something else."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    most = 1 if limits.in_process else limits.workers or cores
    workers = [Worker(limits, course.subject.address) for _ in range(min(most, len(files)))]
    try:
        yield workers
    finally:
        for worker in workers:
            worker.close()


def side_by_side(work: Callable[[Any, Worker], Any], items: list[Any], workers: list[Worker], title: str) -> list[Any]:
    """What `work` gives for each item, with whichever worker is idle."""
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def with_a_worker(item: Any) -> Any:
        worker = idle.get()
        try:
            return work(item, worker)
        finally:
            idle.put(worker)

    found = []
    pool = ThreadPoolExecutor(len(workers))
    try:
        with Progress(title) as progress:
            for each in pool.map(with_a_worker, items) if len(workers) > 1 else map(with_a_worker, items):
                found.append(each)
                progress.update(len(found) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return found


def score_all(files: list[File], course: Course, seed: int, workers: list[Worker]) -> list[Graded]:
    """A file that a time limit may have cost a point is graded again, alone."""
    self_test = SelfTest(course.subject, seed)

    def score(file: File, worker: Worker) -> Graded:
        return _score(file, course, worker, self_test)

    files = [replace(file, stored=file.stored and file.stored.resolve()) for file in files]
    with course.beside_its_files():
        found = side_by_side(score, files, workers, "Grading")
        for k in [k for k, graded in enumerate(found) if graded.timed_out]:
            found[k] = max(found[k], score(files[k], workers[0]), key=_points)
    return found


def _points(graded: Graded) -> float:
    return sum(verdict.score for verdict in graded.verdicts)


class SelfTest:
    """Grades a known right answer with and without the engine, so that a broken grader stops the batch."""

    def __init__(self, subject: Subject, seed: int) -> None:
        self.subject, self.seed, self.lock = subject, seed, threading.Lock()
        self.started: set[bool] = set()

    def run_once(self, worker: Worker, needs_engine: bool) -> None:
        with self.lock:
            is_first = needs_engine not in self.started
            self.started.add(needs_engine)
        if not is_first:  # there is no need to wait: if the first fails, the whole batch is discarded
            return
        setup = self.subject.child
        source = "\n".join([setup.known_engine_code if needs_engine else "", setup.known_code, KNOWN_ANSWER])
        known = _known_exercise(self.subject)
        run = Run([(True, source)], [(known, describe(known, "", []))], self.seed, patient=True)
        run.grade(worker, needs_engine)
        result = run.results[known.name]
        if run.notes or not result.passed:
            raise GraderFailure(f"a known right answer failed. {_cause(run, result)}")


def _cause(run: Run, result: Result) -> str:
    if not run.failures:
        return run.notes[0] if run.notes else result.message
    first = run.failures[0]
    cure = " Install orbitlab and its Python on a Linux disk: under WSL, not in /mnt/c."
    return first.error + (cure if first.error_type == "PermissionError" else "")


def _score(file: File, course: Course, worker: Worker, self_test: SelfTest) -> Graded:
    try:
        if file.stored is None:
            raise Unreadable(file.problem)
        notebook = read(file.stored, file.parts[-1])
    except Unreadable as error:
        return _unreadable(file, str(error))
    cells = notebook.cells
    digest = digest_of(json.dumps([source.strip() for _, source in cells if source.strip()]).encode())
    if not (sheets := {name: course.sheets[name] for name in recognize(cells, course)}):
        note = f"{file.parts[-1]} has no exercise from any sheet that is now in the course."
        return Graded([Verdict(status="unrecognized", notes=[note], digest=digest)])

    imports = "\n".join(sheet.imports for sheet in sheets.values())  # cell 0, in case the student's copy has gone
    editions = {name: edition_of(sheet, notebook) for name, sheet in sheets.items()}
    names = [name for edition in editions.values() for name in edition.points if name in course.key.exercises]
    exercises = [(course.exercise(name), course.description(name)) for name in names]
    is_project = any(sheet.is_project for sheet in sheets.values())
    code = [imports, *(source for is_code, source in cells if is_code)]
    code += [source for _, description in exercises for _, source in description["program"]]  # the checks' own
    is_out = [page for page in course.key.headings if page in sheets or page not in course.key.held_back]
    run = Run(
        [(True, imports), *cells],
        exercises,
        self_test.seed,
        patient=is_project,
        only_needed=is_project,
        questions=[question for question in course.key.short_questions.values() if question.page in sheets],
        files=course.read_files(is_out) if any(FILES in source.lower() for source in code) else {},
    )
    needs_engine = any(map(course.subject.child.needs_engine.search, code))
    self_test.run_once(worker, needs_engine)
    run.grade(worker, needs_engine)
    results = {name: replace(each, code=code_of(name, cells, each.line or "")) for name, each in run.results.items()}

    verdicts, figures = [], notebook.figures if is_project else {}
    for name, edition in editions.items():
        prose = prose_in(notebook, sheets[name], [sheet for other, sheet in sheets.items() if other != name])
        results |= _on_short_questions(run, edition, course)
        points = {exercise: worth for exercise, worth in edition.points.items() if exercise in results}
        verdict = Verdict(
            sheet=name,
            seed=self_test.seed,
            points=points,
            questions={each: question._replace(text="") for each, question in edition.questions.items()},
            results={exercise: results[exercise] for exercise in points},
            answers=prose.answers,
            elsewhere=prose.elsewhere,
            figures=list(figures),
            notes=[*run.notes, prose.note] if prose.note else list(run.notes),
            digest=digest,
        )
        verdict.pasted = pasted_parts(verdict, cells, course)
        verdicts.append(verdict)
    return Graded(verdicts, notebook.pictures | figures, run.timed_out)


def _on_short_questions(run: Run, edition: Edition, course: Course) -> dict[str, Result]:
    results, values = {}, run.values or {}
    for name in edition.points.keys() & run.questions.keys():
        question, shown = course.key.short_questions[name], edition.choices.get(name, ())
        results[name] = question.verdict(values.get(name, BLANK), values.get(STUDENT_ID), shown)
        if name not in values and name in run.results:  # which says why there is no value
            results[name] = replace(run.results[name], only_last_counts=not question.self_check)
    return results


def _unreadable(file: File, why: str) -> Graded:
    """It may be a photograph of a written answer."""
    data = file.stored.read_bytes() if file.stored else b""
    verdict = Verdict(status="unreadable", notes=[f"{file.parts[-1]} could not be read. {why}"], digest=digest_of(data))
    if name := picture_name(data):
        verdict.elsewhere = f"![A picture that was handed in](figures/{name})"
    return Graded([verdict], {name: data} if name else {})
