"""A student's working copy, when the course changes under it."""

import json
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from orbitlab.__main__ import main
from orbitlab_teach.editions import edition, is_as_built, text_digest
from tests.teach.grading.handins import prose_of
from tests.tools import build, built_in, material

from .building.small_course import write


def text_of(path):
    return text_digest(json.loads(path.read_bytes()))


def edit(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook["cells"])
    path.write_text(json.dumps(notebook))
    return path.read_bytes()


def work(cells):
    cells[-1]["source"] = "My own note."


def merely_run(cells):
    next(cell for cell in cells if cell["cell_type"] == "code")["execution_count"] = 7
    cells.append({"cell_type": "code", "source": "", "outputs": [], "metadata": {}, "execution_count": None})


def test_a_copy_from_the_first_release_is_updated_and_no_work_is_touched(tmp_path, monkeypatch, capsys):
    copy = tmp_path / "orbitlab-course"
    with zipfile.ZipFile(Path(__file__).parents[1] / "course" / "released" / "0ea7a80.zip") as archive:
        archive.extractall(copy, [name for name in archive.namelist() if not name.startswith("solutions")])
    edit(copy / "notebooks/03_forces.ipynb", merely_run)
    (copy / "notebooks/06_units.ipynb").write_text("{damaged")
    shutil.copy(copy / "notebooks/04_atan2.ipynb", copy / "notebooks/04_atan2-Copy1.ipynb")
    edit(copy / "exercises/04_atan2.ipynb", work)
    theirs = ["notebooks/06_units.ipynb", "exercises/04_atan2.ipynb", "notebooks/04_atan2-Copy1.ipynb"]
    before = [(copy / path).read_bytes() for path in theirs]

    monkeypatch.chdir(tmp_path)
    main(["--copy-only"])
    assert [(copy / path).read_bytes() for path in theirs] == before
    for original in material().glob("[ne]*s/*.ipynb"):
        path = original.relative_to(material()).as_posix()
        placed = json.loads((copy / (path.replace(".ipynb", "_new.ipynb") if path in theirs else path)).read_bytes())
        assert is_as_built(placed) and edition(placed) == edition(json.loads(original.read_bytes()))
    new_sheet = copy / "exercises/04_atan2_new.ipynb"
    assert "orbitlab check 04_atan2_new.ipynb`" in new_sheet.read_text()
    assert prose_of(new_sheet, built_in().sheets["04_atan2"]) == ({"written": ""}, "", "")
    said = capsys.readouterr().out.splitlines()
    assert said[2:] == [
        "You have worked in exercises/04_atan2.ipynb, so it is kept. The new edition is 04_atan2_new.ipynb."
    ]

    edit(copy / "exercises/04_atan2_new.ipynb", work)
    edit(copy / "exercises/05_first_orbit.ipynb", work)
    main(["--copy-only"])
    assert capsys.readouterr().out.endswith("(notebooks added: 0, updated: 0).\n")


@pytest.mark.sample("unzipped")
@pytest.mark.slow
@pytest.mark.parametrize("way", ["unzipped over the old one", "given by name"])
def test_a_new_handout_brings_its_corrections_and_its_checks(way, built, tmp_path, monkeypatch):
    source, home = shutil.copytree(built, tmp_path / "source"), tmp_path / "home"
    home.mkdir()

    def hand_out(*change):
        build(write(source, *change))
        if way == "given by name":
            monkeypatch.chdir(home)
            main(["--copy-only", "--handout", str(source / "handout.zip")])
        else:
            shutil.unpack_archive(source / "handout.zip", home)
            monkeypatch.chdir(home / "mine")
            main(["--copy-only"])

    hand_out()
    copy = home / "mine" / "my-work"
    sheet, checks = edit(copy / "exercises/01_falling.ipynb", work), (copy / "checks.orbitlab").read_bytes()
    hand_out("falling.sheet.md", "points=3", "points=4")
    assert "(4 points)" in (copy / "exercises/01_falling_new.ipynb").read_text()
    assert (copy / "checks.orbitlab").read_bytes() != checks
    hand_out("course.toml", '"rising", "coasting"', '"coasting", "rising"')
    assert (copy / "exercises/01_falling.ipynb").read_bytes() == sheet
    assert sorted(path.stem for path in copy.glob("notebooks/*")) == [
        "00_welcome",
        "01_falling",
        "02_coasting",
        "03_rising",
    ]
    monkeypatch.chdir(copy / "notebooks")
    main(["--copy-only"])
    assert len(list(home.rglob("my-work"))) == 1 and not list(home.rglob("orbitlab-course"))


@pytest.mark.sweep
@pytest.mark.slow
def test_a_students_slips_with_handouts_undo_nothing(built, tmp_path, monkeypatch, capsys):
    source = shutil.copytree(built, tmp_path / "source")
    old = shutil.copy(source / "handout.zip", tmp_path / "old.zip")
    build(write(source, "course.toml", '"falling", "rising"', '"rising", "falling"'))
    monkeypatch.chdir(tmp_path)
    main(["--copy-only", "--handout", str(old)])
    edit(tmp_path / "mine/my-work/exercises/01_falling.ipynb", work)
    main(["--copy-only", "--handout", str(source / "handout.zip")])
    assert "exercises/01_falling.ipynb, so it is kept. The new edition is 02_falling.ipynb" in capsys.readouterr().out

    before = {path: path.read_bytes() for path in tmp_path.glob("mine/**/*.*")}
    main(["--copy-only", "--handout", str(old)])
    assert "older than your copy" in capsys.readouterr().out
    main(["--copy-only"])
    assert "my-work" in capsys.readouterr().out and not (tmp_path / "orbitlab-course").exists()
    (source / "checks.orbitlab").write_text("cut short")
    monkeypatch.chdir(tmp_path / "mine")
    with pytest.raises(SystemExit, match="damaged"):
        main(["--copy-only", "--handout", str(source)])
    assert {path: path.read_bytes() for path in tmp_path.glob("mine/**/*.*")} == before


def test_a_corrected_course_makes_a_wheel_of_another_version(tmp_path):
    for name in ("hatch_version.py", "orbitlab-key.json", "orbitlab/__init__.py", "notebooks/03_forces.ipynb"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(material() / name, tmp_path / name)
    version = runpy.run_path(tmp_path / "hatch_version.py")["version"]
    before = version()
    edit(tmp_path / "notebooks/03_forces.ipynb", work)
    assert version() != before and version().startswith("0.3.0.post")


@pytest.mark.slow
def test_the_hubs_command_works_in_a_cell(tmp_path):
    (command,) = re.findall(r"`(%run -m orbitlab [^`]*copy-only)`", (material() / "docs/instructors.md").read_text())
    subprocess.run([sys.executable, "-m", "IPython", "-c", command], cwd=tmp_path, check=True)
    assert (tmp_path / "orbitlab-course/notebooks/00_start_here.ipynb").is_file()


def test_a_file_that_is_no_handout_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="is not a handout"):
        main(["--copy-only", "--handout", __file__])
