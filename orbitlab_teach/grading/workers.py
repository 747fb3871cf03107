"""Starts child processes and enforces their limits, from the parent, which needs neither fork nor signals."""

import json
import os
import pickle
import queue
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

from _orbitlab_base.browser import IN_BROWSER
from _orbitlab_base.packages import ROOT
from _orbitlab_base.time_limits import TICK, Clock, Deadline

from ..course_files import put_files
from .in_process import InProcess
from .isolation import LIBRARIES, LIBRARY_PATHS, MEMORY
from .messages import Diagnose, Done, Job, Message, OutOfTime, Ready, Reply, Stopped, decode

if not IN_BROWSER:
    import psutil

MAX_LINE, MAX_MESSAGES, MAX_REPLIES = 2_000_000, 20_000, 600
MAX_DISK, MAX_DISK_FILES = 60_000_000, 1000
START_SECONDS = 300
INHERITED = ("SYSTEMROOT", "USERPROFILE", "PYTHONHOME", "OPENBLAS_CORETYPE")  # to start at all, on some machines


@dataclass(frozen=True)
class Limits:
    isolated: bool
    memory: int = MEMORY
    workers: int | None = None  # by default, one for each core
    in_process: bool = IN_BROWSER  # which can start no other


class GraderFailure(OSError):
    """The fault is ours or this machine's, and no student's."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"Nothing was graded, because the grader does not work on this machine: {cause}")


def _python(call: str, **options: Any) -> subprocess.Popen[bytes]:
    """A fresh interpreter that knows nothing of the instructor's environment."""
    path = [str(ROOT), *(entry for entry in sys.path if entry.endswith("-packages"))]
    # Another clone may be installed as editable, and the child has to run the same code as its parent.
    kept = "[p for p in sys.path if p.endswith('-packages') or not os.path.isdir(p + '/orbitlab_teach')]"
    code = f"import os, sys; sys.path[:] = {kept} + {path!r}; from {__package__} import child; child.{call}"
    env = {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    env |= {name: os.environ[name] for name in INHERITED if name in os.environ}
    for name in set(LIBRARY_PATHS) & os.environ.keys():
        env[name] = os.pathsep.join(os.path.abspath(entry) for entry in os.environ[name].split(os.pathsep) if entry)
    return subprocess.Popen([sys.executable, "-sP", "-c", code], env=env, **options)


def _cpu_time(pid: int) -> float:
    with suppress(psutil.Error):  # it may have just died
        return sum(psutil.Process(pid).cpu_times()[:2])
    return 0


class Channel:
    """One child's messages. Nothing in them is trusted."""

    def __init__(
        self, job: Job, to_child: IO[bytes], from_child: IO[bytes], folder: str, is_too_large: Callable[[], bool]
    ) -> None:
        self.folder, self.is_too_large = Path(folder), is_too_large
        self.given_files, self.given_bytes = self._disk_use(most=None)
        self.pid, self.clock = 0, Clock(lambda: 0)  # until the child is ready
        self.lines: queue.Queue[bytes] = queue.Queue(4)
        self.closed, self.to_child, self.reply_count = False, to_child, 0
        threading.Thread(target=self._pump, args=(job, from_child), daemon=True).start()

    def _pump(self, job: Job, from_child: IO[bytes]) -> None:
        self._write(job)
        with from_child:
            for _ in range(MAX_MESSAGES):
                if not (line := from_child.readline(MAX_LINE)) or not self._put(line):
                    break
        self._put(b"")
        with suppress(OSError):
            self.to_child.close()

    def _write(self, data: Job | Diagnose) -> None:
        with suppress(OSError, ValueError):
            pickle.dump(data, self.to_child)
            self.to_child.flush()

    def send(self, data: Diagnose) -> None:
        """On a thread, since the child may never read it."""
        threading.Thread(target=self._write, args=(data,), daemon=True).start()

    def reply(self, reply: Reply, try_number: int) -> None:
        """Replies are capped, so that a child that never reads them cannot fill the pipe and block this side."""
        self.reply_count += 1
        if self.reply_count > MAX_REPLIES:
            raise Stopped("defined too many versions")
        with suppress(OSError, ValueError):
            self.to_child.write(f"{reply} {try_number}\n".encode())
            self.to_child.flush()

    def _put(self, line: bytes) -> bool:
        while not self.closed:
            with suppress(queue.Full):
                self.lines.put(line, timeout=0.1)
                return True
        return False

    def follow(self, heed: Callable[[Message], None], deadline: Deadline) -> None:
        """Pass on each message, until every statement has been run."""
        while not isinstance(message := self.receive(deadline()), Done):
            heed(message)

    def receive(self, deadline: float) -> Message:
        """The next message, if it comes before `clock` reaches the deadline."""
        while self.clock.seconds < deadline:
            line = None
            with suppress(queue.Empty):
                line = self.lines.get(timeout=TICK)
            if line is None or time.monotonic() > self.clock.last_wall + TICK:
                self.clock.tick(self.pid)
                self._check_limits()
            if line is not None:
                with suppress(ValueError):
                    return decode(line)
                raise Stopped("crashed Python")
        raise OutOfTime("ran out of time")

    def _check_limits(self) -> None:
        if self.is_too_large():
            raise Stopped("used too much memory")
        with suppress(OSError):
            most = self.given_files + MAX_DISK_FILES
            files, size = self._disk_use(most)
            if files == most or size > self.given_bytes + MAX_DISK:
                raise Stopped("wrote too much to disk")

    def _disk_use(self, most: int | None) -> tuple[int, int]:
        files = list(islice(self.folder.rglob("*"), most))
        return len(files), sum(file.lstat().st_size for file in files)


class Worker:
    """Runs one job at a time, each in a new process and a new folder."""

    def __init__(self, limits: Limits, subject_address: str) -> None:
        self.limits, self.subject_address = limits, subject_address
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115  what a child says before any student's code is run
        self.server = self._start_server() if limits.isolated else None  # it warms up while the parent gets ready

    def _start_server(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            call = f"serve({self.subject_address!r}, {self.limits.memory})"
            return _python(call, stdin=theirs, stdout=self.errors, stderr=self.errors, cwd="/"), ours

    def close(self) -> None:
        if self.server:
            process, control = self.server
            control.close()
            process.kill()
            process.wait()
        self.errors.close()

    @contextmanager
    def run(self, job: Job, needs_engine: bool, files: dict[str, bytes] | None = None) -> Iterator[Channel | InProcess]:
        """The engine is the part of the subject's package that is slow to load. The child gets a copy of `files`."""
        with tempfile.TemporaryDirectory(prefix="orbitlab-", ignore_cleanup_errors=True) as folder:
            put_files(Path(folder), files or {})
            if self.limits.in_process:
                yield InProcess(job, self.subject_address, folder)
                return
            child = self._forked(job, folder, needs_engine) if self.limits.isolated else self._spawned(job, folder)
            with child as channel:
                try:
                    self._wait_until_ready(channel)
                    yield channel
                finally:
                    channel.closed = True

    def _wait_until_ready(self, channel: Channel) -> None:
        try:
            ready = channel.receive(START_SECONDS)
        except Stopped:
            raise self._failure() from None
        assert isinstance(ready, Ready)
        channel.pid, channel.clock = ready.pid, Clock(lambda: _cpu_time(ready.pid))

    def _failure(self) -> GraderFailure:
        self.errors.seek(0)
        said = self.errors.read().decode(errors="replace").strip().splitlines()
        return GraderFailure(f"the process that runs students' code could not start. {said[-1] if said else ''}")

    @contextmanager
    def _forked(self, job: Job, folder: str, needs_engine: bool) -> Iterator[Channel]:
        assert self.server
        control = self.server[1]
        (job_read, job_write), (results_read, results_write) = os.pipe(), os.pipe()
        with suppress(ConnectionError):  # the server has died, so the child will never be ready
            socket.send_fds(control, [json.dumps([folder, needs_engine]).encode()], [job_read, results_write])
        os.close(job_read)
        os.close(results_write)
        try:
            yield Channel(job, os.fdopen(job_write, "wb"), os.fdopen(results_read, "rb"), folder, lambda: False)
        finally:
            try:
                control.send(b".")
                alive = control.recv(1)
            except ConnectionError:
                alive = b""
            if not alive:
                raise self._failure()

    @contextmanager
    def _spawned(self, job: Job, folder: str) -> Iterator[Channel]:
        call = f"once({self.subject_address!r}, {self.limits.memory})"
        process = _python(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.errors, cwd=folder)
        assert process.stdin and process.stdout
        family = {child := psutil.Process(process.pid)}

        def is_too_large() -> bool:
            with suppress(psutil.Error):
                family.update(child.children(recursive=True))
                in_use = sum(member.memory_info().rss for member in family if member.is_running())
                return in_use > self.limits.memory + LIBRARIES
            return False

        try:
            yield Channel(job, process.stdin, process.stdout, folder, is_too_large)
        finally:
            is_too_large()  # which adds the latest descendants to the family
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
            process.wait()
