"""Observing games from Python."""

import numpy as np

from ttr_sim._editions import tables_of
from ttr_sim._jit import blank_records
from ttr_sim._observations.layout import ObservationLayout
from ttr_sim._observations.sheet import MEMO
from ttr_sim._support.constants import MAX_SEATS

_EACH_SEAT = np.arange(MAX_SEATS)[:, None]


class Observer:
    """Observes so many games, and keeps what it has worked out for each seat until its memo is forgotten."""

    def __init__(self, layout: ObservationLayout, games: int) -> None:
        self.memos = blank_records(MEMO, games, layout._players)
        self._sheets = np.empty((games, layout._players, layout.size), np.int16)
        self._layout = layout

    def observe(self, states: np.ndarray, seats: np.ndarray, into: np.ndarray) -> None:
        """Write a row for each game whose seat is not NONE."""
        layout = self._layout
        tables = tables_of(layout._edition)
        layout._scheme.observe(
            states, tables, seats, self.memos, layout._offsets, self._sheets, layout._scales, into
        )


def observe_one(layout: ObservationLayout, states: np.ndarray, seat: int) -> np.ndarray:
    into = np.empty((1, layout.size), np.float32)
    Observer(layout, 1).observe(states, _EACH_SEAT[seat], into)
    return into[0]


def highest_values(layout: ObservationLayout) -> np.ndarray:
    return layout._highest.copy()
