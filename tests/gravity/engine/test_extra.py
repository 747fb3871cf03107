"""simulate(..., extra=f), against exact solutions."""

import traceback
from math import pi, sqrt

import numpy as np
import pytest

from orbitlab import Body, Burn, G, System, measure, orbiting, simulate, systems
from orbitlab.units import KM_PER_S, YEAR
from orbitlab.view.motion.preparing import prepare

PUCK = System([Body("Puck", 1, vx=3, vy=4)], G=0)


def drag(t, positions, velocities):
    return -0.3 * velocities


def kepler(e):
    star = Body("Star", 1)
    return System([star, orbiting(star, "Planet", G=1, semi_major_axis=1, eccentricity=e, true_anomaly=pi)], G=1)


@pytest.mark.slow
def test_relativity_turns_mercurys_orbit_by_43_arcseconds_a_century():
    sky = systems.solar_system()
    gm, c = G * sky["Sun"].mass, 299_792.458 * KM_PER_S

    def relativity(t, positions, velocities):
        r, v = positions[1] - positions[0], velocities[1] - velocities[0]
        d = np.hypot(*r)
        return [(0, 0), gm / (c**2 * d**3) * ((4 * gm / d - v @ v) * r + 4 * (r @ v) * v)]

    run = simulate(System([sky["Sun"], sky["Mercury"]]), 100 * YEAR, extra=relativity)
    slope = np.polyfit(run.t / run.t[-1], measure.orbit(run, "Mercury").periapsis_angle, 1)[0]
    assert np.degrees(slope) * 3600 == pytest.approx(42.98, abs=0.005)


@pytest.mark.parametrize("duration", [30, -5])
def test_linear_drag_is_exact_both_ways_in_time(duration):
    run = simulate(PUCK, duration, extra=drag)
    left = np.exp(-0.3 * run.t)[:, None]
    assert run.velocities[:, 0] == pytest.approx(left * (3, 4), rel=1e-12)
    assert run.positions[:, 0] == pytest.approx((1 - left) * (3, 4) / 0.3, abs=1e-12)


def test_a_steady_thrust_is_exact_alone_and_beside_gravity():
    run = simulate(PUCK, 10, extra=lambda t, x, v: [(0, -2)])
    assert run.positions[:, 0, 1] == pytest.approx(4 * run.t - run.t**2, abs=1e-12)
    # A steady outward push keeps the angular momentum, and the energy that counts its own potential.
    run = simulate(kepler(0.3), 100, extra=lambda t, x, v: [(0, 0), 0.05 * x[1] / np.hypot(*x[1])])
    (x, y), (vx, vy) = run.positions[:, 1].T, run.velocities[:, 1].T
    assert np.ptp(x * vy - y * vx) < 1e-12
    assert np.ptp((vx**2 + vy**2) / 2 - 1 / np.hypot(x, y) - 0.05 * np.hypot(x, y)) < 1e-12


@pytest.mark.parametrize("e", [0, 0.5, 0.99])
def test_it_is_as_accurate_as_the_default(e):
    def gravity(t, positions, velocities):
        return [(0, 0), -positions[1] / np.hypot(*positions[1]) ** 3]

    for system, extra in [(kepler(e), lambda t, x, v: 0 * x), (System(kepler(e), G=0), gravity)]:
        run = simulate(system, 20 * pi, extra=extra, switches=[])
        assert run.positions[-1] == pytest.approx(run.positions[0], abs=1e-10)


@pytest.mark.parametrize(("start", "length"), [(5, 0.02), (0, 7), (17.123, 1), (29, 1)])
def test_an_engine_that_switches_on_and_off_gives_its_whole_push(start, length):
    at_rest = System([Body("Ship", 1)], G=0)
    run = simulate(at_rest, 30, extra=lambda t, x, v: [(2 if start < float(t) < start + length else 0, 0)])
    ship = run.final["Ship"]
    assert (ship.vx, ship.x) == pytest.approx((2 * length, 2 * length * (30 - start - length / 2)), rel=1e-8)


def test_a_damped_spring_comes_to_rest_and_a_hovering_body_stays():
    run = simulate(PUCK, 300, extra=lambda t, x, v: -4 * (x - 7) - v)
    assert run.positions[-1] == pytest.approx(7, abs=1e-12)
    hovering = System([Body("Star", 3), Body("Ship", 0, x=0.7)], G=1)
    run = simulate(hovering, 1, extra=lambda t, x, v: [(0, 0), 3 * x[1] / np.hypot(*x[1]) ** 3])
    assert run.positions[-1, 1] == pytest.approx((0.7, 0), abs=1e-12)


@pytest.mark.parametrize(("method", "order"), [("euler", 1), ("euler-cromer", 1), ("leapfrog", 2), ("rk4", 4)])
def test_each_method_keeps_its_order(method, order):
    def force(t, positions, velocities):
        return -0.3 * velocities + 0.1 * np.sin(2 * t)

    runs = [simulate(kepler(0.3), 2, 7, method, dt, extra=force) for dt in (0.02, 0.01)]
    coarse, fine = (abs(run.positions[-1] - run.accurate.positions[-1]).max() for run in runs)
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.15)


def test_samples_do_not_alter_the_run_and_the_force_cannot_spoil_it():
    def careful(t, positions, velocities):
        assert 0 <= t <= 3 * (1 + 1e-15)
        return drag(t, positions, velocities)

    def careless(t, positions, velocities):
        result = careful(t, positions, velocities)
        positions[:] = velocities[:] = 0
        return result

    few, many = simulate(kepler(0.5), 3, 2, extra=careful), simulate(kepler(0.5), 3, 5000, extra=careless)
    assert (few.positions[-1] == many.positions[-1]).all()


def test_rows_keep_the_systems_order_through_mergers_and_burns():
    bodies = [Body("Dust", 0, y=50, vx=1), Body("A", 1, vx=1, radius=1), Body("B", 3, x=5, radius=1)]

    def on_dust(t, positions, velocities):
        return [drag(t, positions[0], velocities[0]), (0, 0), (0, 0)]

    run = simulate(System(bodies, G=0), 10, extra=on_dust, burns=[Burn("Dust", 5, 1)])
    assert [(event.absorbed, event.t) for event in run.events] == [("A", pytest.approx(3))]
    assert run.final["Dust"].vx == pytest.approx(np.exp(-3) + np.exp(-1.5), rel=1e-12)
    assert run.final["B"].vx == pytest.approx(0.25)


@pytest.mark.parametrize("method", [{}, {"method": "rk4", "dt": 0.01}])
def test_an_error_shows_the_students_line_and_the_time(method):
    def fuel_runs_out(t, positions, velocities):
        return velocities * sqrt(2.001 - t)

    with pytest.raises(ValueError, match="math domain|nonnegative") as raised:
        simulate(PUCK, 5, extra=fuel_runs_out, **method)
    said = "".join(traceback.format_exception_only(raised.value))
    assert "at t = 2.00" in said and "return velocities * sqrt(2.001 - t)" in said


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (lambda t, x, v: None, "returned nothing"),
        (lambda t, x, v: (0, -1), r"shape \(2,\)"),
        (lambda t, x, v: x * 1j, "real numbers"),
        (lambda t, x, v: x / np.hypot(*x.T)[:, None], r"on Star is \(nan, nan\)"),
        (lambda t, x, v: np.random.default_rng().random(x.shape), "too abruptly"),
        (lambda t, x, v: -1e30 * v, "far too strong"),
        (lambda x, v: x, "three arguments"),
        (np.zeros((2, 2)), "no parentheses"),
    ],
)
def test_a_slip_in_the_force_is_named(extra, words):
    with pytest.raises((TypeError, ValueError), match=words):
        simulate(kepler(0), 5, extra=extra)


def test_an_interrupt_in_the_force_stops_the_run_at_once():
    calls = []

    def interrupted(t, positions, velocities):
        calls.append(t)
        if len(calls) == 20:
            raise KeyboardInterrupt
        return 0 * positions

    with pytest.raises(KeyboardInterrupt):
        simulate(PUCK, 5, extra=interrupted)
    assert len(calls) == 20


def test_an_animation_moves_by_the_force_and_its_arrows_show_it():
    recording = prepare(PUCK, None, {"extra": drag, "duration": 4})
    assert recording.velocities[-1, 0] == pytest.approx(np.exp(-1.2) * np.array([3, 4]))
    assert recording.forces(0)[0] == pytest.approx((-0.9, -1.2))


def test_a_force_in_the_wrong_units_is_not_taken_for_a_collision():
    def relativity_in_si(t, positions, velocities):
        r, v, gm = positions[1] - positions[0], velocities[1] - velocities[0], 1.3e20
        return [(0, 0), gm / (2998**2 * np.hypot(*r) ** 3) * ((4 * gm / np.hypot(*r) - v @ v) * r + 4 * (r @ v) * v)]

    with pytest.raises(ValueError, match="enormous beside gravity"):
        simulate(systems.solar_system()[:2], 100 * YEAR, extra=relativity_in_si)
