"""Fills in what follows from the order of the lessons: their numbers, the links between them, and the contents."""

import re

from .source import Lesson, Source, SourceCell, SourceError

LINK = re.compile(r"\[([^\]]*)\]\((\w+?)(\.sheet)?\.md(#[^)]*)?\)")
NUMBER = re.compile(r"\b([Ll]esson|[Ss]heet)(s?) \{\{(\w+)\}\}|\{\{(\w+)\}\}")
CONTENTS = re.compile(r"\{\{contents (\w+)\}\}")


class References:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.lessons = {lesson.name: lesson for lesson in source.pages if not lesson.is_exam}
        self.notices: list[str] = []  # for the author: references that may no longer fit the course
        for lesson in source.lessons + source.projects:
            self._check_order(lesson)

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def _check_order(self, lesson: Lesson) -> None:
        for name in lesson.front_matter.get("builds_on", []):
            if name not in self.lessons or self.lessons[name].number > lesson.number:
                trouble = "now comes after it" if name in self.lessons else "is not in this course"
                self.notice(f"course/{lesson.name}.md and its sheet build on {name}, which {trouble}.")

    def filled(self, text: str, cell: SourceCell, folder: str = "notebooks") -> str:
        """`text` with its references filled in. It comes from `cell`, and goes into a notebook in `folder`."""
        if not cell.is_code:
            text = CONTENTS.sub(lambda match: self._contents(match, cell), text)
            text = LINK.sub(lambda match: self._link(match, cell, folder), text)
        return NUMBER.sub(lambda match: self._number(match, cell), text)

    def _left_out(self, name: str, match: re.Match[str], cell: SourceCell) -> None:
        notice = f"{cell.place_of(match[0])} mentions {name}, which is not in this course."
        self.notice(f"{notice} You may want to reword it.")

    def _link(self, match: re.Match[str], cell: SourceCell, folder: str) -> str:
        words, name, is_sheet, anchor = match.groups("")
        lesson = self.lessons.get(name)
        lacks_the_sheet = lesson and is_sheet and not lesson.sheet
        if lesson is None or lacks_the_sheet:
            self._left_out(name, match, cell)
            return words
        target = "exercises" if is_sheet or lesson.is_project else "notebooks"
        if anchor and target == "notebooks" and anchor not in _anchors(lesson):
            notice = f"{cell.place_of(match[0])} links to {anchor}, which is no heading in {name}."
            self.notice(f"{notice} Write the heading as it is there, with - for each space.")
        relative = "" if target == folder else f"../{target}/"
        return f"[{words}]({relative}{lesson.id}.ipynb{anchor})"

    def _number(self, match: re.Match[str], cell: SourceCell) -> str:
        word, plural, name = match[1], match[2], match[3] or match[4]
        if name in self.lessons:
            return match[0].replace(f"{{{{{name}}}}}", str(self.lessons[name].number))
        if not word:  # braces in a formula or an f-string
            return match[0]
        self._left_out(name, match, cell)
        article = "The" if word.istitle() else "the"
        return f"{article} {word.lower()}{plural} on {name.replace('_', ' ')} (not in this course)"

    def _contents(self, match: re.Match[str], cell: SourceCell) -> str:
        if match[1] == "projects":
            rows = [f"| {title_link(project)} | {_question(project)} |" for project in self.source.projects]
            return "\n".join(["| Project | The question |", "|:--|:--|", *rows]) if rows else ""
        if match[1] not in self.source.settings["parts"]:
            raise SourceError(cell.place(match.start()), f"course.toml has no part named {match[1]}.")
        lessons = [lesson for lesson in self.source.lessons if lesson.part == match[1]]
        rows = [f"| {title_link(lesson)} | {_question(lesson)} | {_sheet_link(lesson)} |" for lesson in lessons]
        return "\n".join(["| Lesson | The question | Exercises |", "|:--|:--|:--|", *rows]) if rows else ""

    def after(self, lesson: Lesson) -> Lesson | None:
        if lesson.number < 0:
            return None
        return next((other for other in self.source.lessons if other.number == lesson.number + 1), None)


def _anchors(lesson: Lesson) -> list[str]:
    """As JupyterLab names them."""
    return ["#" + re.sub("[`*]", "", heading).replace(" ", "-") for heading in lesson.headings]


def title_link(lesson: Lesson) -> str:
    return f"[{lesson.number}. {lesson.title}]({lesson.name}.md)"


def _sheet_link(lesson: Lesson) -> str:
    return f"[Sheet&nbsp;{lesson.number}]({lesson.name}.sheet.md)" if lesson.sheet else ""


def _question(lesson: Lesson) -> str:
    """For the contents: the one in the lesson's front matter, or else its opening line in bold."""
    opening = re.search(r"^\*\*(.+)\*\*$", (lesson.cells or lesson.sheet)[0].text, re.M)
    return lesson.front_matter.get("question") or (opening[1] if opening else "")
