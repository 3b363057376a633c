"""Shorthands for getting to the middle of a game."""

import numpy as np

import ttr_sim as ttr
from ttr_sim.agents import make

EDITIONS = ("usa", "europe", "nordic", "first_journey")


def decisions(game, spec="random", seed=0):
    """Play a game out, yielding it before each decision."""
    agent, rng = make(spec), np.random.default_rng(seed)
    while not game.over:
        yield game
        game.step(agent.act(game.view(game.seat), rng))


def first_in_phase(edition, phase, players=2):
    for seed in range(50):
        for game in decisions(ttr.Game(edition, players, seed), seed=seed):
            if game.position()["phase"] == phase:
                return game
    raise AssertionError(f"no {edition} game reached the phase {phase}")


def sketch(first, second=None, edition="usa", **rest):
    return ttr.Game.from_position({"edition": edition, "players": [first, second or {}], **rest})


def move(spec, game, seed=0):
    """What a bot would play, as text."""
    return game.describe(make(spec).act(game.view(game.seat), np.random.default_rng(seed)))
