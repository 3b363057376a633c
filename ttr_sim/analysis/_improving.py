"""Mending a board in rounds, and keeping the edits that prove to help."""

from collections.abc import Sequence

import numpy as np

from ttr_sim._editions import is_race_edition
from ttr_sim.analysis._changes import Change, advantage_after, playable, try_edits
from ttr_sim.analysis._edits import Edit, Locks
from ttr_sim.analysis._evening import evening_changes
from ttr_sim.analysis._faults import (
    BOTTLENECK,
    SCARCE_COLOR,
    USELESS,
    Diagnosis,
    diagnose,
    faults_in,
    fresh_series,
)
from ttr_sim.analysis._stats import FEWEST_DEALS_TO_FLAG, change_between
from ttr_sim.analysis._study import Study, announce
from ttr_sim.analysis._survey import Survey
from ttr_sim.boards import Ticket

ROUTE_ROUNDS, EVENING_ROUNDS = 3, 4  # at most
DECK_GAMES = (24, 4)  # times the study's `games`, to measure a deck under the first and the second agents
GOAL = 0.42  # of the spread of ticket advantage that the board came with
LEAST_GOAL = 0.015
DROPPED_SHARE = 0.15  # of the deck, at most, to even it out
ROUTES_FIRST = {BOTTLENECK: 0, SCARCE_COLOR: 1, USELESS: 2}  # since they change what tickets are worth


class Improver:
    """A board on its way to being mended.

    Attributes:
        study: The study of the board as it now is.
        changes: The edits so far. Several of one ticket are merged.
    """

    def __init__(self, study: Study, second: Study | None, locks: Locks) -> None:
        self.study, self.changes = study, list[Change]()
        self._second, self._locks, self._series = second, locks, fresh_series()
        self._diagnosis: Diagnosis | None = None

    def _studies(self, study: Study) -> list[Study]:
        return [study] if self._second is None else [study, self._second._with(study.edition)]

    def diagnosis(self) -> Diagnosis:
        """Find the faults of the board as it now is."""
        if self._diagnosis is None or self._diagnosis.survey.edition != self.study.edition:
            second = self._second and self._second._with(self.study.edition)
            self._diagnosis = diagnose(self.study, second, self._series)
        return self._diagnosis

    def measure_deck(self, study: Study) -> list[Survey]:
        """Survey a board on fresh deals under each table of agents."""
        series = next(self._series)
        return [
            Survey(each, times * study.games / each.games, series, "measuring the deck")
            for each, times in zip(self._studies(study), DECK_GAMES, strict=False)
        ]

    def _note(self, change: Change) -> None:
        """Add a change to the list. If it edits what an earlier one left, the two become one."""
        assert change.edit is not None
        for place, earlier in enumerate(self.changes):
            if earlier.edit and change.edit.removed and list(earlier.edit.added) == list(change.edit.removed):
                merged = Edit(earlier.edit.removed, change.edit.added)
                if isinstance(change.edit.removed[0], Ticket):
                    after = change.after if isinstance(earlier.fault.subject, Ticket) else earlier.after
                    is_undone = list(merged.removed) == list(merged.added)
                    self.changes[place : place + 1] = (
                        [] if is_undone else [Change(earlier.fault, merged, after)]
                    )
                    return
        self.changes.append(change)

    def mend_faults(self) -> set[str]:
        """Try edits for each confirmed fault, each on top of those that were kept. Returns the kinds mended."""
        faults, survey = self.diagnosis()
        mended = set()
        for confirmed in sorted(faults, key=lambda fault: ROUTES_FIRST.get(fault.kind, len(ROUTES_FIRST))):
            # An earlier edit may have mended it, or changed its figures.
            for fault in faults_in(survey, is_lenient=True):
                if fault.key == confirmed.key and fault.subject == confirmed.subject:
                    change, survey = try_edits(self.study, fault, survey, self._locks, self._series)
                    if change.edit is not None:
                        self._note(change._replace(fault=confirmed))
                        self.study = self.study._with(survey.edition)
                        mended.add(fault.kind)
        return mended

    def even_out(self, first: Sequence[Survey]) -> None:
        """Edit tickets in batches until the spread of advantage is a small part of that in the `first` surveys."""
        goals = [max(GOAL * float(survey.spread.value), LEAST_GOAL) for survey in first]
        smallest_deck = np.ceil((1 - DROPPED_SHARE) * len(first[0].edition.board.tickets))
        surveys = first if first[0].edition == self.study.edition else self.measure_deck(self.study)
        for _ in range(EVENING_ROUNDS):
            if all(survey.spread.value <= goal for survey, goal in zip(surveys, goals, strict=True)):
                return
            parts = [part for change in self.changes if change.edit for part in change.edit.added]
            edited = {part.label for part in parts if isinstance(part, Ticket)}
            most_drops = int(len(self.study.edition.board.tickets) - smallest_deck)
            batch = evening_changes(surveys, min(goals), self._locks, edited, most_drops)
            other = playable(self.study, _together(batch)) if batch else None
            if other is None:
                return
            after = self.measure_deck(other)
            own, *others = (
                change_between(old.spread, new.spread) for old, new in zip(surveys, after, strict=True)
            )
            if own.high >= 0 or any(change.low > 0 for change in others):
                return
            for change in batch:
                self._note(change._replace(after=advantage_after(change.edit, after[0])))
            self.study, surveys = other, after

    def run(self, first: Sequence[Survey]) -> None:
        """Mend the routes and the tickets at fault, even out the deck, and mend what that has left."""
        announce(self.study, "Mending faults")
        for _ in range(ROUTE_ROUNDS):
            if BOTTLENECK not in self.mend_faults():  # whose bypass may leave a lesser one
                break
        if not is_race_edition(self.study.edition) and self.study.deals >= FEWEST_DEALS_TO_FLAG:
            announce(self.study, "Evening out the tickets")
            self.even_out(first)
            self.mend_faults()


def _together(batch: Sequence[Change]) -> Edit:
    """Join ticket edits into one. Those that drop a ticket come last, so that the rest pair up."""
    edits = sorted((change.edit for change in batch if change.edit), key=lambda edit: not edit.added)
    return Edit(
        [part for edit in edits for part in edit.removed], [part for edit in edits for part in edit.added]
    )
