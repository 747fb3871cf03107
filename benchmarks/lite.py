"""The browser edition beside a plain JupyterLite, and beside the installed course.

Run from the top of the project, with the lite extra: python -m benchmarks.lite PYODIDE_FOLDER [PART ...]
The parts are start, engine, verdicts and notebooks. By default it runs them all.
"""

import contextlib
import io
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat
import psutil

from orbitlab import systems
from orbitlab_teach.lite import packages
from tests.lite.editions import make
from tests.lite.solved import run_solved, solved_notebooks
from tests.lite.visiting import START_MS, browsing, serving, visit
from tests.teach.checks.typed import IMPORTS, solved_up_to

from .checks import wrong_answers

START_HERE = "notebooks/00_start_here.ipynb"
FIRST_CELL = ".jp-CodeCell .cm-content"
# One panel, with no labels, trails or sliders, so it draws less than Start here does.
PLAIN = """\
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML
from matplotlib.animation import FuncAnimation

mass, position, velocity = map(np.array, {state})
fig, ax = plt.subplots(figsize=(8, 4.5))
ax.set(xlim=(-900, 900), ylim=(-500, 500), aspect="equal")
ax.axis("off")
dots = ax.scatter(*position.T)

def update(frame):
    global position, velocity
    for _ in range(5):
        apart = position[None] - position[:, None]
        r = np.linalg.norm(apart, axis=2) + np.eye(len(mass))
        velocity = velocity + 6.67e-30 * (mass[None, :, None] * apart / r[..., None] ** 3).sum(1) * {dt}
        position = position + velocity * {dt}
    dots.set_offsets(position)

plt.close(fig)
HTML(FuncAnimation(fig, update, frames={frames}, interval=33).to_jshtml())"""
ENGINE = """
import json, time
from orbitlab import simulate, systems

def drag(t, positions, velocities):
    return -1e-6 * velocities

problems = {
    "solar system, 20 years": lambda: simulate(systems.solar_system(), 63_000, samples=2),
    "figure-eight, 1,000 periods": lambda: simulate(systems.figure_eight(), 6326, samples=2),
    "Burrau, to t = 70": lambda: simulate(systems.burrau(), 70, samples=2),
    "2,000 asteroids, leapfrog": lambda: simulate(systems.asteroid_belt(), 5000, 2, "leapfrog", 1),
    "inner planets, with a force in Python": lambda: simulate(systems.inner_solar_system(), 9000, 2, extra=drag),
}
best = {}
for name, run in 5 * list(problems.items()):
    start = time.perf_counter()
    run()
    best[name] = min(best.get(name, 99), time.perf_counter() - start)
print(json.dumps(best))
"""
VERDICT = """
import contextlib, io, json, linecache, time
from orbitlab import check
names = {{"__name__": "__main__"}}
for k, code in enumerate({cells!r}):
    file = f"<cell {number}.{{k}}>"
    linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
    exec(compile(code, file, "exec"), names)
start = time.perf_counter()
with contextlib.redirect_stdout(io.StringIO()):
    result = check(names[{name!r}])
print(json.dumps([time.perf_counter() - start, result.status, result.mistake, result.line, result.advice]))
"""


def natively(code):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    return printed.getvalue()


def last_json(printed):
    return json.loads(printed.splitlines()[-1])


def make_plain(folder, pyodide):
    """As `jupyter lite build` makes it, with the one package that its kernel would fetch from PyPI."""
    sky = systems.solar_system("2027-01-01")
    state = [[body.mass for body in sky], [[body.x, body.y] for body in sky], [[body.vx, body.vy] for body in sky]]
    frames = sky.view["frames"]
    code = PLAIN.format(state=state, frames=frames, dt=sky.view["duration"] / frames / 5)
    for name in ("files", "pypi"):
        (folder / name).mkdir(parents=True)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python", "display_name": "Python"}
    nbformat.write(notebook, folder / "files/plain.ipynb")
    comm = next(each for each in packages.from_this_python() if each.entry["name"] == "comm")
    (folder / "pypi" / comm.entry["file_name"]).write_bytes(comm.content)
    kernel = {"disablePyPIFallback": True, "pyodideUrl": "./pyodide/pyodide.mjs"}
    settings = {"litePluginSettings": {f"{packages.KERNEL}:kernel": kernel}}
    (folder / "jupyter-lite.json").write_text(json.dumps({"jupyter-config-data": settings}))
    command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir=site/lite"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    shutil.copytree(pyodide, folder / "site/lite/pyodide")
    return folder / "site", frames


def until_it_moves(server, profile, path):
    """From opening the link, with Shift+Enter pressed as soon as there is a kernel to take it."""
    with browsing(profile) as browser:
        server.sent.clear()
        start = time.perf_counter()
        notebook = visit(browser, server, path, wait=False)
        notebook.page.get_by_text("Python (Pyodide)").wait_for(timeout=START_MS)
        notebook.page.locator(FIRST_CELL).first.click()
        notebook.page.keyboard.press("Shift+Enter")
        notebook.page.locator(".animation img[src^=data], .picture[data-frame]").wait_for(timeout=2 * START_MS)
        if path == START_HERE:
            notebook.reach(notebook.cell(1), 2)
        seconds = time.perf_counter() - start
        rate = len(notebook.watch(notebook.cell(1), 6)) / 6 if path == START_HERE else 0
        return seconds, sum(size for _, size in server.sent) / 1e6, rate


def start(site, scratch, pyodide):
    plain, frames = make_plain(scratch / "plain", pyodide)
    print(f"Until {frames} frames begin to move. Medians of 3: seconds, MB fetched, frames a second")
    for name, folder, path in [("Start here", site, START_HERE), ("plain JupyterLite", plain, "plain.ipynb")]:
        with serving(folder) as server:
            profiles = [tempfile.mkdtemp(dir=scratch) for _ in range(3)]
            for cache in ("cold", "warm"):
                runs = [until_it_moves(server, profile, path) for profile in profiles]
                print(f"{name:20}{cache}", *(f"{median(column):8.1f}" for column in zip(*runs, strict=True)))


def engine(browser, server):
    with visit(browser, server, START_HERE) as notebook:
        there, here = last_json(notebook.printed(ENGINE)), last_json(natively(ENGINE))
    for name in here:
        print(
            f"{name:40}{1000 * here[name]:8.1f} ms natively,{there[name] / here[name]:5.1f} times that in the browser"
        )


def verdicts(browser, server):
    times, different = [], 0
    with visit(browser, server, START_HERE) as notebook:
        for number, answer in enumerate(wrong_answers("report")):
            cells = [IMPORTS, *solved_up_to(answer["exercise"]), answer["code"]]
            code = VERDICT.format(cells=cells, number=number, name=answer["exercise"])
            (seconds, *there), (_, *here) = last_json(notebook.printed(code)), last_json(natively(code))
            times.append(seconds)
            if there != here:
                different += 1
                print(f"{answer['exercise']}\n  natively: {here}\n  browser:  {there}")
    print(
        f"{len(times)} verdicts, of which {different} differ. Median {median(times):.2f} s, slowest {max(times):.1f} s"
    )


def megabytes():
    """Of the whole browser."""
    family = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
    return sum(each.memory_full_info().pss for each in family) / 1e6


def notebooks(browser, server):
    empty = megabytes()
    print(f"The browser takes {empty:.0f} MB by itself. What each notebook adds to that, once it has run:")
    for path in solved_notebooks():
        notebook, differences = run_solved(browser, server, path)
        print(f"{path.name:40}{megabytes() - empty:6.0f} MB, cells that differ: {len(differences)}", flush=True)
        for _, here, there in differences:
            print(f"  natively: {here[:300]}\n  browser:  {there[:300]}")
        notebook.page.close()


if __name__ == "__main__":
    pyodide, parts = Path(sys.argv[1]), sys.argv[2:] or ["start", "engine", "verdicts", "notebooks"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        site = make(scratch / "site", pyodide)
        if "start" in parts:
            start(site, scratch, pyodide)
        with serving(site) as server, browsing(scratch / "profile") as browser:
            for part in (engine, verdicts, notebooks):
                if part.__name__ in parts:
                    part(browser, server)
