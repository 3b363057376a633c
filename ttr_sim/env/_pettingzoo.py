"""The PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ttr_sim._editions import Edition
from ttr_sim._game import Game
from ttr_sim._support.errors import InputError
from ttr_sim.env._common import observation_space
from ttr_sim.env._single import TicketToRideEnv


class TicketToRideAEC(AECEnv):
    """Seat `n` is the agent `player_n`. It is the self-play environment, shown one agent at a time."""

    metadata = TicketToRideEnv.metadata | {"name": "ticket_to_ride_v0", "is_parallelizable": False}

    def __init__(self, edition: str | Edition, **arguments: Any) -> None:
        super().__init__()
        for name in {"opponents", "pool", "self_play", "seat"} & arguments.keys():
            raise InputError(f"in PettingZoo every seat is the caller's, so leave out {name}")
        self._env = env = TicketToRideEnv(edition, self_play=True, **arguments)
        self.edition = env.edition
        self.observation_layout = env.observation_layout
        self.render_mode = env.render_mode
        self._extended = arguments.get("extended", False)
        self.possible_agents = [f"player_{seat}" for seat in range(env.players)]
        count = env.edition.action_count
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(env._arena), action_mask=spaces.Box(0, 1, (count,), np.int8)
            )
            for agent in self.possible_agents
        }
        highest = observation_space(env._arena).high
        self.state_space = spaces.Box(0, np.tile(highest, env.players), dtype=np.float32)

    def state(self) -> np.ndarray:
        """Every seat's observation, end to end, for a central critic."""
        game = self.game
        return np.concatenate(
            [game.view(seat).observation(extended=self._extended) for seat in range(game.players)]
        )

    @property
    def game(self) -> Game:
        """A copy of the game in progress, hidden cards included."""
        return self._env.game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game, from the option `position` if there is one. Other options are ignored."""
        _, info = self._env.reset(seed=seed, options={"position": (options or {}).get("position")})
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {"illegal_action": False} for agent in self.agents}
        self.agent_selection = self.agents[info["seat"]]

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """What an agent may know. Its mask is all 0 unless it is to move."""
        view = self.game.view(self.possible_agents.index(agent))
        return {
            "observation": view.observation(extended=self._extended),
            "action_mask": view.action_mask().astype(np.int8),
        }

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        _, _, terminated, truncated, info = self._env.step(action)
        self.infos[agent] = {"illegal_action": info["illegal_action"]}
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict(zip(self.agents, info["rewards"].tolist(), strict=True))
        self._accumulate_rewards()
        self.agent_selection = self.agents[info["seat"]]
        if terminated or truncated:
            for each in self.agents:
                self.terminations[each], self.truncations[each] = terminated, truncated
                outcome = {key: info[key].copy() for key in ("scores", "winners", "tickets_done")}
                self.infos[each] = self.infos[each] | outcome

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
