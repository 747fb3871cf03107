"""Keeps the grader's workers from one batch to the next, since starting one costs more than grading a sheet.

A worker forks a new process for every submission and never sees one itself, so nothing passes between tests.
"""

import atexit
from collections import defaultdict
from unittest.mock import patch

from orbitlab_teach.grading import scoring
from orbitlab_teach.grading.workers import Worker

idle = defaultdict(list)  # for each set of a worker's settings


class KeptWorker(Worker):
    def __init__(self, *settings):
        super().__init__(*settings)
        self.settings, self.has_engine = settings, False

    def run(self, job, engine, files=None):
        self.has_engine |= engine
        return super().run(job, engine, files)

    def close(self):
        """One that has loaded the engine is not kept: it would hide a later batch's failure to ask for it."""
        if self.has_engine:
            super().close()
        else:
            idle[self.settings].append(self)


def warm_workers():
    def worker(*settings):
        return idle[settings].pop() if idle[settings] else KeptWorker(*settings)

    return patch.object(scoring, "Worker", worker)


@atexit.register
def close_all():
    for workers in idle.values():
        for worker in workers:
            Worker.close(worker)
