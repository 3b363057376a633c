"""Play against the bots in a browser.

The game is served to this machine only, until you press Ctrl-C.
"""

import argparse
import sys
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from ttr_sim._editions import add_edition_flags, edition_from
from ttr_sim._game import Game
from ttr_sim._support import cli
from ttr_sim._support.errors import whole_number
from ttr_sim._support.extras import require
from ttr_sim._support.files import locked

__all__ = ["main"]

PORT = 8045


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("play", __doc__)
    parser.add_argument(
        "--agents",
        nargs="+",
        action="extend",
        metavar="SPEC",
        help="one agent for each seat but yours (default: planner)",
    )
    add_edition_flags(parser)
    parser.add_argument("--seat", type=int, default=0, metavar="N", help="your seat; 0 starts (default: 0)")
    parser.add_argument("--seed", type=int, metavar="N", help="decides the deals (default: a fresh one)")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="keep each game's replay here, as it is played"
    )
    parser.add_argument("--port", type=int, default=PORT, metavar="N", help=f"0 for any (default: {PORT})")
    parser.add_argument("--no-browser", action="store_true", help="print the address, and do not open it")
    return cli.run(parser, _play, argv)


def _play(args: argparse.Namespace) -> None:
    require("flask", "play", "playing in a browser")
    from ttr_sim._viewer.match import Match
    from ttr_sim._viewer.server import HOST, open_server

    edition = edition_from(args)
    port = whole_number(args.port, "--port", 0, 65_535)
    opponents = args.agents or ["planner"] * (edition.rules["min_players"] - 1)
    start = Game(edition, len(opponents) + 1, args.seed)
    seat = whole_number(args.seat, "--seat", 0, len(opponents))
    out = args.out and args.out.expanduser()
    server = open_server(Match(start, opponents, seat, args.seed, out), port)
    with server, locked(out) if out else nullcontext():
        address = f"http://{HOST}:{server.port}/"
        print(f"Play at {address} (Ctrl-C stops the game)", flush=True)
        if not args.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve_forever()


if __name__ == "__main__":
    sys.exit(main())
