"""An invented coastline: land lies round cities and overland routes, and sea under ferries."""

import numpy as np
from contourpy import contour_generator
from scipy import ndimage
from scipy.spatial import KDTree

from ttr_sim.boards import Board
from ttr_sim.render._tracks import Track

CELL = 7.0
BORDER = 16  # cells beyond the picture, so that every coast closes
SHORE = 46.0  # how far land reaches from a route
STRAIT = 70.0  # how far sea reaches from a ferry
BAY = 55.0  # narrower inlets are filled


def coastline(
    board: Board, cities: np.ndarray, tracks: tuple[Track, ...], frame: np.ndarray
) -> list[np.ndarray]:
    """The rings round all land, for a picture with this frame (left, top, right, bottom)."""
    xs, ys = (np.arange(frame[i] - BORDER * CELL, frame[i + 2] + BORDER * CELL, CELL) for i in (0, 1))
    grid = np.stack(np.meshgrid(xs, ys), axis=-1)
    overland, afloat = [cities], [np.full((1, 2), 1e9)]
    for route, track in zip(board.routes, tracks, strict=True):
        (afloat if route.locomotives else overland).append(track.spaces[:, :2])
    to_land, to_sea = (KDTree(np.concatenate(points)).query(grid)[0] for points in (overland, afloat))
    inland = ndimage.distance_transform_edt(ndimage.binary_fill_holes(to_land < SHORE + BAY)) * CELL - BAY
    height = np.minimum(inland, 0.6 * (to_sea - 0.9 * np.minimum(to_land, STRAIT)))
    height = ndimage.gaussian_filter(np.clip(height, -30, 30), 2.2)
    height = np.maximum(height, 22 - KDTree(cities).query(grid)[0])
    noise = np.random.default_rng(0).normal(size=height.shape)
    rough = 45 * ndimage.gaussian_filter(noise, 4) + 16 * ndimage.gaussian_filter(noise[::-1], 1.3)
    height = ndimage.gaussian_filter(height, 1) + rough
    height[[0, -1]] = height[:, [0, -1]] = -1
    rings = contour_generator(xs, ys, height, line_type="Separate").lines(0)
    return [np.asarray(ring) for ring in rings if len(ring) > 12]
