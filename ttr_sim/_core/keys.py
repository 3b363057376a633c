"""A game as a list of numbers that has all that its position has, and nothing else."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import (
    CARD_STREAM,
    COUNTS,
    KINDS,
    NONE,
    OUT_OF_GAME,
    TICKET_STREAM,
    Pile,
    Rules,
    State,
)
from ttr_sim._core.tickets import ring_place, tickets_left
from ttr_sim._jit import array_of, clear_record, inline, kernel, layout, local, record_of
from ttr_sim._support.constants import MAX_CARDS, MAX_FACE_UP, MAX_TICKETS

KEY_ROOM = 4096
KEY = layout(("size", "i8"), ("numbers", "i4", KEY_ROOM))
Key: TypeAlias = Annotated[Any, record_of(KEY)]
Keys: TypeAlias = Annotated[Any, array_of(KEY)]
MARKS = layout(("of_ticket", "i4", MAX_TICKETS))


@inline
def add_number(key: Key, number: int) -> None:
    key.numbers[key.size] = number
    key.size += 1


@inline
def add_word(key: Key, word: int) -> None:
    add_number(key, word)
    add_number(key, word >> 32)


@kernel
def add_tickets(key: Key, rules: Rules, tickets: Pile, count: int) -> None:
    add_number(key, count)
    for place in range(count):
        add_number(key, rules.ticket_kind[tickets[place]])


@kernel
def add_rejects(key: Key, game: State, rules: Rules, seat: int) -> None:
    """Those that are out of the game, and how deep those lie that are still in the deck."""
    marks = local(MARKS)
    clear_record(marks)
    for ticket in range(rules.ticket_count):
        end = game.rejected[seat, ticket]
        marks.of_ticket[rules.ticket_kind[ticket]] += (
            end if end == OUT_OF_GAME else max(0, end - game.ticket_top)
        )
    for ticket in range(rules.ticket_count):
        if marks.of_ticket[ticket]:
            add_number(key, ticket)
            add_number(key, marks.of_ticket[ticket])
    add_number(key, NONE)


@kernel
def add_seat(key: Key, game: State, rules: Rules, seat: int) -> None:
    for number in (
        game.hand_size[seat],
        game.trains[seat],
        game.opening_tickets[seat],
        game.coast_to_coast[seat],
    ):
        add_number(key, number)
    add_number(key, game.blind_picks[seat])
    add_number(key, game.face_up_picks[seat])
    for kind in range(KINDS):
        add_number(key, game.hand[seat, kind] * (MAX_CARDS + 1) + game.known[seat, kind])
    for place in range(game.route_count[seat]):
        add_number(key, game.routes[seat, place])
    add_number(key, NONE)
    for place in range(game.station_count[seat]):
        add_number(key, game.stations[seat, place])
    add_number(key, NONE)
    for place in range(game.done_total):
        if game.done_by[place] == seat:
            add_number(key, rules.ticket_kind[game.done[place]])
    add_number(key, NONE)
    add_tickets(key, rules, game.tickets[seat], game.ticket_count[seat])
    add_tickets(key, rules, game.offer[seat], game.offer_count[seat])
    add_rejects(key, game, rules, seat)


@kernel
def add_hidden(key: Key, game: State, rules: Rules) -> None:
    for place in range(game.deck_size):
        add_number(key, game.deck[place])
    for place in range(game.ticket_top, game.ticket_end):
        add_number(key, rules.ticket_kind[game.ticket_deck[ring_place(place)]])
    add_word(key, game.streams[CARD_STREAM])
    add_word(key, game.streams[TICKET_STREAM])


@kernel
def write_key(key: Key, game: State, rules: Rules, viewer: int) -> None:
    """With a viewer, the game must be one that `hide` has blanked."""
    key.size = 0
    add_number(key, viewer)
    for number in (
        game.players,
        game.seat,
        game.phase,
        game.turn,
        game.passes,
        game.ended_by,
        game.turns_left,
    ):
        add_number(key, number)
    for number in (game.route, game.city, game.owed, game.deck_size):
        add_number(key, number)
    add_number(key, tickets_left(game))
    for place in range(MAX_FACE_UP):
        add_number(key, game.face_up[place])
    for kind in range(KINDS):
        add_number(key, (game.discards[kind] * COUNTS + game.laid[kind]) * COUNTS + game.revealed[kind])
    for word in range(rules.words):
        add_word(key, game.closed[word])
    for seat in range(game.players):
        add_seat(key, game, rules, seat)
    if viewer == NONE:
        add_hidden(key, game, rules)
