"""sandbox(): build a system by hand while it runs."""

import colorsys
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from random import random
from statistics import median
from time import monotonic
from typing import Any

import ipywidgets as widgets
import numpy as np

from orbitlab_player.controls import offer, say
from orbitlab_player.player import Message, Player

from ... import systems
from ...body import Body
from ...system import System, as_system
from ...systems.storage import csv_path, save
from ..controls import CHECKBOXES, ViewControls
from ..drawing.panel import Panel
from ..options import Options, framed, heaviest
from .aiming import Aim, body_at, place_at
from .boxes import FIELDS, NUMBERS, Box, Boxes
from .drafts import Drafts
from .film import Instant, SandboxFilm
from .opening import MAX_BODIES, SIZE, load_for_sandbox, opened, preset, saved_view

MOST_LISTED = 200
DOUBLE_CLICK = 0.5  # seconds
HELP = (
    "Click the sky to add a body like the one in the boxes, or drag to aim it. Click a body to select it. "
    "To move the view, drag with Shift or with two fingers."
)

Action = Callable[[], str | None]  # returns what to say of it

_latest_in_cell: dict[str, "Sandbox"] = {}


def sandbox(system: System | None = None) -> "Sandbox":
    """Open the sandbox, on a copy of `system` if one is given. Its `.system` is whatever you have built."""
    box = Sandbox(systems.binary_sandbox() if system is None else system)
    if cell_id := box.player.cell.id:
        box.carry_on_in(cell_id)
        _latest_in_cell[cell_id] = box
    return box


def _row(*controls: Any) -> widgets.HBox:
    return widgets.HBox(controls, _dom_classes=["orbitlab-form"])


class Sandbox:
    def __init__(self, system: System) -> None:
        self.film = SandboxFilm(*opened(system))
        self.film.overlay = self._draw_selection_and_aim
        self.undo_stack: deque[tuple[Instant, Options]] = deque(maxlen=100)
        self.drafts: Drafts | None = None
        self.aim: Aim | None = None
        self.is_edited = False
        self.message = ""  # the one that is on show
        self.is_being_set = True  # while this code, and not the student, changes the controls
        rows = self._make_controls()
        self._match_the_picture()
        self._fill_boxes()
        self.player = Player(self.film, rows=rows)
        self.player.listener = self._on_message
        self.is_being_set = False

    @property
    def system(self) -> System:
        """A copy of the bodies as they are on the screen, with the view that shows them."""
        system = self.film.now.system()
        system.view = saved_view(self.film.now, self.film.options)
        return system

    def carry_on_in(self, cell_id: str) -> None:
        """Running a cell again opens a new sandbox, whose Undo leads back to what was built in those before."""
        if earlier := _latest_in_cell.get(cell_id):
            self.drafts = earlier.drafts
            self.undo_stack.extend(earlier.undo_stack)
            if earlier.is_edited:
                self.undo_stack.append((earlier.film.now, earlier.film.now.seen_with(earlier.film.options)))
        self.drafts = self.drafts or Drafts(cell_id)
        if self.undo_stack or self.drafts.earlier:
            self._say("This sandbox has started afresh. Undo brings back what you built here before.")

    def _say(self, message: str) -> None:
        self.message = message
        say(self.status, message)

    def _ipython_display_(self) -> None:
        self.player._ipython_display_()

    def _make_controls(self) -> list[Any]:
        def act(action: Action, *_: Any) -> None:
            if not self.is_being_set:
                self.player.cell.call(self._act, action)

        self.boxes = Boxes()
        self.warned_at = 0.0  # of a file that Save would replace
        self.file = Box("my_system.csv", description="file", layout={"width": "200px"})
        self.status = widgets.HTML()
        self.selection = widgets.Dropdown(description="Body")
        presets = [(name.replace("_", " "), name) for name in systems.__all__]
        self.preset = widgets.Dropdown(options=[("choose...", ""), *presets], description="Preset")
        actions: dict[str, Action] = {
            "Add": self._add,
            "Change": self._change,
            "Delete": self._delete,
            "Undo": self._undo,
            "Show all": self._show_all,
            "Save": self._save,
            "Load": lambda: self._open(load_for_sandbox(self.file.text)),
        }
        self.buttons = {label: widgets.Button(description=label) for label in actions}
        for label, action in actions.items():
            self.buttons[label].on_click(partial(act, action))
        self.selection.observe(partial(act, self._select), "value")
        self.preset.observe(partial(act, self._open_preset), "value")
        checkboxes = CHECKBOXES | {"center_of_mass": "Center of mass"}
        self.view = ViewControls(lambda changes: act(partial(self._restyle, **changes)), checkboxes)
        self._say(HELP)
        box, button = self.boxes, self.buttons
        *view, center_of_mass = self.view.row.children
        self.view.row.children = view  # with that checkbox too, it would need a second line
        return [
            _row(self.selection, box["name"], box["mass"], box["radius"], button["Undo"], button["Show all"]),
            _row(box["x"], box["y"], box["vx"], box["vy"], button["Add"], button["Change"], button["Delete"]),
            self.status,
            _row(self.preset, self.file, button["Save"], button["Load"], center_of_mass),
            self.view.row,
        ]

    def _on_message(self, message: Message) -> None:
        self.film.shown = self.player.shown
        if box := {**self.boxes, "file": self.file}.get(message.get("typed", "")):
            box.hear(message["text"])
        if message.get("typed") in FIELDS:  # which counts even if the text has come out the same
            self.boxes.typed_in.add(message["typed"])
        if "pointer" in message:
            self._act(partial(self._drag, message["pointer"], complex(message["x"], message["y"])), must_answer=True)
        elif "gesture" in message and self.film.scene:
            self._act(partial(self._restyle, **self.film.scene.moved(message["gesture"])), must_answer=True)
        elif "paused" in message and self.selection.value in self.film.now.members and not self.aim:
            self._act(partial(self._fill_boxes, keep_typing=True))
        elif self.film.now.members is not self.listed:
            self._act(lambda: None)  # which lists the bodies again, after a merger

    def _act(self, action: Action, must_answer: bool = False) -> None:
        """Do something, or else say why not. Every action checks before it changes anything."""
        start, options = self.film.start, self.film.options
        self.is_being_set = True
        try:
            self._list_bodies()
            if message := action():
                self._say(message)
        except (ValueError, TypeError, KeyError, OSError) as error:
            self._say(f"Nothing was changed. {error.args[0] if isinstance(error, KeyError) else error}")
        finally:
            self._match_the_picture()
            self.is_being_set = False
        if must_answer or self.film.start is not start or self.film.options is not options:
            self.player.announce(rewind=self.film.start is not start)

    def _commit(self, system: System, options: Options | None = None, t: float | None = None) -> None:
        """Go on from this system, and keep what was there for Undo."""
        now, old = self.film.now, self.film.now.seen_with(self.film.options)
        self.undo_stack.append((now, old))
        self._go_on_from(Instant.of(system, now.t if t is None else t), options or old)

    def _go_on_from(self, start: Instant, options: Options) -> None:
        self.film.begin(start, options)
        self.is_edited = True
        if self.drafts:
            self.drafts.keep(self.system)

    def _restyle(self, **changes: Any) -> None:
        self.film.restyle(replace(self.film.options, **changes))

    def _names_to_list(self, *wanted: str | None) -> list[str]:
        members = self.film.now.members
        names = members.names if len(members) <= MOST_LISTED else [members[i].name for i in heaviest(members)]
        return list(dict.fromkeys([*names, *(name for name in wanted if name and name in members)]))

    def _list_bodies(self, select: str | None = None) -> None:
        self.listed, chosen = self.film.now.members, select or self.selection.value
        offer(self.selection, self._names_to_list(chosen), chosen=chosen, blank="none")
        if chosen and not self.selection.value:
            self._fill_boxes(keep_typing=True)
            self._say(f"{chosen} is no longer there, so no body is selected.")

    def _match_the_picture(self) -> None:
        self._list_bodies()
        options = self.film.now.seen_with(self.film.options)
        self.view.show(options, self._names_to_list(options.follow, self.selection.value))

    def _fill_boxes(self, keep_typing: bool = False) -> None:
        """With the selected body or, if there is none, with a light one of a size that suits this system."""
        members, extent = self.film.now.members, self.film.options.extent
        if self.selection.value in members:
            self.boxes.fill(self.system[self.selection.value], self.selection.value, keep_typing)
            return
        radius = median([body.radius for body in members if body.radius] or [extent / 60])
        mass = float(f"{min([body.mass for body in members if body.mass] or [1]) / 10:.1g}")
        self.boxes.fill(Body("new", mass, x=float(f"{extent:.2g}"), radius=radius), "", keep_typing)

    def _select(self) -> str:
        self._fill_boxes()
        self._restyle()
        if not self.selection.value:
            return HELP
        return f"{self.selection.value} is selected. Edit its boxes and press Change, or drag from it to aim it."

    def _new_body(self, system: System, **placed: float) -> Body:
        name = self.boxes["name"].text
        if not name or name in system:
            name = next(n for k in count(len(system) + 1) if (n := f"Body {k}") not in system)
        values = self.boxes.numbers(field for field in NUMBERS if field not in placed) | placed
        values["radius"] = values["radius"] or self.film.options.extent / 200
        if len(system) >= MAX_BODIES:
            raise ValueError(f"The sandbox is full, at {MAX_BODIES:,} bodies.")
        color = bytes(round(255 * part) for part in colorsys.hsv_to_rgb(random(), 0.55, 1))
        return Body(name, **values, color=f"#{color.hex()}")

    def _add(self) -> str:
        system = self.system
        system.append(body := self._new_body(system))
        self._commit(system)
        self._list_bodies(body.name)
        self._fill_boxes()
        return f"Added {body.name}."

    def _selected(self, system: System) -> Body:
        if not self.selection.value:
            raise ValueError("No body is selected. Click one, or pick it from the list. (It may have merged.)")
        return system[self.selection.value]

    def _change(self) -> str:
        system = self.system
        body = self._selected(system)
        is_followed = body.name == system.view["follow"]
        # The body has moved on since its boxes were filled, so only those that were typed in are applied.
        edited = [field for field in NUMBERS if field in self.boxes.typed_in]
        for field, value in self.boxes.numbers(edited).items():
            setattr(body, field, value)
        body.name = self.boxes["name"].text or body.name
        if not edited and body.name == self.selection.value:
            raise ValueError("Type a new value in a box first.")
        self._commit(as_system(system), replace(self.film.options, follow=body.name) if is_followed else None)
        if {"x", "y"} & set(edited):
            self.film.trails.pop(body.name, None)
        self._list_bodies(body.name)
        self._fill_boxes()
        return f"Changed {body.name}."

    def _delete(self) -> str:
        system = self.system
        body = self._selected(system)
        if len(system) == 1:
            raise ValueError("The sandbox needs at least one body. Add another before you delete this one.")
        system.bodies = tuple(other for other in system if other is not body)
        self._commit(system)
        self._list_bodies()
        return f"Deleted {body.name}."

    def _undo(self) -> str:
        if self.undo_stack:
            before, said = self.undo_stack.pop(), "Went back to just before the last change."
        elif self.drafts and (draft := self.drafts.take_earlier()):
            before, said = draft, "Went back to what you built before the restart."
        else:
            raise ValueError("There is nothing to undo.")
        self._go_on_from(*before)
        self._clear_trails_and_refill(keep_typing=True)
        return said

    def _clear_trails_and_refill(self, keep_typing: bool = False) -> None:
        self.film.trails = {}
        self._list_bodies()
        self._fill_boxes(keep_typing)

    def _open_preset(self) -> str | None:
        name, self.preset.value = self.preset.value, ""
        return self._open(preset(name)) if name else None

    def _open(self, system: System) -> str:
        start, options = opened(system)
        self._commit(start.members, replace(options, light=self.film.options.light), t=0)
        self.selection.value = ""
        self._clear_trails_and_refill()
        return f"Opened {len(system):,} bodies. Undo brings back what was here."

    def _save(self) -> str:
        name = self.file.text
        warning = f"{name} exists already. Press Save again to replace it, or type another name."
        has_read_it = self.message == warning and monotonic() > self.warned_at + DOUBLE_CLICK
        if csv_path(name).is_file() and not has_read_it:
            self.warned_at = monotonic()
            return warning
        save(self.system, name)
        if button := self._button_for_typing():
            return (
                f"Saved {name}, without what you have typed in the boxes. To keep that, press {button} and save again."
            )
        return f"Saved {name}."

    def _button_for_typing(self) -> str:
        """What has yet to be pressed for the boxes' contents to count, if anything."""
        if "name" in self.boxes.typed_in and self.boxes["name"].text not in self.system:
            return "Add, or Change to rename," if self.selection.value else "Add"
        return "Change" if self.selection.value and self.boxes.typed_in else ""

    def _show_all(self) -> str:
        now = self.film.now
        options = framed(replace(self.film.options, extent=0, center=None), now.states[None, :, :2], SIZE)
        extent = options.extent if len(now.members) > 1 else self.film.options.extent
        self._restyle(extent=1.25 * extent, center=options.center, zoom=1, pan=(0, 0), follow=None)
        return "Every body is in view."

    def _drag(self, phase: str, pixel: complex) -> str | None:
        if phase == "down":
            self._press(pixel)
        if (aim := self.aim) is None:
            return None
        aim.point_at(pixel)
        body, velocity = aim.body, aim.velocity_in_words()
        if phase in ("down", "move"):
            aim.look_ahead()
            self.film.begin(self.film.now, self.film.options, hold=True)
            return f"{body.name}: {velocity}."

        self.aim, is_new = None, body.name not in self.film.now.members
        self.film.begin(self.film.now, self.film.options)
        if phase == "cancel":
            return HELP
        if aim.is_dragged or is_new:
            self._commit(aim.system)
        if is_new:
            self.selection.value = ""  # the boxes are kept for the next click, and no longer describe a body
            return f"Added {body.name}, with {velocity}."
        self._list_bodies(body.name)
        return self._select()

    def _press(self, pixel: complex) -> None:
        self.aim = None
        system, panel = self.system, self.film.panel_on_show()
        if (body := body_at(pixel, system, panel)) is None:
            place = place_at(pixel, system, panel)
            system.append(body := self._new_body(system, x=place.real, y=place.imag))
        self.aim = Aim(system, body, pressed=pixel, panel=panel)

    def _draw_selection_and_aim(self, panel: Panel, frame: int) -> None:
        members = self.film.staged[frame].members
        if self.selection.value in members and self.film.scene:
            i = members.names.index(self.selection.value)
            place = self.film.scene.camera.frames(frame, frame)[0][0, i]
            x, y = panel.pixels(np.array(place))
            panel.layer.ring((x, y), min(max(13, members[i].radius * panel.scale + 5), 1e6), alpha=0.8)
        if self.aim:
            self.aim.draw(panel)
