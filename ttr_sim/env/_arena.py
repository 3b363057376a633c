"""A batch of games with their opponents. Every environment is a thin layer over it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, OVER, STATE
from ttr_sim._editions import Edition, edition_to_dict, tables_of
from ttr_sim._game import Game, copy_of, deal_seeds, refusal_of, states_of
from ttr_sim._support.errors import IllegalActionError, InputError, PositionError, suggestion, whole_number
from ttr_sim.agents._internal import bot_addresses
from ttr_sim.env import _kernels as kernels
from ttr_sim.env._forfeits import forfeit_rewards
from ttr_sim.env._observers import SlotObserver
from ttr_sim.env._opponents import Opponents
from ttr_sim.env._sampler import GameKind, GameSampler
from ttr_sim.env._threads import ThreadGuard, ThreadPool

MAX_THREADS = 256


class Arena:
    """Slots that each play one game after another.

    Args:
        rivals: For each seat after the learner's, the agents that may sit there. None is the caller.
        seat: The learner's seat, or None to draw it for each game.

    Attributes:
        slots: A `SLOT` record for each slot, which the next call overwrites.
        started: Whether every slot has a game that can be stepped.
    """

    def __init__(
        self,
        sampler: GameSampler,
        observer: SlotObserver,
        count: int,
        rivals: Sequence[Sequence[Any]],
        seat: int | None,
        reward: str,
        skip_forced: bool,
    ) -> None:
        self.sampler, self.observer, self.count = sampler, observer, count
        self.max_players = max(sampler.player_counts)
        self._seat = self._checked_seat(seat)
        self._settings = np.zeros(1, kernels.SETTINGS)
        self._settings["skip_forced"] = bool(skip_forced)
        self.reward = reward
        self.states, self.slots = np.zeros(count, STATE), np.zeros(count, kernels.SLOT)
        self.slots["next_learner"] = self._seat
        self.opponents = Opponents(sampler, count)
        self._guard = ThreadGuard()
        self.set_rivals(rivals)
        self._pool = ThreadPool(1)
        first = GameKind(sampler.editions[0], sampler.player_counts[0])
        self._kinds = [first] * count
        self._set_kinds(dict.fromkeys(range(count), first))
        self._seats_to_observe = np.zeros(count, np.int64)
        self._no_actions = np.zeros(count, np.int64)
        self.started = False

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored)
        self.opponents.renew_addresses(self.slots)

    def _checked_seat(self, seat: int | None) -> int:
        return NONE if seat is None else whole_number(seat, "seat", 0, min(self.sampler.player_counts) - 1)

    @property
    def reward(self) -> str:
        """The name of the reward that new games pay."""
        return kernels.REWARDS[self._settings["reward"][0]]

    @reward.setter
    def reward(self, reward: str) -> None:
        if not isinstance(reward, str) or reward not in kernels.REWARDS:
            known = f"{suggestion(reward, kernels.REWARDS)}; use one of {', '.join(kernels.REWARDS)}"
            raise InputError(f"unknown reward {reward!r}{known}")
        self._settings["reward"] = kernels.REWARDS.index(reward)

    def set_rivals(self, rivals: Sequence[Sequence[Any]]) -> None:
        """Choose the opponents of each slot's next game, and of those after it."""
        counts = [1, *map(len, rivals)]
        with self._guard:
            self.opponents.replace([entrant for place in rivals for entrant in place], self.slots)
            self._settings["entrant_count"][0, : self.max_players] = counts
            self._settings["first_entrant"][0, : self.max_players] = np.cumsum([0, *counts[:-1]])

    def limit_steps(self, steps: int) -> None:
        self._settings["max_steps"] = whole_number(steps, "max_episode_steps", 1, 2**31 - 1)

    def use_threads(self, threads: int) -> None:
        self._pool = ThreadPool(whole_number(threads, "threads", 1, MAX_THREADS))
        self._group_slots()

    def close(self) -> None:
        self.opponents.release()

    @property
    def finished(self) -> np.ndarray:
        """Which slots' episodes have ended."""
        return self.slots["status"] == kernels.FINISHED

    def game(self, index: int) -> Game:
        """Return a copy of one slot's game."""
        self._require_game(index)
        with self._guard:
            return copy_of(self.states, index, self._kinds[index].edition)

    def legal(self) -> np.ndarray:
        """Return the action masks, as a new array."""
        with self._guard:
            return self.observer.legal(self.states, self.slots)

    def seen_by(self, seats: np.ndarray) -> Any:
        """Return new observations, for any seat of each slot."""
        self._require_game(slice(None))
        with self._guard:
            return self.observer.seen_by(self.states, self.slots, seats)

    def state(self) -> Any:
        """Return what a central critic sees in each slot."""
        self._require_game(slice(None))
        with self._guard:
            return self.observer.state(self.states, self.slots)

    def _require_game(self, which: int | slice) -> None:
        if not np.all(self.states["players"][which]):
            raise ResetNeeded("there is no game yet; call reset()")

    def seed(self, keys: Any, which: Any = slice(None)) -> None:
        """Give slots new series of deals. A key is a kernel's word."""
        self.slots["key"][which] = keys
        self.slots["deals"][which] = 0

    def deal(self, which: Any = slice(None), position: Any = None, seat: int | None = None) -> None:
        """Start the next game in some slots, and overwrite their observations and masks."""
        learner = self._seat if seat is None else self._checked_seat(seat)
        with self._guard:
            if position is None:
                self._draw_kinds(which)
                self.slots["command"][which] = kernels.DEAL
                self.slots["next_learner"][which] = learner
            else:
                self._load_positions(which, position, learner)
            self._seats_to_observe.fill(NONE)
            self._run(self._no_actions)
            self.slots["next_learner"] = self._seat

    def _next_seeds(self, which: Any) -> dict[int, int]:
        """Return the seed of each slot's next game."""
        seeds = deal_seeds(self.slots["key"][which], self.slots["deals"][which])
        return dict(zip(np.arange(self.count)[which].tolist(), seeds.tolist(), strict=True))

    def _draw_kinds(self, which: Any) -> None:
        if not self.sampler.is_fixed:
            self._set_kinds(
                {index: self.sampler.draw(seed) for index, seed in self._next_seeds(which).items()}
            )

    def _set_kinds(self, kinds: dict[int, GameKind]) -> None:
        """Choose the edition and the player count of some slots' next games."""
        rows_of = defaultdict(list)
        for index, kind in kinds.items():
            rows_of[kind].append(index)
        for kind in rows_of:
            self.opponents.records_for(
                kind.edition
            )  # an opponent may refuse it, so this comes before any change
        for kind, rows in rows_of.items():
            for index in rows:
                self._kinds[index] = kind
            self.slots["players"][rows] = kind.players
            self.slots["edition"][rows] = self.sampler.place_of(kind.edition)
            self.slots["forfeit_score"][rows], self.slots["forfeit_margin"][rows] = forfeit_rewards(
                kind.edition
            )
        if kinds:
            self._group_slots()

    def _group_slots(self) -> None:
        """Gather the slots by their kind of game, and split each group, and all the slots, among the threads."""
        rows_of = defaultdict(list)
        for index, kind in enumerate(self._kinds):
            rows_of[kind].append(index)
        self._groups = {kind: np.array(rows) for kind, rows in rows_of.items()}
        self._parts = [
            (kind, part)
            for kind, rows in self._groups.items()
            for part in np.array_split(rows, min(self._pool.threads, len(rows)))
        ]
        self._shares = np.array_split(np.arange(self.count), min(self._pool.threads, self.count))
        self.observer.use_kinds(self._kinds)
        self.opponents.keep_records({kind.edition for kind in self._groups})

    def _load_positions(self, which: Any, given: Any, learner: int) -> None:
        positions = given if isinstance(given, list | tuple) else [given] * self.count
        if len(positions) != self.count:
            raise PositionError(
                f"give one position, or a list of one for each of the {self.count} games, not {len(positions)}"
            )
        games = {index: self._read(positions[index], seed) for index, seed in self._next_seeds(which).items()}
        self._set_kinds({index: GameKind(game.edition, game.players) for index, game in games.items()})
        for index, game in games.items():
            calls.copy_game(states_of(game), 0, self.states, index)
            viewer = positions[index].get("viewer", game.seat)
            self.slots["next_learner"][index] = viewer if learner == NONE else learner
        self.slots["command"][which] = kernels.START

    def _read(self, position: Any, seed: int) -> Game:
        """Read a position.

        A position's game. Where there is just one edition, the position need not name its board and rules.
        """
        if not isinstance(position, Mapping):
            raise PositionError(f"a position is a dict, as from game.position(), not {position!r:.80}")
        sampler = self.sampler
        editions, counts = sampler.edition, sampler.players
        implied = edition_to_dict(editions) if isinstance(editions, Edition) else {}
        game = Game.from_position(implied | dict(position), seed)
        if not sampler.function and game.edition not in sampler.editions:
            raise PositionError(
                f"the position is of {game.edition!r}, but this environment plays {editions!r}"
            )
        if game.players not in sampler.player_counts:
            raise PositionError(f"the position has {game.players} players, but this environment has {counts}")
        if game.over:
            raise PositionError("the position's game is over; give one with a decision left")
        return game

    def require_legal(self, numbers: np.ndarray, actions: np.ndarray) -> None:
        """Raise for the first of the agent's `actions` that would forfeit its game. `numbers` are the game's."""
        known = (actions >= 0) & (actions < self.observer.action_count)
        legal = known & self.legal()[np.arange(self.count), actions * known]
        for index in np.flatnonzero(~legal & ~self.finished & (self.states["phase"] != OVER)):
            where = f"environment {index}: " if self.count > 1 else ""
            if not known[index] or numbers[index] == NONE:
                raise IllegalActionError(
                    f"{where}there is no action {actions[index]}; choose by the action mask"
                )
            raise refusal_of(self.states[index], self._kinds[index].edition, int(numbers[index])).error(where)

    def step(self, numbers: np.ndarray, allocate: bool = True) -> None:
        """Play an int64 action number in each slot. A finished slot ignores it, and starts its next game.

        The observations and masks go into new arrays, unless `allocate` is False.
        """
        with self._guard:
            if not self.sampler.is_fixed:
                self._draw_kinds(self.finished)
            self.slots["command"] = kernels.MOVE
            if allocate:
                self.observer.allocate()
            self._run(numbers)

    def observe_again(self) -> None:
        """Write every slot's observation and mask, and change no game."""
        with self._guard:
            self._seats_to_observe[:] = self.slots["seat"]
            self._pool.filter(self._observe, self._shares)
            self.observer.masks[:] = self.legal()

    def _run(self, numbers: np.ndarray) -> None:
        """Carry out the slots' commands, and ask the opponents in Python until none is to move."""
        self.started = False  # and so it stays, if an opponent raises
        waiting = self._pool.filter(self._run_part, self._parts, numbers)
        while waiting:
            self.opponents.reply(self.states, self.slots, self._groups)
            waiting = self._pool.filter(self._run_part, waiting, numbers)
        if not self.sampler.is_fixed:
            self._pool.filter(self._observe, self._shares)
        self.opponents.finish_games(self.states, self.slots, self._kinds)
        self.started = True

    def _run_part(self, part: tuple[GameKind, np.ndarray], numbers: np.ndarray) -> bool:
        """Play on in some slots. Returns whether any waits for an agent in Python.

        If none does, it observes them. Games of several kinds are observed later, all together.
        """
        kind, rows = part
        opponents, observer = self.opponents, self.observer
        waiting = kernels.run_slots(
            self.states,
            tables_of(kind.edition),
            self._settings,
            self.slots,
            rows,
            opponents.records_for(kind.edition),
            opponents.seats,
            bot_addresses(opponents.bots),
            observer.memos,
            numbers,
            observer.number_masks,
            self._seats_to_observe,
        )
        if not waiting and self.sampler.is_fixed:
            observer.write(self.states, self.slots, rows, self._seats_to_observe)
        return waiting > 0

    def _observe(self, rows: np.ndarray) -> None:
        self.observer.write(self.states, self.slots, rows, self._seats_to_observe)
