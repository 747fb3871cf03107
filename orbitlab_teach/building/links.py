"""Stops the build at a link or a picture that would lead nowhere in a student's copy."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from _orbitlab_base import validation

from ..course_files import FILES
from .source import Errors, Source, SourceCell, SourceError

MARKDOWN = MarkdownIt().use(dollarmath_plugin, double_inline=True)
ON_THE_WEB = re.compile(r"(https?|ftp|mailto|data|doi|tel):|//", re.I)
IN_HTML = re.compile(r"""\b(?:src|href)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
WITH_A_SPACE = re.compile(rf"\]\(({FILES}/[^)]* [^)]*)\)")  # which Markdown does not take for a link at all


def check_links(source: Source, files: Iterable[str], errors: Errors) -> None:
    in_files = [PurePosixPath(FILES, name) for name in files]
    known = {str(path) for file in in_files for path in [file, *file.parents]}
    known |= {f"{name}{ending}" for name in source.available for ending in (".md", ".sheet.md")}
    known |= {f"{page.id}.ipynb" for page in source.pages}
    for page in source.pages:
        for cell in (cell for cell in page.cells + page.sheet if not cell.is_code):
            with errors.gathered():
                errors.found += _dead_links(cell, known)


def _dead_links(cell: SourceCell, known: set[str]) -> Iterator[SourceError]:
    for target in _targets(MARKDOWN.parse(cell.text), cell):
        path = unquote(re.split("[#?]", target)[0]).removeprefix("./").rstrip("/")
        path = re.sub(r"^\.\./(notebooks|exercises)/(?=.*\.ipynb)", "", path)
        if path and path not in known and not ON_THE_WEB.match(target):
            yield SourceError(_place(cell, target), _advice(path, known))


def _targets(tokens: list[Token], cell: SourceCell) -> Iterator[str]:
    for token in tokens:
        yield from (str(token.attrs[name]) for name in ("src", "href") if name in token.attrs)
        if token.type in ("html_block", "html_inline"):
            yield from map("".join, IN_HTML.findall(re.sub("(?s)<!--.*?-->", "", token.content)))
        if token.type == "text" and (spaced := WITH_A_SPACE.search(token.content)):
            advice = f"A link cannot hold a space. Write it as {spaced[1].replace(' ', '%20')}"
            raise SourceError(_place(cell, spaced[1]), advice)
        yield from _targets(token.children or [], cell)


def _place(cell: SourceCell, target: str) -> str:
    return cell.place(max(cell.text.find(target), cell.text.find(unquote(target)), 0))


def _advice(path: str, known: set[str]) -> str:
    if path.startswith("attachment:"):
        return f"This pasted picture was not saved. Put it in course/{FILES}/, and link to it as {FILES}/NAME."
    name = re.split(r"[/\\]", path)[-1]
    if close := validation.nearest(path, known, 0.8) or validation.nearest(f"{FILES}/{name}", known, 0.85):
        return f'There is no "{path}". Did you mean "{close}"?'
    return f'There is no "{path}". Put the file in course/{FILES}/, and link to it as "{FILES}/{name}".'
