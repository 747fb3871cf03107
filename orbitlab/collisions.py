"""What happens when bodies touch."""

from collections.abc import Iterable
from math import cbrt, fsum

from .body import Body


def merge(*bodies: Body) -> Body:
    """One new body with the mass, momentum, center of mass and volume of these. The heaviest names it."""
    heaviest = min(bodies, key=lambda body: (-body.mass, -body.radius, body.name))
    mass = fsum(body.mass for body in bodies)
    shares = [body.mass / mass if mass else 1 / len(bodies) for body in bodies]
    x, y, vx, vy = (
        fsum(share * getattr(body, field) for share, body in zip(shares, bodies, strict=True))
        for field in ("x", "y", "vx", "vy")
    )
    radius = cbrt(fsum(body.radius**3 for body in bodies))
    return Body(heaviest.name, mass, x, y, vx, vy, radius, heaviest.color)


def clumps(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Join touching pairs into groups: if a touches b and b touches c, all three merge at once."""
    group_of: dict[int, set[int]] = {}
    for a, b in pairs:
        first, second = group_of.setdefault(a, {a}), group_of.setdefault(b, {b})
        if first is not second:
            first |= second
            group_of.update(dict.fromkeys(second, first))
    return [sorted(group) for group in {id(group): group for group in group_of.values()}.values()]
