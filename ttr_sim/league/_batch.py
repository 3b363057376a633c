"""The results of consecutive games, as they travel from the workers to the statistics and the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ttr_sim._core import layout
from ttr_sim._runner import Usage, generator_at, total_usage

ENDINGS = (*map(str, layout.ENDINGS), "forfeit")
BY_FORFEIT = ENDINGS.index("forfeit")
POINT_COLUMNS = ("score", *layout.SCORE_COLUMNS[1:])


def bonus_column(name: str) -> str:
    return f"{name}_bonus"


def outcome_dtype(players: int) -> np.dtype:
    """Return one game's outcome. `forfeit` is the seat that forfeited, or NONE."""
    by_seat = [("points", "i4", (len(POINT_COLUMNS), players)), ("win", "f8", (players,))]
    return np.dtype(
        [*by_seat, ("turns", "i4"), ("ended_by", "i1"), ("forfeit", "i1"), ("approximate", "?")], align=True
    )


def end_to_end(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Concatenate as bytes, since NumPy copies records field by field."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


@dataclass(frozen=True, kw_only=True)
class Forfeit:
    """A game that an agent lost by failing.

    Attributes:
        cause: "error", "illegal_action", "time" or "crash".
        message: What happened, in one line.
        traceback: Where in the agent's code, if that is known.
        position: For `Game.from_position`: the game as it was when the agent was called.
    """

    game: int
    seat: int
    agent: str
    cause: str
    message: str
    traceback: str = field(repr=False)
    position: dict[str, Any] = field(repr=False)
    _rng_state: list[int] = field(repr=False)

    def rng(self) -> np.random.Generator:
        """Return the agent's generator as it was at that call."""
        return generator_at(self._rng_state)


@dataclass
class Batch:
    """Games from number `start` on.

    Attributes:
        timings: Two rows, by agent: nanoseconds spent thinking, and the moves that they were spent on.
        bonuses: By game, bonus of the edition and seat.
        moves: The actions of all the games, end to end, if they are kept; `move_counts` divides them.
        usage: The agents' own counts, for all the games together.
    """

    start: int
    outcomes: np.ndarray
    timings: np.ndarray
    forfeits: list[Forfeit] = field(default_factory=list)
    moves: np.ndarray | None = None
    move_counts: np.ndarray | None = None
    bonuses: np.ndarray | None = None
    usage: Usage = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def stop(self) -> int:
        return self.start + len(self)

    def before(self, stop: int) -> "Batch":
        """Return the games with numbers below `stop`. They get their share of the usage."""
        if stop >= self.stop:
            return self
        forfeits = [forfeit for forfeit in self.forfeits if forfeit.game < stop]
        head = Batch(self.start, self.outcomes[: stop - self.start], self.timings, forfeits)
        head.usage = {key: amount * len(head) / len(self) for key, amount in self.usage.items()}
        if self.bonuses is not None:
            head.bonuses = self.bonuses[: len(head)]
        if self.moves is not None and self.move_counts is not None:
            head.move_counts = self.move_counts[: len(head)]
            head.moves = self.moves[: head.move_counts.sum()]
        return head

    def actions(self, game: int) -> list[int]:
        assert self.moves is not None and self.move_counts is not None
        first = self.move_counts[: game - self.start].sum()
        return self.moves[first : first + self.move_counts[game - self.start]].tolist()


def join(batches: Sequence[Batch]) -> Batch:
    """Join consecutive batches into one."""

    def joined(name: str) -> Any:
        arrays = [getattr(batch, name) for batch in batches]
        return None if arrays[0] is None else end_to_end(arrays)

    return Batch(
        batches[0].start,
        joined("outcomes"),
        np.sum([batch.timings for batch in batches], axis=0),
        [forfeit for batch in batches for forfeit in batch.forfeits],
        joined("moves"),
        joined("move_counts"),
        joined("bonuses"),
        total_usage(batch.usage for batch in batches),
    )
