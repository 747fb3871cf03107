"""The link that hand_in() shows."""

import zipfile

import pytest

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
