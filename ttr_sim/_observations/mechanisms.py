"""The features of the mechanisms that not every edition has."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import (
    BONUS_COUNT,
    LABELS,
    find_loops,
    own_bonuses,
    own_bonuses_with,
    points_reached,
    ways_of,
)
from ttr_sim._core.layout import SCORE, Rules, Score, State
from ttr_sim._jit import inline, kernel, layout, local, record_of, shared
from ttr_sim._observations.features import LARGEST, Offsets, RawObservation
from ttr_sim._observations.memo import seat_at
from ttr_sim._paths import FAR, Distances, way_cost
from ttr_sim._support.constants import MAX_DESTINATIONS

DESTINATION_COSTS = layout(("of_destination", "i2", MAX_DESTINATIONS))
DestinationCosts: TypeAlias = Annotated[Any, record_of(DESTINATION_COSTS)]


@inline
def destination_count(rules: Rules, ticket: int) -> int:
    return rules.way_destination[rules.first_way[ticket]] + 1


@inline
def find_destinations(distances: Distances, rules: Rules, ticket: int, costs: DestinationCosts) -> None:
    """Find the cost of each of a ticket's destinations, or 0 if it is reached or would add nothing."""
    for destination in range(MAX_DESTINATIONS):
        costs.of_destination[destination] = FAR
    reached = 0
    for way in ways_of(rules, ticket):
        reached = max(reached, rules.way_points[way] * (way_cost(distances, rules, way) == 0))
    for way in ways_of(rules, ticket):
        destination = rules.way_destination[way]
        cost = way_cost(distances, rules, way) * (rules.way_points[way] > reached)
        costs.of_destination[destination] = min(costs.of_destination[destination], cost)


@kernel
def write_destinations(
    game: State, rules: Rules, seat: int, distances: Distances, at: Offsets, raw: RawObservation
) -> None:
    """Write the points reached, and the trains to each destination. It reads `held` and `offered`."""
    costs = local(DESTINATION_COSTS)
    for ticket in range(rules.ticket_count):
        held = raw[at.ticket_held + ticket]
        raw[at.ticket_points_reached + ticket] = held * points_reached(rules, game.network[seat], ticket)
        if destination_count(rules, ticket) > 1:
            shown = (held | raw[at.ticket_offered + ticket]) != 0
            start = at.destination_trains_needed + at.first_destination[ticket]
            find_destinations(distances, rules, ticket, costs)
            for destination in range(destination_count(rules, ticket)):
                raw[start + destination] = costs.of_destination[destination] * shown


@inline
def write_places(rules: Rules, at: Offsets, raw: RawObservation) -> None:
    for start, values in (
        (at.city_country, rules.country),
        (at.city_attraction, rules.attraction),
        (at.city_district, rules.district),
    ):
        for city in range(rules.city_count if start else 0):
            raw[start + city] = values[city]


@inline
def write_tour(game: State, rules: Rules, seat: int, at: Offsets, raw: RawObservation) -> None:
    loops = local(LABELS)
    find_loops(game, rules, seat, loops)
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        raw[at.ticket_on_tour + ticket] = points_reached(rules, loops.of_city, ticket) > 0


@inline
def write_gains(
    game: State, rules: Rules, seat: int, now: Score, afresh: bool, at: Offsets, raw: RawObservation
) -> None:
    """Write what each route would gain.

    A rival's claim only closes routes, so the gains are worked out `afresh` after the seat's own.
    """
    after = local(SCORE)
    for route in range(rules.route_count):
        is_open = raw[at.route_open + route]
        if afresh and is_open:
            own_bonuses_with(game, rules, after, seat, route)
        for bonus in range(BONUS_COUNT):
            if at.bonus_seats[bonus] and (afresh or not is_open):
                gain = after.bonuses[bonus, seat] - now.bonuses[bonus, seat] if is_open else 0
                raw[at.bonus_gain[bonus] + route] = max(0, min(gain, LARGEST))


@shared
def write_mechanisms(
    game: State, rules: Rules, seat: int, own_change: bool, at: Offsets, raw: RawObservation
) -> None:
    """Write the features of this edition's mechanisms. Call it after `write_pieces`, whose open routes it reads."""
    write_places(rules, at, raw)
    if at.ticket_on_tour:
        write_tour(game, rules, seat, at, raw)
    now = local(SCORE)
    shown = 0
    for bonus in range(BONUS_COUNT):
        shown = max(shown, at.bonus_seats[bonus])
    for after in range(shown):
        player = seat_at(game, seat, after)
        own_bonuses(game, rules, now, player)
        for bonus in range(BONUS_COUNT):
            if after < at.bonus_seats[bonus]:
                raw[at.bonus_points[bonus] + after] = min(now.bonuses[bonus, player], LARGEST)
    if shown:
        write_gains(game, rules, seat, now, own_change, at, raw)
