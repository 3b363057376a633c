"""Plays an update's games on threads, and cuts their decisions into minibatches."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import Game, states_of
from ttr_sim._runner import Table
from ttr_sim._support.errors import AgentError, IllegalActionError, InputError
from ttr_sim._training.episodes import CURSOR, NOTE, gather_options, play_episode
from ttr_sim._training.settings import PAST, SELF, TrainingSettings
from ttr_sim.agents import make
from ttr_sim.agents._internal import (
    IN_PYTHON,
    MAX_OPTIONS,
    OPTION_SIZE,
    SEAT,
    SITUATION_SIZE,
    Weights,
    bot_addresses,
    bots_at,
    network_seat,
    policy_of,
)

SHARD_NOTES, MOST_SHARDS = (
    4096,
    32,
)  # the shards follow from the settings alone, so no result depends on the cores
SPARE_NOTES = 1024  # for the game that fills a shard
MOST_EMPTY_GAMES = 1000

DrawTable = Callable[[np.random.Generator], tuple[Edition, int]]  # an edition and a number of players


class Minibatch(NamedTuple):
    notes: np.ndarray
    situations: np.ndarray
    options: np.ndarray
    decisions: np.ndarray  # for each option, the place of its note


class Shard:
    """A part of an update's games, with opponents of its own."""

    def __init__(
        self, settings: TrainingSettings, notes: np.ndarray, situations: np.ndarray, options: np.ndarray
    ) -> None:
        self.arrays = notes, situations, options
        self.cursors = np.zeros(1, CURSOR)
        self.cursors["gae_lambda"] = settings.gae_lambda
        self.cursors["win_weight"] = settings.win_weight
        self._opponents = settings.opponents
        self._agents: dict[tuple[str, int], Any] = {}

    def play(
        self,
        draw_table: DrawTable,
        weights: Weights,
        past: Weights,
        rng: np.random.Generator,
        stop: threading.Event,
    ) -> int:
        """Play whole games until the shard is full, and return the count of notes."""
        cursor = self.cursors[0]
        cursor["first_note"] = cursor["notes"] = cursor["options"] = 0
        games = 0
        while cursor["notes"] < len(self.arrays[0]) - SPARE_NOTES and not stop.is_set():
            self._play_game(*draw_table(rng), weights, past, rng)
            games += 1
            if games > cursor["notes"] + MOST_EMPTY_GAMES:
                raise InputError("these games have no decisions to learn from; change the rules")
        return int(cursor["notes"])

    def _play_game(
        self, edition: Edition, players: int, weights: Weights, past: Weights, rng: np.random.Generator
    ) -> None:
        seed, learner, *picks = rng.integers([2**63, players, *[len(self._opponents)] * players]).tolist()
        specs = [SELF if seat == learner else self._opponents[pick] for seat, pick in enumerate(picks)]
        game = Game(edition, players, seed)
        table = Table.start(game, [self._agent(spec, seat, past) for seat, spec in enumerate(specs)], seed)
        watchers = np.frombuffer(bytearray(network_seat(weights, edition).tobytes() * players), SEAT)
        watchers["stream"] = table.seats["stream"]
        watchers["mind"]["unskilled"] = [spec not in (SELF, PAST) for spec in specs]
        bots = bot_addresses(bots_at(table.seats))
        while not play_episode(
            states_of(game), tables_of(edition), table.seats, watchers, bots, self.cursors, *self.arrays
        ):
            try:
                game.step(table.ask(game))
            except IllegalActionError as error:
                raise AgentError(f"the opponent {specs[game.seat]!r} broke a rule: {error}") from None
        if game.over and IN_PYTHON in table.seats["bot"]:
            table.finish(game)

    def _agent(self, spec: str, seat: int, past: Weights) -> Any:
        if spec in (SELF, PAST):
            return None if spec == SELF else policy_of(past)
        if (spec, seat) not in self._agents:
            self._agents[spec, seat] = make(spec)
        return self._agents[spec, seat]


class Experience:
    def __init__(self, draw_table: DrawTable, settings: TrainingSettings, threads: int) -> None:
        wanted = settings.envs * settings.horizon
        shards = min(MOST_SHARDS, math.ceil(wanted / SHARD_NOTES))
        room = math.ceil(wanted / shards) + SPARE_NOTES
        self._notes = np.zeros((shards, room), NOTE)
        self._situations = np.empty((shards, room, SITUATION_SIZE), np.float32)
        self._option_rows = np.empty(
            (shards, room * MAX_OPTIONS, OPTION_SIZE), np.float32
        )  # most is never touched
        self._shards = [
            Shard(settings, *arrays)
            for arrays in zip(self._notes, self._situations, self._option_rows, strict=True)
        ]
        self._draw_table = draw_table
        self._minibatches = settings.horizon
        self._threads = threads
        self.stop = threading.Event()

    def gather(self, weights: Weights, past: Weights, rng: np.random.Generator) -> list[Minibatch]:
        def play(shard: Shard, own_rng: np.random.Generator) -> int:
            return shard.play(self._draw_table, weights, past, own_rng, self.stop)

        with ThreadPoolExecutor(self._threads) as pool:
            counts = list(pool.map(play, self._shards, rng.spawn(len(self._shards))))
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
