"""Which cards the plan needs, and what a payment takes away from it."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import list_legal, nth_action
from ttr_sim._core.layout import (
    ACTIONS,
    COLOR_COUNT,
    DISCARD,
    GRAY,
    KINDS,
    LOCOMOTIVE,
    NONE,
    PAY,
    PAYING,
    Rules,
    State,
)
from ttr_sim._jit import inline, kernel, layout, local, record_of, shared
from ttr_sim._jit.bits import bit_of, members, word_of
from ttr_sim._support.constants import MAX_LENGTH, MAX_ROUTES
from ttr_sim.agents._planner.records import PlannerState

BUDGET = layout(
    ("spare", "i8", KINDS),  # the hand less what the plan needs; below zero, cards are missing
    ("missing", "i8"),  # coloured cards, in all
    ("colors_missing", "i8"),
    ("count", "i8"),
    ("routes", "i2", MAX_ROUTES),  # the planned routes, each with the colour set aside for it
    ("colors", "i1", MAX_ROUTES),
)
Budget: TypeAlias = Annotated[Any, record_of(BUDGET)]
NEVER = 1e9


@inline
def best_spare_color(budget: Budget) -> int:
    best = 0
    for color in range(1, COLOR_COUNT):
        best = color if budget.spare[color] > budget.spare[best] else best
    return best


@inline
def color_for(rules: Rules, budget: Budget, route: int) -> int:
    return best_spare_color(budget) if rules.color[route] == GRAY else rules.color[route]


@inline
def best_twin(game: State, rules: Rules, budget: Budget, planned: int) -> int:
    """Choose the track that suits the hand, of a planned route and its open twins that are no longer."""
    best = planned
    for word in range(rules.words):
        twins = (
            rules.twins[planned, word] & game.open[game.seat, word] & rules.fits[rules.length[planned], word]
        )
        twins &= ~(bit_of(planned) * (word == word_of(planned)))
        for twin in members(twins, word):
            if budget.spare[color_for(rules, budget, twin)] > budget.spare[color_for(rules, budget, best)]:
                best = twin
    return best


@shared
def make_budget(game: State, rules: Rules, planner: PlannerState, budget: Budget) -> None:
    """Set cards aside for the plan, coloured routes first. A route that is being paid for is left out."""
    for kind in range(KINDS):
        budget.spare[kind] = game.hand[game.seat, kind]
    budget.count = budget.missing = budget.colors_missing = 0
    for gray in range(2):
        for word in range(rules.words):
            routes = planner.plan.network.routes[word]
            routes &= rules.within[GRAY, MAX_LENGTH, word] if gray else ~rules.within[GRAY, MAX_LENGTH, word]
            if game.route != NONE:
                routes &= ~rules.twins[game.route, word]
            for planned in members(routes, word):
                route = best_twin(game, rules, budget, planned)
                color = color_for(rules, budget, route)
                budget.spare[color] -= rules.length[route] - rules.ferry[route]
                budget.spare[LOCOMOTIVE] -= rules.ferry[route]
                budget.routes[budget.count], budget.colors[budget.count] = route, color
                budget.count += 1
    for color in range(COLOR_COUNT):
        budget.missing += max(0, -budget.spare[color])
        budget.colors_missing += budget.spare[color] < 0


@inline
def harm(
    game: State, planner: PlannerState, budget: Budget, color: int, cards: int, locomotives: int, traded: int
) -> float:
    """Return what a payment takes from the rest of the plan. `budget` has nothing set aside for this payment."""
    weights = planner.weights
    needed = max(0, cards - max(0, budget.spare[color])) + max(
        0, locomotives - max(0, budget.spare[LOCOMOTIVE])
    )
    total = weights.pay_locomotive * locomotives + weights.pay_needed * needed + weights.pay_traded * traded
    return total + weights.pay_pile * (game.hand[game.seat, color] - cards) * (cards > 0)


@inline
def surcharge_risk(game: State, planner: PlannerState, color: int, cards: int, locomotives: int) -> float:
    """Return the cost of entering a tunnel with fewer than two cards left for its surcharge."""
    hand = game.hand[game.seat]
    left = hand[LOCOMOTIVE] - locomotives + (hand[color] - cards) * (cards > 0)
    return planner.weights.pay_bare_tunnel * (1.0 if left == 0 else 0.25 if left == 1 else 0.0)


@kernel
def claim_harm(
    game: State, rules: Rules, planner: PlannerState, budget: Budget, route: int, color: int
) -> float:
    """Return the harm of paying for a route in one colour, topped up with locomotives and trades; NEVER if short."""
    hand = game.hand[game.seat]
    length = rules.length[route]
    cards = min(hand[color], length - rules.ferry[route])
    locomotives = min(hand[LOCOMOTIVE] * rules.wild[route], length - cards)
    short = length - cards - locomotives
    if short > 0 and rules.trade[route] == 0:
        return NEVER
    risk = surcharge_risk(game, planner, color, cards, locomotives) if rules.tunnel[route] else 0.0
    return risk + harm(game, planner, budget, color, cards, locomotives, short * rules.trade[route])


@inline
def action_harm(game: State, rules: Rules, planner: PlannerState, budget: Budget, action: int) -> float:
    kind, color = rules.action_kind[action], rules.action_subject[action]
    route = game.route
    if kind == DISCARD:
        is_locomotive = int(color == LOCOMOTIVE)
        return harm(game, planner, budget, color, 1 - is_locomotive, is_locomotive, 0)
    if kind != PAY:
        return NEVER
    cards, locomotives = rules.action_cards[action], rules.action_locomotives[action]
    traded, risk = 0, 0.0
    if game.phase == PAYING and route != NONE:
        traded = (rules.length[route] - cards - locomotives) * rules.trade[route]
        risk = surcharge_risk(game, planner, color, cards, locomotives) if rules.tunnel[route] else 0.0
    return risk + harm(game, planner, budget, color, cards, locomotives, traded)


@kernel
def least_harmful_action(game: State, rules: Rules, planner: PlannerState) -> int:
    """Find how to pay or what to trade. A tunnel is declined only if its surcharge cannot be paid."""
    actions, budget = local(ACTIONS), local(BUDGET)
    list_legal(game, rules, actions)
    best = nth_action(actions, 0)
    if actions.count > 1:
        make_budget(game, rules, planner, budget)
        least = NEVER
        for word in range(rules.action_words):
            for action in members(actions.words[word], word):
                cost = action_harm(game, rules, planner, budget, action)
                if cost < least:
                    best = action
                    least = cost
    return best
