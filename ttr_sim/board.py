"""Check a board, summarise it, and play it to find how many trains suit it. Or generate one, or print one.

PATH is a folder of tables, one file (CSV, TSV, JSON or a workbook), or a shipped board, by its edition's name.
The rules are those of --edition, or else the ones that the board is shipped or saved with, or else the USA's.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ttr_sim._editions import (
    Edition,
    add_reader_flags,
    add_rule_flags,
    board_from,
    bonuses_of,
    checked_players,
    edition,
    edition_on,
    suited_to_board,
)
from ttr_sim._generated import random_edition
from ttr_sim._support import cli
from ttr_sim._support.constants import ROUTE_COLORS
from ttr_sim._support.errors import InputError, RuleError
from ttr_sim.boards import Board
from ttr_sim.boards._internal import usual_deck_size, with_new_deck

if TYPE_CHECKING:
    from ttr_sim.render._internal import Tiling

__all__ = ["main"]

USUAL_SPACE = 26  # millimetres

Trains = tuple[int, int] | None  # the number to play with, and the most that would do


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("board", __doc__)
    add = parser.add_argument
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("path", nargs="?", metavar="PATH", help="the board to check")
    source("--generate", type=int, metavar="CITIES", help="make up a board of so many cities, from 8 to 128")
    deck = parser.add_mutually_exclusive_group().add_argument
    deck("--tickets", metavar="FILE", help="a tickets file, in place of the board's own")
    deck("--make-tickets", type=int, metavar="N", help="make a deck of so many, in place of the board's own")
    add("--seed", type=int, default=0, metavar="N", help="decides the board or deck that is made (default 0)")
    add_reader_flags(parser)
    add_rule_flags(parser)
    add("--players", type=int, metavar="N", help="suggest trains for so many (default each number)")
    add("--out", metavar="DIR", help="save the board here, with its rules and the suggested trains")
    add("--json", action="store_true", help="print only the cities, routes and tickets, as JSON")
    add(
        "--print",
        type=Path,
        metavar="FILE",
        help="write the map, the tickets and the rules as a PDF, to play on",
    )
    add("--paper", type=str.capitalize, choices=("A4", "Letter"), help="for --print (default A4)")
    add("--space", type=int, metavar="MM", help=f"the length of a printed space (default {USUAL_SPACE})")
    add("--pages", type=int, metavar="N", help="refuse to print a map that takes more pages (default 200)")
    return cli.run(parser, _check, argv)


def _check(args: argparse.Namespace) -> None:
    if args.generate is not None:
        generated = random_edition(args.seed, args.generate, max_players=args.players)
        args.path, args.edition = generated.board, args.edition or generated
    board = board_from(args.path, args)
    if args.make_tickets is not None:
        board = with_new_deck(board, args.make_tickets, args.seed)
    rules = _rules_for(board, args)
    tiling = _planned(board, args)
    if args.json:
        print(json.dumps(_as_data(board)))
    else:
        print(board.name)
        for topic, line in (_summary(board, args) | _scoring(board, rules)).items():
            print(f"  {topic:<12}{line}", flush=True)
    needs_trains = args.out is not None or not args.json
    fitting = _fitting_trains(rules, args.players) if isinstance(rules, Edition) and needs_trains else {}
    if not args.json:
        for number, line in enumerate(_train_advice(board, rules, fitting)):
            print(f"  {'' if number else 'trains':<12}{line}")
    if args.out is not None:
        trains = next(iter(fitting.values()), None)
        if isinstance(rules, Edition) and trains:
            rules = edition(rules, trains=trains[0])
        _save(rules if isinstance(rules, Edition) and board.tickets else board, args)
    elif args.generate is not None or args.make_tickets is not None:
        _say(
            f"The new {'tickets are' if args.generate is None else 'board is'} not saved; add --out DIR.",
            args,
        )
    if tiling and isinstance(rules, Edition):
        _print(rules if args.out else suited_to_board(rules, args, args.path), tiling, args)


def _say(line: str, args: argparse.Namespace) -> None:
    print(line, file=sys.stderr if args.json else sys.stdout)


def _planned(board: Board, args: argparse.Namespace) -> "Tiling | None":
    """Lay out the pages of --print before any game is played, so that a mistake is refused quickly."""
    if args.print is None:
        for flag in (flag for flag in ("paper", "space", "pages") if getattr(args, flag) is not None):
            raise InputError(f"--{flag} is for a printed prototype; add --print FILE.pdf")
        return None
    if not board.tickets:
        raise InputError(f"{board.name} has no tickets to print; add --make-tickets {usual_deck_size(board)}")
    from ttr_sim.render._internal import plan_prototype

    space = USUAL_SPACE if args.space is None else args.space
    return plan_prototype(board, args.print.expanduser(), args.paper or "A4", space, args.pages)


def _print(rules: Edition, tiling: "Tiling", args: argparse.Namespace) -> None:
    from ttr_sim.render._internal import write_prototype

    pages = write_prototype(rules, tiling, args.print, args.players)
    _say(
        f"Wrote {args.print}: {pages} pages of {tiling.paper}, {len(tiling.tiles())} of them for the map, "
        f"with spaces of {tiling.space[0]:.0f} mm and rules for {rules.rules['trains']} trains. Print it at 100%.",
        args,
    )


def _rules_for(board: Board, args: argparse.Namespace) -> Edition | RuleError:
    """Return the edition to play, or why the board's usual one cannot be.

    A deck is made up for a board that has none.
    """
    was_asked = args.edition or args.rule or args.print or args.players is not None
    try:
        playable = board if board.tickets else with_new_deck(board, usual_deck_size(board))
        return edition_on(playable, args, args.path)
    except RuleError as error:
        if was_asked:
            raise
        return error


def _as_data(board: Board) -> dict[str, object]:
    stored = board.to_dict()
    cities = stored["cities"] if board.countries or board.attractions or board.districts else board.cities
    return {"cities": cities, "routes": stored["routes"], "tickets": stored["tickets"]}


def _summary(board: Board, args: argparse.Namespace) -> dict[str, str]:
    routes, tickets = board.routes, board.tickets
    twins = Counter(frozenset(route[:2]) for route in routes)
    doubles = sum(count > 1 for count in twins.values())
    lengths = Counter(route.length for route in routes)
    spaces = {color: sum(route.length for route in routes if route.color == color) for color in ROUTE_COLORS}
    icons = [route.locomotives for route in routes if route.locomotives]
    placed = sum(city.lat is not None for city in board.places)
    points, long = sum(ticket.points for ticket in tickets), sum(ticket.long for ticket in tickets)
    deck = f"{len(tickets)} ({long} long), worth {points}"
    if several := sum(bool(ticket.others) for ticket in tickets):
        most = sum(ticket.destinations[-1][1] for ticket in tickets)
        deck += f" to {most}; {several} have several destinations"
    return {
        "cities": f"{len(board.cities)} ({placed} with coordinates)",
        "routes": f"{len(routes)} between {len(twins)} pairs of cities ({doubles} with twins)",
        "lengths": ", ".join(f"{count} of {length}" for length, count in sorted(lengths.items())),
        "spaces": f"{sum(spaces.values())}: " + ", ".join(f"{n} {color}" for color, n in spaces.items() if n),
        "tunnels": str(sum(route.tunnel for route in routes)),
        "ferries": f"{len(icons)} ({sum(icons)} locomotive icons)",
        "tickets": deck
        if tickets
        else f"none; give a file with --tickets, or add --make-tickets {usual_deck_size(board)} --out DIR",
    }


def _scoring(board: Board, rules: Edition | RuleError) -> dict[str, str]:
    """Return a line for each optional column that the board uses, which says so if the rules make nothing of it."""
    crossings = ", ".join(f"{name} ({len(places)})" for name, places in board.countries.items())
    districts = ", ".join(f"{number} ({len(places)})" for number, places in board.districts.items())
    coasts = Counter(city.coast for city in board.places if city.coast)
    lines = {
        "countries": crossings and f"{crossings}, by their crossings",
        "attractions": str(len(board.attractions) or ""),
        "districts": districts and f"{districts}, by their places",
        "coasts": ", ".join(f"{count} {coast}" for coast, count in coasts.items()),
    }
    if isinstance(rules, Edition):
        paid = {bonus.column for bonus in bonuses_of(rules)}
        named = {place for ticket in board.tickets for place in (ticket.a, *dict(ticket.destinations))}
        for topic, scores, cure in (
            ("countries", named & board.countries.keys(), "no ticket names one"),
            ("attractions", "attraction" in paid, "see the rule attraction_points"),
            ("districts", "district" in paid, "see the rule district_points"),
            (
                "coasts",
                rules.rules["ticket_target"] and rules.rules["coast_to_coast"],
                "see the rule coast_to_coast",
            ),
        ):
            if lines[topic] and not scores:
                lines[topic] += f"; they score nothing under these {rules.name} rules ({cure})"
    return {topic: line for topic, line in lines.items() if line}


def _fitting_trains(rules: Edition, players: int | None) -> dict[int, Trains]:
    """Return the suggestion for so many players, or for each number that there are tickets for."""
    from ttr_sim.analysis._internal import suggested_trains

    counts = [checked_players(rules, rules.rules["min_players"] if players is None else players)]
    with suppress(RuleError):
        while players is None:
            counts.append(checked_players(rules, counts[-1] + 1))
    return {count: suggested_trains(rules, count) for count in counts}


def _train_advice(board: Board, rules: Edition | RuleError, fitting: dict[int, Trains]) -> Iterator[str]:
    if isinstance(rules, RuleError):
        yield f"not tried, because {rules}"
        return
    deck = "" if board.tickets else ", with a deck made for the purpose"
    yield f"planners played by the {rules.name} rules{deck}, to find where under 1% of games stall"
    for players, found in fitting.items():
        if found is None:
            yield f"{players} players: no number will do; see the rules turn_limit and final_round_trains"
        elif found[1] == rules.rules["trains"]:
            yield f"{players} players: keep trains={found[0]}"
        else:
            yield f"{players} players: try --rule trains={found[0]} (over {found[1]} are too many)"


def _save(saved: Board | Edition, args: argparse.Namespace) -> None:
    """Save a board, or an edition, unless that would change a file."""
    folder = Path(args.out).expanduser()
    with tempfile.TemporaryDirectory() as scratch:
        saved.save(scratch)
        for file in sorted(Path(scratch).iterdir()):
            if (folder / file.name).exists() and (folder / file.name).read_bytes() != file.read_bytes():
                raise InputError(
                    f"{folder / file.name} would be overwritten; choose another --out, or remove it"
                )
    saved.save(folder)
    if isinstance(saved, Edition):
        use = f"with {saved.rules['trains']} trains, for --edition {folder}"
    else:
        use = f"for --board {folder}"
    _say(f"Saved {use}", args)


if __name__ == "__main__":
    sys.exit(main())
