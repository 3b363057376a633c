"""The rules of a generated edition: drawn house rules, and trains that the board has room for."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ttr_sim._support.constants import COLORS
from ttr_sim.boards import Route

BASES = ("usa", "usa", "usa", "usa_mega", "europe", "nordic", "first_journey")
RACE = "first_journey"
CHANGE_CHANCE = 0.14  # for each rule, so most draws are near a printed edition
MOST_TRAINS = 60

ANY_GAME: dict[str, list[Any]] = {
    "face_up_cards": [0, 3, 4],
    "face_up_locomotive_ends_turn": [False, True],
    "locomotive_cards": [6, 10, 20],
    "opening_hand": [0, 2, 8],
    "locomotives_wild": [False, True],
    "doubles_from_players": [2, 3, 6],
    "tunnel_cards": [2, 4],
    "ferry_trade": [3],
}
GAME_FOR_POINTS: dict[str, list[Any]] = {
    "tickets_drawn": [2, 4, 5],
    "rejects_return": [False, True],
    "stations": [0, 1, 3],
    "route_points": [
        (1, 2, 3, 4, 5, 6, 7, 8, 9),
        (2, 4, 6, 8, 10, 12, 14, 16, 18),
        (1, 3, 6, 10, 15, 21, 28, 36, 45),
    ],
    "longest_path_bonus": [0, 10, 20],
    "globetrotter_bonus": [0, 10, 15, 25],
    "grand_tour_points": [(5, 10, 20, 30, 40), (8, 16, 24)],
    "attraction_points": [1, 2, 3],
    "district_points": [1, 2, 3],
    "final_round_trains": [0, 4],
}


def draw_house_rules(rng: np.random.Generator) -> tuple[str, dict[str, Any]]:
    """Draw a printed edition to start from, and some changes to its rules."""
    base = BASES[rng.integers(len(BASES))]
    choices = ANY_GAME if base == RACE else ANY_GAME | GAME_FOR_POINTS
    changes = {
        rule: values[rng.integers(len(values))]
        for rule, values in choices.items()
        if rng.random() < CHANGE_CHANCE
    }
    return base, changes | {"colors": COLORS[: 6 if rng.random() < 0.25 else 8]}


def suitable_trains(routes: Sequence[Route], players: int, doubles_from: int, share: float) -> int:
    """Return the most trains with which no table of up to `players` covers more than `share` of the spaces open to it.

    A game stalls when the routes that are left are too few or too long for anybody to use up their trains.
    """
    every_track = sum(route.length for route in routes)
    one_track = sum({(route.a, route.b): route.length for route in routes}.values())
    each = min(
        (every_track if seats >= doubles_from else one_track) / seats for seats in range(2, players + 1)
    )
    return min(int(share * each), MOST_TRAINS)
