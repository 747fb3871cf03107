import os
import sys
import tempfile
from collections import Counter

# The tests start hundreds of Pythons. Containers often forbid .pyc files, and uv installs none, so that each of those
# Pythons would compile NumPy, matplotlib and IPython again. Two workers also have no cores to spare for BLAS's threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
if "PYTEST_XDIST_WORKER" not in os.environ:  # each run begins with an empty one, which its workers share
    os.environ["ORBITLAB_CACHE"] = (CACHE := tempfile.TemporaryDirectory(prefix="orbitlab-cache-")).name
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import matplotlib  # noqa: E402
import pytest  # noqa: E402
from xdist.scheduler import LoadScopeScheduling  # noqa: E402

matplotlib.use("agg")

# Each group goes to one worker, since its tests share something costly: a JupyterLab, or a built course.
GROUPS = [("tests/browser/",), ("tests/lite/",), ("tests/teach/building/", "tests/teach/test_updates.py")]


class ByFileOrGroup(LoadScopeScheduling):
    def _split_scope(self, nodeid):
        return next((group[0] for group in GROUPS if nodeid.startswith(group)), super()._split_scope(nodeid))


def pytest_xdist_make_scheduler(config, log):
    config.option.loadscopereorder = False  # the notebooks come last, and being short they keep both workers busy
    return ByFileOrGroup(config, log)


def pytest_addoption(parser):
    parser.addoption("--sweeps", action="store_true", help="run the exhaustive sweeps as well")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    mark_quick(items)
    mark_cases_outside_samples(items)
    names_a_test = any("::" in argument for argument in config.args)
    if not (config.option.sweeps or "sweep" in config.option.markexpr or names_a_test):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("sweep")])
        items[:] = [item for item in items if not item.get_closest_marker("sweep")]


def mark_quick(items):
    """A test is quick unless it is a notebook, drives a browser, or is marked slow."""
    for item in items:
        is_ours = isinstance(item, pytest.Function) and item.path.parent.name != "browser"
        if is_ours and not item.get_closest_marker("slow"):
            item.add_marker("quick")


def mark_cases_outside_samples(items):
    """`sample("a", "b")` keeps the cases whose ids hold those words, and `sample(every=5)` keeps each fifth."""
    cases_so_far = Counter()
    for item in items:
        if sample := item.get_closest_marker("sample"):
            if "every" in sample.kwargs:
                is_kept = cases_so_far[item.function] % sample.kwargs["every"] == 0
            else:
                is_kept = any(words in item.callspec.id for words in sample.args)
            cases_so_far[item.function] += 1
            if not is_kept:
                item.add_marker("sweep")


@pytest.fixture
def players(monkeypatch):
    """Every player that is made, as it would be in a notebook."""
    from orbitlab_player.player import Player

    made, original = [], Player.__init__

    def noting(self, *arguments, **options):
        original(self, *arguments, **options)
        made.append(self)

    monkeypatch.setattr(Player, "__init__", noting)
    monkeypatch.setattr("orbitlab.view.animating.in_notebook", lambda: True)
    yield made
    for player in made:
        player.close()
