"""The network's layers. `ttr_sim._training.networks.built_in` is the same in PyTorch.

Two layers turn the situation into a context. From that come a gate and a query, and a hidden layer for the values. An
option's logit is the query times its own layer, whose bias is the gate.

The weights are one array. A layer is stored a block of outputs at a time: its biases, then a row for each input.
"""

import numpy as np

from ttr_sim._jit import (
    BLOCK,
    Floats,
    add_scaled,
    dot,
    floats_at,
    inline,
    kernel,
    layout,
    local,
    nonzero_lanes,
    read_block,
    rectified,
    shared,
    write_block,
)
from ttr_sim._jit.bits import members
from ttr_sim.agents._network.inputs import LARGEST_INPUT, OPTION_SIZE, SITUATION_SIZE, Numbers, Option
from ttr_sim.agents._network.records import MAX_WIDTH_OF_LAYER, Evaluation, NetworkState

LAYER = layout(("units", "f4", MAX_WIDTH_OF_LAYER))
ESTIMATES = ("score", "margin")


@kernel
def apply_layer(
    weights: Floats, at: int, inputs: Numbers, count: int, outputs: Numbers, size: int, rectify: bool
) -> int:
    """Apply one layer. It returns where the next layer's weights start. Most inputs are zero, and cost nothing."""
    for first in range(0, size, BLOCK):
        total = read_block(weights, at)
        for word in range(count // BLOCK):
            for place in members(nonzero_lanes(read_block(inputs, word * BLOCK)), word):
                total = add_scaled(total, read_block(weights, at + (place + 1) * BLOCK), inputs[place])
        write_block(outputs, first, rectified(total) if rectify else total)
        at += (count + 1) * BLOCK
    return at


@inline
def logit_of(weights: Floats, at: int, option: Numbers, heads: Numbers, rank: int) -> float:
    logit = 0.0
    for first in range(0, rank, BLOCK):
        total = read_block(heads, first)
        for word in range(OPTION_SIZE // BLOCK):
            for place in members(nonzero_lanes(read_block(option, word * BLOCK)), word):
                total = add_scaled(total, read_block(weights, at + (place + 1) * BLOCK), option[place])
        logit += dot(rectified(total), read_block(heads, rank + first))
        at += (OPTION_SIZE + 1) * BLOCK
    return logit


@inline
def estimate_of(weights: Floats, at: int, heads: Numbers, rank: int) -> float:
    return weights[at] + dot(rectified(read_block(heads, 2 * rank)), read_block(weights, at + BLOCK))


@inline
def limit_inputs(inputs: Numbers, count: int) -> None:
    for place in range(count):
        inputs[place] = max(np.float32(-LARGEST_INPUT), min(inputs[place], np.float32(LARGEST_INPUT)))


@inline
def rate_option(policy: NetworkState, evaluation: Evaluation, option: Option) -> float:
    """Find an option's logit. Call it after `run_network`, whose heads it reads. Its layer is the last."""
    limit_inputs(option.values, OPTION_SIZE)
    at = policy.size - (OPTION_SIZE + 1) * policy.rank
    return logit_of(floats_at(policy.address, policy.size), at, option.values, evaluation.heads, policy.rank)


@shared
def run_network(policy: NetworkState, evaluation: Evaluation) -> None:
    weights = floats_at(policy.address, policy.size)
    hidden, context, heads = local(LAYER).units, local(LAYER).units, evaluation.heads
    limit_inputs(evaluation.situation.values, SITUATION_SIZE)
    at = apply_layer(weights, 0, evaluation.situation.values, SITUATION_SIZE, hidden, policy.width, True)
    at = apply_layer(weights, at, hidden, policy.width, context, policy.width, True)
    at = apply_layer(weights, at, context, policy.width, heads, 2 * policy.rank + BLOCK, False)
    evaluation.score = evaluation.base + policy.unit * estimate_of(weights, at, heads, policy.rank)
    evaluation.margin = policy.unit * estimate_of(weights, at + 2 * BLOCK, heads, policy.rank)
    for place in range(evaluation.count):
        evaluation.logits[place] = rate_option(policy, evaluation, evaluation.options[place])
