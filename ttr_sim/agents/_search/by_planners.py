"""The evaluator of `mcts`: a fitted prior, and planners that play each world to its end."""

from ttr_sim._core.kernels import step
from ttr_sim._core.layout import NONE, OVER, STATE, TURN, Rules, State
from ttr_sim._jit import copy_record, inline, kernel, local
from ttr_sim.agents._beliefs.records import HOARDS, PLANS, BeliefState
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._moves import greedy_move, hoarder_move
from ttr_sim.agents._planner.decide import planner_action
from ttr_sim.agents._planner.plan import update_plan
from ttr_sim.agents._search.candidates import propose
from ttr_sim.agents._search.damage import estimate_damage
from ttr_sim.agents._search.records import Nodes, Search
from ttr_sim.agents._search.skeleton import World, note_outcome_of, outcome, search_entries, value_of
from ttr_sim.agents._search.tree import PATH, PLANNERS_MOVE, Path, descend, new_node
from ttr_sim.agents._seat import GREEDY, HOARDER, PLANNING, Seat

LONGEST_ROLLOUT = 1000  # turns, whatever the turn limit


@kernel
def set_world(rules: Rules, belief: BeliefState, search: Search, seed: int, world: World) -> None:
    """Sample a world, and seat in it the bots that stand for each rival's style."""
    styles = local(DRAWN_STYLES)
    sample_world(rules, belief, seed, world.game, styles)
    for seat in range(world.game.players):
        style = styles.of_seat[seat]
        bot = search.seats[seat]
        bot.bot = PLANNING if style == PLANS else HOARDER if style == HOARDS else GREEDY
        bot.planner.plan.valid = False
        if style == PLANS:
            update_plan(world.game, rules, seat, bot.planner)
        copy_record(world.plans[seat], bot.planner.plan)


@inline
def rollout_move(game: State, rules: Rules, seat: Seat) -> int:
    if seat.bot == PLANNING:
        return planner_action(game, rules, seat.planner)
    return hoarder_move(game, rules, seat) if seat.bot == HOARDER else greedy_move(game, rules, seat)


@kernel
def roll_out(
    world: World, rules: Rules, search: Search, nodes: Nodes, path: Path, depth: int
) -> tuple[float, float]:
    """Play a path's moves, then the tree's down to a depth, then each seat's bot to the end."""
    game = local(STATE)
    seat = world.game.seat
    turns = 1
    copy_record(game, world.game)
    for player in range(game.players):
        copy_record(search.seats[player].planner.plan, world.plans[player])
    search.rollouts += 1
    step(game, rules, nodes[path.nodes[0]].action)
    while game.phase != OVER and game.turn < world.game.turn + LONGEST_ROLLOUT:
        action = rollout_move(game, rules, search.seats[game.seat])
        if turns <= path.length and game.seat == seat and game.phase == TURN:
            if turns == path.length and turns < depth:
                descend(game, rules, search, nodes, path, action)
            if turns < path.length and nodes[path.nodes[turns]].action != PLANNERS_MOVE:
                action = nodes[path.nodes[turns]].action
            turns += 1
        step(game, rules, action)
    return outcome(game, rules, seat)


@kernel
def try_candidate(world: World, rules: Rules, search: Search, nodes: Nodes, place: int) -> float:
    """Return a candidate's value in one world: how it came out, and what a better move later is expected to add."""
    path = local(PATH)
    path.nodes[0] = place
    path.length = 1
    path.promise = 0.0
    path.fork = NONE
    margin, win = roll_out(world, rules, search, nodes, path, search.settings.depth)
    if path.fork != NONE:  # a trial: play the same again, but leave the last claim to the planner
        claim = nodes[path.nodes[path.fork]]
        with_claim = value_of(search, margin, win)
        path.length, path.promise = path.fork, path.promise_at_fork
        margin, win = roll_out(world, rules, search, nodes, path, path.length)
        claim.trials += 1
        claim.gain += with_claim - value_of(search, margin, win)
    return note_outcome_of(search, place, margin, win) + path.promise


@kernel
def begin(rules: Rules, belief: BeliefState, search: Search, nodes: Nodes) -> None:
    estimate_damage(rules, belief, search)
    search.seats[belief.seat].planner.plan.valid = False
    propose(belief.seen, rules, search)
    for place in range(search.count):
        new_node(search, nodes, search.candidates[place].action, NONE)


begin_search, search_worlds = search_entries(begin, set_world, try_candidate)
