"""The search's entries: begin it, and play each living candidate through more sampled worlds."""

import math
from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import derive, margin_of, score_game, step
from ttr_sim._core.layout import NONE, OVER, SCORE, STATE, TURN, Rules, RulesArray, State
from ttr_sim._jit import copy_record, entry, inline, kernel, layout, local, record_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._beliefs.records import HOARDS, PLANS, Beliefs, BeliefState
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._moves import greedy_move, hoarder_move
from ttr_sim.agents._planner.decide import planner_action
from ttr_sim.agents._planner.plan import update_plan
from ttr_sim.agents._planner.records import PLAN
from ttr_sim.agents._search.candidates import propose
from ttr_sim.agents._search.damage import estimate_damage
from ttr_sim.agents._search.estimates import WORLD_VALUES, record_world, update_estimates
from ttr_sim.agents._search.records import MAX_WIDTH, Nodes, Search, Searches
from ttr_sim.agents._search.tree import PATH, PLANNERS_MOVE, Path, descend, new_node
from ttr_sim.agents._seat import GREEDY, HOARDER, PLANNING, Seat

LONGEST_ROLLOUT = 1000  # turns, whatever the turn limit
WORLD = layout(("game", STATE), ("plans", PLAN, MAX_SEATS))
World: TypeAlias = Annotated[Any, record_of(WORLD)]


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


@inline
def outcome(game: State, rules: Rules, seat: int) -> tuple[float, float]:
    """A seat's lead over its best rival, and its share of the win."""
    score = local(SCORE)
    score_game(game, rules, score)
    return float(margin_of(score, game.players, seat)), score.win[seat]


@inline
def value_of(search: Search, margin: float, win: float) -> float:
    """The margin, flattened where it is decisive, and a bonus to win."""
    settings = search.settings
    flattened = settings.saturation * math.tanh(margin * settings.margin_unit / settings.saturation)
    return flattened + settings.win_bonus * win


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
    """A candidate's value in one world: how it came out, and what a better move later is expected to add."""
    path = local(PATH)
    candidate = search.candidates[place]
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
    candidate.margin += margin
    candidate.margin_squared += margin**2
    candidate.win += win
    candidate.win_squared += win**2
    return value_of(search, margin, win) + path.promise


@kernel
def search_world(rules: Rules, belief: BeliefState, search: Search, nodes: Nodes) -> None:
    """Try each living candidate in the same world."""
    world = local(WORLD)
    values = local(WORLD_VALUES)
    played = 0
    for place in range(search.count):
        if search.candidates[place].alive:
            if played == 0 or not search.settings.shared_worlds:
                seed = derive(search.seed, search.worlds * MAX_WIDTH + played)
                set_world(rules, belief, search, seed, world)
            values.of_candidate[place] = try_candidate(world, rules, search, nodes, place)
            played += 1
    record_world(search, values)
    update_estimates(search)


@entry
def begin_search(rules: RulesArray, beliefs: Beliefs, searches: Searches, nodes: Nodes, seed: int) -> None:
    belief = beliefs[0]
    search = searches[0]
    search.seed = seed
    search.worlds = 0
    search.rollouts = 0
    search.node_count = 0
    search.noise_sum = search.noise_count = 0.0
    estimate_damage(rules[0], belief, search)
    search.seats[belief.seat].planner.plan.valid = False
    propose(belief.seen, rules[0], search)
    for place in range(search.count):
        candidate = search.candidates[place]
        copy_record(candidate.estimate, candidate.prior)
        new_node(search, nodes, candidate.action, NONE)


@entry
def search_worlds(
    rules: RulesArray, beliefs: Beliefs, searches: Searches, nodes: Nodes, worlds: int, budget: int
) -> bool:
    """Search so many more worlds. False once another could take the rollouts so far past a budget."""
    search = searches[0]
    living = 0
    for place in range(search.count):
        living += search.candidates[place].alive
    for _ in range(worlds):
        may_fork = search.settings.depth > 1 and search.worlds + 1 >= search.settings.widen_after
        if search.rollouts + living * (1 + may_fork) > budget:
            return False
        search_world(rules[0], beliefs[0], search, nodes)
    return True
