"""An invented coastline: land lies round cities and overland routes, and sea under ferries."""

import numpy as np
from contourpy import contour_generator
from scipy import ndimage
from scipy.spatial import KDTree

from ttr_sim.boards import Board
from ttr_sim.render._tracks import Track

CELL = 7.0
BORDER = 16  # cells beyond the picture, so that every coast closes
WIDE_BORDER = 40  # for countries, which run on as far as a page of another shape shows
SHORE = 46.0  # how far land reaches from a route
STRAIT = 70.0  # how far sea reaches from a ferry
BAY = 55.0  # narrower inlets are filled
FRONTIER = 24.0  # between a border crossing and the board's own land
TOWN = 0.4  # degrees; a board that spans less is a map of one city


def is_town(board: Board) -> bool:
    """Tell whether it is a map of one city, which has streets in place of a sea. Flat units lie round 0."""
    spots = np.array([(city.lat, city.lon) for city in board.places if city.lat is not None])
    if len(spots) < 3 or any(route.locomotives for route in board.routes):
        return False
    return bool(0 < np.ptp(spots, axis=0).max() < TOWN and np.abs(spots).max() > 1)


class Terrain:
    """A grid over a picture with this frame (left, top, right, bottom). A field on it is positive inside.

    Attributes:
        home: The field of the board's own land, which border crossings lie outside.
        shore: How far a cell is from the sea under the ferries.
        rough: Noise, to make a field's outline look natural.
    """

    def __init__(
        self, board: Board, cities: np.ndarray, tracks: tuple[Track, ...], frame: np.ndarray
    ) -> None:
        border = CELL * (WIDE_BORDER if board.countries else BORDER)
        self._axes = [np.arange(frame[i] - border, frame[i + 2] + border, CELL) for i in (0, 1)]
        self.grid = np.stack(np.meshgrid(*self._axes), axis=-1)
        abroad = np.array([city.country is not None for city in board.places])
        crossings = {city.name for city in board.places if city.country is not None}
        overland = [cities[~abroad]]
        afloat: list[np.ndarray] = []
        for route, track in zip(board.routes, tracks, strict=True):
            if route.locomotives or crossings.isdisjoint(route[:2]):
                (afloat if route.locomotives else overland).append(track.spaces[:, :2])
        self.to_land = self.distance(*overland)
        self.shore = 0.6 * (self.distance(*afloat) - 0.9 * np.minimum(self.to_land, STRAIT))
        noise = np.random.default_rng(0).normal(size=self.to_land.shape)
        self.rough = 45 * ndimage.gaussian_filter(noise, 4) + 16 * ndimage.gaussian_filter(noise[::-1], 1.3)
        self.home = self._home(cities[~abroad], cities[abroad], is_town(board))

    def distance(self, *points: np.ndarray) -> np.ndarray:
        """Measure from each cell to the nearest of the points in some arrays."""
        return KDTree(np.concatenate([np.full((1, 2), 1e9), *points])).query(self.grid)[0]

    def _home(self, cities: np.ndarray, crossings: np.ndarray, town: bool) -> np.ndarray:
        if town and not len(crossings):
            return np.full_like(self.rough, 30)
        filled = ndimage.binary_fill_holes(self.to_land < SHORE + BAY)
        height = np.minimum(ndimage.distance_transform_edt(filled) * CELL - BAY, self.shore)
        height = np.minimum(height, self.distance(crossings) - 1.6 * FRONTIER)
        height = ndimage.gaussian_filter(np.clip(height, -30, 30), 2.2)
        height = np.maximum(height, 22 - self.distance(cities))
        return ndimage.gaussian_filter(height, 1) + self.rough

    def rings(self, field: np.ndarray) -> list[np.ndarray]:
        field = field.copy()
        field[[0, -1]] = field[:, [0, -1]] = -1
        xs, ys = self._axes
        rings = contour_generator(xs, ys, field, line_type="Separate").lines(0)
        return [np.asarray(ring) for ring in rings if len(ring) > 12]
