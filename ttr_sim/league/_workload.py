"""A league's games, as a workload for the runner."""

from dataclasses import dataclass

import numpy as np

from ttr_sim._core.layout import NONE, SCORE_COLUMNS
from ttr_sim._editions import Edition, bonuses_of
from ttr_sim._game import deal_seeds, to_word
from ttr_sim._runner import FIRST_KEY, JOB, Failure, Played, Referee
from ttr_sim.league._batch import BY_FORFEIT, Batch, Forfeit, outcome_dtype
from ttr_sim.league._schedule import Schedule

TIMED_EVERY = 64  # deals


def keys_of(seeds: np.ndarray, games: np.ndarray, players: int) -> np.ndarray:
    """Return the seed of the agents' random streams in each game. Each rotation of a deal has its own."""
    return deal_seeds(seeds, FIRST_KEY + games % players)


@dataclass(frozen=True)
class LeagueWorkload:
    edition: Edition
    schedule: Schedule
    seed: int
    labels: tuple[str, ...]
    keep_moves: bool
    has_move_time: bool
    kernels = ()

    def lineups(self, start: int, stop: int) -> np.ndarray:
        return self.schedule.lineups(start, stop)

    def play(self, referee: Referee, start: int, stop: int) -> Batch:
        players = self.schedule.players
        numbers = np.arange(start, stop)
        deals = numbers // self.schedule.games_per_deal
        jobs = np.zeros(len(numbers), JOB)
        jobs["seed"] = deal_seeds(to_word(self.seed), deals)
        jobs["key"] = keys_of(jobs["seed"], numbers, players)
        jobs["lineup"][:, :players] = self.lineups(start, stop)
        jobs["timed"] = deals % TIMED_EVERY == 0
        played = referee.play(self.edition, players, jobs, keep_moves=self.keep_moves)
        forfeits = [self._forfeit(start + failure.job, failure) for failure in played.failures]
        batch = Batch(start, _outcomes(played, players), np.zeros(0), forfeits)
        if paid := [bonus.number for bonus in bonuses_of(self.edition)]:
            batch.bonuses = np.ascontiguousarray(played.scores["bonuses"][:, paid, :players])
        if self.keep_moves:
            batch.moves = played.moves
            batch.move_counts = played.move_counts.copy()
        return batch

    def _forfeit(self, game: int, failure: Failure) -> Forfeit:
        hint = "; --move-time sets another limit" * (failure.cause == "time" and not self.has_move_time)
        return Forfeit(
            game=game,
            seat=failure.seat,
            agent=self.labels[self.lineups(game, game + 1)[0, failure.seat]],
            cause=failure.cause,
            message=failure.message + hint,
            traceback=failure.traceback,
            position=failure.position,
            _rng_state=failure.rng_state,
        )


def _outcomes(played: Played, players: int) -> np.ndarray:
    outcomes = np.zeros(len(played.scores), outcome_dtype(players))
    for column, name in enumerate(SCORE_COLUMNS):
        outcomes["points"][:, column] = played.scores[name][:, :players]
    outcomes["win"] = played.scores["win"][:, :players]
    for name in ("turns", "ended_by", "approximate"):
        outcomes[name] = played.scores[name]
    outcomes["forfeit"] = NONE
    for failure in played.failures:
        outcomes["ended_by"][failure.job] = BY_FORFEIT
        outcomes["forfeit"][failure.job] = failure.seat
    return outcomes
