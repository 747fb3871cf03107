"""A damaged handout gets a message, and changes nothing."""

import io
import shutil
import zipfile
from pathlib import Path

import pytest

from orbitlab.__main__ import main
from orbitlab_teach.building import handout
from tests.tools import Plan

from .building.small_course import write

CHECKS, LESSON, SHEET = "mine/checks.orbitlab", "mine/notebooks/03_coasting.ipynb", "mine/exercises/01_falling.ipynb"


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    """A handout, and a later one whose first lesson is corrected."""
    source, made = tmp_path_factory.mktemp("source"), []
    for change in [(), ("falling.md", "How long", "How much time")]:
        plan = Plan(write(source, *change))
        made.append(handout.Handouts(plan).for_the_term())
    return made


@pytest.fixture(params=["a first copy", "an update"])
def home(request, editions, tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    if request.param == "an update":
        start_with(editions[0])
    return tmp_path / "home"


def start_with(data):
    Path("../handout.zip").write_bytes(data)
    main(["--copy-only", "--handout", "../handout.zip"])


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_member(data, name, content):
    """With None for its content, the member is left out."""
    return handout.zipped({key: value for key, value in (members(data) | {name: content}).items() if value is not None})


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]


def with_bad_crc(data, name):
    return flipped(data, data.rindex(name.encode()) - 30)  # in the zip's directory, the CRC is 30 bytes before the name


def in_checks(damage, *args):
    return lambda data: with_member(data, CHECKS, damage(members(data)[CHECKS], *args))


DAMAGE = {
    "empty": lambda data: b"",
    "cut off": lambda data: data[: len(data) // 2],
    "no beginning": lambda data: data[len(data) // 2 :],
    "a web page": lambda data: b"<html>Please log in</html>",
    "a bad directory": lambda data: flipped(data, data.rindex(b"PK\1\2")),
    "a bad CRC in a late member": lambda data: with_bad_crc(data, SHEET),
    "bad compressed data": lambda data: flipped(data, data.index(SHEET.encode()) + len(SHEET)),
    "no checks": lambda data: with_member(data, CHECKS, None),
    "checks with a bad CRC": lambda data: with_bad_crc(data, CHECKS),
    "checks that are no zip": lambda data: with_member(data, CHECKS, b"text"),
    "checks with no list": in_checks(with_member, "course.json", None),
    "checks with a list cut off": in_checks(with_member, "course.json", b'{"format": 1, "na'),
    "checks with an empty list": in_checks(with_member, "course.json", b"{}"),
    "checks that lack an exercise": in_checks(with_member, "1.json", None),
    "checks with a damaged exercise": in_checks(with_bad_crc, "1.json"),
    "a missing lesson": lambda data: with_member(data, LESSON, None),
    "a missing sheet": lambda data: with_member(data, SHEET, None),
    "a sheet that is not text": lambda data: with_member(data, SHEET, b"\xff\xfe\x89"),
    "a sheet that is not JSON": lambda data: with_member(data, SHEET, b"Dear class"),
    "a sheet that is a list": lambda data: with_member(data, SHEET, b"[1]"),
    "a sheet with only cells": lambda data: with_member(data, SHEET, b'{"cells": []}'),
    "a cell with no source": lambda data: with_member(data, SHEET, members(data)[SHEET].replace(b'"source"', b'"s"')),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_handout_is_refused_and_changes_nothing(kind, editions, home):
    before = contents(home)
    with pytest.raises(SystemExit, match=r"damaged.*[Nn]othing was changed\. Download"):
        start_with(DAMAGE[kind](editions[1]))
    assert contents(home) == before
    start_with(editions[1])
    assert "How much time" in (home / "mine/my-work/notebooks/01_falling.ipynb").read_text()


def test_a_handout_that_was_only_partly_unzipped_changes_nothing(editions, home, monkeypatch):
    zipfile.ZipFile(io.BytesIO(with_member(editions[1], SHEET, None))).extractall(home)
    monkeypatch.chdir(home / "mine")
    before = contents(home)
    with pytest.raises(SystemExit, match=r"exercises/01_falling\.ipynb"):
        main(["--copy-only"])
    assert contents(home) == before


def test_a_copy_still_opens_once_its_originals_are_tidied_away(editions, tmp_path, monkeypatch, capsys):
    zipfile.ZipFile(io.BytesIO(editions[0])).extractall(tmp_path)
    monkeypatch.chdir(tmp_path / "mine")
    main(["--copy-only"])
    shutil.rmtree("notebooks")
    main(["--copy-only"])
    assert capsys.readouterr().out.endswith("(notebooks added: 0, updated: 0).\n")


def test_a_sound_handout_repairs_the_checks_of_a_copy(editions, home):
    start_with(editions[1])
    checks = home / "mine/my-work/checks.orbitlab"
    checks.write_bytes(with_member(checks.read_bytes(), "course.json", b"{"))
    start_with(editions[1])
    assert checks.read_bytes() == members(editions[1])[CHECKS]
