"""The standings as CSV, Markdown or LaTeX. Names stay text in each.

Each `to_` function also takes the warnings that were given as the league was loaded.
"""

import re
from collections.abc import Iterable, Sequence

from ttr_sim._support.files import csv_text
from ttr_sim.boards._internal import guard
from ttr_sim.league._results import LeagueTables
from ttr_sim.league._summary import Grid, cautions, headline, notes, printable, standings_grid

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
    """Return every column of the standings, unrounded, and any `warnings` in each row."""
    told = " ".join([*warnings, *cautions(league)])
    more = {"warnings": guard(told)} if told else {}
    rows = [row | {"agent": guard(row["agent"])} | more for row in league._standings]
    return csv_text([rows[0], *(row.values() for row in rows)])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))


def markdown_table(grid: Grid, remarks: Sequence[str]) -> str:
    """Return a table, with each remark as a note below it."""
    named = [[_markdown(name), *rest] for name, *rest in grid.rows]
    lines = [list(map(_markdown, grid.headers)), ["---", *["---:"] * (len(grid.headers) - 1)], *named]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return table + "".join(f"\nNote: {_markdown(text)}\n" for text in remarks)


def latex_table(grid: Grid, remarks: Sequence[str], comment: str) -> str:
    """Return a `tabular` for the booktabs package, with the comment above it and each remark as a line below."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def figure(cell: str) -> str:
        return cell.replace("%", r"\%").replace("-", "$-$")

    width = len(grid.headers)
    lines = [
        f"% {printable(comment)}",
        rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}",
        r"\toprule",
        line(map(_latex, grid.headers)),
        r"\midrule",
        *(line([_latex(name), *map(figure, rest)]) for name, *rest in grid.rows),
        r"\bottomrule",
        *(
            line([rf"\multicolumn{{{width}}}{{p{{0.9\linewidth}}}}{{\footnotesize {_latex(text)}}}"])
            for text in remarks
        ),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def to_markdown(league: LeagueTables, warnings: Sequence[str]) -> str:
    return markdown_table(standings_grid(league), [*warnings, *notes(league)])


def to_latex(league: LeagueTables, warnings: Sequence[str]) -> str:
    return latex_table(standings_grid(league), [*warnings, *notes(league)], headline(league))
