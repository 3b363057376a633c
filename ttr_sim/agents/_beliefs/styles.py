"""A rival's style, by naive Bayes over what it has done in the open."""

import math

import numpy as np

from ttr_sim._core.kernels import fill_hand, find_claimable, gather_unseen_cards, is_race
from ttr_sim._core.layout import KINDS, ROUTE_SET, STATE, TURN, Rules, State
from ttr_sim._jit import copy_record, inline, kernel, local
from ttr_sim._support.constants import MAX_LENGTH
from ttr_sim.agents._beliefs.records import GRABS, HOARDS, STYLES, BeliefState
from ttr_sim.agents._simple import longest_in_reach

# By style: planner, hoarder, greedy. The chances are blunter than the bots' own, so that a rival who is
# none of them is taken for the nearest, and is never ruled out of every style.
PRIOR = np.array([0.7, 0.25, 0.05])
PICKS_FACE_UP = np.array([0.08, 0.003, 0.003])
CLAIMS_LONGEST = np.array([0.35, 0.97, 0.15])
TURN_IS_CLAIM = np.array([0.25, 0.22, 0.55])
TAKES_MORE_TICKETS = np.array([0.04, 0.001, 0.001])  # in any one turn, or at the opening
HANDS_TRIED, CARDS_A_DRAW = 16, 2
HOLDS_BACK = 0.01  # the least chance that a rival of any style sits on a hand that pays for what it wants


@inline
def log_chance(chance: float, hits: int, tries: int) -> float:
    return hits * math.log(chance) + max(0, tries - hits) * math.log(1.0 - chance)


@kernel
def longest_claims(game: State, rules: Rules, rival: int) -> int:
    """Find how many of a rival's claims were as long as any route that fitted its trains and is open even now."""
    trains = game.trains[rival]
    count = 0
    for place in range(game.route_count[rival] - 1, -1, -1):
        length = rules.length[game.routes[rival, place]]
        trains += length
        longer = 0
        for word in range(rules.words):
            longer |= (
                game.open[rival, word] & rules.fits[min(trains, MAX_LENGTH), word] & ~rules.fits[length, word]
            )
        count += longer == 0
    return count


@kernel
def idle_hands(rules: Rules, rival: int, belief: BeliefState) -> tuple[int, int]:
    """Count the random hands of a rival's earlier size that pay for no longest route, and for none."""
    game = local(STATE)
    seen = belief.seen
    copy_record(game, seen)
    game.seat = rival
    game.phase = TURN
    longest = longest_in_reach(game, rules)
    no_longest = 0
    none = 0
    known = 0
    for kind in range(KINDS):
        known += seen.known[rival, kind]
    game.hand_size[rival] = max(known, seen.hand_size[rival] - CARDS_A_DRAW)
    for _ in range(HANDS_TRIED):
        gather_unseen_cards(game, rules, belief.seat)
        fill_hand(game, rival)
        claimable = local(ROUTE_SET)
        find_claimable(game, rules, rival, claimable)
        payable, payable_longest = 0, 0
        for word in range(rules.words):
            routes = claimable.words[word]
            payable = payable | routes
            payable_longest = payable_longest | routes & ~rules.fits[longest - 1, word]
        no_longest, none = no_longest + (payable_longest == 0), none + (payable == 0)
    return no_longest, none


@inline
def cards_drawn(game: State, rules: Rules, rival: int) -> int:
    """Count the cards that a rival has drawn.

    A sketch may not say, but the rival drew at least the cards that it holds and has paid for its routes.
    """
    least = game.hand_size[rival] - rules.opening_hand
    for place in range(game.route_count[rival]):
        least += rules.length[game.routes[rival, place]]
    return max(least, game.face_up_picks[rival] + game.blind_picks[rival])


@kernel
def infer_style(rules: Rules, rival: int, belief: BeliefState) -> None:
    game, chances = belief.seen, belief.styles[rival]
    face_up, claims = game.face_up_picks[rival], game.route_count[rival]
    picks = (face_up + game.blind_picks[rival]) * (rules.face_up_cards > 0)
    acts = claims + cards_drawn(game, rules, rival) // CARDS_A_DRAW
    more = max(0, game.ticket_count[rival] - rules.opening_keep)
    if is_race(rules):
        more = game.done_count[rival] + max(
            0, game.turn // game.players - acts - 1
        )  # the other turns were swaps
    longest = longest_claims(game, rules, rival)
    best = -math.inf
    no_longest, none = idle_hands(rules, rival, belief) if acts else (HANDS_TRIED, HANDS_TRIED)
    for style in range(len(STYLES)):
        idle = no_longest if style == HOARDS else none if style == GRABS else HANDS_TRIED
        chances[style] = (
            math.log(PRIOR[style] * max(idle / HANDS_TRIED, HOLDS_BACK))
            + log_chance(PICKS_FACE_UP[style], face_up, picks)
            + log_chance(CLAIMS_LONGEST[style], longest, claims)
            + log_chance(TURN_IS_CLAIM[style], claims, acts)
            + log_chance(TAKES_MORE_TICKETS[style], more, acts + 1)
        )
        best = max(best, chances[style])
    total = 0.0
    for style in range(len(STYLES)):
        chances[style] = math.exp(chances[style] - best)
        total += chances[style]
    for style in range(len(STYLES)):
        chances[style] /= total
