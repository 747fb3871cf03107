"""A Sphinx extension that draws each formula into its page, so that a reader needs no font and no other host."""

from typing import Any
from xml.etree.ElementTree import fromstring, tostring

import ziamath
from docutils.nodes import SkipNode

from ..cache import Entry
from ..html import render

SIZE = 17  # pixels, beside text of 16
PAIRS = [("{", "}"), (r"\begin", r"\end"), (r"\left", r"\right")]


def _laid_out(latex: str, inline: bool) -> bytes:
    ziamath.config.precision = 2
    formula = ziamath.Latex(latex, size=SIZE, inline=inline, color="currentColor")
    picture = formula.svgxml()
    picture.attrib.pop("xmlns", None)  # HTML needs none, and with one every tag would be read back with a prefix
    picture.attrib |= {"role": "img", "aria-label": latex, "style": f"vertical-align: {formula.getyofst() - 1:.1f}px"}
    return tostring(picture)


def _drawn(translator: Any, latex: str, inline: bool) -> str:
    entry = Entry("formula", ziamath.__version__, latex, inline)
    picture = fromstring(entry.read_or_make(lambda: _laid_out(latex, inline)))
    outlined = vars(translator).setdefault("glyphs", set())
    # Each glyph's outline is given just once on a page, and outside any formula that could be hidden.
    for glyph in picture.findall("symbol"):
        picture.remove(glyph)
        if glyph.get("id") not in outlined:
            outlined.add(glyph.get("id"))
            translator.body.insert(0, render("site_glyph", outline=tostring(glyph, "unicode")))
    return tostring(picture, "unicode")


def _side_by_side(latex: str) -> list[str]:
    """The formulas that share a line, so that a narrow page can stack them."""
    parts = latex.split(r"\qquad")
    are_whole = all(part.count(opening) == part.count(closing) for part in parts for opening, closing in PAIRS)
    return [part.strip() for part in parts if part.strip()] if are_whole else [latex]


def _visit_inline(translator: Any, node: Any) -> None:
    picture = _drawn(translator, node.astext(), inline=True)
    translator.body.append(render("site_formula", pictures=[picture], inline=True))
    raise SkipNode


def _visit_block(translator: Any, node: Any) -> None:
    pictures = [_drawn(translator, part, inline=False) for part in _side_by_side(node.astext())]
    translator.body.append(render("site_formula", pictures=pictures, inline=False))
    raise SkipNode


def setup(app: Any) -> None:
    app.add_html_math_renderer("drawn", (_visit_inline, None), (_visit_block, None))
