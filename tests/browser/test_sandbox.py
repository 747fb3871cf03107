from ast import literal_eval
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

NOT_ADDED = "Saved slow.csv, without what you have typed in the boxes. To keep that, press Add and save again."


def test_place_drag_merge_undo_save_and_load(lab):
    with lab.scratch_in_shared_page("from orbitlab import *\nbox = sandbox()") as notebook:
        page, cell = notebook.page, notebook.run(0)
        picture, status = cell.locator(".picture"), cell.locator(".widget-html").get_by_role("status")
        cell.locator(".picture[data-frame]").wait_for()
        picture.hover()
        page.keyboard.press("p")
        expect(cell.get_by_label("Play", exact=True)).to_be_visible()
        cell.get_by_label("Frame", exact=True).fill("0")

        cell.locator(".widget-readout").fill("0.4")
        cell.locator(".widget-readout").press("Enter")
        expect(picture).not_to_have_attribute("data-version", "1")
        assert notebook.ask("round(box.film.options.zoom, 2)") == "0.4"
        expect(picture).to_have_attribute("data-version", notebook.ask("box.player.versions"))
        corner = cell.locator("canvas").bounding_box()
        page.mouse.move(corner["x"] + 760, corner["y"] + 225)
        page.mouse.down()
        page.mouse.move(corner["x"] + 760, corner["y"] + 213, steps=12)
        page.mouse.up()
        expect(status).to_contain_text("Added Body 3")
        assert notebook.ask("round(box.system[2].vy, 1)") == "1.9"
        assert notebook.ask("bool(abs(simulate(box.system, 3500).positions[:, 2]).max() < 1500)") == "True"

        # The keyboard alone: a body that touches A.
        for field, text in {"name": "<b>$", "x": "20", "y": "100"}.items():
            cell.get_by_label(field, exact=True).fill(text)
        cell.get_by_role("button", name="Add").press("Enter")
        expect(status).to_have_text("Added <b>$.")
        expect(picture).to_have_attribute("data-version", notebook.ask("box.player.versions"))
        cell.get_by_label("Step forward").press("Enter")
        expect(picture).to_have_attribute("data-frame", "1")
        assert notebook.ask("[b.mass for b in box.system]") == "[44.0, 40.0, 4.0]"
        cell.get_by_role("button", name="Undo").press("Enter")
        expect(status).to_contain_text("Went back")
        built = notebook.ask("list(box.system)")
        assert notebook.ask("[b.mass for b in box.system]") == "[40.0, 40.0, 4.0]"

        cell.get_by_role("button", name="Save").click()
        expect(status).to_have_text("Saved my_system.csv.")
        cell.get_by_label("Preset").select_option("figure eight")
        expect(status).to_contain_text("Opened")
        assert notebook.ask("list(box.system)") != built
        version = picture.get_attribute("data-version")
        cell.get_by_role("button", name="Load").click()
        expect(picture).not_to_have_attribute("data-version", version)
        assert notebook.ask("list(box.system)") == built
        assert notebook.kernel_seconds(1) <= 0.03 and notebook.errors == []

        for _ in range(2):  # running its cell again loses nothing
            notebook.run(0)
        expect(status).to_contain_text("Undo brings back what you built")
        cell.get_by_role("button", name="Undo").click()
        notebook.expect("'Body 3' in box.system", "True")


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.scratch_in_shared_page("from orbitlab import *\nbox = sandbox()", reduced_motion="reduce") as opened:
        yield opened
        assert opened.errors == []


class Screen:
    def __init__(self, notebook):
        self.notebook, self.cell = notebook, notebook.run(0)
        self.cell.locator(".picture[data-frame]").wait_for()

    def box(self, label):
        return self.cell.get_by_label(label, exact=True)

    def type(self, **texts):
        for label, text in texts.items():
            self.box(label).click()
            self.notebook.page.keyboard.press("Control+a")
            self.notebook.page.keyboard.type(text)

    def press(self, button):
        self.cell.get_by_role("button", name=button, exact=True).click()
        self.notebook.settle()

    def choose(self, menu, entry):
        self.cell.get_by_label(menu).select_option(entry)
        self.notebook.settle()

    def play(self, frames):
        self.press("Play")
        self.notebook.reach(self.cell, frames)


@pytest.fixture
def screen(notebook):
    return Screen(notebook)


@pytest.mark.sweep
def test_change_applies_a_typed_value_that_equals_the_old_text(notebook, screen):
    screen.choose("Body", "A")
    screen.play(20)
    expect(screen.box("vy")).to_have_value("0")
    screen.type(vy="0")
    screen.press("Change")
    assert notebook.ask("box.film.start.t > 15, box.film.start.system()['A'].vy") == "(True, 0.0)"


@pytest.mark.sweep
@pytest.mark.parametrize(("button", "said"), [("Add", "Added Slowpoke."), ("Save", NOT_ADDED)])
def test_a_button_takes_all_that_was_typed_while_the_kernel_was_busy(notebook, screen, button, said):
    with notebook.kept_busy():
        screen.type(name="Slowpoke", mass="125", x="345", file="slow.csv")
        screen.cell.get_by_role("button", name=button, exact=True).click()
    expect(screen.cell.locator(".widget-html").get_by_role("status")).to_have_text(said)
    if button == "Add":
        notebook.settle()
        assert notebook.ask("box.system[2].mass, box.system[2].x, box.boxes.typed_in") == "(125.0, 345.0, set())"


@pytest.mark.sweep
def test_the_boxes_follow_a_pause_an_undo_and_a_load(notebook, screen):
    screen.choose("Body", "A")
    screen.type(file="boxes.csv")
    screen.press("Save")
    screen.play(10)
    screen.press("Pause")
    expect(screen.box("x")).to_have_value(notebook.ask("format(box.system['A'].x, '.6g')").strip("'"))
    assert screen.box("x").input_value() != "0"
    screen.type(mass="99")
    screen.press("Change")
    screen.press("Undo")
    expect(screen.box("mass")).to_have_value("40")
    screen.type(mass="99")
    screen.press("Change")
    screen.press("Load")
    expect(screen.box("name")).to_have_value("")
    expect(screen.box("mass")).to_have_value("4")


@pytest.mark.sweep
def test_a_merged_body_leaves_the_lists(screen):
    screen.type(name="Doomed", x="60", y="100", vx="-6")
    screen.press("Add")
    screen.choose("Body", "Doomed")
    screen.play(1)
    expect(screen.cell.locator("option", has_text="Doomed")).to_have_count(0)
    expect(screen.box("name")).to_have_value("")


@pytest.mark.sweep
def test_the_disks_of_a_preset_merge(notebook, screen):
    screen.choose("Preset", "figure eight")
    first, second, _ = literal_eval(notebook.ask("box.system.names"))
    screen.choose("Body", first)
    x, y = literal_eval(notebook.ask(f"box.system[{second!r}].x + 0.02, box.system[{second!r}].y"))
    screen.type(x=str(x), y=str(y))
    screen.press("Change")
    screen.press("Step forward")
    assert notebook.ask("len(box.system)") == "2"


@pytest.mark.sweep
def test_load_brings_back_the_view_and_the_pace(notebook, screen):
    screen.choose("Preset", "trojans")
    screen.choose("Follow", "Planet")
    screen.press("Step forward")
    screen.type(file="view.csv")
    screen.press("Save")
    view = notebook.ask("box.system.view")
    screen.choose("Preset", "figure eight")
    screen.press("Load")
    assert notebook.ask(f"box.system.view == {view.replace('np.float64', '')}") == "True"
    expect(screen.cell.get_by_label("Follow").locator("option:checked")).to_have_text("Planet")


@pytest.mark.sweep
def test_export_shows_what_is_on_the_screen_even_once_the_followed_body_is_renamed_or_deleted(notebook, screen):
    def exported_like_the_screen():
        assert notebook.ask("export(box.system, 'built.png', frames=2)") == "None"
        with Image.open(notebook.lab.root / "built.png") as movie:
            exported = np.asarray(movie.convert("RGB"))
        address = screen.cell.locator("canvas").evaluate("canvas => canvas.toDataURL()")
        painted = np.asarray(Image.open(BytesIO(b64decode(address.split(",")[1]))))
        bodies = literal_eval(
            notebook.ask("box.film.scene.panels[0].pixels(box.film.scene.camera.frames(0, 0)[0][0]).tolist()")
        )
        return all(image[449 - int(y), int(x), :3].max() > 120 for x, y in bodies for image in (exported, painted))

    screen.type(name="Far", x="2000", y="600")
    screen.press("Add")
    screen.press("Show all")
    assert exported_like_the_screen()
    screen.cell.locator(".widget-readout").fill("0.3")
    screen.cell.locator(".widget-readout").press("Enter")
    screen.choose("Follow", "Far")
    screen.choose("Body", "Far")
    screen.type(name="Away")
    screen.press("Change")
    assert notebook.ask("box.system.view['follow']") == "'Away'" and exported_like_the_screen()
    screen.press("Delete")
    assert exported_like_the_screen()


@pytest.mark.sweep
def test_the_picture_and_all_of_its_controls_fit_a_720_pixel_screen(lab):
    with lab.scratch("from orbitlab import *\nbox = sandbox()", viewport={"width": 1280, "height": 720}) as notebook:
        screen = Screen(notebook)
        room = notebook.page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
        player = screen.cell.locator(".orbitlab-player")
        notebook.settle()
        assert player.bounding_box()["height"] <= room
        screen.type(name="A body with a name that goes on and on", x="200")
        screen.press("Add")
        screen.choose("Follow", "A body with a name that goes on and on")
        assert player.bounding_box()["height"] <= room
        canvas = screen.cell.locator("canvas").bounding_box()
        notebook.expect("box.film.size", f"({canvas['width']:.0f}, {canvas['height']:.0f})")  # so labels are full size
