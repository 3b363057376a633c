"""Where a generated board's cities stand, and which of them are neighbours."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ttr_sim._support.constants import MAX_ROUTES

FAMILIES = ("scattered", "islands", "lattice")
MOST_LINKS = MAX_ROUTES * 7 // 8  # which leaves room for some double routes
CANDIDATES = 6  # for each city's place; more would space the cities more evenly
WIDEST_ANGLE = np.radians(125)  # opposite a wider one, a route would brush past the third city


class Map(NamedTuple):
    """A connected planar graph."""

    points: np.ndarray  # (cities, 2): north and east, in a flat unit
    islands: np.ndarray  # (cities,): the number of the land that each is on
    links: np.ndarray  # (links, 2): pairs of neighbours

    @property
    def spans(self) -> np.ndarray:
        """The distance across each link."""
        return _spans(self.points, self.links)


def draw_map(family: str, cities: int, rng: np.random.Generator) -> Map:
    """Place the cities as the family does, and link near ones."""
    islands = np.zeros(cities, int)
    if family == "lattice":
        columns = round(np.sqrt(1.5 * cities))
        points = np.column_stack(np.divmod(np.arange(cities), columns)) + rng.normal(0, 0.12, (cities, 2))
    elif family == "islands":
        islands = np.arange(cities) % min(int(rng.integers(3, 6)), cities // 4)
        points = _spread(_island_candidates(islands, rng))
    else:
        points = _spread(rng.random((cities, CANDIDATES, 2)) * [1, rng.uniform(1.1, 1.8)])
    return Map(points, islands, _links(points, family == "lattice", rng))


def _spans(points: np.ndarray, links: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[links[:, 0]] - points[links[:, 1]], axis=1)


def _spread(candidates: np.ndarray) -> np.ndarray:
    """Give each city that of its candidate places which is farthest from the cities before it."""
    points = candidates[:, 0].copy()
    for city in range(1, len(points)):
        gaps = np.linalg.norm(candidates[city, :, None] - points[:city], axis=2).min(axis=1)
        points[city] = candidates[city, gaps.argmax()]
    return points


def _island_candidates(islands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw candidate places in discs of radius 1, which lie in a ring and do not touch."""
    count = islands.max() + 1
    ring = rng.uniform(1.25, 1.45) / np.sin(np.pi / count)
    centres = ring * np.exp(2j * np.pi * (islands / count + rng.random()))
    shape = (len(islands), CANDIDATES)
    places = centres[:, None] + np.sqrt(rng.random(shape)) * np.exp(2j * np.pi * rng.random(shape))
    return np.stack([places.imag, 1.3 * places.real], axis=2)


def _links(points: np.ndarray, is_lattice: bool, rng: np.random.Generator) -> np.ndarray:
    """Choose the shorter edges of a triangulation, always with a spanning tree and two links for each city."""
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial import Delaunay, distance_matrix

    distances = distance_matrix(points, points)
    edges: set[tuple[int, int]] = set()
    brushing = set()
    for triangle in np.sort(Delaunay(points).simplices).tolist():
        edges.update(combinations(triangle, 2))
        (x, _), (y, _), (z, longest) = sorted((distances[edge], edge) for edge in combinations(triangle, 2))
        if x * x + y * y - z * z < 2 * x * y * np.cos(WIDEST_ANGLE):
            brushing.add(longest)
    noise = 0.1 if is_lattice else 0.4
    cost = {edge: distances[edge] * rng.lognormal(0, noise) for edge in sorted(edges - brushing)}
    ranked = sorted(cost, key=cost.__getitem__)
    links = {
        (min(edge), max(edge)) for edge in np.argwhere(minimum_spanning_tree(distances).toarray()).tolist()
    }
    for city in range(len(points)):
        links.update([edge for edge in ranked if city in edge][:2])
    wanted = min(round(len(points) * rng.uniform(1.7, 2.0 if is_lattice else 2.4)), MOST_LINKS)
    spare = [edge for edge in ranked if edge not in links]
    return np.array(sorted([*links, *spare[: max(0, wanted - len(links))]]))
