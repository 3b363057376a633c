"""What a seat cannot see: blanking it out of a game, and dealing it afresh."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.cards import stack_on_deck
from ttr_sim._core.chance import below, seed_streams, shuffle
from ttr_sim._core.layout import (
    CARD_STREAM,
    COLOR_COUNT,
    GRAY,
    KINDS,
    LOCOMOTIVE,
    NONE,
    OPENING,
    OUT_OF_GAME,
    PAYING,
    TICKET_STREAM,
    Rules,
    State,
)
from ttr_sim._core.payments import can_pay_pending, station_price
from ttr_sim._core.tickets import is_joined, is_race, keep_tickets, may_keep, ring_place
from ttr_sim._jit import inline, kernel, layout, local, record_of, shared
from ttr_sim._support.constants import MAX_CARDS, MAX_FACE_UP, MAX_OFFER, MAX_TICKETS

HANDS_TO_TRY = 64  # random hands for a rival who is paying, before one is put together
CHOICES_TO_TRY = 100_000  # only a sketch can leave a rival an offer with no legal choice
REGULAR, LONG = range(2)

# The tickets whose place the seat does not know, regular and long ones apart.
UNSEEN = layout(
    ("count", "i8", 2),
    ("tickets", "i1", (2, MAX_TICKETS)),
    ("placed", "i1", MAX_TICKETS),
)
Unseen: TypeAlias = Annotated[Any, record_of(UNSEEN)]


@kernel
def hide(game: State, seat: int) -> None:
    """Blank all that a seat cannot see. Sizes stay, and a rival's `hand` holds just its known cards."""
    seed_streams(game, 0)
    for place in range(MAX_CARDS):
        game.deck[place] = 0
    for place in range(MAX_TICKETS):
        game.ticket_deck[place] = 0
    for rival in range(game.players):
        if rival == seat:
            continue
        for kind in range(KINDS):
            game.hand[rival, kind] = game.known[rival, kind]
        for place in range(MAX_TICKETS):
            game.tickets[rival, place] = game.rejected[rival, place] = 0
        for place in range(MAX_OFFER):
            game.offer[rival, place] = 0
        if game.phase == OPENING:  # ruling 9
            game.offer_count[rival] += game.ticket_count[rival]
            game.ticket_count[rival] = game.opening_tickets[rival] = 0


@kernel
def unseen_cards(game: State, rules: Rules, seat: int, kind: int) -> int:
    """How many cards of a kind are in the deck or in the unknown part of a rival's hand."""
    count = rules.cards[kind] - game.discards[kind] - game.laid[kind] - game.revealed[kind]
    for player in range(game.players):
        count -= game.hand[seat, kind] if player == seat else game.known[player, kind]
    for place in range(MAX_FACE_UP):
        count -= game.face_up[place] == kind
    return count


@inline
def unknown_places(game: State, rival: int) -> int:
    count = game.hand_size[rival]
    for kind in range(KINDS):
        count -= game.hand[rival, kind]
    return count


@kernel
def gather_unseen_cards(game: State, rules: Rules, seat: int) -> None:
    """Shuffle into the deck every card whose place the seat does not know."""
    game.deck_size = 0
    for kind in range(KINDS):
        stack_on_deck(game, kind, unseen_cards(game, rules, seat, kind))
        for rival in range(game.players):
            if rival != seat:
                game.hand[rival, kind] = game.known[rival, kind]
    shuffle(game, CARD_STREAM, game.deck, game.deck_size)


@kernel
def fill_hand(game: State, rival: int) -> None:
    for _ in range(unknown_places(game, rival)):
        game.deck_size -= 1
        game.hand[rival, game.deck[game.deck_size]] += 1


@kernel
def search_deck(game: State, kind: int, wanted: int) -> None:
    """Move cards from the deck to the mover's hand until it has `wanted` of a kind, as far as it can."""
    for place in range(game.deck_size - 1, -1, -1):
        if (
            game.deck[place] == kind
            and game.hand[game.seat, kind] < wanted
            and unknown_places(game, game.seat)
        ):
            game.hand[game.seat, kind] += 1
            game.deck_size -= 1
            game.deck[place] = game.deck[game.deck_size]


@kernel
def collect_payment(game: State, rules: Rules, color: int) -> None:
    route, hand = game.route, game.hand[game.seat]
    price = station_price(game, game.seat)
    ferry = 0
    wild = 1
    if route != NONE:
        price, ferry, wild = rules.length[route], rules.ferry[route], rules.wild[route]
        color = color if rules.color[route] == GRAY else rules.color[route]
    search_deck(game, LOCOMOTIVE, ferry)
    search_deck(game, color, price - max(ferry, hand[LOCOMOTIVE] * wild))
    search_deck(game, LOCOMOTIVE, (price - hand[color]) * wild)
    shuffle(game, CARD_STREAM, game.deck, game.deck_size)


@kernel
def deal_hidden_cards(game: State, rules: Rules, seat: int) -> None:
    """Deal rivals' unknown cards and the deck. A rival who has chosen a route or station can pay for it."""
    gather_unseen_cards(game, rules, seat)
    if game.phase == PAYING and game.seat != seat:
        first_color = below(game, CARD_STREAM, COLOR_COUNT)
        for attempt in range(HANDS_TO_TRY + COLOR_COUNT):
            if attempt >= HANDS_TO_TRY:
                collect_payment(game, rules, (first_color + attempt) % COLOR_COUNT)
            fill_hand(game, game.seat)
            if can_pay_pending(game, rules):
                break
            gather_unseen_cards(game, rules, seat)
    for rival in range(game.players):
        fill_hand(game, rival)


@kernel
def place_rejects(game: State, rules: Rules, seat: int, unseen: Unseen) -> None:
    """Put each batch of the seat's rejects where it went, less the part that has been drawn since."""
    batch = unseen.tickets[REGULAR]
    for place in range(game.ticket_top, game.ticket_end):
        game.ticket_deck[ring_place(place)] = NONE
    for first in range(rules.ticket_count):
        end = game.rejected[seat, first]
        if end <= game.ticket_top or game.ticket_deck[ring_place(end - 1)] != NONE:
            continue
        size = 0
        for ticket in range(first, rules.ticket_count):
            if game.rejected[seat, ticket] == end and not unseen.placed[ticket]:
                batch[size] = ticket
                size += 1
        shuffle(game, TICKET_STREAM, batch, size)
        for place in range(min(size, end - game.ticket_top)):
            game.ticket_deck[ring_place(end - 1 - place)] = batch[place]
            unseen.placed[batch[place]] = 1


@kernel
def gather_unseen_tickets(game: State, rules: Rules, seat: int, unseen: Unseen) -> None:
    for ticket in range(rules.ticket_count):
        unseen.placed[ticket] = game.rejected[seat, ticket] == OUT_OF_GAME
    for place in range(game.ticket_count[seat]):
        unseen.placed[game.tickets[seat, place]] = 1
    for place in range(game.offer_count[seat]):
        unseen.placed[game.offer[seat, place]] = 1
    for place in range(game.done_total):
        unseen.placed[game.done[place]] = 1
    place_rejects(game, rules, seat, unseen)
    unseen.count[REGULAR] = unseen.count[LONG] = 0
    for ticket in range(rules.ticket_count):
        if not unseen.placed[ticket]:
            pile = rules.ticket_long[ticket]
            unseen.tickets[pile, unseen.count[pile]] = ticket
            unseen.count[pile] += 1


@kernel
def take_unseen(game: State, unseen: Unseen, pile: int) -> int:
    """A random ticket from one pile. Only a sketch can empty it, and then the other pile serves."""
    pile = pile if unseen.count[pile] > 0 else 1 - pile
    place = below(game, TICKET_STREAM, unseen.count[pile])
    ticket = unseen.tickets[pile, place]
    unseen.count[pile] -= 1
    unseen.tickets[pile, place] = unseen.tickets[pile, unseen.count[pile]]
    return ticket


@kernel
def take_unjoined(game: State, rules: Rules, rival: int, unseen: Unseen) -> int:
    """A random ticket for a rival in a race, where a joined one would have been shown."""
    tickets = unseen.tickets[REGULAR]
    shuffle(game, TICKET_STREAM, tickets, unseen.count[REGULAR])
    unseen.count[REGULAR] -= 1
    last = unseen.count[REGULAR]
    for place in range(last):
        if is_joined(game, rules, rival, tickets[last]):
            tickets[last], tickets[place] = tickets[place], tickets[last]
    return tickets[last]


@inline
def guess_long_kept(game: State, rules: Rules, rival: int) -> int:
    """How many long tickets a rival kept, if it chose at random among all those that it could keep together."""
    keepable = min(rules.long_tickets_dealt, rules.long_tickets_kept)
    kept = 0
    for decided in range(keepable):
        undecided = rules.opening_tickets + keepable - decided
        kept += below(game, TICKET_STREAM, undecided) < game.opening_tickets[rival] - kept
    return kept


@kernel
def deal_rival_tickets(game: State, rules: Rules, rival: int, unseen: Unseen) -> None:
    long_kept = guess_long_kept(game, rules, rival)
    for place in range(game.ticket_count[rival]):
        if is_race(rules):
            game.tickets[rival, place] = take_unjoined(game, rules, rival, unseen)
        else:
            game.tickets[rival, place] = take_unseen(game, unseen, LONG if place < long_kept else REGULAR)
    for place in range(game.offer_count[rival]):
        is_long = place < rules.long_tickets_dealt and game.phase == OPENING
        game.offer[rival, place] = take_unseen(game, unseen, LONG if is_long else REGULAR)


@kernel
def choose_opening_at_random(game: State, rules: Rules, rival: int) -> None:
    subset = 0
    for _ in range(CHOICES_TO_TRY):
        if may_keep(game, rules, rival, subset):
            break
        subset = below(game, TICKET_STREAM, 1 << game.offer_count[rival])
    keep_tickets(game, rival, subset)
    game.opening_tickets[rival] = game.ticket_count[rival]


@kernel
def deal_rest_of_tickets(game: State, rules: Rules, seat: int, unseen: Unseen) -> None:
    """Fill the ticket deck, and make the opening choices that the seat has not been shown."""
    for place in range(game.ticket_top, game.ticket_end):
        if game.ticket_deck[ring_place(place)] == NONE:
            game.ticket_deck[ring_place(place)] = take_unseen(game, unseen, REGULAR)
    if game.phase == OPENING:
        for rival in range(game.seat):
            if rival != seat:
                choose_opening_at_random(game, rules, rival)


@shared
def deal_hidden(game: State, rules: Rules, seat: int, seed: int) -> None:
    """Turn a game that `hide` has blanked into a whole one, at random."""
    seed_streams(game, seed)
    deal_hidden_cards(game, rules, seat)
    unseen = local(UNSEEN)
    gather_unseen_tickets(game, rules, seat, unseen)
    for rival in range(game.players):
        if rival != seat:
            deal_rival_tickets(game, rules, rival, unseen)
    deal_rest_of_tickets(game, rules, seat, unseen)
