"""Crowded samples, swarms of test particles, the time left, and what can be done with a finished run."""

import csv
import itertools
from pathlib import Path
from random import Random

import numpy as np
import pytest

from _orbitlab_base import progress
from orbitlab import Body, Burn, System, animate, orbiting, save, simulate, systems
from orbitlab.engine import batches
from orbitlab.engine.kernels import forces, jit
from orbitlab.view.motion.preparing import prepare


@pytest.mark.parametrize("e", [0, 0.6, 0.999])
def test_crowded_samples_obey_keplers_equation(e):
    star = Body("Star", 1)
    system = System([star, orbiting(star, "Planet", G=1, semi_major_axis=1, eccentricity=e)], G=1)
    run = simulate(system, 6, samples=30_001)
    x, y = run.path("Planet")
    anomaly = np.unwrap(np.arctan2(y / np.sqrt(1 - e * e), x + e))
    assert anomaly - e * np.sin(anomaly) == pytest.approx(run.t, abs=1e-10)
    few = simulate(system, 6, samples=7)
    assert run.positions[::5000] == pytest.approx(few.positions, abs=1e-14)
    assert (run.positions[-1] == few.positions[-1]).all()


def swarm(radius, softening):
    rng = Random(1)
    a, b = Body("A", 1, radius=radius), Body("B", 0.5, x=3, y=1, vx=-1)
    shapes = [(rng.uniform(0.3, 2), rng.uniform(0, 0.8), rng.uniform(0, 6), rng.uniform(-3, 3)) for _ in range(600)]
    stars = [
        orbiting(a, str(k), G=1, semi_major_axis=size, eccentricity=e, periapsis_angle=way, true_anomaly=start)
        for k, (size, e, way, start) in enumerate(shapes)
    ]
    return System([*stars[:300], a, b, *stars[300:]], G=1, softening=softening)


@pytest.mark.parametrize(("radius", "softening", "duration"), [(0, 0.1, 4), (0, 0.1, -2), (0.1, 0, 1)])
def test_test_particles_move_the_same_in_batches_as_all_together(radius, softening, duration, monkeypatch):
    system, burns = swarm(radius, softening), [Burn("7", 0.5, 0.1)] if duration > 0 else []
    run = simulate(system, duration, 41, burns=burns)
    assert (simulate(system, duration, 2, burns=burns).positions[-1] == run.positions[-1])[
        ~np.isnan(run.positions[-1])
    ].all()
    monkeypatch.setattr(batches, "FEWEST_PARTICLES", 10**9)
    together = simulate(system, duration, 41, burns=burns)
    assert run.positions == pytest.approx(together.positions, abs=1e-9, nan_ok=True)
    assert [event.absorbed for event in run.events] == [event.absorbed for event in together.events]
    assert bool(run.events) == bool(radius)


def test_a_change_to_any_loop_is_noticed_by_the_cache_of_every_other():
    forces.pull_here(np.zeros((200, 1)), 0, 0.0)
    assert list(Path(forces.pull_here.stats.cache_path).glob(f"*pull_here_{jit.SOURCES:x}*"))


@pytest.mark.parametrize(
    ("pace", "words"), [(0.01, "about 98 seconds left"), (1e-3, "about 17 minutes left"), (1e-6, "12 days left at")]
)
def test_the_progress_bar_gives_the_time_left(pace, words, monkeypatch, capsys):
    clock = itertools.chain([0, 10], itertools.count(11))  # the first ten seconds go on compiling
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    monkeypatch.setattr(progress.sys.stderr, "isatty", lambda: True)
    with progress.Progress("Simulating") as bar:
        bar.update(pace)
        bar.update(2 * pace)
    assert words in capsys.readouterr().err


def test_a_run_that_would_take_years_says_so_at_its_first_chance(monkeypatch):
    def stop(seconds):
        raise KeyboardInterrupt(seconds)

    monkeypatch.setattr(progress, "time_left", stop)
    with pytest.raises(KeyboardInterrupt) as stopped:
        simulate(systems.solar_system(), 1e16, samples=2)
    assert stopped.value.args[0] > 86_400 * 365


def test_a_run_plays_as_it_was_made_even_if_the_system_has_changed_since():
    system = systems.sun_planet_comet()
    run = simulate(system, 50, samples=901, method="euler", dt=0.5)
    system["Planet"].name, system["Sun"].x = "Gone", 1e6
    recording = prepare(run, None, {"frames": 300, "follow": "Planet"})
    assert (recording.positions == run.positions[::3]).all() and len(recording.step_positions) == 901
    assert recording.system.names == run.names and not recording.note
    assert "too few" in prepare(simulate(run.start, 5000, samples=100), None, {}).note
    with pytest.raises(TypeError, match="finished, so duration="):
        animate(run, duration=9)
    with pytest.raises(TypeError, match="run.final"):
        simulate(run, 9)


def test_a_runs_table_has_a_row_for_each_body_until_it_is_absorbed(tmp_path):
    bodies = [Body("=A", 1, vx=1, radius=1), Body("B", 3, x=3.5, radius=1)]
    run = simulate(System(bodies, G=0), 2, samples=3)
    assert run.table()["name"].tolist() == ["=A", "B", "=A", "B", "B"]
    save(run, tmp_path / "run.csv")
    with open(tmp_path / "run.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows[2] == {"t": "1.0", "name": "'=A", "mass": "1.0", "x": "1.0", "y": "0.0", "vx": "1.0", "vy": "0.0"}
    assert [float(rows[4][column]) for column in ("t", "mass", "vx")] == [2, 4, 0.25]
    with pytest.raises(ValueError, match="a spreadsheet holds"):
        save(simulate(run.start, 1, samples=600_000), tmp_path / "run.csv")
