"""Finds the files in a notebook, folder or zip. Nothing is ever written under its own name."""

import errno
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from . import manifest
from .grouping import grouped
from .lms_names import readings
from .manifest import Manifest

MAX_FILE = 120_000_000
MAX_TOTAL = 4_000_000_000
MAX_FILES = 100_000
MAX_DEPTH = 3  # zips within zips
ONE_STUDENT = 500_000_000, 2000  # the most bytes and files in a zip inside the batch
TOO_LARGE = f"It is larger than {MAX_FILE // 10**6} MB."
UTF8_FLAG, UNIX = 0x800, 3  # in a zip's entry for a file

BROKEN_ZIP = (zipfile.BadZipFile, RuntimeError, NotImplementedError, EOFError, zlib.error, OSError, UnicodeError)


@dataclass(frozen=True)
class HandIn:
    """A zip that hand_in() made."""

    parts: tuple[str, ...]  # its path in the batch
    manifest: Manifest


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path in the batch, through any zips
    stored: Path | None = None
    problem: str = ""
    hand_in: HandIn | None = None  # the one that it came in

    @property
    def label(self) -> str:
        return "/".join(self.parts)

    @property
    def is_work(self) -> bool:
        return is_work(self.parts[-1])


def is_work(name: str) -> bool:
    return name.lower().removesuffix(".txt").endswith((".ipynb", ".py", ".zip"))


class TooLarge(ValueError):
    pass


def _raise_if_system_error(error: Exception) -> None:
    """A full disk or a file that we may not open is no fault of a student's. A damaged zip has no errno, or EINVAL."""
    if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
        raise error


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
        is_zip = parts[-1].lower().endswith(".zip")
        may_be_a_whole_batch = is_zip and depth == 0
        if path.stat().st_size > MAX_FILE and not may_be_a_whole_batch:
            return [File(parts, problem=TOO_LARGE)]
        if not is_zip:
            return [File(parts, path)]
        try:
            return list(self.unzip(path, parts, depth + 1, room or list(ONE_STUDENT)))
        except (TooLarge, *BROKEN_ZIP) as error:
            _raise_if_system_error(error)
            if room is not None and isinstance(error, TooLarge):
                raise
            return [File(parts, problem=f"This zip could not be opened: {error}")]

    def unzip(self, path: Path, parts: tuple[str, ...], depth: int, room: list[int] | None) -> Iterator[File]:
        """`room` is the bytes and files left for a zip inside the batch, and None for the batch's own."""
        if depth > MAX_DEPTH:
            raise TooLarge(f"zips are nested more than {MAX_DEPTH} deep.")
        with zipfile.ZipFile(path) as archive:
            members = [(member, _parts(member)) for member in archive.infolist() if not member.is_dir()]
            members = [(member, inner) for member, inner in members if inner and not _is_junk(inner)]
            size = sum(member.file_size for member, _ in members)  # zipfile never reads past what is declared
            if room is not None:
                room[0], room[1] = room[0] - size, room[1] - len(members)
                if min(room) < 0:
                    raise TooLarge("it is too large. If it holds a whole class's work, grade it by itself.")
            self._count(size, len(members))
            for member, inner in members:
                stored = self.work / uuid4().hex
                if member.file_size > MAX_FILE:
                    yield File(parts + inner, problem=TOO_LARGE)
                    continue
                try:
                    with archive.open(member) as source, open(stored, "xb") as target:
                        shutil.copyfileobj(source, target)
                except BROKEN_ZIP as error:
                    _raise_if_system_error(error)
                    yield File(parts + inner, problem=f"It could not be unzipped: {error}")
                else:
                    yield from self.file(stored, parts + inner, depth, room)


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & UTF8_FLAG and member.create_system == UNIX:
        name = name.encode("cp437").decode(errors="replace")  # a Mac writes UTF-8, and does not say so
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _is_junk(parts: tuple[str, ...]) -> bool:
    return any(part[0] == "." or part in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini") for part in parts)


def collect(source: Path, work: Path, skip: Path | None = None) -> list[File]:
    """Every file in `source` but those under `skip`. Zips are unpacked into `work`."""
    unpacker, files = _Unpacker(work), []
    if source.is_dir():
        for path in sorted(source.rglob("*")):
            parts = path.relative_to(source).parts
            is_skipped = skip and path.resolve().is_relative_to(skip.resolve())
            if path.is_dir() or _is_junk(parts) or is_skipped:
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
            _raise_if_system_error(error)
            raise ValueError(f"{source.name} could not be opened as a zip: {error}") from None
    else:
        files = unpacker.file(source, (source.name,), 0)
    if not files:
        raise ValueError(f"There are no submissions in {source}.")
    # One student's own folder or zip, taken out of a download, still says whose it is.
    own = (source.resolve().name,) if readings(source.resolve().name) and files[0].stored != source else ()
    files = [replace(file, parts=tuple(map(_composed, own + file.parts))) for file in files]
    return _with_hand_ins(files, _composed(source.resolve().name))


def seed_of(files: list[File]) -> int:
    """The same for the same files, and impossible for any one student to know in advance."""
    digests = [sha256(file.stored.read_bytes()).digest() for file in files if file.stored]
    return 1 + int.from_bytes(sha256(b"".join(sorted(digests))).digest()[:4])


@contextmanager
def unpacked(source: Path, skip: Path | None = None) -> Iterator[list[File]]:
    with tempfile.TemporaryDirectory(prefix="orbitlab-") as work:
        yield collect(source, Path(work), skip)


def printable(text: str) -> str:
    return "".join(character if character.isprintable() or character == "\n" else "?" for character in text)


def _with_hand_ins(files: list[File], source: str) -> list[File]:
    """Each file that a manifest lists is given its zip. A manifest is nobody's work, and is never kept."""
    by_path = grouped(files, lambda file: file.parts)
    becomes: dict[File, File | None] = {}
    for file in files:
        if file.parts[-1] != manifest.FILE or not file.stored:
            continue
        folder, listed = file.parts[:-1], manifest.read(file.stored)
        paths = [tuple(name.split("/")) for name in listed.files] if listed else []
        members = [member for path in paths for member in by_path.get(folder + path, []) if member not in becomes]
        if not listed or not members:
            becomes[file] = File(file.parts, problem="It is damaged, or the sheets that it lists are missing.")
            continue
        hand_in = HandIn(_as_a_zip(folder or (source,)), listed)
        becomes[file] = None
        for member in members:
            becomes[member] = replace(member, parts=hand_in.parts + member.parts[len(folder) :], hand_in=hand_in)
    return [new for file in files if (new := becomes.get(file, file))]


def _as_a_zip(parts: tuple[str, ...]) -> tuple[str, ...]:
    """One that has been unzipped, as some browsers do unasked, is taken for the zip that it was."""
    return parts if parts[-1].lower().endswith(".zip") else (*parts, manifest.ZIP)


def _composed(name: str) -> str:
    """A Mac keeps a letter and its accent apart."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
