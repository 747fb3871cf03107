"""Finds the files in a notebook, folder or zip, and whose they are. Nothing is ever written under its own name."""

import re
import shutil
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from uuid import uuid4

from .sheets import SHEETS

MAX_FILE = 120_000_000
MAX_TOTAL = 4_000_000_000
MAX_FILES = 100_000
MAX_DEPTH = 3  # zips within zips
ONE_STUDENT = 500_000_000, 2000  # the most bytes and files in a zip inside the batch

MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_file(_.*)?")
CANVAS = re.compile(r"(?P<name>[^_]+)(?P<late>_LATE)?_(?P<id>[1-9]\d*)_[1-9]\d*_.+")
ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_\d+_.+")
COURSE_FOLDERS = {"exercises", "notebooks", "orbitlab-course", *SHEETS}
BROKEN_ZIP = (zipfile.BadZipFile, RuntimeError, NotImplementedError, EOFError, zlib.error, OSError, UnicodeError)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path in the batch, through any zips
    stored: Path | None = None
    problem: str = ""
    student: str = ""
    lms_id: str = ""
    late: bool = False

    @property
    def label(self) -> str:
        return "/".join(self.parts)


class TooLarge(ValueError):
    pass


class _Unpacker:
    def __init__(self, work: Path) -> None:
        self.work, self.bytes, self.files = work, 0, 0

    def _count(self, size: int, files: int = 1) -> None:
        self.bytes, self.files = self.bytes + size, self.files + files
        if self.bytes > MAX_TOTAL or self.files > MAX_FILES:
            raise ValueError(
                f"This batch passes the limit of {MAX_TOTAL // 10**9} GB or {MAX_FILES:,} files. Split it."
            )

    def file(self, path: Path, parts: tuple[str, ...], depth: int, room: list[int] | None = None) -> list[File]:
        if path.stat().st_size > MAX_FILE and (depth or not parts[-1].lower().endswith(".zip")):
            return [File(parts, problem=f"It is larger than {MAX_FILE // 10**6} MB.")]
        if not parts[-1].lower().endswith(".zip"):
            return [File(parts, path)]
        try:
            return list(self.unzip(path, parts, depth + 1, room or list(ONE_STUDENT)))
        except (TooLarge, *BROKEN_ZIP) as error:
            if room is not None and isinstance(error, TooLarge):
                raise
            return [File(parts, problem=f"This zip could not be opened: {error}")]

    def unzip(self, path: Path, parts: tuple[str, ...], depth: int, room: list[int] | None) -> Iterator[File]:
        """`room` is the bytes and files left for one student's zip, and None for the batch's own."""
        if depth > MAX_DEPTH:
            raise TooLarge(f"zips are nested more than {MAX_DEPTH} deep.")
        with zipfile.ZipFile(path) as archive:
            members = [(member, _parts(member)) for member in archive.infolist() if not member.is_dir()]
            members = [(member, inner) for member, inner in members if inner and not _junk(inner)]
            size = sum(member.file_size for member, _ in members)  # zipfile never reads past what is declared
            if room is not None:
                room[0], room[1] = room[0] - size, room[1] - len(members)
                if min(room) < 0:
                    raise TooLarge("it is too large.")
            self._count(size, len(members))
            for member, inner in members:
                stored = self.work / uuid4().hex
                if member.file_size > MAX_FILE:
                    yield File(parts + inner, problem=f"It is larger than {MAX_FILE // 10**6} MB.")
                    continue
                try:
                    with archive.open(member) as source, open(stored, "xb") as target:
                        shutil.copyfileobj(source, target)
                except BROKEN_ZIP as error:
                    yield File(parts + inner, problem=f"It could not be unzipped: {error}")
                else:
                    yield from self.file(stored, parts + inner, depth, room)


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    return tuple(part for part in member.filename.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _junk(parts: tuple[str, ...]) -> bool:
    return any(part[0] == "." or part in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini") for part in parts)


def collect(source: Path, work: Path, skip: Path | None = None) -> list[File]:
    """Every file in `source` but those under `skip`, with its student. Zips are unpacked into `work`."""
    unpacker, files = _Unpacker(work), []
    if source.is_dir():
        for path in sorted(source.rglob("*")):
            parts = path.relative_to(source).parts
            if path.is_dir() or _junk(parts) or skip and path.resolve().is_relative_to(skip.resolve()):
                continue
            if path.is_file() and path.resolve().is_relative_to(source.resolve()):
                files += unpacker.file(path, parts, 0)
            else:
                files.append(File(parts, problem="It is a link to somewhere else, or not an ordinary file."))
    elif not source.is_file():
        raise FileNotFoundError(f'There is no file or folder "{source}".')
    elif source.suffix.lower() == ".zip":
        try:
            files = list(unpacker.unzip(source, (), 1, None))
        except BROKEN_ZIP as error:
            raise ValueError(f"{source.name} could not be opened as a zip: {error}") from None
    else:
        files = unpacker.file(source, (source.name,), 0)
    if not files:
        raise ValueError(f"There are no submissions in {source}.")
    return _identified(files)


def _identified(files: list[File]) -> list[File]:
    skipped = 0  # folders that wrap the whole class
    while len({file.parts[skipped] for file in files}) == 1 and all(len(file.parts) > skipped + 1 for file in files):
        inside = {file.parts[skipped + 1] for file in files}
        one_students = all(name in COURSE_FOLDERS or name.startswith(tuple(SHEETS)) for name in inside)
        if one_students or any(pattern.fullmatch(files[0].parts[skipped]) for pattern in (MOODLE, CANVAS, ANONYMOUS)):
            break
        skipped += 1
    files = [_identify(file, skipped) for file in files]
    ids = Counter(name for name, _ in {(file.student, file.lms_id) for file in files})
    return [
        replace(file, student=f"{file.student} ({file.lms_id})")
        if file.lms_id and (ids[file.student] > 1 or file.student == "anon")
        else file
        for file in files
    ]


def _identify(file: File, skipped: int) -> File:
    parts = [unicodedata.normalize("NFC", part) for part in file.parts]
    own = next((part for part in parts[skipped:-1] if part not in COURSE_FOLDERS), parts[-1])
    # Only the part that names the student is read as Canvas's, so nobody can claim another's id with a file name.
    for pattern, candidates in ((MOODLE, parts[: skipped + 1]), (ANONYMOUS, [own]), (CANVAS, [own])):
        for match in filter(None, map(pattern.fullmatch, candidates)):
            return replace(file, student=match["name"], lms_id=match["id"], late=bool(match.groupdict().get("late")))
    is_file = own is parts[-1] or own.lower().endswith(".zip")
    return replace(file, student=PurePosixPath(own).stem if is_file else own)
