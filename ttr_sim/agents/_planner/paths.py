"""Cheapest paths for one seat, over its own routes, open ones and those that a station could borrow."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import ATTRACTIONS, far_end, is_open, owns, reaches, rivals_routes, ways_of
from ttr_sim._core.layout import NONE, Rules, State
from ttr_sim._jit import inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import WORD, bit_of, members, word_of
from ttr_sim._jit.lanes import least_of
from ttr_sim._support.constants import MAX_CITIES, MAX_LENGTH, MAX_ROUTES
from ttr_sim.agents._planner.records import BLOCKED, COST_UNIT, Network, PlannerState

CITY_BITS = 7  # a waiting city's key is its distance, then its number
SETTLED = (1 << 31) - 1
FEW_CITIES = 48
TRAIN_COST = 8 * COST_UNIT  # when trains are short, they count for more than anything else

PRICES = layout(("cost", "i4", MAX_ROUTES))
FRONTIER = layout(("keys", "i4", MAX_CITIES), ("distance", "i4", MAX_CITIES), ("via", "i2", MAX_CITIES))
Prices: TypeAlias = Annotated[Any, record_of(PRICES)]
Frontier: TypeAlias = Annotated[Any, record_of(FRONTIER)]


@inline
def set_cost(prices: Prices, word: int, routes: int, cost: int) -> None:
    for route in members(routes, word):
        prices.cost[route] = cost


@kernel
def price_borrowing(game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices) -> None:
    """Price the routes that a station could borrow.

    A rival's route costs a station, and never less than it did when open; at a built one, little.
    """
    station = int(planner.weights.per_station * COST_UNIT)
    for word in range(rules.words):
        lendable = rivals_routes(game, seat, word) & ~game.open[seat, word] & ~game.owned[seat, word]
        for route in members(lendable if game.station_count[seat] < rules.stations else 0, word):
            prices.cost[route] = max(station, planner.cost[route] + 1)
        for built in range(game.station_count[seat]):
            set_cost(prices, word, lendable & rules.touching[game.stations[seat, built], word], COST_UNIT)


@kernel
def price_attractions(game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices) -> None:
    """Discount the routes that reach attractions.

    A route costs less for each of its ends that is an attraction which the seat has yet to touch.
    """
    rebate = int(planner.weights.attraction_cost * rules.bonus_each[ATTRACTIONS] * COST_UNIT)
    for city in range(rules.city_count):
        if rules.attraction[city] and not reaches(game, rules, seat, city):
            for word in range(rules.words):
                for route in members(rules.touching[city, word] & game.open[seat, word], word):
                    prices.cost[route] = max(COST_UNIT + 1, prices.cost[route] - rebate)


@kernel
def price_routes(game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices) -> None:
    for route in range(rules.words * WORD):
        prices.cost[route] = planner.cost[route]
    for word in range(rules.words):
        set_cost(prices, word, rules.fits[MAX_LENGTH, word] & ~game.open[seat, word], BLOCKED)
        set_cost(prices, word, game.owned[seat, word], 0)
    if planner.weights.attraction_cost:
        price_attractions(game, rules, seat, planner, prices)
    if rules.stations > 0:
        price_borrowing(game, rules, seat, planner, prices)


@inline
def least_key(frontier: Frontier, rules: Rules) -> int:
    """Find the frontier's least key. A few vector operations, which beat a heap on boards of this size."""
    if rules.city_count <= FEW_CITIES:
        return least_of(frontier.keys, FEW_CITIES)
    return least_of(frontier.keys, MAX_CITIES)


@inline
def clear_frontier(frontier: Frontier) -> None:
    for city in range(MAX_CITIES):
        frontier.keys[city], frontier.distance[city] = SETTLED, BLOCKED


@inline
def start_from(frontier: Frontier, city: int) -> None:
    frontier.keys[city] = city
    frontier.distance[city] = 0
    frontier.via[city] = NONE


@kernel
def find_path(rules: Rules, prices: Prices, start: int, goal: int, frontier: Frontier) -> bool:
    """Run Dijkstra's search from `start` and the frontier's other starts. A goal of NONE finds every city.

    If it finds the goal, `frontier.via` leads from there back to a start.
    """
    start_from(frontier, start)
    city = start
    distance = 0
    while city != goal:
        frontier.keys[city] = SETTLED
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):
            route, target = rules.exit_route[exit], rules.exit_city[exit]
            further = distance + prices.cost[route]
            known, via, key = frontier.distance[target], frontier.via[target], frontier.keys[target]
            nearer = -int(further < known)  # all ones or none: a branch here is mispredicted half of the time
            frontier.distance[target] = min(further, known)
            frontier.via[target] = route & nearer | via & ~nearer
            frontier.keys[target] = (further << CITY_BITS | target) & nearer | key & ~nearer
        key = least_key(frontier, rules)
        if key == SETTLED:
            return False
        city, distance = key & (MAX_CITIES - 1), key >> CITY_BITS
    return True


@kernel
def choose_way(
    rules: Rules, prices: Prices, ticket: int, worth: float, floor: int, frontier: Frontier
) -> int:
    """Choose the best of a ticket's ways above `floor` points, by cost less `worth` a point, or NONE.

    The frontier is left with its path.
    """
    ways = ways_of(rules, ticket)
    first = rules.first_way[ticket]
    clear_frontier(frontier)
    if len(ways) == 1:
        return first if find_path(rules, prices, rules.way_a[first], rules.way_b[first], frontier) else NONE
    for way in ways:
        start_from(frontier, rules.way_a[way])
    find_path(rules, prices, rules.way_a[first], NONE, frontier)
    best, least = NONE, float(BLOCKED)
    for way in ways:
        distance = frontier.distance[rules.way_b[way]]
        cost = distance - worth * COST_UNIT * rules.way_points[way]
        if distance < BLOCKED and rules.way_points[way] > floor and cost < least:
            best, least = way, cost
    return best


@kernel
def assign_station(game: State, rules: Rules, seat: int, network: Network, route: int) -> bool:
    """Find a station to borrow a route: a built one that lends nothing yet, or a new one."""
    a, b = rules.route_a[route], rules.route_b[route]
    for built in range(game.station_count[seat]):
        if game.stations[seat, built] in (a, b) and not network.stations_used >> built & 1:
            network.stations_used |= 1 << built
            return True
    if game.station_count[seat] + network.station_count >= rules.stations:
        return False
    for city in (a, b):
        free = not game.has_station[city]
        for planned in range(network.station_count):
            free &= network.stations[planned] != city
        if free:
            network.stations[network.station_count] = city
            network.station_count += 1
            return True
    return False


@inline
def price_beside(rules: Rules, prices: Prices, network: Network, thrifty: bool, costs: Prices) -> None:
    """Set the prices once a network is paid for. If `thrifty`, trains count for more than anything else."""
    for route in range(rules.words * WORD):
        costs.cost[route] = prices.cost[route]
    if thrifty:
        for route in range(rules.route_count):
            costs.cost[route] += (prices.cost[route] > COST_UNIT) * rules.length[route] * TRAIN_COST
    for word in range(rules.words):
        set_cost(costs, word, network.routes[word] | network.borrowed[word], 0)


@kernel
def follow_path(
    game: State, rules: Rules, seat: int, prices: Prices, network: Network, frontier: Frontier, goal: int
) -> bool:
    """Add to a network the path that a search found. False if it borrows a route and has no station for that."""
    possible = True
    city = goal
    while frontier.via[city] != NONE:
        route = frontier.via[city]
        city = far_end(rules, route, city)
        word = word_of(route)
        bit = bit_of(route)
        if owns(game, seat, route) or (network.routes[word] | network.borrowed[word]) & bit:
            continue
        network.cost += prices.cost[route]
        if is_open(game, seat, route):
            network.routes[word] |= bit
            network.tried[word] |= bit
            network.trains += rules.length[route]
        else:
            network.borrowed[word] |= bit
            possible &= assign_station(game, rules, seat, network, route)
    return possible


@kernel
def add_path(
    game: State,
    rules: Rules,
    seat: int,
    prices: Prices,
    network: Network,
    ticket: int,
    thrifty: bool,
    worth: float,
) -> int:
    """Add a ticket's best path to a network, or if `thrifty` its shortest. Returns its points, or 0 for none."""
    costs, frontier = local(PRICES), local(FRONTIER)
    price_beside(rules, prices, network, thrifty, costs)
    way = choose_way(rules, costs, ticket, worth, 0, frontier)
    if way == NONE or not follow_path(game, rules, seat, prices, network, frontier, rules.way_b[way]):
        return 0
    return rules.way_points[way]
