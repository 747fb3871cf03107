"""Writing files safely."""

import os
import re
from pathlib import Path
from uuid import uuid4


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one move, so that a failure leaves the old one and never half of the new."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f'There is no folder "{path.parent}" to put {path.name} in.')
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        draft.write_bytes(data)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula, a number or a date. `from_cell` undoes this."""
    safe = text[:1].isalpha() and text == text.strip() and text.upper() not in ("TRUE", "FALSE")
    safe = safe and not re.fullmatch(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]?\d+", text, re.I)
    if safe or not text or re.fullmatch(r"#[0-9a-fA-F]+|\([\d.]+(, [\d.e-]+)+\)", text):
        return text
    return f"'{text}'" if text != text.rstrip() or text.endswith("'") else f"'{text}"


def from_cell(cell: str) -> str:
    if not cell.startswith("'"):
        return cell
    return next((text for text in (cell[1:-1], cell[1:]) if as_cell(text) == cell), cell)
