"""The legal actions that the network weighs. A large hand pays for dozens of routes, and most serve nothing."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import LONGEST_PATH, rivals_routes
from ttr_sim._core.layout import CLAIM, DISCARD, KEEP, PAY, STATION, Actions, Rules, State
from ttr_sim._jit import inline, layout, local, record_of, shared
from ttr_sim._jit.bits import count_bits, holds, members
from ttr_sim.agents._network.endgame import contest_promise
from ttr_sim.agents._network.inputs import MAX_OPTIONS
from ttr_sim.agents._network.records import Evaluation, NetworkState, Scratch, Survey
from ttr_sim.agents._planner.budget import action_harm, color_for
from ttr_sim.agents._planner.records import PlannerState

MOST_CLAIMS, MOST_STATIONS = 11, 3
FURTHER_CLAIMS = 3  # since version 3 of the network
SURE = 1e6  # the promise of the planner's move

SHORTLIST = layout(("promise", "f8", MAX_OPTIONS + 1), ("actions", "i8", MAX_OPTIONS + 1), ("count", "i8"))
Shortlist: TypeAlias = Annotated[Any, record_of(SHORTLIST)]


@inline
def put_forward(shortlist: Shortlist, most: int, action: int, promise: float) -> None:
    """Keep so many actions in order of promise, and the earlier of equals."""
    place = shortlist.count
    while place > 0 and shortlist.promise[place - 1] < promise:
        shortlist.promise[place] = shortlist.promise[place - 1]
        shortlist.actions[place] = shortlist.actions[place - 1]
        place -= 1
    shortlist.promise[place] = promise
    shortlist.actions[place] = action
    shortlist.count = min(most, shortlist.count + 1)


@inline
def path_gain(rules: Rules, survey: Survey, route: int) -> int:
    """Return about what a route adds to the longest path of the mover's planned network."""
    a, b = rules.route_a[route], rules.route_b[route]
    beyond = (
        survey.reach[a] + survey.reach[b]
        if survey.part[a] != survey.part[b]
        else max(survey.reach[a], survey.reach[b])
    )
    return max(0, beyond + rules.length[route] - survey.planned_path)


@inline
def claim_promise(
    game: State, rules: Rules, planner: PlannerState, policy: NetworkState, scratch: Scratch, route: int
) -> float:
    survey, budget = policy.survey, scratch.budget
    length = rules.length[route]
    short = max(0, length - max(0, budget.spare[color_for(rules, budget, route)]))
    promise = length + min(40 * rules.points[route] / policy.unit, 16.0) / 2 - short
    promise += 20 * holds(survey.planned, route) + 2 * scratch.saving[route] + 8 * holds(scratch.quick, route)
    promise += min(survey.danger[route], 24) / 3 + survey.gap[route] / 2
    promise += rules.has_bonus[LONGEST_PATH] * min(path_gain(rules, survey, route), 6)
    promise += 3 * (game.trains[game.seat] - length <= rules.final_round_trains)
    if policy.contests:
        promise += contest_promise(game, rules, survey, route)
    if planner.has_extras:
        promise += 3 * (survey.reach[rules.route_a[route]] > 0) + 3 * (survey.reach[rules.route_b[route]] > 0)
        promise += 2 * (rules.attraction[rules.route_a[route]] + rules.attraction[rules.route_b[route]])
    return promise


@inline
def station_promise(game: State, rules: Rules, planner: PlannerState, city: int) -> float:
    """Rate a station for the shortlist: above 0 where it could borrow a route that the plan has or touches."""
    network = planner.plan.network
    lendable, own, borrowed = 0, 0, 0
    for word in range(rules.words):
        lendable |= rivals_routes(game, game.seat, word) & rules.touching[city, word]
        own |= (game.owned[game.seat, word] | network.routes[word]) & rules.touching[city, word]
        borrowed |= network.borrowed[word] & rules.touching[city, word]
    return 2.0 * (borrowed != 0) + (lendable != 0 and own != 0 and network.lost_points > 0)


@inline
def keep_promise(scratch: Scratch, subset: int) -> float:
    """Rate a choice of tickets for the shortlist.

    It favours more tickets than the planner does, so that bolder choices are weighed too.
    """
    return scratch.keeps.of_subset[subset] + 4 * count_bits(subset)


@inline
def add_options(shortlist: Shortlist, evaluation: Evaluation) -> None:
    for place in range(shortlist.count):
        evaluation.actions[evaluation.count] = shortlist.actions[place]
        evaluation.count += 1


@shared
def shortlist_actions(
    game: State,
    rules: Rules,
    planner: PlannerState,
    policy: NetworkState,
    scratch: Scratch,
    legal: Actions,
    evaluation: Evaluation,
) -> None:
    claims, stations, others = local(SHORTLIST), local(SHORTLIST), local(SHORTLIST)
    claims.count = stations.count = others.count = evaluation.count = 0
    for word in range(rules.action_words):
        for action in members(legal.words[word], word):
            kind, subject = rules.action_kind[action], rules.action_subject[action]
            promise = SURE * (action == scratch.choice)
            if kind == CLAIM:
                promise += claim_promise(game, rules, planner, policy, scratch, subject)
                put_forward(claims, MOST_CLAIMS + FURTHER_CLAIMS * policy.contests, action, promise)
            elif kind == STATION:
                promise += station_promise(game, rules, planner, subject)
                if promise > 0:
                    put_forward(stations, MOST_STATIONS, action, promise)
            else:
                if kind == KEEP:
                    promise += keep_promise(scratch, subject)
                elif kind in (PAY, DISCARD):
                    promise -= action_harm(game, rules, planner, scratch.budget, action)
                put_forward(others, MAX_OPTIONS, action, promise)
    add_options(others, evaluation)  # on a turn these are at most six picks and the tickets
    add_options(claims, evaluation)
    add_options(stations, evaluation)
