"""The search's entries: begin it, and play each living candidate through more sampled worlds."""

import math

from ttr_sim._constants import MAX_SEATS
from ttr_sim._core.chance import derive
from ttr_sim._core.jit import Ints, entry, inline, kernel
from ttr_sim._core.layout import (
    NONE,
    OVER,
    SCORE,
    STATE,
    TURN,
    Rules,
    RulesArray,
    State,
    layout,
)
from ttr_sim._core.machine import clear_record, copy_record, count_bits, local
from ttr_sim._core.scoring import score_game
from ttr_sim._core.step import step
from ttr_sim.agents._beliefs.records import HOARDS, PLANS, Belief, Beliefs
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._mcts.candidates import estimate_damage, propose
from ttr_sim.agents._mcts.records import MAX_WIDTH, Nodes, Search, Searches, TraitRows
from ttr_sim.agents._mcts.traits import OUTLOOK, find_traits, look_ahead
from ttr_sim.agents._mcts.tree import PATHS, Path, back_up, descend, new_node
from ttr_sim.agents._planner.plan import update_plan
from ttr_sim.agents._planner.records import PLAN
from ttr_sim.agents._play import decide
from ttr_sim.agents._seat import GREEDY, HOARDER, PLANNING

LONGEST_ROLLOUT = 1000  # turns, whatever the turn limit
PLANS_AT_START = layout(("of_seat", PLAN, MAX_SEATS))


@kernel
def play_to_end(game: State, rules: Rules, search: Search, nodes: Nodes, path: Path) -> None:
    """Play a candidate, then the tree's moves while it has any, then each seat's bot."""
    seat, last_turn = game.seat, game.turn + LONGEST_ROLLOUT
    action = nodes[path.nodes[0]].action
    while True:
        step(game, rules, action)
        if game.phase == OVER or game.turn >= last_turn:
            return
        action = NONE
        if path.growing and game.seat == seat and game.phase == TURN:
            action = descend(game, rules, search, nodes, path)
        if action == NONE:
            action = decide(game, rules, search.seats[game.seat])


@kernel
def tally_game(game: State, rules: Rules, seat: int, search: Search, candidate: int) -> float:
    """Record how a rollout ended. Its value is the margin, flattened where it is decisive, and a bonus to win."""
    score, settings, tally = local(SCORE), search.settings, search.tallies[candidate]
    score_game(game, rules, score)
    margin = math.inf
    for rival in range(game.players):
        if rival != seat:
            margin = min(margin, score.scores[seat] - score.scores[rival])
    win = (score.winners >> seat & 1) / count_bits(score.winners)
    value = settings.saturation * math.tanh(margin * settings.margin_unit / settings.saturation)
    value += settings.win_bonus * win
    tally.rollouts += 1
    tally.value += value
    tally.margin += margin
    tally.margin_squared += margin * margin
    tally.win += win
    tally.win_squared += win * win
    return value


@kernel
def set_world(rules: Rules, belief: Belief, search: Search, seed: int, world: State) -> None:
    """Sample a world, and seat in it the bots that stand for each rival's style."""
    styles = local(DRAWN_STYLES)
    sample_world(rules, belief, seed, world, styles)
    for seat in range(world.players):
        style, bot = styles.of_seat[seat], search.seats[seat]
        bot.bot = PLANNING if style == PLANS else HOARDER if style == HOARDS else GREEDY
        bot.planner.plan.valid = False
        if style == PLANS:
            update_plan(world, rules, seat, bot.planner)


@kernel
def search_world(rules: Rules, belief: Belief, search: Search, nodes: Nodes) -> None:
    """One rollout for each living candidate, all in the same world."""
    world, game, plans, paths = (
        local(STATE),
        local(STATE),
        local(PLANS_AT_START).of_seat,
        local(PATHS).of_candidate,
    )
    played, total = 0, 0.0
    for candidate in range(search.root.count):
        if not search.alive[candidate]:
            continue
        if played == 0 or not search.settings.shared_worlds:
            seed = derive(search.seed, search.worlds * MAX_WIDTH + played)
            set_world(rules, belief, search, seed, world)
            for seat in range(world.players):
                copy_record(plans[seat], search.seats[seat].planner.plan)
        copy_record(game, world)
        for seat in range(world.players):
            copy_record(search.seats[seat].planner.plan, plans[seat])
        path = paths[candidate]
        path.nodes[0], path.length, path.growing = candidate, 1, True
        play_to_end(game, rules, search, nodes, path)
        path.value = tally_game(game, rules, belief.seat, search, candidate)
        played, total = played + 1, total + path.value
    for candidate in range(search.root.count):
        if search.alive[candidate]:
            back_up(nodes, paths[candidate], total / played)
    search.worlds += 1


@inline
def look_afresh(search: Search, seat: int) -> None:
    search.seats[seat].planner.plan.valid = False


@entry
def begin_search(rules: RulesArray, beliefs: Beliefs, searches: Searches, nodes: Nodes, seed: int) -> None:
    belief, search = beliefs[0], searches[0]
    search.seed, search.worlds, search.node_count = seed, 0, 0
    estimate_damage(rules[0], belief, search)
    look_afresh(search, belief.seat)
    propose(belief.seen, rules[0], search, search.settings.width, search.root)
    for candidate in range(MAX_WIDTH):
        clear_record(search.tallies[candidate])
        search.alive[candidate] = candidate < search.root.count
        new_node(search, nodes, search.root.actions[candidate], NONE)


@entry
def search_worlds(rules: RulesArray, beliefs: Beliefs, searches: Searches, nodes: Nodes, worlds: int) -> None:
    for _ in range(worlds):
        search_world(rules[0], beliefs[0], searches[0], nodes)


@entry
def list_traits(
    rules: RulesArray, beliefs: Beliefs, searches: Searches, actions: Ints, traits: TraitRows
) -> None:
    """The traits of some actions at the root of a search that has begun, for fitting their weights."""
    game, search, outlook = beliefs[0].seen, searches[0], local(OUTLOOK)
    look_afresh(search, game.seat)
    look_ahead(game, rules[0], search.seats[game.seat].planner, outlook)
    for place in range(len(actions)):
        find_traits(game, rules[0], search, outlook, actions[place], traits[place])
