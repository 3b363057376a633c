"""Train the network of `policy`, on the printed editions and on generated boards and rules.

    python experiments/train_policy.py --out runs --ship                          # 50 minutes of two cores
    python experiments/train_policy.py --out runs --stages adapt --without rivals # what some inputs are worth

The same command again resumes. The stage `hold_out` never sees india, london or a lattice board, so its weights measure
transfer. The stages `all` and `settle` go on from them. The stage `adapt` lets the shipped weights learn to do without
some inputs.
"""

import argparse
import math
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from generated import FAMILIES, generated_edition, mispriced_edition, varied_edition

import ttr_sim as ttr
from ttr_sim._editions.rules import EDITIONS
from ttr_sim._training.experience import DrawTable
from ttr_sim._training.network import PolicyNetwork
from ttr_sim._training.run import Run, open_run
from ttr_sim.agents._network.inputs import OPTION, SITUATION
from ttr_sim.agents._policy import SHIPPED_WEIGHTS

OPPONENTS = ("planner", *["self"] * 7, "past", "planner", "self", "hoarder")
RECIPE = {
    "width": 192,
    "envs": 2048,
    "horizon": 16,
    "learning_rate": 1.5e-3,
    "gae_lambda": 0.85,
    "opponents": OPPONENTS,
}
RECIPE |= {"barrier": 0.01, "curiosity": 0.015, "insight": 1.0}
SETTLING = {
    "entropy": 0.02,
    "barrier": 0.003,
    "curiosity": 0.004,
    "insight": 0.2,
    "opponents": (*OPPONENTS, "planner", "planner"),
}


class Stage(NamedTuple):
    settings: dict[str, Any]
    init: str | Path | None = None  # the weights that it starts from, within --out unless absolute
    usa: int = 8  # how often that edition is played, as in FAVOURED
    stop_at: float = math.inf  # steps, to leave before the learning rate has fallen


STAGES = {
    "adapt": Stage({"steps": 2_000_000, "learning_rate": 5e-4, "evaluations": 1} | SETTLING, SHIPPED_WEIGHTS),
    "hold_out": Stage({"steps": 10_000_000, "evaluations": 5}),
    "all": Stage(
        {"steps": 32_000_000, "learning_rate": 8e-4, "evaluations": 8}, "hold_out/last.npz", stop_at=16e6
    ),
    "settle": Stage(
        {"steps": 34_000_000, "learning_rate": 5e-4, "evaluations": 8} | SETTLING, "all/last.npz", usa=16
    ),
}
HELD_OUT = ("india", "london", "lattice")
# How often each edition is played as printed, against 1 for the others. A short game gives few decisions.
FAVOURED = {
    "usa_mega": 3,
    "europe": 2,
    "nordic": 2,
    "first_journey": 2,
    "small": 2,
    "new_york": 3,
    "london": 3,
}
SHARES = {"printed": 0.68, "varied": 0.1, "generated": 0.22}
MISPRICED_SHARE, MISPRICED = (
    0.16,
    400,
)  # after `hold_out`, so many of the games are on one of so many such decks
GENERATED, VARIED = 250, 16  # for each family, and for each edition; their seeds start at 0
TWO_PLAYERS = 0.72
KINDS_OF_INPUT = {
    "rules": ["laws.*"],
    "rivals": ["rivals.*", "own.*lead", "*rivals_hold"],
    "rivals_aims": [
        "rivals.gap",
        "rivals.to_go",
        "rivals.likely_points",
        "danger",
        "gap",
        "rival_ends",
        "plans.contested",
    ],
    "open_routes": ["progress.open_*", "*.longest", "*.extending", "*.long_short"],
    "quick_plan": ["*quick_*", "plans.prospect_*", "tickets.*", "saving", "nearness"],
    "planners_move": ["planners", "shortfall"],
}


def tables(left_out: tuple[str, ...], usa: int) -> DrawTable:
    names = [name for name in EDITIONS if name not in left_out]
    pools = {
        "printed": [
            ttr.edition(name) for name in names for _ in range((FAVOURED | {"usa": usa}).get(name, 1))
        ],
        "varied": [
            varied_edition(name, VARIED * EDITIONS.index(name) + seed)
            for name in names
            for seed in range(VARIED)
        ],
        "generated": [
            generated_edition(family, seed)
            for family in FAMILIES
            if family not in left_out
            for seed in range(GENERATED)
        ],
    }
    kinds, bounds = list(SHARES), np.cumsum(list(SHARES.values()))

    def any_edition(rng: np.random.Generator) -> ttr.Edition:
        pool = pools[kinds[bounds[:-1].searchsorted(rng.random())]]
        return pool[rng.integers(len(pool))]

    seeds = () if left_out else range(MISPRICED)
    mispriced = [mispriced_edition(any_edition(np.random.default_rng(seed)), seed) for seed in seeds]

    def draw(rng: np.random.Generator) -> tuple[ttr.Edition, int]:
        is_mispriced = mispriced and rng.random() < MISPRICED_SHARE
        edition = mispriced[rng.integers(MISPRICED)] if is_mispriced else any_edition(rng)
        return edition, 2 if rng.random() < TWO_PLAYERS else int(
            rng.integers(3, edition.rules["max_players"] + 1)
        )

    return draw


def leave_out(network: PolicyNetwork, kind: str) -> None:
    """Hold the weights of some inputs at 0."""
    for layer, record in ((network.first, SITUATION), (network.options, OPTION)):
        kept = torch.ones(layer.in_features)
        for place, name in enumerate(input_names(record)):
            kept[place] = not any(fnmatch(name, pattern) for pattern in KINDS_OF_INPUT[kind])
        layer.weight.data *= kept
        layer.weight.register_hook(kept.mul)
        # The optimiser mixes a layer's columns, so rounding would bring them back.
        layer.register_forward_hook(partial(_hold, kept))


def _hold(kept: torch.Tensor, layer: torch.nn.Module, *_: Any) -> None:
    layer.weight.data *= kept


def input_names(record: np.dtype, prefix: str = "") -> list[str]:
    """Such as "rivals.trains", for each number of a record."""
    if record.subdtype:
        return input_names(record.base, prefix) * record.shape[0]
    names = [name for name in record.names or () if name != "values"]
    return (
        [each for name in names for each in input_names(record[name], f"{prefix}{name}.")]
        if names
        else [prefix[:-1]]
    )


def train_until(run: Run, steps: float) -> None:
    def check(row: dict[str, float]) -> None:
        if row["steps"] >= steps:
            raise StopIteration

    with suppress(StopIteration):
        check({"steps": run.trainer.steps})
        run.train(check)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=["hold_out", "all", "settle"])
    parser.add_argument("--without", choices=KINDS_OF_INPUT)
    parser.add_argument("--ship", action="store_true", help="copy the last weights into the package")
    args = parser.parse_args()
    torch.set_num_threads(1)
    for stage in args.stages:
        changes, weights, usa, stop_at = STAGES[stage]
        folder = args.out / (f"{stage}_without_{args.without}" if args.without else stage)
        init = None if weights is None else args.out / weights
        draw_table = tables(HELD_OUT if stage == "hold_out" else (), usa)
        run = open_run(
            folder,
            ttr.edition("usa"),
            RECIPE | changes,
            init,
            draw_table=draw_table,
        )
        if args.without:
            leave_out(run.trainer.network, args.without)
        train_until(run, stop_at)
    if args.ship:
        shutil.copy(folder / f"checkpoints/step-{run.curve[-1]['steps']}.npz", SHIPPED_WEIGHTS)


if __name__ == "__main__":
    main()
