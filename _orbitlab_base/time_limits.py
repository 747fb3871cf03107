"""Stops code that has run for too long: from another thread or, in the browser, from a tick of its timer."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from glob import glob
from math import hypot
from pathlib import Path
from typing import Any

from . import browser

TICK = 0.1  # seconds between looks at running code
LEAST_SHARE = 0.05  # of a tick always counts, so that even code that suspends itself runs out of time
BUSY_SHARE = 0.2  # of a core. Where threads' states cannot be read, code that uses less is taken to be asleep.
PROBE_SECONDS = 0.0006  # what `_probe` takes a laptop's own Python. Limits stretch by as much as it takes longer.
SLOWEST = 40
LONGEST_TICK = 1  # seconds. In the browser, a longer gap is taken for a page that was asleep.

Deadline = Callable[[], float]  # in a Clock's seconds. It may move while the work goes on.

cpu_time = time.perf_counter if browser.IN_BROWSER else time.thread_time  # of this thread, as far as that is known
_slowness = 1.0


class TimeUp(BaseException):
    """Not an Exception, so that an answer's own `except Exception` does not swallow it."""


class Clock:
    """Counts the seconds that code computes or sleeps, and not those that it is suspended or waits for a core."""

    def __init__(self, cpu_time: Callable[[], float] = time.process_time) -> None:
        self.cpu_time, self.seconds = cpu_time, 0.0
        self.last_wall, self.last_cpu = time.monotonic(), cpu_time()

    def tick(self, pid: int, thread: int | str = "*") -> None:
        """Call this every TICK. A far longer gap means that the caller was paused, so only its CPU time counts."""
        wall, cpu = time.monotonic(), self.cpu_time()
        passed = wall - self.last_wall
        used = min(max(cpu - self.last_cpu, 0), passed)  # several cores at once count as one
        self.last_wall, self.last_cpu = wall, cpu
        self.seconds += used
        if used < 0.9 * passed:  # otherwise there is little to add, and a busy thread makes it slow to look
            is_asleep = _is_asleep(pid, thread) if sys.platform == "linux" else used < BUSY_SHARE * passed
            self.seconds += max(min(passed, 2 * TICK) * (1 if is_asleep else LEAST_SHARE) - used, 0)


def _is_asleep(pid: int, thread: int | str) -> bool:
    """Whether Linux says that these threads are neither ready to run (R) nor suspended (T)."""
    with suppress(OSError):  # an isolated child may not look, so it is its parent that stops it if it sleeps
        stats = [Path(path).read_bytes() for path in glob(f"/proc/{pid}/task/{thread}/stat")]
        return not any(stat.rpartition(b") ")[2].startswith((b"R", b"T")) for stat in stats)
    return False


def slowness() -> float:
    """How many times as long work is allowed here, so that a slow device gives the same verdicts."""
    return _slowness


def run_until(deadline: Deadline, work: Callable[[], None], clock: Clock) -> None:
    """Do some work, and raise TimeUp in it once the clock reaches the deadline."""
    is_over = False

    def until_time_is_up() -> None:
        nonlocal is_over
        try:  # no call may come between the work and the flag, since TimeUp can be raised at any
            work()
        except TimeUp:
            pass
        finally:
            is_over = True

    run = _between_ticks if browser.IN_BROWSER else _on_a_thread
    run(deadline, until_time_is_up, clock, lambda: is_over)


def _on_a_thread(deadline: Deadline, work: Callable[[], None], clock: Clock, is_over: Callable[[], bool]) -> None:
    """This can also leave behind work that sleeps, or is stuck in a call to C."""
    worker = threading.Thread(target=work, daemon=True)
    try:
        worker.start()
        while worker.is_alive() and clock.seconds < deadline():
            worker.join(min(TICK, deadline() - clock.seconds))
            if worker.is_alive():
                clock.tick(os.getpid(), worker.native_id or 0)
    finally:
        _stop(worker, is_over)


def _stop(worker: threading.Thread, is_over: Callable[[], bool]) -> None:
    """Raise TimeUp in a thread until its work is over. One that is stuck in a call to C dies when that returns."""
    deadline = time.monotonic() + 1
    while worker.is_alive() and time.monotonic() < deadline:
        if not is_over():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident or 0), ctypes.py_object(TimeUp))
        worker.join(0.002)


def _between_ticks(deadline: Deadline, work: Callable[[], None], clock: Clock, is_over: Callable[[], bool]) -> None:
    global _slowness
    _slowness = min(max(min(_probe() for _ in range(3)) / PROBE_SECONDS, 1), SLOWEST)
    last = time.monotonic()
    presses: list[tuple[Any, ...]] = []  # of Stop

    def look() -> None:
        nonlocal last
        now = time.monotonic()
        clock.seconds += min(now - last, LONGEST_TICK) / _slowness
        last = now
        if (presses or clock.seconds >= deadline()) and not is_over():
            raise TimeUp

    interrupt = signal.signal(signal.SIGINT, lambda *press: presses.append(press))  # or the work might swallow it
    browser.on_each_tick.append(look)
    try:
        work()
    finally:
        browser.on_each_tick.remove(look)
        signal.signal(signal.SIGINT, interrupt)
    if presses and callable(interrupt):
        interrupt(*presses[0])


def _probe() -> float:
    """The seconds that a little ordinary Python takes just now."""
    start = time.perf_counter()
    for k in range(1000):
        sorted({"x": hypot(k, 1), "y": k / 3}.items(), key=lambda pair: pair[1])
    return time.perf_counter() - start
