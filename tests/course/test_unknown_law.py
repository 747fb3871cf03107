"""The project in which each id has its own law of motion."""

from contextlib import redirect_stdout
from functools import cache
from io import StringIO

import numpy as np
import pytest

from orbitlab import Body, System, check, my_data, simulate
from orbitlab_teach.building import handout
from tests.tools import Plan, built_in

from ..teach.grading.handins import ROOT, grades, run, sheet
from .test_projects import answering, handed_in

PROJECT = next(name for name in built_in().projects if name.endswith("_unknown_law"))
ONE_OF_EACH = {"power": "di", "halo": "cy", "drag": "ann"}
each_kind = pytest.mark.parametrize(("kind", "student_id"), ONE_OF_EACH.items())


@cache
def worked_cells():
    """The solved notebook as far as its forecast, without its pictures and its checks."""
    sources = [cell["source"] for cell in sheet(name=PROJECT)["cells"] if cell["cell_type"] == "code"]
    last = next(k for k, source in enumerate(sources) if "def forecast_findings" in source)
    kept = [source for source in sources[: last + 1] if not source.startswith(("check(", "predict(", "figure, "))]
    return "\n".join(kept).replace("watch(first)", "")


def worked_for(student_id):
    names = {}
    with redirect_stdout(StringIO()):
        exec(worked_cells().replace('"practice"', repr(student_id)), names)
    return names


def truth_of(student_id):
    """GM, c, and the comet's last x and y."""
    return tuple(built_in().exercise("law_findings").made_for(student_id)[1].values())


def verdict(name, student_id, *answer):
    return check(answering(name, student_id, answer))


def comet_under(student_id, GM, extra=None):
    """Where the package's own integrator takes the comet in ten years."""
    comet = Body("Comet", 0, *my_data("law_findings", student_id)[2])
    return simulate(System([Body("Star", GM), comet], G=1), 10, samples=2, extra=extra).positions[-1, 1]


@pytest.mark.parametrize(
    "ids",
    [
        pytest.param(list(ONE_OF_EACH.values()), id="3"),
        pytest.param([f"s{7919 * k}" for k in range(200)], id="200", marks=[pytest.mark.sweep, pytest.mark.slow]),
    ],
)
def test_the_worked_solution_finds_each_law_and_its_numbers_fail_for_the_next_id(ids):
    kinds = set()
    for student_id, other in zip(ids, ids[1:] + ids[:1], strict=True):
        names = worked_for(student_id)
        kinds.add(names["kind"])
        assert len(names["flights"]) <= 6
        for name in ("law_findings", "forecast_findings"):
            assert check(names[name]).passed, student_id
            assert verdict(name, other, *names[name]()).credit == 0, student_id
    assert kinds == set(ONE_OF_EACH)


@pytest.mark.slow
@each_kind
def test_the_comet_obeys_the_law_that_the_brief_states(kind, student_id):
    GM, c, *end = truth_of(student_id)

    def beyond_newton(t, positions, velocities):
        place, r = positions[1], np.hypot(*positions[1])
        more = {"power": (GM / r**2 - GM / r**c) * place / r, "halo": -c * place / r**2, "drag": -c * velocities[1]}
        return np.array([(0, 0), more[kind]])

    assert comet_under(student_id, GM, beyond_newton) == pytest.approx(end, abs=1e-4)


@pytest.mark.slow
@each_kind
def test_newtons_law_earns_nothing_even_with_the_true_mass(kind, student_id):
    GM = truth_of(student_id)[0]
    for newton in [("power", GM, 2), ("halo", GM, 0), ("drag", GM, 0)]:
        assert verdict("law_findings", student_id, *newton).credit == 0
    for bar in (0.15, 0.5, 5, 1000):
        assert verdict("forecast_findings", student_id, *comet_under(student_id, GM), bar).credit == 0


@pytest.mark.parametrize(
    ("miss", "bar", "credit"),
    [(0.14, 0.15, 1), (0.16, 0.15, 0), (0.002, 0.001, 0), (0.2, 0.3, 0.5), (0, 0.5, 0.3), (0, 0.51, 0), (0, 1e9, 0)],
)
def test_an_error_bar_must_hold_the_truth_and_a_wide_one_earns_less(miss, bar, credit):
    *_, x, y = truth_of("ann")
    assert verdict("forecast_findings", "ann", x + 0.6 * miss, y - 0.8 * miss, bar).credit == pytest.approx(credit)


def test_a_verdict_tells_neither_the_kind_nor_whether_a_huge_bar_holds_the_comet():
    student_id = ONE_OF_EACH["halo"]
    GM, c, x, y = truth_of(student_id)
    assert verdict("law_findings", student_id, " Halo", GM, c).passed
    laws = [("drag", GM, c), ("halo", 1.02 * GM, c), ("halo", GM, 1.05 * c)]
    assert len({verdict("law_findings", student_id, *law).message for law in laws}) == 1
    assert len({verdict("forecast_findings", student_id, x + miss, y, 3).message for miss in (0, 9)}) == 1


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("law_findings", (40, 2.2), "should return the kind, GM and c"),
        ("law_findings", ("newton", 40, 2), "The kind must be"),
        ("law_findings", ("halo", "40", 3), "one finite number"),
        ("forecast_findings", ((1, 2), 0.1), "should return three numbers"),
        ("forecast_findings", (np.nan, 2, 0.1), "must be finite"),
        ("forecast_findings", (1, 2, -0.1), "more than zero"),
    ],
)
def test_an_answer_of_the_wrong_form_is_told_so(name, answer, words):
    found = verdict(name, "ann", *answer)
    assert words in found.message and found.credit == 0


def test_a_flight_depends_on_the_id_and_the_aim_and_not_on_earlier_flights():
    launch, again, other = (my_data("law_findings", each)[0] for each in ("ann", " ANN", "bo"))
    again(5, 2, 45)
    flight = launch(3, 4, 270)
    assert np.array_equal(flight.after, again(3.01, np.float64(4), -90).after)
    assert not np.array_equal(flight.now[0], other(3, 4, 270).now[0])  # the same place, with other noise


def test_each_new_aim_is_counted_and_the_seventh_is_over_the_budget(capsys):
    launch = my_data("law_findings", "ann")[0]
    for distance in (2, 3, 2, 4, 5, 6, 7, 8):
        launch(distance, 0, 0)
    lines = capsys.readouterr().out.splitlines()
    assert [int(line.split()[1].rstrip(",")) for line in lines] == [1, 2, 1, 3, 4, 5, 6, 7]
    assert ["over your budget" in line for line in lines] == [False] * 7 + [True]


def test_no_probe_can_start_or_be_seen_where_the_comet_starts():
    launch, _, (x, y, vx, vy) = my_data("law_findings", "ann")
    with pytest.raises(ValueError, match="distance goes from 2 to 8"):
        launch(np.hypot(x, y), np.hypot(vx, vy), 120)
    assert np.hypot(*launch(8, 10, 0).now.T).max() < 9.001 < np.hypot(x, y)


def test_a_bad_aim_or_flight_is_explained():
    launch, watch, _ = my_data("law_findings", "ann")
    with pytest.raises(ValueError, match="speed goes from 0 to 10"):
        launch(3, np.nan, 90)
    with pytest.raises(TypeError, match="direction must be one number"):
        launch(3, 3, "up")
    with pytest.raises(TypeError, match=r"watch\(\*flights\)"):
        watch([launch(3, 3, 90)])


@pytest.mark.slow
@pytest.mark.sweep
def test_the_isolated_grader_flies_the_same_probes_as_the_notebook(tmp_path):
    names = worked_for("ann")
    seen = float(names["flights"][-1].after[-1, 0])
    copied = [float(number) for number in names["forecast_findings"]()]
    files = {name: handed_in(PROJECT, name) for name in ("ann", "bo", "cy")}
    # Other noise would spoil this answer. The grader skips the extra launch, which no answer needs.
    files["ann"] = files["ann"].replace(
        "return kind, GM, c", f"return kind, GM + 1e10 * (flights[-1].after[-1, 0] - {seen}), c"
    )
    files["ann"] = files["ann"].replace("watch(first)", "watch(launch(5, 1, 10))")
    files["bo"] = files["bo"].replace("return forecast_x, forecast_y, bar", "return forecast_x, forecast_y, 0.3")
    files["cy"] = files["cy"].replace("return forecast_x, forecast_y, bar", f"return {copied}")
    assert "1e10" in files["ann"]
    results = run(tmp_path, {f"{name}.ipynb": text for name, text in files.items()})
    assert {name: row["score"] for name, row in grades(results).items()} == {"ann": "10", "bo": "8.5", "cy": "7"}


@pytest.mark.slow
@pytest.mark.sweep
def test_a_handout_gives_the_same_universe(tmp_path, monkeypatch):
    from_the_key = worked_for("ann")["forecast_findings"]()
    plan = Plan(ROOT)
    plan.key.exercises = {name: plan.key.exercises[name] for name in built_in().sheets[PROJECT].points}  # for speed
    (tmp_path / "checks.orbitlab").write_bytes(handout.Handouts(plan).checks(plan.key.headings))
    monkeypatch.chdir(tmp_path)
    names = worked_for("ann")
    assert names["forecast_findings"]() == from_the_key
    assert check(names["law_findings"]).passed and check(names["forecast_findings"]).passed
