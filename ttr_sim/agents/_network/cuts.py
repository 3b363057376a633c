"""The inputs about cutting tickets off: which ones each rival may hold, and what losing a route would cost a seat."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import routes_at, within_reach
from ttr_sim._core.layout import Rules, State
from ttr_sim._jit import inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import bit_of, holds, members, word_of
from ttr_sim._paths import (
    DISTANCES,
    FAR,
    Distances,
    cheapest_way,
    cost_between,
    fill_distances,
    price_for_trains,
    ticket_cost,
    way_cost,
)
from ttr_sim._support.constants import MAX_TICKETS
from ttr_sim.agents._network.records import Contest, Survey
from ttr_sim.agents._network.rivals import TICKET_SET, detour_by, find_seen_tickets, is_unseen
from ttr_sim.agents._planner.plan import ticket_worth

# The log-odds that a rival holds a ticket, from experiments/learning/fit_ticket_odds.py.
SAVED, TO_GO, TO_GO_LATE, JOINED = 0.295, 0.185, -0.266, 0.658
ENDS_REACHED, LOOSE_ENDS, SHARE_EXPLAINED, LENGTH = 1.103, 0.501, 1.118, -0.172
FARTHEST = 32  # trains
CERTAIN = 255  # a chance is kept in a byte
LEAST_CHANCE, LEAST_USE = 20, 25  # below which a ticket, or a route, is not worth looking into
LONGEST_DETOUR = 12  # trains
SCALINGS, SQUARINGS = 3, 6

ODDS = layout(("of_ticket", "f8", MAX_TICKETS))
Odds: TypeAlias = Annotated[Any, record_of(ODDS)]


@inline
def exponential(power: float) -> float:
    """Return about e to a power, by arithmetic alone, which is the same on every processor."""
    result = max(0.5, 1.0 + power / (1 << SQUARINGS))
    for _ in range(SQUARINGS):
        result *= result
    return result


@inline
def ticket_odds(game: State, rules: Rules, rival: int, distances: Distances, way: int) -> float:
    a, b = rules.way_a[way], rules.way_b[way]
    at_a, at_b = routes_at(game, rules, rival, a), routes_at(game, rules, rival, b)
    placed = max(1, rules.trains - game.trains[rival])
    length, to_go = rules.distance[a, b], min(cost_between(distances, a, b), FARTHEST)
    saved = max(0, length - to_go)
    logit = SAVED * saved + (TO_GO + TO_GO_LATE * placed / rules.trains) * to_go + JOINED * (to_go == 0)
    logit += ENDS_REACHED * (int(at_a > 0) + int(at_b > 0)) + LOOSE_ENDS * (int(at_a == 1) + int(at_b == 1))
    return exponential(logit + SHARE_EXPLAINED * saved / placed + LENGTH * length)


@inline
def scale_to_hand(rules: Rules, odds: Odds, total: float, held: int) -> float:
    """Find a factor of the odds by which the chances add up to about so many tickets."""
    factor = held / max(total, 1e-30)
    for _ in range(SCALINGS):
        expected = 1e-9
        for ticket in range(rules.ticket_count):
            expected += factor * odds.of_ticket[ticket] / (1 + factor * odds.of_ticket[ticket])
        factor *= held / expected
    return factor


@kernel
def mark_use(
    game: State, rules: Rules, distances: Distances, way: int, chance: int, contest: Contest
) -> None:
    """Add a ticket's chance to each open route on its cheapest ways."""
    for word in range(rules.words):
        for route in members(within_reach(game, rules, game.seat, word), word):
            on_the_way = detour_by(distances, rules, route, rules.way_a[way], rules.way_b[way]) == 0
            contest.use[route] += chance * on_the_way


@kernel
def weigh_rivals_tickets(game: State, rules: Rules, rival: int, distances: Distances, survey: Survey) -> None:
    """Find the chance that a rival holds each ticket, and what follows. `distances` must be the rival's."""
    seen, odds, contest = local(TICKET_SET), local(ODDS), survey.contest
    find_seen_tickets(game, seen)
    total = 0.0
    for ticket in range(rules.ticket_count):
        way = cheapest_way(distances, rules, ticket)
        odds.of_ticket[ticket] = ticket_odds(game, rules, rival, distances, way) * is_unseen(
            game, ticket, seen
        )
        survey.ticket_trains[rival, ticket] = way_cost(distances, rules, way)
        total += odds.of_ticket[ticket]
    factor = scale_to_hand(rules, odds, total, game.ticket_count[rival])
    for ticket in range(rules.ticket_count):
        chance = factor * odds.of_ticket[ticket] / (1 + factor * odds.of_ticket[ticket])
        to_go, worth = survey.ticket_trains[rival, ticket], ticket_worth(rules, rules.ticket_points[ticket])
        is_open = 0 < to_go <= game.trains[rival]
        contest.chance[rival, ticket] = int(CERTAIN * chance) * is_open
        contest.joined[rival] += chance * worth * (to_go == 0)
        contest.unfinished[rival] += chance * worth * is_open
        contest.lost[rival] += chance * worth * (to_go > game.trains[rival])
        contest.trains_needed[rival] += chance * to_go * is_open
        if contest.chance[rival, ticket] >= LEAST_CHANCE:
            mark_use(
                game, rules, distances, cheapest_way(distances, rules, ticket), int(CERTAIN * chance), contest
            )


@kernel
def note_own_tickets(game: State, rules: Rules, survey: Survey) -> None:
    seat, distances, contest = game.seat, local(DISTANCES), survey.contest
    price_for_trains(game, rules, seat, 0, distances)
    fill_distances(distances, rules)
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        to_go = survey.ticket_trains[seat, ticket] = ticket_cost(distances, rules, ticket)
        contest.chance[seat, ticket] = CERTAIN * (0 < to_go <= game.trains[seat])
    contest.knows_own = True


@kernel
def cost_of_losing(
    game: State, rules: Rules, seat: int, route: int, survey: Survey
) -> tuple[float, float, int]:
    """Return what a seat can expect if another takes a route: ticket points lost, more trains, and more for its gap."""
    distances, contest = local(DISTANCES), survey.contest
    price_for_trains(game, rules, seat, 0, distances)
    if game.players < rules.doubles_from_players:
        for word in range(rules.words):
            for twin in members(rules.twins[route, word], word):
                distances.cost[twin] = FAR
    elif rules.copies[route] - game.copies_taken[route] == 1:
        distances.cost[route] = FAR
    fill_distances(distances, rules)
    points, trains = 0.0, 0.0
    for ticket in range(rules.ticket_count):
        chance, to_go = contest.chance[seat, ticket] / CERTAIN, ticket_cost(distances, rules, ticket)
        points += chance * ticket_worth(rules, rules.ticket_points[ticket]) * (to_go > game.trains[seat])
        trains += chance * min(to_go - np.int64(survey.ticket_trains[seat, ticket]), LONGEST_DETOUR)
    return points, trains, cost_between(distances, contest.gap_start[seat], contest.gap_goal[seat])


@kernel
def measure_cut(game: State, rules: Rules, route: int, survey: Survey) -> None:
    """Work out what a route is worth to the rivals, and to the mover's own tickets, unless that is known."""
    contest = survey.contest
    if holds(contest.measured, route):
        return
    contest.measured[word_of(route)] |= bit_of(route)
    cut = survey.cuts[route]
    cut.points = cut.trains = cut.gap = cut.own_points = cut.own_trains = 0
    if contest.use[route] >= LEAST_USE or survey.gap[route]:
        for rival in range(game.players):
            if rival != game.seat and game.route_count[rival]:
                points, trains, gap = cost_of_losing(game, rules, rival, route, survey)
                cut.points += min(points + 0.5, 40.0)
                cut.trains += min(trains, 12.0) * 4
                cut.gap = max(cut.gap, min(gap - survey.gap_trains[rival], LONGEST_DETOUR))
    if holds(survey.planned, route):
        if not contest.knows_own:
            note_own_tickets(game, rules, survey)
        points, trains, _ = cost_of_losing(game, rules, game.seat, route, survey)
        cut.own_points = min(points, CERTAIN)
        cut.own_trains = min(trains, CERTAIN)
