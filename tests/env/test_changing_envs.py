import multiprocessing
import os

import gymnasium
import numpy as np
import pytest

import ttr_sim as ttr

ID = "ttr_sim:TicketToRide-v0"


def vector(count=4, **arguments):
    return gymnasium.make_vec(ID, count, edition="small", **arguments)


def steps(envs, count, seed=0):
    _, info = envs.reset(seed=seed)
    rng = np.random.default_rng(0)
    for _ in range(count):
        *results, info = envs.step(
            (info["action_mask"] * (1 + rng.random(info["action_mask"].shape))).argmax(axis=1)
        )
        yield *results, info


class Counter:
    def __init__(self):
        self.games = self.moves = 0

    def reset(self):
        self.games += 1

    def act(self, view, rng):
        self.moves += 1
        return view.legal_actions()[-1]


def test_new_opponents_and_rewards_hold_from_the_next_game():
    old, new = Counter(), Counter()
    envs, paid = vector(1, opponents=[old], reward="win"), []
    for step, (_, rewards, terminated, _, info) in enumerate(steps(envs, 150)):
        if step == 3:
            envs.set_attr("opponents", [new])
            envs.reward = "score"
        if terminated[0]:
            assert bool(new.moves) == bool(paid)
            paid.append((rewards[0], info["scores"][0, info["seat"][0]]))
    assert abs(paid[0][0]) == 1 and paid[1][0] == paid[1][1] and old.games == 1 and envs.opponents == (new,)


def test_the_pool_that_is_shown_is_the_one_that_plays():
    given = ["random"]
    envs = vector(pool=given)
    given.append("planner")
    assert envs.pool == ("random",)


def test_old_opponents_are_let_go():
    envs = vector(pool=["random"])
    for _ in steps(envs, 200):
        envs.pool = ["greedy", "hoarder"]
    assert len(envs._arena.opponents.entrants) <= 1 + 2 + 4


@pytest.mark.parametrize("make", [vector, lambda: gymnasium.make(ID).unwrapped])
def test_what_cannot_change_is_refused(make):
    env = make()
    for name, value, cause in [
        ("players", 3, "cannot change"),
        ("reward", "wins", "did you mean"),
        ("pool", [], "must list"),
    ]:
        with pytest.raises(ttr.InputError, match=cause):
            setattr(env, name, value)
    assert env.reward == "win"


def test_stable_baselines_changes_them_too_and_does_not_bootstrap_a_scored_game():
    pytest.importorskip("stable_baselines3")
    envs = ttr.env.sb3_vec_env(2, "small", rules={"turn_limit": 2}, opponents=["greedy"])
    envs.set_attr("opponents", [new := Counter()])
    envs.set_attr("reward", "score")
    envs.reset()
    for _ in range(3):
        _, rewards, ended, infos = envs.step(envs.action_masks().argmax(axis=1))
    assert ended.all() and not any(info["TimeLimit.truncated"] for info in infos)
    assert new.moves and rewards[0] == infos[0]["scores"][infos[0]["seat"]]
    with pytest.raises(ttr.InputError, match="cannot change"):
        envs.set_attr("extended", True)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    "arguments",
    [{}, {"opponents": "greedy"}, {"opponents": ["greedy", "hoarder"]}, {"pool": ["greedy", "random"]}],
)
def test_set_attr_takes_what_get_attr_gave(count, arguments):
    envs, names = vector(count, **arguments), ("opponents", "pool", "reward")
    for changed, value in zip(names, ("planner", ["planner"], "margin"), strict=True):
        before = list(map(envs.get_attr, names))
        envs.set_attr(changed, envs.get_attr(changed))
        assert list(map(envs.get_attr, names)) == before
        envs.set_attr(changed, value)
        assert list(map(envs.get_attr, names)) != before
        for name, values in zip(names, before, strict=True):
            envs.set_attr(name, values)
        assert list(map(envs.get_attr, names)) == before


def test_set_attr_refuses_a_different_value_for_each_game():
    for name, values in [("reward", ["win", "score"]), ("opponents", [["greedy"], ["planner"]])]:
        with pytest.raises(ttr.InputError, match=f"share their {name}"):
            vector(2).set_attr(name, values)


@pytest.mark.parametrize("ours", [True, False])
def test_one_call_changes_opponents_in_any_of_sb3s_vector_environments(ours):
    env_util = pytest.importorskip("stable_baselines3.common.env_util")
    arguments = {"edition": "small", "seat": 1}
    envs = ttr.env.sb3_vec_env(2, **arguments) if ours else env_util.make_vec_env(ID, 2, env_kwargs=arguments)
    envs.env_method("set_wrapper_attr", "opponents", [new := Counter()])
    envs.reset()
    assert new.moves and envs.env_method("get_wrapper_attr", "opponents") == [(new,)] * 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
def test_threads_play_on_after_a_fork():
    envs, context = vector(threads=2), multiprocessing.get_context("fork")
    expected = envs.reset(seed=1)[0]
    child = context.Process(target=lambda: np.testing.assert_array_equal(envs.reset(seed=1)[0], expected))
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


def test_max_episode_steps_truncates_without_a_reward():
    results = list(steps(vector(max_episode_steps=5), 11))
    assert [truncated.all() for *_, truncated, _ in results] == [False] * 4 + [True] + [False] * 5 + [True]
    assert not any(rewards.any() or terminated.any() for _, rewards, terminated, *_ in results)


def test_threads_and_reused_arrays_change_no_result():
    plain, quick = (
        vector(9, pool=["planner", Counter]),
        vector(9, pool=["planner", Counter], threads=3, copy=False),
    )
    arrays = set()
    for one, other in zip(steps(plain, 80), steps(quick, 80), strict=True):
        assert all(np.array_equal(*pair) for pair in zip(one[:4], other[:4], strict=True))
        assert np.array_equal(one[4]["action_mask"], other[4]["action_mask"])
        arrays.add(other[0].ctypes.data)
    assert len(arrays) == 1


def test_each_slot_may_start_from_its_own_position():
    positions = [ttr.Game("small", seed=seed).position() for seed in (1, 2)]
    envs = vector(2)
    envs.reset(options={"position": positions})
    assert [envs.game(index).position() for index in range(2)] == positions
    with pytest.raises(ttr.PositionError, match="one for each of the 2 games, not 3"):
        envs.reset(options={"position": positions + positions[:1]})


def test_environments_do_not_share_an_opponent_that_keeps_state():
    counter = Counter()
    envs = [ttr.env.TicketToRideEnv("small", opponents=[counter], seat=1) for _ in range(3)]
    for env in envs:
        env.reset(seed=0)
    assert counter.games == 1


def test_the_aec_state_has_every_seats_observation():
    pytest.importorskip("pettingzoo")
    env = ttr.env.pettingzoo_env("small", 3)
    env.reset(seed=0)
    assert env.state() in env.state_space
    assert np.array_equal(env.state().reshape(3, -1)[2], env.observe("player_2")["observation"])
