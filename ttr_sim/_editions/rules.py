"""The house rules: what each means, which values it takes, and each edition's value."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._core.kernels import BONUSES, Bonus
from ttr_sim._core.layout import TIE_BREAKS
from ttr_sim._editions.files import shipped_file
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
    """Read a table of route points.

    A shorter list, or a dict by length, leaves the other lengths at their printed points.
    """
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


def _totals(name: str, value: Any) -> tuple[int, ...]:
    totals = tuple(_number(0, MAX_POINTS, f"each entry of {name}", points) for points in _items(name, value))
    if len(totals) > limits.MAX_STEPS:
        raise RuleError(f"{name} has at most {limits.MAX_STEPS} entries, not {len(totals)}")
    return totals if any(totals) else ()


def _rule_of(bonus: Bonus) -> Rule:
    if isinstance(bonus.usa, int):
        return _count(bonus.usa, 0, MAX_POINTS, bonus.meaning)
    values = f"up to {limits.MAX_STEPS} numbers, 0 to {MAX_POINTS}"
    return Rule(bonus.usa, _totals, values, bonus.meaning)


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
    "long_tickets": _switch(False, "Long tickets are kept apart, and dealt only at the opening."),
    "long_tickets_dealt": _count(1, 1, limits.MAX_OFFER - 1, "Long tickets dealt to each player."),
    "long_tickets_kept": _count(1, 1, limits.MAX_OFFER - 1, "The most of them that a player may keep."),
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
    "route_points": Rule(
        PRINTED_POINTS,
        _points_table,
        f"up to 9 numbers, 0 to {MAX_POINTS}",
        "Points by length, from 1. Lengths left out keep their printed points.",
    ),
    **{bonus.rule: _rule_of(bonus) for bonus in BONUSES},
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

# Each has a file in data/.
EDITIONS = (
    *("usa", "europe", "nordic", "first_journey", "small"),
    *("usa_1910", "usa_mega", "usa_big_cities", "europe_expanded", "europe_mega", "europe_big_cities"),
    *("india", "switzerland", "new_york", "london"),
)

# Rules that one kind of game never looks at. Changing one would silently do nothing.
_LONG_ONLY = ("long_tickets_dealt", "long_tickets_kept")
_POINTS_ONLY = (
    *("long_tickets", "opening_keep", "opening_rejects_return", "tickets_drawn", "tickets_keep"),
    *("rejects_return", "stations", "route_points", "final_round_trains", *_LONG_ONLY),
    *(bonus.rule for bonus in BONUSES),
)
_RACE_ONLY = ("coast_to_coast",)


def printed_rules(name: object) -> dict[str, Any]:
    """Return every rule's value in an edition."""
    if not isinstance(name, str) or name not in EDITIONS:
        raise RuleError(
            f"unknown edition {name!r}{suggestion(name, EDITIONS)}; use one of {', '.join(EDITIONS)}"
        )
    return dict(_printed_rules(name))


@cache
def _printed_rules(name: str) -> dict[str, Any]:
    file = shipped_file(name)
    base = _printed_rules(file.base) if file.base else {key: rule.usa for key, rule in RULES.items()}
    return base | {key: RULES[key].check(key, value) for key, value in file.rules.items()}


def apply_house_rules(name: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return every rule's value, after checking the changes one by one and together."""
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
    for key in () if rules["long_tickets"] else _LONG_ONLY:
        if rules[key] != printed[key]:
            raise RuleError(
                f"{key} means nothing without long tickets; add long_tickets=true or leave it out"
            )
    dealt = rules["long_tickets_dealt"] * (rules["long_tickets"] and not race)
    offer = rules["opening_tickets"] + dealt
    _at_most(
        "long_tickets_kept", rules["long_tickets_kept"], "long_tickets_dealt", rules["long_tickets_dealt"]
    )
    _at_most("min_players", rules["min_players"], "max_players", rules["max_players"])
    _at_most("the opening offer", offer, "the limit", limits.MAX_OFFER)
    if not race:
        keepable = rules["opening_tickets"] + min(dealt, rules["long_tickets_kept"])
        _at_most("opening_keep", rules["opening_keep"], "the opening offer (opening_tickets)", keepable)
        _at_most("tickets_keep", rules["tickets_keep"], "tickets_drawn", rules["tickets_drawn"])
    return rules


def _at_most(name: str, value: int, bound_name: str, bound: int) -> None:
    if value > bound:
        raise RuleError(f"{name} is {value}, but cannot be more than {bound_name}, which is {bound}")
