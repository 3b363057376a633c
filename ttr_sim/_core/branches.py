"""Stripping a seat's network of its branches, leaf by leaf. What is left are its loops, and most have none."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import ROUTE_SET, Rules, State
from ttr_sim._core.routes import far_end
from ttr_sim._jit import clear_record, inline, layout, record_of
from ttr_sim._jit.bits import bit_of, word_of
from ttr_sim._support.constants import MAX_CITIES

LEAVES = layout(
    ("degree", "i2", MAX_CITIES),
    ("routes", "i2", MAX_CITIES),  # those at a city, joined by XOR, which at a leaf is its one route
    ("deepest", "i2", MAX_CITIES),  # the longest branch that has been stripped from it, and the next longest
    ("second", "i2", MAX_CITIES),
    ("stripped", ROUTE_SET),
    ("queue", "i2", MAX_CITIES + 1),  # the cities in the order in which they became leaves
    ("queued", "i2"),
)
Leaves: TypeAlias = Annotated[Any, record_of(LEAVES)]


@inline
def find_leaves(game: State, rules: Rules, seat: int, leaves: Leaves) -> int:
    """Queue the cities that have just one of the seat's routes, and return their count."""
    clear_record(leaves)
    for number in range(game.route_count[seat]):
        route = game.routes[seat, number]
        for city in (rules.route_a[route], rules.route_b[route]):
            leaves.degree[city] += 1
            leaves.routes[city] ^= route
    count = 0
    for city in range(rules.city_count):
        leaves.queue[count] = city
        count += leaves.degree[city] == 1
    return count


@inline
def strip_leaves(game: State, rules: Rules, seat: int, leaves: Leaves) -> tuple[int, bool]:
    """The longest path among the branches, and whether any loop is left once they are gone."""
    queued = find_leaves(game, rules, seat, leaves)
    best = place = stripped = 0
    while place < queued:
        leaf = leaves.queue[place]
        place += 1
        if leaves.degree[leaf] == 1:  # or it is the last of its tree
            route = leaves.routes[leaf]
            stem = far_end(rules, route, leaf)
            branch = leaves.deepest[leaf] + rules.length[route]
            best = max(best, branch + leaves.deepest[stem])
            leaves.second[stem] = max(leaves.second[stem], min(leaves.deepest[stem], branch))
            leaves.deepest[stem] = max(leaves.deepest[stem], branch)
            leaves.routes[stem] ^= route
            leaves.degree[stem] -= 1
            leaves.queue[queued] = stem
            queued += leaves.degree[stem] == 1
            leaves.stripped.words[word_of(route)] |= bit_of(route)
            stripped += 1
    leaves.queued = queued
    return best, stripped < game.route_count[seat]
