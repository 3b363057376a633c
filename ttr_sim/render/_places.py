"""Where cities go: at their coordinates, moved apart where they crowd, or by route lengths without any."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import minimize
from scipy.sparse.csgraph import shortest_path

from ttr_sim._editions import EDITIONS
from ttr_sim.boards import Board, load_board
from ttr_sim.boards._internal import fold
from ttr_sim.render._style import CITY_ROOM, SPACE

SMALLEST = (760.0, 470.0)  # a small board is stretched until it is this wide or this tall
LARGEST = 2600.0
CITY_GAP, ROOMY_GAP = 60.0, 76.0
ROUTE_GAP = 30.0  # between a city and a route that passes it
SHORTEST_SPACE = 0.6
TALL, WIDE, MOST_STRETCH = 1.3, 1.7, 3.5  # a board below the first shape is stretched towards the second
UNEVEN, EVENING = 0.14, 0.06
STARTS = 8
ANCHOR = 0.05
LOOSE_ANCHOR, TAUT = 0.01, 0.02  # on a table, where the length of a space is fixed
STRANGERS = 0.25  # the share of unknown cities with which a board still counts as a copy of a shipped one
NOWHERE = (None, None)


class Links(NamedTuple):
    """The pairs of cities that routes join, with the routes of each and the distance that suits them."""

    a: np.ndarray
    b: np.ndarray
    wanted: np.ndarray
    routes: list[list[int]]


def links_of(board: Board) -> Links:
    numbers = {city: number for number, city in enumerate(board.cities)}
    pairs: dict[tuple[int, ...], list[int]] = {}
    for index, route in enumerate(board.routes):
        pairs.setdefault(tuple(sorted((numbers[route.a], numbers[route.b]))), []).append(index)
    lengths = np.array([max(board.routes[index].length for index in twins) for twins in pairs.values()])
    a, b = np.array(list(pairs)).T
    return Links(a, b, lengths * SPACE + 2 * CITY_ROOM, list(pairs.values()))


def _spans(points: np.ndarray, links: Links) -> np.ndarray:
    return np.linalg.norm(points[links.a] - points[links.b], axis=1)


def _by_pair(count: int, links: Links, values: np.ndarray | float, default: float) -> np.ndarray:
    table = np.full((count, count), default)
    table[links.a, links.b] = table[links.b, links.a] = values
    return table


def relax(
    start: np.ndarray,
    links: Links,
    rest: np.ndarray,
    pull: np.ndarray,
    anchor: np.ndarray,
    clear: float = 1.0,
    gap: float = CITY_GAP,
) -> np.ndarray:
    """Settle cities under springs (`rest` and `pull`, by pair), ties to `start`, and the wish for room."""
    count = len(start)
    least = _by_pair(count, links, np.maximum(gap, SHORTEST_SPACE * links.wanted), gap)
    passing = (np.arange(count)[:, None] != links.a) & (np.arange(count)[:, None] != links.b)

    def energy(flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = flat.reshape(-1, 2)
        apart = points[:, None] - points
        distance = np.sqrt((apart**2).sum(axis=2) + 1e-9)
        squeeze = np.minimum(distance - least, 0)
        np.fill_diagonal(squeeze, 0)
        total = (pull * (distance - rest) ** 2 + squeeze**2).sum() / 2
        slope = 2 * (((pull * (distance - rest) + squeeze) / distance)[..., None] * apart).sum(axis=1)
        total += (anchor[:, None] * (points - start) ** 2).sum()
        slope += 2 * anchor[:, None] * (points - start)
        if clear:
            crowding, push = _crowding(points, links, passing)
            total, slope = total + clear * crowding, slope + clear * push
        return total, slope.ravel()

    nudge = np.random.default_rng(0).normal(0, 0.01, start.shape)  # parts cities that share a place
    found = minimize(energy, (start + nudge).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return found.x.reshape(-1, 2)


def _crowding(points: np.ndarray, links: Links, passing: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the cost of routes that run too near other cities, and its gradient."""
    along, offset = points[links.b] - points[links.a], points[:, None] - points[links.a]
    share = np.clip((offset * along).sum(axis=2) / ((along**2).sum(axis=1) + 1e-9), 0, 1)[..., None]
    away = offset - share * along
    distance = np.sqrt((away**2).sum(axis=2) + 1e-9)
    short = np.minimum(distance - ROUTE_GAP, 0) * passing
    push = 2 * (short / distance)[..., None] * away
    slope = push.sum(axis=1)
    np.subtract.at(slope, links.a, (push * (1 - share)).sum(axis=0))
    np.subtract.at(slope, links.b, (push * share).sum(axis=0))
    return (short**2).sum(), slope


def _cross(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Tell whether the segments ab and cd cross, for arrays of points that broadcast."""

    def side(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
        along, offset = end - start, point - start
        return along[..., 0] * offset[..., 1] - along[..., 1] * offset[..., 0]

    return (side(a, b, c) * side(a, b, d) < -1e-6) & (side(c, d, a) * side(c, d, b) < -1e-6)


def crossings(points: np.ndarray, links: Links) -> int:
    a, b = points[links.a], points[links.b]
    return int(_cross(a[:, None], b[:, None], a, b).sum()) // 2


def _untangled(points: np.ndarray, links: Links) -> np.ndarray:
    """Move each city in turn as little as takes its routes across the fewest others."""
    points = points.copy()
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = SPACE * np.column_stack([np.cos(angles), np.sin(angles)])
    steps = np.concatenate([np.zeros((1, 2)), *(ring * reach for reach in (0.5, 1, 1.5, 2, 3, 4))])
    for city in list(range(len(points))) * 2:
        own = (links.a == city) | (links.b == city)
        neighbours = (links.a + links.b - city)[own]
        others = (points[links.a[~own]], points[links.b[~own]])
        if _cross(points[city], points[neighbours, None], *others).any():
            spots = points[city] + steps
            crossed = _cross(spots[:, None, None], points[neighbours, None], *others)
            points[city] = spots[crossed.sum(axis=(1, 2)).argmin()]
    return points


def _by_lengths(count: int, links: Links) -> np.ndarray:
    """Choose the layout with the fewest crossings, of several that keep the distances along routes."""
    far = shortest_path(_by_pair(count, links, links.wanted, 0.0), directed=False)
    far[np.isinf(far)] = far[np.isfinite(far)].max() * 0.7 + CITY_GAP
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ far**2 @ centring / 2)
    guess = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]))
    pull = (SPACE / np.maximum(far, SPACE)) ** 2
    rng = np.random.default_rng(0)
    free = np.zeros(count)
    tries = []
    for attempt in range(STARTS):
        shaken = guess + rng.normal(0, attempt * SPACE, guess.shape)
        tries.append(relax(shaken, links, far, pull, free, clear=0))
    best = min((_untangled(points, links) for points in tries), key=lambda points: crossings(points, links))
    best = relax(best, links, far, _by_pair(count, links, 0.1, 0.0), free + ANCHOR)
    best = best - best.mean(axis=0)
    return best @ np.linalg.svd(best, full_matrices=False)[2].T  # the long side runs across


def _coordinates(board: Board) -> list[tuple[float | None, float | None]]:
    """Find the cities' coordinates.

    A board that has none, but mostly the cities of a shipped board, takes that board's.
    """
    if any(city.lat is not None for city in board.places):
        return [(city.lon, city.lat) for city in board.places]

    def borrowed(name: str) -> list[tuple[float | None, float | None]]:
        known = {fold(city.name): (city.lon, city.lat) for city in load_board(name).places}
        return [known.get(fold(city), NOWHERE) for city in board.cities]

    best = min(map(borrowed, reversed(EDITIONS)), key=lambda places: places.count(NOWHERE))
    return best if best.count(NOWHERE) <= STRANGERS * len(best) else [NOWHERE] * len(best)


def _projected(board: Board, links: Links) -> np.ndarray:
    """Return the given coordinates, NaN where there are none. Degrees are told from plain x and y by the routes."""
    points = np.array(_coordinates(board), float) * (1, -1)
    spans = _spans(points, links)
    known = spans > 0
    if known.sum() < 3 or np.nanmax(np.abs(points[:, 1])) > 85 or np.nanmax(np.abs(points[:, 0])) > 360:
        return points
    as_degrees = points * (np.cos(np.radians(np.nanmean(points[:, 1]))), 1)
    return min(points, as_degrees, key=lambda at: np.log((_spans(at, links) / links.wanted)[known]).std())


def _completed(given: np.ndarray, known: np.ndarray, links: Links) -> np.ndarray:
    """Add the cities that have no coordinates, by fitting a free layout over the others."""
    free = _by_lengths(len(given), links)
    if not known.any() or not np.ptp(given[known], axis=0).any():
        return free
    free, given = free - free[known].mean(axis=0), given - given[known].mean(axis=0)
    given = given * np.linalg.norm(free[known]) / np.linalg.norm(given[known])
    turn, _ = orthogonal_procrustes(free[known], given[known])
    return np.where(known[:, None], given, free @ turn)


def _widened(points: np.ndarray) -> np.ndarray:
    """Widen a layout. A tall board is stretched sideways, since screens are wide."""
    width, height = points.max(axis=0)
    if width >= TALL * height:
        return points
    return points * (min(WIDE * height / max(width, 1e-9), MOST_STRETCH), 1)


def _is_uneven(points: np.ndarray, links: Links) -> bool:
    """Tell whether the distances suit the routes so badly that the routes should pull on the cities."""
    return bool(np.log(np.maximum(_spans(points, links), 1) / links.wanted).std() > UNEVEN)


def place_cities(board: Board, links: Links) -> np.ndarray:
    """Return an (x, y) for each city, scaled so that a typical space has its usual length."""
    points = _projected(board, links)
    known = ~np.isnan(points[:, 0])
    if not known.all() or np.median(_spans(points, links)) == 0:
        points = _completed(points, known, links)
    points = _widened(points - points.min(axis=0))
    points = points / points.max()
    scale = 1 / max(float(np.median(_spans(points, links) / links.wanted)), 1 / LARGEST)
    points = points * max(scale, float((SMALLEST / np.maximum(points.max(axis=0), 1e-9)).min()))
    uneven = known.all() and _is_uneven(points, links)
    stretch = max(1, uneven * float(np.median(_spans(points, links) / links.wanted)))
    rest = _by_pair(len(points), links, stretch * links.wanted, 0.0)
    loose = (rest > 0) & ~(known & known[:, None]) & known.any()
    pull = np.where(loose, 0.2, EVENING * (rest > 0) * uneven)
    anchor = ANCHOR * (known | ~known.any())
    return relax(points, links, rest, pull, anchor, gap=ROOMY_GAP if uneven else CITY_GAP)


def fitted_to(needed: np.ndarray, start: np.ndarray, links: Links) -> np.ndarray:
    """Move cities from `start` until each link is about as long as it needs to be, and none is much shorter."""
    start = _untangled(start * np.median(needed / _spans(start, links)), links)
    rest = _by_pair(len(start), links, needed, 0.0)
    unyielding = links._replace(wanted=needed / SHORTEST_SPACE)
    return relax(start, unyielding, rest, TAUT * (rest > 0), np.full(len(start), LOOSE_ANCHOR))
