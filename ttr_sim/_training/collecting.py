"""Collecting: a function from weights and a seed to a batch, or to an evaluation. Threads and Dask both call it."""

import copy
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._game import Mix, Views, margins_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import InputError
from ttr_sim._training.batch import Arrays, Batch, concatenate
from ttr_sim._training.networks.base import Network
from ttr_sim._training.networks.modules import Critic
from ttr_sim._training.playing import Deal, Wave
from ttr_sim._training.returns import ENDING, targets_for
from ttr_sim._training.settings import PAST, SELF, TrainingSettings
from ttr_sim._training.teaching import teachers_probabilities
from ttr_sim.agents._internal import as_agent, is_batched, is_compiled, require_fit, unit_of, writer_for

DECISIONS_A_TRAIN = 1.35  # a low guess of one seat's choices in a game, so that one wave mostly fills a shard
MOST_EMPTY_GAMES = 1000
EVALUATION_STREAM = 2**64  # no run has that seed
RESULTS = ("win_rate", "score", "margin", "tickets_done")


class Versions(NamedTuple):
    """The weights that play a batch. Those of the critic are among the `latest`."""

    latest: Arrays
    past: Arrays | None = None


class Collector:
    """Plays the shards of a run's batches, and its evaluations. A task is a function that takes this object."""

    def __init__(self, mix: Mix, settings: TrainingSettings, network: Network, critic: Critic | None) -> None:
        self.mix, self.settings = mix, settings
        self.network, self.critic = copy.deepcopy((network, critic))  # each task loads a copy of these
        self._shared: dict[int, Any] = {}
        self._own: dict[tuple[Any, ...], Any] = {}
        self._is_closed = False
        self.rivals = settings.rivals()
        agents = [self._agent(each) for each in (*self.rivals.values(), settings.teacher) if each is not None]
        for agent in agents:
            for edition in mix.editions:
                require_fit(agent, edition)
        self.is_slow = any(
            hasattr(each, "improve") or not (is_compiled(each) or is_batched(each)) for each in agents
        )

    def __call__(self, task: Callable[["Collector"], Any]) -> Any:
        return task(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_shared": {}, "_own": {}}

    def close(self) -> None:
        self._is_closed = True

    def _agent(self, given: Any, *place: int) -> Any:
        """Find the agent for a place at the tables. One that may keep state is made for each thread and place."""
        key = threading.get_ident(), id(given), *place
        if id(given) not in self._shared and key not in self._own:
            agent = as_agent(given)
            if is_compiled(agent) or is_batched(agent):
                self._shared[id(given)] = agent
            else:
                self._own[key] = copy.deepcopy(agent) if agent is given else agent
        return self._shared[id(given)] if id(given) in self._shared else self._own[key]

    def _deal(
        self, rng: np.random.Generator, slot: int, opponents: Sequence[Any], networks: dict[str, Network]
    ) -> Deal:
        edition, count = self.mix.draw(rng)
        seed, learner, *picks = rng.integers([2**63, count, *[len(opponents)] * count]).tolist()
        given = [SELF if seat == learner else opponents[pick] for seat, pick in enumerate(picks)]
        players = [
            networks[each] if each in (SELF, PAST) else self._agent(each, slot, seat)
            for seat, each in enumerate(given)
        ]
        return Deal(edition, seed, players)

    def _while_open(self, steps: Any) -> Iterator[Any]:
        for step in steps:
            if self._is_closed:
                raise CancelledError
            yield step

    def evaluate(self, weights: Arrays, rival: str, games: range) -> np.ndarray:
        """Play some fixed deals against one of the `rivals`, by the likeliest actions, and list the `RESULTS`."""
        network = self.network.playing(weights)
        rngs = (np.random.default_rng([EVALUATION_STREAM, game]) for game in games)
        wave = Wave(
            [self._deal(rng, slot, [self.rivals[rival]], {SELF: network}) for slot, rng in enumerate(rngs)],
            network,
        )
        for _ in self._while_open(wave.play(None)):
            pass
        rows = []
        for deal, score in zip(wave.deals, wave.scores(), strict=True):
            seat = [player is network for player in deal.players].index(True)
            margin = margins_of(score["scores"][None, : len(deal.players)])[0, seat]
            rows.append((score["win"][seat], score["scores"][seat], margin, score["tickets_done"][seat]))
        return np.array(rows)

    def collect(self, versions: Versions, seed: Sequence[int], size: int, teach: bool) -> list[Batch]:
        """Play whole games, and return a share of `size` decisions for each minibatch of an update."""
        rng, wanted = np.random.default_rng(seed), size * self.settings.horizon
        networks = {SELF: self.network.playing(versions.latest)}
        if versions.past:
            networks[PAST] = self.network.playing(versions.past)
        critic = self.critic and self.critic.playing(versions.latest)
        batches: list[Batch] = []
        games = 0
        while (missing := wanted - sum(len(batch.counts) for batch in batches)) > 0:
            wave = Wave(list(self._deals(rng, missing, networks)), networks[SELF])
            if rounds := [self._noted(each, critic, teach) for each in self._while_open(wave.play(rng))]:
                batches.append(self._finish(wave, concatenate(rounds), rng, missing, teach))
            elif (games := games + len(wave.deals)) > MOST_EMPTY_GAMES + wanted:
                raise InputError("these games have no decisions to learn from; change the rules")
        batch = concatenate(batches)
        return list(map(batch.take, rng.permutation(len(batch.counts))[:wanted].reshape(-1, size)))

    def _noted(self, batch: Batch, critic: Critic | None, teach: bool) -> Batch:
        """Let the critic value a round's decisions, and drop their states unless something needs them."""
        if critic:
            batch.notes["margin"] = critic.values_of(batch)
        elif not (teach or self.settings.loss or self.network.needs_states):
            del batch.notes["state"]
        return batch

    def _deals(
        self, rng: np.random.Generator, decisions: float, networks: dict[str, Network]
    ) -> Iterator[Deal]:
        """Deal enough games for about so many decisions."""
        learner, slot = networks[SELF], 0
        while decisions > 0:
            yield (deal := self._deal(rng, slot, self.settings.opponents, networks))
            seats = sum(learner.estimates_score or player is learner for player in deal.players)
            decisions -= DECISIONS_A_TRAIN * deal.edition.rules["trains"] * seats
            slot += 1

    def _finish(self, wave: Wave, batch: Batch, rng: np.random.Generator, wanted: int, teach: bool) -> Batch:
        """Add what the learner needs to a wave's decisions."""
        batch.notes.update(targets_for(batch.notes, _endings(wave), self.settings))
        if teach:  # a lesson may be dear, so none is wasted
            batch = batch.take(np.sort(rng.permutation(len(batch.counts))[:wanted]))
            batch.actions["teacher"] = self._lessons(batch, rng)
        if self.settings.loss:
            batch.notes["final"] = wave.states.take(batch.notes["table"])
        tickets_actions = writer_for(*batch.editions).rules["tickets_action"][batch.notes["board"]]
        batch.actions["draws_tickets"] = batch.actions["number"] == tickets_actions[batch.decisions()]
        return batch

    def _lessons(self, batch: Batch, rng: np.random.Generator) -> np.ndarray:
        """Find the teacher's probability of each of a batch's actions, for one seat of one game at a time."""
        teacher, notes = self._agent(self.settings.teacher), batch.notes
        lessons = np.zeros(batch.counts.sum(), np.float32)
        players = np.where(batch.counts, notes["table"] * MAX_SEATS + notes["seat"], NONE)
        for player in self._while_open(np.unique(players[players != NONE])):
            rows = np.flatnonzero(players == player)
            views, actions = (
                Views(notes["state"], rows, batch.editions[notes["board"][rows[0]]]),
                batch.action_rows(rows),
            )
            decisions = np.repeat(np.arange(len(rows)), batch.counts[rows])
            lessons[actions] = teachers_probabilities(teacher, views, rng)[
                decisions, batch.actions["number"][actions]
            ]
        return lessons


def _endings(wave: Wave) -> np.ndarray:
    endings = np.zeros(len(wave.deals), ENDING)
    for index, (deal, scores) in enumerate(zip(wave.deals, wave.scores()["scores"], strict=True)):
        count, unit = len(deal.players), unit_of(deal.edition)
        endings["players"][index] = count
        endings["scores"][index, :count] = scores[:count] / unit
        endings["margins"][index, :count] = margins_of(scores[None, :count])[0] / unit
    return endings
