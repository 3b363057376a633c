"""Choosing the fewest ticket edits that are foreseen to even out a deck."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ttr_sim._support.errors import InputError
from ttr_sim.analysis._changes import Change
from ttr_sim.analysis._edits import Edit, Locks, fairest_values, point_responses, repricing
from ttr_sim.analysis._faults import UNEVEN, Fault, item_of
from ttr_sim.analysis._fitting import kinds_of
from ttr_sim.analysis._needs import needs_of
from ttr_sim.analysis._prices import points_of
from ttr_sim.analysis._reasons import reasons_for
from ttr_sim.analysis._stats import error_of
from ttr_sim.analysis._survey import Survey

SMALLEST_LUCK = 0.025  # an edit must gain as much as curing an advantage of this size would
HOPELESS = 2.0  # times the goal: a ticket whose advantage no value brings within this is dropped
OVERSHOOT = 0.85  # times the goal is aimed at, since edits do a little less than is foreseen


def _shrunk(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Centre noisy values, and pull them towards zero by the share of their variance that is noise."""
    return (values - values.mean()) * max(0, 1 - np.mean(errors**2) / max(values.var(), 1e-12))


def shared_advantage(surveys: Sequence[Survey]) -> np.ndarray:
    """Estimate each ticket's advantage midway between the first agents and the second. Copies are averaged."""
    own = surveys[0].advantage
    luck = _shrunk(own.value, error_of(own))
    for other in (survey.advantage for survey in surveys[1:]):
        luck = luck + _shrunk(other.value - own.value, np.hypot(error_of(own), error_of(other))) / 2
    return pd.Series(luck).groupby(kinds_of(surveys[0].edition)).transform("mean").to_numpy()


def _can_drop(survey: Survey, chosen: Sequence[Change], edit: Edit) -> bool:
    """Tell whether the deck can still be dealt without one more ticket, and no route loses its only use."""
    dropped = [
        part for change in chosen if change.edit and not change.edit.added for part in change.edit.removed
    ]
    try:
        smaller = Edit([*dropped, *edit.removed]).applied_to(survey.edition)
    except InputError:
        return False
    return set(needs_of(smaller).unneeded) <= set(needs_of(survey.edition).unneeded)


def _change(survey: Survey, index: int, luck: float, edit: Edit) -> Change:
    edition = survey.edition
    (cause,) = reasons_for(edition, {index: -int(np.sign(luck))})
    effect = (
        f"being dealt it {'raised' if luck > 0 else 'lowered'} a player's chance to win by {abs(luck):.1%}"
    )
    reason = f"{effect}: {cause}" if edit.added else f"{effect}, and no sensible value would mend that"
    return Change(
        Fault(UNEVEN, edition.board.tickets[index], item_of(survey.advantage, index), abs(luck), reason), edit
    )


def evening_changes(
    surveys: Sequence[Survey], goal: float, locks: Locks, edited: Collection[str], most_drops: int
) -> list[Change]:
    """Choose ticket edits, those that gain most first, until the spread of advantage is foreseen to meet a goal.

    Tickets whose labels are among the `edited` come first, since another edit of those is no further change.
    """
    survey, luck = surveys[0], shared_advantage(surveys)
    edition, kinds = survey.edition, kinds_of(survey.edition)
    tickets, values = edition.board.tickets, fairest_values(survey, luck)
    left = luck + (values - points_of(edition)) * point_responses(survey)
    # A lucky ticket is dropped only once its value can go no further: it may be lucky only beside the unlucky ones.
    is_hopeless = (np.abs(left) > HOPELESS * goal) & ((luck < 0) | (values == points_of(edition)))
    gains = luck**2 - np.where(is_hopeless, 0, left**2)
    foreseen, chosen = luck.copy(), list[Change]()
    worthwhile = [
        index for index in np.unique(kinds, return_index=True)[1] if gains[index] > SMALLEST_LUCK**2
    ]
    for index in sorted(worthwhile, key=lambda index: (tickets[index].label not in edited, -gains[index])):
        if foreseen.std() <= OVERSHOOT * goal:
            break
        edit, copies = repricing(edition, tickets[index], None), kinds == kinds[index]
        if not locks.allow(edit):
            continue
        if is_hopeless[index] and len(edit.removed) <= most_drops and _can_drop(survey, chosen, edit):
            most_drops -= len(edit.removed)
            foreseen[copies] = 0
        elif values[index] != tickets[index].points:
            edit = repricing(edition, tickets[index], values[index])
            foreseen[copies] = left[index]
        else:
            continue
        chosen.append(_change(survey, index, luck[index], edit))
    return chosen
