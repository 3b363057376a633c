"""How a position stands for the mover, as the planner sees it."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import LONGEST_PATH, longest_path
from ttr_sim._core.layout import KEEPING, LOCOMOTIVE, NONE, OPENING, SECOND_CARD, STATE, TURN, Rules, State
from ttr_sim._jit import inline, kernel, layout, local, record_of, shared
from ttr_sim.agents._planner.budget import BUDGET, Budget, make_budget
from ttr_sim.agents._planner.decide import planner_action
from ttr_sim.agents._planner.extras import build_plan
from ttr_sim.agents._planner.plan import VALUES, rivals_trains, value_keeps
from ttr_sim.agents._planner.records import PlannerState
from ttr_sim.agents._search.records import CIRCUMSTANCE_VALUES, Circumstances

LATE_TRAINS, MANY_TRAINS, MANY_CARDS = 15.0, 45.0, 20.0

OUTLOOK = layout(
    ("choice", "i8"),  # the planner's move
    ("path", "i8"),
    ("budget", BUDGET),
    ("keeps", VALUES),
    ("circumstances", CIRCUMSTANCE_VALUES),
)
Outlook: TypeAlias = Annotated[Any, record_of(OUTLOOK)]


@inline
def share(part: float, whole: float) -> float:
    return max(0.0, min(part / whole, 1.0))


@kernel
def planned_path(game: State, rules: Rules, planner: PlannerState) -> int:
    """Return the mover's longest path once its plan is built, where that earns a bonus."""
    if not rules.has_bonus[LONGEST_PATH]:
        return 0
    built = local(STATE)
    build_plan(game, rules, game.seat, planner.plan.network, built)
    return longest_path(built, rules, game.seat)[0]


@inline
def fewest_rival_trains(game: State, rules: Rules) -> int:
    fewest = rules.trains
    for rival in range(game.players):
        if rival != game.seat:
            fewest = min(fewest, game.trains[rival])
    return fewest


@kernel
def find_circumstances(
    game: State, rules: Rules, planner: PlannerState, budget: Budget, now: Circumstances
) -> None:
    """Describe the state of the game.

    Each lies between 0 and 1, so that strange rules cannot take the prior far from where it was fitted.
    """
    trains = game.trains[game.seat]
    planned = planner.plan.network.trains
    time = rivals_trains(game, planner)
    now.always = 1
    now.final_round = game.turns_left != NONE
    now.second_card = game.phase == SECOND_CARD
    now.late = max(now.final_round, 1.0 - share(time, LATE_TRAINS))
    now.crowded, now.scarce_locomotives = game.players > 2, rules.not_wild[0] != 0
    now.trains, now.spare_trains = share(trains, MANY_TRAINS), share(trains - planned, MANY_CARDS)
    now.rivals_trains = share(fewest_rival_trains(game, rules), MANY_TRAINS)
    now.rivals_time, now.hand = share(time, MANY_TRAINS), share(game.hand_size[game.seat], 2 * MANY_CARDS)
    now.plan_trains = share(planned, 2 * LATE_TRAINS)
    now.plan_done = planned == 0
    now.plan_paid_for = budget.missing <= budget.spare[LOCOMOTIVE]
    now.cards_missing = share(budget.missing, MANY_CARDS)


@shared
def look_ahead(game: State, rules: Rules, planner: PlannerState, outlook: Outlook) -> None:
    outlook.choice = planner_action(game, rules, planner)
    outlook.path = planned_path(game, rules, planner) if game.phase == TURN else 0
    make_budget(game, rules, planner, outlook.budget)
    find_circumstances(game, rules, planner, outlook.budget, outlook.circumstances)
    if game.phase in (OPENING, KEEPING):
        value_keeps(game, rules, planner, outlook.keeps)
