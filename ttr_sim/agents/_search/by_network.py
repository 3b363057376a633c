"""The evaluator of `champion`: the network is the prior, plays every seat for a few turns, and scores what comes of it.

Each seat's final score is estimated from its own view of the sampled world, so a spoilt ticket shows at once. That
is blended with the searcher's own estimate of its margin, as in training.
"""

import math
from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import derive, list_legal, nth_action, step
from ttr_sim._core.layout import ACTIONS, NONE, OVER, PHASES, STATE, TURN, Rules, State
from ttr_sim._jit import clear_record, copy_record, inline, kernel, layout, local, record_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._beliefs.records import PLANS, BeliefState
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._network.records import EVALUATION
from ttr_sim.agents._network.situation import is_paying
from ttr_sim.agents._network.survey import update_survey
from ttr_sim.agents._network.thinking import best_option, chosen_action, lead_of, think
from ttr_sim.agents._planner.plan import update_plan
from ttr_sim.agents._search.estimates import enter_candidate
from ttr_sim.agents._search.records import Nodes, Search
from ttr_sim.agents._search.skeleton import World, note_outcome_of, outcome, search_entries
from ttr_sim.agents._seat import Seat, forget_game

POINTS_IN_A_UNIT = 50.0  # the search's settings are in points of the USA
FIRST_WORD = 2  # the first child of a world's seed that its shuffles leave
PHASE_COUNT = len(PHASES)
WIDEST_GAP_IN_LOGITS = 16.0
BLOCK_SPREAD = 6.0  # points; the network is least sure of a claim that closes a gap on a rival's likely way
# The spread, in units, of the final margin about its estimate: at the end, and more for a whole game still to play.
LAST_DOUBT, FIRST_DOUBT = 0.1, 0.45
ESTIMATED = layout(("scores", "f8", MAX_SEATS))  # in units
Estimated: TypeAlias = Annotated[Any, record_of(ESTIMATED)]


@kernel
def begin(rules: Rules, belief: BeliefState, search: Search, nodes: Nodes) -> None:
    seat, settings = search.seats[belief.seat], search.settings
    legal, evaluation = local(ACTIONS), local(EVALUATION)
    forget_game(seat)
    list_legal(belief.seen, rules, legal)
    think(belief.seen, rules, seat.planner, seat.mind, legal, evaluation)
    search.count = 0
    for place in range(evaluation.count):
        gap = evaluation.logits[best_option(evaluation)] - evaluation.logits[place]
        option = evaluation.options[place]
        spread = settings.prior_spread + BLOCK_SPREAD * option.danger * option.gap
        mean = -settings.prior_scale * min(gap, WIDEST_GAP_IN_LOGITS)
        enter_candidate(search, 0, evaluation.actions[place], mean, spread)


@kernel
def set_world(rules: Rules, belief: BeliefState, search: Search, seed: int, world: World) -> None:
    """Sample a world. The network stands in for a rival of any style, but expects less of one that ignores tickets."""
    styles = local(DRAWN_STYLES)
    game = world.game
    sample_world(rules, belief, seed, game, styles)
    world.seed = seed
    mover = game.seat
    for number in range(game.players):
        seat = search.seats[number]
        seat.mind.unskilled = styles.of_seat[number] != PLANS
        seat.mind.temperature = search.settings.rivals_temperature * (number != mover)
        forget_game(seat)
        game.seat = number
        update_plan(game, rules, number, seat.planner)
        update_survey(game, rules, seat.planner, seat.mind)
        copy_record(world.plans[number], seat.planner.plan)
        copy_record(world.surveys[number], seat.mind.survey)
    game.seat = mover


@kernel
def network_move(game: State, rules: Rules, seat: Seat, word: int, estimated: Estimated) -> int:
    legal, evaluation = local(ACTIONS), local(EVALUATION)
    list_legal(game, rules, legal)
    if legal.count == 1 and game.phase != TURN:
        return nth_action(legal, 0)
    think(game, rules, seat.planner, seat.mind, legal, evaluation)
    if not is_paying(game):
        estimated.scores[game.seat] = evaluation.score / seat.mind.unit
    return chosen_action(evaluation, seat.mind.temperature, word)


@kernel
def estimated_outcome(
    game: State, rules: Rules, seat: Seat, insight: float, estimated: Estimated
) -> tuple[float, float]:
    """The mover's lead and its chance to win, by a logistic curve that sharpens as the trains run out."""
    nothing, evaluation = local(ACTIONS), local(EVALUATION)
    clear_record(nothing)
    think(game, rules, seat.planner, seat.mind, nothing, evaluation)
    estimated.scores[game.seat] = evaluation.score / seat.mind.unit
    lead = evaluation.margin / seat.mind.unit
    lead += insight * (lead_of(estimated.scores, game.players, game.seat) - lead)
    trains = min(rules.trains, game.trains[game.seat])
    doubt = LAST_DOUBT + FIRST_DOUBT * math.sqrt(trains / rules.trains)
    return lead * seat.mind.unit, 0.5 + 0.5 * math.tanh(lead / doubt)


@inline
def is_horizon(game: State, world: World, horizon: int) -> bool:
    """The searcher's first turn after so many, once every rival has had one. A final round is played out."""
    turns = game.turn - world.game.turn
    is_own_turn = game.seat == world.game.seat and game.phase == TURN
    return is_own_turn and turns >= max(horizon, game.players) and game.turns_left == NONE


@kernel
def try_candidate(world: World, rules: Rules, search: Search, nodes: Nodes, place: int) -> float:
    game, estimated = local(STATE), local(ESTIMATED)
    copy_record(game, world.game)
    for number in range(game.players):
        copy_record(search.seats[number].planner.plan, world.plans[number])
        copy_record(search.seats[number].mind.survey, world.surveys[number])
    search.rollouts += 1
    step(game, rules, search.candidates[place].action)
    while game.phase != OVER and not is_horizon(game, world, search.settings.horizon):
        word = derive(
            world.seed, FIRST_WORD + PHASE_COUNT * game.turn + game.phase
        )  # the same for every candidate
        step(game, rules, network_move(game, rules, search.seats[game.seat], word, estimated))
    if game.phase == OVER:
        margin, win = outcome(game, rules, world.game.seat)
    else:
        margin, win = estimated_outcome(
            game, rules, search.seats[game.seat], search.settings.insight, estimated
        )
    return note_outcome_of(search, place, margin, win)


begin_search, search_worlds = search_entries(begin, set_world, try_candidate)
