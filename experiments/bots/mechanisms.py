"""What does the planner gain by understanding each mechanism? It plays itself with those weights at 0.

python -m experiments.bots.mechanisms    # a minute
"""

import numpy as np
from scipy import stats

import ttr_sim as ttr
from ttr_sim.agents._compiled import Planner
from ttr_sim.agents._planner.records import COMMON_WEIGHTS
from ttr_sim.agents._planner.weights import prepare_planner, shipped_weights

SEED, GAMES = 2026, 4000


class Unaware(Planner):
    """It heads for a ticket's nearest destination, and takes bonuses as they come."""

    def _seat(self, edition: ttr.Edition) -> np.ndarray:
        seats = super()._seat(edition)
        weights = {name: value * (name in COMMON_WEIGHTS) for name, value in shipped_weights(edition).items()}
        prepare_planner(seats["planner"][0], edition, weights)
        return seats


if __name__ == "__main__":
    print("| Edition | Wins (95%) | Margin (95%) |\n|---|---|---|")
    for name in ("india", "switzerland", "new_york", "london"):
        played = ttr.league.run(
            {"aware": "planner", "unaware": Unaware()},
            edition=name,
            games=GAMES,
            seed=SEED,
            workers=1,
            progress=False,
        )
        row = played.standings.set_index("agent").loc["aware"]
        scores = played.rows.pivot_table(index="deal", columns="agent", values="score", observed=True)
        margins = scores["aware"] - scores["unaware"]
        wins = f"{row.win_rate:.1%} ({row.win_rate_low:.1%} to {row.win_rate_high:.1%})"
        print(f"| {name} | {wins} | {margins.mean():+.1f} ± {1.96 * stats.sem(margins):.1f} |", flush=True)
