"""`orbitlab grade`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from _orbitlab_base import validation

from ..checks import courses
from ..checks.courses import Course
from ..places import COMMAND, PageId
from . import arrivals, hand_ins, isolation, quiz_files
from .arrivals import Arrival
from .facts import SET, Submission
from .feedback import page_of
from .flags import Todo
from .gradebook import Gradebook
from .grouping import grouped
from .identity import Clues, identify, require_one_student
from .intake import File, seed_of, unpacked
from .papers import Paper
from .people import Person, spellings
from .reading import peek, recognize
from .results import ResultsFolder, has_results, require_results
from .returning import downloads_to_answer
from .scoring import score_all, workers_for
from .term import Term
from .upload import Filling
from .workers import Limits, Worker

NO_ISOLATION = """{outcome}, because students' code cannot be isolated here: {reason}. You can:
  - grade on a current Linux, which may be a virtual machine or WSL 2;
  - use `{command} gradescope`, and let Gradescope run it; or
  - add --no-isolation, which lets submissions read and change your files and use the network."""


@dataclass(frozen=True)
class Options:
    """Those of `orbitlab grade`, under the names that its parser gives them."""

    gradebook: Path | None = None
    column: str | None = None
    sheets: Sequence[str] = ()
    names_from: int | None = None
    forget: Sequence[str] = ()
    late: bool | None = None
    not_set: Sequence[str] = ()
    seed: int | None = None
    isolated: bool = True
    late_penalty: float | None = None
    drop_lowest: int | None = None

    def __post_init__(self) -> None:
        if self.names_from is not None:
            validation.count(self.names_from, "--names-from", 1, 50)
        if self.late_penalty and not 1 <= self.late_penalty <= 100:
            raise ValueError("--late-penalty is a percentage from 1 to 100, such as 20, or else 0 for none.")
        if self.drop_lowest is not None:
            validation.count(self.drop_lowest, "--drop-lowest", 0, 99)


@dataclass
class Batch:
    arrivals: list[Arrival]
    pictures: dict[str, bytes]
    seed: int


def grade(source: Path | None, out: Path, course: Course, options: Options | None = None) -> None:
    """Grade a batch, and add it to the results in `out`. With no batch, only bring those up to date."""
    options = options or Options()
    _require_gradable(source, out, options)
    # The instructor's own files are read first, so that a slip in one costs no waiting.
    book = Gradebook(options.gradebook, options.column) if options.gradebook else None
    counts = {course.require_sheet(name): False for name in options.not_set}
    counts |= {course.require_sheet(name): True for name in options.sheets}
    folder, batch = ResultsFolder(out, course), None
    with ExitStack() as stack:
        if source:
            files = stack.enter_context(unpacked(source, skip=out))
            with workers_for(files, course, Limits(options.isolated)) as workers:
                if has_results(out):
                    with folder.held(), folder.changing():
                        pass
                batch = _grade_batch(files, workers, folder, book, options)
        stack.enter_context(folder.held())
        with folder.changing():
            for person in [_named(folder.term, name) for name in options.forget]:
                _forget(folder, person)
            sheets = _record(folder, batch, book, counts, options)
        if book:
            _fill(folder, book, sheets, missing_is_zero=bool(options.sheets))
        print(folder.publish(book))
    folder.require_all_written()


def require_isolation(is_wanted: bool, outcome: str) -> None:
    if is_wanted and (reason := isolation.unavailable()):
        raise ValueError(NO_ISOLATION.format(outcome=outcome, reason=reason, command=COMMAND))


def _require_gradable(source: Path | None, out: Path, options: Options) -> None:
    if source is None:
        require_results(out, instead="the submissions, or the folder of the results")
        if options.late is not None:
            raise ValueError("--late is about the files that come with it. Give those too.")
        return
    require_isolation(options.isolated, "Nothing was graded")
    if source.is_dir() and source.resolve().is_relative_to(out.resolve()):
        raise ValueError("The results cannot go in the submissions' own folder, or above it. Choose another --out.")


def _grade_batch(
    files: list[File], workers: list[Worker], folder: ResultsFolder, book: Gradebook | None, options: Options
) -> Batch:
    course, term = folder.course, folder.term
    _require_own_course(files, course)
    forgotten = [_named(term, name) for name in options.forget]
    listings = [*term.facts.listings.values(), *(book.listings if book else [])]
    known = [person.spellings for person in term.people.everyone if person not in forgotten]
    clues = Clues(
        sheets=tuple(course.sheets),
        answered=cache(lambda file: recognize(peek(file.stored, file.parts[-1]).cells, course)),
        level=options.names_from,
        canvas_names={listing.lms_id: listing.name for listing in listings if listing.lms == "canvas"},
        known=frozenset().union(*known, *(spellings(listing.name) for listing in listings)),
    )
    named = identify(files, clues)
    if paperwork := [file.label for file in files if file not in named]:
        folder.remarks.append(f"Not taken for anyone's work: {', '.join(paperwork[:20])}.")
    named, remarks = hand_ins.to_grade(named, clues, course, list(map(course.require_sheet, options.sheets)))
    folder.remarks += remarks
    _require_no_namesakes(named, [paper for paper in term.papers if paper.person not in forgotten], clues)

    seed = (term.policy.seed or seed_of(list(named))) if options.seed is None else options.seed
    batch = Batch([], {}, seed)
    for file, graded in zip(named, score_all(list(named), course, seed, workers), strict=True):
        named[file].said_late = options.late
        batch.arrivals.append(Arrival(named[file], graded.verdicts, file.stored))
        batch.pictures |= graded.pictures
    return batch


def _require_no_namesakes(named: dict[File, Submission], papers: list[Paper], clues: Clues) -> None:
    earlier = [(each.submission, paper.sheet) for paper in papers for each in paper.attempts if not each.submission.lms]
    labels = {submission.label for submission in named.values()}
    earlier_by_name = grouped([pair for pair in earlier if pair[0].label not in labels], lambda pair: pair[0].name)
    for name, files in grouped([file for file in named if not named[file].lms], lambda file: named[file].name).items():
        copies = earlier_by_name.get(name, [])
        if len(copies) + len(files) > 1:
            new = [(named[file], sheet) for file in files for sheet in clues.answered(file)]
            for sheet in {sheet for _, sheet in new}:
                require_one_student([copy for copy, its in new + copies if its == sheet], sheet, clues.level)


def _require_own_course(files: list[File], course: Course) -> None:
    """Stop if these are an instructor's own sheets, which the built-in course would grade wrongly."""
    one_from_each_zip = {file.hand_in or file: file for file in files if file.is_work}.values()
    named = Counter(peek(file.stored, file.parts[-1]).course for file in one_from_each_zip)
    for name, count in named.items():
        is_another_course = name not in ("", course.name) and name != courses.built_in(course.subject).name
        if is_another_course and count > named.total() / 2:
            raise ValueError(
                f'Nothing was graded: these sheets are from the course "{name}". Give its folder with --course.'
            )


def _named(term: Term, name: str) -> Person:
    for paper in term.all_papers:
        if name in (paper.student, f"'{paper.student}"):
            return paper.person
    raise ValueError(f'No student named "{name}" has been graded here. Copy the name from grades.csv.')


def _forget(folder: ResultsFolder, person: Person) -> None:
    handles = [handle for handle in person.handles if person.members or not handle.is_a_group]
    ids = {submission.id for handle in handles for submission in handle.work}
    quizzes = quiz_files.names_in(folder.ledger.facts)
    folder.ledger.erase(ids, [handle.text for handle in handles])
    for name in quizzes - quiz_files.names_in(folder.ledger.facts):  # the others are written again without them
        quiz_files.delete(folder.out, name)
    folder.ledger.leave_groups(handles)
    (folder.out / page_of(person.name)).unlink(missing_ok=True)
    folder.remarks.append(f"{person.name} is forgotten, with their marks and {len(ids):,} of their files.")
    patterns = ["old-feedback", "*-outdated-*.csv", "*-edited-*.csv", "run.json*"]
    if copies := [path.name for pattern in patterns for path in sorted(folder.out.glob(pattern))]:
        folder.remarks.append(f"These earlier copies may still name them, and can be deleted: {', '.join(copies)}.")


def _record(
    folder: ResultsFolder, batch: Batch | None, book: Gradebook | None, counts: dict[PageId, bool], options: Options
) -> list[PageId]:
    """Returns the sheets that the gradebook is for."""
    ledger, facts = folder.ledger, folder.ledger.facts
    policy, stated = facts.policy, sorted(sheet for sheet in counts if counts[sheet])
    if set(stated) & folder.course.projects:  # students choose among those
        stated = sorted({*stated, *folder.course.projects})
    before = deepcopy(policy)
    submissions: list[Submission] = []
    if batch:
        if strays := arrivals.stray_exams(ledger, batch.arrivals, stated):
            what = "An exam came with another assignment, so that file was not graded."
            action = "If it should count, grade it by itself."
            folder.todos.append(Todo(what, action, tuple(each.submission.label for each in strays)))
        taken = [arrival for arrival in batch.arrivals if all(arrival is not stray for stray in strays)]
        submissions, remarks = arrivals.record_batch(ledger, taken, stated or policy.latest)
        folder.remarks += remarks
        for name, picture in batch.pictures.items():
            ledger.keep_picture(name, picture)
        policy.seed = batch.seed if options.seed is not None else policy.seed or batch.seed
    in_hand = sorted({sheet for each in submissions for sheet in each.sheets}) or policy.latest
    in_hand = in_hand or max((each.sheets for each in facts.submissions.values()), default=[])

    sheets = stated or (
        arrivals.sheets_of(book, facts, folder.term.exams, in_hand, came_with_it=bool(batch)) if book else []
    )
    if book and (again := arrivals.record_gradebook(ledger, book, sheets, submissions)):
        what, action = "Moodle has a later upload than the one here.", "Download it, and grade it with the worksheet."
        folder.todos.append(Todo(what, action, tuple(again)))
    policy.downloads = downloads_to_answer(facts, sheets or in_hand, submissions, book)
    policy.course, policy.latest = folder.course.name, sheets or in_hand
    for sheet, is_set in counts.items():  # the last word on a project stands for them all
        policy.said.pop(sheet, None)
        policy.said[sheet] = SET if is_set else ledger.revision
    if options.late_penalty is not None:
        policy.late_penalty = options.late_penalty
    if options.drop_lowest is not None:
        policy.drop_lowest = options.drop_lowest
    if policy != before:
        ledger.record("policy", "", policy)
    return sheets


def _fill(folder: ResultsFolder, book: Gradebook, sheets: list[PageId], missing_is_zero: bool) -> None:
    if not sheets:
        what = "No grade was filled in, because there is no telling which sheets the gradebook is for."
        folder.todos.append(Todo(what, "Check that it is this assignment's, and name them with --sheets."))
        return
    filling = Filling(book, folder.term, sheets, missing_is_zero)
    filling.fill()
    folder.remarks += filling.remarks
    folder.todos += filling.todos
