"""Says which rule stands in the way of an illegal action. Whether it is legal is the core's business."""

from typing import Any, NamedTuple

from ttr_sim._core import layout as core
from ttr_sim._editions import Action, Edition, Price, actions_of, illegal, long_offer, price_of, tables_of
from ttr_sim._support.constants import CARD_NAMES
from ttr_sim._support.errors import IllegalActionError

_EXPECTED = {
    core.OPENING: ({core.KEEP}, "{it} must first choose which opening tickets to keep"),
    core.TURN: (
        {core.DRAW, core.CLAIM, core.STATION, core.TICKETS, core.PASS},
        "a turn starts by drawing cards or tickets, or by choosing a route or station",
    ),
    core.SECOND_CARD: ({core.DRAW}, "{it} {has} drawn one card and must draw a second"),
    core.PAYING: ({core.PAY}, "{it} must first pay for what {it} {has} chosen"),
    core.SURCHARGE: ({core.PAY, core.DECLINE}, "{it} must pay the tunnel's surcharge or decline"),
    core.DISCARDING: ({core.DISCARD}, "{it} must first discard the cards that {it} {is} trading"),
    core.KEEPING: ({core.KEEP}, "{it} must first choose which of the drawn tickets to keep"),
}


_OF_A_SEAT = {"it": "it", "its": "its", "has": "has", "is": "is", "hand_has": "the hand has"}
_TO_THE_PLAYER = {"it": "you", "its": "your", "has": "have", "is": "are", "hand_has": "you have"}


class Refusal(NamedTuple):
    """An illegal action. `reason` names the player by the fields of `_OF_A_SEAT`, and holds no user's text."""

    seat: int | None  # None once the game is over
    action: str
    reason: str

    def error(self, where: str = "") -> IllegalActionError:
        who = "" if self.seat is None else f"seat {self.seat} "
        return illegal(f"{where}{who}cannot play {self.action!r}: {self.reason.format_map(_OF_A_SEAT)}")

    def to_player(self, attempt: str) -> str:
        """Word a refusal for a player. `attempt` is the action in a player's words, such as "draw tickets"."""
        reason = self.reason.format_map(_TO_THE_PLAYER).replace("or decline", "or back out")
        return f"You cannot {attempt}: {reason}."


def refusal_of(state: Any, edition: Edition, number: int) -> Refusal:
    """Say why an action is illegal in a game's record."""
    action = actions_of(edition).actions[number]
    if state["phase"] == core.OVER:
        return Refusal(None, action.text, "the game is over")
    kinds, reason = _EXPECTED[int(state["phase"])]
    if action.kind in kinds:
        reason = _REASONS[action.kind](state, edition, action)
    return Refusal(int(state["seat"]), action.text, reason)


def _holding(state: Any) -> str:
    cards = [f"{n} {name}" for name, n in zip(CARD_NAMES, state["hand"][state["seat"]], strict=True) if n]
    return f"{{hand_has}} {', '.join(cards) or 'no cards'}"


def _costing(price: Price) -> str:
    text = f"{price.length} cards of one colour" if price.color == "gray" else f"{price.length} {price.color}"
    if price.ferry:
        text += f", at least {price.ferry} of them locomotives"
    if not price.wild:
        text += " (locomotives are not wild here)"
    if price.trade:
        text += f" (any {price.trade} cards stand for one)"
    return text


def _has(words: Any, route: int) -> bool:
    return bool(int(words[route // 64]) >> route % 64 & 1)


def _draw(state: Any, edition: Edition, action: Action) -> str:
    name = action.text.removeprefix("draw ")
    if name != "deck" and CARD_NAMES.index(name) not in state["face_up"]:
        return f"no {name} card is face up"
    ends_turn = name == "locomotive" and edition.rules["face_up_locomotive_ends_turn"]
    if ends_turn and state["phase"] == core.SECOND_CARD:
        return "a face-up locomotive cannot be the second pick"
    return "the deck and the discards are empty"


def _claim(state: Any, edition: Edition, action: Action) -> str:
    seat = state["seat"]
    number = action.subject
    tables = tables_of(edition)[0]
    route = actions_of(edition).routes[number]
    if _has(state["closed"], number):
        return "the route is closed in this game"
    if state["copies_taken"][number] >= tables["copies"][number]:
        return "the route is already claimed"
    if (state["owned"][seat] & tables["twins"][number]).any():
        return "one player may not own both routes of a double"
    if not _has(state["open"][seat], number):
        return f"its twin is claimed, which closes it with {state['players']} players"
    if state["trains"][seat] < route.length:
        return f"it takes {route.length} trains, and only {state['trains'][seat]} are left"
    return f"it takes {_costing(price_of(route, edition.rules))}, and {_holding(state)}"


def _station(state: Any, edition: Edition, action: Action) -> str:
    built = state["station_count"][state["seat"]]
    if built >= edition.rules["stations"]:
        return f"{{it}} {{has}} built all {built} of {{its}} stations"
    if state["has_station"][action.subject]:
        return "the city already has a station"
    return f"{{its}} next station takes {_costing(Price(built + 1))}, and {_holding(state)}"


def _pay(state: Any, edition: Edition, action: Action) -> str:
    if state["phase"] == core.SURCHARGE:
        what = "the surcharge"
        price = Price(state["owed"], CARD_NAMES[state["surcharge_color"]])
    elif state["route"] == core.NONE:
        what = "the station"
        price = Price(state["station_count"][state["seat"]] + 1)
    else:
        what = "the route"
        price = price_of(actions_of(edition).routes[state["route"]], edition.rules)
    return f"{what} takes {_costing(price)}, and {_holding(state)}"


def _keep(state: Any, edition: Edition, action: Action) -> str:
    offered = state["offer_count"][state["seat"]]
    fewest = edition.rules["opening_keep" if state["phase"] == core.OPENING else "tickets_keep"]
    most = edition.rules["long_tickets_kept"]
    limited = state["phase"] == core.OPENING and most < long_offer(edition)
    limit = f", and at most {most} of the long ones" if limited else ""
    return f"{{it}} must keep at least {min(fewest, offered)} of the tickets numbered 1 to {offered}{limit}"


_REASONS = {
    core.DRAW: _draw,
    core.CLAIM: _claim,
    core.STATION: _station,
    core.PAY: _pay,
    core.KEEP: _keep,
    core.TICKETS: lambda *_: "the ticket deck is empty",
    core.DISCARD: lambda state, *_: _holding(state),
    core.PASS: lambda *_: "passing is allowed only when nothing else is",
}
