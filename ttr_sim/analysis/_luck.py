"""Estimating each ticket's advantage under both tables of agents, from all the surveys so far."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttr_sim.analysis._fitting import kinds_of
from ttr_sim.analysis._stats import error_of
from ttr_sim.analysis._study import Study
from ttr_sim.analysis._survey import Survey
from ttr_sim.boards import Ticket

DECK_GAMES = (40, 8)  # times the study's `games`, to measure a deck under the first and the second agents


def _shrunk(values: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Centre noisy values, and pull each towards zero by the share of its variance that is noise."""
    true_variance = max(0.0, values.var() - variances.mean())
    return (values - values.mean()) * true_variance / (true_variance + variances)


class DeckLuck(NamedTuple):
    """A deck's surveys under each table of agents, and its tickets' advantages as [agents, ticket]."""

    surveys: list[Survey]
    luck: np.ndarray

    @property
    def tickets(self) -> Sequence[Ticket]:
        return self.surveys[0].edition.board.tickets


class DeckSurveyor:
    """Surveys one deck after another, each on fresh deals.

    The first agents play many games, so their latest survey is enough. The second agents play few, so the gap between
    the two is pooled over the decks. An edit changes that gap much less than it changes either figure.
    """

    def __init__(self, second: Study | None, series: Iterator[int]) -> None:
        self._second, self._series = second, series
        self._gaps = defaultdict[str, np.ndarray](
            lambda: np.zeros(2)
        )  # by label: a weighted sum, and its weight

    def surveys(self, study: Study, multiples: Sequence[int] = DECK_GAMES) -> list[Survey]:
        """Survey a board under each table of agents that has a multiple of the study's games."""
        series = next(self._series)
        studies = [study] if self._second is None else [study, self._second._with(study.edition)]
        return [
            Survey(each, times * study.games / each.games, series, "measuring the deck")
            for each, times in zip(studies, multiples, strict=False)
        ]

    def luck(self, study: Study, multiples: Sequence[int] = DECK_GAMES) -> DeckLuck:
        """Survey a board, and estimate its tickets' advantages. Copies of a ticket are averaged."""
        own, *others = surveys = self.surveys(study, multiples)
        luck = _shrunk(own.advantage.value, error_of(own.advantage) ** 2)
        rows = pd.DataFrame(np.transpose([luck, *(luck + self._pooled_gaps(own, other) for other in others)]))
        return DeckLuck(surveys, rows.groupby(kinds_of(study.edition)).transform("mean").to_numpy().T)

    def _pooled_gaps(self, own: Survey, other: Survey) -> np.ndarray:
        """Take in two surveys of a deck, and estimate how much luckier each ticket is for the second agents."""
        labels = [ticket.label for ticket in own.edition.board.tickets]
        gaps = other.advantage.value - own.advantage.value
        weights = 1 / (error_of(own.advantage) ** 2 + error_of(other.advantage) ** 2)
        for label, gap, weight in zip(labels, gaps, weights, strict=True):
            self._gaps[label] += (gap * weight, weight)
        sums, weights = np.transpose([self._gaps[label] for label in labels])
        return _shrunk(sums / weights, 1 / weights)
