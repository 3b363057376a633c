"""What an environment shows its agent: the spaces, and the arrays that hold a step's observations and masks."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from gymnasium import spaces

from ttr_sim._core import calls
from ttr_sim._core.layout import OVER
from ttr_sim._editions import actions_of, tables_of
from ttr_sim._observations import ObservationLayout, Observer, highest_values, layout_for, scheme_name
from ttr_sim._support.errors import InputError
from ttr_sim.env._sampler import GameKind, GameSampler

Groups = dict[GameKind, np.ndarray]  # the slots that play each kind of game


class SlotObserver(ABC):
    """Observes an arena's slots. An observation is an array, or a dict of arrays, with a row for each slot.

    Attributes:
        observations: Those of the latest step.
        masks: Their action masks, as bools.
        number_masks, memos: What the step's kernel writes: masks by action number, and the flat features' caches.
    """

    layout: ObservationLayout | None = None
    action_count: int
    observations: Any
    masks: np.ndarray
    number_masks: np.ndarray
    memos: np.ndarray

    @abstractmethod
    def space(self) -> spaces.Space[Any]:
        """A new space of one slot's observations."""

    @abstractmethod
    def state_space(self) -> spaces.Space[Any]:
        """A new space of one slot's `state`."""

    @abstractmethod
    def allocate(self) -> None:
        """Start on new arrays, and leave the present ones to whoever was handed them."""

    @abstractmethod
    def write(
        self, states: np.ndarray, slots: np.ndarray, kind: GameKind, rows: Any, seats: np.ndarray
    ) -> None:
        """Observe the slots in `rows`. `seats` has an entry for every slot, and one that is NONE is left alone."""

    @abstractmethod
    def legal(self, states: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """What `masks` held before it was handed out, as a new array."""

    @abstractmethod
    def read_action(self, action: Any) -> int:
        """A single environment's action, given as a number or as text. It raises for one outside the action space."""

    @abstractmethod
    def action_numbers(self, actions: np.ndarray) -> np.ndarray:
        """The game's number for each slot's action."""

    @abstractmethod
    def seen_by(self, states: np.ndarray, slots: np.ndarray, groups: Groups, seats: np.ndarray) -> Any:
        """New observations, for any seat of each slot. A mask among them is all 0 unless that seat is to move."""

    @abstractmethod
    def state(self, states: np.ndarray, slots: np.ndarray, groups: Groups) -> Any:
        """What a central critic sees, as new arrays."""


def mask_space(count: int) -> spaces.Box:
    return spaces.Box(0, 1, (count,), np.int8)


def has_ended(states: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Which games are over or forfeited."""
    return slots["illegal"] | (states["phase"] == OVER)


def is_to_move(states: np.ndarray, slots: np.ndarray, seats: np.ndarray) -> np.ndarray:
    return (states["seat"] == seats) & ~has_ended(states, slots)


def row_of(observations: Any, index: int) -> Any:
    """A copy of one slot's observation."""
    if isinstance(observations, dict):
        return {key: rows[index].copy() for key, rows in observations.items()}
    return observations[index].copy()


class FlatObserver(SlotObserver):
    """The vectors of docs/observations.md, for one edition and player count."""

    layout: ObservationLayout

    def __init__(self, sampler: GameSampler, count: int, extended: bool, with_mask: bool) -> None:
        if not sampler.is_fixed:
            raise InputError(
                "flat observations and action numbers differ between editions and player counts; "
                'to draw among several, use observation="graph"'
            )
        self._edition, self._players = sampler.editions[0], sampler.player_counts[0]
        self._count, self._with_mask = count, with_mask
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
        vectors = spaces.Box(0, highest_values(self.layout), dtype=np.float32)
        if self._with_mask:
            return spaces.Dict(observation=vectors, action_mask=mask_space(self.action_count))
        return vectors

    def state_space(self) -> spaces.Space[Any]:
        return spaces.Box(0, np.tile(highest_values(self.layout), self._players), dtype=np.float32)

    def allocate(self) -> None:
        self._vectors = np.empty((self._count, self.layout.size), np.float32)
        self.masks = self.number_masks = np.empty((self._count, self.action_count), bool)

    def write(
        self, states: np.ndarray, slots: np.ndarray, kind: GameKind, rows: Any, seats: np.ndarray
    ) -> None:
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

    def seen_by(self, states: np.ndarray, slots: np.ndarray, groups: Groups, seats: np.ndarray) -> Any:
        vectors = self._vectors_of(states, seats)
        if not self._with_mask:
            return vectors
        masks = self.legal(states, slots) & is_to_move(states, slots, seats)[:, None]
        return {"observation": vectors, "action_mask": masks.view(np.int8)}

    def _vectors_of(self, states: np.ndarray, seats: np.ndarray) -> np.ndarray:
        vectors = np.empty_like(self._vectors)
        self._observer.observe(states, seats, vectors)
        return vectors

    def state(self, states: np.ndarray, slots: np.ndarray, groups: Groups) -> Any:
        return np.hstack(
            [self._vectors_of(states, np.full(self._count, seat)) for seat in range(self._players)]
        )
