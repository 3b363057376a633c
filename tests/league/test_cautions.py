"""What could mislead is said, wherever the standings go."""

import io
import json
import math

import numpy as np
import pandas as pd
import pytest
from league.league_helpers import BOTS, command_json
from scipy.stats import binom

import ttr_sim as ttr
from ttr_sim import league, report, tournament
from ttr_sim.league._batch import Batch, outcome_dtype
from ttr_sim.league._schedule import make_schedule
from ttr_sim.league._tally import Tally

TANGLED = 428
pytestmark = pytest.mark.filterwarnings("ignore:.* forfeits game")


@pytest.mark.parametrize("order", [1, -1])
def test_a_verdict_that_would_rest_on_forfeits_is_none(order, capsys):
    flags = [
        "--agents",
        *["random", f"{BOTS}:Odd:how=raises"][::order],
        "--sprt",
        "--edition",
        "small",
        "--workers",
        "1",
    ]
    assert tournament.main([*flags, "--json"]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert (printed["sprt"]["verdict"], printed["sprt"]["spoilt"]) == ("undecided", True)
    assert printed["sprt"]["forfeits"] == printed["games"] < 1000
    assert any("no verdict" in warning for warning in printed["warnings"])


def test_a_rare_forfeit_counts_against_the_verdict_but_does_not_spoil_it(tmp_path):
    agents = ["planner", f"{BOTS}:Brittle:marker={tmp_path}/raised"]
    once, never = (league.run(agents, edition="small", sprt=True, workers=1) for _ in range(2))
    assert [(each.sprt["verdict"], each.sprt["forfeits"]) for each in (once, never)] == [
        ("better", 1),
        ("better", 0),
    ]
    assert once.games > never.games


@pytest.mark.parametrize("form", ["csv", "markdown", "latex"])
def test_every_export_has_the_terminals_warnings(form, tmp_path, capsys):
    league.run(["planner", "random"], sprt=True, out=tmp_path)
    assert report.main([str(tmp_path), "--format", form]) == 0
    text = capsys.readouterr().out
    assert "the true gap may be any amount larger" in text
    assert "Stopping on a verdict biases" in text
    assert pd.read_csv(io.StringIO(text)).rating_high[0] == math.inf if form == "csv" else "or more" in text


def test_json_has_the_warnings_of_the_run_as_well_as_those_of_the_standings(tmp_path, capsys):
    flags = ["--agents", "greedy", "hoarder", "--edition", "small", "--rule", "trains=45", "--games", 4]
    stalls = [
        each for each in command_json(capsys, *flags, "--out", tmp_path)["warnings"] if "stalemate" in each
    ]
    assert len(stalls) == 1 and stalls[0].startswith("100% of the games")
    next(tmp_path.glob("games/*.parquet")).write_bytes(b"")
    assert "is damaged" in command_json(capsys, *flags, "--out", tmp_path)["warnings"][0]
    assert report.main([str(tmp_path), "--format", "markdown"]) == 0
    assert capsys.readouterr().out.count("stalemate") == 1


def test_a_table_shows_only_rates_that_can_be_compared(tmp_path, capsys):
    def headers(results):
        return str(results).splitlines()[2]

    agents = {"<new_one>": "greedy", "planner": "planner", "hoarder": "hoarder", "random": "random"}
    options = {"edition": "small", "games": 20}
    whole, sample = league.run(agents, **options), league.run(agents, tables=3, **options)
    gauntlet = league.run(agents, gauntlet=True, out=tmp_path, **options)
    assert "Wins" in headers(whole) and "different rivals" not in str(whole)
    for uneven in (
        sample,
        gauntlet,
        league.combine([whole, league.run(agents, gauntlet=True, seed=1, **options)]),
    ):
        assert "Wins" not in headers(uneven) and "different rivals" in str(uneven)
    ahead = gauntlet.head_to_head.set_index(["agent", "rival"]).ahead["planner", "<new_one>"]
    assert f" {ahead:.1%} " in next(line for line in str(gauntlet).splitlines() if line.startswith("planner"))
    standings = gauntlet.standings.set_index("agent")
    assert standings.rivals_rating["planner"] == pytest.approx(standings.rating["<new_one>"])
    assert standings.rivals_rating["<new_one>"] == pytest.approx(standings.rating.drop("<new_one>").mean())
    for form, header in (("markdown", r"Ahead of \<new\_one\>"), ("latex", r"Ahead of \textless{}new\_one")):
        assert report.main([str(tmp_path), "--format", form]) == 0
        text = capsys.readouterr().out
        assert header in text and "Wins" not in text


def test_no_agent_is_said_to_have_beaten_one_that_it_never_met():
    results = league.run(["random", "planner", "planner"], games=4, gauntlet=True)
    assert "planner always finished ahead of random, so" in str(results)


def test_an_unlimited_end_is_null_in_json(capsys):
    assert tournament.main(["--agents", "planner", "random", "--games", "40", "--json"]) == 0
    best, worst = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["standings"]
    assert (best["rating_high"], worst["rating_low"]) == (None, None)
    assert worst["rating_high"] < 0 < best["rating_low"]


@pytest.mark.parametrize(("gap", "games"), [(1000, 100), (1000, 400), (1000, 2000), (700, 400), (1500, 100)])
def test_the_interval_of_a_wide_gap_holds_the_truth(gap, games):
    """Summed exactly over the number of upsets, which fall in different deals."""
    schedule, covered = make_schedule(2, 2, False, None, 0), 0.0
    for upsets in range(30):
        outcomes = np.zeros(games, outcome_dtype(2))
        outcomes["forfeit"] = -1
        outcomes["win"] = (
            schedule.lineups(0, games) == np.isin(np.arange(games), 2 * np.arange(upsets))[:, None]
        )
        tally = Tally(schedule)
        tally.add(Batch(0, outcomes, np.zeros((2, 2))))
        rating = tally.ratings(anchor=1)
        covered += binom.pmf(upsets, games, 1 / (1 + 10 ** (gap / 400))) * (
            rating.low[0] <= gap <= rating.high[0]
        )
    assert covered >= 0.93


@pytest.mark.filterwarnings("ignore:.*stalemate")
def test_a_tangled_network_marks_its_game_and_stops_nothing(tmp_path):
    edition = ttr.edition("europe", trains=250, doubles_from_players=2)
    results = league.run(["greedy", "greedy"], edition=edition, games=TANGLED + 1, out=tmp_path)
    marked = results.rows.query("approximate")
    assert set(marked.game) >= {TANGLED} and (marked.longest_path > 60).all()
    stored = league.load(tmp_path)
    assert stored.standings.approximate.tolist() == [len(marked) // 2] * 2
    assert f"In {len(marked) // 2} of the games a network was too tangled" in str(stored)
    assert stored.play_again(TANGLED).result().longest_path == tuple(
        marked.query(f"game == {TANGLED}").longest_path
    )
