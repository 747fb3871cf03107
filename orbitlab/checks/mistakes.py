"""The mistakes that apply to many exercises. Each is a wrong behavior, and what to tell the student."""

from dataclasses import dataclass
from math import atan, atan2, cos, degrees, hypot, pi, radians, sin
from typing import Any

from ..units import G_SI
from ..units import G as COURSE_G
from .physics import Pair, Physics

Section = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Mistake:
    """Each of `ways` replaces parts of Physics. With none, an exercise's model looks for the id in `made`."""

    id: str
    label: str  # a few words
    advice: str
    section: Section | None = None
    ways: tuple[dict[str, Any], ...] = ({},)


def mistake(id: str, label: str, advice: str, section: Section | None = None, **parts: Any) -> Mistake:
    """Give each part one replacement or a list of them. Every replacement is one way to make the mistake."""
    ways = [{name: way} for name, each in parts.items() for way in (each if isinstance(each, list) else [each])]
    return Mistake(id, label, advice, section, tuple(ways) or ({},))


def also(base: Mistake, *ways: dict[str, Any]) -> Mistake:
    """Add ways that replace several parts at once."""
    return Mistake(base.id, base.label, base.advice, base.section, base.ways + ways)


def _put(body: Any, x: float, y: float) -> None:
    body.x, body.y = x, y


STEP = ("01_straight_lines", "One step")
MOTION = ("03_forces", "From force to motion")
TRIANGLE = ("04_atan2", "The triangle between two bodies")
ATAN = ("04_atan2", "Where atan fails")
LAW = ("05_first_orbit", "The law")
G_UNITS = ("06_units", "G has units too")
ALL_PULL = ("07_solar_system", "Everything pulls")
ORDER = ("07_solar_system", "All pulls, then all moves")

# Angles

ATAN_RATIO = mistake(
    "atan-of-ratio", "atan of a ratio",
    "Right whenever the other body is to the right, and backward whenever it is to the left. "
    "Dividing dy by dx loses their signs.",
    ATAN, angle=lambda p, dx, dy: atan(dy / dx),
)  # fmt: skip
PATCHED_TWICE = mistake(
    "patched-twice", "signs patched on top of atan2",
    "Some directions are turned around after they were already right. atan2 looks after the signs by itself, "
    "so a patch on top of it undoes its work.",
    ATAN,
    angle=[
        lambda p, dx, dy: atan2(dy, dx) + pi * (dx < 0),
        lambda p, dx, dy: atan2(dy, dx) + pi * (dx < 0) * (1 if dy >= 0 else -1),
        lambda p, dx, dy: atan2(dy, dx) + pi * (dy < 0),
    ],
)  # fmt: skip
ATAN2_SWAPPED = mistake(
    "atan2-swapped", "atan2's arguments in the wrong order",
    "The direction is mirrored in the diagonal, so right and up have traded places. "
    "Which offset does atan2 want first?",
    ATAN, angle=lambda p, dx, dy: atan2(dx, dy),
)  # fmt: skip
DEGREES = mistake(
    "degrees", "degrees mixed with radians",
    "Degrees have got in among the radians. Python's trigonometry takes and gives radians, and so do we: "
    "nothing needs converting, and a quarter turn is pi / 2.",
    TRIANGLE,
    angle=lambda p, dx, dy: degrees(atan2(dy, dx)),
    split=[lambda p, f, a: Physics.split(p, f, radians(a)), lambda p, f, a: Physics.split(p, f, degrees(a))],
)  # fmt: skip
SIN_COS_SWAPPED = mistake(
    "sin-cos-swapped", "sine and cosine swapped",
    "The x part and the y part have traded places. At an angle of zero everything should lie along x: "
    "which of sine and cosine is 1 there?",
    ("04_atan2", "Splitting the force"), split=lambda p, f, a: (f * sin(a), f * cos(a)),
)  # fmt: skip
OFFSETS_REVERSED = mistake(
    "offsets-reversed", "offsets subtracted the wrong way around",
    "This points exactly the opposite way. An offset is where you are going, minus where you are.",
    TRIANGLE, offsets=lambda p, a, b: (a.x - b.x, a.y - b.y),
)  # fmt: skip
ABS_OFFSETS = mistake(
    "abs-offsets", "abs of the offsets",
    "This never points left or down. The signs of the offsets are what say which way to go, so keep them.",
    TRIANGLE, offsets=lambda p, a, b: (abs(b.x - a.x), abs(b.y - a.y)),
)  # fmt: skip
X_FOR_Y = mistake(
    "x-for-y", "x used for y",
    "An x is standing in for a y. If you copied the x line to make the y line, check every name in the copy.",
    offsets=[
        lambda p, a, b: (b.x - a.x, b.x - a.x),
        lambda p, a, b: (b.x - a.x, b.y - a.x),
        lambda p, a, b: (b.x - a.x, b.x - a.y),
    ],
    both=lambda p, x, y: (x, x),
    split=lambda p, f, a: (f * cos(a), f * cos(a)),
    move=[
        lambda p, b, dt: _put(b, b.x + b.vx * dt, b.y + b.vx * dt),
        lambda p, b, dt: _put(b, b.x + b.vx * dt, b.x + b.vy * dt),
        lambda p, b, dt: _put(b, b.x + b.vx * dt, b.x + b.vx * dt + b.vy * dt),
    ],
)  # fmt: skip
ANGLES = [ATAN_RATIO, ATAN2_SWAPPED, DEGREES, OFFSETS_REVERSED, ABS_OFFSETS, X_FOR_Y]

# Force

REPULSION = mistake(
    "repulsion", "a stray minus sign",
    "Your gravity pushes the bodies apart. It should point from the body that feels it toward the other.",
    TRIANGLE, masses=lambda p, own, other: -own * other,
)  # fmt: skip
WRONG_POWER = mistake(
    "wrong-power", "the wrong power of the distance",
    "The pull fades with distance at the wrong rate. Twice as far should give a quarter of the force. "
    "Look at the power, and at any parentheses.",
    LAW, falloff=[lambda p, r: r, lambda p, r: r**3, lambda p, r: 1],
)  # fmt: skip
NOT_NORMALIZED = mistake(
    "not-normalized", "multiplying by dx and dy without dividing by the distance",
    "The direction is right, but the result is too large by a factor of the distance. "
    "(dx, dy) points the right way, but its length is not one.",
    ("04_atan2", "Three ways, side by side"), aim=lambda p, f, dx, dy: (f * dx, f * dy),
)  # fmt: skip
PER_AXIS = mistake(
    "per-axis", "the inverse square taken for x and y separately",
    "Each axis has been given an inverse square of its own. There is one distance and one strength: "
    "find that first, and split it afterward.",
    LAW,
    attract=[
        lambda p, k, dx, dy: (k / dx**2, k / dy**2),
        lambda p, k, dx, dy: (k / dx / abs(dx), k / dy / abs(dy)),
    ],
)  # fmt: skip
NO_ROOT = also(
    mistake(
        "missing-root", "a missing square root",
        "A square root is missing. (If you wrote **1/2, Python does the power first and then halves it.)",
        root=[lambda p, value: value, lambda p, value: value / 2],
    ),
    {"root": lambda p, value: value, "aim": lambda p, f, x, y: (f * x / hypot(x, y) ** 2, f * y / hypot(x, y) ** 2)},
)  # fmt: skip
WRONG_MASS = mistake(
    "wrong-mass", "the wrong mass, or one missing",
    "The masses do not enter as they should. A force holds each of the two masses once. "
    "An acceleration holds only the mass of the body that pulls.",
    ("05_first_orbit", "Your own mass cancels"),
    masses=[
        lambda p, own, other: own * own, lambda p, own, other: other * other, lambda p, own, other: own,
        lambda p, own, other: other, lambda p, own, other: own + other, lambda p, own, other: 1,
    ],
)  # fmt: skip
NO_G = mistake(
    "g-missing", "G left out",
    "G makes no difference to your result, so it is right only when G is 1.", LAW, constant=lambda p, G: 1,
)  # fmt: skip
SI_G = mistake(
    "si-g", "the textbook's G in other units",
    "This uses the textbook's G, which belongs with meters and seconds. The other numbers here are not in those.",
    G_UNITS, constant=[lambda p, G, g=g: g for g in (G_SI, 6.674e-11, 6.6743e-11)],
)  # fmt: skip
FIXED_G = mistake(
    "g-fixed", "the course's G in place of the one passed in",
    "This always uses the course's G. Use the G that the function is given, so that it works in any units.",
    G_UNITS, constant=lambda p, G: COURSE_G,
)  # fmt: skip
FORCE = [
    ATAN_RATIO, REPULSION, SIN_COS_SWAPPED, WRONG_POWER, PER_AXIS, NO_ROOT, WRONG_MASS, NO_G, SI_G, FIXED_G,
    DEGREES, ABS_OFFSETS, X_FOR_Y, OFFSETS_REVERSED, ATAN2_SWAPPED, NOT_NORMALIZED,
]  # fmt: skip

SELF_PULL = mistake(
    "pulls-itself", "a body that pulls itself",
    "A body is being pulled by itself, from a distance of zero. The list holds every body, this one included.",
    ALL_PULL, pullers=lambda p, body, bodies: bodies,
)  # fmt: skip
ONLY_SUN = mistake(
    "only-sun", "only the Sun pulls",
    "Only one body ever pulls. In real gravity the planets pull on each other too, and on the Sun.",
    ALL_PULL,
    pullers=[
        lambda p, body, bodies: Physics.pullers(p, body, bodies[:1]),
        lambda p, body, bodies: Physics.pullers(p, body, [max(bodies, key=lambda b: b.mass)]),
    ],
)  # fmt: skip
ONLY_LAST = mistake(
    "only-last", "only the last force counts",
    "Only the last force counts. Each one replaces the total when it should join it, or the adding "
    "is outside the loop.",
    MOTION, total=lambda p, forces, owner="": Physics.total(p, forces[-1:]),
)  # fmt: skip
RETURN_IN_LOOP = mistake(
    "return-in-loop", "returning inside the loop",
    "The loop ends after its first turn. A return leaves the whole function at once: look at how it is indented.",
    each=lambda p, items: list(items)[:1],
)  # fmt: skip

# Stepping

FORCE_AS_ACCELERATION = mistake(
    "force-as-acceleration", "force used as acceleration",
    "The force goes straight into the velocity, so this is right only for a mass of 1. "
    "The same force should do less to a heavier body.",
    MOTION, per_mass=lambda p, force, mass: force,
)  # fmt: skip
TIMES_MASS = mistake(
    "times-mass", "multiplying by the mass",
    "In your version, a heavier body is easier to accelerate. Should the mass multiply, or divide?",
    MOTION, per_mass=lambda p, force, mass: force * mass,
)  # fmt: skip


def _in_either_line(id: str, label: str, advice: str, *rules: Any) -> Mistake:
    """A slip in the velocity's line, the position's, or both."""
    base = mistake(id, label, advice, STEP, new_velocity=list(rules), new_position=list(rules))
    return also(base, *({"new_velocity": rule, "new_position": rule} for rule in rules))


NO_DT = _in_either_line(
    "dt-missing", "the time left out",
    "The time has been left out of a change, so this is right only when the time is 1. "
    "Twice as long should change things twice as much.",
    lambda p, old, rate, dt: old + rate,
)  # fmt: skip
DT_TWICE = _in_either_line(
    "dt-twice", "the time applied twice",
    "A change is multiplied by the time twice over. Each change is a rate times the time, once.",
    lambda p, old, rate, dt: old + rate * dt * dt,
)  # fmt: skip
ASSIGNS = _in_either_line(
    "equals-for-plus", "= in place of +=",
    "The old value is thrown away, and only the change is kept. The change should be added to what was there.",
    lambda p, old, rate, dt: rate * dt,
)  # fmt: skip


def _carry_over(p: Physics, forces: list[Pair], key: str) -> Pair:
    p.memory[key] = Physics.total(p, [*forces, p.memory.get(key, (0, 0))])
    return p.memory[key]


def _carry_acceleration(p: Physics, body: Any, bodies: list[Any], G: float, key: str) -> Pair:
    fx, fy = Physics.net_pull(p, body, bodies, G)
    ax, ay = _carry_over(p, [(fx / body.mass, fy / body.mass)], key)
    return body.mass * ax, body.mass * ay


def _move_then_kick(p: Physics, bodies: list[Any], forces: list[Pair], dt: float) -> None:
    for body, force in zip(bodies, forces, strict=True):
        p.move(body, dt)
        p.kick(body, force, dt)


def _one_loop(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    for body in bodies:
        p.update_velocity(body, bodies, dt, G)
        p.move(body, dt)


def _one_loop_moving_first(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    for body in bodies:
        p.move(body, dt)
        p.update_velocity(body, bodies, dt, G)


def _move_after_each_pull(p: Physics, bodies: list[Any], dt: float, G: float) -> None:
    for body in bodies:
        for other in p.pullers(body, bodies):
            p.advance([body], [p.force(body, other, G)], dt)


def _kick_others(p: Physics, body: Any, bodies: list[Any], dt: float, G: float, too: bool, sign: int) -> None:
    for other in p.pullers(body, bodies):
        fx, fy = p.force(body, other, G)
        p.kick(other, (sign * fx, sign * fy), dt)
        if too:
            p.kick(body, (fx, fy), dt)


NOT_RESET = mistake(
    "not-reset", "forces not reset",
    "Old forces are left in the total, so they pile up. Every sum of forces has to start afresh from zero.",
    MOTION,
    total=[
        lambda p, forces, owner="": _carry_over(p, forces, ""),
        lambda p, forces, owner="": _carry_over(p, forces, owner),
    ],
    net_pull=[
        lambda p, body, bodies, G: _carry_acceleration(p, body, bodies, G, ""),
        lambda p, body, bodies, G: _carry_acceleration(p, body, bodies, G, body.name),
    ],
)  # fmt: skip
RUNNING_TOTAL = mistake(
    "running-total", "the running total applied inside the loop",
    "The total is applied while it is still being added up, so early forces count more than once. "
    "Look at how far the velocity lines are indented.",
    MOTION,
    total=lambda p, forces, owner="": Physics.total(p, [f for k in range(len(forces)) for f in forces[: k + 1]]),
)  # fmt: skip
NEVER_MOVES = mistake(
    "never-moves", "no move",
    "The velocities are right, but nothing moves. A step is a pull and then a move.",
    STEP, new_position=lambda p, x, v, dt: x,
)  # fmt: skip
PARENTHESES = mistake(
    "parentheses", "missing parentheses",
    "Only the last part of a subtraction is being divided. Python divides before it subtracts, so use parentheses.",
)  # fmt: skip
OLD_VELOCITY = mistake(
    "old-velocity", "moving with the old velocity",
    "The force is worked out, but the move uses the velocity from before it acted. "
    "It looks harmless, and it makes orbits spiral outward.",
    MOTION, advance=_move_then_kick,
)  # fmt: skip
MOVES_IN_LOOP = mistake(
    "moves-in-loop", "moving inside the force loop",
    "Some bodies move before the others have been pulled, so a pair's two pulls are not equal and opposite.",
    ORDER, step=[_one_loop, _one_loop_moving_first, _move_after_each_pull],
)  # fmt: skip
PAIR_TWICE = mistake(
    "pair-twice", "each pair counted twice",
    "Gravity is exactly twice too strong. If a visit to a pair changes both bodies, visit each pair only once.",
    ALL_PULL, pullers=lambda p, body, bodies: 2 * Physics.pullers(p, body, bodies),
)  # fmt: skip
CHANGES_OTHER = mistake(
    "changes-other", "changing the other body",
    "Updating one body changes the others. Each will have its own turn, so change only this one.",
    ALL_PULL,
    update_velocity=[
        lambda *args, too=too, sign=sign: _kick_others(*args, too=too, sign=sign)  # type: ignore[misc]
        for too, sign in ((True, -1), (False, -1), (False, 1))
    ],
)  # fmt: skip
TIMING = [NO_DT, DT_TWICE, ASSIGNS]
KICKS = [FORCE_AS_ACCELERATION, TIMES_MASS, *TIMING]

# Units

KM_FOR_M = mistake(
    "km-for-m", "kilometers taken for meters",
    "Kilometers and meters are mixed up. Bring the length to meters first: there are more of those.",
    ("06_units", "Units that fit a screen"), kilo=[lambda p: 1, lambda p: 1e-3],
)  # fmt: skip
LENGTH_POWER = mistake(
    "length-power", "the wrong power of the length unit",
    "The length unit is used the wrong number of times. Write out the quantity's units and count its meters.",
    G_UNITS, length_power=[lambda p, n, k=k: k for k in range(5)],
)  # fmt: skip
TIME_POWER = mistake(
    "time-power", "the wrong power of the time unit",
    "The time unit is used the wrong number of times. Write out the quantity's units and count its seconds.",
    G_UNITS, time_power=[lambda p, n, k=k: k for k in range(4)],
)  # fmt: skip
INVERTED = also(
    mistake(
        "unit-inverted", "a conversion upside down",
        "A conversion is upside down. It takes fewer of a longer length unit to cover a distance, "
        "and more happens in a longer time unit.",
        G_UNITS, length_power=lambda p, n: -n, time_power=lambda p, n: -n,
    ),
    {"length_power": lambda p, n: -n, "time_power": lambda p, n: -n},
)  # fmt: skip
CONVERSIONS = [INVERTED, LENGTH_POWER, TIME_POWER]

# These show in how an answer runs, not in its numbers, so they apply to every exercise.

CARET = mistake("caret", "^ used for a power", "In Python, ^ is not a power. Write ** for that.")
PRINTS = mistake(
    "prints-not-returns", "printing in place of returning",
    "Your function prints, but hands nothing back. print shows a value to you; return gives it to the caller.",
)  # fmt: skip
NO_RETURN = mistake("no-return", "nothing returned", "Your function hands nothing back. Is a return missing?")
UNCHANGED = mistake(
    "nothing-changed", "the bodies left unchanged",
    "Nothing changed. Set the bodies' own attributes, as in body.x += ..., and not copies of them.",
)  # fmt: skip
DAMAGES = mistake(
    "changes-input", "changing an input",
    "Your function changes something that it was only meant to read. Keep your working in new variables.",
)  # fmt: skip
WRONG_SHAPE = mistake("wrong-shape", "the wrong kind of result", "The result is not the kind of thing asked for.")
BORROWED = mistake(
    "borrowed", "orbitlab's own version called",
    "This hands the job to orbitlab's own version of it. The exercise is to write yours.",
)  # fmt: skip
SAME_OBJECT = mistake(
    "same-object", "a trail that holds one object many times",
    "Every point in the trail is the latest one. The list holds one object many times, and that object "
    "keeps changing. Store a new pair of numbers each time.",
    ("02_seeing_motion", "A trail that does not grow forever"),
)  # fmt: skip
SHARED_LIST = mistake(
    "shared-list", "a list shared by the whole class",
    "Points added to one trail turn up in another. A list made in the class's body, or as a default value, "
    "is made once and shared. Each object needs a new one.",
    ("01_straight_lines", "Keeping the numbers together"),
)  # fmt: skip
INTEGERS = mistake(
    "integer-array", "an array of integers",
    "An array made from whole numbers can hold only whole numbers, so the fractions are lost. Make one of floats.",
    ("12_many_bodies", "From loops to arrays"),
)  # fmt: skip
GENERAL = [INTEGERS, CARET, PRINTS, NO_RETURN, UNCHANGED, DAMAGES, WRONG_SHAPE, BORROWED, SAME_OBJECT, SHARED_LIST]
