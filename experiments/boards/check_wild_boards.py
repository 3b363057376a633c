"""Check the board reader on route and ticket files from seven public repositories.

    python -m experiments.boards.check_wild_boards FOLDER

FOLDER has one subfolder per case below, with that repository's files renamed to routes.* and tickets.*.
The files belong to their authors and are not distributed with this project.
"""

import argparse
import sys
import warnings
from pathlib import Path

from ttr_sim._support.errors import BoardError
from ttr_sim.boards import Board, load_board

# Cities, routes, spaces, gray spaces, tunnels, ferry icons, tickets and ticket points.
READINGS = {
    "usa-bom-letter-colors": (36, 100, 309, 93, 0, 0, 30, 349),  # Rob217/TicketToRideAnalysis
    "usa-no-header-two-colors": (36, 100, 310, 94, 0, 0, 30, 349),  # sowinskipatryk/TicketToRideAI
    "usa-json-wrapped-list": (36, 90, 293, 77, 0, 0, 68, 746),  # azraa4/Ticket-to-Ride-RL-Agents
    "europe-json-trailing-comma": (47, 100, 297, 122, 18, 17, 0, 0),  # jmmaloney4/MCTS-TicketToRide
    "usa-no-colors-mismatched-tickets/routes.csv": (36, 100, 307, 307, 0, 0, 0, 0),
}
# What the message must name.
ERRORS = {
    # benmuirhead/ticket_to_ride
    "usa-no-colors-mismatched-tickets": ("tickets.csv", "line 19", "'New York'", "'New York City'"),
    "europe-colored-true-false": ("routes.csv", "line 2", "'Colored'"),  # leonsi7/ticket-to-ride-europe
    "first-journey-quoted-lines": ("routes.txt", "line 7", "2Re", "line 26", "line 42"),  # InfamousGir/HW6
}
WARNINGS = {"usa-no-colors-mismatched-tickets/routes.csv": "no colours"}


def counts(board: Board) -> tuple[int, ...]:
    return (
        len(board.cities),
        len(board.routes),
        sum(route.length for route in board.routes),
        sum(route.length for route in board.routes if route.color == "gray"),
        sum(route.tunnel for route in board.routes),
        sum(route.locomotives for route in board.routes),
        len(board.tickets),
        sum(ticket.points for ticket in board.tickets),
    )


def check(folder: Path, case: str) -> tuple[bool, object]:
    """Return whether a case reads as it should, and what came out."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found = counts(load_board(folder / case))
        except BoardError as error:
            return case in ERRORS and all(part in str(error) for part in ERRORS[case]), error
    warned = " ".join(str(warning.message) for warning in caught)
    return found == READINGS.get(case) and WARNINGS.get(case, "") in warned, found


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    results = {case: check(folder, case) for case in (*READINGS, *ERRORS)}
    for case, (right, found) in results.items():
        print(f"{'ok' if right else 'WRONG':<6}{case}: {found}")
    return 0 if all(right for right, _ in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
