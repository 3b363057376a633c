"""The built-in bots. A new one needs a row here, and nothing else knows their names."""

from functools import lru_cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._jit import address_of

BY_CALLER, IN_PYTHON = -1, 0  # who plays a seat, if no kernel does
_HERE = "ttr_sim.agents."


class BuiltIn(NamedTuple):
    """A built-in bot. Places are `module:name`, so that it is imported and compiled only if it plays.

    Attributes:
        version: Moves when it would choose another move. Only a league that seats it then refuses to resume.
        move: The callback that plays it without Python.
        entries: Otherwise, the kernels that `act` spends its time in. With those it can play on threads.
    """

    agent: str
    version: int
    move: str | None = None
    entries: tuple[str, ...] = ()


def _search(evaluator: str, *moves: str) -> tuple[str, ...]:
    own = (f"_search.{evaluator}:{name}" for name in ("begin_search", "search_worlds"))
    return *own, "_search.estimates:keep_best", "_beliefs.sampling:form_first", *moves


# The first five are frozen on the released editions, so their versions never move.
BUILT_IN = {
    "random": BuiltIn("_compiled:Random", 1, "_moves:random_move"),
    "greedy": BuiltIn("_compiled:Greedy", 1, "_moves:greedy_move"),
    "hoarder": BuiltIn("_compiled:Hoarder", 1, "_moves:hoarder_move"),
    "planner": BuiltIn("_compiled:Planner", 1, "_moves:planner_move"),
    "mcts": BuiltIn(
        "_search.agent:Mcts", 1, entries=_search("by_planners", "_moves:planner_move", "_moves:decide_first")
    ),
    "policy": BuiltIn("_policy:Policy", 3, "_policy:policy_move"),
    "champion": BuiltIn(
        "_search.network_agents:Champion", 2, entries=_search("by_network", "_policy:evaluate_games")
    ),
}
_MOVES = {name: bot.move for name, bot in BUILT_IN.items() if bot.move}


def place_of(name: str) -> list[str]:
    """Return a bot's module and class."""
    return (_HERE + BUILT_IN[name].agent).split(":")


def name_of(agent: Any) -> str | None:
    """Find which built-in bot an object is, if it is of that very class."""
    place = [type(agent).__module__, type(agent).__name__]
    return next((name for name in BUILT_IN if place_of(name) == place), None)


def kernels_of(name: str) -> list[Any]:
    bot = BUILT_IN[name]
    return [resolve_name(_HERE + place) for place in (bot.move, *bot.entries) if place]


def bot_number(name: str) -> int:
    """Return what a `SEAT` record calls a bot that is a kernel."""
    return 1 + list(_MOVES).index(name)


@lru_cache
def bot_addresses(numbers: frozenset[int]) -> np.ndarray:
    """List where these bots' callbacks are in this process, by bot number. The others are 0."""
    wanted = [place if bot_number(name) in numbers else None for name, place in _MOVES.items()]
    return np.array([0, *(address_of(resolve_name(_HERE + place)) if place else 0 for place in wanted)])
