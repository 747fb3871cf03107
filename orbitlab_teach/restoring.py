"""Puts the work in a backup or a handin.zip back into a copy of the course. It replaces no other work."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources.abc import Traversable
from itertools import chain
from pathlib import Path

from _orbitlab_base.browser import is_only_on_the_site
from _orbitlab_base.files import write_whole

from .checks import logbook
from .course_files import is_portable, names_beside
from .editions import text_digest
from .grading import manifest
from .grading.intake import ONE_STUDENT, TooLarge
from .places import LOGBOOK, in_brief
from .working_copy import is_untouched

MOST_BYTES, MOST_FILES = ONE_STUDENT


def restore(source: Path, copy: Path) -> list[str]:
    """Say what was done. The zip may have been unzipped, as some browsers do unasked."""
    files, remarks, restored = _read(source), [], []
    entries = files.pop(LOGBOOK, b"")
    for name, content in files.items():
        if path := _place_for(content, copy / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
            restored.append(path.relative_to(copy).as_posix())
            if path != copy / name:
                remarks.append(f"You have other work in {name}, so that is kept. The zip's is {path.name}.")
    if logbook.merge(entries, copy):
        restored.append("your picks and sketches")
    return [f"Restored {in_brief(restored)}." if restored else "All of that work is here already.", *remarks]


def _read(source: Path) -> dict[str, bytes]:
    """All of it, by its path in a copy, so that any damage is found before anything is written."""
    if not source.exists():
        raise FileNotFoundError(f'There is no "{source}" here. Move it into this folder, or give its path in quotes.')
    not_ours = f'"{source.name}" is not a handin.zip or a backup from this course, or is damaged. Nothing was changed.'
    try:
        top = source if source.is_dir() else _opened(source)
        if not (top / manifest.FILE).is_file():
            raise zipfile.BadZipFile
        files = {name.removeprefix(f"{manifest.REST}/"): file for name, file in _files_in(top)}
        del files[manifest.FILE]
        return {name: file.read_bytes() for name, file in files.items() if is_portable(name) or name == LOGBOOK}
    except (PermissionError, TooLarge):
        raise
    except Exception:  # zipfile and each of its decompressors have errors of their own
        raise ValueError(not_ours) from None


def _opened(source: Path) -> Traversable:
    archive = zipfile.ZipFile(source)
    members = archive.infolist()
    if len(members) > MOST_FILES or sum(member.file_size for member in members) > MOST_BYTES:
        raise TooLarge(f"{source.name} passes the limit of {MOST_BYTES // 10**6} MB or {MOST_FILES:,} files.")
    return zipfile.Path(archive)


def _files_in(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _files_in(entry, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def _place_for(content: bytes, usual: Path) -> Path | None:
    """Where a file should go, or None if it is here already."""
    for path in chain([usual], names_beside(usual, "_restored")):
        if not path.exists():
            return path
        if path.is_file():
            if _is_the_same(path.read_bytes(), content):
                return None
            if is_only_on_the_site(path) or is_untouched(path):
                return path
    return None


def _is_the_same(here: bytes, in_the_zip: bytes) -> bool:
    """Notebooks may differ in their outputs."""
    with suppress(ValueError, LookupError, TypeError):
        return text_digest(json.loads(here)) == text_digest(json.loads(in_the_zip))
    return here == in_the_zip
