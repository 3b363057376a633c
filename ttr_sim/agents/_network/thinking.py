"""One decision of the network: its inputs, its layers and its choice."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import find_claimable, fraction
from ttr_sim._core.layout import KEEPING, OPENING, TURN, Actions, Rules, State
from ttr_sim._jit import array_of, clear_record, inline, kernel, layout, local, shared
from ttr_sim.agents._network.inputs import MAX_OPTIONS, Numbers
from ttr_sim.agents._network.layers import run_network
from ttr_sim.agents._network.options import describe_options
from ttr_sim.agents._network.quick_plan import clear_quick_plan, make_quick_plan
from ttr_sim.agents._network.records import WORKING, Evaluation, NetworkState, Working
from ttr_sim.agents._network.shortlist import shortlist_actions
from ttr_sim.agents._network.situation import describe_situation, is_paying, points_in_sight
from ttr_sim.agents._network.survey import update_survey
from ttr_sim.agents._planner.budget import make_budget
from ttr_sim.agents._planner.decide import planner_action
from ttr_sim.agents._planner.plan import value_keeps
from ttr_sim.agents._planner.records import PlannerState

SOFTNESS = 0.2  # units; rivals within about so much of the best one count towards a lead too
Estimates: TypeAlias = Annotated[Any, array_of(np.float64, layout="A")]
CHANCES = layout(("of_option", "f4", MAX_OPTIONS))


@shared
def read_position(
    game: State,
    rules: Rules,
    planner: PlannerState,
    mind: NetworkState,
    legal: Actions,
    working: Working,
    evaluation: Evaluation,
) -> None:
    """Describe the mover's position, and shortlist its `legal` actions.

    `working.claimable` must hold the routes whose savings are wanted.
    """
    clear_record(evaluation.situation)
    working.choice = planner_action(game, rules, planner)
    update_survey(game, rules, planner, mind)
    make_budget(game, rules, planner, working.budget)
    clear_quick_plan(working)
    if game.phase in (OPENING, KEEPING):
        value_keeps(game, rules, planner, working.keeps)
    if not is_paying(game):
        make_quick_plan(game, rules, planner, mind, working, evaluation.situation)
    describe_situation(game, rules, planner, mind, working, evaluation.situation)
    shortlist_actions(game, rules, planner, mind, working, legal, evaluation)
    evaluation.base = points_in_sight(game, rules, mind.survey, game.seat)
    evaluation.base += mind.survey.secured - game.done_count[game.seat]


@shared
def think_with(
    game: State,
    rules: Rules,
    planner: PlannerState,
    mind: NetworkState,
    legal: Actions,
    working: Working,
    evaluation: Evaluation,
) -> None:
    """`think`, for a caller that goes on to use the `working`."""
    clear_record(working.claimable)
    if game.phase == TURN and legal.count:
        find_claimable(game, rules, game.seat, working.claimable)
    read_position(game, rules, planner, mind, legal, working, evaluation)
    describe_options(game, rules, planner, mind, working, evaluation)
    run_network(mind, evaluation)


@inline
def think(
    game: State,
    rules: Rules,
    planner: PlannerState,
    mind: NetworkState,
    legal: Actions,
    evaluation: Evaluation,
) -> None:
    """Weigh the mover's position, and the most promising of its `legal` actions, if any are given."""
    think_with(game, rules, planner, mind, legal, local(WORKING), evaluation)


@inline
def best_option(evaluation: Evaluation) -> int:
    best = 0
    for place in range(1, evaluation.count):
        best = place if evaluation.logits[place] > evaluation.logits[best] else best
    return best


@kernel
def find_chances(evaluation: Evaluation, temperature: float, chances: Numbers) -> None:
    highest = evaluation.logits[best_option(evaluation)]
    total = 0.0
    for place in range(evaluation.count):
        chances[place] = math.exp((evaluation.logits[place] - highest) / temperature)
        total += chances[place]
    for place in range(evaluation.count):
        chances[place] /= total


@inline
def drawn_option(evaluation: Evaluation, chances: Numbers, word: int) -> int:
    left = fraction(word)
    for place in range(evaluation.count):
        left -= chances[place]
        if left < 0:
            return place
    return best_option(evaluation)


@inline
def lead_of(scores: Estimates, players: int, seat: int) -> float:
    """A seat's lead by some estimates of the final scores, which are in units."""
    best = -math.inf
    for rival in range(players):
        best = max(best, scores[rival]) if rival != seat else best
    total = 0.0
    for rival in range(players):
        total += math.exp((scores[rival] - best) / SOFTNESS) if rival != seat else 0.0
    return scores[seat] - best - SOFTNESS * math.log(total)


@inline
def chosen_action(evaluation: Evaluation, temperature: float, word: int) -> int:
    """At a temperature of 0 the best, and otherwise the one that a random word draws."""
    if not temperature:
        return evaluation.actions[best_option(evaluation)]
    chances = local(CHANCES).of_option
    find_chances(evaluation, temperature, chances)
    return evaluation.actions[drawn_option(evaluation, chances, word)]
