"""Check a board and print a summary of it.

PATH is a folder with routes, tickets and cities files, one routes file (CSV, TSV or JSON),
or a shipped board, by its edition's name.
With --edition or --rule, it is also checked against those rules.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence

from ttr_sim._editions import add_rule_flags, edition_on
from ttr_sim._support import cli
from ttr_sim._support.constants import ROUTE_COLORS
from ttr_sim.boards import Board, load_board

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("board", __doc__)
    parser.add_argument("path", metavar="PATH", help="the board to check")
    parser.add_argument("--tickets", metavar="FILE", help="a tickets file, in place of the board's own")
    add_rule_flags(parser, default=None)
    parser.add_argument(
        "--json", action="store_true", help="print only the cities, routes and tickets, as JSON"
    )
    return cli.run(parser, _check, argv)


def _check(args: argparse.Namespace) -> None:
    board = load_board(args.path, args.tickets)
    if args.edition or args.rule:
        edition_on(board, args)
    if args.json:
        stored = board.to_dict()
        cities = stored["cities"] if board.countries or board.attractions or board.districts else board.cities
        print(json.dumps({"cities": cities, "routes": stored["routes"], "tickets": stored["tickets"]}))
        return
    print(board.name)
    for topic, line in _summary(board).items():
        print(f"  {topic:<9}{line}")


def _summary(board: Board) -> dict[str, str]:
    routes, tickets = board.routes, board.tickets
    twins = Counter(frozenset(route[:2]) for route in routes)
    doubles = sum(count > 1 for count in twins.values())
    lengths = Counter(route.length for route in routes)
    spaces = {color: sum(route.length for route in routes if route.color == color) for color in ROUTE_COLORS}
    icons = [route.locomotives for route in routes if route.locomotives]
    placed = sum(city.lat is not None for city in board.places)
    points, long = sum(ticket.points for ticket in tickets), sum(ticket.long for ticket in tickets)
    return {
        "cities": f"{len(board.cities)} ({placed} with coordinates)",
        "routes": f"{len(routes)} between {len(twins)} pairs of cities ({doubles} with twins)",
        "lengths": ", ".join(f"{count} of {length}" for length, count in sorted(lengths.items())),
        "spaces": f"{sum(spaces.values())}: " + ", ".join(f"{n} {color}" for color, n in spaces.items() if n),
        "tunnels": str(sum(route.tunnel for route in routes)),
        "ferries": f"{len(icons)} ({sum(icons)} locomotive icons)",
        "tickets": f"{len(tickets)} ({long} long), worth {points}"
        if tickets
        else "none; give a file with --tickets",
    }


if __name__ == "__main__":
    sys.exit(main())
