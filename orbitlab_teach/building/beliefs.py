"""What students' notebooks say in a course that collects their first tries."""

import re

from ..checks.beliefs import NOTED, NOTICE
from .notebooks import PlannedCell

HOW_TO_HAND_IN = """\
**To hand this in,** save it, and run `from {package} import hand_in; hand_in("{topic}")` in a new cell. \
Hand in the zip that this makes."""


def add_notice(cells: list[PlannedCell]) -> None:
    """At the top of a notebook in which anything is noted."""
    if any(cell.is_code and NOTED.search(cell.blank) for cell in cells):
        title = re.compile(r"\A.*")
        notice = rf"\g<0><notebook>\n\n> {NOTICE}\n</notebook>"  # the website notes nothing
        top = cells[0]
        top.blank, top.solved = title.sub(notice, top.blank), title.sub(notice, top.solved)


def add_how_to_hand_in(cells: list[PlannedCell], package: str, topic: str) -> None:
    """In a sheet's closing cell."""
    how = HOW_TO_HAND_IN.format(package=package, topic=topic)
    cells[-1].rewrite(f"{cells[-1].blank}<notebook>\n\n{how}</notebook>")
