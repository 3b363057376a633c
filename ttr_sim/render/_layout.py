"""A board's geometry, which every picture of it shares."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttr_sim.boards import Board
from ttr_sim.render._land import coastline
from ttr_sim.render._names import Name, place_names
from ttr_sim.render._places import links_of, place_cities
from ttr_sim.render._tracks import Track, lay_tracks

MARGIN = 30.0
NAME_MARGIN = 12.0
SMALLEST = np.array([800.0, 300.0])


class Layout(NamedTuple):
    """Cities, tracks and names are in the board's order. `frame` is left, top, right and bottom."""

    cities: np.ndarray
    tracks: tuple[Track, ...]
    names: tuple[Name, ...]
    coast: list[np.ndarray]
    frame: np.ndarray


@lru_cache(maxsize=16)
def layout_of(board: Board) -> Layout:
    links = links_of(board)
    cities = place_cities(board, links)
    tracks = lay_tracks(board, cities, links)
    names = place_names(board.cities, cities, tracks)
    lines = np.concatenate([cities, *(track.line for track in tracks)])
    corners = np.array([name.box for name in names]).reshape(-1, 2)
    low = np.minimum(lines.min(axis=0) - MARGIN, corners.min(axis=0) - NAME_MARGIN)
    high = np.maximum(lines.max(axis=0) + MARGIN, corners.max(axis=0) + NAME_MARGIN)
    spare = np.maximum(SMALLEST - (high - low), 0) / 2
    frame = np.concatenate([low - spare, high + spare]).round()
    return Layout(cities, tracks, names, coastline(board, cities, tracks, frame), frame)
