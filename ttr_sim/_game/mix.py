"""Drawing an edition and a number of players for each game."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ttr_sim._editions import Edition, checked_players
from ttr_sim._editions import edition as find_edition
from ttr_sim._support.errors import InputError, RuleError, shown

SAMPLES = 8  # draws that stand for a function


class Mix:
    """The editions and player counts that games are drawn from, each evenly. Name one twice to double its share.

    Args:
        edition: What `ttr_sim.edition` takes; a list of such; or a function from a NumPy generator to one, or to a
            pair of one and its number of players.
        players: A count, or a list of counts that every edition seats.

    Attributes:
        editions: Those that were listed, or for a function its first few draws from a fixed seed.
    """

    def __init__(self, edition: Any, players: int | Sequence[int] = 2) -> None:
        self.function: Callable[[np.random.Generator], Any] | None = edition if callable(edition) else None
        self.players = _listed(players, "players", "count, such as [2, 3]")
        if self.function:
            rng = np.random.default_rng(0)
            self.editions = [self.draw(rng)[0] for _ in range(SAMPLES)]
        else:
            listed = _listed(edition, "edition", 'board, such as ["usa", "india"]')
            self.editions = [self._seating(each, self.players) for each in listed]
        self.players = [int(count) for count in self.players]

    @property
    def is_fixed(self) -> bool:
        """Whether every game has the same edition and number of players."""
        return not self.function and len({*self.editions}) == len({*self.players}) == 1

    def draw(self, rng: np.random.Generator) -> tuple[Edition, int]:
        """Draw one game's edition and its number of players."""
        players = self.players[rng.integers(len(self.players))]
        if not self.function:
            return self.editions[rng.integers(len(self.editions))], players
        drawn = self.function(rng)
        if isinstance(drawn, tuple) and len(drawn) == 2:
            return self._seating(drawn[0], drawn[1:]), int(drawn[1])
        if not isinstance(drawn, Edition | str):
            raise InputError(
                f"a function for `edition` must return an edition or its name, or a pair of one and its "
                f"number of players, not {shown(drawn)}"
            )
        return self._seating(drawn, self.players), int(players)

    @staticmethod
    def _seating(given: Any, counts: Sequence[Any]) -> Edition:
        edition = find_edition(given)
        for count in counts:
            try:
                checked_players(edition, count)
            except RuleError as error:
                if edition.board.name == edition.name:
                    raise
                raise RuleError(f"on the board {edition.board.name!r}, {error}") from None
        return edition


def _listed(given: Any, name: str, wanted: str) -> list[Any]:
    items = list(given) if isinstance(given, list | tuple | range | np.ndarray) else [given]
    if not items:
        raise InputError(f"the list for `{name}` is empty; give at least one {wanted}")
    return items
