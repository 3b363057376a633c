"""Train the network of `policy` with the public tools, on the printed editions and on generated boards and rules.

    python -m experiments.learning.train_policy --out runs                                  # version 3, from version 2
    python -m experiments.learning.train_policy --out runs --stages hold_out all settle     # from scratch
    python -m experiments.learning.train_policy --out runs --stages adapt --without rivals  # what some inputs are worth

The same command again resumes. The stage `hold_out` never sees india, london or a lattice board, so its weights measure
transfer. From the stage `equals` on it plays only itself, so that its estimates are for a rival as good as it is.
The stage `adapt` lets the shipped weights learn to do without some inputs.
"""

import argparse
import math
from contextlib import suppress
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

import ttr_sim as ttr
from experiments.learning.varied import mispriced_edition, varied_edition

OPPONENTS = ("planner", *["self"] * 7, "past", "planner", "self", "hoarder")
RECIPE = {"width": 192, "envs": 2048, "horizon": 16, "learning_rate": 1.5e-3, "gae_lambda": 0.85}
RECIPE |= {"opponents": OPPONENTS, "barrier": 0.01, "curiosity": 0.015, "insight": 1.0}
SETTLING = {"entropy": 0.02, "barrier": 0.003, "curiosity": 0.004, "insight": 0.2}
SETTLING |= {"opponents": (*OPPONENTS, "planner", "planner")}
CONTEST = SETTLING | {"insight": 0.4, "gae_lambda": 0.87, "learning_rate": 8e-4, "eval_games": 64}
CONTEST |= {"opponents": (*["self"] * 12, "past", "planner", "planner", "hoarder")}
EQUALS = CONTEST | {"opponents": ("self",), "learning_rate": 4e-4, "entropy": 0.01, "barrier": 0.001}
EQUALS |= {"win_weight": 0.6}
DUELS = EQUALS | {"steps": 26_000_000, "learning_rate": 5e-4, "evaluations": 8}
CROWDS = DUELS | {"steps": 5_000_000, "learning_rate": 2.5e-4, "evaluations": 1, "entropy": 0.005}
CROWDS |= {"barrier": 0.0005, "curiosity": 0.002}


class Stage(NamedTuple):
    settings: dict[str, Any]
    init: str | None = None  # the weights that it starts from: a shipped version, or a file within --out
    usa: int = 8  # how often that edition is played, as in PRINTED
    stop_at: float = math.inf  # steps, to leave before the learning rate has fallen
    two_players: float = 0.72  # the share of such games
    crowded: float = 0.0  # the share that is set aside for four players on usa_mega


STAGES = {
    "adapt": Stage({"steps": 2_000_000, "learning_rate": 5e-4, "evaluations": 1} | SETTLING, "policy"),
    "hold_out": Stage({"steps": 10_000_000, "evaluations": 5}),
    "all": Stage(
        {"steps": 32_000_000, "learning_rate": 8e-4, "evaluations": 8}, "hold_out/last.npz", stop_at=16e6
    ),
    "settle": Stage(
        {"steps": 34_000_000, "learning_rate": 5e-4, "evaluations": 8} | SETTLING, "all/last.npz", usa=16
    ),
    "contest": Stage(
        {"steps": 40_000_000, "evaluations": 10} | CONTEST, "policy:version=2", 20, stop_at=24e6
    ),
    "equals": Stage({"steps": 22_000_000, "evaluations": 6} | EQUALS, "contest/last.npz", 20, stop_at=3e6),
    "duels": Stage(DUELS, "equals/last.npz", usa=40, two_players=0.8),
    "crowds": Stage(CROWDS, "duels/last.npz", usa=40, two_players=0.8, crowded=0.25),
}
HELD_OUT = ("india", "london", "lattice")
# How often each edition is played as printed. A short game gives few decisions.
PRINTED = {
    "usa": 8,
    "europe": 2,
    "nordic": 2,
    "first_journey": 2,
    "small": 2,
    "usa_mega": 3,
    "new_york": 3,
    "london": 3,
}
PRINTED |= dict.fromkeys(("usa_1910", "usa_big_cities", "india", "switzerland"), 1)
PRINTED |= dict.fromkeys(("europe_expanded", "europe_mega", "europe_big_cities"), 1)
FAMILIES = ("scattered", "islands", "lattice")
SHARES = {"printed": 0.68, "varied": 0.1, "generated": 0.22}
MISPRICED_SHARE, MISPRICED = 0.16, 400  # after `hold_out`, so many games are on one of so many such decks
GENERATED, VARIED = 250, 16  # for each family, and for each edition
KINDS_OF_INPUT = {
    "rules": ["rules.*"],
    "rivals": ["rivals_?.*", "own.*lead", "*rivals_hold"],
    "rivals_aims": ["*gap", "*.to_go", "*.likely_points", "danger", "rival_ends", "plans.contested"],
    "open_routes": ["progress.open_*", "*.longest", "*.extending", "*.long_short"],
    "quick_plan": ["*quick_*", "plans.prospect_*", "tickets_?.*", "saving", "nearness"],
    "planners_move": ["planners", "shortfall"],
}


class Tables:
    """Draws an edition and a number of players."""

    def __init__(self, left_out: tuple[str, ...], stage: Stage) -> None:
        self.stage, self.mega = stage, ttr.edition("usa_mega")
        printed = {
            name: times for name, times in (PRINTED | {"usa": stage.usa}).items() if name not in left_out
        }
        self.pools = {
            "printed": [ttr.edition(name) for name, times in printed.items() for _ in range(times)],
            "varied": [
                varied_edition(name, VARIED * list(PRINTED).index(name) + seed)
                for name in printed
                for seed in range(VARIED)
            ],
            "generated": [
                ttr.random_edition(seed, 14 + seed % 38, family=family, house_rules=True)
                for family in FAMILIES
                if family not in left_out
                for seed in range(GENERATED)
            ],
        }
        seeds = () if left_out else range(MISPRICED)
        self.mispriced = [
            mispriced_edition(self.any_edition(np.random.default_rng(seed)), seed) for seed in seeds
        ]

    def any_edition(self, rng: np.random.Generator) -> ttr.Edition:
        pool = self.pools[rng.choice(list(SHARES), p=list(SHARES.values()))]
        return pool[rng.integers(len(pool))]

    def __call__(self, rng: np.random.Generator) -> tuple[ttr.Edition, int]:
        if self.stage.crowded and rng.random() < self.stage.crowded:
            return self.mega, 4
        is_mispriced = self.mispriced and rng.random() < MISPRICED_SHARE
        edition = self.mispriced[rng.integers(MISPRICED)] if is_mispriced else self.any_edition(rng)
        most = edition.rules["max_players"]
        return edition, 2 if rng.random() < self.stage.two_players else rng.integers(min(3, most), most + 1)


def hold_at_zero(kind: str, module: Any, *_: Any) -> dict[str, torch.Tensor]:
    """As a `loss` with no terms, this takes some inputs out of the network at each minibatch."""
    for layer, key in ((module.first, "game"), (module.options, "actions")):
        kept = torch.ones(layer.in_features)
        for place, name in enumerate(ttr.env.graph_features()[key]):
            kept[place] = not any(fnmatch(name, pattern) for pattern in KINDS_OF_INPUT[kind])
        layer.weight.data *= kept
        if not hasattr(layer, "hook"):
            layer.hook = layer.weight.register_hook(kept.mul)
    return {}


def stop_at(steps: float, row: dict[str, float]) -> None:
    if row["steps"] >= steps:
        raise StopIteration


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument(
        "--stages", nargs="+", choices=STAGES, default=["contest", "equals", "duels", "crowds"]
    )
    parser.add_argument("--without", choices=KINDS_OF_INPUT)
    args = parser.parse_args()
    for name in args.stages:
        stage, folder = STAGES[name], args.out / (f"{name}_without_{args.without}" if args.without else name)
        if not (folder / "stopped").exists():
            with suppress(StopIteration):
                ttr.train.run(
                    folder,
                    edition=Tables(HELD_OUT if name == "hold_out" else (), stage),
                    init=args.out / stage.init if str(stage.init).endswith(".npz") else stage.init,
                    loss=partial(hold_at_zero, args.without) if args.without else None,
                    callback=partial(stop_at, stage.stop_at),
                    **RECIPE | stage.settings,
                )
            (folder / "stopped").touch()
    print(f"the weights are {folder / 'last.npz'}")


if __name__ == "__main__":
    main()
