"""`Replay` and its JSON file: a deal and the moves that followed it."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ttr_sim._editions import RULES_VERSION, actions_of
from ttr_sim._game import Game, checked_seed
from ttr_sim._runner import Table, agents_for
from ttr_sim._support.errors import IllegalActionError, InputError, suggestion, whole_number
from ttr_sim._support.files import write_whole
from ttr_sim._support.text import read_json

FORMAT = "ttr-sim replay"
VERSION = 2
READABLE_VERSIONS = (1, VERSION)  # the first lacks only `forfeit`, which is optional
MAX_MOVES = 20_000
LINE_WIDTH = 110
_KEYS = ("format", "version", "rules_version", "names", "deal", "moves", "forfeit")
CAUSES = ("error", "illegal_action", "time", "crash")


class ReplayError(InputError):
    """A replay that is damaged, or has an illegal move."""


class Replay:
    """A game that can be stored and watched. Every move is checked, and the game need not be finished.

    Args:
        start: The game before the first move, at any decision. It is copied.
        moves: Actions, as numbers or text.
        names: What to call each seat.
        forfeit: If an agent lost the game by failing: its `seat`, `cause` and `message`, as in a league's `Forfeit`.

    Raises:
        ReplayError: Naming the first illegal move and the rule that it breaks.
    """

    def __init__(
        self,
        start: Game,
        moves: Iterable[int | str] = (),
        names: Sequence[str] | None = None,
        *,
        forfeit: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(start, Game):
            raise ReplayError(f"a replay starts from a Game, not a {type(start).__name__}")
        if isinstance(moves, str | dict) or not isinstance(moves, Iterable):
            raise ReplayError("`moves` must be a list of actions, such as ['keep 1 2', 'draw deck']")
        self._start = start.copy()
        self._names = _checked_names(names, start.players)
        self._moves = tuple(_checked_moves(start.copy(), moves))
        self._forfeit = None if forfeit is None else _checked_forfeit(forfeit, start.players)

    @property
    def moves(self) -> tuple[str, ...]:
        """The actions as text."""
        return self._moves

    @property
    def names(self) -> tuple[str, ...]:
        """One name for each seat."""
        return self._names

    @property
    def forfeit(self) -> dict[str, Any] | None:
        """The `seat` that forfeited, the `cause` and the `message`; or None."""
        return self._forfeit and dict(self._forfeit)

    @classmethod
    def record(cls, game: Game, agents: Sequence[Any], seed: int = 0) -> Self:
        """Record the game that `game.play_out(agents, seed)` plays. `game` is left as it is."""
        table = Table.start(game, agents_for(game, agents), checked_seed(seed))
        playing = game.copy()
        moves = []
        while not playing.over:
            moves.append(table.ask(playing))
            playing.step(moves[-1])
        table.finish(playing)
        names = [
            given if isinstance(given, str) else _name_of(agent)
            for given, agent in zip(agents, table.agents, strict=True)
        ]
        return cls(game, moves, names)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote.

        Raises:
            ReplayError: Naming the file and what is wrong with it.
        """
        stored = read_json(Path(path).expanduser(), ReplayError)
        try:
            _check_keys(stored)
            deal = _read_deal(stored["deal"])
            return cls(deal, stored["moves"], stored.get("names"), forfeit=stored.get("forfeit"))
        except InputError as error:
            raise ReplayError(f"{path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the replay as JSON, with a move on each line."""
        write_whole(Path(path), replay_text(self))

    def save_page(self, path: str | os.PathLike[str], *, seat: int | None = None) -> None:
        """Write a self-contained HTML page. With `seat`, it holds only what that seat could see."""
        from ttr_sim._viewer.pages import replay_page  # it loads Matplotlib

        write_whole(
            Path(path), replay_page(self._start, self.moves, self.names, forfeit=self.forfeit, seat=seat)
        )

    def game_after(self, moves: int | None = None) -> Game:
        """Return a new game as it stood after so many moves, or after all of them."""
        game = self._start.copy()
        for move in self.moves[: None if moves is None else whole_number(moves, "moves", 0, len(self.moves))]:
            game.step(move)
        return game

    def __repr__(self) -> str:
        return f"<Replay of {self._start.edition.name}: {', '.join(self.names)}; {len(self.moves)} moves>"


def replay_text(replay: Replay) -> str:
    """Write a replay file's JSON."""
    deal = replay.game_after(0).position()
    values = (FORMAT, VERSION, RULES_VERSION, replay.names, deal, replay.moves, replay.forfeit)
    return (
        _laid_out({key: value for key, value in zip(_KEYS, values, strict=True) if value is not None}) + "\n"
    )


def _name_of(agent: Any) -> str:
    kind: Any = type(agent)
    return kind.__name__ if kind.__repr__ is object.__repr__ else repr(agent)


def _checked_names(names: object, players: int) -> tuple[str, ...]:
    if names is None:
        return tuple(f"Seat {seat}" for seat in range(players))
    if (
        not isinstance(names, list | tuple)
        or len(names) != players
        or not all(isinstance(n, str) for n in names)
    ):
        raise ReplayError(f"`names` must be a list of {players} texts, one for each seat")
    return tuple(names)


def _checked_forfeit(forfeit: object, players: int) -> dict[str, Any]:
    if (
        not isinstance(forfeit, Mapping)
        or set(forfeit) != {"seat", "cause", "message"}
        or type(forfeit["seat"]) is not int
        or forfeit["seat"] not in range(players)
        or forfeit["cause"] not in CAUSES
        or not isinstance(forfeit["message"], str)
    ):
        raise ReplayError(
            f"`forfeit` must hold a `seat` from 0 to {players - 1}, a `message` as text, "
            f"and a `cause`, which is one of {', '.join(CAUSES)}"
        )
    return dict(forfeit)


def _checked_moves(game: Game, moves: Iterable[int | str]) -> Iterable[str]:
    for number, move in enumerate(moves, 1):
        if number > MAX_MOVES:
            raise ReplayError(f"a replay holds at most {MAX_MOVES:,} moves")
        try:
            game.step(move)
        except IllegalActionError as error:
            raise ReplayError(f"move {number}: {error}") from None
        yield game.describe(actions_of(game.edition).number(move))


def _check_keys(stored: Any) -> None:
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ReplayError(f'this is not a replay, which is a JSON object with "format": "{FORMAT}"')
    if stored.get("version") not in READABLE_VERSIONS or stored["version"] is True:
        raise ReplayError(f"this ttr-sim reads replays of versions 1 and 2, not {stored.get('version')!r}")
    for key in stored:
        if key not in _KEYS:
            raise ReplayError(f"unknown key {key!r}{suggestion(key, _KEYS)}")
    for key in ("deal", "moves"):
        if key not in stored:
            raise ReplayError(f"`{key}` is missing")
    if stored.get("rules_version", RULES_VERSION) != RULES_VERSION:
        warnings.warn(
            f"the replay was played under version {stored['rules_version']!r} of the rules and this is "
            f"version {RULES_VERSION}, so it may show another game",
            stacklevel=3,
        )


def _read_deal(position: Any) -> Game:
    try:
        return Game.from_position(position)
    except InputError as error:
        raise ReplayError(f"the deal: {error}") from None


def _laid_out(value: Any, indent: str = "") -> str:
    """Write JSON in which whatever is short, and the deck, takes one line."""
    line = json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    is_deck = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if len(indent + line) <= LINE_WIDTH or is_deck or not isinstance(value, dict | list | tuple):
        return line
    if isinstance(value, dict):
        items = [f"{inner}{json.dumps(key)}: {_laid_out(item, inner)}" for key, item in value.items()]
    else:
        items = [inner + _laid_out(item, inner) for item in value]
    return "\n".join([line[0], ",\n".join(items), indent + line[-1]])
