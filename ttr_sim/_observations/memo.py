"""The memo: what a seat's raw observation was last made from, so that only what has changed is written again."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import OPENING, ROUTE_WORDS, State
from ttr_sim._jit import array_of, inline, kernel, layout, record_of
from ttr_sim._observations.features import RawObservation
from ttr_sim._paths import PATH
from ttr_sim._support.constants import MAX_CITIES, MAX_SEATS, MAX_TICKETS

# It is only a cache, which starts as zeros: `forget` changes no observation. Seats are counted from the viewer.
MEMO = layout(
    *[(name, "i8") for name in ("own_key", "tickets_key", "pieces")],
    ("route_counts", "i2", MAX_SEATS),  # how many of each seat's routes are in the raw observation
    ("best", "i8", ROUTE_WORDS),  # the routes on best paths
    # The rest serves the extended features.
    ("routes_traced", "i2", MAX_SEATS),
    ("at_one_end", "i8", (MAX_SEATS, ROUTE_WORDS)),  # the routes that a rival's network touches
    ("at_both_ends", "i8", (MAX_SEATS, ROUTE_WORDS)),
    ("degree", "u1", MAX_CITIES),  # how many of the viewer's routes end at each city
    ("seats", "u1", MAX_CITIES),  # a bit for each rival that reaches the city
    ("plan", PATH),
    ("twins", "u1", MAX_CITIES),  # for each route of the plan, an open twin or itself
)
Memo: TypeAlias = Annotated[Any, record_of(MEMO)]
Memos: TypeAlias = Annotated[Any, array_of(MEMO, 2)]  # by game and seat


@inline
def forget(memo: Memo) -> None:
    memo.own_key = 0


@inline
def seat_at(game: State, seat: int, after: int) -> int:
    """Return the seat so many places after another."""
    return seat + after if seat + after < game.players else seat + after - game.players


@inline
def blank(raw: RawObservation, start: int, end: int) -> None:
    for place in range(start, end):
        raw[place] = 0


@kernel
def look_alike(game: State, other: State, seat: int) -> bool:
    """Tell whether two games have the same pieces on the board, and a seat knows the same of their tickets."""
    unlike = game.trains[seat] != other.trains[seat] or (game.phase == OPENING) != (other.phase == OPENING)
    unlike |= game.ticket_top != other.ticket_top or game.done_total != other.done_total
    unlike |= (
        game.ticket_count[seat] != other.ticket_count[seat]
        or game.offer_count[seat] != other.offer_count[seat]
    )
    for word in range(ROUTE_WORDS):
        unlike |= game.open[seat, word] != other.open[seat, word]
    for player in range(game.players):
        unlike |= game.route_count[player] != other.route_count[player]
        unlike |= game.station_count[player] != other.station_count[player]
        for place in range(game.route_count[player]):
            unlike |= game.routes[player, place] != other.routes[player, place]
        for place in range(game.station_count[player]):
            unlike |= game.stations[player, place] != other.stations[player, place]
    for place in range(game.ticket_count[seat]):
        unlike |= game.tickets[seat, place] != other.tickets[seat, place]
    for place in range(game.offer_count[seat]):
        unlike |= game.offer[seat, place] != other.offer[seat, place]
    for place in range(game.done_total):
        unlike |= game.done[place] != other.done[place] or game.done_by[place] != other.done_by[place]
    for ticket in range(MAX_TICKETS):
        unlike |= game.rejected[seat, ticket] != other.rejected[seat, ticket]
    return not unlike
