"""hand_in() in JupyterLab: what it saves, and the link that it shows."""

import zipfile

import pytest
from playwright.sync_api import expect

from ..teach.grading.handins import ATAN


@pytest.mark.sweep
def test_the_link_downloads_the_zip(lab):
    sheet = lab.root / "exercises" / "my sheet.ipynb"
    sheet.write_text(ATAN, encoding="utf-8")
    scratch = lab.root / lab._write_scratch(["from orbitlab import hand_in; hand_in(4)"])
    moved = scratch.rename(sheet.with_name(scratch.name))
    try:
        with lab.open_in_shared_page(f"exercises/{moved.name}") as notebook:
            link = notebook.run(0).locator("a[href*='/files/']")
            with notebook.page.expect_download() as download:
                link.click()
            assert download.value.suggested_filename == "handin.zip"
            assert "exercises/my sheet.ipynb" in zipfile.ZipFile(download.value.path()).namelist()
    finally:
        sheet.unlink()
        moved.unlink()


@pytest.mark.sweep
def test_unsaved_typing_in_any_open_sheet_is_handed_in(lab):
    def type_in_a_new_cell(text):
        notebook.command("notebook:insert-cell-below")
        notebook.command("notebook:enter-edit-mode")
        notebook.page.keyboard.insert_text(text)

    paths = ["exercises/02_seeing_motion.ipynb", "exercises/03_forces.ipynb"]
    blank = {path: (lab.root / path).read_bytes() for path in paths}
    try:
        with lab.open(paths[0]) as notebook:
            type_in_a_new_cell("in_another_tab = 1")
            notebook.command("docmanager:open", path=paths[1], factory="Notebook")
            notebook.wait_for_kernel()
            type_in_a_new_cell("in_this_tab = 1")
            type_in_a_new_cell("from orbitlab import hand_in; hand_in()")
            notebook.page.keyboard.press("Shift+Enter")
            expect(notebook.page.get_by_text("It is for sheet 03_forces.")).to_be_visible(timeout=30_000)
            expect(notebook.page.get_by_text("could not be saved")).to_have_count(0)
        made = zipfile.ZipFile(lab.root / "handin.zip")
        assert b"in_another_tab" in made.read(paths[0]) and b"in_this_tab" in made.read(paths[1])
    finally:
        for path, content in blank.items():
            (lab.root / path).write_bytes(content)
