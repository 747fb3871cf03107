"""All that these tools need to be told of what a course is about. One Subject is passed to them as an argument.

Only its first five fields are needed. With the defaults, exercises can take and give any plain Python.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from inspect import signature
from pathlib import Path
from typing import Any

from .mistakes import Mistake
from .wording import Case, Values, plain_situation

NEVER = re.compile(r"(?!)")  # matches nothing


def _none(_: object) -> Iterable[Any]:
    return ()


@dataclass(frozen=True)
class ValueType:
    """A class of the subject's own, whose objects can be an exercise's inputs."""

    name: str  # as a handout stores it
    type: type
    arguments: Callable[[Any], list[Any]]  # those from which the class makes the same object again
    copy: Callable[[Any], Any] = deepcopy
    quick_copy: Callable[[Any], Any] = deepcopy  # which need not validate what is stored in it

    @cached_property
    def fields(self) -> list[str]:
        """The names of those arguments."""
        return list(signature(self.type).parameters)


@dataclass(frozen=True)
class Part:
    """One part of the state that an answer may have to change, such as the balances of some accounts."""

    name: str  # a plural
    owns: Callable[[str], bool]  # is the value with this label one of its own?
    change: str  # what a change in it is called
    never_changed: Mistake


@dataclass(frozen=True)
class InPlace:
    """How to judge an answer that changes its first argument, and returns nothing."""

    use: Callable[..., Values]  # calls the answer, and gives the state after that. Handouts store its name.
    state: Callable[[Case], Values]  # gives the state before the call, as a tuple of numbers for each label
    parts: Sequence[Part]
    nothing_changed: Mistake
    covers: Callable[[Any, Any], bool]  # given that argument before and after: does the state show all of the change?


@dataclass(frozen=True, eq=False)
class Twins:
    """Names that come in pairs, for which students write the same line twice."""

    names: tuple[str, str] = ("the first", "the second")
    pairs: Mapping[str, str] = field(default_factory=dict)  # each word of the first side, and its twin
    pattern: re.Pattern[str] = NEVER  # finds the words of either side in code
    advice_if_equal: str = ""  # for an answer whose two parts always come out the same

    @lru_cache(maxsize=5000)  # noqa: B019  a subject lasts as long as the process
    def swap(self, code: str) -> str:
        """The same code for the other twin."""
        other = {**self.pairs, **{second: first for first, second in self.pairs.items()}}
        return self.pattern.sub(lambda word: other[word[0]], code)

    def sides_in(self, code: str) -> set[int]:
        """0 if the code has a word of the first side, and 1 if it has one of the second."""
        return {0 if word in self.pairs else 1 for word in self.pattern.findall(code)}


@dataclass(frozen=True)
class Things:
    """The objects that students' code works on, and the ways in which they are misused."""

    noun: str = "an object"
    is_one: Callable[[Any], bool] = lambda value: False
    labels: Sequence[str] = ()  # attributes, such as a name, that no formula uses
    often_meant: Sequence[str] = ()  # attributes in place of which students write the whole object
    often_uncalled: Mapping[str, Sequence[str]] = field(default_factory=dict)  # methods, and their argument's names
    errors: Sequence[tuple[str, str]] = ()  # more for errors.SENTENCES


@dataclass(frozen=True)
class Knowledge:
    """What an expert brings to the diagnosis of a wrong answer."""

    twins: Twins = Twins()
    things: Things = Things()
    experiments: Callable[[Case], Iterable[tuple[str, Case]]] = _none  # each with its name, and the altered inputs
    quantities: Callable[[Case], Iterable[Sequence[float]]] = _none  # those that anyone might work out from the inputs
    is_a_constant: Callable[[float], bool] = lambda number: False  # a well-known one, rightly typed
    harmless_modules: Sequence[str] = ()  # those that a copy of a student's code may use


@dataclass(frozen=True)
class ChildSetup:
    """What the grader's child process loads and skips."""

    skipped: Sequence[str] = ()  # the package's functions that only show something
    known_code: str = ""  # uses the package as a student's may, to prove that the child can
    needs_engine: re.Pattern[str] = NEVER  # finds code that needs the part that is slow to load
    load_engine: Callable[[], None] = lambda: None
    known_engine_code: str = ""


@dataclass(frozen=True)
class BrowserSetup:
    """What the browser edition needs beyond the package's source."""

    compiled: Callable[[Path], dict[str, bytes]] = lambda cache: {}  # more files, by their paths in site-packages
    first_modules: Sequence[str] = ()  # imported while the student reads


@dataclass(frozen=True)
class Scenery:
    """How an answer makes a path in a scene, and how that is played."""

    trace: Callable[..., Iterator[list[float]]]  # takes an answer and a scene's case, and yields each moment's places
    play: Callable[[Any, complex, float, str], Any]  # makes a Player of a Comparison, a middle, an extent and a caption


@dataclass(frozen=True, eq=False)
class Subject:
    package: str  # what students import check from, and the command's name
    distribution: str  # what pip calls it
    version: str
    address: str  # "module:NAME", by which another process finds this object
    material: Path  # the folder of the built-in course
    types: Sequence[ValueType] = ()
    situation: Callable[[Case], str] = plain_situation  # puts an answer's inputs into words
    in_place: InPlace | None = None
    off_limits: Sequence[Path] = ()  # folders of code that would do an exercise for the student
    knowledge: Knowledge = Knowledge()
    child: ChildSetup = ChildSetup()
    browser: BrowserSetup = BrowserSetup()
    scenery: Scenery | None = None
    warm_up: str = ""  # code that fills the package's caches, so that a first cell does not have to
    example_exercise: str = "my_function"  # names for messages that show how check and checked are called
    example_step: str = "my_step"

    def type_of(self, value: Any) -> ValueType | None:
        for own in self.types:
            if isinstance(value, own.type):
                return own
        return None

    def copy_of_case(self, case: Case, quickly: bool = False) -> Case:
        return {name: self.fresh(value, quickly) for name, value in case.items()}

    def fresh(self, value: Any, quickly: bool = False) -> Any:
        """A copy of an input."""
        if isinstance(value, (float, int, str)):
            return value
        if type(value) in (list, tuple):
            return type(value)([self.fresh(item, quickly) for item in value])
        if own := self.type_of(value):
            return own.quick_copy(value) if quickly else own.copy(value)
        return deepcopy(value)
