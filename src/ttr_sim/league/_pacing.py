"""Cutting a league into tasks of about equal time, though tables may differ vastly in speed."""

from collections.abc import Iterator

import numpy as np

from ttr_sim.league._batch import Batch
from ttr_sim.league._kernel import MAX_BATCH, NANOSECONDS
from ttr_sim.league._plan import Plan

LOCAL_SECONDS, CLUSTER_SECONDS = 0.1, 0.4
FIRST_GUESS = 2e-4  # seconds for a game of compiled bots
MEMORY = 0.9  # the weight that earlier batches keep; the first ones include starting up


class Pacer:
    """Learns what a game costs at each table. How games are grouped has no effect on their results."""

    def __init__(self, plan: Plan, task_seconds: float) -> None:
        self._schedule, self._target = plan.schedule, task_seconds
        self._in_python = np.array([not entrant.compiled for entrant in plan.entrants])
        self._thought, self._played = np.zeros((2, len(plan.entrants)))
        self._other_seconds, self._games = FIRST_GUESS, 1.0

    def learn(self, batch: Batch) -> None:
        thought = batch.timings[0] * self._in_python / NANOSECONDS
        if self._in_python.any():
            lineups = self._schedule.lineups(batch.start, batch.stop)
            self._thought += thought
            self._played += np.bincount(lineups.ravel(), minlength=len(thought))
        other_seconds = min(max(0, batch.seconds - thought.sum()), 2 * self._target)
        self._other_seconds = MEMORY * self._other_seconds + other_seconds
        self._games = MEMORY * self._games + len(batch)

    def tasks(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        while start < stop:
            end = min(stop, start + self._size(start))
            yield start, end
            start = end

    def _size(self, start: int) -> int:
        known = self._played > 0
        by_agent = np.where(
            known, self._thought / np.maximum(self._played, 1), self._target * self._in_python
        )
        by_table = by_agent[self._schedule.members].sum(axis=1) + self._other_seconds / self._games
        ahead = np.cumsum(np.roll(np.repeat(by_table, self._schedule.players), -start))  # over one deal
        deals, rest = divmod(self._target, ahead[-1])
        return int(min(MAX_BATCH, deals * len(ahead) + np.searchsorted(ahead, rest) + 1))
