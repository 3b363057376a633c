"""An edition's actions: their numbers and their text."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

from ttr_sim._core import layout as core
from ttr_sim._support.constants import CARD_NAMES, COLORS, MAX_LENGTH
from ttr_sim._support.errors import IllegalActionError, shown, suggestion
from ttr_sim.boards import Board, Route
from ttr_sim.boards._internal import fold

LONGEST_TEXT = 10_000  # no action is nearly so long
_SYNONYMS = {
    "grey": "gray",
    "purple": "pink",
    "locomotives": "locomotive",
    "wild": "locomotive",
    "wilds": "locomotive",
}


class Action(NamedTuple):
    text: str
    kind: int
    subject: int = 0
    cards: int = 0
    locomotives: int = 0


class Price(NamedTuple):
    """What a route, station or surcharge costs."""

    length: int
    color: str = "gray"
    ferry: int = 0
    wild: bool = True
    trade: int = 0


def price_of(route: Route, rules: Mapping[str, Any]) -> Price:
    """Find where locomotives are wild and cards may be traded (rulings 15, 18, 19, 25 and 38)."""
    plain = not route.tunnel and not route.locomotives
    trade = rules["ferry_trade"] if route.locomotives and not route.tunnel else 0
    if plain and route.length == MAX_LENGTH:
        trade = rules["nine_trade"]
    return Price(route.length, route.color, route.locomotives, rules["locomotives_wild"] or not plain, trade)


def identity(item: Sequence[Any]) -> Hashable:
    """Return a route, a ticket or the name of one, with its two cities in no order. Identical twins share it."""
    if getattr(item, "others", ()):  # its start is not one of its destinations
        return tuple(item)
    return (frozenset(item[:2]), *item[2:])


def with_marks(names: Sequence[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Add `#2`, `#3` to the later of the names `(a, b, ...)` that would otherwise be alike."""
    seen: Counter[Hashable] = Counter()
    marked = []
    for name in names:
        key = identity(name)
        seen[key] += 1
        marked.append((*name, f"#{seen[key]}") if seen[key] > 1 else name)
    return marked


def _payments(price: Price, colors: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Return every (colour, cards, locomotives) that some hand could pay."""
    most_wild = price.length if price.wild else 0
    for cards, locomotives in product(range(price.length - price.ferry + 1), range(most_wild + 1)):
        if cards + locomotives == price.length or (price.trade and cards + locomotives < price.length):
            for color in colors if price.color == "gray" else [price.color]:
                yield COLORS.index(color) if cards else core.LOCOMOTIVE, cards, locomotives


def _pay_action(color: int, cards: int, locomotives: int) -> Action:
    parts = [f"{count} {CARD_NAMES[kind]}" for kind, count in ((color, cards), (-1, locomotives)) if count]
    return Action(f"pay {' '.join(parts) or 'nothing'}", core.PAY, color, cards, locomotives)


def _keep_actions(rules: Mapping[str, Any], opening_offer: int) -> Iterator[Action]:
    drawn, keep = rules["tickets_drawn"], rules["tickets_keep"]
    offers = [(opening_offer, rules["opening_keep"])] + [(size, keep) for size in range(1, drawn + 1)]
    for subset in range(1, 1 << max(opening_offer, drawn)):
        if any(subset < 1 << size and subset.bit_count() >= min(size, fewest) for size, fewest in offers):
            places = [str(place + 1) for place in range(subset.bit_length()) if subset >> place & 1]
            yield Action(f"keep {' '.join(places)}", core.KEEP, subset)


def color_word(name: object) -> Any:
    """Return the word used here for a colour or card, given another spelling. Anything else comes back as it is."""
    if not isinstance(name, str):
        return name
    word = _SYNONYMS.get(fold(name), fold(name))
    return word if word in (*CARD_NAMES, "gray") else name


def illegal(message: str) -> IllegalActionError:
    """Make the error for an illegal action.

    Advice for programmers goes in a note, which a traceback shows and a page does not.
    """
    error = IllegalActionError(message)
    error.add_note("See legal_actions().")
    return error


def _fold(text: str) -> str:
    words = re.sub(r"\s*[-–]\s*", "-", " ".join(map(fold, text.split()))).rstrip(".").split()
    if words[:1] == ["keep"]:
        words[1:] = sorted(words[1:])
    return " ".join(_SYNONYMS.get(word, word) for word in words)


class ActionTable:
    """Numbers the actions that can come up under some rules on some board, kind by kind."""

    def __init__(self, board: Board, rules: Mapping[str, Any], opening_offer: int) -> None:
        firsts: dict[Hashable, Route] = {}
        for route in board.routes:
            firsts.setdefault(identity(route), route)
        self.routes = tuple(firsts.values())  # by the core's numbers: one for each set of identical twins
        self.route_numbers = {key: number for number, key in enumerate(firsts)}
        self.route_names = with_marks([(route.a, route.b, route.color) for route in self.routes])
        self.actions = tuple(self._list(board, rules, opening_offer))
        self._numbers = {action.text: number for number, action in enumerate(self.actions)}

    def _list(self, board: Board, rules: Mapping[str, Any], opening_offer: int) -> Iterator[Action]:
        tunnels = any(route.tunnel for route in self.routes)
        prices = {price_of(route, rules) for route in self.routes}
        race = rules["ticket_target"] > 0
        stations = 0 if race else rules["stations"]
        prices |= {Price(count + 1) for count in range(max(stations, rules["tunnel_cards"] * tunnels))}
        payments = {payment for price in prices for payment in _payments(price, rules["colors"])}

        yield from (Action(f"draw {source}", core.DRAW) for source in ("deck", *CARD_NAMES))
        for number, (a, b, *rest) in enumerate(self.route_names):
            yield Action(f"claim {a}-{b} {' '.join(rest)}", core.CLAIM, number)
        if stations:
            yield from (
                Action(f"station {city}", core.STATION, index) for index, city in enumerate(board.cities)
            )
        yield Action("tickets", core.TICKETS)
        yield from (_pay_action(*payment) for payment in sorted(payments))
        if any(price.trade for price in prices):
            yield from (Action(f"discard {name}", core.DISCARD, kind) for kind, name in enumerate(CARD_NAMES))
        if tunnels:
            yield Action("decline", core.DECLINE)
        if not race:
            yield from _keep_actions(rules, opening_offer)
        yield Action("pass", core.PASS)

    @cached_property
    def _loose_numbers(self) -> dict[str, int]:
        """By folded text, with claims in either order of cities. Text that could mean two actions is out."""
        texts = list(self._numbers.items())
        for number, (a, b, *rest) in enumerate(self.route_names, core.FIRST_CLAIM):
            texts.append((f"claim {b}-{a} {' '.join(rest)}", number))
        meanings = {(_fold(text), number) for text, number in texts}
        counts = Counter(text for text, _ in meanings)
        return {text: number for text, number in meanings if counts[text] == 1}

    def parse(self, text: str) -> int:
        if not isinstance(text, str):
            raise IllegalActionError(
                f"an action's text must be a string such as 'draw deck', not {shown(text)}"
            )
        number = self._numbers.get(text)
        if number is None:
            number = self._loose_numbers.get(_fold(text)) if len(text) <= LONGEST_TEXT else None
        if number is None:
            hint = suggestion(text[:200], self._numbers)
            raise illegal(f"{text[:200]!r} is no action in this edition{hint}")
        return number

    def number(self, action: object) -> int:
        """Return an action's number, given that or its text."""
        if isinstance(action, str):
            return self.parse(action)
        if type(action) is not int:
            if getattr(action, "shape", None) == ():  # a NumPy or PyTorch scalar
                action = action.item()  # type: ignore[attr-defined]
            if isinstance(action, bool) or not isinstance(action, Integral):
                raise IllegalActionError(f"an action is a whole number or its text, not {shown(action)}")
            action = int(action)
        if not 0 <= action < len(self.actions):
            raise IllegalActionError(
                f"there is no action {shown(action)}: they run from 0 to {len(self.actions) - 1}"
            )
        return action
