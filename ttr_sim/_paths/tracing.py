"""Tracing a ticket's cheapest path, and adding it to a network."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import NONE, Rules
from ttr_sim._jit import kernel, layout, local, record_of
from ttr_sim._jit.lanes import LANES, in_each_lane, lesser, read_lanes, write_lanes
from ttr_sim._paths.costs import cheapest_way, way_cost
from ttr_sim._paths.distances import BY_CITY, FAR, Distances, add_shortcut, cost_between, exit_of
from ttr_sim._support.constants import MAX_CITIES

# Its routes never close a loop, so they are fewer than the cities.
PATH = layout(("count", "i2"), ("trains", "i2"), ("points", "i4"), ("routes", "u1", MAX_CITIES))
Path: TypeAlias = Annotated[Any, record_of(PATH)]
WALK = layout(("waiting", "i1", MAX_CITIES), ("seen", "i1", MAX_CITIES))


@kernel
def trace_path(rules: Rules, distances: Distances, ticket: int, path: Path) -> None:
    """List the routes still to claim on one quickest path of a ticket that is not blocked."""
    walk = local(WALK)
    way = cheapest_way(distances, rules, ticket)
    goal = rules.way_b[way]
    for city in range(MAX_CITIES):
        walk.seen[city] = 0
    city = rules.way_a[way]
    waiting = 0
    left = way_cost(distances, rules, way)
    while left > 0:  # the waiting cities are joined, at no cost, to the path so far
        walk.seen[city], onward = 1, NONE
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):  # with no branch to mispredict
            target, cost = exit_of(distances, rules, exit)
            rest = cost_between(distances, goal, target)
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
        city, cost = exit_of(distances, rules, onward)
        waiting = 0
        left = left - cost


@kernel
def adopt_path(rules: Rules, distances: Distances, path: Path, plan: Path) -> None:
    """Add a path to the plan. Later tickets may use its routes for nothing."""
    for place in range(path.count):
        plan.routes[plan.count + place] = path.routes[place]
        distances.cost[path.routes[place]] = 0
    to_path = local(BY_CITY).bytes
    for first in range(0, rules.city_count, LANES):
        nearest = in_each_lane(FAR)
        for place in range(path.count):
            nearest = lesser(nearest, read_lanes(distances.between[rules.route_a[path.routes[place]]], first))
            nearest = lesser(nearest, read_lanes(distances.between[rules.route_b[path.routes[place]]], first))
        write_lanes(to_path, first, nearest)
    add_shortcut(distances, to_path, to_path, rules.city_count, rules.city_count)
    plan.count += path.count
    plan.trains += path.trains
    plan.points += path.points
