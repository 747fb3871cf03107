"""The boxes that a body's numbers are typed in."""

from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets

from _orbitlab_base import validation
from _orbitlab_base.tables import number_reader

from ...body import Body

FIELDS = ("name", "mass", "radius", "x", "y", "vx", "vy")
NUMBERS = FIELDS[1:]
LARGEST = 1e45


class Box(widgets.Text):
    """Read its `text`. ipywidgets holds `value` back while the kernel is busy, so that a click can overtake it."""

    def __init__(self, value: str = "", **options: Any) -> None:
        super().__init__(value, **options)
        self.text = value
        self.observe(lambda change: self.hear(change.new), "value")

    def hear(self, text: str) -> None:
        self.text = text.strip()

    def show(self, text: str) -> None:
        self.value = self.text = text


class Boxes(dict[str, Box]):
    def __init__(self) -> None:
        super().__init__({field: Box(description=field) for field in FIELDS})
        self.typed_in: set[str] = set()  # since they were last filled
        for box in self.values():
            box.observe(lambda change: self.typed_in.add(change.owner.description), "value")

    def fill(self, body: Body, name: str, keep_typing: bool = False) -> None:
        kept = set(self.typed_in) if keep_typing else set()
        for field in self.keys() - kept:
            self[field].show(name if field == "name" else f"{getattr(body, field):.6g}")
        self.typed_in = kept

    def numbers(self, fields: Iterable[str]) -> dict[str, float]:
        texts = {field: self[field].text for field in fields}
        number = number_reader(list(texts.values()))
        values = {}
        for field, text in texts.items():
            values[field] = validation.number(number(text, f"The {field}"), f"The {field}")
            if abs(values[field]) > LARGEST:
                raise ValueError(f"The {field} is too large to compute with. Keep it under {LARGEST:g}.")
        return values
