"""Which rivals' routes a seat's stations borrow: the joint choice that is best for its tickets (ruling 27)."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import NONE, Rules, State
from ttr_sim._core.routes import far_end, join_cities, joined, rivals_routes
from ttr_sim._core.tickets import points_reached, ticket_score
from ttr_sim._jit import inline, kernel, layout, record_of
from ttr_sim._jit.bits import members
from ttr_sim._support.constants import MAX_CITIES, MAX_STATIONS

LOANS = layout(
    ("options", "i2", (MAX_STATIONS, MAX_CITIES)),  # NONE, then a route to each other part of the network
    ("option_count", "i2", MAX_STATIONS),
    ("chosen", "i2", MAX_STATIONS),  # places among the options
    ("best", "i2", MAX_STATIONS),
    ("network", "i1", MAX_CITIES),  # the seat's, with the chosen routes
)
Loans: TypeAlias = Annotated[Any, record_of(LOANS)]


@kernel
def list_options(game: State, rules: Rules, seat: int, station: int, loans: Loans) -> None:
    city = game.stations[seat, station]
    options = loans.options[station]
    options[0] = NONE
    count = 1
    for word in range(rules.words):
        for route in members(rivals_routes(game, seat, word) & rules.touching[city, word], word):
            reached = far_end(rules, route, city)
            known = joined(game, seat, reached, city)
            for place in range(1, count):
                known |= joined(game, seat, reached, far_end(rules, options[place], city))
            if not known:
                options[count] = route
                count += 1
    loans.option_count[station] = count
    loans.chosen[station] = loans.best[station] = 0


@inline
def lent_route(loans: Loans, station: int) -> int:
    return loans.options[station, loans.chosen[station]]


@inline
def is_done(rules: Rules, loans: Loans, ticket: int) -> bool:
    return points_reached(rules, loans.network, ticket) > 0


@kernel
def tally_tickets(game: State, rules: Rules, seat: int, loans: Loans) -> tuple[int, int]:
    """Net points and tickets done, with the chosen routes borrowed."""
    for city in range(MAX_CITIES):
        loans.network[city] = game.network[seat, city]
    for station in range(game.station_count[seat]):
        route = lent_route(loans, station)
        if route != NONE:
            join_cities(loans.network, rules.route_a[route], rules.route_b[route])
    points = done = 0
    for place in range(game.ticket_count[seat]):
        scored = ticket_score(rules, loans.network, game.tickets[seat, place])
        points += scored
        done += scored > 0
    return points, done


@inline
def choose_next(loans: Loans, stations: int) -> bool:
    """Count on like an odometer. False once every choice has been tried."""
    for station in range(stations):
        loans.chosen[station] += 1
        if loans.chosen[station] < loans.option_count[station]:
            return True
        loans.chosen[station] = 0
    return False


@kernel
def borrow_best(game: State, rules: Rules, seat: int, loans: Loans) -> tuple[int, int]:
    """Choose the loans that give most points, then most tickets, and return those two. None is needless."""
    stations = game.station_count[seat]
    for station in range(stations):
        list_options(game, rules, seat, station, loans)
    best = tally_tickets(game, rules, seat, loans)
    if stations == 0:
        return best
    while choose_next(loans, stations):
        tally = tally_tickets(game, rules, seat, loans)
        if tally > best:
            best = tally
            for station in range(stations):
                loans.best[station] = loans.chosen[station]
    for station in range(stations):
        loans.chosen[station] = loans.best[station]
    return tally_tickets(game, rules, seat, loans)
