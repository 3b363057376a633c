"""How many games does it save to play each deal from every seat?

    python -m experiments.leagues.shared_deals [--games 100000] [--seed 1]

For the first agent at a table, this compares the variance of its total over the games of one deal with the
variance that the same games would have on separate deals. Their ratio is how many times more games a league
without shared deals needs for the same interval.
"""

import argparse

import numpy as np
from scipy.stats import bootstrap

from ttr_sim import league
from ttr_sim.agents import make

PYTHON_SHARE = 25  # a table with a Python bot plays this many times fewer games


class Slipping:
    """The planner, but for one move in two hundred: a stand-in for a new version of a bot."""

    def __init__(self):
        self.planner = make("planner")

    def act(self, view, rng):
        return rng.choice(view.legal_actions()) if rng.random() < 0.005 else self.planner.act(view, rng)


TABLES = {
    "planner, hoarder": (["planner", "hoarder"], "usa", 1),
    "planner, hoarder, on Europe": (["planner", "hoarder"], "europe", 1),
    "planner, 3 hoarders": (["planner", *["hoarder"] * 3], "usa", 1),
    "random, random": (["random", "random"], "usa", 1),
    "planner, a planner that slips once in 200 moves": (["planner", Slipping], "usa", PYTHON_SHARE),
}


def factor(by_seat: np.ndarray) -> float:
    """`by_seat` has a row for each deal, with the agent's result from each seat."""
    return by_seat.var(axis=0).sum() / by_seat.sum(axis=1).var()


def with_interval(by_seat: np.ndarray, rng: np.random.Generator) -> str:
    deals = (np.arange(len(by_seat)),)
    resampled = bootstrap(
        deals, lambda chosen: factor(by_seat[chosen]), n_resamples=400, method="basic", rng=rng
    )
    low, high = resampled.confidence_interval
    return f"{factor(by_seat):.2f} ({low:.2f} to {high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    print("| Table | Games | For the win rate | For the score margin |\n|---|---|---|---|")
    for name, (agents, edition, fewer) in TABLES.items():
        results = league.run(
            agents, edition=edition, players=len(agents), games=args.games // fewer, seed=args.seed
        )
        rows = results.rows
        rows["margin"] = rows.score - rows.groupby("game").score.transform("mean")
        own = rows[rows.agent == results.agents[0]].pivot(index="deal", columns="seat")
        factors = (with_interval(own[column].to_numpy(float), rng) for column in ("win", "margin"))
        print(f"| {name} | {results.games:,} | {' | '.join(factors)} |", flush=True)


if __name__ == "__main__":
    main()
