import os

import pytest

from . import lab as jupyterlab


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    if not jupyterlab.chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with jupyterlab.start(tmp_path_factory.mktemp("lab")) as running:
        yield running
