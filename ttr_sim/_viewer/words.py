"""Cards, tickets, seats and moves in a player's words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ttr_sim._editions import Edition, is_race_edition
from ttr_sim._game import View
from ttr_sim.render._internal import counted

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


def _payment_words(action: str) -> str:
    return card_words({kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", action)})


def _claim_words(edition: Edition, action: str, cards: str = "") -> str:
    """Write a claim, with its colour if its twin has another and the `cards` that pay do not show it."""
    route = edition.route_for(action)
    colors = {other.color for other in edition.board.routes if {*other[:2]} == {*route[:2]}}
    return f"claim {pair_words([route])}" + (
        f" ({route.color})" if len(colors) > 1 and route.color not in cards else ""
    )


def move_words(view: View, action: str, payment: str | None = None) -> str:
    """Write a move of the viewer's, such as "claim Denver–Omaha with 4 pink". It need not be legal."""
    if payment:
        cards = _payment_words(payment)
        move = (
            _claim_words(view.edition, action, cards)
            if action.startswith("claim ")
            else move_words(view, action)
        )
        return f"{move} with {'traded cards' if cards == 'nothing' else cards}"
    verb, _, rest = action.partition(" ")
    if verb == "keep":
        offer = view.position()["players"][view.seat]["offer"]
        places = [int(place) - 1 for place in rest.split()]
        known = places and max(places) < len(offer)
        return f"keep {pair_words(offer[place] for place in places) if known else 'those tickets'}"
    if verb == "claim":
        return _claim_words(view.edition, action)
    return (
        _PLAIN.get(action)
        or {
            "draw": f"take a face-up {rest} card".replace("locomotive card", "locomotive"),
            "tickets": "swap your tickets" if is_race_edition(view.edition) else "draw tickets",
            "station": f"build a station in {rest}",
            "pay": f"pay {_payment_words(action)}",
            "discard": f"trade in {card_words({rest: 1})}",
        }[verb]
    )
