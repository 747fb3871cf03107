"""One student's attempts at one sheet, the marks that belong to them, and the total that they come to."""

import time
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

from ..checks.key import Question
from ..checks.result import Result
from ..places import PageId
from .attempts import Account, Attempt, Given, Line, distinct, in_play
from .facts import LOOKED, OVERRIDE, WRITTEN, Mark, Verdict
from .people import Person

CHANGED = "The work has changed since it was marked."


def _is_less_for_a_copy(mark: Mark, earlier: Mark) -> bool:
    """An answer that comes again is marked afresh while its author is not known. That must not cost them points."""
    is_on_a_copy = min(mark.submissions) > max(earlier.submissions)
    return is_on_a_copy and mark.part not in (OVERRIDE, LOOKED) and (mark.points or 0) < (earlier.points or 0)


@dataclass(eq=False)
class Paper:
    person: Person
    sheet: PageId  # if nothing could be graded, the one that it was handed in for
    attempts: list[Attempt] = field(default_factory=list)  # oldest first
    ungraded: list[Attempt] = field(default_factory=list)  # files that came with those, or in place of them
    marks: list[Mark] = field(default_factory=list)  # oldest first, with all that were later replaced
    late_penalty: float = 0

    @property
    def student(self) -> str:
        return self.person.name

    @property
    def files(self) -> list[Attempt]:
        return self.attempts + self.ungraded

    @cached_property
    def worked(self) -> list[Attempt]:
        """The attempts, less any blank copy beside a real one."""
        return [attempt for attempt in self.attempts if attempt.verdict.attempted] or self.attempts

    @property
    def attempted(self) -> bool:
        return not self.attempts or any(attempt.verdict.attempted for attempt in self.attempts)

    @cached_property
    def best(self) -> Attempt:
        """The one that stands for the paper in a table."""
        return max(self.worked or self.ungraded, key=lambda attempt: attempt.verdict.score)

    def only(self, ids: list[int]) -> "Paper":
        """As it would be with just these submissions."""
        if all(each.submission.id in ids for each in self.files):
            return self
        attempts = [each for each in self.attempts if each.submission.id in ids]
        ungraded = [each for each in self.ungraded if each.submission.id in ids]
        marks = [mark for mark in self.marks if set(mark.submissions) & set(ids)]
        return replace(self, attempts=attempts, ungraded=ungraded, marks=marks)

    def marks_on(self, attempt: Attempt, part: str) -> list[Mark]:
        """The latest of each rank, from the highest down: a member's own, the work's own, and its diagnosis's."""
        marks = [mark for mark in self.marks if mark.part == part]
        if marks and part not in (OVERRIDE, LOOKED):
            answer = attempt.answer(part)
            same = {other.submission.id for other in self.attempts or self.ungraded if other.answer(part) == answer}
            marks = [mark for mark in marks if not same.isdisjoint(mark.submissions)]
        latest: dict[tuple[bool, bool], Mark] = {}
        for mark in marks:
            rank = not mark.member, mark.by_diagnosis
            if rank not in latest or not _is_less_for_a_copy(mark, latest[rank]):
                latest[rank] = mark
        return [latest[rank] for rank in sorted(latest)]

    def given(self, attempt: Attempt, part: str) -> Given:
        if not (marks := self.marks and self.marks_on(attempt, part)):
            return Given()
        points = next((mark.points for mark in marks if mark.points is not None), None)
        return Given(points, next((mark.comment for mark in marks if mark.comment), ""))

    def own_mark(self, attempt: Attempt, part: str, by_diagnosis: bool = False) -> Given:
        """What `new_mark` would replace."""
        rank = self._is_for_a_member(attempt, part), by_diagnosis
        own = [mark for mark in self.marks_on(attempt, part) if (bool(mark.member), mark.by_diagnosis) == rank]
        return Given(own[0].points, own[0].comment) if own else Given()

    def new_mark(self, attempt: Attempt, part: str, given: Given, by_diagnosis: bool = False) -> Mark:
        files = self.files if part in (OVERRIDE, LOOKED) else [attempt]
        member = self.person.handles[0].text if self._is_for_a_member(attempt, part) else ""
        ids = [each.submission.id for each in files]
        return Mark(ids, self.sheet, part, *given, member=member, by_diagnosis=by_diagnosis, time=time.time())

    def forget_totals(self) -> None:
        """For when a mark has been added."""
        for name in vars(self).keys() - {each.name for each in fields(self)}:
            delattr(self, name)

    def _is_for_a_member(self, attempt: Attempt, part: str) -> bool:
        files = self.files if part in (OVERRIDE, LOOKED) else [attempt]
        return not self.person.members and any(each.is_shared for each in files)

    def _is_current(self, part: str) -> bool:
        """Has the paper a mark for this, with no new work since? `part` is OVERRIDE or LOOKED."""
        mark = next((mark for mark in self.marks_on(self.best, part) if mark.points is not None), None)
        seen = {each.verdict.digest for each in self.files if mark and each.submission.id in mark.submissions}
        return all(each.verdict.digest in seen for each in self.worked or self.ungraded)

    @cached_property
    def override(self) -> float | None:
        """It replaces the whole total, and no penalty is taken from it."""
        return self.given(self.best, OVERRIDE).points

    @property
    def has_stale_override(self) -> bool:
        return self.override is not None and not self._is_current(OVERRIDE)

    @property
    def was_looked_at(self) -> bool:
        return self._is_current(LOOKED)

    def answers(self, question: str) -> list[Attempt]:
        """An attempt for each different answer to a written question. A blank is listed only if it is all there is."""
        files = self.worked or self.ungraded[:1]
        asked = distinct([each for each in files if question in (each.verdict.questions or [WRITTEN])], question)
        return [each for each in asked if each.writing(question) or self.given(each, question) != Given()] or asked[:1]

    @cached_property
    def questions(self) -> dict[str, Question]:
        return self.account.edition.questions if self.attempts else {}

    @cached_property
    def unmarked(self) -> list[tuple[str, Attempt]]:
        """Each written answer that waits for a mark, with its question. A blank waits for none, and earns nothing."""
        return [(question, attempt) for question, attempt in self._without_points if attempt.writing(question)]

    @property
    def has_a_blank(self) -> bool:
        """That has been given no points."""
        return len(self.unmarked) < len(self._without_points)

    @cached_property
    def _without_points(self) -> list[tuple[str, Attempt]]:
        if self.override is not None:
            return []
        answers = [(question, attempt) for question in self.questions for attempt in self.answers(question)]
        return [(question, attempt) for question, attempt in answers if self._points(attempt, question) is None]

    def earlier_points(self, question: str, attempt: Attempt) -> float | None:
        """For an answer that is not marked, those of the last other answer that is."""
        if self._points(attempt, question) is not None:
            return None
        given = [self._points(other, question) for other in self.answers(question)]
        return next((points for points in reversed(given) if points is not None), None)

    @cached_property
    def has_changed(self) -> bool:
        """Since it was marked."""
        return self.has_stale_override or any(self.earlier_points(*each) is not None for each in self.unmarked)

    def _points(self, attempt: Attempt, part: str) -> float | None:
        """The marker's, unless the question was then worth more."""
        points, question = self.given(attempt, part).points, attempt.verdict.questions.get(part)
        return None if question and points is not None and points > question.points else points

    def line(self, attempt: Attempt, part: str, most: float) -> Line:
        verdict, given = attempt.verdict, self.given(attempt, part)
        worth = verdict.worth[part]  # which is `most`, unless this attempt is of another edition
        points = self._points(attempt, part) if given.points is not None else None
        if points is None:
            points = verdict.earned(part) if part in verdict.points else 0
        return Line(part, attempt, points if worth == most else round(points * most / worth, 2), most, given)

    def _account(self, edition: Verdict, attempts: list[Attempt], penalty: float = 0) -> Account:
        """The best answer to each part counts. Of equals, that is the latest that is an answer at all."""

        def merit(line: Line) -> tuple[float, bool, bool]:
            return line.points, line.given.points is not None, line.attempt.has_answered(line.part)

        lines = {}
        for part, most in edition.worth.items():
            if candidates := [self.line(each, part, most) for each in reversed(in_play(attempts, part))]:
                lines[part] = max(candidates, key=merit) if len(candidates) > 1 else candidates[0]
        return Account(edition, lines, penalty)

    @cached_property
    def account(self) -> Account:
        """The best of: each edition that was worked in, with all attempts less any penalty, or just those on time."""
        on_time = [attempt for attempt in self.worked if not attempt.late]
        penalty = self.late_penalty if len(on_time) < len(self.worked) else 0
        editions = {tuple(each.verdict.worth.items()): each.verdict for each in self.worked}
        accounts = []
        for edition in editions.values():
            accounts += [self._account(edition, on_time)] if penalty and on_time else []
            accounts.append(self._account(edition, self.worked, penalty))
        return max(accounts, key=lambda account: (round(account.total / (account.most or 1), 9), account.most))

    @cached_property
    def in_full(self) -> Account:
        """Of all the attempts, whenever they came."""
        is_all = self.account.penalty or not any(attempt.late for attempt in self.worked)
        return self.account if is_all else self._account(self.account.edition, self.worked)

    @cached_property
    def results(self) -> dict[str, Result]:
        """The verdict on the best answer to each exercise."""
        lines = self.in_full.lines.values() if self.attempts else []
        return {line.part: line.attempt.verdict.results[line.part] for line in lines if line.part not in self.questions}

    @property
    def total(self) -> float | None:
        return self.account.total if self.attempts and self.override is None else self.override

    @property
    def max_total(self) -> float | None:
        return self.account.most if self.attempts else None

    @cached_property
    def score(self) -> float | None:
        """What the checks alone gave."""
        if not self.attempts:
            return None
        score = 0.0
        for name, most in self.account.edition.points.items():
            credit = max(each.verdict.results[name].credit for each in in_play(self.attempts, name))
            score += round(credit * most, 2)
        return round(score, 2)

    @property
    def max_score(self) -> int | None:
        return sum(self.account.edition.points.values()) if self.attempts else None

    @property
    def written(self) -> float | None:
        """The points for all of its written answers, once any has some."""
        lines = [self.in_full.lines[question] for question in self.questions]
        return sum(line.points for line in lines) if any(line.given.points is not None for line in lines) else None

    @property
    def points_lost(self) -> float:
        """To the late penalty."""
        return round(self.account.earned - self.account.total, 2) if self.attempts and self.override is None else 0

    @property
    def comments(self) -> dict[str, Attempt]:
        """Those on the written answers, or on the paper if it has none, each with the attempt that it is on."""
        comments = {}
        for question in self.questions or [WRITTEN]:
            for attempt in self.answers(question):
                if comment := self.given(attempt, question).explained(attempt.verdict.worth.get(question, 0)):
                    comments[comment] = attempt
        return comments

    @cached_property
    def notes(self) -> list[str]:
        notes = [note for attempt in self.worked for note in attempt.verdict.notes]
        extras = [each for each in self.ungraded if self.attempts and not each.may_be_work]
        notes += [note for each in self.ungraded if each not in extras for note in each.verdict.notes]
        if names := list(dict.fromkeys(each.submission.parts[-1] for each in extras)):
            notes.append(f"Also handed in, and not graded: {', '.join(names[:5])}.")
        return list(dict.fromkeys(notes))

    @property
    def attempts_note(self) -> str:
        if len({attempt.verdict.digest for attempt in self.worked}) < 2:
            return ""
        if self.in_full.earned > self.account.earned:
            return f"There are {len(self.worked)} attempts. Only those on time count, as the penalty would cost more."
        note = f"There are {len(self.worked)} attempts. The best answer to each exercise counts."
        if names := [name for name, result in self.results.items() if result.only_last_counts]:
            note += f" For {', '.join(names)}, it is the last answer."
        return note

    @property
    def student_ids(self) -> list[str]:
        """Those whose data its answers were judged on."""
        return sorted({result.student_id for each in self.attempts for result in each.verdict.results.values()} - {""})
