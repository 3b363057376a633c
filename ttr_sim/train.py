"""Train a policy by masked PPO, against itself, its past versions and the built-in bots.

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

__all__ = ["main"]

MAX_THREADS = 256


def _parser() -> cli.Parser:
    parser = cli.Parser("train", __doc__)
    add_edition_flags(parser)
    parser.add_argument("--out", type=Path, default=Path("run"), metavar="DIR", help="the run's folder (run)")
    parser.add_argument(
        "--opponents",
        nargs="+",
        default=TrainingSettings.opponents,
        metavar="SPEC",
        help=f"drawn for each game: agent specs, `{SELF}` and `{PAST}` ({' '.join(TrainingSettings.opponents)})",
    )
    parser.add_argument(
        "--init", type=Path, metavar="FILE", help="start a new run from a checkpoint's weights"
    )
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="PyTorch's threads (1)")
    for setting in NUMBERS:
        parser.add_argument(
            flag_of(setting.name),
            type=int if setting.type is int else float,
            default=setting.default,
            metavar="N" if setting.type is int else "X",
            help=f"{setting.metadata['meaning']} ({setting.default:,})",
        )
    return parser


def _train(args: argparse.Namespace) -> None:
    edition = edition_from(args)
    settings = TrainingSettings(
        tuple(args.opponents), **{each.name: getattr(args, each.name) for each in NUMBERS}
    )
    torch = require("torch", "train", "training")
    from ttr_sim._training.run import Run, describe_row

    threads = torch.get_num_threads()
    torch.set_num_threads(whole_number(args.threads, "--threads", 1, MAX_THREADS))
    try:
        with locked(args.out):
            run = Run(args.out, edition, settings, args.init)
            if run.trainer.steps >= settings.steps:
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
