"""What each move is likely to be worth before any rollout, and the few that are worth a search."""

import math

from ttr_sim._core.kernels import list_legal
from ttr_sim._core.layout import ACTIONS, Rules, State
from ttr_sim._jit import kernel, local, shared
from ttr_sim._jit.bits import members
from ttr_sim.agents._search.estimates import enter_candidate
from ttr_sim.agents._search.outlook import OUTLOOK, Outlook, look_ahead
from ttr_sim.agents._search.records import CIRCUMSTANCES, MEAN, SPREAD, TRAIT_VALUES, TRAITS, Search
from ttr_sim.agents._search.traits import find_traits

LEAST_LOG_SPREAD, USUAL_LOG_SPREAD, MOST_LOG_SPREAD = -1.0, 1.0, 3.5


@shared
def prior_of(game: State, rules: Rules, search: Search, outlook: Outlook, action: int) -> tuple[float, float]:
    """Return the mean and spread of a move's worth. Only differences between the means of one position matter."""
    traits = local(TRAIT_VALUES)
    mean = 0.0
    log_spread = USUAL_LOG_SPREAD
    find_traits(game, rules, search, outlook, action, traits)
    for trait in range(len(TRAITS)):
        if traits.values[trait]:
            for circumstance in range(len(CIRCUMSTANCES)):
                both = traits.values[trait] * outlook.circumstances.values[circumstance]
                mean += search.weights[MEAN, circumstance, trait] * both
                log_spread += search.weights[SPREAD, circumstance, trait] * both
    return mean, math.exp(max(LEAST_LOG_SPREAD, min(log_spread, MOST_LOG_SPREAD)))


@kernel
def propose(game: State, rules: Rules, search: Search) -> None:
    """Propose the planner's own move, then the most promising others. It reads only what the mover can see."""
    outlook, actions = local(OUTLOOK), local(ACTIONS)
    look_ahead(game, rules, search.seats[game.seat].planner, outlook)
    list_legal(game, rules, actions)
    search.count = 0
    mean, spread = prior_of(game, rules, search, outlook, outlook.choice)
    enter_candidate(search, 0, outlook.choice, mean, spread)
    for word in range(rules.action_words):
        for action in members(actions.words[word], word):
            if action != outlook.choice:
                mean, spread = prior_of(game, rules, search, outlook, action)
                enter_candidate(search, 1, action, mean, spread)
