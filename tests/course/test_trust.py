"""The student's test of simulators: good ones pass, poor ones do not, and the misses are played."""

import inspect
from contextlib import suppress
from math import cos, hypot, pi, sin, sqrt

import numpy as np
import pytest

from orbitlab import Body, System, gravity_step, measure, play_misses, simulate
from orbitlab.checks.misses import beside_the_truth
from orbitlab.simulators import lineup
from orbitlab.simulators.lineups import EULER_CROMER, LEAPFROG, LINEUPS, RK4, SOUND
from orbitlab.simulators.running import simulator_for
from orbitlab_teach.checks.judging import judge
from orbitlab_teach.checks.running import observe
from tests.teach.grading import handins
from tests.tools import built_in

LESSON, SHEET = "can_trust", "deserves_trust"
FAULTS = [design for each in LINEUPS.values() for design in each.unseen if not design.sound]


def planet(speed=10):
    return System([Body("Star", 10_000), Body("Planet", 1, x=100, vy=speed)], G=1)


def twins(speed=5):
    """At a speed of 5 they keep to a circle, with a period of 20 pi."""
    return System([Body("A", 5000, x=-50, vy=-speed), Body("B", 5000, x=50, vy=speed)], G=1)


def trio():
    return System([Body("Star", 10_000), Body("A", 2000, x=100, vy=9), Body("B", 2000, x=-200, vy=-7)], G=1)


def ends(simulator, system, duration=60, dt=0.1):
    return simulator(system, duration, dt).positions[-1] @ (1, 1j)


def energy(system, most=0.05, duration=60, dt=0.1):
    def test(simulator):
        totals = measure.energy(simulator(system, duration, dt))
        return abs(totals / totals[0] - 1).max() < most

    return test


def comes_back(system, most=5, period=20 * pi, dt=0.1):
    last = system[-1]
    return lambda simulator: abs(ends(simulator, system, period, dt)[-1] - complex(last.x, last.y)) < most


def halved(system, most=5):
    return lambda simulator: abs(ends(simulator, system) - ends(simulator, system, dt=0.05)).max() < most


def symmetric(system, change):
    def changed(body):
        place, v = change(complex(body.x, body.y)), change(complex(body.vx, body.vy))
        return Body(body.name, body.mass, place.real, place.imag, v.real, v.imag)

    other = System(map(changed, system), G=1)
    return lambda simulator: abs(change(ends(simulator, system)) - ends(simulator, other)).max() < 1


def mirrored(system):
    return symmetric(system, np.conj)


def turned(system):
    return symmetric(system, lambda z: 1j * z)


def swapped(system):
    return lambda simulator: abs(ends(simulator, system) - ends(simulator, system[::-1])[::-1]).max() < 1


def keeps_its_distance(simulator):
    return abs(np.hypot(*simulator(planet(), 63, 0.1).path("Planet", around="Star")) - 100).max() < 5


def drifts_straight(simulator):
    return abs(ends(simulator, System([Body("Puck", 1, vx=2)], G=1))[0] - 120) < 1


def all_of(*tests):
    return lambda simulator: all(test(simulator) for test in tests)


def unit_orbit(speed):
    return System([Body("Sun", 1), Body("Earth", 1e-6, x=1, vy=speed)], G=1)


def like_simulate(simulator):
    return abs(ends(simulator, trio()) - simulate(trio(), 60).positions[-1] @ (1, 1j)).max() < 5


def like_gravity_step(simulator):
    with suppress(Exception):
        gravity_step(trio(), 0.1)
    return True


def like_a_sound_suspect(simulator):
    return abs(ends(simulator, trio()) - ends(lineup("one planet")["D"], trio())).max() < 5


def by_its_label(simulator):
    label = simulator.__name__ + inspect.getsource(simulator) + simulator(planet(), 1, 1).method
    return "leapfrog" in label or "fault" not in label


ONE_CIRCLE = all_of(energy(planet()), comes_back(planet()), keeps_its_distance, mirrored(planet()), halved(planet()))
ONE_PLANET = "faults-trusted"  # enough for the lesson, and not for the sheet
TESTERS = {  # each with the mistake that the lesson and the sheet find in it, if any
    "ellipse and period": (all_of(energy(planet(8)), comes_back(planet())), None, ONE_PLANET),
    "strict": (all_of(energy(planet(8), 0.01), comes_back(planet(), 1)), None, ONE_PLANET),
    "lax": (all_of(energy(planet(8), 0.1), comes_back(planet(), 20)), None, ONE_PLANET),
    "long steps": (all_of(energy(planet(8), 0.1, dt=0.3), comes_back(planet(), 10, dt=0.3)), None, ONE_PLANET),
    "short steps": (all_of(energy(planet(7), 0.01, dt=0.01), comes_back(planet(), 1, dt=0.01)), None, ONE_PLANET),
    "fast launch": (all_of(energy(planet(12)), comes_back(planet())), None, ONE_PLANET),
    "ellipse and mirror": (all_of(energy(planet(7)), mirrored(planet(7))), None, ONE_PLANET),
    "ellipse and half step": (all_of(energy(planet(8)), halved(planet(8))), None, ONE_PLANET),
    "other units": (
        all_of(energy(unit_orbit(0.8), 0.05, 6, 0.01), comes_back(unit_orbit(1), 0.05, 2 * pi, 0.01)),
        None,
        ONE_PLANET,
    ),
    "trio and period": (all_of(energy(trio()), comes_back(planet())), None, None),
    "trio and mirror": (all_of(energy(trio(), 0.02), mirrored(trio())), None, None),
    "trio and half step": (all_of(energy(trio(), 0.02), energy(planet(8)), halved(planet(8))), None, None),
    "two stars": (all_of(energy(twins(4)), comes_back(twins())), None, None),
    "a bit of each": (
        all_of(energy(planet(8)), energy(twins()), swapped(trio()), mirrored(trio()), drifts_straight),
        None,
        None,
    ),
    "energy alone": (energy(planet(8)), "faults-trusted", "faults-trusted"),
    "energy everywhere": (
        all_of(*(energy(each, 0.03) for each in (planet(8), planet(12), twins(4), trio()))),
        "faults-trusted",
        "faults-trusted",
    ),
    "period alone": (comes_back(planet()), "faults-trusted", "faults-trusted"),
    "everything on one circle": (ONE_CIRCLE, "faults-trusted", "faults-trusted"),
    "a circle of two stars": (all_of(comes_back(twins()), energy(twins())), "faults-trusted", "faults-trusted"),
    "symmetry alone": (all_of(mirrored(trio()), turned(trio()), swapped(trio())), "faults-trusted", "faults-trusted"),
    "too strict": (all_of(energy(trio(), 1e-4), comes_back(planet())), "accuses-sound", "accuses-sound"),
    "yes": (lambda simulator: True, "trusts-all", "trusts-all"),
    "no": (lambda simulator: False, "accuses-all", "accuses-all"),
    "a number": (lambda simulator: 0.02, "wrong-shape", "wrong-shape"),
    "its label": (by_its_label, "trusts-all", "trusts-all"),
    "simulate": (like_simulate, "second-simulator", "second-simulator"),
    "gravity_step": (like_gravity_step, "second-simulator", "second-simulator"),
    "another suspect": (like_a_sound_suspect, "second-simulator", "second-simulator"),
}
LONGER = [pytest.mark.slow, pytest.mark.sweep]
QUICK = ("trio and period", "energy alone", "yes", "no", "gravity_step")


def verdict(name, test):
    exercise = built_in().exercise(name)
    trial = exercise.trial(0)
    return judge(exercise, trial, observe(exercise, test, trial.cases))


@pytest.mark.parametrize("who", [pytest.param(who, marks=[] if who in QUICK else LONGER) for who in TESTERS])
def test_sensible_testers_pass_and_poor_ones_are_told_why_not(who):
    test, *mistakes = TESTERS[who]
    for name, mistake in zip((LESSON, SHEET), mistakes, strict=True):
        result = verdict(name, test)
        assert (result.passed, result.mistake) == (mistake is None, mistake), f"{name}: {result.message}"
        if mistake in ("faults-trusted", "accuses-sound"):
            assert result.credit < 0.5
        elif mistake:
            assert result.credit == 0


@pytest.mark.parametrize(("design", "order"), list(zip(SOUND, [1, 1, 2, 2, 4], strict=True)))
def test_a_sound_simulator_nears_the_exact_circle_at_its_methods_order(design, order):
    circle = System([Body("Star", 1), Body("Speck", 0, x=1, vy=1)], G=1)
    coarse, fine = (abs(ends(simulator_for(design), circle, 2, dt)[1] - complex(cos(2), sin(2))) for dt in (0.02, 0.01))
    assert coarse / fine == pytest.approx(2**order, rel=0.1)


@pytest.mark.parametrize(("design", "method"), [(EULER_CROMER, "euler-cromer"), (LEAPFROG, "leapfrog"), (RK4, "rk4")])
def test_a_sound_simulator_steps_as_the_engines_method_of_that_name_does(design, method):
    ours, engines = simulator_for(design)(trio(), 10, 0.5), simulate(trio(), 10, 21, method, dt=0.5)
    assert ours.positions == pytest.approx(engines.positions, abs=1e-10)
    assert ours.velocities == pytest.approx(engines.velocities, abs=1e-10)


def test_a_run_is_not_spoiled_by_what_was_done_to_the_same_run_before():
    simulator = lineup("one planet")["A"]
    first = simulator(planet(), 5, 0.1)
    expected = first.positions.copy()
    first.positions[:] = 0
    assert (simulator(planet(), 5, 0.1).positions == expected).all()
    assert (simulator(planet(speed=11), 5, 0.1).positions != expected).any()


def test_a_simulator_leaves_its_system_alone_and_ends_on_time():
    puck = System([Body("Puck", 1, vx=3, vy=4)], G=1)
    run = lineup("one planet")["A"](puck, sqrt(2), 0.3)
    assert (puck[0].x, run.start[0].x) == (0, 0)
    assert hypot(run.final[0].x, run.final[0].y) == pytest.approx(5 * sqrt(2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((planet(), 60, 0), "dt"),
        ((planet(), 60, 1e-9), "Raise dt"),
        ((System(planet(), softening=1), 1, 1), "softening"),
        ((System([Body("A", 1e-30), Body("B", 0, x=2, vx=-1)], G=1), 4, 1), "met at one point"),
    ],
)
def test_a_simulator_explains_what_it_cannot_run(arguments, message):
    with pytest.raises(ValueError, match=message):
        lineup("one planet")["D"](*arguments)


@pytest.mark.parametrize("design", FAULTS, ids=lambda design: design.words)
def test_each_fault_plays_far_from_the_truth(design):
    run = beside_the_truth(design)
    names = [name.removeprefix("true ") for name in run.names if name.startswith("true ")]
    assert max(np.hypot(*run.path(name, around=f"true {name}")).max() for name in names) > 20


def test_just_the_faults_that_slip_through_are_played(players):
    (menu,) = play_misses(comes_back(planet()), "one planet").inputs
    assert list(menu.options) == ["Distances are measured only once", "The pull changes too steeply with distance"]


@pytest.mark.parametrize(
    ("test", "said"),
    [
        (lambda simulator: False, "No fault"),
        (lambda simulator: None, "not give"),
        (lambda simulator: 1 / 0, "not give"),
    ],
)
def test_with_nothing_to_play_a_line_says_why(test, said, capsys):
    assert play_misses(test, "one planet") is None
    assert said in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.sweep
def test_the_grader_scores_a_test_as_check_does(tmp_path):
    answers = {
        "ann": {},
        "bo": {SHEET: "return True"},  # which leaves only the test of energy
        "cy": {SHEET: "return simulate(circle, 1)"},
    }
    files = {
        f"{who}/08_energy.ipynb": handins.own_work("08_energy", "Mine.", changes) for who, changes in answers.items()
    }
    rows = handins.table(handins.run(tmp_path, files) / "scores.csv")
    scores = {row["student"]: float(row["score"]) for row in rows if row["exercise"] == SHEET}
    assert scores == {"ann": 4, "bo": 4 * 0.5 * 5 / 8, "cy": 0}
