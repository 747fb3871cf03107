"""feedback.zip, with each page named so that Canvas or Moodle gives it to its student."""

import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from ..._helpers.files import replacing
from ..._helpers.shell import KERNEL
from . import reports
from .intake import File
from .lms_names import is_a_group
from .marks import Marks
from .papers import Paper


def write_zip(path: Path, papers: list[Paper], marks: Marks) -> list[str]:
    """Returns a remark on any student who is left out."""
    pages, left_out = defaultdict(list), []
    for paper in papers:
        names = _names(paper)
        for name in names:
            pages[name].append(paper)
        if not names:
            left_out.append(paper.file.student)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, own in pages.items():
            if name.endswith(".ipynb"):
                archive.writestr(name, _as_notebook(reports.feedback(own, marks, "feedback_on_sheets")))
            else:
                archive.writestr(name, reports.feedback(own, marks).encode(errors="replace"))
    if not left_out:
        return []
    return [f"feedback.zip has no page for {', '.join(left_out)}, since the LMS could not tell whose it is."]


def _names(paper: Paper) -> list[str]:
    if attachments := [(number, file) for file in paper.handed_in if (number := _attachment(file))]:
        # Canvas takes the first two numbers for the user and a file of their latest submission. It then shows the
        # page under that file's name, so a page that answers a notebook has to be one.
        number, file = max(attachments, key=lambda pair: pair[0])
        name = re.sub(r"[^a-z]", "", file.student.lower()) or "student"
        suffix = ".ipynb" if file.parts[file.depth].lower().endswith(".ipynb") else ".html"
        return [f"{name}_{file.lms_id}_{number}_feedback{suffix}"] if file.lms_id.isdecimal() else []
    file = paper.handed_in[-1]
    if file.lms == "moodle":
        # A group's number could be some other participant's. Only the worksheet tells its members.
        own = [] if is_a_group(file.student) or not file.lms_id else [file.lms_id]
        name = re.sub(r"[_/\\]", " ", file.student).lstrip(".~")
        return [f"{name}_{number}_assignsubmission_file/feedback.html" for number in file.recipients.split() or own]
    return [] if file.lms else [Path(reports.page_of(paper.file.student)).name]


def _attachment(file: File) -> int:
    found = re.search(rf"_{re.escape(file.lms_id)}_(\d+)_", file.parts[file.depth]) if file.lms == "canvas" else None
    return int(found[1]) if found else 0


def _as_notebook(html: str) -> str:
    html = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    shown = {"text/html": html, "text/plain": "Your feedback"}
    cell: dict[str, object] = {
        "cell_type": "code",
        "source": f"# Your feedback\nfrom IPython.display import HTML\nHTML({html!r})",  # so that Run shows it again
        "execution_count": None,
        "metadata": {"jupyter": {"source_hidden": True}},
        "outputs": [{"output_type": "display_data", "data": shown, "metadata": {}}],
    }
    return json.dumps({"cells": [cell], "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 4})
