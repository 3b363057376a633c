"""Train the runs behind docs/training.md, and the weights that `policy` plays.

    python experiments/train_policies.py [--out runs] [--only NAME ...] [--ship]

Each run is one call of `python -m ttr_sim.train` on one thread, and resumes if it was stopped. None imitates
another bot. With --ship, each edition's last weights replace those in the package.
"""

import argparse
import shutil
from pathlib import Path

from ttr_sim import train
from ttr_sim._editions.rules import EDITIONS
from ttr_sim.agents._network.agent import SHIPPED

RIVALS = "--opponents planner planner planner planner planner planner hoarder self"
RUNS = {
    "default": "",
    "usa": f"{RIVALS} --steps 3000000 --evaluations 3 --envs 1024 --entropy 0.01 --barrier 0.02 --win-weight 0.5",
    "self_play": "--opponents self past --steps 1500000 --evaluations 4",
    "small": "--edition small --steps 1500000 --envs 256 --evaluations 4",
    "first_journey": "--edition first_journey --steps 1500000 --envs 256 --evaluations 4",
    "europe": "--edition europe --steps 1500000 --envs 256 --evaluations 4",
    "nordic": "--edition nordic --steps 1500000 --envs 256 --evaluations 4",
}
STARTS_FROM = {"usa": "default"}


def checkpoints(folder: Path) -> list[Path]:
    """A run's checkpoints, from first to last."""
    return sorted(folder.glob("checkpoints/step-*.npz"), key=lambda path: int(path.stem.split("-")[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("runs"))
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--ship", action="store_true")
    args = parser.parse_args()
    for name in args.only:
        flags = [*RUNS[name].split(), "--out", str(args.out / name)]
        if name in STARTS_FROM:
            flags += ["--init", str(checkpoints(args.out / STARTS_FROM[name])[-1])]
        print(f"python -m ttr_sim.train {' '.join(flags)}", flush=True)
        if status := train.main(flags):
            raise SystemExit(status)
        if args.ship and name in EDITIONS:
            shutil.copy(checkpoints(args.out / name)[-1], SHIPPED / f"{name}.npz")


if __name__ == "__main__":
    main()
