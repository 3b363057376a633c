"""The quick plan: the mover's tickets by the routes that its hand suits. The planner's plan ignores the hand."""

from ttr_sim._core.kernels import is_joined, most_of_a_color, within_reach
from ttr_sim._core.layout import COLOR_COUNT, GRAY, KINDS, ROUTE_WORDS, Rules, State
from ttr_sim._jit import inline, kernel, layout, local, shared
from ttr_sim._jit.bits import bit_of, members, word_of
from ttr_sim._paths import (
    DISTANCES,
    FAR,
    PATH,
    Distances,
    Path,
    adopt_path,
    cheapest_way,
    fill_distances,
    price_for_trains,
    trace_path,
    way_cost,
)
from ttr_sim._support.constants import MAX_ROUTES
from ttr_sim.agents._network.inputs import TICKETS_SHOWN, Situation
from ttr_sim.agents._network.records import NetworkState, Scratch
from ttr_sim.agents._network.rivals import TICKET_SET, detour_by, find_seen_tickets, is_unseen
from ttr_sim.agents._planner.plan import ORDER, order_by_points, ticket_worth
from ttr_sim.agents._planner.records import PlannerState

CLAIM_TURN = 3  # a route costs this, its length, and its length again for the cards that are missing
FREE, NEAR_PLAN, MIDDLING, FAR_FROM_PLAN = 0, 9, 18, 32  # what a ticket may cost beyond the plan
NO_REGRET_SEEN = 99
HELD = layout(("of_color", "i4", KINDS))


@inline
def price_for_hand(game: State, rules: Rules, planner: PlannerState, distances: Distances) -> None:
    seat = game.seat
    held = local(HELD).of_color
    for color in range(COLOR_COUNT):
        held[color] = game.hand[seat, color]
    held[GRAY] = most_of_a_color(game, seat) - 1  # it may be needed elsewhere
    price_for_trains(game, rules, seat, CLAIM_TURN, distances)
    for word in range(rules.words):
        for route in members(within_reach(game, rules, seat, word), word):
            missing = max(rules.ferry[route], rules.length[route] - max(0, held[rules.color[route]]))
            distances.cost[route] += missing + rules.ferry[route] + rules.tunnel[route]
        for route in members(planner.plan.network.borrowed[word], word):
            distances.cost[route] = 0


@inline
def note_savings(rules: Rules, distances: Distances, way: int, scratch: Scratch) -> None:
    start, goal = rules.way_a[way], rules.way_b[way]
    for word in range(rules.words):
        for route in members(scratch.claimable.words[word], word):
            detour = detour_by(distances, rules, route, start, goal)
            if distances.cost[route]:
                scratch.saving[route] += max(0, distances.cost[route] - detour)
                scratch.regret[route] = min(scratch.regret[route], detour)


@inline
def note_path(rules: Rules, path: Path, scratch: Scratch) -> None:
    for place in range(path.count):
        route = path.routes[place]
        scratch.quick[word_of(route)] |= bit_of(route)
        scratch.quick_needs[rules.color[route]] += rules.length[route] - rules.ferry[route]


@kernel
def plan_tickets(
    game: State, rules: Rules, policy: NetworkState, distances: Distances, scratch: Scratch, now: Situation
) -> None:
    """Take the tickets from the dearest down. It leaves the plan's routes free of cost in the distances."""
    seat = game.seat
    plan, path, places = local(PATH), local(PATH), local(ORDER).places
    plan.count = plan.trains = plan.points = 0
    order_by_points(rules, game.tickets[seat], game.ticket_count[seat], places)
    shown = 0
    for rank in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, places[rank]]
        if is_joined(game, rules, seat, ticket):
            continue
        way = cheapest_way(distances, rules, ticket)
        cost = way_cost(distances, rules, way)
        worth = ticket_worth(rules, rules.way_points[way]) / policy.unit
        path.count = path.trains = path.points = 0
        if 0 < cost < FAR:
            trace_path(rules, distances, ticket, path)
        lost = cost == FAR or plan.trains + path.trains > game.trains[seat]
        if cost < FAR:
            note_savings(rules, distances, way, scratch)
        if path.count and not lost:
            note_path(rules, path, scratch)
            adopt_path(rules, distances, path, plan)
        now.plans.quick_cost += cost / 48 * (not lost)
        now.plans.quick_lost += 2 * worth * lost
        if shown < TICKETS_SHOWN:
            features = now.tickets[shown]
            features.present = 1
            features.points = 3 * worth
            features.cost = min(cost, 96) / 32
            features.trains = path.trains / 12
            features.lost = lost
            shown += 1
    now.plans.quick_routes = plan.count / 5
    now.plans.quick_trains = plan.trains / 16


@kernel
def weigh_prospects(
    game: State, rules: Rules, policy: NetworkState, distances: Distances, now: Situation
) -> None:
    """Weigh how well the tickets that the mover might draw lie along its plan."""
    seen = local(TICKET_SET)
    find_seen_tickets(game, seen)
    count, free, near, middling, far = 0, 0, 0, 0, 0
    for ticket in range(rules.ticket_count):
        drawable = is_unseen(game, ticket, seen) and not rules.ticket_long[ticket]
        way = cheapest_way(distances, rules, ticket)
        cost = way_cost(distances, rules, way)
        points = ticket_worth(rules, rules.way_points[way]) * drawable
        count += drawable
        free += points * (cost <= FREE)
        near += points * (cost <= NEAR_PLAN)
        middling += points * (cost <= MIDDLING)
        far += points * (cost <= FAR_FROM_PLAN)
    scale = 10 / (max(1, count) * policy.unit)
    now.plans.prospect_free = 2 * free * scale
    now.plans.prospect_near = 1.5 * near * scale
    now.plans.prospect_middling = middling * scale
    now.plans.prospect_far = far * scale


@shared
def make_quick_plan(
    game: State, rules: Rules, planner: PlannerState, policy: NetworkState, scratch: Scratch, now: Situation
) -> None:
    distances = local(DISTANCES)
    price_for_hand(game, rules, planner, distances)
    fill_distances(distances, rules)
    plan_tickets(game, rules, policy, distances, scratch, now)
    weigh_prospects(game, rules, policy, distances, now)


@inline
def clear_quick_plan(scratch: Scratch) -> None:
    for word in range(ROUTE_WORDS):
        scratch.quick[word] = 0
    for kind in range(KINDS):
        scratch.quick_needs[kind] = 0
    for route in range(MAX_ROUTES):
        scratch.saving[route] = 0
        scratch.regret[route] = NO_REGRET_SEEN
