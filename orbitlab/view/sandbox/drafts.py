"""Keeps what was last built in each cell's sandbox, so that it outlasts the kernel."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ...system import System
from ...systems.storage import save
from ..options import Options
from .film import Instant
from .opening import load_for_sandbox, opened

FOLDER = Path(".ipynb_checkpoints")  # which Jupyter hides, and git is commonly told to ignore


def _path(cell_id: str) -> Path:
    return FOLDER / f"sandbox-{sha256(cell_id.encode()).hexdigest()[:16]}.csv"


def keep_draft(cell_id: str, system: System) -> None:
    with suppress(OSError, ValueError):  # the sandbox works in a folder that cannot be written
        FOLDER.mkdir(exist_ok=True)
        save(system, _path(cell_id))


def last_draft(cell_id: str) -> tuple[Instant, Options] | None:
    with suppress(OSError, ValueError):
        return opened(load_for_sandbox(str(_path(cell_id))))
    return None
