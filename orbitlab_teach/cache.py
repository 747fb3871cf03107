"""Keeps the results of slow work in the user's cache folder, under a hash of all that each depends on."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from _orbitlab_base.files import write_whole
from _orbitlab_base.packages import PACKAGES

UNUSED_SECONDS = 30 * 24 * 3600  # after which an entry is deleted
LIBRARIES = ("numpy", "numba", "matplotlib")


def cache_folder() -> Path:
    return Path(os.environ.get("ORBITLAB_CACHE") or user_cache_path("orbitlab"))


@cache
def _software() -> str:
    """Changes with any of our own files, and with Python and the libraries that do the sums."""
    digest = sha256(repr([sys.version, *map(metadata.version, LIBRARIES)]).encode())
    for path in sorted(path for folder in PACKAGES for path in folder.rglob("*.*")):
        if "__pycache__" not in path.parts and path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()


class Entry:
    def __init__(self, *inputs: Any) -> None:
        """The inputs are whatever JSON can hold."""
        self.path = cache_folder() / "results" / sha256(json.dumps([_software(), inputs]).encode()).hexdigest()

    def read(self) -> bytes | None:
        with suppress(OSError):
            os.utime(self.path)
            return self.path.read_bytes()
        return None

    def write(self, content: bytes) -> None:
        with suppress(OSError):  # then the work is only done again
            _prepare(self.path.parent)
            write_whole(self.path, content)

    def read_or_make(self, make: Callable[[], bytes]) -> bytes:
        if (content := self.read()) is None:
            self.write(content := make())
        return content


@cache
def _prepare(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may hold an exam's results
    for path in folder.iterdir():
        if path.stat().st_mtime < time.time() - UNUSED_SECONDS:
            path.unlink()
