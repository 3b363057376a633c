"""Playing a list of changes on shared deals.

A change to one seat is played once for each seat of a deal, so the luck of the deal largely cancels. The
unchanged deal is played once, and serves every change.
"""

import math
from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._editions import tables_of
from ttr_sim._game import deal_seeds, to_word
from ttr_sim._runner import JOB, MAX_SET_UP, Outcomes, Referee, Runner, recheck_stored
from ttr_sim._support.progress import progress_bar
from ttr_sim.analysis._journal import outcome_log
from ttr_sim.analysis._relabelling import DEALS_PER_ORDER, MOST_ORDERS, Relabelling, orders_of
from ttr_sim.analysis._study import Study, spoiled_by
from ttr_sim.analysis._trials import CLOSE, DENY, GIVE, NOTHING, OUTCOMES, TRIAL, note_outcomes, set_up_trials

SERIES_SIZE = 1 << 32  # series n starts at deal n * SERIES_SIZE, so no two series share a deal
CHECK_SERIES = 4  # advice is checked on it, and worked out on those before it


class _Experiment:
    """Trials, numbered deal by deal, as a workload for the runner."""

    kernels = (set_up_trials, note_outcomes)

    def __init__(self, study: Study, kind: int, subjects: Sequence[int], series: int) -> None:
        self.edition = study.edition
        self._players = study.players
        self._labels = [entrant.label for entrant in study._entrants]
        self._about_routes = kind in (GIVE, DENY, CLOSE)
        self.seats = [NONE] if kind == CLOSE else list(range(study.players))
        changes = [(kind, subject, seat) for subject in subjects for seat in self.seats]
        self._one_deal = np.array([(NOTHING, 0, NONE), *changes], TRIAL)
        self.games = len(self._one_deal) * study.deals
        self._deal_seeds = deal_seeds(to_word(study.seed), series * SERIES_SIZE + np.arange(study.deals))
        seatings = len(study._schedule.tables) * math.factorial(study.players)
        self._seatings = study._schedule.lineups(0, min(seatings, study.deals))
        # Users' bots and trained networks may know a board by its order, so they get it as it is.
        shuffle = all(entrant.suits_threads for entrant in study._entrants)
        count = min(MOST_ORDERS, math.ceil(study.deals / DEALS_PER_ORDER)) if shuffle else 1
        self._orders = orders_of(study.edition, count, study.seed)

    def lineups(self, start: int, stop: int) -> np.ndarray:
        return self._seatings[np.arange(start, stop) // len(self._one_deal) % len(self._seatings)]

    def play(self, referee: Referee, start: int, stop: int) -> np.ndarray:
        """[trial, outcome]."""
        per_order = DEALS_PER_ORDER * len(self._one_deal)
        outcomes = []
        while start < stop:
            block = start // per_order
            end = min(stop, start + MAX_SET_UP, (block + 1) * per_order)
            outcomes.append(self._play_in(self._orders[block % len(self._orders)], referee, start, end))
            start = end
        return np.concatenate(outcomes)

    def _play_in(self, order: Relabelling, referee: Referee, start: int, stop: int) -> np.ndarray:
        deals, rows = np.divmod(np.arange(start, stop), len(self._one_deal))
        trials = self._one_deal[rows]
        tables = tables_of(order.edition)
        if self._about_routes:
            trials["subject"] = order.routes[trials["subject"]]
        jobs = np.zeros(len(trials), JOB)
        jobs["seed"] = self._deal_seeds[deals]
        jobs["lineup"][:, : self._players] = self.lineups(start, stop)
        set_up_trials(trials, jobs, referee.states, tables, self._players)
        played = referee.play(order.edition, self._players, jobs, set_up=True, stop_at_failure=True)
        for failure in played.failures:
            raise spoiled_by(self._labels[jobs["lineup"][failure.job, failure.seat]], failure.message)
        outcomes = np.zeros((len(trials), len(OUTCOMES)), np.float32)
        note_outcomes(trials, referee.states, tables, played.scores, outcomes)
        return outcomes


def _numbered(start: int, rows: np.ndarray) -> Outcomes:
    return Outcomes(start, rows, {})


def _outcomes_in_order(
    runner: Runner, games: int, piece: Path | None, trust_stored: bool
) -> Generator[np.ndarray, None, None]:
    """The outcomes of all the trials: first those in the journal, and then the rest, which are added to it."""
    with outcome_log(piece) as log:
        stored = [] if log is None else log.arrays
        starts = list(accumulate(map(len, stored), initial=0))
        if piece is not None and not trust_stored:
            recheck_stored(runner, map(_numbered, starts, stored), _numbered, piece.parent)
        yield from stored
        for task in runner.play(starts[-1], games):
            if log is not None:
                log.append(task.result)
            yield task.result


def run_changes(
    study: Study, kind: int, subjects: Sequence[int], label: str, series: int = 0
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Each outcome as a mean over the seats: unchanged, (deals, 1), and changed, (deals, subjects)."""
    experiment = _Experiment(study, kind, subjects, series)
    games = experiment.games
    done = 0
    outcomes = np.empty((len(OUTCOMES), games), np.float32)
    piece = study._piece(study._entrants, "changes", kind, list(map(int, subjects)), series, study.deals)
    with (
        Runner(
            experiment, study._entrants, games=games, workers=study._workers, scheduler=study._scheduler
        ) as runner,
        progress_bar(games, f"games ({label})", study._progress) as advance,
        closing(_outcomes_in_order(runner, games, piece, study._trust_stored)) as parts,
    ):
        for part in parts:
            outcomes[:, done : done + len(part)] = part.T
            done += len(part)
            advance(len(part))
    by_deal = dict(zip(OUTCOMES, outcomes.reshape(len(OUTCOMES), study.deals, -1), strict=True))
    shape = (study.deals, len(subjects), len(experiment.seats))
    return (
        {name: values[:, :1].copy() for name, values in by_deal.items()},
        {name: values[:, 1:].reshape(shape).mean(axis=2) for name, values in by_deal.items()},
    )
