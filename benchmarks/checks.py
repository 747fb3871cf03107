"""How long `check` takes. Run from the top of the project: python -m benchmarks.checks"""

import contextlib
import io
import re
import time
from statistics import median

from orbitlab import check
from tests.checks.test_verdicts import RIGHT, written


def milliseconds(answer):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            check(answer)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


if __name__ == "__main__":
    # A wrong answer that matches nothing is the slowest kind: every mistake and every pair is tried.
    spoilers = {
        "right": lambda text: text,
        "wrong, unrecognized": lambda text: re.sub(r"(a\.x)\b(?! [+]?=)", r"(\1 + 0.37)", text),
    }
    for kind, spoil in spoilers.items():
        times = {name: milliseconds(written(name, spoil(texts[0]))) for name, texts in RIGHT.items()}
        slowest = max(times, key=times.get)
        print(f"{kind:20} median {median(times.values()):.1f} ms, slowest {times[slowest]:.1f} ms ({slowest})")
