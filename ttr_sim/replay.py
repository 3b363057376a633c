"""Turn a game into one HTML page to step through, which needs no network.

PATH is a replay file, or the folder of a league that was run with --keep-moves.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttr_sim._support import cli
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim._support.files import write_whole
from ttr_sim._viewer.file import Replay, ReplayError

if TYPE_CHECKING:
    from ttr_sim.league import League

__all__ = ["Replay", "ReplayError", "main"]

SHOWN_SEAT = object()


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
    parser.add_argument(
        "--review",
        type=int,
        nargs="?",
        const=SHOWN_SEAT,
        metavar="SEAT",
        help="print and show a seat's chance of winning, and its clear mistakes (default: --seat, or 0)",
    )
    return cli.run(parser, _write, argv)


def _read(path: Path, game: int | None) -> tuple[Replay, str]:
    """Load a replay from a file or a league, and return it with a name for its page."""
    if path.is_dir():
        from ttr_sim.league import load

        league = load(path)
        game = game or 0
        deal = league.deal(game)
        replay = Replay(deal, league.moves(game), league.lineup(game), forfeit=_forfeit(league, game))
        return replay, f"game-{game}"
    if game is not None and path.exists():
        raise InputError(f"--game chooses among the games in a league's folder, but {path} is a file")
    return Replay.load(path), path.stem


def _forfeit(league: "League", game: int) -> dict[str, Any] | None:
    from ttr_sim.league._internal import batches_of

    forfeits = league.forfeits
    if len(forfeits) < league.endings.get("forfeit", 0):  # it holds only the first ones
        forfeits = next(batch.forfeits for batch in batches_of(league) if game < batch.stop)
    found = ({"seat": f.seat, "cause": f.cause, "message": f.message} for f in forfeits if f.game == game)
    return next(found, None)


def _is_replay_file(path: Path) -> bool:
    try:
        Replay.load(path)
    except InputError:
        return False
    return True


def _check_replaceable(out: Path, source: Path) -> None:
    """Refuse to replace anything but a replay's page with a page, or a replay file with a replay file."""
    if not out.is_file() or out.stat().st_size == 0:
        return
    if out.samefile(source):
        reason = "the replay itself"
    elif out.suffix.lower() == ".json":
        reason = "" if _is_replay_file(out) else "not a replay file"
    else:
        from ttr_sim._viewer.pages import is_replay_page  # it loads Matplotlib

        reason = "" if is_replay_page(out) else "not a replay's page"
    if reason:
        raise InputError(f"that would overwrite {out}, which is {reason}; give another name with --out")


def _write(args: argparse.Namespace) -> None:
    path = args.path.expanduser()
    replay, name = _read(path, args.game)
    out = (args.out or Path(f"{name}.html")).expanduser()
    _check_replaceable(out, path)
    if out.suffix.lower() != ".json":
        _write_page(replay, out, args.seat, args.review)
    elif args.seat is not None:
        raise InputError("a replay file holds the whole deal, so --seat needs a page: --out PAGE.html")
    elif args.review is not None:
        raise InputError("a replay file holds only the game, so --review needs a page: --out PAGE.html")
    else:
        replay.save(out)
    print(f"Wrote {out}")


def _write_page(replay: Replay, out: Path, seat: int | None, reviewed: Any) -> None:
    from ttr_sim._viewer.pages import replay_page  # it loads Matplotlib
    from ttr_sim._viewer.terminal import print_review

    last = len(replay.names) - 1
    seat = None if seat is None else whole_number(seat, "--seat", 0, last)
    if reviewed is SHOWN_SEAT:
        reviewed = seat or 0
    if reviewed is not None and seat not in (None, reviewed):
        raise InputError(f"a page for seat {seat} can hold only that seat's review; leave out --seat")
    review = None if reviewed is None else print_review(replay, whole_number(reviewed, "--review", 0, last))
    start = replay.game_after(0)
    write_whole(
        out, replay_page(start, replay.moves, replay.names, forfeit=replay.forfeit, seat=seat, review=review)
    )


if __name__ == "__main__":
    sys.exit(main())
