"""Which scoring rules came into a finished game, so that tests can show that they reached them."""

from collections import Counter

from oracle.networks import doubly_joined
from oracle.scoring import best_tickets, reached
from ttr_sim.boards import Ticket


def ticket_milestones(player, ticket, oracle):
    places = oracle.board.places
    countries = {city.country for city in places}
    values = reached(player.routes, ticket, places)
    abroad = [Ticket(ticket.a, place, points) for place, points in ticket.destinations if place in countries]
    several = len(ticket.destinations) > 1
    toured = oracle.rules["grand_tour_points"] and reached(player.routes, ticket, places, doubly_joined)
    return {
        "several destinations, none reached": several and not values,
        "several destinations, unlike ones reached": len(set(values)) > 1,
        "several destinations in a race": several and values and oracle.race,
        "several destinations on the tour": several and toured,
        "from a country": values and ticket.a in countries,
        "to a country": any(reached(player.routes, part, places) for part in abroad),
        "done but not on the tour": oracle.rules["grand_tour_points"] and values and not toured,
    }


def milestones(oracle):
    """The bonuses that scored, under their own names, and what became of the tickets."""
    result = oracle.result()
    found = Counter(bonus for bonus, points in result["bonuses"].items() if any(points))
    for player, points in zip(oracle.players, result["ticket_points"], strict=True):
        for ticket in player.tickets + player.done:
            found.update(name for name, so in ticket_milestones(player, ticket, oracle).items() if so)
        unaided, _ = best_tickets(tuple(player.routes), tuple(player.tickets), (), oracle.board.places)
        if player.stations and points > unaided and any(ticket.others for ticket in player.tickets):
            found["a loan, with several destinations held"] += 1
    return found
