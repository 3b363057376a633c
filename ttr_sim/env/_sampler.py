"""The edition and the player count of each game: always the same, or drawn from the game's seed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ttr_sim._editions import BoardSource, Edition
from ttr_sim._editions import edition as find_edition
from ttr_sim._game import Mix
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import InputError, RuleError

EditionChoice: TypeAlias = str | Edition | Sequence[str | Edition] | Callable[[np.random.Generator], Any]
FEWEST_SEATS = 2
NOT_LISTED = -1


class GameKind(NamedTuple):
    """What games must have in common to be stepped, or shown to a batched agent, together."""

    edition: Edition
    players: int


class GameSampler:
    """The `Mix` that an environment's arguments ask for.

    Args:
        board, rules: Changes to each edition.
        players: One count or a list of them. None is the fewest that all the listed editions seat.

    Attributes:
        editions: Those listed, or a few that the function drew, on which the other arguments are checked.
        player_counts: Every count that a game may have.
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
        self.function: Any = edition if callable(edition) else None
        self._draws_players = False
        if self.function:
            self._mix = Mix(self._call_function, FEWEST_SEATS if players is None else players)
        else:
            given = edition if isinstance(edition, list | tuple | np.ndarray) else [edition]
            listed = [self._changed(each) for each in given]
            fewest = max((each.rules["min_players"] for each in listed), default=FEWEST_SEATS)
            self._mix = Mix(listed, fewest if players is None else players)
        self.editions = tuple(self._mix.editions)
        counts = range(FEWEST_SEATS, MAX_SEATS + 1) if self._draws_players else self._mix.players
        self.player_counts = tuple(counts)
        self.is_fixed = self._mix.is_fixed
        self._places = {each: place for place, each in reversed(list(enumerate(self.editions)))}

    def _changed(self, edition: Any) -> Edition:
        return find_edition(edition, self._board, **self._rules)

    def _call_function(self, rng: np.random.Generator) -> Any:
        drawn = self.function(rng)
        if isinstance(drawn, tuple) and len(drawn) == 2:
            self._draws_players = True
            return self._changed(drawn[0]), drawn[1]
        return self._changed(drawn) if isinstance(drawn, Edition | str) else drawn  # which the mix refuses

    def draw(self, seed: int) -> GameKind:
        """Return the kind of the game that has this seed, a kernel's word."""
        kind = GameKind(*self._mix.draw(np.random.default_rng(seed % 2**64)))
        if kind.players not in self.player_counts:
            raise InputError(
                f"the function for `edition` gave {kind.players} players, where its first draws gave no count; "
                "have it always return a pair of an edition and a count, or never"
            )
        return kind

    def place_of(self, edition: Edition) -> int:
        """Find where an edition first stands in the list."""
        return NOT_LISTED if self.function else self._places[edition]

    @property
    def edition(self) -> Any:
        """The one edition, a tuple of several, or the function."""
        return self.function or _one_or_all(self.editions)

    @property
    def players(self) -> Any:
        """The one player count, or a tuple of several."""
        return _one_or_all(self.player_counts)


def _one_or_all(values: tuple[Any, ...]) -> Any:
    return values if len(set(values)) > 1 else values[0]
