import pickle
from collections import Counter

import numpy as np
import pytest
from playing import EDITIONS, decisions, sketch

import ttr_sim as ttr
from ttr_sim._core.layout import STATE
from ttr_sim.agents import belief

SAMPLERS = [lambda view: view, belief]


@pytest.mark.parametrize("name", EDITIONS)
def test_the_record_behind_a_view_holds_nothing_hidden(name):
    rng = np.random.default_rng(0)
    for game in decisions(ttr.Game(name, 3, seed=2)):
        view = game.view(1)
        twin = view.sample(rng).view(1)
        assert [
            field for field in STATE.names if not np.array_equal(view._states[field], twin._states[field])
        ] == []


@pytest.mark.parametrize("name", EDITIONS)
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_sample_is_a_whole_game_that_agrees_with_the_view(name, sampler):
    rng = np.random.default_rng(0)
    for number, game in enumerate(decisions(ttr.Game(name, 3, seed=4))):
        view = game.view(number % 3)
        if number % 4 == 0:
            sample = ttr.Game.from_position(
                sampler(view).sample(rng).position()
            )  # which refuses surplus cards
            assert sample.view(view.seat).position() == view.position()
            assert sample.legal_actions()


def test_a_view_is_a_snapshot_with_moves_only_for_the_mover():
    game = ttr.Game(seed=0)
    mover, other = game.view(0), game.view(1)
    game.step("keep 1 2")
    assert len(mover.legal_actions()) == 4
    assert other.legal_actions() == [] and not other.action_mask().any()
    assert pickle.loads(pickle.dumps(other)).position() == other.position()
    with pytest.raises(ttr.InputError, match="seat must be"):
        game.view(2)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_own_rejects_are_where_they_were_put_in_an_order_unknown(sampler):
    game, rng = sketch({}), np.random.default_rng(0)
    game.step("tickets")
    rejects = game.position()["players"][0]["offer"][1:]
    game.step("keep 1")
    bottoms = [sampler(game.view(0)).sample(rng).position()["ticket_deck"][-2:] for _ in range(20)]
    assert all(bottom in (rejects, rejects[::-1]) for bottom in bottoms)
    assert rejects in bottoms and rejects[::-1] in bottoms


def test_a_rival_who_is_paying_is_dealt_cards_that_can_pay():
    game, rng = sketch({"cards": {"yellow": 6}}), np.random.default_rng(0)
    game.step("claim Helena-Seattle yellow")
    for _ in range(20):
        assert set(game.view(1).sample(rng).position()["players"][0]["cards"]) <= {"yellow", "locomotive"}


def test_unseen_cards_are_dealt_evenly_and_known_ones_stay():
    game, rng = (
        sketch({}, {"cards": {"red": 1, "blue": 9}, "known_cards": {"red": 1}}, face_up=[]),
        np.random.default_rng(0),
    )
    hands = [Counter(game.view(0).sample(rng).position()["players"][1]["cards"]) for _ in range(400)]
    assert min(hand["red"] for hand in hands) == 1
    assert np.mean([hand["blue"] for hand in hands]) == pytest.approx(9 * 12 / 109, abs=0.15)
