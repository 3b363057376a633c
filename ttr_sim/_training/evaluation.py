"""How a network does against a fixed opponent, on deals that it does not train on."""

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._game import Game, deal_seeds, margins_of
from ttr_sim._runner import play_out
from ttr_sim.agents import make
from ttr_sim.agents._internal import Weights, policy_of

BASELINES = ("greedy", "hoarder", "planner")
EVALUATION_SEED = -1  # no training game has a negative one


def evaluate(weights: Weights, edition: Edition, players: int, opponent: str, games: int) -> dict[str, float]:
    """Means over games in which the network takes its likeliest action. The deals are always the same."""
    policy, rival = policy_of(weights), make(opponent)
    rows = []
    for number, seed in enumerate(deal_seeds(EVALUATION_SEED, np.arange(games)).tolist()):
        seat = number % players
        result = play_out(
            Game(edition, players, seed), [policy if each == seat else rival for each in range(players)], seed
        )
        margin = margins_of(np.array([result.scores]))[0, seat]
        rows.append(
            (
                (seat in result.winners) / len(result.winners),
                result.scores[seat],
                margin,
                result.tickets_done[seat],
            )
        )
    return dict(
        zip(("win_rate", "score", "margin", "tickets_done"), np.mean(rows, axis=0).tolist(), strict=True)
    )
