"""A board's geometry, which every picture of it shares."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttr_sim.boards import Board
from ttr_sim.render._land import Terrain, is_town
from ttr_sim.render._names import Name, place_names, rails_of
from ttr_sim.render._places import links_of, place_cities
from ttr_sim.render._regions import Region, countries_of, districts_of
from ttr_sim.render._style import CITY_RADIUS, STAR_RADIUS
from ttr_sim.render._tracks import Track, lay_tracks

MARGIN = 30.0
NAME_MARGIN = 12.0
COUNTRY_MARGIN = 6.0
SMALLEST = np.array([800.0, 300.0])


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
    tracks = lay_tracks(board, cities, links)
    rails = rails_of(tracks)
    named = {number: city.name for number, city in enumerate(board.places) if city.country is None}
    radii = [
        STAR_RADIUS - 4 if city.attraction else CITY_RADIUS + 2 * bool(city.district) for city in board.places
    ]
    names = place_names(named, cities, radii, rails)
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
