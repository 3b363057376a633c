"""The compiled bots as ordinary agents."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import View, seed_from, states_of
from ttr_sim._support.errors import IllegalActionError
from ttr_sim.agents._moves import decide_first
from ttr_sim.agents._network.inputs import RULE_FEATURES
from ttr_sim.agents._network.rule_features import rule_features, unit_of
from ttr_sim.agents._planner.weights import prepare_planner, shipped_weights
from ttr_sim.agents._protocol import Agent
from ttr_sim.agents._registry import BY_CALLER, IN_PYTHON, bot_addresses
from ttr_sim.agents._seat import GREEDY, HOARDER, PLANNING, POLICY, RANDOM, SEAT


def require_move(view: View) -> None:
    """Refuse a view in which its seat has nothing to decide."""
    if not isinstance(view, View):
        raise IllegalActionError(f"an agent takes a View, as in game.view(game.seat), not {view!r}")
    if view.over or states_of(view)["seat"][0] != view.seat:
        reason = "the game is over" if view.over else "another seat is to move"
        raise IllegalActionError(f"seat {view.seat} has no decision to make: {reason}")


def new_seat(bot: int, edition: Edition) -> np.ndarray:
    """Return an array of one `SEAT` record, ready for a game of this edition."""
    return np.ndarray(1, SEAT, bytearray(_blank_seat(bot, edition)))


@lru_cache(maxsize=4096)  # a trainer goes round hundreds of editions
def _blank_seat(bot: int, edition: Edition) -> bytes:
    seats = np.zeros(1, SEAT)
    seats["bot"] = bot
    if bot in (PLANNING, POLICY):
        prepare_planner(seats["planner"][0], edition, shipped_weights(edition))
    if bot == POLICY:
        features = rule_features(edition)
        seats["policy"]["contests"] = True
        seats["policy"]["unit"] = unit_of(edition)
        seats["policy"]["rules"] = tuple(features[name] for name in RULE_FEATURES.names or ())
    return seats.tobytes()


class CompiledAgent(Agent):
    """A bot that is a kernel. At a table it plays without Python; `act` gives the same moves."""

    _bot: ClassVar[int]
    _stand_in: Any = None  # an agent in Python, for an object that no kernel can play
    _draws_at_random = False  # if so, it takes one word of its stream for each decision

    def _seat(self, edition: Edition) -> np.ndarray:
        return new_seat(self._bot, edition)

    def act(self, view: View, rng: np.random.Generator) -> int:
        require_move(view)
        if self._stand_in:
            return self._stand_in.act(view, rng)
        word = seed_from(rng) if self._draws_at_random else 0
        return decide_first(
            states_of(view),
            tables_of(view.edition),
            self._seat(view.edition),
            bot_addresses(frozenset([self._bot])),
            word,
        )

    def __repr__(self) -> str:
        return type(self).__name__.lower()


class Random(CompiledAgent):
    """Uniform over the legal actions."""

    _bot = RANDOM
    _draws_at_random = True


class Greedy(CompiledAgent):
    """Keeps the fewest tickets, and claims the best-scoring route that it can pay for, else draws blind."""

    _bot = GREEDY


class Hoarder(CompiledAgent):
    """The fixed baseline: it ignores its tickets and draws blind until it can claim a longest route."""

    _bot = HOARDER


class Planner(CompiledAgent):
    """Plans one network for its tickets, collects the colours for it, and replans when it is blocked."""

    _bot = PLANNING


def is_compiled(agent: Any) -> bool:
    """Tell whether a kernel can stand in for an agent.

    It cannot if it has its own `act`, or wants to hear of the end.
    """
    if not isinstance(agent, CompiledAgent) or hasattr(agent, "finish") or agent._stand_in:
        return False
    return (
        getattr(agent.act, "__func__", None) is CompiledAgent.act
        and getattr(agent.act, "__self__", None) is agent
    )


def seat_records(agents: Sequence[Any], edition: Edition) -> np.ndarray:
    """Return a `SEAT` record for each agent, or for None, which leaves the seat to the caller."""
    seats = [
        agent._seat(edition)
        if is_compiled(agent)
        else new_seat(BY_CALLER if agent is None else IN_PYTHON, edition)
        for agent in agents
    ]
    return np.frombuffer(bytearray().join(seat.tobytes() for seat in seats), SEAT)


def bots_at(seats: np.ndarray) -> frozenset[int]:
    return frozenset(seats["bot"].tolist())
