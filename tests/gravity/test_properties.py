"""Laws that hold for any input, tried on seeded random ones."""

import string
from random import Random

import numpy as np
import pytest

from orbitlab import Body, System, load, measure, save, simulate
from orbitlab_teach.grading.identity import Clues, identify
from orbitlab_teach.grading.intake import unpacked
from tests.tools import built_in

from ..teach.grading.handins import RIGHT, lay_out, zipped

each_seed = pytest.mark.parametrize("seed", range(25))
AWKWARD = "aZ09 ,;\t|\"'=+-@#()é地\n\\/._"


def any_number(rng):
    return rng.choice([0.0, float(rng.randint(1, 9999)), rng.random(), rng.random() * 10 ** rng.uniform(-40, 40)])


@each_seed
def test_any_system_loads_back_exactly(seed, tmp_path):
    rng = Random(seed)
    names = {"".join(rng.choices(AWKWARD, k=rng.randint(1, 8))) for _ in range(12)} | {"1e5", "TRUE", "Mar-1", "x"}
    bodies = [
        Body(
            name,
            any_number(rng),
            *(rng.choice([-1, 1]) * any_number(rng) for _ in range(4)),
            radius=any_number(rng),
            color=rng.choice([None, "red", "#0a0b0c", "0.5", (rng.random(), 1e-7, 1.0)]),
        )
        for name in sorted(names)
        if name.strip()
    ]
    system = System(bodies, G=any_number(rng), softening=rng.random())
    save(system, tmp_path / "any.csv")
    loaded = load(tmp_path / "any.csv")
    assert list(map(repr, loaded)) == list(map(repr, system))
    assert (loaded.G, loaded.softening) == (system.G, system.softening)


@each_seed
def test_an_lms_download_gives_back_its_students_whatever_they_called_their_files(seed, tmp_path):
    rng, expected = Random(seed), {}
    is_canvas = seed % 2
    for user in rng.sample(range(100, 10**6), rng.randint(3, 30)):
        pieces = ["hw", "04", "2027", "LATE", "final", "v2", "11", "atan2", "(1)"]
        own = "_".join(rng.choices(pieces, k=rng.randint(1, 5))) + ".ipynb"
        name, late = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(6, 20))), rng.random() < 0.3
        if is_canvas:
            path = f"{name}{'_LATE' if late else ''}_{user}_{rng.randint(10**7, 10**7 + 10**5)}_{own}"
        else:
            name, late = f"{rng.choice(['Zoë', 'Jean-Luc', '明'])} {rng.choice(['', 'de la '])}{name.title()}", False
            path = f"{name}_{user}_assignsubmission_file{rng.choice(['/', '_/', '_'])}{own}"
        expected[path] = name, str(user), late
    lay_out(tmp_path, {"class.zip": zipped(dict.fromkeys(expected, RIGHT))})
    with unpacked(tmp_path / "class.zip") as files:
        found = identify(files, Clues(tuple(built_in().sheets), answered=lambda file: [])).values()
    assert sorted((each.name, each.lms_id, bool(each.late)) for each in found) == sorted(expected.values())


def cluster(rng, radius, softenings=(0.01, 0.1)):
    scale, mass = 10 ** rng.uniform(-6, 9), 10 ** rng.uniform(-3, 30)
    G = 10 ** rng.uniform(-30, 2)
    speed = (G * mass / scale) ** 0.5
    bodies = [
        Body(
            str(k),
            mass * rng.uniform(0.1, 1),
            *(scale * rng.uniform(-1, 1) for _ in "xy"),
            *(speed * rng.uniform(-0.7, 0.7) for _ in "xy"),
            radius=radius * scale,
        )
        for k in range(rng.randint(2, 7))
    ]
    return System(bodies, G, softening=scale * rng.choice(softenings)), 2 * scale / speed


@each_seed
def test_energy_momentum_and_angular_momentum_are_kept_in_any_units(seed):
    system, duration = cluster(Random(seed), radius=0)
    for extra in (None, lambda t, positions, velocities: 0 * positions):
        drifts = measure.drift(simulate(system, duration, samples=50, extra=extra, switches=[]))
        assert max(drift.max() for drift in drifts.values()) < 1e-11


@each_seed
def test_mergers_keep_mass_and_momentum_and_the_center_of_mass_on_its_line(seed):
    system, duration = cluster(Random(seed), radius=0.15)
    run = simulate(system, duration, samples=20)
    mass, momentum = sum(body.mass for body in system), measure.momentum(system)
    assert run.masses.sum(axis=1) == pytest.approx(mass, rel=1e-14)
    assert measure.drift(run)["momentum"].max() < 1e-13
    line = measure.center_of_mass(system) + run.t[:, None] * momentum / mass
    assert abs(measure.center_of_mass(run) - line).max() < 1e-12 * abs(run.positions[0]).max()


@each_seed
def test_leapfrog_and_the_accurate_method_retrace_their_paths(seed):
    system, duration = cluster(Random(seed), radius=0, softenings=[0.1])  # a close pass would multiply the round-off
    for method in ({}, {"method": "leapfrog", "dt": duration / 4000}):
        there = simulate(system, duration / 4, 2, **method)
        back = simulate(there.final, -duration / 4, 2, **method)
        assert np.allclose(back.positions[-1], there.positions[0], rtol=0, atol=1e-7 * abs(there.positions[0]).max())
