"""Every other thing that people wait for. Run from the top of the project: python -m benchmarks.features [--site]"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import orbitlab
from _orbitlab_base import progress
from orbitlab import Body, System, measure, systems
from tests.gravity.systems.test_horizons import table

ROOT = Path(__file__).parents[1]


def timed(label, function, *args, **options):
    start = time.perf_counter()
    result = function(*args, **options)
    print(f"{label:52}{time.perf_counter() - start:7.3f} s", flush=True)
    return result


def command(folder, *words):
    subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)


def projects_tools(folder):
    sun = Body("Sun", 1)
    for n in (10, 10_000):
        bodies = timed(f"orbiting, {n:,} bodies", ring, sun, n)
        run = orbitlab.simulate(System([sun, *bodies], G=1), 3, samples=100)
        timed(f"animate(run), {n:,} bodies", orbitlab.animate, run)
        timed(f"run.table(), {100 * n:,} rows", run.table)
        timed(f"save(run), {100 * n:,} rows", orbitlab.save, run, folder / "run.csv")
    for rows in (1, 50_000):
        head, row, tail = re.split(r"(?<=SOE\n)|(?=\$\$EOE)", table())
        days = (row.replace("2459945.5000", f"{2459945.5 + k / 10:.4f}") for k in range(rows))
        (folder / "horizons.txt").write_text(head + "".join(days) + tail)
        timed(f"load, a Horizons table of {rows:,} rows", orbitlab.load, folder / "horizons.txt")
    timed("my_data", orbitlab.my_data, "wobble_findings", "ann")
    timed("orbitlab --copy-only, with nothing to update", command, folder, "-m", "orbitlab", "--copy-only")


def ring(sun, count):
    return [orbitlab.orbiting(sun, str(k), G=1, semi_major_axis=1 + k / count, true_anomaly=k) for k in range(count)]


def slowest_cells():
    times, started = {}, {}
    for path in sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("solutions/*.ipynb")]):

        def finished(cell_index, path=path, **_):
            times[f"{path.parent.name}/{path.stem}, cell {cell_index}"] = time.perf_counter() - started["at"]

        NotebookClient(
            nbformat.read(path, 4),
            on_cell_execute=lambda **_: started.update(at=time.perf_counter()),
            on_cell_executed=finished,
        ).execute()
    for label in sorted(times, key=times.get, reverse=True)[:4]:
        print(f"{label:52}{times[label]:7.3f} s")


if __name__ == "__main__":
    progress.DELAY = 1e9
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed("import orbitlab, with Python's own start", command, folder, "-c", "import orbitlab")
        for words in (
            ["--copy-only"],
            ["check", ROOT / "solutions/07_solar_system.ipynb"],
            ["gradescope"],
            ["show", "figure_eight", "--save", "a.gif"],
        ):
            timed(f"orbitlab {words[0]}", command, folder, "-m", "orbitlab", *words)
        orbitlab.animate(systems.cannon())
        for n in (10, 20_000):
            system = System([Body(f"b{k}", 1e20, k * 1.1, k % 7, 0.1, 0.2) for k in range(n)])
            timed(f"save, {n:,} bodies", orbitlab.save, system, folder / "a.csv")
            timed(f"load, {n:,} bodies", orbitlab.load, folder / "a.csv")
        timed("solar_system('1900-01-01')", systems.solar_system, "1900-01-01")
        for label, system, duration in [
            ("11 bodies", systems.solar_system(), 3000),
            ("200 bodies", systems.seven_bodies(200), 50),
        ]:
            run = timed(f"simulate, {label}, 1,000 samples", orbitlab.simulate, system, duration)
            timed(f"measure.drift, {label}", measure.drift, run)
        for name in ("inner_solar_system", "asteroid_belt"):
            timed(f"sandbox({name})", orbitlab.sandbox, getattr(systems, name)())
            for kind in ("gif", "png"):
                timed(
                    f"export {name}, 300 frames, {kind}",
                    orbitlab.export,
                    getattr(systems, name)(),
                    folder / f"a.{kind}",
                    frames=300,
                )
        projects_tools(folder)
    slowest_cells()
