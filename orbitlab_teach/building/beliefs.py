"""The setting by which a course collects its students' first tries, and what their notebooks then say."""

import re

from _orbitlab_base import validation

from ..checks.beliefs import NOTED, NOTICE
from ..places import SETTINGS
from .notebooks import PlannedCell
from .source import Source, SourceError

SETTING = "collect_beliefs"
HOW_TO_HAND_IN = """\
**To hand this in,** save it, and run `from {package} import hand_in; hand_in("{topic}")` in a new cell. \
Hand in the zip that this makes."""


def are_collected(source: Source) -> bool:
    settings = source.settings
    tables = [table for table in settings.values() if isinstance(table, dict)]
    name = validation.nearest(SETTING, [name for table in [settings, *tables] for name in table], likeness=0.8)
    if name and not isinstance(settings.get(SETTING), bool):
        line = source.settings_text.count("\n", 0, source.settings_text.find(name)) + 1
        cure = f"Write {SETTING} = true, or false, above the first line that is in [brackets]."
        raise SourceError(f"course/{SETTINGS}, line {line}", cure)
    return settings.get(SETTING, False)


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
