"""Advice that a designer can act on: under two players, about routes, and about the designer's own edit."""

import dataclasses
import re

import numpy as np
import pandas as pd
import pytest
from analysis.study_helpers import ROUGH, study

import ttr_sim as ttr
from ttr_sim import analysis

pytestmark = pytest.mark.filterwarnings(ROUGH)


@pytest.fixture(scope="module")
def planted():
    """A designer has just raised a ticket far too high, and added a dead end."""
    board = ttr.load_board("small").change_ticket("Elmstow", "Ivyford", points=20)
    board = board.add_city("Nowhere").add_route("Ashport", "Nowhere", 1, "red")
    return analysis.report(study(ttr.edition("small", board), 800), compare="small")


def test_the_values_suit_both_strong_players(planted):
    checks = planted.proposal.checks
    assert checks["fitted"].to_dict() == {"planner": True, "policy": True, "hoarder": False}
    assert (checks["after"] < 0.6 * checks["before"])[checks["fitted"]].all()
    assert list(planted.proposal.spread.index) == ["planner", "hoarder"]


def test_a_finding_is_marked_only_if_both_players_show_it(planted):
    overpriced = next(line for line in str(planted).splitlines() if line.startswith("Lucky"))
    assert re.search(r"Elmstow-Ivyford \+[^)]*\) \[both\]", overpriced)
    alone = analysis.report(study(planted.study.edition, 60), second_agents=None, check_agents=None)
    assert "Elmstow-Ivyford" in str(alone) and "[both]" not in str(alone)


def test_the_best_of_at_most_five_edits_is_the_planted_ticket_with_its_reason(planted):
    edits, own = planted.proposal.edits, planted.proposal.checks.loc["planner"]
    assert len(edits) <= 5 and edits.index[0] == "Elmstow-Ivyford"
    assert "points a train, where the usual ticket pays" in edits["reason"].iloc[0]
    assert own["edits_high"] < own["before_low"]


def test_the_advice_names_what_was_planted_with_the_worst_first(planted):
    named = planted.changes[planted.changes["kind"] != "uneven_tickets"]
    assert named[["kind", "cities"]].to_numpy().tolist() == [
        ["overpriced_ticket", ["Elmstow", "Ivyford"]],
        ["useless_route", ["Ashport", "Nowhere"]],
    ]
    assert "What to change\n--------------\nLower the ticket Elmstow-Ivyford from 20 to " in str(planted)
    assert planted.route_edits["edit"].item().startswith("add a ticket Nowhere-")


def test_a_comparison_finds_the_edit_and_little_else(planted):
    rows = planted.comparison.loc["planner"]
    tickets = rows.loc["ticket advantage"]
    assert tickets["change"].idxmax() == "Elmstow-Ivyford" and tickets["change_flagged"]["Elmstow-Ivyford"]
    assert np.isnan(rows.loc[("claimed", "Ashport-Nowhere"), "before"])
    assert "The route Ashport-Nowhere was absent, and is now 1 red." in str(planted)
    assert "points, and is now 20 points." in str(planted)


def test_a_board_compared_with_itself_has_not_changed():
    report = analysis.report(study(games=8), second_agents=None, check_agents=None, compare="small")
    assert (report.comparison["change"].dropna() == 0).all()
    assert "The two have the same routes, tickets and rules." in str(report)


def test_the_page_opens_with_the_advice_and_defines_its_columns(planted, tmp_path):
    planted.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("What your edit changed") < page.index("What to change") < page.index("<h2>Findings")
    assert "<dt>Detour</dt><dd>The extra trains" in page


def test_a_study_takes_its_games_from_the_journal_and_plays_what_was_cut_off(tmp_path, monkeypatch):
    whole = analysis.ticket_advantage(study(games=200, journal=tmp_path))
    (piece,) = tmp_path.glob("*/outcomes.npy")
    piece.write_bytes(piece.read_bytes()[:-10])
    pd.testing.assert_frame_equal(analysis.ticket_advantage(study(games=200, journal=tmp_path)), whole)
    monkeypatch.setattr("ttr_sim.analysis._experiment._Experiment.play", None)
    pd.testing.assert_frame_equal(analysis.ticket_advantage(study(games=200, journal=tmp_path)), whole)


def test_a_journal_never_lends_games_to_other_conditions(tmp_path):
    analysis.ticket_advantage(study(games=40, journal=tmp_path))
    for other in ({"seed": 6}, {"agents": "greedy"}, {"edition": ttr.edition("small", trains=15)}):
        kept = analysis.ticket_advantage(study(games=40, journal=tmp_path, **other))
        pd.testing.assert_frame_equal(kept, analysis.ticket_advantage(study(games=40, **other)))


@pytest.mark.parametrize(("share", "is_advised"), [(0.4, True), (0.6, False)])
def test_values_that_one_strong_player_finds_much_less_fair_are_not_advised(planted, share, is_advised):
    checks = planted.proposal.checks.copy()
    began = checks.loc["planner", "before"]
    checks.loc["policy", ["before", "before_high", "after"]] = [0.3 * began, began, share * began]
    text = str(dataclasses.replace(planted, proposal=dataclasses.replace(planted.proposal, checks=checks)))
    assert ("so the folder board/ has these values" in text) == is_advised
    assert ("these values suit planner, but not policy" in text) != is_advised
