from collections import Counter

import numpy as np
import pytest
from playing import EDITIONS, move, sketch

import ttr_sim as ttr
from ttr_sim._runner.suite import run_suite
from ttr_sim.agents import make

TABLES = [(name, players) for name in EDITIONS for players in (2, ttr.edition(name).rules["max_players"])]
MECHANISM_TABLES = [("india", 2), ("switzerland", 3), ("new_york", 4), ("london", 2), ("europe_mega", 3)]
QUICK = ["random", "greedy", "hoarder", "planner"]
SUITES = [
    *[(spec, *table) for spec in [*QUICK, "mcts:rollouts=12"] for table in TABLES],
    *[(spec, *table) for spec in ["planner", "mcts:rollouts=12", "policy"] for table in MECHANISM_TABLES],
    *[(spec, name, 3) for spec in ["policy", "champion:rollouts=8"] for name in EDITIONS],
    ("policy:temperature=1", "usa", 2),
]


@pytest.mark.parametrize(("spec", "name", "players"), SUITES)
def test_the_shared_suite(spec, name, players):
    findings = run_suite(spec, ttr.edition(name), players, games=2 if spec in QUICK else 1)
    assert [finding for finding in findings if finding.problem] == []
    assert len(findings) >= 5


class InPython:
    def __init__(self, spec):
        self.agent = make(spec)

    def act(self, view, rng):
        return self.agent.act(view, rng)


@pytest.mark.parametrize(("name", "players"), [*TABLES, *MECHANISM_TABLES])
@pytest.mark.parametrize(("spec", "games"), [("planner", 20), ("policy", 5)])
def test_what_a_bot_remembers_never_changes_a_move(spec, games, name, players):
    for seed in range(games):
        game = ttr.Game(name, players, seed)
        assert game.play_out([InPython(spec)] * players) == game.play_out([spec] * players)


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


def test_the_planner_closes_a_loop_for_the_grand_tour():
    routes = [["Denver", "Santa Fe", "gray"], ["El Paso", "Santa Fe", "gray"], ["Denver", "Phoenix", "white"]]
    me = {"cards": {"red": 4}, "tickets": [["Denver", "El Paso"]], "routes": routes, "trains": 7}
    for edition, closes in ((ttr.edition("usa", grand_tour_points=[20]), True), ("usa", False)):
        assert (move("planner", sketch(me, edition=edition)) == "claim El Paso-Phoenix gray") == closes


@pytest.mark.parametrize(("dear", "cheap"), [("Phoenix", "Helena"), ("Helena", "Phoenix")])
def test_the_planner_goes_for_the_destination_that_pays(dear, cheap):
    board = ttr.load_board("usa").add_ticket("Denver", cheap, 2, others=[(dear, 25)])
    me = {"cards": {"white": 5, "green": 4}, "tickets": [["Denver", [dear, cheap]]], "trains": 5}
    game = sketch(me, edition=ttr.edition("usa", board))
    assert {*game.edition.route_for(move("planner", game))[:2]} == {"Denver", dear}


def test_the_planner_finishes_a_district_and_touches_attractions():
    me = {"cards": {"red": 2}, "trains": 2}
    board = ttr.load_board("usa").change_cities("Dallas", "Little Rock", district=9, attraction=True)
    for rule in ("district_points", "attraction_points"):
        game = sketch(me, edition=ttr.edition("usa", board, **{rule: 3}), turns_left=1)
        assert move("planner", game) == "claim Dallas-Little Rock gray"
