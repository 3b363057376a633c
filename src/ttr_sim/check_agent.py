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

from ttr_sim import _cli, _flags, league
from ttr_sim._edition import Edition
from ttr_sim._errors import whole_number
from ttr_sim.agents._suite import Finding, run_suite
from ttr_sim.league._child import Child, ChildDied
from ttr_sim.league._summary import duration

__all__ = ["main"]

FAILED = 1
MAX_GAMES = 10_000
_FINISHES = "finishes league games without a forfeit"


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = _cli.Parser("check_agent", __doc__)
    add = parser.add_argument
    add("spec", metavar="SPEC", help="the bot to check")
    _flags.add_edition_flags(parser)
    add("--players", type=int, default=2, metavar="N", help="seats at the table (default 2)")
    add("--games", type=int, default=6, metavar="N", help="games for each check (default 6)")
    add("--seed", type=int, default=0, metavar="N", help="decides every deal (default 0)")
    add("--move-time", type=float, metavar="SECONDS", help="the bot fails if it is slower (default 60)")
    add("--out", metavar="FILE", help="save the position at which it fails, for Game.from_position")
    return _cli.run(parser, _check, argv)


def _check(args: argparse.Namespace) -> int:
    edition = _flags.edition_from(args)
    edition._check_players(args.players)
    whole_number(args.games, "games", 1, MAX_GAMES)
    findings = [_in_a_league(args, edition)]
    if not findings[0].problem:
        findings += _in_the_suite(args, edition)
    for finding in findings:
        print(
            f"FAILED  {finding.check}: {finding.problem}" if finding.problem else f"ok      {finding.check}"
        )
    last = findings[-1]
    if last.position and args.out:
        Path(args.out).expanduser().write_text(json.dumps(last.position), encoding="utf-8")
        print(f"The position is in {args.out}.")
    elif last.position:
        print("--out FILE saves the position.")
    return FAILED if last.problem else 0


def _in_a_league(args: argparse.Namespace, edition: Edition) -> Finding:
    """This comes first, because only a league survives a bot that hangs."""
    agents = [args.spec, *["hoarder"] * (args.players - 1)]
    same = {name: getattr(args, name) for name in ("players", "games", "seed", "move_time")}
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results = league.run(agents, edition=edition, **same)
    if results.forfeits:
        first = results.forfeits[0]
        return Finding(_FINISHES, f"{first.message}\n{first.traceback}".rstrip(), first.position)
    own = next(row for row in results._standings if row["agent"] == results.agents[0])
    return Finding(f"{_FINISHES}, at {duration(own['seconds_per_move'])} a move")


def _in_the_suite(args: argparse.Namespace, edition: Edition) -> list[Finding]:
    child = Child(run_suite)
    try:
        return child.call(args.spec, edition, args.players, args.games, args.seed)
    except ChildDied as death:
        return [Finding("survives the suite", str(death))]
    finally:
        child.close()


if __name__ == "__main__":
    sys.exit(main())
