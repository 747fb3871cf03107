"""Reads course/files/, and works out which pages each file goes with."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from ..course_files import FILES, is_portable
from ..pasting import PASTED
from ..places import PageId
from .source import Source, SourceError

MOST_BYTES, MOST_FILES = 200_000_000, 2000
FOR_MARKERS = re.compile(r"=== BEGIN (?:SOLUTION|MARK SCHEME) ===.*?=== END", re.S)
LITTER = re.compile(r"\..*|~\$.*|__pycache__|Thumbs\.db|desktop\.ini")  # what other programs leave in a folder


def read_files(root: Path) -> dict[str, bytes]:
    """By their paths in the folder."""
    folder, paths, size = root / "course" / FILES, {}, 0
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if not path.is_file() or any(map(LITTER.fullmatch, name.parts)):
            continue
        if not is_portable(name.as_posix()):
            raise SourceError(
                f"course/{FILES}/{name}", 'Rename it. On Windows no name can hold any of \\ < > : " | ? *'
            )
        paths[name.as_posix()] = path
        size += path.stat().st_size
        if size > MOST_BYTES or len(paths) > MOST_FILES:
            most = f"{MOST_BYTES // 10**6} MB and {MOST_FILES:,} files"
            raise SourceError(f"course/{FILES}", f"It can hold {most}. Put larger data on the web, and link to it.")
    return {name: path.read_bytes() for name, path in sorted(paths.items())}


def pages_naming(files: Iterable[str], source: Source) -> dict[str, list[PageId]]:
    """For each file, the pages that give its name or, if none does, that of its nearest folder.

    A page that is not listed counts too, since it may be the draft of an exam. No page has a file that only a model
    answer names, or a pasted picture whose link has been deleted.
    """
    ids = {page.name: page.id for page in source.pages}
    texts: dict[PageId, str] = defaultdict(str)
    model_answers = ""
    for path in sorted(source.folder.glob("*.md")):
        name, text = path.stem.removesuffix(".sheet"), unquote(path.read_text(encoding="utf-8", errors="replace"))
        texts[ids.get(name, PageId(name))] += FOR_MARKERS.sub("", text)
        model_answers += "\n".join(FOR_MARKERS.findall(text))

    def naming(name: str) -> list[PageId]:
        return [page for page, text in texts.items() if _mentions(text, name)]

    found = {}
    for file in map(PurePosixPath, files):
        pages = naming(file.name)
        is_private = not pages and (PASTED.fullmatch(file.name) or _mentions(model_answers, file.name))
        for folder in () if is_private else file.parents[:-1]:
            pages = pages or naming(f"{FILES}/{folder}")
        if pages or is_private:
            found[str(file)] = pages
    return found


def _mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text))
