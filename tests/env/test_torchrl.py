import re
import warnings
from pathlib import Path

import gymnasium
import pytest

import ttr_sim as ttr

ID = "ttr_sim:TicketToRide-v0"
SHORT = {"edition": "small", "rules": {"trains": 4}}


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrls_wrappers_play_whole_games():
    """It is one test, so that just one of pytest's workers pays for the import."""
    torchrl = pytest.importorskip("torchrl.envs")

    aec = ttr.env.pettingzoo_env(strict=True, reward="score", **SHORT)
    last = torchrl.PettingZooWrapper(aec, use_mask=True, return_state=True, seed=0).rollout(1000)["next"][-1]
    scores = list(aec.game.result().scores)
    assert last["done"] and last["player_1", "info", "scores"].tolist() == [scores]
    assert [last[f"player_{seat}", "reward"].item() for seat in range(2)] == scores

    masked = SHORT | {"strict": True, "mask_in_observation": True}
    for env in (gymnasium.make(ID, **masked), gymnasium.make_vec(ID, 3, autoreset_mode="Disabled", **masked)):
        wrapped = torchrl.GymWrapper(env, categorical_action_encoding=True)
        wrapped = torchrl.TransformedEnv(wrapped, torchrl.ActionMask())
        wrapped.set_seed(0)
        steps = wrapped.rollout(60, break_when_any_done=False)["next"]
        assert steps["done"].any(dim=-2).all() and not steps["reward"][~steps["done"]].any()

    def lowest_legal(tensordict):
        return tensordict.set("action", tensordict["action_mask"].argmax(dim=-1))

    with warnings.catch_warnings(action="ignore"):  # the wrapper tries some random steps of its own
        envs = gymnasium.make_vec(ID, 3, autoreset_mode="SameStep", max_episode_steps=5, **SHORT)
        wrapped = torchrl.GymWrapper(envs, categorical_action_encoding=True)
    steps = wrapped.rollout(12, lowest_legal, break_when_any_done=False)["next"]
    assert steps["done"].sum() == 6 and not steps["illegal_action"].any()

    page = (Path(__file__).parents[2] / "docs/environments.md").read_text(encoding="utf-8")
    for example in re.findall(r"```py\n(.*?)```", page, re.DOTALL):  # those whose imports are slow
        exec(example, {"gymnasium": gymnasium, "ttr": ttr})
