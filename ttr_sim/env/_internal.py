"""What this package offers its neighbours, beyond its public names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim.env import _arena
from ttr_sim.env._flat import FlatObserver
from ttr_sim.env._sampler import GameSampler


class Arena(_arena.Arena):
    """An arena of one edition with flat observations, as the stepwise trainer uses it."""

    def __init__(
        self, edition: Edition, count: int, rivals: Sequence[Sequence[Any]], extended: bool, **more: Any
    ) -> None:
        self.edition = edition
        sampler = GameSampler(edition, players=len(rivals) + 1)
        super().__init__(sampler, FlatObserver(sampler, count, extended, False), count, rivals, **more)
        self.layout = self.observer.layout

    @property
    def observations(self) -> np.ndarray:
        return self.observer.observations

    @property
    def masks(self) -> np.ndarray:
        return self.observer.masks

    def next_seats_observations(self) -> np.ndarray:
        """In each slot, what the seat after the one shown would see. It holds that seat's secrets."""
        return self.seen_by((self.slots["seat"] + 1) % self.max_players)
