"""Draws a lesson's diagrams when it is built, so that students get the picture and none of its code."""

import ast
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from html import escape, unescape
from io import BytesIO
from pathlib import Path

from nbformat import NotebookNode

from ..checks.programs import Runner
from ..html import render
from .source import SourceCell, SourceError, blamed_on

WIDTH = 620  # in the notebook, at most
SHARPNESS = 2  # pixels in the picture for each on the page
FOLDER = "diagrams"  # in the online edition
RAW = "https://raw.githubusercontent.com/{repository}/main/{path}"
STORED = re.compile(r'<img src="attachment:(?P<file>[^"]+)" width="\d+" alt="(?P<description>[^"]*)">')


@dataclass(frozen=True)
class Diagram:
    file: str  # the name of its picture, among its cell's attachments
    description: str

    def html(self, address: str, width: int = WIDTH, css_class: str = "") -> str:
        # Jinja writes quotes in another way, and a change to a notebook's text would make it a new edition.
        return render("diagram", address=address, width=width, css_class=css_class, escaped=escape(self.description))


def diagram_in(text: str) -> Diagram | None:
    """The one that a built notebook's cell shows, if any."""
    stored = STORED.fullmatch(text)
    return Diagram(stored["file"], unescape(stored["description"])) if stored else None


def as_markdown(cell: SourceCell, common: dict[str, str]) -> str:
    """Its picture is attached under a name that changes whenever its code does."""
    with blamed_on(cell.place()):
        description = ast.get_docstring(cell.parsed())
    if not description:
        raise SourceError(cell.place(), 'Begin a diagram with its description in words, between """ and """.')
    shared = [text for file, text in common.items() if re.search(rf"\b{Path(file).stem}\b", cell.text)]
    name = sha256("".join([cell.text, *shared]).encode()).hexdigest()[:12]
    diagram = Diagram(f"{name}.png", " ".join(description.split()))
    return diagram.html(f"attachment:{diagram.file}")


def linked(text: str, repository: str) -> str:
    """A cell's text for the online edition, with its picture taken from GitHub, since Colab shows no attachments."""
    diagram = diagram_in(text)
    return diagram.html(RAW.format(repository=repository, path=f"{FOLDER}/{diagram.file}")) if diagram else text


def attach(cell: NotebookNode, origin: SourceCell, common: dict[str, str], earlier: Iterable[NotebookNode]) -> None:
    """Give a notebook's cell its picture, from an earlier notebook if one has it."""
    diagram = diagram_in(cell.source)
    assert diagram
    name = diagram.file
    stored = [
        old["attachments"] for notebook in earlier for old in notebook.cells if name in old.get("attachments", ())
    ]
    cell["attachments"] = stored[0] if stored else {name: {"image/png": b64encode(drawn(origin, common)).decode()}}


def drawn(cell: SourceCell, common: dict[str, str]) -> bytes:
    """A PNG with no background, so that it suits a light page and a dark one."""
    import matplotlib.pyplot as plt
    from PIL import Image

    plt.switch_backend("agg")
    with blamed_on(cell.place()):
        Runner(common).run(cell.file, [(cell.line, cell.text)])
        if not plt.get_fignums():
            raise ValueError("This diagram draws nothing. Make a figure with pyplot.")
        figure, full, small = plt.gcf(), BytesIO(), BytesIO()
        figure.savefig(full, dpi=SHARPNESS * WIDTH / figure.get_figwidth(), transparent=True)
    plt.close("all")
    Image.open(full).quantize(64, Image.Quantize.FASTOCTREE).save(small, "png", optimize=True)
    return small.getvalue()
