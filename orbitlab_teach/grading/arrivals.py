"""Records what comes in: a batch that has been graded, and what a gradebook says of the class."""

import re
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..places import PageId
from .facts import Facts, Submission, Timing, Verdict
from .gradebook import Gradebook
from .grouping import grouped
from .handles import Worksheets
from .lateness import was_modified_since
from .ledger import Ledger, file_name
from .lms_names import PARTICIPANT, in_moodle_folder
from .voting import majority

Sheets = list[PageId]


class Arrival(NamedTuple):
    submission: Submission
    verdicts: list[Verdict]
    path: Path | None = None


def sheets_asked_for(download: list[Arrival], earlier: Iterable[Submission], projects: set[PageId]) -> Sheets:
    """Those that most students in a download attempted, less an earlier assignment's that they attached again."""
    found = [(each.submission, verdict) for each in download for verdict in each.verdicts if verdict.sheet]
    found = [pair for pair in found if pair[1].attempted] or found
    either = min(projects, default=None)  # students choose among those
    votes = [(each, either if got.sheet in projects else got.sheet) for each, got in found]
    usual, counts = majority((each, sheet) for each, sheet in votes if sheet)
    usual = usual or sorted(counts, key=lambda sheet: (counts[sheet], sheet))[-1:]
    past = {each.sheets[-1] for each in earlier if each.sheets}
    usual = [sheet for sheet in usual if sheet not in past or sheet == usual[-1]]
    return sorted({*usual, *projects}) if either in usual else usual


def stray_exams(ledger: Ledger, batch: list[Arrival], stated: Sheets) -> list[Arrival]:
    """The new files that hold an exam, but came with another assignment. Feedback may have given its answers away."""
    key, earlier = ledger.course.key, ledger.facts.submissions.values()
    sat = {sheet for each in earlier for sheet in each.sheets}.intersection(key.exams)
    known = {(each.label, each.file) for each in earlier}
    strays = []
    for download in grouped(batch, lambda each: each.submission.folder).values():
        usual = set(sheets_asked_for(download, earlier, key.projects))
        not_asked = set(key.exams) - (set(stated) or usual - sat or usual)
        for arrival in download:
            submission, verdicts, path = arrival
            has_such_an_exam = any(verdict.sheet in not_asked for verdict in verdicts)
            if path and has_such_an_exam and (submission.label, file_name(path, submission.parts[-1])) not in known:
                strays.append(arrival)
    return strays


def record_batch(ledger: Ledger, batch: list[Arrival], in_hand: Sheets) -> tuple[list[Submission], list[str]]:
    """Returns the submissions, and a remark on each score that has changed. `in_hand` is for unreadable work."""
    facts, number = ledger.facts, ledger.next_id
    by_label = grouped(facts.submissions.values(), lambda each: each.label)
    recorded, remarks = [], []
    downloads = grouped(batch, lambda each: each.submission.folder).values()
    asked = [sheets_asked_for(download, facts.submissions.values(), ledger.course.projects) for download in downloads]
    for download, sheets in zip(downloads, asked, strict=True):
        for new, verdicts, path in download:
            new.file = file_name(path, new.parts[-1]) if path else ""
            new.sheets, new.batches, new.time, new.id = sheets or in_hand, [number], time.time(), ledger.next_id
            old = next((old for old in by_label.get(new.label, []) if _is_again(old, new, verdicts, facts)), None)
            if old:
                is_attached_again = not old.lms and old.sheets[-1:] != new.sheets[-1:]
                if new.said_late is None or is_attached_again:
                    new.said_late = old.said_late
                late = old.late if new.late is None else new.late
                new = replace(new, id=old.id, time=old.time, late=late, batches=[*old.batches, number])
                new.sheets = old.sheets or new.sheets
                new.beliefs = [*old.beliefs, *(each for each in new.beliefs if each not in old.beliefs)]
            if path:
                ledger.keep_file(path, new.file)
            earlier = facts.verdicts.get(old.work if old else new.work, [])
            ledger.record("submissions", new.id, new)
            remarks += _replace_verdicts(ledger, new, earlier, verdicts)
            recorded.append(new)
    ledger.erase_spare_verdicts()
    return recorded, remarks


def _is_again(old: Submission, new: Submission, verdicts: list[Verdict], facts: Facts) -> bool:
    """Is this a file that has been graded before? A group's folder is called the same in every assignment."""
    if not old.file:  # it was graded before files were kept. Canvas's names tell each upload from any other.
        has_same_text = facts.verdicts[old.work][0].digest in ("", verdicts[0].digest)
        return has_same_text or (old.attachment > 0 and not old.id_is_doubtful)
    return old.file == new.file and (old.lms != "moodle" or old.sheets[-1:] == new.sheets[-1:])


def _replace_verdicts(
    ledger: Ledger, submission: Submission, earlier: list[Verdict], found: list[Verdict]
) -> list[str]:
    """What the course can no longer grade keeps the verdict that it had."""
    verdicts, remarks = {verdict.sheet: verdict for verdict in found}, []
    for old in (old for old in earlier if old.sheet):
        new = verdicts.setdefault(old.sheet, old)
        for name in [name for name in old.points if not ledger.course.key.scores(name)]:
            new.points[name], new.results[name] = old.points[name], old.results[name]
        if new.score != old.score:
            remarks.append(f"{submission.name}, {old.sheet}: the score changes from {old.score:g} to {new.score:g}.")
    ledger.record("verdicts", submission.work, [each for each in verdicts.values() if each.sheet] or found)
    return remarks


def sheets_of(book: Gradebook, facts: Facts, exams: Sheets, in_hand: Sheets, came_with_it: bool) -> Sheets:
    """Those that a gradebook is for, or none if there is no telling. `in_hand` are the latest batch's."""
    if book.lms == "moodle":
        return _sheets_of_worksheet(book, facts, in_hand, came_with_it)
    graded = {verdict.sheet for verdicts in facts.verdicts.values() for verdict in verdicts if verdict.sheet}
    if named := [exam for exam in exams if exam in graded and _words(exam.topic) in _words(book.title)]:
        return [max(named, key=lambda exam: len(exam.topic))]  # midterm_2, and not midterm
    return _sheets_of_column(book.title, graded, in_hand)


def _words(text: str) -> str:
    """In which Midterm 2, midterm2 and midterm_2 are alike."""
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold())
    return f" {' '.join(words)} "


def _sheets_of_column(title: str, graded: set[PageId], in_hand: Sheets) -> Sheets:
    """Those of a Canvas assignment: the ones in its title, or else the latest batch's."""
    title = re.sub(r"\(\d+\)\s*$", "", title)
    numbers = set(map(int, re.findall(r"\b\d\d?\b", title)))
    for first, last in re.findall(r"\b(\d\d?) *(?:-|–|to) *(\d\d?)\b", title):
        numbers |= set(range(int(first), int(last) + 1))
    numbered = sorted(sheet for sheet in graded if sheet.number in numbers)
    if named := sorted(sheet for sheet in graded if sheet in title):
        return named
    if not numbered or numbered == [sheet for sheet in in_hand if sheet in graded]:
        return in_hand
    # "Homework 4" need not be sheet 4.
    return numbered if "sheet" in title.lower() and len(numbered) == len(numbers) else []


def _sheets_of_worksheet(book: Gradebook, facts: Facts, in_hand: Sheets, came_with_it: bool) -> Sheets:
    """Participants' ids differ in each Moodle assignment, so they tell which one a worksheet is from."""
    rows = Worksheets(book.listings)
    folders = [each for each in facts.submissions.values() if each.lms == "moodle"]
    listed = Counter(
        tuple(folder.sheets)
        for folder in folders
        if rows.rows_named(folder) or (folder.name == PARTICIPANT and rows.by_id[folder.lms_id])
    )
    known = {(entry.listing.lms_id, entry.listing.name) for entry in book.entries}
    seen = Counter(tuple(row.sheets) for row in facts.listings.values() if (row.lms_id, row.name) in known)
    if found := listed or seen:
        return list(max(found, key=lambda sheets: (found[sheets], list(sheets) == in_hand)))
    # A group's folder bears no participant's id, so its worksheet is told only by lacking one so far.
    with_groups = {tuple(folder.sheets) for folder in folders if rows.by_group[in_moodle_folder(folder.name)]}
    if came_with_it and tuple(in_hand) in with_groups:
        return in_hand
    waiting = with_groups - {tuple(row.sheets) for row in facts.listings.values()}
    if waiting or any(folder.sheets == in_hand for folder in folders):
        return list(waiting.pop()) if len(waiting) == 1 else []
    return in_hand


def record_gradebook(ledger: Ledger, book: Gradebook, sheets: Sheets, batch: list[Submission]) -> list[str]:
    """Returns the names of those who have handed in again since their work was downloaded."""
    if book.lms == "moodle" and not sheets:
        return []
    number = ledger.next_id
    for listing in book.listings:
        listing.sheets, listing.batch = sheets if book.lms == "moodle" else [], number
        assignment = [sheet.topic for sheet in listing.sheets[-1:]]
        ledger.record("listings", "/".join([book.lms, *assignment, listing.lms_id, listing.name]), listing)
    return _record_timings(ledger, book, batch) if book.lms == "moodle" else []


def _record_timings(ledger: Ledger, book: Gradebook, batch: list[Submission]) -> list[str]:
    facts, entries = ledger.facts, {entry.listing.lms_id: entry for entry in book.entries}
    rows, sheets = Worksheets(book.listings), book.listings[0].sheets
    folders = [each for each in facts.submissions.values() if each.lms == "moodle" and set(each.sheets) & set(sheets)]
    said = {timing.submission: timing for _, timing in sorted(facts.timings.items())}
    number, again = batch[0].batches[-1] if batch else 0, []
    for own in grouped(folders, lambda folder: (folder.name, folder.lms_id)).values():
        members = [entries[row.lms_id] for row in rows.rows_for(own[0])[0]]
        entry = min(members, key=lambda member: (not member.status, member.status == "late"), default=None)
        if not entry or not entry.status:
            continue
        newest = max(each.batches[0] for each in own)
        for submission in (each for each in own if each.batches[0] == newest):
            timing = Timing(submission.id, entry.status, entry.modified, newest == number, time.time())
            last = said.get(submission.id)
            if not last or (last.status, last.modified) != (timing.status, timing.modified):
                ledger.record("timings", ledger.next_id, timing)
            is_newer = last.modified != timing.modified if last else was_modified_since(timing, submission)
            if is_newer and number not in submission.batches:
                again.append(submission.name)
    return list(dict.fromkeys(again))
