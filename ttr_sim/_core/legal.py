"""The legal actions of the seat to move."""

from ttr_sim._core.cards import legal_picks
from ttr_sim._core.chance import scale
from ttr_sim._core.layout import (
    ACTIONS,
    DISCARDING,
    FIRST_CLAIM,
    KEEPING,
    KINDS,
    MAX_ACTIONS,
    NONE,
    OPENING,
    PAYING,
    ROUTE_SET,
    ROUTE_WORDS,
    SECOND_CARD,
    SURCHARGE,
    TURN,
    Actions,
    Rules,
    State,
)
from ttr_sim._core.payments import add_action, can_build_station, find_claimable, list_payments
from ttr_sim._core.tickets import is_race, may_keep, tickets_left
from ttr_sim._jit import clear_record, inline, local, shared
from ttr_sim._jit.bits import WORD, bit_of, count_bits, holds, members


@inline
def add_picks(game: State, rules: Rules, actions: Actions, second: bool) -> None:
    actions.words[0] = legal_picks(game, rules, second)
    actions.count = count_bits(actions.words[0])


@inline
def add_claims(game: State, rules: Rules, actions: Actions) -> None:
    """Route `r` is action `FIRST_CLAIM + r`, so each word of routes spills into the next word of actions."""
    routes = local(ROUTE_SET)
    find_claimable(game, rules, game.seat, routes)
    for word in range(ROUTE_WORDS):
        actions.words[word] |= routes.words[word] << FIRST_CLAIM
        actions.words[word + 1] = routes.words[word] >> (WORD - FIRST_CLAIM) & (bit_of(FIRST_CLAIM) - 1)
        actions.count += count_bits(routes.words[word])


@inline
def nth_action(actions: Actions, rank: int) -> int:
    """The action that has `rank` others below it. There must be so many."""
    word = 0
    while rank >= count_bits(actions.words[word]):
        rank -= count_bits(actions.words[word])
        word += 1
    for action in members(actions.words[word], word):
        if rank == 0:
            return action
        rank -= 1
    return NONE


@inline
def can_draw_tickets(game: State, rules: Rules) -> bool:
    return tickets_left(game) > 0 or is_race(rules)


@inline
def list_turns(game: State, rules: Rules, actions: Actions) -> None:
    add_picks(game, rules, actions, False)
    add_claims(game, rules, actions)
    if can_build_station(game, rules, game.seat):
        for city in range(rules.city_count):
            if not game.has_station[city]:
                add_action(actions, rules.first_station + city)
    if can_draw_tickets(game, rules):
        add_action(actions, rules.tickets_action)
    elif actions.count == 0:  # ruling 33
        add_action(actions, rules.pass_action)


@inline
def list_keeps(game: State, rules: Rules, actions: Actions) -> None:
    for subset in range(1, 1 << game.offer_count[game.seat]):
        if may_keep(game, rules, game.seat, subset):
            add_action(actions, rules.keep_action[subset])


@inline
def find_legal(game: State, rules: Rules, actions: Actions) -> None:
    """Find the set of legal actions. This reads nothing that the seat to move cannot see."""
    clear_record(actions)
    phase = game.phase
    if phase == TURN:
        list_turns(game, rules, actions)
    elif phase == SECOND_CARD:
        add_picks(game, rules, actions, True)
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


@shared
def list_legal(game: State, rules: Rules, actions: Actions) -> None:
    """`find_legal`, for the callers that can afford a call."""
    find_legal(game, rules, actions)


@inline
def random_legal(game: State, rules: Rules, word: int) -> int:
    """The legal action that a random word picks."""
    actions = local(ACTIONS)
    find_legal(game, rules, actions)
    return nth_action(actions, scale(word, actions.count))


@inline
def is_legal(game: State, rules: Rules, action: int) -> bool:
    actions = local(ACTIONS)
    list_legal(game, rules, actions)
    return 0 <= action < MAX_ACTIONS and holds(actions.words, action)
