"""The house rules: what each means, which values it takes, and each edition's value."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._core.layout import TIE_BREAKS
from ttr_sim._support import constants as limits
from ttr_sim._support.errors import RuleError, suggestion, whole_number

RULES_VERSION = 1  # moves when the same seed and moves would give another game
MAX_POINTS = 999
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def _number(low: int, high: int, name: str, value: Any) -> int:
    if isinstance(value, str) and value.strip().removeprefix("-").isdecimal() and len(value) < 20:
        value = int(value)
    return whole_number(value, name, low, high, RuleError)


def _flag(name: str, value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _TRUTH:
        raise RuleError(f"{name} must be true or false, not {value!r}")
    return _TRUTH[word]


def _items(name: str, value: Any) -> list[Any]:
    if isinstance(value, str):
        return value.strip("[]() ").removeprefix("none").replace(",", " ").split()
    if not isinstance(value, Sequence | np.ndarray):
        raise RuleError(f"{name} must be a list, not {value!r}")
    return list(value)


def _words(choices: Sequence[str], name: str, value: Any) -> tuple[str, ...]:
    words = _items(name, value)
    for word in words:
        if not isinstance(word, str) or word not in choices or words.count(word) > 1:
            raise RuleError(f"{name} takes each of {', '.join(choices)} at most once, not {word!r}")
    return tuple(words)


def _colors(name: str, value: Any) -> tuple[str, ...]:
    chosen = _words(limits.COLORS, name, value)
    if not chosen:
        raise RuleError(f"{name} needs at least one of {', '.join(limits.COLORS)}")
    return tuple(color for color in limits.COLORS if color in chosen)


def _points_table(name: str, value: Any) -> tuple[int, ...]:
    """A shorter list, or a dict by length, leaves the other lengths at their printed points."""
    by_length = value if isinstance(value, Mapping) else dict(enumerate(_items(name, value), 1))
    table = list(PRINTED_POINTS)
    for length, points in by_length.items():
        place = _number(1, limits.MAX_LENGTH, f"a length in {name}", length) - 1
        table[place] = _number(0, MAX_POINTS, f"each entry of {name}", points)
    return tuple(table)


class Rule(NamedTuple):
    usa: Any
    check: Callable[[str, Any], Any]  # takes the value or its text
    values: str
    meaning: str


def _count(usa: int, low: int, high: int, meaning: str) -> Rule:
    return Rule(usa, partial(_number, low, high), f"{low} to {high:,}", meaning)


def _switch(usa: bool, meaning: str) -> Rule:
    return Rule(usa, _flag, "true, false", meaning)


PRINTED_POINTS = (1, 2, 4, 7, 10, 15, 18, 21, 27)

RULES: dict[str, Rule] = {
    "min_players": _count(2, 2, limits.MAX_SEATS, "Fewest players."),
    "max_players": _count(5, 2, limits.MAX_SEATS, "Most players."),
    "trains": _count(45, 1, limits.MAX_TRAINS, "Trains for each player."),
    "colors": Rule(limits.COLORS, _colors, "colour names", "The colours that have cards."),
    "cards_per_color": _count(12, 1, 50, "Cards of each colour."),
    "locomotive_cards": _count(14, 0, 100, "Locomotive cards."),
    "opening_hand": _count(4, 0, 50, "Cards dealt to each player."),
    "face_up_cards": _count(5, 0, limits.MAX_FACE_UP, "Face-up cards. With none, one `draw deck` takes two."),
    "face_up_locomotive_ends_turn": _switch(True, "A face-up locomotive must be the turn's only pick."),
    "face_up_reset": _switch(True, "Three face-up locomotives have all the face-up cards replaced."),
    "face_up_without_supply": _switch(
        False, "Face-up cards may be taken when deck and discards are empty. Gaps are filled as a turn ends."
    ),
    "opening_tickets": _count(
        3, 1, limits.MAX_OFFER, "Regular tickets dealt. In a race, the hand of tickets."
    ),
    "long_tickets": _switch(False, "Long tickets are kept apart, and each player is dealt one."),
    "opening_keep": _count(2, 1, limits.MAX_OFFER, "Fewest opening tickets to keep."),
    "opening_rejects_return": _switch(True, "Opening rejects go under the deck, not out of the game."),
    "tickets_drawn": _count(3, 1, limits.MAX_OFFER, "Tickets in a later draw."),
    "tickets_keep": _count(1, 1, limits.MAX_OFFER, "Fewest tickets to keep from a later draw."),
    "rejects_return": _switch(True, "Later rejects go under the deck, not out of the game."),
    "locomotives_wild": _switch(
        True, "Locomotives are wild on plain routes. They always are on tunnels, ferries and stations."
    ),
    "doubles_from_players": _count(
        4, 2, limits.MAX_SEATS + 1, "With fewer players than this, a claim closes the route's twins."
    ),
    "ferry_trade": _count(0, 0, 9, "So many cards of any kind stand for one on a ferry; 0 for none."),
    "nine_trade": _count(0, 0, 9, "The same on a plain route of length 9."),
    "tunnel_cards": _count(3, 0, limits.MAX_LENGTH, "Cards revealed for a tunnel."),
    "tunnel_printed_color": _switch(
        False, "A surcharge follows the tunnel's printed colour (on gray, the colour paid)."
    ),
    "stations": _count(0, 0, limits.MAX_STATIONS, "Stations for each player. The nth costs n cards."),
    "station_points": _count(4, 0, MAX_POINTS, "Points for each unbuilt station."),
    "route_points": Rule(
        PRINTED_POINTS,
        _points_table,
        f"up to 9 numbers, 0 to {MAX_POINTS}",
        "Points by length, from 1. Lengths left out keep their printed points.",
    ),
    "longest_path_bonus": _count(10, 0, MAX_POINTS, "Points for the longest path."),
    "globetrotter_bonus": _count(0, 0, MAX_POINTS, "Points for the most tickets done."),
    "final_round_trains": _count(2, 0, limits.MAX_TRAINS, "So few trains left start the final round."),
    "tie_breaks": Rule(
        ("tickets", "path_bonus"),
        partial(_words, TIE_BREAKS),
        ", ".join(TIE_BREAKS),
        "In order: most tickets done, fewest stations built, the longest-path bonus, the longer path.",
    ),
    "ticket_target": _count(
        0,
        0,
        limits.MAX_TICKETS,
        "Above 0 the game is First Journey's race to so many tickets, without points.",
    ),
    "coast_to_coast": _switch(
        False, "In a race, joining a west-coast city to an east-coast one counts once."
    ),
    "turn_limit": _count(1000, 1, limits.MAX_TURNS, "Turns after which the game is scored as it stands."),
}

EDITIONS = ("usa", "europe", "nordic", "first_journey", "small")  # each has a file in data/

# Rules that one kind of game never looks at. Changing one would silently do nothing.
_POINTS_ONLY = (
    *("long_tickets", "opening_keep", "opening_rejects_return", "tickets_drawn", "tickets_keep"),
    *("rejects_return", "stations", "station_points", "route_points", "longest_path_bonus"),
    *("globetrotter_bonus", "final_round_trains"),
)
_RACE_ONLY = ("coast_to_coast",)


def printed_rules(name: object) -> dict[str, Any]:
    """Every rule's value in an edition."""
    if not isinstance(name, str) or name not in EDITIONS:
        raise RuleError(
            f"unknown edition {name!r}{suggestion(name, EDITIONS)}; use one of {', '.join(EDITIONS)}"
        )
    return {key: rule.usa for key, rule in RULES.items()} | _differences(name)


@cache
def _differences(name: str) -> dict[str, Any]:
    stored = tomllib.loads((Path(__file__).with_name("data") / f"{name}.toml").read_text(encoding="utf-8"))
    return {key: RULES[key].check(key, value) for key, value in stored.items()}


def apply_house_rules(name: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Every rule's value, after checking the changes one by one and together."""
    printed = printed_rules(name)
    rules = dict(printed)
    for key, value in changes.items():
        if key not in RULES:
            raise RuleError(f"unknown rule {key!r}{suggestion(key, RULES)}; the rules are {', '.join(RULES)}")
        rules[key] = RULES[key].check(key, value)
    race = rules["ticket_target"] > 0
    for key in _POINTS_ONLY if race else _RACE_ONLY:
        if rules[key] and rules[key] != printed[key]:
            kind = "a race for tickets, which has no points" if race else "a game for points"
            raise RuleError(
                f"{key} means nothing in {kind} (ticket_target={rules['ticket_target']}); leave it out"
            )
    offer = rules["opening_tickets"] + (rules["long_tickets"] and not race)
    _at_most("min_players", rules["min_players"], "max_players", rules["max_players"])
    _at_most("the opening offer", offer, "the limit", limits.MAX_OFFER)
    if not race:
        _at_most("opening_keep", rules["opening_keep"], "the opening offer (opening_tickets)", offer)
        _at_most("tickets_keep", rules["tickets_keep"], "tickets_drawn", rules["tickets_drawn"])
    return rules


def _at_most(name: str, value: int, bound_name: str, bound: int) -> None:
    if value > bound:
        raise RuleError(f"{name} is {value}, but cannot be more than {bound_name}, which is {bound}")
