"""What the trainer asks of a network, whichever kind it is."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ttr_sim._core.layout import NONE
from ttr_sim._support.errors import InputError
from ttr_sim._training.batch import Arrays, Batch
from ttr_sim.agents._internal import Checkpoint, graph_features, writer_for

UNSKILLED = graph_features()["game"].index("progress.unskilled")
LOWEST_LOGIT = -1e4  # a module may rule out a legal action with -inf, which no loss could multiply


def array_of(tensor: Tensor) -> np.ndarray:
    tensor = tensor.detach().cpu()
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy().copy()


@contextmanager
def seeded(seed: Sequence[int], device: torch.device | None = None) -> Iterator[None]:
    """Seed the generators that layers draw from, as dropout does, and put them back afterwards."""
    word = int(np.random.default_rng(seed).integers(2**63))
    device = device or torch.device("cpu")
    is_cpu = device.type == "cpu"
    with torch.random.fork_rng([] if is_cpu else [device], device_type="cuda" if is_cpu else device.type):
        (torch.default_generator if is_cpu else torch).manual_seed(word)
        yield


class Stored:
    """A module whose state goes to and from arrays, whose names begin with `prefix`."""

    prefix = ""

    def __init__(self, module: nn.Module) -> None:
        self.module = module.eval()

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def tensors(self, arrays: Arrays) -> dict[str, Tensor]:
        return {key: self.tensor(array) for key, array in arrays.items()}

    def arrays(self) -> Arrays:
        return {self.prefix + name: array_of(tensor) for name, tensor in self.module.state_dict().items()}

    def load(self, arrays: Arrays) -> None:
        self.module.load_state_dict(
            {name: torch.tensor(arrays[self.prefix + name]) for name in self.module.state_dict()}
        )

    def weights_in(self, checkpoint: Checkpoint, prefix: str = "") -> Arrays:
        """Pick out this module's arrays, or refuse a checkpoint that lacks one."""
        weights = {}
        for key, tensor in self.module.state_dict().items():
            array = weights[self.prefix + key] = checkpoint.arrays.get(
                prefix + self.prefix + key, np.empty(0)
            )
            if array.shape != tensor.shape:
                raise InputError(
                    f"{checkpoint.path} has the weights of another network: it lacks {key} of shape "
                    f"{tuple(tensor.shape)}; give the network that it was trained with"
                )
        return weights

    def restore(self, checkpoint: Checkpoint) -> None:
        self.load(self.weights_in(checkpoint))

    def playing(self, arrays: Arrays) -> Self:
        """Make a copy with other weights."""
        other = copy.deepcopy(self)
        other.load(arrays)
        return other


class Network(Stored, ABC):
    """A network that plays and learns.

    Its values are the mover's final margin and, if it `estimates_score`, its final score, in the edition's unit."""

    estimates_score = False
    needs_states = True  # to make its inputs again

    @abstractmethod
    def header(self) -> dict[str, Any]:
        """Say what a checkpoint must record of it."""

    def inputs_of(self, batch: Batch) -> Any:
        """Make what the module is called with."""
        graph = batch.graph()
        graph["game"][:, UNSKILLED] = batch.notes["unskilled"]
        return self.tensors(graph)

    @abstractmethod
    def rate(self, batch: Batch) -> tuple[Tensor, Tensor, Any]:
        """Return a logit for each action, a row of values for each decision, and the module's inputs and outputs."""

    @torch.no_grad()
    def look(self, batch: Batch, *memory: np.ndarray) -> tuple[Batch, np.ndarray, np.ndarray]:
        """Play a batch from `positions`: return it with the actions that are weighed, their logits and the values."""
        movers = np.where(batch.counts, batch.notes["state"]["seat"], NONE).astype(np.int64)
        masks = writer_for(*batch.editions).legal_actions(batch.notes["state"], batch.notes["board"], movers)
        batch = batch._replace(counts=masks.sum(axis=1), actions={"number": masks.nonzero()[1].copy()})
        logits, values, _ = self.rate(batch)
        return batch, logits.cpu().numpy(), values.cpu().numpy()

    @contextmanager
    def learning(self, seed: Sequence[int]) -> Iterator[None]:
        try:
            self.module.train()
            with seeded(seed, self.device):
                yield
        finally:
            self.module.eval()

    def snapshot(self) -> dict[str, Tensor]:
        return {name: tensor.clone() for name, tensor in self.module.state_dict().items()}

    def move_towards(self, snapshot: dict[str, Tensor], share: float) -> None:
        for name, tensor in self.module.state_dict().items():
            if share == 1:
                tensor.copy_(snapshot[name])
            elif tensor.is_floating_point():  # an infinite buffer stays as it is
                tensor.copy_(tensor.where(tensor == snapshot[name], tensor.lerp(snapshot[name], share)))


def log_softmax_by(logits: Tensor, decisions: Tensor, count: int) -> Tensor:
    """Take a softmax within each decision's actions."""
    highest = logits.new_zeros(count).scatter_reduce_(
        0, decisions, logits.detach(), "amax", include_self=False
    )
    logits = (logits - highest.index_select(0, decisions)).clamp(min=LOWEST_LOGIT)
    totals = logits.new_zeros(count).index_add_(0, decisions, logits.exp())
    return logits - totals.index_select(0, decisions).log()
