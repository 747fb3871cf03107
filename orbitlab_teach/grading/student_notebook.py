"""Inside the grader's child: runs a student's statements, and tries their answers."""

import ast
import codeop
import pickle
from functools import cache, partial
from types import ModuleType
from typing import Any, BinaryIO

from _orbitlab_base.tracebacks import headline

from ..checks import scenes
from ..checks.diagnosis.investigating import investigate
from ..checks.diagnosis.source import Source, source_of
from ..checks.plain import plain
from ..checks.recorded import from_description
from ..checks.running import Seen, observe
from ..checks.subject import Subject
from ..checks.trials import Exercise
from ..checks.using import STUDENT_ID, tidy_id
from ..checks.wording import Case
from ..statements import changes, used_by
from .cells import NoMagics, Statement, is_blank, needed, nothing, statements
from .messages import (
    Answered,
    AnswerSyntaxError,
    Diagnose,
    Diagnosed,
    Failed,
    Inputs,
    Job,
    Message,
    Note,
    Observed,
    Reply,
    Starting,
    Traced,
    Try,
    Trying,
    encode,
)

NOT_NEEDED = ["check", "predict", "sketch", "hand_in"]  # these, and subject.child.skipped, are made to do nothing


class StudentNotebook:
    """Runs a statement at a time, so that a failure loses only itself.

    Each answer is tried as soon as it is defined, and again whenever a name that it uses changes, until the parent
    says that it is right. So nothing that comes later can spoil it.
    """

    def __init__(self, subject: Subject, job: Job, from_parent: BinaryIO, to_parent: BinaryIO) -> None:
        self.subject, self.job, self.from_parent, self.to_parent = subject, job, from_parent, to_parent
        self.namespace: dict[str, Any] = {"__name__": "__main__", "display": nothing, "get_ipython": NoMagics}
        self.compile: Any = codeop.Compile()  # it remembers `from __future__` imports, as IPython's does
        self.versions: dict[str, list[Any]] = {name: [] for name in job.descriptions}
        # For each answer that is not yet right: the names that it uses, as they were when it was last tried.
        # Each starts with its own name as None, so that its first definition counts as a change.
        self.unsettled: dict[str, dict[str, Any]] = {name: {name: None} for name in job.inputs}
        self.exercises = {name: self._exercise(name) for name in job.inputs}
        self.inputs: dict[str, Inputs] = {name: pickle.loads(pickled) for name, pickled in job.inputs.items()}
        self.slow: set[str] = set()
        self.errors: dict[Statement, BaseException | None] = {}
        self.try_count = 0
        self.wrong: dict[Try, tuple[Source | None, list[Seen]]] = {}
        self.as_tried: dict[Try, tuple[Any, dict[str, Any]]] = {}  # each wrong answer, and the names that it used

    def _exercise(self, name: str) -> Exercise:
        return from_description(self.job.descriptions[name], self.subject)

    def say(self, message: Message) -> None:
        self.to_parent.write(encode(message))
        self.to_parent.flush()

    @property
    def stand_ins(self) -> dict[str, Any]:
        """What is to take the place of these names in the subject's package."""
        return dict.fromkeys([*NOT_NEEDED, *self.subject.child.skipped], nothing) | {"my_data": self.my_data}

    def my_data(self, name: str, student_id: str) -> Any:
        """Stands in for the package's my_data, which reads files that the child cannot open."""
        if name in self.job.questions:
            return self.job.questions[name].data_for(student_id)
        return self._exercise(name).made_for(tidy_id(student_id))[0]

    def run(self) -> None:
        """Text cells come last, so that a definition that is only quoted in one cannot spoil the code's answers."""
        found = self._statements()
        code = [each for each in found if self.job.cells[each.cell][0]]
        text = [each for each in found if not self.job.cells[each.cell][0]]
        values: dict[str, Any] = {}
        for batch in filter(None, [code, text]):
            self._run_batch(batch)
            values = self._values() | values
        if self.job.questions:
            self.say(Answered(values))
        for statement, error in self.errors.items():
            self._report(statement, error)
        for name, versions in self.versions.items():
            if len(versions) > 1:
                self.say(Note(f"{name} is defined {len(versions)} times. The best version counts."))

    def _values(self) -> dict[str, Any]:
        """Of the short questions that have been answered so far, and of the id."""
        names = [name for name in [*self.job.questions, STUDENT_ID] if self.namespace.get(name, ...) is not ...]
        return {name: self._plain(self.namespace[name]) for name in names} if self.job.questions else {}

    def _plain(self, value: Any) -> Any:
        try:
            return plain(value, self.subject, large=0, room=100)
        except Exception:  # a student's own class can fail in any way
            return None

    def _run_batch(self, batch: list[Statement]) -> None:
        for statement in batch:
            blank_would_overwrite = getattr(statement.node, "name", "") in self.namespace and is_blank(statement.node)
            if statement.index not in self.job.skipped_statements and not blank_would_overwrite:
                self.errors[statement] = self._execute(statement)
                self._try_changed(statement, str(statement.index))
        for statement, error in self.errors.items():
            if isinstance(error, NameError) and isinstance(statement.node, ast.FunctionDef | ast.ClassDef | ast.Assign):
                self.errors[statement] = self._execute(statement)  # its cell may just have been out of order
                self._try_changed(statement, f"{statement.index} again")
        # A list or an object that an answer uses may have been filled in since it was tried.
        for name in [name for name in self.unsettled if name not in self.slow]:
            self._try(Try(name, "end"))

    def _statements(self) -> list[Statement]:
        answers = list(self.job.descriptions)
        found = statements(self.job.cells, answers, self.say, list(self.job.questions))
        return needed(found, [*answers, *self.job.questions, STUDENT_ID]) if self.job.only_needed else found

    def _execute(self, statement: Statement) -> BaseException | None:
        """Run a statement, and return whatever it raised."""
        node = statement.node
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        self.say(Starting(statement.index, statement.cell, node.lineno, is_import))
        try:
            exec(self.compile(ast.Module([node], []), f"cell {statement.cell}", "exec"), self.namespace)
        except BaseException as error:
            return error
        return None

    def _report(self, statement: Statement, error: BaseException | None) -> None:
        """Report a failure that no verdict will explain."""
        answers = [*self.job.descriptions, *self.job.questions]
        uses_a_missing_answer = isinstance(error, NameError) and error.name in answers
        if error and not uses_a_missing_answer and not isinstance(error, NotImplementedError):
            self.say(Failed(statement.cell, statement.node.lineno, type(error).__name__, headline(error)))
            for name in changes(statement.node) & self.job.questions.keys():
                advice = ' Put a letter in quotes, as in "A".' if self.job.questions[name].choices else ""
                self.say(AnswerSyntaxError(name, f"{headline(error)}.{advice}"))

    def _try_changed(self, statement: Statement, moment: str) -> None:
        """Try each answer that a statement has defined, or may have altered."""
        for name, versions in self.versions.items():
            if callable(answer := self.namespace.get(name)) and all(answer is not old for old in versions):
                versions.append(answer)
        touched = {name for name in changes(statement.node) if not isinstance(self.namespace.get(name), ModuleType)}
        for name, used in list(self.unsettled.items()):
            has_new_value = any(self.namespace.get(other) is not value for other, value in used.items())
            if has_new_value or touched & used.keys():
                self._try(Try(name, moment))

    def _try(self, this_try: Try) -> None:
        name = this_try.name
        if not self.versions[name]:
            return
        answer = self.versions[name][-1]
        reply = Reply.SLOW  # which is what a skipped try counts as
        if this_try not in self.job.skipped_tries:
            seen, reply = self._observe(this_try, self.inputs[name].of_check)
            if reply is Reply.MORE:
                _, reply = self._observe(this_try, self.inputs[name].unseen)
            elif reply is not Reply.RIGHT:
                self.wrong[this_try] = source_of(answer, self.exercises[name]), seen
        if reply is Reply.RIGHT:
            del self.unsettled[name]
            return
        self.unsettled[name] = used_by(answer, self.namespace) | {name: self.namespace.get(name)}
        self.as_tried[this_try] = answer, self.unsettled[name]
        if reply is Reply.SLOW:
            self.slow.add(name)
        else:
            self.slow.discard(name)

    def _observe(self, this_try: Try, cases: list[Case]) -> tuple[list[Seen], Reply]:
        name, moment = this_try
        self.try_count += 1
        self.say(Trying(name, moment, version=len(self.versions[name]), number=self.try_count))
        seen = observe(self.exercises[name], self.versions[name][-1], cases)
        self.say(Observed(seen))
        # A student's code can write to the parent too, so there may be replies that are not to this try.
        replies = (line.decode().split() for line in iter(self.from_parent.readline, b""))
        return seen, next(Reply(word) for word, number in replies if int(number) == self.try_count)

    def diagnose(self, request: Diagnose) -> None:
        """Look into each of these answers, as it was when it was tried."""
        exercises = {name: self._exercise(name) for name in request.references}
        for name, exercise in exercises.items():
            exercise.reference = cache(partial(pickle.loads, request.references[name]))
        for wrong_try in request.tries:
            source, seen = self.wrong.get(wrong_try, (None, []))
            findings = investigate(exercises[wrong_try.name], source, seen, exercises.get)
            self.say(Diagnosed(vars(findings)))
        for wrong_try, recorded in request.scenes.items():
            self.say(self._traced(wrong_try, pickle.loads(recorded)))

    def _traced(self, wrong_try: Try, recorded: list[dict[str, Any]]) -> Traced:
        answer, used = self.as_tried[wrong_try]
        self.namespace.update(used)  # a later cell may have replaced one of its helpers
        known = scenes.replay(recorded, self.job.descriptions[wrong_try.name])
        found = scenes.plainest(self.subject, known, answer)
        return Traced(known.index(found.scene), found.yours.view(float).tolist()) if found else Traced(0, [])
