"""An edition: a board and a set of rules, checked against each other."""

import os
from collections.abc import Mapping
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np

from ttr_sim._core.kernels import BONUSES, Bonus
from ttr_sim._core.layout import CLAIM, FIRST_CLAIM
from ttr_sim._editions.actions import ActionTable, identity
from ttr_sim._editions.files import (
    EDITION_FILE,
    EditionFile,
    line_naming,
    read_edition_file,
    shipped_file,
    write_edition_file,
)
from ttr_sim._editions.rules import EDITIONS, apply_house_rules, printed_rules
from ttr_sim._editions.tables import build_tables
from ttr_sim._support.errors import BoardError, IllegalActionError, RuleError
from ttr_sim.boards import Board, Route, load_board
from ttr_sim.boards._internal import SHIPPED, TABLE_SUFFIXES, holds_routes

BoardSource = Board | str | os.PathLike[str]


class Edition:
    """A board with its rules: immutable, hashable and picklable. Make one with `ttr_sim.edition`.

    Attributes:
        name: The printed edition whose rules it starts from.
        board: Its `Board`.
        rules: A read-only mapping of every rule to its value.
        action_count: How many action numbers there are.
    """

    name: str
    board: Board
    rules: Mapping[str, Any]
    action_count: int
    _hash: int
    _actions: ActionTable
    _tables: np.ndarray  # one RULES record

    def __init__(self, name: str, board: Board, rules: Mapping[str, Any]) -> None:
        rules = MappingProxyType(apply_house_rules(name, rules))
        vars(self).update(name=name, board=board, rules=rules, _hash=hash((name, board, *rules.values())))
        _check_board(self)
        checked_players(self, rules["min_players"])
        actions = ActionTable(board, rules, opening_offer(self))
        tables = build_tables(board, rules, actions, long_ticket_count(self) > 0, bonuses_of(self))
        vars(self).update(action_count=len(actions.actions), _actions=actions, _tables=tables)

    def describe(self, action: int) -> str:
        """Return an action's text."""
        return self._actions.actions[self._actions.number(action)].text

    def parse(self, text: str) -> int:
        """Return an action's number.

        Case, accents, spacing, a final full stop and the order of a route's cities do not matter, and "wild" means
        locomotive.
        """
        return self._actions.parse(text)

    def action_for(self, route: Route) -> int:
        """Return the action that claims one of `board.routes`. Identical twins share it."""
        number = self._actions.route_numbers.get(identity(route)) if isinstance(route, Route) else None
        if number is None:
            raise BoardError(f"{route!r} is not one of this edition's board.routes")
        return FIRST_CLAIM + number

    def route_for(self, action: int | str) -> Route:
        """Return the route that a `claim` action takes."""
        meaning = self._actions.actions[self._actions.number(action)]
        if meaning.kind != CLAIM:
            raise IllegalActionError(f"{meaning.text!r} claims no route")
        return self._actions.routes[meaning.subject]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the board, and the rules as edition.toml, into a folder. `ttr_sim.edition` reads both back."""
        self.board.save(folder)
        write_edition_file(
            Path(folder).expanduser() / EDITION_FILE, EditionFile(self.name, ".", house_rules(self))
        )

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("an Edition is immutable; make another with ttr_sim.edition(...)")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Edition):
            return NotImplemented
        return (self.name, self.board, self.rules) == (other.name, other.board, other.rules)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return edition_from_dict, (edition_to_dict(self),)

    def __deepcopy__(self, memo: object) -> "Edition":
        return self

    def __repr__(self) -> str:
        board = {} if self.board == printed_board(self.name) else {"board": self.board}
        return (
            f"edition({self.name!r}{''.join(f', {k}={v!r}' for k, v in (board | house_rules(self)).items())})"
        )


EditionSource = Edition | str | os.PathLike[str]


def actions_of(edition: Edition) -> ActionTable:
    return edition._actions


def tables_of(edition: Edition) -> np.ndarray:
    """Return an array of the one `RULES` record that kernels read."""
    return edition._tables


def long_offer(edition: Edition) -> int:
    """Find how many long tickets each seat is dealt."""
    return edition.rules["long_tickets_dealt"] if long_ticket_count(edition) else 0


def opening_offer(edition: Edition) -> int:
    return edition.rules["opening_tickets"] + long_offer(edition)


def is_race_edition(edition: Edition) -> bool:
    return bool(edition.rules["ticket_target"])


def long_ticket_count(edition: Edition) -> int:
    """Find how many tickets are dealt as long ones (ruling 38)."""
    kept_apart = edition.rules["long_tickets"] and not is_race_edition(edition)
    return sum(ticket.long for ticket in edition.board.tickets) if kept_apart else 0


@lru_cache(maxsize=64)
def bonuses_of(edition: Edition) -> tuple[Bonus, ...]:
    """Return the end bonuses that these rules pay."""
    rules = edition.rules
    paid = () if is_race_edition(edition) else BONUSES
    return tuple(each for each in paid if rules[each.rule] and rules[each.needs or each.rule])


def mechanisms_of(edition: Edition) -> tuple[str, ...]:
    """Return what bots and observations must heed here beyond the base game: "destinations", and bonuses by name."""
    several = bool(edition.board.countries) or any(ticket.others for ticket in edition.board.tickets)
    return (*["destinations"] * several, *(bonus.name for bonus in bonuses_of(edition) if bonus.own))


def printed_board(name: str) -> Board:
    return load_board(shipped_file(name).board or name)


def house_rules(edition: Edition) -> dict[str, Any]:
    printed = printed_rules(edition.name)
    return {key: value for key, value in edition.rules.items() if value != printed[key]}


def _check_board(edition: Edition) -> None:
    for route in edition.board.routes:
        if route.color != "gray" and route.color not in edition.rules["colors"]:
            raise RuleError(
                f"route {route.a}-{route.b} is {route.color}, but these {edition.name} rules have no "
                f"{route.color} cards; recolour the route or add the colour to the rule `colors`"
            )
    for bonus in bonuses_of(edition):
        if bonus.column and not any(getattr(city, bonus.column) for city in edition.board.places):
            raise RuleError(
                f"{bonus.rule} is {edition.rules[bonus.rule]}, but no city of the board {edition.board.name!r} has "
                f"the column `{bonus.column}` filled in; fill it in its cities file, or set {bonus.rule}=0"
            )
    most = len(edition.board.tickets) + edition.rules["coast_to_coast"]
    if edition.board.tickets and edition.rules["ticket_target"] > most:
        raise RuleError(
            f"ticket_target is {edition.rules['ticket_target']}, but this board allows at most {most}"
        )


def checked_players(edition: Edition, players: object) -> int:
    """Return the player count, if the rules seat so many and there are cards and tickets for them."""
    rules = edition.rules
    long = long_ticket_count(edition)
    counts = range(rules["min_players"], rules["max_players"] + 1)
    if isinstance(players, bool) or not isinstance(players, Integral) or int(players) not in counts:
        raise RuleError(f"{edition.name} takes {', '.join(map(str, counts))} players, not {players!r}")
    seats = int(players)
    cards = len(rules["colors"]) * rules["cards_per_color"] + rules["locomotive_cards"]
    regular = len(edition.board.tickets) - long
    dealt = seats * rules["opening_hand"] + rules["face_up_cards"]
    for what, have, need, cure in (
        ("cards", cards, dealt, "raise cards_per_color or lower opening_hand"),
        (
            "regular tickets" if long else "tickets",
            regular,
            seats * rules["opening_tickets"],
            "add tickets or lower opening_tickets"
            if regular >= seats
            else "give more with --tickets, or make a deck with `ttr-sim board PATH --make-tickets N --out DIR`",
        ),
        ("long tickets", long, seats * long_offer(edition), "add some or set long_tickets=false"),
    ):
        if have < need:
            raise RuleError(
                f"too few {what}: the deal for {seats} players takes {need}, "
                f"and there are {have} with the board {edition.board.name!r}; {cure}"
            )
    return seats


def edition_to_dict(edition: Edition) -> dict[str, Any]:
    """Return the keys that name this edition in a stored format: `edition`, and any `rules` and `board`."""
    stored: dict[str, Any] = {"edition": edition.name}
    if changed := house_rules(edition):
        stored["rules"] = {key: list(v) if isinstance(v, tuple) else v for key, v in changed.items()}
    if edition.board != printed_board(edition.name):
        stored["board"] = edition.board.to_dict()
    return stored


def edition_from_dict(stored: Mapping[str, Any]) -> Edition:
    """Return the inverse of `edition_to_dict`. It ignores other keys, and never opens a file."""
    name = stored.get("edition")
    rules = stored.get("rules") or {}
    board = stored.get("board")
    printed_rules(name)
    if not isinstance(rules, Mapping):
        raise RuleError(f"`rules` must map rule names to values, not {rules!r}")
    return _build(str(name), None if board is None else Board.from_dict(board), rules)


@lru_cache(maxsize=64)
def _cached(name: str, board: Board, board_name: str, rules: tuple[tuple[str, Any], ...]) -> Edition:
    return Edition(name, board, dict(rules))


def _build(name: str, board: Board | None, changes: Mapping[str, Any]) -> Edition:
    rules = apply_house_rules(name, changes)
    board = printed_board(name) if board is None else board
    return _cached(name, board, board.name, tuple(rules.items()))


def edition(name: EditionSource = "usa", board: BoardSource | None = None, **rules: Any) -> Edition:
    """Return an edition's rules, with another board or house rules if you like.

    Args:
        name: One of those in docs/editions.md, such as "usa" or "india"; a folder that `Edition.save` wrote, or
            its edition.toml; or an `Edition` to change further.
        board: A `Board`, a shipped board's name, or the path of a board's folder or routes file. It is played
            by the rules of `name`, whatever rules it was shipped or saved with.
        rules: House rules, as in docs/house-rules.md.

    Raises:
        RuleError, BoardError: If a rule is unknown or impossible, or the board cannot be played.

    >>> edition("europe", trains=30).rules["trains"]
    30
    """
    if board is None and not rules and isinstance(name, Edition):
        return name
    if board is None and not rules and isinstance(name, str) and name in EDITIONS:
        return _printed(name)
    return edition_with(name, load_board(board_of(name) if board is None else board), rules)


def edition_with(name: EditionSource, board: Board, changes: Mapping[str, Any]) -> Edition:
    """Build an edition from the rules of `name`, changed as given, on a board that is already read."""
    if isinstance(name, Edition):
        return _build(name.name, board, {**house_rules(name), **changes})
    path = _file_of(name)
    if path is None:
        return _build(str(name), board, changes)
    file = read_edition_file(path)
    try:
        return _build(file.base or "usa", board, {**file.rules, **changes})
    except RuleError as error:
        line = line_naming(path, error, file.rules.keys() - changes.keys())
        if changes and not line:
            raise
        raise RuleError(f"{path}{line}: {error}") from None


def board_of(name: EditionSource) -> BoardSource:
    """Find an edition's board, without reading it. A file that names none plays the routes beside it, if any."""
    if isinstance(name, Edition):
        return name.board
    path = _file_of(name)
    if path is None:
        return printed_board(str(name))
    file = read_edition_file(path)
    if file.board is not None:
        return file.board if file.board in SHIPPED else path.parent / file.board
    if holds_routes(path.parent):
        return path.parent
    return printed_board(file.base if file.base in EDITIONS else "usa")  # `edition_with` refuses a wrong base


@lru_cache
def _printed(name: str) -> Edition:
    return _build(name, None, {})


def _file_of(name: str | os.PathLike[str]) -> Path | None:
    """Find the file of a saved edition. A printed edition has none, and anything else is refused."""
    if not isinstance(name, os.PathLike) and (name in EDITIONS or not _is_path(name)):
        printed_rules(name)
        return None
    path = Path(name).expanduser()
    path = path / EDITION_FILE if path.is_dir() else path
    if not path.is_file():
        raise RuleError(
            f"there is no {path}; Edition.save writes such a file, and for a board without rules of its own, "
            "use board= or --board"
        )
    if path.suffix.casefold() in TABLE_SUFFIXES:
        raise RuleError(f"{path} is a table, not an {EDITION_FILE}; for a board, use board= or --board")
    return path


def _is_path(name: object) -> bool:
    return isinstance(name, str) and (os.sep in name or name.endswith(".toml") or Path(name).exists())
