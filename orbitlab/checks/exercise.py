"""What an exercise is made of, and parts for making its inputs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from ..body import Body
from .mistakes import Mistake
from .result import Result

Case = dict[str, Any]  # an answer's arguments, in order
TYPED_PI = 1e-5  # a tolerance that allows for 3.1416
RESULT = "the result"
QUADRANTS = [(1, 1), (-1, 1), (-1, -1), (1, -1)]


def call(answer: Any, **case: Any) -> dict[str, Any]:
    """Use an answer that returns its result."""
    return {RESULT: answer(*case.values())}


def states(bodies: Iterable[Any], when: str = "") -> dict[str, Any]:
    found = {}
    for body in bodies:
        found[f"{body.name}'s velocity{when}"] = body.vx, body.vy
        found[f"{body.name}'s position{when}"] = body.x, body.y
    return found


def in_place(answer: Any, **case: Any) -> dict[str, Any]:
    """Use an answer that changes its first argument: a body, or a list of them."""
    first = next(iter(case.values()))
    bodies = list(first) if isinstance(first, list) else [first]
    answer(*case.values())
    return states(bodies)


class Spotted(Exception):
    """Raised by an exercise's `use` for a mistake that shows in objects and not in numbers."""

    def __init__(self, mistake: Mistake) -> None:
        self.mistake = mistake


@dataclass(frozen=True)
class Exercise:
    """`model(physics, ...)` behaves like an answer written with that Physics: a right one, or a mistaken one."""

    name: str
    sheet: str
    section: str  # the heading in the lesson that teaches it
    points: int
    wants: str  # ends the sentence "It should ..."
    model: Callable[..., Any]
    inputs: Callable[[Random], Iterable[Case]]  # small round ones first, since the first to fail is shown
    mistakes: Sequence[Mistake]
    use: Callable[..., dict[str, Any]] = call  # puts an answer to work, and labels what is to be judged
    changes: Sequence[str] = ()  # the arguments that an answer may change
    right: Any = None  # the package's own version, which an answer may not call
    also_right: Sequence[dict[str, Any]] = ()  # replacements for parts of Physics that are just as good
    forbidden: Sequence[Callable[..., Any]] = ()
    tolerance: float = 1e-7  # relative
    several: bool = False  # look for two mistakes at once? In a short formula, that finds coincidences.
    angle: bool = False  # are results a whole turn apart the same?
    # Judges an open-ended task in place of a model. Such an answer may use the engine, and take longer.
    score: Callable[[list[Case], list[Any]], Result] | None = None

    def cases(self, seed: int) -> list[Case]:
        return list(self.inputs(Random(f"{self.name} {seed}")))


def formula(
    name: str, where: tuple[str, str], points: int, wants: str, inputs: Callable[[Random], Iterable[Case]],
    right: Callable[..., Any], wrong: dict[Mistake, Any], **options: Any,
) -> Exercise:  # fmt: skip
    """An exercise given by its right behavior, and by one wrong behavior or a list of them for each mistake."""
    ways = {mistake.id: each if isinstance(each, list) else [each] for mistake, each in wrong.items()}
    mistakes = [replace(m, ways=tuple({"variant": k} for k in range(len(ways[m.id])))) for m in wrong]

    def model(physics: Any, *arguments: Any) -> Any:
        return next((ways[id][physics.variant] for id in physics.made), right)(*arguments)

    return Exercise(name, *where, points, wants, model, inputs, mistakes, **options)


def varied(**first: tuple[float, float, float]) -> Callable[[Random], Iterable[Case]]:
    """Inputs that are plain numbers. Give each as (a round value, lowest, highest)."""

    def inputs(rng: Random) -> Iterable[Case]:
        yield {name: float(value) for name, (value, _, _) in first.items()}
        for _ in range(7):
            yield {name: float(f"{rng.uniform(low, high):.3g}") for name, (_, low, high) in first.items()}

    return inputs


def signed(rng: Random, low: float = 1, high: float = 9) -> float:
    return rng.choice([-1, 1]) * size(rng, low, high)


def size(rng: Random, low: float = 1.5, high: float = 9) -> float:
    return round(rng.uniform(low, high), 2)


def any_body(rng: Random, name: str, **fixed: float) -> Body:
    values = {"mass": size(rng), "x": signed(rng), "y": signed(rng), "vx": signed(rng), "vy": signed(rng)}
    return Body(name, **values | fixed)  # type: ignore[arg-type]


def pairs(rng: Random, masses: tuple[float, float] = (1, 1)) -> Iterable[tuple[Body, Body]]:
    """Two bodies, with the second in every quarter around the first, on every axis, and near and far."""
    for x, y in [(4, 3), (-4, 3), (-4, -3), (4, -3), (5, 0), (-5, 0), (0, 5), (0, -5)]:
        yield Body("a", masses[0]), Body("b", masses[1], x, y)
    for scale, (right, up) in zip((1, 1, 1, 1, 1e-2, 1e3, 1e9, 1), QUADRANTS * 2, strict=True):
        a = any_body(rng, "a")
        yield a, any_body(rng, "b", x=a.x + scale * right * size(rng), y=a.y + scale * up * size(rng))
    for dx, dy in [(0, 1), (0, -1), (1, 0), (-1, 0)]:
        a = any_body(rng, "a")
        yield a, any_body(rng, "b", x=a.x + dx * size(rng), y=a.y + dy * size(rng))


def crowd(rng: Random, count: int) -> list[Body]:
    """Bodies that are well apart, in no order."""
    places = rng.sample([(x, y) for x in (-6, 0, 6) for y in (-6, 0, 6)], count)
    return [
        any_body(rng, name, mass=size(rng, 5, 40), x=x + signed(rng, 0, 1.5), y=y + signed(rng, 0, 1.5))
        for name, (x, y) in zip("ABCDEFGHI", places, strict=False)
    ]
