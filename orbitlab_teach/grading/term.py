"""All that follows from the facts: each student's papers, the sheets that count, and the totals for the term."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from operator import itemgetter
from typing import NamedTuple

from ..checks.courses import Course
from ..places import PageId
from .attempts import Attempt
from .facts import NO_SHEET, SET, Facts, Mark, Quiz, QuizMark, Submission
from .grouping import grouped
from .lateness import Timings
from .papers import Paper
from .people import People, Person

PROJECT = PageId("project")  # stands for whichever one a student chose
COUNTED, DROPPED, MISSING, NOT_SET = "", "dropped", "missing", "not set for the class"
UNREADABLE, UNOWNED, SECOND_PROJECT = "not graded", "may be under another name", "a better project counts"


class Entry(NamedTuple):
    """A sheet's part in a student's term."""

    sheet: PageId
    paper: Paper | None
    most: float
    standing: str  # only what is COUNTED or MISSING goes into the total

    @property
    def points(self) -> float:
        return (self.paper and self.paper.total) or 0

    @property
    def counts(self) -> bool:
        return self.standing in (COUNTED, MISSING)


class QuizEntry(NamedTuple):
    """A student's quiz on a sheet. It is in neither their total nor what that is out of, until it is marked."""

    person: Person
    quiz: Quiz
    mark: QuizMark | None

    @property
    def points(self) -> float | None:
        return self.mark.points if self.mark else None


@dataclass
class Student:
    person: Person
    papers: list[Paper]
    entries: list[Entry]
    quizzes: list[QuizEntry]  # of those that count in the term

    @property
    def total(self) -> float:
        for_quizzes = sum(entry.points or 0 for entry in self.quizzes)
        return round(sum(entry.points for entry in self.entries if entry.counts) + for_quizzes, 2)

    @property
    def most(self) -> float:
        for_quizzes = sum(entry.quiz.most for entry in self.quizzes if entry.points is not None)
        return sum(entry.most for entry in self.entries if entry.counts) + for_quizzes

    def quiz_points(self, sheet: PageId) -> float | None:
        return next((entry.points for entry in self.quizzes if entry.quiz.sheet == sheet), None)

    @property
    def dropped(self) -> list[PageId]:
        return [entry.sheet for entry in self.entries if entry.standing == DROPPED]

    @cached_property
    def unfinished(self) -> str:
        """What could still change the total."""
        papers = [entry.paper for entry in self.entries if entry.paper and entry.standing != NOT_SET]
        counts = {
            "not marked": sum(bool(paper.unmarked) for paper in papers),
            "quiz not marked": sum(entry.points is None for entry in self.quizzes),
            "changed since marking": sum(paper.has_changed for paper in papers),
            UNREADABLE: sum(paper.total is None for paper in self.papers),
            UNOWNED: sum(entry.standing == UNOWNED for entry in self.entries),
        }
        states = [f"{state}: {count}" for state, count in counts.items() if count]
        return ", ".join(["whose is not known", *states] if self.person.doubt else states)


class Term:
    def __init__(self, facts: Facts, course: Course) -> None:
        self.facts, self.policy, self.course, self.projects = facts, facts.policy, course, course.projects
        self.exams = course.key.exams
        self.usual_most = cache(self._usual_most)
        self.people = People(facts, [sheet.topic for sheet in course.sheets])
        self.all_papers = sorted(self._papers(), key=lambda each: (each.student.casefold(), each.student, each.sheet))
        self.papers = [paper for paper in self.all_papers if not paper.person.members]  # which leaves out the groups'

    def _papers(self) -> list[Paper]:
        papers: dict[tuple[Person, PageId], Paper] = {}
        timings = Timings(self.facts)
        submissions = sorted(self.facts.submissions.values(), key=lambda each: each.id)
        for own in grouped(submissions, lambda each: (self.people.author[each.id], each.downloads[0])).values():
            author = self.people.author[own[0].id]
            for person in [author, *author.members]:
                for sheet, attempt in self._attempts(own, timings):
                    paper = papers.get((person, sheet)) or Paper(person, sheet, late_penalty=self.policy.late_penalty)
                    papers[person, sheet], attempt.is_shared = paper, bool(author.members)
                    (paper.attempts if attempt.verdict.sheet else paper.ungraded).append(attempt)

        marks = defaultdict(list)
        for mark in self.facts.marks.values():
            for submission in mark.submissions:
                marks[submission, mark.sheet].append(mark)
        for paper in papers.values():
            if not paper.attempted and any(each.may_be_work for each in paper.ungraded):  # the real work is in that
                paper.attempts, paper.ungraded = [], paper.ungraded + paper.attempts
            _share_lateness(paper.attempts)
            _attach_photographs(paper)
            own_marks = {mark.id: mark for each in paper.files for mark in marks[each.submission.id, paper.sheet]}
            paper.marks = [mark for _, mark in sorted(own_marks.items()) if _is_for(mark, paper)]
        return list(papers.values())

    def _attempts(self, own: list[Submission], timings: Timings) -> list[tuple[PageId, Attempt]]:
        """For files that one student handed in together. One with no sheet in it goes with the assignment's."""
        attempts = []
        for submission in own:
            for verdict in self.facts.verdicts[submission.work]:
                late = timings.is_late(submission)
                is_a_stray = late is False and verdict.sheet not in submission.sheets
                late = submission.said_late if late is None or is_a_stray else late
                attempts.append(Attempt(submission, verdict, late, timings.is_draft(submission), is_a_stray))
        graded = [attempt.verdict.sheet for attempt in attempts if attempt.verdict.sheet]

        def sheet_of(attempt: Attempt) -> PageId:
            asked = attempt.submission.sheets
            lacking = [sheet for sheet in asked if self.slot(sheet) not in map(self.slot, graded)]
            answered = [sheet for sheet in graded if sheet in asked] or graded
            likely = lacking + answered if attempt.may_be_work else answered + lacking
            return attempt.verdict.sheet or next(iter(likely), NO_SHEET)

        return [(sheet_of(attempt), attempt) for attempt in attempts]

    def slot(self, sheet: PageId) -> PageId:
        return PROJECT if sheet in self.projects else sheet

    def title(self, sheet: PageId) -> str:
        if sheet in self.exams:
            return f"Exam {sheet.topic}"
        return f"{'Project' if sheet in self.projects else 'Sheet'} {sheet.number}"

    @cached_property
    def by_slot(self) -> dict[PageId, list[Paper]]:
        """The papers that were attempted, for each sheet and for the projects together."""
        papers = [paper for paper in self.papers if paper.sheet and paper.attempted]
        return grouped(papers, lambda paper: self.slot(paper.sheet))

    @cached_property
    def slots(self) -> list[PageId]:
        """Those that count: each was most of some download, and a quarter of the class, and two, have handed it in."""
        authors = {slot: len({paper.person for paper in papers}) for slot, papers in self.by_slot.items()}
        size = max(authors.values(), default=0)
        enough = min(max(2, size / 4), size / 2)
        slots = []
        for slot in self.by_slot:
            files = self.since_called_strays(slot)
            was_asked_for = any(slot in map(self.slot, file.sheets) for _, file in files)
            if self._said(slot) == SET or (was_asked_for and len(dict(files)) >= enough):
                slots.append(slot)
        return sorted(slots)

    def _said(self, slot: PageId) -> int:
        return {self.slot(sheet): said for sheet, said in self.policy.said.items()}.get(slot, 0)

    def since_called_strays(self, slot: PageId) -> list[tuple[Person, Submission]]:
        """The files that the instructor has not called strays. One that comes again, under any name, is still one."""
        files = [(paper.person, each) for paper in self.by_slot[slot] for each in paper.files]
        if (said := self._said(slot)) > 0:
            strays = {each.submission.file for _, each in files if each.submission.id <= said}
            work = [(person, each) for person, each in files if each.verdict.attempted or each.may_be_work]
            files = [(person, each) for person, each in work if each.submission.file not in strays]
        return [(person, each.submission) for person, each in files if each.submission.id > said]

    @cached_property
    def sheets(self) -> list[PageId]:
        return sorted({paper.sheet for slot in self.slots for paper in self.by_slot[slot]})

    def chosen(self, sheets: list[PageId]) -> list[PageId]:
        """Less the projects that nobody chose."""
        return [sheet for sheet in sheets if sheet not in self.projects or sheet in self.sheets] or sheets

    def _usual_most(self, sheet: PageId) -> float:
        """What a missing sheet is out of: the same as for most of the class."""
        counts = Counter(paper.max_total for paper in self.by_slot.get(self.slot(sheet), []) if paper.max_total)
        today = self.course.sheets.get(min(self.projects) if sheet == PROJECT else sheet)
        return min(counts, key=lambda most: (-counts[most], most), default=today.full_points if today else 0)

    @cached_property
    def students(self) -> list[Student]:
        """Those with any work. Unknown authors come last."""
        students = [self._student(own) for own in grouped(self.papers, lambda paper: paper.person).values()]
        return sorted(students, key=lambda student: bool(student.person.doubt))

    @cached_property
    def _papers_by_submission(self) -> dict[int, list[tuple[int, Paper]]]:
        return grouped([(each.submission.id, paper) for paper in self.papers for each in paper.files], itemgetter(0))

    def papers_for(self, quiz: Quiz) -> list[Paper]:
        """That of the student whose quiz it is. There may be none, or several, after roster.csv has been edited."""
        papers = [paper for _, paper in self._papers_by_submission.get(quiz.submission, [])]
        own = [each for each in papers if not quiz.member or quiz.member in [it.text for it in each.person.handles]]
        return [paper for paper in own if paper.sheet == quiz.sheet] or own

    @cached_property
    def quizzes(self) -> dict[tuple[Person, PageId], QuizEntry]:
        """In the order of the names. If two students prove to be one, a quiz that is marked is the one that stays."""
        marks = {mark.quiz: mark for _, mark in sorted(self.facts.quiz_marks.items())}
        entries = [
            QuizEntry(paper.person, quiz, marks.get(quiz.id))
            for quiz in self.facts.quizzes.values()
            for paper in self.papers_for(quiz)
        ]
        entries.sort(key=lambda entry: (entry.person.name.casefold(), entry.points is not None, entry.quiz.id))
        return {(entry.person, entry.quiz.sheet): entry for entry in entries}

    @cached_property
    def quizzed(self) -> list[PageId]:
        """The sheets whose quiz counts: they are set, and its marking has begun."""
        marked = {entry.quiz.sheet for entry in self.quizzes.values() if entry.points is not None}
        return sorted(sheet for sheet in marked if self.slot(sheet) in self.slots)

    def most_of(self, paper: Paper) -> float:
        return paper.max_total or self.usual_most(paper.sheet)

    def best_of(self, papers: list[Paper]) -> Paper:
        """Work that could not be read may be better than a blank, but is not known to be better than an attempt."""

        def merit(paper: Paper) -> tuple[bool, bool, float]:
            is_real = paper.attempted or paper.override is not None
            return is_real, paper.total is not None, (paper.total or 0) / (self.most_of(paper) or 1)

        return max(papers, key=merit)

    def _student(self, papers: list[Paper]) -> Student:
        person, own = papers[0].person, grouped(papers, lambda paper: self.slot(paper.sheet))
        entries = []
        for slot in sorted({*self.slots, *(self.slot(paper.sheet) for paper in papers if paper.sheet)}):
            if slot in own:
                best = self.best_of(own[slot])
                entries += [self._entry(paper, best) for paper in own[slot]]
            elif not person.doubt:
                standing = UNOWNED if self.is_unowned(person, slot, []) else MISSING
                entries.append(Entry(slot, None, self.usual_most(slot), standing))
        dropped = self._to_drop([entry for entry in entries if entry.counts]) if self.policy.drop_lowest else []
        entries = [entry._replace(standing=DROPPED) if entry in dropped else entry for entry in entries]
        quizzes = [self.quizzes[person, sheet] for sheet in self.quizzed if (person, sheet) in self.quizzes]
        return Student(person, papers, entries, quizzes)

    def _to_drop(self, counted: list[Entry]) -> list[Entry]:
        """The weekly sheets with the least share. Of equals, the larger or the smaller go, whichever helps more."""
        weekly = [entry for entry in counted if entry.sheet not in {PROJECT, *self.projects, *self.exams}]
        count = min(self.policy.drop_lowest, len(weekly) - 1)
        choices = []
        for larger_first in (True, False):
            by_size = sorted(weekly, key=lambda entry: entry.most, reverse=larger_first)
            choices.append(sorted(by_size, key=lambda entry: _share([entry]))[:count])
        return max(choices, key=lambda dropped: _share([entry for entry in counted if entry not in dropped]))

    def _entry(self, paper: Paper, best: Paper) -> Entry:
        standing = COUNTED
        if self.slot(paper.sheet) not in self.slots:
            standing = NOT_SET
        elif paper.total is None:
            standing = UNREADABLE
        elif paper is not best:
            standing = SECOND_PROJECT
        elif self.is_unowned(paper.person, self.slot(paper.sheet), [paper]):
            standing = UNOWNED
        return Entry(paper.sheet, paper, self.most_of(paper), standing)

    def is_unowned(self, person: Person, slot: PageId, own: list[Paper]) -> bool:
        """Have they nothing to show for it, while some work whose author is not known could be theirs?"""
        if person.doubt or any(paper.attempted or paper.override is not None for paper in own):
            return False
        return any(paper.person.may_be(person) for paper in self.by_slot.get(slot, []))


def _share(entries: list[Entry]) -> float:
    return round(sum(entry.points for entry in entries) / (sum(entry.most for entry in entries) or 1), 9)


def _is_for(mark: Mark, paper: Paper) -> bool:
    """A mark on a group's work is for every member, unless it names one, or is also on one's own work."""
    if mark.member:
        return any(handle.text == mark.member for handle in paper.person.handles)
    is_a_groups = any(each.is_shared for each in paper.files)
    return not is_a_groups or set(mark.submissions) <= {each.submission.id for each in paper.files}


def _share_lateness(attempts: list[Attempt]) -> None:
    """The same work, handed in again, is as late as it was in the first assignment that it came in for."""
    for copies in grouped(attempts, lambda attempt: attempt.verdict.digest).values():
        if len(copies) > 1 and copies[0].verdict.digest:
            late = min(copies, key=_say_on_lateness).late
            for copy in copies:
                copy.late = late


def _say_on_lateness(copy: Attempt) -> tuple[list[PageId], bool, bool, bool]:
    """Lowest has the say. In one assignment, a copy that was on time came before one that was late."""
    has_no_date = copy.late is None and not copy.is_a_stray
    return copy.submission.sheets[-1:], has_no_date, bool(copy.late), copy.late is None


def _attach_photographs(paper: Paper) -> None:
    for attempt in paper.attempts:
        beside = [each for each in paper.ungraded if set(each.submission.batches) & set(attempt.submission.batches)]
        prose = [attempt.verdict.elsewhere, *dict.fromkeys(each.verdict.elsewhere for each in beside)]
        attempt.elsewhere = "\n\n".join(filter(None, prose))
    for each in paper.ungraded:
        each.elsewhere = each.verdict.elsewhere
