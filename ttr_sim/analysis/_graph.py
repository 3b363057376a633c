"""What the map alone says. These figures are exact, so they have no intervals."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ttr_sim._editions import Edition, actions_of, checked_players
from ttr_sim.analysis._frames import Link, route_rows, rules_and_board, ticket_rows
from ttr_sim.boards import Board, Ticket


class _BoardGraph:
    """The board with one edge for each pair of neighbours, as long as their shortest track."""

    def __init__(self, edition: str | Edition | Board, players: int | None = None) -> None:
        self.edition, self.board = rules_and_board(edition)
        rules = self.edition.rules
        players = checked_players(self.edition, rules["min_players"] if players is None else players)
        doubles = players >= rules["doubles_from_players"]
        tracks = self.board.to_networkx()
        self.graph: Any = nx.Graph()
        self.graph.add_nodes_from(tracks)
        for a, b in tracks.edges():
            lengths = [track["length"] for track in tracks[a][b].values()]
            resistance = 1 / sum(1 / length for length in lengths) if doubles else min(lengths)
            self.graph.add_edge(a, b, length=min(lengths), resistance=resistance)

    def distance(self, a: str, b: str, without: Link | None = None, unit: str | None = "length") -> float:
        """Measure the shortest path, in trains or with no `unit` in links. It is infinite if there is none."""
        graph = self.graph if without is None else nx.restricted_view(self.graph, [], [tuple(without)])
        try:
            return nx.shortest_path_length(graph, a, b, unit)
        except nx.NetworkXNoPath:
            return np.inf

    def resistances(self, pairs: Any) -> list[float]:
        """Compute the effective resistance between each pair of cities."""
        between: dict[str, dict[str, float]] = {}
        for part in nx.connected_components(self.graph):
            if len(part) > 1:
                between |= nx.resistance_distance(self.graph.subgraph(part), weight="resistance")
        return [between.get(a, {}).get(b, np.inf) for a, b, *_ in pairs]

    def flow(self, a: str, b: str) -> Counter[Link]:
        """Return, for each edge, the share of the shortest paths from a to b that use it."""
        before, distances = nx.dijkstra_predecessor_and_distance(self.graph, a, weight="length")
        ways: dict[str, int] = {}
        for city in distances:  # nearest first
            ways[city] = sum(ways[earlier] for earlier in before[city]) or 1
        shares: Any = Counter()
        through: Any = Counter({b: 1.0})
        for city in reversed(distances):
            for earlier in before[city] if through[city] else ():
                shares[frozenset((earlier, city))] = share = through[city] * ways[earlier] / ways[city]
                through[earlier] += share
        return shares

    def least(self, ticket: Ticket, without: Link | None = None, unit: str | None = "length") -> float:
        """Return the distance of a ticket's nearest destination."""
        return min(self.distance(a, b, without, unit) for a, b, _ in self.board.ways(ticket))

    def nearest(self, ticket: Ticket) -> list[tuple[str, str]]:
        """Return the pairs of cities that complete a ticket with the fewest trains."""
        least = self.least(ticket)
        return [(a, b) for a, b, _ in self.board.ways(ticket) if self.distance(a, b) == least]

    def ticket_load(self) -> dict[Link, float]:
        """Count the tickets whose shortest paths use each link. Paths that tie share a ticket."""
        load: dict[Link, float] = defaultdict(float)
        for pairs in map(self.nearest, self.board.tickets):
            for edge, share in (item for a, b in pairs for item in self.flow(a, b).items()):
                load[edge] += share / len(pairs)
        return load

    def worst_detour(self, ticket: Ticket) -> float:
        """Find the most extra trains that one blocked link can cost a ticket."""
        path = nx.shortest_path(self.graph, *self.nearest(ticket)[0], "length")
        return max(self.least(ticket, frozenset(edge)) for edge in pairwise(path)) - self.least(ticket)


def trains_needed(edition: Edition) -> np.ndarray:
    """Return, for each ticket, the trains on the shortest path to its least valuable destination."""
    network = _BoardGraph(edition)
    return np.array([network.least(ticket._replace(others=())) for ticket in edition.board.tickets], float)


@lru_cache(maxsize=2)
def ticket_paths(edition: Edition) -> pd.DataFrame:
    """Return what lies on each ticket's shortest paths, which share alike.

    The columns are its `trains`, the `route_points` that they score, and the other tickets that have
    `shared` a train of it, on average.
    """
    network = _BoardGraph(edition)
    load, points = network.ticket_load(), edition.rules["route_points"]
    rows = []
    for ticket in edition.board.tickets:
        flow = network.flow(*network.nearest(ticket)[0])
        lengths = np.array([network.graph.edges[tuple(link)]["length"] for link in flow])
        shares = np.array(list(flow.values()))
        others = np.maximum([load[link] for link in flow] - shares, 0)
        trains = shares @ lengths
        rows.append((trains, shares @ np.take(points, lengths - 1), shares * lengths @ others / trains))
    return pd.DataFrame(rows, ticket_rows(edition).index, ["trains", "route_points", "shared"])


def route_graph(edition: str | Edition | Board = "usa", players: int = 2) -> pd.DataFrame:
    """Return each route's place in the network. Twins count as one link. A bare `Board` gets the USA's rules.

    Columns:
        betweenness: The share of all pairs of cities whose shortest path uses it. Ties share.
        tickets: How many tickets' shortest paths use it.
        resistance: The effective resistance between its cities, a train being one ohm. Twins are in parallel
            if so many players may use both.
        detour: The extra trains between its cities when it is blocked; infinite if there is no way round.
    """
    network = _BoardGraph(edition, players)
    routes = actions_of(network.edition).routes
    load = network.ticket_load()
    between = nx.edge_betweenness_centrality(network.graph, weight="length")
    between = {frozenset(edge): share for edge, share in between.items()}
    pairs = [frozenset(route[:2]) for route in routes]
    return route_rows(network.edition).assign(
        betweenness=[between[pair] for pair in pairs],
        tickets=[float(load[pair]) for pair in pairs],
        resistance=network.resistances(routes),
        detour=[float(network.distance(r.a, r.b, frozenset(r[:2])) - r.length) for r in routes],
    )


def ticket_graph(edition: str | Edition | Board = "usa", players: int = 2) -> pd.DataFrame:
    """Find how hard each ticket is on an empty board. Of several destinations, the nearest counts.

    Columns:
        trains: On its shortest path.
        claims: The fewest routes that complete it.
        resistance: As in `route_graph`. Many short ways round make it low.
        detour: The most extra trains that one blocked link can cost it.
    """
    network = _BoardGraph(edition, players)
    tickets = network.board.tickets
    return ticket_rows(network.edition, network.board).assign(
        trains=[network.least(ticket) for ticket in tickets],
        claims=[network.least(ticket, unit=None) for ticket in tickets],
        resistance=network.resistances([network.nearest(ticket)[0] for ticket in tickets]),
        detour=[float(network.worst_detour(ticket)) for ticket in tickets],
    )


def color_demand(edition: str | Edition | Board = "usa") -> pd.DataFrame:
    """Return each colour's supply against the demand for it. Gray routes and ferry symbols are left out.

    Columns:
        cards, spaces: Its cards in the deck, and its spaces on the board.
        supply, demand: Those two as shares of all colours'.
        ticket_demand: Its share of the coloured spaces on the tickets' shortest paths. Twins split a path.
    """
    network = _BoardGraph(edition)
    edition, load = network.edition, network.ticket_load()
    tracks = Counter(frozenset(route[:2]) for route in edition.board.routes)
    colors = pd.Index(edition.rules["colors"], name="color")
    spaces, wanted = pd.Series(0, colors), pd.Series(0.0, colors)
    for route in edition.board.routes:
        if route.color != "gray":
            pair = frozenset(route[:2])
            size = route.length - route.locomotives
            spaces[route.color] += size
            wanted[route.color] += size * load[pair] / tracks[pair]
    return pd.DataFrame({"cards": edition.rules["cards_per_color"], "spaces": spaces}).assign(
        supply=1 / len(colors), demand=spaces / spaces.sum(), ticket_demand=wanted / wanted.sum()
    )
