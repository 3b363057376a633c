"""Run a league of bots and print the standings.

Every combination of the agents is a table, and each deal is played once for each rotation of its seats.
A SPEC is a built-in bot (planner, mcts:rollouts=2000) or your own (my_bots.py:Camper:patience=5),
or a program in any language ('exec:node my_bot.js').
"""

import argparse
import json
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ttr_sim import league
from ttr_sim._editions import add_edition_flags, edition_from
from ttr_sim._support import cli
from ttr_sim._support.errors import InputError
from ttr_sim.league._internal import cautions, standing_rows

__all__ = ["main"]

NO_VERDICT = 1
_PASSED_ON = (
    *("players", "games", "seed", "workers", "scheduler", "out", "move_time", "keep_moves"),
    *("gauntlet", "tables", "trust_stored"),
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("tournament", __doc__)
    add = parser.add_argument
    add("--agents", nargs="+", action="extend", metavar="SPEC", help="list one twice to seat it twice")
    add_edition_flags(parser)
    add("--players", type=int, default=2, metavar="N", help="seats at each table (default 2)")
    add("--games", type=int, metavar="N", help="for each table (default 200; with --sprt, at most 100000)")
    add("--seed", type=int, default=0, metavar="N", help="decides every deal (default 0)")
    add("--gauntlet", action="store_true", help="play only the tables that seat the first agent")
    add("--tables", type=int, metavar="N", help="play a balanced sample of N tables")
    add(
        "--sprt",
        nargs="*",
        type=float,
        metavar="X",
        help="stop once it is settled whether the first agent is better; "
        "may be followed by ELO0 ELO1 [ALPHA BETA] (default 0 20 0.05 0.05)",
    )
    add("--move-time", type=float, metavar="SECONDS", help="your bot forfeits if it is slower (default 60)")
    add("--workers", type=int, metavar="N", help="cores to use (default all)")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    add("--out", metavar="DIR", help="store the league here; the same command again resumes it")
    add("--keep-moves", action="store_true", help="store every move too, for replays")
    add(
        "--trust-stored",
        action="store_true",
        help="resume without playing some stored games again, as a bot that is not repeatable must",
    )
    add("--json", action="store_true", help="print only the results, as JSON")
    return cli.run(parser, _play, argv)


def _sprt(numbers: list[float]) -> league.Sprt:
    return league.Sprt(**dict(zip(("elo0", "elo1", "alpha", "beta"), numbers, strict=False)))


@contextmanager
def _noting_warnings() -> Iterator[list[str]]:
    """Collect the warnings of a block, and still show each at once."""
    messages: list[str] = []

    def show(message: Warning | str, *_: object, **__: object) -> None:
        messages.append(str(message))
        cli.show_warning(message)

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield messages


def _play(args: argparse.Namespace) -> int:
    if args.sprt is not None and len(args.sprt) not in (0, 2, 4):
        raise InputError("--sprt takes nothing, or ELO0 ELO1, or ELO0 ELO1 ALPHA BETA")
    if args.keep_moves and args.out is None:
        raise InputError("--keep-moves needs --out DIR to keep them in")
    with _noting_warnings() as shown:
        results = league.run(
            args.agents,
            edition=edition_from(args),
            sprt=args.sprt is not None and _sprt(args.sprt),
            **{name: getattr(args, name) for name in _PASSED_ON},
        )
    if args.json:
        printed = {"games": results.games, "seconds": results.seconds, "standings": standing_rows(results)}
        test = {} if results.sprt is None else {"sprt": results.sprt}
        print(json.dumps(printed | test | {"warnings": list(dict.fromkeys([*shown, *cautions(results)]))}))
    else:
        _print(results, args.out)
    return NO_VERDICT if results.sprt and results.sprt["spoilt"] else 0


def _print(results: league.League, out: str | None) -> None:
    print(results)
    if results.forfeits:
        first = results.forfeits[0]
        where = f"All are in {out}/forfeits." if out else "--out DIR keeps each with its position."
        print(f"\nThe first forfeit, by {first.agent} in game {first.game}: {first.message}")
        print(f"{first.traceback}{where}")


if __name__ == "__main__":
    sys.exit(main())
