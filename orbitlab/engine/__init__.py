"""The fast, accurate way to run a system. gravity.py holds the same physics, written to be read."""

from .flight import Merger
from .trajectory import Trajectory, simulate

__all__ = ["Merger", "Trajectory", "simulate"]
