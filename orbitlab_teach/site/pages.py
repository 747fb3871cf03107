"""A notebook that has been run, as a page of MyST Markdown."""

import ast
import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from nbconvert.filters.ansi import ansi2html
from nbformat import NotebookNode
from PIL import Image

from _orbitlab_base.shell import WIDGET

from ..building.diagrams import SHARPNESS, diagram_in
from ..building.notebooks import WRITE_HERE
from ..checks.predictions import PREDICTION
from ..checks.sketches.asking import SKETCH
from ..course_files import digest_of
from ..html import render
from ..ipython_cells import parse
from ..places import PageId
from .recording import RECORDED

LITE = "lite"  # the folder of the browser edition
LINK = re.compile(r"\]\((?:\.\./(\w+)/)?(\w+)\.ipynb(?=[#)])")
ANCHOR = re.compile(r"(\]\((?:\w+\.md)?#)([^)]*)")
NEED_A_KERNEL = ("check", "checked", "predict", "sketch", "my_progress")  # of these, a page shows only the questions


class Picture(NamedTuple):
    address: str
    width: int
    height: int


def page_name(path: str) -> str:
    folder, stem = Path(path).parent.name, Path(path).stem
    if folder == "exercises":
        return f"sheet_{stem}"
    return "index" if PageId(stem).number == 0 else stem


def as_markdown(notebook: NotebookNode, path: str, *, pictures: Path, notice: str) -> str:
    """Its pictures are written into `pictures`. `notice` is HTML that says where the notebook can be run."""
    blocks = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            blocks.append(_prose(cell, Path(path).parent.name, pictures))
        elif cell.cell_type == "code":
            is_shown = not _is_only_for_a_kernel(cell.source)
            blocks += [_fenced("python", cell.source)] if is_shown else []
            blocks += [_output(output, pictures, only_predictions=not is_shown) for output in cell.outputs]
    title, _, rest = blocks[0].partition("\n")
    return "\n\n".join(filter(None, [title, _raw(notice), rest, *blocks[1:]])) + "\n"


def unlink(notebook: NotebookNode, pages: list[PageId]) -> None:
    """Leave only the words of each link to one of these pages."""
    link = re.compile(rf"\[([^\]]*)\]\((?:\.\./\w+/)?(?:{'|'.join(pages)})\.ipynb[^)]*\)")
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.metadata["site"] = link.sub(r"\1", cell.metadata.get("site", cell.source))


def lite_link(path: str) -> str:
    return f"{LITE}/notebooks/index.html?path={path}"


def install_page(install: str, clone_from: str, lite: str) -> str:
    how = render("site_install", install=install, clone_from=clone_from, lite=lite)
    return f"# Install the course\n\n{_raw(how)}\n"


def _is_only_for_a_kernel(source: str) -> bool:
    """Does this cell do no more than import and call functions that do nothing on a page?"""
    try:
        statements = parse(source)
    except SyntaxError:
        return False
    return bool(statements) and all(map(_needs_a_kernel, statements))


def _needs_a_kernel(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom(names=[ast.alias(name)]):
            return name in NEED_A_KERNEL
        case ast.Expr(ast.Call(ast.Name(name))) | ast.Assign(value=ast.Call(ast.Name(name))):
            return name in NEED_A_KERNEL
    return False


def _prose(cell: NotebookNode, folder: str, pictures: Path) -> str:
    if cell.source == WRITE_HERE:
        return ""
    if diagram := diagram_in(cell.source):
        picture = _save_picture(_without_margins(b64decode(cell.attachments[diagram.file]["image/png"])), pictures)
        return diagram.html(picture.address, picture.width // SHARPNESS, css_class="diagram")

    def link(found: re.Match[str]) -> str:
        return f"]({page_name(f'{found[1] or folder}/{found[2]}')}.md"

    def anchor(found: re.Match[str]) -> str:
        """From JupyterLab's name for a heading to MyST's."""
        return found[1] + re.sub(r"[^\w-]", "", found[2].lower())

    return ANCHOR.sub(anchor, LINK.sub(link, cell.metadata.get("site", cell.source)))


def _without_margins(png: bytes) -> bytes:
    """So that a phone has to shrink a diagram's labels less."""
    image, cropped = Image.open(BytesIO(png)), BytesIO()
    image.crop(image.convert("RGBA").getbbox()).save(cropped, "png")
    return cropped.getvalue()


def _output(output: NotebookNode, pictures: Path, only_predictions: bool) -> str:
    data = output.get("data", {})
    html = data.get("text/html", "")
    if PREDICTION in output.get("metadata", {}):
        return _raw(render("site_prediction", prediction=html))
    if sketch := output.get("metadata", {}).get(SKETCH):
        poster = _save_picture(b64decode(data["image/png"]), pictures)
        shown = {"recorded": data[RECORDED], "picture": poster, "description": data["text/plain"]}
        return _raw(render("site_sketch", **shown, **sketch))
    if only_predictions or output.get("name") == "stderr" or WIDGET in data:
        return ""
    if RECORDED in data or "image/png" in data:
        picture = _save_picture(b64decode(data["image/png"]), pictures) if "image/png" in data else None
        facts = {"picture": picture, "still": html, "description": data.get("text/plain", "")}
        return _raw(render("site_picture", recorded=data.get(RECORDED), **facts))
    if html:
        return _raw(html)
    text = output.get("text") or data.get("text/plain", "")
    return _raw(render("site_text", html=ansi2html(text.rstrip()))) if text.strip() else ""


def _save_picture(png: bytes, folder: Path) -> Picture:
    name = f"{digest_of(png)}.png"
    (folder / name).write_bytes(png)
    return Picture(f"{folder.name}/{name}", *Image.open(BytesIO(png)).size)


def _fenced(kind: str, text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{kind}\n{text}\n{fence}"


def _raw(html: str) -> str:
    return _fenced("{raw} html", html)
