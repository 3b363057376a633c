"""Flat observations: the vectors of docs/observations.md, with the game's own action numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ttr_sim._core import calls
from ttr_sim._editions import actions_of, tables_of
from ttr_sim._observations import ObservationLayout, Observer, highest_values, layout_for, scheme_name
from ttr_sim._support.errors import InputError, shown
from ttr_sim.env._observers import SlotObserver, has_ended, mask_space
from ttr_sim.env._sampler import GameKind, GameSampler

DTYPES = (np.dtype(np.float32), np.dtype(np.uint8))


def checked_dtype(given: Any) -> np.dtype:
    for dtype in DTYPES:
        if given is dtype or given is dtype.type or (isinstance(given, str) and given == dtype.name):
            return dtype
    raise InputError(f'dtype must be "float32" or "uint8", not {shown(given)}')


class FlatObserver(SlotObserver):
    """Observes games of one edition and player count."""

    layout: ObservationLayout

    def __init__(
        self, sampler: GameSampler, count: int, extended: bool, with_mask: bool, dtype: np.dtype
    ) -> None:
        if not sampler.is_fixed:
            raise InputError(
                "flat observations and action numbers differ between editions and player counts; "
                'to draw among several, use observation="graph"'
            )
        self._edition, self._players = sampler.editions[0], sampler.player_counts[0]
        self._count, self._with_mask, self._dtype = count, with_mask, dtype
        self.layout = layout_for(self._edition, self._players, scheme_name(extended))
        self.action_count = self._edition.action_count
        self._observer = Observer(self.layout, count)
        self.memos = self._observer.memos
        self.allocate()

    @property
    def observations(self) -> Any:
        if self._with_mask:
            return {"observation": self._vectors, "action_mask": self.masks.view(np.int8)}
        return self._vectors

    def space(self) -> spaces.Space[Any]:
        vectors = self._box(seats=1)
        if self._with_mask:
            return spaces.Dict(observation=vectors, action_mask=mask_space(self.action_count))
        return vectors

    def state_space(self) -> spaces.Space[Any]:
        return self._box(self._players)

    def _box(self, seats: int) -> spaces.Box:
        return spaces.Box(0, np.tile(highest_values(self.layout, self._dtype), seats), dtype=self._dtype.type)

    def use_kinds(self, kinds: Sequence[GameKind]) -> None:
        """Choose the kinds of game. There is just one kind."""

    def allocate(self) -> None:
        self._vectors = np.empty((self._count, self.layout.size), self._dtype)
        self.masks = self.number_masks = np.empty((self._count, self.action_count), bool)

    def write(self, states: np.ndarray, slots: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> None:
        if len(rows) == self._count:
            self._observer.observe(states, seats, self._vectors)
        else:
            part = slice(rows[0], rows[-1] + 1)
            self._observer.observe(states[part], seats[part], self._vectors[part], rows)

    def legal(self, states: np.ndarray, slots: np.ndarray) -> np.ndarray:
        tables = tables_of(self._edition)
        masks = np.zeros((self._count, self.action_count), bool)
        calls.mark_legal(states, tables, masks)
        masks[slots["illegal"]] = False
        masks[has_ended(states, slots), tables["pass_action"]] = True
        return masks

    def read_action(self, action: Any) -> int:
        return actions_of(self._edition).number(action)

    def action_numbers(self, actions: np.ndarray) -> np.ndarray:
        return actions

    def seen_by(self, states: np.ndarray, slots: np.ndarray, seats: np.ndarray) -> Any:
        vectors = np.empty_like(self._vectors)
        self._observer.observe(states, seats, vectors)
        if not self._with_mask:
            return vectors
        to_move = (states["seat"] == seats) & ~has_ended(states, slots)
        masks = self.legal(states, slots) & to_move[:, None]
        return {"observation": vectors, "action_mask": masks.view(np.int8)}

    def state(self, states: np.ndarray, slots: np.ndarray) -> Any:
        vectors = np.empty((self._count * self._players, self.layout.size), self._dtype)
        self._observer.observe(states, np.tile(np.arange(self._players), self._count), vectors)
        return vectors.reshape(self._count, -1)
