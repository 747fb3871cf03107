"""The pictures in a notebook: those pasted into its prose, and those that its cells drew."""

import re
from base64 import b64decode
from contextlib import suppress
from html import unescape
from typing import Any
from urllib.parse import unquote

from ..checks.written import DIAGRAM
from ..course_files import digest_of

FOLDER = "figures"
MOST, MAX_BYTES = 20, 3_000_000  # of the drawn ones
# How each kind begins. None can hold a script.
KINDS = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "webp": rb"(?s)RIFF....WEBP"}
PASTED = re.compile(rf"!\[(?P<alt>[^\[\]\n]*)\]\({FOLDER}/(?P<name>[0-9a-f]{{16}}\.(?:{'|'.join(KINDS)}))\)")
DATA = re.compile(r"(data:[\w/+.-]*;base64,)[\w+/=%]+")
EMBEDDED = re.compile(
    r"!\[(?P<alt>[^\[\]\n]*)\]\( *<?(?P<address>(?:attachment|data):(?:[^()<>\"]|\([^()]*\))*+)>? *(?:\"[^\"]*\")?\)"
    rf"|(?P<tag><(?i:img)\b[^<>]*>)|{DATA.pattern}"
)


def picture_name(data: bytes) -> str:
    """The name of its file, or "" if it is no kind of picture that can be shown."""
    kind = next((kind for kind, start in KINDS.items() if re.match(start, data)), "")
    return f"{digest_of(data)}.{kind}" if kind else ""


def take_pictures(text: str, attachments: Any, pictures: dict[str, bytes]) -> str:
    """A cell's text with each pasted picture in the form of PASTED. The pictures are added to `pictures`."""

    def replaced(found: re.Match[str]) -> str:
        alt, address = found["alt"] or "", found["address"] or found[0]
        if tag := found["tag"]:
            alt, address = _attribute("alt", tag), _attribute("src", tag)
        data = b"" if DIAGRAM.match(found[0]) else _picture_at(address.strip(), attachments)
        if not (name := picture_name(data)):
            return DATA.sub(r"\1…", found[0])  # megabytes of base64 would tell a marker nothing
        pictures[name] = data
        return f"![{' '.join(re.sub(r'[][]', ' ', alt).split())}]({FOLDER}/{name})"

    return EMBEDDED.sub(replaced, text) if "attachment:" in text or "data:" in text else text


def _attribute(name: str, tag: str) -> str:
    found = re.search(rf"""\s{name} *= *("[^"]*"|'[^']*'|[^\s>]+)""", tag, re.I)
    return unescape(found[1].strip("\"'")) if found else ""


def _picture_at(address: str, attachments: Any) -> bytes:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        if address.startswith("data:"):
            return b64decode(unquote(address.partition(",")[2]) + "==")
        name = address.removeprefix("attachment:")
        forms = attachments.get(name) or attachments[unquote(name)]
        return max((b64decode("".join(form)) for kind, form in forms.items() if "image/" in kind), key=picture_name)
    return b""


def drawn_by(cells: list[Any]) -> dict[str, bytes]:
    """By name. If there are too many, the last are kept, since those show the result."""
    figures = {}
    for cell in cells:
        with suppress(ValueError, TypeError, AttributeError):
            for output in cell.get("outputs", []):
                for kind in KINDS:
                    data = b64decode("".join(output.get("data", {}).get(f"image/{kind}", "")))
                    if len(data) <= MAX_BYTES and (name := picture_name(data)):
                        figures[name] = data
    return dict(list(figures.items())[-MOST:])
