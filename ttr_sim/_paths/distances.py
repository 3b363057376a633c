"""The cost between every two cities for one seat.

A cost is one byte, so a row of the table is a vector or two, and the whole table takes less time than a few
searches would.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.layout import Rules
from ttr_sim._jit import array_of, inline, kernel, layout, record_of
from ttr_sim._jit.lanes import LANES, capped_sum, in_each_lane, lesser, read_lanes, write_lanes
from ttr_sim._support.constants import MAX_CITIES, MAX_ROUTES

FAR = 255  # the cost between cities that cannot be joined

# `cost` is by route: 0 if owned, FAR if out of reach.
DISTANCES = layout(("between", "u1", (MAX_CITIES, MAX_CITIES)), ("cost", "u1", MAX_ROUTES))
Distances: TypeAlias = Annotated[Any, record_of(DISTANCES)]
BY_CITY = layout(("bytes", "u1", MAX_CITIES))
Costs: TypeAlias = Annotated[Any, array_of(np.uint8, layout="A")]  # from one place to each city


@inline
def cost_between(distances: Distances, city: int, other: int) -> int:
    return distances.between[city, other]


@inline
def exit_of(distances: Distances, rules: Rules, exit: int) -> tuple[int, int]:
    """Return the city that an exit leads to, and its cost."""
    return rules.exit_city[exit], distances.cost[rules.exit_route[exit]]


@inline
def clear_distances(distances: Distances, cities: int) -> None:
    for first in range(0, cities, LANES):
        for city in range(cities):
            write_lanes(distances.between[city], first, in_each_lane(FAR))


@inline
def add_shortcut(distances: Distances, to_it: Costs, from_it: Costs, starts: int, goals: int) -> None:
    """Lower the costs from the first `starts` cities to the first `goals`, where going by some place is cheaper."""
    for first in range(0, goals, LANES):
        onward = read_lanes(from_it, first)
        for start in range(starts):
            by_shortcut = capped_sum(in_each_lane(to_it[start]), onward)
            known = distances.between[start]
            write_lanes(known, first, lesser(read_lanes(known, first), by_shortcut))


@inline
def add_city(distances: Distances, rules: Rules, city: int) -> None:
    """Find the costs from a city to those before it. Each way begins with one of its exits."""
    for first in range(0, city, LANES):
        cheapest = read_lanes(distances.between[city], first)
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):
            neighbour, cost = exit_of(distances, rules, exit)
            by_exit = capped_sum(in_each_lane(cost), read_lanes(distances.between[neighbour], first))
            cheapest = lesser(cheapest, by_exit)
        write_lanes(distances.between[city], first, cheapest)


@kernel
def fill_distances(distances: Distances, rules: Rules) -> None:
    """Work out `between` from `cost`. Each city in turn joins those before it, and may shorten their ways."""
    clear_distances(distances, rules.city_count)
    for city in range(rules.city_count):
        distances.between[city, city] = 0
    for city in range(rules.city_count):
        add_city(distances, rules, city)
        add_shortcut(distances, distances.between[city], distances.between[city], city, city + 1)
