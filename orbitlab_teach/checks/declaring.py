"""@exercise: how an author declares an exercise, its inputs, and its right and wrong versions."""

import inspect
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from random import Random
from typing import Any

from _orbitlab_base import validation

from .comparing import difference, is_pair, shape
from .experiments import carry_out
from .mistakes import Mistake
from .quantities import familiar
from .result import Result
from .running import values_from
from .subject import Subject
from .trials import Exercise, Reference, Scene, Trial, Wrong
from .using import RESULT, Changing, Spotted, call, plotted, with_id
from .wording import Case, Values

Inputs = Callable[[Random], Iterable[Case]]
Answer = Callable[..., Any]

# An exercise's inputs are drawn again and again, until there are this many different ones.
CHECK_INPUTS, UNSEEN_INPUTS = 15, 40
UNSEEN_SIMULATIONS = 2  # an exercise that simulates is slow, so it gets fewer, and just one draw for `check`
MOST_DRAWS = 20


def varied(**ranges: tuple[float, float, float]) -> Inputs:
    """Inputs that are plain numbers. Give each argument as (a round value, lowest, highest)."""
    for name, given in ranges.items():
        if not isinstance(given, tuple | list) or len(given) != 3:
            raise TypeError(f"Write {name}=(a round value, lowest, highest), as in {name}=(10, 2, 50).")

    def inputs(rng: Random) -> Iterator[Case]:
        yield {name: float(value) for name, (value, _, _) in ranges.items()}
        columns = [_spread(rng, low, high) for _, low, high in ranges.values()]
        for row in zip(*columns, strict=True):
            yield dict(zip(ranges, row, strict=True))

    return inputs


def _spread(rng: Random, low: float, high: float) -> list[float]:
    """A number from each part of a range, in no order."""
    shares = [(k + rng.random()) / CHECK_INPUTS for k in rng.sample(range(CHECK_INPUTS), CHECK_INPUTS)]
    return [float(f"{low + share * (high - low):.3g}") for share in shares]


def exercise(  # noqa: PLR0913  authors write these options by name, as docs/authoring.md lists them
    subject: Subject,
    *,
    inputs: Inputs | None = None,
    points: int = 0,
    should: str = "",
    see: str = "",
    changes: Sequence[str] = (),
    may_change: Sequence[str] = (),
    use: Callable[..., dict[str, Any]] | None = None,
    forbid: Sequence[Callable[..., Any]] = (),
    tolerance: float = 1e-7,
    angle: bool = False,
    simulates: bool = False,
    score: Callable[[list[Case], list[Any]], Result] | None = None,
    personal: Callable[[Random], tuple[Any, Case]] | None = None,
    scene: Sequence[Scene] = (),
) -> Callable[[Any], Any]:
    """Make a function or class an exercise's solution. It gains .wrong, .right and .alternative, to declare more."""
    if personal:
        if not score or inputs or use:
            raise TypeError("An exercise with personal= needs a score=, and has no inputs= or use=.")
        inputs, use = lambda rng: [{}], with_id
    if not callable(inputs):
        raise TypeError("inputs must be varied(...), or a function that takes rng and yields a dict for each input.")
    changes, may_change = ([names] if isinstance(names, str) else list(names) for names in (changes, may_change))
    if changes and not use:
        use = Changing(changes)

    def declare(solution: Any) -> Any:
        declared = Exercise(
            subject=subject,
            name=solution.__name__,
            points=validation.count(points, "points", 0, 1000),
            should=should,
            see=see,
            use=use or call,
            changes=[*changes, *may_change],
            forbid=[forbid] if callable(forbid) else forbid,
            tolerance=validation.positive(tolerance, "tolerance"),
            angle=angle,
            simulates=simulates or score is not None or use is plotted,
            score=score,
            personal=personal,
            scene=scene,
        )
        solution.declaration = declaration = Declaration(declared, solution, inputs, _caller())
        solution.wrong = declaration.wrong
        solution.right = declaration.right
        solution.alternative = declaration.alternative
        return solution

    return declare


@dataclass(frozen=True)
class Version:
    function: Answer
    place: str  # its file and line
    mistakes: tuple[Mistake, ...] = ()
    generated: bool = False  # if so, it is allowed to behave just like another mistake's version


def _caller() -> str:
    """The place in the author's file from which this module was called."""
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}" if frame else ""


class Declaration:
    """An exercise with its author's code. Stored keys call trial, gives, accepts and generate by name."""

    def __init__(self, declared: Exercise, solution: Answer, inputs: Inputs, place: str) -> None:
        self.exercise, self.solution, self.inputs, self.place = declared, solution, inputs, place
        self.rights: list[Version] = []
        self.alternatives: list[Version] = []
        self._singles: list[Callable[[], Iterable[Version]]] = []
        self._pairs: list[Callable[[], Iterable[Version]]] = []
        self.trial = declared.trial = lru_cache(maxsize=8)(self._trial)
        declared.unseen = lru_cache(maxsize=8)(self._unseen)
        self.singles = cache(partial(self._all_from, self._singles))
        self.pairs = cache(partial(self._all_from, self._pairs))

    def wrong(self, mistake: Mistake | str, advice: str = "", see: str = "") -> Callable[[Answer], Answer]:
        """Declare a wrong version. Give a Mistake, or a label and advice, with the function's name as its id."""
        if not isinstance(mistake, Mistake) and not (isinstance(mistake, str) and advice):
            raise TypeError(f'Write @{self.exercise.name}.wrong("a few words", "What to tell the student.").')

        def declare(function: Answer) -> Answer:
            own_id = function.__name__.replace("_", "-")
            made = mistake if isinstance(mistake, Mistake) else Mistake(own_id, mistake, advice, see)
            version = Version(function, _caller(), (made,))
            self._singles.append(lambda: [version])
            return function

        return declare

    def right(self, function: Answer) -> Answer:
        """Declare another way to write the solution, which the build proves to pass."""
        self.rights.append(Version(function, _caller()))
        return function

    def alternative(self, function: Answer) -> Answer:
        """Declare a method that gives other numbers than the solution, and is just as good."""
        self.alternatives.append(Version(function, _caller()))
        return function

    def generate(self, versions: Callable[[], Iterable[tuple[Answer, Sequence[Mistake]]]], pairs: bool = False) -> None:
        """Declare many wrong versions at once, each with its one mistake or its pair. They are made when needed."""

        def made() -> list[Version]:
            return [Version(function, self.place, tuple(mistakes), True) for function, mistakes in versions()]

        (self._pairs if pairs else self._singles).append(made)

    @staticmethod
    def _all_from(sources: list[Callable[[], Iterable[Version]]]) -> list[Version]:
        return [version for source in sources for version in source()]

    def gives(self, function: Answer, case: Case) -> Values | None:
        """What a version does with one case, or None if it breaks down."""
        try:
            return values_from(self.exercise, function, case)
        except (ArithmeticError, ValueError, Spotted):
            return None

    def accepts(self, function: Answer) -> bool:
        """Does a version agree with one of the right methods on all the inputs of `check`?"""
        trial = self.trial(0)

        def agrees(case: Case, right: Values) -> bool:
            values = self.gives(function, case)
            return values is not None and difference(self.exercise, values, right) is None

        return any(all(map(agrees, trial.cases, method)) for method in trial.methods)

    def _in_order(self, case: Case) -> Case:
        """A case with its arguments in the solution's order, since students may rename theirs."""
        if not isinstance(case, dict):
            raise TypeError(f"Each input must be a dict of arguments by name, and one is {case!r}.")
        use = self.exercise.use
        if not (use in (call, plotted) or isinstance(use, Changing) or self.exercise.in_place):
            return case
        names = list(inspect.signature(self.solution).parameters)
        if use is plotted:
            names = names[1:]  # the first is the axes
        if set(case) != set(names[: len(case)]):
            raise TypeError(f"The inputs give {', '.join(case)}, but {self.exercise.name} takes {', '.join(names)}.")
        return {name: case[name] for name in names[: len(case)]}

    def _drawn(self, seed: str, least: int, known: Sequence[Case] = ()) -> list[Case]:
        """At least `least` different inputs, if there are that many, and none of them `known`."""
        rng = Random(f"{self.exercise.name} {seed}")
        found: dict[bytes, Case] = {}
        old = set(map(pickle.dumps, known))
        for _ in range(MOST_DRAWS):
            drawn = {pickle.dumps(case): case for case in map(self._in_order, self.inputs(rng))}
            found |= {key: case for key, case in drawn.items() if key not in old}
            if len(found) >= least:
                break
        return list(found.values())

    def methods(self) -> list[Answer]:
        return [self.solution, *(version.function for version in self.alternatives)]

    def _right_values(self, cases: list[Case]) -> list[list[Values]]:
        return [[values_from(self.exercise, function, case) for case in cases] for function in self.methods()]

    def _unseen(self, seed: int) -> Trial:
        if self.exercise.score:
            return self.trial(seed)
        cases = self._drawn(
            f"unseen {seed}",
            UNSEEN_SIMULATIONS if self.exercise.simulates else UNSEEN_INPUTS,
            known=self.trial(0).cases,
        )
        return Trial(cases, self._right_values(cases))

    def run_right_versions(self, case: Case) -> None:
        for function in [*self.methods(), *(version.function for version in self.rights)]:
            self.gives(function, case)

    def reference(self, intermediates: Callable[[Case], list[float]]) -> Reference:
        """`intermediates` gives every number that the right versions pass through, for a case."""
        own, more = self.trial(0), self.exercise.unseen(0)
        experimented_on = (more.cases or own.cases)[:3]
        methods = [first + rest for first, rest in zip(own.methods, more.methods, strict=True)]
        outcomes = [
            carry_out(self.exercise, partial(values_from, self.exercise, each), experimented_on)
            for each in self.methods()
        ]
        quantities = [familiar(case, intermediates(case), self.exercise.subject.knowledge) for case in experimented_on]
        return Reference(own.cases + more.cases, methods, experimented_on, outcomes, quantities)

    def _trial(self, seed: int) -> Trial:
        cases = self._drawn(str(seed), 1 if self.exercise.simulates else CHECK_INPUTS)
        if not cases:
            raise ValueError("There are no inputs.")
        if self.exercise.score:
            return Trial(cases, [])
        if seed:
            self.trial(0)
        elif isinstance(self.exercise.use, Changing) or not self.exercise.simulates:
            self._learn_from_solution(cases)
        methods = self._right_values(cases)
        self.exercise.should = self.exercise.should or _default_should(methods[0])

        def tried(versions: Callable[[], list[Version]]) -> list[Wrong]:
            return [Wrong(version.mistakes, self._cached_results(version, cases)) for version in versions()]

        return Trial(cases, methods, cache(partial(tried, self.singles)), cache(partial(tried, self.pairs)))

    def _learn_from_solution(self, cases: list[Case]) -> None:
        """What only running it can tell: what there is to judge, and which of its sequences are tuples."""
        exercise, rules = self.exercise, self.exercise.subject.in_place
        after = [exercise.subject.copy_of_case(case) for case in cases]
        results = [exercise.use(self.solution, **case) for case in after]
        if isinstance(use := exercise.use, Changing) and all(each.get(RESULT) is None for each in results):
            exercise.use, name = Changing(use.names, returns=False), use.names[0]
            is_only_the_first = list(use.names) == list(cases[0])[:1]
            if rules and is_only_the_first:
                is_covered = all(rules.covers(old[name], new[name]) for old, new in zip(cases, after, strict=True))
                exercise.use = rules.use if is_covered else exercise.use
        exercise.brackets = {label: _brackets([each.get(label) for each in results]) for label in results[0]}

    def _cached_results(self, version: Version, cases: list[Case]) -> Callable[[int], Values | None]:
        return cache(lambda k: self.gives(version.function, cases[k]))


def _brackets(values: list[Any], depth: int = 4) -> str:
    """For each depth of some results: ( if its sequences are tuples, [ if they are lists, or else a space."""
    kinds = {type(value) for value in values} & {tuple, list}
    wholes = [value for value in values if isinstance(value, list | tuple | set | Mapping)]
    parts = [part for each in wholes for part in ([*each, *each.values()] if isinstance(each, Mapping) else each)]
    bracket = "[" if list in kinds else "(" if kinds else " "
    return bracket + _brackets(parts, depth - 1) if wholes and depth else ""


def _default_should(method: list[Values]) -> str:
    if RESULT not in method[0]:
        return "change what it is given"
    results = [values.get(RESULT) for values in method]
    if all(isinstance(result, bool) for result in results):
        return "return True or False"
    if all(shape(result) == "number" for result in results):
        return "return one number"
    return "return a pair of numbers" if all(map(is_pair, results)) else "return what the question asks for"
