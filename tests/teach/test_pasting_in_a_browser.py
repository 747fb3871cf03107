"""An author pastes a picture into a lesson's source."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from ..browser import lab as jupyterlab
from .building.small_course import write

COPY_A_PICTURE = """async () => {
    const canvas = new OffscreenCanvas(120, 80);
    const pen = canvas.getContext('2d');
    pen.fillStyle = 'red';
    pen.fillRect(0, 0, 120, 80);
    await navigator.clipboard.write([new ClipboardItem({'image/png': await canvas.convertToBlob()})]);
}"""


@pytest.mark.sweep
@pytest.mark.slow
@pytest.mark.skipif(not jupyterlab.chromium(), reason="Chromium is not on PATH")
def test_a_pasted_picture_outlasts_a_second_save_and_a_reopening(tmp_path):
    source = write(tmp_path / "mine") / "course"
    with jupyterlab.start(tmp_path, arguments=["edit", "mine"]) as lab:
        page = lab.browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        page.goto(f"{lab.url}/?token={lab.token}")
        page.wait_for_selector(".jp-Launcher", timeout=90_000)
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        page.locator(".jp-DirListing-item", has_text="falling.md").click(button="right")
        page.get_by_text("Open With").click()
        page.get_by_role("menuitem", name="Notebook", exact=True).click()
        notebook = jupyterlab.Notebook(lab, page)
        page.locator(".jp-Dialog .jp-mod-accept").click()
        notebook.wait_for_kernel()

        notebook.cell(0).get_by_text("How long does it take?").last.dblclick()
        notebook.cell(0).locator(".cm-line").last.click()
        page.keyboard.press("End")
        page.keyboard.type("\n\n")
        page.evaluate(COPY_A_PICTURE)
        page.keyboard.press("Control+v")
        expect(notebook.cell(0)).to_contain_text("attachment:")
        notebook.command("docmanager:save")
        page.keyboard.type(" A red stone.")
        notebook.command("docmanager:save")
        (picture,) = source.glob("files/*")
        assert Image.open(picture).convert("RGB").getcolors() == [(120 * 80, (255, 0, 0))]
        saved = (source / "falling.md").read_text()
        assert f"](files/{picture.name}) A red stone." in saved and "attachment" not in saved

        page.reload()
        notebook.wait_for_kernel()
        expect(notebook.cell(0).locator("img[src*='files/']")).to_have_js_property("naturalWidth", 120)
        notebook.cell(0).click()
        notebook.command("docmanager:save")
        assert (source / "falling.md").read_text() == saved and list(source.glob("files/*")) == [picture]
