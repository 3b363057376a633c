"""What to change, and what a designer's own edit changed, in plain words."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ttr_sim.analysis._comparison import ADVANTAGE, CLAIMED, DENIED, WHOLE_GAME, differences
from ttr_sim.analysis._faults import BOTTLENECK, OVERPRICED, SCARCE_COLOR, UNDERPRICED, UNEVEN, USELESS
from ttr_sim.analysis._report.findings import BOTH, sentence, with_interval
from ttr_sim.analysis._report.results import Results
from ttr_sim.analysis._stats import FEWEST_DEALS_TO_FLAG
from ttr_sim.analysis._study import Study

MOST_LISTED = 8
# For each kind of fault, what came of the edit that was tried. A wording has the figure before, and then after.
OUTCOMES = {
    **dict.fromkeys((OVERPRICED, UNDERPRICED), "its advantage went from {:+z.1%} to {:+z.1%}"),
    USELESS: "it had a use, and was claimed in {1:.0%} of games",
    BOTTLENECK: "a player was cut off in {1:.0%} of games",
    SCARCE_COLOR: "the colour's share fell to {1:.0%}",
}
MEASURES = {
    WHOLE_GAME: "the {}",
    ADVANTAGE: "the advantage of the ticket {}",
    CLAIMED: "the share of games in which {} is claimed",
    DENIED: "the effect of being denied {}",
}


def sections_text(sections: Mapping[str, Sequence[str]]) -> str:
    """Set out lines under underlined titles. A section with no lines is left out."""
    return "\n\n".join(
        "\n".join([title, "-" * len(title), *lines]) for title, lines in sections.items() if lines
    )


def too_few_to_advise(study: Study) -> str | None:
    """Say that a study is too small to confirm any fault, if it is."""
    if study.deals >= FEWEST_DEALS_TO_FLAG:
        return None
    return "These are too few games to confirm any fault; 1,000 are enough."


def _advice_for(change: pd.Series) -> str:
    evidence = f"{sentence(change['reason'])}{BOTH * change['both']}."
    if change["kind"] == UNEVEN:
        return f"Even out the tickets, as --improve does. {evidence}"
    if pd.isna(change["edit"]):
        return f"{evidence} No edit was found that helps."
    if np.isnan(change["after"]):
        return f"{sentence(change['edit'])}. {evidence} No value that was tried made it fair."
    outcome = OUTCOMES[change["kind"]].format(change["before"], change["after"])
    return f"{sentence(change['edit'])}. {evidence} With the edit, {outcome}."


def advice(report: Results) -> list[str]:
    """Word what to change, with a line for each of the report's `changes`."""
    lines = [_advice_for(change) for _, change in report.changes.iterrows()]
    return lines or [too_few_to_advise(report.study) or "Nothing needs changing."]


def _some(lines: list[str], noun: str) -> list[str]:
    more = len(lines) - MOST_LISTED
    return lines[:MOST_LISTED] + [f"There are {more} more {noun}."] * (more > 0)


def edit_findings(report: Results) -> list[str]:
    """Word the designer's edits, their effect on the game as a whole, and then the largest clear changes."""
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
            f"{with_interval(row, 'change')} points{BOTH * bool(is_shared[key])}"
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
