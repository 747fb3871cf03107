"""Packs bodies into arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np

STATE = ("x", "y", "vx", "vy")


def table_of(bodies: Iterable[Any], fields: tuple[str, ...] = STATE) -> np.ndarray:
    """A row for each body and a column for each field. A student's own class may have no radius, which counts as 0."""
    rows = [[getattr(body, field, 0) for field in fields] for body in bodies]
    return np.array(rows, dtype=float).reshape(len(rows), len(fields))


def as_complex(vectors: np.ndarray) -> np.ndarray:
    """Each (x, y) on the last axis as x + iy."""
    return vectors[..., 0] + 1j * vectors[..., 1]
