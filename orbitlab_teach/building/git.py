"""Runs git, in a clone or in the history of an instructor's course."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from ..places import has_source

# Beside course/. It is not .git, so that no `git push` finds it, and the instructor's own is safe.
HISTORY = ".history"

# The history needs no setting up, and the user's settings, such as signing and hooks, do not apply to it.
OWN_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_DEFAULT_HASH": "sha1",  # as in the clone, whose files are compared with it by their hashes
    "GIT_AUTHOR_NAME": "update",
    "GIT_AUTHOR_EMAIL": "update@localhost",
    "GIT_COMMITTER_NAME": "update",
    "GIT_COMMITTER_EMAIL": "update@localhost",
}


@dataclass(frozen=True)
class Git:
    folder: Path
    settings: dict[str, str] = field(default_factory=dict)

    def attempt(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        if not shutil.which("git"):
            raise ValueError("This needs git. Install it from https://git-scm.com, and open a new terminal.")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        return subprocess.run(["git", *arguments], cwd=self.folder, env=inherited | self.settings, capture_output=True)

    def succeeds(self, *arguments: str) -> bool:
        return self.attempt(*arguments).returncode == 0

    def __call__(self, *arguments: str) -> str:
        done = self.attempt(*arguments)
        if done.returncode:
            raise failure(done)
        return done.stdout.decode(errors="replace").rstrip()


def failure(done: subprocess.CompletedProcess[bytes]) -> ValueError:
    return ValueError(f"`git {done.args[1]}` failed, and said:\n{done.stderr.decode(errors='replace').strip()}")


def is_a_clone(folder: Path) -> bool:
    return has_source(folder) and (folder / ".git").exists() and (folder / "pyproject.toml").exists()


def history_of(root: Path) -> Git:
    """A repository of course/ alone, with no remote. It is made if there is none."""
    folder = root / HISTORY
    Git(root, OWN_SETTINGS)("init", "--bare", HISTORY)
    (folder / ".gitignore").write_bytes(b"*\n")  # for any repository that the course is kept in
    (folder / "info").mkdir(exist_ok=True)
    (folder / "info" / "attributes").write_bytes(b"* text=auto\n")  # Windows' line endings are no change
    history = Git(root / "course", OWN_SETTINGS | {"GIT_DIR": str(folder)})
    history("config", "core.bare", "false")
    history("config", "core.worktree", "../course")
    return history
