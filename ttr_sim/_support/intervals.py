"""Confidence intervals. Games on one deal are related; deals are independent."""

from typing import Any, NamedTuple

import numpy as np

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """Values with the ends of their 95% intervals."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def columns(self, name: str) -> dict[str, np.ndarray]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def standard_errors(freedom: Any = np.inf) -> Any:
    """Find how many an interval reaches to each side, by Student's distribution."""
    from scipy.special import stdtrit

    return stdtrit(np.maximum(freedom, 1), (1 + CONFIDENCE) / 2)


def mean_interval(sums: np.ndarray, squares: np.ndarray, deals: int, per_deal: np.ndarray) -> Estimate:
    """Compute Student's interval for a mean per game, from each deal's total over its `per_deal` games."""
    mean = sums / deals / per_deal
    if deals < 2:
        return Estimate(mean, mean * np.nan, mean * np.nan)
    variance = np.maximum(squares - sums**2 / deals, 0) / (deals - 1) / per_deal**2
    reach = standard_errors(deals - 1) * np.sqrt(variance / deals)
    return Estimate(mean, mean - reach, mean + reach)


def wilson_interval(rate: np.ndarray, trials: Any, freedom: Any = np.inf) -> Estimate:
    """Compute Wilson's interval for a rate over so many independent trials, which need not be a whole number."""
    pull = standard_errors(freedom) ** 2 / trials
    centre = (rate + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, np.clip(centre - reach, 0, rate), np.clip(centre + reach, rate, 1))


class Ratio:
    """Sums over deals for an array of ratios, such as wins to times held."""

    def __init__(self, size: int) -> None:
        self._sums = np.zeros((6, size))

    def add(self, top: np.ndarray, bottom: np.ndarray) -> None:
        """Take in some deals, a row for each."""
        terms = (top, bottom, top**2, top * bottom, bottom**2, bottom > 0)
        self._sums += [term.sum(axis=0) for term in terms]

    def moments(self) -> tuple[np.ndarray, ...]:
        """Return the ratios, their variances by the delta method, and how many deals each rests on."""
        top, bottom, tops, products, bottoms, deals = np.where(self._sums[1] > 0, self._sums, np.nan)
        ratio = top / bottom
        variance = np.maximum(tops - 2 * ratio * products + ratio**2 * bottoms, 0) / bottom**2
        return ratio, variance, deals

    def mean(self) -> Estimate:
        """Compute Student's interval, by the delta method. It is NaN for fewer than two deals."""
        ratio, variance, deals = self.moments()
        freedom = np.where(deals > 1, deals - 1, np.nan)
        reach = standard_errors(freedom) * np.sqrt(variance * deals / freedom)
        return Estimate(ratio, ratio - reach, ratio + reach)

    def share(self) -> Estimate:
        """Compute Wilson's interval, on as many independent trials as would give the variance of the deals."""
        rate, variance, deals = self.moments()
        of_a_trial = rate * (1 - rate)
        with np.errstate(invalid="ignore", divide="ignore"):
            trials = np.where(of_a_trial > 0, of_a_trial / (variance + of_a_trial / deals**2), deals)
        return wilson_interval(rate, trials)
