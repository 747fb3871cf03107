import os
from pathlib import Path

import pytest

from ..browser.lab import chromium
from .visiting import browsing, serving


@pytest.fixture(scope="package")
def pyodide():
    if not os.environ.get("ORBITLAB_PYODIDE") or not chromium():
        pytest.skip("This needs Chromium, the lite extra, and a Pyodide distribution's folder in ORBITLAB_PYODIDE")
    return Path(os.environ["ORBITLAB_PYODIDE"])


@pytest.fixture(scope="package")
def site(pyodide, tmp_path_factory):
    from .editions import make

    return make(tmp_path_factory.mktemp("site"), pyodide)


@pytest.fixture
def server(site):
    with serving(site) as running:
        yield running


@pytest.fixture
def browser(tmp_path):
    with browsing(tmp_path / "profile") as running:
        yield running
