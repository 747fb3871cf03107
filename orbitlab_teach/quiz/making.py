"""`orbitlab quiz`: has a page drafted for each student who lacks one, and records it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from _orbitlab_base import validation

from ..checks.courses import Course
from ..checks.written import Cell
from ..grading import quiz_files
from ..grading.attempts import Attempt
from ..grading.batch import require_isolation
from ..grading.facts import Quiz, QuizPage
from ..grading.intake import printable
from ..grading.ledger import SUBMISSIONS, quiz_page_from
from ..grading.messages import Found, Job, Stopped
from ..grading.papers import Paper
from ..grading.reading import peek
from ..grading.results import ResultsFolder, require_results
from ..grading.scoring import side_by_side, workers_for
from ..grading.supervising import Run
from ..grading.term import Term
from ..grading.workers import Limits, Worker
from ..places import PageId
from .drafting import MOST_VERSIONS, NOT_SHOWN, REASONS, Drafting

POINTS, MOST_POINTS = 2, 1000  # by default, one for each question
SECONDS = 30  # for the search on one answer, which takes about one
ASSIGNMENT = re.compile(r"^\s+[\w.,\[\] ]+[-+*/]?=", re.M)
NO_RIGHT_ANSWER = "No function of theirs is right, of those that need no simulation."
NO_FILE = "Their file is not kept here. Grade it again."


@dataclass(frozen=True)
class Options:
    sheet: str | None = None
    points: float | None = None
    again: bool = False
    isolated: bool = True


class RightAnswer(NamedTuple):
    exercise: str
    attempt: Attempt


def quiz(out: Path, course: Course, options: Options) -> None:
    require_results(out)
    if options.points is not None and validation.positive(options.points, "--points") > MOST_POINTS:
        raise ValueError(f"--points can be at most {MOST_POINTS}.")
    folder = ResultsFolder(out, course)
    with folder.held(), folder.changing():
        sheet = _sheet(folder.term, options.sheet)
        _points(folder.term, sheet, options.points)  # so that a slip costs no waiting
        wanting = [paper for paper in _papers(folder.term, sheet) if _wants_a_page(folder.term, paper, options.again)]
    drafts = _draft_all(wanting, folder, options)
    with folder.held():
        with folder.changing():
            new = _record(folder, sheet, drafts, options)
        remarks = list(dict.fromkeys(folder.remarks))
        folder.publish()
        print(printable("\n".join([*remarks, *_summary(folder, sheet, new)])))
    folder.require_all_written()


def _sheet(term: Term, typed: str | None) -> PageId:
    choices = [term.course.require_sheet(typed)] if typed else term.chosen(term.policy.latest)
    graded = sorted({paper.sheet for paper in term.papers if paper.attempts and paper.sheet in term.course.sheets})
    if len(found := [sheet for sheet in choices if sheet in graded]) != 1:
        trouble = f"No work on {choices[0]} has been graded here. " if typed else ""
        raise ValueError(f"{trouble}Choose a sheet with --sheet, from: {', '.join(graded) or 'none so far'}.")
    return found[0]


def _papers(term: Term, sheet: PageId) -> list[Paper]:
    return [paper for paper in term.papers if paper.sheet == sheet]


def _points(term: Term, sheet: PageId, wanted: float | None) -> float:
    earlier = [each for each in term.quizzes.values() if each.quiz.sheet == sheet]
    most = earlier[0].quiz.most if earlier else POINTS
    if wanted not in (None, most) and any(each.points is not None for each in earlier):
        raise ValueError(f"This quiz has been marked out of {most:g}. To change --points, clear its marks first.")
    return wanted or most


def _wants_a_page(term: Term, paper: Paper, again: bool) -> bool:
    taken = term.quizzes.get((paper.person, paper.sheet))
    return not taken or (taken.points is None and (again or not taken.quiz.page))


def _draft_all(papers: list[Paper], folder: ResultsFolder, options: Options) -> list[Quiz]:
    if not papers:
        return []
    require_isolation(options.isolated, "No quiz was made")
    term, files = folder.term, (folder.out / SUBMISSIONS).resolve()

    def draft(paper: Paper, worker: Worker) -> Quiz:
        taken = term.quizzes.get((paper.person, paper.sheet))
        version = taken.quiz.version + bool(taken.quiz.page) if taken else 1
        seed = f"{term.policy.seed} {paper.sheet.topic} {paper.person.handles[0].text} {version}"
        quiz = _quiz_on(paper, files, folder.course, worker, seed)
        return replace(quiz, version=version, id=taken.quiz.id if taken else 0)

    with workers_for(papers, folder.course, Limits(options.isolated)) as workers, folder.course.beside_its_files():
        return side_by_side(draft, papers, workers, "Making quizzes")


def _right_answers(paper: Paper, course: Course, rng: Random) -> list[RightAnswer]:
    """In a random order, but that those with a variable to ask about come first."""
    found = {
        name: RightAnswer(name, attempt)
        for attempt in paper.worked
        for name, result in attempt.verdict.results.items()
        if result.passed and name in course.key.exercises and not course.exercise(name).simulates
    }
    answers = rng.sample(list(found.values()), len(found))
    return sorted(answers, key=lambda each: not ASSIGNMENT.search(each.attempt.verdict.results[each.exercise].code))


def _quiz_on(paper: Paper, files: Path, course: Course, worker: Worker, seed: str) -> Quiz:
    def about(attempt: Attempt, page: QuizPage | None, reason: str = "") -> Quiz:
        member = paper.person.handles[0].text if attempt.is_shared else ""
        return Quiz(paper.sheet, attempt.submission.id, member, page, reason)

    reasons = []
    for name, attempt in _right_answers(paper, course, Random(seed)):
        path = files / attempt.submission.file
        if not path.is_file():
            reasons.append(NO_FILE)
            continue
        cells = [(True, course.sheets[paper.sheet].imports), *peek(path, attempt.submission.parts[-1]).cells]
        found = page_on(name, cells, course, worker, seed, attempt.verdict.seed)
        if isinstance(found, QuizPage):
            return about(attempt, found)
        reasons.append(f"{name} {found}.")
    return about(paper.best, None, " ".join(dict.fromkeys(reasons)) or NO_RIGHT_ANSWER)


def page_on(name: str, cells: list[Cell], course: Course, worker: Worker, seed: str, unseen: int) -> QuizPage | str:
    """A page on one answer, or why there is none. Its listing is graded by itself, with `unseen` as the seed."""
    exercise, description = course.exercise(name), course.description(name)
    needs_engine = any(course.subject.child.needs_engine.search(source) for _, source in description["program"])
    errand, reason = Drafting(cells, description, exercise.trial(0).cases, seed), NOT_SHOWN
    for fields in list(_drafts(errand, worker, needs_engine)):
        if fields.get("reason") in REASONS:
            reason = fields["reason"]
        elif (page := _if_sound(fields)) and page.exercise == name:
            run = Run([(True, page.listing)], [(exercise, description)], unseen)
            run.grade(worker, needs_engine)
            if run.results[name].passed:
                return page
    return reason


def _drafts(errand: Drafting, worker: Worker, needs_engine: bool) -> Iterator[dict[str, Any]]:
    job = Job([], {}, {}, set(), set(), only_needed=False, errand=errand)
    with worker.run(job, needs_engine) as channel, suppress(Stopped):
        for _ in range(MOST_VERSIONS):
            if not isinstance(message := channel.receive(channel.clock.seconds + SECONDS), Found):
                return
            yield message.fields


def _if_sound(fields: dict[str, Any]) -> QuizPage | None:
    """The child may have sent anything at all."""
    with suppress(TypeError, LookupError, ValueError):
        page = quiz_page_from(fields)
        if len(page.questions) == 2 and page.is_well_formed and page.fits:
            return page
    return None


def _record(folder: ResultsFolder, sheet: PageId, drafts: list[Quiz], options: Options) -> list[int]:
    """Returns the ids of the new pages. Another run may have marked, made or forgotten one meanwhile."""
    ledger, term, new = folder.ledger, folder.term, []
    most = _points(term, sheet, options.points)
    earlier = [each for each in ledger.facts.quizzes.values() if each.sheet == sheet]
    for quiz in (each for each in earlier if each.most != most):
        ledger.record("quizzes", quiz.id, replace(quiz, most=most))
    for quiz in drafts:
        old = ledger.facts.quizzes.get(quiz.id)
        is_wanted = any(_wants_a_page(term, paper, options.again) for paper in term.papers_for(quiz))
        quiz = replace(quiz, most=most, name=earlier[0].name if earlier else sheet, id=quiz.id or ledger.next_id)
        would_lose_a_page = old and old.page and not quiz.page
        if is_wanted and quiz != old and not would_lose_a_page:
            ledger.record("quizzes", quiz.id, quiz)
            new += [quiz.id] if quiz.page else []
    return new


def _summary(folder: ResultsFolder, sheet: PageId, new: list[int]) -> Iterator[str]:
    term = folder.term
    taken = [each for each in term.quizzes.values() if each.quiz.sheet == sheet]
    pages, marked = sum(bool(each.quiz.page) for each in taken), sum(each.points is not None for each in taken)
    yield f"The quiz on {sheet}. Pages: {pages:,}. New: {len(new):,}. Marked: {marked:,}."
    if len(new) < pages:
        if names := [each.person.name for each in taken if each.quiz.id in new]:
            yield f"The new pages are for: {'; '.join(names)}."
        yield "The other pages are as they were." if new else "No page has changed."
    for each in (each for each in taken if not each.quiz.page):
        yield f"No page for {each.person.name}: {each.quiz.reason}"
    if absent := [each.person.name for each in term.students if (each.person, sheet) not in term.quizzes]:
        yield f"No work on this sheet from: {'; '.join(absent)}."
    for quiz in [each.quiz for each in taken if each.quiz.page][:1]:
        place = folder.out / quiz_files.FOLDER / quiz.name
        yield f"Print {place / quiz_files.PAGES}, and keep {quiz_files.KEY} to yourself."
        yield f"Type the marks, out of {quiz.most:g}, in {place / quiz_files.MARKS}, and run this again."
