"""Fit the weights by which the search chooses its candidates, and write them into the package.

    python experiments/fit_priors.py

Positions come from games of the planner, with some strays. In each, up to 16 moves are played out in the same
worlds, and the weights are those of a softmax that best predicts which did well.
"""

import argparse
import json
from collections.abc import Iterator

import numpy as np
from rich.progress import track
from scipy import optimize, special

import ttr_sim as ttr
from ttr_sim.agents import make
from ttr_sim.agents._mcts.records import MAX_WIDTH, TRAIT_VALUES, TRAITS
from ttr_sim.agents._mcts.rollouts import list_traits
from ttr_sim.agents._mcts.search import WEIGHTS_FILE, Searcher, Settings

FIRST_SEED = 1_000_000
SEARCHED, STRAY = 0.15, 0.1  # shares of decisions
TEMPERATURE = 2.0  # points of value that make a move e times likelier to be wanted
RIDGE = 0.5
TABLES = {
    "points": [
        *[("usa", ["planner"]), ("usa", ["planner"]), ("usa", ["hoarder"]), ("usa", ["hoarder"] * 3)],
        *[("europe", ["planner"]), ("nordic", ["planner"])],
    ],
    "race": [("first_journey", ["planner"])],
}


def positions(
    edition: str, rivals: list[str], seed: int, worlds: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For some decisions of one game: each candidate's traits, and its mean value."""
    game, rng = ttr.Game(edition, len(rivals) + 1, seed), np.random.default_rng(seed)
    agents, seat = [make(name) for name in rivals], seed % game.players
    agents.insert(seat, make("planner"))
    searcher = Searcher(game.edition, Settings(width=MAX_WIDTH, depth=1), 0)
    while not game.over:
        view = game.view(game.seat)
        action = agents[game.seat].act(view, rng)
        if game.seat == seat and len(view.legal_actions()) > 1:
            actions = searcher.begin(view, int(rng.integers(2**62))).copy()
            if rng.random() < SEARCHED:
                searcher.play(worlds)
                traits = np.zeros(len(actions), TRAIT_VALUES)
                list_traits(game.edition._tables, searcher.beliefs, searcher.records, actions, traits)
                yield traits["values"], searcher.record["tallies"]["value"][: len(actions)] / worlds
            if rng.random() < STRAY:
                action = int(rng.choice(actions[:3]))
        game.step(action)


def fit(cases: list[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    traits = np.zeros((len(cases), MAX_WIDTH, len(TRAITS)))
    wanted, absent = np.zeros(traits.shape[:2]), np.full(traits.shape[:2], -1e9)
    for number, (rows, values) in enumerate(cases):
        traits[number, : len(rows)], absent[number, : len(rows)] = rows, 0
        wanted[number, : len(rows)] = special.softmax(values / TEMPERATURE)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax(traits @ weights + absent, axis=1)
        slope = np.einsum("nc,nct->t", np.exp(logs) - wanted, traits)
        return -(wanted * logs).sum() + RIDGE * weights @ weights, slope + 2 * RIDGE * weights

    best = optimize.minimize(loss, np.zeros(len(TRAITS)), jac=True, method="L-BFGS-B").x
    return dict(zip(TRAITS, best.round(3).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=300, help="for each kind of game")
    parser.add_argument("--worlds", type=int, default=64)
    args = parser.parse_args()
    stored = {}
    for kind, tables in TABLES.items():
        cases = []
        for number in track(range(args.games), kind):
            cases += positions(
                *tables[number % len(tables)],
                FIRST_SEED + 1000 * (number % len(tables)) + number // len(tables),
                args.worlds,
            )
        stored[kind] = fit(cases)
    WEIGHTS_FILE.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
