"""How strong does the example graph network get in five minutes of two cores, and what does a search add?

    python -m experiments.learning.example_network --out runs [--only taught alone]    # the same command again resumes

`taught` is the example as it stands. `alone` has no teacher, and plays the USA alone.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import ttr_sim as ttr
from docs.examples import graph_network as example
from experiments.bots.strength import SEED, half_width

RUNS = {"taught": example.SETTINGS, "alone": example.SETTINGS | {"teacher": None, "edition": "usa"}}


def against(agent: object, rival: object, edition: str, deals: int) -> str:
    """Play each deal from both seats, and give the wins and the margin with 95% intervals over the deals."""
    games = ttr.Games(edition, count=deals, seed=SEED)
    results = games.play_out([agent, rival]), games.play_out([rival, agent])
    wins = np.mean(
        [each.winners[:, seat] / each.winners.sum(axis=1) for seat, each in enumerate(results)], axis=0
    )
    margins = (np.diff(results[1].scores) - np.diff(results[0].scores))[:, 0] / 2
    return f"{wins.mean():.1%} ± {half_width(wins):.1%}, {margins.mean():+.1f} ± {half_width(margins):.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--search-deals", type=int, default=60)
    parser.add_argument("--rollouts", type=int, default=30)
    args = parser.parse_args()
    torch.set_num_threads(1)
    for name in args.only:
        agent = ttr.train.run(
            args.out / name, network=example.GraphNetwork, observation="graph", **RUNS[name]
        )
        print(f"{name}: {pd.read_csv(args.out / name / 'curve.csv')['seconds'].max():.0f} s")
        for edition in ("usa", "india", "london") if name == "taught" else ("usa",):
            print(f"  against planner on {edition}: {against(agent, 'planner', edition, 500)}", flush=True)
        if name == "taught" and args.search_deals:
            search = ttr.agents.Search(agent.evaluate, rollouts=args.rollouts)
            print(f"  its search against it: {against(search, agent, 'usa', args.search_deals)}", flush=True)
