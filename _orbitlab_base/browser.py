"""Python in the browser, where it has no threads or processes. The other halves are in orbitlab_teach/lite/."""

import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

IN_BROWSER = sys.platform == "emscripten"
TICK_SIGNAL = 14  # SIGALRM, which python.js sends ten times a second while Python is busy
NEVER_SAVED = 10**9  # in seconds since 1970: the date of every file that is still only on the site

on_each_tick: list[Callable[[], None]] = []
_stop_token = ""


def fetch(path: str) -> bytes:
    """A file of the site's."""
    try:
        return _download(os.environ["COURSE_SITE"] + path)
    except ConnectionError:
        raise ConnectionError(
            "Part of the course could not be fetched. Check your connection, and run this again. "
            "If that does not help, the course has been updated, so reload the page. Your work is saved."
        ) from None


def _download(address: str) -> bytes:
    request = import_module("js").XMLHttpRequest.new()
    request.open("GET", address, False)
    request.responseType = "arraybuffer"
    try:
        request.send()
    except import_module("pyodide.ffi").JsException:
        raise ConnectionError(address) from None
    if request.status != 200:
        raise ConnectionError(address)
    return request.response.to_bytes()


def tell_page(message: dict[str, Any], *buffers: bytes) -> None:
    import_module("comm").create_comm(target_name="course", data=message, buffers=list(buffers)).close()


def is_only_on_the_site(path: Path) -> bool:
    """Then it holds no work, and to read it would be to download it."""
    return IN_BROWSER and path.stat().st_mtime == NEVER_SAVED


def listen_for_stop(shell: Any) -> None:
    """Have the Stop button interrupt a cell. As in any kernel, it is ignored between cells."""

    def before_cell(_: object) -> None:
        _was_stop_pressed()  # any press so far was for an earlier cell
        signal.signal(signal.SIGINT, signal.default_int_handler)

    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", lambda _: signal.signal(signal.SIGINT, signal.SIG_IGN))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(TICK_SIGNAL, _tick)
    shell.set_custom_exc((KeyboardInterrupt,), _show_where_it_stopped)


def _show_where_it_stopped(shell: Any, kind: type, error: BaseException, frames: Any, tb_offset: Any = None) -> None:
    """Without `_tick`, which raised it."""
    last = frames
    while last.tb_next and last.tb_next.tb_frame.f_code is not _tick.__code__:
        last = last.tb_next
    last.tb_next = None
    shell.showtraceback((kind, error, frames), tb_offset=tb_offset)


def _tick(_: int, frame: Any) -> None:
    interrupt = signal.getsignal(signal.SIGINT)
    if callable(interrupt) and _was_stop_pressed():
        interrupt(signal.SIGINT, frame)
    for act in on_each_tick:
        act()


def _was_stop_pressed() -> bool:
    """Busy Python can be sent no message. So it gives the page a blob's address, which the page revokes for Stop."""
    global _stop_token
    try:
        if _stop_token:
            _download(_stop_token)
            return False
    except ConnectionError:
        pass
    js = import_module("js")
    _stop_token = js.URL.createObjectURL(js.Blob.new())
    tell_page({"stop": _stop_token})
    return True
