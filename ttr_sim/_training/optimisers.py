"""The optimisers of a run's networks, and their state as arrays."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ttr_sim._support.errors import InputError
from ttr_sim._training import soap
from ttr_sim._training.batch import Arrays
from ttr_sim._training.networks.base import Stored, array_of

MAX_GRADIENT = 1.0
ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


class Optimisers:
    """SOAP for the matrices that it suits, unless `kind` is "adam", and Adam for all other weights."""

    def __init__(self, networks: Sequence[Stored], kind: str) -> None:
        self._modules = [network.module for network in networks]
        self._names: dict[Tensor, str] = {
            weight: network.prefix + name
            for network in networks
            for name, weight in network.module.named_parameters()
            if weight.requires_grad
        }
        suited = {matrix for module in self._modules for matrix in soap.matrices_in(module) if kind == "soap"}
        self._optimisers: dict[tuple[str, ...], torch.optim.Optimizer] = {}  # by the names in their state
        if matrices := [weight for weight in self._names if weight in suited]:
            self._optimisers[soap.STATE] = soap.Soap(matrices)
        if others := [weight for weight in self._names if weight not in suited]:
            is_fused = others[0].device.type in ("cpu", "cuda")
            self._optimisers[ADAM_STATE] = torch.optim.Adam(
                others, betas=(0.9, 0.99), eps=1e-6, fused=is_fused
            )

    def step(self, loss: Tensor, learning_rate: float) -> None:
        for module in self._modules:
            module.zero_grad()
        loss.backward()
        for module in self._modules:
            if not torch.nn.utils.clip_grad_norm_(module.parameters(), MAX_GRADIENT).isfinite():
                raise InputError(
                    "the training has diverged, since a gradient is not a number; "
                    "check the network, or start a new run with a lower --learning-rate"
                )
        for optimiser in self._optimisers.values():
            optimiser.param_groups[0]["lr"] = learning_rate
            optimiser.step()

    def arrays(self) -> Arrays:
        return {
            f"{key}/{self._names[weight]}": array_of(value)
            if isinstance(value, Tensor)
            else np.array(value, "f4")
            for optimiser in self._optimisers.values()
            for weight, state in optimiser.state.items()
            for key, value in state.items()
        }

    def load(self, arrays: Arrays) -> None:
        """Restore the state. A weight that has none starts afresh."""
        for keys, optimiser in self._optimisers.items():
            state = {
                place: {key: torch.tensor(arrays[f"{key}/{self._names[weight]}"]) for key in keys}
                for place, weight in enumerate(optimiser.param_groups[0]["params"])
                if f"{keys[-1]}/{self._names[weight]}" in arrays
            }
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
