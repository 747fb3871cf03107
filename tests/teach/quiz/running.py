"""`orbitlab quiz`, without the wait for its processes to start."""

from orbitlab.__main__ import main
from orbitlab_teach.grading import isolation
from tests.teach.grading.warm import warm_workers


def run_quiz(out, *options):
    with warm_workers():
        main(["quiz", str(out), *(["--no-isolation"] if isolation.unavailable() else []), *map(str, options)])
    return out / "quizzes"
