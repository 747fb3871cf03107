"""A zip from hand_in() holds all of a student's sheets so far. Only the assignment's are graded.

Otherwise an old sheet could be put right after its deadline, and one that was begun early would look set.
"""

from collections import Counter
from dataclasses import dataclass

from ..checks import beliefs
from ..checks.courses import Course
from ..places import PageId
from .facts import Submission
from .grouping import grouped
from .identity import Clues
from .intake import File, HandIn
from .voting import majority

PROJECT = "a project"  # students choose among those, so they all have one slot


@dataclass
class Zip:
    hand_in: HandIn
    files: dict[File, set[PageId]]  # with the sheets in each
    own: set[PageId]  # those that it says it is for

    @property
    def held(self) -> set[PageId]:
        return set().union(*self.files.values())


def to_grade(
    named: dict[File, Submission], clues: Clues, course: Course, stated: list[PageId]
) -> tuple[dict[File, Submission], list[str]]:
    """The files to grade, and remarks on the rest. `stated` are the sheets that the instructor has named.

    Each zip's beliefs are put with one of its files.
    """
    left_out: set[File] = set()
    remarks = []
    for files in grouped(named, lambda file: named[file].folder).values():
        by_zip = grouped(files, lambda file: file.hand_in)
        zips = [_read(hand_in, inside, course) for hand_in, inside in by_zip.items() if hand_in]
        if not zips:
            continue
        votes = [(named[next(iter(each.files))], sheet) for each in zips for sheet in each.own]
        votes += [(named[file], sheet) for file in by_zip.get(None, []) for sheet in clues.answered(file)]
        asked = {_slot(sheet, course) for sheet in stated} or _usual_slots(votes, zips, course)
        taken = [_sheets_to_take(each, asked, course) for each in zips]
        for each, sheets in zip(zips, taken, strict=True):
            kept = [file for file in each.files if each.files[file] & sheets]
            left_out |= each.files.keys() - set(kept)
            if found := beliefs.valid(each.hand_in.manifest.beliefs, course.key):
                named[kept[-1]].beliefs = [found]
        remarks += _remarks(zips, taken, named, course)
    return {file: submission for file, submission in named.items() if file not in left_out}, remarks


def _read(hand_in: HandIn, inside: list[File], course: Course) -> Zip:
    """Sheets are called what the course calls them now."""

    def now(sheets: list[PageId]) -> set[PageId]:
        return {course.find_sheet(sheet.topic) or sheet for sheet in sheets}

    listed = hand_in.manifest
    files = {file: now(listed.files["/".join(file.parts[len(hand_in.parts) :])]) for file in inside}
    held = set().union(*files.values())
    return Zip(hand_in, files, now(listed.sheets) & held or held)


def _slot(sheet: PageId, course: Course) -> str:
    return PROJECT if sheet in course.projects else sheet


def _usual_slots(votes: list[tuple[Submission, PageId]], zips: list[Zip], course: Course) -> set[str]:
    """What most students in a download say that it is for. A tie goes to the latest sheet that most zips hold."""
    usual, counts = majority((each, _slot(sheet, course)) for each, sheet in votes)
    holders = Counter(slot for each in zips for slot in {_slot(sheet, course) for sheet in each.held})
    return set(usual) or {max(counts, key=lambda slot: (counts[slot], holders[slot], slot))}


def _sheets_to_take(sent: Zip, asked: set[str], course: Course) -> set[PageId]:
    """The assignment's, and any that the student named. With none of those, what the zip says it is for."""
    taken = set(sent.own) if sent.hand_in.manifest.are_named else set()
    for slot, sheets in grouped(sent.held, lambda sheet: _slot(sheet, course)).items():
        if slot in asked:
            taken |= sent.own.intersection(sheets) or set(sheets)
    return taken or sent.own


def _remarks(zips: list[Zip], taken: list[set[PageId]], named: dict[File, Submission], course: Course) -> list[str]:
    graded = set().union(*taken)
    others = set().union(*(each.held for each in zips)).intersection(course.sheets) - graded
    remarks = []
    if others:
        remarks.append(
            f"Graded from the students' zips: {_listed(graded)}. Left out: {_listed(others)}. "
            "To grade other sheets from them, name all of the assignment's with --sheets."
        )
    passed_over = [
        f"{named[next(iter(each.files))].name} ({_listed(each.own - sheets)})"
        for each, sheets in zip(zips, taken, strict=True)
        if each.own - sheets
    ]
    if passed_over:
        remarks.append(f"The sheet that these students saved last was not graded: {', '.join(passed_over[:20])}.")
    return remarks


def _listed(sheets: set[PageId]) -> str:
    return ", ".join(sorted(sheets))
