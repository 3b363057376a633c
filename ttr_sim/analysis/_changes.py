"""Trying edits by play, and the list of what to change."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ttr_sim._support.errors import InputError
from ttr_sim._support.intervals import Estimate
from ttr_sim.analysis._edits import Edit, Locks, edits_for
from ttr_sim.analysis._faults import (
    BOTTLENECK,
    SCARCE_COLOR,
    USELESS,
    Fault,
    cut_off_by,
    diagnose,
    faults_in,
    fresh_series,
    item_of,
)
from ttr_sim.analysis._prices import path_prices, with_points
from ttr_sim.analysis._stats import change_between
from ttr_sim.analysis._study import Study, name_of, require_playable
from ttr_sim.analysis._survey import Survey
from ttr_sim.boards import Ticket

TRIAL_GAMES = 8  # times the study's `games`, for each edit
USUAL_LUCK = 1.5  # times the deck's spread: a ticket's advantage is unremarkable up to this
NOT_MEASURED = Estimate(*np.full(3, np.nan))
FIGURES = [f"{name}{end}" for name in ("before", "after") for end in ("", "_low", "_high")]
COLUMNS = ["kind", "subject", "cities", "harm", "reason", "edit", *FIGURES, "both"]
ROUTE_TROUBLES = {USELESS: "hardly claimed", BOTTLENECK: "bottleneck", SCARCE_COLOR: "short colour"}


class Change(NamedTuple):
    """A fault, the edit that proved to help it if there is one, and the fault's figure after that edit."""

    fault: Fault
    edit: Edit | None = None
    after: Estimate = NOT_MEASURED


def playable(study: Study, edit: Edit) -> Study | None:
    """Return the study of the edited board, or None if the rules forbid it or an agent is tied to the old board."""
    try:
        other = study._with(edit.applied_to(study.edition))
        require_playable(other, "an edited board")
    except InputError:
        return None
    return other


def advantage_after(edit: Edit | None, survey: Survey) -> Estimate:
    """Look up the advantage of the ticket that an edit has repriced. A dropped one has none."""
    if edit is None or not edit.added:
        return NOT_MEASURED
    return item_of(survey.advantage, survey.edition.board.tickets.index(edit.added[0]))


def _outcome(
    fault: Fault, edit: Edit, before: Survey, after: Survey, found: Sequence[Fault]
) -> tuple[Estimate, bool]:
    """Measure a fault's figure on the edited board, and tell whether the edit did what it was for."""
    subject: Any = fault.subject
    is_gone = fault.key not in [each.key for each in found]
    if fault.kind == USELESS:
        return after.claimed(subject), is_gone
    if fault.kind == SCARCE_COLOR:
        return after.color_shares[subject], is_gone
    if fault.kind == BOTTLENECK:  # the new route must not become what the old one was
        shares = [cut_off_by(after, link)[0] for link in (subject, frozenset(edit.added[0][:2]))]
        worst = max(shares, key=lambda share: float(share.value))
        return worst, bool(change_between(cut_off_by(before, subject)[0], worst).high < 0)
    luck = advantage_after(edit, after)
    usual = path_prices(before.edition).usual[before.edition.board.tickets.index(subject)]
    if with_points(subject, usual) in edit.added:  # if that is plainly unfair, a value short of it is tried
        bearable = max(abs(fault.figure.value), USUAL_LUCK * before.spread.value)
        return luck, bool(luck.low <= bearable and luck.high >= -bearable)
    return luck, is_gone


def _harms_the_rest(fault: Fault, before: Survey, after: Survey, found: Sequence[Fault]) -> bool:
    """Tell whether an edit brought a new fault that is as bad as the old one, or clearly made the deck more uneven.

    A way round a bottleneck changes what every ticket is worth, and so does repainting a colour. There the deck is
    left to later edits.
    """
    suspected = {each.key for each in faults_in(before, is_lenient=True)}
    new = [each for each in found if each.key not in suspected and each.subject is not None]
    if fault.kind == BOTTLENECK:  # `_outcome` has judged the new route as a bottleneck
        return any(each.harm >= fault.harm for each in new if each.kind != BOTTLENECK)
    if fault.kind == SCARCE_COLOR:
        return any(not isinstance(each.subject, Ticket) for each in new)
    if any(np.isnan(fault.harm) or each.harm >= fault.harm for each in new):
        return True
    return bool(change_between(before.spread, after.spread).low > 0)


def _helpful_edits(
    study: Study, fault: Fault, before: Survey, locks: Locks, series: Iterator[int]
) -> Iterator[tuple[Change, Survey]]:
    for edit in edits_for(fault, before, locks):
        if other := playable(study, edit):
            after = Survey(other, TRIAL_GAMES, next(series), "trying an edit")
            found = faults_in(after)
            figure, helps = _outcome(fault, edit, before, after, found)
            if helps and not _harms_the_rest(fault, before, after, found):
                yield Change(fault, edit, figure), after


def try_edits(
    study: Study, fault: Fault, before: Survey, locks: Locks, series: Iterator[int]
) -> tuple[Change, Survey]:
    """Play the likeliest edits for a fault in turn, each on fresh deals, until one helps the board as a whole.

    Of the ways round a bottleneck, all are played, and the one that leaves the tickets most even is taken.
    Returns the change, and the survey of the board with it, which is `before` if no edit helped.
    """
    helpful, none = _helpful_edits(study, fault, before, locks, series), (Change(fault), before)
    if fault.kind == BOTTLENECK:
        return min(helpful, key=lambda each: float(each[1].spread.value), default=none)
    return next(helpful, none)


def advised_changes(study: Study, second: Study | None) -> list[Change]:
    """Find a board's faults, and for each try edits on the board as it is."""
    series, locks = fresh_series(), Locks(study.edition.board)
    faults, survey = diagnose(study, second, series)
    return [try_edits(study, fault, survey, locks, series)[0] for fault in faults]


def _cities(fault: Fault) -> list[str]:
    if isinstance(fault.subject, Ticket):
        return [fault.subject.a, *(place for place, _ in fault.subject.destinations)]
    return sorted(fault.subject) if isinstance(fault.subject, frozenset) else []


def changes_table(changes: Sequence[Change]) -> pd.DataFrame:
    """Lay out changes with a row for each. An `edit` is missing where none was found to help."""
    rows = [
        [
            *(fault.kind, fault.name, _cities(fault), fault.harm, fault.reason, edit and str(edit)),
            *map(float, (*fault.figure, *after)),
            fault.is_shared,
        ]
        for fault, edit, after in changes
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def route_edits(study: Study, changes: pd.DataFrame) -> pd.DataFrame:
    """Select the changes to routes, in the columns of `Report.route_edits`."""
    rows = changes[changes["kind"].isin(ROUTE_TROUBLES) & changes["edit"].notna()].reset_index(drop=True)
    rows = rows.assign(trouble=rows["kind"].map(ROUTE_TROUBLES), agents=name_of(study), helps=True)
    return rows[["trouble", "subject", "edit", "agents", *FIGURES, "helps"]]
