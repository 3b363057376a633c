"""The signs, in a rival's routes and face-up picks, that it holds each ticket."""

import math
from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import is_joined, routes_at, ways_of
from ttr_sim._core.layout import COLOR_COUNT, GRAY, Rules, State
from ttr_sim._jit import clear_record, inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import members
from ttr_sim._support.constants import MAX_CITIES
from ttr_sim.agents._beliefs.records import (
    COST,
    EXPLAINED,
    HOLDINGS,
    IS_LONG,
    JOINED,
    LOOSE,
    OUT_OF_REACH,
    PICKED,
    POINTS,
    REACHED,
    ROUTES_READ,
    SAVED,
    TO_GO,
    TO_GO_LATE,
    BeliefState,
)
from ttr_sim.agents._planner.paths import PRICES, Prices, add_path, price_routes
from ttr_sim.agents._planner.records import COST_UNIT, NETWORK, Network

DETOUR_SCALE = 2.5  # trains of detour that make a route fit a ticket e times worse
MOST_TRAINS = 30  # a clue counts no further, so that a huge board cannot make it certain

# For some of a rival's tickets together: how well they explain each of its routes, and how near each city they pass.
COVER = layout(("fit", "f4", ROUTES_READ), ("aside", "i2", MAX_CITIES))
Cover: TypeAlias = Annotated[Any, record_of(COVER)]
NEEDS = layout(("cards", "i2", GRAY + 1))


@kernel
def known_cards_needed(game: State, rules: Rules, rival: int, path: Network) -> int:
    """Find how many of the cards that a rival was seen to pick would serve the coloured routes of a path."""
    needs = local(NEEDS)
    clear_record(needs)
    for word in range(rules.words):
        for route in members(path.routes[word], word):
            needs.cards[rules.color[route]] += rules.length[route]
    count = 0
    for color in range(COLOR_COUNT):
        count += min(needs.cards[color], game.known[rival, color])
    return count


@kernel
def read_ticket(rules: Rules, rival: int, prices: Prices, ticket: int, belief: BeliefState) -> None:
    game, clues = belief.seen, belief.clues[rival, ticket]
    path = local(NETWORK)
    a, b = rules.ticket_a[ticket], rules.ticket_b[ticket]
    clear_record(path)
    possible = add_path(game, rules, rival, prices, path, ticket, False, 0.0) > 0
    whole = min(rules.distance[a, b], MOST_TRAINS)
    to_go = min(path.trains, MOST_TRAINS) if possible else whole
    at_a, at_b = 0, 0
    for way in ways_of(rules, ticket):
        at_a = max(at_a, routes_at(game, rules, rival, rules.way_a[way]))
        at_b = max(at_b, routes_at(game, rules, rival, rules.way_b[way]))
    clues[POINTS] = min(rules.ticket_points[ticket], MOST_TRAINS)
    clues[SAVED] = whole - to_go
    clues[TO_GO] = to_go
    clues[TO_GO_LATE] = to_go * max(0.0, 1.0 - game.trains[rival] / rules.trains)
    clues[COST] = min(path.cost / COST_UNIT, 2 * MOST_TRAINS) if possible else 0
    clues[JOINED] = is_joined(game, rules, rival, ticket)
    clues[OUT_OF_REACH] = not possible or path.trains > game.trains[rival]
    clues[REACHED], clues[LOOSE] = int(at_a > 0) + int(at_b > 0), int(at_a == 1) + int(at_b == 1)
    clues[PICKED] = known_cards_needed(game, rules, rival, path)
    clues[IS_LONG] = rules.ticket_long[ticket]


@kernel
def fit_routes(rules: Rules, rival: int, ticket: int, belief: BeliefState) -> None:
    game, fit = belief.seen, belief.fit[rival, ticket]
    from_a, from_b = rules.distance[rules.ticket_a[ticket]], rules.distance[rules.ticket_b[ticket]]
    for place in range(ROUTES_READ):
        fit[place] = 0.0
    for place in range(min(game.route_count[rival], ROUTES_READ)):
        route = game.routes[rival, game.route_count[rival] - 1 - place]
        here, there = rules.route_a[route], rules.route_b[route]
        by_route = rules.length[route] + min(from_a[here] + from_b[there], from_a[there] + from_b[here])
        fit[place] = math.exp((from_a[rules.ticket_b[ticket]] - by_route) / DETOUR_SCALE)


@kernel
def measure_aside(rules: Rules, ticket: int, belief: BeliefState) -> None:
    from_a, from_b = rules.distance[rules.ticket_a[ticket]], rules.distance[rules.ticket_b[ticket]]
    aside = belief.aside[ticket]
    for city in range(MAX_CITIES):
        aside[city] = from_a[city]
    for passed in range(rules.city_count):
        if from_a[passed] + from_b[passed] == from_a[rules.ticket_b[ticket]]:
            for city in range(MAX_CITIES):
                aside[city] = min(aside[city], rules.distance[passed, city])


@kernel
def read_clues(rules: Rules, rival: int, belief: BeliefState) -> None:
    prices = local(PRICES)
    price_routes(belief.seen, rules, rival, belief.planner, prices)
    for ticket in range(rules.ticket_count):
        read_ticket(rules, rival, prices, ticket, belief)
        fit_routes(rules, rival, ticket, belief)
        for holding in range(len(HOLDINGS)):
            total = 0.0
            for clue in range(EXPLAINED):
                total += belief.weights[holding, clue] * belief.clues[rival, ticket, clue]
            belief.log_odds[rival, holding, ticket] = total


@inline
def add_cover(belief: BeliefState, rival: int, ticket: int, cover: Cover) -> None:
    for place in range(ROUTES_READ):
        cover.fit[place] = max(cover.fit[place], belief.fit[rival, ticket, place])


@kernel
def cover_by_others(game: State, belief: BeliefState, rival: int, left_out: int, cover: Cover) -> None:
    """Find how well a rival's routes are explained without the ticket in one place of its hand."""
    clear_record(cover)
    for city in range(MAX_CITIES):
        cover.aside[city] = MOST_TRAINS
    for place in range(game.ticket_count[rival]):
        if place != left_out:
            ticket = game.tickets[rival, place]
            add_cover(belief, rival, ticket, cover)
            for city in range(MAX_CITIES):
                cover.aside[city] = min(cover.aside[city], belief.aside[ticket, city])
    for place in range(game.done_total):
        if game.done_by[place] == rival:
            add_cover(belief, rival, game.done[place], cover)


@inline
def newly_explained(belief: BeliefState, rival: int, ticket: int, cover: Cover) -> float:
    total = 0.0
    for place in range(min(belief.seen.route_count[rival], ROUTES_READ)):
        total += max(0.0, belief.fit[rival, ticket, place] - cover.fit[place])
    return total


@inline
def track_shared(rules: Rules, ticket: int, cover: Cover) -> int:
    """Return the trains that a ticket saves by joining the paths of the others."""
    a, b = rules.ticket_a[ticket], rules.ticket_b[ticket]
    return max(0, min(rules.distance[a, b], MOST_TRAINS) - cover.aside[a] - cover.aside[b])
