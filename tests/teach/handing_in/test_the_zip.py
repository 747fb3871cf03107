"""What hand_in() puts in its zip, and what students are told."""

import json
import shutil
import sys
from types import ModuleType, SimpleNamespace

import pytest

from orbitlab import hand_in
from orbitlab_teach import saving
from orbitlab_teach.checks.beliefs import NOTICE
from orbitlab_teach.places import HANDOUT, KEY, LOGBOOK
from tests.tools import Plan, build

from ..building import small_course
from ..grading.handins import lay_out
from .copies import ON, Copy, beliefs_in, contents

LINE = "100.0,200.0 400.0,275.0"


def test_the_zip_holds_the_worked_sheets_under_their_own_paths_and_lists_them(off, tmp_path):
    copy = off.copy(tmp_path)
    first, second = copy.work(1), copy.work(2)
    (tmp_path / "exercises/01_falling.ipynb").rename(tmp_path / "exercises/my own.ipynb")
    elsewhere = {"exercises/02_rising_new.ipynb": second, "midterm/paper.ipynb": first}
    lay_out(tmp_path, elsewhere | {"solutions/01_falling.ipynb": first, ".ipynb_checkpoints/a.ipynb": first})
    copy.add_cell("notebooks/01_falling.ipynb", "def fall_time(height, g): ...")
    copy.add_cell("exercises/03_coasting.ipynb", "from orbitlab import hand_in\nhand_in()")
    receipt = copy.hand_in(2)
    files = contents(receipt.path.read_bytes())
    sheets = {"exercises/my own.ipynb", "exercises/02_rising.ipynb", *elsewhere}
    assert files.keys() == {"handin.json", *sheets}
    assert json.loads(files["exercises/my own.ipynb"]) == json.loads(first)
    assert all(text in repr(receipt) for text in [*sheets, str(tmp_path / "handin.zip"), "last saved", "sheet 02_"])


@pytest.mark.parametrize(
    ("worked", "named", "message"),
    [([], [], "no sheet in your copy"), ([1], [2], "02_rising has no saved work"), ([1], ["faling"], "Did you mean")],
)
def test_no_zip_is_made_for_a_sheet_with_no_saved_work(off, tmp_path, worked, named, message):
    copy = off.copy(tmp_path)
    for number in worked:
        copy.work(number)
    with pytest.raises(ValueError, match=message):
        copy.hand_in(*named)
    assert not (tmp_path / "handin.zip").exists()


def test_a_damaged_notebook_is_named_and_stops_no_other(off, tmp_path):
    copy = off.copy(tmp_path)
    lay_out(tmp_path, {"exercises/a&b.ipynb": copy.work(1)[:300]})
    receipt = copy.hand_in()
    assert "exercises/a&amp;b.ipynb is left out. It is a damaged notebook" in receipt._repr_html_()
    assert [each.path for each in receipt.work] == ["exercises/01_falling.ipynb"]


@pytest.mark.parametrize("is_saved", [True, False])
def test_the_notebook_is_saved_first_and_a_failure_to_save_is_told(off, tmp_path, monkeypatch, is_saved):
    def run_in_the_page(output, **_):
        if is_saved:
            copy.add_cell(path, f"typed_just_now = {output!r}")
        return SimpleNamespace(update=lambda *_, **__: None)

    copy, path = off.copy(tmp_path), "exercises/01_falling.ipynb"
    copy.work(1)
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / path))
    monkeypatch.setattr(saving, "in_notebook", lambda: True)
    monkeypatch.setattr(saving, "SAVE_SECONDS", 0)
    monkeypatch.setattr("IPython.display.display", run_in_the_page)
    receipt = copy.hand_in()
    assert (b"typed_just_now" in contents(receipt.path.read_bytes())[path]) == is_saved
    assert ("could not be saved" in repr(receipt)) != is_saved


def test_by_default_no_pick_or_sketch_is_in_the_zip_by_any_route(off, tmp_path):
    def save_a_pick(notebook):
        notebook["metadata"]["widgets"] = {"picks": "MY PICK"}
        for cell in notebook["cells"]:
            if "predict(" in "".join(cell["source"]):
                cell["outputs"] = [{"output_type": "display_data", "data": {"text/html": "MY PICK"}, "metadata": {}}]

    copy = off.copy(tmp_path)
    copy.note("The heavy one.", (LINE, []), "wrong")
    copy.work(2)
    for path in ("notebooks/01_falling.ipynb", "exercises/02_rising.ipynb"):
        assert copy.edit(path, save_a_pick).count(b"MY PICK") == 2
    everything = b"".join(contents(copy.zip()).values()).decode()
    assert [text for text in ("MY PICK", "heavy one", LINE, "fall_speed", "beliefs") if text in everything] == []
    assert not any("collects first tries" in text or "hand_in" in text for text in off.files.values())


def test_the_notice_is_in_just_the_notebooks_where_something_is_noted(on):
    told = {path for path, text in on.files.items() if NOTICE in text}
    assert told == {"notebooks/01_falling.ipynb", "notebooks/02_rising.ipynb", "exercises/02_rising.ipynb"}
    assert 'hand_in(\\"coasting\\")' in on.files["exercises/03_coasting.ipynb"]


@pytest.mark.parametrize(
    ("before", "after"),
    [('collect_beliefs = "no"\n', ""), ("collect_belief = true\n", ""), ("", "[see]\n" + ON), ("", ON)],
)
def test_a_slip_in_the_setting_stops_the_build(tmp_path, before, after):
    small_course.write(tmp_path, "course.toml", small_course.SETTINGS, before + small_course.SETTINGS + after)
    with pytest.raises(ValueError, match=r"course.toml.*collect_beliefs(, above the first line| = true, or false)"):
        Plan(tmp_path)


def test_only_first_tries_are_sent_and_running_a_blank_step_is_no_try(on, tmp_path):
    copy = on.copy(tmp_path)
    mention = {"cell_type": "markdown", "source": 'Try `predict("stones")`.', "metadata": {}}
    copy.edit("notebooks/03_coasting.ipynb", lambda notebook: notebook["cells"].append(mention))
    copy.note("The heavy one.", (LINE, ["it veered"]), "not attempted")
    copy.note("Both.", ("1.0,2.0 3.0,4.0", []), "error")
    copy.note(verdict="right")
    with open(tmp_path / LOGBOOK, "a", encoding="utf-8") as file:
        file.write('{"kind": "pick"}\n{"kind": "sketch", "name": [], "told": true}\n{"kind": "ver\n')
    copy.work(1)
    sent = beliefs_in(copy.zip())
    assert sent.pop("copy") == beliefs_in(copy.zip())["copy"] != ""
    assert sent == {
        "picks": {"stones": "The heavy one."},
        "drawings": {"puck": LINE},
        "nearest": {"puck": "it veered"},
        "verdicts": {"fall_speed": "error"},
    }
    assert "picks: 1, sketches: 1, verdicts on steps: 1" in repr(copy.hand_in())


def test_what_was_noted_without_the_notice_is_never_sent(off, on, tmp_path):
    copy = off.copy(tmp_path)
    copy.note(pick="The heavy one.")
    on.copy(tmp_path)
    kept = {"notebooks/02_rising.ipynb": off.files["notebooks/02_rising.ipynb"]}
    lay_out(tmp_path, kept | {"notebooks/02_rising_new.ipynb": on.files["notebooks/02_rising.ipynb"]})
    copy.note("Both.", (LINE, []), "wrong")
    copy.work(1)
    sent = beliefs_in(copy.zip())
    assert (sent["picks"], sent["drawings"], sent["verdicts"]) == ({}, {}, {"fall_speed": "wrong"})
    lay_out(tmp_path, {KEY: off.files[KEY]})
    assert beliefs_in(copy.zip()) is None


def test_a_logbook_that_was_cut_short_stops_no_zip(on, tmp_path):
    copy = on.copy(tmp_path)
    copy.note(pick="Both.")
    with open(tmp_path / LOGBOOK, "a", encoding="utf-8") as file:
        file.write('{"kind": "ver')
    copy.work(1)
    assert beliefs_in(copy.zip())["picks"] == {"stones": "Both."}


@pytest.mark.slow
@pytest.mark.sweep
def test_a_handout_carries_the_setting_and_the_notice(tmp_path):
    build(small_course.write(tmp_path, "course.toml", "name =", f"{ON}name ="))
    copy = Copy(lay_out(tmp_path / "student", contents((tmp_path / HANDOUT).read_bytes())) / "mine")
    copy.note(pick="Both.")
    copy.work(1)
    assert beliefs_in(copy.zip())["picks"] == {"stones": "Both."}


def test_outside_a_copy_the_zip_holds_the_sheets_beside_the_notebook(on, tmp_path, monkeypatch):
    sheet = on.copy(tmp_path / "copy").work(1)
    monkeypatch.chdir(lay_out(tmp_path / "loose", {"mine.ipynb": sheet, KEY: on.files[KEY]}))
    assert contents(hand_in().path.read_bytes()).keys() == {"handin.json", "mine.ipynb"}
    (tmp_path / "loose" / KEY).unlink()
    with pytest.raises(ValueError, match="mine.ipynb is left out. It is not a sheet of this course"):
        hand_in()


def test_on_colab_the_open_sheet_is_zipped_and_downloaded(on, tmp_path, monkeypatch):
    reply, downloads = {"ipynb": json.loads(on.copy(tmp_path / "copy").work(2))}, []
    shutil.rmtree(tmp_path / "copy")
    monkeypatch.chdir(lay_out(tmp_path / "content", {KEY: on.files[KEY]}))
    monkeypatch.setitem(sys.modules, "google.colab", ModuleType("google.colab"))
    monkeypatch.setitem(sys.modules, "google.colab._message", SimpleNamespace(blocking_request=lambda *_, **__: reply))
    monkeypatch.setitem(sys.modules, "google.colab.files", SimpleNamespace(download=downloads.append))
    receipt = hand_in("rising")
    assert downloads == [str(tmp_path / "content" / "handin.zip")]
    assert contents(receipt.path.read_bytes()).keys() == {"handin.json", "exercises/02_rising.ipynb"}
    assert "only this one is in it" in repr(receipt)
