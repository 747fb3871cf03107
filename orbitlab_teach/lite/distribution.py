"""Reads a Pyodide distribution: the official one, or a folder."""

import json
import re
import urllib.request
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_PYTHON_VERSION, PYODIDE_VERSION

from _orbitlab_base.files import write_whole

LOCK = "pyodide-lock.json"
SECONDS = 60  # without a byte, before a download is given up


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Distribution:
    def __init__(self, folder: Path | None, cache: Path) -> None:
        """With no folder, the official one's files are downloaded into the cache, as they are needed."""
        self.is_official, self.folder = folder is None, folder or cache / f"pyodide-{PYODIDE_VERSION}"
        try:
            lock = json.loads(self.read(LOCK))
            self.info, self.packages = lock["info"], lock["packages"]
            python = self.info["python"]
        except (json.JSONDecodeError, LookupError, TypeError):
            raise ValueError(f"{self.folder / LOCK} is damaged. Delete it, and get a fresh copy.") from None
        if not python.startswith(f"{PYODIDE_PYTHON_VERSION}."):
            raise ValueError(f"{self.folder} has Python {python}. JupyterLite needs Pyodide {PYODIDE_VERSION}.")

    def read(self, name: str) -> bytes:
        path = self.folder / name
        if not path.is_file():
            if not self.is_official:
                raise ValueError(f"{self.folder} has no {name}. Give the folder of Pyodide's full distribution.")
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(path, _download(f"{PYODIDE_CDN_URL}/{name}"))
        return path.read_bytes()

    def file_of(self, package: dict[str, Any]) -> bytes:
        content = self.read(package["file_name"])
        if sha256(content).hexdigest() != package["sha256"]:
            raise ValueError(f"{self.folder / package['file_name']} is damaged. Delete it, and get a fresh copy.")
        return content

    def providers(self) -> dict[str, str]:
        """The package that has each module."""
        return {module: name for name, package in self.packages.items() for module in package["imports"]}

    def with_dependencies(self, names: Iterable[str]) -> set[str]:
        found, waiting = set(), list(names)
        while waiting:
            if (name := canonical(waiting.pop())) not in found:
                if name not in self.packages:
                    raise ValueError(f"{self.folder} has no {name}. Give the folder of Pyodide's full distribution.")
                found.add(name)
                waiting += self.packages[name]["depends"]
        return found


def _download(address: str) -> bytes:
    try:
        with urllib.request.urlopen(address, timeout=SECONDS) as reply:
            return reply.read()
    except OSError as error:
        raise ValueError(
            f"{address} could not be downloaded: {error}. Try again, or unpack the full distribution of "
            f"Pyodide {PYODIDE_VERSION} and give its folder with --pyodide."
        ) from None
