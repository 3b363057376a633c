"""A batch of decisions. It is the same record whichever network played them, and wherever."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim.agents._internal import Graph, writer_for

Arrays = dict[str, np.ndarray]


class Batch(NamedTuple):
    """Some decisions, and the actions that the network weighed at each.

    It holds each game's state, from which a network makes its inputs again, since that is a quarter of a graph's size.

    Attributes:
        counts: How many actions each decision has. It has none if the network only watched another seat's.
        notes: A row for each decision, such as its "state", and its "board" among the `editions`.
        actions: A row for each action, such as its "number". Decisions follow one another.
    """

    editions: tuple[Edition, ...]
    counts: np.ndarray
    notes: Arrays
    actions: Arrays

    def firsts(self) -> np.ndarray:
        """Find the row of each decision's first action."""
        return self.counts.cumsum() - self.counts

    def decisions(self) -> np.ndarray:
        """Find each action's decision."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def action_rows(self, rows: np.ndarray) -> np.ndarray:
        """Find the actions of some decisions."""
        counts = self.counts[rows]
        return np.arange(counts.sum()) + np.repeat(self.firsts()[rows] - (counts.cumsum() - counts), counts)

    def take(self, rows: np.ndarray) -> "Batch":
        notes, actions = (
            {key: array.take(chosen, axis=0) for key, array in arrays.items()}
            for arrays, chosen in ((self.notes, rows), (self.actions, self.action_rows(rows)))
        )
        return Batch(self.editions, self.counts[rows], notes, actions)

    def graph(self, states: str = "state", hidden: bool = False) -> Graph:
        """Write the graphs of some of the notes' states, for the seats that decided."""
        seats = self.notes["state"]["seat"].astype(np.int64)
        return writer_for(*self.editions).write(self.notes[states], self.notes["board"], seats, hidden)


def positions(
    states: np.ndarray,
    editions: tuple[Edition, ...],
    boards: Any = 0,
    acting: Any = True,
    unskilled: Any = False,
) -> Batch:
    """Make a batch for a network to look at. It only values those in which it is not `acting`.

    `unskilled` says where the mover is a bot that plays worse than a network.
    """
    blank = np.zeros(len(states), np.int64)
    return Batch(
        editions,
        blank + acting,
        {"state": states, "board": blank + boards, "unskilled": blank + unskilled > 0},
        {},
    )


def concatenate(batches: Sequence[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    tables, counts, *groups = zip(*batches, strict=True)
    notes, actions = ({key: _joined([each[key] for each in group]) for key in group[0]} for group in groups)
    editions = tables[0]
    if any(table is not editions for table in tables):
        editions = sum(tables, ())
        notes["board"] += np.repeat(np.cumsum([0, *map(len, tables[:-1])]), list(map(len, counts)))
    return Batch(editions, np.concatenate(counts), notes, actions)


def _joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Concatenate by the bytes, since NumPy copies a record field by field."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
