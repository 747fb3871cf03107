"""Reads a name, and any id, from each file's path. Which person that is, is for people.py to say."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import log
from statistics import median

from ..places import PageId
from .facts import Submission
from .folder_names import holds_a_class, is_paperwork, is_place, personal, stem
from .grouping import grouped
from .intake import File
from .lms_names import Reading, around_date, is_a_group, letters, readings
from .manifest import ZIP

FEW = 32  # a number below this is more likely a day or a version than the id of a Canvas file
SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
NO_TELLING = "Nothing was graded, because there is no telling whether"


@dataclass(frozen=True)
class Clues:
    sheets: tuple[PageId, ...]  # the course's
    answered: Callable[[File], list[PageId]]  # the sheets that are in a file
    level: int | None = None  # which part of each path names its student, counting from 1
    canvas_names: dict[str, str] = field(default_factory=dict)  # by id, from gradebooks
    known: frozenset[str] = frozenset()  # the letters of each name on the roster

    def topics(self, name: str, file: File) -> list[str]:
        """The sheets in a name. "mars" alone is one only in the path of that sheet, and is elsewhere a student."""
        named = [sheet for sheet in self.sheets if letters(sheet.topic) in letters(name)]
        numbered = [sheet for sheet in named if re.search(rf"\d{letters(sheet.topic)}", letters(name))]
        if around_date(name):  # whose last number is a day
            numbered = []
        return [sheet.topic for sheet in named if sheet in numbered or sheet in self.answered(file)]

    def personal(self, name: str, file: File) -> frozenset[str]:
        return personal(name, self.topics(name, file))


def identify(files: list[File], clues: Clues) -> dict[File, Submission]:
    """Files that are nobody's, such as a class list, are left out.

    A zip from hand_in() is named as one file, since the names inside it say nothing of whose it is.
    """
    sent = grouped(files, lambda file: file.hand_in or file)
    outer = {each: replace(inner[0], parts=each.parts) for each, inner in sent.items()}
    found, named = _identify(list(outer.values()), clues), {}
    for file in files:
        submission = found.get(outer[file.hand_in or file])
        if submission and file.hand_in:
            name = submission.name if submission.lms else _without_the_zips_name(submission.name)
            named[file] = replace(submission, name=name, parts=list(file.parts), zip_parts=len(file.hand_in.parts))
        elif submission:
            named[file] = submission
    return named


def _without_the_zips_name(name: str) -> str:
    """The student in "ann_handin"."""
    rest = re.sub(rf"(?i)[-_ ]*(?<![^\W_]){stem(ZIP)}(?![^\W_])", "", name).strip("-_ ")
    return rest if any(not word.isdecimal() for word in personal(rest)) else name


def _identify(files: list[File], clues: Clues) -> dict[File, Submission]:
    if clues.level:
        depths = {file: min(clues.level, len(file.parts)) - 1 for file in files}
    else:
        depths = _depths(files, 0, clues)
    paperwork = _paperwork(depths, clues)
    return _named({file: depths[file] for file in files if file not in paperwork}, clues)


def _name_at(parts: Iterable[str], depth: int) -> str:
    part, *inner = list(parts)[depth:]
    return part if inner and not part.lower().endswith(".zip") else stem(part)


def _work_in(entry: list[File]) -> list[File]:
    return [file for file in entry if file.is_work] or entry


def _depths(files: list[File], depth: int, clues: Clues) -> dict[File, int]:
    """For the files in one folder, which part of each path names its student."""
    entries = list(grouped(files, lambda file: file.parts[depth]).values())
    working = [entry for entry in entries if any(file.is_work for file in entry)] or entries
    downloads = [entry for entry in working if _is_download(entry, depth, clues)]
    depths: dict[File, int] = {}
    for entry in entries:
        first = _work_in(entry)[0]
        name = _name_at(first.parts, depth)
        if any(len(file.parts) == depth + 1 for file in entry) or readings(first.parts[depth], clues.sheets):
            holds_students = False
        elif holds_a_class(name, clues.topics(name, first)):
            holds_students = True
        elif 2 * len(downloads) > len(working):  # among plain folders, one student's file names count for nothing
            holds_students = _is_download(entry, depth, clues)
        else:
            holds_students = working == [entry] and _is_wrapper(entry, depth, len(entries) == 1, clues)
        depths |= _depths(entry, depth + 1, clues) if holds_students else dict.fromkeys(entry, depth)
    return depths


def _is_download(entry: list[File], depth: int, clues: Clues) -> bool:
    """Did an LMS name all the work in this file or folder?"""

    def is_from_an_lms(part: str) -> bool:
        return bool(readings(part, clues.sheets)) and not around_date(part)

    return all(any(map(is_from_an_lms, file.parts[depth:])) for file in _work_in(entry))


def _is_wrapper(entry: list[File], depth: int, alone: bool, clues: Clues) -> bool:
    """Is the only folder with any work in it the class's, and not one student's?"""
    first = _work_in(entry)[0]
    folder, inner = _name_at(first.parts, depth), {}
    for file in _work_in(entry):
        names = (_name_at(file.parts, k) for k in range(depth + 1, len(file.parts)))
        if name := next((name for name in names if clues.personal(name, file)), ""):
            inner[clues.personal(name, file)] = name
    if letters(folder) in clues.known or len(inner) != 1:
        return letters(folder) not in clues.known and len(inner) > 1
    ((words, name),) = inner.items()
    if not alone or len(name) == 1 or words <= clues.personal(folder, first):
        return False
    if clues.known and letters(name) not in clues.known:
        cure = _which_level(list(first.parts), depth, name)
        raise ValueError(f'{NO_TELLING} {first.label} is by "{folder}" or by "{name}". {cure}')
    return True


def _which_level(parts: list[str], depth: int, inner: str) -> str:
    deeper = next((k for k in range(depth + 1, len(parts)) if _name_at(parts, k) == inner), depth + 1)
    outer = _name_at(parts, depth)
    return f'Add --names-from {depth + 1} if "{outer}" is a student, or --names-from {deeper + 1} if "{inner}" is.'


def _paperwork(depths: dict[File, int], clues: Clues) -> set[File]:
    folders_with_work = {file.parts[:depth] for file, depth in depths.items() if file.is_work}
    owners_with_work = {file.parts[: depth + 1] for file, depth in depths.items() if file.is_work}
    found = set()
    for file, depth in depths.items():
        is_a_students = file.parts[: depth + 1] in owners_with_work or readings(file.parts[depth], clues.sheets)
        if not folders_with_work or is_a_students:
            continue
        loose = depth == len(file.parts) - 1
        above_the_class = file.parts[:depth] not in folders_with_work and any(
            folder[:depth] == file.parts[:depth] for folder in folders_with_work
        )
        lies_beside_the_work = loose and (above_the_class or file.label.endswith(SPREADSHEETS))
        if is_paperwork(stem(file.parts[-1])) or lies_beside_the_work:
            found.add(file)
    return found


def _named(depths: dict[File, int], clues: Clues) -> dict[File, Submission]:
    options = {file: _options(file, depth, clues) for file, depth in depths.items()}
    certain = {found[0] for found in options.values() if len(found) == 1 and found[0].attachment}
    typical = median(reading.attachment for reading in certain) if certain else 0
    users = {(reading.name, reading.lms_id) for reading in certain}
    chosen = {file: _choose(file, found, clues, users, typical) for file, found in options.items()}

    named = {}
    for files in grouped(depths, lambda file: file.parts[: depths[file]]).values():
        owners = {(chosen[file].name, chosen[file].lms, chosen[file].lms_id) for file in files}
        canvas_ids = [lms_id for _, lms, lms_id in owners if lms == "canvas"]
        prefixed = _sharing_a_prefix({file: chosen[file] for file in files}, depths, clues)
        for file in files:
            reading = chosen[file]
            is_confirmed = _is_listed(reading, clues)
            if file in prefixed and not is_confirmed:
                reading = Reading(_name_at(file.parts, depths[file]))
            unlike_canvas = 0 < reading.attachment < FEW or reading.name != reading.name.lower()
            if unlike_canvas and canvas_ids.count(reading.lms_id) > 1 and not is_confirmed:  # ann_4_2_x and bo_4_2_x
                reading = Reading(reading.name)
            is_odd_one_out = 2 * len(canvas_ids) <= len(owners)
            named[file] = Submission(
                parts=list(file.parts),
                depth=depths[file],
                name=reading.name,
                lms=reading.lms,
                lms_id=reading.lms_id,
                id_is_doubtful=reading.lms == "canvas" and not is_confirmed and (unlike_canvas or is_odd_one_out),
                late=reading.late if reading.lms == "canvas" else None,
            )
    return {file: named[file] for file in depths}


def _sharing_a_prefix(chosen: dict[File, Reading], depths: dict[File, int], clues: Clues) -> set[File]:
    """Files such as astro_210_4_ann and astro_210_4_bob. Canvas gives each file a large number of its own."""

    def prefix(file: File) -> Hashable:
        reading = chosen[file]
        return reading.name, reading.lms_id, reading.attachment if reading.attachment >= FEW else 0

    def own_words(file: File) -> frozenset[str]:
        own = _name_at(file.parts, depths[file]).split(f"_{chosen[file].lms_id}_{chosen[file].attachment}_", 1)[-1]
        return frozenset(word for word in clues.personal(own, file) if len(word) > 1)

    groups = grouped([file for file in chosen if chosen[file].attachment and file.is_work], prefix).values()
    crowded = [files for files in groups if len(files) > 1]
    return {file for files in crowded if len(set(map(own_words, files)) - {frozenset()}) > 1 for file in files}


def _is_listed(reading: Reading, clues: Clues) -> bool:
    return letters(clues.canvas_names.get(reading.lms_id, "")) == letters(reading.name)


def _options(file: File, depth: int, clues: Clues) -> list[Reading]:
    found = readings(file.parts[depth], clues.sheets)
    if confirmed := [reading for reading in found if _is_listed(reading, clues) or reading.lms == "moodle"]:
        return confirmed[:1]
    name = _name_at(file.parts, depth)
    if (parts := around_date(name)) and not any(reading.late for reading in found):
        telling = [part for part in parts if any(not word.isdecimal() for word in clues.personal(part, file))]
        return [Reading("_".join(telling) or name)]
    return found or [Reading(name)]


def _choose(file: File, options: list[Reading], clues: Clues, users: set[tuple[str, str]], typical: float) -> Reading:
    """Between user 12 of team_12_14_902_a.ipynb, and user 14 of the group "team_12"."""
    if len(options) == 1:
        return options[0]
    person, group = options
    if (person.name, person.lms_id) in users:
        return person
    if len(enrolled := [reading for reading in options if reading.lms_id in clues.canvas_names]) == 1:
        return enrolled[0]
    if is_a_group(person.name) or not group.attachment:
        return group
    if typical:  # files handed in at about the same time have ids that are close
        return min(options, key=lambda reading: abs(log(reading.attachment / typical)))
    if group.attachment <= person.attachment:
        return person
    if enrolled:  # and the first id's name is somebody else's
        return group
    raise ValueError(
        f'{NO_TELLING} {file.label} is by "{person.name}" (Canvas id {person.lms_id}) or by the group '
        f'"{group.name}" (id {group.lms_id}). Add --gradebook with Canvas\'s export.'
    )


def require_one_student(copies: list[Submission], sheet: PageId, level: int | None) -> None:
    """Stop if these copies of a sheet, which have one name and no id, may be two students' work."""

    def places(copy: Submission) -> list[str]:
        return list(filter(is_place, copy.parts[: copy.depth]))

    def inner_name(copy: Submission) -> str:
        names = (_name_at(copy.parts, k) for k in range(copy.depth + 1, copy.zip_parts or len(copy.parts)))
        return next((name for name in names if personal(name, [sheet.topic]) - personal(copy.name)), "")

    for one, other in combinations(copies, 2):
        doubt = f"{NO_TELLING} {one.label} and {other.label} are one student's attempts or two students' work."
        if places(one) and places(other) and places(one) != places(other):
            cure = "If one, put them in one folder. If two, rename one of them"
            if not personal(one.name, [sheet.topic]):
                cure += f', or add --names-from {one.depth} if "{one.parts[one.depth - 1]}" is a student'
            raise ValueError(f"{doubt} {cure}.")
        words = {personal(inner_name(copy), [sheet.topic]) for copy in (one, other)}
        if not level and all(words) and len(words) > 1:
            raise ValueError(f"{doubt} {_which_level(one.parts, one.depth, inner_name(one))}")
