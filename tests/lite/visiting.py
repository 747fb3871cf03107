"""A site on loopback, served as GitHub Pages would, and a browser that visits it. The benchmarks share this."""

import gzip
import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

from ..browser.lab import QUIET, Notebook, chromium, launch

PREFIX = "/gravity"  # a project's site is not at the top of its host
COMPRESSED = (".html", ".js", ".mjs", ".css", ".json", ".svg", ".wasm")
START_MS = 180_000


class Pages(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = Path(self.translate_path(self.path.removeprefix(PREFIX)))
        if path.is_dir() and not self.path.partition("?")[0].endswith("/"):
            self.send_response(301)
            self.send_header("Location", "{}/{}{}".format(*self.path.partition("?")))
            self.send_header("Content-Length", "0")
            return self.end_headers()
        path = path / "index.html" if path.is_dir() else path
        if not path.is_file():
            return self.send_error(404)
        content, is_compressed = path.read_bytes(), path.suffix in COMPRESSED
        if is_compressed:
            if content not in self.server.compressed:
                self.server.compressed[content] = gzip.compress(content, 6)
            content = self.server.compressed[content]
        self.server.sent.append((self.path, len(content)))
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", f"max-age={self.server.max_age}")
        if is_compressed:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, max_age=600, port=0):
    """The server's `sent` lists each address with its bytes."""
    with ThreadingHTTPServer(("127.0.0.1", port), partial(Pages, directory=folder)) as server:
        server.sent, server.compressed, server.max_age = [], {}, max_age
        server.url = f"http://127.0.0.1:{server.server_port}{PREFIX}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def browsing(profile, **options):
    """A browser that keeps its storage in the folder `profile`, unless it is Firefox, where Playwright cannot."""
    options = {"viewport": {"width": 1280, "height": 900}} | options
    with sync_playwright() as playwright:
        if os.environ.get("ORBITLAB_BROWSER") == "firefox":
            with launch(playwright) as firefox:
                yield firefox.new_context(**options)
            return
        options |= {"executable_path": chromium(), "args": [*QUIET, "--disable-gpu"]}
        with playwright.chromium.launch_persistent_context(profile, **options) as browser:
            yield browser


def visit(browser, server, path, wait=True):
    notebook = Visit(None, browser.new_page())
    notebook.page.goto(f"{server.url}/lite/notebooks/index.html?path={path}")
    if wait:
        notebook.wait_for_kernel()
    return notebook


class Visit(Notebook):
    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()

    def wait_for_kernel(self):
        self.page.locator("#course-download").wait_for(timeout=START_MS)

    @property
    def bar(self):
        return self.page.locator("#course-bar [role=status]")

    def printed(self, code):
        """What some code prints, when it is run outside any cell."""
        return self.page.evaluate(
            """async (code) => {
                const future = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code});
                let text = '';
                future.onIOPub = ({content}) => { text += content.text ?? content.traceback?.join('\\n') ?? ''; };
                await future.done;
                return text;
            }""",
            code,
        )

    def find(self, words):
        """The index of the first code cell that has these words."""
        return next(k for k, (kind, text) in enumerate(self.sources()) if kind == "code" and words in text)

    def enter(self, words, typed=None, wait=True):
        """Click the code cell that has these words, type over it if need be, and press Shift+Enter."""
        cell = self.cell(self.find(words))
        cell.scroll_into_view_if_needed()
        cell.locator(".cm-content").click()
        if typed is not None:
            self.page.keyboard.press("Control+a")
            self.page.keyboard.insert_text(typed)
        self.page.keyboard.press("Shift+Enter")
        if wait:
            self.printed("")
        return cell

    def wait_until_saved(self):
        self.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")

    def cells(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON().cells")
