"""What to change, and what a designer's own edit changed, in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from ttr_sim.analysis._comparison import ADVANTAGE, CLAIMED, DENIED, WHOLE_GAME, differences
from ttr_sim.analysis._pricing import Proposal, dissenters, falls_for_first
from ttr_sim.analysis._report.findings import BOTH, ranged, sentence
from ttr_sim.analysis._route_edits import BOTTLENECK, HARDLY_CLAIMED, SHORT_COLOR

if TYPE_CHECKING:
    from ttr_sim.analysis._report.report import Report

MOST_LISTED = 8
# For each trouble: what is wrong, what is measured, and how a figure is written.
TROUBLES = {
    HARDLY_CLAIMED: ("{} is hardly ever claimed", "the share of games in which it is claimed", ".0%"),
    BOTTLENECK: ("{} is a bottleneck", "what losing it costs in win chance", "z.1%"),
    SHORT_COLOR: (
        "too much track needs {} cards",
        "their share of the coloured spaces that get claimed",
        ".1%",
    ),
}
MEASURES = {
    WHOLE_GAME: "the {}",
    ADVANTAGE: "the advantage of the ticket {}",
    CLAIMED: "the share of games in which {} is claimed",
    DENIED: "the effect of being denied {}",
}


def _moves(rows: pd.DataFrame, after: str, style: str, scale: float = 1) -> str:
    """Such as "from 5.2 to 1.1 under planner", for rows that are named by their agents."""
    return ", and ".join(
        f"from {scale * row['before']:{style}} to {scale * row[after]:{style}} under {agents}"
        for agents, row in rows.iterrows()
    )


def _about_tickets(proposal: Proposal) -> Iterator[str]:
    if not falls_for_first(proposal):
        yield "Leave the ticket values as they are: no others were shown to be fairer."
        return
    if others := dissenters(proposal):
        yield (
            f"Leave the ticket values as they are: those that were fairer for {proposal.checks.index[0]} "
            f"were less fair for {' and '.join(others)}."
        )
        return
    for name, row in proposal.edits.iterrows():
        is_raised = row["proposed"] > row["points"]
        verb, effect = ("Raise", "lowers") if is_raised else ("Lower", "raises")
        is_sized = (
            row["before_high"] < 0 if is_raised else row["before_low"] > 0
        )  # by the check's games alone
        size = f" by {100 * abs(row['before']):.1f} percentage points" * bool(is_sized)
        yield (
            f"{verb} the ticket {name} from {row['points']} to {row['proposed']}. "
            f"Being dealt it {effect} a player's chance to win{size}. {sentence(row['reason'])}."
        )
    fitted = proposal.checks[proposal.checks["fitted"]]
    changed = int((proposal.tickets["points"] != proposal.tickets["proposed"]).sum())
    yield (
        f"For a fairer deck still, take all {changed} new values, which the folder board/ has. "
        f"The luck of the opening tickets then goes {_moves(fitted, 'after', '.1f', 100)}. "
        f"With the {len(proposal.edits)} edits above alone it goes {_moves(fitted, 'edits', '.1f', 100)}."
    )


def _about_routes(edits: pd.DataFrame) -> Iterator[str]:
    for (trouble, subject, edit), rows in edits.groupby(["trouble", "subject", "edit"], sort=False):
        fault, measure, style = TROUBLES[trouble]
        moves = _moves(rows.set_index("agents"), "after", style, -1 if trouble == BOTTLENECK else 1)
        if rows["helps"].iloc[0]:
            mark = BOTH * (len(rows) > 1 and bool(rows["helps"].all()))
            yield (
                f"{sentence(fault.format(subject))}. {sentence(edit)}{mark}. "
                f"When that was tried, {measure} went {moves}."
            )
        else:
            yield (
                f"{sentence(fault.format(subject))}, and no cure was found. "
                f"The best try was to {edit}: {measure} went {moves}, which may be chance."
            )


def advice(report: "Report") -> list[str]:
    """Each edit was tried alone, on the board as it is."""
    lines = [*_about_tickets(report.proposal)] if report.proposal else []
    lines += _about_routes(report.route_edits) if len(report.route_edits) else []
    return lines or ["These games show nothing that an edit is known to cure."]


def _some(lines: list[str], noun: str) -> list[str]:
    more = len(lines) - MOST_LISTED
    return lines[:MOST_LISTED] + [f"There are {more} more {noun}."] * (more > 0)


def edit_findings(report: "Report") -> list[str]:
    """The designer's edits, the game as a whole, and then the largest clear changes."""
    if report.comparison is None or report._earlier is None:
        return []
    edits = [
        f"The {kind} {name} was {was}, and is now {now}."
        for kind, name, was, now in differences(report._earlier, report.study.edition)
    ]
    own, *others = (rows.droplevel(0) for _, rows in report.comparison.groupby(level="agents", sort=False))
    is_shared = pd.Series(False, own.index)
    for other in others:
        ends = other[["change_low", "change_high"]].reindex(own.index)
        is_shared = own["change_flagged"] & (ends.mul(own["change"], axis=0) > 0).all(axis=1)

    def told(rows: pd.DataFrame) -> list[str]:
        return [
            f"{sentence(MEASURES[key[0]].format(key[1]))} went from {row['before']:z.1%} to {row['after']:z.1%}: "
            f"{ranged(row, 'change')} points{BOTH * bool(is_shared[key])}"
            + ("." if row["change_flagged"] else ", which may be chance.")
            for key, row in rows.iterrows()
        ]

    parts = own.drop(WHOLE_GAME)
    clear = parts[parts["change_flagged"]].sort_values("change", key=abs, ascending=False, kind="stable")
    firsts = (
        clear.groupby(level="measure").cumcount().sort_values(kind="stable").index
    )  # each measure in turn
    return [
        *(_some(edits, "edits") or ["The two have the same routes, tickets and rules."]),
        *told(own.loc[[WHOLE_GAME]]),
        *(
            _some(told(clear.loc[firsts]), "clear changes")
            or ["No route or ticket is shown to play differently."]
        ),
    ]
