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

MAX_ENTRANTS = 4096

# By its id, who has an object that keeps state. Any other environment that is given it plays a copy.
_HOLDERS: "weakref.WeakValueDictionary[int, Opponents]" = weakref.WeakValueDictionary()


def _keeps_state(agent: Any) -> bool:
    return getattr(type(agent), "reset", Agent.reset) is not Agent.reset


class Opponents:
    """Attributes:
    entrants: The learner, as None, and then all the rivals, as they were given. `slots["entrants"]` indexes it.
    records: Their `SEAT` records.
    seats: The `SEAT` records of each slot's game.
    """

    def __init__(self, edition: Edition, slots: np.ndarray, players: int) -> None:
        self._edition = edition
        self._players = players
        self.entrants: list[Any] = [None]
        self._models: list[Any] = [None]
        self.seats = np.zeros((len(slots), players), SEAT)
        self._agents: dict[tuple[int, int, int], Any] = {}  # by slot, seat and entrant
        self._lent: set[int] = set()  # the ids of the models that have a place
        self._followers: dict[int, Followers] = {}  # by entrant
        self._tables: dict[int, Table] = {}  # by slot

    def replace(self, given: Sequence[Any], slots: np.ndarray) -> None:
        """Put these after the learner. The old ones stay behind them, for as long as a slot's game has them."""
        whole_number(len(given), "the number of opponents", 1, MAX_ENTRANTS)
        models = [None if entrant is None else as_agent(entrant) for entrant in given]
        for model in models:
            require_fit(model, self._edition)
        staying = sorted(set(np.unique(slots["entrants"]).tolist()) - {0})
        moved = {old: 1 + len(given) + place for place, old in enumerate(staying)}
        whole_number(
            len(given) + len(staying),
            "the number of opponents, with those still playing",
            1,
            4 * MAX_ENTRANTS,
        )
        slots["entrants"] = np.array([moved.get(old, 0) for old in range(len(self.entrants))])[
            slots["entrants"]
        ]
        self.entrants = [None, *given, *(self.entrants[old] for old in staying)]
        self._models = [None, *models, *(self._models[old] for old in staying)]
        self._agents = {
            (slot, after, moved[old]): agent
            for (slot, after, old), agent in self._agents.items()
            if old in moved
        }
        self._followers = {moved[old]: each for old, each in self._followers.items() if old in moved}
        self._lent &= set(map(id, self._agents.values()))
        self.records = seat_records(self._models, self._edition)
        self.bots = bots_at(self.records)

    def renew_addresses(self, slots: np.ndarray) -> None:
        """After a copy, whose networks lie elsewhere."""
        self.records = seat_records(self._models, self._edition)
        self.seats["mind"]["address"] = self.records["mind"]["address"][slots["entrants"][:, : self._players]]

    def reply(self, states: np.ndarray, slots: np.ndarray) -> None:
        """Play one decision in each slot that waits for an agent in Python."""
        waiting = np.flatnonzero(slots["order"] == kernels.RESUME)
        for index in waiting[slots["fresh"][waiting]].tolist():
            self._start_table(slots, index)
        movers = slots["entrants"][waiting, states["seat"][waiting]]
        for entrant in np.unique(movers).tolist():
            rows = waiting[movers == entrant]
            try:
                if is_batched(self._models[entrant]):
                    self._ask_together(entrant, states, rows)
                    continue
                for index in rows.tolist():
                    game = game_in(states[index : index + 1], self._edition)
                    game.step(self._tables[index].ask(game))
            except IllegalActionError as error:
                raise AgentError(f"the opponent {self.entrants[entrant]!r} broke a rule: {error}") from None

    def finish_tables(self, states: np.ndarray, slots: np.ndarray) -> None:
        for index in np.flatnonzero(states["phase"] == OVER).tolist() if self._tables else ():
            table = self._tables.pop(index, None)
            if table is not None and not slots["fresh"][index]:
                table.finish(game_in(states[index : index + 1], self._edition))

    def release(self) -> None:
        for key in [key for key, holder in _HOLDERS.items() if holder is self]:
            del _HOLDERS[key]

    def _ask_together(self, entrant: int, states: np.ndarray, rows: np.ndarray) -> None:
        if entrant not in self._followers:
            self._followers[entrant] = Followers(len(states))
        act_batch = partial(call_agent, self._models[entrant], "act_batch")
        actions = ask_batch(
            act_batch, states, rows, self._edition, self._tables.__getitem__, self._followers[entrant]
        )
        if (faulty := calls.step_some(states, tables_of(self._edition), rows, actions)) != NONE:
            game_in(states[rows[faulty] :][:1], self._edition).step(
                actions[faulty]
            )  # which says why it is illegal

    def _start_table(self, slots: np.ndarray, index: int) -> None:
        slots["fresh"][index] = False
        learner, entrants = int(slots["learner"][index]), slots["entrants"][index, : self._players].tolist()
        agents = [
            self._agent(index, (seat - learner) % self._players, entrant)
            for seat, entrant in enumerate(entrants)
        ]
        for followers in self._followers.values():
            followers.forget(index)
        self._tables[index] = Table(agents, self.seats[index])
        self._tables[index].reset()

    def _agent(self, index: int, after: int, entrant: int) -> Any:
        """The Python agent at one seat of one slot, if any. One that keeps state serves just one such place."""
        given, model = self.entrants[entrant], self._models[entrant]
        if model is None or is_compiled(model):
            return None
        if is_batched(model) or (given is model and not _keeps_state(model)):
            return model
        place = index, after, entrant
        if place not in self._agents:
            if id(model) not in self._lent and _HOLDERS.setdefault(id(model), self) is self:
                self._lent.add(id(model))
                self._agents[place] = model
            else:
                self._agents[place] = copy.deepcopy(model) if given is model else as_agent(given)
        return self._agents[place]
