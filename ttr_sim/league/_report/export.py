"""The standings as CSV, Markdown or LaTeX. Names stay text in each."""

import re
from collections.abc import Sequence

from ttr_sim._support.files import csv_text
from ttr_sim.boards._internal import guard
from ttr_sim.league._league import League
from ttr_sim.league._summary import headline, printable, standings_grid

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


def to_csv(league: League) -> str:
    """Every column of the standings, unrounded."""
    rows = [row | {"agent": guard(row["agent"])} for row in league._standings]
    return csv_text([rows[0], *(row.values() for row in rows)])


def to_markdown(league: League) -> str:
    headers, rows = standings_grid(league)
    named = [[re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(name)), *rest] for name, *rest in rows]
    lines = [headers, ["---", *["---:"] * (len(headers) - 1)], *named]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def to_latex(league: League) -> str:
    """A `tabular` for the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        name = "".join(_LATEX.get(character, character) for character in printable(cells[0]))
        figures = [cell.replace("%", r"\%").replace("-", "$-$") for cell in cells[1:]]
        return " & ".join([name, *figures]) + r" \\"

    headers, rows = standings_grid(league)
    top = [
        f"% {printable(headline(league))}",
        rf"\begin{{tabular}}{{l{'r' * (len(headers) - 1)}}}",
        r"\toprule",
    ]
    return "\n".join([*top, line(headers), r"\midrule", *map(line, rows), r"\bottomrule", "\\end{tabular}\n"])
