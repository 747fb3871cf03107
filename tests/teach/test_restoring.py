import json
import zipfile

import pytest

from orbitlab_teach.checks import logbook
from orbitlab_teach.editions import text_digest
from orbitlab_teach.places import LOGBOOK
from orbitlab_teach.restoring import restore

from .grading.handins import lay_out, zipped

SHEET = "exercises/01_a.ipynb"


def notebook(code, outputs=()):
    """As built, its code is `blank`."""
    built = text_digest({"cells": [{"source": "blank"}]})
    cells = [{"cell_type": "code", "source": code, "outputs": list(outputs)}]
    return json.dumps({"cells": cells, "metadata": {"orbitlab": {"generated": built}}})


@pytest.fixture
def zip_(tmp_path):
    files = {"handin.json": "{}", SHEET: notebook("mine"), ".rest/notebooks/é.csv": "1,2"}
    return lay_out(tmp_path, {"handin.zip": zipped(files)}) / "handin.zip"


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.*")}


@pytest.mark.parametrize("is_unzipped", [False, True])
def test_work_replaces_a_blank_notebook(tmp_path, zip_, is_unzipped):
    copy = lay_out(tmp_path / "copy", {SHEET: notebook("blank")})
    zipfile.ZipFile(zip_).extractall(tmp_path / "handin")
    restore(tmp_path / "handin" if is_unzipped else zip_, copy)
    assert files_in(copy) == {SHEET: notebook("mine"), "notebooks/é.csv": "1,2"}


def test_other_work_is_kept_and_restoring_twice_adds_nothing(tmp_path, zip_):
    before = {SHEET: notebook("newer"), "notebooks/é.csv": "3,4"}
    copy = lay_out(tmp_path / "copy", before)
    assert "The zip's is 01_a_restored.ipynb." in " ".join(restore(zip_, copy))
    assert restore(zip_, copy) == ["All of that work is here already."]
    beside = {"exercises/01_a_restored.ipynb": notebook("mine"), "notebooks/é_restored.csv": "1,2"}
    assert files_in(copy) == before | beside


def test_a_backups_picks_and_sketches_come_back_and_replace_no_later_pick(tmp_path):
    def lines(*picks):
        return "".join(json.dumps({"kind": "pick", "name": name, "choice": choice}) + "\n" for name, choice in picks)

    sketch = json.dumps({"kind": "sketch", "name": "puck", "drawing": "1.0,2.0 3.0,4.0"})
    backup = {"handin.json": "{}", f".rest/{LOGBOOK}": lines("aX", "aY", "bX") + sketch}
    lay_out(tmp_path, {"backup.zip": zipped(backup)})
    copy = lay_out(tmp_path / "copy", {"notebooks/a.txt": "", LOGBOOK: lines("aX", "aY", "aX")})
    assert restore(tmp_path / "backup.zip", copy) == ["Restored your picks and sketches."]
    assert restore(tmp_path / "backup.zip", copy) == ["All of that work is here already."]
    assert logbook.picks(copy) == {"a": "X", "b": "X"} and logbook.first_sketches(copy) == {"puck": "1.0,2.0 3.0,4.0"}


def test_nothing_is_written_outside_the_copy(tmp_path):
    files = {"handin.json": "{}", "../out.txt": "x", ".rest/../../out.txt": "x", "/out.txt": "x", "a.txt": "x"}
    lay_out(tmp_path, {"handin.zip": zipped(files)})
    restore(tmp_path / "handin.zip", tmp_path / "one/copy")
    assert not [path for path in tmp_path.rglob("out.txt") if not path.is_relative_to(tmp_path / "one/copy")]
    assert (tmp_path / "one/copy/a.txt").is_file()


@pytest.mark.parametrize("spoil", [lambda data: data[:-40], lambda _: zipped({SHEET: "{}"}), lambda _: b"{}"])
def test_any_other_file_is_refused_and_changes_nothing(tmp_path, zip_, spoil):
    zip_.write_bytes(spoil(zip_.read_bytes()))
    with pytest.raises(ValueError, match="not a handin.zip"):
        restore(zip_, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()
