"""The evaluator of `Search`: the rollouts of `by_network`, side by side, so that Python is asked about many."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.kernels import list_legal, nth_action, step
from ttr_sim._core.layout import ACTIONS, OVER, STATE, Rules, RulesArray, State, States
from ttr_sim._editions import tables_of
from ttr_sim._game import Games, games_in
from ttr_sim._jit import Floats, Ints, array_of, copy_record, entry, inline, local
from ttr_sim.agents._beliefs.records import Beliefs
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._evaluators import checked_evaluation
from ttr_sim.agents._search.by_network import is_forced
from ttr_sim.agents._search.estimates import WORLD_VALUES, record_world, update_estimates
from ttr_sim.agents._search.leaves import ROLLOUT, is_horizon, note_margin, rollout_outcome, start_rollout
from ttr_sim.agents._search.records import Searches
from ttr_sim.agents._search.search import Searcher
from ttr_sim.agents._search.skeleton import note_outcome_of, world_seed

MOST_ROLLOUTS = 1024  # that are played together

Evaluate = Callable[[Games], Any]
Rollouts: TypeAlias = Annotated[Any, array_of(ROLLOUT)]


@inline
def play_action(game: State, rules: Rules, action: int) -> None:
    """Play an action, and the forced moves after it."""
    legal = local(ACTIONS)
    step(game, rules, action)
    list_legal(game, rules, legal)
    while is_forced(game, legal.count):
        step(game, rules, nth_action(legal, 0))
        list_legal(game, rules, legal)


@entry
def start_rollouts(
    rules: RulesArray, beliefs: Beliefs, searches: Searches, games: States, rollouts: Rollouts
) -> None:
    """Fill `games` with the search's next worlds, each once for every living candidate, which is played in it."""
    search, world = searches[0], local(STATE)
    index = worlds = 0
    while index < len(games):
        sample_world(rules[0], beliefs[0], world_seed(search, worlds, 0), world, local(DRAWN_STYLES))
        worlds += 1
        for place in range(search.count):
            if search.candidates[place].alive:
                copy_record(games[index], world)
                start_rollout(world, rollouts[index])
                play_action(games[index], rules[0], search.candidates[place].action)
                index += 1


@entry
def advance_rollouts(
    rules: RulesArray,
    games: States,
    rollouts: Rollouts,
    horizon: int,
    rows: Ints,
    actions: Ints,
    margins: Floats,
) -> int:
    """Note the evaluator's answers for some `rows`, and play them. Those that go on stay first, and are counted."""
    going_on = 0
    for place in range(len(rows)):
        game, rollout = games[rows[place]], rollouts[rows[place]]
        note_margin(game, margins[place], rollout)
        if not is_horizon(game, rollout, horizon):
            play_action(game, rules[0], actions[place])
            rows[going_on] = rows[place]
            going_on += game.phase != OVER
    return going_on


@entry
def record_rollouts(rules: RulesArray, searches: Searches, games: States, rollouts: Rollouts) -> None:
    """Add the outcomes of the games that `start_rollouts` dealt to the search's estimates."""
    search, values = searches[0], local(WORLD_VALUES)
    index = 0
    while index < len(games):
        for place in range(search.count):
            if search.candidates[place].alive:
                margin, win = rollout_outcome(games[index], rules[0], search, rollouts[index])
                values.of_candidate[place] = note_outcome_of(search, place, margin, win)
                index += 1
        record_world(search, values)
        update_estimates(search)
    search.rollouts += len(games)


def play_together(evaluate: Evaluate, budgets: Mapping[Searcher, int]) -> None:
    """Carry on some searches of one table, each up to so many rollouts since it began."""
    while shares := _next_shares(budgets):
        first, ends = next(iter(shares)), np.cumsum(list(shares.values())).tolist()
        rules, parts = tables_of(first.edition), list(map(slice, [0, *ends], ends))
        games, rollouts = np.empty(ends[-1], STATE), np.empty(ends[-1], ROLLOUT)
        for searcher, part in zip(shares, parts, strict=True):
            start_rollouts(rules, searcher.beliefs, searcher.records, games[part], rollouts[part])
        rows, horizon = np.flatnonzero(games["phase"] != OVER), int(first.record["settings"]["horizon"])
        copies = np.empty(len(rows), STATE)  # so that the evaluator cannot change the rollouts
        while len(rows):
            calls.copy_games(games, rows, copies)
            asked = games_in(copies[: len(rows)], first.edition, int(games["players"][0]))
            mask = asked.action_mask()
            probabilities, margins = checked_evaluation(evaluate(asked), mask)
            answers = probabilities.argmax(axis=1), margins
            rows = rows[: advance_rollouts(rules, games, rollouts, horizon, rows, *answers)]
        for searcher, part in zip(shares, parts, strict=True):
            record_rollouts(rules, searcher.records, games[part], rollouts[part])


def _next_shares(budgets: Mapping[Searcher, int]) -> dict[Searcher, int]:
    """Share out the room for rollouts, in whole worlds."""
    shares, room = {}, MOST_ROLLOUTS
    for searcher, budget in budgets.items():
        living = int(searcher.candidates["alive"].sum())
        if share := min(room, budget - int(searcher.record["rollouts"])) // living * living:
            shares[searcher] = share
            room -= share
    return shares
