"""The Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv

from ttr_sim._editions import Edition
from ttr_sim._game import Game
from ttr_sim._support.errors import IllegalActionError, InputError, shown, whole_number
from ttr_sim.env import _common as common
from ttr_sim.env._forfeits import warn_of_forfeit

Info = dict[str, Any]


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given is mode or str(given).replace("_", "").casefold() == mode.value.casefold():
            return mode
    raise InputError(
        f"unknown autoreset_mode {given!r}; use one of {', '.join(m.value for m in AutoresetMode)}"
    )


def _with_flags(values: Info, present: np.ndarray) -> Info:
    return values | {f"_{key}": present.copy() for key in values}


class TicketToRideVectorEnv(common.Adjustable, VectorEnv):
    """Many games, which one compiled call steps together with their built-in opponents.

    It takes the arguments of `TicketToRideEnv`, and these.

    Args:
        max_episode_steps: Truncate a game after so many steps, with no final reward.
        threads: How many share the games. The results are the same.
        copy: If False, the next step overwrites the observations and masks that this one returns, which is quicker.

    >>> import gymnasium
    >>> envs = gymnasium.make_vec("ttr_sim:TicketToRide-v0", num_envs=64, opponents=["planner"])
    >>> observations, info = envs.reset(seed=7)
    >>> observations, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmax(axis=1))
    """

    def __init__(
        self,
        num_envs: int = 1,
        edition: str | Edition = "usa",
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        copy: bool = True,
        strict: bool = False,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        self.render_mode = common.checked_render_mode(render_mode)
        self._mode = _autoreset_mode(autoreset_mode)
        self.metadata = {
            "autoreset_mode": self._mode,
            "render_modes": list(common.RENDER_MODES),
            "render_fps": common.RENDER_FPS,
        }
        self._arena = arena = common.make_arena(num_envs, edition, **arguments)
        self.edition, self.players, self.observation_layout = arena.edition, arena.players, arena.layout
        self.num_envs = arena.count
        self.single_observation_space = single = common.observation_space(arena)
        self.single_action_space = spaces.Discrete(arena.edition.action_count)
        self.observation_space = spaces.Box(0, np.tile(single.high, (arena.count, 1)), dtype=np.float32)
        self.action_space = spaces.MultiDiscrete(np.full(arena.count, arena.edition.action_count))
        self._strict = strict
        self._warned = False
        self._everyone = np.ones(arena.count, bool)
        self._keyed = False
        self._copy = copy
        arena.use_threads(threads)
        if max_episode_steps is not None:
            arena.limit_steps(max_episode_steps)
        self._keep(arguments)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute, once for each game, as Gymnasium's other vector environments give it."""
        return (getattr(self, name),) * self.num_envs

    def set_attr(self, name: str, values: Any) -> None:
        """Set `opponents`, `pool` or `reward` for all the games. Each takes it up when it is next dealt.

        It takes one value, or that value once for each game, as `get_attr` gives it.
        """
        if name not in (*common.ADJUSTABLE, *common.FIXED):
            raise InputError(f"set_attr takes opponents, pool or reward, not {name!r}")
        if isinstance(values, list | tuple) and len(values) == self.num_envs:
            if all(value is values[0] or value == values[0] for value in values):
                values = values[0]
            elif name == "reward" or any(isinstance(value, list | tuple) for value in values):
                raise InputError(
                    f"the games share their {name}, so give the same for each, not {shown(values)}"
                )
        setattr(self, name, values)

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_arena"):  # Gymnasium may close an environment whose arguments were refused
            self._arena.close()

    def game(self, index: int) -> Game:
        """A copy of one game in progress, hidden cards included."""
        return self._arena.game(whole_number(index, "index", 0, self.num_envs - 1))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start new games: everywhere, or where the option `reset_mask` is True.

        With a list of seeds, each slot plays as a single environment with its seed would. With one seed, slot
        0 does, and the others get games that no other seed gives.
        """
        arena = self._arena
        start = common.checked_options(options, "reset_mask")
        which = self._slots_to_reset(options or {})
        self._seed(seed, which)
        if self._copy:
            arena.renew_outputs()
        arena.deal(which, **start)
        if not which.all():
            arena.observe_again()
        return arena.observations, self._info(which)

    def _slots_to_reset(self, options: Info) -> np.ndarray:
        which = np.asarray(options.get("reset_mask", self._everyone))
        if which.shape != (self.num_envs,) or which.dtype != bool:
            raise InputError(
                f"reset_mask takes {self.num_envs} bools, not {which.dtype} of shape {which.shape}"
            )
        if not self._arena.started and not which.all():
            raise ResetNeeded("call reset() without reset_mask first")
        return which

    def _seed(self, seed: int | Sequence[int | None] | None, which: np.ndarray) -> None:
        seeds = seed if isinstance(seed, Sequence | np.ndarray) else None
        if seeds is not None and len(seeds) != self.num_envs:
            raise InputError(f"give one seed, or one for each of the {self.num_envs} games, not {len(seeds)}")
        if seeds is None and seed is not None:
            super().reset(seed=_checked(seed))
        if not self._keyed or (seeds is None and seed is not None):
            self._arena.seed(common.draw_keys(self.np_random, self.num_envs)[which], which)
            self._keyed = True
        for index, own in enumerate(() if seeds is None else seeds):
            if own is not None and which[index]:
                self._arena.seed(common.draw_keys(seeding.np_random(_checked(own))[0], 1)[0], index)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Play one action number in each game."""
        arena, slots = self._arena, self._arena.slots
        actions = self._checked_actions(actions)
        arena.step(actions, renew=self._copy)
        rewards = slots["reward"].copy()
        terminated = slots["terminated"].copy()
        truncated = slots["truncated"].copy()
        info = self._info(self._everyone)
        ended = terminated | truncated
        if not self._warned and info["illegal_action"].any():
            self._warned = True
            warn_of_forfeit()
        if ended.any():
            outcome = common.outcome_of(slots, self.players, np.flatnonzero(ended))
            if self._mode is AutoresetMode.SAME_STEP:
                info = self._start_again(ended, info, outcome)
            else:
                info |= _with_flags(outcome, ended)
        return arena.observations, rewards, terminated, truncated, info

    def _checked_actions(self, given: Any) -> np.ndarray:
        if not self._arena.started:
            raise ResetNeeded("there are no games in progress; call reset()")
        if self._mode is AutoresetMode.DISABLED and self._arena.finished.any():
            raise ResetNeeded("some games have ended; call reset(options={'reset_mask': ...}) for them")
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise IllegalActionError(
                f"step takes one whole number for each of the {self.num_envs} games, "
                f"not {actions.dtype} of shape {actions.shape}"
            )
        actions = np.array(actions, np.int64)
        if self._strict:
            common.require_legal(self._arena, actions)
        return actions

    def _start_again(self, ended: np.ndarray, last: Info, outcome: Info) -> Info:
        """Deal in place of the ended games. The step's `rewards` and `illegal_action` stay in the info."""
        final = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended):
            final[index] = self._arena.observations[index].copy()
        last = {key: values.copy() for key, values in last.items() if not key.startswith("_")}
        self._arena.deal(ended)
        kept = {key: last[key].copy() for key in ("rewards", "illegal_action") if key in last}
        finals = {"final_obs": final, "final_info": _with_flags(last | outcome, ended)}
        return self._info(self._everyone) | kept | _with_flags(finals, ended)

    def _info(self, present: np.ndarray) -> Info:
        slots = self._arena.slots
        info = {
            "action_mask": self._arena.masks.view(np.int8),
            "seat": slots["seat"].copy(),
            "illegal_action": slots["illegal"].copy(),
        }
        if self._self_play:
            info["rewards"] = slots["rewards"][:, : self.players].copy()
        return _with_flags(info, present)

    def action_masks(self) -> np.ndarray:
        """A new bool array (games, actions), True where legal. In an ended game only `pass` is True."""
        return self._arena.legal()

    def render(self) -> tuple[Any, ...] | None:
        frames = tuple(common.render(self.game(index), self.render_mode) for index in range(self.num_envs))
        return None if self.render_mode in (None, "human") else frames


def _checked(seed: object) -> int:
    return whole_number(seed, "seed", 0, 2**128)
