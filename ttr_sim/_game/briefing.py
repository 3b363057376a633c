"""The rules and the board in words, for `View.text`, the play page and a printed prototype."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ttr_sim._editions import Edition, bonuses_of, is_race_edition, long_offer, price_of
from ttr_sim._game.situation import situation
from ttr_sim._game.summary import counted, listed
from ttr_sim.boards import Route

_TIE_BREAKS = {
    "tickets": "the most completed tickets",
    "stations": "the fewest stations built",
    "path_bonus": "the bonus for the longest path",
    "path": "the longer path",
}
_ON_THE_MAP = {
    "Countries": "A crossing is a lettered square.",
    "Ferries": "The board draws those locomotives on its spaces.",
    "Tunnels": "A tunnel has a toothed outline.",
    "Attractions": "An attraction is a gold star.",
    "Districts": "Its places show that number.",
    "Coast to coast": "They are marked W and E.",
}


class RuleText(NamedTuple):
    """One paragraph of the rules, under a heading such as "Tunnels"."""

    topic: str
    text: str


def rules_in_words(edition: Edition, players: int | None = None, *, pictured: bool = True) -> list[RuleText]:
    """Explain an edition to a new player, with its house rules, and without what its board has no use for.

    Args:
        players: How many play. With None, the text holds for any number.
        pictured: The reader sees the drawn board, so say how it marks tunnels, ferries and the like.
    """
    paragraphs = [
        *_overview(edition),
        *_card_rules(edition.rules),
        *_route_rules(edition, players),
        *_ticket_rules(edition),
        *_bonus_rules(edition),
        *_end_rules(edition),
    ]
    legend = _ON_THE_MAP if pictured else {}
    return [RuleText(topic, f"{text} {legend.get(topic, '')}".strip()) for topic, text in paragraphs]


def _stations(edition: Edition) -> int:
    return 0 if is_race_edition(edition) else edition.rules["stations"]


def _overview(edition: Edition) -> Iterator[tuple[str, str]]:
    rules = edition.rules
    if is_race_edition(edition):
        aim = f"Be the first to complete {counted(rules['ticket_target'], 'ticket')}."
    else:
        aim = "Score the most points. Routes score at once, and the rest is counted at the end."
    yield "Aim", aim
    supplies = [counted(rules["trains"], "train"), counted(rules["opening_hand"], "card")]
    if _stations(edition):
        supplies.append(counted(_stations(edition), "station"))
    yield "The start", f"Each player has {listed(supplies)}. Cards and tickets are kept secret."
    options = ["draw two cards", "claim a route"]
    if _stations(edition):
        options.append("build a station")
    options.append("swap your tickets" if is_race_edition(edition) else "draw more tickets")
    yield "A turn", f"Do one thing: {listed(options, 'or')}. You may pass only if you can do nothing else."


def _card_rules(rules: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    sentences = [
        f"There are {rules['cards_per_color']} each of {listed(rules['colors'])}, "
        f"and {counted(rules['locomotive_cards'], 'locomotive')}."
    ]
    if not rules["face_up_cards"]:
        sentences.append("Both of a turn's cards come from the deck, in one draw.")
    else:
        sentences.append(
            f"Draw one at a time, blind from the deck or from the {rules['face_up_cards']} face up, "
            "which are refilled at once."
        )
        if rules["face_up_locomotive_ends_turn"]:
            sentences.append("A face-up locomotive counts as both cards, so it cannot be the second.")
        if rules["face_up_reset"] and rules["face_up_cards"] >= 3:
            sentences.append("If three locomotives are face up, all the face-up cards are replaced.")
    yield "Cards", " ".join([*sentences, "When the deck runs out, the discards are shuffled."])


def _route_rules(edition: Edition, players: int | None) -> Iterator[tuple[str, str]]:
    rules, routes = edition.rules, edition.board.routes
    ferries = [route for route in routes if route.locomotives]
    tunnels = [route for route in routes if route.tunnel]
    wild_on = ["tunnels"] * bool(tunnels) + ["ferries"] * bool(ferries)
    if rules["locomotives_wild"]:
        wild = "Locomotives stand for any colour."
    elif wild_on:
        wild = f"Locomotives stand for any colour, but only on {listed(wild_on)}."
    else:
        wild = "Locomotives cannot pay for these routes."
    cost = "For each space, place a train and pay a card of the route's colour; gray takes any one colour."
    yield "Routes", f"Claim any open route, joined to your others or not. {cost} {wild}"
    if not is_race_edition(edition):
        lengths = sorted({route.length for route in routes})
        points = [rules["route_points"][length - 1] for length in lengths]
        yield "Points", f"Routes of length {listed(lengths)} score {listed(points)}."
    if len({frozenset(route[:2]) for route in routes}) < len(routes):
        yield "Doubles", _doubles(rules, players)
    if ferries:
        yield "Ferries", _ferries(rules, ferries)
    if any(price_of(route, rules).trade for route in routes if not route.locomotives):
        yield "Nine spaces", f"On a plain route of nine, any {rules['nine_trade']} cards can stand for one."
    if tunnels and rules["tunnel_cards"]:
        yield "Tunnels", _tunnels(rules)
    if _stations(edition):
        price = "Your first costs 1 card, your second 2 of one colour, and so on; locomotives are wild."
        loan = "At the end, each lends you one rival's route from its city, the same for all your tickets."
        yield "Stations", f"Build one in any city that has none. {price} {loan}"


def _doubles(rules: Mapping[str, Any], players: int | None) -> str:
    closing = "the first claim between two cities closes the other routes between them."
    one_each = "Nobody may own two routes between the same two cities."
    fewest = rules["doubles_from_players"]
    if (players or rules["max_players"]) < fewest:
        return closing.capitalize()
    if (players or rules["min_players"]) >= fewest:
        return one_each
    return f"{one_each} With fewer than {fewest} players, {closing}"


def _ferries(rules: Mapping[str, Any], ferries: list[Route]) -> str:
    trades = any(price_of(route, rules).trade for route in ferries)
    trade = f" Any {rules['ferry_trade']} cards can stand for one locomotive on it." if trades else ""
    return f"A ferry takes one card for each space too, but some of them must be locomotives.{trade}"


def _tunnels(rules: Mapping[str, Any]) -> str:
    color = "the tunnel's colour (on gray, yours)" if rules["tunnel_printed_color"] else "the colour you paid"
    where = " on gray" if rules["tunnel_printed_color"] else ""
    return (
        f"After you pay, the deck turns up {counted(rules['tunnel_cards'], 'card')}. Each locomotive or card of "
        f"{color} costs one more, of that colour or a locomotive. If you paid in locomotives alone{where}, only "
        "locomotives count, and only locomotives pay. You may decline: your cards come back, and your turn ends."
    )


def _ticket_rules(edition: Edition) -> Iterator[tuple[str, str]]:
    board, race = edition.board, is_race_edition(edition)
    if race:
        hand = f"You hold {counted(edition.rules['opening_tickets'], 'ticket')}."
        done = "Once your own routes join a ticket's ends, it is shown, counted and replaced."
        yield "Tickets", f"{hand} {done} A swap replaces all that you hold, at no cost but the turn."
    else:
        yield "Tickets", _scored_tickets(edition)
    if any(ticket.others for ticket in board.tickets):
        worth = "scores only the dearest one that you reach. If you reach none, it costs the cheapest"
        worth = "is done when you reach any of them" if race else worth
        yield "Destinations", f"A ticket with several destinations {worth}."
    if board.countries:
        dead_end = f"A crossing is a dead end: no way leads through {listed(board.countries, 'or')}."
        yield "Countries", f"Any of a country's border crossings will do for a ticket. {dead_end}"


def _scored_tickets(edition: Edition) -> str:
    rules, long = edition.rules, long_offer(edition)
    dealt = f"{long} long and {rules['opening_tickets']} regular" if long else rules["opening_tickets"]
    limit = f", with at most {rules['long_tickets_kept']} long" if rules["long_tickets_kept"] < long else ""
    return (
        "At the end, each ticket that you kept adds its points if your routes join its ends, and costs as many "
        f"if not. You are dealt {dealt}, and keep at least {rules['opening_keep']}{limit}. "
        f"Later you may draw {rules['tickets_drawn']} and keep at least {rules['tickets_keep']}."
    )


def _bonus_rules(edition: Edition) -> Iterator[tuple[str, str]]:
    """Word the rules of the bonuses. A bonus that has no words here is told as the house rules tell it."""
    for bonus in bonuses_of(edition):
        value = edition.rules[bonus.rule]
        pays = ", ".join(map(str, value)) if isinstance(value, tuple) else value
        times = "" if value == 1 else f"{value} times "
        words = {
            "longest_path": f"The most trains in one line that uses no route twice score {pays}, for all who tie.",
            "globetrotter": f"The most completed tickets score {pays}, for all who tie.",
            "stations": f"Each station that you have not built scores {pays}.",
            "grand_tour": "Join a ticket's ends by two ways that share no route. "
            f"The total for 1, 2 and more such tickets is {pays}, and no higher.",
            "attractions": f"Each attraction that one of your routes touches scores {pays}.",
            "districts": f"Join all the places of a district, by any way, to score {times}its number.",
        }
        yield bonus.title, words.get(bonus.name, f"{bonus.meaning} Here: {pays}.")
    if is_race_edition(edition) and edition.rules["coast_to_coast"]:
        west, east = (
            [city.name for city in edition.board.places if city.coast == c] for c in ("west", "east")
        )
        if west and east:
            coasts = f"the west coast ({listed(west, 'or')}) to the east ({listed(east, 'or')})"
            yield "Coast to coast", f"Joining {coasts} counts as a ticket, once."


def _end_rules(edition: Edition) -> Iterator[tuple[str, str]]:
    rules = edition.rules
    cut_off = f"It also ends if everyone passes, or after {rules['turn_limit']:,} turns."
    if is_race_edition(edition):
        yield (
            "The end",
            f"The game ends at once when someone reaches the aim or places their last train. {cut_off}",
        )
        yield "The winner", "The most completed tickets win. Players who tie share the win."
        return
    trigger = f"When someone ends a turn with {counted(rules['final_round_trains'], 'train')} or fewer"
    yield "The end", f"{trigger}, everyone gets one more turn, that player last, and the game ends. {cut_off}"
    order = ", then ".join(_TIE_BREAKS[name] for name in rules["tie_breaks"])
    ties = f"A tie goes to {order}, and is otherwise shared." if order else "Players who tie share the win."
    yield "The winner", f"The highest score wins. {ties}"


def briefing(view: Any) -> str:
    """Write `View.text`. What never changes comes first, so that a language model's provider can cache it."""
    return f"{_unchanging(view.edition, view.players)}\n\n{_paragraphs(situation(view))}"


def _paragraphs(parts: Mapping[str, list[str]]) -> str:
    return "\n\n".join("\n".join([title, *lines]) for title, lines in parts.items() if lines)


@lru_cache(maxsize=64)
def _unchanging(edition: Edition, players: int) -> str:
    rules = rules_in_words(edition, players, pictured=False)
    return _paragraphs(
        {
            f"This is Ticket to Ride for {players} players. Seat 0 starts, and turns go in order of seats.": [
                f"{topic}: {text}" for topic, text in rules
            ],
            "A turn can take several decisions, and you are asked for one at a time:": _notation(edition),
            "Places:": _places(edition),
            "The board's routes, each with its colour and length:": [
                _route(route) for route in edition.board.routes
            ],
        }
    )


def _notation(edition: Edition) -> list[str]:
    """Explain the text of each kind of action that the edition has."""
    rules, routes = edition.rules, edition.board.routes
    face_up = ", and `draw` with a colour or `locomotive` takes that face-up card" * bool(
        rules["face_up_cards"]
    )
    lines = [f"`draw deck` draws blind{face_up}.", "`claim` chooses a route, and then `pay` names the cards."]
    if _stations(edition):
        lines.append("`station` chooses a city, and then `pay` names the cards.")
    if any(price_of(route, rules).trade for route in routes):
        lines.append("If `pay` names too few, you trade cards in for the rest, each with a `discard`.")
    if any(route.tunnel for route in routes):
        lines.append("If a tunnel costs more, you `pay` again or `decline`.")
    if is_race_edition(edition):
        return [*lines, "`tickets` swaps your tickets."]
    return [*lines, "`tickets` draws tickets, and then `keep` gives the numbers of those that you keep."]


def _places(edition: Edition) -> list[str]:
    board = edition.board
    groups = {f"{country} is reached at": cities for country, cities in board.countries.items()}
    groups |= {f"District {number} is": cities for number, cities in board.districts.items()}
    groups["The attractions are"] = board.attractions
    return [f"{title} {', '.join(cities)}." for title, cities in groups.items() if cities]


def _route(route: Route) -> str:
    tunnel = ", tunnel" if route.tunnel else ""
    ferry = (
        f", ferry: {counted(route.locomotives, 'locomotive')} among its cards" if route.locomotives else ""
    )
    return f"{route.a}-{route.b} {route.color} {route.length}{tunnel}{ferry}"
