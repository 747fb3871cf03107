"""The one list of what needs the instructor, each item with what to do. None of it changes a score."""

from collections import defaultdict
from typing import NamedTuple

from ..checks.mistakes import BORROWED
from ..checks.using import PRACTICE
from ..checks.written import IN_CODE
from .attempts import Given
from .copies import FEWEST_WORDS, THE_ANSWER, plain_words
from .lms_names import is_a_group, letters, words
from .papers import CHANGED, Paper
from .term import Term
from .unseen import MEMORIZED

SUSPICIOUS = {BORROWED.id: "calls orbitlab's own version", MEMORIZED: "works only on check's inputs"}
LOOK = "Look at it in `orbitlab mark`, under Students, and tick Looked at."
UNREADABLE = "Ask for it again, or type its points under override in marks.csv."
RECHECK = "Mark it again, or type ok under recheck in marks.csv to give the same points."


class Todo(NamedTuple):
    what: str
    action: str
    students: tuple[str, ...] = ()
    sheet: str = ""

    def __str__(self) -> str:
        more = [f"and {len(self.students) - 10:,} more"] if len(self.students) > 10 else []
        about = "; ".join([*self.students[:10], *more])
        about = f"{about} ({self.sheet})" if about and self.sheet else about or self.sheet
        return f"{about}: {self.what} {self.action}" if about else f"{self.what} {self.action}"


def merged(todos: list[Todo]) -> list[Todo]:
    """Students for whom the same is to be done share an item."""
    students: dict[Todo, dict[str, None]] = defaultdict(dict)
    for todo in todos:
        students[todo._replace(students=())] |= dict.fromkeys(todo.students)
    return [todo._replace(students=tuple(names)) for todo, names in students.items()]


def unsettled(term: Term) -> list[Todo]:
    """What a total is waiting for."""
    todos = []
    for paper in term.papers:
        who = (paper.student,), paper.sheet
        if paper.person.doubt:
            todos.append(Todo("The author is not known, so nobody has a zero for it.", paper.person.doubt, *who))
        if paper.total is None and (paper.sheet or not paper.was_looked_at):
            todos.append(Todo(f"{' '.join(paper.notes)} It is not a zero.", UNREADABLE, *who))
        if paper.has_changed:
            todos.append(Todo(CHANGED, RECHECK, *who))
    for slot, papers in term.by_slot.items():
        if slot not in term.slots and term.since_called_strays(slot):
            number = papers[0].sheet.number
            action = f"If it was set, add --sheets {number}. If not, add --not-set {number}."
            todos += [Todo("Too few handed this in for it to count.", action, (p.student,), slot) for p in papers]
    return todos + _without_worksheets(term) + _perhaps_the_same(term) + _to_mark(term)


def _without_worksheets(term: Term) -> list[Todo]:
    lacking = [each for each in term.people.handles.values() if each.lms == "moodle" and each.work and not each.links]
    listed = {listing.sheets[-1] for listing in term.facts.listings.values() if listing.sheets}
    sheets = {term.slot(each.work[0].sheets[-1]) for each in lacking if set(each.work[0].sheets[-1:]) - listed}
    what = "Moodle's files do not say who is late, who is in a group, or which of two namesakes is which."
    action = "Add --gradebook with each assignment's worksheet, in English."
    return [Todo(what, action, sheet=", ".join(sorted(sheets)))] if sheets else []


def _perhaps_the_same(term: Term) -> list[Todo]:
    """Two rows that may be one student, and a Canvas group, whose other members only the instructor knows."""
    todos = []
    students = [student for student in term.students if not student.person.doubt]
    by_name = [student for student in students if not student.person.handles[0].is_lasting]
    sheets = {student.person: {paper.sheet for paper in student.papers} for student in by_name}
    lacking = [person for person in sheets if len(sheets[person]) < len(term.slots)]
    for one in lacking:
        for other in (other for other in lacking if not sheets[one] & sheets[other]):
            if set(words(one.name)) < set(words(other.name)) or _is_start_of(one.name, other.name):
                action = "If so, give both one name in roster.csv. If not, spell out either name there."
                todos.append(Todo("These may be one student.", action, (one.name, other.name)))
    for handle in term.people.handles.values():
        if handle.lms == "canvas" and handle.work and not handle.pin and is_a_group(handle.work[0].name):
            action = f'In roster.csv, add " | {handle.text}" to the handles of its other members.'
            todos.append(Todo("Canvas names only one member of this group.", action, (handle.work[0].name,)))
    return todos


def _is_start_of(short: str, long: str) -> bool:
    return short != long and letters(long).startswith(letters(short))


def _to_mark(term: Term) -> list[Todo]:
    todos = []
    for slot in term.slots:
        papers = term.by_slot[slot]
        waiting = {(part, each.submission.id) for paper in papers for part, each in paper.unmarked}
        if waiting:
            what = f"Written answers that are not marked: {len(waiting):,}."
            todos.append(Todo(what, "Run `orbitlab mark` on this folder.", sheet=slot))
    return todos


class Flags:
    """What is odd about each paper."""

    def __init__(self, term: Term) -> None:
        self.term = term
        self.same_words: dict[tuple[str, str], list[Paper]] = defaultdict(list)
        self.same_id: dict[tuple[str, str], list[Paper]] = defaultdict(list)
        for paper in term.papers:
            for text in _long_answers(paper):
                self.same_words[paper.sheet, text].append(paper)
            for student_id in paper.student_ids:
                self.same_id[paper.sheet, student_id].append(paper)
        timed = [paper for paper in term.papers if any(attempt.late is not None for attempt in paper.attempts)]
        self.timed_sheets = {paper.sheet for paper in timed}

    def todos(self) -> list[Todo]:
        waiting = [paper for paper in self.term.papers if paper.override is None and not paper.was_looked_at]
        return [
            Todo(" ".join(why), LOOK, (paper.student,), paper.sheet) for paper in waiting if (why := self.on(paper))
        ]

    def on(self, paper: Paper, with_names: bool = True) -> list[str]:
        if not paper.attempts:
            return []
        reasons = _in_the_code(paper) + self._shared(paper, with_names) + _in_the_writing(paper) + self._in_time(paper)
        return list(dict.fromkeys(reasons))

    def _shared(self, paper: Paper, with_names: bool) -> list[str]:
        def others(papers: list[Paper]) -> str:
            own = {each.submission.id for each in paper.attempts}
            apart = [other for other in papers[:12] if own.isdisjoint(each.submission.id for each in other.attempts)]
            if apart and all(bool(other.person.doubt) != bool(paper.person.doubt) for other in apart):
                return "someone who may be the same student"
            return ", ".join(other.student for other in apart[:5]) if with_names or not apart else "another student"

        reasons = []
        for text in _long_answers(paper):
            if names := others(self.same_words[paper.sheet, text]):
                reasons.append(f"The written answer is word for word that of {names}.")
        for student_id in paper.student_ids:
            if student_id == PRACTICE:
                reasons.append("It is worked for the practice id, and not for their own.")
            elif names := others(self.same_id[paper.sheet, student_id]):
                reasons.append(f'The id "{student_id}" is also used by {names}.' if with_names else "Its id is shared.")
        return reasons

    def _in_time(self, paper: Paper) -> list[str]:
        reasons = ["It is a draft, and was not submitted in Moodle."] if paper.worked[-1].is_draft else []
        untimed = any(attempt.late is None for attempt in paper.worked)
        if untimed and paper.late_penalty and paper.sheet in self.timed_sheets:
            reasons.append("Nothing says when some of it came, so it is on time unless you grade that with --late.")
        return reasons


def _long_answers(paper: Paper) -> set[str]:
    attempts = [attempt for attempt in paper.worked if THE_ANSWER not in attempt.verdict.pasted]
    texts = [attempt.writing(question) for attempt in attempts for question in attempt.verdict.questions]
    return {plain_words(text) for text in texts if len(text.split()) >= FEWEST_WORDS}


def _in_the_code(paper: Paper) -> list[str]:
    lines = [line for line in paper.in_full.lines.values() if line.part not in paper.questions]
    unmarked = {line.part: line.attempt.verdict.results[line.part] for line in lines if line.given == Given()}
    marked = {line.part for line in lines} - unmarked.keys()
    has_lost_points = not all(result.passed for result in unmarked.values())
    reasons = list(paper.notes) if has_lost_points else []
    reasons += [note for each in paper.ungraded if each.may_be_work for note in each.verdict.notes]
    if paper.attempts_note and has_lost_points and not any(each.submission.lms for each in paper.attempts):
        reasons.append(paper.attempts_note)  # with no id, they might be two students'
    if pasted := [part for each in paper.worked for part in each.verdict.pasted if part not in marked]:
        reasons.append(f"The course's own solution is pasted in, for {', '.join(dict.fromkeys(pasted))}.")
    for name, result in unmarked.items():
        if result.mistake in SUSPICIOUS:
            reasons.append(f"{name} {SUSPICIOUS[result.mistake]}.")
    if paper.score == 0 and not marked:
        reasons.append("No exercise earned a point.")
    return reasons


def _in_the_writing(paper: Paper) -> list[str]:
    if paper.attempted and paper.has_a_blank:
        return ["No written answer was found."]
    return [IN_CODE] if paper.attempted and paper.unmarked and IN_CODE in paper.notes else []
