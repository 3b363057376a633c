"""The loops in a seat's network: which of its cities would stay joined if it lost any one route."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.branches import LEAVES, strip_leaves
from ttr_sim._core.layout import ROUTE_SET, ROUTE_WORDS, Pile, RouteSet, Rules, State
from ttr_sim._core.routes import join_cities
from ttr_sim._jit import inline, layout, local, record_of, shared
from ttr_sim._jit.bits import members
from ttr_sim._support.constants import MAX_CITIES

LABELS = layout(("of_city", "i1", MAX_CITIES))  # cities that are joined share a label
Labels: TypeAlias = Annotated[Any, record_of(LABELS)]


@inline
def part_all(network: Pile) -> None:
    for city in range(MAX_CITIES):
        network[city] = city


@inline
def is_on_loop(rules: Rules, routes: RouteSet, route: int) -> bool:
    """Whether some routes join the two cities of one of them without it."""
    network = local(LABELS).of_city
    part_all(network)
    for word in range(rules.words):
        for other in members(routes.words[word], word):
            if other != route:
                join_cities(network, rules.route_a[other], rules.route_b[other])
    return network[rules.route_a[route]] == network[rules.route_b[route]]


@shared
def find_loops(game: State, rules: Rules, seat: int, loops: Labels) -> None:
    """Give the same label to cities that a seat has joined by two paths which share no route."""
    part_all(loops.of_city)
    leaves = local(LEAVES)
    if not strip_leaves(game, rules, seat, leaves)[1]:
        return
    trunk = local(ROUTE_SET)
    for word in range(ROUTE_WORDS):
        trunk.words[word] = game.owned[seat, word] & ~leaves.stripped.words[word]
    for word in range(rules.words):
        for route in members(trunk.words[word], word):
            if is_on_loop(rules, trunk, route):
                join_cities(loops.of_city, rules.route_a[route], rules.route_b[route])
