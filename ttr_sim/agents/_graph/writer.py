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
from ttr_sim.agents._graph.kernels import count_actions, limit_features, write_graphs, write_subjects
from ttr_sim.agents._seat import POLICY, SEAT

GAMES_A_CALL = 2000  # Ctrl-C waits for a kernel
ITEM_KEYS = ("seats", "cards", "cities", "routes", "tickets")
SUBJECT_KEYS = ("action_routes", "action_cities", "action_cards", "action_tickets")
ACTION_KEYS = ("actions", "action_numbers", *SUBJECT_KEYS)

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
        rules: A `RULES` record for each edition.
    """

    def __init__(self, editions: Sequence[Edition], size: GraphSize | None = None) -> None:
        self.rules = rules = _joined([tables_of(edition) for edition in editions], RULES)
        self._readers = _joined([new_seat(POLICY, edition) for edition in editions], SEAT)
        counts = (int(rules[f"{item}_count"].max()) for item in ("city", "route", "ticket"))
        self.size = size or GraphSize(*counts)
        routes = slice(self.size.routes)
        is_route, colors = rules["length"][:, routes] > 0, rules["color"][:, routes].astype(np.int64)
        ends = np.stack([rules["route_a"][:, routes], rules["route_b"][:, routes]], axis=2)
        self._route_ends = np.where(is_route[..., None], ends.astype(np.int64), NONE)
        self._route_colors = np.where(is_route & (colors != GRAY), colors, NONE)

    def count_actions(self, states: np.ndarray, boards: np.ndarray, viewers: np.ndarray) -> np.ndarray:
        counts = np.empty(len(states), np.int64)
        count_actions(states, self.rules, boards, viewers, counts)
        return counts

    def write(
        self, states: np.ndarray, boards: np.ndarray, viewers: np.ndarray, hidden: bool = False, rows: int = 1
    ) -> Graph:
        """Write each game's graph, with its actions padded to the most that any has, or to `rows` if that is more."""
        counts = self.count_actions(states, boards, viewers)
        rows = int(counts.max(initial=rows))
        firsts = rows * np.arange(len(states))
        graph = self._write(states, boards, viewers, hidden, counts, firsts, rows * len(states))
        return graph | {
            key: graph[key].reshape(len(states), rows, *graph[key].shape[1:]) for key in ACTION_KEYS
        }

    def write_ragged(
        self, states: np.ndarray, boards: np.ndarray, viewers: np.ndarray, hidden: bool, counts: np.ndarray
    ) -> Graph:
        """Write graphs whose actions lie end to end. Each count is that of `count_actions`, or 0 for none."""
        return self._write(states, boards, viewers, hidden, counts, counts.cumsum() - counts, counts.sum())

    def _write(
        self,
        states: np.ndarray,
        boards: np.ndarray,
        viewers: np.ndarray,
        hidden: bool,
        counts: np.ndarray,
        firsts: np.ndarray,
        actions: int,
    ) -> Graph:
        graph = self._blank(boards, actions)
        records = {key: graph[key].view(record)[..., 0] for key, record in ROWS.items()}
        readers = _joined([self._readers], SEAT)  # they are worked in, so each thread needs its own
        for start in range(0, len(states), GAMES_A_CALL):
            part = slice(start, start + GAMES_A_CALL)
            write_graphs(
                *(states[part], self.rules, readers, boards[part], viewers[part], hidden),
                *(counts[part], firsts[part]),
                *(records[key][part] for key in ("game", *ITEM_KEYS)),
                *(graph["ticket_ends"][part], records["actions"], graph["action_numbers"]),
            )
        for key in ITEM_KEYS:
            limit_features(graph[key].reshape(-1))
        subjects = (graph[key] for key in SUBJECT_KEYS)
        write_subjects(states, self.rules, boards, counts, firsts, graph["action_numbers"], *subjects)
        return graph

    def _blank(self, boards: np.ndarray, actions: int) -> Graph:
        games = len(boards)
        items = dict(zip(ITEM_KEYS, (MAX_SEATS, KINDS, *self.size), strict=True))
        shapes = {
            "game": (games,),
            **{key: (games, count) for key, count in items.items()},
            "actions": (actions,),
        }
        graph = {key: np.zeros((*shape, len(FEATURES[key])), np.float32) for key, shape in shapes.items()}
        graph["route_ends"] = self._route_ends[boards]
        graph["route_colors"] = self._route_colors[boards]
        graph["ticket_ends"] = np.full((games, self.size.tickets, 2), NONE, np.int64)
        for key in ACTION_KEYS[1:]:
            graph[key] = np.full((actions, MAX_OFFER) if key == "action_tickets" else actions, NONE, np.int64)
        return graph


@lru_cache(maxsize=64)
def _writer_for(edition: Edition) -> GraphWriter:
    return GraphWriter([edition])


def graph_of(states: np.ndarray, edition: Edition, viewers: np.ndarray, hidden: bool = False) -> Graph:
    """Write the graphs of some games of one edition."""
    return _writer_for(edition).write(states, np.zeros(len(states), np.int64), viewers, hidden)
