"""Seating agents at a game, and playing it out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ttr_sim._edition import Edition
from ttr_sim._errors import AgentError
from ttr_sim._game import Game, View
from ttr_sim._result import Result
from ttr_sim.agents import _play
from ttr_sim.agents._compiled import CompiledAgent, new_seat
from ttr_sim.agents._seat import IN_PYTHON, SEAT
from ttr_sim.agents._specs import as_agent


def is_compiled(agent: Any) -> bool:
    """Whether a kernel can stand in for an agent. It cannot for a subclass that has its own `act`."""
    return getattr(getattr(agent, "act", None), "__func__", None) is CompiledAgent.act


def seat_records(agents: Sequence[Any], edition: Edition) -> np.ndarray:
    """A `SEAT` record for each agent. Anything but a compiled bot, None too, is left to Python."""
    seats = [agent._seat(edition) if is_compiled(agent) else new_seat(IN_PYTHON, edition) for agent in agents]
    return np.frombuffer(bytearray().join(seat.tobytes() for seat in seats), SEAT)


def generator_for(seat: np.void) -> np.random.Generator:
    """A `Generator` that gives the words that this seat's stream would give a kernel."""
    words = seat["stream"].copy()
    source = np.random.SFC64(int(words[0]))  # the seed serves `Generator.spawn`
    source.state = {"bit_generator": "SFC64", "state": {"state": words}, "has_uint32": 0, "uinteger": 0}
    return np.random.Generator(source)


class Table:
    """Agents in seat order. It serves any number of games, one at a time."""

    def __init__(self, agents: Sequence[Any], edition: Edition) -> None:
        self.agents = list(agents)
        self.seats = seat_records(agents, edition)
        self._rngs: dict[int, np.random.Generator] = {}

    def start(self, game: Game, key: int) -> None:
        """Reset the agents for a game. Their random streams follow from `key`, a kernel's word."""
        _play.seat_bots(game._states, self.seats, key)
        self._rngs.clear()
        for agent in self.agents:
            if hasattr(agent, "reset"):
                agent.reset()

    def ask(self, game: Game) -> int | str:
        """The action of the agent that is to move, by way of its `View`."""
        seat = game.seat
        if seat not in self._rngs:
            self._rngs[seat] = generator_for(self.seats[seat])
        return self.agents[seat].act(View(game._states, 0, game.edition, seat), self._rngs[seat])

    def play_on(self, game: Game) -> None:
        """Play until the game is over, or until a seat whose agent is None is to move."""
        while True:
            _play.play_first(game._states, game.edition._tables, self.seats)
            if game.over or self.agents[game.seat] is None:
                return
            game.step(self.ask(game))


def play_out(game: Game, agents: Sequence[Any], key: int) -> Result:
    if isinstance(agents, str) or not isinstance(agents, Sequence) or len(agents) != game.players:
        raise AgentError(f"give a list of {game.players} agents or specs, one for each seat, not {agents!r}")
    table = Table([as_agent(agent) for agent in agents], game.edition)
    table.start(game, key)
    table.play_on(game)
    return game.result()
