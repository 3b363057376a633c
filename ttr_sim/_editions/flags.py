"""The flags that choose an edition, shared by every command that plays.

With no --edition, a board brings the rules that it was shipped or saved with. A board that has none gets the
USA's, with points for its districts and attractions and with as many trains as suit it.
"""

import argparse
import sys
from pathlib import Path

from ttr_sim._core.kernels import BONUSES
from ttr_sim._editions.editions import (
    BoardSource,
    Edition,
    EditionSource,
    board_of,
    checked_players,
    edition,
    edition_with,
    house_rules,
    is_race_edition,
)
from ttr_sim._editions.files import EDITION_FILE, read_edition_file
from ttr_sim._editions.rules import EDITIONS
from ttr_sim._support.errors import BoardError, RuleError
from ttr_sim.boards import Board, load_board

BONUS_POINTS = 1  # for an attraction, as in New York, and times a district's number, as in London


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    """Add --edition and --rule."""
    parser.add_argument(
        "--edition",
        metavar="NAME",
        help=f"the rules: {', '.join(EDITIONS)}, or a saved edition's folder "
        "(default: the board's own, or else usa)",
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
    """Add --edition, --rule, --board, --tickets, --columns and --words."""
    add_rule_flags(parser)
    parser.add_argument("--board", metavar="PATH", help="a board's folder or routes file, or a shipped board")
    parser.add_argument("--tickets", metavar="FILE", help="the tickets to play the board with")
    add_reader_flags(parser)


def add_reader_flags(parser: argparse.ArgumentParser) -> None:
    """Add --columns and --words."""
    parser.add_argument(
        "--columns",
        action="append",
        default=[],
        metavar="TABLE=HEADINGS",
        help="name the columns of one of the board's tables, as in map.txt=a,b,-,length; - skips one",
    )
    parser.add_argument(
        "--words",
        nargs="+",
        action="extend",
        default=[],
        metavar="WORD=MEANING",
        help="a key to the colours and other words in the board's files, as in piros=red igen=yes",
    )


def board_from(source: BoardSource, args: argparse.Namespace) -> Board:
    """Read a board as --tickets, --columns and --words ask."""
    columns = _pairs(args.columns, "--columns takes TABLE=HEADINGS, such as routes.csv=a,b,length")
    key = [pair for item in getattr(args, "words", ()) for pair in item.split(",") if pair]
    words = _pairs(key, "--words takes WORD=MEANING, such as piros=red")
    return load_board(source, args.tickets, columns=columns, words=words)


def _pairs(items: list[str], usage: str) -> dict[str, str]:
    for item in items:
        if "=" not in item:
            raise BoardError(f"{usage}, not {item!r}")
    return dict(item.rpartition("=")[::2] for item in items)


def edition_from(args: argparse.Namespace) -> Edition:
    """Build the edition that the flags of `add_edition_flags` ask for. Rules chosen for the board go to stderr."""
    source = board_of(args.edition or "usa") if args.board is None else args.board
    chosen = edition_on(board_from(source, args), args, args.board)
    return chosen if args.board is None else suited_to_board(chosen, args, args.board)


def suited_to_board(chosen: Edition, args: argparse.Namespace, source: BoardSource) -> Edition:
    """Give a board that has no rules of its own the trains that suit it, and say which rules it got."""
    if args.edition or own_rules(source):
        return chosen
    given = _rule_flags(args)
    if "trains" not in given:
        chosen = _with_fitting_trains(chosen, _table_size(chosen, args))
    if added := [f"{key}={value}" for key, value in house_rules(chosen).items() if key not in given]:
        print(
            f"note: the board has no rules of its own, so it gets the usa rules with {', '.join(added)}, "
            "to suit it; to choose others, give --rule or --edition",
            file=sys.stderr,
        )
    return chosen


def edition_on(board: Board, args: argparse.Namespace, source: BoardSource | None) -> Edition:
    """Build the edition that --edition and --rule ask for, on a board that was read from `source`."""
    given = _rule_flags(args)
    named = args.edition or ("usa" if source is None else own_rules(source))
    chosen = edition_with(named or "usa", board, given)
    if named or is_race_edition(chosen):
        return chosen
    scoring = {rule: BONUS_POINTS for rule, is_used in _board_bonuses(board).items() if is_used}
    return edition_with("usa", board, {**scoring, **given})


def earlier_edition(source: str, current: Edition, args: argparse.Namespace) -> Edition:
    """Build the edition from before an edit, which --compare names: a board, with or without rules of its own."""
    own = own_rules(source)
    if args.board is None and (own or source.endswith(".toml")):
        return edition(source)
    board = load_board(source)
    if own and not args.edition:
        return edition_on(board, args, source)
    unused = {rule: 0 for rule, is_used in _board_bonuses(board).items() if not is_used}
    return edition_with(current, board, unused)


def own_rules(source: BoardSource) -> EditionSource | None:
    """Find the edition that a board was shipped or saved with, if there is one."""
    if isinstance(source, Board):
        return None
    if source in EDITIONS:
        return source
    path = Path(source).expanduser()
    file = (path if path.is_dir() else path.parent) / EDITION_FILE
    if not file.is_file():
        return None
    if path.is_dir():
        return file
    its_board = file.parent / (read_edition_file(file).board or ".")
    return file if its_board.resolve() in (path.resolve(), file.parent.resolve()) else None


def _rule_flags(args: argparse.Namespace) -> dict[str, str]:
    rules: dict[str, str] = {}
    for item in args.rule:
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.replace("-", "_")
        if not equals:
            raise RuleError(f"--rule takes KEY=VALUE, such as trains=30, not {item!r}")
        if rules.setdefault(key, value) != value:
            raise RuleError(f"--rule gives {key} twice, as {rules[key]} and as {value}; give it once")
    return rules


def _board_bonuses(board: Board) -> dict[str, bool]:
    """Tell, for each rule that scores a column of the cities, whether this board fills that column in."""
    return {
        bonus.rule: any(getattr(city, bonus.column) for city in board.places)
        for bonus in BONUSES
        if bonus.column
    }


def _table_size(chosen: Edition, args: argparse.Namespace) -> int:
    """Count the seats at the command's largest table. Without --players, a person sits down with the --agents."""
    players = getattr(args, "players", None)
    if players is None:
        players = max(len(getattr(args, "agents", None) or ()) + 1, chosen.rules["min_players"])
    return checked_players(chosen, max(players) if isinstance(players, list | tuple) else players)


def _with_fitting_trains(chosen: Edition, players: int) -> Edition:
    from ttr_sim.analysis._internal import suggested_trains  # late, because it plays games

    found = suggested_trains(chosen, players)
    return chosen if found is None else edition(chosen, trains=found[0])
