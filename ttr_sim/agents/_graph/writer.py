"""Graphs as dicts of arrays, for games on one board or on several."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttr_sim._core.layout import GRAY, KINDS, NONE, RULES
from ttr_sim._editions import Edition, tables_of
from ttr_sim._support.constants import MAX_OFFER, MAX_SEATS
from ttr_sim.agents._compiled import new_seat
from ttr_sim.agents._graph.features import FEATURES, ROWS
from ttr_sim.agents._graph.kernels import (
    limit_features,
    mark_actions,
    most_actions,
    write_graphs,
    write_subjects,
)
from ttr_sim.agents._seat import POLICY, SEAT

GAMES_A_CALL = 2000  # Ctrl-C waits for a kernel
ITEM_KEYS = ("seats", "cards", "cities", "routes", "tickets")
ACTION_KEYS = (
    "actions",
    "action_numbers",
    "action_routes",
    "action_cities",
    "action_cards",
    "action_tickets",
)

Graph = dict[str, np.ndarray]


class GraphSize(NamedTuple):
    """How many rows the graph's arrays are padded to."""

    cities: int
    routes: int
    tickets: int


def _joined(records: Sequence[np.ndarray], dtype: np.dtype) -> np.ndarray:
    """Concatenate records by their bytes, since NumPy would go field by field."""
    return np.frombuffer(bytearray().join(record.view(np.uint8).data for record in records), dtype)


class GraphWriter:
    """Writes the graphs of games on some editions, which `boards` then counts from 0.

    Args:
        size: The padding, if it is to be more than the largest of the editions needs.

    Attributes:
        rules, readers: For each edition, its `RULES` record, and a new `SEAT` record that can read its games.
    """

    def __init__(self, editions: Sequence[Edition], size: GraphSize | None = None) -> None:
        self.editions = editions
        self.rules = rules = _joined([tables_of(edition) for edition in editions], RULES)
        self.readers = _joined([new_seat(POLICY, edition) for edition in editions], SEAT)
        counts = (int(rules[f"{item}_count"].max()) for item in ("city", "route", "ticket"))
        self.size = size or GraphSize(*counts)
        routes = slice(self.size.routes)
        is_route, colors = rules["length"][:, routes] > 0, rules["color"][:, routes].astype(np.int64)
        ends = np.stack([rules["route_a"][:, routes], rules["route_b"][:, routes]], axis=2)
        self._route_ends = np.where(is_route[..., None], ends.astype(np.int64), NONE)
        self._route_colors = np.where(is_route & (colors != GRAY), colors, NONE)

    def legal_actions(self, states: np.ndarray, boards: np.ndarray, viewers: np.ndarray) -> np.ndarray:
        """Mark each viewer's legal actions, in rows that fit any edition. It has none unless it is to move."""
        masks = np.zeros((len(states), max(edition.action_count for edition in self.editions)), bool)
        mark_actions(states, self.rules, boards, viewers, masks)
        return masks

    def write(
        self, states: np.ndarray, boards: np.ndarray, viewers: np.ndarray, hidden: bool = False, rows: int = 1
    ) -> Graph:
        """Write each game's graph, with its actions padded to the most that any has, or to `rows` if that is more."""
        graph = self._blank(boards, most_actions(states, self.rules, boards, viewers, rows))
        records = {key: graph[key].view(record)[..., 0] for key, record in ROWS.items()}
        readers = _joined([self.readers], SEAT)  # they are worked in, so each thread needs its own
        arrays = *records.values(), graph["ticket_ends"], graph["action_numbers"]
        for start in range(0, len(states), GAMES_A_CALL):
            part = slice(start, start + GAMES_A_CALL)
            games = states[part], self.rules, readers, boards[part], viewers[part], hidden
            write_graphs(*games, *(array[part] for array in arrays))
        for key in ITEM_KEYS:
            limit_features(graph[key].reshape(-1))
        write_subjects(states, self.rules, boards, *(graph[key] for key in ACTION_KEYS[1:]))
        return graph

    def _blank(self, boards: np.ndarray, rows: int) -> Graph:
        games = len(boards)
        items = dict(zip(ITEM_KEYS, (MAX_SEATS, KINDS, *self.size), strict=True))
        shapes = {
            "game": (games,),
            **{key: (games, count) for key, count in items.items()},
            "actions": (games, rows),
        }
        graph = {key: np.zeros((*shape, len(FEATURES[key])), np.float32) for key, shape in shapes.items()}
        graph["route_ends"] = self._route_ends[boards]
        graph["route_colors"] = self._route_colors[boards]
        graph["ticket_ends"] = np.full((games, self.size.tickets, 2), NONE, np.int64)
        for key in ACTION_KEYS[1:]:
            graph[key] = np.full((games, rows, *[MAX_OFFER] * (key == "action_tickets")), NONE, np.int64)
        return graph


@lru_cache(maxsize=16)
def writer_for(*editions: Edition) -> GraphWriter:
    return GraphWriter(editions)


def graph_of(states: np.ndarray, edition: Edition, viewers: np.ndarray, hidden: bool = False) -> Graph:
    """Write the graphs of some games of one edition."""
    return writer_for(edition).write(states, np.zeros(len(states), np.int64), viewers, hidden)
