"""Choosing among a network's scored actions."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ttr_sim._support.errors import InputError
from ttr_sim.agents._internal import Inputs


@torch.no_grad()
def choose(
    network: Any, inputs: Inputs, rng: np.random.Generator | None
) -> tuple[np.ndarray, np.ndarray, Tensor]:
    """Each decision's chosen pair, its log-probability and the context. Without `rng`, the likeliest."""
    scored, context = network.eval()(inputs)
    log_probabilities = scored.numpy()
    if np.isnan(log_probabilities).any():
        raise InputError(
            "the network gave a legal action a logit that is not a number; "
            "check its forward, or start a new run with a lower learning rate"
        )
    firsts = np.searchsorted(inputs.decisions, np.arange(len(context) + 1))
    if rng is None:
        is_best = log_probabilities == np.maximum.reduceat(log_probabilities, firsts[:-1])[inputs.decisions]
        best = np.flatnonzero(is_best)
        chosen = best[np.searchsorted(best, firsts[:-1])]
    else:
        sums = np.concatenate([[0], np.exp(log_probabilities).cumsum(dtype=np.float64)])
        chosen = np.searchsorted(sums, rng.uniform(sums[firsts[:-1]], sums[firsts[1:]]), side="right") - 1
        chosen = chosen.clip(firsts[:-1], firsts[1:] - 1)
    return chosen, log_probabilities[chosen], context
