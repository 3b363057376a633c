"""Check that your own bot behaves, with the suite that the built-in bots pass.

SPEC is as for a tournament: my_bots.py:Camper, or my_package.bots:Camper:patience=5.
The exit status is 0 if the bot passes and 1 if it fails.
"""

import argparse
import json
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from ttr_sim import league
from ttr_sim._editions import Edition, add_edition_flags, checked_players, edition_from
from ttr_sim._runner import HANG_SECONDS, Finding, run_suite
from ttr_sim._support import cli
from ttr_sim._support.errors import whole_number
from ttr_sim._support.files import write_whole
from ttr_sim.league._internal import duration, standing_rows

__all__ = ["main"]

FAILED = 1
MAX_GAMES = 10_000
_FINISHES = "finishes league games without a forfeit"


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("check_agent", __doc__)
    add = parser.add_argument
    add("spec", metavar="SPEC", help="the bot to check")
    add_edition_flags(parser)
    add("--players", type=int, default=2, metavar="N", help="seats at the table (default 2)")
    add("--games", type=int, default=6, metavar="N", help="games for each check (default 6)")
    add("--seed", type=int, default=0, metavar="N", help="decides every deal (default 0)")
    add("--move-time", type=float, metavar="SECONDS", help="the bot fails if it is slower (default 60)")
    add("--out", metavar="FILE", help="save the position at which it fails, for Game.from_position")
    return cli.run(parser, _check, argv)


def _check(args: argparse.Namespace) -> int:
    edition = edition_from(args)
    checked_players(edition, args.players)
    whole_number(args.games, "games", 1, MAX_GAMES)
    findings = [_in_a_league(args, edition)]
    if not findings[0].problem:
        findings += run_suite(
            args.spec, edition, args.players, args.games, args.seed, args.move_time or HANG_SECONDS
        )
    for finding in findings:
        print(
            f"FAILED  {finding.check}: {finding.problem}" if finding.problem else f"ok      {finding.check}"
        )
    last = findings[-1]
    if last.position and args.out:
        write_whole(Path(args.out), json.dumps(last.position))
        print(f"The position is in {args.out}.")
    elif last.position:
        print("--out FILE saves the position.")
    return FAILED if last.problem else 0


def _in_a_league(args: argparse.Namespace, edition: Edition) -> Finding:
    agents = [args.spec, *["hoarder"] * (args.players - 1)]
    same = {name: getattr(args, name) for name in ("players", "games", "seed", "move_time")}
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results = league.run(agents, edition=edition, **same)
    if results.forfeits:
        first = results.forfeits[0]
        return Finding(_FINISHES, f"{first.message}\n{first.traceback}".rstrip(), first.position)
    own = next(row for row in standing_rows(results) if row["agent"] == results.agents[0])
    return Finding(f"{_FINISHES}, at {duration(own['seconds_per_move'])} a move")


if __name__ == "__main__":
    sys.exit(main())
