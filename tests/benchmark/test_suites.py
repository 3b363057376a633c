"""The suites are frozen, and are what the manual says they are."""

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._game import view_of
from ttr_sim.benchmark._scores import weighted_mean
from ttr_sim.benchmark._suites import choose_tables, find_suite

HASHES = {
    "standard": "436787b3c794e8d85c18e00cebc78c8658227798ccc21c239ff5e846350f9f0c",
    "quick": "a995949cdcf6fac0ec4de5121e67efe8dbc773e6aeff50c5093069ad6fd5d711",
    "positions": "27e10f3dfc7ab1335bf9106655cb13d414eca708af9458299729a040158267bf",
}


@pytest.mark.parametrize("name", HASHES)
def test_a_suite_never_changes(name):
    suite = find_suite(name)
    assert (suite.version, suite.sha256) == (1, HASHES[name])


@pytest.mark.parametrize(
    ("suite", "score"), [("standard", 0.3215057688), ("quick", 0.55), ("positions", 4.9782666667)]
)
def test_the_planners_exact_score(suite, score):
    assert ttr.benchmark.run("planner", suite, workers=1, progress=False).score == pytest.approx(
        score, abs=1e-9
    )


def test_rivals_are_frozen_bots():
    rivals = {
        spec for name in ("standard", "quick") for table in find_suite(name).tables for spec in table.rivals
    }
    assert rivals == {"hoarder", "planner", "policy:version=2"}


def test_quick_cannot_ask_for_more_than_2000_decisions():
    """Without tunnels, stations or trades a turn has at most two decisions, and the opening has one."""
    most = 0
    for table in find_suite("quick").tables:
        rules = table.edition.rules
        assert not any(route.tunnel or route.locomotives for route in table.edition.board.routes)
        assert (table.players, rules["stations"], rules["nine_trade"]) == (2, 0, 0)
        most += len(table) * (1 + rules["turn_limit"])
    assert most <= 2000


def test_every_legal_move_of_a_decision_is_labelled_and_nothing_hidden_is_stored():
    decisions = [decision for table in find_suite("positions").tables for decision in table.decisions]
    assert len(decisions) == 300
    for decision in decisions:
        view = view_of(decision["position"])
        assert list(map(view.describe, view.legal_actions())) == list(decision["moves"])
        assert "deck" not in decision["position"]
        assert "cards" not in decision["position"]["players"][1 - view.seat]


def test_tables_are_chosen_by_group_board_name_and_players():
    def chosen(only, players=None):
        return [table.name for table in choose_tables(find_suite("standard"), only, players)]

    assert chosen("usa", 2) == ["usa-hoarder", "usa-planner", "usa-policy"]
    assert chosen(["london", "usa-3p-policy"]) == ["usa-3p-policy", "london-policy"]
    assert len(chosen("unseen")) == 8


@pytest.mark.parametrize("chances", [(0.97, 0.5, 0.3), (0.1, 0.02, 0.0), (0.99, 0.9, 0.9)])
def test_the_interval_holds_the_true_rate_on_a_suite_as_small_as_quick(chances):
    rng, deals = np.random.default_rng(0), (6, 8, 6)
    truth, held = np.average(chances, weights=deals), 0
    for _ in range(400):
        samples = [rng.binomial(2, chance, count) / 2 for chance, count in zip(chances, deals, strict=True)]
        _, low, high = weighted_mean(samples, deals, is_rate=True)
        held += low <= truth <= high
    assert held / 400 >= 0.93


def test_the_interval_of_one_table_is_students():
    assert weighted_mean([np.array([1.0, 2, 3, 6])], [1], is_rate=False) == pytest.approx(
        (3, -0.4374, 6.4374), abs=1e-3
    )
