"""Runs inside a notebook's kernel, and writes each player's films to files in place of showing it."""

from base64 import b64encode
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display

from orbitlab_player.feed import Feed
from orbitlab_player.film import Room
from orbitlab_player.player import Player, show_with

from ..checks.sketches.asking import SKETCH, SketchPlayer
from ..course_files import digest_of

RECORDED = "application/vnd.orbitlab.recorded+json"
ROOMS = {"wide": Room(800), "narrow": Room(360)}  # so that labels can be read on a phone
ENDLESS_FRAMES = 300
MOST_FILMS = 40

Stops = dict[str, list[Any]]  # for each of a cell's controls, the values to record


def record_into(folder: str, stops_by_cell: list[Stops]) -> None:
    """`stops_by_cell` has an entry for each cell that will be run, in order."""
    waiting = iter(stops_by_cell)
    stops: Stops = {}

    def before_cell(cell: Any) -> None:
        nonlocal stops
        if cell.store_history:  # and so not the code inside a magic such as %%capture
            stops = next(waiting)

    get_ipython().events.register("pre_run_cell", before_cell)
    show_with(lambda player: _record(player, Path(folder), stops))


def _record(player: Player, folder: Path, stops: Stops) -> None:
    if isinstance(player, SketchPlayer):
        _record_sketch(player, folder)
        return
    if player.film is None or player.not_attempted:
        print("Your answer would be drawn here.")
        return
    controls = player.sliders | {name: each for name, each in player.controls.items() if name not in player.sliders}
    wanted = stops or _usual_stops(player)
    if unknown := wanted.keys() - controls.keys():
        raise ValueError(f"There are stops for {', '.join(unknown)}, but no such slider.")
    wanted = {name: wanted[name] for name in controls if name in wanted}
    choices = [_describe_control(controls[name], values) for name, values in wanted.items()]
    settings = list(product(*wanted.values()))
    if len(settings) > MOST_FILMS:
        raise ValueError(f"These stops make {len(settings)} films, and the most is {MOST_FILMS}.")

    def move_to(setting: Iterable[Any]) -> None:
        for name, value in zip(wanted, setting, strict=True):
            controls[name].value = value
            if controls[name].value != value:
                raise ValueError(f"The stop {value} of {name} is beyond the slider's ends.")

    move_to(values[choice["first"]] for values, choice in zip(wanted.values(), choices, strict=True))
    if player.film is None:
        raise ValueError(player.note)
    poster, description = player.film.poster(), player.film.description
    films = []
    for setting in settings:
        move_to(setting)
        films.append(_films(player, folder))
    recorded = {"choices": choices, "films": films, "is_live": player.film.live}
    display(poster | {RECORDED: recorded, "text/plain": description}, raw=True)


def _record_sketch(player: SketchPlayer, folder: Path) -> None:
    """Its films are the start, the truth, and then each belief beside the truth."""
    film, truth, beliefs = player.film, player.sketch.truth, player.sketch.beliefs
    still = film.poster() | {"text/plain": film.description}
    film.shows_every_belief = True
    films = []
    for playing in [[], [truth], *([truth] if belief is truth else [truth, belief] for belief in beliefs)]:
        film.play(playing)
        films.append(_films(player, folder))
    recorded = {"choices": [{"values": list(range(len(films))), "first": 0}], "films": films}
    words = {"question": player.sketch.question, "beliefs": [belief[:3] for belief in beliefs]}
    display(still | {RECORDED: recorded}, raw=True, metadata={SKETCH: words})


def _usual_stops(player: Player) -> Stops:
    """Of the first slider: where it starts, and four places along it."""
    for name, slider in player.sliders.items():
        if isinstance(slider, widgets.IntSlider | widgets.FloatSlider):
            notches = round((slider.max - slider.min) / slider.step)
            places = [slider.min + slider.step * round(notches * k / 3) for k in range(4)]
            return {name: sorted({round(place, 9) for place in [slider.value, *places]})}
    return {}


def _describe_control(control: Any, values: list[Any]) -> dict[str, Any]:
    return {
        "label": control.description,
        "is_a_menu": isinstance(control, widgets.Dropdown),
        "values": [_shown(control, value) for value in values],
        "first": values.index(control.value) if control.value in values else 0,
    }


def _shown(control: Any, value: Any) -> bool | str:
    if value == "":  # a menu's choice of nothing, which may have a label
        labeled = [entry for entry in getattr(control, "options", ()) if isinstance(entry, tuple)]
        return next((label for label, option in labeled if option == ""), "")
    return value if isinstance(value, bool | str) else f"{value:g}"


def _films(player: Player, folder: Path) -> dict[str, dict[str, Any]]:
    """What the browser needs to know of the player's film, for each size of screen."""
    film = player.film
    found: dict[str, dict[str, Any]] = {}
    if film is None or player.feed is None:
        raise ValueError(player.note)
    for screen, room in ROOMS.items():
        has_changed = film.fit(room)
        if found and not has_changed:  # one film serves both
            break
        feed = player.feed if film.in_order else Feed(film)
        count, packet = feed.whole(film.frames or ENDLESS_FRAMES)
        name = digest_of(packet)
        # A script, since a page that is opened from a disk may not fetch any other kind of file.
        (folder / f"{name}.js").write_text(f'orbitlabFilms["{name}"]("{b64encode(packet).decode()}");\n')
        facts = {
            fact: getattr(film, fact)
            for fact in ("fps", "kind", "size", "width", "description", "repeat", "note", "pen")
        }
        found[screen] = facts | {"frames": count, "file": name}
    return found
