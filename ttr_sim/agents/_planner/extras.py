"""What a plan adds once its tickets are provided for: dearer destinations, districts and second paths.

None of these costs anything if it fails, so each must pay for its own routes.
"""

from ttr_sim._core.kernels import (
    ATTRACTIONS,
    DISTRICTS,
    GRAND_TOUR,
    LABELS,
    Labels,
    bonus_for,
    count_toured_tickets,
    far_end,
    find_loops,
    joined,
    own_bonuses,
    own_bonuses_with,
    place_trains,
    points_reached,
    ways_of,
)
from ttr_sim._core.layout import NONE, ROUTE_WORDS, SCORE, STATE, Rules, State
from ttr_sim._jit import copy_record, inline, kernel, local, shared
from ttr_sim._jit.bits import members
from ttr_sim._support.constants import MAX_LENGTH
from ttr_sim.agents._planner.paths import (
    FRONTIER,
    PRICES,
    Prices,
    choose_way,
    clear_frontier,
    find_path,
    follow_path,
    price_beside,
    set_cost,
)
from ttr_sim.agents._planner.records import BLOCKED, COST_UNIT, NETWORK, Network, PlannerState


@kernel
def build_plan(game: State, rules: Rules, seat: int, network: Network, built: State) -> None:
    """Write the game as it would be with a network's routes claimed."""
    copy_record(built, game)
    for word in range(rules.words):
        for route in members(network.routes[word], word):
            place_trains(built, rules, seat, route)


@inline
def note_tried(network: Network, trial: Network) -> None:
    for word in range(ROUTE_WORDS):
        network.tried[word] |= trial.tried[word]


@inline
def surplus(game: State, seat: int, network: Network, trial: Network, worth: float, reserve: float) -> float:
    """Return what a trial is worth beyond its further cost. It is 0 if the trains are too few."""
    note_tried(network, trial)
    if trial.trains + max(0.0, reserve) > game.trains[seat]:
        return 0.0
    return worth - (trial.cost - network.cost) / COST_UNIT


@inline
def take_on(network: Network, trial: Network) -> None:
    note_tried(trial, network)
    copy_record(network, trial)


@kernel
def add_upgrades(game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices) -> None:
    """Go on to a dearer destination of a ticket that is joined or planned."""
    network, worth = planner.plan.network, planner.weights.upgrade_worth
    built, trial, costs, frontier = local(STATE), local(NETWORK), local(PRICES), local(FRONTIER)
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        if len(ways_of(rules, ticket)) == 1:
            continue
        build_plan(game, rules, seat, network, built)
        reached = points_reached(rules, built.network[seat], ticket)
        price_beside(rules, prices, network, False, costs)
        way = choose_way(rules, costs, ticket, worth, reached, frontier) if reached else NONE
        if way != NONE:
            gain = rules.way_points[way] - reached
            copy_record(trial, network)
            follow_path(game, rules, seat, prices, trial, frontier, rules.way_b[way])
            if surplus(game, seat, network, trial, worth * gain, 0.0) > 0:
                take_on(network, trial)


@kernel
def join_district(game: State, rules: Rules, seat: int, prices: Prices, first: int, trial: Network) -> bool:
    costs, frontier = local(PRICES), local(FRONTIER)
    city = rules.next_in_district[first]
    while city != first:
        price_beside(rules, prices, trial, False, costs)
        clear_frontier(frontier)
        if not find_path(rules, costs, first, city, frontier):
            return False
        follow_path(game, rules, seat, prices, trial, frontier, city)
        city = rules.next_in_district[city]
    return True


@kernel
def add_best_district(game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices) -> bool:
    """Add the district that pays best for its further routes, if any does."""
    network, weights = planner.plan.network, planner.weights
    trial, best = local(NETWORK), local(NETWORK)
    most = 0.0
    for last in range(rules.city_count):
        first = rules.next_in_district[last]
        copy_record(trial, network)
        if rules.district[last] and first < last and join_district(game, rules, seat, prices, first, trial):
            worth = weights.district_worth * bonus_for(rules, DISTRICTS, rules.district[first])
            value = surplus(game, seat, network, trial, worth, weights.district_reserve)
            if trial.trains > network.trains and value > most:
                most = value
                copy_record(best, trial)
        note_tried(network, trial)
    if most > 0:
        take_on(network, best)
    return most > 0


@kernel
def bar_bridges(built: State, rules: Rules, seat: int, loops: Labels, way: int, costs: Prices) -> None:
    """Block each route, with its twins, without which the seat's network would not join a way."""
    frontier = local(FRONTIER)
    clear_frontier(frontier)
    find_path(rules, costs, rules.way_a[way], rules.way_b[way], frontier)  # its own routes are free
    city = rules.way_b[way]
    while frontier.via[city] != NONE:
        route = frontier.via[city]
        city = far_end(rules, route, city)
        if loops.of_city[rules.route_a[route]] != loops.of_city[rules.route_b[route]]:
            for word in range(rules.words):
                set_cost(costs, word, rules.twins[route, word], BLOCKED)


@inline
def joined_way(built: State, rules: Rules, seat: int, ticket: int) -> int:
    for way in ways_of(rules, ticket):
        if joined(built, seat, rules.way_a[way], rules.way_b[way]):
            return way
    return NONE


@inline
def tour_step(rules: Rules, toured: int, tickets: int) -> float:
    """Return the most that each further ticket on the tour earns, on average, over any number of them."""
    most = 0.0
    for count in range(toured + 1, tickets + 1):
        gain = bonus_for(rules, GRAND_TOUR, count) - bonus_for(rules, GRAND_TOUR, toured)
        most = max(most, gain / (count - toured))
    return most


@kernel
def add_best_loop(game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices) -> bool:
    """Add the second path that pays best for the tickets which it puts on the Grand Tour, if any does."""
    network, weights = planner.plan.network, planner.weights
    built, looped, loops, score = local(STATE), local(STATE), local(LABELS), local(SCORE)
    trial, best, costs, frontier = local(NETWORK), local(NETWORK), local(PRICES), local(FRONTIER)
    build_plan(game, rules, seat, network, built)
    find_loops(built, rules, seat, loops)
    toured = count_toured_tickets(built, rules, score, seat)
    each = weights.tour_worth * tour_step(rules, toured, game.ticket_count[seat])
    most = 0.0
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        way = joined_way(built, rules, seat, ticket)
        if way == NONE or points_reached(rules, loops.of_city, ticket):
            continue
        price_beside(rules, prices, network, False, costs)
        bar_bridges(built, rules, seat, loops, way, costs)
        clear_frontier(frontier)
        if find_path(rules, costs, rules.way_a[way], rules.way_b[way], frontier):
            copy_record(trial, network)
            follow_path(game, rules, seat, prices, trial, frontier, rules.way_b[way])
            build_plan(game, rules, seat, trial, looped)
            more = count_toured_tickets(looped, rules, score, seat) - toured
            value = surplus(game, seat, network, trial, each * more, weights.tour_reserve)
            if value > most:
                most = value
                copy_record(best, trial)
    if most > 0:
        take_on(network, best)
    return most > 0


@shared
def plan_extras(game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices) -> None:
    plan, weights = planner.plan, planner.weights
    copy_record(plan.needed, plan.network)
    for word in range(rules.words):  # a station's loan counts for no bonus
        set_cost(
            prices,
            word,
            rules.fits[MAX_LENGTH, word] & ~game.open[seat, word] & ~game.owned[seat, word],
            BLOCKED,
        )
    if weights.upgrade_worth > 0:
        add_upgrades(game, rules, seat, planner, prices)
    adding = weights.district_worth > 0 and plan.needed.trains <= max(0.0, weights.district_plan_left)
    while adding:
        adding = add_best_district(game, rules, seat, planner, prices)
    adding = weights.tour_worth > 0 and plan.needed.trains <= max(0.0, weights.tour_plan_left)
    while adding:
        adding = add_best_loop(game, rules, seat, planner, prices)


@kernel
def bonus_gain(game: State, rules: Rules, planner: PlannerState, route: int) -> float:
    """Return what a claim adds at once to the mover's bonuses, as far as the planner heeds them."""
    weights = planner.weights
    closes_loop = joined(game, game.seat, rules.route_a[route], rules.route_b[route])
    if not (weights.tour_claim if closes_loop else weights.attraction_claim or weights.district_claim):
        return 0.0
    before, after = local(SCORE), local(SCORE)
    own_bonuses(game, rules, before, game.seat)
    own_bonuses_with(game, rules, after, game.seat, route)
    gain = 0.0
    for bonus, weight in (
        (GRAND_TOUR, weights.tour_claim),
        (ATTRACTIONS, weights.attraction_claim),
        (DISTRICTS, weights.district_claim),
    ):
        gain += weight * (after.bonuses[bonus, game.seat] - before.bonuses[bonus, game.seat])
    return gain
