"""A real JupyterLab on loopback, driven through Chromium. The tests and the benchmarks share it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

import nbformat
import psutil
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
KERNEL = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
PATIENCE = 10  # seconds
# Playwright cannot set that preference in Firefox.
REDUCE_MOTION = "const ask = matchMedia; matchMedia = (query) => ask(query.includes('reduced-motion') ? 'all' : query)"
TIDY_UP = """async () => {
    for (const widget of [...jupyterapp.shell.widgets('main')]) {
        const code = 'import ipywidgets; ipywidgets.Widget.close_all()';  // some of them listen to the whole page
        await widget.sessionContext?.session?.kernel?.requestExecute({code, silent: true}).done;
        await widget.sessionContext?.shutdown();
        widget.dispose();
    }
}"""
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


def chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def launch(playwright):
    """Chromium, or with ORBITLAB_BROWSER=firefox, the Firefox on the PATH."""
    if os.environ.get("ORBITLAB_BROWSER") == "firefox":
        return playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which("firefox"))
    return playwright.chromium.launch(executable_path=chromium(), args=[*QUIET, "--disable-gpu"])


def eventually(look, expected=True):
    """Assert that look() comes to give what is expected, however busy the machine is."""
    deadline = time.monotonic() + PATIENCE
    while (seen := look()) != expected:
        assert time.monotonic() < deadline, f"{seen!r} never became {expected!r}"
        time.sleep(0.05)


@contextmanager
def start(folder, settings=SETTINGS, package=None, arguments=(), python=sys.executable):
    """Run the `orbitlab` command in `folder`, as a student would. `package` is a folder with another version of it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    for plugin, values in settings.items():
        path = folder / "settings" / (plugin.replace(":", "/") + ".jupyterlab-settings")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    homes = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
    }
    token = secrets.token_hex()
    env = os.environ | {name: str(folder / part) for name, part in homes.items()} | {"JUPYTER_TOKEN": token}
    env |= {"PYTHONPATH": str(package)} if package else {}
    options = [
        "--no-browser", f"--port={port}", "--ip=127.0.0.1", "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    with open(folder / "server.log", "w") as log:
        command = [python, "-m", "orbitlab", *arguments, *options]
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        with sync_playwright() as playwright:
            browser = launch(playwright)
            lab = Lab(folder / "orbitlab-course", f"http://127.0.0.1:{port}", token, server, browser)
            lab.wait_for_server()
            yield lab
            browser.close()
    finally:
        server.terminate()
        server.wait(30)


class Lab:
    def __init__(self, root, url, token, server, browser):
        self.root, self.url, self.token, self.server, self.browser = root, url, token, server, browser
        self.contexts = {}  # one for each set of options, so that JupyterLab's scripts stay in its cache
        self.idle_pages = []  # in which JupyterLab is loaded and nothing is open

    def api(self, path, method="GET"):
        headers = {"Authorization": f"token {self.token}"}
        request = urllib.request.Request(f"{self.url}/api/{path}", method=method, headers=headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as reply:
            return json.loads(reply.read() or "null")

    def wait_for_server(self):
        for _ in range(600):
            with suppress(OSError):
                self.api("status")
                if not psutil.Process(self.server.pid).children() or self._warmed_up():
                    return
            time.sleep(0.1)
        raise TimeoutError((self.root.parent / "server.log").read_text())

    def _warmed_up(self):
        return all(child.status() == "zombie" for child in psutil.Process(self.server.pid).children())

    def _write_scratch(self, cells):
        name = f"scratch-{secrets.token_hex(3)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.root / name)
        return name

    def scratch(self, *cells, **context):
        """A new notebook in a new page."""
        return self.open(self._write_scratch(cells), **context)

    def scratch_in_shared_page(self, *cells, **context):
        return self.open_in_shared_page(self._write_scratch(cells), **context)

    @contextmanager
    def open_in_shared_page(self, path, reduced_motion=None):
        """Open a notebook with a fresh kernel, without the wait for JupyterLab to load again."""
        if self.browser.browser_type.name == "firefox":  # where a loaded page's preference cannot be changed
            with self.open(path, reduced_motion=reduced_motion) as notebook:
                yield notebook
            return
        others = self._sessions()
        if self.idle_pages:
            notebook = Notebook(self, self.idle_pages.pop())
            notebook.command("docmanager:open", path=path, factory="Notebook")
        else:
            notebook = self._load(path, {})
        try:
            notebook.page.emulate_media(reduced_motion=reduced_motion or "no-preference")
            notebook.wait_for_kernel()
            notebook.errors.clear()  # nothing has run in this notebook yet, so they are the last one's
            yield notebook
            notebook.command("notebook:clear-all-cell-outputs")
            notebook.page.evaluate(TIDY_UP)
            notebook.page.evaluate("sessionStorage.clear()")  # or the next test would get a pick that no kernel heard
            self.idle_pages.append(notebook.page)
        except BaseException:
            notebook.page.close()
            raise
        finally:
            self._end_kernels(but=others)

    @contextmanager
    def open(self, path=None, **context):
        """Open a notebook with a fresh kernel or, with no path, whatever the server opens first."""
        others = self._sessions()
        notebook = self._load(path, context)
        try:
            notebook.wait_for_kernel()
            yield notebook
        finally:
            notebook.page.close()
            self._end_kernels(but=others)

    def _load(self, path, context):
        options = {"viewport": {"width": 1280, "height": 1000}} | context
        if repr(options) not in self.contexts:
            self.contexts[repr(options)] = self.browser.new_context(**options)
        page = self.contexts[repr(options)].new_page()
        if options.get("reduced_motion") and self.browser.browser_type.name == "firefox":
            page.add_init_script(REDUCE_MOTION)
        notebook = Notebook(self, page)
        place = f"/lab/workspaces/{secrets.token_hex(3)}/tree/{path}" if path else "/"
        page.goto(f"{self.url}{place}?token={self.token}")
        return notebook

    def _sessions(self):
        return {session["id"] for session in self.api("sessions")}

    def _end_kernels(self, but):
        """`but` are the sessions of notebooks that were open already, such as a whole module's."""
        for session in self._sessions() - but:
            self.api(f"sessions/{session}", "DELETE")


class Notebook:
    def __init__(self, lab, page):
        self.lab, self.page, self.errors = lab, page, []
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'",
            timeout=90_000,
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def command(self, name, **args):
        self.page.evaluate("([name, args]) => jupyterapp.commands.execute(name, args).then(() => 0)", [name, args])

    def run(self, index, wait=True):
        self.page.evaluate(
            """async ([index, wait]) => {
                jupyterapp.shell.currentWidget.content.activeCellIndex = index;
                const done = jupyterapp.commands.execute('notebook:run-cell');
                if (wait) await done;
            }""",
            [index, wait],
        )
        return self.cell(index)

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def sources(self):
        """Each cell's type and text."""
        cells = "jupyterapp.shell.currentWidget.content.model.toJSON().cells"
        return self.page.evaluate(f"{cells}.map((cell) => [cell.cell_type, cell.source])")

    def active(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex")

    def ask(self, expression):
        """The repr of an expression in the kernel, without running a cell."""
        return self.page.evaluate(
            """async (it) => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const request = {code: '', silent: true, user_expressions: {it}};
                const reply = await kernel.requestExecute(request).done;
                const answer = reply.content.user_expressions.it;
                return answer.data?.['text/plain'] ?? answer.evalue;
            }""",
            expression,
        )

    def expect(self, expression, answer):
        """Widgets' messages can reach the kernel after a question that was asked later."""
        eventually(lambda: self.ask(expression), answer)

    def settle(self):
        """Wait until the kernel has acted on what the page has sent, and on what its answers made the page send."""
        unanswered = f"[...{KERNEL}._futures.values()].map((sent) => sent.done)"
        for _ in range(3):
            self.page.wait_for_timeout(100)
            self.page.evaluate(f"Promise.allSettled({unanswered}).then(() => 0)")
            self.ask("0")

    @contextmanager
    def kept_busy(self):
        """For a notebook in the top folder."""
        sign = self.lab.root / "busy"
        code = "import os, time\nopen('busy', 'w').close()\nwhile os.path.exists('busy'): time.sleep(0.02)"
        self.page.evaluate(f"(code) => void {KERNEL}.requestExecute({{code}})", code)
        eventually(sign.exists)
        try:
            yield
        finally:
            sign.unlink()

    def kernel_seconds(self, over):
        """The CPU time that the kernel uses in the next `over` seconds."""
        kernel = psutil.Process(int(self.ask("__import__('os').getpid()")))
        self.settle()
        before = sum(kernel.cpu_times()[:2])
        self.page.wait_for_timeout(1000 * over)
        return sum(kernel.cpu_times()[:2]) - before

    def reach(self, cell, frame):
        """Wait until a cell's player has played as far as a frame. Polling could miss that frame on every loop."""
        cell.locator(".picture").evaluate(
            """(picture, frame) => new Promise((resolve, reject) => {
                const look = () => Number(picture.dataset.frame) >= frame && resolve();
                new MutationObserver(look).observe(picture, {attributeFilter: ['data-frame']});
                setTimeout(() => reject(new Error(`It stopped at frame ${picture.dataset.frame}.`)), 30000);
                look();
            })""",
            frame,
        )

    def expect_motion(self, cell):
        """A film rests between loops, so one look is not enough."""
        eventually(lambda: len(self.watch(cell, 0.5)) > 3)

    def watch(self, cell, seconds):
        """The frames that a cell's player shows in the next `seconds`."""
        return cell.locator(".picture").evaluate(
            """(picture, seconds) => new Promise((resolve) => {
                const frames = [];
                const watcher = new MutationObserver(() => frames.push(Number(picture.dataset.frame)));
                watcher.observe(picture, {attributeFilter: ['data-frame']});
                setTimeout(() => (watcher.disconnect(), resolve(frames)), 1000 * seconds);
            })""",
            seconds,
        )
