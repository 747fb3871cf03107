"""Where a built course's files are."""

from pathlib import Path

SETTINGS = "course.toml"  # in its source, course/
KEY = "orbitlab-key.json"  # its author's, with the solutions
CHECKS = "checks.orbitlab"  # a handout's, with none


def material() -> Path:
    """Where the built-in course is: inside an installed wheel, or else beside the package in a clone."""
    package = Path(__file__).parents[1]
    return package / "material" if (package / "material").is_dir() else package.parent
