import csv
from math import hypot
from pathlib import Path

import numpy as np
import pytest

from orbitlab import Body, System, animate, export, load, measure, sandbox, save, simulate, systems
from orbitlab.view.sandbox import drafts, editor
from orbitlab.view.sandbox.opening import preset
from orbitlab_player import cell


@pytest.fixture
def box(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return sandbox()


def press(box, button, **typed):
    for field, text in typed.items():
        box.boxes[field].value = text
    box.buttons[button].click()
    return box.status.value


def tell(box, **message):
    box.player._answer({"version": box.player.versions, "at": box.film.shown} | message)


def watch(box, frames):
    for frame in range(frames + 1):
        assert box.player.feed._frame(frame)
    tell(box, at=frames)


def drag(box, *pixels):
    phases = ["down", *["move"] * (len(pixels) - 1), "up"]
    for phase, (x, y) in zip(phases, [*pixels, pixels[-1]], strict=True):
        aim = box.aim
        tell(box, pointer=phase, x=x, y=y)
    return aim


def test_the_sandbox_moves_as_simulate_does_and_gives_what_is_on_screen(box):
    watch(box, 60)
    tell(box, at=50)
    expected = simulate(systems.binary_sandbox(), 50).positions[-1]
    np.testing.assert_allclose([(b.x, b.y) for b in box.system], expected, atol=1e-9)


def test_a_click_adds_the_typed_body_with_a_name_a_bright_color_and_a_radius(box):
    box.boxes["mass"].value, box.boxes["vy"].value = "7", "-1,5"
    drag(box, (625, 225))
    drag(box, (175, 225))
    first, second = box.system[2:]
    assert (first.mass, first.x, first.y, first.vy, first.radius) == pytest.approx((7, 260, 0, -1.5, 15))
    assert first.name != second.name and max(bytes.fromhex(first.color[1:])) == 255


def test_a_drag_aims_and_previews_the_path_that_is_then_flown(box):
    aim = drag(box, (700, 225), (700, 250), (700, 277))
    assert (box.system[2].vx, box.system[2].vy) == pytest.approx((0, 52 * 260 / 225 / 18))
    end = simulate(box.system, 300).final[2]
    assert aim.preview[-1] == pytest.approx(complex(end.x, end.y))


def test_add_takes_the_whole_text_of_a_box_whose_value_lags(box):
    box.boxes["x"].value = "3"
    tell(box, typed="x", text="345")
    press(box, "Add")
    assert box.system[2].x == 345


def test_clicking_a_body_selects_it_and_only_typed_boxes_are_changed(box):
    drag(box, (400, 312))
    assert (box.selection.value, len(box.system)) == ("A", 2)
    watch(box, 30)
    moved = box.system["A"].x
    press(box, "Change", mass="80", name="Big")
    assert (box.system["Big"].mass, box.system["Big"].x) == (80, moved)
    press(box, "Delete")
    assert box.system.names == ["B"]
    press(box, "Undo")
    press(box, "Undo")
    assert (box.system["A"].mass, box.system["A"].x) == (40, moved)


def test_bodies_within_30_merge_keeping_momentum(box):
    press(box, "Add", mass="10", x="29", y="100", vx="1")
    before = measure.momentum(box.system)
    watch(box, 2)
    assert [b.mass for b in box.system] == [50, 40] and "hit A" in box.film.now.caption
    assert measure.momentum(box.system) == pytest.approx(before, abs=1e-10)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"mass": ""}, "mass is missing"),
        ({"mass": "-3"}, "cannot be negative"),
        ({"vx": "fast"}, "not a number"),
        ({"x": "nan"}, "not a number"),
        ({"y": "1e999"}, "finite"),
        ({"vx": "1e200"}, "too large"),
        ({"mass": "1e300"}, "too large"),
        ({"radius": "1e200"}, "too large"),
        ({"x": "0", "y": "100"}, "are both at"),
    ],
)
@pytest.mark.parametrize("button", ["Add", "Change"])
def test_bad_typing_is_explained_and_loses_nothing(box, typed, words, button):
    box.selection.value = "B"
    before = repr(list(box.system))
    assert words in press(box, button, **{"x": "300"} | typed)
    assert repr(list(box.system)) == before
    watch(box, 5)


@pytest.mark.parametrize("name", ["<b>", "$x^", "A", "  "])
def test_any_name_and_a_zero_mass_are_fine(box, name):
    assert "<b>" not in press(box, "Add", name=name, mass="0")
    watch(box, 5)
    assert len(box.system) == 3 and box.player.note == ""


def test_save_says_when_a_typed_value_is_not_in_the_file(box):
    box.selection.value = box.system.names[0]
    assert "without what you have typed" in press(box, "Save", mass="250")


def test_save_asks_before_replacing_and_load_and_presets_can_be_undone(box, tmp_path):
    press(box, "Save")
    press(box, "Add")
    assert "exists already" in press(box, "Save")
    press(box, "Load")
    assert len(box.system) == 2
    box.preset.value = "trojans"
    assert "Planet" in box.system
    press(box, "Undo")
    press(box, "Undo")
    assert len(box.system) == 3
    box.file.value = "missing.csv"
    assert "no file" in press(box, "Load") and len(box.system) == 3


def test_every_preset_and_every_switch_works(box):
    for option in ("velocities", "forces", "distances", "center_of_mass"):
        box.view.widgets[option].value = True
    for name in systems.__all__:
        box.preset.value = name
        drag(box, (700, 60), (690, 80))
        watch(box, 4)
        assert "Added" in box.status.value and box.player.note == "", name


def test_show_all_brings_an_escaped_body_into_view(box):
    press(box, "Add", x="90000", y="-40000")
    press(box, "Show all")
    panel = box.film.scene.panels[0]
    assert panel.holds(panel.pixels(np.array([complex(b.x, b.y) for b in box.system]))).all()


def test_a_hard_moment_slows_the_clock_and_keeps_the_orbit():
    tight = [Body("a", 1, x=-1e-4, vy=-50), Body("b", 1, x=1e-4, vy=50), Body("far", 0, x=9, vy=0.4)]
    box = sandbox(System(tight, G=1, view={"duration": 300, "extent": 10, "center": (0, 0)}))
    watch(box, 5)
    a, b, _ = box.system
    assert box.film.now.slowed and 0 < box.film.now.t < 1
    assert hypot(a.x - b.x, a.y - b.y) == pytest.approx(2e-4, rel=1e-8)


@pytest.mark.sample(every=4)
@pytest.mark.parametrize("name", [name for name in systems.__all__ if name not in ("solar_system", "asteroid_belt")])
def test_the_radii_that_a_preset_is_given_leave_its_own_motion_alone(name):
    original, given = getattr(systems, name)(), preset(name)
    assert all(body.radius or not body.mass or original.softening for body in given)
    mergers = [[(e.absorbed, e.survivor) for e in animate(each).film.recording.events] for each in (original, given)]
    assert mergers[0] == mergers[1]


def test_a_system_of_ones_own_keeps_its_point_masses():
    assert [body.radius for body in sandbox(systems.figure_eight()).system] == [0, 0, 0]


def test_follow_passes_to_the_body_that_absorbs_the_followed_one(box):
    press(box, "Add", name="Small", mass="1", x="35", y="100", vx="-9")
    box.view.widgets["follow"].value = "Small"
    watch(box, 8)
    assert box.system.view["follow"] == box.view.widgets["follow"].value == "A"


@pytest.mark.parametrize("view", ["", "not JSON", "[1]", '{"extent": -1}'])
def test_a_saved_file_loads_anywhere_and_a_spoiled_view_is_chosen_afresh(box, tmp_path, view):
    press(box, "Save")
    assert repr(list(load("my_system.csv"))) == repr(list(box.system))
    rows = list(csv.reader((tmp_path / "my_system.csv").read_text(encoding="utf-8-sig").splitlines()))
    rows[1][-1] = view
    with open("my_system.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert "Opened 2 bodies" in press(box, "Load")


def test_changing_the_view_keeps_the_frames_to_go_back_to(box):
    watch(box, 60)
    then = box.film.draw(20)
    for zoom in (3, 1):
        box.view.widgets["zoom"].value = zoom
    assert (box.film.now.t, box.player.widget.version["rewind"]) == (60, False)
    assert box.film.draw(20) == then


def test_a_moon_can_be_thrown_when_zoomed_in_on_its_planet(box):
    box.view.widgets["follow"].value, box.view.widgets["zoom"].value = "A", 4
    drag(box, (600, 225), (600, 277))
    assert "velocity (0, 3.34) relative to A" in box.status.value
    assert (box.system[2].vx, box.system[2].vy) == pytest.approx((-2.5, 52 * 260 / 225 / 18))


def test_a_presets_unit_of_distance_survives_its_switch():
    box = sandbox(systems.four_planets())
    for ticked in (False, True):
        box.view.widgets["distances"].value = ticked
    assert box.film.options.distances == "km"


def test_after_add_change_acts_on_the_new_body(box):
    box.selection.value = "A"
    planet = repr(box.system["A"])
    press(box, "Add", name="Moon", mass="0.1", x="50", vy="3")
    press(box, "Change", vx="1")
    moon = box.system["Moon"]
    assert (repr(box.system["A"]), moon.mass, moon.vx, moon.vy) == (planet, 0.1, 1, 3)


@pytest.mark.parametrize("pixels", [[(700, 225)], [(700, 225), (700, 277)]])
def test_what_was_typed_for_a_placed_body_never_changes_the_one_that_was_selected(box, pixels):
    box.selection.value = "A"
    box.boxes["mass"].value = "0.1"
    drag(box, *pixels)
    assert "No body is selected" in press(box, "Change")
    drag(box, (100, 225))
    assert [body.mass for body in box.system] == [40, 40, 0.1, 0.1]


def colors_on_screen(box):
    box.film.panel_on_show()
    return dict(zip(box.system.names, box.film.scene.colors.tolist(), strict=True))


@pytest.mark.parametrize("way", ["deleted", "absorbed"])
def test_the_rest_keep_their_colors_when_a_body_goes(way, tmp_path):
    bodies = [Body("a", 1, vx=1, radius=1), Body("b", 2, x=3, radius=1), Body("c", 1, y=50), Body("d", 1, y=-50)]
    box = sandbox(System(bodies, G=0, view={"duration": 300, "extent": 60, "center": (0, 0)}))
    before = colors_on_screen(box)
    if way == "deleted":
        box.selection.value = "a"
        press(box, "Delete")
    else:
        watch(box, 4)
    del before["a"]
    assert colors_on_screen(box) == before and bodies[1].color is None
    save(box.system, tmp_path / "rest.csv")
    assert colors_on_screen(sandbox(load(tmp_path / "rest.csv"))) == before


def test_a_file_with_an_unknown_color_leaves_the_sandbox_as_it_was(box):
    save(System([Body("a", 1, color="sunny")]), "my_system.csv")
    assert "Nothing was changed. The color of a" in press(box, "Load")
    assert box.system.names == ["A", "B"]


def test_save_and_load_do_the_same_as_the_buttons(box, tmp_path):
    box.preset.value = "sun_and_planet"
    box.view.widgets["follow"].value, box.view.widgets["zoom"].value = "Planet", 4
    press(box, "Save")
    save(box.system, "mine.csv")
    assert (tmp_path / "mine.csv").read_bytes() == (tmp_path / "my_system.csv").read_bytes()
    shown = animate(load("mine.csv")).film.options
    assert (shown.follow, shown.zoom, shown.duration) == ("Planet", 4, 124)
    export(box.system, "screen.gif", frames=3)
    export(load("mine.csv"), "mine.gif", frames=3)
    assert (tmp_path / "mine.gif").read_bytes() == (tmp_path / "screen.gif").read_bytes()


def test_a_throw_can_be_undone_and_tried_again_with_the_typed_mass(box):
    box.boxes["mass"].value = "0"
    drag(box, (700, 225), (700, 277))
    press(box, "Undo")
    drag(box, (700, 225), (700, 260))
    assert [body.mass for body in box.system] == [40, 40, 0]


def test_typing_outlasts_the_merger_of_the_body_that_was_added_last(box):
    press(box, "Add", mass="1", x="35", y="100", vx="-9")
    box.boxes["mass"].value = "7"
    watch(box, 8)
    press(box, "Add")
    assert [body.mass for body in box.system] == [41, 40, 7]


def test_a_double_click_on_save_replaces_nothing(box, monkeypatch):
    monkeypatch.setattr(editor, "monotonic", iter([0, 0.2, 0.2]).__next__)
    press(box, "Save")
    press(box, "Add", name="Moon", x="500")
    press(box, "Save")
    assert "exists already" in press(box, "Save") and "Moon" not in load("my_system.csv")


def test_save_offers_to_replace_no_notebook_and_notices_a_body_that_was_not_added(box):
    Path("notes.ipynb").touch()
    box.file.value = "notes.ipynb"
    assert "end the name with .csv" in press(box, "Save")
    box.file.value, box.selection.value = "new.csv", ""
    assert "press Add and save again" in press(box, "Save", name="Moon")


def test_save_replaces_a_file_only_while_its_warning_is_on_show(box, monkeypatch):
    monkeypatch.setattr(editor, "DOUBLE_CLICK", -1)
    press(box, "Save")
    assert "exists already" in press(box, "Save")
    press(box, "Add", name="Moon", x="500")
    assert "exists already" in press(box, "Save") and "Moon" not in load("my_system.csv")
    assert "Saved" in press(box, "Save") and "Moon" in load("my_system.csv")


def test_undo_leads_back_to_what_was_built_before_the_kernel_restarted(tmp_path, monkeypatch):
    def in_a_new_kernel(cell_id):
        monkeypatch.setattr(editor, "_latest_in_cell", {})
        monkeypatch.setattr(cell.HostCell, "id", property(lambda _: cell_id, lambda *_: None), raising=False)
        return sandbox()

    monkeypatch.chdir(tmp_path)
    box = in_a_new_kernel("first")
    press(box, "Add", name="Moon", mass="3", y="90")
    press(box, "Add", name="A slip", y="-90")
    press(box, "Undo")
    built = repr(list(box.system))
    assert "nothing to undo" in press(in_a_new_kernel("another"), "Undo")
    box = in_a_new_kernel("first")
    assert len(box.system) == 2 and "Undo brings back" in box.status.value
    press(box, "Add", name="Stray", y="-90")
    box = in_a_new_kernel("first")
    assert "before the restart" in press(box, "Undo") and "Stray" in box.system
    press(box, "Undo")
    assert repr(list(box.system)) == built and box.system["Moon"].mass == 3


def test_undoing_uses_up_none_of_the_changes_that_were_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = drafts.Drafts("cell")
    for mass in range(1, 41):
        first.keep(System([Body("A", mass)], G=1, view={"extent": 9, "center": (1, 1)}))
    second, masses = drafts.Drafts("cell"), []
    while draft := second.take_earlier():
        second.keep(system := draft[0].system())
        masses.append(system["A"].mass)
    assert masses == list(range(40, 10, -1))
