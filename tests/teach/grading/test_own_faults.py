"""When the grader or its machine is at fault, it stops with the cause, and no student gets a score."""

import errno
import json
import os
import shutil
import subprocess
import sys

import pytest

from orbitlab_teach.grading import gradescope, isolation, workers
from tests.tools import built_in

from .handins import RIGHT, ROOT, grades, lay_out, with_direction, with_first
from .handins import run_afresh as run

pytestmark = pytest.mark.slow
isolated = pytest.mark.skipif(bool(isolation.unavailable()), reason=isolation.unavailable())
both_routes = pytest.mark.parametrize("flags", [pytest.param([], marks=isolated), ["--no-isolation"]], ids=str)


@pytest.fixture
def python_that(tmp_path, monkeypatch):
    """Have children started by a Python that first runs a line of shell."""

    def install(line):
        script = lay_out(tmp_path, {"python": f'#!/bin/sh\n{line}\nexec "{sys.executable}" "$@"\n'}) / "python"
        script.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(script))

    return install


@both_routes
def test_a_python_that_needs_its_library_path_gets_it(flags, python_that, tmp_path, monkeypatch):
    python_that('[ -n "$LD_LIBRARY_PATH" ] || { echo "libpython3.so: cannot open" >&2; exit 127; }')
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    with pytest.raises(SystemExit, match="Nothing was graded.*libpython3.so: cannot open"):
        run(tmp_path, {"ann.ipynb": RIGHT}, *flags)
    assert not (tmp_path / "out").exists()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert grades(run(tmp_path, {"ann.ipynb": RIGHT}, *flags))["ann"]["score"] == "10"


@isolated
def test_package_files_that_a_child_cannot_read_stop_the_batch(tmp_path, monkeypatch):
    python = workers._python
    hide = "isolation._libraries = lambda every=child.isolation._libraries: "
    hide += "[path for path in every() if path.name != 'orbitlab']; child."
    monkeypatch.setattr(workers, "_python", lambda call, **options: python(hide + call, **options))
    with pytest.raises(SystemExit, match="known right answer failed.*Permission"):
        run(tmp_path, {"ann.ipynb": (ROOT / "solutions" / "14_mars.ipynb").read_bytes()})
    assert not (tmp_path / "out").exists()


def test_a_full_disk_is_not_called_an_unreadable_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shutil, "copyfileobj", full)
    with pytest.raises(SystemExit, match="No space left"):
        run(tmp_path, {"ann.ipynb": RIGHT})
    assert not (tmp_path / "out").exists()


def test_the_star_import_works_without_ipython():
    code = """
import sys
sys.modules.update(IPython=None, ipywidgets=None, anywidget=None)
import orbitlab
from orbitlab_teach.grading.student_notebook import NOT_NEEDED
from orbitlab.checks.subject import GRAVITY
vars(orbitlab).update(dict.fromkeys([*NOT_NEEDED, *GRAVITY.child.skipped]))
from orbitlab import *
print(measure.energy(System([Body("a", 2, vx=3)])), callable(mars.fly), callable(collisions.merge))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["9.0", "True", "True"]


@pytest.mark.parametrize("reason", [pytest.param("", marks=isolated), "no Landlock"])
def test_gradescope_gets_plain_text_and_no_more_memory_than_its_container_has(reason, tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "unavailable", lambda: reason)
    hoard = json.loads(with_first("hoard = b'x' * 500_000_000"))["cells"][:1]
    notebook = json.loads(with_direction("return '<b>'"))
    notebook["cells"][:0] = hoard
    results = gradescope.results(lay_out(tmp_path, {"a.ipynb": json.dumps(notebook)}), built_in(), [])
    assert results["score"] == 8 and "Memory" in results["output"]
    assert {part["output_format"] for part in (results, *results["tests"])} == {"text"}
