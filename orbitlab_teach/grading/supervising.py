"""The trusted side of grading one file: follows its child, judges what that reports, and starts it again if it dies."""

import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from ..checks import scenes
from ..checks.diagnosis.findings import Findings
from ..checks.judging import judge
from ..checks.result import Result
from ..checks.running import allowed_seconds, is_whole
from ..checks.short_questions import ShortQuestion
from ..checks.stills import still_of
from ..checks.trials import Exercise, Reference, Scene, Trial
from ..checks.wording import Case
from ..checks.written import Cell
from . import messages
from .in_process import InProcess
from .messages import Inputs, Job, OutOfTime, Reply, Starting, Stopped, Try, Trying
from .unseen import ENOUGH_CREDIT, confirmed
from .workers import MAX_REPLIES, Channel, Worker

STATEMENT_SECONDS, IMPORT_SECONDS, FILE_SECONDS = 5, 60, 240
GRACE_SECONDS = 3  # beyond an answer's own limit, for the child to stop it and say so
SLOW_SECONDS = 1  # an answer that takes longer is tried again only if something that it uses has changed
MAX_CRASHES = 3  # or hangs, outside an answer. After these, only the statements that the answers need are run.
MAX_RESTARTS, MAX_NOTES = 200, 12
NOT_UNDERSTOOD = "Its results could not be understood."


class Evidence(NamedTuple):
    """What a wrong verdict rests on."""

    at: Try
    seen: Any
    result: Result


def better(old: Result | None, new: Result) -> Result:
    """The one with more credit. Between equals, the later, unless it was no attempt at all."""
    if new.only_last_counts and new.status != "not attempted":
        return new
    if old is None or (new.credit, new.status != "not attempted") >= (old.credit, old.status != "not attempted"):
        return new
    return old


class Run:
    """One file's cells, run as many times as it takes to get past whatever hangs or crashes."""

    def __init__(
        self,
        cells: list[Cell],
        exercises: list[tuple[Exercise, Any]],
        seed: int,
        *,
        patient: bool = False,
        only_needed: bool = False,
        questions: Sequence[ShortQuestion] = (),
        files: dict[str, bytes] | None = None,
    ) -> None:
        """Each exercise comes with its description, which is all that the child is told of it.

        If `patient`, any statement may take as long as an import. `files` are the author's, by name.
        """
        self.cells, self.seed, self.only_needed = cells, seed, only_needed
        self.exercises = {each.name: each for each, _ in exercises}
        self.descriptions = {each.name: description for each, description in exercises}
        self.inputs = {each.name: _pickled_inputs(each.trial, each.unseen, seed) for each, _ in exercises}
        self.questions = {each.name: replace(each, answers=[]) for each in questions}
        self.values: dict[str, Any] | None = None  # in the questions' variables, once the notebook has run to its end
        self.files = files or {}
        self.statement_seconds = IMPORT_SECONDS if patient else STATEMENT_SECONDS
        self.results: dict[str, Result] = {}
        self.notes: list[str] = []
        self.failures: list[messages.Failed] = []
        self.latest: dict[str, tuple[int, Any]] = {}  # each answer's latest version to be tried, and what it did
        self.unconfirmed: dict[str, Result] = {}  # what an answer has earned, while it is tried on unseen inputs
        self.evidence: dict[str, Evidence] = {}
        self.skipped_statements: set[int] = set()
        self.skipped_tries: set[Try] = set()
        self.doing: Starting | Trying | None = None  # what the child is busy with
        self.crashes = 0  # how many times it has died outside an answer
        self.timed_out = False  # whether a limit of time may have cost a point

    def grade(self, worker: Worker, needs_engine: bool) -> None:
        """Fill in `results`, `values`, `notes` and `timed_out`."""
        seconds_left: float = FILE_SECONDS
        for run_number in range(1, MAX_RESTARTS + 1):
            with worker.run(self._job(), needs_engine, self.files) as channel:
                try:
                    self._listen(channel, seconds_left)
                    self._diagnose(channel)
                    break
                except Stopped as stop:
                    self.timed_out |= isinstance(stop, OutOfTime)
                    seconds_left -= channel.clock.seconds
                    can_go_on = seconds_left > 0 and self._get_past(stop)  # no one step is to blame for the total
            awaits_values = self.questions and self.values is None
            if not self._unsettled() and not awaits_values:
                break
            if not can_go_on or run_number == MAX_RESTARTS:
                self._give_up()
                break
        for name in self.exercises:
            missing = f"No function or class named {name} was found. If you renamed it, change the name back."
            self.results.setdefault(name, Result("not attempted", missing))
        self.timed_out &= bool(self.questions) or any(result.credit < 1 for result in self.results.values())

    def _unsettled(self) -> list[str]:
        return [name for name in self.exercises if name not in self.results or not self.results[name].passed]

    def _job(self) -> Job:
        return Job(
            cells=self.cells,
            descriptions=self.descriptions,
            inputs={name: self.inputs[name] for name in self._unsettled()},
            skipped_statements=set(self.skipped_statements),
            skipped_tries=set(self.skipped_tries),
            only_needed=self.only_needed or self.crashes >= MAX_CRASHES,
            questions=self.questions,
        )

    def _give_up(self) -> None:
        self._note("The notebook could not be run to its end. Please look at it by hand.")
        for name in [*self.exercises, *self.questions]:
            self.results.setdefault(name, Result("error", "The notebook could not be run as far as this answer."))

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _listen(self, channel: Channel | InProcess, end: float) -> None:
        """Act on the child's messages until it is done. Each step has its own time limit, and all must be by `end`."""
        self.doing, self.unconfirmed = None, {}
        clock = channel.clock
        started, allowed = clock.seconds, float(IMPORT_SECONDS)

        def heed(message: messages.Message) -> None:
            nonlocal started, allowed
            match message:
                case Starting():
                    self.doing, started = message, clock.seconds
                    allowed = IMPORT_SECONDS if message.is_import else self.statement_seconds
                case Trying() if message.name in self.exercises:
                    self.doing, started = message, clock.seconds
                    allowed = allowed_seconds(self.exercises[message.name]) + GRACE_SECONDS
                case messages.Observed() if isinstance(self.doing, Trying):
                    reply = self._judge_try(self.doing, message.seen, is_slow=clock.seconds - started > SLOW_SECONDS)
                    number = self.doing.number
                    channel.reply(reply, number if 0 <= number <= MAX_REPLIES else 0)  # a huge one could fill the pipe
                    self.doing, started, allowed = None, clock.seconds, self.statement_seconds
                case _:
                    self._record_remark(message)

        channel.follow(heed, deadline=lambda: min(started + allowed, end))

    def _record_remark(self, message: messages.Message) -> None:
        """Take in a remark. The child could say anything, so each is cut short and only a few are kept."""
        has_room = len(self.notes) < MAX_NOTES
        match message:
            case messages.AnswerSyntaxError(name, error) if name in self.exercises or name in self.questions:
                self._keep(name, Result("error", "Python could not read it.", example=error[:500]))
            case messages.Failed(cell, line, _, error) if has_room:
                self.failures.append(message)
                reason = error.partition("\n")[0].rstrip(".")
                self._note(f"Cell {cell}, line {line} failed, and the rest was run. {reason}."[:300])
            case messages.Answered(values):
                self.values = values
            case messages.Note(text) if has_room:
                self._note(text[:300])

    def _judge_try(self, trying: Trying, seen: Any, is_slow: bool) -> Reply:
        """Judge what an answer did, and say what the child should do about it."""
        name, exercise = trying.name, self.exercises[trying.name]
        self.timed_out |= any(isinstance(one, dict) and one.get("error") == "TimeUp" for one in seen)
        is_new_behavior = (trying.version, seen) != self.latest.get(name)
        if (earned := self.unconfirmed.pop(name, None)) is not None:  # the second half of a try, on the unseen inputs
            unseen = exercise.unseen(self.seed)
            result = _if_understood(lambda: confirmed(earned, exercise, unseen, seen), seen, unseen.cases)
            self._keep(name, _or_not_understood(result))
        elif is_new_behavior or name not in self.results:
            result = _or_not_understood(_judged(exercise, seen, Findings()))
            is_same_version = name in self.latest and trying.version == self.latest[name][0]
            self.latest[name] = trying.version, seen
            if result.credit >= ENOUGH_CREDIT:
                self.unconfirmed[name] = result
                return Reply.MORE
            # If a later cell makes a wrong answer raise an error, keep the earlier verdict, which says more.
            ran_before = is_same_version and name in self.results and self.results[name].status != "error"
            if not (ran_before and result.status == "error"):
                self._keep(name, result)
            if self.results[name] is result:
                self.evidence[name] = Evidence(Try(name, trying.moment), seen, result)
        if is_slow:
            self.skipped_tries.add(Try(name, trying.moment))
        if self.results[name].passed:
            return Reply.RIGHT
        return Reply.SLOW if is_slow else Reply.WRONG

    def _diagnose(self, channel: Channel | InProcess) -> None:
        """Have the child look into the wrong answers. What it finds can change a verdict's words, but no score."""
        diagnosable = {name: each for name, each in self.exercises.items() if not each.simulates}
        behind_final_verdicts = [each for name, each in self.evidence.items() if self.results[name] is each.result]
        attempted = [each for each in behind_final_verdicts if each.result.status != "not attempted"]
        wrong = [each for each in attempted if each.at.name in diagnosable]
        if not wrong:
            return
        references = {name: _pickled(each.reference) for name, each in diagnosable.items()}
        watched = [at for at, _, result in wrong if scenes.deserves_a_scene(result) and diagnosable[at.name].scenes()]
        recorded = {at: _pickled_scenes(diagnosable[at.name].scenes) for at in watched}
        channel.send(messages.Diagnose([evidence.at for evidence in wrong], references, recorded))
        with suppress(Stopped, TypeError):  # the child may die, or send fields that Findings lacks
            for (name, _), seen, _ in wrong:
                message = channel.receive(channel.clock.seconds + STATEMENT_SECONDS)
                if not isinstance(message, messages.Diagnosed):
                    return
                if (result := _judged(self.exercises[name], seen, Findings(**message.findings))) is not None:
                    self.results[name] = result
            for name, _ in watched:
                self._keep_path(name, channel.receive(channel.clock.seconds + STATEMENT_SECONDS))

    def _keep_path(self, name: str, message: messages.Message) -> None:
        known = self.exercises[name].scenes()
        if isinstance(message, messages.Traced) and 0 <= message.scene < len(known):
            found = scenes.compared(known[message.scene], message.path)
            self.results[name].still = still_of(found) if found else ""

    def _keep(self, name: str, result: Result) -> None:
        self.results[name] = better(self.results.get(name), result)

    def _get_past(self, stop: Stopped) -> bool:
        """Note what was fatal, so that the next run leaves it out. Returns whether another run is worth making."""
        if isinstance(doing := self.doing, Trying):
            self.skipped_tries.add(Try(doing.name, doing.moment))
            self._keep(doing.name, Result("error", f"It {stop}, and was stopped."))
            return True
        self.crashes += 1
        if isinstance(doing, Starting):
            self.skipped_statements.add(doing.statement)
            where = f"Cell {doing.cell}, line {doing.line}"[:40]
            self._note(f"{where} {stop}, and was left out.")
            return True
        return self.crashes <= MAX_CRASHES


@lru_cache(maxsize=200)
def _pickled_inputs(trial: Callable[[int], Trial], unseen: Callable[[int], Trial], seed: int) -> bytes:
    return pickle.dumps(Inputs(trial(0).cases, unseen(seed).cases))


@lru_cache(maxsize=200)
def _pickled(reference: Callable[[], Reference]) -> bytes:
    return pickle.dumps(reference())


@lru_cache(maxsize=200)
def _pickled_scenes(known: Callable[[], list[Scene]]) -> bytes:
    return pickle.dumps(scenes.record(known()))


def _judged(exercise: Exercise, seen: Any, findings: Findings) -> Result | None:
    trial = exercise.trial(0)
    return _if_understood(lambda: judge(exercise, trial, seen, lambda: findings), seen, trial.cases)


def _or_not_understood(result: Result | None) -> Result:
    return Result("error", NOT_UNDERSTOOD) if result is None else result


def _if_understood(verdict: Callable[[], Result], seen: Any, cases: list[Case]) -> Result | None:
    """The verdict, or None if what the child sent makes no sense."""
    try:
        if is_whole(seen, cases):
            result = verdict()
            result.advice, result.example = result.advice[:1000], result.example[:3000]
            return result
    except (OSError, MemoryError, ImportError):  # these are this machine's fault
        raise
    except Exception:  # the child may have sent anything at all
        pass
    return None
