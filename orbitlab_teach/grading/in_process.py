"""Stands in for a child and its Channel where there can be no child, as when a student scores a sheet in the browser.

The cells get a fresh namespace and folder, but share this process's modules. Nothing is isolated.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from math import inf
from pkgutil import resolve_name
from typing import BinaryIO, cast

from _orbitlab_base.time_limits import Clock, Deadline, run_until

from ..checks.running import silenced
from .messages import Diagnose, Job, Message, OutOfTime, Reply, Stopped, decode
from .student_notebook import StudentNotebook


class InProcess:
    """It is also both of the notebook's pipes, and acts on each message as that is written."""

    def __init__(self, job: Job, subject_address: str, folder: str) -> None:
        pipe = cast(BinaryIO, self)
        self.notebook = StudentNotebook(resolve_name(subject_address), job, pipe, pipe)
        self.folder, self.clock = folder, Clock()
        self.replies: deque[bytes] = deque()
        self.diagnoses: deque[Message] = deque()
        self.heed: Callable[[Message], None] = self.diagnoses.append
        self.deadline: Deadline = lambda: inf

    def follow(self, heed: Callable[[Message], None], deadline: Deadline) -> None:
        self.heed, self.deadline = heed, deadline
        failures: list[Exception] = []

        def run() -> None:
            try:
                self.notebook.run()
            except Exception as error:  # it may be on another thread
                failures.append(error)

        with self._as_in_a_child():
            run_until(lambda: self.deadline(), run, self.clock)
        if failures:
            raise failures[0]
        self._require_time()

    def write(self, line: bytes) -> None:
        self._require_time()
        deadline, self.deadline = self.deadline, lambda: inf  # the judge is never cut short
        self.heed(decode(line))
        self.deadline = deadline

    def _require_time(self) -> None:
        if self.clock.seconds >= self.deadline():
            raise OutOfTime("ran out of time")

    def flush(self) -> None:
        pass

    def reply(self, reply: Reply, try_number: int) -> None:
        self.replies.append(f"{reply} {try_number}\n".encode())

    def readline(self) -> bytes:
        return self.replies.popleft()

    def send(self, request: Diagnose) -> None:
        self.heed, self.deadline = self.diagnoses.append, lambda: inf
        with self._as_in_a_child():
            self.notebook.diagnose(request)

    def receive(self, deadline: float) -> Message:
        if not self.diagnoses:
            raise Stopped("said no more")
        return self.diagnoses.popleft()

    @contextmanager
    def _as_in_a_child(self) -> Iterator[None]:
        package, stand_ins = vars(import_module(self.notebook.subject.package)), self.notebook.stand_ins
        originals = {name: package[name] for name in stand_ins if name in package}
        package.update(stand_ins)
        try:
            with chdir(self.folder), silenced():
                yield
        finally:
            for name in stand_ins:
                del package[name]
            package.update(originals)
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")  # or they would be shown under the score
