"""Longest paths and station choices on networks far denser than play produces."""

import random
from itertools import combinations, product

import pytest
from core.sketches import board, player, sketch
from oracle.networks import longest_path
from oracle.scoring import best_tickets

from ttr_sim.boards import Route, Ticket


def owner(routes, tickets=(), **more):
    return player("", [f"{r.a}-{r.b} {r.color}" for r in routes], [f"{t.a}-{t.b}" for t in tickets], **more)


def path_by_engine(routes):
    game = sketch("usa", owner(routes), board=board(routes), rules={"trains": 250})
    return game.result().longest_path[0]


def random_routes(rng, cities, count, longest):
    every_pair = list(combinations(cities, 2))
    return [Route(a, b, rng.randint(1, longest)) for a, b in rng.sample(every_pair, count)]


def grid(rows, columns):
    cells = list(product(range(rows), range(columns)))
    neighbours = [(p, q) for p, q in combinations(cells, 2) if abs(p[0] - q[0]) + abs(p[1] - q[1]) == 1]
    return [Route("G{}{}".format(*p), "G{}{}".format(*q), 1) for p, q in neighbours]


@pytest.mark.parametrize(("cities", "count"), [(5, 9), (6, 11), (8, 12), (10, 13), (14, 16), (20, 20)])
def test_longest_paths_agree_with_brute_force(cities, count):
    rng = random.Random(cities)
    for longest in (1, 2, 9) * 6:
        routes = random_routes(rng, [f"C{number}" for number in range(cities)], count, longest)
        assert path_by_engine(routes) == longest_path(tuple(routes)), routes


def test_a_small_grid_agrees_with_brute_force():
    assert path_by_engine(grid(3, 4)) == longest_path(tuple(grid(3, 4)))


def test_the_five_by_five_grid():
    # Twelve cities have three routes, three on each side, and a trail leaves only two such cities odd.
    # Dropping one route pairs two neighbours on a side, four times at most. The fifth pair is two routes
    # apart, round a corner. That drops 6 of the 40 routes, and the rest stays in one piece.
    routes = grid(5, 5)
    assert len(routes) == 40
    assert path_by_engine(routes) == 34


@pytest.mark.parametrize("stations", [1, 2, 3, 4, 5])
def test_station_choices_agree_with_brute_force(stations):
    rng = random.Random(stations)
    cities = [f"C{number}" for number in range(10)]
    helped = 0
    for _ in range(12):
        # Any 37 routes connect ten cities, so every ticket can be joined.
        routes = random_routes(rng, cities, 37, 2)
        mine, theirs = tuple(routes[:4]), routes[4:20]
        tickets = tuple(Ticket(a, b, points) for a, b, points, *_ in random_routes(rng, cities, 8, 4))
        built = rng.sample(cities, stations)
        seats = owner(mine, tickets, stations=built), owner(theirs[::2]), owner(theirs[1::2])
        result = sketch("europe", *seats, board=board(routes, tickets), rules={"stations": 5}).result()
        loans = tuple(tuple(r for r in theirs if city in (r.a, r.b)) for city in built)
        expected = best_tickets(mine, tickets, loans)
        assert (result.ticket_points[0], result.tickets_done[0]) == expected
        helped += expected > best_tickets(mine, tickets, ())
    assert helped >= 6
