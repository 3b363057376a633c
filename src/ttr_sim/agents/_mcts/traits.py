"""What speaks for and against each legal action, as the planner sees the position."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.jit import inline, kernel, record_of, shared
from ttr_sim._core.layout import (
    CLAIM,
    DECLINE,
    DRAW,
    DRAW_DECK,
    FIRST_FACE_UP,
    KEEP,
    KEEPING,
    LOCOMOTIVE,
    NONE,
    OPENING,
    PASS,
    STATION,
    TICKETS,
    Rules,
    State,
    layout,
)
from ttr_sim._core.machine import clear_record, count_bits
from ttr_sim._core.tickets import is_race
from ttr_sim.agents._mcts.records import Search, Traits
from ttr_sim.agents._planner.budget import BUDGET, action_harm, claim_harm, color_for, make_budget
from ttr_sim.agents._planner.claims import extends, points_now, urgency
from ttr_sim.agents._planner.decide import pick_value, planned_station, planner_action
from ttr_sim.agents._planner.plan import VALUES, rivals_trains, trains_in_time, value_keeps
from ttr_sim.agents._planner.records import Planner

CAP = 12.0  # no trait counts beyond this, so that strange rules cannot drown the others
LATE_TRAINS = 15.0

OUTLOOK = layout(("budget", BUDGET), ("keeps", VALUES), ("choice", "i8"), ("late", "f8"))
Outlook: TypeAlias = Annotated[Any, record_of(OUTLOOK)]


@inline
def capped(value: float) -> float:
    return max(-CAP, min(value, CAP))


@kernel
def look_ahead(game: State, rules: Rules, planner: Planner, outlook: Outlook) -> None:
    outlook.choice = planner_action(game, rules, planner)
    make_budget(game, rules, planner, outlook.budget)
    if game.phase in (OPENING, KEEPING):
        value_keeps(game, rules, planner, outlook.keeps)
    outlook.late = (
        1.0 if game.turns_left != NONE else max(0.0, 1.0 - rivals_trains(game, planner) / LATE_TRAINS)
    )


@inline
def draw_traits(game: State, planner: Planner, outlook: Outlook, action: int, traits: Traits) -> None:
    kind, budget = action - FIRST_FACE_UP, outlook.budget
    traits.draw_late = outlook.late
    if action == DRAW_DECK:
        traits.blind = 1
    elif kind == LOCOMOTIVE:
        traits.pick_locomotive = 1
    else:
        traits.pick, traits.pick_needed = 1, budget.spare[kind] < 0
        traits.pick_value = capped(pick_value(game, planner, budget, kind, NONE))
        traits.pick_pile = max(0, budget.spare[kind]) * (budget.spare[kind] < CAP / 2)


@inline
def claim_traits(
    game: State, rules: Rules, planner: Planner, outlook: Outlook, route: int, traits: Traits
) -> None:
    budget, length, network = outlook.budget, rules.length[route], planner.plan.network
    left, color, planned = game.trains[game.seat] - length, color_for(rules, budget, route), False
    for place in range(budget.count):
        other = budget.routes[place]
        if rules.twins[route, other >> 6] >> (other & 63) & 1:
            planned, color = True, budget.colors[place] if other == route else color
    budget.spare[color] += length * planned
    harm = capped(claim_harm(game, rules, planner, budget, route, color))
    budget.spare[color] -= length * planned
    if planned:
        traits.planned, traits.planned_harm, traits.planned_late = 1, harm, outlook.late
        traits.planned_urgency = capped(urgency(game, rules, planner, route))
    else:
        traits.unplanned, traits.unplanned_harm, traits.unplanned_length = 1, harm, length
        traits.unplanned_points = capped(rules.points[route] / 2)
        traits.unplanned_late = outlook.late * traits.unplanned_points
        traits.extends, traits.breaks_plan = extends(planner, route), left < network.trains
    if game.turns_left != NONE:
        traits.last_turn_gain = capped(points_now(game, rules, planner, route) / 4)
    elif left <= (0 if is_race(rules) else rules.final_round_trains):
        traits.ends_game, traits.ends_unfinished = 1, network.trains > length * planned


@shared
def find_traits(
    game: State, rules: Rules, search: Search, outlook: Outlook, action: int, traits: Traits
) -> None:
    planner, kind, subject = (
        search.seats[game.seat].planner,
        rules.action_kind[action],
        rules.action_subject[action],
    )
    clear_record(traits)
    if action == outlook.choice:
        traits.planners_choice, traits.planners_claim, traits.planners_tickets = (
            1,
            kind == CLAIM,
            kind == TICKETS,
        )
    if kind == DRAW:
        draw_traits(game, planner, outlook, action, traits)
    elif kind == CLAIM:
        claim_traits(game, rules, planner, outlook, subject, traits)
        traits.blocks = capped(search.damage[subject])
    elif kind == TICKETS:
        traits.tickets, traits.tickets_plan_left = 1, capped(planner.plan.network.trains / 2)
        traits.tickets_time = capped(trains_in_time(game, planner) / 3)
        traits.tickets_network = capped(game.route_count[game.seat])
    elif kind == STATION:
        traits.station, traits.planned_station = 1, action == planned_station(game, rules, planner)
    elif kind == KEEP:
        values = outlook.keeps.of_subset
        traits.keep_shortfall = capped((values[rules.action_subject[outlook.choice]] - values[subject]) / 4)
        traits.keep_count = count_bits(subject)
    elif kind != PASS:
        traits.pay_harm = (
            CAP if kind == DECLINE else capped(action_harm(game, rules, planner, outlook.budget, action))
        )
