"""A batch of games that step together."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, OVER, STATE
from ttr_sim._editions import Edition, actions_of, checked_players, tables_of
from ttr_sim._editions import edition as find_edition
from ttr_sim._game.game import Game, graphs_for
from ttr_sim._game.refusals import refusal_of
from ttr_sim._game.result import Results, score, to_results
from ttr_sim._game.seeds import checked_seed, deal_seeds, seeds_from
from ttr_sim._observations import layout_for, observe_movers, scheme_name
from ttr_sim._support.errors import IllegalActionError, InputError, shown, whole_number

MAX_GAMES = 262_144  # about 2 GiB
WORLDS_A_CALL = 1024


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
        self._stride = len(self._states)
        self.reset()

    @classmethod
    def _around(cls, states: np.ndarray, edition: Edition, players: int) -> Self:
        """Return a batch that plays in these records. If it is reset, it deals as one with the seed 0 does."""
        games = cls.__new__(cls)
        vars(games).update(_edition=edition, _players=players, _seed=0, _states=states)
        games._stride = len(states)
        games._deals = np.arange(len(states), dtype=np.int64) - len(states)
        return games

    @classmethod
    def from_games(cls, games: Iterable[Game]) -> Self:
        """Return a batch of copies of some games, which must have one edition and one number of players."""
        given = list(games) if isinstance(games, Iterable) else []
        if not given or not all(isinstance(game, Game) for game in given):
            raise InputError(f"from_games takes a list of at least one Game, not {shown(games)}")
        states = np.empty(whole_number(len(given), "the number of games", 1, MAX_GAMES), STATE)
        for index, game in enumerate(given):
            _require_alike(given[0], game, f"game {index}")
            calls.copy_game(game._states, 0, states, index)
        return cls._around(states, given[0].edition, given[0].players)

    @classmethod
    def concatenate(cls, batches: Iterable["Games"]) -> Self:
        """Join copies of some batches, which must have one edition and one number of players."""
        given = list(batches) if isinstance(batches, Iterable) and not isinstance(batches, Games) else []
        if not given or not all(isinstance(batch, Games) for batch in given):
            raise InputError(f"concatenate takes a list of at least one Games, not {shown(batches)}")
        states = np.empty(whole_number(sum(map(len, given)), "the number of games", 0, MAX_GAMES), STATE)
        start = 0
        for index, batch in enumerate(given):
            _require_alike(given[0], batch, f"batch {index}")
            calls.copy_games(batch._states, np.arange(len(batch)), states[start : start + len(batch)])
            start += len(batch)
        return cls._around(states, given[0].edition, given[0].players)

    def copy(self) -> Self:
        """Return an independent batch with the same future."""
        return self[:]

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
        """Return True where an action is legal; shape (games, actions). A finished game's row is all False."""
        masks = np.zeros((len(self), self._edition.action_count), bool)
        calls.mark_legal(self._states, tables_of(self._edition), masks)
        return masks

    def observations(self, *, seat: ArrayLike | None = None, extended: bool = False) -> np.ndarray:
        """Return what a seat sees in each game, as `View.observation` gives it; shape (games, size).

        `seat` is one seat, or an array with one for each game. Without it, it is the seat to move.
        """
        layout = layout_for(self._edition, self._players, scheme_name(extended))
        return observe_movers(layout, self._states, seats=self._viewers(seat))

    def graph(self, *, seat: ArrayLike | None = None, hidden: bool = False) -> dict[str, np.ndarray]:
        """Describe what a seat sees in each game, with the same features on every board, as in docs/graph.md.

        Args:
            seat: As for `observations`. A seat that is not to move has no actions.
            hidden: Also show every rival's cards, tickets and plan. It is for a critic, and no player may use it.
        """
        return graphs_for(self._states, self._edition, self._viewers(seat), bool(hidden))

    def _viewers(self, seat: ArrayLike | None) -> np.ndarray:
        if seat is None:
            return self.seat
        given = seat if isinstance(seat, list | tuple) or np.ndim(seat) else np.full(len(self), seat)
        seats = self._one_each(given, "iu", "`seat` takes a whole number, or one", InputError)
        for extreme in (seats.min(initial=0), seats.max(initial=0)):
            whole_number(int(extreme), "seat", 0, self._players - 1)
        return seats.astype(np.int64)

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
        self._deals[slots] += self._stride
        for start in range(0, len(slots), calls.SLICE):
            part = slots[start : start + calls.SLICE]
            seeds = deal_seeds(self._seed, self._deals[part])
            calls.deal_games(self._states, tables_of(self._edition), self._players, part, seeds)

    def results(self) -> Results:
        """Return every game's score as if it ended now."""
        return to_results(score(self._states, self._edition), self._edition, self._players)

    def play_out(self, agents: Sequence[Any], seed: int | ArrayLike = 0) -> Results:
        """Return the results of copies played to the end by one agent or spec for each seat.

        With a seed for each game, row `i` is `self[i].play_out(agents, seed[i])`. One seed gives each its own.
        """
        from ttr_sim._runner import play_all

        if np.ndim(seed) == 0:
            keys = deal_seeds(checked_seed(np.asarray(seed, object).item()), np.arange(len(self)))
        else:
            given = self._one_each(
                np.asarray(seed, object), "O", "play_out takes one seed, or one", InputError
            )
            keys = np.array([checked_seed(each) for each in given], np.int64)
        return to_results(play_all(self, agents, keys), self._edition, self._players)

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

    @overload
    def __getitem__(self, index: int) -> Game: ...

    @overload
    def __getitem__(self, index: slice | ArrayLike) -> Self: ...

    def __getitem__(self, index: Any) -> Game | Self:
        """Return a copy of one game; or for a slice, a list of numbers or an array of bools, a batch of copies."""
        if not isinstance(index, slice) and np.ndim(index) == 0:
            return Game._copy_of(self._states, range(len(self))[index], self._edition)
        chosen = self._slots(index)
        games = self._around(np.empty(len(chosen), STATE), self._edition, self._players)
        calls.copy_games(self._states, chosen, games._states)
        games._seed, games._stride, games._deals = self._seed, self._stride, self._deals[chosen]
        return games

    def __setitem__(self, index: Any, games: "Game | Games") -> None:
        """Put copies of some games in the slots that `index` chooses. One `Game` goes into all of them."""
        if not isinstance(games, Game | Games):
            raise InputError(f"a batch's slots take a Game or a Games, not {shown(games)}")
        _require_alike(self, games, "what was given")
        slots = self._slots(index)
        if isinstance(games, Games) and len(games) != len(slots):
            raise InputError(f"{len(slots)} slots were chosen, but {len(games)} games were given")
        sources = games._states if isinstance(games, Game) else games.copy()._states  # it may be this batch
        for place, slot in enumerate(slots.tolist()):
            calls.copy_game(sources, place % len(sources), self._states, slot)

    def _slots(self, index: Any) -> np.ndarray:
        chosen = np.ascontiguousarray(np.arange(len(self))[index])
        if chosen.ndim != 1 or len(chosen) > MAX_GAMES:
            raise InputError(
                f"choose at most {MAX_GAMES:,} games by a flat list, not by one of shape {chosen.shape}"
            )
        return chosen

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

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


def _require_alike(first: Game | Games, other: Game | Games, name: str) -> None:
    is_same = other.edition is first.edition or other.edition == first.edition
    if not is_same or other.players != first.players:
        raise InputError(
            f"a batch has one edition and one number of players, here {first.edition!r} and {first.players}, "
            f"but {name} has {other.edition!r} and {other.players}"
        )


def sampled_games(
    view: Any, rng: np.random.Generator, count: int, deal: Callable[[np.ndarray, np.ndarray], None]
) -> Games:
    """Return a batch of worlds for a view. `deal` fills some records, given a seed for each."""
    seeds = seeds_from(rng, whole_number(count, "count", 1, MAX_GAMES))
    states = np.empty(len(seeds), STATE)
    for start in range(0, len(seeds), WORLDS_A_CALL):
        deal(seeds[start : start + WORLDS_A_CALL], states[start : start + WORLDS_A_CALL])
    return Games._around(states, view.edition, view.players)


games_in = Games._around
