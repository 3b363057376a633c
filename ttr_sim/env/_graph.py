"""Graph observations: a dict of arrays with the same shapes on every board. An action is a row of `actions`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ttr_sim._core import calls
from ttr_sim._core.layout import CLAIM, DRAW, KEEP, KINDS, MAX_ACTIONS, NONE, PAY, STATE, STATION, TICKETS
from ttr_sim._editions import Edition, actions_of, tables_of
from ttr_sim._jit import blank_records
from ttr_sim._observations import MEMO
from ttr_sim._support.constants import MAX_CITIES, MAX_OFFER, MAX_ROUTES, MAX_SEATS, MAX_TICKETS
from ttr_sim._support.errors import IllegalActionError, InputError, whole_number
from ttr_sim.agents._internal import ACTION_KEYS, LARGEST_INPUT, Graph, GraphSize, GraphWriter, graph_features
from ttr_sim.env._observers import SlotObserver, mask_space
from ttr_sim.env._sampler import GameKind, GameSampler

LARGEST_GRAPH = GraphSize(MAX_CITIES, MAX_ROUTES, MAX_TICKETS)
MOST_ROWS = (
    1 + KINDS + MAX_ROUTES + MAX_CITIES + 1
)  # a turn: the deck, face-up cards, claims, stations, tickets
MOST_BYTES = 2**29  # in one step's observations; Gymnasium's batched space takes several times as much


def most_legal_actions(edition: Edition) -> int:
    """Return a number that no decision's legal actions exceed."""
    actions = actions_of(edition).actions
    kinds = Counter(action.kind for action in actions)
    by_total = Counter(action.cards + action.locomotives for action in actions if action.kind == PAY)
    has_trades = tables_of(edition)["trade"].any()  # then a payment may cover any part of the price
    payments = kinds[PAY] if has_trades else max(by_total.values())
    return max(kinds[DRAW] + kinds[CLAIM] + kinds[STATION] + kinds[TICKETS], payments + 1, kinds[KEEP])


class GraphObserver(SlotObserver):
    """Observes games on any boards. It pads to the largest that is listed, or for a function to the engine's limits."""

    def __init__(self, sampler: GameSampler, count: int) -> None:
        self._count = count
        self._is_listed = not sampler.function
        if self._is_listed:
            self._use_editions(list(dict.fromkeys(sampler.editions)), None)
            self.action_count = max(map(most_legal_actions, self._board_of))
        else:
            self._use_editions(sampler.editions[:1], LARGEST_GRAPH)
            self.action_count = MOST_ROWS
        self._boxes = self._make_boxes(self._writer.size)
        game_bytes = sum(box.low.nbytes for box in self._boxes.values())
        if count * game_bytes > MOST_BYTES:
            raise InputError(
                f"each of these graphs takes {game_bytes // 1000:,} kB, so one environment holds at most "
                f"{MOST_BYTES // game_bytes:,} games, not {count:,}"
            )
        self.number_masks = np.empty((count, 0), bool)
        self.memos = blank_records(MEMO, count, 0)
        self._numbers = np.full((count, self.action_count), NONE)  # a copy that the agent cannot change
        self.allocate()

    def _use_editions(self, editions: Sequence[Edition], size: GraphSize | None) -> None:
        self._writer = GraphWriter(editions, size)
        self._board_of = {edition: board for board, edition in enumerate(editions)}

    def _make_boxes(self, size: GraphSize) -> dict[str, spaces.Box]:
        rows = self.action_count
        items = {"game": (), "seats": (MAX_SEATS,), "cards": (KINDS,), "actions": (rows,)}
        items |= {"cities": (size.cities,), "routes": (size.routes,), "tickets": (size.tickets,)}
        indices = {  # each array's shape, and how many things it indexes
            "route_ends": ((size.routes, 2), size.cities),
            "route_colors": ((size.routes,), KINDS),
            "ticket_ends": ((size.tickets, 2), size.cities),
            "action_numbers": ((rows,), MAX_ACTIONS),
            "action_routes": ((rows,), size.routes),
            "action_cities": ((rows,), size.cities),
            "action_cards": ((rows,), KINDS),
            "action_tickets": ((rows, MAX_OFFER), size.tickets),
        }
        boxes: dict[str, spaces.Box] = {
            key: spaces.Box(-LARGEST_INPUT, LARGEST_INPUT, (*items[key], len(names)), np.float32)
            for key, names in graph_features().items()
        }
        boxes |= {
            key: spaces.Box(NONE, count - 1, shape, np.int64) for key, (shape, count) in indices.items()
        }
        return boxes | {"action_mask": mask_space(rows)}

    def space(self) -> spaces.Space[Any]:
        return spaces.Dict(dict(self._make_boxes(self._writer.size)))

    def state_space(self) -> spaces.Space[Any]:
        return self.space()

    def use_kinds(self, kinds: Sequence[GameKind]) -> None:
        if not self._is_listed:
            self._use_editions(list(dict.fromkeys(kind.edition for kind in kinds)), LARGEST_GRAPH)
        self._boards = np.array([self._board_of[kind.edition] for kind in kinds])

    @property
    def masks(self) -> np.ndarray:  # type: ignore[override]
        return self.observations["action_mask"].view(bool)

    def allocate(self) -> None:
        self.observations = {
            key: np.empty((self._count, *box.shape), box.dtype) for key, box in self._boxes.items()
        }

    def write(self, states: np.ndarray, slots: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> None:
        rows = rows[seats[rows] != NONE]
        graph = self._graph(states, slots, rows, seats[rows])
        self._allow_pass(graph, rows)
        self._numbers[rows] = graph["action_numbers"]
        if len(rows) == self._count:
            self.observations = graph
        else:
            for key, values in graph.items():
                self.observations[key][rows] = values

    def _graph(
        self, states: np.ndarray, slots: np.ndarray, rows: np.ndarray, seats: np.ndarray, hidden: bool = False
    ) -> Graph:
        """Return the graphs of some slots, with their masks. A forfeited game has no actions left."""
        forfeited = np.flatnonzero(slots["illegal"][rows])
        if len(rows) < self._count:
            chosen = np.empty(len(rows), STATE)
            calls.copy_games(states, rows, chosen)
            states = chosen
        graph = self._writer.write(states, self._boards[rows], seats, hidden, self.action_count)
        for key in ACTION_KEYS:
            graph[key][forfeited] = 0 if key == "actions" else NONE
        return graph | {"action_mask": (graph["action_numbers"] != NONE).view(np.int8)}

    def _allow_pass(self, graph: Graph, rows: np.ndarray) -> None:
        """Give each ended game `pass` as its first row, since a sampler that finds no action fails."""
        ended = np.flatnonzero(graph["action_mask"][:, 0] == 0)
        graph["action_numbers"][ended, 0] = self._writer.rules["pass_action"][self._boards[rows[ended]]]
        graph["action_mask"][ended, 0] = 1

    def legal(self, states: np.ndarray, slots: np.ndarray) -> np.ndarray:
        return self._numbers != NONE

    def read_action(self, action: Any) -> int:
        index = action.item() if getattr(action, "shape", None) == () else action  # a NumPy or PyTorch scalar
        name = "with graph observations, an action is an index into action_mask, and so"
        return whole_number(index, name, 0, self.action_count - 1, IllegalActionError)

    def action_numbers(self, actions: np.ndarray) -> np.ndarray:
        in_range = (actions >= 0) & (actions < self.action_count)
        return np.where(in_range, self._numbers[np.arange(self._count), actions * in_range], NONE)

    def seen_by(self, states: np.ndarray, slots: np.ndarray, seats: np.ndarray) -> Any:
        return self._graph(states, slots, np.arange(self._count), seats)

    def state(self, states: np.ndarray, slots: np.ndarray) -> Any:
        rows = np.arange(self._count)
        graph = self._graph(states, slots, rows, slots["seat"].copy(), hidden=True)
        self._allow_pass(graph, rows)
        return graph
