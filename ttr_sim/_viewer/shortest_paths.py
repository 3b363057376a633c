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
    """Distances in trains still to be placed, over a seat's own routes and those that are open."""

    def __init__(self, board: Board, pieces: Pieces, seat: int) -> None:
        numbers = {city: number for number, city in enumerate(board.cities)}
        self._ends = [(numbers[route.a], numbers[route.b]) for route in board.routes]
        self._costs = np.full((len(numbers), len(numbers)), np.inf)
        self._routes = np.full(self._costs.shape, -1)
        self._solved: dict[tuple[tuple[int, ...], ...], tuple[np.ndarray, ...]] = {}
        self._vacant = set(numbers.values()) - pieces.stations.keys()
        self._rivals = [index for index, owner in pieces.owners.items() if owner != seat]
        for index, route in enumerate(board.routes):
            if pieces.owners.get(index, seat) == seat and index not in pieces.closed:
                self._link(self._costs, self._routes, index, route.length * (index not in pieces.owners))

    def _link(self, costs: np.ndarray, routes: np.ndarray, index: int, cost: float) -> None:
        a, b = self._ends[index]
        if cost + STEP < costs[a, b]:
            costs[a, b] = costs[b, a] = cost + STEP
            routes[a, b] = routes[b, a] = index

    def _solve(self, loans: tuple[int, ...], built: tuple[int, ...] = ()) -> tuple[np.ndarray, ...]:
        """Tabulate, by pair of cities, the cheapest way's cost, its last city but one, and the direct route."""
        if (loans, built) not in self._solved:
            costs, routes = self._costs.copy(), self._routes.copy()
            for index in {*built} - {*loans}:
                self._link(costs, routes, index, 0)
            for index in loans:
                self._link(costs, routes, index, LOAN)
            self._solved[loans, built] = (*floyd_warshall(costs, return_predecessors=True), routes)
        return self._solved[loans, built]

    def needs(self, goals: Sequence[Sequence[Goal]], options: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """Count the trains that each list of goals takes, as an array (choices, goals).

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

    def way(self, goal: Goal, loans: tuple[int, ...], built: tuple[int, ...] = ()) -> dict[str, Any]:
        """Find the cheapest way, as if some more routes were `built` already.

        It has its `ends`, its `routes`, whether it `borrows`, and the trains that it `needs`: None if cut off.
        """
        costs, previous, direct = self._solve(loans, built)
        cost, start, end = min((costs[a, b], a, b) for a in goal.starts for b in goal.ends)
        routes = []
        city = end
        while previous[start, city] >= 0:
            routes.append(int(direct[previous[start, city], city]))
            city = previous[start, city]
        needs = int(cost) if np.isfinite(cost) else None
        return {"ends": [start, end], "routes": routes, "needs": needs, "borrows": bool({*loans} & {*routes})}

    def joint_way(self, goal: Goal, others: Sequence[Goal], loans: tuple[int, ...]) -> dict[str, Any]:
        """Find a way that also reaches some other goals. All must be open. A shared route counts once."""
        plans: list[dict[str, Any]] = []
        for order in ([goal, *others], [*others, goal]):
            built: tuple[int, ...] = ()
            needs = 0
            for each in order:
                way = self.way(each, loans, built)
                built = tuple(dict.fromkeys([*built, *way["routes"]]))
                needs += way["needs"]
            plans.append({"routes": list(built), "needs": needs})
        return self.way(goal, loans) | min(plans, key=lambda plan: plan["needs"])

    def new_loans(self, goal: Goal, loans: tuple[int, ...], stations: int, trains: int) -> tuple[int, ...]:
        """Find the fewest rivals' routes that unbuilt stations must lend to bring a goal within so many trains.

        The answer is empty if so many stations are not enough.
        """
        table = self._solve(loans)[0]
        steps = [
            (index, *ends)
            for index in self._rivals
            for ends in (self._ends[index], self._ends[index][::-1])
            if self._vacant.intersection(ends)
        ]
        if not steps:
            return ()
        routes, entries, exits = np.array(steps).T
        costs = table[goal.starts].min(axis=0)
        borrowed: list[tuple[int, ...]] = [()] * len(costs)  # on the cheapest way to each city
        for _ in range(stations):
            through = costs[entries, None] + table[exits]
            costs = through.min(axis=0)
            borrowed = [(*borrowed[entries[step]], int(routes[step])) for step in through.argmin(axis=0)]
            end = min(goal.ends, key=costs.__getitem__)
            sites = self._vacant.intersection(city for index in borrowed[end] for city in self._ends[index])
            if costs[end] < trains + 1 and len(sites) >= len(borrowed[end]):
                return borrowed[end]
        return ()


def _joined(tables: np.ndarray, a: int, b: int) -> np.ndarray:
    """Update tables of the distances between cities, once a and b are joined for nothing."""
    through = tables[:, :, a, None] + tables[:, None, b, :]
    return np.minimum(tables, np.minimum(through, through.swapaxes(1, 2)))
