"""A report's findings in words. Nothing is named unless the evidence singles it out."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ttr_sim.analysis._pricing import is_clear_fall
from ttr_sim.analysis._study import too_few_games
from ttr_sim.analysis._sweeps import EVEN, STYLES, break_even, dominant_style

if TYPE_CHECKING:
    from ttr_sim.analysis._report.report import Report

TITLE = "Ticket to Ride board balance"
NAMED = 3
NO_POINTS = "this game is a race for tickets, with no points, so there is no {}."
UNSURE = "none that these games can tell from chance."


def ranged(row: Mapping[str, Any], name: str, scale: float = 100, style: str = "+z.1f") -> str:
    """A figure with its interval. By default it is a share, in percentage points."""
    value, low, high = (row[f"{name}{end}"] * scale for end in ("", "_low", "_high"))
    if np.isnan(value):
        return "–"
    ends = ["?" if np.isnan(end) else format(end, style) for end in (low, high)]
    return f"{value:{style}} ({ends[0]} to {ends[1]})"


def _named(report: "Report", table: pd.DataFrame, name: str, sign: int) -> str:
    """The flagged rows on one side of zero: the farthest, or with too few games, in the board's order."""
    rows = table[table[f"{name}_flagged"] & (sign * table[name] > 0)]
    rough = too_few_games(report.study.games) is not None
    if not rough:
        rows = rows.sort_values(name, ascending=sign < 0, kind="stable")
    if rows.index.name == "route":  # twins tell the same story
        rows = rows[~rows[["a", "b"]].apply(frozenset, axis=1, result_type="reduce").duplicated()]
        rows = rows.set_axis(rows["a"] + "-" + rows["b"])
    else:  # and so do copies of a ticket
        rows = rows[~rows.index.str.replace(r" #\d+$", "", regex=True).duplicated()]
    if rows.empty:
        return UNSURE
    listed = "; ".join(f"{label} {ranged(row, name)}" for label, row in rows[:NAMED].iterrows())
    more = f"; and {len(rows) - NAMED} more" if len(rows) > NAMED else ""
    return f"{'too few games to rank them, but these stand out: ' * rough}{listed}{more}."


def _seats(report: "Report") -> str:
    first = report.observed.seats.iloc[0]
    even = first["advantage_low"] <= 0 <= first["advantage_high"]
    verdict = "which cannot be told from an equal share" if even else "against an equal share"
    rate = ranged(first, "win_rate", 1, ".1%")
    return f"the first player wins {rate} of games, {verdict} of {100 / report.study.players:.1f}%."


def _style(report: "Report") -> str:
    agent = dominant_style(report.styles)
    if agent is None:
        return "no style beats both others beyond doubt."
    return f"{STYLES[agent]} ({agent}) beats both other styles."


def _points(points: pd.DataFrame) -> str:
    answers = []
    for shape, row in break_even(points).iterrows():
        unit = "points a train" if shape == "linear" else "times the current table"
        if (points.loc[shape, "win_rate_low"] > EVEN).any() and (
            points.loc[shape, "win_rate_high"] < EVEN
        ).any():
            answers.append(f"{ranged(row, 'scale', 1, '.1f')} {unit}")
    if not answers:
        return "no table in the sweep is shown to make hoarding and ticket play equally good."
    return f"hoarding and ticket play are equally good at {', or at '.join(answers)}."


def _proposal(report: "Report") -> str:
    if report.proposal is None:
        return "none, as these agents cannot play with other values."
    tickets, spread = report.proposal.tickets, report.proposal.spread
    changed = int((tickets["points"] != tickets["proposed"]).sum())
    own = spread.iloc[0]
    if not changed:
        return (
            "none, as these games show no spread of ticket advantage that new values would cure. "
            f"It is {ranged(own, 'before', style='.1f')} points."
        )
    moves = [
        f"from {ranged(row, 'before', style='.1f')} to {ranged(row, 'after', style='.1f')} under {agents}"
        for agents, row in spread.iterrows()
    ]
    verdict = (
        "The fall is clear."
        if is_clear_fall(report.proposal)
        else "No fall is shown: keep the old values, or play more games."
    )
    others = "".join(f" The spread goes {move}." for move in moves[1:])
    check = f"On fresh deals the spread of ticket advantage goes {moves[0]}."
    return f"{changed} of {len(tickets)} change. {check} {verdict}{others}"


def widest_interval(report: "Report") -> float:
    """Half the width of the widest interval of win chance, over every route and ticket."""
    tables = pd.concat([report.routes_given, report.routes_denied, report.ticket_advantage])
    return float((tables["win_high"] - tables["win_low"]).max() / 2)


def findings(report: "Report") -> dict[str, str]:
    """A sentence or two for each topic."""
    race = report.sweep_points is None
    lucky, unlucky = ("Lucky", "Unlucky") if race else ("Overpriced", "Underpriced")
    return {
        "Units": "percentage points of win chance, with 95% intervals. "
        f"The widest for a route or ticket is ±{100 * widest_interval(report):.1f}.",
        "Best routes for their length": _named(report, report.routes_given, "premium", 1),
        "Worst routes for their length": _named(report, report.routes_given, "premium", -1),
        "Bottlenecks": _named(report, report.routes_denied, "win", -1),
        f"{lucky} tickets": _named(report, report.ticket_advantage, "win", 1),
        f"{unlucky} tickets": _named(report, report.ticket_advantage, "win", -1),
        "New ticket values": NO_POINTS.format("value to propose") if race else _proposal(report),
        "Seat advantage": _seats(report),
        "Dominant style": _style(report),
        "Points table": NO_POINTS.format("table to sweep")
        if report.sweep_points is None
        else _points(report.sweep_points),
    }
