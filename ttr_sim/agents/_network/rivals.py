"""What rivals seem to be building, from their routes alone."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import reaches, within_reach
from ttr_sim._core.layout import NONE, OUT_OF_GAME, Rules, State
from ttr_sim._jit import clear_record, inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import WORD, bit_of, holds, members, word_of
from ttr_sim._paths import (
    Distances,
    cheapest_way,
    cost_between,
    fill_distances,
    price_for_trains,
    way_cost,
)
from ttr_sim._support.constants import MAX_TICKETS
from ttr_sim.agents._network.records import Survey

GUESSES = 3  # unfinished tickets for each rival
SAVED_WEIGHT, END_WEIGHT = 2, 3  # a ticket's likelihood, against 1 for each train that it still needs
MOST_DANGER, WIDEST_GAP = 100, 12
GUESSED = layout(("likelihood", "i8", GUESSES + 1), ("way", "i8", GUESSES + 1))
TICKET_SET = layout(("words", "i8", MAX_TICKETS // WORD))
TicketSet: TypeAlias = Annotated[Any, record_of(TICKET_SET)]
Guessed: TypeAlias = Annotated[Any, record_of(GUESSED)]


@inline
def detour_by(distances: Distances, rules: Rules, route: int, start: int, goal: int) -> int:
    """Find how much dearer the way between two cities is by a route than at its cheapest."""
    a, b = rules.route_a[route], rules.route_b[route]
    there = cost_between(distances, start, a) + cost_between(distances, goal, b)
    back = cost_between(distances, start, b) + cost_between(distances, goal, a)
    return min(there, back) + distances.cost[route] - cost_between(distances, start, goal)


@inline
def is_unseen(game: State, ticket: int, seen: TicketSet) -> bool:
    return not holds(seen.words, ticket) and game.rejected[game.seat, ticket] != OUT_OF_GAME


@inline
def find_seen_tickets(game: State, seen: TicketSet) -> None:
    """Mark the tickets that the mover holds or saw completed."""
    clear_record(seen)
    for place in range(game.ticket_count[game.seat]):
        seen.words[word_of(game.tickets[game.seat, place])] |= bit_of(game.tickets[game.seat, place])
    for place in range(game.done_total):
        seen.words[word_of(game.done[place])] |= bit_of(game.done[place])


@inline
def enter_guess(guessed: Guessed, way: int, likelihood: int) -> None:
    place = GUESSES
    while place > 0 and guessed.likelihood[place - 1] < likelihood:
        guessed.likelihood[place] = guessed.likelihood[place - 1]
        guessed.way[place] = guessed.way[place - 1]
        place -= 1
    guessed.likelihood[place] = likelihood
    guessed.way[place] = way


@kernel
def guess_tickets(game: State, rules: Rules, rival: int, distances: Distances, guessed: Guessed) -> int:
    """Find the unfinished tickets that a rival's routes serve best. Returns the points of the dearest joined one."""
    seen = local(TICKET_SET)
    find_seen_tickets(game, seen)
    clear_record(guessed)
    dearest = 0
    for ticket in range(rules.ticket_count):
        way = cheapest_way(distances, rules, ticket)
        a, b = rules.way_a[way], rules.way_b[way]
        to_go = cost_between(distances, a, b)
        likelihood = SAVED_WEIGHT * (rules.distance[a, b] - to_go) - to_go
        if (
            likelihood + 2 * END_WEIGHT <= 0
            or to_go > game.trains[rival]
            or not is_unseen(game, ticket, seen)
        ):
            continue
        if to_go == 0:
            dearest = max(dearest, rules.way_points[way])
        else:
            ends = int(reaches(game, rules, rival, a)) + int(reaches(game, rules, rival, b))
            enter_guess(guessed, way, likelihood + END_WEIGHT * ends)
    return dearest


@inline
def nearest_other_part(game: State, rules: Rules, rival: int, distances: Distances, start: int) -> int:
    """Return the nearest city of another part of a rival's network, or NONE."""
    best, least = NONE, WIDEST_GAP
    for place in range(game.route_count[rival]):
        city = rules.route_a[game.routes[rival, place]]
        if 0 < cost_between(distances, start, city) < least:
            best, least = city, cost_between(distances, start, city)
    return best


@kernel
def mark_gap(game: State, rules: Rules, rival: int, distances: Distances, survey: Survey) -> None:
    """Mark the routes that would join a rival's latest route to the nearest other part of its network."""
    start = rules.route_a[game.routes[rival, game.route_count[rival] - 1]]
    goal = nearest_other_part(game, rules, rival, distances, start)
    if goal == NONE:
        return
    trains = cost_between(distances, start, goal)
    survey.gap_trains[rival] = trains
    survey.contest.gap_start[rival] = start
    survey.contest.gap_goal[rival] = goal
    for word in range(rules.words):
        for route in members(within_reach(game, rules, game.seat, word), word):
            if detour_by(distances, rules, route, start, goal) == 0:
                survey.gap[route] = max(survey.gap[route], WIDEST_GAP - trains)


@kernel
def mark_danger(
    game: State, rules: Rules, distances: Distances, way: int, likelihood: int, survey: Survey
) -> None:
    start, goal = rules.way_a[way], rules.way_b[way]
    for word in range(rules.words):
        for route in members(within_reach(game, rules, game.seat, word), word):
            on_the_way = detour_by(distances, rules, route, start, goal) == 0
            survey.danger[route] = min(MOST_DANGER, survey.danger[route] + likelihood * on_the_way)


@kernel
def survey_rival(game: State, rules: Rules, rival: int, distances: Distances, survey: Survey) -> None:
    """Guess a rival's aims from its routes, of which it must have one. It leaves the rival's `distances`."""
    guessed = local(GUESSED)
    price_for_trains(game, rules, rival, 0, distances)
    fill_distances(distances, rules)
    survey.likely_points[rival] = guess_tickets(game, rules, rival, distances, guessed)
    mark_gap(game, rules, rival, distances, survey)
    for rank in range(GUESSES):
        if guessed.likelihood[rank] > 0:
            mark_danger(game, rules, distances, guessed.way[rank], guessed.likelihood[rank], survey)
    if guessed.likelihood[0] > 0:
        survey.to_go[rival] = way_cost(distances, rules, guessed.way[0])
    for city in range(rules.city_count):
        survey.rivals_reach[city] += reaches(game, rules, rival, city)
