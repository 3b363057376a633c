"""The replayed counts agree with a slow count through the public interface."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from analysis.study_helpers import HELPERS, ROUGH

import ttr_sim as ttr
from ttr_sim import analysis, league
from ttr_sim.analysis import _observed

pytestmark = pytest.mark.filterwarnings(ROUGH)
AGENTS = ["planner", "random", "hoarder"]


def played(edition="usa", games=10, **settings):
    return league.run(
        AGENTS, edition=edition, games=games, keep_moves=True, workers=1, progress=False, **settings
    )


def slow_count(results, agent):
    """By route, its claims' rounds and its owners' wins; by ticket, its offers and its holders' wins."""
    rounds, wins, offers, holders = defaultdict(list), defaultdict(list), Counter(), defaultdict(list)
    for number in range(results.games):
        if agent not in results.lineup(number):
            continue
        game, seat, mine = results.deal(number), results.lineup(number).index(agent), []
        for move in results.moves(number):
            if game.seat == seat and move.startswith("claim"):
                mine.append(move.removeprefix("claim "))
                rounds[mine[-1]].append(int(game._states["turn"][0]) // game.players + 1)
            if game.seat == seat and move.startswith("keep"):
                offers.update("-".join(ticket[:2]) for ticket in game.position()["players"][seat]["offer"])
            game.step(move)
        win = (seat in game.result().winners) / len(game.result().winners)
        for route in mine:
            wins[route].append(win)
        for ticket in game.position()["players"][seat]["tickets"]:
            holders["-".join(ticket[:2])].append(win)
    return rounds, wins, offers, holders


def assert_column(column, expected):
    assert column.dropna().to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("agent", ["planner", "random"])
def test_routes_and_tickets_match_a_slow_count(agent):
    results = played()
    seen, (rounds, wins, offers, holders) = analysis.observe(results, agent), slow_count(results, agent)
    assert seen.games == 20
    assert_column(
        seen.routes["claimed"], {name: len(rounds.get(name, [])) / 20 for name in seen.routes.index}
    )
    assert_column(seen.routes["round"], {name: np.mean(values) for name, values in rounds.items()})
    assert_column(seen.routes["win_rate"], {name: np.mean(values) for name, values in wins.items()})
    assert_column(seen.tickets["kept"], {name: len(holders.get(name, [])) / n for name, n in offers.items()})
    assert_column(seen.tickets["win_rate"], {name: np.mean(values) for name, values in holders.items()})


@pytest.mark.parametrize("edition", ["europe", "nordic", ttr.edition("first_journey", coast_to_coast=False)])
def test_completed_tickets_and_route_points_add_up_to_the_leagues(edition):
    """In Europe this includes the tickets that only a station completes."""
    results = played(edition, 60)
    counts = np.concatenate(list(_observed._count_deals(results, [0, 1, 2])))
    assert counts["done"].sum() == results.rows["tickets_done"].sum()
    assert counts["points"].sum() == results.rows["route_points"].sum()
    seats = analysis.observe(results).seats
    assert seats["win_rate"].tolist() == pytest.approx(results.seats["win_rate"].tolist())


def test_points_per_card_count_what_was_really_paid():
    usa, europe = (
        analysis.observe(played(name, 40), "hoarder").lengths.dropna() for name in ("usa", "europe")
    )
    assert usa.loc[6, "points_per_card"] == 15 / 6
    assert usa.loc[6, "points_per_turn"] == pytest.approx(
        15 / 4, rel=0.02
    )  # three draws of two, and the claim
    assert europe.loc[8, "points_per_card"] < 21 / 8  # a tunnel


def test_a_stored_league_and_small_slices_give_the_same_tables(tmp_path, monkeypatch):
    whole = analysis.observe(played())
    played(out=tmp_path / "league")
    monkeypatch.setattr(_observed, "GAMES_AT_ONCE", 7)
    sliced = analysis.observe(tmp_path / "league")
    for name in ("routes", "tickets", "lengths", "seats"):
        pd.testing.assert_frame_equal(getattr(sliced, name), getattr(whole, name), atol=1e-6)


def test_forfeited_games_are_left_out():
    with pytest.warns(UserWarning, match="forfeits"):
        results = league.run(["planner", "greedy", f"{HELPERS}:Broken"], games=4, keep_moves=True, workers=1)
    assert (results.games, analysis.observe(results).games) == (12, 4)


def test_bad_leagues_are_refused():
    with pytest.raises(ttr.InputError, match="kept no moves"):
        analysis.observe(league.run(AGENTS, games=2, workers=1))
    results = played()
    with pytest.raises(ttr.InputError, match="did you mean 'planner'"):
        analysis.observe(results, "planer")
    results._kept[0].moves[0] = results.edition.parse("pass")
    with pytest.raises(ttr.InputError, match="game 0 do not fit"):
        analysis.observe(results)
