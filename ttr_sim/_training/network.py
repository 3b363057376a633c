"""The network in PyTorch. `ttr_sim.agents._network.layers` is the same as a kernel."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import skip_init

from ttr_sim._jit import BLOCK
from ttr_sim.agents._internal import ESTIMATES, OPTION_SIZE, SITUATION_SIZE, option_column

PLANNERS_LEAD = 3.0  # of the planner's move over every other, in the first policy's logits


class StoredModule(nn.Module):
    """A module whose weights go to and from plain arrays."""

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().float().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


class PolicyNetwork(StoredModule):
    def __init__(self, width: int, rank: int, generator: torch.Generator) -> None:
        """The first weights are orthogonal, and lean towards the planner's move."""
        super().__init__()

        def layer(inputs: int, outputs: int, gain: float, bias: bool = True) -> nn.Linear:
            linear = skip_init(nn.Linear, inputs, outputs, bias)
            nn.init.orthogonal_(linear.weight, gain, generator)
            if bias:
                nn.init.zeros_(linear.bias)
            return linear

        self.first = layer(SITUATION_SIZE, width, 1.0)
        self.second = layer(width, width, 1.4)
        self.gate = layer(width, rank, 0.5)
        self.query = layer(width, rank, 0.01)
        self.critic = layer(width, BLOCK, 1.4)
        self.estimates = layer(BLOCK, len(ESTIMATES), 0.3)
        self.options = layer(OPTION_SIZE, rank, 1.4, bias=False)
        with torch.no_grad():
            self.gate.weight[0] = self.options.weight[0] = 0.0
            self.options.weight[0, option_column("planners")] = 1.0
            self.query.bias[0] = PLANNERS_LEAD

    def matrices(self) -> list[Tensor]:
        """The weights of every layer but the tiny last one."""
        return [
            layer.weight
            for layer in self.children()
            if isinstance(layer, nn.Linear) and layer is not self.estimates
        ]

    def forward(self, situations: Tensor, options: Tensor, decisions: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each option, and each situation's estimates.

        `decisions` has the situation of each option.
        """
        context = self.second(self.first(situations).relu_()).relu_()
        keys = self.gate(context).index_select(0, decisions).addmm_(options, self.options.weight.T).relu_()
        logits = torch.linalg.vecdot(self.query(context).index_select(0, decisions), keys)
        return log_softmax_by(logits, decisions, len(situations)), self.estimates(
            self.critic(context).relu_()
        )


def log_softmax_by(logits: Tensor, decisions: Tensor, count: int) -> Tensor:
    """A softmax within each decision's options."""
    highest = logits.new_zeros(count).scatter_reduce_(
        0, decisions, logits.detach(), "amax", include_self=False
    )
    logits = logits - highest.index_select(0, decisions)
    totals = logits.new_zeros(count).index_add_(0, decisions, logits.exp())
    return logits - totals.index_select(0, decisions).log()
