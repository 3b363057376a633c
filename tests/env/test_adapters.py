import re
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim.env import IgnoredMaskWarning, pettingzoo_env, sb3_vec_env

EDITIONS = ["usa", "europe", "nordic", "first_journey", "small"]
STOCK_WARNINGS = ("Observation space for each agent probably should be", "Observation is not a NumPy array")


@pytest.mark.parametrize("edition", EDITIONS)
def test_pettingzoos_checkers_pass(edition):
    checkers = pytest.importorskip("pettingzoo.test")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for stock in STOCK_WARNINGS:
            warnings.filterwarnings("ignore", stock)
        checkers.api_test(
            pettingzoo_env(edition, players=3, reward="step_score", extended=True), num_cycles=150
        )
        checkers.seed_test(lambda: pettingzoo_env(edition), num_cycles=30)


def test_pettingzoo_pays_each_agent_its_score():
    pytest.importorskip("pettingzoo")
    env, rng = pettingzoo_env("small", 3, reward="step_score"), np.random.default_rng(0)
    assert env.reset(seed=2) is None
    first, totals = env.last()[0]["observation"], dict.fromkeys(env.agents, 0)
    assert not env.observe("player_1")["action_mask"].any()
    for agent in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        totals[agent] += reward
        env.step(None if terminated else rng.choice(np.flatnonzero(seen["action_mask"])))
    assert tuple(totals.values()) == env.game.result().scores
    env.reset(seed=3)
    assert not np.array_equal(first, env.last()[0]["observation"])
    with pytest.raises(ttr.InputError, match="leave out opponents"):
        pettingzoo_env(opponents=["planner"])


@pytest.mark.parametrize("edition", EDITIONS)
def test_sb3s_checker_passes(edition):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", IgnoredMaskWarning)
        checker.check_env(gymnasium.make("ttr_sim:TicketToRide-v0", edition=edition).unwrapped)


def test_the_sb3_adapter_reports_episodes():
    pytest.importorskip("stable_baselines3")
    envs = sb3_vec_env(2, "small", rules={"turn_limit": 8}, reward="score")
    single = gymnasium.make(
        "ttr_sim:TicketToRide-v0", edition="small", rules={"turn_limit": 8}, reward="score"
    )
    envs.seed(4)
    assert np.array_equal(envs.reset()[0], single.reset(seed=4)[0]) and envs.has_attr("action_masks")
    length, dones = 0, [False]
    while not dones[0]:
        actions = np.stack(envs.env_method("action_masks")).argmax(axis=1)
        (observations, _, dones, infos), (last, reward, *_) = envs.step(actions), single.step(actions[0])
        length += 1
    assert not infos[0]["TimeLimit.truncated"] and np.array_equal(infos[0]["terminal_observation"], last)
    assert (infos[0]["episode"]["r"], infos[0]["episode"]["l"]) == (reward, length)
    assert np.array_equal(observations[0], single.reset()[0])


def example(heading):
    page = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
    return re.search(rf"## {heading}\n.*?```py\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture
def one_thread():
    torch = pytest.importorskip("torch")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_the_documented_maskable_ppo_example_learns(one_thread):
    pytest.importorskip("sb3_contrib")
    names = {}
    exec(example("Stable-Baselines3"), names)
    assert names["after"] > names["before"] + 10


def test_missing_extras_are_named_and_the_rest_works_without_them():
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "pettingzoo", "stable_baselines3"]))
import ttr_sim, ttr_sim.train
for call in (ttr_sim.env.pettingzoo_env, lambda: ttr_sim.env.sb3_vec_env(2)):
    try:
        call()
    except ImportError as error:
        print(error, file=sys.stderr)
assert ttr_sim.Game(seed=1).play_out(["policy", "random"]).winners == (0,)
sys.exit(ttr_sim.train.main([]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert re.findall(r"pip install 'ttr-sim\[(\w+)\]'", done.stderr) == ["pettingzoo", "sb3", "train"]
