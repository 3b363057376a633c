"""Trained networks as agents."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ttr_sim._core.layout import OVER
from ttr_sim._editions import edition_from_dict
from ttr_sim._game import Views, margins_of, score
from ttr_sim._support.errors import AgentError, InputError
from ttr_sim._training.batch import positions
from ttr_sim._training.networks.base import log_softmax_by
from ttr_sim._training.networks.modules import FlatNetwork, GraphNetwork, UsersNetwork
from ttr_sim.agents import Agent
from ttr_sim.agents._internal import Policy, edition_fingerprint, read_checkpoint, states_to_evaluate, unit_of

GAMES_A_CALL = 512


class ModuleAgent(Agent):
    """Plays the action that its `module` rates highest."""

    def __init__(self, network: UsersNetwork) -> None:
        self._network = network
        self.__module__ = type(
            self.module
        ).__module__  # a league sends that along, if its workers cannot import it

    @property
    def module(self) -> torch.nn.Module:
        return self._network.module

    def evaluate(self, games: Any) -> tuple[np.ndarray, np.ndarray]:
        """Find each game's probability of each action and its expected margin, as `policy.evaluate` does."""
        states, edition = states_to_evaluate(games), games.edition
        self._network.require_fit(edition, games.players)
        probabilities = np.zeros((len(states), edition.action_count), np.float32)
        margins = np.zeros(len(states), np.float32)
        for start in range(0, len(states), GAMES_A_CALL):
            part = slice(start, start + GAMES_A_CALL)
            batch, logits, values = self._network.look(positions(states[part], (edition,)))
            decisions = batch.decisions()
            chances = log_softmax_by(torch.from_numpy(logits), torch.from_numpy(decisions), len(values)).exp()
            probabilities[part][decisions, batch.actions["number"]] = chances.numpy()
            margins[part] = values[:, 0] * unit_of(edition)
        if len(over := np.flatnonzero(states["phase"] == OVER)):
            scores = score(states.take(over), edition)["scores"][:, : games.players]
            margins[over] = margins_of(scores)[np.arange(len(over)), states["seat"][over]]
        return probabilities, margins

    def act_batch(self, views: Views, rngs: Sequence[np.random.Generator]) -> np.ndarray:
        probabilities = self.evaluate(views)[0]
        if np.isnan(probabilities).any():
            raise AgentError(f"{type(self.module).__name__} gave a legal action a logit that is not a number")
        return probabilities.argmax(axis=1)

    def __repr__(self) -> str:
        return f"<the trained {type(self.module).__name__}>"


def load_agent(path: Path, build: Any) -> Policy | ModuleAgent:
    checkpoint = read_checkpoint(path)
    header = checkpoint.header
    if "module" not in header:
        if build is not None:
            raise InputError(f"{path} has the weights of the built-in network; leave out `network`")
        return Policy(path)
    if build is None:
        raise InputError(
            f"{path} has the weights of a user's own module; give its class, as network={header['module']}"
        )
    network: UsersNetwork
    if "graph_version" in header:
        network = GraphNetwork(build, seed=0)
    else:
        edition = edition_from_dict(header.get("table", {"edition": header["edition"]}))
        if edition_fingerprint(edition) != header["fingerprint"]:
            raise InputError(
                f"{path} does not hold its board; call ttr_sim.train.run with its folder and edition"
            )
        network = FlatNetwork(build, 0, edition, header.get("players", 2))
    network.restore(checkpoint)
    return ModuleAgent(network)  # type: ignore[abstract]  # `Agent` gives it `act`
