"""The plain observation's slow features: they change only when a piece is placed or a ticket moves."""

from ttr_sim._core.kernels import ways_of, within_reach
from ttr_sim._core.layout import OUT_OF_GAME, ROUTE_WORDS, Rules, State
from ttr_sim._jit import clear_record, inline, kernel, layout, local
from ttr_sim._jit.bits import WORD, bit_of, members
from ttr_sim._jit.lanes import LANES
from ttr_sim._observations.features import OWNED, Offsets, Sheet
from ttr_sim._observations.mechanisms import DESTINATION_COSTS, find_destinations, write_destinations
from ttr_sim._observations.sheet import Memo, blank, seat_at
from ttr_sim._paths import (
    DISTANCES,
    FAR,
    Distances,
    cities_on_the_way,
    cost_between,
    survey,
    ticket_cost,
    way_cost,
)

TOUCHED = layout(("once", "i8", ROUTE_WORDS), ("twice", "i8", ROUTE_WORDS))  # routes, by some cities


@kernel
def write_rejects(game: State, rules: Rules, seat: int, at: Offsets, sheet: Sheet) -> None:
    gone, depth = at.ticket_gone, at.ticket_depth
    top = game.ticket_top
    for ticket in range(rules.ticket_count):
        sheet[gone + ticket] = game.rejected[seat, ticket] == OUT_OF_GAME
    for ticket in range(rules.ticket_count):
        sheet[depth + ticket] = max(0, game.rejected[seat, ticket] - top)
    for place in range(game.done_total):
        sheet[gone + game.done[place]] = (game.done_by[place] - seat) % game.players + 1


@inline
def write_set(rules: Rules, word: int, routes: int, start: int, sheet: Sheet) -> None:
    for bit in range(min(WORD, rules.route_count - word * WORD)):
        sheet[start + word * WORD + bit] = routes >> bit & 1


@kernel
def write_pieces(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, sheet: Sheet) -> None:
    """Add the routes that were claimed since the last time, the stations, and what is still open."""
    for after in range(game.players):
        owner = seat_at(game, seat, after)
        for place in range(memo.route_counts[after], game.route_count[owner]):
            route = game.routes[owner, place]
            sheet[at.route_owner + after * rules.route_count + route] = OWNED + place
        memo.route_counts[after] = game.route_count[owner]
        for station in range(game.station_count[owner]):
            sheet[at.station_owner + after * at.stations + game.stations[owner, station]] = 1
    for word in range(rules.words):
        write_set(rules, word, within_reach(game, rules, seat, word), at.route_open, sheet)


@inline
def mark_best_routes(
    game: State, rules: Rules, seat: int, distances: Distances, way: int, memo: Memo
) -> None:
    """Add to `memo.best` the open routes on any cheapest path of a way that is not blocked."""
    a, b = rules.way_a[way], rules.way_b[way]
    touched = local(TOUCHED)
    clear_record(touched)
    for first in range(0, rules.city_count, LANES):
        for lane in members(cities_on_the_way(distances, a, b, first), 0):
            city = first + lane
            for word in range(ROUTE_WORDS):
                touched.twice[word] |= touched.once[word] & rules.touching[city, word]
                touched.once[word] |= rules.touching[city, word]
    for word in range(rules.words):
        for route in members(touched.twice[word] & game.open[seat, word] & ~memo.best[word], word):
            gain = cost_between(distances, a, rules.route_a[route]) - cost_between(
                distances, a, rules.route_b[route]
            )
            memo.best[word] |= bit_of(route) * (abs(gain) == distances.cost[route])


@kernel
def write_best_paths(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, sheet: Sheet) -> None:
    blank(sheet, at.ticket_held, at.ticket_depth)
    distances, costs = local(DISTANCES), local(DESTINATION_COSTS)
    survey(game, rules, seat, 0, distances)
    for place in range(game.offer_count[seat]):
        ticket = game.offer[seat, place]
        sheet[at.ticket_offered + ticket] = place + 1
        sheet[at.ticket_trains_needed + ticket] = ticket_cost(distances, rules, ticket)
    for word in range(rules.words):
        memo.best[word] = 0
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        sheet[at.ticket_trains_needed + ticket] = ticket_cost(distances, rules, ticket)
        sheet[at.ticket_held + ticket] = 1
        find_destinations(distances, rules, ticket, costs)
        for way in ways_of(rules, ticket):
            if 0 < way_cost(distances, rules, way) == costs.of_destination[rules.way_destination[way]] < FAR:
                mark_best_routes(game, rules, seat, distances, way, memo)
    if at.destination_trains_needed:
        write_destinations(game, rules, seat, distances, at, sheet)
    for word in range(rules.words):
        write_set(rules, word, memo.best[word], at.route_best_path, sheet)


@inline
def best_paths_stand(game: State, rules: Rules, seat: int, memo: Memo) -> bool:
    """Whether the rivals' claims have left the seat's best paths as they were."""
    lost = 0
    for word in range(rules.words):
        lost |= memo.best[word] & ~game.open[seat, word]
    return lost == 0 and game.station_count[seat] == 0 and game.offer_count[seat] == 0
