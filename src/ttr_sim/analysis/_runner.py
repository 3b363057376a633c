"""Playing a list of changes on shared deals, on the league's workers.

A change to one seat is played once for each seat of a deal, so the luck of the deal largely cancels. The
unchanged deal is played once, and serves every change.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._seeds import deal_seeds, to_word
from ttr_sim.analysis import _trials
from ttr_sim.analysis._bench import Benches, Task
from ttr_sim.analysis._relabelling import DEALS_PER_ORDER, MOST_ORDERS, orders_of
from ttr_sim.analysis._study import Study
from ttr_sim.analysis._trials import CLOSE, DENY, GIVE, NOTHING, OUTCOMES, TRIAL
from ttr_sim.league._pacing import CLUSTER_SECONDS, LOCAL_SECONDS
from ttr_sim.league._progress import progress_bar
from ttr_sim.league._shipping import pack
from ttr_sim.league._workers import open_workers

SERIES_SIZE = 1 << 32  # series n starts at deal n * SERIES_SIZE, so no two series share a deal
MOST_TRIALS = 1 << 14  # in one task
FIRST_COMPILED_TASK, GROWTH = 100, 4


class _Sheet:
    """The trials of an experiment, numbered deal by deal, and cut into tasks of about equal time."""

    def __init__(self, study: Study, kind: int, subjects: Sequence[int], series: int) -> None:
        self.seats = [NONE] if kind == CLOSE else list(range(study.players))
        rows = [(NOTHING, 0, NONE), *((kind, subject, seat) for subject in subjects for seat in self.seats)]
        self._one_deal = np.zeros(len(rows), TRIAL)
        self._one_deal["players"] = study.players
        for name, column in zip(("kind", "subject", "seat"), zip(*rows, strict=True), strict=True):
            self._one_deal[name] = column
        self._seeds = deal_seeds(to_word(study.seed), series * SERIES_SIZE + np.arange(study.deals))
        seatings = len(study._schedule.tables) * math.factorial(study.players)
        self._lineups = study._schedule.lineups(0, min(seatings, study.deals))
        self.per_deal, self.total = len(rows), len(rows) * study.deals
        self._target = LOCAL_SECONDS if study._scheduler is None else CLUSTER_SECONDS
        # Users' bots and trained networks may know a board by its order, so they get it as it is.
        shuffle = all(entrant.suits_threads for entrant in study._entrants)
        count = min(MOST_ORDERS, math.ceil(study.deals / DEALS_PER_ORDER)) if shuffle else 1
        self.orders, self._about_routes = (
            orders_of(study.edition, count, study.seed),
            kind in (GIVE, DENY, CLOSE),
        )
        self._size = FIRST_COMPILED_TASK if all(entrant.compiled for entrant in study._entrants) else 1

    def learn(self, trials: int, seconds: float) -> None:
        fitting = self._target * trials / max(seconds, 1e-6)
        self._size = int(np.clip(fitting, 1, min(max(self._size, GROWTH * trials), MOST_TRIALS)))

    def tasks(self) -> Iterator[Task]:
        start, per_block = 0, DEALS_PER_ORDER * self.per_deal
        while start < self.total:
            block = start // per_block
            order, stop = (
                block % len(self.orders),
                min(start + self._size, (block + 1) * per_block, self.total),
            )
            deals, rows = np.divmod(np.arange(start, stop), self.per_deal)
            trials = self._one_deal[rows]
            if self._about_routes:
                trials["subject"] = self.orders[order].routes[trials["subject"]]
            trials["seed"] = self._seeds[deals]
            trials["lineup"][:, : self._lineups.shape[1]] = self._lineups[deals % len(self._lineups)]
            start = stop
            yield order, trials


def run_changes(
    study: Study, kind: int, subjects: Sequence[int], label: str, series: int = 0
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Each outcome as a mean over the seats: unchanged, (deals, 1), and changed, (deals, subjects)."""
    sheet, local = _Sheet(study, kind, subjects, series), study._scheduler is None
    if local:  # or each process would compile them for itself
        for kernel in (_trials.play_trials, _trials.begin_trial, _trials.end_trial):
            kernel.compile_once()  # type: ignore[union-attr]
    editions = [order.edition for order in sheet.orders]
    benches = Benches(study._entrants, editions, None if local else pack(study._entrants))
    outcomes, done = np.empty((len(OUTCOMES), sheet.total), np.float32), 0
    with (
        open_workers(benches, study._workers, scheduler=study._scheduler) as pool,
        progress_bar(sheet.total, f"games ({label})", study._progress) as advance,
    ):
        for trials, seconds in pool.map(sheet.tasks()):
            outcomes[:, done : done + len(trials)] = [trials[name] for name in OUTCOMES]
            done += len(trials)
            sheet.learn(len(trials), seconds)
            advance(len(trials))
    by_deal = dict(zip(OUTCOMES, outcomes.reshape(len(OUTCOMES), study.deals, -1), strict=True))
    by_deal["lead"] = by_deal.pop("margin")  # over the mean rival; a margin is over the best one
    shape = (study.deals, len(subjects), len(sheet.seats))
    return (
        {name: values[:, :1].copy() for name, values in by_deal.items()},
        {name: values[:, 1:].reshape(shape).mean(axis=2) for name, values in by_deal.items()},
    )
