"""Scores with their intervals. A table's deals, or its decisions, are the independent samples."""

from collections.abc import Sequence

import numpy as np

from ttr_sim._support.intervals import standard_errors, wilson_interval

Figures = tuple[float, float, float]  # a value, and the ends of its 95% interval


def weighted_mean(
    samples: Sequence[np.ndarray], weights: Sequence[float], is_rate: bool, floor: float = -np.inf
) -> Figures:
    """Estimate a weighted mean of the tables' means.

    The interval is Student's, cut at `floor`. A rate has Wilson's, on as many trials as would give the same variance.
    """
    shares = np.divide(weights, sum(weights))
    counts = np.array([len(sample) for sample in samples])
    mean = round(
        float(shares @ [sample.mean() for sample in samples]), 12
    )  # the shares may not add up to just 1
    variance = float(shares**2 @ ([sample.var(ddof=1) for sample in samples] / counts))
    freedom = (counts - 1).sum()
    if not is_rate:
        reach = float(standard_errors(freedom) * np.sqrt(variance))
        return mean, max(mean - reach, floor), mean + reach
    of_a_trial = mean * (1 - mean)
    if of_a_trial < 1e-9:
        trials = 1 / (shares**2 / counts).sum()
    else:  # the second term keeps some doubt where all of a table's deals came out alike
        trials = of_a_trial / (variance + of_a_trial * (shares**2 / counts**2).sum())
    _, low, high = wilson_interval(np.array(mean), trials)
    return mean, float(low), float(high)


def columns(name: str, figures: Figures | None) -> dict[str, float | None]:
    names = (name, f"{name}_low", f"{name}_high")
    return dict(zip(names, figures or (None, None, None), strict=True))
