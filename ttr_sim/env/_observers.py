"""What an environment shows its agent. `_flat.py` and `_graph.py` have the two kinds of observation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ttr_sim._core.layout import OVER
from ttr_sim._observations import ObservationLayout
from ttr_sim.env._sampler import GameKind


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
        """Return a new space of one slot's observations."""

    @abstractmethod
    def state_space(self) -> spaces.Space[Any]:
        """Return a new space of one slot's `state`."""

    @abstractmethod
    def use_kinds(self, kinds: Sequence[GameKind]) -> None:
        """Note which kind of game each slot now plays."""

    @abstractmethod
    def allocate(self) -> None:
        """Start on new arrays, and leave the present ones to whoever was handed them."""

    @abstractmethod
    def write(self, states: np.ndarray, slots: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> None:
        """Observe some consecutive slots. `seats` has an entry for every slot, and NONE leaves a slot alone."""

    @abstractmethod
    def legal(self, states: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Return what `masks` held before it was handed out, as a new array."""

    @abstractmethod
    def read_action(self, action: Any) -> int:
        """Return a single environment's action as an int. It raises for one outside the action space."""

    @abstractmethod
    def action_numbers(self, actions: np.ndarray) -> np.ndarray:
        """Return the game's number for each slot's action, or NONE if it has none."""

    @abstractmethod
    def seen_by(self, states: np.ndarray, slots: np.ndarray, seats: np.ndarray) -> Any:
        """Return new observations, for any seat of each slot.

        A mask among them is all 0 unless that seat is to move.
        """

    @abstractmethod
    def state(self, states: np.ndarray, slots: np.ndarray) -> Any:
        """Return what a central critic sees, as new arrays."""


def mask_space(count: int) -> spaces.Box:
    return spaces.Box(0, 1, (count,), np.int8)


def has_ended(states: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Find which games are over or forfeited."""
    return slots["illegal"] | (states["phase"] == OVER)


def row_of(observations: Any, index: int) -> Any:
    """Return a copy of one slot's observation."""
    if isinstance(observations, dict):
        return {key: rows[index].copy() for key, rows in observations.items()}
    return observations[index].copy()
