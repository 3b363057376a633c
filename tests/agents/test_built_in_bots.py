from collections import Counter

import numpy as np
import pytest
from playing import EDITIONS, move, sketch

import ttr_sim as ttr
from ttr_sim._runner.suite import run_suite
from ttr_sim.agents import make

TABLES = [(name, players) for name in EDITIONS for players in (2, ttr.edition(name).rules["max_players"])]


@pytest.mark.parametrize(("name", "players"), TABLES)
@pytest.mark.parametrize("spec", ["random", "greedy", "hoarder", "planner", "mcts:rollouts=12"])
def test_the_shared_suite(spec, name, players):
    findings = run_suite(spec, ttr.edition(name), players, games=1 if "mcts" in spec else 2)
    assert [finding for finding in findings if finding.problem] == []
    assert len(findings) >= 5


class InPython:
    def __init__(self, spec):
        self.agent = make(spec)

    def act(self, view, rng):
        return self.agent.act(view, rng)


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_the_planners_stored_plan_never_changes_a_move(name, players):
    for seed in range(40):
        game = ttr.Game(name, players, seed)
        assert game.play_out([InPython("planner")] * players) == game.play_out(["planner"] * players)


def test_a_subclass_that_overrides_act_is_asked():
    class Quitter(type(make("planner"))):
        def act(self, view, rng):
            return view.legal_actions()[0]

    assert ttr.Game(seed=1).play_out([Quitter, "planner"]) != ttr.Game(seed=1).play_out(["planner"] * 2)


def test_a_bot_refuses_a_view_without_a_move():
    with pytest.raises(ttr.IllegalActionError, match="another seat is to move"):
        make("random").act(ttr.Game(seed=0).view(1), np.random.default_rng(0))


def test_random_is_uniform():
    view, bot, rng = ttr.Game(seed=0).view(0), make("random"), np.random.default_rng(0)
    counts = Counter(bot.act(view, rng) for _ in range(2000))
    assert sorted(counts) == view.legal_actions()
    assert max(counts.values()) < 570


@pytest.mark.parametrize("spec", ["greedy", "hoarder"])
def test_the_simple_bots_keep_the_fewest_and_cheapest_tickets(spec):
    offers = [["Los Angeles", "New York"], ["Denver", "El Paso"], ["Boston", "Miami"]]
    others = [["Calgary", "Phoenix"], ["Duluth", "Houston"], ["Chicago", "Santa Fe"]]
    assert move(spec, sketch({"offer": offers}, {"offer": others}, phase="opening")) == "keep 2 3"


def test_greedy_claims_the_best_that_it_can_and_else_draws():
    game = sketch({"cards": {"pink": 4}})
    assert game.edition.route_for(move("greedy", game)).length == 4
    assert move("greedy", sketch({})) == "draw deck"


def test_the_hoarder_waits_for_a_longest_route_and_spares_locomotives():
    assert move("hoarder", sketch({"cards": {"pink": 5}})) == "draw deck"
    game = sketch({"cards": {"yellow": 5, "black": 3, "locomotive": 3}})
    assert move("hoarder", game) == "claim Helena-Seattle yellow"
    game.step(move("hoarder", game))
    assert move("hoarder", game) == "pay 5 yellow 1 locomotive"


def test_the_hoarder_takes_what_it_can_when_nothing_can_be_drawn():
    rest = dict.fromkeys(["red", "orange", "yellow", "green", "blue", "white", "black"], 12)
    game = sketch({"cards": {"pink": 3}}, {"cards": rest | {"pink": 4, "locomotive": 14}})
    assert game.edition.route_for(move("hoarder", game)).length == 3


def test_the_planner_goes_round_a_blocked_route():
    me = {"cards": {"red": 4, "blue": 4, "locomotive": 4}, "tickets": [["Denver", "El Paso"]]}
    game = sketch(me, {"routes": [["Denver", "Santa Fe", "gray"]]})
    assert game.play_out(["planner", "hoarder"]).tickets_done[0] >= 1


def test_the_planner_keeps_tickets_that_share_track():
    me = {"routes": [["Denver", "Santa Fe", "gray"], ["El Paso", "Santa Fe", "gray"]], "trains": 6}
    offer = [["Montréal", "Vancouver"], ["Denver", "El Paso"], ["Boston", "Miami"]]
    assert move("planner", sketch(me | {"offer": offer}, phase="keep")) == "keep 2"


def test_the_planner_picks_the_one_colour_that_it_lacks():
    me = {"cards": {"green": 2}, "tickets": [["Chicago", "New Orleans"]], "trains": 3}
    me["routes"] = [["Chicago", "Saint Louis", "white"], ["Little Rock", "Saint Louis", "gray"]]
    assert move("planner", sketch(me, face_up=["red", "blue", "green", "red", "white"])) == "draw green"


def test_the_planner_finishes_a_ticket_on_its_last_turn():
    me = {"cards": {"red": 4}, "tickets": [["Denver", "El Paso"]], "routes": [["Denver", "Santa Fe", "gray"]]}
    assert move("planner", sketch(me, turns_left=1)) == "claim El Paso-Santa Fe gray"


def test_the_planner_builds_a_station_when_it_is_walled_in():
    me = {"cards": {"red": 1}, "tickets": [["Edinburgh", "Paris"]]}
    me["routes"] = [["Dieppe", "London", "gray"], ["Dieppe", "Paris", "pink"]]
    game = sketch(me, {"routes": [["Edinburgh", "London", "black"]]}, "europe")
    assert move("planner", game) in ("station Edinburgh", "station London")


def test_the_planner_saves_its_locomotive_for_a_ferry():
    me = {
        "cards": {"red": 2, "blue": 1, "locomotive": 1},
        "tickets": [["Brest", "Marseille"], ["Berlin", "London"]],
    }
    game = sketch(me, edition="europe")
    game.step("claim Danzig-Warszawa gray")
    assert move("planner", game) == "pay 2 red"
