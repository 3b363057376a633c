"""The plan: a network for a seat's tickets, dearest first, each by its quickest path while the trains last."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._constants import MAX_CITIES, MAX_TICKETS
from ttr_sim._core.jit import inline, kernel, record_of
from ttr_sim._core.layout import NONE, Rules, layout
from ttr_sim._core.machine import WORD, bit_of, local, lowest, without_lowest, word_of
from ttr_sim._observations.distances import (
    LANES,
    REGISTER,
    SPARE_ROW,
    Atlas,
    assign,
    column,
    cost_between,
    exit_of,
    relax,
    route_through,
)
from ttr_sim._observations.features import FAR, Offsets
from ttr_sim._observations.survey import ticket_cost

CLAIM_COST = 2  # the plan counts half turns: one for each card, and two for each claim

# Its routes never close a loop, so they are fewer than the cities.
PLAN = layout(("count", "i2"), ("trains", "i2"), ("points", "i4"), ("routes", "u1", MAX_CITIES))
Plan: TypeAlias = Annotated[Any, record_of(PLAN)]
WALK = layout(("waiting", "i1", MAX_CITIES), ("seen", "i1", MAX_CITIES))
ORDER = layout(("ranks", "i8", MAX_TICKETS // WORD), ("tickets", "u1", MAX_TICKETS))
Order: TypeAlias = Annotated[Any, record_of(ORDER)]


@kernel
def trace_path(rules: Rules, atlas: Atlas, ticket: int, path: Plan) -> None:
    """List the routes still to claim on one quickest path of a ticket that is not blocked."""
    walk, goal = local(WALK), rules.ticket_b[ticket]
    for city in range(MAX_CITIES):
        walk.seen[city] = 0
    city, waiting, left = column(rules.ticket_a[ticket]), 0, ticket_cost(atlas, rules, ticket)
    while left > 0:  # the waiting cities are joined, at no cost, to the path so far
        walk.seen[city], onward = 1, NONE
        for exit in range(
            rules.first_exit[city], rules.first_exit[city + 1]
        ):  # it has no branch to mispredict
            target, cost = exit_of(atlas, rules, exit)
            rest = cost_between(atlas, goal, target)
            onward = exit if (cost + rest == left) & (rest < left) else onward
            is_new = (cost == 0) & (walk.seen[target] == 0)
            walk.waiting[column(waiting)] = target
            walk.seen[target] |= is_new
            waiting += is_new
        if onward == NONE:
            waiting -= 1
            city = column(walk.waiting[column(waiting)])
            continue
        route = path.routes[column(path.count)] = rules.exit_route[onward]
        path.count += 1
        path.trains += rules.length[route]
        path.points += rules.points[route]
        city, cost = exit_of(atlas, rules, onward)
        waiting, left = 0, left - cost


@kernel
def adopt_path(rules: Rules, atlas: Atlas, path: Plan, plan: Plan) -> None:
    """Add a path to the plan. Later tickets may use its routes for nothing."""
    cities, nearest = rules.city_count, local(REGISTER)
    for place in range(path.count):
        route = path.routes[place]
        plan.routes[column(plan.count + place)], atlas.cost[route] = route, 0
    for lane in range(0, cities, LANES):  # the spare row gets the cost from each city to the path
        assign(nearest, 0, 0, atlas, 0, lane, FAR)
        for place in range(path.count):
            relax(nearest, 0, 0, atlas, rules.route_a[path.routes[place]], lane, 0)
            relax(nearest, 0, 0, atlas, rules.route_b[path.routes[place]], lane, 0)
        assign(atlas, SPARE_ROW, lane, nearest, 0, 0, 0)
    route_through(atlas, atlas, SPARE_ROW, SPARE_ROW, cities, cities)
    plan.count += path.count
    plan.trains += path.trains
    plan.points += path.points


@inline
def find_path(rules: Rules, atlas: Atlas, ticket: int, trains: int, path: Plan) -> bool:
    """Trace a ticket's quickest path, if so many trains can build it in no more turns than that and one."""
    cost = ticket_cost(atlas, rules, ticket)
    path.count = path.trains = path.points = 0
    if cost == 0 or cost > min(2 * trains + CLAIM_COST, FAR - 1):
        return cost == 0
    trace_path(rules, atlas, ticket, path)
    return path.trains <= trains


@inline
def clear_order(order: Order) -> None:
    for word in range(len(order.ranks)):
        order.ranks[word] = 0


@inline
def add_in_order(order: Order, at: Offsets, ticket: int) -> None:
    order.ranks[word_of(at.rank[ticket])] |= bit_of(at.rank[ticket])


@inline
def list_dearest_first(order: Order, at: Offsets) -> int:
    """Fill `order.tickets` with those that were added, and return their count."""
    count = 0
    for word in range(len(order.ranks)):
        ranks = order.ranks[word]
        while ranks:
            order.tickets[count] = at.ranked[word * WORD + lowest(ranks)]
            count, ranks = count + 1, without_lowest(ranks)
    return count
