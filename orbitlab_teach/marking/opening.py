"""`orbitlab mark`: starts the screen's server, and brings the folder up to date when it stops."""

import argparse
import asyncio
import gc
import os
import re
import secrets
import signal
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from ..building.built import built_course
from ..checks.subject import Subject
from ..grading.results import ResultsFolder, require_results
from .desk import Desk
from .pages import Pages
from .screen import Screen
from .serving import application

PORT = 8878  # always the same if it is free, since a browser keeps unsaved typing by the address


def open_screen(results: Path, subject: Subject, *, course_folder: Path | None, share: str, options: list[str]) -> None:
    parts = re.fullmatch(r"([1-9]\d?)/([1-9]\d?)", share)
    if not parts or int(parts[1]) > int(parts[2]):
        raise ValueError("Write --share as 1/2 for the first of two markers, and 2/2 for the second.")
    require_results(results)
    chosen = _parsed(options)
    desk = Desk(ResultsFolder(results, built_course(course_folder, subject)), (int(parts[1]), int(parts[2])))
    pages = Pages(Screen(desk), os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24))
    gc.freeze()  # or each working out of the term would pause to search all of its facts for garbage
    asyncio.run(_serve(pages, chosen))
    print(desk.publish())


def _parsed(options: list[str]) -> argparse.Namespace:
    """JupyterLab's other options are let pass, and do nothing."""
    parser = argparse.ArgumentParser(prog="orbitlab mark", allow_abbrev=False)
    parser.add_argument("--port", "--ServerApp.port", type=int, default=PORT)
    parser.add_argument("--ip", "--ServerApp.ip", default="127.0.0.1")
    parser.add_argument("--no-browser", action="store_true")
    chosen, others = parser.parse_known_args(options)
    if not 0 <= chosen.port < 2**16:
        raise ValueError("--port is a number from 0 to 65535.")
    if others:
        from ..server import check_options

        check_options(others)
    return chosen


def _listen(ip: str, port: int) -> list[socket.socket]:
    with suppress(OSError):
        return bind_sockets(port, ip)
    sockets = bind_sockets(0, ip)
    print(f"Port {port} is taken, so this uses another.")
    return sockets


async def _serve(pages: Pages, chosen: argparse.Namespace) -> None:
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()

    def stop(*_: object) -> None:
        if not loop.is_closed():  # a second Ctrl+C must not cut short the writing of the files
            loop.call_soon_threadsafe(stopped.set)

    for kind in (signal.SIGINT, signal.SIGTERM):
        signal.signal(kind, stop)
    ip = chosen.ip.replace("*", "")
    server, sockets = HTTPServer(application(pages, ip)), _listen(ip, chosen.port)
    server.add_sockets(sockets)
    host = "127.0.0.1" if ip in ("", "0.0.0.0") else f"[{ip}]" if ":" in ip else ip
    address = f"http://{host}:{sockets[0].getsockname()[1]}/?token={quote(pages.token, safe='')}"
    print(f"The marking screen is at {address}\nEach mark is saved at once. To stop, press Ctrl+C.", flush=True)
    if not chosen.no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    await stopped.wait()
    server.stop()
    await server.close_all_connections()
