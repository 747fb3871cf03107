"""A Sphinx extension that lists each passage of each page, for search.js to look through.

Sphinx's own search knows no phrases and leads only to a page. It and Pagefind both fetch their excerpts, which a
page that is opened from a disk may not do.
"""

import json
import re
from copy import copy
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag

from ..cache import Entry

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
PASSAGES = ", ".join([*HEADINGS, "p", "tr", "label", "pre.output", "pre .line"])
# What is folded away is a hint or an answer. The rest are the site's own words, or no words at all.
UNSEARCHED = "details, figure, .notice, .veil, .beliefs"


def passages_in(page: BeautifulSoup) -> list[dict[str, Any]]:
    """Each is given an id in the page, for a result to lead to."""
    passages: list[dict[str, Any]] = []
    section, follows_a_prediction = "", False
    for element in page.select(f":is({PASSAGES}):not(:is({UNSEARCHED}, tr) *, {UNSEARCHED})"):
        if not (text := _text_of(element)):
            continue
        if element.name in HEADINGS:
            section, follows_a_prediction = text, False
        is_a_prediction = element.find_parent(class_="gate") is not None
        passages.append(
            {
                "id": element.attrs.setdefault("id", f"passage-{len(passages)}"),
                "section": section,
                "text": text,
                "terms": [text] if element.name in HEADINGS else [bold.get_text() for bold in element("strong")],
                "isCode": element.name == "pre" or element.find_parent("pre") is not None,
                "maySpoil": follows_a_prediction and not is_a_prediction,
            }
        )
        follows_a_prediction |= is_a_prediction
    return passages


def _text_of(element: Tag) -> str:
    element = copy(element)
    for link in element.select(".headerlink"):
        link.decompose()
    for formula in element.select(".formula svg"):
        latex = str(formula["aria-label"])
        formula.replace_with("[formula]" if re.search(r"[\\{^_]", latex) else latex)
    for cell in element.select(":is(td, th):not(:last-child)"):
        cell.append(" · ")
    return " ".join(element.get_text().split())


def _indexed(body: str) -> bytes:
    page = BeautifulSoup(body, "html.parser")
    return json.dumps([passages_in(page), str(page)]).encode()


def _spare_sphinx_its_own_index(app: Any, env: Any) -> None:
    for page in env.all_docs:
        env.metadata[page]["nosearch"] = ""


def setup(app: Any) -> None:
    pages = []

    def add_page(app: Any, name: str, template: str, context: dict[str, Any], doctree: Any) -> None:
        if doctree is not None:
            body = context["body"]
            passages, context["body"] = json.loads(Entry("search", body).read_or_make(lambda: _indexed(body)))
            pages.append({"file": f"{name}.html", "passages": passages})

    def write_pages(app: Any, error: Exception | None) -> None:
        listed = json.dumps(pages, ensure_ascii=False, separators=(",", ":"))
        Path(app.outdir, "searchindex.js").write_text(f"const PAGES = {listed};\n", encoding="utf-8")

    app.connect("env-updated", _spare_sphinx_its_own_index)
    app.connect("html-page-context", add_page)
    app.connect("build-finished", write_pages)
