"""The extended features of the viewer's plan for its tickets."""

from ttr_sim._core.kernels import within_reach
from ttr_sim._core.layout import OPENING, Rules, State
from ttr_sim._jit import copy_record, inline, kernel, local
from ttr_sim._jit.bits import members
from ttr_sim._jit.lanes import LANES, capped_sum, in_each_lane, read_lanes, write_lanes
from ttr_sim._observations.features import LARGEST, Offsets, RawObservation
from ttr_sim._observations.memo import Memo, blank
from ttr_sim._observations.plan import (
    CLAIM_COST,
    RANKING,
    add_in_order,
    clear_order,
    find_path,
    list_dearest_first,
)
from ttr_sim._paths import (
    BY_CITY,
    DISTANCES,
    PATH,
    Distances,
    Path,
    add_shortcut,
    adopt_path,
    best_loan,
    cheapest_points,
    cheapest_way,
    clear_distances,
    cost_between,
    survey,
    ticket_cost,
    way_cost,
)
from ttr_sim._support.constants import MAX_CITIES

NEAR, FURTHER = 8, 16  # half turns from the plan
DEAREST_PATH = 127  # half turns; what a route saves is worked out for paths up to this cost
JOINED, PLANNED, LOST = range(3)  # in the order of their features


@inline
def note_savings(rules: Rules, distances: Distances, ticket: int, gaps: Distances) -> None:
    """Lower `gaps.between[u, v]` to DEAREST_PATH less what a free route from u to v would save a ticket."""
    way = cheapest_way(distances, rules, ticket)
    cost = way_cost(distances, rules, way)
    if cost <= DEAREST_PATH:
        onward = local(BY_CITY).bytes
        for first in range(0, rules.city_count, LANES):
            to_goal = read_lanes(distances.between[rules.way_b[way]], first)
            write_lanes(onward, first, capped_sum(to_goal, in_each_lane(DEAREST_PATH - cost)))
        add_shortcut(gaps, distances.between[rules.way_a[way]], onward, rules.city_count, rules.city_count)


@inline
def write_savings(
    game: State, rules: Rules, seat: int, gaps: Distances, at: Offsets, raw: RawObservation
) -> None:
    saved = at.route_half_turns_saved
    for word in range(rules.words):
        for route in members(within_reach(game, rules, seat, word), word):
            a, b = rules.route_a[route], rules.route_b[route]
            raw[saved + route] = max(
                0, DEAREST_PATH - min(cost_between(gaps, a, b), cost_between(gaps, b, a))
            )


@kernel
def write_plan(
    game: State, rules: Rules, seat: int, distances: Distances, plan: Path, at: Offsets, raw: RawObservation
) -> None:
    """Make the plan, and leave its routes free of cost in the distances."""
    order, path, gaps = local(RANKING), local(PATH), local(DISTANCES)
    clear_order(order)
    for place in range(game.ticket_count[seat]):
        add_in_order(order, at, game.tickets[seat, place])
    clear_distances(gaps, rules.city_count)
    plan.count = plan.trains = plan.points = 0
    for rank in range(list_dearest_first(order, at)):
        ticket = order.tickets[rank]
        worth = cheapest_points(distances, rules, ticket)
        fits = find_path(rules, distances, ticket, game.trains[seat] - plan.trains, path)
        if fits and path.count:
            note_savings(rules, distances, ticket, gaps)
            adopt_path(rules, distances, path, plan)
            raw[at.ticket_plan_trains + ticket] = path.trains
        standing = JOINED if raw[at.ticket_half_turns + ticket] == 0 else PLANNED if fits else LOST
        raw[at.game_tickets_joined + standing] += 1
        points = at.game_points_joined + standing
        raw[points] = min(LARGEST, raw[points] + (worth if fits else rules.ticket_points[ticket]))
    if plan.count:
        write_savings(game, rules, seat, gaps, at, raw)
    raw[at.game_plan_routes], raw[at.game_plan_trains] = plan.count, plan.trains
    raw[at.game_plan_points] = min(LARGEST, plan.points)
    raw[at.game_spare_trains] = game.trains[seat] - plan.trains


@kernel
def write_planned(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation) -> None:
    """Mark the plan's routes, their twins and the loose ends."""
    degree = local(BY_CITY).bytes
    loose_end = at.city_loose_end
    for city in range(MAX_CITIES):
        degree[city] = memo.degree[city]
    for place in range(memo.plan.count):
        route = memo.twins[place] = memo.plan.routes[place]
        degree[rules.route_a[route]] += 1
        degree[rules.route_b[route]] += 1
        for word in range(rules.words):
            twins = rules.twins[route, word] & within_reach(game, rules, seat, word)
            for twin in members(twins, word):
                if rules.length[twin] == rules.length[route]:
                    raw[at.route_planned + twin] = 1
                    memo.twins[place] = memo.twins[place] if twin == route else twin
    for city in range(rules.city_count):
        raw[loose_end + city] = degree[city] == 1


@kernel
def write_prospects(rules: Rules, distances: Distances, at: Offsets, raw: RawObservation) -> None:
    """Write how well the tickets that the seat might draw lie along its plan."""
    count, free, near, far = 0, 0, 0, 0
    for ticket in range(rules.ticket_count):
        taken = raw[at.ticket_held + ticket] | raw[at.ticket_offered + ticket]
        drawable = (taken | raw[at.ticket_gone + ticket] | rules.ticket_long[ticket]) == 0
        cost = ticket_cost(distances, rules, ticket)
        points = cheapest_points(distances, rules, ticket) * drawable
        count += drawable
        free += points * (cost == 0)
        near += points * (cost <= NEAR)
        far += points * (cost <= FURTHER)
    count = max(1, count)
    raw[at.game_prospect_free] = (free + count // 2) // count
    raw[at.game_prospect_near] = (near + count // 2) // count
    raw[at.game_prospect_far] = (far + count // 2) // count


@kernel
def write_keeps(
    game: State, rules: Rules, seat: int, distances: Distances, plan: Path, at: Offsets, raw: RawObservation
) -> None:
    """Write what each choice among the offered tickets would add to the plan."""
    order, trial, added, path = local(RANKING), local(DISTANCES), local(PATH), local(PATH)
    spare = game.trains[seat] - plan.trains
    for keep in range(at.keeps):
        subset = rules.action_subject[at.first_keep + keep]
        if subset >> game.offer_count[seat]:
            continue
        clear_order(order)
        for place in range(game.offer_count[seat]):
            if subset >> place & 1:
                add_in_order(order, at, game.offer[seat, place])
        copy_record(trial, distances)
        added.count = added.trains = added.points = 0
        for rank in range(list_dearest_first(order, at)):
            ticket = order.tickets[rank]
            raw[at.keep_points + keep] += cheapest_points(trial, rules, ticket)
            if not find_path(rules, trial, ticket, spare - added.trains, path):
                raw[at.keep_points_lost + keep] += rules.ticket_points[ticket]
            elif path.count:
                adopt_path(rules, trial, path, added)
        raw[at.keep_routes + keep], raw[at.keep_trains + keep] = added.count, added.trains
        raw[at.keep_route_points + keep] = min(LARGEST, added.points)
        raw[at.keep_spare_trains + keep] = spare - added.trains


@kernel
def write_paths(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation) -> None:
    """Write the plan's features. Call it after `refresh` and `write_networks`, whose results it reads."""
    blank(raw, at.game_tickets_joined, at.game_plan_routes)
    blank(raw, at.keep_points, at.ticket_held)
    blank(raw, at.ticket_plan_trains, at.ticket_half_turns)
    blank(raw, at.route_planned, at.route_owner)
    distances = local(DISTANCES)
    half_turns = at.ticket_half_turns
    survey(game, rules, seat, CLAIM_COST, distances)
    for ticket in range(rules.ticket_count):
        raw[half_turns + ticket] = ticket_cost(distances, rules, ticket)
    for city in range(at.stations):
        raw[at.station_half_turns_saved + city] = best_loan(game, rules, seat, distances, city)[1]
    write_plan(game, rules, seat, distances, memo.plan, at, raw)
    write_planned(game, rules, seat, memo, at, raw)
    write_prospects(rules, distances, at, raw)
    if game.offer_count[seat] > 0 and (game.phase != OPENING or game.ticket_count[seat] == 0):
        write_keeps(game, rules, seat, distances, memo.plan, at, raw)
