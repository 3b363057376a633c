"""Score an agent on a frozen suite, or check a stored result by replaying its moves.

A SPEC is a built-in bot (planner, mcts:rollouts=2000) or your own (my_bots.py:Camper:patience=5),
or a program in any language ('exec:node my_bot.js').

The suites:
  standard   games on the USA, other printed editions and unseen boards, with 2 to 5 players
  quick      short games for slow or costly agents: at most 2,000 decisions in all
  positions  300 single decisions, scored by the points lost against a search
"""

import argparse
import json
from collections.abc import Sequence

from ttr_sim._support import cli
from ttr_sim._support.errors import InputError
from ttr_sim.benchmark._export import FORMATS, written
from ttr_sim.benchmark._result import BenchmarkResult, load
from ttr_sim.benchmark._run import run

_RUN_OPTIONS = (
    "suite",
    "out",
    "only",
    "players",
    "name",
    "workers",
    "scheduler",
    "move_time",
    "trust_stored",
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("benchmark", __doc__)
    add = parser.add_argument
    add("spec", nargs="?", metavar="SPEC", help="the agent to score")
    add("--suite", metavar="NAME", help="standard (the default), quick or positions")
    add("--out", metavar="DIR", help="write result.json here; the same command again resumes")
    add(
        "--only", nargs="+", action="extend", metavar="NAME", help="enter just these groups, boards or tables"
    )
    add("--players", type=int, metavar="N", help="enter just the tables that seat N")
    add("--name", metavar="TEXT", help="what to call the agent in tables (default its spec)")
    add("--workers", type=int, metavar="N", help="cores to use (default all)")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    add("--move-time", type=float, metavar="SECONDS", help="your bot forfeits if it is slower (default 60)")
    add("--trust-stored", action="store_true", default=None, help="resume an agent that is not repeatable")
    add(
        "--check",
        nargs="+",
        action="extend",
        metavar="RESULT",
        help="check these results, and print their table",
    )
    printing = parser.add_mutually_exclusive_group()
    printing.add_argument("--format", choices=FORMATS, default="text", help="of the table that is printed")
    printing.add_argument("--json", action="store_true", help="print only the result, as JSON")
    return cli.run(parser, _command, argv)


def _command(args: argparse.Namespace) -> None:
    summaries = [result.summary() for result in _results(args)]
    if args.json:
        print(json.dumps(summaries if len(summaries) > 1 else summaries[0]))
        return
    print(written(summaries, args.format), end="")
    if args.check and args.format == "text":
        print(
            "Checked: every move is legal, the rivals' moves are their own, and the figures follow from them."
        )


def _results(args: argparse.Namespace) -> list[BenchmarkResult]:
    given = {name: value for name in _RUN_OPTIONS if (value := getattr(args, name)) is not None}
    if args.check is None:
        if args.spec is None:
            raise InputError(
                "give the SPEC of an agent, such as planner or my_bots.py:Camper, or --check RESULT"
            )
        return [run(args.spec, **given)]
    if args.spec is not None or given:
        extra = args.spec or f"--{next(iter(given)).replace('_', '-')}"
        raise InputError(f"--check plays no new games, so leave out {extra}")
    return [load(path) for path in args.check]
