"""Tables in the layouts of JPL Horizons, around orbits whose answers are known."""

import json
from math import cos, hypot, radians, sin, sqrt

import pytest

from orbitlab import load, measure, systems
from orbitlab.units import AU, DAY, KM, KM_PER_S

STARS = "*" * 79
K = 0.01720209895  # Gauss's constant: the circular speed at 1 AU, in AU a day
# At its perihelion of 1.5 AU, on an orbit with e = 0.25 that is tilted by 30 degrees.
SPEED = K * sqrt(1.25 / 1.5)
ROCK = [1.5, 0, 0, 0, SPEED * cos(radians(30)), SPEED * sin(radians(30))]
DATE = "A.D. 2023-Jan-01 00:00:00.0000"


def table(state=ROCK, layout="labeled", day="2459945.500000000", **changes):
    settings = {
        "Target body name": "433 Eros (A898 PA)             {source: JPL#659}",
        "Center body name": "Sun (10)                        {source: DE441}",
        "Center-site name": "BODY CENTER",
        "Output units": "AU-D",
        "Output type": "GEOMETRIC cartesian states",
        "Reference frame": "Ecliptic of J2000.0",
    } | {name.replace("_", " "): value for name, value in changes.items()}
    cells = [f"{value: .15E}" for value in [*state, 0.01, 1.5, 0]]
    if layout == "csv":
        columns = "  JDTDB,  Calendar Date (TDB),  X,  Y,  Z,  VX,  VY,  VZ,  LT,  RG,  RR,"
        rows = f"{day}, {DATE}, {', '.join(cells)},"
    else:
        columns = "JDTDB\n   X     Y     Z\n   VX    VY    VZ\n   LT    RG    RR"
        if layout == "labeled":
            cells = [f"{name:2}={cell}" for name, cell in zip(columns.split()[1:], cells, strict=True)]
        rows = "\n ".join([f"{day} = {DATE} TDB ", *(" ".join(cells[k : k + 3]) for k in (0, 3, 6))])
    header = [f"{name:16}: {value}" for name, value in settings.items() if value]
    return "\n".join([STARS, *header, STARS, columns, STARS, "$$SOE", rows, "$$EOE", STARS, "X  X-component"])


def saved(tmp_path, text, name="horizons_results.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return tmp_path / name


def by_the_equator(x, y, z):
    tilt = radians(23.4392911)
    return [x, y * cos(tilt) - z * sin(tilt), y * sin(tilt) + z * cos(tilt)]


EQUATORIAL = by_the_equator(*ROCK[:3]) + by_the_equator(*ROCK[3:])
IN_KM = [part * AU / KM for part in ROCK]
LAYOUTS = {
    "labeled": table(),
    "bare": table(layout="bare"),
    "csv": table(layout="csv"),
    "windows": "\ufeff" + table().replace("\n", "\r\n"),
    "json": json.dumps({"signature": {"source": "NASA/JPL Horizons API"}, "result": table(layout="csv")}),
    "spreadsheet": table(layout="csv").replace("\n", ",,,\n"),
    "km-d": table(IN_KM, Output_units="KM-D"),
    "km-s": table(IN_KM[:3] + [part / 86_400 for part in IN_KM[3:]], Output_units="KM-S"),
    "equator": table(EQUATORIAL, Reference_frame="ICRF"),
    "2015": table(layout="bare", Reference_frame="", Coordinate_systm="Ecliptic and Mean Equinox of Reference Epoch"),
    "2015 equator": table(
        EQUATORIAL, "csv", Reference_frame="", Coordinate_systm="Earth Mean Equator and Equinox of Reference Epoch"
    ).replace("JDTDB,  Calendar Date (TDB)", "JDCT ,   "),
    "older": table(Reference_frame="ICRF/J2000.0", Coordinate_systm="Ecliptic and Mean Equinox of Reference Epoch"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_flat_orbit_on_the_tables_date(layout, tmp_path):
    sky = load(saved(tmp_path, LAYOUTS[layout]))
    orbit = measure.orbit(sky, "433 Eros")
    assert (orbit.periapsis / AU, orbit.eccentricity, orbit.periapsis_angle) == pytest.approx((1.5, 0.25, 0), abs=1e-8)
    assert sky.view["date"] == "2023-01-01 00:00:00" and sky["Mars"].x == systems.solar_system("2023-01-01")["Mars"].x


def test_a_planet_takes_the_place_of_ours_and_a_moon_goes_around_its_planet(tmp_path):
    earth = table(
        [-0.18, 0.97, 0, -0.0172, -0.003, 0],
        Target_body_name="Earth (399)",
        Center_body_name="Solar System Barycenter (0)",
    )
    sky = load(saved(tmp_path, earth))
    assert len(sky) == 11 and (sky["Earth"].x, sky["Earth"].vx) == pytest.approx((-0.18 * AU, -0.0172 * AU / DAY))
    assert sky["Earth"].mass == systems.solar_system()["Earth"].mass

    io = table(
        [3e5, 0, 3e5, 0, 17.3, 0], Target_body_name="Io (501)", Center_body_name="Jupiter (599)", Output_units="KM-S"
    )
    sky = load(saved(tmp_path, io))
    assert hypot(sky["Io"].x - sky["Jupiter"].x, sky["Io"].y - sky["Jupiter"].y) == pytest.approx(hypot(3e5, 3e5) * KM)
    assert measure.orbit(sky, "Io", around="Jupiter").period / DAY == pytest.approx(1.78, abs=0.03)


@pytest.mark.parametrize(
    ("day", "earth"),
    [  # Earth itself from the Sun, in km and km/s: JPL DE440 (Park et al. 2021)
        ("2451545.0", [-26499034.0, 144697297.0, -611.0, -29.79426, -5.46929, 0.00018]),
        ("2451910.25", [-26489423.0, 144697878.0, 34.0, -29.79007, -5.48556, 0.00053]),
    ],
)
def test_a_table_from_earths_center_gives_the_orbit_that_one_from_the_sun_does(day, earth, tmp_path):
    rock = [2e8, 1e7, 3e7, -2, 25, 4]
    seen = [part - earths for part, earths in zip(rock, earth, strict=True)]
    tables = (
        table(rock, day=day, Output_units="KM-S"),
        table(seen, day=day, Output_units="KM-S", Center_body_name="Earth (399)"),
    )
    true, found = (load(saved(tmp_path, each))["433 Eros"] for each in tables)
    assert hypot(found.x - true.x, found.y - true.y) < 300 * KM  # of 4,700
    assert hypot(found.vx - true.vx, found.vy - true.vy) < 0.0005 * KM_PER_S  # of 0.012


def test_tables_of_different_dates_are_brought_to_one(tmp_path):
    first, later = saved(tmp_path, table()), saved(tmp_path, table(day="2460045.5", Target_body_name="(2024 YR4)"), "b")
    sky = systems.solar_system("2023-04-11", add=[first, later])
    assert measure.orbit(sky, "2024 YR4").true_anomaly == pytest.approx(0, abs=1e-9)
    assert measure.orbit(sky, "433 Eros").true_anomaly == pytest.approx(0.98, abs=0.02)  # by Kepler's equation


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (table().partition("$$EOE")[0], "no whole table"),
        (table()[table().index("$$SOE") :], '"Target body name" is missing'),
        (table().replace("VX    VY    VZ", ""), "does not give X, Y, Z, VX"),
        (table().replace("1.500000000000000E+00", "n.a.", 1), 'the X of entry 1 is "n.a."'),
        (table(Output_units=""), "Output units"),
        (table(Reference_frame="FK4/B1950"), "the frame is"),
        (table(Reference_frame="", Coordinate_systm="Ecliptic") + "\nReference epoch: B1950.0", "the frame is"),
        (table(Output_type="GEOMETRIC osculating elements"), "orbital elements.*Vector Table"),
        (table(Output_type="LT CORRECTED cartesian states"), "travel time"),
        (table().replace("BODY CENTER", "Greenwich"), "observatory"),
        (table(Center_body_name="Mars (499)"), "measured from Mars"),
        (table(Target_body_name="Titan (606)"), "is a moon"),
        (table(Target_body_name="Sun (10)"), "there already"),
        (table(day="2400000.5"), "1858 is out of reach"),
        (table() + table(), "several tables"),
    ],
    ids=lambda value: value[:25] if len(value) < 40 else "",
)
def test_a_table_that_would_give_a_wrong_orbit_is_refused_by_name(text, words, tmp_path):
    with pytest.raises(ValueError, match=f"horizons_results.txt.*{words}"):
        load(saved(tmp_path, text))
