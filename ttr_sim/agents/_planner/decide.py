"""The planner's move."""

from ttr_sim._core.kernels import can_build_station, can_draw_tickets, is_race, legal_picks
from ttr_sim._core.layout import (
    DRAW_DECK,
    FIRST_CLAIM,
    FIRST_FACE_UP,
    KEEPING,
    LOCOMOTIVE,
    NONE,
    OPENING,
    SECOND_CARD,
    TURN,
    Rules,
    State,
)
from ttr_sim._jit import inline, kernel, local, shared
from ttr_sim._jit.bits import members
from ttr_sim._support.constants import MAX_LENGTH
from ttr_sim.agents._planner.budget import BUDGET, NEVER, Budget, color_for, least_harmful_action, make_budget
from ttr_sim.agents._planner.claims import best_claim_now, best_planned_claim, best_spare_route, spare_trains
from ttr_sim.agents._planner.plan import choose_tickets, needed_network, rivals_trains, update_plan
from ttr_sim.agents._planner.records import COST_UNIT, PlannerState
from ttr_sim.agents._simple import cheapest_action

BLIND_PICK = 1.0
TURNS_PER_TRAIN = 3  # in a race, swapping stops after so many turns of one's own for each train


@inline
def pick_value(game: State, planner: PlannerState, budget: Budget, kind: int, spare_color: int) -> float:
    weights = planner.weights
    if kind == LOCOMOTIVE:
        value = weights.pick_locomotive + weights.pick_ferry * (budget.spare[LOCOMOTIVE] < 0)
        return value + weights.pick_last * (budget.missing - budget.spare[LOCOMOTIVE] == 1)
    if budget.spare[kind] < 0:
        value = weights.pick_needed - weights.pick_per_missing * budget.spare[kind]
        value -= weights.pick_per_color * (budget.colors_missing - 1)  # then a blind card will often do
        return value + weights.pick_late / max(1.0, rivals_trains(game, planner))
    return weights.pick_spare if kind == spare_color else 0.0


@kernel
def best_pick(game: State, rules: Rules, planner: PlannerState, budget: Budget, spare_route: int) -> int:
    """Return a face-up card that the plan lacks, or that the spare route does; else a blind one. NONE if none."""
    picks = legal_picks(game, rules, game.phase == SECOND_CARD)
    spare_color = NONE if spare_route == NONE else color_for(rules, budget, spare_route)
    best, most = NONE, -NEVER
    for action in members(picks, 0):
        value = BLIND_PICK
        if action != DRAW_DECK:
            value = pick_value(game, planner, budget, action - FIRST_FACE_UP, spare_color)
        if value > most:
            best, most = action, value
    return best


@inline
def wants_swap(game: State, rules: Rules, planner: PlannerState) -> bool:
    """Tell whether to swap dear tickets in a race, the sooner the more a new one may already be joined."""
    network, weights = planner.plan.network, planner.weights
    if game.turn > TURNS_PER_TRAIN * rules.trains * game.players:
        return False
    bearable = weights.swap_cost - weights.swap_per_route * game.route_count[game.seat]
    return network.tickets == 0 or network.cost > bearable * network.tickets * COST_UNIT


@inline
def wants_tickets(game: State, rules: Rules, planner: PlannerState, rivals: float) -> bool:
    if is_race(rules):
        return wants_swap(game, rules, planner)
    network, weights = planner.plan.network, planner.weights
    return (
        needed_network(planner).trains <= max(0.0, weights.more_plan_left)
        and game.trains[game.seat] - network.trains >= weights.more_spare_trains
        and rivals >= weights.more_rival_trains
        and can_draw_tickets(game, rules)
    )


@inline
def planned_station(game: State, rules: Rules, planner: PlannerState) -> int:
    network = planner.plan.network
    if network.station_count > 0 and can_build_station(game, rules, game.seat):
        return rules.first_station + network.stations[0]
    return NONE


@kernel
def last_resort(game: State, rules: Rules, planner: PlannerState) -> int:
    """Choose the most points now, on a last turn or with no card to draw."""
    network = planner.plan.network
    station = planned_station(game, rules, planner)
    if station != NONE and network.trains == 0 and (network.station_count == 1 or game.turns_left == NONE):
        return station
    route = NONE
    if game.turns_left == NONE:
        route, _ = best_claim_now(game, rules, planner, spare_trains(game, planner))
    if route == NONE:
        route, _ = best_claim_now(game, rules, planner, MAX_LENGTH)
    if route != NONE:
        return FIRST_CLAIM + route
    action = cheapest_action(game, rules)
    is_station = rules.stations > 0 and rules.first_station <= action < rules.tickets_action
    return station if is_station and station != NONE else action


@kernel
def choose_turn(game: State, rules: Rules, planner: PlannerState) -> int:
    if game.turns_left != NONE:
        return last_resort(game, rules, planner)
    weights = planner.weights
    budget = local(BUDGET)
    rivals = rivals_trains(game, planner)
    hurry = rivals <= weights.hurry_trains
    station = planned_station(game, rules, planner)
    if station != NONE and (hurry or planner.plan.network.trains == 0):
        return station
    make_budget(game, rules, planner, budget)
    route, value = best_planned_claim(game, rules, planner, budget)
    paid_for = budget.missing <= budget.spare[LOCOMOTIVE]
    value += weights.claim_hurry * hurry + weights.claim_late * budget.count / max(1.0, rivals)
    if route != NONE and (paid_for or value > weights.claim_missing * budget.missing):
        return FIRST_CLAIM + route
    if wants_tickets(game, rules, planner, rivals):
        return rules.tickets_action
    spare, missing, value = best_spare_route(game, rules, planner, budget)
    value += (
        weights.spare_claim + weights.spare_hurry * hurry + weights.spare_hand * game.hand_size[game.seat]
    )
    if spare != NONE and missing == 0 and (value > 0 or budget.count == 0):
        return FIRST_CLAIM + spare
    pick = best_pick(game, rules, planner, budget, spare)
    return pick if pick != NONE else last_resort(game, rules, planner)


@kernel
def choose_card(game: State, rules: Rules, planner: PlannerState) -> int:
    budget = local(BUDGET)
    make_budget(game, rules, planner, budget)
    spare, _, _ = best_spare_route(game, rules, planner, budget)
    return best_pick(game, rules, planner, budget, spare)


@shared
def planner_action(game: State, rules: Rules, planner: PlannerState) -> int:
    update_plan(game, rules, game.seat, planner)
    if game.phase == TURN:
        return choose_turn(game, rules, planner)
    if game.phase == SECOND_CARD:
        return choose_card(game, rules, planner)
    if game.phase in (OPENING, KEEPING):
        return choose_tickets(game, rules, planner)
    return least_harmful_action(game, rules, planner)
