"""Intervals and ratings from sums over deals. Games on one deal are related; deals are independent."""

from collections.abc import Callable

import numpy as np

from ttr_sim._support.intervals import Estimate, standard_errors, wilson_interval

ELO_PER_LOGIT = 400 / np.log(10)
_NEWTON_STEPS, _TOLERANCE, _LONGEST_STEP = 200, 1e-10, 2.0
_MOST_STRETCH, _HALVINGS = 4.0, 12


def rate_interval(
    rate: np.ndarray, variance: np.ndarray, deals: np.ndarray | int, games: np.ndarray
) -> Estimate:
    """Compute Wilson's interval for a rate over some games, on as many independent ones as give its `variance`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        of_a_game = rate * (1 - rate)
        variance = variance + of_a_game / games / deals  # as if with one more deal, of unrelated games
        return wilson_interval(rate, np.where(of_a_game > 0, of_a_game / variance, games), deals - 1)


def _laplacian(weights: np.ndarray) -> np.ndarray:
    return np.diag(weights.sum(axis=1)) - weights


def fit_ratings(
    points: np.ndarray,
    games: np.ndarray,
    spread_at: Callable[[np.ndarray], np.ndarray],
    deals: int,
    anchor: int | None = None,
) -> Estimate:
    """Fit Bradley-Terry ratings on the Elo scale, with intervals over deals.

    Args:
        points: [a, b]: the games in which a finished ahead of b, a tie counting half.
        games: [a, b]: the games that seated both, with a diagonal of 0.
        spread_at: Given [a, b], the chance that a finishes ahead of b, the covariance of the agents' total points.
        anchor: The agent whose rating is 0. Without one, the mean is.
    """
    count, rivals = len(points), np.count_nonzero(games, axis=1)
    # About one tied game for each agent, spread over its rivals, keeps an unbeaten one finite.
    prior = (games > 0) * 2 / (rivals[:, None] + rivals)
    logits = _fit(points + prior / 2)
    chance = _chance(logits[:, None] - logits)
    information = _laplacian((games + prior) * chance * (1 - chance))
    inverse = np.linalg.inv(information + 1 / count)
    spread = information if deals < 2 else spread_at(chance)
    spread = spread + _laplacian(prior * (chance**2 + (1 - chance) ** 2) / 2)
    contrasts = np.eye(count) - (1 / count if anchor is None else np.eye(count)[anchor])
    directions = contrasts @ inverse
    errors = np.sqrt(np.maximum(np.einsum("ab,bc,ac->a", directions, spread, directions), 0))
    reach = standard_errors(deals - 1) * errors
    below, above = (
        reach * _stretch(points + prior / 2, logits, side * directions, contrasts, errors, deals)
        for side in (-1, 1)
    )
    ratings = contrasts @ logits
    low, high = _open_ends(points, contrasts, ratings - below, ratings + above)
    return Estimate(ELO_PER_LOGIT * ratings, ELO_PER_LOGIT * low, ELO_PER_LOGIT * high)


def _fit(points: np.ndarray) -> np.ndarray:
    """Return the likeliest logits, by Newton's method."""
    games, logits = points + points.T, np.zeros(len(points))
    for _ in range(_NEWTON_STEPS):
        chance = _chance(logits[:, None] - logits)
        # Adding a constant fixes the mean, which the games leave free.
        information = _laplacian(games * chance * (1 - chance)) + 1 / len(points)
        step = np.linalg.solve(information, (points - games * chance).sum(axis=1))
        longest = np.abs(step).max()
        logits += step / max(1, longest / _LONGEST_STEP)
        if longest < _TOLERANCE:
            break
    return logits


def _stretch(
    points: np.ndarray,
    logits: np.ndarray,
    directions: np.ndarray,
    contrasts: np.ndarray,
    errors: np.ndarray,
    deals: int,
) -> np.ndarray:
    """Return, for each rating, how much further than a parabola the likelihood reaches to one side, or 1.

    A gap that rests on a handful of upsets may be far larger than it looks, and hardly smaller.
    """
    ahead, behind = np.nonzero(points)
    variances = np.maximum(
        np.abs(np.einsum("ab,ab->a", directions, contrasts)), _TOLERANCE
    )  # by the model alone
    steps = standard_errors(deals - 1) * np.maximum(errors, np.sqrt(variances)) / variances
    moves = (directions[:, ahead] - directions[:, behind]) * steps[:, None]
    gaps, counts = logits[ahead] - logits[behind], points[ahead, behind]
    allowed = np.logaddexp(0, -gaps) @ counts + steps**2 * variances / 2
    low, high = np.ones(len(logits)), np.full(len(logits), _MOST_STRETCH)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        within = np.logaddexp(0, -gaps - middle[:, None] * moves) @ counts < allowed
        low, high = np.where(within, middle, low), np.where(within, high, middle)
    return low


def _open_ends(
    points: np.ndarray, contrasts: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the ratings that have no upper or lower limit.

    Only a chain of wins or ties, from b up to a, limits how far a can be above b.
    """
    limited = (points.T > 0) | np.eye(len(points), dtype=bool)
    for _ in range(len(points).bit_length()):
        limited = limited.astype(np.float32) @ limited > 0
    measured_against = contrasts < 0
    no_top, no_bottom = ((measured_against & ~each).any(axis=1) for each in (limited, limited.T))
    return np.where(no_bottom, -np.inf, low), np.where(no_top, np.inf, high)


def _chance(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))
