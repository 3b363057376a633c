"""Destination tickets: offers, rejects, and the race in which they are completed during play."""

import numpy as np

from ttr_sim._core.chance import shuffle
from ttr_sim._core.layout import EAST, OPENING, OUT_OF_GAME, TICKET_STREAM, WEST, Pile, Rules, State
from ttr_sim._core.routes import joined
from ttr_sim._jit import inline, kernel
from ttr_sim._jit.bits import count_bits, members
from ttr_sim._support.constants import MAX_TICKETS


@inline
def is_race(rules: Rules) -> bool:
    return rules.ticket_target > 0


@inline
def tickets_left(game: State) -> int:
    return game.ticket_end - game.ticket_top


@inline
def ring_place(place: int) -> int:
    return place & (MAX_TICKETS - 1)


@inline
def top_ticket(game: State, seat: int) -> int:
    ticket = game.ticket_deck[ring_place(game.ticket_top)]
    game.ticket_top += 1
    game.rejected[seat, ticket] = 0
    return ticket


@inline
def put_under(game: State, ticket: int) -> None:
    game.ticket_deck[ring_place(game.ticket_end)] = ticket
    game.ticket_end += 1


@inline
def add_ticket(game: State, seat: int, ticket: int) -> None:
    game.tickets[seat, game.ticket_count[seat]] = ticket
    game.ticket_count[seat] += 1


@inline
def add_to_offer(game: State, seat: int, ticket: int) -> None:
    game.offer[seat, game.offer_count[seat]] = ticket
    game.offer_count[seat] += 1


@inline
def ways_of(rules: Rules, ticket: int) -> range:
    return range(np.int64(rules.first_way[ticket]), np.int64(rules.first_way[ticket + 1]))


@inline
def points_reached(rules: Rules, network: Pile, ticket: int) -> int:
    """The points of a ticket's dearest destination that a network's labels join, or 0 (ruling 45)."""
    for way in ways_of(rules, ticket):
        if network[rules.way_a[way]] == network[rules.way_b[way]]:
            return rules.way_points[way]
    return 0


@inline
def ticket_score(rules: Rules, network: Pile, ticket: int) -> int:
    reached = points_reached(rules, network, ticket)
    return reached if reached else -rules.ticket_points[ticket]


@inline
def is_joined(game: State, rules: Rules, seat: int, ticket: int) -> bool:
    return points_reached(rules, game.network[seat], ticket) > 0


@kernel
def offer_tickets(game: State, seat: int, count: int) -> None:
    """Offer so many tickets, or what is left (ruling 11)."""
    for _ in range(min(count, tickets_left(game))):
        add_to_offer(game, seat, top_ticket(game, seat))


@inline
def fewest_to_keep(game: State, rules: Rules, seat: int) -> int:
    return min(game.offer_count[seat], rules.opening_keep if game.phase == OPENING else rules.tickets_keep)


@inline
def may_keep(game: State, rules: Rules, seat: int, subset: int) -> bool:
    """Whether a subset of the offer is large enough, and has no more long tickets than it may (ruling 41)."""
    long_tickets = 0
    if rules.long_tickets_kept < rules.long_tickets_dealt and game.phase == OPENING:
        for place in members(subset, 0):
            long_tickets += rules.ticket_long[game.offer[seat, place]]
    return count_bits(subset) >= fewest_to_keep(game, rules, seat) and long_tickets <= rules.long_tickets_kept


@kernel
def keep_tickets(game: State, seat: int, subset: int) -> None:
    """Keep a subset of the offer. The rejects stay in the offer."""
    offered = game.offer_count[seat]
    game.offer_count[seat] = 0
    for place in range(offered):
        if subset >> place & 1:
            add_ticket(game, seat, game.offer[seat, place])
        else:
            add_to_offer(game, seat, game.offer[seat, place])


@kernel
def clear_offer(game: State, rules: Rules, seat: int, to_deck: bool) -> None:
    """Put rejects under the deck in random order (ruling 12), or out of the game. No long one goes back."""
    rejects = game.offer[seat]
    count = 0
    for place in range(game.offer_count[seat]):
        ticket = rejects[place]
        game.rejected[seat, ticket] = OUT_OF_GAME
        if to_deck and not rules.ticket_long[ticket]:
            rejects[count] = ticket
            count += 1
    shuffle(game, TICKET_STREAM, rejects, count)
    batch_end = game.ticket_end + count
    for place in range(count):
        put_under(game, rejects[place])
        if rules.ticket_twinned[rejects[place]]:
            batch_end = 0  # nobody could tell it from its twin, so the batch is not followed
    for place in range(count):
        game.rejected[seat, rejects[place]] = batch_end
    game.offer_count[seat] = 0


@kernel
def top_up_tickets(game: State, rules: Rules, seat: int) -> None:
    while game.ticket_count[seat] < rules.opening_tickets and tickets_left(game) > 0:
        add_ticket(game, seat, top_ticket(game, seat))


@kernel
def complete_tickets(game: State, rules: Rules, seat: int) -> None:
    """In a race, show each joined ticket and replace it, until the target is met (ruling 34)."""
    place = 0
    while place < game.ticket_count[seat] and game.done_count[seat] < rules.ticket_target:
        ticket = game.tickets[seat, place]
        if not is_joined(game, rules, seat, ticket):
            place += 1
            continue
        game.done[game.done_total], game.done_by[game.done_total] = ticket, seat
        game.done_total += 1
        game.done_count[seat] += 1
        game.ticket_count[seat] -= 1
        for later in range(place, game.ticket_count[seat]):
            game.tickets[seat, later] = game.tickets[seat, later + 1]
        if tickets_left(game) > 0:
            add_ticket(game, seat, top_ticket(game, seat))


@kernel
def award_coast_to_coast(game: State, rules: Rules, seat: int) -> None:
    """Count the bonus card once, when the seat's network reaches both coasts (ruling 36)."""
    if not rules.coast_to_coast or game.coast_to_coast[seat]:
        return
    for west in range(rules.city_count):
        if rules.coast[west] == WEST:
            coasts = 0
            for city in range(rules.city_count):
                coasts |= rules.coast[city] * joined(game, seat, west, city)
            if coasts & EAST:
                game.coast_to_coast[seat] = 1
                game.done_count[seat] += 1
                return


@kernel
def swap_tickets(game: State, rules: Rules, seat: int) -> None:
    """In a race, replace the whole hand of tickets (ruling 35)."""
    for place in range(game.ticket_count[seat]):
        add_to_offer(game, seat, game.tickets[seat, place])
    game.ticket_count[seat] = 0
    top_up_tickets(game, rules, seat)
    complete_tickets(game, rules, seat)
    clear_offer(game, rules, seat, True)
    top_up_tickets(game, rules, seat)
    complete_tickets(game, rules, seat)
