"""The exercises, one module for each sheet."""

from . import atan2, first_orbit, forces, seeing_motion, solar_system, straight_lines, units

EXERCISES = {
    exercise.name: exercise
    for sheet in (straight_lines, seeing_motion, forces, atan2, first_orbit, units, solar_system)
    for exercise in sheet.EXERCISES
}
