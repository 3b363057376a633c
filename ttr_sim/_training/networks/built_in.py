"""The built-in network in PyTorch. `ttr_sim.agents._network.layers` is the same as a kernel, which does its playing."""

import copy
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import skip_init

from ttr_sim._jit import BLOCK
from ttr_sim._support.errors import InputError
from ttr_sim._training.batch import Arrays, Batch
from ttr_sim._training.networks.base import Network, array_of
from ttr_sim.agents import _internal as bots

PLANNERS_LEAD = 3.0  # of the planner's move over every other, in the first policy's logits
_GAME, _ACTION = bots.graph_features()["game"], bots.graph_features()["actions"]
POINTS, PLANNERS, SHORTLISTED = _GAME.index("points"), _ACTION.index("planners"), _ACTION.index("shortlisted")


class PolicyNetwork(nn.Module):
    """The network of `policy`. Its first weights are orthogonal, and lean towards the planner's move."""

    def __init__(self, width: int, rank: int, seed: int = 0) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)

        def layer(inputs: int, outputs: int, gain: float, bias: bool = True) -> nn.Linear:
            made = skip_init(nn.Linear, inputs, outputs, bias)
            nn.init.orthogonal_(made.weight, gain, generator)
            if bias:
                nn.init.zeros_(made.bias)
            return made

        self.first = layer(bots.SITUATION_FEATURES, width, 1.0)
        self.second = layer(width, width, 1.4)
        self.gate = layer(width, rank, 0.5)
        self.query = layer(width, rank, 0.01)
        self.critic = layer(width, BLOCK, 1.4)
        self.estimates = layer(BLOCK, len(bots.ESTIMATES), 0.3)
        self.options = layer(bots.OPTION_FEATURES, rank, 1.4, bias=False)
        with torch.no_grad():
            self.gate.weight[0] = self.options.weight[0] = 0.0
            self.options.weight[0, PLANNERS] = 1.0
            self.query.bias[0] = PLANNERS_LEAD

    def forward(self, graph: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Return a logit for each row of the actions, and each game's margin, as `policy.evaluate` has them."""
        actions = graph["actions"]
        decisions, places = (graph["action_numbers"] >= 0).nonzero(as_tuple=True)
        rated, values = self.rate(graph["game"], actions[decisions, places], decisions)
        logits = actions.new_full(actions.shape[:2], -torch.inf).index_put((decisions, places), rated)
        shortlisted = logits.where(actions[..., SHORTLISTED] > 0, -torch.inf)
        if not self.options.weight[
            :, bots.EARLIER_INPUTS["options"] :
        ].any():  # version 2 weighs no other action
            return shortlisted, values[:, 0]
        highest = shortlisted.detach().amax(dim=1, keepdim=True) - bots.SHORTLISTS_LEAD
        return shortlisted.maximum(logits.minimum(highest)), values[:, 0]

    def rate(self, games: Tensor, actions: Tensor, decisions: Tensor) -> tuple[Tensor, Tensor]:
        """Return a logit for each action, given the row of its game, and each game's margin and score."""
        context = self.second(self.first(games[:, : bots.SITUATION_FEATURES]).relu_()).relu_()
        keys = self.gate(context).index_select(0, decisions)
        keys = keys.addmm_(actions[:, : bots.OPTION_FEATURES], self.options.weight.T).relu_()
        logits = torch.linalg.vecdot(self.query(context).index_select(0, decisions), keys)
        score_to_come, margin = self.estimates(self.critic(context).relu_()).unbind(dim=1)
        return logits, torch.stack([margin, games[:, POINTS] + score_to_come], dim=1)

    def arrays(self) -> Arrays:
        return {name: array_of(tensor) for name, tensor in self.state_dict().items()}


def shape_of(arrays: Arrays) -> dict[str, int]:
    return {"width": len(arrays["first.bias"]), "rank": len(arrays["query.bias"])}


def module_of(arrays: Arrays) -> PolicyNetwork:
    network = BuiltInNetwork(**shape_of(arrays))
    network.load(arrays)
    return network.module


class BuiltInNetwork(Network):
    module: PolicyNetwork
    _weights: bots.Weights  # of a copy that plays
    estimates_score = True
    needs_states = False

    def __init__(self, width: int, rank: int, seed: int = 0) -> None:
        super().__init__(PolicyNetwork(width, rank, seed))

    def header(self) -> dict[str, Any]:
        return {"graph_version": bots.GRAPH_VERSION}

    def weights_in(self, checkpoint: bots.Checkpoint, prefix: str = "") -> Arrays:
        weights = checkpoint.layers(bots.layer_shapes, prefix)
        if (shape := shape_of(weights)) != shape_of(self.module.arrays()):
            raise InputError(
                f"the checkpoint {checkpoint.path} needs --width {shape['width']} --rank {shape['rank']}"
            )
        return weights

    def playing(self, arrays: Arrays) -> Self:
        other = copy.copy(self)
        other._weights = bots.Weights(arrays)
        return other

    def look(self, batch: Batch, *memory: np.ndarray) -> tuple[Batch, np.ndarray, np.ndarray]:
        """Play in one kernel, and keep the rows that it read. Its `memory` is that of `rate_positions`."""
        notes, rules = batch.notes, bots.writer_for(*batch.editions).rules
        counts, notes["game"], values, numbers, rows, logits = bots.rate_positions(
            self._weights,
            notes["state"],
            rules,
            notes["board"],
            batch.counts > 0,
            notes["unskilled"],
            *memory,
        )
        return Batch(batch.editions, counts, notes, {"number": numbers, "row": rows}), logits, values

    def rate(self, batch: Batch) -> tuple[Tensor, Tensor, Any]:
        arrays = batch.notes["game"], batch.actions["row"], batch.decisions()
        return *self.module.rate(*map(self.tensor, arrays)), None
