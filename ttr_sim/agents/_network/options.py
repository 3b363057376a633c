"""Fills in each option. It reads nothing that `hide` would blank. Each divisor is a usual size of its number."""

from ttr_sim._core.kernels import is_race, joined, reaches
from ttr_sim._core.layout import (
    CLAIM,
    COLOR_COUNT,
    DECLINE,
    DISCARD,
    DRAW,
    DRAW_DECK,
    FIRST_FACE_UP,
    GRAY,
    KEEP,
    LOCOMOTIVE,
    NONE,
    PAY,
    PAYING,
    STATION,
    TICKETS,
    Rules,
    State,
)
from ttr_sim._jit import clear_record, copy_record, inline, kernel, shared
from ttr_sim._jit.bits import count_bits, holds
from ttr_sim.agents._network.endgame import describe_contest
from ttr_sim.agents._network.inputs import Option
from ttr_sim.agents._network.records import Evaluation, NetworkState, Scratch
from ttr_sim.agents._network.shortlist import path_gain, station_promise
from ttr_sim.agents._network.survey import has_open_twin, rival_ends
from ttr_sim.agents._planner.budget import color_for
from ttr_sim.agents._planner.claims import extends, with_tickets
from ttr_sim.agents._planner.extras import bonus_gain
from ttr_sim.agents._planner.plan import needed_network
from ttr_sim.agents._planner.records import COST_UNIT, PlannerState


@inline
def describe_spending(
    game: State, scratch: Scratch, color: int, cards: int, locomotives: int, set_aside: int, option: Option
) -> None:
    """Describe what an option spends. `set_aside` are the cards that the budget has for this very payment."""
    copy_record(option.pile, scratch.piles[color])
    option.cards = cards / 4
    option.locomotives = locomotives / 2
    option.needed_cards = max(0, cards - max(0, scratch.budget.spare[color] + set_aside)) / 2
    option.cards_left = (game.hand[game.seat, color] - cards) / 3


@inline
def describe_likely_payment(game: State, rules: Rules, scratch: Scratch, route: int, option: Option) -> None:
    budget, hand = scratch.budget, game.hand[game.seat]
    color = color_for(rules, budget, route)
    wanted = rules.length[route] - rules.ferry[route]
    set_aside = 0
    for place in range(budget.count):
        if holds(rules.twins[route], budget.routes[place]):
            color = budget.colors[place] if rules.color[route] == GRAY else color
            set_aside = wanted * (color == budget.colors[place])
    if rules.color[route] == GRAY and hand[color] < wanted:
        for other in range(COLOR_COUNT):
            color = other if min(hand[other], wanted) > hand[color] else color
    cards = min(hand[color], wanted)
    locomotives = min(hand[LOCOMOTIVE] * rules.wild[route], rules.length[route] - cards)
    describe_spending(game, scratch, color, cards, locomotives, set_aside, option)
    option.traded = (rules.length[route] - cards - locomotives) * rules.trade[route] / 4


@inline
def open_exits(game: State, rules: Rules, city: int) -> int:
    count = 0
    for word in range(rules.words):
        count += count_bits(game.open[game.seat, word] & rules.touching[city, word])
    return count


@inline
def describe_track(game: State, rules: Rules, policy: NetworkState, route: int, option: Option) -> None:
    option.length = rules.length[route] / 4
    option.points = 5 * rules.points[route] / policy.unit
    option.gray = rules.color[route] == GRAY
    option.tunnel = rules.tunnel[route] * rules.tunnel_cards / 3
    option.ferry = rules.ferry[route] / 2
    option.detour = min(rules.detour[route], 8) / 4
    option.twinned = has_open_twin(game, rules, route)
    option.few_exits = 2 / min(
        open_exits(game, rules, rules.route_a[route]), open_exits(game, rules, rules.route_b[route])
    )


@kernel
def describe_claim(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    scratch: Scratch,
    route: int,
    option: Option,
) -> None:
    seat, survey = game.seat, policy.survey
    a, b = rules.route_a[route], rules.route_b[route]
    at_a, at_b = reaches(game, rules, seat, a), reaches(game, rules, seat, b)
    planned = holds(survey.planned, route)
    left = game.trains[seat] - rules.length[route]
    option.claim = 1
    describe_track(game, rules, policy, route, option)
    describe_likely_payment(game, rules, scratch, route, option)
    option.planned = planned
    option.quick_planned = holds(scratch.quick, route)
    option.saving = scratch.saving[route] / 6
    option.nearness = max(0, 8 - scratch.regret[route]) / 8
    option.loops = joined(game, seat, a, b)
    if scratch.saving[route] and not option.loops:
        option.completes = 2 * with_tickets(game, rules, planner, route, 0.0) / policy.unit
    if planner.has_extras:
        option.bonus = 6 * bonus_gain(game, rules, planner, route) / policy.unit
    option.extends = extends(planner, route)
    option.path_gain = 0 if planned else min(path_gain(rules, survey, route), 12) / 4
    option.joins = at_a and at_b and not option.loops
    option.touches = at_a or at_b
    option.rival_ends = rival_ends(rules, survey, route) / 2
    option.danger = min(survey.danger[route], 48) / 16
    option.gap = survey.gap[route] / 8
    option.ends_game = left <= rules.final_round_trains * (not is_race(rules))
    option.overrun = 0 if planned else min(4, max(0, planner.plan.network.trains + 2 - left)) / 2
    if policy.contests:
        describe_contest(game, rules, policy, route, option)


@inline
def describe_payment(game: State, rules: Rules, scratch: Scratch, action: int, option: Option) -> None:
    color, cards, locomotives = (
        rules.action_subject[action],
        rules.action_cards[action],
        rules.action_locomotives[action],
    )
    option.pay = 1
    describe_spending(game, scratch, color, cards, locomotives, 0, option)
    if game.phase == PAYING and game.route != NONE:
        option.traded = (rules.length[game.route] - cards - locomotives) * rules.trade[game.route] / 4
        option.tunnel = rules.tunnel[game.route] * rules.tunnel_cards / 3


@inline
def describe_keep(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    scratch: Scratch,
    subset: int,
    option: Option,
) -> None:
    keeps = scratch.keeps
    option.keep = 1
    option.kept = count_bits(subset) / 2
    option.kept_points = 3 * keeps.points[subset] / policy.unit
    option.lost_points = 4 * keeps.lost_points[subset] / policy.unit
    option.kept_trains = keeps.trains[subset] / 12
    option.kept_cost = keeps.cost[subset] / (24 * COST_UNIT)
    option.kept_route_points = 2 * keeps.route_points[subset] / policy.unit
    option.shortfall = (
        min(24.0, keeps.of_subset[rules.action_subject[scratch.choice]] - keeps.of_subset[subset]) / 8
    )
    spare = game.trains[game.seat] - needed_network(planner).trains - keeps.trains[subset]
    option.overrun = max(0, 8 - spare) / 4


@inline
def describe_option(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    scratch: Scratch,
    action: int,
    option: Option,
) -> None:
    kind, subject = rules.action_kind[action], rules.action_subject[action]
    clear_record(option)
    option.planners = action == scratch.choice
    if kind == CLAIM:
        describe_claim(game, rules, planner, policy, scratch, subject, option)
    elif action == DRAW_DECK:
        option.blind = 1
    elif kind == DRAW:
        option.pick = action != FIRST_FACE_UP + LOCOMOTIVE
        option.pick_locomotive = action == FIRST_FACE_UP + LOCOMOTIVE
        copy_record(option.pile, scratch.piles[action - FIRST_FACE_UP])
    elif kind == PAY:
        describe_payment(game, rules, scratch, action, option)
    elif kind == KEEP:
        describe_keep(game, rules, planner, policy, scratch, subject, option)
    elif kind == STATION:
        option.station = 1
        option.saving = station_promise(game, rules, planner, subject)
    elif kind == DISCARD:
        option.discard = 1
        describe_spending(game, scratch, subject, subject != LOCOMOTIVE, subject == LOCOMOTIVE, 0, option)
    else:
        option.tickets = kind == TICKETS
        option.decline = kind == DECLINE


@shared
def describe_options(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    scratch: Scratch,
    evaluation: Evaluation,
) -> None:
    for place in range(evaluation.count):
        describe_option(
            game, rules, planner, policy, scratch, evaluation.actions[place], evaluation.options[place]
        )
