"""The few actions that are worth a search."""

from ttr_sim._core.chance import derive
from ttr_sim._core.jit import inline, kernel, shared
from ttr_sim._core.layout import ACTIONS, STATE, TURN, Rules, State
from ttr_sim._core.legal import list_legal
from ttr_sim._core.machine import WORD, copy_record, local, lowest, without_lowest
from ttr_sim._core.payments import claimable
from ttr_sim._core.routes import place_trains
from ttr_sim.agents._beliefs.records import PLANS, Belief
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._mcts.records import TRAIT_VALUES, TRAITS, Candidates, Search, Traits
from ttr_sim.agents._mcts.traits import OUTLOOK, find_traits, look_ahead
from ttr_sim.agents._planner.plan import make_plan
from ttr_sim.agents._planner.records import COST_UNIT, NETWORK, Planner

DAMAGE_WORLDS = 12
FIRST_DAMAGE_WORLD = 1 << 40  # among the children of the search's seed, clear of the rollouts' worlds
ALWAYS = 1e6  # added to the planner's own choice while ranking, so that it comes first


@inline
def plan_worth(planner: Planner, unit: float) -> float:
    """Losing a ticket costs its points twice over."""
    return 2 * unit * planner.plan.network.points - planner.plan.network.cost / COST_UNIT


@kernel
def add_damage(world: State, rules: Rules, rival: int, search: Search) -> None:
    """For each route that the mover could take from a rival's plan, what replanning would cost the rival."""
    planner, blocked, network = search.seats[rival].planner, local(STATE), local(NETWORK)
    make_plan(world, rules, rival, planner)
    copy_record(network, planner.plan.network)
    before = plan_worth(planner, search.settings.margin_unit)
    for word in range(rules.words):
        routes = claimable(world, rules, world.seat, word)
        while routes:
            route = word * WORD + lowest(routes)
            routes = without_lowest(routes)
            in_plan = 0
            for other in range(rules.words):
                in_plan |= rules.twins[route, other] & network.routes[other]
            if in_plan:
                copy_record(blocked, world)
                place_trains(blocked, rules, world.seat, route)
                make_plan(blocked, rules, rival, planner)
                loss = max(0.0, before - plan_worth(planner, search.settings.margin_unit))
                search.damage[route] += loss / (DAMAGE_WORLDS * (world.players - 1))


@kernel
def estimate_damage(rules: Rules, belief: Belief, search: Search) -> None:
    for route in range(rules.route_count):
        search.damage[route] = 0.0
    payable = 0
    for word in range(rules.words):
        payable |= claimable(belief.seen, rules, belief.seat, word)
    if belief.seen.phase != TURN or not payable or not search.settings.blocking:
        return
    world, styles = local(STATE), local(DRAWN_STYLES)
    for number in range(DAMAGE_WORLDS):
        sample_world(rules, belief, derive(search.seed, FIRST_DAMAGE_WORLD + number), world, styles)
        for rival in range(world.players):
            if rival != belief.seat and styles.of_seat[rival] == PLANS:
                add_damage(world, rules, rival, search)


@inline
def prior_of(search: Search, traits: Traits) -> float:
    total = 0.0
    for trait in range(len(TRAITS)):
        total += search.weights[trait] * traits.values[trait]
    return total


@inline
def rank_candidate(candidates: Candidates, width: int, action: int, prior: float) -> None:
    place = candidates.count
    candidates.count = min(width, place + 1)
    while place > 0 and candidates.priors[place - 1] < prior:
        if place < width:
            candidates.actions[place] = candidates.actions[place - 1]
            candidates.priors[place] = candidates.priors[place - 1]
        place -= 1
    if place < width:
        candidates.actions[place], candidates.priors[place] = action, prior


@shared
def propose(game: State, rules: Rules, search: Search, width: int, candidates: Candidates) -> None:
    """The planner's own move, then the likeliest others. It reads only what the mover can see."""
    outlook, actions, traits = local(OUTLOOK), local(ACTIONS), local(TRAIT_VALUES)
    look_ahead(game, rules, search.seats[game.seat].planner, outlook)
    list_legal(game, rules, actions)
    candidates.count = 0
    for place in range(actions.count):
        action = actions.items[place]
        find_traits(game, rules, search, outlook, action, traits)
        rank_candidate(
            candidates, width, action, prior_of(search, traits) + ALWAYS * (action == outlook.choice)
        )
    candidates.priors[0] += search.settings.loyalty - ALWAYS
