"""Looks for the edits that make an answer right."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, combinations, islice
from math import inf
from operator import attrgetter, eq
from time import perf_counter
from typing import Any

from _orbitlab_base.time_limits import cpu_time

from ..comparing import difference
from ..running import attempt, values_from
from ..trials import Exercise
from ..wording import Values, numbers
from .copying import Copy, Edit
from .source import Source

MOST_EDITS, MOST_PAIRS = 9000, 3000
BATCH = 300  # edits in one copy. Each error in a larger one takes longer to find its line.
MOST_MENDS = 3  # for one line
FEWEST_NUDGES = 3  # that raise no error. Fewer say too little about a value.


@dataclass
class Mend:
    edits: Sequence[Edit]
    method: int  # the right method that the mended answer follows
    doubt: float = 0  # the less that it looks like the undoing of the real slip, the more

    @property
    def lines(self) -> set[int]:
        return {line for edit in self.edits for line in edit.lines}


class Search:
    def __init__(
        self, exercise: Exercise, source: Source, *, failed: int, damages: bool, fuel: int, end: float
    ) -> None:
        """`failed` is a case that it gets wrong, `damages` whether it spoils an input, and `end` when to give up."""
        self.exercise, self.reference, self.source = exercise, exercise.reference(), source
        self.failed, self.damages, self.fuel, self.end = failed, damages, fuel, end
        self.order = [failed, *(k for k in range(len(self.reference.cases)) if k != failed)]
        self.gave: dict[Edit | None, Values] = {}  # with each edit or none, in the case that failed
        self.tried: list[Edit] = []
        self.next_look = 0.0  # at the CPU's clock, which takes as long to read as a quarter of an edit does to try

    def _is_late(self) -> bool:
        if perf_counter() > self.next_look:
            self.next_look = perf_counter() + self.end - cpu_time()
        return perf_counter() > self.next_look

    def singly(self, make_edits: Callable[[], list[Edit]], dearest: float = inf) -> list[Mend]:
        """Edits that cost more than `dearest` are not tried."""
        if self._is_late():
            return []
        edits = sorted((edit for edit in make_edits() if edit.cost <= dearest), key=attrgetter("cost"))[:MOST_EDITS]
        self.tried += edits
        found: list[Mend] = []
        for start in range(0, len(edits), BATCH):
            batch = edits[start : start + BATCH]
            self._add_mends(found, Copy(self.source, batch), ([edit] for edit in batch))
        return found

    def may_mend(self, nudges: list[list[Edit]]) -> list[bool]:
        """For each value, whether its nudges move every part of the result that is wrong. If in doubt, they do."""
        copy = Copy(self.source, chain(*nudges))
        yours = self._gives(copy, [])
        rights = [method[self.failed] for method in self.reference.methods]

        def moves_enough(edits: list[Edit]) -> bool:
            moved = [values for edit in edits if (values := self._gives(copy, [edit])) is not None]
            differences = (difference(self.exercise, _at_best(yours, right, moved), right) for right in rights)
            return len(moved) < FEWEST_NUDGES or not all(differences)

        return [yours is None or moves_enough(edits) for edits in nudges]

    def _gives(self, copy: Copy, edits: Sequence[Edit]) -> Values | None:
        """In the case that failed."""
        with suppress(Exception, SystemExit):
            answer = copy.answer(edits)
            copy.refuel(self.fuel)
            return values_from(self.exercise, answer, self.reference.cases[self.failed])
        return None

    def in_pairs(self) -> list[Mend]:
        """Of the edits tried so far: first one that helped, with any other, and then two of the likeliest."""
        if self._is_late():
            return []
        self._method_followed(Copy(self.source), [])
        right = _rounded(self.reference.methods[0][self.failed])
        closeness = {edit: _closeness(_rounded(values), right) for edit, values in self.gave.items()}
        helped = [edit for edit in self.tried if closeness.get(edit, 0) > closeness.get(None, 0)]
        helped = sorted(helped, key=lambda edit: -closeness[edit])[:3]
        others = self.tried[: MOST_PAIRS // 4] if helped else []
        plainest = [edit for edit in self.tried if edit.cost < 1.2 and edit in self.gave][:100]
        pairs = [(first, second) for first in helped for second in others]
        pairs += sorted(combinations(plainest, 2), key=lambda pair: pair[0].cost + pair[1].cost)
        copy = Copy(self.source, dict.fromkeys(helped + others + plainest))
        found: list[Mend] = []
        self._add_mends(found, copy, islice(_apart(pairs), MOST_PAIRS))
        return found

    def _add_mends(self, found: list[Mend], copy: Copy, choices: Iterable[Sequence[Edit]]) -> None:
        for edits in choices:
            if self._is_late():
                break
            alike = [other for other in found if other.edits[0].lines == edits[0].lines]
            if len(alike) < MOST_MENDS and (method := self._method_followed(copy, edits)) is not None:
                found.append(Mend(sorted(edits, key=_can_make_up_for_another), method))

    def _method_followed(self, copy: Copy, edits: Sequence[Edit]) -> int | None:
        """The right method that the edited answer follows on every input, if there is one."""
        methods = list(range(len(self.reference.methods)))
        try:
            answer = copy.answer(edits)
            for position, k in enumerate(self.order):
                copy.refuel(self.fuel)
                values = values_from(self.exercise, answer, self.reference.cases[k])
                if k == self.failed and len(edits) < 2:
                    self.gave[edits[0] if edits else None] = values
                methods = [m for m in methods if not difference(self.exercise, values, self.reference.methods[m][k])]
                if not methods:
                    self.order.insert(min(position, 1), self.order.pop(position))  # it may tell the next one too
                    return None
                if self._is_late():
                    return None
        except (Exception, SystemExit):
            return None
        return methods[0] if self._behaves(copy, answer) else None

    def _behaves(self, copy: Copy, answer: Any) -> bool:
        """The quick runs use inputs that accept anything, and do not look for damage to an input."""
        copy.refuel(self.fuel)
        seen = attempt(self.exercise, answer, self.reference.cases[self.failed], strict=False)
        return "values" in seen and (self.damages or "damaged" not in seen)


def _can_make_up_for_another(edit: Edit) -> tuple[bool, float]:
    """Of two edits, the plainer is pointed at. A factor or a moved line would work in several places."""
    return edit.kind in ("indentation", "place", "term"), edit.cost


def _at_best(yours: Any, right: Any, moved: Sequence[Any]) -> Any:
    """A result, with each part put right that differs in any of the `moved` results."""
    if all(each == yours for each in moved):
        return yours
    others = [right, *moved]
    if isinstance(yours, dict) and all(isinstance(each, dict) and each.keys() == yours.keys() for each in others):
        return {key: _at_best(yours[key], right[key], [each[key] for each in moved]) for key in yours}
    if isinstance(yours, list) and all(isinstance(each, list) and len(each) == len(yours) for each in others):
        return [_at_best(part, right[k], [each[k] for each in moved]) for k, part in enumerate(yours)]
    return right


def _rounded(values: Values) -> list[float]:
    return [float(f"{number:.6g}") for number in numbers(values)]


def _closeness(yours: list[float], right: list[float]) -> int:
    """A point for each number that is right, and one for each that is right but for its sign or its place."""
    return sum(map(eq, yours, right)) + len(set(map(abs, yours)) & set(map(abs, right)))


def _apart(pairs: Iterable[tuple[Edit, Edit]]) -> Iterator[tuple[Edit, Edit]]:
    return (pair for pair in pairs if pair[0].changes.keys().isdisjoint(pair[1].changes))
