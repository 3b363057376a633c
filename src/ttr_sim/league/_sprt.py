"""The sequential test of whether the first agent is better than the rest."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ttr_sim._errors import InputError

MAX_ELO = 1000
# Added to the squared deviations: as if two more deals had been seen, one lost and one won outright. Without
# them, a few early deals that happen to agree would look like certainty.
PRIOR_SQUARES = 0.5


@dataclass(frozen=True)
class Sprt:
    """A sequential probability ratio test between two Elo leads of the first agent over its rivals.

    Attributes:
        elo0: The lead that counts as not better.
        elo1: The lead that counts as better.
        alpha: The chance of the verdict "better" when the lead is `elo0`.
        beta: The chance of the verdict "not better" when the lead is `elo1`.
    """

    elo0: float = 0.0
    elo1: float = 20.0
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

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which the test stops."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)


class SequentialTest:
    """The generalised SPRT in its normal approximation, with a deal as one observation.

    It looks after every deal and sums in whole numbers, so where it stops does not depend on the batches.
    """

    def __init__(self, sprt: Sprt, most_points: int) -> None:
        self.sprt, self._most = sprt, most_points
        self.deals, self.llr = 0, 0.0
        self.verdict: str | None = None
        self._sum, self._squares = 0, 0

    def add(self, points: np.ndarray) -> int:
        """Take the first agent's points in further deals, and return how many of them the test needed."""
        deals = self.deals + np.arange(1, len(points) + 1)
        sums, squares = self._sum + np.cumsum(points), self._squares + np.cumsum(points**2)
        mean = sums / self._most / deals
        variance = (squares / self._most**2 - deals * mean**2 + PRIOR_SQUARES) / deals
        worse, better = (1 / (1 + 10 ** (-elo / 400)) for elo in (self.sprt.elo0, self.sprt.elo1))
        llr = deals * (better - worse) * (2 * mean - worse - better) / (2 * variance)
        low, high = self.sprt.bounds
        settled = np.flatnonzero((llr <= low) | (llr >= high))
        last = int(settled[0]) if len(settled) else len(points) - 1
        self.deals, self.llr = int(deals[last]), float(llr[last])
        self._sum, self._squares = int(sums[last]), int(squares[last])
        if len(settled):
            self.verdict = "better" if self.llr > 0 else "not better"
        return last + 1
