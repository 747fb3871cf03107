"""`orbitlab new`."""

import re
import shutil
from pathlib import Path

from ..checks.subject import Subject
from ..editions import is_as_built
from ..places import SETTINGS, has_source
from .built import build_command
from .stored import FOLDERS, stored_notebooks


def new(folder: Path, subject: Subject) -> None:
    """Copy the source, and the built notebooks too, so that the first build need not run them all."""
    clones = [place for place in (Path.cwd(), subject.material) if has_source(place)]
    if not clones:
        raise ValueError("The course's source is not part of an install. Run this command at the top of a clone.")
    clone = clones[0]
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists already, and was left as it is. Choose a new folder.")
    if any(folder.resolve().is_relative_to(clone.resolve() / part) for part in ("course", *FOLDERS)):
        raise ValueError(f"{folder} is inside what would be copied. Choose a folder outside the clone.")
    shutil.copytree(clone / "course", folder / "course", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for path, stored in stored_notebooks(clone).items():
        if stored and is_as_built(stored):
            (folder / path).parent.mkdir(exist_ok=True)
            shutil.copyfile(clone / path, folder / path)
    name = re.sub(r"[^\w .-]+", "-", folder.resolve().name).strip("-. ") or "my-course"
    settings = folder / "course" / SETTINGS
    text = re.sub(r"^name = .*", f'name = "{name}"', settings.read_text(encoding="utf-8"), count=1, flags=re.M)
    settings.write_text(text, encoding="utf-8")
    print(f"Your own course is in {folder}. Edit the files in its course/ folder, and run `{build_command(folder)}`.")
