"""SOAP (Vyas et al., 2024, arXiv:2409.11321): Adam, in the principal axes of a weight matrix's gradients.

A network's inputs are strongly correlated, which Adam alone cannot see.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM, MEMORY = 0.95, 0.99  # for the mean gradient, and for every second moment
WARM_UP = 8  # steps that only measure
STEPS_PER_AXES = 32
EPSILON = 1e-7
SIDES = range(3, 1025)  # a thinner matrix gains nothing, and a wider one costs too much
STATE = ("steps", "mean", "square", "row_covariance", "column_covariance", "rows", "columns")


def matrices_in(module: nn.Module) -> list[Tensor]:
    """List the weights that SOAP suits: those of linear layers of a moderate size."""
    weights = [layer.weight for layer in module.modules() if isinstance(layer, nn.Linear)]
    return [
        each for each in weights if each.dtype == torch.float32 and all(side in SIDES for side in each.shape)
    ]


class Soap(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for weight in self.param_groups[0]["params"]:
            if weight.grad is not None:
                self._step(weight, weight.grad, self.state[weight])

    def _step(self, weight: Tensor, gradient: Tensor, state: dict[str, Any]) -> None:
        if not state:
            state.update(steps=0, mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
            state["row_covariance"], state["column_covariance"] = (
                weight.new_zeros(n, n) for n in weight.shape
            )
        steps = state["steps"] = int(state["steps"]) + 1
        state["row_covariance"].addmm_(gradient, gradient.T, beta=MEMORY)
        state["column_covariance"].addmm_(gradient.T, gradient, beta=MEMORY)
        if steps < WARM_UP or steps % STEPS_PER_AXES == 0:
            rows, columns = _axes(state["row_covariance"]), _axes(state["column_covariance"])
            if steps > 1:
                state["mean"] = rows.T @ (state["rows"] @ state["mean"] @ state["columns"].T) @ columns
            state["rows"], state["columns"] = rows, columns
        turned = state["rows"].T @ gradient @ state["columns"]  # both moments are kept along the axes
        state["mean"].lerp_(turned, 1 - MOMENTUM)
        state["square"].lerp_(turned.square_(), 1 - MEMORY)
        if steps >= WARM_UP:
            spread = (state["square"] / (1 - MEMORY**steps)).sqrt_()
            change = (state["mean"] / (1 - MOMENTUM**steps)).div_(spread.add_(EPSILON)).clamp_(-1, 1)
            weight.addmm_(state["rows"] @ change, state["columns"].T, alpha=-self.param_groups[0]["lr"])


def _axes(covariance: Tensor) -> Tensor:
    """Find the principal axes on the CPU, since Apple's GPUs have neither `eigh` nor float64."""
    return torch.linalg.eigh(covariance.cpu().double()).eigenvectors.float().to(covariance.device)
