"""One network for all of a seat's tickets, and the choice of tickets that share it well."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import derive, is_race, may_keep, points_reached
from ttr_sim._core.layout import NONE, ROUTE_WORDS, Pile, Rules, State
from ttr_sim._jit import clear_record, copy_record, inline, kernel, layout, local, record_of, shared
from ttr_sim._jit.bits import WORD, bit_of, count_bits, members, word_of
from ttr_sim._support.constants import MAX_CITIES, MAX_OFFER, MAX_TICKETS, MAX_TRAINS
from ttr_sim.agents._planner.extras import plan_extras
from ttr_sim.agents._planner.paths import PRICES, Prices, add_path, price_routes
from ttr_sim.agents._planner.records import COST_UNIT, NETWORK, Network, PlannerState

CITY_SET = layout(("words", "i8", MAX_CITIES // WORD))
ORDER = layout(("places", "i1", MAX_TICKETS))
SUBSETS = layout(("networks", NETWORK, MAX_OFFER + 1))
# By subset of the offer: its value, and what it adds to the plan.
VALUES = layout(
    ("of_subset", "f8", 1 << MAX_OFFER),
    *[(name, "i4", 1 << MAX_OFFER) for name in ("trains", "cost", "points", "lost_points", "route_points")],
)
Values: TypeAlias = Annotated[Any, record_of(VALUES)]


@inline
def ticket_worth(rules: Rules, points: int) -> int:
    return 1 if is_race(rules) else points


@kernel
def add_ticket(
    game: State, rules: Rules, seat: int, planner: PlannerState, prices: Prices, network: Network, ticket: int
) -> None:
    """Extend a network for a ticket, or give it up if that takes too many trains or costs too much."""
    reached = points_reached(rules, game.network[seat], ticket)
    if reached:
        network.points += ticket_worth(rules, reached)
        return
    weights = planner.weights
    trial = local(NETWORK)
    for thrifty in range(2):
        copy_record(trial, network)
        points = add_path(game, rules, seat, prices, trial, ticket, thrifty == 1, weights.destination_worth)
        worth = ticket_worth(rules, points)
        for word in range(ROUTE_WORDS):
            network.tried[word] = trial.tried[word]
        if not points or trial.cost - network.cost > weights.give_up * worth * COST_UNIT:
            break
        if trial.trains <= game.trains[seat]:
            copy_record(network, trial)
            network.points += worth
            network.tickets += 1
            return
    network.lost_points += ticket_worth(rules, rules.ticket_points[ticket])


@kernel
def order_by_points(rules: Rules, tickets: Pile, count: int, places: Pile) -> None:
    """Order the tickets, most points first: the long ones lay the trunk that the short ones share."""
    for place in range(count):
        rank = place
        while (
            rank > 0 and rules.ticket_points[tickets[places[rank - 1]]] < rules.ticket_points[tickets[place]]
        ):
            places[rank] = places[rank - 1]
            rank -= 1
        places[rank] = place


@kernel
def find_extensions(game: State, rules: Rules, seat: int, planner: PlannerState) -> None:
    """Mark the routes at the cities where an odd number of the seat's own and planned routes meet."""
    plan = planner.plan
    odd = local(CITY_SET)
    clear_record(odd)
    for word in range(rules.words):
        for route in members(game.owned[seat, word] | plan.network.routes[word], word):
            for city in (rules.route_a[route], rules.route_b[route]):
                odd.words[word_of(city)] ^= bit_of(city)
    for word in range(ROUTE_WORDS):
        plan.extending[word] = 0
    for part in range(len(odd.words)):
        for city in members(odd.words[part], part):
            for word in range(ROUTE_WORDS):
                plan.extending[word] |= rules.touching[city, word]


@shared
def make_plan(game: State, rules: Rules, seat: int, planner: PlannerState) -> None:
    plan = planner.plan
    prices = local(PRICES)
    places = local(ORDER).places
    network = plan.network
    clear_record(network)
    price_routes(game, rules, seat, planner, prices)
    order_by_points(rules, game.tickets[seat], game.ticket_count[seat], places)
    for rank in range(game.ticket_count[seat]):
        add_ticket(game, rules, seat, planner, prices, network, game.tickets[seat, places[rank]])
    if planner.has_extras:
        plan_extras(game, rules, seat, planner, prices)
    for built in range(game.station_count[seat]):  # a rival's claim there would make a route cheaper
        for word in range(ROUTE_WORDS):
            network.tried[word] |= rules.touching[game.stations[seat, built], word] & game.open[seat, word]
    find_extensions(game, rules, seat, planner)


@inline
def signature(game: State, rules: Rules, seat: int) -> int:
    """Return a number that changes with the seat's routes and tickets, and with anyone's stations."""
    stations = 0
    for player in range(game.players):
        stations += game.station_count[player]
    mixed = game.route_count[seat] << 16 | game.ticket_count[seat] << 8 | stations
    if is_race(rules):  # where tickets are replaced
        for place in range(game.ticket_count[seat]):
            mixed = derive(mixed, game.tickets[seat, place])
    return mixed


@inline
def update_plan(game: State, rules: Rules, seat: int, planner: PlannerState) -> None:
    """Replan if the seat has claimed or drawn, or has lost a route that it was counting on."""
    plan = planner.plan
    now = signature(game, rules, seat)
    lost = 0
    for word in range(ROUTE_WORDS):
        lost |= plan.network.tried[word] & ~game.open[seat, word]
    if not plan.valid or plan.signature != now or lost:
        make_plan(game, rules, seat, planner)
        plan.valid = True
        plan.signature = now


@inline
def needed_network(planner: PlannerState) -> Network:
    """Return the plan without its extras."""
    return planner.plan.needed if planner.has_extras else planner.plan.network


@inline
def rivals_trains(game: State, planner: PlannerState) -> float:
    """Find how far off the end is: the fewest trains that a rival has, less a part for the cards in its hand."""
    fewest = float(MAX_TRAINS)
    for rival in range(game.players):
        if rival != game.seat:
            paid_for = min(game.hand_size[rival], game.trains[rival])
            fewest = min(fewest, game.trains[rival] - planner.weights.rival_card * paid_for)
    return fewest


@inline
def trains_in_time(game: State, planner: PlannerState) -> float:
    """Find how many trains the mover can hope to place before the end."""
    if game.turns_left != NONE:
        return 0.0
    weights = planner.weights
    trains = weights.time_base + weights.time_per_rival_train * rivals_trains(game, planner)
    return max(0.0, min(trains + weights.time_per_card * game.hand_size[game.seat], game.trains[game.seat]))


@inline
def network_value(planner: PlannerState, network: Network, time: float) -> float:
    weights = planner.weights
    value = weights.ticket_worth * (network.points - network.lost_points) - network.cost / COST_UNIT
    value -= weights.crowding * (network.trains / (time + 1.0)) ** 2
    return value - weights.overrun * max(0.0, network.trains - time)


@inline
def note_additions(rules: Rules, before: Network, after: Network, subset: int, values: Values) -> None:
    values.trains[subset] = after.trains - before.trains
    values.cost[subset] = after.cost - before.cost
    values.points[subset] = after.points - before.points
    values.lost_points[subset] = after.lost_points - before.lost_points
    values.route_points[subset] = 0
    for word in range(rules.words):
        for route in members(after.routes[word] & ~before.routes[word], word):
            values.route_points[subset] += rules.points[route]


@shared
def value_keeps(game: State, rules: Rules, planner: PlannerState, values: Values) -> None:
    """Value keeping each subset of the offer. A depth-first walk adds one path for each subset."""
    seat, size = game.seat, game.offer_count[game.seat]
    time = trains_in_time(game, planner)
    prices = local(PRICES)
    places = local(ORDER).places
    networks = local(SUBSETS).networks
    price_routes(game, rules, seat, planner, prices)
    order_by_points(rules, game.offer[seat], size, places)
    copy_record(networks[0], needed_network(planner))
    ranks, subset, rank = 0, 0, 0  # `ranks` has a bit for each ticket on the walk's stack
    while rank < size or ranks:
        if rank < size:
            depth = count_bits(ranks) + 1
            copy_record(networks[depth], networks[depth - 1])
            add_ticket(game, rules, seat, planner, prices, networks[depth], game.offer[seat, places[rank]])
            ranks, subset = ranks | 1 << rank, subset | 1 << places[rank]
            values.of_subset[subset] = network_value(planner, networks[depth], time)
            values.of_subset[subset] += planner.weights.tour_per_ticket * networks[depth].tickets
            note_additions(rules, networks[0], networks[depth], subset, values)
        else:
            while not ranks >> rank & 1:
                rank -= 1
            ranks, subset = ranks ^ 1 << rank, subset ^ 1 << places[rank]
        rank += 1


@kernel
def choose_tickets(game: State, rules: Rules, planner: PlannerState) -> int:
    values = local(VALUES)
    best = NONE
    value_keeps(game, rules, planner, values)
    for subset in range(1, 1 << game.offer_count[game.seat]):
        allowed = may_keep(game, rules, game.seat, subset)
        if allowed and (best == NONE or values.of_subset[subset] > values.of_subset[best]):
            best = subset
    return rules.keep_action[best]
