"""The cost between every two cities for one seat.

A cost is one byte, so a row of the table is a vector or two, and the whole table takes less time than a few
searches would.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.layout import Rules
from ttr_sim._jit import array_of, inline, kernel, layout, record_of
from ttr_sim._jit.lanes import LANES, capped_sum, equal_lanes, in_each_lane, lesser, read_lanes, write_lanes
from ttr_sim._observations.features import FAR
from ttr_sim._support.constants import MAX_CITIES, MAX_ROUTES

# `cost` is by route: 0 if owned, FAR if out of reach.
ATLAS = layout(("between", "u1", (MAX_CITIES, MAX_CITIES)), ("cost", "u1", MAX_ROUTES))
Atlas: TypeAlias = Annotated[Any, record_of(ATLAS)]
BY_CITY = layout(("bytes", "u1", MAX_CITIES))
Costs: TypeAlias = Annotated[Any, array_of(np.uint8, layout="A")]  # from one place to each city


@inline
def cost_between(atlas: Atlas, city: int, other: int) -> int:
    return atlas.between[city, other]


@inline
def exit_of(atlas: Atlas, rules: Rules, exit: int) -> tuple[int, int]:
    """The city that an exit leads to, and its cost."""
    return rules.exit_city[exit], atlas.cost[rules.exit_route[exit]]


@inline
def clear_atlas(atlas: Atlas, cities: int) -> None:
    for first in range(0, cities, LANES):
        for city in range(cities):
            write_lanes(atlas.between[city], first, in_each_lane(FAR))


@inline
def add_shortcut(atlas: Atlas, to_it: Costs, from_it: Costs, starts: int, goals: int) -> None:
    """Lower the costs from the first `starts` cities to the first `goals`, where going by some place is cheaper."""
    for first in range(0, goals, LANES):
        onward = read_lanes(from_it, first)
        for start in range(starts):
            by_shortcut = capped_sum(in_each_lane(to_it[start]), onward)
            known = atlas.between[start]
            write_lanes(known, first, lesser(read_lanes(known, first), by_shortcut))


@inline
def add_city(atlas: Atlas, rules: Rules, city: int) -> None:
    """Find the costs from a city to those before it. Each way begins with one of its exits."""
    for first in range(0, city, LANES):
        cheapest = read_lanes(atlas.between[city], first)
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):
            neighbour, cost = exit_of(atlas, rules, exit)
            by_exit = capped_sum(in_each_lane(cost), read_lanes(atlas.between[neighbour], first))
            cheapest = lesser(cheapest, by_exit)
        write_lanes(atlas.between[city], first, cheapest)


@kernel
def fill_atlas(atlas: Atlas, rules: Rules) -> None:
    """Work out `between` from `cost`. Each city in turn joins those before it, and may shorten their ways."""
    clear_atlas(atlas, rules.city_count)
    for city in range(rules.city_count):
        atlas.between[city, city] = 0
    for city in range(rules.city_count):
        add_city(atlas, rules, city)
        add_shortcut(atlas, atlas.between[city], atlas.between[city], city, city + 1)


@inline
def cities_on_the_way(atlas: Atlas, start: int, goal: int, first: int) -> int:
    """A bit for each of the `LANES` cities from `first` on that lies on a cheapest way."""
    by_city = capped_sum(read_lanes(atlas.between[start], first), read_lanes(atlas.between[goal], first))
    return equal_lanes(by_city, in_each_lane(cost_between(atlas, start, goal)))
