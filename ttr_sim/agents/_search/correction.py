"""Corrects the figures of a network's rollouts for the flattery of sampled worlds.

A rival's sampled tickets suit its routes less well than its true ones do, so it plays worse in a sampled world than it
will in the game. That grows with what it has built. The weights that undo it are fitted to the outcomes of real games.
They change no move's rank.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from ttr_sim._game import View, states_of
from ttr_sim.agents._network.rule_features import unit_of

WEIGHTS_FILE = Path(__file__).with_name("correction.json")  # written by experiments/search/fit_correction.py


@cache
def _weights(players: int) -> dict[str, list[float]]:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[str(players)]


def stage_terms(view: View) -> np.ndarray:
    """Return what the weights multiply: the share of their trains that the rivals have placed, and its root."""
    rivals_trains = np.delete(states_of(view)["trains"][0, : view.players], view.seat)
    placed = max(0.0, 1 - rivals_trains.mean() / view.edition.rules["trains"])
    return np.array([placed, placed**0.5])


def log_odds(wins: float, rollouts: int) -> float:
    """Turn a share of wins into log-odds, with half a win and half a loss added so that they are finite."""
    return float(np.log((wins * rollouts + 0.5) / ((1 - wins) * rollouts + 0.5)))


def margin_correction(view: View) -> float:
    """Find the points to add to the mean margin of some rollouts from a view."""
    return float(stage_terms(view) @ _weights(view.players)["margin"]) * unit_of(view.edition)


def corrected_chance(view: View, wins: float, rollouts: int) -> float:
    """Turn the share of wins in so many rollouts from a view into a chance of winning."""
    terms, weights = stage_terms(view), _weights(view.players)
    before = log_odds(wins, rollouts)
    after = before * (1 + terms @ weights["slope"]) + terms @ weights["shift"]
    return float(np.clip(wins + (np.tanh(after / 2) - np.tanh(before / 2)) / 2, 0, 1))


def corrected_error(view: View, wins: float, error: float, rollouts: int) -> float:
    """Carry half of an interval for a share of wins over to the chance of winning."""
    low, high = (
        corrected_chance(view, each, rollouts) for each in np.clip([wins - error, wins + error], 0, 1)
    )
    return (high - low) / 2
