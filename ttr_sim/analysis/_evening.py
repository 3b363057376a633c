"""Evening out a deck, in batches of ticket edits that are each judged on fresh deals."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ttr_sim._editions import Edition, identity
from ttr_sim._support.intervals import Estimate
from ttr_sim.analysis._changes import Change, advantage_after, playable
from ttr_sim.analysis._edits import Edit, Locks
from ttr_sim.analysis._faults import UNEVEN, Fault, item_of
from ttr_sim.analysis._luck import DECK_GAMES, DeckLuck, DeckSurveyor
from ttr_sim.analysis._reasons import reasons_for
from ttr_sim.analysis._replacements import candidates_for, fairest, is_replaceable, luck_beside, trial_deck
from ttr_sim.analysis._stats import change_between, error_of
from ttr_sim.analysis._study import Study
from ttr_sim.analysis._survey import Survey
from ttr_sim.analysis._ticket_options import (
    Option,
    choose_options,
    fair_replacement,
    joined_edit,
    priced_options,
)
from ttr_sim.boards import Ticket

MOST_ROUNDS = 5
GOAL = 0.44  # of the spread of ticket advantage that the board came with
LEAST_GOAL = 0.017
CANDIDATES, FINALISTS = 6, 2  # for each ticket that is to be replaced
SCREENING_GAMES = DECK_GAMES[:1]  # under the first agents alone


class DeckEvener:
    """Edits tickets until their advantages have some `spread`, by default a part of that in the `first` surveys."""

    def __init__(
        self, surveyor: DeckSurveyor, first: Sequence[Survey], locks: Locks, spread: float | None
    ) -> None:
        self._surveyor, self._locks, self._given = surveyor, locks, first[0].edition
        self._goals = np.array([spread or max(GOAL * float(each.spread.value), LEAST_GOAL) for each in first])

    def rounds(self, study: Study) -> Iterator[tuple[list[Change], Edition]]:
        """Yield each batch that proves to help, with the edition that it leaves."""
        deck = self._surveyor.luck(study)
        for _ in range(MOST_ROUNDS):
            if all(
                survey.spread.value <= goal for survey, goal in zip(deck.surveys, self._goals, strict=True)
            ):
                return
            batch = self._batch(study, deck)
            edited = playable(study, joined_edit(study.edition, batch)) if batch else None
            if edited is None:
                return
            after = self._surveyor.luck(edited)
            if not _is_more_even(deck.surveys, after.surveys, self._goals):
                return
            yield [_change(option, deck, after) for option in batch], edited.edition
            study, deck = edited, after

    def _batch(self, study: Study, deck: DeckLuck) -> list[Option]:
        """Choose new values, and replacements for the tickets that no value would mend."""
        edition = study.edition
        choose = partial(choose_options, deck, self._goals, given=self._given)
        kinds = {identity(ticket): ticket for ticket in edition.board.tickets}
        free = [ticket for ticket in kinds.values() if self._locks.allow(Edit([ticket]))]
        prices = list(priced_options(deck, zip(free, free, strict=True)))
        hopes = [fair_replacement(each, len(deck.surveys)) for each in free if is_replaceable(edition, each)]
        hopeless = [option.old for option in choose(prices + hopes) if option.new is None]
        return choose(prices + self._replacements(study, deck, hopeless))

    def _replacements(self, study: Study, deck: DeckLuck, tickets: Sequence[Ticket]) -> list[Option]:
        """Play many candidates for the tickets under the first agents, and the fairest few under both."""
        candidates = candidates_for(study.edition, tickets, CANDIDATES, self._given) if tickets else {}
        for multiples in (SCREENING_GAMES, DECK_GAMES):
            trial = playable(study, trial_deck(study.edition, candidates)) if candidates else None
            if trial is None:
                return []
            tried = luck_beside(self._surveyor.luck(trial, multiples), deck)
            candidates = fairest(candidates, tried, FINALISTS)
        return list(priced_options(tried, [(old, new) for old, news in candidates.items() for new in news]))


def _is_more_even(before: Sequence[Survey], after: Sequence[Survey], goals: np.ndarray) -> bool:
    """Tell whether the spread has fallen by more than its error, and for no agents clearly risen above their goal.

    The agents who are farther from their goal count for more.
    """
    old, new = (Estimate(*np.transpose([survey.spread for survey in each])) for each in (before, after))
    change, weights = change_between(old, new), old.value / goals**2
    has_fallen = weights @ change.value < -np.linalg.norm(weights * error_of(change))
    return bool(has_fallen and not ((change.low > 0) & (new.value > goals)).any())


def _change(option: Option, before: DeckLuck, after: DeckLuck) -> Change:
    """Give a chosen option its reason and its figures."""
    survey, index = before.surveys[0], before.tickets.index(option.old)
    luck, edit = float(before.luck[:, index].mean()), option.edit(survey.edition)
    (cause,) = reasons_for(survey.edition, {index: -int(np.sign(luck))})
    verb = "raised" if luck > 0 else "lowered"
    reason = f"being dealt it {verb} a player's chance to win by {abs(luck):.1%}: {cause}"
    fault = Fault(UNEVEN, option.old, item_of(survey.advantage, index), abs(luck), reason)
    return Change(fault, edit, advantage_after(edit, after.surveys[0]))
