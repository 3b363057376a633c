"""The sequential test of whether the first agent is better than the rest."""

from dataclasses import KW_ONLY, dataclass
from numbers import Real

import numpy as np

from ttr_sim._support.errors import InputError

VERDICTS = ("better", "not_better")
MAX_ELO = 1000
PRIOR_DEALS = 4  # the weight of the first guess at a deal's variance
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
    """

    def __init__(self, sprt: Sprt, most_points: int, games_per_deal: int) -> None:
        self.sprt = sprt
        self._most = most_points
        self._first_guess = 0.25 / games_per_deal
        self.verdict: str | None = None
        self.log_evidence = [0.0, 0.0]  # for each of VERDICTS
        self._deals, self._sum, self._squares = 0, 0, 0

    def add(self, points: np.ndarray) -> int:
        """Take the first agent's points in further deals, and return how many of them the test needed."""
        sums, squares = _running(self._sum, points), _running(self._squares, points**2)
        earlier = self._deals + np.arange(len(points))
        deviations = (squares[:-1] - sums[:-1].astype(float) ** 2 / np.maximum(earlier, 1)) / self._most**2
        variance = (deviations + PRIOR_DEALS * self._first_guess) / (earlier + PRIOR_DEALS)

        worse, better = (1 / (1 + 10 ** (-elo / 400)) for elo in (self.sprt.elo0, self.sprt.elo1))
        stake, shares = (better - worse) / (variance + (better - worse) ** 2), points / self._most
        gains = (
            np.minimum(stake, MOST_STAKED / worse) * (shares - worse),
            np.minimum(stake, MOST_STAKED / (1 - better)) * (better - shares),
        )
        logs = np.array([_running(log, np.log1p(g)) for log, g in zip(self.log_evidence, gains, strict=True)])
        enough = logs >= -np.log([[self.sprt.alpha], [self.sprt.beta]])
        settled = np.flatnonzero(enough.any(axis=0))
        used = int(settled[0]) if len(settled) else len(points)
        self._deals = self._deals + used
        self._sum = int(sums[used])
        self._squares = int(squares[used])
        self.log_evidence = logs[:, used].tolist()
        if len(settled):
            self.verdict = VERDICTS[int(enough[:, used].argmax())]
        return used


def _running(first: float, steps: np.ndarray) -> np.ndarray:
    """`first`, then the total after each step."""
    return np.cumsum(np.concatenate([[first], steps]))
