"""Scores by brute force: every pair of cities on a ticket and every use of the stations is tried.

`places` is the board's `City` records. Only their own fields are read, not what the board makes of them.
"""

from functools import lru_cache
from itertools import product

from oracle.networks import doubly_joined, joined, longest_path


def cities_of(end, places):
    """A ticket's end is a city, or any crossing of a country (45)."""
    return [city.name for city in places if city.country == end] or [end]


def reached(routes, ticket, places, link=joined):
    """The value of each destination that the routes link to the ticket's origin (45, 46)."""
    values = []
    for destination, points in ticket.destinations:
        pairs = product(cities_of(ticket.a, places), cities_of(destination, places))
        if any(link(tuple(routes), start, goal) for start, goal in pairs):
            values.append(points)
    return values


def worth(routes, ticket, places):
    """The highest value reached, or minus the lowest printed (45)."""
    lowest = min(points for _, points in ticket.destinations)
    return max(reached(routes, ticket, places), default=-lowest)


@lru_cache(maxsize=64)
def best_tickets(routes, tickets, loans, places=()):
    """Net points and tickets done, where `loans` lists the routes open to each station (27)."""
    outcomes = []
    for borrowed in product(*(choice for choice in loans if choice)):
        values = [worth(routes + borrowed, ticket, places) for ticket in tickets]
        outcomes.append((sum(values), sum(value > 0 for value in values)))
    return max(outcomes)


def loans_of(player, players):
    """For each of the player's stations, the rivals' routes at its city."""
    foreign = [route for rival in players if rival is not player for route in rival.routes]
    return tuple(tuple(r for r in foreign if city in (r.a, r.b)) for city in player.stations)


def ticket_score(player, players, rules, places):
    if rules["ticket_target"]:
        return player.race_count, player.race_count
    return best_tickets(tuple(player.routes), tuple(player.tickets), loans_of(player, players), places)


def grand_tour(player, totals, places):
    """Rulings 43 and 44."""
    count = sum(bool(reached(player.routes, ticket, places, doubly_joined)) for ticket in player.tickets)
    return [0, *totals][min(count, len(totals))]


def attractions(player, places):
    """How many the player's routes touch (49)."""
    touched = {city for route in player.routes for city in (route.a, route.b)}
    return sum(city.attraction and city.name in touched for city in places)


def districts(player, places):
    """The sum of the numbers of those whose places are all joined to each other (50)."""
    total = 0
    for number in {city.district for city in places} - {None}:
        names = [city.name for city in places if city.district == number]
        if all(joined(tuple(player.routes), a, b) for a, b in product(names, names)):
            total += number
    return total


def leaders(values):
    return [value == max(values) for value in values]  # 30: a tie at zero is a tie


def bonuses(players, rules, places, done, paths):
    """Each bonus that the rules have, by seat. A race has none."""
    if rules["ticket_target"]:
        return {}
    found = {}
    if points := rules["longest_path_bonus"]:
        found["longest_path"] = tuple(points * leads for leads in leaders(paths))
    if points := rules["globetrotter_bonus"]:
        found["globetrotter"] = tuple(points * leads for leads in leaders(done))  # 39
    if rules["stations"] and (points := rules["station_points"]):
        found["stations"] = tuple(points * (rules["stations"] - len(p.stations)) for p in players)
    if totals := rules["grand_tour_points"]:
        found["grand_tour"] = tuple(grand_tour(p, totals, places) for p in players)
    if points := rules["attraction_points"]:
        found["attractions"] = tuple(points * attractions(p, places) for p in players)
    if points := rules["district_points"]:
        found["districts"] = tuple(points * districts(p, places) for p in players)
    return found


def winners(scores, tie_breaks):
    """The seats that lead on score, then on each tie-break in turn (32, 52)."""
    ranks = list(zip(scores, *tie_breaks, strict=True))
    return tuple(seat for seat, rank in enumerate(ranks) if rank == max(ranks))


def score(players, rules, places):
    """The fields of a Result, but for `ended_by`."""
    ticket_points, done = zip(*(ticket_score(p, players, rules, places) for p in players), strict=True)
    paths = tuple(longest_path(tuple(p.routes)) for p in players)
    route_points = (0,) * len(players)
    if not rules["ticket_target"]:
        route_points = tuple(sum(rules["route_points"][r.length - 1] for r in p.routes) for p in players)
    by_bonus = bonuses(players, rules, places, done, paths)
    bonus_points = tuple(sum(points[seat] for points in by_bonus.values()) for seat in range(len(players)))
    scores = tuple(map(sum, zip(route_points, ticket_points, bonus_points, strict=True)))
    merits = {
        "tickets": done,
        "stations": [-len(p.stations) for p in players],
        "path_bonus": leaders(paths),
        "path": paths,
    }
    return {
        "scores": scores,
        "route_points": route_points,
        "ticket_points": ticket_points,
        "bonus_points": bonus_points,
        "bonuses": by_bonus,
        "tickets_done": done,
        "longest_path": paths,
        "winners": winners(scores, [merits[name] for name in rules["tie_breaks"]]),
    }
