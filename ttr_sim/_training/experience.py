"""Plays an update's games on threads, and cuts their decisions into minibatches."""

import copy
import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import Game, Games, states_of
from ttr_sim._runner import Table, ask_batch, call_agent
from ttr_sim._support.errors import AgentError, IllegalActionError, InputError
from ttr_sim._training.episodes import CURSOR, NOTE, gather_options, play_episode
from ttr_sim._training.settings import PAST, SELF, TrainingSettings
from ttr_sim.agents._internal import (
    BY_CALLER,
    IN_PYTHON,
    MAX_OPTIONS,
    OPTION_SIZE,
    POLICY,
    SEAT,
    SITUATION_SIZE,
    Weights,
    as_agent,
    bot_addresses,
    bots_at,
    is_batched,
    is_compiled,
    network_seat,
    policy_of,
    require_fit,
)

# The shards follow from the settings alone, so no result depends on the cores. Each has one game at a time.
SHARD_NOTES, BATCHED_SHARD_NOTES, MOST_SHARDS = 4096, 256, 128
SPARE_NOTES = 1024  # for the game that fills a shard
MOST_EMPTY_GAMES = 1000
_FULL = object()

DrawTable = Callable[[np.random.Generator], tuple[Edition, int]]  # an edition and a number of players


class Minibatch(NamedTuple):
    notes: np.ndarray
    situations: np.ndarray
    options: np.ndarray
    decisions: np.ndarray  # for each option, the place of its note


class Question(NamedTuple):
    """A game that waits for an agent in Python."""

    table: Table
    game: Game


class Shard:
    """A part of an update's games. It has opponents of its own, but for the `shared` ones, which keep no state."""

    def __init__(
        self, settings: TrainingSettings, shared: dict[int, Any], arrays: tuple[np.ndarray, ...]
    ) -> None:
        self.arrays = arrays
        self.cursors = np.zeros(1, CURSOR)
        self.cursors["gae_lambda"] = settings.gae_lambda
        self.cursors["win_weight"] = settings.win_weight
        self.cursors["insight"] = settings.insight
        self._opponents = settings.opponents
        self._shared = shared
        self._agents: dict[tuple[int, int], Any] = {}

    def play(
        self, draw_table: DrawTable, weights: Weights, past: Weights, rng: np.random.Generator
    ) -> Iterator[Question | None]:
        """Play whole games until the shard is full. It pauses after each, and whenever it has a question."""
        cursor = self.cursors[0]
        cursor["first_note"] = cursor["notes"] = cursor["options"] = 0
        games = 0
        while cursor["notes"] < len(self.arrays[0]) - SPARE_NOTES:
            yield from self._play_game(*draw_table(rng), weights, past, rng)
            games += 1
            if games > cursor["notes"] + MOST_EMPTY_GAMES:
                raise InputError("these games have no decisions to learn from; change the rules")
            yield None

    def _play_game(
        self, edition: Edition, players: int, weights: Weights, past: Weights, rng: np.random.Generator
    ) -> Iterator[Question]:
        seed, learner, *picks = rng.integers([2**63, players, *[len(self._opponents)] * players]).tolist()
        agents = [
            None if seat == learner else self._agent(pick, seat, past) for seat, pick in enumerate(picks)
        ]
        game = Game(edition, players, seed)
        table = Table.start(game, agents, seed)
        watchers = np.frombuffer(bytearray(network_seat(weights, edition).tobytes() * players), SEAT)
        watchers["stream"] = table.seats["stream"]
        watchers["mind"]["unskilled"] = ~np.isin(table.seats["bot"], (BY_CALLER, POLICY))
        arguments = (
            states_of(game),
            tables_of(edition),
            table.seats,
            watchers,
            bot_addresses(bots_at(table.seats)),
        )
        while not play_episode(*arguments, self.cursors, *self.arrays):
            yield Question(table, game)
        if game.over and IN_PYTHON in table.seats["bot"]:
            table.finish(game)

    def _agent(self, pick: int, seat: int, past: Weights) -> Any:
        given = self._opponents[pick]
        if given in (SELF, PAST):
            return None if given == SELF else policy_of(past)
        if pick not in self._shared and (pick, seat) not in self._agents:
            agent = as_agent(given)
            self._agents[pick, seat] = copy.deepcopy(agent) if agent is given else agent
        return self._shared[pick] if pick in self._shared else self._agents[pick, seat]


def answer(questions: Iterable[Question]) -> None:
    """Play one decision in each game. A batched agent is asked once for all its games of an edition."""
    batches = defaultdict(list)
    for table, game in questions:
        batches[id(table.agents[game.seat]), game.edition, game.players].append(Question(table, game))
    for batch in batches.values():
        tables, games = zip(*batch, strict=True)
        agent = tables[0].agents[games[0].seat]
        try:
            actions: Any = (table.ask(game) for table, game in batch)
            if is_batched(agent):
                states, act_batch = (
                    states_of(Games.from_games(games)),
                    partial(call_agent, agent, "act_batch"),
                )
                actions = ask_batch(
                    act_batch, states, np.arange(len(games)), games[0].edition, tables.__getitem__, None
                )
            for game, action in zip(games, actions, strict=True):
                game.step(action)
        except IllegalActionError as error:
            raise AgentError(f"the opponent {agent!r} broke a rule: {error}") from None


class Experience:
    def __init__(
        self, draw_table: DrawTable, settings: TrainingSettings, threads: int, edition: Edition
    ) -> None:
        models = {
            pick: as_agent(given)
            for pick, given in enumerate(settings.opponents)
            if given not in (SELF, PAST)
        }
        for model in models.values():
            require_fit(model, edition)
        shared = {pick: model for pick, model in models.items() if is_batched(model) or is_compiled(model)}
        has_batched = any(map(is_batched, models.values()))
        wanted = settings.envs * settings.horizon
        shards = min(MOST_SHARDS, math.ceil(wanted / (BATCHED_SHARD_NOTES if has_batched else SHARD_NOTES)))
        room = math.ceil(wanted / shards) + SPARE_NOTES
        self._notes = np.zeros((shards, room), NOTE)
        self._situations = np.empty((shards, room, SITUATION_SIZE), np.float32)
        self._option_rows = np.empty(
            (shards, room * MAX_OPTIONS, OPTION_SIZE), np.float32
        )  # most is never touched
        self._shards = [
            Shard(settings, shared, arrays)
            for arrays in zip(self._notes, self._situations, self._option_rows, strict=True)
        ]
        self._draw_table = draw_table
        self._minibatches = settings.horizon
        self._threads = (
            1 if has_batched else min(threads, shards)
        )  # so that the batches do not depend on the cores
        self.stop = threading.Event()

    def _drive(self, playing: list[Iterator[Question | None]]) -> None:
        """Take some shards in turn until all are full."""
        while playing and not self.stop.is_set():
            pauses = {each: next(each, _FULL) for each in playing}
            playing = [each for each, pause in pauses.items() if pause is not _FULL]
            answer(pause for pause in pauses.values() if isinstance(pause, Question))

    def gather(self, weights: Weights, past: Weights, rng: np.random.Generator) -> list[Minibatch]:
        rngs = rng.spawn(len(self._shards))
        playing = [
            shard.play(self._draw_table, weights, past, own)
            for shard, own in zip(self._shards, rngs, strict=True)
        ]
        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(self._drive, (playing[first :: self._threads] for first in range(self._threads))))
        counts = [shard.cursors["notes"][0] for shard in self._shards]
        self._notes["first_option"] += (
            self._option_rows.shape[1] * np.arange(len(counts), dtype=np.int32)[:, None]
        )
        rows = np.flatnonzero(np.arange(self._notes.shape[1]) < np.array(counts)[:, None])
        return [self._minibatch(part) for part in np.array_split(rng.permutation(rows), self._minibatches)]

    def _minibatch(self, rows: np.ndarray) -> Minibatch:
        notes = self._notes.reshape(-1).take(rows)
        options = np.empty((notes["option_count"].sum(), OPTION_SIZE), np.float32)
        decisions = np.empty(len(options), np.int64)
        gather_options(notes, self._option_rows.reshape(-1, OPTION_SIZE), options, decisions)
        return Minibatch(
            notes, self._situations.reshape(-1, SITUATION_SIZE).take(rows, axis=0), options, decisions
        )
