"""A student's Markdown, as a marker sees it."""

import re
from html import unescape

import pytest

from orbitlab_teach.checks.written import find_prose
from orbitlab_teach.grading.prose import rendered
from tests.tools import built_in

NAME = "0123456789abcdef.png"


def html(text):
    return str(rendered(text, lambda name: f"../pictures/{name}"))


def test_formulas_tables_and_code_are_set():
    page = html("$\\frac{a}{b}$\n\n$$\nx\n- y^2\n$$\n\n| a |\n|---|\n| 1 |\n\n```python\nx = '$a$'\n```")
    assert '<math display="inline">' in page and "<mfrac>" in page and '<math display="block">' in page
    assert "<td>1</td>" in page and "x = '$a$'" in page


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) <https://example.org> ![a](https://example.org/a.png)",
        f"![a](figures/../{NAME}) ![a](figures/{NAME}?x) ![a](figures/0123456789abcdef.svg)",
        r"$\text{<script>alert(1)</script>}$ $\text{&#x3c;img src=x&#x3e;}$ $\unicode{x3c}img$",
        r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$ $\class{a}{x}$",
        r'$\color{red" onclick="alert(1)}x$ $\hspace{1em" onclick="alert(1)}$ $\colorbox{url(a)}{x}$',
    ],
)
def test_nothing_that_a_student_writes_can_run_load_or_link(text):
    tags = " ".join(re.findall(r"<[^>]*>", html(text)))
    assert not re.search(r"<(?!/?(p|code|m[a-z]+)[ >])|href|src| style|class|onclick|url", tags)


@pytest.mark.parametrize("text", ["$5 and $6", "$x^$", r"$\left( x$", r"$\phantom{x}$", "| a |\n|---|\n| 1 | 2 |"])
def test_what_cannot_be_set_is_shown_as_it_was_typed(text):
    assert unescape(re.sub(r"<[^>]*>", "", html(text))).strip() == text


def test_no_words_are_lost_beside_a_formula():
    assert "<mn>7</mn>" in html("$50% + 7$") and " is so\nand " in html("$$a$$ is so\nand $$b$$")


def test_a_pasted_picture_is_shown_from_its_address():
    assert f'<img src="../pictures/{NAME}" alt="a &quot;b&quot;">' in html(f'![a "b"](figures/{NAME})')


def test_a_price_does_not_open_the_formula_after_it():
    assert html("$5 and $6, so $x$").startswith("<p>$5 and $6, so <math")


def test_aligned_equations_have_a_row_each():
    assert html(r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$").count("<mtr>") == 2


def test_a_number_typed_beside_the_sheets_own_comment_is_no_written_answer():
    sheet = built_in().sheets["05_first_orbit"]
    cells = [(True, "g_on_mars = 3.7  # replace the dots with a number in m/s², right to within 2%")]
    assert find_prose(cells, [""], sheet.questions, [sheet]) == ({"written": ""}, "", "")
