from collections.abc import Iterator
from math import log, log2
from random import Random
from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import mistakes as m
from ..exercise import Case, Exercise, crowd, formula, size, varied
from ..physics import Physics

SHEET = "12_many_bodies"
ARRAYS, CHAOS = (SHEET, "From loops to arrays"), (SHEET, "Twins")

ITSELF = m.mistake(
    "nearest-is-itself", "a body counted as its own neighbor",
    "Every body's nearest neighbor is itself, at a distance of zero. Rule out the table's diagonal.",
)  # fmt: skip
STEADY_GROWTH = m.mistake(
    "steady-growth", "an error that grows steadily",
    "In your version the error grows by the same amount in each period. It doubles: count the doublings.",
)  # fmt: skip
WRONG_BASE = m.mistake(
    "wrong-base", "a logarithm in the wrong base",
    "You count how often the error multiplies by some other number. The number of doublings is a logarithm in base 2.",
)  # fmt: skip


def accelerations(p: Physics, positions: np.ndarray, masses: np.ndarray, G: float) -> Any:
    rows = enumerate(zip(masses.tolist(), positions.tolist(), strict=True))
    bodies = [SimpleNamespace(name=i, mass=mass, x=x, y=y) for i, (mass, (x, y)) in rows]
    result = np.array([[p.per_mass(f, body.mass) for f in p.net_pull(body, bodies, G)] for body in bodies])
    return result.astype(positions.dtype) if m.INTEGERS.id in p.made else result


def tables(rng: Random) -> Iterator[Case]:
    yield {"positions": np.array([[0.0, 0], [4, 3], [-4, 3]]), "masses": np.array([25.0, 50, 100]), "G": 2.0}
    for count in (2, 3, 5, 8):
        bodies = crowd(rng, count)
        yield {
            "positions": np.array([(b.x, b.y) for b in bodies]),
            "masses": np.array([b.mass for b in bodies]),
            "G": size(rng),
        }
    yield {"positions": np.array([[0, 0], [3, 4], [0, -7]]), "masses": np.array([10, 20, 30]), "G": 2.0}


def glides(rng: Random) -> Iterator[Case]:
    yield {
        "positions": np.array([[0, 0], [10, 5], [2, 2]]),
        "velocities": np.array([[1, 3], [-1, 0], [0, 1]]),
        "dt": 0.5,
    }
    for case in tables(rng):
        yield {"positions": case["positions"], "velocities": case["positions"][::-1] / 3, "dt": size(rng, 0.1, 3)}


def distances(positions: np.ndarray, diagonal: float = np.inf) -> np.ndarray:
    return np.linalg.norm(positions - positions[:, None], axis=2) + np.diag([diagonal] * len(positions))


EXERCISES = [
    formula(
        "moved", ARRAYS, 2, "return an (N, 2) array", glides, lambda x, v, dt: x + v * dt,
        {m.INTEGERS: lambda x, v, dt: (x + v * dt).astype(x.dtype), m.NO_DT: lambda x, v, dt: x + v},
    ),
    Exercise(
        "accelerations", *ARRAYS, 3, "return an (N, 2) array", accelerations, tables,
        [m.SELF_PULL, m.REPULSION, m.WRONG_POWER, m.WRONG_MASS, m.NO_G, m.INTEGERS], several=True,
    ),
    formula(
        "nearest_distances", ARRAYS, 3, "return an array of N numbers",
        lambda rng: ({"positions": case["positions"]} for case in tables(rng)), lambda x: distances(x).min(axis=1),
        {ITSELF: lambda x: distances(x, 0).min(axis=1), m.NO_ROOT: lambda x: distances(x).min(axis=1) ** 2},
    ),
    formula(
        "forecast_limit", CHAOS, 2, "return one number",
        varied(error=(1, 1e-9, 1e-6), allowed=(8, 0.01, 5), doubling_time=(5, 2, 50)),
        lambda e, allowed, t: t * log2(allowed / e),
        {STEADY_GROWTH: [lambda e, allowed, t: t * allowed / e, lambda e, allowed, t: t * allowed / e / 2],
         WRONG_BASE: [lambda e, allowed, t: t * log(allowed / e), lambda e, allowed, t: t * log(allowed / e, 10)]},
    ),
]  # fmt: skip
