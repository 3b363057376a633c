"""What speaks for and against each legal action."""

from ttr_sim._core.kernels import is_race, place_trains
from ttr_sim._core.layout import (
    CLAIM,
    DECLINE,
    DRAW,
    DRAW_DECK,
    FIRST_FACE_UP,
    KEEP,
    LOCOMOTIVE,
    NONE,
    PASS,
    STATE,
    STATION,
    TICKETS,
    Rules,
    State,
)
from ttr_sim._jit import clear_record, copy_record, inline, kernel, local, shared
from ttr_sim._jit.bits import count_bits, holds
from ttr_sim.agents._planner.budget import (
    BUDGET,
    action_harm,
    best_spare_color,
    claim_harm,
    color_for,
    make_budget,
)
from ttr_sim.agents._planner.claims import extends, points_now, urgency
from ttr_sim.agents._planner.decide import pick_value, planned_station
from ttr_sim.agents._planner.extras import bonus_gain
from ttr_sim.agents._planner.plan import make_plan, trains_in_time
from ttr_sim.agents._planner.records import COST_UNIT, PLAN, PlannerState
from ttr_sim.agents._search.outlook import Outlook, planned_path
from ttr_sim.agents._search.records import Search, Traits

CAP = 12.0  # no trait counts beyond this, so that strange rules cannot drown the others
FEW_SPARE_TRAINS = 3


@inline
def capped(value: float) -> float:
    return max(-CAP, min(value, CAP))


@inline
def draw_traits(game: State, planner: PlannerState, outlook: Outlook, action: int, traits: Traits) -> None:
    kind = action - FIRST_FACE_UP
    budget = outlook.budget
    if action == DRAW_DECK:
        traits.blind = 1
    elif kind == LOCOMOTIVE:
        traits.pick_locomotive = 1
    else:
        traits.pick = 1
        traits.pick_needed = budget.spare[kind] < 0
        traits.pick_value = capped(pick_value(game, planner, budget, kind, NONE))
        traits.pick_pile = max(0, budget.spare[kind]) * (budget.spare[kind] < CAP / 2)


@inline
def claim_traits(
    game: State, rules: Rules, planner: PlannerState, outlook: Outlook, route: int, traits: Traits
) -> None:
    budget = outlook.budget
    length = rules.length[route]
    network = planner.plan.network
    left = game.trains[game.seat] - length
    color = color_for(rules, budget, route)
    planned = False
    for place in range(budget.count):
        other = budget.routes[place]
        if holds(rules.twins[route], other):
            planned = True
            color = budget.colors[place] if other == route else color
    budget.spare[color] += length * planned
    harm = capped(claim_harm(game, rules, planner, budget, route, color))
    budget.spare[color] -= length * planned
    if planned:
        traits.planned = 1
        traits.planned_harm = harm
        traits.planned_urgency = capped(urgency(game, rules, planner, route))
    else:
        traits.unplanned = 1
        traits.unplanned_harm = harm
        traits.unplanned_length = length
        bonus = bonus_gain(game, rules, planner, route) if planner.has_extras else 0.0
        traits.unplanned_points = capped((rules.points[route] + bonus) / 2)
        traits.extends = extends(planner, route)
    if game.turns_left != NONE:
        traits.last_turn_gain = capped(points_now(game, rules, planner, route) / 4)
    elif left <= (0 if is_race(rules) else rules.final_round_trains):
        traits.ends_game = 1
        traits.ends_unfinished = network.trains > length * planned


@kernel
def replanning_traits(
    game: State, rules: Rules, planner: PlannerState, outlook: Outlook, route: int, traits: Traits
) -> None:
    """Describe how the plan changes after a claim. The plan ignores the hand, so another way is often quicker."""
    after, kept, budget = local(STATE), local(PLAN), local(BUDGET)
    copy_record(after, game)
    copy_record(kept, planner.plan)
    place_trains(after, rules, game.seat, route)
    make_plan(after, rules, game.seat, planner)
    make_budget(after, rules, planner, budget)
    hand = after.hand[game.seat]
    color = color_for(rules, budget, route)
    length = rules.length[route]
    cards = min(hand[color], length - rules.ferry[route])
    locomotives = min(hand[LOCOMOTIVE], length - cards)
    hand[color] -= cards
    hand[LOCOMOTIVE] -= locomotives
    make_budget(after, rules, planner, budget)
    old = kept.network
    new = planner.plan.network
    before = outlook.budget
    traits.other_way = traits.unplanned * (new.cost < old.cost)
    traits.cost_saved = capped((old.cost - new.cost) / COST_UNIT / 2)
    traits.trains_saved = capped(old.trains - new.trains)
    traits.routes_saved = capped(before.count - budget.count)
    traits.points_rescued = capped((new.points - old.points) / 2)
    traits.path_gain = capped((planned_path(after, rules, planner) - outlook.path) / 2)
    traits.trains_tight = after.trains[game.seat] - new.trains < FEW_SPARE_TRAINS
    traits.cards_lost = capped(budget.missing - before.missing)
    traits.locomotives_paid = locomotives
    traits.pile_lost = capped(before.spare[best_spare_color(before)] - budget.spare[best_spare_color(budget)])
    copy_record(planner.plan, kept)


@shared
def find_traits(
    game: State, rules: Rules, search: Search, outlook: Outlook, action: int, traits: Traits
) -> None:
    planner = search.seats[game.seat].planner
    kind, subject = rules.action_kind[action], rules.action_subject[action]
    clear_record(traits)
    if action == outlook.choice:
        traits.planners_choice = 1
        traits.planners_claim = kind == CLAIM
    if kind == DRAW:
        draw_traits(game, planner, outlook, action, traits)
    elif kind == CLAIM:
        claim_traits(game, rules, planner, outlook, subject, traits)
        replanning_traits(game, rules, planner, outlook, subject, traits)
        traits.blocks = capped(search.damage[subject])
    elif kind == TICKETS:
        traits.tickets = 1
        traits.tickets_plan_left = capped(planner.plan.network.trains / 2)
        traits.tickets_time = capped(trains_in_time(game, planner) / 3)
        traits.tickets_network = capped(game.route_count[game.seat])
    elif kind == STATION:
        traits.station = 1
        traits.planned_station = action == planned_station(game, rules, planner)
    elif kind == KEEP:
        values = outlook.keeps.of_subset
        traits.keep_shortfall = capped((values[rules.action_subject[outlook.choice]] - values[subject]) / 4)
        traits.keep_count = count_bits(subject)
    elif kind != PASS:
        traits.pay_harm = (
            CAP if kind == DECLINE else capped(action_harm(game, rules, planner, outlook.budget, action))
        )
