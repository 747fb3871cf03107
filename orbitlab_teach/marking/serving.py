"""Serves the marking screen. There are no cookies: every request bears the token, so no other site can make one."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from secrets import compare_digest
from urllib.parse import urlsplit

from tornado.web import Application, HTTPError, RequestHandler, StaticFileHandler

from .pages import Pages
from .screen import Place, Reply, Typed

TIME_TO_DRAW = 0.05  # seconds in which the browser has the processor, before the term is worked out again
LOOPBACK = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "style-src-attr 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def application(pages: Pages, ip: str) -> Application:
    routes: list = [("/", Page), ("/api/status", Status)]
    routes.append((r"/(screen\.(?:js|css))", StaticFileHandler, {"path": Path(__file__).parent}))
    return Application(routes, pages=pages, is_local=ip in LOOPBACK, log_function=lambda _: None)


class Guarded(RequestHandler):
    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        self.pages: Pages = self.settings["pages"]
        host, headers = self.request.host, self.request.headers
        token = self.get_query_argument("token", headers.get("Authorization", "").removeprefix("token "))
        is_for_us = urlsplit(f"//{host}").hostname in LOOPBACK or not self.settings["is_local"]
        is_from_us = urlsplit(headers.get("Origin", f"//{host}")).netloc == host
        if not (is_for_us and is_from_us and compare_digest(token.encode(), self.pages.token.encode())):
            raise HTTPError(403)

    def write_error(self, status_code: int, **_: object) -> None:
        self.finish("Open the address that orbitlab mark printed." if status_code == 403 else "See the terminal.")


class Status(Guarded):
    """A script can wait on this, as it would for a Jupyter server."""

    def get(self) -> None:
        self.finish({})


class Page(Guarded):
    def prepare(self) -> None:
        super().prepare()
        self.place = Place(*(self.get_query_argument(name, "") for name in Place._fields))
        self.shows_names = bool(self.get_query_argument("names", ""))

    def get(self) -> None:
        trouble = ""
        try:
            self.pages.desk.catch_up()
        except (ValueError, OSError) as error:
            trouble = str(error)
        place = self.place if any(self.place) else self.pages.screen.start()
        self.finish(self.pages.page(place, self.shows_names, trouble, bool(trouble)).encode(errors="replace"))

    async def post(self) -> None:
        screen, asked = self.pages.screen, json.loads(self.request.body)
        action, last_save, is_refused, key = asked["action"], asked.get("lastSave", ""), False, ""
        try:
            if action == "undo":
                reply = screen.undo(last_save)
            elif action == "update":
                reply = Reply(self.place, screen.update(), last_save)
            else:
                reply = screen.save(self.place, [Typed(**box) for box in asked["boxes"]], action == "next", last_save)
        except (ValueError, OSError) as error:
            reply = Reply(self.place, f"Not saved. {error}", last_save)
            is_refused, key = True, getattr(error, "key", "")
        page = self.pages.page(reply.place, self.shows_names, reply.said, is_refused)
        unsaved = [box._asdict() for box in reply.unsaved]
        self.finish({"page": page, "refused": is_refused, "key": key, "lastSave": reply.last_save, "unsaved": unsaved})
        await asyncio.sleep(TIME_TO_DRAW)
        with suppress(ValueError, OSError):  # while the marker reads. The next request reports any trouble.
            screen.desk.catch_up()
