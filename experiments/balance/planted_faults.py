"""Plant known faults in a generated board. experiments/balance/advice.py counts how many the advice finds."""

from typing import NamedTuple

import networkx as nx
import numpy as np

import ttr_sim as ttr

CROSSING_SHARE = 0.3  # of the tickets, at least, cross a planted bottleneck
COLOR_SHARE = 2.5  # times an even share of the coloured spaces
SHORTEST_PLANTED = 4  # trains; a shorter ticket cannot be underpriced by much


class Planted(NamedTuple):
    """A fault, with the `kind` and the subject (two cities, or a colour) that the advice should name."""

    label: str
    kind: str
    subject: frozenset[str]


def graph_of(routes: list[ttr.Route]) -> nx.Graph:
    graph = nx.Graph()
    graph.add_weighted_edges_from(route[:3] for route in routes)
    return graph


def with_bottleneck(board: ttr.Board, rng: np.random.Generator) -> tuple[ttr.Board, frozenset[str], set[str]]:
    """Cut the map along a line, but for the crossing nearest its middle, and price the tickets at their new paths.

    Returns the board, the link that is left, and the cities on one side.
    """
    places = {city.name: np.array([city.lat, city.lon]) for city in board.places}
    while True:
        direction = rng.normal(size=2)
        order = sorted(places, key=lambda city: places[city] @ direction)
        side = set(order[: round(len(order) * rng.uniform(0.3, 0.7))])
        crossings = [route for route in board.routes if (route.a in side) != (route.b in side)]
        middles = np.array([places[route.a] + places[route.b] for route in crossings])
        bridge = frozenset(crossings[np.linalg.norm(middles - middles.mean(axis=0), axis=1).argmin()][:2])
        routes = [route for route in board.routes if route not in crossings or set(route[:2]) == bridge]
        graph = graph_of(routes)
        share = np.mean([(ticket.a in side) != (ticket.b in side) for ticket in board.tickets])
        if len(graph) == len(places) and nx.is_connected(graph) and share >= CROSSING_SHARE:
            tickets = [t._replace(points=nx.dijkstra_path_length(graph, t.a, t.b)) for t in board.tickets]
            return ttr.Board(routes, tickets, board.places), bridge, side


def with_scarce_color(board: ttr.Board, color: str, rng: np.random.Generator) -> ttr.Board:
    """Repaint routes, one track of a link at most, until the colour has far more than its share."""
    routes = list(board.routes)
    colors = {route.color for route in routes} - {"gray"}
    wanted = COLOR_SHARE / len(colors) * sum(route.length for route in routes if route.color != "gray")
    for place in rng.permutation(len(routes)):
        own = [route for route in routes if route.color == color]
        if sum(route.length for route in own) >= wanted:
            break
        if routes[place].color != "gray" and routes[place][:2] not in [route[:2] for route in own]:
            routes[place] = routes[place]._replace(color=color)
    return ttr.Board(routes, board.tickets, board.places)


def with_dead_end(board: ttr.Board, rng: np.random.Generator) -> tuple[ttr.Board, frozenset[str]]:
    """Add a city that is on no ticket, at the end of one route from the edge of the map."""
    edge = sorted(board.places, key=lambda city: -np.hypot(city.lat, city.lon))[rng.integers(4)]
    board = board.add_city("Nowhere", round(1.3 * edge.lat, 2), round(1.3 * edge.lon, 2))
    return board.add_route(edge.name, "Nowhere", int(rng.integers(1, 5))), frozenset((edge.name, "Nowhere"))


def clean_edition(seed: int) -> ttr.Edition:
    """A board of 20 to 30 cities. The three families of map take turns."""
    return ttr.random_edition(seed, cities=20 + seed % 11)


def planted_edition(seed: int) -> tuple[ttr.Edition, list[Planted]]:
    """The clean board of that seed, with one fault of each kind. No game is played to choose them."""
    rng, clean = np.random.default_rng(seed), clean_edition(seed)
    board, bridge, side = with_bottleneck(clean.board, rng)
    color = str(rng.choice(clean.rules["colors"]))
    board, dead_end = with_dead_end(with_scarce_color(board, color, rng), rng)
    planted = [
        Planted("bottleneck", "bottleneck", bridge),
        Planted("scarce colour", "scarce_color", frozenset([color])),
        Planted("useless route", "useless_route", dead_end),
    ]
    tickets = sorted((t for t in board.tickets if t.points >= SHORTEST_PLANTED), key=lambda t: t.points)
    third = len(tickets) // 3
    short, long = tickets[rng.integers(third)], tickets[-1 - rng.integers(third)]
    # A ticket across the bottleneck is failed as often as not, so a high price would not make it lucky.
    others = [t for t in board.tickets if t not in (short, long) and (t.a in side) == (t.b in side)]
    rich = others[rng.integers(len(others))]
    for label, kind, ticket, points in (
        ("overpriced ticket", "overpriced_ticket", rich, rich.points + max(5, rich.points * 3 // 4)),
        ("underpriced short ticket", "underpriced_ticket", short, max(1, short.points // 3)),
        ("underpriced long ticket", "underpriced_ticket", long, max(1, long.points // 4)),
    ):
        board = board.change_ticket(ticket, points=points)
        planted.append(Planted(label, kind, frozenset(ticket[:2])))
    return ttr.edition(clean, board), planted
