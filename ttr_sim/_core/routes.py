"""Routes and stations on the board: who may take them, and what they join."""

from ttr_sim._core.layout import ROUTE_WORDS, Pile, Rules, State
from ttr_sim._jit import inline, kernel
from ttr_sim._jit.bits import bit_of, count_bits, holds, word_of
from ttr_sim._support.constants import MAX_CITIES


@inline
def is_open(game: State, seat: int, route: int) -> bool:
    return holds(game.open[seat], route)


@inline
def owns(game: State, seat: int, route: int) -> bool:
    return holds(game.owned[seat], route)


@inline
def joined(game: State, seat: int, city: int, other: int) -> bool:
    return game.network[seat, city] == game.network[seat, other]


@inline
def reaches(game: State, rules: Rules, seat: int, city: int) -> bool:
    routes = 0
    for word in range(ROUTE_WORDS):
        routes |= game.owned[seat, word] & rules.touching[city, word]
    return routes != 0


@inline
def far_end(rules: Rules, route: int, city: int) -> int:
    return rules.route_a[route] + rules.route_b[route] - city


@inline
def rivals_routes(game: State, seat: int, word: int) -> int:
    routes = 0
    for rival in range(game.players):
        if rival != seat:
            routes |= game.owned[rival, word]
    return routes


@inline
def join_cities(network: Pile, city: int, other: int) -> None:
    kept, merged = network[city], network[other]
    for place in range(MAX_CITIES):  # a fixed length makes this four vector operations
        network[place] = kept if network[place] == merged else network[place]


@kernel
def close_to_all(game: State, route: int) -> None:
    for seat in range(game.players):
        game.open[seat, word_of(route)] &= ~bit_of(route)


@kernel
def close_route(game: State, route: int) -> None:
    """Take a route off the board, with its identical twins. Only a set-up does this."""
    game.closed[word_of(route)] |= bit_of(route)
    close_to_all(game, route)


@kernel
def place_trains(game: State, rules: Rules, seat: int, route: int) -> None:
    """Give a route to a seat, and close its twins to those who may not have them (ruling 16)."""
    game.owned[seat, word_of(route)] |= bit_of(route)
    game.routes[seat, game.route_count[seat]] = route
    game.route_count[seat] += 1
    game.trains[seat] -= rules.length[route]
    game.route_points[seat] += rules.points[route]
    join_cities(game.network[seat], rules.route_a[route], rules.route_b[route])
    game.copies_taken[route] += 1
    if game.copies_taken[route] >= rules.copies[route]:
        close_to_all(game, route)
    for player in range(game.players):
        if player == seat or game.players < rules.doubles_from_players:
            for word in range(rules.words):
                game.open[player, word] &= ~rules.twins[route, word]


@kernel
def place_station(game: State, seat: int, city: int) -> None:
    game.stations[seat, game.station_count[seat]] = city
    game.station_count[seat] += 1
    game.has_station[city] = 1


@inline
def routes_at(game: State, rules: Rules, seat: int, city: int) -> int:
    count = 0
    for word in range(rules.words):
        count += count_bits(game.owned[seat, word] & rules.touching[city, word])
    return count
