"""Which route to claim: a planned one, one for spare trains, or the best there is on a last turn."""

from ttr_sim._core.kernels import LABELS, find_claimable, is_race, join_cities, joined, ticket_score
from ttr_sim._core.layout import GRAY, LOCOMOTIVE, NONE, ROUTE_SET, ROUTE_WORDS, Rules, State
from ttr_sim._jit import inline, kernel, local
from ttr_sim._jit.bits import holds, members
from ttr_sim._support.constants import MAX_CITIES, MAX_LENGTH
from ttr_sim.agents._planner.budget import NEVER, Budget, best_spare_color, claim_harm
from ttr_sim.agents._planner.extras import bonus_gain
from ttr_sim.agents._planner.plan import needed_network, rivals_trains, ticket_worth
from ttr_sim.agents._planner.records import PlannerState

SPARE_LENGTHS = 3  # spare trains go to routes within so many lengths of the longest that fits
USUAL_LONGEST = 6  # a rare longer route does not put the usual long ones out of the running
TUNNEL_SUCCESS = 0.8


@inline
def contested_ends(game: State, rules: Rules, route: int) -> int:
    """Count the route's cities at which a rival has trains."""
    at_a, at_b = 0, 0
    for rival in range(game.players):
        if rival != game.seat:
            for word in range(ROUTE_WORDS):
                at_a |= game.owned[rival, word] & rules.touching[rules.route_a[route], word]
                at_b |= game.owned[rival, word] & rules.touching[rules.route_b[route], word]
    return int(at_a != 0) + int(at_b != 0)


@inline
def urgency(game: State, rules: Rules, planner: PlannerState, route: int) -> float:
    weights = planner.weights
    value = (
        weights.claim
        + weights.claim_length * rules.length[route]
        + weights.claim_detour * rules.detour[route]
    )
    value += weights.claim_per_rival * (game.players - 2)
    return value + weights.claim_contested * contested_ends(game, rules, route)


@kernel
def best_planned_claim(game: State, rules: Rules, planner: PlannerState, budget: Budget) -> tuple[int, float]:
    """Return the most urgent planned route that can be paid for, and its urgency less the harm of paying."""
    payable = local(ROUTE_SET)
    find_claimable(game, rules, game.seat, payable)
    best = NONE
    most = -NEVER / 2
    for place in range(budget.count):
        route, color = budget.routes[place], budget.colors[place]
        if not holds(payable.words, route):
            continue
        cards = rules.length[route] - rules.ferry[route]
        ferry = rules.ferry[route]
        budget.spare[color] += cards
        budget.spare[LOCOMOTIVE] += ferry
        value = urgency(game, rules, planner, route) - claim_harm(game, rules, planner, budget, route, color)
        value += planner.weights.pay_locomotive * ferry  # there is no way round those
        budget.spare[color] -= cards
        budget.spare[LOCOMOTIVE] -= ferry
        if value > most:
            best, most = route, value
    return best, most


@inline
def extends(planner: PlannerState, route: int) -> bool:
    return holds(planner.plan.extending, route)


@inline
def spare_trains(game: State, planner: PlannerState) -> int:
    planned = planner.plan.network.trains
    reserve = max(0, int(planner.weights.spare_reserve)) if planned else 0
    return max(0, min(game.trains[game.seat] - planned - reserve, MAX_LENGTH))


@inline
def spare_routes(game: State, rules: Rules, planner: PlannerState, word: int, length: int) -> int:
    """Return one word of the open routes of a length that are not in the plan."""
    of_length = rules.fits[length, word] & ~rules.fits[length - 1, word]
    return game.open[game.seat, word] & of_length & ~planner.plan.network.routes[word]


@inline
def spare_payment(rules: Rules, budget: Budget, route: int, gray: int, wild: int) -> tuple[int, int]:
    """Return the locomotives that a route would take from those that the plan leaves, and the cards still missing."""
    length, color = rules.length[route], rules.color[route]
    cards = min(gray if color == GRAY else max(0, budget.spare[color]), length - rules.ferry[route])
    locomotives = min(wild * rules.wild[route], length - cards)
    return locomotives, length - cards - locomotives


@kernel
def best_spare_route(
    game: State, rules: Rules, planner: PlannerState, budget: Budget
) -> tuple[int, int, float]:
    """Return the best use of the trains and cards that the plan leaves: a route, the cards missing, its value."""
    weights = planner.weights
    gray = max(0, budget.spare[best_spare_color(budget)])
    wild = max(0, budget.spare[LOCOMOTIVE] - budget.missing * (rules.not_wild[0] == 0))
    per_missing = weights.spare_missing + weights.spare_late / max(1.0, rivals_trains(game, planner))
    best, best_missing, most, shortest = NONE, 0, -NEVER, 1
    for length in range(spare_trains(game, planner), 0, -1):
        if length < shortest:
            break
        ends = weights.spare_ends * (game.trains[game.seat] - length <= rules.final_round_trains)
        for word in range(rules.words):
            for route in members(spare_routes(game, rules, planner, word, length), word):
                value = rules.points[route] - weights.spare_length * length + ends
                if planner.has_extras:
                    value += bonus_gain(game, rules, planner, route)
                elif value + max(0.0, weights.spare_extends) <= most:
                    break  # nor can any other of this length do better
                shortest = max(shortest, min(length, USUAL_LONGEST) - SPARE_LENGTHS + 1)
                locomotives, missing = spare_payment(rules, budget, route, gray, wild)
                value += weights.spare_extends * extends(planner, route) - per_missing * missing
                value -= (
                    weights.spare_locomotive * locomotives + weights.pay_bare_tunnel * rules.tunnel[route]
                )
                if value > most:
                    best, best_missing, most = route, missing, value
    return best, best_missing, most


@inline
def with_tickets(game: State, rules: Rules, planner: PlannerState, route: int, gain: float) -> float:
    """Return a gain, and what a claim adds at once to the mover's tickets."""
    seat, before = game.seat, game.network[game.seat]
    after = local(LABELS).of_city
    for city in range(MAX_CITIES):
        after[city] = before[city]
    join_cities(after, rules.route_a[route], rules.route_b[route])
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        was, now = ticket_score(rules, before, ticket), ticket_score(rules, after, ticket)
        if was < 0 < now:
            gain += ticket_worth(rules, now) + ticket_worth(rules, -was)
        elif planner.weights.upgrade_worth > 0:
            gain += now - was
    return gain


@kernel
def points_now(game: State, rules: Rules, planner: PlannerState, route: int) -> float:
    """Return what a claim is worth if no other follows it."""
    gain = rules.points[route] + planner.weights.spare_extends * extends(planner, route) * (
        not is_race(rules)
    )
    if not joined(game, game.seat, rules.route_a[route], rules.route_b[route]):
        gain = with_tickets(game, rules, planner, route, gain)
    if planner.has_extras:
        gain += bonus_gain(game, rules, planner, route)
    if holds(planner.plan.network.routes, route):
        needed = needed_network(planner)
        last_link = (
            holds(needed.routes, route) and needed.trains == rules.length[route] and needed.station_count == 0
        )
        gain += MAX_LENGTH * last_link + 0.5  # with a station, the link need not join the ticket's own ends
    return gain * (TUNNEL_SUCCESS if rules.tunnel[route] else 1.0)


@kernel
def best_claim_now(game: State, rules: Rules, planner: PlannerState, longest: int) -> tuple[int, float]:
    """Return the most points now, from a payable route that is planned or no longer than `longest`."""
    payable = local(ROUTE_SET)
    find_claimable(game, rules, game.seat, payable)
    best, most = NONE, -NEVER
    for word in range(rules.words):
        routes = payable.words[word] & (rules.fits[longest, word] | planner.plan.network.routes[word])
        for route in members(routes, word):
            value = points_now(game, rules, planner, route)
            if value > most:
                best, most = route, value
    return best, most
