"""Scores by brute force: every trail is walked, and every use of the stations is tried."""

from functools import lru_cache
from itertools import product


def reachable(routes, start):
    cities = {start}
    while True:
        more = {city for r in routes if r.a in cities or r.b in cities for city in (r.a, r.b)}
        if more <= cities:
            return cities
        cities |= more


def joined(routes, ticket):
    return ticket.b in reachable(routes, ticket.a)


@lru_cache(maxsize=64)
def longest_path(routes):
    """Ruling 29."""

    def onward(city, unused):
        best = 0
        for i, (a, b, length) in enumerate(unused):
            if city in (a, b):
                best = max(best, length + onward(b if city == a else a, unused[:i] + unused[i + 1 :]))
        return best

    edges = [(r.a, r.b, r.length) for r in routes]
    return max((onward(city, edges) for city in {city for edge in edges for city in edge[:2]}), default=0)


@lru_cache(maxsize=64)
def best_tickets(routes, tickets, loans):
    """Net points and tickets done, where `loans` lists the routes open to each station (27)."""
    outcomes = []
    for borrowed in product(*(choice for choice in loans if choice)):
        done = [joined(routes + borrowed, ticket) for ticket in tickets]
        points = sum(t.points if ok else -t.points for t, ok in zip(tickets, done, strict=True))
        outcomes.append((points, sum(done)))
    return max(outcomes)


def ticket_score(player, players, rules):
    if rules["ticket_target"]:
        return player.race_count, player.race_count
    foreign = [route for rival in players if rival is not player for route in rival.routes]
    loans = tuple(tuple(r for r in foreign if city in (r.a, r.b)) for city in player.stations)
    return best_tickets(tuple(player.routes), tuple(player.tickets), loans)


def winners(scores, tie_breaks):
    """The seats that lead on score, then on each tie-break in turn (32)."""
    ranks = list(zip(scores, *tie_breaks, strict=True))
    return tuple(seat for seat, rank in enumerate(ranks) if rank == max(ranks))


def score(players, rules):
    """The fields of a Result, but for `ended_by`."""
    ticket_points, done = zip(*(ticket_score(p, players, rules) for p in players), strict=True)
    paths = tuple(longest_path(tuple(p.routes)) for p in players)
    has_longest = [path == max(paths) for path in paths]  # 30: a tie at zero is a tie
    route_points = bonus_points = (0,) * len(players)
    if not rules["ticket_target"]:
        route_points = tuple(sum(rules["route_points"][r.length - 1] for r in p.routes) for p in players)
        bonus_points = tuple(
            rules["longest_path_bonus"] * has_longest[seat]
            + rules["globetrotter_bonus"] * (done[seat] == max(done))
            + rules["station_points"] * (rules["stations"] - len(player.stations))
            for seat, player in enumerate(players)
        )
    scores = tuple(map(sum, zip(route_points, ticket_points, bonus_points, strict=True)))
    merits = {
        "tickets": done,
        "stations": [-len(p.stations) for p in players],
        "path_bonus": has_longest,
        "path": paths,
    }
    return {
        "scores": scores,
        "route_points": route_points,
        "ticket_points": ticket_points,
        "bonus_points": bonus_points,
        "tickets_done": done,
        "longest_path": paths,
        "winners": winners(scores, [merits[name] for name in rules["tie_breaks"]]),
    }
