"""The network of checkpoints of version 1. It scores only the legal actions, all with the same weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ttr_sim._editions import Edition, checked_players
from ttr_sim._training.network import StoredModule, log_softmax_by
from ttr_sim._training.settings import TrainingSettings
from ttr_sim._training.stepwise.ppo import StepwiseTrainer
from ttr_sim.agents._internal import (
    COLUMNS,
    Checkpoint,
    Encoder,
    Inputs,
    encoder_for,
    header_for,
    weights_for,
)


class FirstNetwork(StoredModule):
    """A summary of the position becomes a query, each action becomes a key, and their product is a logit.

    An action's key comes from its columns of the observation, from its fixed traits, and from `habits`, which
    hold whatever else is learnt about that one action on this board.
    """

    def __init__(self, encoder: Encoder, width: int, rank: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(len(encoder.summary), width), nn.Linear(width, width)
        self.critic, self.value = nn.Linear(width + len(encoder.summary), width), nn.Linear(width, 1)
        self.query = nn.Linear(width, rank)
        self.columns = nn.Linear(len(COLUMNS), rank, bias=False)
        self.traits = nn.Linear(encoder.traits.shape[1], rank)
        self.habits = nn.Parameter(torch.zeros(len(encoder.traits), rank))
        self._action_traits = torch.from_numpy(encoder.traits)

    def initialise(self, generator: torch.Generator) -> None:
        """Orthogonal weights, with a small query so that the first policy is nearly uniform."""
        gains = {
            "first": 1.4,
            "second": 1.4,
            "critic": 1.4,
            "value": 0.3,
            "query": 0.01,
            "columns": 2,
            "traits": 2,
        }
        for name, gain in gains.items():
            layer = getattr(self, name)
            nn.init.orthogonal_(layer.weight, gain, generator)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The log-probability of each pair's action, and each decision's context."""
        summaries, columns, decisions, actions = map(torch.from_numpy, inputs)
        context = self.second(self.first(summaries).relu_()).relu_()
        keys = (self.traits(self._action_traits) + self.habits).index_select(0, actions)
        keys = keys.addmm_(columns, self.columns.weight.T).relu_()
        logits = torch.linalg.vecdot(self.query(context).index_select(0, decisions), keys)
        return log_softmax_by(logits, decisions, len(summaries)), context

    def values(self, context: Tensor, secrets: np.ndarray) -> Tensor:
        """The value of each decision. `secrets` are the next seat's own summaries.

        Only training needs a value, so it may use what the policy cannot see. It then shows at once when a
        claim has spoilt a rival's ticket.
        """
        return self.value(self.critic(torch.cat([context, torch.from_numpy(secrets)], dim=1)).relu_())[:, 0]


class FirstTrainer(StepwiseTrainer):
    def __init__(self, edition: Edition, settings: TrainingSettings) -> None:
        encoder = encoder_for(edition, checked_players(edition, settings.players))
        with torch.random.fork_rng(devices=[]):  # building a layer draws from the global generator
            network = FirstNetwork(encoder, settings.width, settings.rank)
        network.initialise(torch.Generator().manual_seed(settings.seed))
        super().__init__(edition, settings, network, encoder)

    def header(self) -> dict[str, Any]:
        return header_for(self.edition)

    def weights_in(self, checkpoint: Checkpoint, prefix: str = "") -> dict[str, np.ndarray]:
        return weights_for(checkpoint, self.edition, prefix)

    def _secrets(self, rows: np.ndarray) -> np.ndarray:
        return self.encoder.summarise(self.arena.next_seats_observations(), rows)
