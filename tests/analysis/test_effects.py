"""The experiments find what is there, and not what is not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from analysis.study_helpers import HELPERS, ROUGH, WHEEL, study, two_islands
from league.league_helpers import BOTS

import ttr_sim as ttr
from ttr_sim import analysis
from ttr_sim._runner.runner import Runner


def excludes_zero(table, name):
    return (table[f"{name}_low"] > 0) | (table[f"{name}_high"] < 0)


@pytest.mark.filterwarnings(ROUGH)
def test_a_change_of_nothing_excludes_zero_one_time_in_twenty():
    table = analysis.placebos(study(games=120, agents="greedy"), 1000)
    for name in ("win", "lead"):
        assert 0.03 < excludes_zero(table, name).mean() < 0.07  # three standard errors
        assert not table[f"{name}_flagged"].any()


@pytest.mark.parametrize("agent", ["planner", "hoarder"])
def test_symmetric_routes_and_tickets_agree(agent):
    """The hoarder always takes the first of equal routes, so this fails unless the board is shuffled."""
    wheel = study(ttr.edition("small", WHEEL), 2000, agents=agent)
    given, tickets = analysis.routes_given(wheel), analysis.ticket_advantage(wheel)
    assert given["win_flagged"].all()
    for table, name in ((given, "premium"), (tickets, "win")):
        half_widths = table[name].abs() / (table[f"{name}_high"] - table[name])
        assert half_widths.max() < 1.8  # 3.5 standard errors, which 32 rows pass 99 times in 100
    assert excludes_zero(given, "premium").sum() + excludes_zero(tickets, "win").sum() <= 5


def test_a_planted_bottleneck_is_found():
    islands = study(two_islands())
    for table, name in ((analysis.routes_denied(islands), "win"), (analysis.routes_closed(islands), "score")):
        bridge, others = table.loc["W1-E1 gray"], table.drop("W1-E1 gray")
        assert bridge[f"{name}_flagged"] and bridge[f"{name}_high"] < others[f"{name}_low"].min()
    assert analysis.route_graph(islands.edition)["detour"].idxmax() == "W1-E1 gray"


def test_a_planted_overpriced_ticket_is_found_and_cut():
    board = ttr.load_board("small").change_ticket("Elmstow", "Ivyford", points=20)
    proposal = analysis.propose_tickets(study(ttr.edition("small", board), 3000), second_agents=None)
    planted, others = proposal.tickets.loc["Elmstow-Ivyford"], proposal.tickets.drop("Elmstow-Ivyford")
    assert planted["before_flagged"] and planted["before_low"] > others["before_high"].max()
    assert planted["proposed"] < 10
    spread = proposal.spread.loc["planner"]
    assert spread["after_high"] < spread["before"] / 2
    assert list(proposal.spread.index) == ["planner", "hoarder"]
    assert proposal.board.routes == board.routes
    assert [ticket.points for ticket in proposal.board.tickets] == proposal.tickets["proposed"].tolist()
    assert abs(proposal.tickets["proposed"].sum() - proposal.tickets["points"].sum()) <= 4


@pytest.mark.filterwarnings(ROUGH)
def test_a_long_ticket_that_is_only_kept_to_be_failed_comes_back_to_its_worth():
    board = ttr.load_board("small").add_city("Mid").add_city("Far").add_route("Ashport", "Mid", 6)
    board = board.add_route("Mid", "Far", 6).add_ticket("Far", "Hollowgate", 3)
    assert analysis.ticket_graph(board).loc["Far-Hollowgate", "trains"] == 21
    proposal = analysis.propose_tickets(study(ttr.edition("small", board, trains=24), 200), check_agents=None)
    assert 17 <= proposal.tickets.loc["Far-Hollowgate", "proposed"] <= 24


def test_a_fair_board_keeps_its_values():
    wheel = study(ttr.edition("small", WHEEL), agents="random")
    assert analysis.propose_tickets(wheel, check_agents=None).board == wheel.edition.board
    assert analysis.ticket_spread(wheel)["spread_low"].item() == 0


@pytest.mark.filterwarnings(ROUGH)
def test_the_check_is_played_on_other_deals_than_the_fit():
    rough = study(games=200)
    fitted_on = analysis.ticket_advantage(rough)["win"]
    assert (analysis.propose_tickets(rough, check_agents=None).tickets["before"] != fitted_on).mean() > 0.8


@pytest.mark.filterwarnings(ROUGH)
def test_long_and_regular_tickets_keep_their_own_totals():
    small = ttr.load_board("small")
    marked = [t._replace(points=5 * n + 5, long=True) if n < 4 else t for n, t in enumerate(small.tickets)]
    edition = ttr.edition("small", ttr.Board(small.routes, marked), long_tickets=True)
    tickets = analysis.propose_tickets(study(edition, 200), check_agents=None).tickets
    assert (tickets["proposed"] != tickets["points"]).any()
    totals = tickets.groupby("long")[["points", "proposed"]].sum()
    assert ((totals["proposed"] - totals["points"]).abs() <= 2).all()


def test_too_few_games_give_a_warning_wide_intervals_and_no_findings():
    with pytest.warns(UserWarning, match="too few games"):
        rough = study(games=1)
    table = analysis.ticket_advantage(rough)
    assert (table["win_high"] - table["win_low"] > 1).all()
    assert not table["win_flagged"].any()
    assert analysis.propose_tickets(rough).board == rough.edition.board


@pytest.mark.filterwarnings(ROUGH)
def test_a_route_that_takes_more_trains_than_there_are_is_not_given():
    table = analysis.routes_given(study(ttr.edition("small", trains=3), 60, agents="greedy"))
    assert (table["win"].isna() == (table["length"] > 3)).all()
    assert table["win_flagged"].dtype == bool


@pytest.mark.filterwarnings(ROUGH)
def test_workers_and_the_python_path_change_no_figure():
    alone = analysis.routes_denied(study(games=6, players=3, agents=["planner", "random"]))
    for settings in (
        {"agents": ["planner", "random"], "workers": 3},
        {"agents": [f"{HELPERS}:PlannerInPython", "random"]},
    ):
        pd.testing.assert_frame_equal(analysis.routes_denied(study(games=6, players=3, **settings)), alone)
    assert not alone.equals(
        analysis.routes_denied(study(games=6, players=3, agents=["planner", "random"], seed=6))
    )


@pytest.mark.filterwarnings(ROUGH)
def test_a_cluster_gives_the_same_table(tmp_path):
    distributed = pytest.importorskip("distributed")
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=True, **place) as cluster:
        there = {"workers": None, "scheduler": cluster.scheduler_address}
        for agents in ("planner", f"{HELPERS}:PlannerInPython"):
            remote = analysis.ticket_advantage(study(games=4, agents=agents, **there))
            pd.testing.assert_frame_equal(remote, analysis.ticket_advantage(study(games=4)))


@pytest.mark.filterwarnings(ROUGH)
@pytest.mark.parametrize(
    "experiment", [analysis.routes_given, analysis.routes_denied, analysis.routes_closed]
)
def test_a_searching_bot_plays_from_a_changed_start(experiment):
    table = experiment(study(games=2, agents=["mcts:rollouts=8", "planner"]))
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)


@pytest.mark.filterwarnings(ROUGH)
def test_a_failing_agent_is_named():
    with pytest.raises(ttr.AgentError, match=r"Broken' failed.*KeyError: 'no such plan'"):
        analysis.ticket_advantage(study(games=2, agents=["planner", f"{HELPERS}:Broken"]))


@pytest.mark.filterwarnings(ROUGH)
def test_a_checkpoint_of_version_1_is_refused_at_once_when_ticket_values_must_change():
    stored = Path(__file__).parents[1] / "fixtures/policies/small_v1.npz"
    with pytest.raises(ttr.AgentError, match="cannot play with other ticket values"):
        analysis.propose_tickets(study(games=2, agents=f"policy:path={stored}"))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"games": 0}, "games must be"),
        ({"games": 10**9}, "games must be"),
        ({"players": 6}, "takes 2, 3 players"),
        ({"agents": []}, "at least one agent"),
        ({"agents": "planer"}, "did you mean 'planner'"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(ttr.InputError, match=words):
        study(**settings)


@pytest.mark.parametrize(
    "question",
    [
        analysis.propose_tickets,
        analysis.sweep_points,
        lambda race: analysis.sweep(race, "route_points", [(2, 4, 6)]),
        lambda race: analysis.observe(race).lengths,
    ],
)
def test_a_race_says_that_it_has_no_points(question):
    with pytest.raises(ttr.InputError, match="no points"):
        question(study("first_journey"))


@pytest.mark.filterwarnings("ignore:too few games")
@pytest.mark.parametrize(
    ("how", "cause"), [("loops", "over 0.5 s"), ("blocks", "over 0.5 s"), ("dies", "status 7")]
)
def test_a_bot_that_hangs_or_dies_ends_a_study_by_name(monkeypatch, how, cause):
    monkeypatch.setitem(Runner.__init__.__kwdefaults__, "time_limit", 0.5)
    study = analysis.Study("small", agents={"mine": f"{BOTS}:Failing:how={how}"}, games=4, workers=1)
    with pytest.raises(ttr.AgentError, match=f"'mine.*' failed.*{cause}"):
        analysis.routes_given(study)
