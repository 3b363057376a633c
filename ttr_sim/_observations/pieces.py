"""The plain observation's slow features: they change only when a piece is placed or a ticket moves."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import ways_of, within_reach
from ttr_sim._core.layout import OUT_OF_GAME, Rules, State
from ttr_sim._jit import inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import WORD, bit_of, members
from ttr_sim._jit.lanes import LANES, capped_sum, equal_lanes, in_each_lane, lesser, read_lanes
from ttr_sim._observations.features import OWNED, Offsets, RawObservation
from ttr_sim._observations.mechanisms import DESTINATION_COSTS, find_destinations, write_destinations
from ttr_sim._observations.memo import Memo, blank, seat_at
from ttr_sim._paths import (
    DISTANCES,
    FAR,
    Distances,
    survey,
    ticket_cost,
    way_cost,
)
from ttr_sim._support.constants import MAX_CITIES

# Ways that are neither joined nor blocked, one to a lane: the costs from their ends to each city, and between them.
WAY_LANES = layout(
    ("from_a", "u1", (MAX_CITIES, LANES)),
    ("from_b", "u1", (MAX_CITIES, LANES)),
    ("cost", "u1", LANES),
    ("count", "i8"),
)
WayLanes: TypeAlias = Annotated[Any, record_of(WAY_LANES)]


@kernel
def write_rejects(game: State, rules: Rules, seat: int, at: Offsets, raw: RawObservation) -> None:
    gone, depth = at.ticket_gone, at.ticket_depth
    top = game.ticket_top
    for ticket in range(rules.ticket_count):
        raw[gone + ticket] = game.rejected[seat, ticket] == OUT_OF_GAME
    for ticket in range(rules.ticket_count):
        raw[depth + ticket] = max(0, game.rejected[seat, ticket] - top)
    for place in range(game.done_total):
        raw[gone + game.done[place]] = (game.done_by[place] - seat) % game.players + 1


@inline
def write_set(rules: Rules, word: int, routes: int, start: int, raw: RawObservation) -> None:
    for bit in range(min(WORD, rules.route_count - word * WORD)):
        raw[start + word * WORD + bit] = routes >> bit & 1


@kernel
def write_pieces(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation) -> None:
    """Add the routes that were claimed since the last time, the stations, and what is still open."""
    for after in range(game.players):
        owner = seat_at(game, seat, after)
        for place in range(memo.route_counts[after], game.route_count[owner]):
            route = game.routes[owner, place]
            raw[at.route_owner + after * rules.route_count + route] = OWNED + place
        memo.route_counts[after] = game.route_count[owner]
        for station in range(game.station_count[owner]):
            raw[at.station_owner + after * at.stations + game.stations[owner, station]] = 1
    for word in range(rules.words):
        write_set(rules, word, within_reach(game, rules, seat, word), at.route_open, raw)


@inline
def add_way(distances: Distances, rules: Rules, way: int, ways: WayLanes) -> None:
    lane = ways.count
    from_a, from_b = distances.between[rules.way_a[way]], distances.between[rules.way_b[way]]
    for city in range(rules.city_count):
        ways.from_a[city, lane] = from_a[city]
        ways.from_b[city, lane] = from_b[city]
    ways.cost[lane] = way_cost(distances, rules, way)
    ways.count += 1


@inline
def lies_on_a_best_path(distances: Distances, rules: Rules, route: int, ways: WayLanes) -> bool:
    """Tell whether going by a route, in either direction, costs one of the ways no more than its cheapest path."""
    one, other = rules.route_a[route], rules.route_b[route]
    forward = capped_sum(read_lanes(ways.from_a[one], 0), read_lanes(ways.from_b[other], 0))
    backward = capped_sum(read_lanes(ways.from_a[other], 0), read_lanes(ways.from_b[one], 0))
    by_route = capped_sum(lesser(forward, backward), in_each_lane(distances.cost[route]))
    lanes_in_use = (1 << ways.count) - 1
    return equal_lanes(by_route, read_lanes(ways.cost, 0)) & lanes_in_use != 0


@kernel
def mark_best_routes(
    game: State, rules: Rules, seat: int, distances: Distances, ways: WayLanes, memo: Memo
) -> None:
    """Add to `memo.best` the open routes on any cheapest path of some ways, and empty their lanes."""
    for word in range(rules.words):
        best = memo.best[word]
        for route in members(game.open[seat, word], word):
            best |= bit_of(route) * lies_on_a_best_path(distances, rules, route, ways)
        memo.best[word] = best
    ways.count = 0


@kernel
def write_best_paths(
    game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation
) -> None:
    blank(raw, at.ticket_held, at.ticket_depth)
    distances, costs = local(DISTANCES), local(DESTINATION_COSTS)
    ways = local(WAY_LANES)
    ways.count = 0
    survey(game, rules, seat, 0, distances)
    for place in range(game.offer_count[seat]):
        ticket = game.offer[seat, place]
        raw[at.ticket_offered + ticket] = place + 1
        raw[at.ticket_trains_needed + ticket] = ticket_cost(distances, rules, ticket)
    for word in range(rules.words):
        memo.best[word] = 0
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        raw[at.ticket_trains_needed + ticket] = ticket_cost(distances, rules, ticket)
        raw[at.ticket_held + ticket] = 1
        find_destinations(distances, rules, ticket, costs)
        for way in ways_of(rules, ticket):
            if 0 < way_cost(distances, rules, way) == costs.of_destination[rules.way_destination[way]] < FAR:
                add_way(distances, rules, way, ways)
                if ways.count == LANES:
                    mark_best_routes(game, rules, seat, distances, ways, memo)
    if ways.count:
        mark_best_routes(game, rules, seat, distances, ways, memo)
    if at.destination_trains_needed:
        write_destinations(game, rules, seat, distances, at, raw)
    for word in range(rules.words):
        write_set(rules, word, memo.best[word], at.route_best_path, raw)


@inline
def best_paths_unchanged(game: State, rules: Rules, seat: int, memo: Memo) -> bool:
    """Tell whether the rivals' claims have left the seat's best paths as they were."""
    lost = 0
    for word in range(rules.words):
        lost |= memo.best[word] & ~game.open[seat, word]
    return lost == 0 and game.station_count[seat] == 0 and game.offer_count[seat] == 0
