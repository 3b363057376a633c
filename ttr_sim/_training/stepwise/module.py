"""A user's own module: training it, and the agent that plays it."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ttr_sim._editions import Edition
from ttr_sim._game import Games, Views
from ttr_sim._observations import ObservationLayout, observation_layout
from ttr_sim._support.errors import AgentError, InputError, shown
from ttr_sim._training.network import StoredModule, log_softmax_by
from ttr_sim._training.settings import TrainingSettings
from ttr_sim._training.stepwise.ppo import StepwiseTrainer
from ttr_sim.agents._internal import Checkpoint, Inputs, described_place

Builder = Callable[[ObservationLayout, int], nn.Module]


def encode(observations: np.ndarray, masks: np.ndarray, rows: np.ndarray) -> Inputs:
    """The module reads whole observations and masks."""
    return Inputs(observations[rows], masks[rows], *map(np.ascontiguousarray, np.nonzero(masks[rows])))


def outputs_of(module: nn.Module, observations: np.ndarray, masks: np.ndarray) -> tuple[Tensor, Tensor]:
    """Its logits and values, checked and on the CPU."""
    device = next(module.parameters()).device
    outputs = module(torch.from_numpy(observations).to(device), torch.from_numpy(masks).to(device))
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    shapes = [tuple(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts]
    if shapes not in ([masks.shape, masks.shape[:1]], [masks.shape, (len(masks), 1)]):
        raise InputError(
            f"{type(module).__name__}.forward(observations, masks) must return logits of shape {masks.shape} "
            f"and values of shape {masks.shape[:1]}, not {' and '.join(map(str, shapes))}"
        )
    return parts[0].float().cpu(), parts[1].float().cpu().reshape(-1)


class ModuleNetwork(StoredModule):
    """A module, as the trainer calls networks."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        if not len(inputs.summaries):
            return torch.zeros(0), torch.zeros(0)
        logits, values = outputs_of(self.module, inputs.summaries, inputs.columns)
        decisions, actions = torch.from_numpy(inputs.decisions), torch.from_numpy(inputs.actions)
        return log_softmax_by(logits[decisions, actions], decisions, len(values)), values

    def values(self, context: Tensor, secrets: np.ndarray) -> Tensor:
        return context


class ModuleTrainer(StepwiseTrainer):
    def __init__(self, edition: Edition, settings: TrainingSettings, build: Builder, device: str) -> None:
        layout = observation_layout(edition, settings.players, extended=True)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            module = (
                build(layout, edition.action_count)
                if callable(build) and not isinstance(build, nn.Module)
                else None
            )
        if not isinstance(module, nn.Module) or not list(module.parameters()):
            raise InputError(
                f"network(layout, actions) must build a torch.nn.Module with parameters, and {shown(build)} does not"
            )
        with torch.no_grad():
            games = Games(edition, count=2, players=settings.players, seed=0)
            outputs_of(copy.deepcopy(module), games.observations(extended=True), games.action_mask())
        super().__init__(edition, settings, ModuleNetwork(module).to(device), encode)

    def header(self) -> dict[str, Any]:
        return described_place(self.edition) | {"module": type(self.network.module).__name__}

    def weights_in(self, checkpoint: Checkpoint, prefix: str = "") -> dict[str, np.ndarray]:
        shapes = {name: tuple(tensor.shape) for name, tensor in self.network.state_dict().items()}
        if any(
            prefix + name not in checkpoint.arrays or checkpoint.arrays[prefix + name].shape != shape
            for name, shape in shapes.items()
        ):
            raise InputError(
                f"{checkpoint.path} has the weights of another network; give the same one, or another folder"
            )
        return {name: checkpoint.arrays[prefix + name] for name in shapes}

    def agent_of(self, checkpoint: Checkpoint) -> "ModuleAgent":
        network = copy.deepcopy(self.network).cpu()
        network.load(self.weights_in(checkpoint))
        return ModuleAgent(network.module.eval(), self.edition, self.settings.players)


class ModuleAgent:
    """Takes the action that its `module` rates highest."""

    def __init__(self, module: nn.Module, edition: Edition, players: int) -> None:
        self.module = module
        self._table = edition.action_count, observation_layout(edition, players, extended=True).size
        self.__module__ = type(
            module
        ).__module__  # a league sends that one along, if its workers cannot import it

    @torch.no_grad()
    def act_batch(self, views: Views, rngs: Sequence[np.random.Generator]) -> np.ndarray:
        observations, masks = views.observations(extended=True), views.action_mask()
        if (masks.shape[1], observations.shape[1]) != self._table:
            raise AgentError("this module was trained on another board or another number of players")
        logits, _ = outputs_of(self.module, observations, masks)
        return np.where(masks, np.nan_to_num(logits.numpy()), -np.inf).argmax(axis=1)
