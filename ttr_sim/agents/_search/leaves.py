"""Where a network's rollout stops, and what it is then worth. Kernels and Python evaluators both come here.

Each seat's margin is estimated from its own view of the sampled world, so together they know every hand and ticket in
it. The weights that blend them, and those that turn the blend into a chance of winning, are fitted to outcomes.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.layout import NONE, OVER, TURN, Rules, State
from ttr_sim._jit import inline, kernel, layout, record_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._network.situation import is_paying
from ttr_sim.agents._search.records import LEAF_WEIGHTS, Search
from ttr_sim.agents._search.skeleton import outcome

WEIGHTS_FILE = Path(__file__).with_name("leaves.json")  # written by experiments/search/fit_estimates.py

# Where a rollout began, and each seat's latest estimate of its own margin, in points.
ROLLOUT = layout(("seat", "i8"), ("first_turn", "i8"), ("margins", "f4", MAX_SEATS))
Rollout: TypeAlias = Annotated[Any, record_of(ROLLOUT)]


@cache
def leaf_weights() -> np.ndarray:
    """Read the `LEAF_WEIGHTS` for each number of players."""
    stored, weights = (
        json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")),
        np.zeros(MAX_SEATS + 1, LEAF_WEIGHTS),
    )
    for players, fitted in stored.items():
        weights[int(players)] = tuple(fitted[name] for name in LEAF_WEIGHTS.names or ())
    return weights


@inline
def start_rollout(game: State, rollout: Rollout) -> None:
    rollout.seat = game.seat
    rollout.first_turn = game.turn
    for seat in range(MAX_SEATS):
        rollout.margins[seat] = 0.0


@inline
def note_margin(game: State, margin: float, rollout: Rollout) -> None:
    """Keep the mover's estimate, unless it is paying, when a network knows least."""
    if not is_paying(game):
        rollout.margins[game.seat] = margin


@inline
def is_horizon(game: State, rollout: Rollout, horizon: int) -> bool:
    """Tell whether it is the searcher's first turn after so many, and after every rival's.

    A final round is played out.
    """
    is_own_turn = game.seat == rollout.seat and game.phase == TURN
    return (
        is_own_turn
        and game.turn - rollout.first_turn >= max(horizon, game.players)
        and game.turns_left == NONE
    )


@inline
def share_to_come(game: State, rules: Rules) -> float:
    """Find how much of the game is left, from 1 down to 0, by the fewest trains that a seat has."""
    fewest = rules.trains
    for seat in range(game.players):
        fewest = min(fewest, game.trains[seat])
    return fewest / rules.trains


@kernel
def rollout_outcome(game: State, rules: Rules, search: Search, rollout: Rollout) -> tuple[float, float]:
    """Return the searcher's margin and its chance of winning, where a rollout has ended or reached its horizon."""
    if game.phase == OVER:
        return outcome(game, rules, rollout.seat)
    weights, best, total = search.leaf_weights[game.players], -math.inf, 0.0
    for rival in range(game.players):
        if rival != rollout.seat:
            best = max(best, rollout.margins[rival])
            total += rollout.margins[rival]
    unit, to_come = search.settings.unit, math.sqrt(share_to_come(game, rules))
    margin = weights.own * rollout.margins[rollout.seat] + weights.best_rival * best
    margin += weights.rivals * total / (game.players - 1) + weights.offset * to_come * unit
    logit = (margin / unit) / (weights.last_doubt + weights.doubt * to_come) + weights.edge * to_come
    return margin, 0.5 + 0.5 * math.tanh(logit / 2)
