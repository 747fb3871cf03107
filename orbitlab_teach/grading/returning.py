"""feedback.zip, with each page named so that Canvas or Moodle gives it to its student."""

import json
import re
import zipfile
from collections import Counter
from io import BytesIO
from pathlib import Path

from _orbitlab_base.files import replacing
from _orbitlab_base.shell import KERNEL

from ..places import PageId
from .facts import Facts, Submission
from .feedback import Pages, page_of
from .flags import Todo
from .gradebook import Gradebook
from .grouping import grouped
from .handles import Worksheets
from .lms_names import ANON
from .papers import Paper
from .term import Term

NO_NUMBER = "feedback.zip has no page, since the LMS could not deliver it.", "Send the one in feedback/ yourself."
ANOTHER_DOWNLOAD = (
    "feedback.zip has no page, since this came in another Moodle download, whose numbers could reach others.",
    "If it is the same assignment, add --gradebook with its worksheet.",
)


def _handed_in_for(facts: Facts, sheets: list[PageId]) -> list[Submission]:
    submissions = sorted(facts.submissions.values(), key=lambda each: each.id)
    return [each for each in submissions if set(each.sheets) & set(sheets) or not each.sheets]


def downloads_to_answer(
    facts: Facts, sheets: list[PageId], batch: list[Submission], book: Gradebook | None
) -> list[str]:
    """The Moodle downloads that feedback.zip goes back to. `batch` is the work that has just been graded, if any.

    A folder's number is a group's in one assignment and a person's in another, so a zip may serve only one.
    Nothing but the worksheet shows that two downloads are from the same assignment.
    """
    folders = [each for each in _handed_in_for(facts, sheets) if each.lms == "moodle"]
    rows = Worksheets(book.listings if book else [])
    if listed := {each.downloads[-1] for each in folders if rows.rows_for(each)[0]}:
        return sorted(listed)
    just_graded = [each for each in batch if each.lms == "moodle" and set(each.sheets) & set(sheets)]
    if facts.policy.downloads and sheets == facts.policy.latest and not just_graded:
        return facts.policy.downloads
    sizes = Counter(each.downloads[-1] for each in just_graded or folders)
    return [largest for largest, _ in sizes.most_common(1)]


def write_zip(path: Path, term: Term, pages: Pages) -> list[Todo]:
    """Returns those who are left out."""
    policy = term.policy
    submissions, left_out = _handed_in_for(term.facts, policy.latest), []
    is_for_an_lms = any(each.lms for each in submissions)
    papers_of = grouped(term.all_papers, lambda paper: paper.person)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for author, own in grouped(submissions, lambda each: term.people.author[each.id]).items():
            reachable = [each for each in own if each.lms != "moodle" or set(each.downloads) & set(policy.downloads)]
            name = _name_in_the_lms(reachable) if is_for_an_lms else Path(page_of(author.name)).name
            if not name:
                left_out.append(Todo(*(NO_NUMBER if reachable else ANOTHER_DOWNLOAD), (author.name,)))
                continue
            papers = _papers_for(own, papers_of[author], policy.latest)
            is_notebook = name.endswith(".ipynb")
            page = pages.page(papers, "feedback_in_notebook" if is_notebook else "feedback", asked=policy.latest)
            content = _as_notebook(page) if is_notebook else page.encode(errors="replace")
            archive.writestr(name, _as_zip(content) if name.endswith(".zip") else content)
    return left_out


def _papers_for(files: list[Submission], papers: list[Paper], sheets: list[PageId]) -> list[Paper]:
    """Those on the page that answers these files. Under a group's name, it holds nothing of the uploader's own."""
    latest = max(files, key=lambda each: each.attachment)
    if not latest.attachment or latest.name == ANON or papers[0].student.startswith(latest.name):
        return [paper for paper in papers if paper.sheet in sheets or any(f.submission in files for f in paper.files)]
    shown = [each.id for each in files if each.name == latest.name]
    return [paper.only(shown) for paper in papers if any(each.submission.id in shown for each in paper.files)]


def _name_in_the_lms(files: list[Submission]) -> str:
    """That of the page which answers these files, or "" if the LMS could not deliver it."""
    latest = max(files, key=lambda each: (each.attachment, bool(each.lms), each.id), default=None)
    if latest and latest.attachment:
        # Canvas takes the first two numbers for the user and a file of their latest submission. It then shows the
        # page under that file's name, so a page that answers a notebook has to be one, and likewise a zip.
        name = re.sub(r"[^a-z]", "", latest.name.lower()) or "student"
        ending = Path(latest.parts[latest.depth]).suffix.lower()
        suffix = ending if ending in (".ipynb", ".zip") else ".html"
        return f"{name}_{latest.lms_id}_{latest.attachment}_feedback{suffix}"
    if latest and latest.lms == "moodle" and latest.lms_id:
        # Moodle reads the number as it wrote it in the download: for group work, that is the group's.
        name = re.sub(r"[_/\\]", " ", latest.name).lstrip(".~")
        return f"{name}_{latest.lms_id}_assignsubmission_file/feedback.html"
    return ""


def _as_zip(page: str | bytes) -> bytes:
    with zipfile.ZipFile(data := BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("feedback.html"), page)
    return data.getvalue()


def _as_notebook(html: str) -> str:
    shown = {"text/html": html, "text/plain": "Your feedback"}
    cell: dict[str, object] = {
        "cell_type": "code",
        "source": f"# Your feedback\nfrom IPython.display import HTML\nHTML({html!r})",  # so that Run shows it again
        "execution_count": None,
        "metadata": {"jupyter": {"source_hidden": True}},
        "outputs": [{"output_type": "display_data", "data": shown, "metadata": {}}],
    }
    return json.dumps({"cells": [cell], "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 4})
