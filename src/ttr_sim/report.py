"""Write the report of a league that was stored with --out.

The report is one self-contained page, DIR/report.html. The standings alone can be had as CSV,
Markdown or LaTeX: --format prints them, and --out writes them to a .csv, .md or .tex file.
"""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from ttr_sim import _cli
from ttr_sim._errors import InputError
from ttr_sim.league import _export, load
from ttr_sim.league._manifest import MANIFEST, read_manifest
from ttr_sim.league._parts import FORFEITS, GAMES, MOVES
from ttr_sim.league._summary import unfinished_warning

__all__ = ["main"]

_TABLES = {"csv": _export.to_csv, "markdown": _export.to_markdown, "latex": _export.to_latex}
_SUFFIXES = {".html": "html", ".htm": "html", ".csv": "csv", ".md": "markdown", ".tex": "latex"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = _cli.Parser("report", __doc__)
    parser.add_argument("folder", metavar="DIR", help="the league's folder")
    parser.add_argument("--format", choices=["html", *_TABLES], help="by default html, or what --out ends in")
    parser.add_argument("--out", metavar="FILE", help="the file to write")
    return _cli.run(parser, _report, argv)


def _report(args: argparse.Namespace) -> None:
    folder = Path(args.folder).expanduser()
    out = None if args.out is None else _checked_place(Path(args.out).expanduser(), folder)
    form = args.format or ("html" if out is None else _SUFFIXES.get(out.suffix.lower()))
    if form is None:
        raise InputError(
            f"cannot tell the format of {out}; end it in {', '.join(_SUFFIXES)}, or give --format"
        )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        league = load(folder)
    cautions = [str(each.message) for each in caught if each.category is UserWarning]
    cautions += filter(None, [unfinished_warning(league)])
    for caution in cautions:
        print(f"warning: {caution}", file=sys.stderr)
    if form == "html":
        from ttr_sim.league._page import page

        text, out = page(league, read_manifest(folder)[0], cautions), out or folder / "report.html"
    else:
        text = _TABLES[form](league)
    if out is None:
        print(text, end="")
        return
    out.parent.mkdir(parents=True, exist_ok=True)
    needs_mark = form == "csv" and not text.isascii()  # or Excel misreads the names
    out.write_text(text, encoding="utf-8-sig" if needs_mark else "utf-8", errors="backslashreplace")
    print(out)


def _checked_place(out: Path, folder: Path) -> Path:
    if out.is_dir():
        raise InputError(f"{out} is a folder; --out takes a file, such as {out / 'report.html'}")
    if any(
        out.resolve().is_relative_to((folder / name).resolve()) for name in (MANIFEST, GAMES, MOVES, FORFEITS)
    ):
        raise InputError(f"{out} is among the league's own files; write the report somewhere else")
    return out


if __name__ == "__main__":
    sys.exit(main())
