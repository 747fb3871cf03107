"""The course's physics in small parts, so that a mistake can be described by replacing one of them."""

from collections.abc import Iterable
from functools import partial
from math import atan2, cos, hypot, sin
from typing import Any

from ..units import G_SI

Pair = tuple[float, float]


class Physics:
    variant = 0  # which form of its mistake an exercise's own model should take

    def __init__(self, parts: dict[str, Any] | None = None, made: Iterable[str] = ()) -> None:
        """`parts` replace methods, and take this object first. `made` names the mistakes behind them."""
        self.made = set(made)
        self.memory: dict[Any, Pair] = {}
        for name, part in (parts or {}).items():
            setattr(self, name, partial(part, self) if callable(part) else part)

    def each(self, items: Iterable[Any]) -> list[Any]:
        return list(items)

    def offsets(self, a: Any, b: Any) -> Pair:
        return b.x - a.x, b.y - a.y

    def root(self, value: float) -> float:
        return value**0.5

    def distance(self, dx: float, dy: float) -> float:
        return self.root(hypot(dx, dy) ** 2)

    def angle(self, dx: float, dy: float) -> float:
        return atan2(dy, dx)

    def split(self, strength: float, angle: float) -> Pair:
        return strength * cos(angle), strength * sin(angle)

    def aim(self, strength: float, dx: float, dy: float) -> Pair:
        return self.split(strength, self.angle(dx, dy))

    def constant(self, G: float) -> float:
        return G

    def masses(self, own: float, other: float) -> float:
        return own * other

    def falloff(self, r: float) -> float:
        return r * r

    def attract(self, product: float, dx: float, dy: float) -> Pair:
        return self.aim(product / self.falloff(self.distance(dx, dy)), dx, dy)

    def force(self, a: Any, b: Any, G: float) -> Pair:
        return self.attract(self.constant(G) * self.masses(a.mass, b.mass), *self.offsets(a, b))

    def pullers(self, body: Any, bodies: list[Any]) -> list[Any]:
        return [other for other in bodies if other is not body]

    def total(self, forces: list[Pair], owner: str = "") -> Pair:
        return sum(x for x, _ in forces), sum(y for _, y in forces)

    def net_pull(self, body: Any, bodies: list[Any], G: float) -> Pair:
        pulls = [self.force(body, other, G) for other in self.each(self.pullers(body, bodies))]
        return self.total(pulls, body.name)

    def per_mass(self, force: float, mass: float) -> float:
        return force / mass

    def new_velocity(self, v: float, a: float, dt: float) -> float:
        return v + a * dt

    def new_position(self, x: float, v: float, dt: float) -> float:
        return x + v * dt

    def both(self, x_part: float, y_part: float) -> Pair:
        """The two rates that a pair of matching lines use."""
        return x_part, y_part

    def kick(self, body: Any, force: Pair, dt: float) -> None:
        fx, fy = self.both(*force)
        body.vx = self.new_velocity(body.vx, self.per_mass(fx, body.mass), dt)
        body.vy = self.new_velocity(body.vy, self.per_mass(fy, body.mass), dt)

    def move(self, body: Any, dt: float) -> None:
        vx, vy = self.both(body.vx, body.vy)
        body.x, body.y = self.new_position(body.x, vx, dt), self.new_position(body.y, vy, dt)

    def update_velocity(self, body: Any, bodies: list[Any], dt: float, G: float) -> None:
        self.kick(body, self.net_pull(body, bodies, G), dt)

    def advance(self, bodies: list[Any], forces: list[Pair], dt: float) -> None:
        for body, force in zip(bodies, forces, strict=True):
            self.kick(body, force, dt)
            self.move(body, dt)

    def step(self, bodies: list[Any], dt: float, G: float) -> None:
        self.advance(bodies, [self.net_pull(body, bodies, G) for body in bodies], dt)

    def kilo(self) -> float:
        return 1000

    def length_power(self, power: int) -> int:
        return power

    def time_power(self, power: int) -> int:
        return power

    def convert(self, si: float, meters: float, seconds: float, lengths: int, times: int) -> float:
        """An SI quantity of so many lengths over so many times, in units of these sizes."""
        return si / meters ** self.length_power(lengths) * seconds ** self.time_power(times)

    def g_in(self, meters: float, seconds: float) -> float:
        return self.convert(G_SI, meters, seconds, 3, 2)
