"""Agents at a game. Every agent that needs Python is asked here, whoever runs the game."""

import inspect
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ttr_sim._editions import tables_of
from ttr_sim._game import Game, Games, Result, View, states_of
from ttr_sim._runner.playing import play_first, seat_first
from ttr_sim._support.errors import AgentError
from ttr_sim.agents._internal import (
    act_alone,
    as_agent,
    bot_addresses,
    bots_at,
    neighbours_of,
    seat_records,
    takes_two,
)


def generator_at(state: Sequence[int], seed: int = 0) -> np.random.Generator:
    """Return a generator in the state that `state_of` gave. The seed serves only `Generator.spawn`."""
    *words, has_half, half = state
    source = np.random.SFC64(seed)
    stream: Any = {"state": np.array(words, np.uint64)}
    source.state = {"bit_generator": "SFC64", "state": stream, "has_uint32": has_half, "uinteger": half}
    return np.random.Generator(source)


def state_of(rng: np.random.Generator) -> list[int]:
    state = rng.bit_generator.state
    return [*state["state"]["state"].tolist(), state["has_uint32"], state["uinteger"]]


def call_agent(agent: Any, name: str, *arguments: Any) -> Any:
    """Call an agent's method, if it has it. A `finish` that does not take a view and a result is not called."""
    method: Any = getattr(agent, name, None)
    if name == "act" and method is None:
        with neighbours_of(agent.act_batch):
            return act_alone(agent, *arguments)
    if method is None or (name == "finish" and not takes_two(method)):
        return None
    with neighbours_of(method):
        return method(*arguments)


class Table:
    """The agents of one game in seat order, with None for a seat that the caller plays.

    Args:
        seats: Their `SEAT` records, once a kernel has seated them for this game.
    """

    def __init__(self, agents: Sequence[Any], seats: np.ndarray) -> None:
        self.agents = agents
        self.seats = seats
        self._rngs: dict[int, np.random.Generator] = {}

    @classmethod
    def start(cls, game: Game, agents: Sequence[Any], key: int) -> Self:
        """Seat some agents, and reset them. Their random streams follow from `key`, a kernel's word."""
        table = cls(agents, seat_records(agents, game.edition))
        seat_first(states_of(game), table.seats, key)
        table.reset()
        return table

    def call(self, seat: int, name: str, *arguments: Any) -> Any:
        """Call an agent's code. It is the one way in. A subclass may guard it."""
        return call_agent(self.agents[seat], name, *arguments)

    def reset(self) -> None:
        for seat in range(len(self.agents)):
            self.call(seat, "reset")

    def finish(self, game: Game) -> None:
        """Tell those who want to know how the game ended."""
        for seat, agent in enumerate(self.agents):
            if inspect.getattr_static(agent, "finish", None) is not None:
                self.call(seat, "finish", game.view(seat), game.result())

    def rng(self, seat: int) -> np.random.Generator:
        """Return a seat's generator, which draws the same words as a kernel in that seat would."""
        if seat not in self._rngs:
            words = self.seats["stream"][seat].tolist()
            self._rngs[seat] = generator_at([*words, 0, 0], words[0])
        return self._rngs[seat]

    def ask(self, game: Game, method: str = "act") -> Any:
        """Return the answer of the agent that is to move."""
        seat = game.seat
        return self.call(seat, method, View(states_of(game), 0, game.edition, seat), self.rng(seat))


def agents_for(game: Game | Games, given: Sequence[Any]) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Sequence) or len(given) != game.players:
        raise AgentError(f"give a list of {game.players} agents or specs, one for each seat, not {given!r}")
    return [as_agent(agent) for agent in given]


def play_out(game: Game, agents: Sequence[Any], key: int) -> Result:
    """Play this very game to its end."""
    table = Table.start(game, agents_for(game, agents), key)
    arguments = states_of(game), tables_of(game.edition), table.seats, bot_addresses(bots_at(table.seats))
    while not play_first(*arguments):
        game.step(table.ask(game))
    table.finish(game)
    return game.result()
