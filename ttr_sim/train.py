"""Train a policy by PPO, against itself, its past versions and the built-in bots.

The same command again resumes the run. Play the result as policy:path=run/best.npz.
"""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ttr_sim._editions import BoardSource, Edition, add_edition_flags, edition_from
from ttr_sim._editions import edition as find_edition
from ttr_sim._support import cli
from ttr_sim._support.errors import InputError, suggestion, whole_number
from ttr_sim._support.extras import require
from ttr_sim._support.files import locked
from ttr_sim._training.settings import NUMBERS, PAST, SELF, TrainingSettings, flag_of
from ttr_sim.agents._internal import SHIPPED_WEIGHTS

__all__ = ["main", "run"]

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
    parser.add_argument("--tensorboard", action="store_true", help="also log the curve to DIR/tensorboard")
    for setting in NUMBERS:
        parser.add_argument(
            flag_of(setting.name),
            type=int if setting.type is int else float,
            metavar="N" if setting.type is int else "X",
            help=f"{setting.metadata['meaning']} ({setting.default:,})",
        )
    return parser


def run(
    out: str | os.PathLike[str] = "run",
    *,
    edition: str | os.PathLike[str] | Edition = "usa",
    board: BoardSource | None = None,
    tickets: str | os.PathLike[str] | None = None,
    columns: Sequence[str] = (),
    rule: Mapping[str, Any] | Sequence[str] = (),
    opponents: Sequence[Any] | None = None,
    init: str | os.PathLike[str] | None = None,
    network: Callable[..., Any] | None = None,
    device: str | None = None,
    threads: int = 1,
    tensorboard: bool = False,
    callback: Callable[[dict[str, float]], object] | None = None,
    **settings: float,
) -> Any:
    """Train in a folder, or resume the run that is there, and return an agent that plays its best weights.

    Each flag of the command is a keyword, such as `steps` or `learning_rate`.

    Args:
        rule: House rules, as a dict or as the command's "KEY=VALUE" texts.
        opponents: Specs, agents, "self" and "past".
        network: `network(layout, actions)` builds a `torch.nn.Module` to train in place of the built-in one. Its
            `forward(observations, masks)` returns logits and values, for extended observations.
        callback: Gets each row of the learning curve, as a dict.
    """
    known = [each.name for each in NUMBERS]
    for name in settings.keys() - known:
        raise InputError(
            f"unknown setting {name!r}{suggestion(name, known)}; the settings are {', '.join(known)}"
        )
    if not (callback is None or callable(callback)):
        raise InputError(f"callback must be a function that takes a row, not {callback!r}")
    flags = Namespace(
        edition=edition,
        board=board,
        tickets=tickets,
        columns=_listed(columns),
        rule=[] if isinstance(rule, Mapping) else _listed(rule),
    )
    chosen = find_edition(edition_from(flags), **(rule if isinstance(rule, Mapping) else {}))
    arguments = {"opponents": opponents and _listed(opponents), **settings}
    with _opened(Path(out).expanduser(), chosen, arguments, init, device, threads, network) as training:
        _train(training, tensorboard, callback)
    return training.agent()


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


@contextmanager
def _opened(
    out: Path,
    edition: Edition,
    arguments: Mapping[str, Any],
    init: Any,
    device: str | None,
    threads: int,
    network: Any = None,
) -> Iterator[Any]:
    given: dict[str, Any] = {
        name: tuple(value) if name == "opponents" else value
        for name, value in arguments.items()
        if value not in (None, [])
    }
    TrainingSettings(**given)  # a mistake need not wait for PyTorch
    start = None if init is None else SHIPPED_WEIGHTS if init == "policy" else Path(init)
    torch = require("torch", "train", "training")
    from ttr_sim._training.run import open_run

    usual = torch.get_num_threads()
    torch.set_num_threads(whole_number(threads, "--threads", 1, MAX_THREADS))
    try:
        with locked(out):
            yield open_run(out, edition, given, start, device, network=network)
    finally:
        torch.set_num_threads(usual)


def _train(
    training: Any, tensorboard: bool, callback: Callable[[dict[str, float]], object] | None = None
) -> None:
    with ExitStack() as stack:
        writer = None
        if tensorboard:
            require("tensorboard", "tensorboard", "logging to TensorBoard")
            from torch.utils.tensorboard import SummaryWriter

            writer = stack.enter_context(SummaryWriter(training.folder / "tensorboard"))

        def report(row: dict[str, float]) -> None:
            if writer is not None:
                for name in row.keys() - {"steps"}:
                    writer.add_scalar(name, row[name], row["steps"])
                writer.flush()
            if callback is not None:
                callback(row)

        training.train(report)


def _command(args: Namespace) -> None:
    arguments = {name: getattr(args, name) for name in ("opponents", *(each.name for each in NUMBERS))}
    with _opened(args.out, edition_from(args), arguments, args.init, args.device, args.threads) as training:
        steps = training.trainer.steps
        if steps >= training.settings.steps:
            print(f"{args.out} has {steps:,} steps already; raise --steps to train it further")
        elif steps:
            print(f"resuming {args.out} from {steps:,} steps", file=sys.stderr)
        _train(training, args.tensorboard)
    if training.curve:
        print(f"best: {training.describe_best()}")
        print(
            f"play it as policy:path={args.out / 'best.npz'}; the learning curve is {args.out / 'curve.png'}"
        )


def main(argv: Sequence[str] | None = None) -> int:
    return cli.run(_parser(), _command, argv)


if __name__ == "__main__":
    sys.exit(main())
