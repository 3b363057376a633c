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
from ttr_sim.agents._network.records import SCRATCH, Evaluation, NetworkState, Scratch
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
    policy: NetworkState,
    legal: Actions,
    scratch: Scratch,
    evaluation: Evaluation,
) -> None:
    """Describe the mover's position, and shortlist its `legal` actions.

    `scratch.claimable` must hold the routes whose savings are wanted.
    """
    clear_record(evaluation.situation)
    scratch.choice = planner_action(game, rules, planner)
    update_survey(game, rules, planner, policy)
    make_budget(game, rules, planner, scratch.budget)
    clear_quick_plan(scratch)
    if game.phase in (OPENING, KEEPING):
        value_keeps(game, rules, planner, scratch.keeps)
    if not is_paying(game):
        make_quick_plan(game, rules, planner, policy, scratch, evaluation.situation)
    describe_situation(game, rules, planner, policy, scratch, evaluation.situation)
    shortlist_actions(game, rules, planner, policy, scratch, legal, evaluation)
    evaluation.base = points_in_sight(game, rules, policy.survey, game.seat)
    evaluation.base += policy.survey.secured - game.done_count[game.seat]


@shared
def evaluate_with(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    legal: Actions,
    scratch: Scratch,
    evaluation: Evaluation,
) -> None:
    """Evaluate a position, for a caller that goes on to use the `scratch`."""
    clear_record(scratch.claimable)
    if game.phase == TURN and legal.count:
        find_claimable(game, rules, game.seat, scratch.claimable)
    read_position(game, rules, planner, policy, legal, scratch, evaluation)
    describe_options(game, rules, planner, policy, scratch, evaluation)
    run_network(policy, evaluation)


@inline
def evaluate_position(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    legal: Actions,
    evaluation: Evaluation,
) -> None:
    """Weigh the mover's position, and the most promising of its `legal` actions, if any are given."""
    evaluate_with(game, rules, planner, policy, legal, local(SCRATCH), evaluation)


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
    """Return a seat's lead by some estimates of the final scores, which are in units."""
    best = -math.inf
    for rival in range(players):
        best = max(best, scores[rival]) if rival != seat else best
    total = 0.0
    for rival in range(players):
        total += math.exp((scores[rival] - best) / SOFTNESS) if rival != seat else 0.0
    return scores[seat] - best - SOFTNESS * math.log(total)


@inline
def chosen_action(evaluation: Evaluation, temperature: float, word: int) -> int:
    """Choose the best action at a temperature of 0, and otherwise the one that a random word draws."""
    if not temperature:
        return evaluation.actions[best_option(evaluation)]
    chances = local(CHANCES).of_option
    find_chances(evaluation, temperature, chances)
    return evaluation.actions[drawn_option(evaluation, chances, word)]
