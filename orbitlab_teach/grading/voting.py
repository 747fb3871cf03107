"""What a download is for, by the vote of the students in it."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from .facts import Submission

Choice = TypeVar("Choice", bound=str)


def majority(votes: Iterable[tuple[Submission, Choice]]) -> tuple[list[Choice], Counter[Choice]]:
    """The choices that over half of the students made, in order, and how many students made each."""
    ballots = {(each.name, each.lms_id, choice) for each, choice in votes}
    counts = Counter(choice for _, _, choice in ballots)
    students = len({(name, lms_id) for name, lms_id, _ in ballots})
    return sorted(choice for choice in counts if 2 * counts[choice] > students), counts
