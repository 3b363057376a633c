"""Intervals and ratings from sums over deals. Games on one deal are related; deals are independent."""

import numpy as np

from ttr_sim._support.intervals import Estimate, standard_errors, wilson_interval

ELO_PER_LOGIT = 400 / np.log(10)
_NEWTON_STEPS, _TOLERANCE, _LONGEST_STEP = 200, 1e-10, 2.0


def rate_interval(sums: np.ndarray, squares: np.ndarray, deals: int, per_deal: np.ndarray) -> Estimate:
    """Wilson's interval for a rate, on as many independent games as would give the variance of the deals."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = sums / deals / per_deal
        of_a_game = rate * (1 - rate)
        deviations = np.maximum(squares - sums**2 / deals, 0) / per_deal**2
        of_a_deal = (deviations + of_a_game / per_deal) / deals  # one more deal, of unrelated games
        games = deals * np.where(of_a_game > 0, of_a_game / of_a_deal, per_deal)
        return wilson_interval(rate, games, deals - 1)


def _laplacian(weights: np.ndarray) -> np.ndarray:
    return np.diag(weights.sum(axis=1)) - weights


def fit_ratings(
    points: np.ndarray, products: np.ndarray, deals: int, meetings: np.ndarray, anchor: int | None = None
) -> Estimate:
    """Bradley-Terry ratings on the Elo scale, with sandwich intervals over deals.

    Args:
        points: By agent, the rivals that it finished ahead of, a tie counting half.
        products: [a, b]: the sum over deals of a's points in the deal times b's.
        meetings: [a, b]: the games of one deal that seat both. The diagonal is ignored.
        anchor: The agent whose rating is 0. Without one, the mean is.
    """
    count = len(points)
    met = (meetings > 0) & ~np.eye(count, dtype=bool)
    rivals = met.sum(axis=1)
    # About one tied game for each agent, spread over its rivals, keeps an unbeaten one finite.
    prior = met * 2 / (rivals[:, None] + rivals)
    games, scored = met * meetings * deals + prior, points + prior.sum(axis=1) / 2
    logits = np.zeros(count)
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(logits - logits[:, None]))
        # Adding a constant fixes the mean, which the games leave free.
        inverse = np.linalg.inv(_laplacian(games * chance * (1 - chance)) + 1 / count)
        step = inverse @ (scored - (games * chance).sum(axis=1))
        longest = np.abs(step).max()
        logits += step / max(1, longest / _LONGEST_STEP)
        if longest < _TOLERANCE:
            break
    spread = (products - np.outer(points, points) / deals) * deals / max(deals - 1, 1)
    if deals < 2:
        spread = _laplacian(games * chance * (1 - chance))
    spread = spread + _laplacian(prior * (chance**2 + (1 - chance) ** 2) / 2)
    shift = np.eye(count) - (1 / count if anchor is None else np.eye(count)[anchor])
    variance = np.diag(shift @ inverse @ spread @ inverse @ shift.T)
    ratings = ELO_PER_LOGIT * (shift @ logits)
    reach = ELO_PER_LOGIT * standard_errors(deals - 1) * np.sqrt(np.maximum(variance, 0))
    return Estimate(ratings, ratings - reach, ratings + reach)
