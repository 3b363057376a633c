"""The plan: a network for a seat's tickets, dearest first, each by its best path while the trains last."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._constants import MAX_CITIES, MAX_TICKETS
from ttr_sim._core.jit import inline, kernel, record_of
from ttr_sim._core.layout import NONE, Pile, Rules, State, layout
from ttr_sim._core.machine import WORD, local, lowest, without_lowest
from ttr_sim._core.payments import within_reach
from ttr_sim._core.routes import far_end, rivals_routes
from ttr_sim._observations.distances import (
    CLAIM_COST,
    SPARE_ROW,
    Atlas,
    add_to_hub,
    clear_row,
    column,
    cost_between,
    fill_atlas,
    route_through,
)
from ttr_sim._observations.features import FAR

LONGEST_SAVING = 30  # what rescuing a blocked ticket counts for, in half turns

# Its routes never close a loop, so they are fewer than the cities.
PLAN = layout(("count", "i2"), ("trains", "i2"), ("points", "i4"), ("routes", "u1", MAX_CITIES))
Plan: TypeAlias = Annotated[Any, record_of(PLAN)]
WALK = layout(("waiting", "i1", MAX_CITIES), ("seen", "i1", MAX_CITIES))
ORDER = layout(("places", "i1", MAX_TICKETS))


@inline
def ticket_cost(atlas: Atlas, rules: Rules, ticket: int) -> int:
    return cost_between(atlas, rules.ticket_a[ticket], rules.ticket_b[ticket])


@kernel
def best_loan(game: State, rules: Rules, seat: int, atlas: Atlas, city: int) -> tuple[int, int]:
    """The rival's route at a city that takes most off the seat's tickets, or NONE, and how much."""
    best, most = NONE, 0
    for word in range(rules.words):
        routes = rivals_routes(game, seat, word) & rules.touching[city, word]
        while routes:
            route = word * WORD + lowest(routes)
            routes = without_lowest(routes)
            other, saving = far_end(rules, route, city), 0
            for place in range(game.ticket_count[seat]):
                a, b = rules.ticket_a[game.tickets[seat, place]], rules.ticket_b[game.tickets[seat, place]]
                by_loan = min(
                    cost_between(atlas, a, city) + cost_between(atlas, b, other),
                    cost_between(atlas, b, city) + cost_between(atlas, a, other),
                )
                saving += min(LONGEST_SAVING, max(0, cost_between(atlas, a, b) - by_loan))
            if saving > most:
                best, most = route, saving
    return best, most


@kernel
def survey(game: State, rules: Rules, seat: int, atlas: Atlas) -> None:
    """Fill the atlas for a seat. Each of its stations, in turn, borrows the route that saves most."""
    for word in range(rules.words):
        reach, owned = within_reach(game, rules, seat, word), game.owned[seat, word]
        for bit in range(WORD):
            route = word * WORD + bit
            cost = rules.length[route] + CLAIM_COST if reach >> bit & 1 else FAR
            atlas.cost[route] = 0 if owned >> bit & 1 else cost
    fill_atlas(atlas, rules)
    for station in range(game.station_count[seat]):
        route, _ = best_loan(game, rules, seat, atlas, game.stations[seat, station])
        if route != NONE:
            atlas.cost[route] = 0
            fill_atlas(atlas, rules)


@kernel
def trace_path(rules: Rules, atlas: Atlas, ticket: int, path: Plan) -> None:
    """List the routes still to claim on one best path of a ticket that is not blocked."""
    walk = local(WALK)
    for city in range(MAX_CITIES):
        walk.seen[city] = 0
    goal, walk.waiting[0], waiting = rules.ticket_b[ticket], rules.ticket_a[ticket], 1
    left = ticket_cost(atlas, rules, ticket)
    path.count = path.trains = path.points = 0
    while left > 0 and waiting > 0:  # all the waiting cities are joined, at no cost, to the path so far
        waiting -= 1
        city = column(walk.waiting[waiting])
        walk.seen[city] = 1
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):
            route, target = rules.exit_route[exit], column(rules.exit_city[exit])
            cost = atlas.cost[route]
            if cost + cost_between(atlas, goal, target) != left or walk.seen[target]:
                continue
            if cost > 0:
                path.routes[path.count] = route
                path.count += 1
                path.trains += rules.length[route]
                path.points += rules.points[route]
                walk.waiting[0], waiting, left = target, 1, left - cost
                break
            walk.waiting[waiting], walk.seen[target] = target, 1
            waiting += 1


@kernel
def adopt_path(rules: Rules, atlas: Atlas, path: Plan, plan: Plan) -> None:
    """Add a path to the plan. Later tickets may use its routes for nothing."""
    clear_row(atlas, SPARE_ROW)
    for place in range(path.count):
        route = path.routes[place]
        plan.routes[plan.count + place], atlas.cost[route] = route, 0
        add_to_hub(atlas, rules, rules.route_a[route])
        add_to_hub(atlas, rules, rules.route_b[route])
    route_through(atlas, SPARE_ROW, rules.city_count, rules.city_count)
    plan.count += path.count
    plan.trains += path.trains
    plan.points += path.points


@inline
def take_on(rules: Rules, atlas: Atlas, ticket: int, trains: int, plan: Plan) -> tuple[bool, int]:
    """Add a ticket to the plan if so many trains allow. Returns whether they do, and the trains it needs."""
    cost = ticket_cost(atlas, rules, ticket)
    if cost == 0 or cost == FAR:
        return cost == 0, 0
    path = local(PLAN)
    trace_path(rules, atlas, ticket, path)
    fits = plan.trains + path.trains <= trains
    if fits:
        adopt_path(rules, atlas, path, plan)
    return fits, path.trains


@kernel
def sort_dearest_first(rules: Rules, tickets: Pile, count: int, places: Pile) -> None:
    """Fill `places` with the places of the first tickets of a pile, by points and then by number."""
    for place in range(count):
        ticket, rank = tickets[place], 0
        key = rules.ticket_points[ticket] * MAX_TICKETS - ticket
        for other in range(count):
            rank += rules.ticket_points[tickets[other]] * MAX_TICKETS - tickets[other] > key
        places[rank] = place
