"""The views of the seats that are to move in many games."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import STATE
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game.game import View, graphs_for
from ttr_sim._observations import ObservationLayout, Observer, layout_for, observe_movers, scheme_name


class Followers:
    """Observers that follow one agent's games, so that an observation costs only what has changed."""

    def __init__(self, games: int) -> None:
        self._games = games
        self._observers: dict[ObservationLayout, Observer] = {}

    def of(self, layout: ObservationLayout) -> Observer:
        if layout not in self._observers:
            self._observers[layout] = Observer(layout, self._games)
        return self._observers[layout]

    def forget(self, place: int) -> None:
        for observer in self._observers.values():
            observer.forget(place)


class Views(Sequence[View]):
    """What `act_batch` is given. `views[i]` is a `View`, and it holds nothing that those do not."""

    def __init__(
        self, states: np.ndarray, rows: np.ndarray, edition: Edition, followers: Followers | None = None
    ) -> None:
        self._states = np.empty(len(rows), STATE)
        calls.copy_as_movers_see(states, rows, self._states)
        self._edition = edition
        self._players = int(states["players"][rows[0] if len(rows) else 0])
        self._rows = rows
        self._followers = followers

    @property
    def edition(self) -> Edition:
        """The rules and the board of all the games."""
        return self._edition

    @property
    def players(self) -> int:
        """How many seats each game has."""
        return self._players

    @property
    def seat(self) -> np.ndarray:
        """Whose view each is; shape (views,)."""
        return self._states["seat"].astype(np.int64)

    def action_mask(self) -> np.ndarray:
        """Return True where an action is legal; shape (views, actions)."""
        masks = np.zeros((len(self), self._edition.action_count), bool)
        calls.mark_legal(self._states, tables_of(self._edition), masks)
        return masks

    def observations(self, *, extended: bool = False) -> np.ndarray:
        """Return the observations. Row `i` is `views[i].observation()`."""
        layout = layout_for(self._edition, self._players, scheme_name(extended))
        return observe_movers(
            layout, self._states, self._followers.of(layout) if self._followers else None, self._rows
        )

    def graph(self) -> dict[str, np.ndarray]:
        """Describe the views as `Games.graph` does games."""
        return graphs_for(self._states, self._edition, self.seat)

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Views(self._states, np.arange(len(self))[index].copy(), self._edition)
        index = range(len(self))[index]
        return View(self._states, index, self._edition, int(self._states["seat"][index]))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_followers": None}

    def __repr__(self) -> str:
        return f"<{len(self)} Views of {self._edition.name}>"


@contextmanager
def views_now(
    states: np.ndarray, rows: np.ndarray, edition: Edition, followers: Followers | None
) -> Iterator[Views]:
    """Return views that may use the followers only until the games move on."""
    views = Views(states, rows, edition, followers)
    try:
        yield views
    finally:
        views._followers = None
