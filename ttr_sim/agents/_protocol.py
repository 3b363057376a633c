"""What an agent is."""

from abc import ABC, abstractmethod

import numpy as np

from ttr_sim._game import View


class Agent(ABC):
    """A player. Subclassing is optional: any object with `act` will do, and `reset` may be left out.

    If it has a method `finish(view, result)`, that is called when a game ends, unless by a forfeit.
    """

    def reset(self) -> None:  # noqa: B027
        """Called before each game."""

    @abstractmethod
    def act(self, view: View, rng: np.random.Generator) -> int | str:
        """Return one of `view.legal_actions()`, or its text. Take all randomness from `rng`."""
