"""Ready-made systems. Every call returns fresh bodies."""

from .classic import cannon, four_planets, terminal_system
from .solar import inner_solar_system, solar_system

__all__ = ["cannon", "four_planets", "inner_solar_system", "solar_system", "terminal_system"]
