"""The evaluator of `champion`: the compiled network plays every seat for some turns, and estimates what comes of it."""

from ttr_sim._core.kernels import list_legal, nth_action, step
from ttr_sim._core.layout import ACTIONS, OVER, STATE, TURN, Rules, State
from ttr_sim._jit import clear_record, copy_record, inline, kernel, local
from ttr_sim._jit.bits import members
from ttr_sim.agents._beliefs.records import BeliefState
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._network.evaluation import best_option, evaluate_position
from ttr_sim.agents._network.records import EVALUATION
from ttr_sim.agents._network.survey import update_survey
from ttr_sim.agents._planner.plan import update_plan
from ttr_sim.agents._search.estimates import enter_candidate
from ttr_sim.agents._search.leaves import (
    ROLLOUT,
    Rollout,
    is_horizon,
    note_margin,
    rollout_outcome,
    start_rollout,
)
from ttr_sim.agents._search.records import Nodes, Search
from ttr_sim.agents._search.skeleton import World, note_outcome_of, search_entries
from ttr_sim.agents._seat import Seat, forget_game


@kernel
def begin(rules: Rules, belief: BeliefState, search: Search, nodes: Nodes) -> None:
    """Enter the legal actions with the highest `priors` as the candidates."""
    legal = local(ACTIONS)
    list_legal(belief.seen, rules, legal)
    search.count = 0
    for word in range(rules.action_words):
        for action in members(legal.words[word], word):
            enter_candidate(search, 0, action, search.priors[action], search.settings.prior_spread)


@kernel
def set_world(rules: Rules, belief: BeliefState, search: Search, seed: int, world: World) -> None:
    """Sample a world, and work out each seat's plan in it once for all the candidates."""
    game = world.game
    sample_world(rules, belief, seed, game, local(DRAWN_STYLES))
    mover = game.seat
    for number in range(game.players):
        seat = search.seats[number]
        forget_game(seat)
        game.seat = number
        update_plan(game, rules, number, seat.planner)
        update_survey(game, rules, seat.planner, seat.policy)
        copy_record(world.plans[number], seat.planner.plan)
        copy_record(world.surveys[number], seat.policy.survey)
    game.seat = mover


@inline
def is_forced(game: State, legal_count: int) -> bool:
    """Tell whether a rollout plays on without asking the network. At a turn it always asks, for the estimate."""
    return legal_count == 1 and game.phase != TURN


@kernel
def network_move(game: State, rules: Rules, seat: Seat, is_last: bool, rollout: Rollout) -> int:
    legal, evaluation = local(ACTIONS), local(EVALUATION)
    list_legal(game, rules, legal)
    if is_forced(game, legal.count):
        return nth_action(legal, 0)
    if is_last:
        clear_record(legal)  # only the estimate is wanted
    evaluate_position(game, rules, seat.planner, seat.policy, legal, evaluation)
    note_margin(game, evaluation.margin, rollout)
    return evaluation.actions[best_option(evaluation)]


@kernel
def enter_world(world: World, search: Search, game: State, rollout: Rollout) -> None:
    """Start a rollout in a copy of a world."""
    copy_record(game, world.game)
    for number in range(game.players):
        copy_record(search.seats[number].planner.plan, world.plans[number])
        copy_record(search.seats[number].policy.survey, world.surveys[number])
    start_rollout(game, rollout)


@kernel
def play_to_horizon(game: State, rules: Rules, search: Search, rollout: Rollout) -> None:
    while game.phase != OVER:
        is_last = is_horizon(game, rollout, search.settings.horizon)
        action = network_move(game, rules, search.seats[game.seat], is_last, rollout)
        if is_last:
            break
        step(game, rules, action)


@kernel
def try_candidate(world: World, rules: Rules, search: Search, nodes: Nodes, place: int) -> float:
    game, rollout = local(STATE), local(ROLLOUT)
    search.rollouts += 1
    enter_world(world, search, game, rollout)
    step(game, rules, search.candidates[place].action)
    play_to_horizon(game, rules, search, rollout)
    margin, win = rollout_outcome(game, rules, search, rollout)
    return note_outcome_of(search, place, margin, win)


begin_search, search_worlds = search_entries(begin, set_world, try_candidate)
