"""Games in slots, with their opponents. Every environment, and the trainer, is a thin layer over this."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, OVER, STATE
from ttr_sim._editions import Edition, checked_players, edition_to_dict, tables_of
from ttr_sim._game import Game, copy_of, deal_seeds, states_of
from ttr_sim._observations import Observer, layout_for, scheme_name
from ttr_sim._support.errors import (
    InputError,
    PositionError,
    suggestion,
    whole_number,
)
from ttr_sim.agents._internal import (
    bot_addresses,
)
from ttr_sim.env import _kernels as kernels
from ttr_sim.env._forfeits import forfeit_rewards
from ttr_sim.env._opponents import Opponents
from ttr_sim.env._threads import ThreadGuard, ThreadPool

MAX_SLOTS = 65_536  # about 1.5 GiB with two players
MAX_THREADS = 256


class Arena:
    """Slots that each play one game after another.

    Args:
        rivals: For each place after the learner, the entrants that may sit there. None is the caller.
        seat: The learner's seat, or None to draw it for each game.

    Attributes:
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
        self._setup = np.zeros(1, kernels.SETUP)
        self._setup["players"] = self.players
        self._setup["skip_forced"] = bool(skip_forced)
        self.reward = reward
        self.states, self.slots = np.zeros(count, STATE), np.zeros(count, kernels.SLOT)
        self.slots["next_learner"] = NONE if self.seat is None else self.seat
        self.slots["forfeit_score"], self.slots["forfeit_margin"] = forfeit_rewards(edition)
        self.opponents = Opponents(edition, self.slots, self.players)
        self._in_use = ThreadGuard()
        self.set_rivals(rivals)
        self.use_threads(1)
        self._observer = Observer(self.layout, count)
        self._to_show = np.zeros(count, np.int64)
        self._places = np.arange(count)
        self._no_actions = np.zeros(count, np.int64)
        self.observations = np.zeros((count, self.layout.size), np.float32)
        self.masks = np.zeros((count, edition.action_count), bool)
        self.started = False

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored)
        self.opponents.renew_addresses(self.slots)

    @property
    def reward(self) -> str:
        """A new one holds from each slot's next game."""
        return kernels.REWARDS[self._setup["reward"][0]]

    @reward.setter
    def reward(self, reward: str) -> None:
        if not isinstance(reward, str) or reward not in kernels.REWARDS:
            known = f"{suggestion(reward, kernels.REWARDS)}; use one of {', '.join(kernels.REWARDS)}"
            raise InputError(f"unknown reward {reward!r}{known}")
        self._setup["reward"] = kernels.REWARDS.index(reward)

    def set_rivals(self, rivals: Sequence[Sequence[Any]]) -> None:
        """They are drawn from each slot's next game on."""
        counts = [1, *map(len, rivals)]
        with self._in_use:
            self.opponents.replace([entrant for place in rivals for entrant in place], self.slots)
            self._setup["pick_count"][0, : self.players] = counts
            self._setup["first_pick"][0, : self.players] = np.cumsum([0, *counts[:-1]])

    def limit_steps(self, steps: int) -> None:
        self._setup["most_steps"] = whole_number(steps, "max_episode_steps", 1, 2**31 - 1)

    def use_threads(self, threads: int) -> None:
        self._pool = ThreadPool(min(self.count, whole_number(threads, "threads", 1, MAX_THREADS)))
        bounds = np.linspace(0, self.count, self._pool.threads + 1).astype(int).tolist()
        self._parts = list(starmap(slice, pairwise(bounds))) if self._pool.threads > 1 else [None]

    def close(self) -> None:
        self.opponents.release()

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
            positions = self._one_each(position)
            for index, game in [(index, self._read(positions[index], index)) for index in indices]:
                with self._in_use:
                    calls.copy_game(states_of(game), 0, self.states, index)
                self.slots["next_learner"][index] = (
                    positions[index].get("viewer", game.seat) if seat is None else seat
                )
            self.slots["order"][which] = kernels.START
        self._run(self._no_actions)
        self.slots["next_learner"] = NONE if self.seat is None else self.seat

    def _one_each(self, position: Any) -> Sequence[Any]:
        if not isinstance(position, list | tuple):
            return [position] * self.count
        if len(position) != self.count:
            raise PositionError(
                f"give one position, or a list of one for each of the {self.count} games, not {len(position)}"
            )
        return position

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
        masks[self.slots["illegal"]] = False
        masks[
            self.slots["illegal"] | (self.states["phase"] == OVER), tables_of(self.edition)["pass_action"]
        ] = True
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
        with self._in_use:
            self.started = False  # and so it stays, if an opponent raises
            self._to_show.fill(NONE)
            while self._pool.total(partial(self._run_part, actions), self._parts):
                self.opponents.reply(self.states, self.slots)
            self.opponents.finish_tables(self.states, self.slots)
            self.started = True

    def _run_part(self, actions: np.ndarray, part: slice | None) -> int:
        """Play on in some slots or all. Returns how many wait for an agent in Python; if none, observes them."""
        opponents = self.opponents
        arrays: Any = (self.states, self.slots, opponents.seats, self._observer.memos, actions, self.masks)
        arrays += (self._to_show, self.observations, self._places)
        if part is not None:
            arrays = [array[part] for array in arrays]
        states, slots, seats, memos, actions, masks, to_show, observations, places = arrays
        table = states, tables_of(self.edition), self._setup, slots, opponents.records, seats
        waiting = kernels.run_slots(*table, bot_addresses(opponents.bots), memos, actions, masks, to_show)
        if not waiting:
            self._observer.observe(states, to_show, observations, places)
        return waiting
