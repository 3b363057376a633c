"""One game, and one seat's view of it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.kernels import KEY
from ttr_sim._core.layout import MAX_ACTIONS, NONE, OVER, STATE
from ttr_sim._editions import Edition, actions_of, checked_players, edition_to_dict, tables_of
from ttr_sim._editions import edition as find_edition
from ttr_sim._game.answers import Answers
from ttr_sim._game.briefing import briefing
from ttr_sim._game.positions.reading import read_position
from ttr_sim._game.positions.writing import write_position
from ttr_sim._game.refusals import refusal_of
from ttr_sim._game.result import Result, score, to_result
from ttr_sim._game.seeds import checked_seed, seed_from
from ttr_sim._game.summary import summarise
from ttr_sim._jit import blank_records
from ttr_sim._observations import layout_for, observe_one, scheme_name
from ttr_sim._support.errors import whole_number

if TYPE_CHECKING:
    from ttr_sim._game.games import Games

_FIRST = np.zeros(1, np.int64)


@lru_cache(maxsize=64)
def _digest(edition: Edition, board_name: str) -> bytes:
    return hashlib.sha256(json.dumps(edition_to_dict(edition)).encode()).digest()[:16]


class _GameOrView:
    """What a game and a view of it both offer."""

    _states: np.ndarray  # one STATE record
    _edition: Edition

    @property
    def edition(self) -> Edition:
        """The rules and the board."""
        return self._edition

    @property
    def players(self) -> int:
        """How many seats there are."""
        return int(self._states["players"][0])

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return bool(self._states["phase"][0] == OVER)

    @property
    def _may_move(self) -> bool:
        return True

    def legal_actions(self) -> list[int]:
        """Return the legal actions in ascending order. There are none once the game is over."""
        if not self._may_move:
            return []
        actions = np.empty(MAX_ACTIONS, np.int64)
        return actions[: calls.legal_actions(self._states, tables_of(self._edition), actions)].tolist()

    def action_mask(self) -> np.ndarray:
        """Return a new bool array with an entry for each action, True where it is legal."""
        masks = np.zeros((1, self._edition.action_count), bool)
        if self._may_move:
            calls.mark_legal(self._states, tables_of(self._edition), masks)
        return masks[0]

    def describe(self, action: int) -> str:
        """Return an action's text, such as "claim Denver-Omaha pink"."""
        return self._edition.describe(action)

    def parse(self, text: str) -> int:
        """Return an action's number."""
        return self._edition.parse(text)

    def _key(self, viewer: int) -> bytes:
        keys = np.empty(1, KEY)
        size = calls.key_first(self._states, tables_of(self._edition), viewer, keys)
        return _digest(self._edition, self._edition.board.name) + keys["numbers"][0, :size].tobytes()

    def _repr_svg_(self: Any) -> str:
        from ttr_sim.render import svg

        return svg(self)


class Game(_GameOrView):
    """A game of Ticket to Ride, played one decision at a time.

    Args:
        edition: A name such as "usa" or "europe", or an `Edition`.
        players: How many seats. Seat 0 starts.
        seed: Decides every shuffle. None takes a fresh seed.

    >>> game = Game("usa", players=2, seed=7)
    >>> [game.describe(action) for action in game.legal_actions()]
    ['keep 1 2', 'keep 1 3', 'keep 2 3', 'keep 1 2 3']
    >>> game.step("keep 1 3")
    >>> game.seat
    1
    """

    def __init__(self, edition: str | Edition = "usa", players: int = 2, seed: int | None = None) -> None:
        self._edition = find_edition(edition)
        players = checked_players(self._edition, players)
        seeds = np.array([checked_seed(seed)], np.int64)
        self._states = blank_records(STATE, 1)
        calls.deal_games(self._states, tables_of(self._edition), players, _FIRST, seeds)

    @classmethod
    def _around(cls, states: np.ndarray, edition: Edition) -> Self:
        """Return a game that plays in this array of one record."""
        game = cls.__new__(cls)
        game._states, game._edition = states, edition
        return game

    @classmethod
    def _copy_of(cls, states: np.ndarray, index: int, edition: Edition) -> Self:
        copy = blank_records(STATE, 1)
        calls.copy_game(states, index, copy, 0)
        return cls._around(copy, edition)

    @classmethod
    def from_position(cls, position: Mapping[str, Any], seed: int = 0) -> Self:
        """Return the game in a position, a view's position or a sketch. `seed` deals whatever that leaves open.

        Raises:
            PositionError, RuleError, BoardError: Naming what is wrong with it.
        """
        states, edition, _ = read_position(position, checked_seed(seed))
        return cls._around(states, edition)

    @property
    def seat(self) -> int:
        """Whose decision it is. Once the game is over, who moved last."""
        return int(self._states["seat"][0])

    def step(self, action: int | str) -> None:
        """Play an action, given as its number or its text.

        Raises:
            IllegalActionError: Saying which rule stands in the way. The game is unchanged.
        """
        number = actions_of(self._edition).number(action)
        if not calls.step_first(self._states, tables_of(self._edition), number):
            raise refusal_of(self._states[0], self._edition, number).error()

    def copy(self) -> Self:
        """Return an independent game with the same future."""
        return self._copy_of(self._states, 0, self._edition)

    def view(self, seat: int) -> "View":
        """Return a snapshot of what one seat may know."""
        return View(self._states, 0, self._edition, whole_number(seat, "seat", 0, self.players - 1))

    def position(self) -> dict[str, Any]:
        """Return the whole game as a JSON-ready dict, which `from_position` takes back."""
        return write_position(self._states[0], self._edition)

    def key(self) -> bytes:
        """Return bytes that are equal exactly when the positions are, within one release."""
        return self._key(NONE)

    def result(self) -> Result:
        """Return the score as if the game ended now."""
        return to_result(score(self._states, self._edition)[0], self._edition, self.players)

    def play_out(self, agents: Sequence[Any], seed: int = 0) -> Result:
        """Return the result of a copy played to the end by one agent or spec for each seat.

        `seed` decides the agents' random choices; the cards come as this game has them.
        """
        from ttr_sim._runner import play_out

        return play_out(self.copy(), agents, checked_seed(seed))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_position, (self.position(),)  # positions are versioned; the record is not

    def __repr__(self) -> str:
        status = "over" if self.over else f"seat {self.seat} to move"
        turn = self._states["turn"][0]
        return f"<Game of {self._edition.name}, {self.players} players, turn {turn}, {status}>"

    def __str__(self) -> str:
        return summarise(self.position(), self.result() if self.over else None)


class View(_GameOrView, Answers):
    """What one seat may know, at one moment. It holds nothing else. Get one from `Game.view`.

    It has legal actions only if its seat is to move.
    """

    def __init__(self, states: np.ndarray, index: int, edition: Edition, seat: int) -> None:
        self._edition, self._seat = edition, seat
        self._states = blank_records(STATE, 1)
        calls.copy_as_seen(states, index, seat, self._states)

    @property
    def seat(self) -> int:
        """Whose view this is."""
        return self._seat

    @property
    def _may_move(self) -> bool:
        return bool(self._states["seat"][0] == self._seat)

    def position(self) -> dict[str, Any]:
        """Return the game's position, with counts in place of what this seat cannot see."""
        return write_position(self._states[0], self._edition, self._seat)

    def observation(self, *, extended: bool = False) -> np.ndarray:
        """Return what the environments show this seat: a new float32 vector, laid out as in docs/observations.md."""
        return observe_one(
            layout_for(self._edition, self.players, scheme_name(extended)), self._states, self._seat
        )

    def graph(self) -> dict[str, np.ndarray]:
        """Describe this view as arrays with the same features on every board, as in docs/graph.md."""
        graph = graphs_for(self._states, self._edition, np.array([self._seat], np.int64))
        return {key: array[0] for key, array in graph.items()}

    def sample(self, rng: np.random.Generator) -> Game:
        """Return a whole game that agrees with this view, with hidden cards and tickets dealt at random."""
        states = blank_records(STATE, 1)
        calls.copy_and_deal_hidden(
            self._states, tables_of(self._edition), self._seat, np.array([seed_from(rng)]), states
        )
        return Game._around(states, self._edition)

    def sample_many(self, rng: np.random.Generator, count: int) -> "Games":
        """Sample so many games like those of `sample`, as a batch."""
        from ttr_sim._game.games import sampled_games

        def deal(seeds: np.ndarray, into: np.ndarray) -> None:
            calls.copy_and_deal_hidden(self._states, tables_of(self._edition), self._seat, seeds, into)

        return sampled_games(self, rng, count, deal)

    def key(self) -> bytes:
        """Return bytes that are equal exactly when the views' positions are, within one release."""
        return self._key(self._seat)

    def text(self) -> str:
        """Describe all that the seat knows and may do, in words that are enough to play from."""
        return briefing(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return view_of, (self.position(),)

    def __repr__(self) -> str:
        return f"<View of {self._edition.name} from seat {self._seat}, turn {self._states['turn'][0]}>"

    def __str__(self) -> str:
        return summarise(self.position(), None)


def graphs_for(
    states: np.ndarray, edition: Edition, viewers: np.ndarray, hidden: bool = False
) -> dict[str, np.ndarray]:
    """Write some games' graphs. They hold the planner's plan, so their code stands above this package."""
    from ttr_sim.agents._internal import graph_of

    return graph_of(states, edition, viewers, hidden)


def view_of(position: Mapping[str, Any]) -> View:
    """Return the view that a position shows, or the mover's if it shows the whole game."""
    states, edition, viewer = read_position(position, 0)
    return View(states, 0, edition, int(states["seat"][0]) if viewer is None else viewer)


class _HoldsStates(Protocol):
    _states: np.ndarray


def states_of(game: _HoldsStates) -> np.ndarray:
    """Return the array of the `STATE` records that it lives in."""
    return game._states


game_in = Game._around
copy_of = Game._copy_of
