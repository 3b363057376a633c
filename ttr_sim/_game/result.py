"""Scores, for one game and for a batch."""

from dataclasses import dataclass, field

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import ENDINGS, NONE, SCORE, SCORE_COLUMNS
from ttr_sim._editions import Edition, actions_of, bonuses_of, tables_of
from ttr_sim.boards import Route


@dataclass(frozen=True, kw_only=True)
class Result:
    """The score as if the game ended now. Each tuple but `winners` has one entry per seat.

    Attributes:
        scores: The sum of route, ticket and bonus points. In a race, the tickets done.
        ticket_points: Net of failed tickets.
        bonus_points: The sum of the `bonuses`.
        bonuses: The points from each end bonus that the rules have, by its name, such as "longest_path".
        longest_path: In trains.
        winners: The seats that win, after tie-breaks.
        ended_by: "trains", "tickets", "stalemate", "turn_limit", or None while the game goes on.
        approximate: A network was too tangled to search in full, so its `longest_path` is the best one found.
    """

    scores: tuple[int, ...]
    route_points: tuple[int, ...]
    ticket_points: tuple[int, ...]
    bonus_points: tuple[int, ...]
    tickets_done: tuple[int, ...]
    longest_path: tuple[int, ...]
    winners: tuple[int, ...]
    ended_by: str | None
    approximate: bool = False
    bonuses: dict[str, tuple[int, ...]] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Results:
    """`Result` for a batch: arrays of shape (games, players), `winners` as flags.

    `ended_by` and `approximate` are (games,).
    """

    scores: np.ndarray
    route_points: np.ndarray
    ticket_points: np.ndarray
    bonus_points: np.ndarray
    tickets_done: np.ndarray
    longest_path: np.ndarray
    winners: np.ndarray
    ended_by: np.ndarray
    approximate: np.ndarray
    bonuses: dict[str, np.ndarray]


def score(states: np.ndarray, edition: Edition) -> np.ndarray:
    """Return a `SCORE` record for each game."""
    scores = np.empty(len(states), SCORE)
    for start in range(0, len(states), calls.SLICE):
        part = slice(start, start + calls.SLICE)
        calls.score_games(states[part], tables_of(edition), scores[part])
    return scores


def to_result(record: np.void, edition: Edition, players: int) -> Result:
    return Result(
        **{name: tuple(record[name][:players].tolist()) for name in SCORE_COLUMNS},
        winners=tuple(seat for seat in range(players) if record["win"][seat]),
        ended_by=ENDINGS[record["ended_by"]],
        approximate=bool(record["approximate"]),
        bonuses={
            each.name: tuple(record["bonuses"][each.number, :players].tolist())
            for each in bonuses_of(edition)
        },
    )


def to_results(scores: np.ndarray, edition: Edition, players: int) -> Results:
    return Results(
        **{name: scores[name][:, :players].copy() for name in SCORE_COLUMNS},
        winners=scores["win"][:, :players] > 0,
        ended_by=np.array(ENDINGS, dtype=object)[scores["ended_by"]],
        approximate=scores["approximate"].copy(),
        bonuses={
            each.name: scores["bonuses"][:, each.number, :players].copy() for each in bonuses_of(edition)
        },
    )


def borrowed_routes(states: np.ndarray, edition: Edition, seat: int) -> list[Route]:
    """Return the rivals' routes that a seat's stations would borrow if the game ended now."""
    numbers = np.empty(states["station_count"][0, seat], np.int64)
    if len(numbers):
        calls.list_loans(states, tables_of(edition), seat, numbers)
    return [actions_of(edition).routes[number] for number in numbers if number != NONE]


def ticket_standings(states: np.ndarray, edition: Edition, seat: int) -> list[tuple[int, bool]]:
    """List what each of a seat's tickets would score if the game ended now, and whether two paths join it."""
    points = np.empty(states["ticket_count"][0, seat], np.int64)
    toured = np.empty(len(points), bool)
    calls.list_standings(states, tables_of(edition), seat, points, toured)
    return list(zip(points.tolist(), toured.tolist(), strict=True))


def margins_of(scores: np.ndarray) -> np.ndarray:
    """Return each seat's score less its best rival's; shape (games, seats)."""
    ranked = np.sort(scores, axis=1)
    return scores - np.where(scores == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
