import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import ttr_sim as ttr

ID = "ttr_sim:TicketToRide-v0"


def steps(envs, count, seed=0):
    """Play at random, and yield each observation with its info, from the reset on."""
    observations, info = envs.reset(seed=seed)
    rng = np.random.default_rng(0)
    for _ in range(count):
        yield observations, info
        masks = info["action_mask"]
        observations, *_, info = envs.step((masks * (1 + rng.random(masks.shape))).argmax(axis=-1))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_mask_can_come_in_the_observation(mode):
    plain, masked = (
        gymnasium.make_vec(ID, 3, edition="small", autoreset_mode=mode, mask_in_observation=flag)
        for flag in (False, True)
    )
    finals = 0
    for (vectors, info), (seen, other) in zip(steps(plain, 60), steps(masked, 60), strict=True):
        assert seen in masked.observation_space
        assert np.array_equal(seen["observation"], vectors) and np.array_equal(
            seen["action_mask"], info["action_mask"]
        )
        for index in np.flatnonzero(info.get("_final_obs", ())):
            finals += 1
            assert np.array_equal(other["final_obs"][index]["observation"], info["final_obs"][index])
    assert finals or mode == "NextStep"


@pytest.mark.filterwarnings("error", "ignore::ttr_sim.env.IgnoredMaskWarning")
@pytest.mark.parametrize(
    "arguments",
    [
        {"mask_in_observation": True},
        {"dtype": "uint8"},
        {"observation": "graph", "edition": ["small", "london"], "players": [2, 3]},
    ],
)
def test_gymnasiums_checker_passes(arguments):
    check_env(gymnasium.make(ID, **arguments).unwrapped, skip_render_check=True)


@pytest.mark.parametrize(("edition", "extended"), [("europe", False), ("switzerland", True)])
def test_bytes_are_the_whole_numbers_and_clip(edition, extended):
    floats, in_bytes = (
        gymnasium.make_vec(ID, 2, edition=edition, extended=extended, opponents=["hoarder"], dtype=dtype)
        for dtype in ("float32", np.uint8)
    )
    units = floats.observation_layout.units
    for (vectors, _), (seen, _) in zip(steps(floats, 120), steps(in_bytes, 120), strict=True):
        assert seen.dtype == np.uint8 and seen in in_bytes.observation_space
        assert np.array_equal(seen, np.minimum(vectors * units, 255))
    assert in_bytes.state() in in_bytes.state_space
    assert np.array_equal(in_bytes.state(), np.minimum(floats.state() * np.tile(units, 2), 255))

    late = {"edition": edition, "turn": 300, "players": [{}, {}]}
    turn = floats.observation_layout.parts["game.turn"]
    assert in_bytes.reset(options={"position": late})[0][0, turn] == 255


@pytest.mark.parametrize("extended", [False, True])
def test_the_state_is_every_seats_observation(extended):
    envs = gymnasium.make_vec(ID, 2, edition="small", players=3, extended=extended)
    with pytest.raises(ResetNeeded):
        envs.state()
    for step, (observations, info) in enumerate(steps(envs, 90)):
        if step % 4:  # the state's caches must catch up on several steps, and on new games
            continue
        state = envs.state()
        assert state in envs.state_space
        for index, seats in enumerate(state.reshape(2, 3, -1)):
            game = envs.game(index)
            assert np.array_equal(
                seats, [game.view(seat).observation(extended=extended) for seat in range(3)]
            )
            assert np.array_equal(seats[info["seat"][index]], observations[index])


def test_the_info_has_the_same_keys_throughout_and_no_scores_before_the_end():
    def shapes(info):
        return {key: (np.shape(value), np.asarray(value).dtype) for key, value in info.items()}

    envs = gymnasium.make_vec(ID, 1, edition="small", self_play=True)
    infos = [info for _, info in steps(envs, 150)]
    assert all(shapes(info) == shapes(infos[0]) for info in infos) and any(
        info["winners"].any() for info in infos
    )

    env = gymnasium.make(ID, edition="small")
    first = info = env.reset(seed=0)[1]
    over = False
    while not over:
        assert not (info["scores"].any() or info["winners"].any() or info["tickets_done"].any())
        _, _, over, _, info = env.step(info["action_mask"].argmax())
        assert shapes(info) == shapes(first)
    assert tuple(info["scores"]) == env.game.result().scores


def test_pettingzoos_infos_keep_their_keys_through_a_forfeit():
    pytest.importorskip("pettingzoo")
    env = ttr.env.pettingzoo_env("small")
    env.reset(seed=0)
    keys = set(env.infos["player_0"])
    with pytest.warns(ttr.env.IgnoredMaskWarning):
        env.step(env.edition.parse("pass"))
    assert env.rewards == {"player_0": -1, "player_1": 1} and all(env.terminations.values())
    assert [(set(info), info["illegal_action"]) for info in env.infos.values()] == [
        (keys, True),
        (keys, False),
    ]
    assert not env.observe("player_0")["action_mask"].any()
