"""A Sphinx extension that finds a picture whose address has %20 or the like in it, as JupyterLab does."""

from urllib.parse import unquote

from docutils import nodes
from sphinx.application import Sphinx

from ..course_files import FILES


def _unquote(app: Sphinx, page: nodes.document) -> None:
    for picture in page.findall(nodes.image):
        if picture["uri"].removeprefix("./").startswith(f"{FILES}/"):
            picture["uri"] = unquote(picture["uri"])


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _unquote, priority=100)  # before Sphinx looks for the files
