"""Fit how a search turns the seats' estimates at the end of a rollout into a margin and a chance of winning.

    python -m experiments.search.fit_estimates    # about two minutes; it rewrites agents/_search/leaves.json

The data are the turns of `policy` against itself, with each seat's latest estimate and how the game ended. The margin
is fitted by least squares, and the chance by maximum likelihood. Run it after changing the shipped network.
"""

import json

import numpy as np
from scipy import optimize, special

import ttr_sim as ttr
from ttr_sim._core.layout import NONE, TURN
from ttr_sim._game import margins_of, states_of
from ttr_sim.agents._network.rule_features import unit_of
from ttr_sim.agents._search.leaves import WEIGHTS_FILE

GAMES = {"usa": 1500, "europe": 700, "usa_mega": 500, "nordic": 300, "india": 300, "london": 400}
SEED = 1_000_000
PAYMENTS = ("pay", "discard", "decline")


def turns_of(edition: ttr.Edition, players: int, count: int) -> np.ndarray:
    """List for each turn the mover's estimate, its rivals' best and mean, the share to come, its margin and its win."""
    games, policy = ttr.Games(edition, count=count, players=players, seed=SEED), ttr.agents.make("policy")
    is_payment = np.array(
        [edition.describe(each).startswith(PAYMENTS) for each in range(edition.action_count)]
    )
    latest, turns = np.zeros((count, players)), []
    while not games.over.all():
        probabilities, margins = policy.evaluate(games)
        states, seats, actions = states_of(games), games.seat, probabilities.argmax(axis=1)
        noted = ~games.over & ~is_payment[actions]
        latest[noted, seats[noted]] = margins[noted] / unit_of(edition)
        rows = np.flatnonzero(
            (states["phase"] == TURN) & (states["turns_left"] == NONE) & (states["turn"] > players)
        )
        rivals = latest[rows[:, None], (seats[rows, None] + np.arange(1, players)) % players]
        to_come = np.sqrt(states["trains"][rows, :players].min(axis=1) / edition.rules["trains"])
        own = latest[rows, seats[rows]]
        turns.append(
            np.column_stack([rows, seats[rows], own, rivals.max(axis=1), rivals.mean(axis=1), to_come])
        )
        games.step(actions)
    table, results = np.concatenate(turns), games.results()
    place = table[:, 0].astype(int), table[:, 1].astype(int)
    wins = results.winners / results.winners.sum(axis=1, keepdims=True)
    return np.column_stack([table[:, 2:], margins_of(results.scores)[place] / unit_of(edition), wins[place]])


def fit(turns: np.ndarray) -> dict[str, float]:
    to_come, margins, wins = turns[:, 3:].T
    blend = np.linalg.lstsq(turns[:, :4], margins, rcond=1e-6)[0]
    leads = turns[:, :4] @ blend

    def surprise(curve: np.ndarray) -> float:
        logits = leads / (curve[0] + curve[1] * to_come) + curve[2] * to_come
        return -np.mean(wins * special.log_expit(logits) + (1 - wins) * special.log_expit(-logits))

    curve = optimize.minimize(surprise, [0.1, 0.2, 0.0], bounds=[(0.01, 2), (0, 2), (-3, 3)]).x
    own = np.corrcoef(turns[:, 0], margins)[0, 1] ** 2
    print(
        f"variance explained: {own:.3f} by the mover's estimate, {np.corrcoef(leads, margins)[0, 1] ** 2:.3f} by all"
    )
    names = ("own", "best_rival", "rivals", "offset", "last_doubt", "doubt", "edge")
    return dict(zip(names, np.round([*blend, *curve], 3).tolist(), strict=True))


if __name__ == "__main__":
    editions, fitted = {ttr.edition(name): count for name, count in GAMES.items()}, {}
    for players in range(2, 6):
        seating = {each: count for each, count in editions.items() if players <= each.rules["max_players"]}
        fitted[players] = fit(
            np.concatenate([turns_of(each, players, 2 * n // players) for each, n in seating.items()])
        )
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n")
