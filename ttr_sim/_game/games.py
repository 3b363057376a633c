"""A batch of games that step together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, OVER, STATE
from ttr_sim._editions import Edition, actions_of, checked_players, tables_of
from ttr_sim._editions import edition as find_edition
from ttr_sim._game.game import Game
from ttr_sim._game.refusals import refusal_of
from ttr_sim._game.result import Results, score, to_results
from ttr_sim._game.seeds import checked_seed, deal_seeds
from ttr_sim._support.errors import IllegalActionError, InputError, whole_number

MAX_GAMES = 262_144  # about 2 GiB


class Games:
    """Many games of one edition, with arrays in and arrays out.

    Slot `i` plays the deals numbered `i`, `i + count`, `i + 2 * count` and so on, which are those of a league
    with the same seed. Every array that comes back is new.

    >>> games = Games("usa", count=3, seed=7)
    >>> while not games.over.all():
    ...     games.step(games.action_mask().argmax(axis=1))
    >>> games.results().scores.shape
    (3, 2)
    """

    def __init__(
        self, edition: str | Edition = "usa", *, count: int = 1024, players: int = 2, seed: int | None = None
    ) -> None:
        self._edition = find_edition(edition)
        self._players = checked_players(self._edition, players)
        self._seed = checked_seed(seed)
        self._states = np.empty(whole_number(count, "count", 1, MAX_GAMES), STATE)
        self._deals = np.arange(count, dtype=np.int64) - count
        self.reset()

    @property
    def edition(self) -> Edition:
        """The rules and the board."""
        return self._edition

    @property
    def players(self) -> int:
        """How many seats each game has."""
        return self._players

    @property
    def seat(self) -> np.ndarray:
        """Whose decision it is in each game; shape (games,)."""
        return self._states["seat"].astype(np.int64)

    @property
    def over(self) -> np.ndarray:
        """Which games have ended; shape (games,)."""
        return self._states["phase"] == OVER

    def action_mask(self) -> np.ndarray:
        """True where an action is legal; shape (games, actions). A finished game's row is all False."""
        masks = np.zeros((len(self), self._edition.action_count), bool)
        calls.mark_legal(self._states, tables_of(self._edition), masks)
        return masks

    def step(self, actions: ArrayLike) -> None:
        """Play one action number in each game. The entries of finished games are ignored.

        Raises:
            IllegalActionError: Naming the first game with an illegal action. No game is changed.
        """
        given = self._one_each(actions, "iu", "step takes one whole number", IllegalActionError)
        faulty = calls.step_all(self._states, tables_of(self._edition), given.astype(np.int64))
        if faulty != NONE:
            try:
                number = actions_of(self._edition).number(given[faulty])
            except IllegalActionError as error:
                raise IllegalActionError(f"game {faulty}: {error}") from None
            raise refusal_of(self._states[faulty], self._edition, number).error(f"game {faulty}: ")

    def reset(self, which: ArrayLike | None = None) -> None:
        """Give all slots their next deal, or those where the bool array `which` is True."""
        if which is None:
            slots = np.arange(len(self))
        else:
            slots = np.flatnonzero(self._one_each(which, "b", "reset takes one bool", InputError))
        self._deals[slots] += len(self)
        for start in range(0, len(slots), calls.SLICE):
            part = slots[start : start + calls.SLICE]
            seeds = deal_seeds(self._seed, self._deals[part])
            calls.deal_games(self._states, tables_of(self._edition), self._players, part, seeds)

    def results(self) -> Results:
        """Every game's score as if it ended now."""
        return to_results(score(self._states, self._edition), self._edition, self._players)

    def _one_each(self, values: ArrayLike, kinds: str, wanted: str, error: type[InputError]) -> np.ndarray:
        try:
            array = np.asarray(values)
        except ValueError:  # ragged
            array = np.asarray(values, dtype=object)
        if array.shape != (len(self),) or array.dtype.kind not in kinds:
            raise error(
                f"{wanted} for each of the {len(self)} games, not {array.dtype} of shape {array.shape}"
            )
        return array

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: int) -> Game:
        """A copy of one game."""
        return Game._copy_of(self._states, range(len(self))[index], self._edition)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {
            "_states": list(map(self.__getitem__, range(len(self)))),
            "_deals": self._deals.copy(),
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored, _states=np.empty(len(stored["_states"]), STATE))
        for index, game in enumerate(stored["_states"]):
            calls.copy_game(game._states, 0, self._states, index)

    def __repr__(self) -> str:
        return f"<{len(self)} Games of {self._edition.name}, {self._players} players, {self.over.sum()} over>"
