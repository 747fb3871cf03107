"""The HTML for a place on the marking screen."""

import time
from collections import Counter
from urllib.parse import urlencode

from markupsafe import Markup

from ..building.notebooks import MarkingGuide
from ..grading.facts import LOOKED
from ..grading.feedback import as_data
from ..grading.papers import CHANGED, Paper
from ..grading.people import Person
from ..grading.prose import rendered
from ..html import render
from .guides import NO_SOURCE, guides, truth_of
from .piles import Item, Pile, alias, answers_to, digest, items_of
from .rubrics import Row, rubric
from .screen import Place, Screen


class Pages:
    def __init__(self, screen: Screen, token: str) -> None:
        self.screen, self.desk, self.token = screen, screen.desk, token
        self.guides = guides(self.desk.folder.course)
        self.shows_names = False  # on the page in hand

    def page(self, place: Place, shows_names: bool, status: str = "", is_trouble: bool = False) -> str:
        self.shows_names, asked, place = shows_names, place, self.screen.settled(place)
        helpers = {"alias": alias, "answers_to": answers_to, "items_of": items_of, "truth_of": truth_of, "Place": Place}
        return render(
            "marking_students" if place.student else "marking_pile",
            pages=self,
            desk=self.desk,
            asked=asked,
            place=place,
            pile=self.desk.piles.get(place.pile),
            item=self.screen.item_at(place),
            status=status,
            is_trouble=is_trouble,
            folder=digest(self.desk.folder.out.resolve()),
            **helpers,
        )

    def link(self, place: Place, names: bool | None = None) -> str:
        place = place if any(place) else Place("all")  # since the bare address is for where marking stopped
        query = place._asdict() | {"names": "1" if (self.shows_names if names is None else names) else ""}
        return "?" + urlencode({name: value for name, value in query.items() if value} | {"token": self.token})

    def name(self, person: Person) -> str:
        return person.name if self.shows_names else f"{'Group' if person.members else 'Student'} {alias(person)[:5]}"

    def picture(self, name: str) -> str:
        return as_data(name, self.desk.folder.ledger.picture(name))

    def prose(self, text: str) -> Markup:
        return rendered(text, self.picture)

    def when(self, seconds: float) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)) if seconds else "undated"

    def masked(self, text: str, paper: Paper) -> str:
        """A file's name often holds its author's."""
        for each in [] if self.shows_names else paper.files:
            text = text.replace(each.submission.label, "a file").replace(each.submission.parts[-1], "a file")
        return text

    def flags(self, paper: Paper) -> list[str]:
        flags = self.desk.flags.on(paper, self.shows_names) + [CHANGED] * paper.has_changed
        flags += [f"The author is not known. {paper.person.doubt}"] if paper.person.doubt else []
        flags += ["Nothing here could be graded. It is not a zero."] if paper.total is None else []
        return [self.masked(flag, paper) for flag in flags]

    def needs_a_look(self, papers: list[Paper]) -> bool:
        return any(paper.override is None and not paper.was_looked_at and self.flags(paper) for paper in papers)

    def looked(self, paper: Paper) -> Item:
        return Item(LOOKED, [(paper, paper.best)])

    def guide(self, item: Item) -> MarkingGuide:
        return self.guides.get((item.paper.sheet, item.part), MarkingGuide("" if self.guides else NO_SOURCE, ""))

    def question(self, item: Item) -> str:
        """As the student had it, if that was kept."""
        sheet = self.desk.folder.course.sheets.get(item.paper.sheet)
        today = sheet.questions.get(item.part) if sheet else None
        return next((each.text for each in (item.question, today) if each and each.text), "")

    def rubric(self, item: Item) -> list[Row]:
        return rubric(self.question(item), self.guide(item).scheme, item.most) if item.question else []

    def comments(self, pile: Pile, rows: list[Row]) -> list[str]:
        """The lines that have been typed for this question, the commonest first."""
        ticked = {level.comment for row in rows for level in row.levels}
        lines = Counter(line for item in pile.items for line in item.mark.comment.splitlines())
        return [line for line, _ in lines.most_common() if line.strip() and line not in ticked]
