"""Keeps the pictures that an author pastes into a lesson. A notebook attaches them to cells, which Markdown cannot."""

import re
from base64 import b64decode
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from _orbitlab_base.files import write_if_changed

from .course_files import FILES

PASTED = re.compile(r".*-[0-9a-f]{8}\.\w+")  # the name that each is given
LINK = re.compile(r"""(?<=[("'])attachment:([^\s)"']+)""")
SUFFIXES = {"image/jpeg": "jpg", "image/svg+xml": "svg"}  # any other is named as its type is


def keep_pictures(notebook: dict[str, Any], source: Path) -> None:
    """Move a notebook's pictures into files/, beside the Markdown `source` that it is being saved as."""
    cells = [cell for cell in notebook.get("cells", []) if cell.get("cell_type") == "markdown"]
    anywhere = {name: forms for cell in cells for name, forms in cell.get("attachments", {}).items()}
    for cell in cells:
        attached = anywhere | cell.pop("attachments", {})  # a link may have been moved from another cell
        cell["source"] = _linked_to_files("".join(cell["source"]), attached, source)


def _linked_to_files(text: str, attached: dict[str, dict[str, str]], source: Path) -> str:
    def link(found: re.Match[str]) -> str:
        forms = attached.get(found[1]) or attached.get(unquote(found[1]), {})
        kinds = [kind for kind in forms if kind.startswith("image/")]
        return _write(kinds[0], "".join(forms[kinds[0]]), source) if kinds else found[0]

    return LINK.sub(link, text)


def _write(kind: str, content: str, source: Path) -> str:
    """Its name follows from its content, since the browser sends the same attachment with every save."""
    is_text = content.lstrip().startswith("<")  # as an SVG may be
    picture = content.encode() if is_text else b64decode("".join(content.split()), validate=True)
    suffix = SUFFIXES.get(kind, kind.removeprefix("image/"))
    name = re.sub(r"[^\w.-]", "_", f"{source.stem}-{sha256(picture).hexdigest()[:8]}.{suffix}")
    (source.parent / FILES).mkdir(exist_ok=True)
    write_if_changed(source.parent / FILES / name, picture)
    return f"{FILES}/{name}"
