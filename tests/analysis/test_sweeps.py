import numpy as np
import pandas as pd
import pytest
from analysis.study_helpers import study

import ttr_sim as ttr
from ttr_sim import analysis
from ttr_sim.analysis._sweeps import dominant_style


def test_dearer_routes_favour_hoarding_until_it_draws_level():
    usa = study("usa")
    table = analysis.sweep_points(usa, [1, 2, 3, 8])
    assert table.loc[("current", 2), "route_points"] == (2, 4, 8, 14, 20, 30)
    assert table.loc[("linear", 3), "route_points"] == (3, 6, 9, 12, 15, 18)
    assert table.loc["current", "win_rate"].is_monotonic_increasing
    even = analysis.break_even(table).loc["current"]
    assert 1 < even["scale_low"] < even["scale"] < even["scale_high"] < 8


@pytest.mark.parametrize("players", [2, 3])
def test_a_bot_against_itself_is_even_at_any_table(players):
    row = analysis.styles(study(players=players), ["random", "random"]).iloc[0]
    assert row["win_rate_low"] < 0.5 < row["win_rate_high"]


def test_a_style_dominates_only_if_it_beats_every_other():
    contests = analysis.styles(study(), ["greedy", "planner", "random"])
    assert dominant_style(contests) == "planner"
    assert dominant_style(analysis.styles(study(), ["planner", "planner", "random"])) is None


def test_a_sweep_takes_any_rule():
    table = analysis.sweep(study(), "trains", [8, "12", 16], agents=["greedy", "planner"])
    assert table.index.tolist() == [8, 12, 16]
    assert table["turns"].is_monotonic_increasing
    assert (table["mean_score"] < table["rival_mean_score"]).all()


@pytest.mark.parametrize(
    ("rates", "expected"), [([0.2, 0.4, 0.8], [22.5, 20, 25]), ([0.9, 0.7, 0.3], [25, 22.5, 27.5])]
)
def test_break_even_interpolates(rates, expected):
    rates = pd.Series(rates, pd.Index([10, 20, 30], name="trains"))
    table = pd.DataFrame({"win_rate": rates, "win_rate_low": rates - 0.1, "win_rate_high": rates + 0.1})
    assert analysis.break_even(table).iloc[0].tolist() == pytest.approx(expected)
    assert np.isnan(analysis.break_even(table / 3)).all(axis=None)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("train", [10]), "did you mean 'trains'"),
        (("trains", [10, 0]), "trains must be"),
        (("trains", 10), "a list of values"),
        (("board", ["usa"]), "no house rule"),
    ],
)
def test_bad_sweeps_are_refused(arguments, words):
    with pytest.raises(ttr.InputError, match=words):
        analysis.sweep(study(), *arguments)


def test_a_sweep_needs_two_agents():
    with pytest.raises(ttr.InputError, match="two agents"):
        analysis.sweep(study(), "trains", [10], agents=["planner"])
