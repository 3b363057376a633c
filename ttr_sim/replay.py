"""Turn a game into one HTML page to step through, which needs no network.

PATH is a replay file, or the folder of a league that was run with --keep-moves.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ttr_sim._support import cli
from ttr_sim._support.errors import InputError
from ttr_sim._viewer.file import Replay, ReplayError

__all__ = ["Replay", "ReplayError", "main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("replay", __doc__)
    parser.add_argument("path", type=Path, metavar="PATH", help="a replay file or a league's folder")
    parser.add_argument("--game", type=int, metavar="N", help="which game of a league (default: 0)")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="PAGE.html",
        help="the page to write, or NAME.json for a replay file (default: a page here, named after the game)",
    )
    parser.add_argument("--seat", type=int, metavar="N", help="put in the page only what this seat could see")
    return cli.run(parser, _write, argv)


def _read(path: Path, game: int | None) -> tuple[Replay, str]:
    """The replay, and a name for its page."""
    if path.is_dir():
        from ttr_sim.league import load

        league = load(path)
        game = game or 0
        return Replay(league.deal(game), league.moves(game), league.lineup(game)), f"game-{game}"
    if game is not None and path.exists():
        raise InputError(f"--game chooses among the games in a league's folder, but {path} is a file")
    return Replay.load(path), path.stem


def _is_page_or_replay(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm"):
        return True
    try:
        Replay.load(path)
    except InputError:
        return False
    return True


def _write(args: argparse.Namespace) -> None:
    path = args.path.expanduser()
    replay, name = _read(path, args.game)
    out = (args.out or Path(f"{name}.html")).expanduser()
    if out.is_file() and (out.samefile(path) or not _is_page_or_replay(out)):
        raise InputError(f"that would overwrite {out}; give another name with --out")
    if out.suffix.lower() != ".json":
        replay.save_page(out, seat=args.seat)
    elif args.seat is None:
        replay.save(out)
    else:
        raise InputError("a replay file holds the whole deal, so --seat needs a page: --out PAGE.html")
    print(f"Wrote {out}")


if __name__ == "__main__":
    sys.exit(main())
