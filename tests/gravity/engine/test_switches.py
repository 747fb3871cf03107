"""Extra forces that switch, against exact values and against runs that are pieced together."""

from math import atan2, pi, radians, tau

import numpy as np
import pytest

from orbitlab import Body, Burn, System, animate, explore, export, measure, orbiting, simulate
from orbitlab.engine.timetable import times_compared
from orbitlab.units import DAY, SECOND
from orbitlab.view.motion.preparing import prepare

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SHIP = System([Body("Ship", 1, vy=1)], G=0)
TRIP, START, LENGTH = 260 * DAY, 100.2 * DAY, 600 * SECOND
END = START + LENGTH


def burn(t, positions, velocities):
    """float(t) keeps the engine from reading its times, here and below."""
    return [(2.0 * (START < float(t) < END), 0)]


def kepler(e):
    star = Body("Star", 1)
    return System([star, orbiting(star, "Ship", G=1, semi_major_axis=1, eccentricity=e, true_anomaly=pi)], G=1)


def counted(force, calls):
    return lambda t, x, v: calls.append(t) or force(t, x, v)


@pytest.mark.parametrize("switches", [[START, END], np.array([END, START, 2 * TRIP]), [START], [END], [START + 0.01]])
def test_a_ten_minute_burn_with_a_named_time_gives_its_whole_push_at_little_cost(switches):
    calls = []
    ship = simulate(SHIP, TRIP, extra=counted(burn, calls), switches=switches).final["Ship"]
    assert (ship.vx, ship.x) == pytest.approx((2 * LENGTH, 2 * LENGTH * (TRIP - START - LENGTH / 2)), rel=1e-8)
    assert len(calls) < 25_000


@pytest.mark.parametrize("method", ["euler", "euler-cromer", "leapfrog", "rk4"])
@pytest.mark.parametrize("force", [burn, lambda t, x, v: [(2.0 * (START <= float(t) <= END), 0)]])
def test_a_fixed_step_is_cut_at_the_named_times(method, force):
    run = simulate(SHIP, TRIP, method=method, dt=DAY, extra=force, switches=iter([START, END]))
    assert (run.final["Ship"].vx, run.accurate.final["Ship"].vx) == pytest.approx((2 * LENGTH,) * 2, rel=1e-9)


@pytest.mark.parametrize("options", [{}, {"method": "leapfrog", "dt": DAY}, {"method": "euler", "dt": LENGTH / 1.7}])
@pytest.mark.parametrize("steady", [0, 1e-3])
@pytest.mark.parametrize(
    "is_on",
    [
        lambda t: START < t < END,
        lambda t: np.float64(START) <= t and not t > np.float64(END),
        lambda t: 0 < t - START < LENGTH,
        lambda t: START / DAY < t / DAY < END / DAY,
        lambda t: abs(START + LENGTH / 2 - t) < LENGTH / 2,
        lambda t: (t + 3 * DAY) % (26 * DAY) * 10 < LENGTH,
        lambda t: any(start <= t < start + LENGTH / 2 for start in (2 * START, 0)),
    ],
)
def test_a_ten_minute_burn_needs_no_named_time_if_the_force_compares_t_with_its_ends(is_on, steady, options):
    run = simulate(SHIP, TRIP, 2, extra=lambda t, x, v: [(steady + 2.0 * is_on(t), 0)], **options)
    assert run.final["Ship"].vx - steady * TRIP == pytest.approx(2 * LENGTH, rel=1e-7)


def test_pulses_that_are_too_many_to_list_are_searched_for():
    assert times_compared(lambda t: t % 1 < 0.25, 2.5) == pytest.approx([0.25, 1, 1.25, 2, 2.25])
    assert times_compared(lambda t: t % 1 < 0.25, 6000) == []


def test_compared_times_serve_going_backward_and_beside_one_that_is_named():
    run = simulate(SHIP, -TRIP, extra=lambda t, x, v: [(1.0 * (-END < t < -START) + (t > -LENGTH), 0)], switches=[-END])
    assert run.final["Ship"].vx == pytest.approx(-2 * LENGTH, rel=1e-8)


def test_a_force_that_reads_the_time_is_tried_at_least_every_hundredth_of_a_lap():
    calls = []
    simulate(kepler(0), 30 * tau, 2, extra=counted(lambda t, x, v: -1e-9 * v, calls))
    assert np.diff(sorted(calls)).max() < tau / 100


def test_a_smooth_force_of_place_and_speed_takes_few_calls():
    calls = []

    def drag(t, positions, velocities):
        calls.append(None)
        return [(0, 0), -1e-3 * velocities[1]]

    ship = simulate(kepler(0), 30 * tau, 2, extra=drag).final["Ship"]
    assert ship.x * ship.vy - ship.y * ship.vx == pytest.approx(np.exp(-1e-3 * 30 * tau), rel=1e-11)
    assert len(calls) < 30 * 150


def test_named_times_serve_going_backward_and_beside_a_burn():
    run = simulate(SHIP, -TRIP, extra=lambda t, x, v: burn(-t, x, v), switches=[-START, -END])
    assert run.final["Ship"].vx == pytest.approx(-2 * LENGTH, rel=1e-9)
    ship = simulate(SHIP, TRIP, burns=[Burn("Ship", START, 1)], extra=burn, switches=[0, START, END, TRIP]).final[0]
    assert (ship.vx, ship.vy) == pytest.approx((2 * LENGTH, 2), rel=1e-9)


@pytest.mark.parametrize(("e", "laps", "steady"), [(0.5, 20, 0), (0.5, 20, 1e-5), (0.99, 20, 0)])
def test_thrust_within_a_degree_of_periapsis_fires_on_every_lap(e, laps, steady):
    """This torque adds to the angular momentum h so that h² grows by 2k for each radian, whatever the path."""
    k = 1e-6

    def thrust(t, positions, velocities):
        x, y = positions[1]
        strength = (k * (abs(atan2(y, x)) < radians(1)) + steady * k) / (x * x + y * y) ** 2
        return [(0, 0), (-y * strength, x * strength)]

    run = simulate(kepler(e), laps * tau, 2, extra=thrust)
    ship = run.final["Ship"]
    gain = (ship.x * ship.vy - ship.y * ship.vx) ** 2 - (1 - e * e)
    assert gain / (2 * k) == pytest.approx(laps * (radians(2) + steady * tau), rel=2e-3)


@pytest.mark.parametrize(
    ("shape", "length", "total"),
    [
        (lambda s: 1.0 * (s < 1), 0.002, 10 * 0.002),
        (lambda s: 0.1 + (s < 1), 0.01, 1 + 10 * 0.01),
        (lambda s: 1.0 * (s > 1), 0.01, 10 - 10 * 0.01),
        (lambda s: max(0.0, s * (1 - s)), 0.002, 10 * 0.002 / 6),
    ],
    ids=["on and off", "over a steady push", "a pause", "a ramp"],
)
def test_every_spell_counts_once_one_has_been_seen_even_those_before_it(shape, length, total):
    run = simulate(SHIP, 10, extra=lambda t, x, v: [(shape((float(t) - 0.37) % 1 / length), 0)])
    assert run.final["Ship"].vx == pytest.approx(total, abs=1e-7)


@pytest.mark.parametrize("steady", [0, 0.1])
def test_a_burn_that_is_met_by_just_one_trial_is_not_lost_again(steady):
    calls = []
    simulate(SHIP, 1, extra=counted(lambda t, x, v: [(steady, 0)], calls), switches=[])
    for moment in calls[-50:-48]:
        run = simulate(SHIP, 1, extra=lambda t, x, v, at=moment: [(steady + 1e3 * (abs(float(t) - at) < 5e-5), 0)])
        assert run.final["Ship"].vx == pytest.approx(steady + 0.1)


def test_beginning_again_repeats_no_burn_or_merger():
    bodies = [Body("Ship", 0, y=50, vy=1), Body("A", 1, vx=1, radius=1), Body("B", 3, x=2.1, radius=1)]

    def pulses(t, positions, velocities):
        return [(1.0 * (t > 5 and float(t) % 1 < 0.01), 0), (0, 0), (0, 0)]

    run = simulate(System(bodies, G=0), 29.5, extra=pulses, burns=[Burn("Ship", 1, 1)])
    assert (run.final["Ship"].vx, run.final["Ship"].vy) == pytest.approx((25 * 0.01, 2), rel=1e-6)
    assert len(run.events) == 1 and (run.final["B"].mass, run.start["B"].mass) == (4, 3)


def test_two_ships_that_switch_almost_together_are_no_brief_spell():
    ships, calls = System([Body("A", 1, vy=1), Body("B", 1, x=1)], G=0), []
    simulate(
        ships, 10, extra=counted(lambda t, x, v: [(1.0 * (float(t) > 1), 0), (1.0 * (float(t) > 1.0001), 0)], calls)
    )
    assert len(calls) < 10_000


def test_smooth_air_that_is_met_only_at_periapsis_is_not_searched_for():
    def air(t, positions, velocities):
        return [(0, 0), -1e-3 * np.exp((0.01 - np.hypot(*positions[1])) / 1e-4) * velocities[1]]

    calls = []
    simulate(kepler(0.99), 10 * tau, extra=counted(air, calls))
    assert len(calls) < 40_000


@pytest.mark.parametrize("options", [{}, {"method": "leapfrog", "dt": DAY}, {"switches": [100.3, 100.31]}])
def test_a_force_that_was_always_zero_runs_and_says_how_to_name_its_times(options):
    with pytest.warns(UserWarning, match=r"zero wherever it was tried.*switches=\[start, end\]") as said:
        run = simulate(SHIP, TRIP, extra=burn, **options)
    assert run.final["Ship"].y == pytest.approx(TRIP) and said[0].filename == __file__


def test_a_declared_control_run_is_quiet():
    run = simulate(kepler(0), tau, extra=lambda t, x, v: 0 * x, switches=[])
    assert measure.orbit(run.final, "Ship").semi_major_axis == pytest.approx(1)


def test_a_spell_too_brief_to_search_for_is_made_and_reported():
    with pytest.warns(UserWarning, match="within a time of 1e-06.*switches="):
        run = simulate(kepler(0), tau, extra=lambda t, x, v: [(0, 0), (0, -1e5 * (float(t) < 1e-6))])
    assert measure.orbit(run.final, "Ship").semi_major_axis == pytest.approx(1 / (2 - 1.1**2))


def test_pictures_take_the_named_times_and_report_a_force_that_was_zero(tmp_path):
    options = {"duration": TRIP, "extra": burn, "frames": 3}
    for show in (animate, lambda ship, **given: explore(lambda: ship, **given)):
        assert "zero wherever it was tried" in show(SHIP, **options).note
        player = show(SHIP, **options, switches=[START, END])
        assert player.note == "" and player.film.recording.velocities[-1, 0, 0] == pytest.approx(2 * LENGTH)
    with pytest.warns(UserWarning, match="zero wherever it was tried"):
        export(SHIP, tmp_path / "trip.gif", **options)


def test_a_picture_is_not_cut_short_by_the_search():
    recording = prepare(
        SHIP, None, {"duration": 1.2 * TRIP, "extra": lambda t, x, v: [(1.0 * (float(t) % TRIP < LENGTH), 0)]}
    )
    assert recording.note == "" and recording.velocities[-1, 0, 0] == pytest.approx(2 * LENGTH)


@pytest.mark.parametrize("switches", [5, "5", [(1, 2)], [np.nan]])
def test_switches_must_be_a_list_of_times(switches):
    with pytest.raises((TypeError, ValueError), match="switches"):
        simulate(SHIP, 1, extra=burn, switches=switches)


@pytest.mark.parametrize("method", ["euler", "euler-cromer", "leapfrog", "rk4"])
def test_a_fixed_step_never_stretches_a_brief_burn_in_silence(method):
    with pytest.warns(UserWarning, match=r"switches=\[start, end\]"):
        simulate(SHIP, TRIP, method=method, dt=DAY, extra=lambda t, x, v: [(2.0 * (float(t) < LENGTH), 0)])
    ship = simulate(
        SHIP, TRIP, method=method, dt=DAY, extra=lambda t, x, v: [(2.0 * (float(t) < 50.1 * DAY), 0)]
    ).final["Ship"]
    assert ship.vx == pytest.approx(2 * 50.1 * DAY, rel=0.02)
