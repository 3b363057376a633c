"""The kernels of `greedy` and `hoarder`. They differ only in how they choose a turn."""

from ttr_sim._core.kernels import find_claimable, legal_picks, list_legal, most_of_a_color, within_reach
from ttr_sim._core.layout import (
    ACTIONS,
    DISCARD,
    FIRST_CLAIM,
    GRAY,
    KEEP,
    LOCOMOTIVE,
    NONE,
    PAY,
    ROUTE_SET,
    SECOND_CARD,
    Rules,
    State,
)
from ttr_sim._jit import inline, local, shared
from ttr_sim._jit.bits import WORD, count_bits, lowest, members
from ttr_sim._support.constants import MAX_LENGTH

_FIRST_OF_ALL = 1 << 20  # a weight that outranks any sum of points or cards


@inline
def expense(game: State, rules: Rules, action: int) -> int:
    """Rate an action's expense: fewest and cheapest tickets; fewest traded cards, then locomotives; the rarest card."""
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
    """Return the first of the least expensive actions. So it draws blind, and pays a surcharge if it can."""
    actions = local(ACTIONS)
    list_legal(game, rules, actions)
    best, least = NONE, 0
    for word in range(rules.action_words):
        for action in members(actions.words[word], word):
            cost = expense(game, rules, action)
            if best == NONE or cost < least:
                best = action
                least = cost
    return best


@inline
def locomotives_needed(game: State, rules: Rules, route: int) -> int:
    color = rules.color[route]
    cards = most_of_a_color(game, game.seat) if color == GRAY else game.hand[game.seat, color]
    return max(rules.ferry[route], rules.length[route] - cards)


@shared
def best_claim(game: State, rules: Rules, shortest: int, by_points: bool) -> int:
    """Return the longest or best-scoring route that can be paid for: fewest locomotives, then board order."""
    claimable = local(ROUTE_SET)
    find_claimable(game, rules, game.seat, claimable)
    best, most = NONE, 0
    for word in range(rules.words):
        routes = claimable.words[word] & ~rules.fits[shortest - 1, word]
        for route in members(routes, word):
            worth = rules.length[route] + (rules.points[route] * WORD if by_points else 0)
            worth = worth * WORD - locomotives_needed(game, rules, route)
            if worth > most:
                best, most = route, worth
    return best


@inline
def longest_in_reach(game: State, rules: Rules) -> int:
    """Return the greatest length among the routes that are open to the mover and fit its trains, or 1 if none is."""
    longest = 1
    for word in range(rules.words):
        reach = within_reach(game, rules, game.seat, word)
        while longest < MAX_LENGTH and reach & ~rules.fits[longest, word]:
            longest += 1
    return longest


@inline
def finish_turn(game: State, rules: Rules) -> int:
    return (
        lowest(legal_picks(game, rules, True)) if game.phase == SECOND_CARD else cheapest_action(game, rules)
    )


@inline
def greedy_turn(game: State, rules: Rules) -> int:
    route = best_claim(game, rules, 1, True)
    return cheapest_action(game, rules) if route == NONE else FIRST_CLAIM + route


@inline
def hoarder_turn(game: State, rules: Rules) -> int:
    route = best_claim(game, rules, longest_in_reach(game, rules), False)
    if route == NONE:
        picks = legal_picks(game, rules, False)
        if picks:
            return lowest(picks)  # the deck, unless a house rule leaves only face-up cards
        route = best_claim(game, rules, 1, False)
    return cheapest_action(game, rules) if route == NONE else FIRST_CLAIM + route
