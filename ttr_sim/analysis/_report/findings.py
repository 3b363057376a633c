"""A report's findings in words. Nothing is named unless the evidence singles it out."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttr_sim.analysis._faults import OVERUSED
from ttr_sim.analysis._frames import by_link, link_name
from ttr_sim.analysis._observed import Observed
from ttr_sim.analysis._pricing import Proposal, agents_worse_off, falls_for_first
from ttr_sim.analysis._report.results import Results
from ttr_sim.analysis._study import name_of, too_few_games
from ttr_sim.analysis._sweeps import EVEN, STYLES, break_even, dominant_style

SELDOM_CLAIMED = 0.05  # of games
NAMED = 3
NO_POINTS = "this game is a race for tickets, with no points, so there is no {}."
UNSURE = "none that these games can tell from chance."
BOTH = " [both]"


def with_interval(row: Mapping[str, Any], name: str, scale: float = 100, style: str = "+z.1f") -> str:
    """Format a figure with its interval. By default it is a share, in percentage points."""
    value, low, high = (row[f"{name}{end}"] * scale for end in ("", "_low", "_high"))
    if np.isnan(value):
        return "–"
    ends = ["?" if np.isnan(end) else format(end, style) for end in (low, high)]
    return f"{value:{style}} ({ends[0]} to {ends[1]})"


def sentence(text: str) -> str:
    """Capitalize some text, unless it starts with a figure or a label."""
    first, _, _ = text.partition(" ")
    return text[0].upper() + text[1:] if first.isalpha() else text


def _listed(rows: pd.DataFrame, shared: pd.Index, figure: Callable[[Any], str]) -> str:
    """Word the first few rows. Those that are `shared` with the second agents come first, and are marked."""
    is_shared = rows.index.isin(shared)
    items = [
        f"{link_name(label) if isinstance(label, frozenset) else label} {figure(row)}{BOTH * (label in shared)}"
        for label, row in pd.concat([rows[is_shared], rows[~is_shared]])[:NAMED].iterrows()
    ]
    return "; ".join(items) + f"; and {len(rows) - NAMED} more" * (len(rows) > NAMED) + "."


def _named(report: Results, table: pd.DataFrame, second: pd.DataFrame | None, name: str, sign: int) -> str:
    """Word the flagged rows on one side of zero: the farthest, or with too few games, in the board's order."""
    rows = table[table[f"{name}_flagged"] & (sign * table[name] > 0)]
    rough = too_few_games(report.study.games) is not None
    if not rough:
        rows = rows.sort_values(name, ascending=sign < 0, kind="stable")
    second = table[:0] if second is None else second
    second = second[(sign * second[f"{name}_low"] > 0) & (sign * second[f"{name}_high"] > 0)]
    if rows.index.name == "route":  # twins tell the same story
        rows, second = by_link(rows), by_link(second)
    else:  # and so do copies of a ticket
        rows = rows[~rows.index.str.replace(r" #\d+$", "", regex=True).duplicated()]
    if rows.empty:
        return UNSURE
    listed = _listed(rows, second.index, lambda row: with_interval(row, name))
    return f"{'too few games to rank them, but these stand out: ' * rough}{listed}"


def _rare_links(observed: Observed) -> pd.DataFrame:
    links = observed._links
    return links[links["claimed_high"] < SELDOM_CLAIMED].sort_values("claimed", kind="stable")


def _short_colors(observed: Observed) -> pd.DataFrame:
    colors = observed._colors
    return colors[colors["played_low"] > OVERUSED / len(colors)].sort_values(
        "played", ascending=False, kind="stable"
    )


def _seen(report: Results, find: Callable[[Observed], pd.DataFrame], name: str, meaning: str) -> str:
    """Word what `find` picks out of the games that were watched."""
    rows = find(report.observed)
    shared = find(report._second.measured.observed) if report._second else rows[:0]
    if rows.empty:
        return f"none is shown to be {meaning}."
    return (
        f"these are {meaning}: {_listed(rows, shared.index, lambda row: with_interval(row, name, 1, '.1%'))}"
    )


def _lead_of_first(observed: Observed) -> int:
    """Return 1 for a clear advantage, -1 for a clear handicap, and otherwise 0."""
    first = observed.seats.iloc[0]
    return int(first["advantage_low"] > 0) - int(first["advantage_high"] < 0)


def _seats(report: Results) -> str:
    lead = _lead_of_first(report.observed)
    verdict = "against an equal share" if lead else "which cannot be told from an equal share"
    rate = with_interval(report.observed.seats.iloc[0], "win_rate", 1, ".1%")
    mark = (
        BOTH if lead and report._second and lead == _lead_of_first(report._second.measured.observed) else ""
    )
    return f"the first player wins {rate} of games, {verdict} of {100 / report.study.players:.1f}%{mark}."


def _style(report: Results) -> str:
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
            answers.append(f"{with_interval(row, 'scale', 1, '.1f')} {unit}")
    if not answers:
        return "no table in the sweep is shown to make hoarding and ticket play equally good."
    return f"hoarding and ticket play are equally good at {', or at '.join(answers)}."


def _verdict(proposal: Proposal) -> str:
    own = proposal.checks.index[0]
    if not falls_for_first(proposal):
        return "No fall is shown: keep the old values, or play more games."
    if others := agents_worse_off(proposal):
        return (
            f"The bots disagree: these values suit {own}, but not {' or '.join(others)}. "
            "So keep the old values, or play more games."
        )
    return f"The fall is clear under {own}, so the folder board/ has these values."


def _proposal(report: Results) -> str:
    if report.proposal is None:
        return "none, as these agents cannot play with other values."
    tickets, spread = report.proposal.tickets, report.proposal.checks
    changed = int((tickets["points"] != tickets["proposed"]).sum())
    own = spread.iloc[0]
    if not changed:
        return (
            "none, as these games show no spread of ticket advantage that new values would cure. "
            f"It is {with_interval(own, 'before', style='.1f')} points."
        )
    moves = ", and ".join(
        f"from {with_interval(row, 'before', style='.1f')} to {with_interval(row, 'after', style='.1f')} under {agents}"
        + " (no part in the fit)" * (not row["fitted"])
        for agents, row in spread.iterrows()
    )
    verdict = _verdict(report.proposal)
    return f"{changed} of {len(tickets)} change. On fresh deals the spread of ticket advantage goes {moves}. {verdict}"


def widest_interval(report: Results) -> float:
    """Return half the width of the widest interval of win chance, over every route and ticket."""
    tables = pd.concat([report.routes_given, report.routes_denied, report.ticket_advantage])
    return float((tables["win_high"] - tables["win_low"]).max() / 2)


def findings(report: Results) -> dict[str, str]:
    """Word a sentence or two for each topic."""
    race = report.sweep_points is None
    given = denied = tickets = None
    marks = ""
    if second := report._second:
        given, denied, tickets = (
            second.routes_given,
            second.measured.routes_denied,
            second.measured.ticket_advantage,
        )
        own, other = name_of(report.study), name_of(second.measured.study)
        marks = f" The figures are of {own};{BOTH} marks what holds for {other} too, and those come first."
    overused = (
        f"on over {OVERUSED / len(report.observed._colors):.0%} of the coloured spaces that get claimed"
    )
    return {
        "Units": "percentage points of win chance, with 95% intervals. "
        f"The widest for a route or ticket is ±{100 * widest_interval(report):.1f}.{marks}",
        "Best routes for their length": _named(report, report.routes_given, given, "premium", 1),
        "Worst routes for their length": _named(report, report.routes_given, given, "premium", -1),
        "Routes that cost most to lose": _named(report, report.routes_denied, denied, "win", -1),
        "Routes hardly claimed": _seen(
            report, _rare_links, "claimed", f"claimed in under {SELDOM_CLAIMED:.0%} of games"
        ),
        "Colours in short supply": _seen(report, _short_colors, "played", overused),
        "Lucky tickets": _named(report, report.ticket_advantage, tickets, "win", 1),
        "Unlucky tickets": _named(report, report.ticket_advantage, tickets, "win", -1),
        "New ticket values": NO_POINTS.format("value to propose") if race else _proposal(report),
        "Seat advantage": _seats(report),
        "Dominant style": _style(report),
        "Points table": NO_POINTS.format("table to sweep")
        if report.sweep_points is None
        else _points(report.sweep_points),
    }
