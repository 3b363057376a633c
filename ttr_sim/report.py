"""Write the report of a league that was stored with --out.

The report is one self-contained page, DIR/report.html. Several leagues are rated together,
in combined.html here. The standings alone can be had as CSV, Markdown or LaTeX: --format
prints them, and --out writes them to a .csv, .md or .tex file.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from ttr_sim._support import cli
from ttr_sim.league._internal import FORMATS, write_report

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("report", __doc__)
    parser.add_argument("folder", nargs="+", type=Path, metavar="DIR", help="a league's folder")
    parser.add_argument("--format", choices=FORMATS, help="by default html, or what --out ends in")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the file to write")
    return cli.run(parser, lambda args: write_report(args.folder, args.format, args.out), argv)


if __name__ == "__main__":
    sys.exit(main())
