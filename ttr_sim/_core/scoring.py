"""The score of a game, as if it ended now (rulings 13, 32 and 52)."""

from ttr_sim._core.bonuses.longest_path import has_longest_path
from ttr_sim._core.bonuses.table import award_bonuses
from ttr_sim._core.layout import (
    FEWEST_STATIONS,
    HOLDS_PATH_BONUS,
    LONGER_PATH,
    MOST_TICKETS,
    Rules,
    Score,
    State,
)
from ttr_sim._core.stations import LOANS, borrow_best
from ttr_sim._core.tickets import is_race
from ttr_sim._core.trail import longest_path
from ttr_sim._jit import clear_record, inline, local, shared
from ttr_sim._jit.bits import count_bits
from ttr_sim._support.constants import MAX_SEATS, MAX_STATIONS

COUNT_LIMIT, PATH_LIMIT = 256, 4096  # above any count of tickets or stations, and any path


@inline
def score_tickets(game: State, rules: Rules, seat: int) -> tuple[int, int]:
    """Net ticket points, and tickets done."""
    if is_race(rules):
        return game.done_count[seat], game.done_count[seat]
    return borrow_best(game, rules, seat, local(LOANS))


@inline
def tie_break(game: State, rules: Rules, score: Score, seat: int, kind: int) -> int:
    if kind == MOST_TICKETS:
        return score.tickets_done[seat]
    if kind == FEWEST_STATIONS:
        return MAX_STATIONS - game.station_count[seat]
    if kind == HOLDS_PATH_BONUS:
        return has_longest_path(game, rules, score, seat)
    return score.longest_path[seat] if kind == LONGER_PATH else 0


@inline
def find_winners(game: State, rules: Rules, score: Score) -> int:
    winners, best = 0, 0
    for seat in range(game.players):
        rank = score.scores[seat]
        for kind in rules.tie_breaks:
            rank *= PATH_LIMIT if kind == LONGER_PATH else COUNT_LIMIT
            rank += tie_break(game, rules, score, seat, kind)
        if seat == 0 or rank > best:
            winners = 0
            best = rank
        winners |= int(rank == best) << seat
    return winners


@inline
def share_win(score: Score, winners: int) -> None:
    """`winners` has a bit for each seat."""
    for seat in range(MAX_SEATS):
        score.win[seat] = (winners >> seat & 1) / count_bits(winners)


@inline
def margin_of(score: Score, players: int, seat: int) -> int:
    """A seat's lead over its best rival."""
    best_rival = score.scores[1 if seat == 0 else 0]
    for rival in range(players):
        if rival != seat:
            best_rival = max(best_rival, score.scores[rival])
    return score.scores[seat] - best_rival


@shared
def score_game(game: State, rules: Rules, score: Score) -> None:
    clear_record(score)
    for seat in range(game.players):
        score.route_points[seat] = game.route_points[seat]
        score.ticket_points[seat], score.tickets_done[seat] = score_tickets(game, rules, seat)
        score.longest_path[seat], exact = longest_path(game, rules, seat)
        score.approximate |= not exact
    for seat in range(game.players):
        score.bonus_points[seat] = award_bonuses(game, rules, score, seat)
        score.scores[seat] = score.route_points[seat] + score.ticket_points[seat] + score.bonus_points[seat]
    share_win(score, find_winners(game, rules, score))
    score.ended_by, score.turns = game.ended_by, game.turn
