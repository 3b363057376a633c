"""The part of `View.text` that changes: the table, the seat's tickets and its legal actions."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ttr_sim._editions import actions_of, is_race_edition, long_offer, price_of
from ttr_sim._game.positions.names import names_of
from ttr_sim._game.result import ticket_standings
from ttr_sim._game.summary import card_counts, counted, summarise
from ttr_sim.boards import Ticket

_TASKS = {
    "opening": "Choose which of the numbered tickets to keep.",
    "keep": "Choose which of the numbered tickets to keep.",
    "turn": "It is your turn.",
    "second_card": "Draw your second card.",
    "pay": "Choose how to pay.",
    "surcharge": "The tunnel costs more. Pay that, or decline and keep your cards.",
    "discard": "Choose a card to trade in.",
}


def situation(view: Any) -> dict[str, list[str]]:
    """Describe a view as lines under headings. A heading without lines is not to be shown."""
    position = view.position()
    choices = view.choices()
    return {
        f"You are seat {view.seat} of {view.players}. The table:": summarise(position, None).splitlines(),
        "Scores so far:": _scores(view, position),
        "Unclaimed routes that are closed to you:": _closed_routes(view),
        "Your tickets:": _held_tickets(view),
        "Tickets on offer:": [
            f"{place}. {_ticket(view, ticket)}{', long' * (ticket.long and long_offer(view.edition) > 0)}"
            for place, ticket in enumerate(view.offer, 1)
        ],
        "Since your last turn:": [
            f"seat {seat}: {', '.join(move.text for move in moves)}"
            for seat, moves in view.seen_moves().items()
            if moves
        ],
        "What is being paid for:": _payment(view, position["pending"], choices),
        f"{_TASKS.get(view.phase)} Answer with exactly one of these:": [choice.text for choice in choices],
    }


def _scores(view: Any, position: Mapping[str, Any]) -> list[str]:
    lines = []
    for seat, player in enumerate(position["players"]):
        if is_race_edition(view.edition):
            score = f"{counted(len(player['done']) + player['coast_to_coast'], 'ticket')} completed"
        else:
            score = f"{counted(int(view._states['route_points'][0, seat]), 'point')} for routes"
        lines.append(f"seat {seat}{' (you)' * (seat == view.seat)}: {score}")
    return lines


def _closed_routes(view: Any) -> list[str]:
    """List the twins of claimed routes, routes closed from the start, and those longer than the trains left."""
    claimed = Counter(route for seat in range(view.players) for route in view.routes(seat))
    routes = actions_of(view.edition).routes
    tracks = Counter(
        view.edition.route_for(view.edition.action_for(each)) for each in view.edition.board.routes
    )
    still_open = set(view.open_routes())
    closed = [route for route in routes if route not in still_open and claimed[route] < tracks[route]]
    names = [f"{route.a}-{route.b} {route.color}" for route in closed if route.length <= view.trains()]
    if any(route.length > view.trains() for route in closed):
        names.append(f"all that are longer than your {counted(view.trains(), 'train')}")
    return [", ".join(names)] if names else []


def _held_tickets(view: Any) -> list[str]:
    if is_race_edition(view.edition):
        return [_ticket(view, ticket) for ticket in view.tickets]
    lines = []
    standings = ticket_standings(view._states, view.edition, view.seat)
    for ticket, (points, toured) in zip(view.tickets, standings, strict=True):
        tour = ", and is on the Grand Tour" if toured and view.edition.rules["grand_tour_points"] else ""
        lines.append(f"{_ticket(view, ticket)}: scores {points:+} if the game ends now{tour}")
    return lines


def _ticket(view: Any, ticket: Ticket) -> str:
    race = is_race_edition(view.edition)
    stations_aside = " without a station" if view.edition.rules["stations"] and not race else ""

    def destination(goal: str, points: int) -> str:
        way = view.cheapest_way(ticket.a, goal)
        if way is None:
            standing = f"cut off{stations_aside}"
        elif way:
            trains = counted(sum(route.length for route in way), "more train")
            standing = f"{trains}{stations_aside}, by {', '.join(f'{route.a}-{route.b}' for route in way)}"
        else:
            standing = "joined"
        return f"{ticket.a} to {goal}{'' if race else f' for {points}'} ({standing})"

    return "; or ".join(destination(*each) for each in ticket.destinations)


def _payment(view: Any, pending: Mapping[str, Any] | None, choices: list[Any]) -> list[str]:
    """Tell a tunnel's cards, and what each payment leaves to be traded in."""
    if pending is None or "route" not in pending:
        return []
    if pending["revealed"]:
        cards = f"{card_counts(pending['laid'])} was laid for the tunnel"
        return [f"{cards}, and it turned up {card_counts(pending['revealed'])}."]
    route = actions_of(view.edition).routes[names_of(view.edition).routes.index(tuple(pending["route"]))]
    price = price_of(route, view.edition.rules)
    unpaid = {each.text: price.length - sum(each.subject.values()) for each in choices if each.kind == "pay"}
    return [
        f"After `{text}` you trade in any {spaces * price.trade} cards."
        for text, spaces in unpaid.items()
        if spaces
    ]
