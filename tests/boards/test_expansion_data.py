"""The expansions' boards and decks against their published counts, and their tickets against their maps."""

from collections import Counter
from itertools import product

import networkx as nx
import pytest
from oracle.editions import COLORS
from oracle.names import ends
from oracle.scoring import cities_of

from ttr_sim.boards import load_board

USA = (36, 100, 22, 309, 0, 0, 0)
EUROPE = (47, 101, 11, 300, 18, 13, 17)
# Cities, routes, doubles, spaces, tunnels, ferries and their icons; regular and long tickets, and their points.
COUNTS = {
    "usa_1910": (USA, (35, 0, 391)),
    "usa_mega": (USA, (69, 0, 754)),
    "usa_big_cities": (USA, (35, 0, 389)),
    "europe_expanded": (EUROPE, (59, 6, 607)),
    "europe_mega": (EUROPE, (89, 12, 1087)),
    "europe_big_cities": (EUROPE, (45, 0, 502)),
    "india": ((39, 108, 28, 238, 0, 8, 12), (58, 0, 473)),
    "switzerland": ((34 + 17, 88, 12, 205, 42, 0, 0), (46, 0, 313)),
    "new_york": ((15, 41, 11, 84, 0, 0, 0), (18, 0, 92)),
    "london": ((17, 44, 9, 95, 0, 0, 0), (20, 0, 108)),
}
SPACES_BY_COLOR = {
    "india": (20, 20, 20, 20, 20, 20, 20, 20, 78),
    "switzerland": (18, 19, 18, 20, 19, 18, 18, 19, 56),
    "new_york": (11, 10, 0, 11, 11, 11, 0, 10, 20),
    "london": (0, 11, 11, 11, 11, 11, 0, 12, 28),
}
BIG_CITIES = {
    "usa": {"Chicago", "Dallas", "Houston", "Los Angeles", "Miami", "New York", "Seattle"},
    "europe": {"Angora", "Athína", "Berlin", "London", "Madrid", "Moskva", "Paris", "Roma", "Wien"},
}
# The tickets that are not worth their shortest path, as (value, path).
USA_ODDITIES = {("Las Vegas", "Miami"): (21, 20), ("Chicago", "Los Angeles"): (16, 15)}
EUROPE_ODDITIES = {
    ("Athína", "Edinburgh"): (21, 20),
    ("London", "Wien"): (10, 9),
    ("Angora", "Essen"): (16, 15),
    ("Angora", "London"): (20, 19),
    ("Berlin", "Paris"): (7, 6),
    ("Bucuresti", "Erzurum"): (7, 8),
    ("Paris", "Roma"): (10, 7),
    ("Smyrna", "Sochi"): (9, 8),
}
SWISS_ODDITIES = {
    ("Chur", "France"): (12, 13),
    ("Deutschland", "Italia"): (13, 11),
    ("France", "Italia"): (11, 10),
}


def graph(board):
    routes = nx.MultiGraph()
    routes.add_weighted_edges_from(route[:3] for route in board.routes)
    return routes


def deck(name):
    return set(load_board(name).tickets)


@pytest.mark.parametrize("name", COUNTS)
def test_counts(name):
    board = load_board(name)
    routes, tickets = board.routes, board.tickets
    doubles = len(routes) - len({frozenset(route[:2]) for route in routes})
    spaces, tunnels = sum(route.length for route in routes), sum(route.tunnel for route in routes)
    icons = [route.locomotives for route in routes if route.locomotives]
    long = sum(ticket.long for ticket in tickets)
    assert (len(board.cities), len(routes), doubles, spaces, tunnels, len(icons), sum(icons)) == COUNTS[name][
        0
    ]
    assert (len(tickets) - long, long, sum(ticket.points for ticket in tickets)) == COUNTS[name][1]
    assert set(graph(board)) == set(board.cities)
    assert nx.is_connected(graph(board))
    copies = 4 if name == "switzerland" else 0
    assert len({ends(ticket) for ticket in tickets}) == len(tickets) - copies


@pytest.mark.parametrize("name", SPACES_BY_COLOR)
def test_spaces_of_each_color(name):
    spaces = Counter(route.color for route in load_board(name).routes for _ in range(route.length))
    assert tuple(spaces[color] for color in (*COLORS, "gray")) == SPACES_BY_COLOR[name]


def test_countries_attractions_and_districts():
    swiss = load_board("switzerland")
    assert set(swiss.countries) == {"Deutschland", "France", "Italia", "Österreich"}
    assert [graph(swiss).degree(city.name) for city in swiss.places if city.country] == [1] * 17
    assert Counter(len(ticket.destinations) for ticket in swiss.tickets) == {1: 34, 4: 4, 3: 8}
    assert sum(max(points for _, points in ticket.destinations) for ticket in swiss.tickets) == 414
    assert len(load_board("new_york").attractions) == 9
    districts = load_board("london").districts
    assert set(districts) == {1, 2, 3, 4, 5}
    assert set(districts[3]) == {"Elephant & Castle", "Globe Theatre", "Waterloo"}


@pytest.mark.parametrize("name", [name for name in COUNTS if name.startswith(("usa", "europe"))])
def test_a_deck_is_played_on_its_base_games_map(name):
    board, base = load_board(name), load_board(name.split("_")[0])
    assert (board.places, board.routes) == (base.places, base.routes)


def test_how_the_decks_are_made_up():
    usa, new, mega = ({ends(ticket) for ticket in deck(name)} for name in ("usa", "usa_1910", "usa_mega"))
    assert (len(usa & new), len(mega - usa - new)) == (0, 4)
    assert deck("usa_1910") < deck("usa_mega")
    assert len(deck("usa") - deck("usa_mega")) == 4  # ruling 40
    assert deck("europe") < deck("europe_expanded") < deck("europe_mega")
    for base, cities in BIG_CITIES.items():
        chosen = {t for t in deck(f"{base}_mega") if cities & {t.a, t.b} and not t.long}
        assert deck(f"{base}_big_cities") == chosen


@pytest.mark.parametrize(
    ("names", "oddities"),
    [
        (["usa_1910", "usa_mega", "usa_big_cities"], USA_ODDITIES),
        (["europe_expanded", "europe_mega", "europe_big_cities"], EUROPE_ODDITIES),
        (["switzerland"], SWISS_ODDITIES),
        (["india", "new_york", "london"], {}),
    ],
)
def test_tickets_are_worth_their_shortest_paths_but_for_the_known_exceptions(names, oddities):
    found = {}
    for board in map(load_board, names):
        distance = dict(nx.all_pairs_dijkstra_path_length(graph(board)))
        for ticket in board.tickets:
            for place, points in ticket.destinations:
                pairs = product(cities_of(ticket.a, board.places), cities_of(place, board.places))
                path = min(distance[start][goal] for start, goal in pairs)
                key = tuple(sorted((ticket.a, place)))
                assert (points, path) == oddities.get(key, (path, path)), (board.name, key)
                found[key] = points, path
    assert oddities.items() <= found.items()
