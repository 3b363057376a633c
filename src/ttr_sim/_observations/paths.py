"""The features that change only when a route is claimed, a station built or a ticket moved."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._constants import MAX_CITIES, MAX_SEATS
from ttr_sim._core.jit import array_of, inline, kernel, record_of
from ttr_sim._core.layout import NONE, OPENING, OUT_OF_GAME, Rules, State, layout
from ttr_sim._core.machine import WORD, copy_record, count_bits, local, lowest, without_lowest
from ttr_sim._core.payments import within_reach
from ttr_sim._core.routes import joined
from ttr_sim._core.trail import longest_path
from ttr_sim._observations.distances import (
    ATLAS,
    CLAIM_COST,
    LANES,
    Atlas,
    clear_row,
    column,
    cost_between,
    relax,
)
from ttr_sim._observations.features import LARGEST, Offsets, Sheet
from ttr_sim._observations.plan import (
    ORDER,
    PLAN,
    Plan,
    best_loan,
    sort_dearest_first,
    survey,
    take_on,
    ticket_cost,
)

OWNED = 16  # added to the order of a claim, so that the first claim stands well clear of 0
LONG_ROUTE = 5
NEAR, FURTHER = 8, 16  # half turns from the plan
DEAREST_PATH = 127  # half turns; what a route saves is worked out for tickets up to this cost

# What a seat's sheet was last worked out from. It is only a cache: `forget` changes no observation.
MEMO = layout(
    ("key", "i8"),
    ("route_counts", "i2", MAX_SEATS),
    ("plan", PLAN),
    ("twins", "u1", MAX_CITIES),  # for each route of the plan, an open twin or itself
)
Memo: TypeAlias = Annotated[Any, record_of(MEMO)]
Memos: TypeAlias = Annotated[Any, array_of(MEMO)]
ENDS = layout(("degree", "u1", MAX_CITIES), ("seats", "u1", MAX_CITIES))  # `seats` has a bit for each
Ends: TypeAlias = Annotated[Any, record_of(ENDS)]


@inline
def forget(memo: Memo) -> None:
    memo.key = NONE
    for seat in range(MAX_SEATS):
        memo.route_counts[seat] = NONE


@inline
def seat_at(game: State, seat: int, after: int) -> int:
    """The seat so many places after another."""
    return seat + after if seat + after < game.players else seat + after - game.players


@inline
def blank(sheet: Sheet, start: int, count: int) -> None:
    for place in range(count):
        sheet[(start & LARGEST) + place] = 0


@kernel
def write_savings(game: State, rules: Rules, seat: int, atlas: Atlas, at: Offsets, sheet: Sheet) -> None:
    """What each open route would take off a ticket's best path."""
    # `gaps.between[u, v]` is DEAREST_PATH less the most that a free route from u to v would save.
    gaps, cities = local(ATLAS), rules.city_count
    for city in range(cities):
        clear_row(gaps, city)
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        a, b, cost = rules.ticket_a[ticket], rules.ticket_b[ticket], ticket_cost(atlas, rules, ticket)
        if 0 < cost <= DEAREST_PATH:
            for lane in range(0, cities, LANES):
                for city in range(cities):
                    so_far = min(cost_between(atlas, a, city), DEAREST_PATH)
                    relax(gaps, city, atlas, b, lane, so_far + DEAREST_PATH - cost)
    saved_at, best_at = at.route_half_turns_saved, at.route_best_path
    for word in range(rules.words):
        routes = within_reach(game, rules, seat, word)
        while routes:
            route = word * WORD + lowest(routes)
            routes = without_lowest(routes)
            a, b = rules.route_a[route], rules.route_b[route]
            saved = max(0, DEAREST_PATH - min(cost_between(gaps, a, b), cost_between(gaps, b, a)))
            sheet[saved_at + route] = saved
            sheet[best_at + route] = saved == rules.length[route] + CLAIM_COST


@kernel
def write_tickets(game: State, rules: Rules, seat: int, atlas: Atlas, at: Offsets, sheet: Sheet) -> None:
    for ticket in range(rules.ticket_count):
        end = game.rejected[seat, ticket]
        sheet[at.ticket_out + ticket] = end == OUT_OF_GAME
        sheet[at.ticket_depth + ticket] = max(0, end - game.ticket_top)
        sheet[at.ticket_half_turns + ticket] = ticket_cost(atlas, rules, ticket)
    for place in range(game.offer_count[seat]):
        sheet[at.ticket_offered + game.offer[seat, place]] = place + 1
    for place in range(game.done_total):
        sheet[at.ticket_done_by + game.done[place]] = (game.done_by[place] - seat) % game.players + 1


@kernel
def write_stations(game: State, rules: Rules, seat: int, atlas: Atlas, at: Offsets, sheet: Sheet) -> None:
    for after in range(game.players):
        builder = seat_at(game, seat, after)
        for station in range(game.station_count[builder]):
            sheet[at.city_station + after * at.cities + game.stations[builder, station]] = 1
    for city in range(at.cities):
        sheet[at.city_half_turns_saved + city] = best_loan(game, rules, seat, atlas, city)[1]


@kernel
def write_plan(
    game: State, rules: Rules, seat: int, atlas: Atlas, plan: Plan, at: Offsets, sheet: Sheet
) -> None:
    """Make the plan, and leave its routes free of cost in the atlas."""
    places, count = local(ORDER).places, game.ticket_count[seat]
    sort_dearest_first(rules, game.tickets[seat], count, places)
    plan.count = plan.trains = plan.points = 0
    for rank in range(count):
        ticket = game.tickets[seat, places[rank]]
        fits, trains = take_on(rules, atlas, ticket, game.trains[seat], plan)
        is_joined = sheet[at.ticket_half_turns + ticket] == 0
        sheet[at.ticket_held + ticket], sheet[at.ticket_trains_needed + ticket] = 1, trains
        sheet[at.ticket_planned + ticket] = fits and not is_joined
        standing = 0 if is_joined else 1 if fits else 2  # the order of the three features
        sheet[at.game_tickets_joined + standing] += 1
        points = at.game_points_joined + standing
        sheet[points] = min(LARGEST, sheet[points] + rules.ticket_points[ticket])
    sheet[at.game_plan_routes], sheet[at.game_plan_trains] = plan.count, plan.trains
    sheet[at.game_plan_points] = min(LARGEST, plan.points)
    sheet[at.game_spare_trains] = game.trains[seat] - plan.trains


@kernel
def write_prospects(rules: Rules, atlas: Atlas, at: Offsets, sheet: Sheet) -> None:
    """How well the tickets that the seat might draw lie along its plan."""
    unseen, free, near, far = 0, 0, 0, 0
    for ticket in range(rules.ticket_count):
        seen = sheet[at.ticket_held + ticket] | sheet[at.ticket_offered + ticket] | rules.ticket_long[ticket]
        seen |= sheet[at.ticket_out + ticket] | sheet[at.ticket_depth + ticket]
        drawable = (seen | sheet[at.ticket_done_by + ticket]) == 0
        cost, points = ticket_cost(atlas, rules, ticket), rules.ticket_points[ticket] * drawable
        unseen += drawable
        free += points * (cost == 0)
        near += points * (cost <= NEAR)
        far += points * (cost <= FURTHER)
    unseen = max(1, unseen)
    sheet[at.game_prospect_free] = (free + unseen // 2) // unseen
    sheet[at.game_prospect_near] = (near + unseen // 2) // unseen
    sheet[at.game_prospect_far] = (far + unseen // 2) // unseen


@kernel
def write_keeps(
    game: State, rules: Rules, seat: int, atlas: Atlas, plan: Plan, at: Offsets, sheet: Sheet
) -> None:
    """What each choice among the offered tickets would add to the plan."""
    places, count = local(ORDER).places, game.offer_count[seat]
    sort_dearest_first(rules, game.offer[seat], count, places)
    trial, added, spare = local(ATLAS), local(PLAN), game.trains[seat] - plan.trains
    for keep in range(at.keeps):
        subset = rules.action_subject[at.first_keep + keep]
        if subset >> count:
            continue
        copy_record(trial, atlas)
        added.count = added.trains = added.points = 0
        for rank in range(count):
            if subset >> places[rank] & 1:
                ticket = game.offer[seat, places[rank]]
                fits, _ = take_on(rules, trial, ticket, spare, added)
                sheet[at.keep_points + keep] += rules.ticket_points[ticket]
                sheet[at.keep_points_lost + keep] += 0 if fits else rules.ticket_points[ticket]
        sheet[at.keep_routes + keep], sheet[at.keep_trains + keep] = added.count, added.trains
        sheet[at.keep_route_points + keep] = min(LARGEST, added.points)
        sheet[at.keep_spare_trains + keep] = spare - added.trains


@kernel
def write_owners(
    game: State, rules: Rules, seat: int, memo: Memo, ends: Ends, at: Offsets, sheet: Sheet
) -> None:
    for city in range(MAX_CITIES):
        ends.degree[city] = ends.seats[city] = 0
    for after in range(game.players):
        owner, start = seat_at(game, seat, after), at.route_owner + after * rules.route_count
        for place in range(game.route_count[owner]):
            route = game.routes[owner, place]
            sheet[start + route] = OWNED + place
            for city in (column(rules.route_a[route]), column(rules.route_b[route])):
                ends.seats[city] |= 1 << after
                ends.degree[city] += after == 0
        if memo.route_counts[after] != game.route_count[owner]:
            memo.route_counts[after] = game.route_count[owner]
            sheet[at.seat_longest_path + after] = longest_path(game, rules, owner)


@kernel
def write_planned(
    game: State, rules: Rules, seat: int, memo: Memo, ends: Ends, at: Offsets, sheet: Sheet
) -> None:
    for place in range(memo.plan.count):
        route = memo.twins[place] = memo.plan.routes[place]
        ends.degree[column(rules.route_a[route])] += 1
        ends.degree[column(rules.route_b[route])] += 1
        for word in range(rules.words):
            twins = rules.twins[route, word] & within_reach(game, rules, seat, word)
            while twins:
                twin = word * WORD + lowest(twins)
                twins = without_lowest(twins)
                if rules.length[twin] == rules.length[route]:
                    sheet[at.route_planned + twin] = 1
                    memo.twins[place] = memo.twins[place] if twin == route else twin


@kernel
def write_open_routes(game: State, rules: Rules, seat: int, ends: Ends, at: Offsets, sheet: Sheet) -> None:
    long_routes = 0
    for word in range(rules.words):
        routes = within_reach(game, rules, seat, word)
        long_routes += count_bits(routes & ~rules.fits[word, LONG_ROUTE - 1])
        while routes:
            route = word * WORD + lowest(routes)
            routes = without_lowest(routes)
            a, b = column(rules.route_a[route]), column(rules.route_b[route])
            at_a, at_b = int(ends.seats[a]), int(ends.seats[b])
            loose = int(ends.degree[a] == 1) + int(ends.degree[b] == 1)
            sheet[at.route_open + route], sheet[at.route_loose_ends + route] = 1, loose
            sheet[at.route_own_ends + route] = (at_a & 1) + (at_b & 1)
            sheet[at.route_rival_ends + route] = int(at_a > 1) + int(at_b > 1)
            gap = 0
            for after in range(1, game.players):
                gap |= (at_a & at_b) >> after & int(not joined(game, seat_at(game, seat, after), a, b))
            sheet[at.route_rival_gap + route] = gap
            length, color = rules.length[route], rules.color[route]
            longest, extending = at.card_longest_open + color, at.card_longest_extending + color
            sheet[longest] = max(sheet[longest], length)
            sheet[extending] = max(sheet[extending], length * (loose > 0))
    sheet[at.game_long_routes] = long_routes


@inline
def key_of(game: State, seat: int) -> int:
    """A number that changes, within one game, whenever anything does that this module writes."""
    pieces = 0
    for player in range(game.players):
        pieces += game.route_count[player] + game.station_count[player]
    return game.ticket_top << 32 | pieces << 16 | game.ticket_count[seat] << 8 | game.offer_count[seat]


@kernel
def write_paths(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, sheet: Sheet) -> None:
    """Blank the sheet, but for the seats' features, and write the slow ones."""
    blank(sheet, 0, at.seat_to_move)
    blank(sheet, at.card_hand, len(sheet) - at.card_hand)
    atlas, ends = local(ATLAS), local(ENDS)
    survey(game, rules, seat, atlas)
    write_savings(game, rules, seat, atlas, at, sheet)
    write_tickets(game, rules, seat, atlas, at, sheet)
    if at.cities:
        write_stations(game, rules, seat, atlas, at, sheet)
    write_plan(game, rules, seat, atlas, memo.plan, at, sheet)
    write_prospects(rules, atlas, at, sheet)
    if game.offer_count[seat] > 0 and (game.phase != OPENING or game.ticket_count[seat] == 0):
        write_keeps(game, rules, seat, atlas, memo.plan, at, sheet)
    write_owners(game, rules, seat, memo, ends, at, sheet)
    write_planned(game, rules, seat, memo, ends, at, sheet)
    write_open_routes(game, rules, seat, ends, at, sheet)
    start = at.route_length
    for route in range(rules.route_count):
        sheet[start + route] = rules.length[route]
