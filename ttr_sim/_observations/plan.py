"""The plan: a network for a seat's tickets, dearest first, each by its quickest path while the trains last."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import NONE, Rules
from ttr_sim._jit import inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import WORD, bit_of, members, word_of
from ttr_sim._jit.lanes import LANES, in_each_lane, lesser, read_lanes, write_lanes
from ttr_sim._observations.distances import BY_CITY, Atlas, add_shortcut, cost_between, exit_of
from ttr_sim._observations.features import FAR, Offsets
from ttr_sim._observations.survey import cheapest_way, ticket_cost, way_cost
from ttr_sim._support.constants import MAX_CITIES, MAX_TICKETS

CLAIM_COST = 2  # the plan counts half turns: one for each card, and two for each claim

# Its routes never close a loop, so they are fewer than the cities.
GUIDE = layout(("count", "i2"), ("trains", "i2"), ("points", "i4"), ("routes", "u1", MAX_CITIES))
Guide: TypeAlias = Annotated[Any, record_of(GUIDE)]
WALK = layout(("waiting", "i1", MAX_CITIES), ("seen", "i1", MAX_CITIES))
RANKING = layout(("ranks", "i8", MAX_TICKETS // WORD), ("tickets", "u1", MAX_TICKETS))
Ranking: TypeAlias = Annotated[Any, record_of(RANKING)]


@kernel
def trace_path(rules: Rules, atlas: Atlas, ticket: int, path: Guide) -> None:
    """List the routes still to claim on one quickest path of a ticket that is not blocked."""
    walk = local(WALK)
    way = cheapest_way(atlas, rules, ticket)
    goal = rules.way_b[way]
    for city in range(MAX_CITIES):
        walk.seen[city] = 0
    city = rules.way_a[way]
    waiting = 0
    left = way_cost(atlas, rules, way)
    while left > 0:  # the waiting cities are joined, at no cost, to the path so far
        walk.seen[city], onward = 1, NONE
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):  # with no branch to mispredict
            target, cost = exit_of(atlas, rules, exit)
            rest = cost_between(atlas, goal, target)
            onward = exit if (cost + rest == left) & (rest < left) else onward
            is_new = (cost == 0) & (walk.seen[target] == 0)
            walk.waiting[waiting] = target
            walk.seen[target] |= is_new
            waiting += is_new
        if onward == NONE:
            waiting -= 1
            city = walk.waiting[waiting]
            continue
        route = path.routes[path.count] = rules.exit_route[onward]
        path.count += 1
        path.trains += rules.length[route]
        path.points += rules.points[route]
        city, cost = exit_of(atlas, rules, onward)
        waiting = 0
        left = left - cost


@kernel
def adopt_path(rules: Rules, atlas: Atlas, path: Guide, plan: Guide) -> None:
    """Add a path to the plan. Later tickets may use its routes for nothing."""
    for place in range(path.count):
        plan.routes[plan.count + place] = path.routes[place]
        atlas.cost[path.routes[place]] = 0
    to_path = local(BY_CITY).bytes
    for first in range(0, rules.city_count, LANES):
        nearest = in_each_lane(FAR)
        for place in range(path.count):
            nearest = lesser(nearest, read_lanes(atlas.between[rules.route_a[path.routes[place]]], first))
            nearest = lesser(nearest, read_lanes(atlas.between[rules.route_b[path.routes[place]]], first))
        write_lanes(to_path, first, nearest)
    add_shortcut(atlas, to_path, to_path, rules.city_count, rules.city_count)
    plan.count += path.count
    plan.trains += path.trains
    plan.points += path.points


@inline
def find_path(rules: Rules, atlas: Atlas, ticket: int, trains: int, path: Guide) -> bool:
    """Trace a ticket's quickest path, if so many trains can build it in no more turns than that and one."""
    cost = ticket_cost(atlas, rules, ticket)
    path.count = path.trains = path.points = 0
    if cost == 0 or cost > min(2 * trains + CLAIM_COST, FAR - 1):
        return cost == 0
    trace_path(rules, atlas, ticket, path)
    return path.trains <= trains


@inline
def clear_order(order: Ranking) -> None:
    for word in range(len(order.ranks)):
        order.ranks[word] = 0


@inline
def add_in_order(order: Ranking, at: Offsets, ticket: int) -> None:
    order.ranks[word_of(at.rank[ticket])] |= bit_of(at.rank[ticket])


@inline
def list_dearest_first(order: Ranking, at: Offsets) -> int:
    """Fill `order.tickets` with those that were added, and return their count."""
    count = 0
    for word in range(len(order.ranks)):
        for rank in members(order.ranks[word], word):
            order.tickets[count] = at.ranked[rank]
            count += 1
    return count
