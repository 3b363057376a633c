"""Plays games on any boards side by side, so that a network is asked about all its positions at once."""

import math
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.kernels import list_legal, nth_action, step
from ttr_sim._core.layout import ACTIONS, NONE, OVER, SCORE, STATE, RulesArray, States
from ttr_sim._editions import Edition, actions_of, tables_of
from ttr_sim._game import Game, game_in, states_of
from ttr_sim._jit import Flags, Floats, Ints, entry, local
from ttr_sim._runner import SeatRows, Table, ask_batch, call_agent
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import AgentError, IllegalActionError, InputError
from ttr_sim._training.batch import Batch, positions
from ttr_sim._training.networks.base import Network
from ttr_sim.agents import _internal as bots
from ttr_sim.agents._internal import BY_CALLER, IN_PYTHON, decide, is_paying

SHARED_AGENTS = threading.Lock()  # a user's batched agent serves every thread, one at a time


class Deal(NamedTuple):
    """One game to play. Each of the `players` is an agent or a `Network`."""

    edition: Edition
    seed: int
    players: Sequence[Any]


@entry
def advance(
    games: States,
    all_rules: RulesArray,
    boards: Ints,
    seats: SeatRows,
    addresses: Ints,
    answers: Ints,
    watching: bool,
    shown: Flags,
    paying: Flags,
) -> None:
    """Play each game's answer, if any, and then on until a network is to be `shown` it, or Python is to move.

    A forced move is never shown. If `watching`, the other seats' choices are, but for their payments.
    """
    legal = local(ACTIONS)
    for index in range(len(games)):
        game, rules = games[index], all_rules[boards[index]]
        if answers[index] != NONE:
            step(game, rules, answers[index])
        elif shown[index]:
            step(game, rules, decide(game, rules, seats[index, game.seat], addresses))
        shown[index] = False
        while game.phase != OVER:
            seat = seats[index, game.seat]
            list_legal(game, rules, legal)
            paying[index] = is_paying(game)
            shown[index] = legal.count > 1 and (seat.bot == BY_CALLER or (watching and not is_paying(game)))
            if shown[index] or seat.bot == IN_PYTHON:
                break
            forced = seat.bot == BY_CALLER
            step(game, rules, nth_action(legal, 0) if forced else decide(game, rules, seat, addresses))


@entry
def choose(counts: Ints, logits: Floats, noise: Floats, chosen: Ints, log_probabilities: Floats) -> None:
    """Choose each decision's action with the highest logit plus noise. Gumbel noise samples the softmax."""
    first = 0
    for decision in range(len(counts)):
        best, highest, total = first, -math.inf, 0.0
        for place in range(first, first + counts[decision]):
            best = place if logits[place] + noise[place] > logits[best] + noise[best] else best
            highest = max(highest, logits[place])
        for place in range(first, first + counts[decision]):
            total += math.exp(logits[place] - highest)
        chosen[decision] = best - first if counts[decision] else NONE
        log_probabilities[decision] = logits[best] - highest - math.log(total) if counts[decision] else 0.0
        first += counts[decision]


class Wave:
    """Some games that start together. `learner` is the network whose decisions are noted."""

    def __init__(self, deals: Sequence[Deal], learner: Network) -> None:
        self.deals, self._learner = deals, learner
        boards = {
            edition: board for board, edition in enumerate(dict.fromkeys(deal.edition for deal in deals))
        }
        self._editions, self._boards = tuple(boards), np.array([boards[deal.edition] for deal in deals])
        self._writer = bots.writer_for(*self._editions)
        self.states = np.empty(len(deals), STATE)
        self._seats = np.zeros((len(deals), MAX_SEATS), bots.SEAT)
        self._readers = self._writer.readers.take(np.repeat(self._boards[:, None], MAX_SEATS, axis=1))
        self._players = np.zeros((len(deals), MAX_SEATS), np.int64)  # the id of each seat's player
        self._tables = [self._start(index, deal) for index, deal in enumerate(deals)]
        self._rivals = {each for deal in deals for each in deal.players if isinstance(each, Network)} - {
            learner
        }

    def _start(self, index: int, deal: Deal) -> Table:
        count = len(deal.players)
        calls.copy_game(states_of(Game(deal.edition, count, deal.seed)), 0, self.states, index)
        agents = [None if isinstance(player, Network) else player for player in deal.players]
        with SHARED_AGENTS:
            table = Table.start(self.game(index), agents, deal.seed)
        self._seats[index, :count].view(np.uint8)[:] = table.seats.view(np.uint8)
        self._players[index, :count] = list(map(id, deal.players))
        return table

    def game(self, index: int) -> Game:
        return game_in(self.states[index : index + 1], self.deals[index].edition)

    def scores(self) -> np.ndarray:
        """Score each game, as a `SCORE` record."""
        scores = np.zeros(len(self.deals), SCORE)
        for index, deal in enumerate(self.deals):
            calls.score_games(
                self.states[index : index + 1], tables_of(deal.edition), scores[index : index + 1]
            )
        return scores

    def play(self, rng: np.random.Generator | None) -> Iterator[Batch]:
        """Play to the end, and yield the learner's decisions of each round. Without `rng` it takes the likeliest."""
        everywhere, answers = np.arange(len(self.deals)), np.full(len(self.deals), NONE)
        watching = rng is not None and self._learner.estimates_score
        shown, paying = np.zeros((2, len(self.deals)), bool)
        addresses = bots.bot_addresses(bots.bots_at(self._seats.ravel()))
        table = self.states, self._writer.rules, self._boards, self._seats, addresses
        while True:
            advance(*table, answers, watching, shown, paying)
            playing, seats = self.states["phase"] != OVER, self.states["seat"]
            if not playing.any():
                break
            answers[:] = NONE
            players, kinds = self._players[everywhere, seats], self._seats["bot"][everywhere, seats]
            acting = players == id(self._learner)
            if len(rows := np.flatnonzero(shown & (acting | (watching & ~paying)))):
                unskilled = (kinds[rows] != BY_CALLER) & (kinds[rows] != bots.POLICY)
                batch = self._ask_network(self._learner, rows, acting[rows], unskilled, answers, rng)
                batch.notes.update(table=rows, seat=seats[rows], paying=paying[rows])
                yield batch
            for rival in self._rivals:
                if len(rows := np.flatnonzero(shown & (players == id(rival)))):
                    self._ask_network(rival, rows, shown[rows], ~shown[rows], answers, None)
            if len(rows := np.flatnonzero(playing & (kinds == IN_PYTHON))):
                self._ask_agents(rows, answers)
        for index in np.flatnonzero([IN_PYTHON in table.seats["bot"] for table in self._tables]).tolist():
            with SHARED_AGENTS:
                self._tables[index].finish(self.game(index))

    def _ask_network(
        self,
        network: Network,
        rows: np.ndarray,
        acting: np.ndarray,
        unskilled: np.ndarray,
        answers: np.ndarray,
        rng: np.random.Generator | None,
    ) -> Batch:
        states = np.empty(len(rows), STATE)
        calls.copy_games(self.states, rows, states)
        asked = positions(states, self._editions, self._boards[rows], acting, unskilled)
        batch, logits, values = network.look(asked, self._readers, rows)
        noise = np.zeros_like(logits) if rng is None else rng.gumbel(size=len(logits)).astype(np.float32)
        chosen, log_probabilities = np.empty(len(rows), np.int64), np.empty(len(rows), np.float32)
        choose(batch.counts, logits, noise, chosen, log_probabilities)
        if not np.isfinite(log_probabilities).all():
            raise InputError(
                "the network gave a legal action a logit that is not a number; "
                "check its forward, or start a new run with a lower learning rate"
            )
        answers[rows[acting]] = batch.actions["number"][(batch.firsts() + chosen)[acting]]
        batch.notes.update(chosen=chosen, log_probability=log_probabilities)
        batch.notes.update(margin=values[:, 0].copy(), score=values[:, -1].copy())
        return batch

    def _ask_agents(self, rows: np.ndarray, answers: np.ndarray) -> None:
        """Ask the agents in Python. A batched one is asked once for all its games at one kind of table."""
        groups = defaultdict(list)
        for index in rows.tolist():
            players = self.deals[index].players
            groups[id(players[self.states["seat"][index]]), self._boards[index], len(players)].append(index)
        for group in groups.values():
            edition, _, players = self.deals[group[0]]
            agent = players[self.states["seat"][group[0]]]
            try:
                for index, action in zip(group, self._actions_of(agent, group), strict=True):
                    self.game(index).copy().step(action)  # which says why it is illegal
                    answers[index] = actions_of(edition).number(action)
            except IllegalActionError as error:
                raise AgentError(f"the opponent {agent!r} broke a rule: {error}") from None

    def _actions_of(self, agent: Any, group: list[int]) -> Any:
        tables = [self._tables[index] for index in group]
        if not bots.is_batched(agent):
            return [table.ask(self.game(index)) for table, index in zip(tables, group, strict=True)]
        games = self.states.take(group), np.arange(len(group)), self.deals[group[0]].edition
        with SHARED_AGENTS:
            return ask_batch(partial(call_agent, agent, "act_batch"), *games, tables.__getitem__, None)
