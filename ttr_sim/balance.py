"""Find a board's faults by playing it, and say what to change; or with --improve, make the changes.

A report measures every route and ticket. It writes DIR/report.html, and the board and its rules as DIR/board/,
with new ticket values if they prove fairer. --improve writes the mended board as DIR/board/, with a list of what
changed and maps of before and after. If either is interrupted, the same command resumes.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttr_sim._editions import Edition, add_edition_flags, earlier_edition, edition_from
from ttr_sim._support import cli
from ttr_sim._support.errors import InputError
from ttr_sim._support.files import locked
from ttr_sim.boards._internal import holds_routes

if TYPE_CHECKING:
    import pandas as pd

    from ttr_sim.analysis import Study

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
    add("--improve", action="store_true", help="make the edits that prove to help, in place of a report")
    add(
        "--lock",
        nargs="+",
        action="extend",
        default=[],
        metavar="A-B",
        help="with --improve, leave the routes and tickets between these cities alone; 'routes' or 'tickets' for all",
    )
    add(
        "--spread",
        type=float,
        metavar="X",
        help="with --improve, the spread of ticket advantage to stop at, such as 0.04 (default under half)",
    )
    add("--json", action="store_true", help="print only the changes and findings, as JSON")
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
    _check_flags(args)
    edition = edition_from(args)
    earlier = None if args.compare is None else earlier_edition(args.compare, edition, args)

    from ttr_sim.analysis import Study
    from ttr_sim.analysis._internal import BOARD, JOURNAL, PAGE, discard_journal, prepare_folder

    _protect_sources(args, edition, Path(args.out, BOARD))
    chosen = ("players", "agents", "games", "seed", "workers", "scheduler", "trust_stored")
    settings = {name: getattr(args, name) for name in chosen if getattr(args, name) is not None}
    study = Study(edition, journal=Path(args.out, JOURNAL), **settings)
    folder = prepare_folder(args.out, args.improve)
    with locked(folder):
        text, data = _improve(study, args, folder) if args.improve else _report(study, args, earlier, folder)
        discard_journal(study)
    if args.json:
        print(json.dumps({**data, "report": str(folder / PAGE), "board": str(folder / BOARD)}, indent=2))
    else:
        print(
            f"{text}\n\nThe report is {folder / PAGE}, and the board is ready for --edition {folder / BOARD}"
        )


def _check_flags(args: argparse.Namespace) -> None:
    if args.lock and not args.improve:
        raise InputError("--lock holds routes and tickets against --improve; add that flag")
    if args.spread is not None and not args.improve:
        raise InputError("--spread is the goal of --improve; add that flag")
    for flag, value in (("--compare", args.compare), ("--check-agents", args.check_agents)):
        if value and args.improve:
            raise InputError(f"{flag} belongs to a report; run one on the improved board afterwards")


def _folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _protect_sources(args: argparse.Namespace, edition: Edition, new_board: Path) -> None:
    """Refuse to write over a board that was given, or to put an improvement's files among its own."""
    from ttr_sim.analysis._internal import holds_board

    target = new_board.expanduser().resolve()
    for source in filter(None, (args.board, args.tickets, args.edition, args.compare)):
        path = Path(source).expanduser().resolve()
        # An edition's file may name a board in any other folder.
        points_elsewhere = source == args.edition and path.exists() and not holds_routes(_folder_of(path))
        if path.is_relative_to(target) or (points_elsewhere and holds_board(target, edition.board)):
            raise InputError(f"the new board would overwrite {source}; choose another --out")
        if (
            args.improve
            and path.exists()
            and _folder_of(path) == target.parent
            and holds_routes(target.parent)
        ):
            raise InputError(f"--out is the folder of the board that was given, {source}; choose another")


def _second_agents(args: argparse.Namespace) -> str | list[str] | None:
    specs: list[str] = args.second_agents
    return specs[0] if len(specs) == 1 else specs or None


def _records(table: "pd.DataFrame") -> Any:
    """Turn a table into a list of dicts for JSON, with null for NaN."""
    return json.loads(table.to_json(orient="records"))


def _report(
    study: "Study", args: argparse.Namespace, earlier: Edition | None, folder: Path
) -> tuple[str, dict[str, Any]]:
    """Write a report, and return it as text and as data."""
    from ttr_sim.analysis import report
    from ttr_sim.analysis._internal import findings, write_results

    checkers = args.check_agents or "hoarder"
    result = report(study, check_agents=checkers, second_agents=_second_agents(args), compare=earlier)
    write_results(result, folder)
    data = {"changes": _records(result.changes), "findings": findings(result), "cautions": result.cautions}
    return str(result), data


def _improve(study: "Study", args: argparse.Namespace, folder: Path) -> tuple[str, dict[str, Any]]:
    """Write an improved board, and return what changed as text and as data."""
    from ttr_sim.analysis import improve
    from ttr_sim.analysis._internal import write_improvement

    result = improve(study, locks=args.lock, spread=args.spread, second_agents=_second_agents(args))
    write_improvement(result, folder)
    tables = {"changes": result.changes, "remaining": result.remaining, "spread": result.spread.reset_index()}
    return str(result), {name: _records(table) for name, table in tables.items()}


if __name__ == "__main__":
    sys.exit(main())
