"""Reads a whole course, from a handout or a folder, so that any damage is found before anything is copied."""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from pathlib import Path

from .course_files import FILES, is_portable
from .editions import is_as_built
from .places import CHECKS


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except Exception:  # zipfile, each of its decompressors and json all have errors of their own
        raise ValueError(
            f"This course is damaged: {name} is missing or cannot be read. Nothing was changed. "
            "Download it again, or ask your instructor for a new copy."
        ) from None


def course_in(handout: Path) -> Traversable:
    """The course's folder in a handout. It may have been unzipped, as some browsers do unasked."""
    if (handout / CHECKS).is_file():
        return handout.resolve()
    if not handout.exists():
        raise FileNotFoundError(f'There is no "{handout}" here. Move it into this folder, or give its path in quotes.')
    with reporting_damage(handout.name):
        for folder in zipfile.Path(handout).iterdir() if zipfile.is_zipfile(handout) else ():
            if (folder / CHECKS).is_file() and re.fullmatch(r"\w[\w .-]*", folder.name):
                return folder
    raise ValueError(
        f'"{handout}" is not a handout, or is damaged. Nothing was changed. '
        "Download the handout.zip that your instructor gave you, and give its name."
    )


def read_files(folder: Traversable, names: Iterable[str]) -> dict[str, bytes]:
    """The pictures and data beside a folder's notebooks."""
    files = {}
    for name in filter(is_portable, names):
        with reporting_damage(f"{FILES}/{name}"):
            files[name] = (folder / FILES / name).read_bytes()
    return files


def read_notebook(course: Traversable, path: str) -> str:
    with reporting_damage(path):
        text = without_outputs((course / path).read_text(encoding="utf-8"))
        notebook = json.loads(text.encode())
        if notebook["nbformat"] < 4 or not isinstance(notebook["metadata"], dict):
            raise ValueError
        is_as_built(notebook)  # which reads every cell's text, and the edition
    return text


def without_outputs(text: str) -> str:
    """A notebook as students get it. Its outputs would spoil the predictions, and the build's hashes cover answers."""
    notebook = json.loads(text)
    for name in ("run", "outputs"):
        notebook["metadata"].get("orbitlab", {}).pop(name, None)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
