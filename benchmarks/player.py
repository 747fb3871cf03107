"""The player beside to_jshtml and interact, on one scene, in a real JupyterLab.

Run from the top of the project: python -m benchmarks.player [--release]
"""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tests.browser import lab as jupyterlab

RELEASE = "0ea7a80"
SETUP = """\
from IPython.display import HTML, display
from IPython.utils.capture import capture_output
from ipywidgets import interact
from orbitlab import Body, System, animate, explore, sandbox, simulate, systems
import matplotlib.pyplot as plt
plt.rcParams["animation.embed_limit"] = 200
plt.close(plt.figure())

def make(mass=1.0):
    system = systems.inner_solar_system()
    system["Sun"].mass *= mass
    system.view["frames"] = 300
    return system

def disk():
    from cmath import rect
    from random import Random
    rng, bodies = Random(0), [Body("Sun", 10_000, radius=3)]
    for k in range(49):
        z = rect(rng.uniform(40, 160), rng.uniform(0, 6.28))
        v = 1j * z * 100 / abs(z) ** 1.5
        bodies.append(Body(f"Body {k}", 0.2, z.real, z.imag, v.real, v.imag, radius=0.3))
    return System(bodies, G=1)

def galaxies():
    import numpy as np
    from orbitlab import orbiting
    rng, a = np.random.default_rng(0), Body("A", 1, x=1.1, y=-1.3)
    b = orbiting(a, "B", 1, G=1, softening=0.1, periapsis=1, eccentricity=1, periapsis_angle=-2, true_anomaly=-2)
    a.vx, a.vy, b.vx, b.vy = (a.vx - b.vx) / 2, (a.vy - b.vy) / 2, (b.vx - a.vx) / 2, (b.vy - a.vy) / 2
    stars = []
    for k, (core, color) in enumerate([(a, "orange")] * 5000 + [(b, "dodgerblue")] * 5000):
        orbit = {"semi_major_axis": rng.uniform(0.1, 0.7), "periapsis_angle": rng.uniform(0, 6.283)}
        stars.append(orbiting(core, str(k), G=1, softening=0.1, **orbit))
        stars[-1].color = color
    return System([a, b, *stars], G=1, softening=0.1)

import anywidget
class Empty(anywidget.AnyWidget):
    _esm = '''export default {render({el}) {
        el.innerHTML = '<div class="picture" style="height: 450px"></div>';
        requestAnimationFrame(() => (el.firstChild.dataset.frame = 1));
    }}'''

def scene():
    with capture_output():
        return animate(make())

def plotted(mass=1.0):
    system = make(mass)
    run = simulate(system, system.view["duration"], samples=300)
    plt.figure(figsize=(8, 4.5)).add_subplot(aspect="equal", facecolor="black")
    for body in system:
        plt.plot(*run.path(body.name), color=body.color, marker="o", markevery=[0], linewidth=1)
        plt.text(body.x, body.y, body.name, color=body.color)
    plt.show()
"""
CELLS = {
    "fresh": "from orbitlab import animate, systems\nanimate(systems.solar_system())",
    "setup": SETUP,
    "animate": "animate(make())",
    "empty": "Empty()",
    "jshtml": "HTML(scene().animation.to_jshtml())",
    "sixty": "animate(make(), fps=60)",
    "sandbox, 50 bodies": "sandbox(disk())",
    "sandbox, 2,000 asteroids": "sandbox(systems.asteroid_belt())",
    "asteroids": "animate(systems.asteroid_belt(), fps=60, frames=600)",
    "galaxies": "animate(galaxies(), duration=5)",
    "explore": "explore(make, mass=(0.8, 1.5, 0.01))",
    "interact with pyplot": "interact(plotted, mass=(0.8, 1.5, 0.01));",
}

# Do something, then time how long it takes for `probe` to give a value that it has not given before.
STOPWATCH = """async ([index, action, probe, known]) => {
    const notebook = jupyterapp.shell.currentWidget.content, cell = notebook.widgets[index].node;
    const read = () => new Function('cell', `return ${probe}`)(cell);
    const old = [undefined, null, false, read(), ...known];
    notebook.activeCellIndex = index;
    const start = performance.now();
    new Function('cell', action)(cell);
    while (old.includes(read())) {
        if (performance.now() - start > 40_000) throw new Error(`cell ${index} never changed`);
        await new Promise((next) => setTimeout(next, 2));
    }
    return (performance.now() - start) / 1000;
}"""
RUN = "jupyterapp.commands.execute('notebook:run-cell')"
NUDGE = """const handle = cell.querySelector('.noUi-handle');
for (const type of ['keydown', 'keyup'])
    handle.dispatchEvent(new KeyboardEvent(type, {key: 'ArrowRight', bubbles: true}));"""
IMAGE = "cell.querySelector('img')?.complete && cell.querySelector('img').src"


def measure(notebook, is_current=True):
    def timed(name, action, probe, known=()):
        if action == RUN:
            notebook.command("notebook:clear-all-cell-outputs")
            notebook.cell(list(CELLS).index(name)).evaluate("cell => cell.scrollIntoView()")
        notebook.page.wait_for_timeout(400)
        return notebook.page.evaluate(STOPWATCH, [list(CELLS).index(name), action, probe, list(known)])

    def first_motion(name):
        return timed(name, RUN, "cell.querySelector('.picture')?.dataset.frame", ["0"])

    def saved_size():
        outputs = notebook.page.evaluate("jupyterapp.shell.currentWidget.content.activeCell.model.toJSON().outputs")
        return len(json.dumps(outputs)) / 1000

    def show(name):
        notebook.command("notebook:clear-all-cell-outputs")
        cell = notebook.run(list(CELLS).index(name))
        cell.locator(".picture[data-frame], img").first.scroll_into_view_if_needed()
        return cell

    print(f"Fresh kernel, first motion   {first_motion('fresh'):.2f} s")
    notebook.run(1)
    ours, size = median(first_motion("animate") for _ in range(41)), saved_size()
    # This stops at to_jshtml's first picture, before anyone has pressed its Play button.
    theirs = median(timed("jshtml", RUN, IMAGE + ".length > 1000") for _ in range(3))
    print(f"First motion                 {ours:.3f} s, to_jshtml {theirs:.2f} s: {theirs / ours:.0f} times")
    print(f"Added to the notebook        {size:.0f} kB, to_jshtml {saved_size():,.0f} kB")
    print(f"  an empty widget            {median(first_motion('empty') for _ in range(15)):.3f} s")
    print(f"Frames a second, of 60       {len(set(notebook.watch(show('sixty'), 4))) / 4:.1f}")

    print(f"  with 2,000 asteroids       {len(set(notebook.watch(show('asteroids'), 8))) / 8:.1f}")
    if is_current:
        print(f"  of 30, {'two galaxies':26}{len(set(notebook.watch(show('galaxies'), 9.5))) / 9.5:.1f}")
    for name in [name for name in CELLS if "," in name]:
        print(f"  of 30, {name:26}{len(set(notebook.watch(show(name), 5))) / 5:.1f}")

    show("explore")
    version = f"cell.querySelector('.picture').dataset.{'version' if is_current else 'take'}"
    ours = median(timed("explore", NUDGE, version) for _ in range(21))
    print(f"Slider answered, playing     {1000 * ours:.0f} ms")
    show("interact with pyplot")
    theirs = median(timed("interact with pyplot", NUDGE, IMAGE) for _ in range(21))
    print(f"  interact with pyplot       {1000 * theirs:.0f} ms: {theirs / ours:.1f} times as long")


@contextmanager
def released():
    """A folder with the last release in it."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", RELEASE], capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


@contextmanager
def notebook_of(cells, package=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyterlab.start(Path(folder), package=package) as lab,
        lab.scratch(*cells) as opened,
    ):
        yield opened


if __name__ == "__main__":
    with notebook_of(CELLS.values()) as opened:
        measure(opened)
    if "--release" in sys.argv:
        print(f"\nAt {RELEASE}")
        with released() as package, notebook_of(CELLS.values(), package) as opened:
            measure(opened, is_current=False)
