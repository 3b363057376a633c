"""The kernels of `greedy` and `hoarder`. They differ only in how they choose a turn."""

from ttr_sim._constants import MAX_LENGTH
from ttr_sim._core.cards import legal_picks
from ttr_sim._core.jit import inline, kernel, shared
from ttr_sim._core.layout import (
    ACTIONS,
    DISCARD,
    FIRST_CLAIM,
    GRAY,
    KEEP,
    LOCOMOTIVE,
    NONE,
    PAY,
    Rules,
    State,
)
from ttr_sim._core.legal import list_legal
from ttr_sim._core.machine import WORD, count_bits, local, lowest, without_lowest
from ttr_sim._core.payments import claimable, most_of_a_color, within_reach

_FIRST_OF_ALL = 1 << 20  # a weight that outranks any sum of points or cards


@inline
def expense(game: State, rules: Rules, action: int) -> int:
    """Fewest and cheapest tickets; fewest traded cards, then fewest locomotives; the rarest card to trade."""
    kind, subject = rules.action_kind[action], rules.action_subject[action]
    if kind == KEEP:
        points = 0
        for place in range(game.offer_count[game.seat]):
            points += (subject >> place & 1) * rules.ticket_points[game.offer[game.seat, place]]
        return count_bits(subject) * _FIRST_OF_ALL + points
    if kind == PAY:
        locomotives = rules.action_locomotives[action]
        return locomotives - (rules.action_cards[action] + locomotives) * _FIRST_OF_ALL
    if kind == DISCARD:
        return game.hand[game.seat, subject] + (subject == LOCOMOTIVE) * _FIRST_OF_ALL
    return 0


@shared
def cheapest_action(game: State, rules: Rules) -> int:
    """The first of the least expensive actions. So it draws blind, and pays a surcharge if it can."""
    actions = local(ACTIONS)
    list_legal(game, rules, actions)
    best, least = NONE, 0
    for place in range(actions.count):
        cost = expense(game, rules, actions.items[place])
        if best == NONE or cost < least:
            best, least = actions.items[place], cost
    return best


@inline
def locomotives_needed(game: State, rules: Rules, route: int) -> int:
    color = rules.color[route]
    cards = most_of_a_color(game, game.seat) if color == GRAY else game.hand[game.seat, color]
    return max(rules.ferry[route], rules.length[route] - cards)


@kernel
def best_claim(game: State, rules: Rules, shortest: int, by_points: bool) -> int:
    """The longest or best-scoring route that can be paid for: fewest locomotives, then board order."""
    best, most = NONE, 0
    for word in range(rules.words):
        routes = claimable(game, rules, game.seat, word) & ~rules.fits[word, shortest - 1]
        while routes:
            route = word * WORD + lowest(routes)
            routes = without_lowest(routes)
            worth = rules.length[route] + (rules.points[route] * WORD if by_points else 0)
            worth = worth * WORD - locomotives_needed(game, rules, route)
            if worth > most:
                best, most = route, worth
    return best


@inline
def longest_in_reach(game: State, rules: Rules) -> int:
    """The greatest length among the routes that are open to the mover and fit its trains, or 1 if none is."""
    longest = 1
    for word in range(rules.words):
        reach = within_reach(game, rules, game.seat, word)
        while longest < MAX_LENGTH and reach & ~rules.fits[word, longest]:
            longest += 1
    return longest


@shared
def greedy_turn(game: State, rules: Rules) -> int:
    route = best_claim(game, rules, 1, True)
    return cheapest_action(game, rules) if route == NONE else FIRST_CLAIM + route


@shared
def hoarder_turn(game: State, rules: Rules) -> int:
    route = best_claim(game, rules, longest_in_reach(game, rules), False)
    if route == NONE:
        picks = legal_picks(game, rules, False)
        if picks:
            return lowest(picks)  # the deck, unless a house rule leaves only face-up cards
        route = best_claim(game, rules, 1, False)
    return cheapest_action(game, rules) if route == NONE else FIRST_CLAIM + route
