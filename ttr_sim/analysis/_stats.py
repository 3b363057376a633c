"""Intervals, false-discovery flags and spreads. Deals are independent; the games of one deal are not."""

import numpy as np
import pandas as pd
from scipy import special

from ttr_sim._support.intervals import Estimate, mean_interval, standard_errors

FALSE_DISCOVERY_RATE = 0.05
FEWEST_DEALS_TO_FLAG = 30  # below this, Student's tail is no guide for wins and losses
UNSEEN_SQUARES = 0.5  # added to each sum of squares, so that a few equal outcomes never look certain


def mean_of(samples: np.ndarray) -> Estimate:
    """Return the mean of each column, given a row for each deal."""
    samples = np.asarray(samples, float)
    return mean_interval(samples.sum(0), (samples**2).sum(0) + UNSEEN_SQUARES, len(samples), np.ones(()))


def error_of(estimate: Estimate, deals: float = np.inf) -> np.ndarray:
    """Recover the standard errors from an estimate's intervals."""
    return (estimate.high - estimate.low) / 2 / standard_errors(deals - 1)


def flags_of(estimate: Estimate, deals: int) -> np.ndarray:
    """Find which values differ from zero, by Benjamini and Hochberg's rule over all that are not NaN."""
    from scipy.stats import false_discovery_control  # slow to import, and no worker needs it

    tested = ~np.isnan(estimate.value)
    flagged = np.zeros(len(estimate.value), bool)
    if deals >= FEWEST_DEALS_TO_FLAG and tested.any():
        chances = 2 * special.stdtr(deals - 1, -np.abs(estimate.value / error_of(estimate, deals))[tested])
        flagged[tested] = false_discovery_control(chances) <= FALSE_DISCOVERY_RATE
    return flagged


def estimate_in(table: pd.DataFrame, name: str) -> Estimate:
    """Read a table's column, with its `_low` and `_high`, as an estimate."""
    return Estimate(*(table[f"{name}{end}"].to_numpy(float) for end in ("", "_low", "_high")))


def change_between(before: Estimate, after: Estimate) -> Estimate:
    """Estimate `after` less `before`, as if they were independent. On shared deals that errs on the safe side."""
    change = after.value - before.value
    reach = standard_errors() * np.hypot(error_of(before), error_of(after))
    return Estimate(change, change - reach, change + reach)


def effect_columns(name: str, differences: np.ndarray) -> dict[str, np.ndarray]:
    """Return mean differences, with intervals and flags."""
    estimate = mean_of(differences)
    flagged = flags_of(estimate, len(differences))
    if name in ("win", "premium"):
        estimate = Estimate(*np.clip(estimate, -1, 1))
    return estimate.columns(name) | {f"{name}_flagged": flagged}


def spread_of(differences: np.ndarray) -> Estimate:
    """Return the standard deviation of the columns' true means: that of their sample means, less sampling noise."""
    deals, count = differences.shape
    centred = differences - differences.mean(axis=1, keepdims=True, dtype=float)
    means = centred.mean(axis=0)
    noise = (np.cov(centred, rowvar=False) + np.eye(count) * UNSEEN_SQUARES / (deals - 1)) / deals
    squares = means @ means - np.trace(noise)
    noise_squared = (noise**2).sum()
    # The variance of a quadratic form in nearly normal means.
    error = np.sqrt(4 * max(0, means @ noise @ means - noise_squared) + 2 * noise_squared)
    reach = standard_errors(deals - 1) * error
    low = squares - reach if deals >= FEWEST_DEALS_TO_FLAG else 0
    return Estimate(*np.sqrt(np.maximum([squares, low, max(squares, 0) + reach], 0) / (count - 1)))


def win_chance_per_point(squared_lead: float, players: int) -> float:
    """Return the win chance that one more point brings, from the mean squared lead and taking scores as normal."""
    score_deviation = np.sqrt(max(1.0, squared_lead * (players - 1) / players))
    lead = np.linspace(-6, 6, 241)
    density = (players - 1) * np.exp(-(lead**2)) / (2 * np.pi) * special.ndtr(lead) ** (players - 2)
    return float(np.trapezoid(density, lead) / score_deviation)
