"""Are the USA board's best routes and tickets the same for strong and weak players?

    python -m experiments.balance.strong_and_weak [--games 2400] [--players 2 4] [--workers N]

Each bot has every seat, on deals of its own. Two bots' agreement is the correlation of their figures, corrected for the
sampling noise in each, which would otherwise hide it. Its interval comes from adding such noise again.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from ttr_sim import analysis

HUNGRY = f"{Path(__file__).with_name('hungry_planner.py')}:Hungry"
BOTS = {
    "policy": "policy:version=2",
    "planner": "planner",
    "hungry": HUNGRY,
    "greedy": "greedy",
}  # the strongest first
FIRST_SEED, DRAWS, NAMED = 100, 2000, 3


def figures(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """In percentage points, with one row for twin routes."""
    table = table.drop_duplicates(["a", "b"])
    return 100 * pd.DataFrame({"value": table[name], "error": (table[f"{name}_high"] - table[name]) / 1.96})


def agreement(first: pd.DataFrame, second: pd.DataFrame) -> str:
    def corrected(values: list[np.ndarray], noises: int) -> float:
        covariance = np.cov(values)
        real = np.diag(covariance) - [noises * (each["error"] ** 2).mean() for each in (first, second)]
        return np.clip(covariance[0, 1] / np.sqrt(real.clip(1e-9).prod()), -1, 1)

    rng = np.random.default_rng(0)
    draws = [
        corrected([rng.normal(each["value"], each["error"]) for each in (first, second)], 2)
        for _ in range(DRAWS)
    ]
    low, high = np.quantile(draws, [0.025, 0.975])
    return f"{corrected([first['value'], second['value']], 1):.2f} ({low:.2f} to {high:.2f})"


def show(title: str, tables: dict[str, pd.DataFrame]) -> None:
    print(f"\n== {title}")
    for bot, table in tables.items():
        order = table["value"].sort_values(ascending=False).round(1)
        spread = np.sqrt(max(0, table["value"].var() - (table["error"] ** 2).mean()))
        print(f"{bot}: spread {spread:.1f}, each figure ±{1.96 * table['error'].mean():.1f}")
        print(f"  best {order[:NAMED].to_dict()}\n  worst {order[::-1][:NAMED].to_dict()}")
    for one, other in combinations(tables, 2):
        print(f"{one} and {other}: {agreement(tables[one], tables[other])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=2400)
    parser.add_argument("--players", type=int, nargs="+", default=[2, 4])
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    for players in args.players:
        settings = {"players": players, "games": args.games, "workers": args.workers, "progress": False}
        studies = {
            bot: analysis.Study("usa", agents=spec, seed=seed, **settings)
            for seed, (bot, spec) in enumerate(BOTS.items(), FIRST_SEED)
        }
        tickets = {bot: figures(analysis.ticket_advantage(study), "win") for bot, study in studies.items()}
        show(f"Ticket advantage, {players} players", tickets)
        routes = {bot: figures(analysis.routes_given(study), "premium") for bot, study in studies.items()}
        show(f"A route's worth for its length, {players} players", routes)


if __name__ == "__main__":
    main()
