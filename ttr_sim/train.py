"""Train a policy by PPO, against itself, its past versions and the built-in bots.

The same command again resumes the run. Play the result as policy:path=run/best.npz.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ttr_sim._editions import add_edition_flags, edition_from
from ttr_sim._support import cli
from ttr_sim._support.errors import whole_number
from ttr_sim._support.extras import require
from ttr_sim._support.files import locked
from ttr_sim._training.settings import NUMBERS, PAST, SELF, TrainingSettings, flag_of
from ttr_sim.agents._internal import SHIPPED_WEIGHTS

__all__ = ["main"]

MAX_THREADS = 256


def _parser() -> cli.Parser:
    parser = cli.Parser("train", __doc__)
    add_edition_flags(parser)
    parser.add_argument("--out", type=Path, default=Path("run"), metavar="DIR", help="the run's folder (run)")
    parser.add_argument(
        "--opponents",
        nargs="+",
        metavar="SPEC",
        help=f"drawn for each game: agent specs, `{SELF}` and `{PAST}` ({' '.join(TrainingSettings.opponents)})",
    )
    parser.add_argument(
        "--init",
        metavar="FILE",
        help="start a new run from a checkpoint's weights, or from those of `policy`",
    )
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="PyTorch's threads (1)")
    parser.add_argument("--device", metavar="NAME", help="PyTorch's device (the GPU if there is one)")
    for setting in NUMBERS:
        parser.add_argument(
            flag_of(setting.name),
            type=int if setting.type is int else float,
            metavar="N" if setting.type is int else "X",
            help=f"{setting.metadata['meaning']} ({setting.default:,})",
        )
    return parser


def _train(args: argparse.Namespace) -> None:
    edition = edition_from(args)
    values = {each.name: getattr(args, each.name) for each in NUMBERS}
    values["opponents"] = args.opponents and tuple(args.opponents)
    given = {name: value for name, value in values.items() if value is not None}
    TrainingSettings(**given)  # a mistake need not wait for PyTorch
    init = None if args.init is None else SHIPPED_WEIGHTS if args.init == "policy" else Path(args.init)
    torch = require("torch", "train", "training")
    from ttr_sim._training.run import describe_row, open_run

    threads = torch.get_num_threads()
    torch.set_num_threads(whole_number(args.threads, "--threads", 1, MAX_THREADS))
    try:
        with locked(args.out):
            run = open_run(args.out, edition, given, init, args.device)
            if run.trainer.steps >= run.settings.steps:
                print(
                    f"{args.out} has {run.trainer.steps:,} steps already; raise --steps to train it further"
                )
            elif run.trainer.steps:
                print(f"resuming {args.out} from {run.trainer.steps:,} steps", file=sys.stderr)
            run.train()
    finally:
        torch.set_num_threads(threads)
    if run.curve:
        print(f"best: {describe_row(run.best).strip()}")
        print(
            f"play it as policy:path={args.out / 'best.npz'}; the learning curve is {args.out / 'curve.png'}"
        )


def main(argv: Sequence[str] | None = None) -> int:
    return cli.run(_parser(), _train, argv)


if __name__ == "__main__":
    sys.exit(main())
