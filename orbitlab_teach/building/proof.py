"""Proves a course: each right version passes, and each wrong one fails under its own name, on several seeds."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from math import isfinite
from pkgutil import resolve_name
from typing import Any

from _orbitlab_base import validation

from ..checks import recorded
from ..checks.comparing import is_numeric, is_pair
from ..checks.declaring import Declaration, Version
from ..checks.explaining import Explainer
from ..checks.forbidding import address, identity, name_of
from ..checks.judging import judge
from ..checks.plain import MOST_DEPTH, MOST_ITEMS, TOO_LARGE
from ..checks.programs import Runner
from ..checks.result import Result
from ..checks.running import Seen, observe
from ..checks.trials import Exercise
from ..checks.using import RESULT, Changing
from ..checks.wording import Values, numbers
from .handout import cache_entry
from .plan import Plan
from .source import SourceError, blamed_on

SEEDS = (0, 1, 2)
SEEDS_FOR_SOLUTIONS = 20  # the grader's inputs are fresh, and a solution must not break on any
SEEDS_FOR_SIMULATIONS = 2  # which are slow
MOST_BYTES = 1_000_000  # of results for one set of inputs: half of what the grader takes from its child at once
HAVE_SYNTAX = (bool, int, float, complex, str, bytes, list, tuple, set, dict, slice)  # so they need not be named


def prove(plan: Plan, name: str) -> None:
    declaration = plan.course.declaration(name)
    with blamed_on(declaration.place):
        _check_headings(plan, declaration)
    if (proved := cache_entry(plan.course, "proof", name)).read() is None:
        _prove(plan, declaration)
        proved.write(b"")


def _prove(plan: Plan, declaration: Declaration) -> None:
    exercise = plan.course.exercise(declaration.exercise.name)
    with blamed_on(declaration.place):
        _prove_forbid(exercise)
        _prove_changes(declaration)
        _prove_handout(plan, declaration)
        if exercise.personal:  # its solution is proved when the solved notebook is run
            return
        if not exercise.score:
            for seed in range(SEEDS_FOR_SIMULATIONS if exercise.simulates else SEEDS_FOR_SOLUTIONS):
                _prove_results(declaration, seed)
            if max(len(json.dumps(each(0).methods[0])) for each in (exercise.trial, exercise.unseen)) > MOST_BYTES:
                raise ValueError("The solution's results are too large for the grader. Give it smaller inputs.")
    solution = Version(declaration.solution, declaration.place)
    for seed in SEEDS[:1] if exercise.simulates else SEEDS:
        for version in (solution, *declaration.rights, *declaration.alternatives):
            _prove_right(declaration, version, seed)
        with blamed_on(declaration.place):
            versions = declaration.singles()
        for version in versions:
            _prove_wrong(declaration, version, seed)


def _verdict(declaration: Declaration, version: Version, seed: int) -> tuple[Result, list[Seen]]:
    exercise = declaration.exercise
    with blamed_on(version.place):
        trial = declaration.trial(seed)
        seen = observe(exercise, version.function, trial.cases)
        if not exercise.score and not any("spotted" in one for one in seen):
            for case in trial.cases:  # again with nothing caught, so that the author's own slip is raised at its line
                declaration.gives(version.function, case)
        return judge(exercise, trial, seen), seen


def _prove_right(declaration: Declaration, version: Version, seed: int) -> None:
    result, seen = _verdict(declaration, version, seed)
    if name := next((one["damaged"] for one in seen if "damaged" in one), None):
        raise SourceError(
            version.place,
            f'This changes {name}, which no answer may do unless you say so. Add changes=["{name}"] if that is the '
            f'task, or may_change=["{name}"] if it does not matter.',
        )
    if not result.passed:
        raise SourceError(version.place, f"This should pass, but `check` says:\n{result.message}")


def _prove_changes(declaration: Declaration) -> None:
    names = list(declaration.exercise.changes)
    for name in names:
        arguments = dict.fromkeys(argument for case in declaration.trial(0).cases for argument in case)
        if name not in arguments:
            raise ValueError(f'No input is named "{name}", so none can change. {validation.suggest(name, arguments)}')
        if names.count(name) > 1:
            raise ValueError(f'Name "{name}" once: in changes= to have it judged, or in may_change= to leave it be.')


def _prove_forbid(exercise: Exercise) -> None:
    if exercise.forbid and exercise.simulates:
        raise ValueError("forbid= cannot be enforced with simulates=, score= or use=plotted, which run unwatched.")
    for function in exercise.forbid:
        if not callable(function):
            raise ValueError(f"Give forbid= the functions themselves, as in forbid=[sorted], and not {function!r}.")
        name = name_of(function)
        if function in HAVE_SYNTAX or name.startswith("operator.") or name.endswith("__"):
            raise ValueError(f"{name} cannot be forbidden, since Python's own syntax does the same without it.")
        with suppress(ImportError, AttributeError, ValueError):
            if identity(resolve_name(address(function))) == identity(function):
                continue
        raise ValueError(f"{name} cannot be forbidden, since a student's check could not import it.")


def _prove_wrong(declaration: Declaration, version: Version, seed: int) -> None:
    (mistake,) = version.mistakes
    result, seen = _verdict(declaration, version, seed)
    if result.passed:
        raise SourceError(
            version.place,
            f'The wrong version for "{mistake.label}" passes. It is right after all, or no input tells it apart.',
        )
    if result.mistake == mistake.id and result.label == mistake.label:
        return
    explainer = Explainer(declaration.exercise, declaration.trial(seed), seen)
    if not declaration.exercise.score and explainer.from_how_it_ran() is None:
        explainer.from_its_results()
    if mistake in explainer.fitting:
        if version.generated:
            return
        raise SourceError(
            version.place,
            f'"{mistake.label}" behaves just like "{result.label}" on every input. Add an input that tells them '
            "apart, or give both versions one Mistake.",
        )
    raise SourceError(version.place, f'This should be named "{mistake.label}", but `check` says:\n{result.message}')


def _prove_results(declaration: Declaration, seed: int) -> None:
    trial = declaration.trial(seed)
    if all(values == {RESULT: None} for values in trial.methods[0]):
        raise ValueError("The solution returns nothing. If it changes an argument, name that in changes=[...].")
    for case, values in zip(trial.cases * len(trial.methods), chain(*trial.methods), strict=True):
        if TOO_LARGE in values.values():
            most = f"{MOST_ITEMS:,} items, {MOST_DEPTH} deep"
            raise ValueError(f"The solution's result is too large to be checked in full. The most is {most}.")
        if closed := next(_closed_parts(list(values.values())), None):
            raise ValueError(f"The result holds {closed}, which cannot be compared. Pick out what can with a use=.")
        if not all(map(isfinite, numbers(values))):
            raise ValueError(f"The solution's result is not finite.\n{declaration.exercise.situation(case)}")
    _prove_both_parts_matter(declaration.exercise, trial.methods[0])
    if all(values == trial.methods[0][0] for values in trial.methods[0]):
        raise ValueError(
            "The solution gives the same result for every input, so a constant would pass. Vary them more."
        )


def _closed_parts(value: Any) -> Iterator[str]:
    """In words, each part of a plain value that cannot be looked into, or that no student need have."""
    if isinstance(value, dict):
        if value.keys() == {"kind"}:
            yield f"a {value['kind']}"
        fields = value.get("fields", {})
        yield from (f"a {value['kind']} with the private attribute {name}" for name in fields if name.startswith("_"))
        value = [*value.get("items", ()), *fields.values()]
    for part in value if isinstance(value, list) else ():
        yield from _closed_parts(part)


def _prove_both_parts_matter(exercise: Exercise, results: list[Values]) -> None:
    """A pair is judged as a vector, so a part that is always tiny beside the other would pass whatever it was."""
    pairs = [values[RESULT] for values in results if is_pair(values.get(RESULT)) and is_numeric(values[RESULT])]
    for k in range(2):
        shares = [abs(pair[k]) / max(map(abs, pair)) for pair in pairs if pair[k]]
        if shares and max(shares) < 10 * exercise.tolerance:
            raise ValueError(
                f"Number {k + 1} of the result is too small beside the other to be checked. Ask for it in other units."
            )


def _check_headings(plan: Plan, declaration: Declaration) -> None:
    headings = [heading for lesson in plan.source.pages for heading in lesson.headings]
    pointers = [(version.mistakes[0].see, version.place) for version in declaration.singles()]
    for heading, place in [(declaration.exercise.see, declaration.place), *pointers]:
        if heading and heading not in headings and not plan.source.is_in_unlisted_lesson(heading):
            advice = validation.suggest(heading, headings)
            plan.references.notice(f'{place}: no lesson has the heading "{heading}", so none is linked. {advice}')


def _prove_handout(plan: Plan, declaration: Declaration) -> None:
    """What students' copies will run must stand on its own."""
    exercise = declaration.exercise
    description = plan.course.description(exercise.name)
    shipped = Runner({}).run(description["file"], description["program"])[0]
    for function in (exercise.use, exercise.score, exercise.personal):
        is_standard = function in recorded.standard_uses(exercise.subject) or isinstance(function, Changing)
        if function and not is_standard and function.__name__ not in shipped:
            raise ValueError(f"Students' checks run {function.__name__}, so put it in a cell tagged handout.")
    if not exercise.score:
        case = exercise.subject.copy_of_case(declaration.trial(0).cases[0])
        recorded.from_description(description, exercise.subject).use(declaration.solution, **case)
