"""Fills in the situation. It reads nothing that `hide` would blank. Each divisor is a usual size of its number."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import (
    STATIONS,
    bonus_for,
    count_face_up,
    is_race,
    supply,
    tickets_left,
    unseen_cards,
)
from ttr_sim._core.layout import (
    COLOR_COUNT,
    DISCARDING,
    KEEPING,
    KINDS,
    LOCOMOTIVE,
    NONE,
    OPENING,
    PAYING,
    SECOND_CARD,
    SURCHARGE,
    TURN,
    Rules,
    State,
)
from ttr_sim._jit import clear_record, copy_record, inline, kernel, layout, local, record_of, shared
from ttr_sim._jit.bits import holds
from ttr_sim._support.constants import MAX_CARDS, MAX_TRAINS
from ttr_sim.agents._network.endgame import describe_endgame
from ttr_sim.agents._network.inputs import Rival, Situation
from ttr_sim.agents._network.records import NetworkState, Scratch, Survey
from ttr_sim.agents._planner.claims import USUAL_LONGEST
from ttr_sim.agents._planner.plan import needed_network
from ttr_sim.agents._planner.records import COST_UNIT, PlannerState

LAST_TRAINS = 12
RANKS = layout(("items", "i8", KINDS), ("keys", "i8", KINDS))
Ranks: TypeAlias = Annotated[Any, record_of(RANKS)]


@inline
def enter_by_key(ranks: Ranks, count: int, item: int, key: int) -> None:
    """Add an item to so many that are in order of their keys, lowest first."""
    place = count
    while place > 0 and ranks.keys[place - 1] > key:
        ranks.items[place] = ranks.items[place - 1]
        ranks.keys[place] = ranks.keys[place - 1]
        place -= 1
    ranks.items[place] = item
    ranks.keys[place] = key


@inline
def half_turns_to_end(game: State, rules: Rules, seat: int) -> int:
    """Guess how soon a seat could start the final round: a half turn for each card, and a turn for four trains."""
    trains = max(0, game.trains[seat] - rules.final_round_trains)
    return max(0, trains - game.hand_size[seat]) + trains // 2


@inline
def rivals_time(game: State, rules: Rules) -> int:
    least = 2 * MAX_TRAINS
    for rival in range(game.players):
        if rival != game.seat:
            least = min(least, half_turns_to_end(game, rules, rival))
    return 0 if game.turns_left != NONE else least


@inline
def is_paying(game: State) -> bool:
    return game.phase in (PAYING, SURCHARGE, DISCARDING)


@inline
def tickets_in_sight(game: State, seat: int) -> int:
    """Find how many tickets a rival is known to have (ruling 9)."""
    return 0 if game.phase == OPENING else game.ticket_count[seat] + game.done_count[seat]


@inline
def points_in_sight(game: State, rules: Rules, survey: Survey, seat: int) -> int:
    stations = bonus_for(rules, STATIONS, rules.stations - game.station_count[seat])
    return game.route_points[seat] + game.done_count[seat] + survey.bonus[seat] + stations


@kernel
def describe_progress(game: State, rules: Rules, policy: NetworkState, now: Situation) -> None:
    progress, survey, phase = now.progress, policy.survey, game.phase
    copy_record(now.rules, policy.rules)
    now.rules.doubles_open = game.players >= rules.doubles_from_players
    now.rules.crowding *= game.players
    progress.opening = phase == OPENING
    progress.first_pick = phase == TURN
    progress.second_card = phase == SECOND_CARD
    progress.paying = is_paying(game)
    progress.keeping = phase == KEEPING
    progress.owed = game.owed / 2
    if game.route != NONE:
        progress.pending_length = rules.length[game.route] / 4
        progress.pending_planned = holds(survey.planned, game.route)
    progress.three_players = game.players == 3
    progress.four_players = game.players == 4
    progress.five_players = game.players == 5
    progress.final_round = game.turns_left != NONE
    progress.early = game.seat / game.players
    progress.unskilled = policy.unskilled
    progress.supply = supply(game) / 64
    progress.few_cards = max(0, 8 - supply(game)) / 4
    progress.tickets_left = min(tickets_left(game), 32) / 32
    progress.no_tickets = tickets_left(game) < rules.tickets_drawn
    progress.time = rivals_time(game, rules) / 32
    progress.last_rounds = max(0, 12 - rivals_time(game, rules)) / 6
    progress.open_1 = survey.open[1] / 8
    progress.open_2 = survey.open[2] / 24
    progress.open_3 = survey.open[3] / 16
    progress.open_4 = survey.open[4] / 12
    progress.open_5 = survey.open[5] / 8
    progress.open_6 = (survey.open[6] + survey.open[7] + survey.open[8] + survey.open[9]) / 8


@kernel
def describe_rival(game: State, rules: Rules, policy: NetworkState, seat: int, rival: Rival) -> None:
    survey = policy.survey
    rival.present = 1
    rival.moves_next = seat == (game.seat + 1) % game.players
    rival.trains = game.trains[seat] / 32
    rival.last_trains = max(0, LAST_TRAINS - game.trains[seat]) / 6
    rival.time = half_turns_to_end(game, rules, seat) / 32
    rival.hand = game.hand_size[seat] / 16
    rival.picky = game.face_up_picks[seat] / (game.face_up_picks[seat] + game.blind_picks[seat] + 4)
    rival.tickets = tickets_in_sight(game, seat) / 4
    rival.later_tickets = max(0, tickets_in_sight(game, seat) - game.opening_tickets[seat]) / 2
    lead = points_in_sight(game, rules, survey, seat) - points_in_sight(game, rules, survey, game.seat)
    rival.lead = 2 * lead / policy.unit
    rival.path = 2 * survey.path[seat] / rules.trains
    rival.parts = survey.parts[seat] / 3
    rival.gap = survey.gap_trains[seat] / 6
    rival.to_go = survey.to_go[seat] / 8
    rival.likely_points = 3 * survey.likely_points[seat] / policy.unit * (not is_race(rules))
    rival.stations = game.station_count[seat] / 2


@kernel
def describe_seats(game: State, rules: Rules, policy: NetworkState, now: Situation) -> None:
    seat, own, survey = game.seat, now.own, policy.survey
    ranks = local(RANKS)
    path, tickets, points, fewest = 0, 0, 0, MAX_TRAINS
    for after in range(game.players - 1):
        rival = (seat + 1 + after) % game.players
        enter_by_key(ranks, after, rival, half_turns_to_end(game, rules, rival))
        path = max(path, survey.path[rival])
        tickets = max(tickets, tickets_in_sight(game, rival))
        points = max(points, points_in_sight(game, rules, survey, rival))
        fewest = min(fewest, game.trains[rival])
    for rank in range(game.players - 1):
        describe_rival(game, rules, policy, ranks.items[rank], now.rivals[rank])
    now.progress.rival_trains = fewest / 32
    now.progress.rival_may_end = fewest <= rules.final_round_trains + USUAL_LONGEST
    own.trains = game.trains[seat] / 32
    own.trains_share = game.trains[seat] / rules.trains
    own.last_trains = max(0, LAST_TRAINS - game.trains[seat]) / 6
    own.hand = game.hand_size[seat] / 16
    own.paid_share = min(2.0, game.hand_size[seat] / (game.trains[seat] + 1))
    own.stations = game.station_count[seat] / 2
    own.tickets = game.ticket_count[seat] / 4
    own.joined_tickets = survey.joined / 4
    own.secured = survey.secured / policy.unit
    own.bonus = 2 * survey.bonus[seat] / policy.unit
    own.lead = 2 * (points_in_sight(game, rules, survey, seat) - points) / policy.unit
    own.path = 2 * survey.path[seat] / rules.trains
    own.path_lead = max(-2.0, min((survey.path[seat] - path) / 6, 2.0))
    own.planned_path = 2 * survey.planned_path / rules.trains
    own.planned_path_lead = max(-2.0, min((survey.planned_path - path) / 12, 2.0))
    own.ticket_lead = max(-2.0, min((game.ticket_count[seat] - tickets) / 2, 2.0))
    own.parts = survey.parts[seat] / 3
    own.to_target = is_race(rules) / max(1, rules.ticket_target - game.done_count[seat])
    own.coast_to_coast = game.coast_to_coast[seat]


@kernel
def describe_plan(
    game: State, rules: Rules, planner: PlannerState, policy: NetworkState, scratch: Scratch, now: Situation
) -> None:
    plans, network, budget, survey = now.plans, planner.plan.network, scratch.budget, policy.survey
    short = max(0, budget.missing - budget.spare[LOCOMOTIVE])
    half_turns = short + 2 * (budget.count + network.station_count)
    plans.done = network.trains == 0
    plans.routes = budget.count / 5
    plans.trains = network.trains / 16
    plans.route_points = survey.route_points / policy.unit
    plans.points = 2 * network.points / policy.unit
    plans.lost_points = 3 * network.lost_points / policy.unit
    plans.tickets = network.tickets / 3
    plans.stations = network.station_count
    plans.extra_trains = (network.trains - needed_network(planner).trains) / 8
    plans.bonus = 3 * survey.planned_bonus / policy.unit
    plans.missing = budget.missing / 8
    plans.colors_missing = budget.colors_missing / 3
    plans.short = short / 8
    plans.paid_for = short == 0
    plans.spare_trains = (game.trains[game.seat] - network.trains) / 16
    plans.overrun = max(0, half_turns - rivals_time(game, rules)) / 8
    plans.turns = half_turns / 16
    plans.turns_to_spare = max(0, min(rivals_time(game, rules) - half_turns, 32)) / 16
    plans.exposed = survey.exposed / 16
    plans.contested = survey.contested / 4
    if game.phase in (OPENING, KEEPING):
        subset = rules.action_subject[scratch.choice]
        plans.offer_points = 2 * scratch.keeps.points[subset] / policy.unit
        plans.offer_lost = 3 * scratch.keeps.lost_points[subset] / policy.unit
        plans.offer_trains = scratch.keeps.trains[subset] / 16
        plans.offer_cost = scratch.keeps.cost[subset] / (32 * COST_UNIT)


@inline
def describe_pile(game: State, rules: Rules, survey: Survey, kind: int, scratch: Scratch) -> None:
    """Describe a pile, but for what depends on the other colours. The locomotives' has the longest gray routes."""
    seat, pile, spare = game.seat, scratch.piles[kind], scratch.budget.spare[kind]
    clear_record(pile)
    pile.hand = game.hand[seat, kind] / 5
    pile.spare = max(0, spare) / 4
    pile.short = max(0, -spare) / 3
    pile.quick_short = max(0, scratch.quick_needs[kind] - game.hand[seat, kind]) / 3
    pile.face_up = count_face_up(game, kind) / 2
    pile.unseen = unseen_cards(game, rules, seat, kind) + game.discards[kind] / 2
    for rival in range(game.players):
        pile.rivals_hold += game.known[rival, kind] * (rival != seat) / 4
    pile.longest = survey.longest[kind] / 6
    pile.extending = survey.extending[kind] / 6
    pile.long_short = max(0, min(survey.longest[kind], game.trains[seat]) - max(0, spare)) / 4


@kernel
def describe_piles(game: State, rules: Rules, survey: Survey, scratch: Scratch, now: Situation) -> None:
    hand, budget = game.hand[game.seat], scratch.budget
    ranks = local(RANKS)
    unseen = 1.0
    for kind in range(KINDS):
        describe_pile(game, rules, survey, kind, scratch)
        unseen += scratch.piles[kind].unseen
    for place in range(budget.count):
        color = budget.colors[place]
        missing = rules.length[budget.routes[place]] - hand[color]
        if missing > 0:
            scratch.piles[color].nearly = max(scratch.piles[color].nearly, 1 / missing)
    for kind in range(KINDS):
        pile = scratch.piles[kind]
        pile.unseen *= 5 / unseen
        now.plans.useful_share += pile.unseen / 3 * (budget.spare[kind] < 0 or kind == LOCOMOTIVE)
    for color in range(COLOR_COUNT):
        enter_by_key(ranks, color, color, budget.spare[color] - MAX_CARDS * hand[color])
        now.plans.quick_short += scratch.piles[color].quick_short / 3
    for rank in range(COLOR_COUNT):
        copy_record(now.piles[rank], scratch.piles[ranks.items[rank]])
    copy_record(now.piles[LOCOMOTIVE], scratch.piles[LOCOMOTIVE])


@shared
def describe_situation(
    game: State, rules: Rules, planner: PlannerState, policy: NetworkState, scratch: Scratch, now: Situation
) -> None:
    """Fill in all but the quick plan's part. Call it after `make_quick_plan`, whose result it reads."""
    describe_progress(game, rules, policy, now)
    describe_seats(game, rules, policy, now)
    describe_plan(game, rules, planner, policy, scratch, now)
    describe_piles(game, rules, policy.survey, scratch, now)
    if policy.contests:
        describe_endgame(game, rules, policy, now)
