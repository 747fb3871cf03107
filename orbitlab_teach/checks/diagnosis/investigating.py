"""Looks inside a wrong answer, always by way of a copy: for the line at fault, and for a law that it breaks."""

import ast
import gc
import warnings
from collections.abc import Callable
from contextlib import suppress
from math import inf
from operator import attrgetter

import numpy as np

from _orbitlab_base.time_limits import cpu_time, slowness

from ..comparing import difference
from ..experiments import broken_law, carry_out
from ..running import Seen, attempt, quietly, values_from
from ..trials import Exercise
from ..wording import Case, Values
from .copying import Copy, Edit
from .editing import Editor
from .findings import Findings
from .line_edits import leave_gaps
from .mending import Mend, Search
from .source import Source
from .strangeness import history_of
from .suspects import has_a_loop, loop_around, second_name, shared_list, shortened_in_its_loop, suspect
from .watching import watch
from .weighing import ADDITION, NEARLY, doubt_in, goes_around, is_convincing, is_plausible, rival_of

SECONDS = 1.2
MOST_FUEL = 50_000
OFTEN = 0.15  # of the inputs: more than are right by the luck of round numbers
MOVES = ("indentation", "place", "loop", "elif")  # slips that can keep their own line from running

Lookup = Callable[[str], Exercise | None]  # finds an exercise by its name


def investigate(exercise: Exercise, source: Source | None, seen: list[Seen], lookup: Lookup) -> Findings:
    findings = Findings()
    if source is None:
        return findings
    # All that is ours is made ready first, since the work can be cut short at any point.
    exercise.reference()
    found = [lookup(node.name) for node in source.tree.body[:-1] if isinstance(node, ast.FunctionDef)]
    helpers = [helper for helper in found if helper and not helper.simulates and helper.reference()]

    def work() -> None:
        # Students' code can be stranger than any editor expects. The verdict then does without what is not yet found.
        with suppress(BaseException), warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            Investigation(exercise, source, seen, findings).run(helpers)

    was_collecting = gc.isenabled()
    gc.disable()  # in a large kernel, the collector would take as long as the work
    try:
        quietly(work, SECONDS + 0.3)
    finally:
        if was_collecting:
            gc.enable()
    return findings


class Investigation:
    def __init__(self, exercise: Exercise, source: Source, seen: list[Seen], findings: Findings) -> None:
        self.exercise, self.source, self.seen, self.findings = exercise, source, seen, findings
        self.reference = exercise.reference()
        self.end = cpu_time() + SECONDS * slowness()
        leave_gaps(source.tree)
        self.copy = Copy(source)

    def run(self, helpers: list[Exercise]) -> None:
        """`helpers` are the other exercises whose answers this one uses."""
        exercise, cases, tree = self.exercise, self.reference.cases, self.source.tree
        is_endless = self.seen[-1].get("error") == "TimeUp"
        wrong = len(self.seen) - 1 if is_endless else self._first_failure()
        self.damaged = [k for k, seen in enumerate(self.seen) if "damaged" in seen]
        self.failed = self.damaged[0] if wrong is None else wrong
        if is_endless:
            self.fuel = 2000
        elif not self._copy_is_faithful():
            return
        in_doubt = self._in_doubt(helpers)
        self._find_own_lines(in_doubt, helpers)
        self.watched = watch(exercise, self.copy, [cases[self.failed], *cases[: len(self.seen)]], self.fuel)
        damaging = second_name(self.watched.damaging, tree)
        if wrong is None:
            self._point_at(damaging)
            return

        laws = self._broken_laws()
        self.findings.law = laws[0] if all(laws) else ""
        self.as_written = history_of(exercise, Copy(self.source, noting=True), [], self.fuel)
        if mends := self._mends(in_doubt):
            self._report(mends)
            self.findings.law = laws[mends[0].method]
        elif is_endless:
            self._point_at(loop_around(watch(exercise, self.copy, [cases[self.failed]], self.fuel).last, tree))
        elif line := shared_list(in_doubt) or shortened_in_its_loop(in_doubt) or damaging:
            self._point_at(line)
            self.findings.is_sure = True
        elif not (has_a_loop(in_doubt) and self._is_often_right()):  # then its formulas are sound, and its loop is not
            line = suspect(in_doubt, self.as_written)
            self._point_at(line if self._failures_that_run(line) else 0)
            self.findings.is_a_symptom = True

    def _find_own_lines(self, in_doubt: ast.Module, helpers: list[Exercise]) -> None:
        """Those that may be marked: the student wrote them, and they are in no helper that passes."""
        given = {line.rstrip() for each in (self.exercise, *helpers) for line in each.blank.splitlines()}
        lines = [line for node in in_doubt.body for line in range(node.lineno, (node.end_lineno or 0) + 1)]
        self.own_lines = {line for line in lines if self.source.written[line - 1] not in given}
        own_texts = {self.source.lines[line - 1].text for line in self.own_lines}
        self.findings.sound = [line.text for line in self.source.lines if line.text not in own_texts]

    def _in_doubt(self, helpers: list[Exercise]) -> ast.Module:
        """A helper that fails its own exercise comes first, and one that passes is left alone."""
        is_right = {helper.name: self._is_right(helper) for helper in helpers}
        parts = [(node, is_right.get(getattr(node, "name", ""))) for node in self.source.tree.body]
        wrong = [node for node, right in parts if right is False]
        return ast.Module(wrong or [node for node, right in parts if not right], [])

    def _is_often_right(self) -> bool:
        def agreements(method: list[Values]) -> int:
            return sum(
                not difference(self.exercise, seen.get("values", {}), method[k]) for k, seen in enumerate(self.seen)
            )

        return max(map(agreements, self.reference.methods)) >= OFTEN * len(self.seen)

    def _failures_that_run(self, *lines: int) -> list[int]:
        """The inputs that the answer gets wrong, and on which it reaches all of these lines."""
        method = self.reference.methods[self.findings.method or 0]
        reached = [k for k, ran in enumerate(self.watched.ran[1:]) if ran.issuperset(lines)]
        return [k for k in reached if difference(self.exercise, self.seen[k].get("values", {}), method[k])]

    def _point_at(self, line: int) -> None:
        if line in self.own_lines:
            self.findings.line, self.findings.place, _ = self.source.lines[line - 1]
            self.findings.examples = self._failures_that_run(line)

    def _report(self, mends: list[Mend]) -> None:
        best, findings = mends[0], self.findings
        edit = best.edits[0]
        findings.slips, findings.method = [each.kind for each in best.edits], best.method
        line = next(filter(self._failures_that_run, edit.lines), edit.lines[0])
        self._point_at(line)
        if findings.line.startswith("for ") and edit.kind in ("factor", "term", "power", "number"):
            findings.slips[0] = "range"
        findings.repeated = len(edit.lines) > 1 and edit.kind != "traded"
        findings.is_an_addition = edit.cost >= ADDITION
        rival = rival_of(mends, self.source)
        if rival and rival.lines[0] in self.own_lines and (both := self._failures_that_run(line, rival.lines[0])):
            findings.rival, findings.examples = self.source.lines[rival.lines[0] - 1].text, both
        findings.is_sure = not rival and len(best.edits) == 1 and is_plausible(best, self.as_written)

    def _first_failure(self) -> int | None:
        """The first case at which no right method is left, if there is one."""
        methods = self.reference.methods
        for k, seen in enumerate(self.seen):
            methods = [each for each in methods if not difference(self.exercise, seen.get("values", {}), each[k])]
            if not methods:
                return k
        return None

    def _telling_failure(self) -> int:
        """The first inputs are round numbers, on which wrong edits help by luck. An untidy one is better."""
        reference = self.reference
        for k in range(len(self.seen), len(reference.cases))[:3] if "values" in self.seen[self.failed] else ():
            with suppress(Exception):
                values = self._gives(self.exercise, reference.cases[k])
                if all(difference(self.exercise, values, method[k]) for method in reference.methods):
                    return k
        return self.failed

    def _copy_is_faithful(self) -> bool:
        """One that lacks a file or a library that the answer needs tells nothing. This also measures out the fuel."""
        answer, outcomes, most = self.copy.answer(), [], 0
        for case in self.reference.cases[: len(self.seen)]:
            self.copy.refuel(MOST_FUEL)
            outcomes.append(attempt(self.exercise, answer, case, strict=False))
            most = max(most, self.copy.burned)
        self.fuel = 500 + 4 * most
        again, seen = outcomes[self.failed], self.seen[self.failed]
        return again.get("error") == seen.get("error") and repr(again.get("values")) == repr(seen.get("values"))

    def _gives(self, exercise: Exercise, case: Case) -> Values:
        self.copy.answer()
        self.copy.refuel(self.fuel)
        return values_from(exercise, self.copy.names[exercise.name], case)

    def _is_right(self, helper: Exercise) -> bool:
        reference = helper.reference()
        with suppress(Exception):
            results = [self._gives(helper, case) for case in reference.cases]
            return any(not any(map(difference, [helper] * len(results), results, each)) for each in reference.methods)
        return False

    def _broken_laws(self) -> list[str]:
        """One for each right method, or "" where none is found."""
        yours = carry_out(self.exercise, lambda case: self._gives(self.exercise, case), self.reference.experimented_on)
        twins = self.exercise.subject.knowledge.twins
        return [broken_law(yours, right, twins) for right in self.reference.outcomes]

    def _mends(self, tree: ast.Module) -> list[Mend]:
        """The likeliest first."""
        failed, damages = self._telling_failure(), bool(self.damaged)
        search = Search(self.exercise, self.source, failed=failed, damages=damages, fuel=self.fuel, end=self.end)
        editor = Editor(tree, self.watched, self.own_lines)
        mends = self._weighed(search.singly(editor.likely))
        if not any(is_convincing(mend, self.as_written) for mend in mends):
            worth_trying = min((mend.doubt for mend in mends), default=inf) + NEARLY
            mends += self._weighed(search.singly(lambda: editor.less_likely(search.may_mend), dearest=worth_trying))
        if not mends and "values" in self.seen[self.failed]:
            mends = self._weighed(search.in_pairs())
        return sorted(mends, key=attrgetter("doubt"))

    def _weighed(self, mends: list[Mend]) -> list[Mend]:
        """Those whose line may be marked, each with its doubt."""
        mends = [mend for mend in mends if self._may_mark(mend.edits[0])]
        if not mends:
            return []
        copy = Copy(self.source, dict.fromkeys(edit for mend in mends for edit in mend.edits), noting=True)
        for mend in mends:
            after = history_of(self.exercise, copy, mend.edits, self.fuel)
            mend.doubt = inf if goes_around(mend, self.as_written, after) else doubt_in(mend, self.source, after)
        return [mend for mend in mends if mend.doubt < inf]

    def _may_mark(self, edit: Edit) -> bool:
        return edit.kind in MOVES or any(map(self._failures_that_run, edit.lines))
