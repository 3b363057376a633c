"""The flags that choose an edition, shared by every command that plays."""

import argparse
import os
import warnings
from contextlib import suppress
from pathlib import Path

from ttr_sim._editions.editions import Edition, edition, house_rules
from ttr_sim._editions.files import EDITION_FILE, read_edition_file
from ttr_sim._editions.rules import EDITIONS, apply_house_rules
from ttr_sim._support.errors import BoardError, RuleError
from ttr_sim.boards import Board, load_board


def add_rule_flags(parser: argparse.ArgumentParser, default: str | None = "usa") -> None:
    """Add --edition and --rule."""
    parser.add_argument(
        "--edition",
        default=default,
        metavar="NAME",
        help=f"the rules: {', '.join(EDITIONS)}, or a saved edition's folder",
    )
    parser.add_argument(
        "--rule",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="house rules, such as trains=30",
    )


def add_edition_flags(parser: argparse.ArgumentParser) -> None:
    """Add --edition, --rule, --board, --tickets and --columns."""
    add_rule_flags(parser)
    parser.add_argument("--board", metavar="PATH", help="a board's folder or routes file, or a shipped board")
    parser.add_argument("--tickets", metavar="FILE", help="the tickets to play the board with")
    add_columns_flag(parser)


def add_columns_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        action="append",
        default=[],
        metavar="TABLE=HEADINGS",
        help="name the columns of one of the board's tables, as in map.txt=a,b,-,length; - skips one",
    )


def board_from(source: Board | str, args: argparse.Namespace) -> Board:
    """A board, read as --tickets and --columns ask."""
    columns = {}
    for item in args.columns:
        table, equals, headings = item.rpartition("=")
        if not equals:
            raise BoardError(f"--columns takes TABLE=HEADINGS, such as routes.csv=a,b,length, not {item!r}")
        columns[table] = headings
    return load_board(source, args.tickets, columns=columns)


def edition_on(board: Board | None, args: argparse.Namespace) -> Edition:
    """The edition that --edition and --rule ask for, on some board."""
    rules: dict[str, str] = {}
    for item in args.rule:
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.replace("-", "_")
        if not equals:
            raise RuleError(f"--rule takes KEY=VALUE, such as trains=30, not {item!r}")
        if rules.setdefault(key, value) != value:
            raise RuleError(f"--rule gives {key} twice, as {rules[key]} and as {value}; give it once")
    base = edition(args.edition or "usa")
    return edition(base.name, board or base.board, **apply_house_rules(base.name, house_rules(base) | rules))


def edition_from(args: argparse.Namespace) -> Edition:
    """The edition that the flags of `add_edition_flags` ask for."""
    if args.board is None and args.tickets is None and not args.columns:
        return edition_on(None, args)
    board = board_from(edition(args.edition).board if args.board is None else args.board, args)
    chosen = edition_on(board, args)
    if isinstance(args.board, str | os.PathLike) and args.edition == "usa":
        _warn_of_unused_rules(Path(args.board).expanduser(), chosen)
    return chosen


def _warn_of_unused_rules(folder: Path, chosen: Edition) -> None:
    """A saved edition's folder also serves as a bare board, but whoever names it may expect its rules."""
    with suppress(RuleError):  # there is no such file, or it is of no use
        saved = read_edition_file(folder / EDITION_FILE)
        in_play = house_rules(chosen)
        unused = [f"the {saved.base} rules"] * (saved.base not in (None, chosen.name))
        unused += [f"{key}={value}" for key, value in saved.rules.items() if key not in in_play]
        if unused:
            warnings.warn(
                f"--board takes the board alone, and not {', '.join(unused)} from {folder / EDITION_FILE}; "
                f"to play by those, give --edition {folder}",
                stacklevel=3,
            )
