"""All that a seat knows and may do, in words that are enough to play from."""

from typing import Any

from ttr_sim._editions import Edition, bonuses_of, is_race_edition, tables_of
from ttr_sim.boards import Route, Ticket

_TASKS = {
    "opening": "Choose which of the numbered tickets to keep.",
    "keep": "Choose which of the numbered tickets to keep.",
    "turn": "Draw cards, claim a route or draw tickets. After a claim you choose how to pay.",
    "second_card": "Draw your second card.",
    "pay": "Choose how to pay.",
    "surcharge": "The tunnel costs more. Pay that, or decline and keep your cards.",
    "discard": "Choose a card to trade in.",
}


def briefing(view: Any) -> str:
    parts = {
        f"You are seat {view.seat} of {view.players} in Ticket to Ride.": _rules(view.edition, view.players),
        "The table:": str(view).splitlines(),
        "Your tickets:": [_ticket(view, ticket) for ticket in view.tickets],
        "Tickets on offer:": [f"{place}. {_ticket(view, each)}" for place, each in enumerate(view.offer, 1)],
        "Since your last turn:": [
            f"seat {seat}: {', '.join(move.text for move in moves)}"
            for seat, moves in view.seen_moves().items()
            if moves
        ],
        "Places:": _places(view.edition),
        "Open routes, each with its colour and length:": [_route(route) for route in view.open_routes()],
        f"{_TASKS.get(view.phase)} Answer with exactly one of these:": [
            choice.text for choice in view.choices()
        ],
    }
    return "\n\n".join("\n".join([title, *lines]) for title, lines in parts.items() if lines)


def _rules(edition: Edition, players: int) -> list[str]:
    rules, routes = edition.rules, edition.board.routes
    lines = [
        "A route takes as many cards of its colour, and as many trains, as its length. Gray takes any one colour.",
        "Locomotives stand for any colour"
        + ("." if rules["locomotives_wild"] else ", but only on tunnels and ferries."),
    ]
    if is_race_edition(edition):
        lines.append(
            f"The first to join the ends of {rules['ticket_target']} tickets wins. `tickets` swaps your hand of them."
        )
    else:
        points = [f"{n}: {rules['route_points'][n - 1]}" for n in sorted({route.length for route in routes})]
        lines += [
            f"Points by length: {', '.join(points)}.",
            "A ticket scores its points if your routes join its ends when the game ends, and otherwise costs them.",
            f"Once a player has {rules['final_round_trains']} trains or fewer, all have one more turn.",
            *(f"{bonus.title} ({rules[bonus.rule]}): {bonus.meaning}" for bonus in bonuses_of(edition)),
        ]
    sometimes = {
        "A face-up locomotive is a turn's only card.": rules["face_up_cards"]
        and rules["face_up_locomotive_ends_turn"],
        "Only one of the routes between two cities can be claimed.": players < rules["doubles_from_players"],
        f"For a tunnel {rules['tunnel_cards']} cards are shown, and each match costs one more.": any(
            r.tunnel for r in routes
        ),
        "A station lends your tickets a rival's route at its city. The nth costs n cards.": tables_of(
            edition
        )["stations"][0],
        f"On a ferry any {rules['ferry_trade']} cards stand for one.": rules["ferry_trade"],
        f"On a plain route of length 9 any {rules['nine_trade']} cards stand for one.": rules["nine_trade"],
        "A ticket scores its best destination reached, or costs its least.": any(
            t.others for t in edition.board.tickets
        ),
        "Joining the west coast to the east counts as a ticket, once.": is_race_edition(edition)
        and rules["coast_to_coast"],
    }
    return lines + [line for line, applies in sometimes.items() if applies]


def _places(edition: Edition) -> list[str]:
    board = edition.board
    groups = {f"{country} is reached at": cities for country, cities in board.countries.items()}
    groups |= {f"District {number} is": cities for number, cities in board.districts.items()}
    groups["The attractions are"] = board.attractions
    for coast in ("west", "east"):
        groups[f"On the {coast} coast are"] = tuple(city.name for city in board.places if city.coast == coast)
    return [f"{title} {', '.join(cities)}." for title, cities in groups.items() if cities]


def _route(route: Route) -> str:
    marks = [", tunnel"] * route.tunnel + [f", ferry with {route.locomotives} locomotive"] * bool(
        route.locomotives
    )
    return f"{route.a}-{route.b} {route.color} {route.length}{''.join(marks)}"


def _ticket(view: Any, ticket: Ticket) -> str:
    def standing(goal: str) -> str:
        way = view.cheapest_way(ticket.a, goal)
        if not way:
            return "cut off" if way is None else "joined"
        return (
            f"{sum(route.length for route in way)} more trains, by {', '.join(f'{r.a}-{r.b}' for r in way)}"
        )

    return "; or ".join(
        f"{ticket.a} to {goal} for {points} ({standing(goal)})" for goal, points in ticket.destinations
    )
