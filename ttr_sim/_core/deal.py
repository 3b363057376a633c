"""Setting up a game."""

from ttr_sim._core.cards import add_to_hand, stack_on_deck, tidy_face_up, top_card
from ttr_sim._core.chance import seed_streams, shuffle
from ttr_sim._core.layout import CARD_STREAM, KINDS, NONE, OPENING, TICKET_STREAM, TURN, Rules, State
from ttr_sim._core.tickets import add_to_offer, is_race, offer_tickets, put_under, top_up_tickets
from ttr_sim._jit import clear_record, kernel, layout, local, shared
from ttr_sim._support.constants import MAX_CITIES, MAX_FACE_UP, MAX_LENGTH, MAX_TICKETS

TICKET_PILE = layout(("tickets", "i1", MAX_TICKETS))


@kernel
def clear_table(game: State, rules: Rules, players: int, seed: int) -> None:
    """An empty board with every seat's trains, and no cards or tickets anywhere."""
    clear_record(game)
    seed_streams(game, seed)
    game.players = players
    game.phase = TURN
    game.turns_left = game.route = game.city = NONE
    for place in range(MAX_FACE_UP):
        game.face_up[place] = NONE
    for seat in range(players):
        game.trains[seat] = rules.trains
        for word in range(rules.words):
            game.open[seat, word] = rules.fits[MAX_LENGTH, word]
        for city in range(MAX_CITIES):
            game.network[seat, city] = city


@kernel
def deal_cards(game: State, rules: Rules) -> None:
    for kind in range(KINDS):
        stack_on_deck(game, kind, rules.cards[kind])
    shuffle(game, CARD_STREAM, game.deck, game.deck_size)
    for seat in range(game.players):
        for _ in range(rules.opening_hand):
            add_to_hand(game, seat, top_card(game), 1)
    tidy_face_up(game, rules)


@kernel
def deal_tickets(game: State, rules: Rules) -> None:
    long_tickets = local(TICKET_PILE).tickets
    long_count = 0
    for ticket in range(rules.ticket_count):
        if rules.ticket_long[ticket]:
            long_tickets[long_count] = ticket
            long_count += 1
        else:
            put_under(game, ticket)
    shuffle(game, TICKET_STREAM, game.ticket_deck, game.ticket_end)
    shuffle(game, TICKET_STREAM, long_tickets, long_count)
    for seat in range(game.players):
        if is_race(rules):
            top_up_tickets(game, rules, seat)
        else:
            for place in range(rules.long_tickets_dealt):
                add_to_offer(game, seat, long_tickets[seat * rules.long_tickets_dealt + place])
            offer_tickets(game, seat, rules.opening_tickets)


@shared
def deal(game: State, rules: Rules, players: int, seed: int) -> None:
    """Start a game. The edition must have cards and tickets enough for these players."""
    clear_table(game, rules, players, seed)
    deal_cards(game, rules)
    deal_tickets(game, rules)
    game.phase = TURN if is_race(rules) else OPENING
