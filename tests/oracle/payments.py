"""Every way to pay for a route, a station or a tunnel's surcharge."""

from collections import Counter
from typing import NamedTuple

from oracle.editions import LOCOMOTIVE


class Payment(NamedTuple):
    """Cards used at face value, and how many more must be discarded in trades."""

    color: str | None
    colored: int
    locomotives: int
    traded: int = 0

    @property
    def cards(self):
        return +Counter({self.color: self.colored, LOCOMOTIVE: self.locomotives})

    @property
    def text(self):
        return "pay " + (" ".join(f"{count} {card}" for card, count in self.cards.items()) or "nothing")


def face_values(hand, colors, most):
    """Each handful of at most `most` cards that holds only one of `colors` and locomotives."""
    for locomotives in range(min(hand[LOCOMOTIVE], most) + 1):
        yield Payment(None, 0, locomotives)
        for color in colors:
            for colored in range(1, min(hand[color], most - locomotives) + 1):
                yield Payment(color, colored, locomotives)


def wild_payments(hand, colors, price):
    """Stations (26) and surcharges (20, 25): locomotives are wild, and there is no trade."""
    return [pay for pay in face_values(hand, colors, price) if pay.colored + pay.locomotives == price]


def trade_rate(route, rules):
    """How many cards of any kind stand for one on this route, or 0 (18, 19, 38)."""
    if route.tunnel:
        return 0
    if route.locomotives:
        return rules["ferry_trade"]
    return rules["nine_trade"] if route.length == 9 else 0


def route_payments(hand, route, rules):
    """Rulings 15 and 17 to 19."""
    colors = rules["colors"] if route.color == "gray" else [route.color]
    wild = rules["locomotives_wild"] or route.tunnel or route.locomotives > 0
    rate = trade_rate(route, rules)
    for pay in face_values(hand, colors, route.length):
        if pay.colored > route.length - route.locomotives or (pay.locomotives and not wild):
            continue
        used = pay.colored + pay.locomotives
        missing = route.length - used
        if missing == 0 or (rate and hand.total() - used >= missing * rate):
            yield pay._replace(traded=missing * rate)
