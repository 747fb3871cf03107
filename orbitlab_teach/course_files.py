"""An author's pictures and data, which every notebook finds in a folder named files beside it."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from pathlib import Path

from _orbitlab_base.files import write_if_changed

FILES = "files"


def digest_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def is_portable(path: str) -> bool:
    """Does it stay inside its folder, with names that Windows can hold too?"""
    return all(re.fullmatch(r'[^.\\<>:"|?*][^\\<>:"|?*]*', part) for part in path.split("/"))


def put_files(folder: Path, files: dict[str, bytes], earlier: dict[str, str] | None = None) -> list[str]:
    """Bring the files beside a folder's notebooks up to date, and say which had to be set aside.

    `earlier` has the digests of those that were put there last time. Any other content is somebody's work, and is kept.
    """
    earlier, remarks = earlier or {}, []
    for name in filter(is_portable, [*files, *(earlier.keys() - files.keys())]):
        path = folder / FILES / name
        if path.is_file() and (content := path.read_bytes()) != files.get(name):
            if digest_of(content) == earlier.get(name):
                path.unlink()
            elif name in files:
                kept = path.rename(_unused_name(path))
                remarks.append(f"{folder.name}/{FILES}/{name} was changed. Your version is kept as {kept.name}.")
        if name in files:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_if_changed(path, files[name])
    return remarks


def _unused_name(path: Path) -> Path:
    return next(name for name in names_beside(path, "_yours") if not name.exists())


def names_beside(path: Path, ending: str) -> Iterator[Path]:
    """Such as notes_new.txt, notes_new2.txt and so on, without end."""
    for k in count(1):
        yield path.with_stem(f"{path.stem}{ending}{k if k > 1 else ''}")
