"""What each route would cost the rivals, were the searching seat to take it."""

from ttr_sim._core.kernels import derive, place_trains
from ttr_sim._core.layout import STATE, TURN, Rules, State
from ttr_sim._jit import copy_record, inline, kernel, local
from ttr_sim._jit.bits import members
from ttr_sim.agents._beliefs.records import PLANS, BeliefState
from ttr_sim.agents._beliefs.sampling import DRAWN_STYLES, sample_world
from ttr_sim.agents._planner.plan import make_plan
from ttr_sim.agents._planner.records import COST_UNIT, NETWORK, PlannerState
from ttr_sim.agents._search.records import Search

FIRST_DAMAGE_WORLD = 1 << 40  # among the children of the search's seed, clear of the rollouts' worlds


@inline
def plan_worth(planner: PlannerState, unit: float) -> float:
    """Value a plan. Losing a ticket costs its points twice over."""
    return 2 * unit * planner.plan.network.points - planner.plan.network.cost / COST_UNIT


@kernel
def add_damage(world: State, rules: Rules, rival: int, search: Search) -> None:
    """Add what replanning would cost a rival to each route that the mover could take from its plan."""
    settings, planner = search.settings, search.seats[rival].planner
    blocked, network = local(STATE), local(NETWORK)
    make_plan(world, rules, rival, planner)
    copy_record(network, planner.plan.network)
    before = plan_worth(planner, settings.margin_unit)
    for word in range(rules.words):
        for route in members(world.open[world.seat, word], word):
            in_plan = 0
            for other in range(rules.words):
                in_plan |= rules.twins[route, other] & network.routes[other]
            if in_plan and rules.length[route] <= world.trains[world.seat]:
                copy_record(blocked, world)
                place_trains(blocked, rules, world.seat, route)
                make_plan(blocked, rules, rival, planner)
                loss = max(0.0, before - plan_worth(planner, settings.margin_unit))
                search.damage[route] += loss / (settings.damage_worlds * (world.players - 1))


@kernel
def estimate_damage(rules: Rules, belief: BeliefState, search: Search) -> None:
    for route in range(rules.route_count):
        search.damage[route] = 0.0
    if belief.seen.phase != TURN:
        return
    world, styles = local(STATE), local(DRAWN_STYLES)
    for number in range(search.settings.damage_worlds):
        sample_world(rules, belief, derive(search.seed, FIRST_DAMAGE_WORLD + number), world, styles)
        for rival in range(world.players):
            if rival != belief.seat and styles.of_seat[rival] == PLANS:
                add_damage(world, rules, rival, search)
