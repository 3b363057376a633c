"""Fills in the graph's rows for the seat to move, from its view. Each divisor is a usual size of its number."""

from ttr_sim._core.kernels import cards_missing, is_joined, joined, reaches, within_reach
from ttr_sim._core.layout import GRAY, KINDS, LOCOMOTIVE, OUT_OF_GAME, Rules, State
from ttr_sim._jit import IntRows, copy_record, inline, kernel
from ttr_sim._jit.bits import holds, members
from ttr_sim._paths import FAR, Distances, cheapest_way, cost_between, way_cost
from ttr_sim.agents._graph.features import (
    OPTION_FEATURES,
    SITUATION_FEATURES,
    ActionRow,
    CardRows,
    CityRows,
    GameRow,
    RouteRow,
    RouteRows,
    SeatRows,
    TicketRows,
)
from ttr_sim.agents._network.cuts import CERTAIN
from ttr_sim.agents._network.inputs import LARGEST_INPUT, Numbers, Option
from ttr_sim.agents._network.options import open_exits
from ttr_sim.agents._network.records import Evaluation, NetworkState, Scratch
from ttr_sim.agents._network.shortlist import path_gain
from ttr_sim.agents._network.situation import describe_rival, points_in_sight
from ttr_sim.agents._network.survey import has_open_twin, rival_ends
from ttr_sim.agents._planner.claims import extends
from ttr_sim.agents._planner.plan import ticket_worth
from ttr_sim.agents._planner.records import PlannerState

USUAL_UNIT = 50.0  # points
FARTHEST = 32  # trains; a city or ticket that is further off, or cut off, reads as this


@inline
def copy_features(target: Numbers, source: Numbers, count: int) -> None:
    for place in range(count):
        target[place] = max(-LARGEST_INPUT, min(source[place], LARGEST_INPUT))


@inline
def seat_after(game: State, later: int) -> int:
    return (game.seat + later) % game.players


@inline
def describe_game(policy: NetworkState, evaluation: Evaluation, row: GameRow) -> None:
    copy_features(row.values, evaluation.situation.values, SITUATION_FEATURES)
    row.to_move = 1
    row.over = 0
    row.points = min(evaluation.base / policy.unit, LARGEST_INPUT)
    row.unit = min(policy.unit / USUAL_UNIT, LARGEST_INPUT)


@inline
def describe_action(option: Option, shortlisted: bool, row: ActionRow) -> None:
    copy_features(row.values, option.values, OPTION_FEATURES)
    row.shortlisted = shortlisted


@kernel
def describe_seat_rows(game: State, rules: Rules, policy: NetworkState, rows: SeatRows) -> None:
    for later in range(game.players):
        seat = seat_after(game, later)
        describe_rival(game, rules, policy, seat, rows[later].public)
        rows[later].points = points_in_sight(game, rules, policy.survey, seat) / policy.unit


@kernel
def describe_cards(game: State, scratch: Scratch, rows: CardRows) -> None:
    for kind in range(KINDS):
        copy_record(rows[kind].card, scratch.piles[kind])
        rows[kind].locomotive = kind == LOCOMOTIVE
        rows[kind].discards = game.discards[kind] / 8


@kernel
def describe_cities(
    game: State, rules: Rules, policy: NetworkState, distances: Distances, rows: CityRows
) -> None:
    seat = game.seat
    for city in range(rules.city_count):
        row = rows[city]
        row.present = 1
        row.open_exits = open_exits(game, rules, city) / 4
        row.reached = reaches(game, rules, seat, city)
        row.trains_to_reach = trains_to_reach(game, rules, distances, city) / 8
        row.rivals_reach = policy.survey.rivals_reach[city] / 2
        row.path_from_here = 2 * policy.survey.reach[city] / rules.trains
        row.rival_station = game.has_station[city]
        row.pending = city == game.city
        row.attraction = rules.attraction[city]
        row.district = rules.district[city] / 4
        row.country = rules.country[city] > 0
        row.coast = rules.coast[city] > 0
    for station in range(game.station_count[seat]):
        rows[game.stations[seat, station]].own_station = 1
        rows[game.stations[seat, station]].rival_station = 0
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        if not is_joined(game, rules, seat, ticket):
            way = cheapest_way(distances, rules, ticket)
            rows[rules.way_a[way]].ticket_ends += 1
            rows[rules.way_b[way]].ticket_ends += 1


@inline
def trains_to_reach(game: State, rules: Rules, distances: Distances, city: int) -> int:
    """Find how many trains would join a city to the mover's routes. It is 0 while the mover has none."""
    least = FARTHEST if game.route_count[game.seat] else 0
    for place in range(game.route_count[game.seat]):
        least = min(least, cost_between(distances, rules.route_a[game.routes[game.seat, place]], city))
    return least


@inline
def describe_printed_route(rules: Rules, policy: NetworkState, route: int, row: RouteRow) -> None:
    row.present = 1
    row.length = rules.length[route] / 4
    row.points = 5 * rules.points[route] / policy.unit
    row.gray = rules.color[route] == GRAY
    row.tunnel = rules.tunnel[route] * rules.tunnel_cards / 3
    row.ferry = rules.ferry[route] / 2
    row.trade = rules.trade[route] / 4
    row.detour = min(rules.detour[route], 8) / 4


@inline
def describe_open_route(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    scratch: Scratch,
    route: int,
    row: RouteRow,
) -> None:
    seat, survey = game.seat, policy.survey
    a, b = rules.route_a[route], rules.route_b[route]
    missing = cards_missing(game, rules, seat, route)
    row.open = 1
    row.twinned = has_open_twin(game, rules, route)
    row.claimable = missing == 0
    row.cards_missing = missing / 4
    row.pending = route == game.route
    row.planned = holds(survey.planned, route)
    row.quick_planned = holds(scratch.quick, route)
    row.saving = scratch.saving[route] / 6
    row.nearness = max(0, 8 - scratch.regret[route]) / 8
    row.extends = extends(planner, route)
    row.path_gain = 0 if row.planned else min(path_gain(rules, survey, route), 12) / 4
    row.touches = reaches(game, rules, seat, a) or reaches(game, rules, seat, b)
    row.loops = joined(game, seat, a, b)
    row.rival_ends = rival_ends(rules, survey, route) / 2
    row.danger = min(survey.danger[route], 48) / 16
    row.gap = survey.gap[route] / 8
    row.rival_use = survey.contest.use[route] / CERTAIN


@kernel
def describe_routes(
    game: State, rules: Rules, planner: PlannerState, policy: NetworkState, scratch: Scratch, rows: RouteRows
) -> None:
    for route in range(rules.route_count):
        describe_printed_route(rules, policy, route, rows[route])
    for word in range(rules.words):
        for route in members(within_reach(game, rules, game.seat, word), word):
            describe_open_route(game, rules, planner, policy, scratch, route, rows[route])
        for later in range(game.players):
            for route in members(game.owned[seat_after(game, later), word], word):
                rows[route].owned_by[later] = 1


@kernel
def describe_tickets(
    game: State, rules: Rules, policy: NetworkState, distances: Distances, rows: TicketRows, ends: IntRows
) -> None:
    for ticket in range(rules.ticket_count):
        row = rows[ticket]
        way = cheapest_way(distances, rules, ticket)
        trains = way_cost(distances, rules, way)
        ends[ticket, 0] = rules.way_a[way]
        ends[ticket, 1] = rules.way_b[way]
        row.present = 1
        row.points = 3 * ticket_worth(rules, rules.way_points[way]) / policy.unit
        row.length = rules.distance[rules.way_a[way], rules.way_b[way]] / 12
        row.long = rules.ticket_long[ticket]
        row.destinations = rules.first_way[ticket + 1] - rules.first_way[ticket] > 1
        row.joined = trains == 0
        row.trains_needed = min(trains, FARTHEST) / 12
        row.blocked = trains == FAR or trains > game.trains[game.seat]
        row.gone = game.rejected[game.seat, ticket] == OUT_OF_GAME
        for later in range(1, game.players):
            row.rival_chance += policy.survey.contest.chance[seat_after(game, later), ticket] / CERTAIN
    for place in range(game.done_total):
        rows[game.done[place]].gone = 1
