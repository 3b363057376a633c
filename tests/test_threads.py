"""Sharing an object between threads never crashes the interpreter."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import ttr_sim as ttr


def in_threads(work, count=4):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def test_one_search_plays_in_several_threads_as_it_does_in_one():
    search = ttr.agents.make("mcts:rollouts=30")

    def play(seed):
        return ttr.Game("small", seed=seed).play_out([search, search])

    assert in_threads(play) == list(map(play, range(4)))


def test_a_game_that_threads_race_to_step_stays_whole():
    for seed in range(20):
        game = ttr.Game("europe", seed=seed)

        def race(thread, game=game):
            rng = np.random.default_rng(thread)
            while legal := game.legal_actions():
                with contextlib.suppress(ttr.IllegalActionError):
                    game.step(rng.choice(legal))

        in_threads(race)
        assert ttr.Game.from_position(game.position()).result() == game.result()


def test_an_environment_refuses_a_second_thread():
    def intrude(view, rng):
        with pytest.raises(ttr.InputError, match="another thread"):
            in_threads(lambda _: envs.action_masks(), 1)
        intruded.append(True)
        return view.legal_actions()[0]

    intruded = []
    envs = ttr.env.TicketToRideVectorEnv(
        2, "small", opponents=[type("Bot", (), {"act": staticmethod(intrude)})], seat=1
    )
    envs.reset(seed=0)
    assert intruded


def test_an_environment_has_no_game_before_its_first_reset():
    with pytest.raises(ResetNeeded):
        ttr.env.TicketToRideEnv().game.play_out([])
