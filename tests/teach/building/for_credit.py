"""The small course, with a picture, data, short questions and an exam. Whatever must not get out has "secret" in it."""

from io import BytesIO

from PIL import Image

from ..grading.handins import lay_out
from .small_course import FILES, SETTINGS, SHEET

QUESTIONS = """
## Weighing (4 points)

![A scale](files/photos/the%20scale.png)

```{code-cell} ipython3
@exercise(points=4, inputs=varied(factor=(2, 1, 9)))
def scaled_mass(factor):
    ### BEGIN SOLUTION
    return factor * sum(map(float, open("files/masses.csv")))
    ### END SOLUTION
```

## How far?

```{code-cell} ipython3
numeric_question(
    "how_far",
    "4.9031 * seconds**2",
    given={"seconds": (2, 9)},
    unit="m",
    wrong=[("9.8062 * seconds**2", "a secret half left out", "The secret advice.")],
    points=2,
)
```

## Which?

```{code-cell} ipython3
choice_question(
    "which_lands",
    [
        ("wrong", "The heavy stone.", "A secret reply."),
        ("right", "Both together.", "The secret reason."),
        ("wrong", "The light one.", "Another secret reply."),
    ],
    points=1,
)
```

## For practice

```{code-cell} ipython3
numeric_question("a_dozen", 12, within=0.5, wrong=[(13, "a baker's", "One too many.")], self_check=True)
```
"""
MIDTERM = """\
# Midterm

## A confidential depth

It is in [the table](files/depths.csv).

```{code-cell} ipython3
from orbitlab.checks import exercise, varied

@exercise(points=5, inputs=varied(share=(0.5, 0.1, 0.9)))
def confidential_depth(share):
    ### BEGIN SOLUTION
    return share * float(open("files/depths.csv").read().split()[1])  # the exam's secret
    ### END SOLUTION
```

## A confidential number

```{code-cell} ipython3
numeric_question("confidential_number", 7319.25, points=3)
```

## Say why (2 points)

=== BEGIN SOLUTION ===
The essay's secret.
=== END SOLUTION ===
"""


def picture():
    Image.new("RGB", (40, 30), "teal").save(data := BytesIO(), "png")
    return data.getvalue()


FOR_CREDIT = FILES | {
    "course.toml": 'exams = ["midterm"]\n' + SETTINGS,
    "falling.sheet.md": SHEET + QUESTIONS,
    "midterm.md": MIDTERM,
    "coasting.md": FILES["coasting.md"] + "\nSee [the speeds](files/speeds.csv).\n",
}
DATA = {
    "masses.csv": "3\n4\n",
    "depths.csv": "confidential\n80\n",
    "speeds.csv": "5\n",
    "photos/the scale.png": picture(),
}


def write(root, file="", old="", new=""):
    """Write the source, with one change."""
    assert not file or old in FOR_CREDIT[file]
    lay_out(
        root / "course", {name: text.replace(old, new) if name == file else text for name, text in FOR_CREDIT.items()}
    )
    lay_out(root / "course/files", DATA)
    return root
