"""The PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ttr_sim._game import Game
from ttr_sim._support.errors import InputError
from ttr_sim.env._observers import row_of
from ttr_sim.env._sampler import EditionChoice
from ttr_sim.env._single import TicketToRideEnv

OUTCOME_KEYS = ("scores", "winners", "tickets_done")


def _outcome(info: dict[str, Any]) -> dict[str, Any]:
    return {key: info[key].copy() for key in OUTCOME_KEYS}


class TicketToRideAEC(AECEnv):
    """Seat `n` is the agent `player_n`. It is the self-play environment, shown one agent at a time."""

    metadata = TicketToRideEnv.metadata | {"name": "ticket_to_ride_v0", "is_parallelizable": False}

    def __init__(self, edition: EditionChoice, **arguments: Any) -> None:
        super().__init__()
        for name in {"opponents", "pool", "self_play", "seat"} & arguments.keys():
            raise InputError(f"in PettingZoo every seat is the caller's, so leave out {name}")
        arguments |= {"self_play": True, "mask_in_observation": True}
        self._env = env = TicketToRideEnv(edition, **arguments)
        self._arena = env._arena
        self.edition = env.edition
        self.observation_layout = env.observation_layout
        self.render_mode = env.render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(self._arena.max_players)]
        observer = self._arena.observer
        self.action_spaces = {agent: spaces.Discrete(observer.action_count) for agent in self.possible_agents}
        self.observation_spaces: dict[str, Any] = {agent: observer.space() for agent in self.possible_agents}
        self.state_space = env.state_space

    def state(self) -> Any:
        """Return what a central critic sees: every seat's observation end to end, or the graph with nothing hidden."""
        return self._env.state()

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
        self.agents = self.possible_agents[: self.game.players]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"illegal_action": False} | _outcome(info) for agent in self.agents}
        self.agent_selection = self.agents[info["seat"]]

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """Return what an agent may know.

        Its mask is all 0 unless it is to move, and without a seat it sees only padding.
        """
        seat = self.possible_agents.index(agent)
        if seat >= self._arena.slots["players"].item():
            boxes = self.observation_spaces[agent].items()
            return {
                key: np.full(box.shape, -1 if box.dtype == np.int64 else 0, box.dtype) for key, box in boxes
            }
        return row_of(self._arena.seen_by(np.array([seat])), 0)

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        _, _, terminated, truncated, info = self._env.step(action)
        self.infos[agent] = self.infos[agent] | {"illegal_action": info["illegal_action"]}
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict(zip(self.agents, info["rewards"].tolist(), strict=False))
        self._accumulate_rewards()
        self.agent_selection = self.agents[info["seat"]]
        if terminated or truncated:
            for each in self.agents:
                self.terminations[each], self.truncations[each] = terminated, truncated
                self.infos[each] = self.infos[each] | _outcome(info)

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
