import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

import ttr_sim as ttr
from ttr_sim.env import IgnoredMaskWarning, TicketToRideVectorEnv

ID = "ttr_sim:TicketToRide-v0"


class Counter:
    """It keeps state through a game, and fails if two games share it."""

    def reset(self):
        self.turns = []

    def act(self, view, rng):
        self.turns.append(view.position()["turn"])
        assert self.turns == sorted(self.turns)
        return rng.choice(view.legal_actions())


def at_random(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=1)


def assert_same_info(ours, theirs, keys):
    for key in keys:
        assert (key in ours) == (key in theirs)
        if key in ours:
            present = theirs[f"_{key}"]
            assert np.array_equal(ours[f"_{key}"], present)
            assert np.array_equal(np.stack(ours[key][present]), np.stack(theirs[key][present]))


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    "arguments",
    [
        {"edition": "europe", "rules": {"trains": 12}, "pool": ["random", "planner"], "reward": "step_score"},
        {"edition": "first_journey", "rules": {"turn_limit": 20}, "self_play": True, "players": 3},
        {"edition": "small", "opponents": [Counter, "greedy"], "skip_forced": True},
    ],
)
def test_it_agrees_step_for_step_with_single_environments(mode, arguments):
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **arguments)
    theirs = gymnasium.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **arguments)
    assert isinstance(ours, TicketToRideVectorEnv) and ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert np.array_equal(ours.reset(seed=[5, 6, 7])[0], theirs.reset(seed=5)[0])
    rng, games, keys = np.random.default_rng(0), 0, ["action_mask", "seat", "scores", "winners"]
    while games < 7:
        actions = at_random(ours.action_masks(), rng)
        (*values, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        for value, other in zip(values, expected, strict=True):
            assert np.array_equal(value, other) and value.dtype == other.dtype
        assert_same_info(info, their_info, [*keys, "final_obs"])
        assert_same_info(info.get("final_info", {}), their_info.get("final_info", {}), [*keys, "rewards"])
        ended = values[2] | values[3]
        games += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(ResetNeeded, match="reset_mask"):
                ours.step(actions)
            seen, info = ours.reset(options={"reset_mask": ended})
            expected, their_info = theirs.reset(options={"reset_mask": ended.copy()})
            assert np.array_equal(seen, expected) and not np.shares_memory(seen, values[0])
            assert_same_info(info, their_info, keys)


def test_one_seed_starts_slot_0_as_a_single_environment_and_shares_no_games_with_the_next_seed():
    envs = gymnasium.make_vec(ID, 32)
    first, second = envs.reset(seed=1)[0], envs.reset(seed=2)[0]
    assert np.array_equal(first[0], gymnasium.make(ID).reset(seed=1)[0])
    assert np.array_equal(first, envs.reset(seed=1)[0])
    assert len(np.unique([*first, *second, *envs.reset()[0]], axis=0)) == 96


def test_an_opponent_that_keeps_state_is_copied_for_each_game():
    counter, rng = Counter(), np.random.default_rng(0)
    envs = gymnasium.make_vec(ID, 4, edition="small", players=3, opponents=[counter])
    envs.reset(seed=1)
    for _ in range(50):
        envs.step(at_random(envs.action_masks(), rng))
    assert counter.turns


def test_same_step_keeps_the_last_rewards_of_self_play():
    envs, rng = (
        gymnasium.make_vec(ID, 8, edition="small", self_play=True, autoreset_mode="SameStep"),
        np.random.default_rng(0),
    )
    (_, info), ended = envs.reset(seed=1), np.zeros(8, bool)
    while not ended.any():
        seats = info["seat"]
        _, rewards, ended, _, info = envs.step(at_random(info["action_mask"], rng))
    assert np.array_equal(rewards, info["rewards"][range(8), seats]) and rewards[ended].any()


def test_what_it_returns_is_never_written_again():
    envs, rng = (
        gymnasium.make_vec(ID, 4, edition="small", autoreset_mode="same_step"),
        np.random.default_rng(0),
    )
    observations, info = envs.reset(seed=1)
    kept = []
    for step in range(80):
        kept += [(array, array.copy()) for array in (observations, info["action_mask"], info["seat"])]
        observations, *_, info = (
            envs.reset() if step == 40 else envs.step(at_random(info["action_mask"], rng))
        )
    assert all(np.array_equal(*pair) for pair in kept)


def test_an_illegal_action_forfeits_its_own_game_alone():
    envs, strict = gymnasium.make_vec(ID, 3), gymnasium.make_vec(ID, 3, strict=True)
    legal = envs.edition.parse("keep 1 2")
    envs.reset(seed=1), strict.reset(seed=1)
    with pytest.warns(IgnoredMaskWarning):
        _, rewards, terminated, _, info = envs.step([legal, 0, -5])
    assert info["illegal_action"].tolist() == terminated.tolist() == [False, True, True]
    assert rewards.tolist() == [0, -1, -1] and np.array_equal(envs.action_masks(), info["action_mask"])
    _, rewards, terminated, _, info = envs.step([0, 0, 0])
    assert not (rewards.any() or terminated.any() or info["illegal_action"].any())
    assert envs.game(1).position()["phase"] == "opening"
    before = strict.game(0).position()
    for actions, cause in [
        ([legal, 0, legal], "environment 1: "),
        ([legal, legal, 10**6], "environment 2: there is no action"),
        ([legal], "each of the 3 games"),
        ([0.5] * 3, "whole number"),
    ]:
        with pytest.raises(ttr.IllegalActionError, match=cause):
            strict.step(actions)
    assert strict.game(0).position() == before


@pytest.mark.parametrize("limit", [{"rules": {"turn_limit": 2}}, {"max_episode_steps": 1}])
def test_the_action_after_the_end_is_ignored_even_in_strict_mode(limit):
    envs = gymnasium.make_vec(ID, 1, edition="first_journey", seat=0, strict=True, **limit)
    envs.reset(seed=1)
    assert envs.step([0])[3].all()
    _, rewards, terminated, truncated, info = envs.step([-1])
    assert not (rewards.any() or terminated.any() or truncated.any() or info["illegal_action"].any())


def test_a_position_starts_every_slot_with_its_own_hidden_cards():
    envs, view = gymnasium.make_vec(ID, 3), ttr.Game(seed=3).view(0)
    observations, _ = envs.reset(seed=1, options={"position": view.position()})
    assert (observations == view.observation()).all()
    assert len({tuple(envs.game(index).position()["deck"]) for index in range(3)}) == 3


def test_one_whose_arguments_were_refused_can_be_closed():
    kind = type(gymnasium.make_vec(ID, 1))
    envs = kind.__new__(kind)
    with pytest.raises(ttr.InputError):
        envs.__init__(0)
    envs.close()
    assert envs.closed


def test_bad_calls_are_named():
    envs = gymnasium.make_vec(ID, 2)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    for call, cause in [
        (lambda: envs.reset(seed=[1, 2, 3]), "each of the 2 games"),
        (lambda: envs.reset(seed=-1), "seed must be"),
        (lambda: envs.reset(options={"reset_mask": [0, 1]}), "takes 2 bools"),
        (lambda: gymnasium.make_vec(ID, 10**6), "from 1 to 65,536"),
        (lambda: gymnasium.make_vec(ID, 2, autoreset_mode="never"), "NextStep"),
    ]:
        with pytest.raises(ttr.InputError, match=cause):
            call()
