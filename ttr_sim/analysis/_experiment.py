"""Playing a list of changes on shared deals.

A change to one seat is played once for each seat of a deal, so the luck of the deal largely cancels. The
unchanged deal is played once, and serves every change.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._editions import tables_of
from ttr_sim._game import deal_seeds, to_word
from ttr_sim._runner import JOB, MAX_SET_UP, Outcomes, Referee, Runner, recheck_stored
from ttr_sim._support.progress import progress_bar
from ttr_sim.analysis._journal import outcome_log
from ttr_sim.analysis._relabelling import (
    DEALS_PER_RELABELLING,
    MOST_RELABELLINGS,
    Relabelling,
    relabellings_of,
)
from ttr_sim.analysis._study import Study, forfeit_error
from ttr_sim.analysis._trials import CLOSE, DENY, GIVE, NOTHING, OUTCOMES, TRIAL, note_outcomes, set_up_trials

SERIES_SIZE = 1 << 32  # series n starts at deal n * SERIES_SIZE, so no two series share a deal
CHECK_SERIES = 4  # proposed ticket values are checked on it, and fitted on those before it


class DealWorkload(ABC):
    """A workload for the runner, whose games are numbered deal by deal.

    The seatings take turns over the deals, and the board is relabelled after each `deals_per_relabelling` of them.
    """

    kernels: Sequence[Any]
    deals_per_relabelling, most_relabellings = DEALS_PER_RELABELLING, MOST_RELABELLINGS

    def __init__(self, study: Study, series: int, deals: int, games_per_deal: int) -> None:
        self.edition = study.edition
        self.games = deals * games_per_deal
        self._games_per_deal = games_per_deal
        self._players = study.players
        self._labels = [entrant.label for entrant in study._entrants]
        self._deal_seeds = deal_seeds(to_word(study.seed), series * SERIES_SIZE + np.arange(deals))
        seatings = len(study._schedule.tables) * math.factorial(study.players)
        self._seatings = study._schedule.lineups(0, min(seatings, deals))
        # Users' bots and trained networks may know a board by its order, so they get it as it is.
        shuffle = all(entrant.suits_threads for entrant in study._entrants)
        count = min(self.most_relabellings, math.ceil(deals / self.deals_per_relabelling)) if shuffle else 1
        self._relabellings = relabellings_of(study.edition, count, study.seed)

    def lineups(self, start: int, stop: int) -> np.ndarray:
        """List who sits where in a range of games, as [game, seat]."""
        return self._seatings[np.arange(start, stop) // self._games_per_deal % len(self._seatings)]

    def play(self, referee: Referee, start: int, stop: int) -> np.ndarray:
        """Play a range of games, and return a row for each."""
        block_size = self.deals_per_relabelling * self._games_per_deal
        outcomes = []
        while start < stop:
            block = start // block_size
            end = min(stop, start + MAX_SET_UP, (block + 1) * block_size)
            outcomes.append(
                self._play_in(self._relabellings[block % len(self._relabellings)], referee, start, end)
            )
            start = end
        return np.concatenate(outcomes)

    @abstractmethod
    def _play_in(self, order: Relabelling, referee: Referee, start: int, stop: int) -> np.ndarray:
        """Play at most `MAX_SET_UP` games under one relabelling, and return a row for each."""

    def _set_up(self, order: Relabelling, referee: Referee, start: int, trials: np.ndarray) -> np.ndarray:
        """Deal a game for each trial into the referee's states, make its change, and return the jobs."""
        stop = start + len(trials)
        jobs = np.zeros(len(trials), JOB)
        jobs["seed"] = self._deal_seeds[np.arange(start, stop) // self._games_per_deal]
        jobs["lineup"][:, : self._players] = self.lineups(start, stop)
        set_up_trials(trials, jobs, referee.states, tables_of(order.edition), self._players)
        return jobs

    def _play_jobs(self, order: Relabelling, referee: Referee, jobs: np.ndarray) -> np.ndarray:
        """Play the games that are set up, and return their scores."""
        played = referee.play(order.edition, self._players, jobs, set_up=True, stop_at_failure=True)
        for failure in played.failures:
            raise forfeit_error(self._labels[jobs["lineup"][failure.job, failure.seat]], failure.message)
        return played.scores


class _Experiment(DealWorkload):
    """Each deal played unchanged, and then with each change. A game's row holds its `OUTCOMES`."""

    kernels = (set_up_trials, note_outcomes)

    def __init__(self, study: Study, kind: int, subjects: Sequence[int], series: int) -> None:
        self._about_routes = kind in (GIVE, DENY, CLOSE)
        self.seats = [NONE] if kind == CLOSE else list(range(study.players))
        changes = [(kind, subject, seat) for subject in subjects for seat in self.seats]
        self._one_deal = np.array([(NOTHING, 0, NONE), *changes], TRIAL)
        super().__init__(study, series, study.deals, len(self._one_deal))

    def _play_in(self, order: Relabelling, referee: Referee, start: int, stop: int) -> np.ndarray:
        trials = self._one_deal[np.arange(start, stop) % len(self._one_deal)]
        if self._about_routes:
            trials["subject"] = order.routes[trials["subject"]]
        scores = self._play_jobs(order, referee, self._set_up(order, referee, start, trials))
        outcomes = np.zeros((len(trials), len(OUTCOMES)), np.float32)
        note_outcomes(trials, referee.states, tables_of(order.edition), scores, outcomes)
        return outcomes


def _numbered(start: int, rows: np.ndarray) -> Outcomes:
    return Outcomes(start, rows, {})


def _outcomes_in_order(
    runner: Runner, games: int, piece: Path | None, trust_stored: bool
) -> Generator[np.ndarray, None, None]:
    """Yield the outcomes of all the games: first those in the journal, and then the rest, which are added to it."""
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


def play_workload(
    study: Study, workload: DealWorkload, label: str, *work: Any
) -> Generator[np.ndarray, None, None]:
    """Yield the rows of all a workload's games, in parts. `work` names them in the study's journal."""
    games, piece = workload.games, study._piece(study._entrants, *work)
    with (
        Runner(
            workload, study._entrants, games=games, workers=study._workers, scheduler=study._scheduler
        ) as runner,
        progress_bar(games, f"games ({label})", study._progress) as advance,
        closing(_outcomes_in_order(runner, games, piece, study._trust_stored)) as parts,
    ):
        for part in parts:
            yield part
            advance(len(part))


def run_changes(
    study: Study, kind: int, subjects: Sequence[int], label: str, series: int = 0
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Play each change, and return each outcome as a mean over the seats.

    The first dict is of the unchanged games, (deals, 1), and the second of the changed ones, (deals, subjects).
    """
    experiment = _Experiment(study, kind, subjects, series)
    done = 0
    outcomes = np.empty((len(OUTCOMES), experiment.games), np.float32)
    work = "changes", kind, list(map(int, subjects)), series, study.deals
    with closing(play_workload(study, experiment, label, *work)) as parts:
        for part in parts:
            outcomes[:, done : done + len(part)] = part.T
            done += len(part)
    by_deal = dict(zip(OUTCOMES, outcomes.reshape(len(OUTCOMES), study.deals, -1), strict=True))
    shape = (study.deals, len(subjects), len(experiment.seats))
    return (
        {name: values[:, :1].copy() for name, values in by_deal.items()},
        {name: values[:, 1:].reshape(shape).mean(axis=2) for name, values in by_deal.items()},
    )
