"""The cheapest ways across a board for one seat, with routes that its stations may borrow."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import floyd_warshall

from ttr_sim.boards import Board
from ttr_sim.render._internal import Pieces

# In trains. Of equal ways, that is taken which borrows least, and then has the fewest routes.
LOAN, STEP = 1e-2, 1e-5


class Goal(NamedTuple):
    """To join any of some cities to any of some others, by their numbers."""

    starts: list[int]
    ends: list[int]


class ShortestPaths:
    """The pairs of cities that a seat has joined or still could."""

    def __init__(self, board: Board, pieces: Pieces, seat: int) -> None:
        numbers = {city: number for number, city in enumerate(board.cities)}
        self._ends = [(numbers[route.a], numbers[route.b]) for route in board.routes]
        self._costs = np.full((len(numbers), len(numbers)), np.inf)
        self._routes = np.full(self._costs.shape, -1)
        self._solved: dict[tuple[int, ...], tuple[np.ndarray, ...]] = {}
        for index, route in enumerate(board.routes):
            if pieces.owners.get(index, seat) == seat and index not in pieces.closed:
                self._link(self._costs, self._routes, index, route.length * (index not in pieces.owners))

    def _link(self, costs: np.ndarray, routes: np.ndarray, index: int, cost: float) -> None:
        a, b = self._ends[index]
        if cost + STEP < costs[a, b]:
            costs[a, b] = costs[b, a] = cost + STEP
            routes[a, b] = routes[b, a] = index

    def _solve(self, loans: tuple[int, ...]) -> tuple[np.ndarray, ...]:
        """By pair of cities: the cost of the cheapest way, its last city but one, and the direct route."""
        if loans not in self._solved:
            costs, routes = self._costs.copy(), self._routes.copy()
            for index in loans:
                self._link(costs, routes, index, LOAN)
            self._solved[loans] = (*floyd_warshall(costs, return_predecessors=True), routes)
        return self._solved[loans]

    def needs(self, goals: Sequence[Sequence[Goal]], options: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """The trains that each list of goals takes, as an array (choices, goals).

        A choice borrows one route of each list of `options`. They are in the order of `itertools.product`.
        """
        wanted = {city for each in goals for goal in each for city in goal.starts + goal.ends}
        cities = sorted(wanted.union(*(self._ends[index] for routes in options for index in routes)))
        place = {city: number for number, city in enumerate(cities)}
        tables = self._solve(())[0][np.ix_(cities, cities)][None]
        for routes in options:
            joined = [_joined(tables, *(place[city] for city in self._ends[index])) for index in routes]
            tables = np.stack(joined, axis=1).reshape(-1, len(cities), len(cities))

        def fewest(goal: Goal) -> np.ndarray:
            starts, ends = ([place[city] for city in side] for side in goal)
            return np.floor(tables[:, starts][:, :, ends].min(axis=(1, 2)))

        return [np.column_stack([fewest(goal) for goal in each]) for each in goals]

    def way(self, goal: Goal, loans: tuple[int, ...]) -> dict[str, Any]:
        """Its `ends`, its `routes`, whether it `borrows`, and the trains that it `needs`: None if cut off."""
        costs, previous, direct = self._solve(loans)
        cost, start, end = min((costs[a, b], a, b) for a in goal.starts for b in goal.ends)
        routes = []
        city = end
        while previous[start, city] >= 0:
            routes.append(int(direct[previous[start, city], city]))
            city = previous[start, city]
        needs = int(cost) if np.isfinite(cost) else None
        return {"ends": [start, end], "routes": routes, "needs": needs, "borrows": bool({*loans} & {*routes})}


def _joined(tables: np.ndarray, a: int, b: int) -> np.ndarray:
    """Tables of the distances between cities, once a and b are joined for nothing."""
    through = tables[:, :, a, None] + tables[:, None, b, :]
    return np.minimum(tables, np.minimum(through, through.swapaxes(1, 2)))
