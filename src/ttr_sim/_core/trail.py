"""The longest path: the most trains on a trail that uses no route twice (ruling 29).

Walking every trail is quickest for the near-trees of ordinary play, but explodes on a dense network. There a
second search asks which routes to leave out instead. By Euler's theorem a connected network is one trail
when at most two of its cities have an odd number of routes, so each odd city must be an end of the trail or
lose a route.
"""

from typing import Annotated, Any, TypeAlias

from ttr_sim._constants import MAX_CITIES, MAX_LENGTH, MAX_ROUTES
from ttr_sim._core.jit import inline, kernel, record_of
from ttr_sim._core.layout import NONE, Rules, State, layout
from ttr_sim._core.machine import local
from ttr_sim._errors import PositionError

WALK_STEPS = 20_000  # beyond this the second search is quicker
MAX_TRIM_STEPS = 100_000_000  # about a second; the problem is NP-hard, so some limit is needed
TOO_TANGLED = "a seat's network is too tangled to find its longest path exactly; play with fewer trains"

# Route number `n` of the seat has the exits `2n` and `2n + 1`, one from each of its cities.
NETWORK = layout(
    ("total", "i8"),
    ("first_exit", "i2", MAX_CITIES),
    ("odd", "i1", MAX_CITIES),
    ("reached", "i1", MAX_CITIES),
    ("component", "i2", MAX_CITIES),  # the trains under a label, and whether it has an odd city
    ("component_odd", "i1", MAX_CITIES),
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
Network: TypeAlias = Annotated[Any, record_of(NETWORK)]
AS_END = -2  # in `taken`: the city was made an end of the trail


@inline
def add_exit(network: Network, exit: int, city: int, target: int) -> None:
    network.next_exit[exit], network.target[exit] = network.first_exit[city], target
    network.first_exit[city] = exit
    network.odd[city] ^= 1


@kernel
def build_network(game: State, rules: Rules, seat: int, network: Network) -> None:
    for city in range(MAX_CITIES):
        network.first_exit[city] = NONE
        network.odd[city] = network.component[city] = network.component_odd[city] = 0
    network.total = 0
    for number in range(game.route_count[seat]):
        route = game.routes[seat, number]
        a, b = rules.route_a[route], rules.route_b[route]
        add_exit(network, 2 * number, a, b)
        add_exit(network, 2 * number + 1, b, a)
        network.length[number], network.used[number] = rules.length[route], 0
        network.component[game.network[seat, a]] += rules.length[route]
        network.total += rules.length[route]
    for city in range(rules.city_count):
        network.component_odd[game.network[seat, city]] |= network.odd[city]


@inline
def longest_walk(network: Network, start: int) -> int:
    """The longest trail from a city, or NONE if that takes too many steps."""
    depth, exit, length, best = 0, network.first_exit[start], 0, 0
    for _ in range(WALK_STEPS):
        if exit == NONE:
            if depth == 0:
                return best
            depth -= 1
            exit = network.taken[depth]
            network.used[exit >> 1] = 0
            length -= network.length[exit >> 1]
            exit = network.next_exit[exit]
        elif network.used[exit >> 1]:
            exit = network.next_exit[exit]
        else:
            network.used[exit >> 1] = 1
            network.taken[depth] = exit
            depth += 1
            length += network.length[exit >> 1]
            best = max(best, length)
            exit = network.first_exit[network.target[exit]]
    return NONE


@kernel
def heaviest_piece(network: Network, cities: int) -> int:
    """The most trains in one connected piece of what has not been left out."""
    best = 0
    for city in range(cities):
        network.reached[city] = 0
    for start in range(cities):
        if network.reached[start]:
            continue
        network.queue[0], network.reached[start] = start, 1
        waiting, doubled = 1, 0
        while waiting > 0:
            waiting -= 1
            exit = network.first_exit[network.queue[waiting]]
            while exit != NONE:
                if not network.used[exit >> 1]:
                    doubled += network.length[exit >> 1]
                    if not network.reached[network.target[exit]]:
                        network.reached[network.target[exit]] = 1
                        network.queue[waiting] = network.target[exit]
                        waiting += 1
                exit = network.next_exit[exit]
        best = max(best, doubled // 2)
    return best


@inline
def doubled_share(network: Network, city: int, even_split: bool) -> int:
    """Twice what an odd city can be charged for the route that it must lose. Two cities may share a route."""
    share, exit = 2 * MAX_LENGTH, network.first_exit[city]
    while exit != NONE:
        if not network.used[exit >> 1]:
            length, other = network.length[exit >> 1], network.target[exit]
            share = min(
                share, 2 * length - (length * network.odd[other] if even_split else network.share[other])
            )
        exit = network.next_exit[exit]
    return share


@kernel
def least_left_out(network: Network, cities: int, ends: int, even_split: bool) -> int:
    """A lower bound on the trains still to leave out, if `ends` odd cities may stay odd.

    Splitting each shared route evenly suits grids. Charging the first comer in full suits spokes round a hub.
    """
    total, dearest, second = 0, 0, 0
    for city in range(cities):
        network.share[city] = 0
    for rank in range(cities):
        city = network.by_degree[rank]
        if network.odd[city]:
            share = network.share[city] = doubled_share(network, city, even_split)
            total += share
            dearest, second = max(dearest, share), max(second, min(dearest, share))
    return (total - (dearest if ends > 0 else 0) - (second if ends > 1 else 0) + 1) // 2


@inline
def could_fit(network: Network, cities: int, ends: int, trains: int) -> bool:
    return (
        least_left_out(network, cities, ends, True) <= trains
        and least_left_out(network, cities, ends, False) <= trains
    )


@kernel
def order_by_degree(network: Network, cities: int) -> None:
    """Cities with few routes come first: they have few choices, and a hub would take all the shares."""
    degrees = network.queue
    for city in range(cities):
        degrees[city], exit, rank = 0, network.first_exit[city], city
        while exit != NONE:
            degrees[city], exit = degrees[city] + 1, network.next_exit[exit]
        while rank > 0 and degrees[network.by_degree[rank - 1]] > degrees[city]:
            network.by_degree[rank] = network.by_degree[rank - 1]
            rank -= 1
        network.by_degree[rank] = city


@inline
def toggle(network: Network, city: int, choice: int) -> int:
    """Make or undo a choice at an odd city. Returns the trains that it leaves out."""
    network.odd[city] ^= 1
    if choice == AS_END:
        return 0
    network.used[choice >> 1] ^= 1
    network.odd[network.target[choice]] ^= 1
    return network.length[choice >> 1]


@inline
def first_odd(network: Network, cities: int) -> int:
    for rank in range(cities):
        if network.odd[network.by_degree[rank]]:
            return network.by_degree[rank]
    return NONE


@inline
def choice_after(network: Network, city: int, choice: int, ends: int) -> int:
    """The choices at a city are its remaining exits, then being an end. NONE starts and finishes them."""
    if choice == AS_END:
        return NONE
    exit = network.first_exit[city] if choice == NONE else network.next_exit[choice]
    while exit != NONE and network.used[exit >> 1]:
        exit = network.next_exit[exit]
    return AS_END if exit == NONE and ends > 0 else exit


@kernel
def trim(network: Network, cities: int, allowance: int, best: int, steps: int) -> tuple[int, int]:
    """Try every way to leave out at most `allowance` trains. Returns the best trail and the steps so far."""
    depth, left_out, ends = 0, 0, 2
    city, choice = first_odd(network, cities), NONE
    while best < network.total - allowance:
        steps += cities
        if steps > MAX_TRIM_STEPS:
            raise PositionError(TOO_TANGLED)
        if city == NONE:
            best = max(best, heaviest_piece(network, cities))
        choice = NONE if city == NONE else choice_after(network, city, choice, ends)
        if choice != NONE:
            network.at[depth], network.taken[depth] = city, choice
            depth += 1
            left_out += toggle(network, city, choice)
            ends -= choice == AS_END
            if could_fit(network, cities, ends, allowance - left_out):
                city, choice = first_odd(network, cities), NONE
                continue
        if depth == 0:
            break
        depth -= 1
        city, choice = network.at[depth], network.taken[depth]
        left_out -= toggle(network, city, choice)
        ends += choice == AS_END
    return best, steps


@kernel
def longest_by_trimming(game: State, rules: Rules, seat: int, label: int, best: int) -> int:
    """The longest trail in one component, if it beats `best`. Ever more trains may be left out."""
    network = local(NETWORK)
    build_network(game, rules, seat, network)
    network.total = network.component[label]
    for city in range(rules.city_count):
        if game.network[seat, city] != label:
            network.first_exit[city], network.odd[city] = NONE, 0
    order_by_degree(network, rules.city_count)
    allowance, steps = 0, 0
    while True:
        best, steps = trim(network, rules.city_count, allowance, best, steps)
        allowance += 1
        if best > network.total - allowance:
            return best


@kernel
def longest_path(game: State, rules: Rules, seat: int) -> int:
    network = local(NETWORK)
    build_network(game, rules, seat, network)
    best = 0
    for city in range(rules.city_count):
        label = game.network[seat, city]
        if network.component[label] <= best:
            continue
        if not network.component_odd[label]:
            best = network.component[label]
        elif network.odd[city]:  # otherwise a longest trail starts at an odd city
            length = longest_walk(network, city)
            if length == NONE:
                length = longest_by_trimming(game, rules, seat, label, best)
                network.component[label] = 0
            best = max(best, length)
    return best
