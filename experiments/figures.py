"""How the experiments print a figure with its interval."""

from collections.abc import Iterable

from scipy.stats import binomtest


def share(hits: Iterable[bool]) -> str:
    """Count the hits, with the exact 95% interval of their share."""
    hits = list(hits)
    low, high = binomtest(sum(hits), len(hits)).proportion_ci()
    return f"{sum(hits)} of {len(hits)} ({low:.0%} to {high:.0%})"
