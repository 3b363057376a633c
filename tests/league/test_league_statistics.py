import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import optimize, stats

from ttr_sim import InputError
from ttr_sim._support.intervals import mean_interval
from ttr_sim.league import Sprt
from ttr_sim.league._batch import Batch, outcome_dtype
from ttr_sim.league._schedule import make_schedule
from ttr_sim.league._stats import ELO_PER_LOGIT
from ttr_sim.league._tally import Tally

experiment = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "experiments/leagues/intervals.py"))


def duel(shares):
    """A tally of two agents, given the first one's share of each game."""
    schedule = make_schedule(2, 2, False, None, 0)
    outcomes, lineups = np.zeros(len(shares), outcome_dtype(2)), schedule.lineups(0, len(shares))
    shares = np.array(shares)[:, None]
    outcomes["win"], outcomes["forfeit"] = np.where(lineups == 0, shares, 1 - shares), -1
    tally = Tally(schedule)
    tally.add(Batch(0, outcomes, np.zeros((2, 2))))
    return tally


def simulated(world, deals):
    schedule = world.schedule()
    return schedule, experiment.simulate(world, schedule, 0, deals, np.random.default_rng(1))


def test_three_wins_in_four_are_191_elo_and_a_tie_counts_half():
    for shares in ([1, 1, 1, 0], [1, 0.5, 0.5, 1]):
        assert duel(shares * 5000).ratings(anchor=1).value == pytest.approx([190.85, 0], abs=0.05)


def test_an_unbeaten_agent_has_a_finite_rating_that_grows_with_the_evidence():
    few, many = (duel([1] * games).ratings(anchor=1) for games in (20, 2_000))
    assert 0 < few.low[0] < many.low[0] < many.value[0] < many.high[0] == np.inf
    rate = duel([1] * 200).win_rates()
    assert (rate.value[0], rate.high[0]) == (1, 1)
    assert rate.low[0] == pytest.approx(
        stats.binomtest(200, 200).proportion_ci(method="wilson").low, abs=1e-3
    )


def test_intervals_are_taken_over_deals():
    def width(shares):
        rate = duel(shares * 500).win_rates()
        return rate.high[0] - rate.low[0]

    unrelated = width([1, 1, 1, 0, 0, 1, 0, 0])
    assert unrelated == pytest.approx(2 * 1.96 * 0.5 / np.sqrt(4000), rel=0.01)
    assert width([1, 1, 0, 0] * 2) == pytest.approx(unrelated * np.sqrt(2), rel=0.01)
    assert 0 < width([1, 0] * 4) < unrelated / 20


def test_a_mean_has_students_interval():
    totals = np.array([3.0, 9, 4, 12, 7])
    estimate = mean_interval(totals.sum(), (totals**2).sum(), 5, np.array(2))
    assert estimate[1:] == pytest.approx(tuple(stats.ttest_1samp(totals / 2, 0).confidence_interval()))


def test_ratings_maximise_the_likelihood_of_finishing_orders():
    schedule, batch = simulated(experiment.World((120, 0, -20, -100), players=3), 500)
    tally = Tally(schedule)
    tally.add(batch)
    order = np.argsort(-batch.outcomes["points"][:, 0], axis=1)
    places = np.take_along_axis(schedule.lineups(0, len(batch)), order, axis=1)

    def surprise(logits):
        return np.logaddexp(0, logits[places[:, [1, 2, 2]]] - logits[places[:, [0, 0, 1]]]).mean()

    best = optimize.minimize(surprise, np.zeros(4), tol=1e-9).x
    assert tally.ratings().value == pytest.approx(ELO_PER_LOGIT * (best - best.mean()), abs=0.2)


def test_neither_batches_nor_the_order_of_deals_change_anything():
    schedule, batch = simulated(experiment.World((50, 0, -50)), 90)
    whole, pieces = Tally(schedule), Tally(schedule)
    whole.add(batch)
    backwards = batch.outcomes.reshape(90, -1)[::-1].ravel()
    for start in range(0, len(batch), 7):
        pieces.add(Batch(start, backwards[start : start + 7], batch.timings))
    for table in (Tally.ratings, Tally.win_rates, Tally.mean_scores, Tally.head_to_head):
        np.testing.assert_array_equal(table(whole), table(pieces))


@pytest.mark.parametrize("players", [2, 4])
def test_intervals_cover_known_strengths(players):
    world = experiment.World((100, 30, 0, -50, -80), players)
    shares = experiment.coverage(world, 40, 600, np.random.default_rng(2))
    assert ((shares > 0.93) & (shares < 0.97)).all()


def test_the_sequential_test_keeps_its_error_rates():
    sprt, rng = Sprt(0, 50, alpha=0.05, beta=0.15), np.random.default_rng(3)
    false_yes, true_yes = (
        experiment.verdicts(experiment.World((elo, 0)), sprt, 600, rng)[0] for elo in (0, 50)
    )
    assert 0.02 < false_yes / 600 < 0.07
    assert 0.09 < 1 - true_yes / 600 < 0.18


@pytest.mark.parametrize("numbers", [(5, 5), (0, float("nan")), (0, 10, 0), (0, 10, 0.05, 0.5), ("0", 10)])
def test_an_impossible_sequential_test_is_refused(numbers):
    with pytest.raises(InputError):
        Sprt(**dict(zip(("elo0", "elo1", "alpha", "beta"), numbers, strict=False)))
