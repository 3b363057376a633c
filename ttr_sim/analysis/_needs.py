"""What a board's tickets need of its routes, read off the graph."""

from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import floyd_warshall

from ttr_sim._editions import Edition
from ttr_sim.analysis._frames import Link
from ttr_sim.boards import Route

NEAR_LINKS = 3  # a new route joins cities that are at most so many links apart, unless they have coordinates
LONGEST_SPAN = 1.3  # times the longest route's, for a new route between cities that have coordinates
SCORED_MARKS = {"attraction": "attraction_points", "district": "district_points", "coast": "coast_to_coast"}


class Needs:
    """The tickets' shortest paths on an empty board, and what becomes of them without each link."""

    def __init__(self, edition: Edition) -> None:
        self._board, self._rules = edition.board, edition.rules
        self._number = {city: number for number, city in enumerate(self._board.cities)}
        self.lengths: dict[Link, int] = {}  # of each link's shortest track
        for route in sorted(self._board.routes, key=lambda route: route.length):
            self.lengths.setdefault(frozenset(route[:2]), route.length)
        self.longest = max(route.length for route in self._board.routes)
        ways = [self._board.ways(ticket) for ticket in self._board.tickets]
        self._starts, self._ends = np.array([self._numbers(way[:2]) for each in ways for way in each]).T
        self._first_ways = np.cumsum([0, *map(len, ways[:-1])])
        self._distances = self._distances_without(None)
        self._without = {link: self._distances_without(link) for link in self.lengths}

    def _numbers(self, cities: Link | tuple[str, str]) -> list[int]:
        return sorted(self._number[city] for city in cities)

    def _distances_without(self, blocked: Link | None, in_links: bool = False) -> np.ndarray:
        graph = np.zeros((len(self._number),) * 2)
        for link, length in self.lengths.items():
            if link != blocked:
                graph[tuple(self._numbers(link))] = length
        return floyd_warshall(graph, directed=False, unweighted=in_links)

    def _by_ticket(self, way_lengths: np.ndarray) -> np.ndarray:
        """Reduce the trains of each way to those of each ticket, which a player's own trains cap."""
        return np.minimum(np.minimum.reduceat(way_lengths, self._first_ways), self._rules["trains"])

    def _through(self, distances: np.ndarray, link: Link, length: int) -> np.ndarray:
        """Return the trains of each way if it must take a link that `distances` lacks."""
        a, b = self._numbers(link)
        starts, ends = distances[self._starts], distances[self._ends]
        return np.minimum(starts[:, a] + ends[:, b], starts[:, b] + ends[:, a]) + length

    def _trains_needed(self, distances: np.ndarray, added: Route | None = None) -> np.ndarray:
        direct = distances[self._starts, self._ends]
        if added:
            direct = np.minimum(direct, self._through(distances, frozenset(added[:2]), added.length))
        return self._by_ticket(direct)

    def distance(self, a: str, b: str) -> float:
        """Return the trains on the shortest path between two cities."""
        return float(self._distances[self._number[a], self._number[b]])

    def delays(self, link: Link) -> np.ndarray:
        """Return the extra trains that each ticket takes when a link is blocked."""
        return self._trains_needed(self._without[link]) - self._trains_needed(self._distances)

    def detour(self, link: Link) -> float:
        """Return the extra trains between a link's cities when it is blocked.

        It is infinite if there is no way round.
        """
        return float(self._without[link][tuple(self._numbers(link))] - self.lengths[link])

    def _leads_to_bonus(self, link: Link) -> bool:
        """Tell whether the rules score a mark of the link's remoter city, which is the one with fewer neighbours."""
        neighbours = {city: sum(city in other for other in self.lengths) for city in link}
        remote = [
            self._board.places[self._number[c]] for c in link if neighbours[c] == min(neighbours.values())
        ]
        return any(
            getattr(city, mark) and self._rules[rule]
            for city in remote
            for mark, rule in SCORED_MARKS.items()
        )

    @cached_property
    def unneeded(self) -> list[Link]:
        """The links that no ticket could take without going farther out of its way than the longest route."""
        direct = self._distances[self._starts, self._ends]
        bearable = np.where(np.isfinite(direct), direct + self.longest, 0)
        return [
            link
            for link, length in self.lengths.items()
            if not self._leads_to_bonus(link)
            and (self._through(self._without[link], link, length) > bearable).all()
        ]

    def _possible_routes(self) -> list[Route]:
        """List the gray routes that could be drawn between cities that are not yet neighbours.

        With coordinates, a route crosses no other and is as long as its span suggests.
        """
        board = self._board
        inland = [city.name for city in board.places if city.country is None]
        pairs = [pair for pair in combinations(inland, 2) if frozenset(pair) not in self.lengths]
        is_placed = all(city.lat is not None and city.lon is not None for city in board.places)
        if is_placed and (routes := self._drawable(pairs)):
            return routes
        hops, usual = self._distances_without(None, in_links=True), np.median(list(self.lengths.values()))
        near = [pair for pair in pairs if hops[tuple(self._numbers(pair))] <= NEAR_LINKS]
        return [Route(a, b, int(min(self.distance(a, b), usual + 1, self.longest))) for a, b in near]

    def _drawable(self, pairs: list[tuple[str, str]]) -> list[Route]:
        lats, lons = np.array([(city.lat, city.lon) for city in self._board.places], float).T
        points = lons * np.cos(np.radians(np.clip(lats.mean(), -60, 60))) + 1j * lats
        starts, ends = points[np.array(list(map(self._numbers, self.lengths))).T]
        spans = np.abs(ends - starts)
        if not spans.all():
            return []
        scale = np.median(list(self.lengths.values()) / spans)
        routes = []
        for pair in pairs:
            a, b = points[self._numbers(pair)]
            is_crossed = (_side(a, b, starts) * _side(a, b, ends) < 0) & (
                _side(starts, ends, a) * _side(starts, ends, b) < 0
            )
            if not is_crossed.any() and abs(b - a) <= LONGEST_SPAN * max(spans.max(), self.longest / scale):
                routes.append(Route(*pair, int(np.clip(round(scale * abs(b - a)), 1, self.longest))))
        return routes

    def bypasses(self, link: Link) -> list[Route]:
        """Rank the new routes that would relieve a link, the best first.

        The best leaves the tickets least dependent on the link or on the new route, whichever is worse.
        """
        now = self._trains_needed(self._distances)
        costs = {}
        for route in self._possible_routes():
            with_both = self._trains_needed(self._distances, route)
            without_old = self._trains_needed(self._without[link], route)
            if without_old.sum() < (now + self.delays(link)).sum():
                # A short cut counts twice, since it also makes the tickets that take it overpriced.
                costs[route] = max((without_old - with_both).sum(), 2 * (now - with_both).sum())
        return sorted(costs, key=lambda route: (costs[route], route.length))


def _side(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Tell the side of a line that a point is on: positive for left. All are complex numbers."""
    return np.round((np.conj(end - start) * (point - start)).imag, 9)


@lru_cache(maxsize=8)
def needs_of(edition: Edition) -> Needs:
    """Work out an edition's `Needs`, once."""
    return Needs(edition)
