"""Does searching still pay against bots that neither the beliefs nor the network have met?

python -m experiments.search.strangers [--games 100] [--rollouts 22]

`policy` and `champion` play the same deals against each stranger. The gain is the search's, deal by deal.
"""

import argparse
from pathlib import Path

import pandas as pd

from experiments.bots.strength import half_width
from ttr_sim import league

SEED = 2026
ROOT = Path(__file__).parents[2]
STRANGERS = {
    "a ticket follower": f"{ROOT / 'docs/examples/ticket_follower.py'}:Follower",
    "a hungry planner": f"{ROOT / 'experiments/balance/hungry_planner.py'}:Hungry",
}


def margins(bot: str, stranger: str, games: int, workers: int | None) -> pd.Series:
    """The bot's mean margin on each deal."""
    agents = {"bot": bot, "stranger": stranger}
    rows = league.run(agents, games=games, seed=SEED, workers=workers, progress=False).rows
    scores = rows.pivot_table(index="deal", columns="agent", values="score", observed=True)
    return scores["bot"] - scores["stranger"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--rollouts", type=int, default=22)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    for name, spec in STRANGERS.items():
        plain, searching = (
            margins(bot, spec, args.games, args.workers)
            for bot in ("policy", f"champion:rollouts={args.rollouts}")
        )
        gain = searching - plain
        error = half_width(gain)
        print(f"{name}: policy {plain.mean():+.1f}, a gain of {gain.mean():+.1f} ± {error:.1f}", flush=True)
