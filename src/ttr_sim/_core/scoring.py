"""The score of a game, as if it ended now (rulings 13, 27, 28, 30 and 32)."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._constants import MAX_CITIES, MAX_STATIONS
from ttr_sim._core.jit import inline, kernel, record_of, shared
from ttr_sim._core.layout import (
    FEWEST_STATIONS,
    HOLDS_PATH_BONUS,
    LONGER_PATH,
    MOST_TICKETS,
    Rules,
    Score,
    State,
    layout,
)
from ttr_sim._core.machine import WORD, clear_record, local, lowest, without_lowest
from ttr_sim._core.routes import far_end, rivals_routes
from ttr_sim._core.tickets import is_race
from ttr_sim._core.trail import longest_path

# For each station, the parts of the seat's network that it could reach; the first is its own part.
BORROWING = layout(
    ("reaches", "i1", (MAX_STATIONS, MAX_CITIES)),
    ("reach_count", "i2", MAX_STATIONS),
    ("chosen", "i2", MAX_STATIONS),
    ("merged", "i1", MAX_CITIES),
)
Borrowing: TypeAlias = Annotated[Any, record_of(BORROWING)]
COUNT_LIMIT, PATH_LIMIT = 256, 4096  # above any count of tickets or stations, and any path


@kernel
def list_reaches(game: State, rules: Rules, seat: int, station: int, borrowing: Borrowing) -> None:
    city = game.stations[seat, station]
    reaches, count = borrowing.reaches[station], 1
    reaches[0] = game.network[seat, city]
    for word in range(rules.words):
        routes = rivals_routes(game, seat, word) & rules.touching[city, word]
        while routes:
            label = game.network[seat, far_end(rules, word * WORD + lowest(routes), city)]
            routes = without_lowest(routes)
            new = True
            for place in range(count):
                new &= reaches[place] != label
            if new:
                reaches[count] = label
                count += 1
    borrowing.reach_count[station], borrowing.chosen[station] = count, 0


@inline
def tally_tickets(game: State, rules: Rules, seat: int, borrowing: Borrowing) -> tuple[int, int]:
    """Net points and tickets done, with the chosen routes borrowed."""
    merged = borrowing.merged
    for city in range(MAX_CITIES):
        merged[city] = city
    for station in range(game.station_count[seat]):
        kept = merged[borrowing.reaches[station, 0]]
        lent = merged[borrowing.reaches[station, borrowing.chosen[station]]]
        for city in range(MAX_CITIES):
            merged[city] = kept if merged[city] == lent else merged[city]
    points, done = 0, 0
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        a, b = game.network[seat, rules.ticket_a[ticket]], game.network[seat, rules.ticket_b[ticket]]
        joined = int(merged[a] == merged[b])
        points += (2 * joined - 1) * rules.ticket_points[ticket]
        done += joined
    return points, done


@inline
def next_borrowing(borrowing: Borrowing, stations: int) -> bool:
    for station in range(stations):
        borrowing.chosen[station] += 1
        if borrowing.chosen[station] < borrowing.reach_count[station]:
            return True
        borrowing.chosen[station] = 0
    return False


@kernel
def score_tickets(game: State, rules: Rules, seat: int) -> tuple[int, int]:
    """Net ticket points and tickets done, under the best joint choice of borrowed routes."""
    if is_race(rules):
        return game.done_count[seat], game.done_count[seat]
    borrowing = local(BORROWING)
    for station in range(game.station_count[seat]):
        list_reaches(game, rules, seat, station, borrowing)
    best_points, best_done = tally_tickets(game, rules, seat, borrowing)
    while next_borrowing(borrowing, game.station_count[seat]):
        points, done = tally_tickets(game, rules, seat, borrowing)
        if points > best_points or (points == best_points and done > best_done):
            best_points, best_done = points, done
    return best_points, best_done


@inline
def tie_break(game: State, score: Score, seat: int, kind: int, longest: int) -> int:
    if kind == MOST_TICKETS:
        return score.tickets_done[seat]
    if kind == FEWEST_STATIONS:
        return MAX_STATIONS - game.station_count[seat]
    if kind == HOLDS_PATH_BONUS:
        return score.longest_path[seat] == longest
    return score.longest_path[seat] if kind == LONGER_PATH else 0


@inline
def find_winners(game: State, rules: Rules, score: Score, longest: int) -> int:
    winners, best = 0, 0
    for seat in range(game.players):
        rank = score.scores[seat]
        for kind in rules.tie_breaks:
            rank *= PATH_LIMIT if kind == LONGER_PATH else COUNT_LIMIT
            rank += tie_break(game, score, seat, kind, longest)
        if seat == 0 or rank > best:
            winners, best = 0, rank
        winners |= int(rank == best) << seat
    return winners


@shared
def score_game(game: State, rules: Rules, score: Score) -> None:
    clear_record(score)
    longest, most_done = 0, 0
    for seat in range(game.players):
        score.route_points[seat] = game.route_points[seat]
        score.ticket_points[seat], score.tickets_done[seat] = score_tickets(game, rules, seat)
        score.longest_path[seat] = longest_path(game, rules, seat)
        longest, most_done = max(longest, score.longest_path[seat]), max(most_done, score.tickets_done[seat])
    for seat in range(game.players):
        bonus = (rules.stations - game.station_count[seat]) * rules.station_points
        bonus += rules.longest_path_bonus * (score.longest_path[seat] == longest)
        bonus += rules.globetrotter_bonus * (score.tickets_done[seat] == most_done)
        score.bonus_points[seat] = 0 if is_race(rules) else bonus
        score.scores[seat] = score.route_points[seat] + score.ticket_points[seat] + score.bonus_points[seat]
    score.winners = find_winners(game, rules, score, longest)
    score.ended_by, score.turns = game.ended_by, game.turn
