from collections.abc import Iterator
from math import hypot
from random import Random
from types import SimpleNamespace
from typing import Any

from ... import collisions
from ...body import Body
from .. import mistakes as m
from ..exercise import Case, any_body, crowd, formula, signed, size
from .energy import NO_HALF
from .momentum import NOT_DIVIDED, UNWEIGHTED, Weigh, undivided, unweighted, weighted

SHEET = "11_collisions"
MERGING, TUNNELING = (SHEET, "Two become one"), (SHEET, "Straight through")

AT_PARENT = m.mistake(
    "left-at-parent", "the merged body left at one parent's place",
    "The new body sits where one of the old ones was, so the center of mass jumps.",
)  # fmt: skip
ALL_ENERGY = m.mistake(
    "all-energy", "all the kinetic energy counted as lost",
    "That is all the kinetic energy that there was. The merged body is still moving, and keeps some of it.",
)  # fmt: skip
ENDS_ONLY = m.mistake(
    "tunneling", "only the ends of the step tested",
    "You miss bodies that pass right through each other between the start of the step and its end.",
)  # fmt: skip
FOREVER = m.mistake(
    "whole-line", "the whole line tested",
    "You count a meeting that would come after the step is over, or that lies in the past.",
)  # fmt: skip
UNTOUCHED = m.mistake(
    "list-unchanged", "a new list in place of the one given",
    "The list that you were given is unchanged. Building a new one, or giving its name to a new one, leaves it alone.",
)  # fmt: skip
SKIPS = m.mistake(
    "removes-while-looping", "removing from a list while looping over it",
    "The body just after each removed one is never looked at. Removing an item slides the rest along, "
    "under the loop's feet.",
)  # fmt: skip


def merger(for_place: Weigh = weighted, for_velocity: Weigh = weighted) -> Any:
    def merge(*two: Any) -> SimpleNamespace:
        means = {"x": for_place, "y": for_place, "vx": for_velocity, "vy": for_velocity}
        values = {field: mean(list(two), [getattr(b, field) for b in two]) for field, mean in means.items()}
        return SimpleNamespace(mass=two[0].mass + two[1].mass, **values)

    return merge


def use_merge(answer: Any, a: Any, b: Any) -> dict[str, Any]:
    new = answer(a, b)
    if not hasattr(new, "mass"):
        raise TypeError(f"merge should return a Body, and it returned {type(new).__name__}.")
    return {"the mass": new.mass, "the velocity": (new.vx, new.vy), "the position": (new.x, new.y)}


def crashes(rng: Random) -> Iterator[Case]:
    yield {"a": Body("a", 3, 0, 0, 4, 0), "b": Body("b", 1, 4, 8, 0, -4)}
    for radius in (0, 0, 1, 1, 2, 2):
        yield {"a": any_body(rng, "a", radius=radius), "b": any_body(rng, "b", radius=radius)}
    yield {"a": any_body(rng, "a", mass=1), "b": any_body(rng, "b")}


def heat(a: Any, b: Any) -> float:
    return a.mass * b.mass / (a.mass + b.mass) * ((a.vx - b.vx) ** 2 + (a.vy - b.vy) ** 2) / 2


def clearance(a: Any, b: Any, times: Any) -> float:
    """The least gap at some `times`, which is a function of the moment of closest approach."""
    z, v = complex(b.x - a.x, b.y - a.y), complex(b.vx - a.vx, b.vy - a.vy)
    return min(abs(z + v * t) for t in times(-(z / v).real if v else 0)) - a.radius - b.radius


def within_step(a: Any, b: Any, dt: float) -> float:
    return clearance(a, b, lambda best: [min(max(best, 0), dt)])


def passes(rng: Random) -> Iterator[Case]:
    for y, vx in [(0, 5), (3, 10), (0, 10), (0, 2), (0, -10), (0, 0)]:
        yield {"a": Body("a", 1, -10, y, vx, 0, 1), "b": Body("b", 1, radius=1), "dt": 2.0}
    for x in (-3700.0, -12_345.0):  # too quick to be caught by testing many moments
        yield {"a": Body("a", 1, x, 0, 10_000, 0, 0.001), "b": Body("b", 1, radius=0.001), "dt": 2.0}
    for hit in [True, False] * 12:
        while True:
            a, b, dt = (
                any_body(rng, "a", radius=size(rng, 0.3, 1.5)),
                any_body(rng, "b", radius=size(rng, 0.3, 1.5)),
                size(rng, 0.5, 3),
            )
            if (gap := within_step(a, b, dt)) * (-1 if hit else 1) > 0.02 and gap < 2:
                yield {"a": a, "b": b, "dt": dt}
                break


def remover(skipping: bool) -> Any:
    def remove(bodies: list[Any], limit: float) -> None:
        for body in bodies if skipping else list(bodies):
            if hypot(body.x, body.y) < limit:
                bodies.remove(body)

    return remove


def use_remover(answer: Any, bodies: list[Any], limit: float) -> dict[str, Any]:
    answer(bodies, limit)
    return {"what is left": ", ".join(body.name for body in bodies) or "nothing"}


def swarms(rng: Random) -> Iterator[Case]:
    yield {"bodies": [Body("A", 1, 1), Body("B", 1, 2), Body("C", 1, 9)], "limit": 5.0}
    yield from ({"bodies": crowd(rng, 8), "limit": limit + signed(rng, 0, 0.4)} for limit in (3, 6, 7, 8, 9, 30))


EXERCISES = [
    formula(
        "merge",
        MERGING,
        2,
        "return a Body",
        crashes,
        merger(),
        {
            UNWEIGHTED: [merger(unweighted, unweighted), merger(for_place=unweighted), merger(for_velocity=unweighted)],
            NOT_DIVIDED: [merger(for_velocity=undivided), merger(undivided, undivided)],
            AT_PARENT: [
                merger(lambda two, xs: xs[0]),
                merger(lambda two, xs: xs[1]),
                merger(lambda two, xs: xs[two[1].mass > two[0].mass]),
            ],
        },
        use=use_merge,
        forbidden=[collisions.merge],
    ),
    formula(
        "heat_released",
        MERGING,
        2,
        "return one number",
        crashes,
        heat,
        {
            ALL_ENERGY: lambda *two: sum(b.mass * (b.vx**2 + b.vy**2) / 2 for b in two),
            NO_HALF: lambda a, b: 2 * heat(a, b),
        },
    ),
    formula(
        "remove_fallen",
        MERGING,
        2,
        "change the list",
        swarms,
        remover(False),
        {SKIPS: remover(True), UNTOUCHED: lambda bodies, limit: None},
        use=use_remover,
        changes=["bodies"],
    ),
    formula(
        "will_touch",
        TUNNELING,
        4,
        "return True or False",
        passes,
        lambda a, b, dt: within_step(a, b, dt) <= 0,
        {
            ENDS_ONLY: [
                lambda a, b, dt: clearance(a, b, lambda _: [dt]) <= 0,
                lambda a, b, dt: clearance(a, b, lambda _: [0, dt]) <= 0,
            ],
            FOREVER: [
                lambda a, b, dt: clearance(a, b, lambda best: [best]) <= 0,
                lambda a, b, dt: clearance(a, b, lambda best: [max(best, 0)]) <= 0,
            ],
        },
    ),
]
