"""`orbitlab new`."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from ..checks.subject import Subject
from ..places import SETTINGS, has_source
from .built import build_command
from .git import Git, is_a_clone
from .stored import stored_notebooks

ORIGIN = ".copied-from"  # in course/: the clone's commit, from which `orbitlab update` begins


def new(folder: Path, subject: Subject) -> None:
    """Copy the source, and the built notebooks too, so that the first build need not run them all."""
    clones = [place for place in (Path.cwd(), subject.material) if has_source(place)]
    if not clones:
        raise ValueError("The course's source is not part of an install. Run this command at the top of a clone.")
    clone = clones[0]
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists already, and was left as it is. Choose a new folder.")
    refuse_a_folder_in(clone, folder)
    shutil.copytree(clone / "course", folder / "course", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for path, stored in stored_notebooks(clone).items():
        if stored:
            (folder / path).parent.mkdir(exist_ok=True)
            shutil.copyfile(clone / path, folder / path)
    name = re.sub(r"[^\w .-]+", "-", folder.resolve().name).strip("-. ") or "my-course"
    settings = folder / "course" / SETTINGS
    text = re.sub(r"^name = .*", f'name = "{name}"', settings.read_text(encoding="utf-8"), count=1, flags=re.M)
    settings.write_text(text, encoding="utf-8")
    if is_a_clone(clone):
        with suppress(ValueError):  # without git, the first update works it out
            (folder / "course" / ORIGIN).write_text(Git(clone)("rev-parse", "HEAD"), encoding="utf-8")
    print(f"Your own course is in {folder}. Edit the files in its course/ folder, and run `{build_command(folder)}`.")


def refuse_a_folder_in(clone: Path, folder: Path) -> None:
    if folder.resolve().is_relative_to(clone.resolve()):
        raise ValueError(
            f"{folder} is inside the clone, from where git could publish your questions and their answers. "
            f"Keep your course outside it, as in {clone.resolve().parent / folder.resolve().name}."
        )
