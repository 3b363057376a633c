"""The slow inputs, which change only when a piece is placed or the mover's tickets do."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import (
    BONUS_COUNT,
    BONUSES,
    LEAVES,
    Leaves,
    derive,
    far_end,
    longest_path,
    own_bonuses,
    points_reached,
    strip_leaves,
    within_reach,
)
from ttr_sim._core.layout import COUNTS, KEEPING, KINDS, OPENING, ROUTE_WORDS, SCORE, STATE, Rules, State
from ttr_sim._jit import array_of, clear_record, inline, kernel, local, shared
from ttr_sim._jit.bits import bit_of, count_bits, members, word_of
from ttr_sim._paths import DISTANCES
from ttr_sim._support.constants import MAX_CITIES, MAX_ROUTES
from ttr_sim.agents._network.cuts import weigh_rivals_tickets
from ttr_sim.agents._network.endgame import survey_next_claims
from ttr_sim.agents._network.records import NetworkState, Survey
from ttr_sim.agents._network.rivals import survey_rival
from ttr_sim.agents._planner.claims import extends
from ttr_sim.agents._planner.extras import build_plan
from ttr_sim.agents._planner.plan import CITY_SET, signature
from ttr_sim.agents._planner.records import PlannerState

MOST_ROUTES_SEARCHED = (
    32  # in a larger network the longest path could take long, so its branches stand for it
)
ByCity: TypeAlias = Annotated[Any, array_of(np.int16, layout="A")]
_IS_OWN = np.array([bonus.own for bonus in BONUSES])
_IS_SECRET = np.array([bonus.secret for bonus in BONUSES])


@inline
def path_of(game: State, rules: Rules, seat: int, leaves: Leaves) -> int:
    """Return a seat's longest path. It leaves the network's branches in `leaves`."""
    longest, has_loop = strip_leaves(game, rules, seat, leaves)
    if has_loop and game.route_count[seat] <= MOST_ROUTES_SEARCHED:
        return longest_path(game, rules, seat)[0]
    return longest


@inline
def visible_bonuses(game: State, rules: Rules, seat: int) -> int:
    """Return those of a seat's own bonuses that the mover can tell."""
    score = local(SCORE)
    own_bonuses(game, rules, score, seat)
    total = 0
    for bonus in range(BONUS_COUNT):
        if _IS_OWN[bonus] and (seat == game.seat or not _IS_SECRET[bonus]):
            total += score.bonuses[bonus, seat]
    return total


@kernel
def measure_reach(game: State, rules: Rules, seat: int, reach: ByCity) -> int:
    """Find the longest path from each city of a seat's network, which on a loop is a guess, and return the longest."""
    leaves = local(LEAVES)
    longest = path_of(game, rules, seat, leaves)
    upward = reach  # at first, the longest path that does not begin in one of the city's branches
    for city in range(rules.city_count):
        upward[city] = max(0, longest - leaves.deepest[city]) * (leaves.degree[city] > 1)
    for place in range(leaves.queued - 1, -1, -1):
        leaf = leaves.queue[place]
        if leaves.degree[leaf] == 1:
            route = leaves.routes[leaf]
            stem = far_end(rules, route, leaf)
            is_deepest = leaves.deepest[leaf] + rules.length[route] == leaves.deepest[stem]
            other_branch = leaves.second[stem] if is_deepest else leaves.deepest[stem]
            upward[leaf] = rules.length[route] + max(upward[stem], other_branch)
    for city in range(rules.city_count):
        reach[city] = max(upward[city], leaves.deepest[city])
    return longest


@kernel
def measure_network(game: State, rules: Rules, seat: int, survey: Survey) -> None:
    survey.path[seat] = measure_reach(game, rules, seat, survey.paths_from[seat])
    labels = local(CITY_SET)
    clear_record(labels)
    for place in range(game.route_count[seat]):
        label = game.network[seat, rules.route_a[game.routes[seat, place]]]
        labels.words[word_of(label)] |= bit_of(label)
    survey.parts[seat] = count_bits(labels.words[0]) + count_bits(labels.words[1])
    survey.measured[seat] = game.route_count[seat]


@inline
def has_open_twin(game: State, rules: Rules, route: int) -> bool:
    """Tell whether a rival's claim of a route would leave the mover another between its cities."""
    twins = rules.copies[route] - game.copies_taken[route] - 1
    for word in range(rules.words):
        twins += count_bits(rules.twins[route, word] & game.open[game.seat, word])
    return twins > 1 and game.players >= rules.doubles_from_players


@inline
def rival_ends(rules: Rules, survey: Survey, route: int) -> int:
    return survey.rivals_reach[rules.route_a[route]] + survey.rivals_reach[rules.route_b[route]]


@kernel
def survey_plan(game: State, rules: Rules, planner: PlannerState, survey: Survey) -> None:
    """Measure the mover's planned network. Call it after `survey_rival`, whose result it reads."""
    built = local(STATE)
    network = planner.plan.network
    build_plan(game, rules, game.seat, network, built)
    survey.planned_path = measure_reach(built, rules, game.seat, survey.reach)
    for city in range(rules.city_count):
        survey.part[city] = built.network[game.seat, city]
    survey.planned_bonus = visible_bonuses(built, rules, game.seat) if planner.has_extras else 0
    survey.route_points = built.route_points[game.seat] - game.route_points[game.seat]
    survey.exposed = survey.contested = 0
    for word in range(ROUTE_WORDS):
        survey.planned[word] = 0
    for word in range(rules.words):
        for route in members(network.routes[word], word):
            survey.exposed += rules.detour[route] * (not has_open_twin(game, rules, route))
            survey.contested += rival_ends(rules, survey, route)
            for other in range(ROUTE_WORDS):
                survey.planned[other] |= rules.twins[route, other]


@kernel
def survey_open_routes(game: State, rules: Rules, planner: PlannerState, survey: Survey) -> None:
    for length in range(COUNTS):
        survey.open[length] = 0
    for kind in range(KINDS):
        survey.longest[kind] = survey.extending[kind] = 0
    for word in range(rules.words):
        for route in members(within_reach(game, rules, game.seat, word) & ~survey.planned[word], word):
            color, length = rules.color[route], rules.length[route]
            survey.open[length] += 1
            survey.longest[color] = max(survey.longest[color], length)
            survey.extending[color] = max(survey.extending[color], length * extends(planner, route))


@inline
def survey_tickets(game: State, rules: Rules, survey: Survey) -> None:
    seat = game.seat
    survey.secured = survey.joined = game.done_count[seat]
    for place in range(game.ticket_count[seat]):
        reached = points_reached(rules, game.network[seat], game.tickets[seat, place])
        survey.secured += reached
        survey.joined += reached > 0


@inline
def survey_key(game: State, rules: Rules) -> int:
    """Return a number above 0 that changes, within one game, whenever the survey would."""
    key = game.done_total << 2 | int(game.phase == KEEPING) << 1 | int(game.phase == OPENING)
    for seat in range(game.players):
        key += game.ticket_count[seat] << 32 | game.route_count[seat] << 16
    return derive(signature(game, rules, game.seat), key) | 1


@shared
def make_survey(game: State, rules: Rules, planner: PlannerState, policy: NetworkState) -> None:
    survey, distances = policy.survey, local(DISTANCES)
    clear_record(survey.contest)
    for city in range(MAX_CITIES):
        survey.rivals_reach[city] = 0
    for route in range(MAX_ROUTES):
        survey.danger[route] = survey.gap[route] = 0
    for seat in range(game.players):
        if not survey.key or survey.measured[seat] != game.route_count[seat]:
            measure_network(game, rules, seat, survey)
        survey.bonus[seat] = visible_bonuses(game, rules, seat) if planner.has_extras else 0
        survey.gap_trains[seat] = survey.to_go[seat] = survey.likely_points[seat] = 0
        if seat != game.seat and game.route_count[seat]:
            survey_rival(game, rules, seat, distances, survey)
            if policy.contests:
                weigh_rivals_tickets(game, rules, seat, distances, survey)
    if policy.contests:
        survey_next_claims(game, rules, survey)
    survey_plan(game, rules, planner, survey)
    survey_open_routes(game, rules, planner, survey)
    survey_tickets(game, rules, survey)


@inline
def update_survey(game: State, rules: Rules, planner: PlannerState, policy: NetworkState) -> None:
    """Survey the board again if it has changed. The mover's plan must be up to date."""
    key = survey_key(game, rules)
    if key != policy.survey.key:
        make_survey(game, rules, planner, policy)
        policy.survey.key = key
