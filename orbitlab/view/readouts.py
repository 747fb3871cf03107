"""Times and lengths in words that suit their size."""

from datetime import datetime, timedelta
from math import floor, log10

from .. import units
from .look import Look

_SECONDS = {"years": 31_557_600, "days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_METERS = {"AU": units.AU / units.METER, "km": 1000, "m": 1}


def _figures(value: float, typical: float) -> str:
    """`value`, with as many decimals as give `typical` three figures."""
    if not 1e-4 < typical < 1e10:
        return f"{value:.3g}"
    return f"{value:,.{max(0, 2 - floor(log10(typical)))}f}"


def elapsed(t: float, look: Look) -> str:
    if look.units == "plain":
        return f"t = {_figures(t, abs(look.duration))}"
    second = units.SECOND if look.units == "course" else 1
    span = abs(look.duration) / second
    name, size = next((item for item in _SECONDS.items() if span >= 4 * item[1]), ("seconds", 1))
    return f"{_figures(t / second / size, span / size)} {name}"


def moment(t: float, look: Look) -> str:
    """A time as the end of a sentence: "at t = 2.5" or "after 40 days"."""
    return f"{'at' if look.units == 'plain' else 'after'} {elapsed(t, look)}"


def clock(t: float, look: Look) -> str:
    if look.date is None or look.units == "plain":
        return elapsed(t, look)
    try:
        passed = timedelta(seconds=t / (units.SECOND if look.units == "course" else 1))
        return f"{(datetime.fromisoformat(look.date) + passed).date()}    {elapsed(t, look)}"
    except OverflowError:  # past the calendar's last year
        return elapsed(t, look)


def _length_unit(length: float, look: Look) -> tuple[str, float]:
    if look.units == "plain":
        return "", 1
    meter = units.METER if look.units == "course" else 1
    name = "AU" if length >= 0.05 * _METERS["AU"] * meter else "km" if length >= 1000 * meter else "m"
    name = "km" if look.distances == "km" else name
    return f" {name}", _METERS[name] * meter


def distance(length: float, look: Look) -> str:
    name, size = _length_unit(length, look)
    return _figures(length / size, length / size) + name


def scale_bar(longest: float, look: Look) -> tuple[float, str]:
    """The largest round length up to `longest`, and its label."""
    name, size = _length_unit(longest, look)
    power = 10.0 ** floor(log10(longest / size))
    length = max(lead * power for lead in (1, 2, 5) if lead == 1 or lead * power * size <= longest)
    return length * size, f"{length:,.10g}{name}"
