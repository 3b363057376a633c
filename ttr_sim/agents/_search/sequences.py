"""The rollouts of `champion` for given sequences of actions, such as a claim and its payment, in shared worlds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttr_sim._core.kernels import derive, list_legal, step
from ttr_sim._core.layout import ACTIONS, NONE, STATE, Rules, RulesArray, State, States
from ttr_sim._editions import tables_of
from ttr_sim._game import Games, View, games_in
from ttr_sim._jit import FloatRows, IntRows, Ints, entry, inline, local
from ttr_sim._jit.bits import holds
from ttr_sim.agents._beliefs.belief import form
from ttr_sim.agents._beliefs.records import Beliefs
from ttr_sim.agents._search.by_network import enter_world, play_to_horizon, set_world
from ttr_sim.agents._search.leaves import ROLLOUT, rollout_outcome
from ttr_sim.agents._search.records import Searches
from ttr_sim.agents._search.search import UNLIMITED, NetworkSettings, Searcher
from ttr_sim.agents._search.skeleton import WORLD

WORLDS_A_CALL = 32


class Outcomes(NamedTuple):
    """What came of each sequence. The arrays are (sequences, worlds), and `ends` has the worlds of each."""

    margins: np.ndarray
    wins: np.ndarray
    ends: list[Games]


@inline
def play_sequence(game: State, rules: Rules, actions: Ints) -> None:
    """Play the actions for as long as they are legal. What follows a tunnel's payment depends on the world."""
    legal = local(ACTIONS)
    for place in range(len(actions)):
        action = actions[place]
        list_legal(game, rules, legal)
        if action == NONE or not holds(legal.words, action):
            break
        step(game, rules, action)


@entry
def play_in_worlds(
    rules: RulesArray,
    beliefs: Beliefs,
    searches: Searches,
    sequences: IntRows,
    seed: int,
    games: States,
    outcomes: FloatRows,
) -> None:
    """Fill `games` with worlds, each once for every sequence, and `outcomes` with their margins and wins."""
    search, world, rollout = searches[0], local(WORLD), local(ROLLOUT)
    for index in range(len(games)):
        game, place = games[index], index % len(sequences)
        if place == 0:
            set_world(rules[0], beliefs[0], search, derive(seed, index // len(sequences)), world)
        enter_world(world, search, game, rollout)
        play_sequence(game, rules[0], sequences[place])
        play_to_horizon(game, rules[0], search, rollout)
        margin, win = rollout_outcome(game, rules[0], search, rollout)
        outcomes[index, 0] = margin
        outcomes[index, 1] = win


def try_sequences(
    view: View,
    sequences: Sequence[Sequence[int]],
    worlds: int,
    rng: np.random.Generator,
    to_the_end: bool = False,
) -> Outcomes:
    """Play each sequence in so many worlds of a view, and have the network play on as far as `champion` does."""
    settings = NetworkSettings(horizon=UNLIMITED) if to_the_end else NetworkSettings()
    searcher, count = Searcher(view.edition, settings, 0), len(sequences)
    form(searcher.beliefs, view)
    padded = np.full((count, max(map(len, sequences))), NONE)
    for row, actions in zip(padded, sequences, strict=True):
        row[: len(actions)] = actions
    games, outcomes = np.empty(worlds * count, STATE), np.empty((worlds * count, 2), np.float32)
    records = tables_of(view.edition), searcher.beliefs, searcher.records
    for first in range(0, worlds, WORLDS_A_CALL):
        part = slice(first * count, (first + WORLDS_A_CALL) * count)
        play_in_worlds(*records, padded, int(rng.integers(2**63)), games[part], outcomes[part])
    margins, wins = outcomes.reshape(worlds, count, 2).T.astype(float)
    ends = [games_in(games[place::count].copy(), view.edition, view.players) for place in range(count)]
    return Outcomes(margins, wins, ends)
