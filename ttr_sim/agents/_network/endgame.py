"""The inputs about the end: the longest path on both sides, who can end the game when, and who would then win.

Each divisor is a usual size of its number.
"""

from ttr_sim._core.kernels import (
    LONGEST_PATH,
    cards_missing,
    is_open,
    is_race,
    joined,
    points_reached,
    within_reach,
)
from ttr_sim._core.layout import COLOR_COUNT, GRAY, LOCOMOTIVE, NONE, Rules, State
from ttr_sim._jit import inline, kernel
from ttr_sim._jit.bits import holds, members
from ttr_sim.agents._network.cuts import CERTAIN, measure_cut
from ttr_sim.agents._network.inputs import Option, Situation
from ttr_sim.agents._network.records import NetworkState, Survey
from ttr_sim.agents._planner.plan import ticket_worth

CARDS_A_TURN = 2


@inline
def bounded(value: float, most: float) -> float:
    return max(-most, min(value, most))


@inline
def path_through(game: State, rules: Rules, survey: Survey, seat: int, route: int) -> int:
    """Return about the longest path that a seat would have by way of a route.

    Where that closes a loop, it may be more.
    """
    a, b, reach = rules.route_a[route], rules.route_b[route], survey.paths_from[seat]
    beyond = max(reach[a], reach[b]) if joined(game, seat, a, b) else reach[a] + reach[b]
    return beyond + rules.length[route]


@kernel
def path_after_two(game: State, rules: Rules, survey: Survey, route: int) -> int:
    """Return the mover's longest path by way of a route and one more that leads on from it."""
    seat, reach = game.seat, survey.paths_from[game.seat]
    trains, best = game.trains[seat] - rules.length[route], 0
    for start, city in (
        (rules.route_a[route], rules.route_b[route]),
        (rules.route_b[route], rules.route_a[route]),
    ):
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):
            onward, goal = rules.exit_route[exit], rules.exit_city[exit]
            if is_open(game, seat, onward) and goal != start and rules.length[onward] <= trains:
                beyond = reach[goal] * (not joined(game, seat, start, goal))
                best = max(best, reach[start] + rules.length[route] + rules.length[onward] + beyond)
    return best


@kernel
def survey_next_claims(game: State, rules: Rules, survey: Survey) -> None:
    """Find each seat's longest open route and the longest path that one claim gives it, and the best rival's."""
    contest = survey.contest
    for seat in range(game.players):
        contest.next_path[seat] = survey.path[seat]
        for word in range(rules.words):
            for route in members(within_reach(game, rules, seat, word), word):
                contest.next_path[seat] = max(
                    contest.next_path[seat], path_through(game, rules, survey, seat, route)
                )
                contest.longest[seat] = max(contest.longest[seat], rules.length[route])
                contest.most_use = max(contest.most_use, contest.use[route])
        if seat != game.seat:
            contest.rivals_path = max(contest.rivals_path, survey.path[seat])
            contest.rivals_next_path = max(contest.rivals_next_path, contest.next_path[seat])


@inline
def turns_to_end(game: State, rules: Rules, survey: Survey, seat: int) -> int:
    """Return the fewest turns in which a seat could start the final round."""
    trains = max(0, game.trains[seat] - rules.final_round_trains)
    longest = max(1, survey.contest.longest[seat])
    draws = (max(0, trains - game.hand_size[seat]) + CARDS_A_TURN - 1) // CARDS_A_TURN
    return draws + (trains + longest - 1) // longest


@kernel
def can_end_now(game: State, rules: Rules, survey: Survey) -> bool:
    seat = game.seat
    trains = game.trains[seat] - rules.final_round_trains
    if game.turns_left != NONE or is_race(rules) or trains > survey.contest.longest[seat]:
        return False
    for word in range(rules.words):
        for route in members(within_reach(game, rules, seat, word), word):
            if rules.length[route] >= trains and cards_missing(game, rules, seat, route) == 0:
                return True
    return False


@inline
def unfinished_points(game: State, rules: Rules) -> int:
    total = 0
    for place in range(game.ticket_count[game.seat]):
        ticket = game.tickets[game.seat, place]
        is_joined = points_reached(rules, game.network[game.seat], ticket) > 0
        total += ticket_worth(rules, rules.ticket_points[ticket]) * (not is_joined)
    return total


@inline
def standing_of(game: State, survey: Survey, seat: int) -> float:
    """Return what a seat would score for its routes and tickets if the game ended now, as far as the mover can tell."""
    contest = survey.contest
    tickets = contest.joined[seat] - contest.unfinished[seat] - contest.lost[seat]
    return game.route_points[seat] + game.done_count[seat] + survey.bonus[seat] + tickets


@kernel
def describe_endgame(game: State, rules: Rules, policy: NetworkState, now: Situation) -> None:
    seat, survey, contest, end = game.seat, policy.survey, policy.survey.contest, now.endgame
    leader, rivals_turns = (seat + 1) % game.players, 99
    for rival in range(game.players):
        if rival != seat:
            leader = rival if standing_of(game, survey, rival) > standing_of(game, survey, leader) else leader
            rivals_turns = min(rivals_turns, turns_to_end(game, rules, survey, rival))
    path_lead, unfinished = survey.path[seat] - contest.rivals_path, unfinished_points(game, rules)
    lead = game.route_points[seat] + survey.bonus[seat] + survey.secured - unfinished * (not is_race(rules))
    lead += rules.bonus_each[LONGEST_PATH] * bounded(path_lead, 1)
    own_turns = turns_to_end(game, rules, survey, seat)
    end.path_edge = bounded(path_lead / 2, 1)
    end.next_path_lead = bounded((contest.next_path[seat] - contest.rivals_path) / 6, 2)
    end.rivals_next_path_lead = bounded((contest.rivals_next_path - survey.path[seat]) / 6, 2)
    end.unfinished = 3 * unfinished / policy.unit
    end.lead_now = 2 * (lead - standing_of(game, survey, leader)) / policy.unit
    end.rival_joined = 3 * contest.joined[leader] / policy.unit
    end.rival_unfinished = 3 * contest.unfinished[leader] / policy.unit
    end.rival_lost = 3 * contest.lost[leader] / policy.unit
    end.rival_trains_needed = contest.trains_needed[leader] / 16
    end.most_use = contest.most_use / CERTAIN
    end.can_end = can_end_now(game, rules, survey)
    end.rival_can_end = rivals_turns == 1 and game.turns_left == NONE
    end.ends_soon = max(0, 6 - own_turns) / 3
    end.rival_ends_soon = max(0, 6 - rivals_turns) / 3
    end.ends_first = bounded((rivals_turns - own_turns) / 3, 2)


@inline
def seen_share_of_price(game: State, rules: Rules, route: int) -> float:
    """Return the largest share of a route's cards that any rival is known to hold."""
    most = 0
    for rival in range(game.players):
        for color in range(COLOR_COUNT):
            if rival != game.seat and rules.color[route] in (color, GRAY):
                most = max(most, game.known[rival, color] + game.known[rival, LOCOMOTIVE])
    return min(1.0, most / rules.length[route])


@inline
def rivals_path_through(game: State, rules: Rules, survey: Survey, route: int) -> int:
    best = 0
    for rival in range(game.players):
        if rival != game.seat and rules.length[route] <= game.trains[rival]:
            best = max(best, path_through(game, rules, survey, rival, route))
    return best


@inline
def contest_promise(game: State, rules: Rules, survey: Survey, route: int) -> float:
    """Return what a claim's place on the shortlist gains from the tickets that it cuts, and from the longest path."""
    contest = survey.contest
    gain = max(0, path_through(game, rules, survey, game.seat, route) - survey.path[game.seat])
    denied = max(0, rivals_path_through(game, rules, survey, route) - contest.rivals_path)
    paths = rules.has_bonus[LONGEST_PATH] * (min(gain, 8) + min(denied, 8)) / 2
    return 12 * min(contest.use[route], CERTAIN) / CERTAIN + paths


@kernel
def describe_contest(game: State, rules: Rules, policy: NetworkState, route: int, option: Option) -> None:
    """Add to a claim's features what it takes from the rivals, and what it does to the longest path."""
    seat, survey, contest = game.seat, policy.survey, policy.survey.contest
    measure_cut(game, rules, route, survey)
    cut = survey.cuts[route]
    option.rival_use = contest.use[route] / CERTAIN
    option.cut_points = 6 * cut.points / policy.unit
    option.cut_trains = cut.trains / 16
    option.cut_gap = cut.gap / 4
    option.exposed_points = 3 * cut.own_points / policy.unit
    option.exposed_trains = min(cut.own_trains, 16) / 4
    if contest.use[route] or holds(survey.planned, route):
        option.rival_could_pay = seen_share_of_price(game, rules, route)
    if not rules.has_bonus[LONGEST_PATH]:
        return
    path = max(survey.path[seat], path_through(game, rules, survey, seat, route))
    later, theirs = (
        max(path, path_after_two(game, rules, survey, route)),
        rivals_path_through(game, rules, survey, route),
    )
    option.path_added = min(path - survey.path[seat], 12) / 4
    option.path_added_later = min(later - survey.path[seat], 16) / 6
    option.takes_path = bounded(path - contest.rivals_path, 1) - bounded(
        survey.path[seat] - contest.rivals_path, 1
    )
    option.secures_path = bounded((path - contest.rivals_next_path) / 3, 1) * (path > survey.path[seat])
    option.path_denied = min(max(0, theirs - contest.rivals_path), 12) / 4
    option.denies_best_path = theirs == contest.rivals_next_path and theirs > contest.rivals_path
