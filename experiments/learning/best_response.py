"""How far can `policy` and `planner` be exploited by a network that trains against one of them alone?

    python -m experiments.learning.best_response --out runs    # the same command again resumes

Each run starts from the shipped weights and has the same budget. The fair figure is the gain over those weights.
"""

import argparse
from pathlib import Path

import ttr_sim as ttr
from experiments.bots.strength import Match, report

SETTINGS = {"learning_rate": 3e-4, "entropy": 0.01, "envs": 2048, "horizon": 16, "evaluations": 1}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=4_000_000)
    parser.add_argument("--games", type=int, default=10_000)
    args = parser.parse_args()
    for target in ("policy", "planner"):
        folder = args.out / f"against_{target}"
        ttr.train.run(folder, opponents=[target], init="policy", steps=args.steps, **SETTINGS)
        match = Match("usa", "policy", [target], args.games)
        print(f"before {report(match, None, None)}")
        print(f"after  {report(match, str(folder / 'best.npz'), None)}", flush=True)
