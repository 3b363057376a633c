"""The sequential test of whether the first agent is better than the rest."""

from dataclasses import KW_ONLY, dataclass
from numbers import Real

import numpy as np

from ttr_sim._support.errors import InputError

VERDICTS = ("better", "not_better")
MAX_ELO = 1000
PRIOR_DEALS = 4  # the weight of the first guess at a deal's variance
MOST_FORFEITED = 0.05  # of the games
MOST_STAKED = 0.9  # the share of the evidence that one deal may cost


@dataclass(frozen=True)
class Sprt:
    """A sequential test between two Elo leads of the first agent over its rivals.

    Attributes:
        elo0: The lead that counts as not better.
        elo1: The lead that counts as better.
        alpha: The greatest chance of the verdict "better" when the lead is `elo0` or less.
        beta: The greatest chance of the verdict "not_better" when the lead is `elo1` or more.
    """

    elo0: float = 0.0
    elo1: float = 20.0
    _: KW_ONLY
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, bool) or not isinstance(value, Real):
                raise InputError(f"{name} must be a number, not {value!r}")
            object.__setattr__(self, name, float(value))
        if not -MAX_ELO <= self.elo0 < self.elo1 <= MAX_ELO:
            raise InputError(
                f"the sequential test needs -{MAX_ELO} <= elo0 < elo1 <= {MAX_ELO}, "
                f"not {self.elo0:g} and {self.elo1:g}"
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise InputError(
                f"alpha and beta must lie between 0 and 0.5, not {self.alpha:g} and {self.beta:g}"
            )


class SequentialTest:
    """Two likelihood ratios in betting form, on the first agent's share of each deal's points.

    Each deal multiplies the evidence against a hypothesis by 1 + stake * (how far the share lay beyond it).
    The stake comes from earlier deals alone, so under that hypothesis the product cannot gain on average, and
    by Ville's inequality reaches 1 / alpha with a chance of at most alpha, however shares are distributed.
    Stakes are those at which it grows like Wald's ratio. The usual normal approximation errs too often when
    most deals are split evenly. It looks after every deal, so where it stops does not depend on the batches.

    A forfeited game counts against each verdict, so neither can rest on one. If many are forfeited, the test stops
    without a verdict where counting them at face value would have given one.
    """

    def __init__(self, sprt: Sprt, most_points: int, games_per_deal: int) -> None:
        self.sprt = sprt
        self._most = most_points
        self._games_per_deal = games_per_deal
        self.verdict: str | None = None
        self.stopped = False
        self.log_evidence = [0.0, 0.0]  # for each of VERDICTS
        self._at_face_value = [0.0, 0.0]
        self.forfeits = self._deals = self._sum = self._squares = 0

    def add(self, points: np.ndarray, forfeits: np.ndarray, from_forfeits: np.ndarray) -> int:
        """Take further deals, and return how many of them the test needed.

        Args:
            points: The first agent's.
            forfeits: How many of each deal's games were forfeited.
            from_forfeits: The part of `points` that came from those.
        """
        sums, squares = _running(self._sum, points), _running(self._squares, points**2)
        earlier = self._deals + np.arange(len(points))
        deviations = (squares[:-1] - sums[:-1].astype(float) ** 2 / np.maximum(earlier, 1)) / self._most**2
        variance = (deviations + PRIOR_DEALS * 0.25 / self._games_per_deal) / (earlier + PRIOR_DEALS)

        least = points - from_forfeits
        most = least + forfeits * self._most // self._games_per_deal
        logs = self._evidence(self.log_evidence, variance, least, most)
        at_face_value = self._evidence(self._at_face_value, variance, points, points)
        needed = -np.log([[self.sprt.alpha], [self.sprt.beta]])
        enough = logs >= needed
        forfeited = _running(self.forfeits, forfeits)
        games = (self._deals + np.arange(len(forfeited))) * self._games_per_deal
        spoilt = (at_face_value >= needed).any(axis=0) & (forfeited > MOST_FORFEITED * games)

        stops = np.flatnonzero(enough.any(axis=0) | spoilt)
        used = int(stops[0]) if len(stops) else len(points)
        self._deals += used
        self._sum, self._squares, self.forfeits = int(sums[used]), int(squares[used]), int(forfeited[used])
        self.log_evidence, self._at_face_value = logs[:, used].tolist(), at_face_value[:, used].tolist()
        self.stopped = len(stops) > 0
        if enough[:, used].any():
            self.verdict = VERDICTS[int(enough[:, used].argmax())]
        return used

    def _evidence(
        self, logs: list[float], variance: np.ndarray, least: np.ndarray, most: np.ndarray
    ) -> np.ndarray:
        """Sum the evidence for each verdict. [verdict, deal]. "better" goes by the least points that a deal may stand
        for, the other by the most.
        """
        worse, better = (1 / (1 + 10 ** (-elo / 400)) for elo in (self.sprt.elo0, self.sprt.elo1))
        stake = (better - worse) / (variance + (better - worse) ** 2)
        gains = (
            np.minimum(stake, MOST_STAKED / worse) * (least / self._most - worse),
            np.minimum(stake, MOST_STAKED / (1 - better)) * (better - most / self._most),
        )
        return np.array([_running(log, np.log1p(gain)) for log, gain in zip(logs, gains, strict=True)])

    @property
    def spoilt(self) -> bool:
        """Whether it is forfeits that stand in the way of a verdict."""
        return self.verdict is None and self.forfeits > MOST_FORFEITED * self._deals * self._games_per_deal


def _running(first: float, steps: np.ndarray) -> np.ndarray:
    """Return `first`, then the total after each step."""
    return np.cumsum(np.concatenate([[first], steps]))
