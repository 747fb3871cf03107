"""The student's working copy of the course."""

import json
import re
import zipfile
from contextlib import suppress
from importlib.resources.abc import Traversable
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from _orbitlab_base.files import write_whole
from _orbitlab_base.shell import WIDGET

from .checks.key import Key
from .course_files import FILES, names_beside, put_files
from .editions import edition, is_as_built, text_digest
from .places import CHECKS, STUDENT_FOLDERS, PageId, exam_folder, has_source
from .unpacking import course_in, read_files, read_notebook, reporting_damage, without_outputs

FOLDER = "orbitlab-course"
OWN_FOLDER = "my-work"  # inside a handout, so that unzipping a newer one over it cannot touch a student's work


def _page_of(path: Path) -> PageId:
    """A student's own 4_notes.ipynb is no lesson, since the build writes a number with two digits."""
    page = PageId(path.stem)
    return page if page == PageId.of(page.number, page.topic) else PageId()


def first_lesson(copy: Path) -> str:
    """The path of the opening notebook, in its latest edition, or ""."""
    paths = [path for path in copy.glob("notebooks/*.ipynb") if re.fullmatch(r"\w+", path.stem)]
    paths = [path for path in paths if _page_of(path).number == 0]
    return max(paths).relative_to(copy).as_posix() if paths else ""


def opening(copy: Path, course: Traversable | None) -> str:
    """The path of the notebook to open: an exam's if that is what was handed out, and otherwise the first."""
    key = _handout_key(course) if course else None
    return f"{exam_folder(key.exams[0])}/{key.exams[0]}.ipynb" if key and key.exams else first_lesson(copy)


def places(here: Path, material: Path, handout: Path | None = None) -> tuple[Traversable | None, Path]:
    """Where the course comes from, and where its working copy is. The first is None if there is nothing to copy."""
    near = (here, *here.parents[:2])
    copies = [folder for folder in near if folder.name == OWN_FOLDER and (folder / CHECKS).is_file()]
    if handout:
        course = course_in(handout)
        key = _handout_key(course)
        is_in_it = (here / OWN_FOLDER / CHECKS).is_file() or (here / CHECKS).is_file()
        top = here if is_in_it else here / (_folder_name(key) if key and key.exams else course.name)
        return course, copies[0] if copies else top / OWN_FOLDER
    for folder in [copy.parent for copy in copies] or [here, here.parent]:
        if (folder / CHECKS).is_file():  # an unzipped handout
            return folder, folder / OWN_FOLDER
        if (folder / OWN_FOLDER / CHECKS).is_file():
            return None, folder / OWN_FOLDER
        if has_source(folder) and not (folder / "pyproject.toml").exists():
            return None, folder  # an instructor's own source
    built_in, handed_out = working_copy(here), list(here.glob(f"*/{OWN_FOLDER}/{CHECKS}"))
    if len(handed_out) == 1 and all(map(is_untouched, built_in.glob("*/*.ipynb"))):  # --handout was left off
        return None, handed_out[0].parent
    return material, built_in


def _folder_name(key: Key) -> str:
    return re.sub(r"[^\w .-]|^\.+", "_", key.name)


def working_copy(here: Path) -> Path:
    """The working copy that `here` is in, or else the one under it."""
    for folder in (here, *here.parents):
        if folder.name == FOLDER and first_lesson(folder) and not (folder / "pyproject.toml").exists():
            return folder
    return here / FOLDER


def lay_out(copy: Path, course: Traversable) -> list[str]:
    """Bring a working copy up to date, and say what was done. No notebook that has been worked in is touched."""
    key, own_key = _handout_key(course), None
    what, folders = "the course", list(STUDENT_FOLDERS)
    if key and key.exams:
        what, folders, copy = "the exam", ["."], copy / exam_folder(key.exams[0])
    with suppress(ValueError):  # the copy's damaged checks are replaced
        own_key = _handout_key(copy)
    if key and own_key and key.edited < own_key.edited:
        return [f"This handout is older than your copy of {what}, in {copy}. That is left as it is."]
    originals, names = _notebook_paths(course, key), _file_paths(course, key)
    source = course if key and key.exams else course / STUDENT_FOLDERS[0]
    if key == own_key:  # it has been copied before, so its originals may have been tidied away
        originals = [path for path in originals if (course / path).is_file()]
        names = [name for name in names if (source / FILES / name).is_file()]
    texts = {copy / path: read_notebook(course, path) for path in originals}
    files = read_files(source, names)

    written, remarks = [], []
    for folder in folders:
        (copy / folder).mkdir(parents=True, exist_ok=True)
        remarks += put_files(copy / folder, files, own_key.files if own_key and key != own_key else {})
    existing = [path for folder in folders for path in (copy / folder).glob("*.ipynb")]
    unlisted = [path for path in existing if path not in texts]
    for usual, text in texts.items():
        renumbered = [old for old in unlisted if _is_renumbered(old, usual)]
        worked_in = [old for old in renumbered if not is_untouched(old)]
        if path := _place_for(json.loads(text), usual):
            write_whole(path, (text if path == usual else _renamed(text, usual.name, path.name)).encode())
            written.append(path)
            for kept in worked_in if path == usual else [usual]:
                name = kept.relative_to(copy).as_posix()
                remarks.append(f"You have worked in {name}, so it is kept. The new edition is {path.name}.")
        for old in set(renumbered) - set(worked_in):
            old.unlink()
    if key:
        write_whole(copy / CHECKS, (course / CHECKS).read_bytes())
    updated = sum(path in existing for path in written)
    counts = f"notebooks added: {len(written) - updated}, updated: {updated}"
    return [f"Your copy of {what} is in {copy} ({counts}).", *remarks]


def _handout_key(folder: Traversable) -> Key | None:
    """From the checks of a handout, or of a copy of one. The built-in course has none."""
    if not (folder / CHECKS).is_file():
        return None
    with reporting_damage(CHECKS), zipfile.ZipFile(BytesIO((folder / CHECKS).read_bytes())) as checks:
        key = Key.from_json(json.loads(checks.read("course.json")))
        for exercise in key.exercises.values():
            checks.read(exercise["recorded"])  # which tests its checksum
        return key


def _notebook_paths(course: Traversable, key: Key | None) -> list[str]:
    """A handout's are those in its key, since one that was unzipped over an older one holds that one's files too."""
    if key is None:
        paths = [f"{folder}/{name}" for folder in STUDENT_FOLDERS for name in _file_names(course / folder)]
        return [path for path in paths if path.endswith(".ipynb")]
    if key.exams:
        return [f"{page}.ipynb" for page in key.exams if re.fullmatch(r"\w+", page)]
    paths = [f"notebooks/{page}" for page in key.notebook_pages] + [f"exercises/{page}" for page in key.sheets]
    return [f"{path}.ipynb" for path in paths if re.fullmatch(r"\w+/\w+", path)]


def _file_paths(course: Traversable, key: Key | None) -> list[str]:
    """Those of its pictures and data."""
    if key:
        return list(key.files)
    folder = Path(str(course), STUDENT_FOLDERS[0], FILES)
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def _file_names(folder: Traversable) -> list[str]:
    return sorted(file.name for file in folder.iterdir())


def _is_renumbered(old: Path, new: Path) -> bool:
    before, now = _page_of(old), _page_of(new)
    both_have_numbers = before.number is not None and now.number is not None
    return both_have_numbers and before.topic == now.topic and old.parent == new.parent


def _renamed(text: str, name: str, new_name: str) -> str:
    """A sheet gives its own name, in the command that scores it."""
    notebook = json.loads(text.replace(f"orbitlab check {name}", f"orbitlab check {new_name}"))
    notebook["metadata"].setdefault("orbitlab", {})["placed"] = text_digest(notebook)
    return without_outputs(json.dumps(notebook))


def _place_for(new: dict[str, Any], usual: Path) -> Path | None:
    """Where a notebook should go, or None if the student has this edition already."""
    for path in chain([usual], names_beside(usual, "_new")):
        if not path.exists():
            return path
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # a damaged one is kept, like any work
            old = json.loads(path.read_bytes())
            if (edition(old) or text_digest(old)) == (edition(new) or text_digest(new)):
                return None
            if is_as_built(old):
                return path
    return None


def is_untouched(path: Path) -> bool:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        return is_as_built(json.loads(path.read_bytes()))
    return False


def drop_widgets(notebook: dict[str, Any]) -> None:
    """Leave each output's still in place of its widget, which would show an error once its kernel has gone."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
        if "outputs" in cell:  # a progress bar is nothing but its widget
            cell["outputs"] = [output for output in cell["outputs"] if output.get("data") != {}]
