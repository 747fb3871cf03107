"""The exercises, one module for each sheet."""

from . import (
    atan2,
    collisions,
    energy,
    first_orbit,
    forces,
    kepler,
    many_bodies,
    mars,
    momentum,
    sandbox,
    seeing_motion,
    solar_system,
    straight_lines,
    units,
)

SHORT_COURSE = (straight_lines, seeing_motion, forces, atan2, first_orbit, units, solar_system)
THE_REST = (energy, kepler, momentum, collisions, many_bodies, sandbox, mars)
EXERCISES = {exercise.name: exercise for sheet in SHORT_COURSE + THE_REST for exercise in sheet.EXERCISES}
