import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
from playing import EDITIONS, decisions, first_in_phase, sketch

import ttr_sim as ttr


def test_the_seed_decides_everything():
    assert ttr.Game(seed=7).position() == ttr.Game(seed=np.int64(7)).position()
    assert ttr.Game(seed=7).position()["deck"] != ttr.Game(seed=8).position()["deck"]
    assert ttr.Game().position()["deck"] != ttr.Game().position()["deck"]


def test_a_seed_deals_the_same_game_in_every_release():
    """If this must change, so must RULES_VERSION."""
    game = ttr.Game("usa", 2, seed=7)
    assert game.position()["face_up"] == ["black", "black", "yellow", "red", "white"]
    assert game.play_out(["random", "hoarder"], seed=3).scores == (-33, 97)


@pytest.mark.parametrize(
    "clone", [ttr.Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_is_independent_and_has_the_same_future(clone):
    game = first_in_phase("europe", "surcharge")
    twin, before = clone(game), game.position()
    twin.step("decline")
    assert game.position() == before
    game.step("decline")
    assert twin.play_out(["random"] * 2) == game.play_out(["random"] * 2)


@pytest.mark.parametrize("name", EDITIONS)
def test_every_action_has_its_own_text(name):
    game = ttr.Game(name, seed=0)
    count = len(game.action_mask())
    assert [game.parse(game.describe(action)) for action in range(count)] == list(range(count))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("claim Omaha-Denver pink", "claim Denver-Omaha pink"),
        (" Claim denver - OMAHA purple ", "claim Denver-Omaha pink"),
        ("claim Atlanta-Charleston grey", "claim Atlanta-Charleston gray"),
        ("pay 2 locomotives", "pay 2 locomotive"),
        ("keep 3 1", "keep 1 3"),
    ],
)
def test_text_is_read_as_people_type_it(typed, meant):
    game = ttr.Game(seed=0)
    assert game.describe(game.parse(typed)) == meant


@pytest.mark.parametrize(
    "action", [-1, 10**30, 283, True, 1.0, None, b"pass", [0], np.array([0]), "", "fly Denver"]
)
def test_a_malformed_action_changes_nothing(action):
    game = sketch({})
    before = game.position()
    with pytest.raises(ttr.IllegalActionError):
        game.step(action)
    assert game.position() == before


@pytest.mark.parametrize("name", EDITIONS)
def test_every_illegal_action_is_refused_with_a_reason(name):
    for number, game in enumerate(decisions(ttr.Game(name, 2, seed=3))):
        if number % 5 == 0:
            before = game.position()
            for action in np.flatnonzero(~game.action_mask()):
                with pytest.raises(ttr.IllegalActionError, match=r"seat \d cannot play .+: \w"):
                    game.step(action)
            assert game.position() == before
    assert game.legal_actions() == []
    with pytest.raises(ttr.IllegalActionError, match="the game is over"):
        game.step(0)


@pytest.mark.parametrize(
    ("first", "second", "action", "reason"),
    [
        (
            {"cards": {"pink": 2, "locomotive": 1}},
            {},
            "claim Denver-Omaha pink",
            "4 pink, and the hand has 2 pink, 1",
        ),
        ({"cards": {"pink": 4}, "trains": 3}, {}, "claim Denver-Omaha pink", "4 trains, and only 3"),
        ({}, {"routes": [["Denver", "Omaha", "pink"]]}, "claim Denver-Omaha pink", "already claimed"),
        (
            {},
            {"routes": [["Boston", "New York", "red"]]},
            "claim Boston-New York yellow",
            "closes it with 2 players",
        ),
        ({}, {}, "pass", "only when nothing else"),
        ({}, {}, "keep 1", "a turn starts by"),
    ],
)
def test_a_refusal_names_the_rule(first, second, action, reason):
    with pytest.raises(ttr.IllegalActionError, match=reason):
        sketch(first, second).step(action)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("usa", 6), "takes 2, 3, 4, 5 players"),
        (("nordic", 4), "takes 2, 3 players"),
        (("usa", 2.0), "players"),
        (("europa",), "did you mean 'europe'"),
        (("usa", 2, -1), "seed must be"),
        (("usa", 2, "7"), "seed must be"),
    ],
)
def test_bad_arguments_say_what_would_work(arguments, message):
    with pytest.raises(ttr.InputError, match=message):
        ttr.Game(*arguments)


def test_play_out_leaves_the_game_alone_and_needs_an_agent_for_each_seat():
    game = ttr.Game(seed=1)
    assert game.play_out(["greedy", "planner"]).ended_by == "trains"
    assert game.result().ended_by is None
    with pytest.raises(ttr.AgentError, match="list of 2 agents"):
        game.play_out(["greedy"])


def test_a_printed_view_shows_only_its_own_cards():
    game = sketch(
        {"cards": {"red": 3}}, {"cards": {"blue": 2}, "tickets": [["Denver", "El Paso"]]}, face_up=[]
    )
    assert all(text in str(game) for text in ("3 red", "2 blue", "Denver-El Paso"))
    assert "3 red" in str(game.view(0))
    assert "blue" not in str(game.view(0)) and "Denver" not in str(game.view(0))


def test_importing_loads_nothing_heavy():
    code = "import sys, ttr_sim; print(*{'torch', 'pandas', 'dask', 'matplotlib', 'networkx'} & set(sys.modules))"
    assert (
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout.split()
        == []
    )
