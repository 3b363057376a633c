from pathlib import Path

import pandas as pd
import pytest
from league.league_helpers import BOTS

import ttr_sim as ttr
from ttr_sim import league, report

FIELD = ["planner", "hoarder", "greedy"]


def run(agents, **options):
    return league.run(agents, **{"edition": "small", "games": 200, "workers": 1} | options)


def estimates(results):
    return results.standings.drop(columns="seconds_per_move").set_index("agent")


def test_a_newcomer_against_a_stored_field_gets_the_ratings_of_one_league(tmp_path, capsys, monkeypatch):
    run(FIELD, out=tmp_path / "field")
    newcomer = run(["random", *FIELD], gauntlet=True, out=tmp_path / "newcomer")
    both = league.combine([tmp_path / "field", newcomer])
    assert (both.games, both.deals) == (1200, 100)
    assert both.rows.groupby("league").size().tolist() == [1200, 1200]
    assert both.rows.groupby("deal").size().unique().tolist() == [24]
    whole = run(["random", *FIELD])
    pd.testing.assert_frame_equal(estimates(both), estimates(whole))
    ours, theirs = (each.head_to_head.set_index(["agent", "rival"]).sort_index() for each in (both, whole))
    pd.testing.assert_frame_equal(ours, theirs)

    monkeypatch.chdir(tmp_path)
    assert report.main(["field", "newcomer"]) == 0
    assert (
        "1,200 games of small, 2 players, 100 deals, from 2 leagues"
        in (tmp_path / "combined.html").read_text()
    )


def test_the_same_games_count_once_and_other_deals_add_evidence():
    one, longer, other = run(FIELD), run(FIELD, games=300), run(FIELD, seed=1)
    assert (league.combine([one, one]).games, len(league.combine([one, longer]).rows)) == (600, 1800)
    pd.testing.assert_frame_equal(estimates(league.combine([one, one])), estimates(league.combine([one])))

    def width(results):
        row = estimates(results).loc["planner"]
        return row.mean_score_high - row.mean_score_low

    assert league.combine([one, other]).deals == 200
    assert width(league.combine([one, other])) / width(one) == pytest.approx(0.71, abs=0.08)


@pytest.mark.parametrize("options", [{"games": 2}, {"gauntlet": True}, {"players": 3, "tables": 3}], ids=str)
def test_one_league_combined_has_its_own_tables(options):
    alone = run([*FIELD, "random"], **{"games": 30} | options)
    for table in ("standings", "head_to_head", "seats"):
        pd.testing.assert_frame_equal(getattr(league.combine([alone]), table), getattr(alone, table))


def test_the_order_of_the_agents_makes_other_games_only_for_a_bot_that_draws_at_random():
    def in_both_orders(*agents):
        return league.combine([run(agents, games=20), run(agents[::-1], games=20)])

    assert [in_both_orders(first, "hoarder").games for first in ("planner", "random")] == [20, 40]
    meetings = in_both_orders("planner", "hoarder", "random").head_to_head.set_index(["agent", "rival"]).games
    assert meetings["planner"].to_dict() == {"hoarder": 20, "random": 40}


def test_a_bot_that_ended_one_game_in_two_ways_is_two_bots_in_either_order(monkeypatch):
    leagues = []
    for mood in ("first", "rarely last"):
        monkeypatch.setenv("MOOD", mood)
        leagues.append(run({"mine": f"{BOTS}:Moody", "other": f"{BOTS}:Dice", "greedy": "greedy"}, games=40))
    for ordered in (leagues, leagues[::-1]):
        both = league.combine(ordered)
        games = {"mine": 80, "mine (league 2)": 80, "other": 120, "greedy": 120}
        assert estimates(both).games.to_dict() == games
        scores = [estimates(each).mean_score["mine"] for each in ordered]
        assert estimates(both).mean_score[["mine", "mine (league 2)"]].tolist() == pytest.approx(scores)
        assert "A game of mine ended differently in two leagues" in str(both)


def test_a_forfeit_that_two_leagues_hold_is_listed_once():
    stored = league.load(Path(__file__).parents[1] / "fixtures/leagues/v1")
    assert league.combine([stored, stored]).forfeits == stored.forfeits != []


def test_a_deal_that_two_leagues_played_is_one_unit_of_evidence():
    """The copy makes the very same moves, so its games say nothing new about the planner."""
    first, second = run(["planner", "hoarder"]), run({"planner": "planner", "copy": "hoarder"})
    alone, together = (estimates(each).loc["planner"] for each in (first, league.combine([first, second])))
    assert together.games == 2 * alone.games
    assert together.mean_score_low == pytest.approx(alone.mean_score_low)


def test_two_bots_with_one_label_are_kept_apart(tmp_path):
    leagues = []
    for place in (0, -1, 0):
        file = tmp_path / str(len(leagues)) / "bot.py"
        file.parent.mkdir()
        file.write_text(f"class Bot:\n    def act(self, view, rng): return view.legal_actions()[{place}]")
        leagues.append(run({"mine": f"{file}:Bot", "greedy": "greedy"}, games=4, seed=len(leagues)))
    both = league.combine(leagues)
    assert estimates(both).games.to_dict() == {"greedy": 12, "mine": 8, "mine (league 2)": 4}
    assert set(both.rows.query("league == 1").agent) == {"greedy", "mine (league 2)"}


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        (FIELD, {"edition": "usa"}, "edition is 'small' there and 'usa' here"),
        (FIELD, {"edition": ttr.edition("small", trains=12)}, "the rule trains is 15 there and 12 here"),
        (FIELD, {"edition": ttr.edition("small", "usa")}, "the board has other cities"),
        (FIELD, {"players": 3}, "players is 2 there and 3 here"),
        ({"planner": "random", "other": "random"}, {}, "nothing links"),
    ],
)
def test_leagues_that_cannot_be_compared_are_refused_by_name(agents, options, message):
    with pytest.raises(ttr.InputError, match=message):
        league.combine([run(FIELD, games=2), run(agents, games=2, **options)])


@pytest.mark.parametrize("given", [[], "field", None])
def test_it_takes_a_list(given):
    with pytest.raises(ttr.InputError, match="give a list of leagues"):
        league.combine(given)


@pytest.mark.filterwarnings("ignore:.* forfeits game")
def test_any_game_of_a_stored_league_plays_again_in_this_process(tmp_path):
    agents = {"unlucky": f"{BOTS}:Unlucky", "random": "random", "search": "mcts:rollouts=5"}
    run(agents, games=6, seed=2**63 + 1, out=tmp_path)
    stored = league.load(tmp_path)
    lost = {forfeit.game: forfeit for forfeit in stored.forfeits}
    assert 0 < len(lost) < stored.games
    for game, rows in stored.rows.groupby("game"):
        if game in lost:
            with pytest.raises(ValueError, match="drew") as caught:
                stored.play_again(game)
            assert str(caught.value) in lost[game].message
        else:
            assert stored.play_again(game).result().scores == tuple(rows.score)
    with pytest.warns(UserWarning, match="a bot has changed"):
        stored.play_again(4, {"search": "greedy"})
