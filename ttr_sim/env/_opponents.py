"""An arena's opponents: who may sit where, and asking those that are written in Python."""

import copy
import weakref
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, OVER
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import Followers, game_in
from ttr_sim._runner import Table, ask_batch, call_agent
from ttr_sim._support.errors import AgentError, IllegalActionError, whole_number
from ttr_sim.agents import Agent
from ttr_sim.agents._internal import (
    SEAT,
    as_agent,
    bots_at,
    is_batched,
    is_compiled,
    require_fit,
    seat_records,
)
from ttr_sim.env import _kernels as kernels
from ttr_sim.env._sampler import GameKind, GameSampler

MAX_ENTRANTS = 4096

# By its id, who has an object that keeps state. Any other environment that is given it plays a copy.
_OWNERS: "weakref.WeakValueDictionary[int, Opponents]" = weakref.WeakValueDictionary()


def _keeps_state(agent: Any) -> bool:
    return getattr(type(agent), "reset", Agent.reset) is not Agent.reset


def _checked_records(agents: Sequence[Any], edition: Edition) -> np.ndarray:
    for agent in agents:
        require_fit(agent, edition)
    return seat_records(agents, edition)


class Opponents:
    """The agents that an arena's games draw their other seats from.

    Attributes:
        entrants: The learner, as None, and then all the rivals, as they were given. `slots["entrants"]` indexes it.
        seats: The `SEAT` records of each slot's game.
        bots: The numbers of the compiled bots among them.
    """

    def __init__(self, sampler: GameSampler, count: int) -> None:
        self._sampler = sampler
        self.entrants: list[Any] = [None]
        self._agents: list[Any] = [None]  # the entrants, built
        self.seats = np.zeros((count, max(sampler.player_counts)), SEAT)
        self._records: dict[Edition, np.ndarray] = {}
        self._instances: dict[
            tuple[int, int, int], Any
        ] = {}  # by slot, seat after the learner's, and entrant
        self._seated: set[int] = set()  # the ids of the agents that are among the instances themselves
        self._followers: dict[int, Followers] = {}  # by entrant
        self._tables: dict[int, Table] = {}  # by slot

    def replace(self, given: Sequence[Any], slots: np.ndarray) -> None:
        """Put these after the learner. The old ones stay behind them, for as long as a slot's game has them."""
        whole_number(len(given), "the number of opponents", 1, MAX_ENTRANTS)
        staying = sorted(set(np.unique(slots["entrants"]).tolist()) - {0})
        whole_number(
            len(given) + len(staying),
            "the number of opponents, with those still playing",
            1,
            4 * MAX_ENTRANTS,
        )
        built = [None if entrant is None else as_agent(entrant) for entrant in given]
        agents = [None, *built, *(self._agents[old] for old in staying)]
        self._records = {
            each: _checked_records(agents, each) for each in {*self._sampler.editions, *self._records}
        }
        self._agents = agents
        self.bots = bots_at(self._records[self._sampler.editions[0]])

        moved = {old: 1 + len(given) + place for place, old in enumerate(staying)}
        new_numbers = np.array([moved.get(old, 0) for old in range(len(self.entrants))])
        slots["entrants"] = new_numbers[slots["entrants"]]
        self.entrants = [None, *given, *(self.entrants[old] for old in staying)]
        self._instances = {
            (slot, after, moved[old]): agent
            for (slot, after, old), agent in self._instances.items()
            if old in moved
        }
        self._followers = {moved[old]: each for old, each in self._followers.items() if old in moved}
        self._seated &= set(map(id, self._instances.values()))

    def records_for(self, edition: Edition) -> np.ndarray:
        """Return a `SEAT` record for each entrant, ready for a game of an edition."""
        records = self._records.get(edition)
        if records is None:
            records = self._records[edition] = _checked_records(self._agents, edition)
        return records

    def keep_records(self, in_play: set[Edition]) -> None:
        """Drop the records of the editions that a function drew and that no slot plays any more."""
        if self._sampler.function:
            self._records = {edition: each for edition, each in self._records.items() if edition in in_play}

    def renew_addresses(self, slots: np.ndarray) -> None:
        """Point the seats at their networks again. Call it on a copy, whose networks lie elsewhere in memory."""
        self._records = {}
        addresses = self.records_for(self._sampler.editions[0])["policy"]["address"]
        self.seats["policy"]["address"] = addresses[slots["entrants"][:, : self.seats.shape[1]]]

    def reply(self, states: np.ndarray, slots: np.ndarray, groups: dict[GameKind, np.ndarray]) -> None:
        """Play one decision in each slot that waits for an agent in Python."""
        waits = slots["command"] == kernels.RESUME
        for index in np.flatnonzero(waits & slots["needs_reset"]).tolist():
            self._start_game(slots, index)
        for kind, group in groups.items():
            waiting = group[waits[group]]
            movers = slots["entrants"][waiting, states["seat"][waiting]]
            for entrant in np.unique(movers).tolist():
                try:
                    self._ask(entrant, states, waiting[movers == entrant], kind.edition)
                except IllegalActionError as error:
                    raise AgentError(
                        f"the opponent {self.entrants[entrant]!r} broke a rule: {error}"
                    ) from None

    def finish_games(self, states: np.ndarray, slots: np.ndarray, kinds: Sequence[GameKind]) -> None:
        """Tell the agents in Python of the games that have ended."""
        for index in np.flatnonzero(states["phase"] == OVER).tolist() if self._tables else ():
            table = self._tables.pop(index, None)
            if table is not None and not slots["needs_reset"][index]:
                table.finish(game_in(states[index : index + 1], kinds[index].edition))

    def release(self) -> None:
        """Let other environments use the objects that this one was given."""
        for key in [key for key, owner in _OWNERS.items() if owner is self]:
            del _OWNERS[key]

    def _ask(self, entrant: int, states: np.ndarray, rows: np.ndarray, edition: Edition) -> None:
        if is_batched(self._agents[entrant]):
            self._ask_batch(entrant, states, rows, edition)
            return
        for index in rows.tolist():
            game = game_in(states[index : index + 1], edition)
            game.step(self._tables[index].ask(game))

    def _ask_batch(self, entrant: int, states: np.ndarray, rows: np.ndarray, edition: Edition) -> None:
        if entrant not in self._followers and self._sampler.is_fixed:  # they take memory for each edition
            self._followers[entrant] = Followers(len(states))
        act_batch = partial(call_agent, self._agents[entrant], "act_batch")
        actions = ask_batch(
            act_batch, states, rows, edition, self._tables.__getitem__, self._followers.get(entrant)
        )
        faulty = calls.step_some(states, tables_of(edition), rows, actions)
        if faulty != NONE:
            game = game_in(states[rows[faulty] :][:1], edition)
            game.step(actions[faulty])  # which says why it is illegal

    def _start_game(self, slots: np.ndarray, index: int) -> None:
        slots["needs_reset"][index] = False
        learner, players = int(slots["learner"][index]), int(slots["players"][index])
        agents = [
            self._instance(index, (seat - learner) % players, entrant)
            for seat, entrant in enumerate(slots["entrants"][index, :players].tolist())
        ]
        for followers in self._followers.values():
            followers.forget(index)
        self._tables[index] = Table(agents, self.seats[index])
        self._tables[index].reset()

    def _instance(self, index: int, after: int, entrant: int) -> Any:
        """Return the Python agent at one seat of one slot, if any. One that keeps state serves just one such place."""
        given, agent = self.entrants[entrant], self._agents[entrant]
        if agent is None or is_compiled(agent):
            return None
        if is_batched(agent) or (given is agent and not _keeps_state(agent)):
            return agent
        place = index, after, entrant
        if place not in self._instances:
            if id(agent) not in self._seated and _OWNERS.setdefault(id(agent), self) is self:
                self._seated.add(id(agent))
                self._instances[place] = agent
            else:
                self._instances[place] = copy.deepcopy(agent) if given is agent else as_agent(given)
        return self._instances[place]
