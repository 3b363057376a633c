"""A board's geometry, which every picture of it shares."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttr_sim.boards import Board
from ttr_sim.render._land import Terrain, is_town
from ttr_sim.render._names import Name, place_names, rails_of
from ttr_sim.render._places import fitted_to, links_of, place_cities
from ttr_sim.render._regions import Region, countries_of, districts_of
from ttr_sim.render._style import CITY_RADIUS, NAME_SIZE, SPACE, STAR_RADIUS
from ttr_sim.render._tracks import SPACE_GAP, Track, lay_tracks

MARGIN = 30.0
NAME_MARGIN = 12.0
COUNTRY_MARGIN = 6.0
SMALLEST = np.array([800.0, 300.0])
PRINTED_NAME_SIZE = 10.0
PIECE_LENGTH = SPACE - SPACE_GAP
SQUEEZE = 1.5  # of the gap between two spaces, so much may be given up
FITTING_ROUNDS, SLACK, GROWTH = 4, 2.0, 1.02


class Layout(NamedTuple):
    """Cities and tracks are in the board's order. `frame` is left, top, right and bottom.

    `names` are by city's number. A border crossing has none: its country is named once.
    """

    cities: np.ndarray
    tracks: tuple[Track, ...]
    names: dict[int, Name]
    coast: list[np.ndarray]
    frame: np.ndarray
    countries: list[Region]
    districts: list[Region]
    town: bool


@lru_cache(maxsize=32)
def layout_of(board: Board) -> Layout:
    return _layout_of(
        Board(board.routes, places=board.places)
    )  # boards that differ only in tickets share one


@lru_cache(maxsize=16)
def _layout_of(board: Board) -> Layout:
    links = links_of(board)
    cities = place_cities(board, links)
    return _finished(board, cities, lay_tracks(board, cities, links), NAME_SIZE)


def table_layout(board: Board) -> Layout:
    """Lay a board out for real pieces: every space is `PIECE_LENGTH` long, so no route may be squeezed."""
    links = links_of(board)
    cities, needed = place_cities(board, links), links.wanted
    for _ in range(FITTING_ROUNDS):
        cities = fitted_to(needed, cities, links)
        tracks = lay_tracks(board, cities, links)
        lacking = np.array([max(_shortfall(tracks[index]) for index in twins) for twins in links.routes])
        needed = needed + lacking + SLACK * (lacking > 0)
    while any(map(_shortfall, tracks)):
        cities = cities * GROWTH
        tracks = lay_tracks(board, cities, links)
    for track in tracks:
        track.spaces[:, 3] = PIECE_LENGTH
    return _finished(board, cities, tracks, PRINTED_NAME_SIZE)


def _shortfall(track: Track) -> float:
    """Measure how much longer a track must be for a piece to fit each space."""
    return max(PIECE_LENGTH - SQUEEZE - track.spaces[:, 3].min(), 0) * len(track.spaces)


def _finished(board: Board, cities: np.ndarray, tracks: tuple[Track, ...], name_size: float) -> Layout:
    """Add the names, the frame and the land."""
    rails = rails_of(tracks)
    named = {number: city.name for number, city in enumerate(board.places) if city.country is None}
    radii = [
        STAR_RADIUS - 4 if city.attraction else CITY_RADIUS + 2 * bool(city.district) for city in board.places
    ]
    names = place_names(named, cities, radii, rails, name_size)
    lines = np.concatenate([cities, *(track.line for track in tracks)])
    corners = np.array([name.box for name in names.values()]).reshape(-1, 2)
    margin = MARGIN + COUNTRY_MARGIN * bool(board.countries)
    low = np.minimum(lines.min(axis=0) - margin, corners.min(axis=0, initial=np.inf) - NAME_MARGIN)
    high = np.maximum(lines.max(axis=0) + margin, corners.max(axis=0, initial=-np.inf) + NAME_MARGIN)
    spare = np.maximum(SMALLEST - (high - low), 0) / 2
    frame = np.concatenate([low - spare, high + spare]).round()
    terrain = Terrain(board, cities, tracks, frame)
    lettering = np.linspace(corners[::2], corners[1::2], 8).reshape(-1, 2)
    countries = countries_of(board, terrain, cities, frame, np.concatenate([cities, rails, lettering]))
    districts = districts_of(board, terrain, cities)
    return Layout(
        cities, tracks, names, terrain.rings(terrain.home), frame, countries, districts, is_town(board)
    )
