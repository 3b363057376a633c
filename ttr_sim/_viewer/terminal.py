"""A review on the command line."""

import textwrap
from typing import Any

from ttr_sim._support.progress import progress_bar
from ttr_sim._viewer.file import Replay
from ttr_sim._viewer.review import Review

WIDTH = 100


def print_review(replay: Replay, seat: int) -> dict[str, Any]:
    """Make a seat's review with a progress bar, print it, and return its summary."""
    review = Review(replay.game_after(0), replay.moves, seat)
    print(f"Reviewing seat {seat} ({replay.names[seat]}), from only what you knew in that seat", flush=True)
    with progress_bar(review.total, "steps") as advance:
        for _ in review.work():
            advance(1)
    summary = review.summary()
    chances = " ".join(f"{chance['at']}:{chance['wins']}%" for chance in summary["chances"])
    print(f"\nYour chance of winning (move:chance)\n{textwrap.fill(chances, WIDTH)}\n")
    print("Your clear mistakes" if summary["costliest"] else "You made no clear mistake.")
    for decision in summary["costliest"]:
        print(f"Move {decision['at'] + 1}: {decision['played']}")
        print(f"  Better: {decision['better']}\n  {decision['gain']}\n  {decision['why']}".rstrip())
    print()
    return summary
