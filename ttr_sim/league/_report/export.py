"""The standings as CSV, Markdown or LaTeX. Names stay text in each.

Each function also takes the warnings that were given as the league was loaded.
"""

import re
from collections.abc import Sequence

from ttr_sim._support.files import csv_text
from ttr_sim.boards._internal import guard
from ttr_sim.league._results import LeagueTables
from ttr_sim.league._summary import cautions, headline, notes, printable, standings_grid

_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[*-`'"},  # or they join what stands before them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def to_csv(league: LeagueTables, warnings: Sequence[str]) -> str:
    """Every column of the standings, unrounded, and any `warnings` in each row."""
    told = " ".join([*warnings, *cautions(league)])
    more = {"warnings": guard(told)} if told else {}
    rows = [row | {"agent": guard(row["agent"])} | more for row in league._standings]
    return csv_text([rows[0], *(row.values() for row in rows)])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))


def to_markdown(league: LeagueTables, warnings: Sequence[str]) -> str:
    headers, rows = standings_grid(league)
    named = [[_markdown(name), *rest] for name, *rest in rows]
    lines = [list(map(_markdown, headers)), ["---", *["---:"] * (len(headers) - 1)], *named]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return table + "".join(f"\nNote: {_markdown(text)}\n" for text in [*warnings, *notes(league)])


def to_latex(league: LeagueTables, warnings: Sequence[str]) -> str:
    """A `tabular` for the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        figures = [cell.replace("%", r"\%").replace("-", "$-$") for cell in cells[1:]]
        return " & ".join([_latex(cells[0]), *figures]) + r" \\"

    headers, rows = standings_grid(league)
    below = [
        rf"\multicolumn{{{len(headers)}}}{{p{{0.9\linewidth}}}}{{\footnotesize {_latex(text)}}} \\"
        for text in [*warnings, *notes(league)]
    ]
    top = [
        f"% {printable(headline(league))}",
        rf"\begin{{tabular}}{{l{'r' * (len(headers) - 1)}}}",
        r"\toprule",
    ]
    heading = " & ".join(map(_latex, headers)) + r" \\"
    return "\n".join(
        [*top, heading, r"\midrule", *map(line, rows), r"\bottomrule", *below, "\\end{tabular}\n"]
    )
