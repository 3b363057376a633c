import functools
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from league.league_helpers import BOTS, command_json, replayed

import ttr_sim as ttr
from ttr_sim import league, tournament
from ttr_sim._runner import pacing as _pacing
from ttr_sim.league import _run

FOUR = ["random", "greedy", "hoarder", "planner"]


def test_rows_do_not_depend_on_workers_or_batches(monkeypatch):
    one = league.run(FOUR, players=3, games=60, seed=3, workers=1)
    monkeypatch.setattr(_pacing, "MAX_JOBS", 7)
    two = league.run(FOUR, players=3, games=60, seed=3, workers=2)
    pd.testing.assert_frame_equal(one.rows, two.rows)
    pd.testing.assert_frame_equal(*(each.standings.drop(columns="seconds_per_move") for each in (one, two)))
    assert not one.rows.equals(league.run(FOUR, players=3, games=60, seed=4).rows)


def test_games_round_up_and_keep_their_numbers_as_a_league_grows():
    short, long = (league.run(FOUR, players=3, games=games) for games in (4, 30))
    assert (short.games, short.deals) == (4 * 6, 2)
    pd.testing.assert_frame_equal(short.rows, long.rows.head(len(short.rows)))


def test_a_deal_depends_only_on_the_seed_and_its_number():
    small, large = league.run(["random", "greedy"], games=6, seed=5), league.run(FOUR, games=6, seed=5)
    assert small.deal(4).position() == small.deal(5).position() == large.deal(24).position()
    assert small.deal(4).position() != small.deal(3).position()


@pytest.mark.parametrize(
    ("edition", "players"), [("usa", 4), ("europe", 2), ("nordic", 3), ("first_journey", 2)]
)
def test_kept_moves_replay_to_the_rows(edition, players):
    results = league.run(FOUR, edition=edition, players=players, games=2, keep_moves=True)
    for game, rows in results.rows.groupby("game"):
        result = replayed(results, game).result()
        assert tuple(rows.agent) == results.lineup(game)
        assert (tuple(rows.score), tuple(rows.seat[rows.win > 0])) == (result.scores, result.winners)
        assert set(rows.ended_by) == {result.ended_by}
        for column in ("route_points", "ticket_points", "bonus_points", "tickets_done", "longest_path"):
            assert tuple(rows[column]) == getattr(result, column)


def test_moves_are_kept_across_the_refilling_of_the_buffer(monkeypatch):
    monkeypatch.setattr(_pacing, "FIRST_GUESS", 1e-6)
    results = league.run(["random", "random"], games=1500, workers=1, keep_moves=True)
    assert len(results._kept) == 1
    assert all(replayed(results, game).over for game in range(1280, 1400))


def test_the_tables_agree_with_the_rows():
    results = league.run([*FOUR[1:], "planner"], edition="first_journey", players=3, games=90)
    rows, standings = results.rows, results.standings.set_index("agent").sort_index()
    by_agent = rows.groupby("agent")
    assert list(standings.index) == ["greedy", "hoarder", "planner", "planner#2"]
    assert np.allclose(rows.groupby("game").win.sum(), 1)
    assert standings.games.tolist() == by_agent.size().tolist()
    means = by_agent[["win", "score", "tickets_done", "longest_path"]].mean()
    assert np.allclose(standings[["win_rate", "mean_score", "tickets_done", "longest_path"]], means)
    assert np.allclose(
        results.seats[["win_rate", "mean_score"]], rows.groupby("seat")[["win", "score"]].mean()
    )
    assert standings.rating["hoarder"] == 0
    assert (standings.seconds_per_move > 0).all()

    rows["place"] = rows.score.where(rows.win == 0, 1000)
    pairs = rows.merge(rows, on="game").query("agent_x != agent_y")
    ahead = (np.sign(pairs.place_x - pairs.place_y) / 2 + 0.5).groupby([pairs.agent_x, pairs.agent_y]).mean()
    assert np.allclose(results.head_to_head.set_index(["agent", "rival"]).ahead.sort_index(), ahead)


def test_a_bot_plays_alike_compiled_and_in_python_on_any_workers():
    compiled = league.run({"a": "planner", "b": "random"}, games=10, keep_moves=True)
    agents = {"a": f"{BOTS}:PlannerInPython", "b": "random"}
    for workers in (1, 2):
        in_python = league.run(agents, games=10, workers=workers, keep_moves=True)
        pd.testing.assert_frame_equal(compiled.rows, in_python.rows)
        assert compiled.moves(7) == in_python.moves(7)


def test_classes_factories_and_objects_need_not_be_importable():
    class Nth:
        def __init__(self, place=0):
            self.place = place

        def act(self, view, rng):
            return view.legal_actions()[self.place]

    agents = {"class": Nth, "partial": functools.partial(Nth, 0), "lambda": lambda: Nth(0), "object": Nth(0)}
    results = league.run(agents, games=2, workers=2)
    assert results.standings.win_rate.tolist() == [0.5] * 4


def test_agents_in_a_list_are_labelled_by_name():
    results = league.run([ttr.agents.make("greedy"), "greedy", "greedy"], games=2)
    assert results.agents == ("greedy", "greedy#2", "greedy#3")


def test_the_sequential_test_stops_at_the_same_deal_on_any_workers(monkeypatch):
    better = league.run(["planner", "hoarder"], sprt=True, workers=2)
    monkeypatch.setattr(_pacing, "MAX_JOBS", 3)
    assert better.sprt == league.run(["planner", "hoarder"], sprt=True, workers=1).sprt
    assert better.sprt["verdict"] == "better"
    assert len(better.rows) == 2 * better.games < 1000
    level = league.run(["hoarder", "hoarder"], sprt=True)
    assert level.sprt["verdict"] == "not_better"
    assert "hoarder is not better." in " ".join(str(level).split())
    assert league.run(["random", "random"], sprt=True, games=10).sprt["verdict"] == "undecided"


def test_the_sprt_flag_takes_four_numbers(capsys):
    test = command_json(capsys, "--agents", "hoarder", "random", "--sprt", 5, 90, 0.1, 0.2)["sprt"]
    assert [test[key] for key in ("elo0", "elo1", "alpha", "beta")] == [5, 90, 0.1, 0.2]


def test_a_league_of_stalemates_suggests_trains_that_cure_it(recwarn):
    with pytest.warns(UserWarning, match=r"stalemate .* trains=\d+$") as caught:
        league.run(FOUR, edition=ttr.edition("usa", board="small"), games=20)
    trains = int(str(caught[0].message).rpartition("=")[2])
    league.run(FOUR, edition=ttr.edition("usa", board="small", trains=trains), games=20)
    assert not recwarn.list


def test_a_league_too_long_to_hold_keeps_only_its_sums(monkeypatch):
    monkeypatch.setattr(_run, "MAX_GAMES_HELD", 10)
    results = league.run(["random", "greedy"], games=20)
    assert results.standings.games.tolist() == [20, 20]
    with pytest.raises(ttr.InputError, match="out="):
        _ = results.rows


def test_json_is_all_that_is_printed_even_if_a_bot_prints(capfd):
    printed = command_json(capfd, "--agents", f"{BOTS}:Chatty", "greedy", "--games", 2, "--workers", 1)
    assert list(printed) == ["games", "seconds", "standings", "warnings"]
    assert {row["agent"]: row["games"] for row in printed["standings"]} == {f"{BOTS}:Chatty": 2, "greedy": 2}
    json.dumps(printed, allow_nan=False)


def test_the_default_league_prints_every_built_in_bot(capsys):
    assert tournament.main(["--games", "2"]) == 0
    printed = capsys.readouterr().out
    assert all(f"\n{agent} " in printed for agent in _run.DEFAULT_AGENTS)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--agents planer greedy", "did you mean 'planner'"),
        ("--agents planner", "list an agent twice"),
        ("--agents planner:bold=1 greedy", "unknown option"),
        ("--agents absent.py:Bot greedy", "no file"),
        (f"--agents {BOTS}:Stillborn greedy", "status 5"),
        ("--players 6", "2, 3, 4, 5"),
        ("--games 0", "games must be"),
        ("--seed -1", "seed must be"),
        ("--workers 0", "workers must be"),
        ("--move-time nan", "above 0"),
        ("--sprt 5", "ELO0 ELO1"),
        ("--keep-moves", "--out"),
        ("--rule train=3", "trains"),
    ],
)
def test_a_mistake_exits_2_with_one_line(flags, cause, capsys):
    assert tournament.main(flags.split()) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert cause in printed.err.splitlines()[-1]


def test_a_league_runs_without_plotting_and_needs_pandas_only_to_write_its_rows(tmp_path):
    league.run(["random", "greedy"], games=2, out=tmp_path)
    script = f"""
import sys
from ttr_sim import tournament
flags = ["--agents", "random", "greedy", "--out", {str(tmp_path)!r}]
assert tournament.main(flags[:3]) == tournament.main([*flags, "--games", "2"]) == 0
assert "pandas" not in sys.modules
assert tournament.main(flags) == 0
assert not {{"matplotlib", "distributed", "torch"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
