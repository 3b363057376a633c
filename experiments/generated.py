"""Boards and house rules drawn at random, for training a player and for testing it on what it has not seen.

Each family joins its cities in another way: `scattered` like a printed map, `islands` by long ferries and tunnels
between clusters, and `lattice` in a grid with gaps.
"""

from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay

import ttr_sim as ttr

FAMILIES = ("scattered", "islands", "lattice")
COLORS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black")


def _points(family: str, count: int, rng: np.random.Generator) -> np.ndarray:
    if family == "lattice":
        columns = round(np.sqrt(1.5 * count))
        spots = np.array([divmod(city, columns) for city in range(count)], float)
        return spots + rng.normal(0, 0.15, spots.shape)
    if family == "islands":
        centres = rng.uniform(0, 1, (rng.integers(3, 6), 2))
        return centres[np.arange(count) % len(centres)] + rng.normal(0, 0.11, (count, 2))
    return rng.uniform(0, 1, (count, 2)) * [1, rng.uniform(1, 2)]


def _network(family: str, points: np.ndarray, rng: np.random.Generator) -> nx.Graph:
    """A triangulation, less some edges. It stays connected."""
    graph = nx.Graph()
    for triangle in Delaunay(points).simplices.tolist():
        for a, b in combinations(triangle, 2):
            graph.add_edge(a, b, span=float(np.linalg.norm(points[a] - points[b])))
    tree = nx.minimum_spanning_tree(graph, "span")
    noise = 0.1 if family == "lattice" else 0.5
    spare = sorted(
        graph.edges - tree.edges, key=lambda edge: graph.edges[edge]["span"] * rng.lognormal(0, noise)
    )
    kept = round(len(points) * rng.uniform(0.7, 1.0 if family == "lattice" else 1.4))
    graph.remove_edges_from(edge for edge in spare[kept:] if not tree.has_edge(*edge))
    return graph


def _routes(graph: nx.Graph, colors: tuple[str, ...], rng: np.random.Generator) -> list[ttr.Route]:
    usual = np.mean([span for *_, span in graph.edges(data="span")]) / rng.uniform(1.9, 3.4)
    gray, double = rng.uniform(0.1, 0.55), rng.uniform(0.05, 0.35)
    tunnels, ferries = rng.uniform(0, 0.35, 2) * (rng.random(2) < 0.4)
    longest = 6 if rng.random() < 0.7 else 9
    routes = []
    for a, b, span in graph.edges(data="span"):
        length = graph.edges[a, b]["length"] = int(
            np.clip(round(span / usual * rng.lognormal(0, 0.25)), 1, longest)
        )
        ferry = int(rng.random() < ferries / 2) * (1 + (length > 3))
        tunnel = not ferry and rng.random() < tunnels
        is_gray = ferry or rng.random() < gray
        for color in rng.choice(colors, 1 + (rng.random() < double), replace=False).tolist():
            routes.append(ttr.Route(f"C{a}", f"C{b}", length, "gray" if is_gray else color, tunnel, ferry))
    return routes


def _tickets(graph: nx.Graph, trains: int, rng: np.random.Generator) -> list[ttr.Ticket]:
    distance = dict(nx.all_pairs_dijkstra_path_length(graph, weight="length"))
    pairs = [(a, b) for a, b in combinations(graph, 2) if not graph.has_edge(a, b)]
    usual, rate = trains * rng.uniform(0.17, 0.32), rng.choice([1.0, 1.0, 1.0, 0.8, 1.3, 1.6])
    chances = np.array([np.exp(-2 * np.log(distance[a][b] / usual) ** 2) for a, b in pairs]) + 1e-6
    count = min(len(pairs), rng.integers(28, 70))
    several = rng.uniform(0.15, 0.4) * (rng.random() < 0.12)

    def worth(a: int, b: int) -> tuple[str, int]:
        return f"C{b}", max(1, round(rate * distance[a][b]))

    tickets = []
    for a, b in (pairs[place] for place in rng.choice(len(pairs), count, False, chances / chances.sum())):
        further = rng.choice(sorted(set(graph) - {a, b}), 2, False).tolist() if rng.random() < several else []
        long = distance[a][b] > 1.6 * usual
        tickets.append(ttr.Ticket(f"C{a}", *worth(a, b), long, others=[worth(a, goal) for goal in further]))
    return tickets


def _cities(graph: nx.Graph, points: np.ndarray, rng: np.random.Generator) -> list[ttr.City]:
    districts: dict[int, int] = {}
    for number, centre in enumerate(rng.choice(len(points), 5, False).tolist(), 1):
        members = [city for city in (centre, *graph[centre]) if city not in districts][: 2 + number // 2]
        districts |= dict.fromkeys(members if len(members) > 1 else [], number)
    west, east = np.quantile(points[:, 1], [0.15, 0.85])
    return [
        ttr.City(
            f"C{city}",
            lat,
            lon,
            "west" if lon < west else "east" if lon > east else None,
            attraction=city % 3 == 0,
            district=districts.get(city),
        )
        for city, (lat, lon) in enumerate(points.tolist())
    ]


def house_rules(rng: np.random.Generator, race: bool = False) -> dict[str, Any]:
    """Each rule changes now and then, so most draws are near a printed edition."""
    choices: dict[str, list[Any]] = {
        "face_up_cards": [0, 3, 4],
        "face_up_locomotive_ends_turn": [False, True],
        "locomotive_cards": [6, 10, 20],
        "opening_hand": [0, 2, 8],
        "locomotives_wild": [False, True],
        "doubles_from_players": [2, 3, 6],
        "tunnel_cards": [2, 4],
        "ferry_trade": [3],
    }
    if not race:
        choices |= {
            "tickets_drawn": [2, 4, 5],
            "rejects_return": [False, True],
            "stations": [0, 1, 3],
            "route_points": [
                (1, 2, 3, 4, 5, 6, 7, 8, 9),
                (2, 4, 6, 8, 10, 12, 14, 16, 18),
                (1, 3, 6, 10, 15, 21, 28, 36, 45),
            ],
            "longest_path_bonus": [0, 10, 20],
            "globetrotter_bonus": [0, 10, 15, 25],
            "grand_tour_points": [(5, 10, 20, 30, 40), (8, 16, 24)],
            "final_round_trains": [0, 4],
        }
    return {
        rule: values[rng.integers(len(values))] for rule, values in choices.items() if rng.random() < 0.14
    }


def _edition(family: str, rng: np.random.Generator) -> ttr.Edition:
    points = _points(family, rng.integers(14, 52), rng)
    graph = _network(family, points, rng)
    colors = COLORS[: 6 if rng.random() < 0.25 else 8]
    routes = _routes(graph, colors, rng)
    trains = int(np.clip(sum(route.length for route in routes) * rng.uniform(0.13, 0.21), 12, 60))
    board = ttr.Board(routes, _tickets(graph, trains, rng), _cities(graph, points, rng), family)
    base = str(rng.choice(["usa", "usa", "usa", "usa_mega", "europe", "nordic", "first_journey"]))
    race = base == "first_journey"
    rules = {"trains": trains, "colors": colors, "max_players": 5 if trains > 25 else 4} | house_rules(
        rng, race
    )
    if not race:
        rules["attraction_points"] = int(rng.integers(1, 4) * (rng.random() < 0.12))
        rules["district_points"] = int(rng.integers(1, 4) * (rng.random() < 0.12))
    return ttr.edition(base, board, **rules)


def _seats_all(edition: ttr.Edition) -> ttr.Edition:
    ttr.Game(edition, edition.rules["max_players"], 0)
    return edition


def generated_edition(family: str, seed: int) -> ttr.Edition:
    rng = np.random.default_rng([seed, FAMILIES.index(family)])
    while True:
        try:
            return _seats_all(_edition(family, rng))
        except ttr.InputError:  # too few tickets for its players, say
            continue


def varied_edition(name: str, seed: int) -> ttr.Edition:
    """A printed edition with some house rules."""
    rng = np.random.default_rng([seed, len(FAMILIES)])
    printed = ttr.edition(name).rules
    while True:
        rules = house_rules(rng, printed["ticket_target"] > 0) | {
            "trains": round(printed["trains"] * rng.uniform(0.6, 1.15))
        }
        try:
            return _seats_all(ttr.edition(name, **rules))
        except ttr.InputError:
            continue


def mispriced_edition(edition: ttr.Edition, seed: int) -> ttr.Edition:
    """The same with tickets that pay too much or too little, as a designer's draft does. A few are far out."""
    rng = np.random.default_rng([seed, len(FAMILIES) + 1])
    board = edition.board
    spreads = np.where(rng.random(len(board.tickets)) < 0.1, 1.0, rng.uniform(0.15, 0.55))

    def scaled(points: int, factor: float) -> int:
        return int(np.clip(round(points * factor), 1, 60))

    tickets = [
        ticket._replace(
            points=scaled(ticket.points, factor),
            others=tuple((place, scaled(points, factor)) for place, points in ticket.others),
        )
        for ticket, factor in zip(board.tickets, rng.lognormal(0, spreads), strict=True)
    ]
    return ttr.edition(edition, ttr.Board(board.routes, tickets, board.places, board.name))
