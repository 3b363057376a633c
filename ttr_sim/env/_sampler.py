"""The edition and the player count of each game: always the same, or drawn from the game's seed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ttr_sim._editions import BoardSource, Edition, checked_players
from ttr_sim._editions import edition as find_edition
from ttr_sim._support.errors import InputError, RuleError, shown

EditionChoice: TypeAlias = (
    str | Edition | Sequence[str | Edition] | Callable[[np.random.Generator], str | Edition]
)
NOT_LISTED = -1


class GameKind(NamedTuple):
    """What games must have in common to be stepped, or shown to a batched agent, together."""

    edition: Edition
    players: int


class GameSampler:
    """Draws an edition and a player count. It refuses at once a count that one of the editions cannot seat.

    Args:
        edition: One edition, a list of them, or a function from a NumPy generator to one.
        board, rules: Changes to each edition.
        players: One count or a list of them. None is the fewest that all the editions seat.

    Attributes:
        editions: Those listed. For a function it holds one sample, on which the other arguments are checked.
        function: The function, if one was given.
        is_fixed: Whether all games are of one kind.
    """

    def __init__(
        self,
        edition: EditionChoice,
        board: BoardSource | None = None,
        rules: Mapping[str, Any] | None = None,
        players: int | Sequence[int] | None = None,
    ) -> None:
        if not isinstance(rules, Mapping | None):
            raise RuleError(f"rules must be a dict, such as {{'trains': 30}}, not {rules!r}")
        if isinstance(board, list | tuple):
            raise InputError("board takes one board; for several, give edition=[ttr.edition(board=...), ...]")
        self._board, self._rules = board, dict(rules or {})
        self.function = edition if callable(edition) else None
        if self.function:
            self.editions: tuple[Edition, ...] = (self._call(self.function, np.random.default_rng(0)),)
        else:
            self.editions = tuple(map(self._changed, _at_least_one(edition, "edition", "['usa', 'india']")))
        self._places = {each: place for place, each in reversed(list(enumerate(self.editions)))}
        if players is None:
            players = max(each.rules["min_players"] for each in self.editions)
        counts = _at_least_one(players, "players", "[2, 3]")
        for each in self.editions:
            self.player_counts = tuple(checked_players(each, count) for count in counts)
        self.is_fixed = not self.function and len(self.editions) == len(self.player_counts) == 1

    def _changed(self, edition: Any) -> Edition:
        return find_edition(edition, self._board, **self._rules)

    def _call(self, function: Callable[[np.random.Generator], Any], rng: np.random.Generator) -> Edition:
        edition = function(rng)
        if not isinstance(edition, Edition | str):
            raise InputError(f"the edition function must return an Edition or a name, not {shown(edition)}")
        return self._changed(edition)

    def draw(self, seed: int) -> GameKind:
        """The kind of the game that has this seed, a kernel's word."""
        rng = np.random.default_rng(seed % 2**64)
        players = self.player_counts[rng.integers(len(self.player_counts))]
        if not self.function:
            return GameKind(self.editions[rng.integers(len(self.editions))], players)
        edition = self._call(self.function, rng)
        return GameKind(edition, checked_players(edition, players))

    def place_of(self, edition: Edition) -> int:
        """Where an edition first stands in the list."""
        return self._places.get(edition, NOT_LISTED)

    def as_given(self) -> tuple[Any, Any]:
        """The editions and the player counts: each is one value or a tuple, or the editions are a function."""
        editions, counts = (
            each if len(each) > 1 else each[0] for each in (self.editions, self.player_counts)
        )
        return self.function or editions, counts


def _at_least_one(given: Any, name: str, example: str) -> list[Any]:
    values = list(given) if isinstance(given, list | tuple | range) else [given]
    if not values:
        raise InputError(f"{name} must be one, or a list of at least one such as {example}, not {given!r}")
    return values
