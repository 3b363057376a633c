"""Measure what a board's routes and tickets are worth, and propose fairer ticket values.

Each route is given, denied and closed, and each ticket is put in the opening offer, on the same deals. This
writes DIR/report.html, and the board and its rules as DIR/board/, with the proposed values if they are fairer.
If it is interrupted, the same command resumes.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ttr_sim._editions import add_edition_flags, earlier_edition, edition_from
from ttr_sim._support import cli
from ttr_sim._support.errors import InputError
from ttr_sim._support.files import locked

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("balance", __doc__)
    add = parser.add_argument
    add_edition_flags(parser)
    add("--players", type=int, default=2, metavar="N", help="seats at the table (default 2)")
    add(
        "--agents",
        nargs="+",
        action="extend",
        metavar="SPEC",
        help="who plays (default planner in every seat)",
    )
    add(
        "--check-agents",
        nargs="+",
        action="extend",
        metavar="SPEC",
        help="also check the proposal under these (default hoarder)",
    )
    add(
        "--second-agents",
        nargs="*",
        default=["policy"],
        metavar="SPEC",
        help="other strong players, to confirm findings and share in the fit (default policy; give no spec for none)",
    )
    add("--compare", metavar="PATH", help="the board or edition before your edit")
    add("--games", type=int, metavar="N", help="for each route and ticket (default 4800, for ±1.5 points)")
    add("--seed", type=int, default=0, metavar="N", help="decides every deal (default 0)")
    add("--workers", type=int, metavar="N", help="cores to use (default all)")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    add("--out", default="balance", metavar="DIR", help="where to write (default balance)")
    add(
        "--trust-stored",
        action="store_true",
        help="resume without playing some stored games again, as a bot that is not repeatable must",
    )
    return cli.run(parser, _balance, argv)


def _balance(args: argparse.Namespace) -> None:
    edition = edition_from(args)
    earlier = None if args.compare is None else earlier_edition(args.compare, edition, args)

    from ttr_sim.analysis import Study, report
    from ttr_sim.analysis._internal import (
        BOARD,
        JOURNAL,
        PAGE,
        discard_journal,
        prepare_folder,
        write_results,
    )

    proposed = Path(args.out, BOARD).expanduser().resolve()
    for source in filter(None, (args.board, args.tickets, args.edition, args.compare)):
        if Path(source).expanduser().resolve().is_relative_to(proposed):
            raise InputError(f"the proposed board would overwrite {source}; choose another --out")
    chosen = ("players", "agents", "games", "seed", "workers", "scheduler", "trust_stored")
    settings = {name: getattr(args, name) for name in chosen if getattr(args, name) is not None}
    study = Study(edition, journal=Path(args.out, JOURNAL), **settings)
    second = args.second_agents[0] if len(args.second_agents) == 1 else args.second_agents or None
    folder = prepare_folder(args.out)
    with locked(folder):
        results = report(
            study, check_agents=args.check_agents or "hoarder", second_agents=second, compare=earlier
        )
        write_results(results, folder)
        discard_journal(study)
    print(
        f"{results}\n\nThe report is {folder / PAGE}, and the board is ready for --edition {folder / BOARD}"
    )


if __name__ == "__main__":
    sys.exit(main())
