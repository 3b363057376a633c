"""A network's weights, by name as the trainer and checkpoints have them, and in one array as the kernels do."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ttr_sim._jit import BLOCK
from ttr_sim.agents._network.inputs import EARLIER_INPUTS, INPUTS
from ttr_sim.agents._network.layers import ESTIMATES

_LINE = 16  # numbers in a cache line


def layer_shapes(width: int, rank: int) -> dict[str, tuple[int, ...]]:
    layers = {
        "first": (width, INPUTS["first"]),
        "second": (width, width),
        "gate": (rank, width),
        "query": (rank, width),
        "critic": (BLOCK, width),
        "estimates": (len(ESTIMATES), BLOCK),
    }
    shapes: dict[str, tuple[int, ...]] = {f"{name}.weight": shape for name, shape in layers.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in layers.items()}
    return shapes | {"options.weight": (rank, INPUTS["options"])}


def with_all_inputs(name: str, array: np.ndarray) -> np.ndarray:
    """Upgrade an array of a checkpoint of version 2. The inputs that have been added since get weights of 0."""
    layer = name.rpartition("/")[2].removesuffix(".weight")
    if layer not in INPUTS or array.ndim != 2:
        return array
    return np.pad(array[:, : EARLIER_INPUTS[layer]], ((0, 0), (0, INPUTS[layer] - EARLIER_INPUTS[layer])))


def reads_contests(arrays: Mapping[str, np.ndarray]) -> bool:
    """Tell whether any weight is for the inputs that version 2 lacks. If not, the network plays as that version did."""
    return any(arrays[f"{layer}.weight"][:, count:].any() for layer, count in EARLIER_INPUTS.items())


def _whole_blocks(count: int) -> int:
    return math.ceil(count / BLOCK) * BLOCK


def _in_blocks(weight: np.ndarray, bias: np.ndarray | float) -> np.ndarray:
    outputs, inputs = weight.shape
    rows = np.zeros((1 + _whole_blocks(inputs), _whole_blocks(outputs)), np.float32)
    rows[0, :outputs] = bias
    rows[1 : 1 + inputs, :outputs] = weight.T
    return rows.reshape(len(rows), -1, BLOCK).swapaxes(0, 1).ravel()


def _packed(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    layers = ("first", "second", "gate", "query", "critic")
    parts = [_in_blocks(arrays[f"{name}.weight"], arrays[f"{name}.bias"]) for name in layers]
    for weight, bias in zip(arrays["estimates.weight"], arrays["estimates.bias"], strict=True):
        parts += [np.full(BLOCK, bias), weight]
    return np.concatenate([*parts, _in_blocks(arrays["options.weight"], 0.0)])


class Weights:
    """Weights that are packed for the kernels. They must outlive every seat that `seat_at` has prepared."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = dict(arrays)
        packed = _packed(arrays)
        room = np.empty(len(packed) + _LINE, np.float32)
        self._packed = room[-room.ctypes.data // room.itemsize % _LINE :][: len(packed)]
        self._packed[:] = packed
        self.contests = reads_contests(arrays)

    def update(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Take other weights of the same shapes, at the same address."""
        if not all(np.array_equal(array, self.arrays[name]) for name, array in arrays.items()):
            self.arrays = dict(arrays)
            self._packed[:] = _packed(arrays)
            self.contests = reads_contests(arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return Weights, (self.arrays,)

    def seat_at(self, policies: np.ndarray) -> None:
        """Have some `NETWORK_STATE` records use these weights."""
        policies["address"] = self._packed.ctypes.data
        policies["contests"] = self.contests
        policies["size"] = len(self._packed)
        policies["width"] = _whole_blocks(len(self.arrays["first.bias"]))
        policies["rank"] = _whole_blocks(len(self.arrays["query.bias"]))
