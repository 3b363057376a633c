"""The longest path: the most trains on a trail that uses no route twice (ruling 29).

Stripping the branches settles a tree. Walking every trail through the loops that are left is quickest in
ordinary play, but explodes on a dense network. There a
second search asks which routes to leave out instead. By Euler's theorem a connected network is one trail
when at most two of its cities have an odd number of routes, so each odd city must be an end of the trail or
lose a route.
"""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.branches import LEAVES, Leaves, strip_leaves
from ttr_sim._core.layout import NONE, ROUTE_SET, RouteSet, Rules, State
from ttr_sim._jit import clear_record, inline, kernel, layout, local, record_of, shared
from ttr_sim._jit.bits import holds
from ttr_sim._support.constants import MAX_CITIES, MAX_LENGTH, MAX_ROUTES

WALK_STEPS = 20_000  # beyond this the second search is quicker
MAX_TRIM_STEPS = 100_000_000  # about a second; the problem is NP-hard, so some limit is needed

# Route number `n` of the seat has the exits `2n` and `2n + 1`, one from each of its cities.
GRAPH = layout(
    ("total", "i8"),
    ("first_exit", "i2", MAX_CITIES),
    ("odd", "i1", MAX_CITIES),
    ("reached", "i1", MAX_CITIES),
    ("component", "i2", MAX_CITIES),  # the trains under a label
    ("queue", "i2", MAX_CITIES),
    ("by_degree", "i2", MAX_CITIES),
    ("share", "i2", MAX_CITIES),
    ("next_exit", "i2", 2 * MAX_ROUTES),
    ("target", "i2", 2 * MAX_ROUTES),
    ("length", "i2", MAX_ROUTES),
    ("used", "i1", MAX_ROUTES),
    ("taken", "i2", MAX_ROUTES + 4),  # the searches' stacks
    ("at", "i2", MAX_ROUTES + 4),
)
Graph: TypeAlias = Annotated[Any, record_of(GRAPH)]
AS_END = -2  # in `taken`: the city was made an end of the trail


@inline
def add_exit(graph: Graph, exit: int, city: int, target: int) -> None:
    graph.next_exit[exit] = graph.first_exit[city]
    graph.target[exit] = target
    graph.first_exit[city] = exit
    graph.odd[city] ^= 1


@kernel
def build_graph(game: State, rules: Rules, seat: int, left_out: RouteSet, graph: Graph) -> None:
    for city in range(MAX_CITIES):
        graph.first_exit[city] = NONE
        graph.odd[city] = graph.component[city] = 0
    for number in range(game.route_count[seat]):
        route = game.routes[seat, number]
        a, b = rules.route_a[route], rules.route_b[route]
        graph.component[game.network[seat, a]] += rules.length[route]
        graph.length[number] = rules.length[route]
        graph.used[number] = 0
        if not holds(left_out.words, route):
            add_exit(graph, 2 * number, a, b)
            add_exit(graph, 2 * number + 1, b, a)


@inline
def longest_walk(graph: Graph, leaves: Leaves, start: int) -> tuple[int, bool]:
    """The longest trail found that enters the loops at a city, and whether the steps sufficed to try all."""
    depth = 0
    exit = graph.first_exit[start]
    length = 0
    best = 0
    for _ in range(WALK_STEPS):
        if exit == NONE:
            if depth == 0:
                return best, True
            depth -= 1
            exit = graph.taken[depth]
            graph.used[exit >> 1] = 0
            length -= graph.length[exit >> 1]
            exit = graph.next_exit[exit]
        elif graph.used[exit >> 1]:
            exit = graph.next_exit[exit]
        else:
            graph.used[exit >> 1] = 1
            graph.taken[depth] = exit
            depth += 1
            length += graph.length[exit >> 1]
            end = graph.target[exit]
            last_branch = leaves.second[end] if end == start else leaves.deepest[end]
            best = max(best, leaves.deepest[start] + length + last_branch)
            exit = graph.first_exit[end]
    return best, False


@kernel
def heaviest_piece(graph: Graph, cities: int) -> int:
    """The most trains in one connected piece of what has not been left out."""
    best = 0
    for city in range(cities):
        graph.reached[city] = 0
    for start in range(cities):
        if graph.reached[start]:
            continue
        graph.queue[0] = start
        graph.reached[start] = 1
        waiting, doubled = 1, 0
        while waiting > 0:
            waiting -= 1
            exit = graph.first_exit[graph.queue[waiting]]
            while exit != NONE:
                if not graph.used[exit >> 1]:
                    doubled += graph.length[exit >> 1]
                    if not graph.reached[graph.target[exit]]:
                        graph.reached[graph.target[exit]] = 1
                        graph.queue[waiting] = graph.target[exit]
                        waiting += 1
                exit = graph.next_exit[exit]
        best = max(best, doubled // 2)
    return best


@inline
def doubled_share(graph: Graph, city: int, even_split: bool) -> int:
    """Twice what an odd city can be charged for the route that it must lose. Two cities may share a route."""
    share = 2 * MAX_LENGTH
    exit = graph.first_exit[city]
    while exit != NONE:
        if not graph.used[exit >> 1]:
            length, other = graph.length[exit >> 1], graph.target[exit]
            share = min(share, 2 * length - (length * graph.odd[other] if even_split else graph.share[other]))
        exit = graph.next_exit[exit]
    return share


@kernel
def least_left_out(graph: Graph, cities: int, ends: int, even_split: bool) -> int:
    """A lower bound on the trains still to leave out, if `ends` odd cities may stay odd.

    Splitting each shared route evenly suits grids. Charging the first comer in full suits spokes round a hub.
    """
    total, dearest, second = 0, 0, 0
    for city in range(cities):
        graph.share[city] = 0
    for rank in range(cities):
        city = graph.by_degree[rank]
        if graph.odd[city]:
            share = graph.share[city] = doubled_share(graph, city, even_split)
            total += share
            dearest, second = max(dearest, share), max(second, min(dearest, share))
    return (total - (dearest if ends > 0 else 0) - (second if ends > 1 else 0) + 1) // 2


@inline
def could_fit(graph: Graph, cities: int, ends: int, trains: int) -> bool:
    return (
        least_left_out(graph, cities, ends, True) <= trains
        and least_left_out(graph, cities, ends, False) <= trains
    )


@kernel
def order_by_degree(graph: Graph, cities: int) -> None:
    """Cities with few routes come first: they have few choices, and a hub would take all the shares."""
    degrees = graph.queue
    for city in range(cities):
        degrees[city] = 0
        exit = graph.first_exit[city]
        rank = city
        while exit != NONE:
            degrees[city] = degrees[city] + 1
            exit = graph.next_exit[exit]
        while rank > 0 and degrees[graph.by_degree[rank - 1]] > degrees[city]:
            graph.by_degree[rank] = graph.by_degree[rank - 1]
            rank -= 1
        graph.by_degree[rank] = city


@inline
def toggle(graph: Graph, city: int, choice: int) -> int:
    """Make or undo a choice at an odd city. Returns the trains that it leaves out."""
    graph.odd[city] ^= 1
    if choice == AS_END:
        return 0
    graph.used[choice >> 1] ^= 1
    graph.odd[graph.target[choice]] ^= 1
    return graph.length[choice >> 1]


@inline
def first_odd(graph: Graph, cities: int) -> int:
    for rank in range(cities):
        if graph.odd[graph.by_degree[rank]]:
            return graph.by_degree[rank]
    return NONE


@inline
def choice_after(graph: Graph, city: int, choice: int, ends: int) -> int:
    """The choices at a city are its remaining exits, then being an end. NONE starts and finishes them."""
    if choice == AS_END:
        return NONE
    exit = graph.first_exit[city] if choice == NONE else graph.next_exit[choice]
    while exit != NONE and graph.used[exit >> 1]:
        exit = graph.next_exit[exit]
    return AS_END if exit == NONE and ends > 0 else exit


@kernel
def trim(graph: Graph, cities: int, allowance: int, best: int, steps: int) -> tuple[int, int]:
    """Try every way to leave out at most `allowance` trains. Returns the best trail and the steps so far."""
    depth, left_out, ends = 0, 0, 2
    city = first_odd(graph, cities)
    choice = NONE
    while best < graph.total - allowance:
        steps += cities
        if steps > MAX_TRIM_STEPS:
            break
        if city == NONE:
            best = max(best, heaviest_piece(graph, cities))
        choice = NONE if city == NONE else choice_after(graph, city, choice, ends)
        if choice != NONE:
            graph.at[depth], graph.taken[depth] = city, choice
            depth += 1
            left_out += toggle(graph, city, choice)
            ends -= choice == AS_END
            if could_fit(graph, cities, ends, allowance - left_out):
                city = first_odd(graph, cities)
                choice = NONE
                continue
        if depth == 0:
            break
        depth -= 1
        city, choice = graph.at[depth], graph.taken[depth]
        left_out -= toggle(graph, city, choice)
        ends += choice == AS_END
    return best, steps


@kernel
def longest_by_trimming(game: State, rules: Rules, seat: int, label: int, best: int) -> tuple[int, bool]:
    """The longest trail in one component if it beats `best`, and whether that is sure. Ever more is left out."""
    graph = local(GRAPH)
    nothing = local(ROUTE_SET)
    clear_record(nothing)
    build_graph(game, rules, seat, nothing, graph)
    graph.total = graph.component[label]
    for city in range(rules.city_count):
        if game.network[seat, city] != label:
            graph.first_exit[city], graph.odd[city] = NONE, 0
    order_by_degree(graph, rules.city_count)
    allowance, steps = 0, 0
    while True:
        best, steps = trim(graph, rules.city_count, allowance, best, steps)
        allowance += 1
        if best > graph.total - allowance or steps > MAX_TRIM_STEPS:
            return best, steps <= MAX_TRIM_STEPS


@shared
def longest_path(game: State, rules: Rules, seat: int) -> tuple[int, bool]:
    """Its trains, and whether they are exact. If not, they are those of the best path found."""
    leaves = local(LEAVES)
    best, has_loop = strip_leaves(game, rules, seat, leaves)
    exact = True
    if not has_loop:
        return best, exact
    graph = local(GRAPH)
    build_graph(game, rules, seat, leaves.stripped, graph)
    for city in range(rules.city_count):
        label = game.network[seat, city]
        if graph.first_exit[city] != NONE and graph.component[label] > best:
            length, finished = longest_walk(graph, leaves, city)
            best = max(best, length)
            if not finished:
                best, finished = longest_by_trimming(game, rules, seat, label, best)
                graph.component[label] = 0
                exact &= finished
    return best, exact
