"""What an author waits for, from an empty cache. Run from the top of the project: python -m benchmarks.building"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(label, *words):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "orbitlab", *words], check=True, stdout=subprocess.DEVNULL)
    print(f"{label:40}{words[0]:6}{time.perf_counter() - start:7.1f} s", flush=True)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["ORBITLAB_CACHE"] = f"{name}/cache"
        mine = Path(name, "mine")
        timed("A new course", "new", mine)
        lesson, settings = mine / "course/first_orbit.md", mine / "course/course.toml"
        changes = {
            "The first time": None,
            "With nothing changed": None,
            "After an edit to a lesson's prose": (lesson, "You can move a body", "You can now move a body"),
            "After an edit to its code": (lesson, "300, 10_000]", "300, 20_000]"),
            "After two lessons are swapped": (settings, '"kepler",\n    "momentum"', '"momentum",\n    "kepler"'),
        }
        for label, change in changes.items():
            if change:
                edit(*change)
            timed(label, "build", mine)
            timed(label, "site", f"{name}/site", "--course", mine)
