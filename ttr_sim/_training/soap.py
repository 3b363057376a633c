"""SOAP (Vyas et al., 2024, arXiv:2409.11321): Adam, in the principal axes of a weight matrix's gradients.

The network's inputs are strongly correlated, which Adam alone cannot see.
"""

import torch
from torch import Tensor

MOMENTUM, MEMORY = 0.95, 0.99  # for the mean gradient, and for every second moment
WARM_UP = 8  # steps that only measure; a resumed run measures afresh
STEPS_PER_AXES = 32
EPSILON = 1e-7


class Soap:
    """The optimiser of one weight matrix."""

    def __init__(self, weight: Tensor) -> None:
        self._weight = weight
        self._steps = 0
        self._mean = torch.zeros_like(weight)
        self._square = torch.zeros_like(weight)  # along the axes
        self._covariances = [weight.new_zeros(size, size) for size in weight.shape]

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        gradient = self._weight.grad
        assert gradient is not None
        self._steps += 1
        self._follow_axes(gradient)
        rows, columns = self._axes
        self._mean.lerp_(gradient, 1 - MOMENTUM)
        self._square.lerp_((rows.T @ gradient @ columns).square_(), 1 - MEMORY)
        if self._steps < WARM_UP:
            return
        mean = rows.T @ self._mean @ columns / (1 - MOMENTUM**self._steps)
        spread = (self._square / (1 - MEMORY**self._steps)).sqrt_()
        change = mean.div_(spread.add_(EPSILON)).clamp_(-1, 1)
        self._weight.addmm_(rows @ change, columns.T, alpha=-learning_rate)

    def _follow_axes(self, gradient: Tensor) -> None:
        for covariance, side in zip(self._covariances, (gradient, gradient.T), strict=True):
            covariance.addmm_(side, side.T, beta=MEMORY)
        if self._steps < WARM_UP or self._steps % STEPS_PER_AXES == 0:
            # A run that has diverged is reported at its next evaluation, so it must not fail here.
            self._axes = [
                torch.linalg.eigh(each.nan_to_num().double()).eigenvectors.float()
                for each in self._covariances
            ]
