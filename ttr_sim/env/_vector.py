"""The Gymnasium vector environment."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ttr_sim._game import Game
from ttr_sim._support.errors import IllegalActionError, InputError, shown, whole_number
from ttr_sim.env import _common as common
from ttr_sim.env._forfeits import warn_of_forfeit
from ttr_sim.env._observers import row_of
from ttr_sim.env._sampler import EditionChoice

Info = dict[str, Any]


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given is mode or str(given).replace("_", "").casefold() == mode.value.casefold():
            return mode
    raise InputError(
        f"unknown autoreset_mode {given!r}; use one of {', '.join(m.value for m in AutoresetMode)}"
    )


def _with_flags(values: Info, present: np.ndarray) -> Info:
    """Add the keys by which Gymnasium marks the slots that hold a value."""
    return values | {f"_{key}": present.copy() for key in values}


class TicketToRideVectorEnv(common.EnvAttributes, VectorEnv):
    """Many games, which one compiled call steps together with their built-in opponents.

    It takes the arguments of `TicketToRideEnv`, and these.

    Args:
        max_episode_steps: Truncate a game after so many steps, with no final reward.
        threads: How many share the games. The results are the same.
        copy: If False, the next step may overwrite the observations and masks that this one returns, which is quicker.

    >>> import gymnasium
    >>> envs = gymnasium.make_vec("ttr_sim:TicketToRide-v0", num_envs=64, opponents=["planner"])
    >>> observations, info = envs.reset(seed=7)
    >>> observations, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmax(axis=1))
    """

    def __init__(
        self,
        num_envs: int = 1,
        edition: EditionChoice = "usa",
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
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": list(common.RENDER_MODES),
            "render_fps": common.RENDER_FPS,
        }
        arena = common.make_arena(num_envs, edition, **arguments)
        arena.use_threads(threads)
        if max_episode_steps is not None:
            arena.limit_steps(max_episode_steps)
        self.num_envs = arena.count
        self.single_observation_space = arena.observer.space()
        self.single_state_space = arena.observer.state_space()
        self.single_action_space = spaces.Discrete(arena.observer.action_count)
        self.observation_space = batch_space(self.single_observation_space, arena.count)
        self.action_space = batch_space(self.single_action_space, arena.count)
        self._everyone = np.ones(arena.count, bool)
        self._keyed = False
        self._copy = copy
        self._use_arena(arena, arguments, strict)

    @cached_property
    def state_space(self) -> spaces.Space[Any]:
        """The space of `state()`."""
        return batch_space(self.single_state_space, self.num_envs)

    def state(self) -> Any:
        """Return what a central critic sees of each: every seat's observation end to end, or the graph unhidden."""
        return self._arena.state()

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return an attribute, once for each game, as Gymnasium's other vector environments give it."""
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
        """Return a copy of one game in progress, hidden cards included."""
        return self._arena.game(whole_number(index, "index", 0, self.num_envs - 1))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Any, Info]:
        """Start new games: everywhere, or where the option `reset_mask` is True.

        With a list of seeds, each slot plays as a single environment with its seed would. With one seed, slot
        0 does, and the others get games that no other seed gives.
        """
        arena = self._arena
        start = common.checked_options(options, "reset_mask")
        which = self._slots_to_reset(options or {})
        self._seed(seed, which)
        if self._copy:
            arena.observer.allocate()
        arena.deal(which, **start)
        if not which.all():
            arena.observe_again()
        return arena.observer.observations, _with_flags(self._info(), which)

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
            super().reset(seed=_checked_seed(seed))
        if not self._keyed or (seeds is None and seed is not None):
            self._arena.seed(common.draw_keys(self.np_random, self.num_envs)[which], which)
            self._keyed = True
        for index, own in enumerate(() if seeds is None else seeds):
            if own is not None and which[index]:
                self._arena.seed(common.draw_keys(seeding.np_random(_checked_seed(own))[0], 1)[0], index)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Play one action in each game, and let the opponents reply."""
        arena, slots = self._arena, self._arena.slots
        arena.step(self._action_numbers(actions), allocate=self._copy)
        rewards = slots["reward"].copy()
        terminated = slots["terminated"].copy()
        truncated = slots["truncated"].copy()
        info = self._info()
        finals: Info = {}
        ended = terminated | truncated
        rows = ended.nonzero()[0]
        if len(rows):
            common.write_outcome(info, slots, rows, into=rows)
            if not self._warned and info["illegal_action"].any():
                self._warned = True
                warn_of_forfeit()
            if self.autoreset_mode is AutoresetMode.SAME_STEP:
                info, finals = self._start_again(ended, info)
        info = _with_flags(info, self._everyone) | finals
        return arena.observer.observations, rewards, terminated, truncated, info

    def _action_numbers(self, given: Any) -> np.ndarray:
        """Check a step's actions, and turn them into the games' numbers."""
        if not self._arena.started:
            raise ResetNeeded("there are no games in progress; call reset()")
        if self.autoreset_mode is AutoresetMode.DISABLED and self._arena.finished.any():
            raise ResetNeeded("some games have ended; call reset(options={'reset_mask': ...}) for them")
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise IllegalActionError(
                f"step takes one whole number for each of the {self.num_envs} games, "
                f"not {actions.dtype} of shape {actions.shape}"
            )
        actions = np.array(actions, np.int64)
        numbers = self._arena.observer.action_numbers(actions)
        if self._strict:
            self._arena.require_legal(numbers, actions)
        return numbers

    def _start_again(self, ended: np.ndarray, last: Info) -> tuple[Info, Info]:
        """Deal in place of the ended games. Returns the new info, and the entries about the old games.

        The step's `rewards` and `illegal_action` stay in the new info.
        """
        final = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended).tolist():
            final[index] = row_of(self._arena.observer.observations, index)
        last["action_mask"] = last["action_mask"].copy()
        self._arena.deal(ended)
        kept = {key: last[key].copy() for key in ("rewards", "illegal_action") if key in last}
        finals = {"final_obs": final, "final_info": _with_flags(last, ended)}
        return self._info() | kept, _with_flags(finals, ended)

    def _info(self) -> Info:
        arena, slots = self._arena, self._arena.slots
        info = {
            "action_mask": arena.observer.masks.view(np.int8),
            "seat": slots["seat"].copy(),
            "illegal_action": slots["illegal"].copy(),
        }
        common.add_blank_outcome(info, (self.num_envs, arena.max_players))
        for key in self._drawn_keys:
            info[key] = slots[key].copy()
        if self._self_play:
            info["rewards"] = slots["rewards"][:, : arena.max_players].copy()
        return info

    def action_masks(self) -> np.ndarray:
        """Return a new bool array (games, actions), True where legal. In an ended game only `pass` is True."""
        return self._arena.legal()

    def render(self) -> tuple[Any, ...] | None:
        frames = tuple(common.render(self.game(index), self.render_mode) for index in range(self.num_envs))
        return None if self.render_mode in (None, "human") else frames


def _checked_seed(seed: object) -> int:
    return whole_number(seed, "seed", 0, 2**128)
