"""Weigh the moves in a position, and guess the rivals' tickets.

POSITION is a JSON file: a game's position, a view's position or a sketch. Only what the seat to move can see
is used.
"""

import argparse
import dataclasses
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ttr_sim._editions import edition
from ttr_sim._game import view_of
from ttr_sim._support import cli
from ttr_sim._support.errors import BoardError, InputError, PositionError, RuleError
from ttr_sim._support.text import read_json
from ttr_sim.agents import Advice, advise

__all__ = ["main"]

TICKETS_SHOWN = 6


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("advise", __doc__)
    parser.add_argument("position", metavar="POSITION", type=Path)
    parser.add_argument("--edition", metavar="FOLDER", help="a saved edition, in place of the position's own")
    parser.add_argument(
        "--agent", default="champion", metavar="SPEC", help="the search that advises (champion)"
    )
    parser.add_argument("--rollouts", type=int, metavar="N", help="games to play out")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--json", action="store_true", help="print only the advice, as JSON")
    return cli.run(parser, _advise, argv)


def _advise(args: argparse.Namespace) -> None:
    position = read_json(args.position, PositionError)
    if args.edition is not None and isinstance(position, dict):
        position = {key: value for key, value in position.items() if key not in ("rules", "board")}
        position["edition"] = edition(args.edition)
    try:
        view = view_of(position)
    except (RuleError, BoardError) as error:
        raise PositionError(
            f"{args.position}: {error}; for a board of your own, give --edition FOLDER"
        ) from None
    except InputError as error:
        raise PositionError(f"{args.position}: {error}") from None
    advice = advise(view, rollouts=args.rollouts, seed=args.seed, agent=args.agent)
    (_print_json if args.json else _print_tables)(advice)


def _print_json(advice: Advice) -> None:
    tickets = [
        {"seat": seat, **ticket._asdict(), "chance": chance}
        for seat, chances in advice.rival_tickets.items()
        for ticket, chance in chances.items()
    ]
    whole = {
        "seat": advice.seat,
        "rollouts_per_move": advice.rollouts_per_move,
        "moves": [dataclasses.asdict(move) for move in advice.moves],
        "rival_tickets": tickets,
        "rival_styles": [{"seat": seat, **chances} for seat, chances in advice.rival_styles.items()],
    }
    print(json.dumps(whole))


def _print_tables(advice: Advice) -> None:
    console = Console(highlight=False)
    console.print(
        f"Seat {advice.seat} to move. {advice.rollouts_per_move:,} rollouts for each move; ± is a 95% interval."
    )
    moves = Table(
        "move",
        Column("win chance", justify="right"),
        Column("margin", justify="right"),
        Column("probability", justify="right"),
        box=box.SIMPLE,
    )
    for move in advice.moves:
        win = f"{move.win_chance:.1%} ± {move.win_error:.1%}"
        moves.add_row(
            Text(move.text), win, f"{move.margin:+.1f} ± {move.margin_error:.1f}", f"{move.probability:.0%}"
        )
    console.print(moves)
    for seat, chances in advice.rival_tickets.items():
        style, sureness = max(advice.rival_styles[seat].items(), key=lambda item: item[1])
        console.print(f"Seat {seat} seems to play most like {style} ({sureness:.0%}).")
        numbers = Column("points", justify="right"), Column("chance", justify="right")
        tickets = Table(f"seat {seat}'s likeliest tickets", *numbers, box=box.SIMPLE)
        for ticket, chance in list(chances.items())[:TICKETS_SHOWN]:
            if chance:
                tickets.add_row(Text(ticket.label), str(ticket.points), f"{chance:.0%}")
        console.print(tickets if tickets.row_count else f"Seat {seat} holds no tickets.")


if __name__ == "__main__":
    sys.exit(main())
