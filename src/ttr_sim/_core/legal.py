"""The legal actions of the seat to move."""

from ttr_sim._core.cards import legal_picks
from ttr_sim._core.jit import inline, shared
from ttr_sim._core.layout import (
    DISCARDING,
    FIRST_CLAIM,
    KEEPING,
    KINDS,
    OPENING,
    PAYING,
    SECOND_CARD,
    SURCHARGE,
    TURN,
    Actions,
    Rules,
    State,
)
from ttr_sim._core.machine import WORD, count_bits, lowest, without_lowest
from ttr_sim._core.payments import add_action, can_build_station, claimable, list_payments
from ttr_sim._core.tickets import fewest_to_keep, is_race, tickets_left


@inline
def add_each_bit(actions: Actions, first: int, bits: int) -> None:
    count = actions.count
    while bits:
        actions.items[count] = first + lowest(bits)
        count += 1
        bits = without_lowest(bits)
    actions.count = count


@inline
def can_draw_tickets(game: State, rules: Rules) -> bool:
    return tickets_left(game) > 0 or is_race(rules)


@inline
def list_turns(game: State, rules: Rules, actions: Actions) -> None:
    add_each_bit(actions, 0, legal_picks(game, rules, False))
    for word in range(rules.words):
        add_each_bit(actions, FIRST_CLAIM + word * WORD, claimable(game, rules, game.seat, word))
    if can_build_station(game, rules, game.seat):
        for city in range(rules.city_count):
            if not game.has_station[city]:
                add_action(actions, rules.first_station + city)
    if can_draw_tickets(game, rules):
        add_action(actions, rules.tickets_action)
    if actions.count == 0:  # ruling 33
        add_action(actions, rules.pass_action)


@inline
def list_keeps(game: State, rules: Rules, actions: Actions) -> None:
    fewest = fewest_to_keep(game, rules, game.seat)
    for subset in range(1, 1 << game.offer_count[game.seat]):
        if count_bits(subset) >= fewest:
            add_action(actions, rules.keep_action[subset])


@shared
def list_legal(game: State, rules: Rules, actions: Actions) -> None:
    """List the legal actions in ascending order. This reads nothing that the seat to move cannot see."""
    actions.count = 0
    phase = game.phase
    if phase == TURN:
        list_turns(game, rules, actions)
    elif phase == SECOND_CARD:
        add_each_bit(actions, 0, legal_picks(game, rules, True))
    elif phase in (PAYING, SURCHARGE):
        list_payments(game, rules, actions)
        if phase == SURCHARGE:  # ruling 22
            add_action(actions, rules.decline_action)
    elif phase == DISCARDING:
        for kind in range(KINDS):
            if game.hand[game.seat, kind] > 0:
                add_action(actions, rules.first_discard + kind)
    elif phase in (OPENING, KEEPING):
        list_keeps(game, rules, actions)


@inline
def is_listed(actions: Actions, action: int) -> bool:
    found = False
    for place in range(actions.count):
        found |= actions.items[place] == action
    return found
