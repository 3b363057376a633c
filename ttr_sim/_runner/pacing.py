"""Cutting a run into tasks of about equal time, though tables may differ vastly in speed."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ttr_sim._jit import NANOSECONDS
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.jobs import MAX_JOBS
from ttr_sim._runner.lockstep import GAMES_TOGETHER

LOCAL_SECONDS, CLUSTER_SECONDS = 0.1, 0.4
FEW_TOGETHER = 64  # games in a batch, if some entrant is slow and the workers must share its games
FIRST_GUESS = 2e-4  # seconds for a game of compiled bots
MEMORY = 0.9  # the weight that earlier tasks keep; the first ones include starting up


class Pacer:
    """Learns what each entrant adds to the cost of a game.

    How games are grouped has no effect on their results, unless a batched agent's arithmetic depends on its batch. So
    with one of those, the tasks follow from the games' numbers alone.
    """

    def __init__(
        self, lineups: Callable[[int, int], np.ndarray], entrants: Sequence[Entrant], seconds: float
    ) -> None:
        self._lineups = lineups
        self._target = seconds
        self._in_python = np.array([not entrant.compiled for entrant in entrants])
        self._thought, self._played = np.zeros((2, len(entrants)))
        self._other_seconds = FIRST_GUESS
        self._games = 1.0
        batched = np.array([entrant.batched for entrant in entrants])
        self._batch = (
            0 if not batched.any() else GAMES_TOGETHER if (batched | ~self._in_python).all() else FEW_TOGETHER
        )

    def learn(self, games: tuple[int, int], nanoseconds: np.ndarray, seconds: float) -> None:
        thought = nanoseconds * self._in_python / NANOSECONDS
        if self._in_python.any():
            self._thought += thought
            self._played += np.bincount(self._lineups(*games).ravel(), minlength=len(thought))
        other_seconds = min(max(0, seconds - thought.sum()), 2 * self._target)
        self._other_seconds = MEMORY * self._other_seconds + other_seconds
        self._games = MEMORY * self._games + games[1] - games[0]

    def tasks(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        while start < stop:
            end = start + self._size(start, stop)
            yield start, end
            start = end

    def _size(self, start: int, stop: int) -> int:
        if self._batch:
            return min(stop - start, self._batch - start % self._batch)
        of_any_game = max(self._other_seconds / self._games, self._target / MAX_JOBS)
        most = min(stop - start, max(1, int(self._target / of_any_game)))
        if not self._in_python.any():
            return most
        known = self._played > 0
        by_entrant = np.where(
            known, self._thought / np.maximum(self._played, 1), self._target * self._in_python
        )
        ahead = np.cumsum(by_entrant[self._lineups(start, start + most)].sum(axis=1) + of_any_game)
        return min(most, int(np.searchsorted(ahead, self._target)) + 1)
