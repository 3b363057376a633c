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
    """How many an interval reaches to each side, by Student's distribution."""
    from scipy.special import stdtrit

    return stdtrit(np.maximum(freedom, 1), (1 + CONFIDENCE) / 2)


def mean_interval(sums: np.ndarray, squares: np.ndarray, deals: int, per_deal: np.ndarray) -> Estimate:
    """Student's interval for a mean per game, from each deal's total over its `per_deal` games."""
    mean = sums / deals / per_deal
    if deals < 2:
        return Estimate(mean, mean * np.nan, mean * np.nan)
    variance = np.maximum(squares - sums**2 / deals, 0) / (deals - 1) / per_deal**2
    reach = standard_errors(deals - 1) * np.sqrt(variance / deals)
    return Estimate(mean, mean - reach, mean + reach)


def wilson_interval(rate: np.ndarray, trials: Any, freedom: Any = np.inf) -> Estimate:
    """For a rate over so many independent trials, which need not be a whole number."""
    pull = standard_errors(freedom) ** 2 / trials
    centre = (rate + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, np.clip(centre - reach, 0, rate), np.clip(centre + reach, rate, 1))
