"""Mending a board in rounds, and keeping the edits that prove to help."""

from collections.abc import Sequence

from ttr_sim._editions import is_race_edition
from ttr_sim.analysis._changes import Change, try_edits
from ttr_sim.analysis._edits import Edit, Locks
from ttr_sim.analysis._evening import DeckEvener
from ttr_sim.analysis._faults import (
    BOTTLENECK,
    SCARCE_COLOR,
    USELESS,
    Diagnosis,
    diagnose,
    faults_in,
    fresh_series,
)
from ttr_sim.analysis._luck import DeckSurveyor
from ttr_sim.analysis._stats import FEWEST_DEALS_TO_FLAG
from ttr_sim.analysis._study import Study, announce
from ttr_sim.analysis._survey import Survey
from ttr_sim.boards import Ticket

ROUTE_ROUNDS = 3  # at most
ROUTES_FIRST = {BOTTLENECK: 0, SCARCE_COLOR: 1, USELESS: 2}  # since they change what tickets are worth


class Improver:
    """A board on its way to being mended.

    Attributes:
        study: The study of the board as it now is.
        changes: The edits so far. Several of one ticket are merged.
        surveyor: It measures a deck on deals that nothing else has played.
    """

    def __init__(self, study: Study, second: Study | None, locks: Locks) -> None:
        self.study, self.changes = study, list[Change]()
        self._second, self._locks, self._series = second, locks, fresh_series()
        self.surveyor = DeckSurveyor(second, self._series)
        self._diagnosis: Diagnosis | None = None

    def diagnosis(self) -> Diagnosis:
        """Find the faults of the board as it now is."""
        if self._diagnosis is None or self._diagnosis.survey.edition != self.study.edition:
            second = self._second and self._second._with(self.study.edition)
            self._diagnosis = diagnose(self.study, second, self._series)
        return self._diagnosis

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

    def mend_faults(self, only: Sequence[Ticket] | None = None) -> set[str]:
        """Try edits for each confirmed fault, or `only` those of some tickets. Returns the kinds mended.

        Each is tried on top of those that were kept.
        """
        faults, survey = self.diagnosis()
        faults = [fault for fault in faults if only is None or fault.subject in only]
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

    def even_out(self, evener: DeckEvener) -> None:
        """Keep the batches of ticket edits that prove to help."""
        announce(self.study, "Evening out the tickets")
        for batch, edition in evener.rounds(self.study):
            for change in batch:
                self._note(change)
            self.study = self.study._with(edition)

    def run(self, first: Sequence[Survey], spread: float | None) -> None:
        """Mend the routes and the tickets at fault, and even out the deck. Mend what that brings up, and even again."""
        announce(self.study, "Mending faults")
        for _ in range(ROUTE_ROUNDS):
            if BOTTLENECK not in self.mend_faults():  # whose bypass may leave a lesser one
                break
        if not is_race_edition(self.study.edition) and self.study.deals >= FEWEST_DEALS_TO_FLAG:
            evener = DeckEvener(self.surveyor, first, self._locks, spread)
            self.even_out(evener)
            if self.mend_faults():
                self.even_out(evener)
                self.mend_faults(only=first[0].edition.board.tickets)  # more would undo the evening out
