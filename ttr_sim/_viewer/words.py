"""Cards, tickets, seats and moves in a player's words."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ttr_sim._editions import Edition, is_race_edition, price_of
from ttr_sim._game import View
from ttr_sim.boards import Route
from ttr_sim.render._internal import counted, tracks_by_name

_PLAIN = {"draw deck": "draw from the deck", "decline": "back out", "pass": "pass"}


def card_words(counts: Mapping[str, int]) -> str:
    parts = [counted(n, kind) if kind == "locomotive" else f"{n} {kind}" for kind, n in counts.items()]
    return " + ".join(parts) or "nothing"


def pair_words(names: Iterable[Sequence[Any]]) -> str:
    """Write routes or tickets, given as a position names them."""
    return ", ".join(f"{a}–{b if isinstance(b, str) else '/'.join(b)}" for a, b, *_ in names)


def seat_names(names: Sequence[str]) -> list[str]:
    """Add the seat's number to each name that is shared."""
    return [f"{name} (seat {seat})" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _payment_words(view: View, payment: str, route: Route | None) -> str:
    """Write the whole price: the cards that a `pay` action names, and any that are traded in after it."""
    cards = {kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", payment)}
    price = route and price_of(route, view.edition.rules)
    traded = max(price.length - sum(cards.values()), 0) * price.trade if price else 0
    if not traded:
        return card_words(cards)
    return f"{card_words(cards)} + any {traded} other cards" if cards else f"any {traded} cards"


def _pending_route(view: View) -> Route | None:
    name = (view.position()["pending"] or {}).get("route")
    return name and view.edition.board.routes[tracks_by_name(view.edition)[tuple(name)][0]]


def _claim_words(edition: Edition, action: str, cards: str = "") -> str:
    """Write a claim, with its colour if its twin has another and the `cards` that pay do not show it."""
    route = edition.route_for(action)
    colors = {other.color for other in edition.board.routes if {*other[:2]} == {*route[:2]}}
    return f"claim {pair_words([route])}" + (
        f" ({route.color})" if len(colors) > 1 and route.color not in cards else ""
    )


def move_words(view: View, action: str, payment: str | None = None) -> str:
    """Write a move of the viewer's, such as "claim Denver–Omaha with 4 pink". It need not be legal."""
    if payment and action.startswith("claim "):
        cards = _payment_words(view, payment, view.edition.route_for(action))
        return f"{_claim_words(view.edition, action, cards)} with {cards}"
    if payment:
        return f"{move_words(view, action)} with {_payment_words(view, payment, None)}"
    verb, _, rest = action.partition(" ")
    if verb == "keep":
        offer = view.position()["players"][view.seat]["offer"]
        places = [int(place) - 1 for place in rest.split()]
        known = places and max(places) < len(offer)
        return f"keep {pair_words(offer[place] for place in places) if known else 'those tickets'}"
    if verb == "pay":
        return f"pay {_payment_words(view, action, _pending_route(view))}"
    if verb == "claim":
        return _claim_words(view.edition, action)
    return (
        _PLAIN.get(action)
        or {
            "draw": f"take a face-up {rest} card".replace("locomotive card", "locomotive"),
            "tickets": "swap your tickets" if is_race_edition(view.edition) else "draw tickets",
            "station": f"build a station in {rest}",
            "discard": f"trade in {card_words({rest: 1})}",
        }[verb]
    )


def sequence_words(view: View, actions: Sequence[int]) -> str:
    """Write a move of the viewer's with the payment and the traded cards that follow it, if any."""
    first, *rest = map(view.describe, actions)
    payment = next((each for each in rest if each.startswith("pay ")), None)
    traded = Counter(each.removeprefix("discard ") for each in rest if each.startswith("discard "))
    return move_words(view, first, payment) + (f", trading in {card_words(traded)}" if traded else "")
