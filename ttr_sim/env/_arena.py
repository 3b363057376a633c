"""Games in slots, with their opponents. Every environment, and the trainer, is a thin layer over this."""

import copy
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, OVER, STATE
from ttr_sim._editions import Edition, checked_players, edition_to_dict, tables_of
from ttr_sim._game import Game, copy_of, deal_seeds, game_in, states_of
from ttr_sim._observations import Observer, layout_for, scheme_name
from ttr_sim._runner import Table
from ttr_sim._support.errors import (
    AgentError,
    IllegalActionError,
    InputError,
    PositionError,
    suggestion,
    whole_number,
)
from ttr_sim.agents import Agent
from ttr_sim.agents._internal import (
    SEAT,
    as_agent,
    bot_addresses,
    bots_at,
    is_compiled,
    require_fit,
    seat_records,
)
from ttr_sim.env import _kernels as kernels

MAX_SLOTS = 65_536  # about 1.5 GiB with two players
MAX_ENTRANTS = 4096


def _keeps_state(agent: Any) -> bool:
    return getattr(type(agent), "reset", Agent.reset) is not Agent.reset


class _OneAtATime:
    """Refuses a second call into an arena while one is running, as the kernels would trample each other."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise InputError("another thread is using this environment; give each thread its own")

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return _OneAtATime, ()


class Arena:
    """Slots that each play one game after another.

    Args:
        rivals: For each place after the learner, the entrants that may sit there. None is the caller.
        seat: The learner's seat, or None to draw it for each game.

    Attributes:
        entrants: The learner, as None, and then all the rivals. `slots["entrants"]` indexes it.
        slots: A `SLOT` record for each slot, which the next call overwrites.
        observations, masks: New arrays after each `step`, unless it is told not to `renew` them.
    """

    def __init__(
        self,
        edition: Edition,
        count: int,
        rivals: Sequence[Sequence[Any]],
        seat: int | None = None,
        reward: str = "win",
        skip_forced: bool = False,
        extended: bool = False,
    ) -> None:
        self.edition = edition
        self.players = checked_players(edition, len(rivals) + 1)
        self.count = whole_number(count, "the number of environments", 1, MAX_SLOTS)
        self.seat = None if seat is None else whole_number(seat, "seat", 0, self.players - 1)
        self.layout = layout_for(edition, self.players, scheme_name(extended))
        self.entrants = [None, *(entrant for place in rivals for entrant in place)]
        whole_number(len(self.entrants) - 1, "the number of opponents", 1, MAX_ENTRANTS)
        self._setup = self._make_setup([1, *map(len, rivals)], reward, skip_forced)
        self._models = [None if entrant is None else as_agent(entrant) for entrant in self.entrants]
        for model in self._models:
            require_fit(model, edition)
        self._entrant_seats = seat_records(self._models, edition)
        self._bots = bots_at(self._entrant_seats)
        self._in_python = [model is not None and not is_compiled(model) for model in self._models]
        self._agents: dict[tuple[int, int, int], Any] = {}  # by slot, seat and entrant
        self._lent: set[int] = set()  # the ids of the models that have a place
        self._tables: dict[int, Table] = {}  # by slot

        self.states, self.slots = np.zeros(count, STATE), np.zeros(count, kernels.SLOT)
        self.slots["next_learner"] = NONE if self.seat is None else self.seat
        self._seats = np.zeros((count, self.players), SEAT)
        self._observer = Observer(self.layout, count)
        self._to_show = np.zeros(count, np.int64)
        self._no_actions = np.zeros(count, np.int64)
        self.observations = np.zeros((count, self.layout.size), np.float32)
        self.masks = np.zeros((count, edition.action_count), bool)
        self.started = False
        self._in_use = _OneAtATime()

    def __setstate__(self, stored: dict[str, Any]) -> None:
        """A copy's networks are at other addresses."""
        vars(self).update(stored)
        renewed = seat_records(self._models, self.edition)
        places = self.slots["entrants"][:, : self.players]
        self._seats["mind"]["address"] = renewed["mind"]["address"][places]
        self._entrant_seats = renewed

    def _make_setup(self, pick_counts: list[int], reward: str, skip_forced: bool) -> np.ndarray:
        if reward not in kernels.REWARDS:
            known = f"{suggestion(reward, kernels.REWARDS)}; use one of {', '.join(kernels.REWARDS)}"
            raise InputError(f"unknown reward {reward!r}{known}")
        setup = np.zeros(1, kernels.SETUP)
        setup["players"] = self.players
        setup["reward"] = kernels.REWARDS.index(reward)
        setup["skip_forced"] = bool(skip_forced)
        setup["pick_count"][0, : self.players] = pick_counts
        setup["first_pick"][0, : self.players] = np.cumsum([0, *pick_counts[:-1]])
        return setup

    @property
    def finished(self) -> np.ndarray:
        return self.slots["status"] == kernels.FINISHED

    def game(self, index: int) -> Game:
        """A copy of one slot's game."""
        if not self.states["players"][index]:
            raise ResetNeeded("there is no game yet; call reset()")
        with self._in_use:
            return copy_of(self.states, index, self.edition)

    def seed(self, keys: Any, which: Any = slice(None)) -> None:
        """Give slots new series of deals. A key is a kernel's word."""
        self.slots["key"][which] = keys
        self.slots["deals"][which] = 0

    def deal(self, which: Any = slice(None), position: Any = None, seat: int | None = None) -> None:
        """Start the next game in some slots. It overwrites their rows of `observations` and `masks`."""
        seat = self.seat if seat is None else whole_number(seat, "seat", 0, self.players - 1)
        if position is None:
            self.slots["order"][which] = kernels.DEAL
            self.slots["next_learner"][which] = NONE if seat is None else seat
        else:
            indices = np.arange(self.count)[which].tolist()
            for index, game in [(index, self._read(position, index)) for index in indices]:
                with self._in_use:
                    calls.copy_game(states_of(game), 0, self.states, index)
                self.slots["next_learner"][index] = (
                    position.get("viewer", game.seat) if seat is None else seat
                )
            self.slots["order"][which] = kernels.START
        self._run(self._no_actions)
        self.slots["next_learner"] = NONE if self.seat is None else self.seat

    def _read(self, position: Any, index: int) -> Game:
        """A position's game, on this arena's board and under its rules."""
        if not isinstance(position, Mapping):
            raise PositionError(f"a position is a dict, as from game.position(), not {position!r:.80}")
        slot = self.slots[index]
        seed = int(deal_seeds(int(slot["key"]), np.array([slot["deals"]]))[0])
        game = Game.from_position(edition_to_dict(self.edition) | dict(position), seed)
        if game.edition != self.edition:
            raise PositionError(
                f"the position is of {game.edition!r}, but this environment plays {self.edition!r}"
            )
        if game.players != self.players:
            raise PositionError(
                f"the position has {game.players} players, but this environment has {self.players}"
            )
        if game.over:
            raise PositionError("the position's game is over; give one with a decision left")
        return game

    def step(self, actions: np.ndarray, renew: bool = True) -> None:
        """Play an int64 action in each slot. A finished slot ignores it, and starts its next game."""
        self.slots["order"] = kernels.MOVE
        if renew:
            self.renew_outputs()
        self._run(actions)

    def renew_outputs(self) -> None:
        """Leave the present `observations` and `masks` to whoever was handed them."""
        self.observations, self.masks = np.empty_like(self.observations), np.empty_like(self.masks)

    def legal(self) -> np.ndarray:
        """What `masks` held before it was handed out, as a new array."""
        masks = np.zeros(self.masks.shape, bool)
        with self._in_use:
            calls.mark_legal(self.states, tables_of(self.edition), masks)
        masks[self.states["phase"] == OVER, tables_of(self.edition)["pass_action"]] = True
        return masks

    def observe_again(self) -> None:
        """Fill every row of `observations` and `masks`, and change no game."""
        self.masks = self.legal()
        with self._in_use:
            self._observer.observe(self.states, self.slots["seat"].copy(), self.observations)

    def next_seats_observations(self) -> np.ndarray:
        """In each slot, what the seat after the one shown would see. It holds that seat's secrets."""
        theirs = np.empty_like(self.observations)
        self._observer.observe(self.states, (self.slots["seat"] + 1) % self.players, theirs)
        return theirs

    def _run(self, actions: np.ndarray) -> None:
        games = self.states, tables_of(self.edition), self._setup, self.slots
        agents = self._entrant_seats, self._seats, bot_addresses(self._bots)
        with self._in_use:
            self.started = False  # and so it stays, if an opponent raises
            self._to_show.fill(NONE)
            while kernels.run_slots(
                *games, *agents, self._observer.memos, actions, self.masks, self._to_show
            ):
                for index in np.flatnonzero(self.slots["order"] == kernels.RESUME).tolist():
                    self._ask_opponent(index)
            self._observer.observe(self.states, self._to_show, self.observations)
            if self._tables:
                self._finish_tables()
            self.started = True

    def _finish_tables(self) -> None:
        for index in np.flatnonzero(self.states["phase"] == OVER).tolist():
            table = self._tables.pop(index, None)
            if table is not None and not self.slots["fresh"][index]:
                table.finish(game_in(self.states[index : index + 1], self.edition))

    def _ask_opponent(self, index: int) -> None:
        """Play one decision of a bot that is written in Python."""
        slot = self.slots[index]
        game = game_in(self.states[index : index + 1], self.edition)
        entrants = slot["entrants"][: self.players].tolist()
        if slot["fresh"]:
            slot["fresh"] = False
            agents = [self._agent(index, seat, entrant) for seat, entrant in enumerate(entrants)]
            self._tables[index] = Table(agents, self._seats[index])
            self._tables[index].reset()
        action = self._tables[index].ask(game)
        try:
            game.step(action)
        except IllegalActionError as error:
            raise AgentError(
                f"the opponent {self.entrants[entrants[game.seat]]!r} broke a rule: {error}"
            ) from None

    def _agent(self, index: int, seat: int, entrant: int) -> Any:
        """The Python agent at one seat of one slot, if any. Only an object without `reset` serves several at once."""
        if not self._in_python[entrant]:
            return None
        place = (index, (seat - int(self.slots["learner"][index])) % self.players, entrant)
        if place not in self._agents:
            given, model = self.entrants[entrant], self._models[entrant]
            if id(model) not in self._lent or (given is model and not _keeps_state(model)):
                self._lent.add(id(model))
                self._agents[place] = model
            else:
                self._agents[place] = copy.deepcopy(model) if given is model else as_agent(given)
        return self._agents[place]
