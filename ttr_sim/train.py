"""Train a policy by PPO, against itself, its past versions and the built-in bots.

The same command again resumes the run. Play the result as policy:path=run/best.npz.
"""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from ttr_sim._editions import BoardSource, add_edition_flags, edition_from
from ttr_sim._support import cli
from ttr_sim._support.errors import InputError, suggestion, whole_number
from ttr_sim._support.extras import require
from ttr_sim._support.files import locked
from ttr_sim._training.settings import NUMBERS, OPTIMISERS, PAST, SELF, TrainingSettings, flag_of
from ttr_sim.agents import make
from ttr_sim.agents._internal import SHIPPED_WEIGHTS

__all__ = ["load", "main", "run"]

MAX_THREADS = 256
SHIPPED = "policy"
Row = dict[str, float]


def _parser() -> cli.Parser:
    parser = cli.Parser("train", __doc__)
    add_edition_flags(parser)
    parser.take_several("--edition", "one is drawn for each game")
    parser.add_argument(
        "--players", type=int, nargs="+", metavar="N", help="seats at the table, drawn for each game (2)"
    )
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
    parser.add_argument("--teacher", metavar="SPEC", help="an agent to imitate, before PPO and beside it")
    parser.add_argument(
        "--critic",
        action="store_true",
        default=None,
        help="judge moves by a critic that sees every hand and ticket",
    )
    parser.add_argument("--optimiser", metavar="NAME", help=f"{' or '.join(OPTIMISERS)} ({OPTIMISERS[0]})")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play the games on this Dask cluster")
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
    edition: Any = None,
    board: BoardSource | None = None,
    tickets: str | os.PathLike[str] | None = None,
    columns: Sequence[str] = (),
    words: Sequence[str] = (),
    rule: Mapping[str, Any] | Sequence[str] = (),
    players: int | Sequence[int] | None = None,
    opponents: Sequence[Any] | None = None,
    init: str | os.PathLike[str] | None = None,
    network: Callable[..., Any] | None = None,
    observation: str | None = None,
    teacher: Any = None,
    critic: bool | Callable[..., Any] | None = None,
    loss: Callable[..., Any] | None = None,
    optimiser: str | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    threads: int = 1,
    tensorboard: bool = False,
    callback: Callable[[Row], object] | None = None,
    **settings: float,
) -> Any:
    """Train in a folder, or resume the run that is there, and return an agent that plays its best weights.

    Each flag of the command is a keyword, such as `steps` or `learning_rate`. docs/training.md has them all.

    Args:
        edition: An edition or its name; a list of them; or a function from a NumPy generator to one.
        rule: House rules, as a dict or as the command's "KEY=VALUE" texts.
        players: A count, or a list. An edition and a count are drawn for each game.
        opponents: Specs, agents, "self" and "past".
        network: Builds a `torch.nn.Module` to train in place of the built-in one. With `observation="graph"` it is
            called as `network(sizes)`, and its `forward(graph)` returns logits and values. Otherwise these are
            `network(layout, actions)` and `forward(observations, masks)`, for extended observations.
        teacher: An agent or spec to imitate.
        critic: True, or `critic(sizes)`, which builds a module that values the hidden graph.
        loss: `loss(module, inputs, outputs, targets)` returns a further term of the loss, or a dict of them.
        callback: Gets each row of the learning curve, as a dict.
    """
    known = [each.name for each in NUMBERS]
    for name in settings.keys() - known:
        raise InputError(
            f"unknown setting {name!r}{suggestion(name, known)}; the settings are {', '.join(known)}"
        )
    for name, value in (("callback", callback), ("loss", loss), ("network", network)):
        if not (value is None or callable(value)):
            raise InputError(f"{name} must be a function or a class, not {value!r}")
    if isinstance(rule, Mapping):
        rule = [
            f"{key}={','.join(map(str, value)) if isinstance(value, list | tuple) else value}"
            for key, value in rule.items()
        ]
    columns, words, rule = _listed(columns), _listed(words), _listed(rule)
    asked = Namespace(out=out, edition=edition, board=board, tickets=tickets, columns=columns, words=words)
    vars(asked).update(rule=rule, players=players, opponents=opponents, init=init, optimiser=optimiser)
    vars(asked).update(network=network, observation=observation, teacher=teacher, critic=critic, loss=loss)
    vars(asked).update(
        scheduler=scheduler, device=device, threads=threads, tensorboard=tensorboard, **settings
    )
    with _opened(asked) as training:
        _train(training, asked, callback)
    return load(training.folder / "best.npz", network=network)


def load(path: str | os.PathLike[str], network: Callable[..., Any] | None = None) -> Any:
    """Open a checkpoint, or "policy" for the shipped network, as an agent that has a `module` and can `evaluate`.

    Args:
        network: What built the module, if it is a user's own.
    """
    if network is None and isinstance(path, str) and path.partition(":")[0] == SHIPPED:
        return make(path)
    require("torch", "train", "loading a network")
    from ttr_sim._training.agent import load_agent

    return load_agent(_checkpoint_path(path), network)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _checkpoint_path(given: str | os.PathLike[str]) -> Path:
    shipped = {SHIPPED: SHIPPED_WEIGHTS} | {
        f"{SHIPPED}:{path.stem.replace('_', '=')}": path
        for path in SHIPPED_WEIGHTS.parent.glob("version_*.npz")
    }
    return shipped.get(given) or Path(given).expanduser()  # type: ignore[arg-type]


def _editions(asked: Namespace) -> Any:
    """Apply the flags to each edition, unless a function draws them."""
    changes = [
        flag_of(name) for name in ("rule", "board", "tickets", "columns", "words") if getattr(asked, name)
    ]
    if callable(asked.edition):
        if changes:
            raise InputError(
                f"{changes[0]} does not apply to a function for `edition`; have the function set it"
            )
        return asked.edition
    return [edition_from(Namespace(**vars(asked) | {"edition": each})) for each in _listed(asked.edition)]


@contextmanager
def _opened(asked: Namespace) -> Iterator[Any]:
    given: dict[str, Any] = {each.name: getattr(asked, each.name, None) for each in fields(TrainingSettings)}
    given = {name: value for name, value in given.items() if value is not None}
    if "opponents" in given:
        given["opponents"] = tuple(_listed(given["opponents"]))
    TrainingSettings(**given)  # a mistake need not wait for PyTorch
    editions, threads = _editions(asked), whole_number(asked.threads, "--threads", 1, MAX_THREADS)
    torch = require("torch", "train", "training")
    from ttr_sim._training.opening import open_run

    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with locked(out := Path(asked.out).expanduser()):
            yield open_run(
                out,
                editions,
                given,
                init=None if asked.init is None else _checkpoint_path(asked.init),
                build=asked.network,
                observation=asked.observation,
                device=asked.device,
            )
    finally:
        torch.set_num_threads(usual)


def _train(training: Any, asked: Namespace, callback: Callable[[Row], object] | None = None) -> None:
    with ExitStack() as stack:
        writer = None
        if asked.tensorboard:
            require("tensorboard", "tensorboard", "logging to TensorBoard")
            from torch.utils.tensorboard import SummaryWriter

            writer = stack.enter_context(SummaryWriter(training.folder / "tensorboard"))

        def report(row: Row) -> None:
            if writer is not None:
                for name in row.keys() - {"steps"}:
                    writer.add_scalar(name, row[name], row["steps"])
                writer.flush()
            if callback is not None:
                callback(row)

        training.train(report, asked.scheduler)


def _command(args: Namespace) -> None:
    asked = Namespace(network=None, observation=None, **vars(args))
    with _opened(asked) as training:
        steps = training.learner.steps
        if steps >= training.settings.steps:
            print(f"{args.out} has {steps:,} steps already; raise --steps to train it further")
        elif steps:
            print(f"resuming {args.out} from {steps:,} steps", file=sys.stderr)
        _train(training, asked)
    print(f"best: {training.describe_best()}")
    print(f"play it as policy:path={args.out / 'best.npz'}; the learning curve is {args.out / 'curve.png'}")


def main(argv: Sequence[str] | None = None) -> int:
    return cli.run(_parser(), _command, argv)


if __name__ == "__main__":
    sys.exit(main())
