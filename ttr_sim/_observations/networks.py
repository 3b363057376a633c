"""The extended features of the routes that the seats have claimed, and of those that are still open."""

from ttr_sim._core.kernels import joined, longest_path, within_reach
from ttr_sim._core.layout import KINDS, Rules, State
from ttr_sim._jit import inline, kernel
from ttr_sim._jit.bits import WORD, bit_of, count_bits, members
from ttr_sim._observations.features import Offsets, RawObservation
from ttr_sim._observations.memo import Memo, blank, seat_at

LONG_ROUTE = 5


@inline
def note_city(rules: Rules, memo: Memo, after: int, city: int) -> None:
    """Record that a seat's network has reached a city for the first time."""
    for word in range(rules.words):
        memo.at_both_ends[after, word] |= memo.at_one_end[after, word] & rules.touching[city, word]
        memo.at_one_end[after, word] |= rules.touching[city, word]


@inline
def measure_part(game: State, rules: Rules, owner: int, city: int) -> tuple[int, bool]:
    """Return the trains in the part of a seat's network that holds a city, and whether one path takes them all."""
    network = game.network[owner]
    trains = 0
    low = high = 0  # a bit for each city with an odd count of routes
    for place in range(game.route_count[owner]):
        route = game.routes[owner, place]
        inside = network[rules.route_a[route]] == network[city]
        trains += rules.length[route] * inside
        for end in (rules.route_a[route], rules.route_b[route]):
            low ^= bit_of(end) * (inside & (end < WORD))
            high ^= bit_of(end) * (inside & (end >= WORD))
    return trains, count_bits(low) + count_bits(high) <= 2


@kernel
def write_networks(
    game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation
) -> None:
    """Add the routes that were claimed since the last time."""
    for after in range(game.players):
        owner = seat_at(game, seat, after)
        longer = False
        for place in range(memo.routes_traced[after], game.route_count[owner]):
            route = game.routes[owner, place]
            for city in (rules.route_a[route], rules.route_b[route]):
                raw[(at.city_rivals_reach if after else at.city_reached) + city] = 1
                memo.degree[city] += after == 0
                if after and not memo.seats[city] >> after & 1:
                    memo.seats[city] |= 1 << after
                    note_city(rules, memo, after, city)
            trains, is_one_path = measure_part(game, rules, owner, city)
            longer |= trains > raw[at.seat_longest_path + after] and not is_one_path
            raw[at.seat_longest_path + after] = max(raw[at.seat_longest_path + after], trains * is_one_path)
        memo.routes_traced[after] = game.route_count[owner]
        if longer:
            raw[at.seat_longest_path + after] = longest_path(game, rules, owner)[0]


@inline
def write_longest(rules: Rules, word: int, routes: int, start: int, raw: RawObservation) -> None:
    """Raise each colour's entry to the longest of some routes."""
    for route in members(routes, word):
        place = start + rules.color[route]
        raw[place] = max(raw[place], rules.length[route])


@kernel
def write_open_routes(
    game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation
) -> None:
    """Write the features of the open routes. Call it after `write_paths`, whose loose ends it reads."""
    blank(raw, at.card_longest_open, at.card_longest_extending + KINDS)
    loose_end = at.city_loose_end
    long_routes = 0
    for word in range(rules.words):
        reach = within_reach(game, rules, seat, word)
        extending = 0
        long_routes += count_bits(reach & ~rules.fits[LONG_ROUTE - 1, word])
        for city in range(rules.city_count):
            extending |= rules.touching[city, word] & -raw[loose_end + city]
        write_longest(rules, word, reach, at.card_longest_open, raw)
        write_longest(rules, word, reach & extending, at.card_longest_extending, raw)
        for after in range(1, game.players):
            rival = seat_at(game, seat, after)
            routes = reach & memo.at_both_ends[after, word]
            for route in members(routes, word):
                apart = not joined(game, rival, rules.route_a[route], rules.route_b[route])
                raw[at.route_rival_gap + route] |= apart
    raw[at.game_long_routes] = long_routes
