"""The Stable-Baselines3 vector environment."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from ttr_sim._support.errors import InputError
from ttr_sim.env._common import ADJUSTABLE
from ttr_sim.env._sampler import EditionChoice
from ttr_sim.env._vector import TicketToRideVectorEnv

FINAL_KEYS = ("seat", "scores", "winners", "tickets_done", "edition", "players")


class TicketToRideVecEnv(VecEnv):
    """The native vector environment behind SB3's interface. It reports episodes as `Monitor` would."""

    def __init__(self, num_envs: int, edition: EditionChoice, **arguments: Any) -> None:
        for name in {"self_play", "autoreset_mode"} & arguments.keys():
            raise InputError(
                f"Stable-Baselines3 plays one seat and resets in the same step, so leave out {name}"
            )
        if not arguments.get("copy", True):
            raise InputError("Stable-Baselines3 keeps each observation past the next step, so leave out copy")
        self._envs = envs = TicketToRideVectorEnv(
            num_envs, edition, autoreset_mode=AutoresetMode.SAME_STEP, **arguments
        )
        self.edition, self.observation_layout = envs.edition, envs.observation_layout
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._began = time.perf_counter()

    def reset(self) -> Any:
        options = self._options[0]
        if any(each != options for each in self._options):
            rest = [
                {key: value for key, value in each.items() if key != "position"} for each in self._options
            ]
            if any(each != rest[0] for each in rest):
                raise InputError("the games' options may differ only in their position")
            options = rest[0] | {"position": [each.get("position") for each in self._options]}
        # SB3 asks for seed + i in slot i, which would make runs with neighbouring seeds share their games.
        observations, _ = self._envs.reset(seed=self._seeds[0], options=options)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        infos: list[dict[str, Any]] = [
            {"illegal_action": illegal, "TimeLimit.truncated": cut}
            for illegal, cut in zip(
                info["illegal_action"].tolist(), (truncated & ~terminated).tolist(), strict=True
            )
        ]
        ended = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        for index in np.flatnonzero(ended):
            last = {key: values[index] for key, values in info["final_info"].items() if key in FINAL_KEYS}
            seconds = time.perf_counter() - self._began
            infos[index] |= last | {
                "terminal_observation": info["final_obs"][index],
                "episode": {"r": float(self._returns[index]), "l": int(self._lengths[index]), "t": seconds},
                "is_success": bool(last["winners"][last["seat"]]),
            }
        self._returns[ended] = self._lengths[ended] = 0
        return observations, rewards.astype(np.float32), ended, infos

    def action_masks(self) -> np.ndarray:
        """Return a new bool array (games, actions), True where an action is legal."""
        return self._envs.action_masks()

    def state(self) -> Any:
        """Return what a central critic sees in each game."""
        return self._envs.state()

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        """Call a method for each game.

        The methods are `action_masks`, `render`, `game`, `get_wrapper_attr` and `set_wrapper_attr`.
        """
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], indices)
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True] * self.num_envs
        if method_name == "game":
            return [self._envs.game(index) for index in self._get_indices(indices)]
        if method_name not in ("action_masks", "render"):
            raise AttributeError(
                f"the games have no method {method_name!r}; use action_masks, render, game, "
                "get_wrapper_attr or set_wrapper_attr"
            )
        results = getattr(self._envs, method_name)(*args, **kwargs)
        return [None if results is None else results[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("the games share their attributes, so set_attr cannot take indices")
        self._envs.set_attr(attr_name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ADJUSTABLE:
            self.set_attr(name, value)
        else:
            super().__setattr__(name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.env_method("render")

    def close(self) -> None:
        self._envs.close()
