"""The routes, tickets and cities of a generated board."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ttr_sim._generated.maps import Map
from ttr_sim._support.constants import MAX_ROUTES, MAX_TICKETS
from ttr_sim.boards import City, Route, Ticket

DEGREES = 20  # from the southernmost city to the northernmost
SHORT_SHARE = 0.35  # of the links
LONG_SHARE = 0.15  # of the tickets; they are dealt apart only under the rule `long_tickets`
DISTRICTS = 5


def draw_lengths(chart: Map, longest: int, short: int, rng: np.random.Generator) -> np.ndarray:
    """Give each link a length near its span. Small boards have short routes, as the printed ones do.

    The shortest links are cut to `short`, so that players can spend their last trains.
    """
    mean = min(rng.uniform(2.0, 3.4), 1.2 + len(chart.points) / 14)
    exact = mean * chart.spans / chart.spans.mean() * rng.lognormal(0, 0.2, len(chart.links))
    caps = np.where(exact <= np.quantile(exact, SHORT_SHARE), short, longest)
    return np.clip(exact.round(), 1, caps).astype(int)


def draw_routes(
    chart: Map, names: Sequence[str], lengths: np.ndarray, colors: Sequence[str], rng: np.random.Generator
) -> list[Route]:
    """Lay one or two tracks along each link. Each colour gets about the same number of spaces."""
    count = len(lengths)
    gray_share, double_share = rng.uniform(0.1, 0.5), rng.uniform(0.15, 0.4)
    tunnel_share = rng.uniform(0.05, 0.3) * (rng.random() < 0.35)
    at_sea = np.not_equal(*chart.islands[chart.links].T)
    doubles = rng.permutation(count) < min(double_share * count, MAX_ROUTES - count)
    spaces = dict.fromkeys(rng.permutation(colors).tolist(), 0)
    routes = []
    for link in rng.permutation(count):
        a, b = sorted(names[city] for city in chart.links[link])
        length = int(lengths[link])
        locomotives = int(at_sea[link]) * (1 + (length > 4))
        tunnel = not locomotives and rng.random() < tunnel_share
        is_gray = locomotives or rng.random() < gray_share
        for color in sorted(spaces, key=spaces.__getitem__)[: 1 + doubles[link]]:
            spaces[color] += 0 if is_gray else length
            routes.append(Route(a, b, length, "gray" if is_gray else color, tunnel, locomotives))
    return sorted(routes)


def draw_tickets(
    chart: Map,
    names: Sequence[str],
    lengths: np.ndarray,
    trains: int,
    fewest: int,
    varied: bool,
    rng: np.random.Generator,
) -> list[Ticket]:
    """Draw a deck whose usual ticket takes about a quarter of a player's trains, and pays its distance.

    A `varied` deck may pay at another rate, and may have tickets with several destinations.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import shortest_path

    cities = len(names)
    graph = coo_array((lengths, tuple(chart.links.T.astype(np.int32))), (cities, cities)).tocsr()
    distances = shortest_path(graph, directed=False)
    rate = rng.choice([1.0, 1.0, 1.0, 0.8, 1.3, 1.6]) if varied else 1.0
    several_share = rng.uniform(0.15, 0.4) if varied and rng.random() < 0.12 else 0.0
    points = np.maximum(1, (rate * distances).round()).astype(int).tolist()

    pairs = np.column_stack(np.triu_indices(cities, 1))
    apart = distances[tuple(pairs.T)]
    usual = max(trains * rng.uniform(0.2, 0.32), 4)
    chances = np.exp(-2 * np.log(apart / usual) ** 2) + 1e-6
    chances[(graph.toarray()[tuple(pairs.T)] > 0) | (apart > 0.7 * trains)] *= 1e-6  # only for want of others
    count = min(max(fewest, round(cities * rng.uniform(1.0, 1.6))), len(pairs), MAX_TICKETS)
    chosen = rng.choice(len(pairs), count, replace=False, p=chances / chances.sum())

    tickets = []
    for rank, (a, b) in enumerate(pairs[chosen[np.argsort(-apart[chosen], kind="stable")]].tolist()):
        others = []
        if rng.random() < several_share:
            goals = rng.choice(np.setdiff1d(range(cities), (a, b)), 2, replace=False)
            others = [(names[goal], points[a][goal]) for goal in goals]
        is_long = varied and rank < LONG_SHARE * count
        tickets.append(Ticket(names[a], names[b], points[a][b], is_long, others=others))
    return sorted(tickets)


def draw_cities(
    chart: Map, names: Sequence[str], rules: Mapping[str, Any], rng: np.random.Generator
) -> list[City]:
    """Give the cities their coordinates, and the marks that the rules score."""
    places = (chart.points - chart.points.mean(axis=0)) * DEGREES / np.ptp(chart.points[:, 0])
    west, east = np.quantile(places[:, 1], [0.15, 0.85]) if rules["coast_to_coast"] else (-np.inf, np.inf)
    district_of = _districts(chart, rng) if rules["district_points"] else {}
    return sorted(
        City(
            names[city],
            lat,
            lon,
            "west" if lon < west else "east" if lon > east else None,
            attraction=rules["attraction_points"] > 0 and city % 3 == 0,
            district=district_of.get(city),
        )
        for city, (lat, lon) in enumerate(places.round(2).tolist())
    )


def _districts(chart: Map, rng: np.random.Generator) -> dict[int, int]:
    """Group a few cities with their neighbours, and return the district of each city that has one."""
    district_of: dict[int, int] = {}
    for number, centre in enumerate(rng.choice(len(chart.points), DISTRICTS, replace=False).tolist(), 1):
        near = dict.fromkeys([centre, *chart.links[(chart.links == centre).any(axis=1)].ravel().tolist()])
        members = [city for city in near if city not in district_of][: 2 + number // 2]
        if len(members) > 1:
            district_of |= dict.fromkeys(members, number)
    return district_of
