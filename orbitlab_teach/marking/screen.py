"""The marking screen: where it opens, and what saving, Undo and Update do."""

import re
from secrets import token_hex
from typing import NamedTuple

from _orbitlab_base.html import number as as_text

from ..grading.attempts import Given
from ..grading.facts import LOOKED
from .desk import Desk
from .piles import Item, Pile, items_of

END = "end"  # stands for an item, on the page that follows a pile's last
CHANGED = "This work has just changed. Look at it afresh."
TAKEN = "Someone else has just marked this, or more work has joined it. Look, and press Enter to give your mark."


class Place(NamedTuple):
    """An item of a pile, or a student's page. With neither, it is the list of questions."""

    pile: str = ""
    item: str = ""
    student: str = ""


class Typed(NamedTuple):
    """What is in an item's boxes, with the state that it was shown in."""

    key: str
    state: str
    points: str
    comment: str = ""
    words: str = ""  # the comment without the rubric's lines


class Change(NamedTuple):
    """To one answer's mark."""

    key: str
    diagnosis: str
    before: Given
    after: Given


class Save(NamedTuple):
    """What one Undo takes back."""

    place: Place
    boxes: list[Typed]
    changes: list[Change]
    earlier: str  # the id of the save before it in the same tab, or ""


class Reply(NamedTuple):
    place: Place  # where to go
    said: str
    last_save: str  # the id of the tab's latest. Each tab holds its own, so that it undoes no other's marks.
    unsaved: tuple[Typed, ...] = ()  # to be put in the boxes, as if it had just been typed


class Refusal(ValueError):
    def __init__(self, reason: str, key: str = "") -> None:
        super().__init__(reason)
        self.key = key  # of the item whose boxes it is about


class Screen:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.saves: dict[str, Save] = {}  # by id

    def start(self) -> Place:
        """Where marking stopped, unless work has come in since. Then, the written question that is most pressing."""
        facts = self.desk.term.facts
        waiting = {key: pile for key, pile in self.desk.piles.items() if pile.done < len(pile.items)}
        written = [key for key in waiting if waiting[key].items[0].question]
        written.sort(key=lambda key: (not waiting[key].done, waiting[key].sheet not in facts.policy.latest))
        newest = max(facts.submissions, default=0)
        since = [(f"{mark.sheet}/{mark.part}", mark) for mark in facts.marks.values() if mark.id > newest]
        resumed = [key for key, mark in since[-1:] if key in written or (key in waiting and mark.by_diagnosis)]
        return self.settled(Place(next(iter(resumed + written), "")))

    def settled(self, place: Place) -> Place:
        """The same place if it is there, or else its pile's first answer that is not marked."""
        if not (pile := self.desk.piles.get(place.pile)):
            return Place(student=place.student)
        if place.item == END or self.item_at(place):
            return place
        return Place(place.pile, next((item for item in pile.items if not item.is_done), pile.items[0]).key)

    def unfinished_after(self, pile: Pile) -> Pile | None:
        """The next that has something to mark, going round if need be."""
        piles, k = list(self.desk.piles.values()), list(self.desk.piles).index(pile.key)
        return next((other for other in piles[k + 1 :] + piles[:k] if other.done < len(other.items)), None)

    def item_at(self, place: Place) -> Item | None:
        pile = self.desk.piles.get(place.pile)
        return next((item for item in pile.items if item.key == place.item), None) if pile else None

    def _items_at(self, place: Place) -> dict[str, Item]:
        """All that have boxes there."""
        items = [*item.members, item] if (item := self.item_at(place)) else []
        for paper in self.desk.students[place.student].papers if place.student in self.desk.students else []:
            items += [Item(LOOKED, [(paper, paper.best)]), *items_of(paper)]
        return {item.key: item for item in items}

    def save(self, place: Place, boxes: list[Typed], move_on: bool, last_save: str = "") -> Reply:
        with self.desk.current():
            items, main = self._items_at(place), self.item_at(place)
            was_done = bool(main and main.is_done)
            changes = [change for typed in boxes for change in _changes(items.get(typed.key), typed)]
            if main and move_on and not changes and not was_done:
                raise Refusal(f"Type the points, from 0 to {main.most:g}.", main.key)
            undoing = [Change(one.key, one.diagnosis, one.mark, given) for one, given in changes]
            self.desk.record(changes)
        if changes:
            earlier, last_save = last_save, token_hex(8)
            self.saves[last_save] = Save(place, boxes, undoing, earlier)
        said = f"Saved {_described(changes)}." if changes else "Nothing was changed."
        if not (main and move_on):
            self.desk.sort()
        elif main.is_done:
            place, said = self._moved_on(place, main, was_done, said)
        else:
            said += " It has no points yet."
        return Reply(place, said, last_save)

    def _moved_on(self, place: Place, item: Item, was_done: bool, said: str) -> tuple[Place, str]:
        """To the next that is not marked, going round if need be. A pile that was finished is gone through in order."""
        items = self.desk.piles[place.pile].items
        k = items.index(item)
        waiting = [other for other in items[k:] + items[:k] if not other.is_done]
        if following := waiting or (items[k + 1 :] if was_done else []):
            return Place(place.pile, following[0].key), said
        return Place(place.pile, END), f"{said} {self.update()}"

    def undo(self, last_save: str) -> Reply:
        if last_save not in self.saves:
            raise Refusal("There is no mark to take back.")
        place, boxes, changes, earlier = self.saves[last_save]
        with self.desk.current():
            ones = {(one.key, one.diagnosis): one for item in self._items_at(place).values() for one in _singly(item)}
            found = [(one, change) for change in changes if (one := ones.get((change.key, change.diagnosis)))]
            is_as_left = len(found) == len(changes) and all(one.mark == change.after for one, change in found)
            if is_as_left:
                self.desk.record([(one, change.before) for one, change in found])
        self.desk.sort()
        if not is_as_left:
            return Reply(place, "This has changed since you marked it, so it is left as it is.", earlier)
        said = f"Took back {_described([(one, change.after) for one, change in found])}."
        if len(changes) == 1 and changes[0].before.points is not None:
            said += f" That leaves {_described([(found[0][0], changes[0].before)])}."
        remarks, unsaved = self._give_back_comments(place, boxes)
        return Reply(place, " ".join([said, *remarks]), earlier, tuple(unsaved))

    def _give_back_comments(self, place: Place, boxes: list[Typed]) -> tuple[list[str], list[Typed]]:
        """What to say, and what to put in the boxes. The slip is usually in the points, not in the words."""
        marks = {key: item.mark for key, item in self._items_at(place).items()}
        remarks, unsaved = [], []
        for box in [box for box in boxes if box.words and box.key in marks]:
            mark = marks[box.key]
            if not mark.comment:
                unsaved.append(box._replace(points=as_text(mark.points), comment=box.words))
                remarks.append("Your comment is back in its box, and is not saved.")
            elif box.words not in mark.comment:
                remarks.append(f'The comment that was taken back was: "{box.words}"')
        return remarks, unsaved

    def update(self) -> str:
        try:
            self.desk.publish()
        except (ValueError, OSError) as error:
            return str(error)
        return " ".join(["The report, the tables and feedback.zip are up to date.", *self.desk.folder.last_remarks])


def _singly(item: Item) -> list[Item]:
    """An item for each of its answers, which gets the same rank of mark."""
    ones = [Item(item.part, [answer], item.diagnosis) for answer in item.answers]
    for one, member in zip(ones, item.members, strict=True):
        one.key = member.key
    return ones


def _changes(item: Item | None, typed: Typed) -> list[tuple[Item, Given]]:
    """A comment with no points keeps the points that there are. Emptying both boxes clears the mark."""
    if item is None:
        raise Refusal(CHANGED)
    text, comment = typed.points.strip(), typed.comment.strip()
    if text and not (re.fullmatch(r"\d*[.,]\d+|\d+[.,]?", text) and float(text.replace(",", ".")) <= item.most):
        raise Refusal(f'The points are a number from 0 to {item.most:g}, and not "{text}".', item.key)
    points = round(float(text.replace(",", ".")), 2) if text else None
    ones = _singly(item)
    given = [Given(one.mark.points if comment and not text else points, comment) for one in ones]
    changes = [(one, new) for one, new in zip(ones, given, strict=True) if new != one.mark]
    if changes and typed.state != item.state:
        raise Refusal(TAKEN, item.key)
    return changes


def _described(changes: list[tuple[Item, Given]]) -> str:
    item, given = changes[0]
    if len(changes) > 1:
        return f"the marks of {len(changes)} answers"
    if item.part == LOOKED:
        return "the tick" if given.points else "the clearing of the tick"
    if given.points is None:
        return "the comment" if given.comment else "the clearing of the mark"
    return f"{given.points:g} of {item.most:g}"
