"""The Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ttr_sim._game import Game
from ttr_sim.env import _common as common
from ttr_sim.env._forfeits import warn_of_forfeit
from ttr_sim.env._kernels import FINISHED
from ttr_sim.env._observers import row_of
from ttr_sim.env._sampler import EditionChoice


class TicketToRideEnv(common.EnvAttributes, gymnasium.Env[Any, Any]):
    """One seat of a game, or with `self_play` all of them. docs/environments.md has the whole contract.

    Args:
        edition: An edition's name, or an `Edition`. With graph observations it may be a list of them, or a
            function from a NumPy generator to one, and each game draws its own.
        strict: Raise `IllegalActionError` for an illegal action. Otherwise it forfeits the game, and
            `info["illegal_action"]` is True.
        render_mode: "ansi", "human" or "rgb_array".
        arguments: `board`, `rules`, `players`, `opponents`, `pool`, `self_play`, `seat`, `reward`,
            `observation`, `extended`, `dtype`, `mask_in_observation` and `skip_forced`.

    >>> env = gymnasium.make("ttr_sim:TicketToRide-v0", edition="usa", opponents=["planner"])
    >>> observation, info = env.reset(seed=7)
    >>> observation, reward, terminated, truncated, info = env.step(info["action_mask"].argmax())
    """

    metadata = {"render_modes": list(common.RENDER_MODES), "render_fps": common.RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        edition: EditionChoice = "usa",
        *,
        strict: bool = False,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        self.render_mode = common.checked_render_mode(render_mode)
        arena = common.make_arena(1, edition, **arguments)
        self.observation_space = arena.observer.space()
        self.state_space = arena.observer.state_space()
        self.action_space = gymnasium.spaces.Discrete(arena.observer.action_count)
        self._ended = False
        self._action = np.zeros(1, np.int64)
        self._keyed_by: np.random.Generator | None = None
        self._use_arena(arena, arguments, strict)

    @property
    def game(self) -> Game:
        """A copy of the game in progress, hidden cards included."""
        return self._arena.game(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a game. The options are `position`, to start from, and `seat`, the learner's in this game."""
        super().reset(seed=seed)
        if self._keyed_by is not self.np_random:
            self._keyed_by = self.np_random
            self._arena.seed(common.draw_keys(self.np_random, 1))
        self._arena.deal(**common.checked_options(options))
        self._ended = False
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play an action, and let the opponents reply. It is a number or its text, or with the graph a row."""
        arena, slots = self._arena, self._arena.slots
        if not arena.started or self._ended:
            raise ResetNeeded("there is no game in progress; call reset()")
        self._action[0] = arena.observer.read_action(action)
        numbers = arena.observer.action_numbers(self._action)
        if self._strict:
            arena.require_legal(numbers, self._action)
        arena.step(numbers, allocate=False)  # `_observe` copies
        observation, info = self._observe()
        reward = slots["reward"].item()
        if slots["status"].item() != FINISHED:
            return observation, reward, False, False, info
        self._ended = True
        common.write_outcome(info, slots, 0)
        if info["illegal_action"] and not self._warned:
            self._warned = True
            warn_of_forfeit()
        return observation, reward, True, slots["truncated"].item(), info

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        arena, slots = self._arena, self._arena.slots
        info = {
            "action_mask": arena.observer.masks[0].astype(common.INT8),
            "seat": slots["seat"].item(),
            "illegal_action": slots["illegal"].item(),
        }
        common.add_blank_outcome(info, arena.max_players)
        for key in self._drawn_keys:
            info[key] = slots[key].item()
        if self._self_play:
            info["rewards"] = slots["rewards"][0, : arena.max_players].copy()
        if self.render_mode == "human":
            self.render()
        return row_of(arena.observer.observations, 0), info

    def action_masks(self) -> np.ndarray:
        """Return a new bool array, True where an action is legal. Once the game is over, only `pass` is True."""
        return self._arena.observer.masks[0].copy()

    def state(self) -> Any:
        """Return what a central critic sees: every seat's observation end to end, or the graph with nothing hidden."""
        return row_of(self._arena.state(), 0)

    def render(self) -> Any:
        return common.render(self.game, self.render_mode)

    def close(self) -> None:
        self._arena.close()
