"""Do ticket values that were fitted under `planner` and `policy` help a third bot too?

    python -m experiments.balance.second_bot DIR/board [--agent SPEC] [--games 2400] [--seed 2] [--workers N]

DIR is where experiments/balance/usa.py wrote. The default agent is experiments/balance/hungry_planner.py.
"""

import argparse
from pathlib import Path

import ttr_sim as ttr
from ttr_sim import analysis

HUNGRY = f"{Path(__file__).with_name('hungry_planner.py')}:Hungry"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("board")
    parser.add_argument("--agent", default=HUNGRY)
    parser.add_argument("--games", type=int, default=2400)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    for name, edition in (("printed", ttr.edition("usa")), ("proposed", ttr.edition("usa", args.board))):
        study = analysis.Study(
            edition, agents=args.agent, games=args.games, seed=args.seed, workers=args.workers
        )
        spread, low, high = 100 * analysis.ticket_spread(study).iloc[0]
        print(f"{name} values: a spread of {spread:.1f} points ({low:.1f} to {high:.1f})", flush=True)


if __name__ == "__main__":
    main()
