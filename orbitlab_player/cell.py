"""Ties each player to the notebook cell that made it."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from _orbitlab_base.shell import in_notebook, running_shell

MOST_DELETED = 8  # cells whose players are kept, in case the cells are pasted or restored
HEAD_START = 0.1  # seconds

_open: list["HostCell"] = []


class HostCell:
    """The cell that shows a player. Running it again calls `close`, and so does deleting it and many more."""

    def __init__(self, close: Callable[[], None]) -> None:
        self.close = close
        self.running, self.is_deleted = True, False
        self.id: str | None = None
        self.thread = threading.current_thread()
        try:
            self.loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
        except RuntimeError:
            self.loop = None
        if in_notebook():
            self.id = _request_metadata().get("cellId")
            _open.append(self)
            events = running_shell().events
            if _after_cell not in events.callbacks["post_run_cell"]:
                events.register("post_run_cell", _after_cell)

    def leave(self) -> None:
        if self in _open:
            _open.remove(self)

    def close_soon(self) -> None:
        self.leave()
        self.soon(self.close)

    def soon(self, function: Callable[[], None]) -> None:
        """Call once a new picture has had time to start moving."""
        if self.loop:
            self.loop.call_later(HEAD_START, function)
        else:
            function()

    def call(self, function: Callable[..., None], *args: Any) -> None:
        """Call on the cell's own thread, between cells: widget events can arrive on another."""
        self.is_deleted = False  # it is being used, so it is back
        if self.loop and threading.current_thread() is not self.thread:
            self.loop.call_soon_threadsafe(function, *args)
        else:
            function(*args)


@contextmanager
def interruptible() -> Iterator[None]:
    """Between cells a kernel ignores the Interrupt button, and that is when a player does its work."""
    if not in_notebook() or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _request_metadata() -> dict[str, Any]:
    return running_shell().kernel.get_parent().get("metadata", {})


def _after_cell(_: object) -> None:
    """Old players are closed only now, so that the new one does not have to wait for that."""
    request = _request_metadata()
    for cell in list(_open):
        if cell.running or cell.id is None:
            cell.running = False
        elif cell.id == request.get("cellId"):
            cell.close_soon()
        elif cell.id in request.get("deletedCells", ()):
            cell.is_deleted = True
            _open.remove(cell)
            _open.append(cell)  # so that they are in the order of their deletion
    for cell in [cell for cell in _open if cell.is_deleted][:-MOST_DELETED]:
        cell.close()
