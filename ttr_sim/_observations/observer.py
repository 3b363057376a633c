"""Observing games from Python."""

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE
from ttr_sim._editions import tables_of
from ttr_sim._jit import blank_records
from ttr_sim._observations.layout import ObservationLayout
from ttr_sim._observations.memo import MEMO
from ttr_sim._observations.observe import LARGEST_BYTE
from ttr_sim._support.constants import MAX_SEATS

_EACH_SEAT = np.arange(MAX_SEATS)[:, None]


class Observer:
    """Observes so many games, and keeps what it has worked out for each seat until its memo is forgotten."""

    def __init__(self, layout: ObservationLayout, games: int) -> None:
        self.memos = blank_records(MEMO, games, layout._players)
        self._raws = np.empty((games, layout._players, layout.size), np.int16)
        self._places = np.arange(games)
        self._layout = layout

    def observe(
        self, states: np.ndarray, seats: np.ndarray, into: np.ndarray, places: np.ndarray | None = None
    ) -> None:
        """Write a row for each game whose seat is not NONE. `places` says which of the observer's games they are.

        For several seats of each game, give them game by game. `into` is float32, or uint8 for whole numbers.
        """
        layout = self._layout
        kept = self._places if places is None else places, self.memos, layout._offsets, self._raws
        layout._scheme.entries[into.dtype](
            states, tables_of(layout._edition), seats, *kept, layout._scales, layout._limits, into
        )

    def forget(self, place: int) -> None:
        """Get ready for another game there."""
        self.memos["own_key"][place] = 0


def observe_one(layout: ObservationLayout, states: np.ndarray, seat: int) -> np.ndarray:
    into = np.empty((1, layout.size), np.float32)
    Observer(layout, 1).observe(states, _EACH_SEAT[seat], into)
    return into[0]


def observe_movers(
    layout: ObservationLayout,
    states: np.ndarray,
    observer: Observer | None = None,
    places: np.ndarray | None = None,
    seats: np.ndarray | None = None,
) -> np.ndarray:
    """Write a row for each game, for its seat among `seats` or else for the seat to move.

    Without an observer that follows them, they may be any games.
    """
    into = np.empty((len(states), layout.size), np.float32)
    seats = states["seat"].astype(np.int64) if seats is None else seats
    if observer is None or places is None:
        observer, places = Observer(layout, 1), np.full(len(states), NONE)
    for start in range(0, len(states), calls.SLICE):
        part = slice(start, start + calls.SLICE)
        observer.observe(states[part], seats[part], into[part], places[part])
    return into


def highest_values(layout: ObservationLayout, dtype: np.dtype) -> np.ndarray:
    """Return the largest value that each entry of an observation can have."""
    if dtype == np.uint8:
        return np.minimum(layout._limits, LARGEST_BYTE).astype(np.uint8)
    return layout._highest.copy()
