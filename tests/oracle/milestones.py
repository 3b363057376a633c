"""Which scoring rules came into a finished game, so that tests can show that they reached them."""

from collections import Counter

from oracle.networks import doubly_joined
from oracle.scoring import best_tickets, loans_of, reached
from ttr_sim.boards import Ticket


def ticket_milestones(player, ticket, oracle):
    places = oracle.board.places
    countries = {city.country for city in places}
    abroad = [Ticket(ticket.a, place, points) for place, points in ticket.destinations if place in countries]
    values = reached(player.routes, ticket, places)
    has_tour = oracle.rules["grand_tour_points"] and not oracle.race
    toured = reached(player.routes, ticket, places, doubly_joined) if has_tour else []
    return {
        "several destinations, none reached": ticket.others and not values,
        "several destinations, unlike ones reached": len(set(values)) > 1,
        "several destinations in a race": ticket.others and values and oracle.race,
        "from a country": values and ticket.a in countries,
        "to a country": any(reached(player.routes, part, places) for part in abroad),
        "done but not on the tour": has_tour and values and not toured,
        "on the tour by a cheaper destination": toured and max(toured) < max(values),
    }


def loans_help_several_destinations(player, oracle):
    routes, places = tuple(player.routes), oracle.board.places
    tickets = tuple(ticket for ticket in player.tickets if ticket.others)
    loans = loans_of(player, oracle.players)
    return best_tickets(routes, tickets, loans, places) > best_tickets(routes, tickets, (), places)


def milestones(oracle):
    """The bonuses that scored, under their own names, and what became of the tickets."""
    found = Counter(bonus for bonus, points in oracle.result()["bonuses"].items() if any(points))
    for player in oracle.players:
        for ticket in player.tickets + player.done:
            found.update(name for name, so in ticket_milestones(player, ticket, oracle).items() if so)
        if loans_help_several_destinations(player, oracle):
            found["a loan towards one of several destinations"] += 1
    return found
