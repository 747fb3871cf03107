import pytest

from .copies import ON, Made


@pytest.fixture(scope="session")
def off(tmp_path_factory):
    return Made(tmp_path_factory.mktemp("off"))


@pytest.fixture(scope="session")
def on(tmp_path_factory):
    """The course that collects beliefs."""
    return Made(tmp_path_factory.mktemp("on"), ON)
