"""Keeps a sandbox's last changes in files, so that they outlast the kernel."""

import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ...system import System
from ...systems.storage import save
from ..options import Options
from .film import Instant
from .opening import load_for_sandbox, opened

FOLDER = "sandbox_history"  # beside the notebook. It is not hidden, so that backups have it.
MOST_KEPT = 30


class Drafts:
    """Those of one cell."""

    def __init__(self, cell_id: str) -> None:
        self.folder = Path.cwd() / FOLDER
        self.prefix = sha256(cell_id.encode()).hexdigest()[:8]
        self.earlier = self._files()  # from before this kernel

    def _files(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob(f"{self.prefix}-*.csv"))

    def keep(self, system: System) -> None:
        with suppress(OSError, ValueError):  # the sandbox works in a folder that cannot be written
            self.folder.mkdir(exist_ok=True)
            save(system, self.folder / f"{self.prefix}-{time.time_ns()}.csv")
            for old in set(self._files()[:-MOST_KEPT]) - set(self.earlier):  # Undo may still lead to those
                old.unlink()

    def take_earlier(self) -> tuple[Instant, Options] | None:
        """The latest that has not been taken yet."""
        while self.earlier:
            with suppress(OSError, ValueError):
                return opened(load_for_sandbox(str(self.earlier.pop())))
        return None
