"""The statistics, on numbers whose truth is known."""

import numpy as np
import pytest

from ttr_sim._support.intervals import Ratio
from ttr_sim.analysis._stats import effect_columns, spread_of


def test_flags_keep_false_discoveries_to_one_in_twenty():
    rng, truth = np.random.default_rng(1), np.repeat([0, 0.35], [80, 20])
    flags = np.array([effect_columns("x", rng.normal(truth, 1, (100, 100)))["x_flagged"] for _ in range(200)])
    assert 0.02 < (flags[:, :80].sum(axis=1) / np.maximum(flags.sum(axis=1), 1)).mean() < 0.055
    assert flags[:, 80:].mean() > 0.6


@pytest.mark.parametrize("size", [0, 0.02, 0.06])
def test_the_spread_leaves_out_noise_and_its_interval_covers(size):
    rng = np.random.default_rng(2)
    truth = size * rng.normal(size=30)
    spreads = [spread_of(rng.normal(truth, 0.35, (300, 30)) + rng.normal(size=(300, 1))) for _ in range(300)]
    value, low, high = np.transpose(spreads)
    assert np.median(value) == pytest.approx(truth.std(ddof=1), abs=0.004)  # the noise alone is 0.02
    assert ((low <= truth.std(ddof=1)) & (truth.std(ddof=1) <= high)).mean() > 0.92


def test_a_ratio_counts_a_deals_repeated_games_once():
    rng = np.random.default_rng(3)
    held = rng.random((400, 2000)) < 0.3
    ratio = Ratio(2000)
    for part in np.split(np.arange(400), 4):
        ratio.add(4.0 * (held[part] & (rng.random((100, 2000)) < 0.4)), 4.0 * held[part])
    for _, low, high in (ratio.share(), ratio.mean()):
        assert 0.93 < ((low < 0.4) & (high > 0.4)).mean() < 0.97


def test_a_ratio_of_nothing_is_nan_and_one_success_is_not_certain():
    ratio = Ratio(2)
    ratio.add(np.array([[0.0, 1.0]]), np.array([[0.0, 1.0]]))
    assert np.isnan(ratio.share().value[0])
    assert ratio.share().low[1] < 0.3
    assert np.isnan(ratio.mean().low[1])
