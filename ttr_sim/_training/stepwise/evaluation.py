"""How a network does against a fixed opponent, on deals that it does not train on."""

from typing import Any

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._game import margins_of
from ttr_sim._training.stepwise.choosing import choose
from ttr_sim.env._internal import Arena


def evaluate_stepwise(
    network: Any, encoder: Any, edition: Edition, players: int, opponent: str, games: int
) -> dict[str, float]:
    """Means over games in which the network takes its likeliest action. The deals are always the same."""
    arena = Arena(edition, games, [[opponent]] * (players - 1), skip_forced=True, extended=True)
    arena.seed(-1 - np.arange(games))  # a training game's key is never negative
    arena.deal()
    ends = arena.slots.copy()
    playing = np.arange(games)
    while len(playing):
        inputs = encoder(arena.observations, arena.masks, playing)
        actions = np.zeros(games, np.int64)
        actions[playing] = inputs.actions[choose(network, inputs, None)[0]]
        arena.step(actions)
        over = arena.finished[playing]
        ends[playing[over]] = arena.slots[playing[over]]
        playing = playing[~over]
    score = ends["score"]
    learner = (np.arange(games), ends["learner"])
    by_game = {
        "win_rate": score["win"][learner],
        "score": score["scores"][learner],
        "margin": margins_of(score["scores"][:, :players])[learner],
        "tickets_done": score["tickets_done"][learner],
    }
    return {name: float(values.mean()) for name, values in by_game.items()}
