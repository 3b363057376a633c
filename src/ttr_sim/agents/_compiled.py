"""The compiled bots as ordinary agents."""

from functools import lru_cache
from typing import ClassVar

import numpy as np

from ttr_sim._edition import Edition
from ttr_sim._errors import IllegalActionError
from ttr_sim._game import View
from ttr_sim._seeds import seed_from
from ttr_sim.agents import _play, _seat
from ttr_sim.agents._planner.weights import prepare_planner, shipped_weights
from ttr_sim.agents._protocol import Agent


def require_move(view: View) -> None:
    """Refuse a view in which its seat has nothing to decide."""
    if not isinstance(view, View):
        raise IllegalActionError(f"an agent takes a View, as in game.view(game.seat), not {view!r}")
    if view.over or not view._may_move:
        reason = "the game is over" if view.over else "another seat is to move"
        raise IllegalActionError(f"seat {view.seat} has no decision to make: {reason}")


def new_seat(bot: int, edition: Edition) -> np.ndarray:
    """An array of one `SEAT` record, ready for a game of this edition."""
    return np.frombuffer(bytearray(_blank_seat(bot, edition)), _seat.SEAT)


@lru_cache(maxsize=64)
def _blank_seat(bot: int, edition: Edition) -> bytes:
    seats = np.zeros(1, _seat.SEAT)
    seats["bot"] = bot
    if bot == _seat.PLANNING:
        prepare_planner(seats["planner"][0], edition, shipped_weights(edition))
    return seats.tobytes()


class CompiledAgent(Agent):
    """A bot that is a kernel. At a table it plays without Python; `act` gives the same moves."""

    _bot: ClassVar[int]

    def _seat(self, edition: Edition) -> np.ndarray:
        return new_seat(self._bot, edition)

    def act(self, view: View, rng: np.random.Generator) -> int:
        require_move(view)
        word = seed_from(rng) if self._bot == _seat.RANDOM else 0
        return _play.decide_first(view._states, view.edition._tables, self._seat(view.edition), word)

    def __repr__(self) -> str:
        return type(self).__name__.lower()


class Random(CompiledAgent):
    """Uniform over the legal actions."""

    _bot = _seat.RANDOM


class Greedy(CompiledAgent):
    """Keeps the fewest tickets, and claims the best-scoring route that it can pay for, else draws blind."""

    _bot = _seat.GREEDY


class Hoarder(CompiledAgent):
    """The fixed baseline: it ignores its tickets and draws blind until it can claim a longest route."""

    _bot = _seat.HOARDER


class Planner(CompiledAgent):
    """Plans one network for its tickets, collects the colours for it, and replans when it is blocked."""

    _bot = _seat.PLANNING
