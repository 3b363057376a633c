"""A fast, seedable Ticket to Ride engine with bots, leagues and reinforcement-learning environments."""

from ttr_sim._support import signals as _signals  # noqa: F401  first, as the others take a second

# isort: split
import importlib
from types import ModuleType

import gymnasium

from ttr_sim._editions import Edition, edition
from ttr_sim._game import Choice, Game, Games, Result, Results, View, Views
from ttr_sim._generated import random_edition
from ttr_sim._support.errors import (
    AgentError,
    BoardError,
    IllegalActionError,
    InputError,
    PositionError,
    RuleError,
)
from ttr_sim._support.version import VERSION
from ttr_sim.boards import Board, City, Route, Ticket, load_board

__version__ = VERSION
__all__ = [
    "AgentError",
    "Board",
    "BoardError",
    "Choice",
    "City",
    "Edition",
    "Game",
    "Games",
    "IllegalActionError",
    "InputError",
    "PositionError",
    "Result",
    "Results",
    "Route",
    "RuleError",
    "Ticket",
    "View",
    "Views",
    "edition",
    "load_board",
    "random_edition",
]

gymnasium.register(
    "TicketToRide-v0",
    entry_point="ttr_sim.env:TicketToRideEnv",
    vector_entry_point="ttr_sim.env:TicketToRideVectorEnv",
    # Either wrapper would hide `action_masks`, and the environment makes both checks unnecessary.
    order_enforce=False,
    disable_env_checker=True,
)

_PACKAGES = ("agents", "analysis", "benchmark", "env", "league", "render", "train")


def __getattr__(name: str) -> ModuleType:
    """Import a subpackage on first use, so that `ttr_sim.agents` works after a bare `import ttr_sim`."""
    if name not in _PACKAGES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
